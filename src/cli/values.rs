//! The words that flags take, and their help. The types themselves know nothing of the command line.

use clap::builder::PossibleValue;

use crate::asset::Kind;
use crate::export::Format;
#[cfg(feature = "window")]
use crate::render::{Aid, Shading, Side};

/// Each word is its variant's name in lower case.
macro_rules! value_enum {
    ($type:ty { $($variant:ident => $help:literal,)* }) => {
        impl clap::ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),*]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                let (name, help) = match self {
                    $(Self::$variant => (stringify!($variant), $help),)*
                };
                let word = PossibleValue::new(name.to_lowercase());
                Some(if help.is_empty() { word } else { word.help(help) })
            }
        }
    };
}

impl clap::ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.to_string()).help(self.description()))
    }
}

value_enum!(Kind {
    Container => "A folder or archive",
    Sprite => "Frames on a shared canvas",
    Image => "One picture",
    Palette => "A list of colours",
    Scene => "Meshes, curves and markers in space",
    Sound => "Sampled sound",
    Timeline => "Lanes of data over time",
    Table => "Rows and columns",
    Text => "Plain text",
    Data => "Bytes with no picture",
});

#[cfg(feature = "window")]
impl clap::ValueEnum for Shading {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(format!("{self:?}").to_lowercase()).help(self.description()))
    }
}

#[cfg(feature = "window")]
value_enum!(Aid {
    Grid => "A numbered grid in the game's coordinates",
    Axes => "The direction of each axis, in a corner",
    Labels => "The names of markers",
    Points => "The stored points and handles of paths, and their direction",
    Bounds => "The box around each mesh",
    Hidden => "Surfaces that the game does not draw",
});

#[cfg(feature = "window")]
value_enum!(Side {
    Top => "",
    Bottom => "",
    Front => "",
    Back => "",
    Left => "",
    Right => "",
});
