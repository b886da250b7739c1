//! Choices that a node leaves to the user, which viewers draw without knowing the format.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use smol_str::SmolStr;

use super::Rgba;

/// Option values by key, as given to `--set`.
pub type Settings = BTreeMap<String, String>;

/// An option as a node declared it, with the value that it was decoded with.
#[derive(Clone, Debug)]
pub struct OptionSpec {
    pub key: SmolStr,
    pub label: SmolStr,
    /// Whether the option chooses between guesses.
    pub is_guess: bool,
    /// Whether a choice is a matter of taste, which the window keeps for every node of this type.
    pub is_global: bool,
    pub control: Control,
    pub value: String,
}

#[derive(Clone, Debug)]
pub enum Control {
    /// `on` or `off`.
    Switch,
    Number(RangeInclusive<i64>),
    Choice(Vec<Choice>),
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// What `--set` takes.
    pub value: String,
    pub label: String,
    pub swatch: Option<Rgba>,
}

impl Choice {
    pub fn new(value: impl ToString, label: impl Into<String>) -> Self {
        Self { value: value.to_string(), label: label.into(), swatch: None }
    }
}
