//! What a parser may ask of the world around it.

use std::any::Any;
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::{Content, Identity, Registry};
use crate::asset::{Choice, Control, OptionSpec, Settings};
use crate::bytes::{Address, Error, Layer, Result, Span};
use crate::jobs::Progress;

/// A node as formats see it. The library implements this.
pub trait Place: Send + Sync {
    fn name(&self) -> &str;
    fn address(&self) -> &Address;
    fn bytes(&self) -> Option<&Layer>;
    fn identity(&self) -> &Identity;
    fn registry(&self) -> &Registry;
    /// The folder or archive around it, whether or not that was opened.
    fn outer(&self) -> Option<&dyn Place>;
    /// Its children; none if they cannot be listed.
    fn inner(&self) -> Vec<Box<dyn Place>>;
    /// Stands for the node in the cache, for what is made from a whole folder. It has no bytes, and differs
    /// once the node, or anything below it on disk, has been read anew.
    fn anchor(&self) -> Span;
    /// The child of this name; failing that, one whose name differs only in letter case.
    fn named(&self, name: &str) -> Option<Box<dyn Place>>;
    /// Everything that the user has open. A document that asks is decoded again when that changes.
    fn roots(&self) -> Vec<Box<dyn Place>>;
    /// The same node without any edits.
    fn unedited(&self) -> Option<Box<dyn Place>> {
        None
    }
}

impl dyn Place + '_ {
    pub fn sibling(&self, name: &str) -> Option<Box<dyn Place>> {
        self.outer()?.named(name)
    }

    /// The node's content, if it is a `T`.
    pub fn content<T: Content>(&self) -> Option<&T> {
        (&*self.identity().content as &dyn Any).downcast_ref()
    }

    /// The same, to keep.
    pub fn shared_content<T: Content>(&self) -> Option<Arc<T>> {
        let content: Arc<dyn Any + Send + Sync> = self.identity().content.clone();
        content.downcast().ok()
    }
}

/// One line of a node's summary.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Fact {
    pub label: Cow<'static, str>,
    pub value: String,
    /// For the outcome of a test, whether it passed. `check` prints these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
}

/// What a parser says of a node besides its fields and asset.
#[derive(Clone, Default)]
pub struct Remarks {
    pub facts: Vec<Fact>,
    pub options: Vec<OptionSpec>,
    /// Measurements for `check --json`.
    pub report: Option<serde_json::Value>,
    /// Why a listing lacks something that the container should hold.
    pub omissions: Vec<Error>,
}

pub struct Context<'a> {
    pub place: &'a dyn Place,
    pub progress: &'a Progress,
    settings: &'a Settings,
    remarks: Remarks,
}

impl<'a> Context<'a> {
    pub fn new(place: &'a dyn Place, settings: &'a Settings, progress: &'a Progress) -> Self {
        Self { place, progress, settings, remarks: Remarks::default() }
    }

    pub fn finish(self) -> Remarks {
        self.remarks
    }

    pub fn fact(&mut self, label: impl Into<Cow<'static, str>>, value: impl ToString) {
        self.remarks.facts.push(Fact { label: label.into(), value: value.to_string(), passed: None });
    }

    /// States the outcome of a test: `("Entries on a descriptor", "89 of 89", true)`.
    pub fn verdict(&mut self, label: impl Into<Cow<'static, str>>, value: impl ToString, passed: bool) {
        self.remarks.facts.push(Fact { label: label.into(), value: value.to_string(), passed: Some(passed) });
    }

    pub fn report(&mut self, report: serde_json::Value) {
        self.remarks.report = Some(report);
    }

    /// Says, while listing, why something is left out.
    pub fn omit(&mut self, reason: Error) {
        self.remarks.omissions.push(reason);
    }

    /// Declares an option and gives its value.
    pub fn switch(&mut self, key: &str, label: &str, default: bool) -> Result<bool> {
        let value = match self.settings.get(key).map(|text| text.to_ascii_lowercase()).as_deref() {
            None => Some(default),
            Some("on" | "true" | "yes" | "1") => Some(true),
            Some("off" | "false" | "no" | "0") => Some(false),
            Some(_) => None,
        };
        self.declare(
            key,
            label,
            Control::Switch,
            if value.unwrap_or(default) { "on" } else { "off" }.to_owned(),
        );
        value.ok_or_else(|| self.refuse(key, "on or off"))
    }

    /// Declares an option and gives its value.
    pub fn number(
        &mut self,
        key: &str,
        label: &str,
        range: RangeInclusive<i64>,
        default: i64,
    ) -> Result<i64> {
        let parse = |text: &String| text.parse().ok().filter(|number| range.contains(number));
        let value = self.settings.get(key).map_or(Some(default), parse);
        self.declare(key, label, Control::Number(range.clone()), value.unwrap_or(default).to_string());
        value.ok_or_else(|| {
            self.refuse(key, &format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// Declares an option and gives the index of the choice, which may be set by value or by label.
    pub fn choice(&mut self, key: &str, label: &str, choices: Vec<Choice>, default: usize) -> Result<usize> {
        let find = |text: &String| {
            let by_value = choices.iter().position(|choice| choice.value.eq_ignore_ascii_case(text));
            by_value.or_else(|| choices.iter().position(|choice| choice.label.eq_ignore_ascii_case(text)))
        };
        let index = self.settings.get(key).map_or(Some(default), find).ok_or_else(|| {
            let values: Vec<&str> = choices.iter().map(|choice| choice.value.as_str()).collect();
            self.refuse(key, &format!("one of {}", values.join(", ")))
        });
        let chosen = choices.get(*index.as_ref().unwrap_or(&default));
        let value = chosen.map(|choice| choice.value.clone()).unwrap_or_default();
        self.declare(key, label, Control::Choice(choices), value);
        index
    }

    /// [`Context::choice`] among fixed values, each with its key and label. The first is the default.
    pub fn pick<T: Copy, const N: usize>(
        &mut self,
        key: &str,
        label: &str,
        values: [(&str, &str, T); N],
    ) -> Result<T> {
        let choices = values.iter().map(|(value, label, _)| Choice::new(value, *label)).collect();
        Ok(values[self.choice(key, label, choices, 0)?].2)
    }

    /// Labels the option that was declared last as a choice between guesses.
    pub fn mark_guess(&mut self) {
        if let Some(option) = self.remarks.options.last_mut() {
            option.is_guess = true;
        }
    }

    /// Marks the option that was declared last as a matter of taste.
    pub fn mark_global(&mut self) {
        if let Some(option) = self.remarks.options.last_mut() {
            option.is_global = true;
        }
    }

    fn declare(&mut self, key: &str, label: &str, control: Control, value: String) {
        self.remarks.options.retain(|option| option.key != key);
        self.remarks.options.push(OptionSpec {
            key: key.into(),
            label: label.into(),
            is_guess: false,
            is_global: false,
            control,
            value,
        });
    }

    fn refuse(&self, key: &str, expected: &str) -> Error {
        let given = self.settings.get(key).map_or("", String::as_str);
        Error::usage(format!("the option {key} takes {expected}, not {given:?}"))
    }
}
