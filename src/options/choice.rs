//! Enums whose variants are selected by name, on the command line and in Python.

use std::fmt::Display;
use std::str::FromStr;

/// A string that is not the name of any variant of an option enum, such as `Method`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected one of {}; got {actual:?}", expected.join(", "))]
#[non_exhaustive]
pub struct ParseChoiceError {
    /// The valid names.
    pub expected: &'static [&'static str],
    /// The string received.
    pub actual: String,
}

/// An enum from `declare_choices!`.
pub(crate) trait Choice: FromStr<Err = ParseChoiceError> + Display {}

/// Declares an enum with a name per variant (`Variant = "name"`), which `FromStr`, `Display` and
/// clap all use. A variant's doc comment is also its `--help` text.
macro_rules! declare_choices {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $choice:ident {
            $($(#[$($variant_attribute:tt)*])* $variant:ident = $name:literal,)+
        }
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
        #[non_exhaustive]
        $visibility enum $choice {
            $(
                $(#[$($variant_attribute)*])*
                #[cfg_attr(feature = "cli", value(name = $name))]
                $variant,
            )+
        }

        impl $crate::options::choice::Choice for $choice {}

        impl std::fmt::Display for $choice {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.pad(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }

        impl std::str::FromStr for $choice {
            type Err = $crate::options::choice::ParseChoiceError;

            fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
                match text {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(Self::Err { expected: &[$($name),+], actual: text.into() }),
                }
            }
        }
    };
}

pub(crate) use declare_choices;
