//! Derives every front end's view of an options struct from one list of fields.

use super::choice::Choice;

/// A dynamically typed value, such as a Python object, that converts to the type of a field.
/// Each conversion fails if the value has another type, or is out of the type's range.
#[cfg_attr(not(feature = "python"), allow(dead_code, reason = "only Python implements it"))]
pub(crate) trait DynamicValue {
    type Error;

    fn is_none(&self) -> bool;
    fn to_bool(&self) -> Result<bool, Self::Error>;
    fn to_u32(&self) -> Result<u32, Self::Error>;
    fn to_f64(&self) -> Result<f64, Self::Error>;
    fn to_choice<T: Choice>(&self) -> Result<T, Self::Error>;
}

/// A type that a field of an options struct can have.
pub(crate) trait FieldType: Sized {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error>;
    /// `--flag value`, or `None` if omitting the flag gives this value.
    fn format_argument(&self, flag: &str) -> Option<String>;
}

impl FieldType for bool {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error> {
        value.to_bool()
    }

    fn format_argument(&self, flag: &str) -> Option<String> {
        self.then(|| format!("--{flag}"))
    }
}

impl FieldType for u32 {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error> {
        value.to_u32()
    }

    fn format_argument(&self, flag: &str) -> Option<String> {
        Some(format!("--{flag} {self}"))
    }
}

impl FieldType for f64 {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error> {
        value.to_f64()
    }

    fn format_argument(&self, flag: &str) -> Option<String> {
        Some(format!("--{flag} {self:?}"))
    }
}

impl<T: FieldType> FieldType for Option<T> {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error> {
        if value.is_none() { Ok(None) } else { T::from_dynamic(value).map(Some) }
    }

    fn format_argument(&self, flag: &str) -> Option<String> {
        self.as_ref()?.format_argument(flag)
    }
}

impl<T: Choice> FieldType for T {
    fn from_dynamic<V: DynamicValue>(value: &V) -> Result<Self, V::Error> {
        value.to_choice()
    }

    fn format_argument(&self, flag: &str) -> Option<String> {
        Some(format!("--{flag} {self}"))
    }
}

/// Declares an options struct. Each field has a doc comment, clap's `#[arg(..)]` settings, a type
/// and a default. The macro generates `Default`, `clap::Args`, `format_arguments` and
/// `set_by_name`.
macro_rules! declare_options {
    (
        $(#[$attribute:meta])*
        pub struct $options:ident {
            $(
                $(#[doc = $doc:literal])+
                #[arg($($flag_settings:tt)*)]
                pub $field:ident: $type:ty = $default:expr,
            )+
        }
    ) => {
        #[cfg_attr(feature = "cli", derive(clap::Args))]
        $(#[$attribute])*
        pub struct $options {
            $(
                $(#[doc = $doc])+
                #[cfg_attr(feature = "cli", arg(long, $($flag_settings)*))]
                pub $field: $type,
            )+
        }

        impl Default for $options {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $options {
            /// The command-line arguments that select these options, defaults included.
            pub fn format_arguments(&self) -> String {
                use $crate::options::field::FieldType;
                let arguments =
                    [$(self.$field.format_argument(&stringify!($field).replace('_', "-")),)+];
                arguments.into_iter().flatten().collect::<Vec<_>>().join(" ")
            }

            /// Sets the field called `name`, without validating its range. Returns `false` if
            /// there is no such field.
            #[cfg_attr(not(feature = "python"), allow(dead_code, reason = "only Python calls it"))]
            pub(crate) fn set_by_name<V: $crate::options::field::DynamicValue>(
                &mut self,
                name: &str,
                value: &V,
            ) -> std::result::Result<bool, V::Error> {
                use $crate::options::field::FieldType;
                match name {
                    $(stringify!($field) => self.$field = FieldType::from_dynamic(value)?,)+
                    _ => return Ok(false),
                }
                Ok(true)
            }
        }
    };
}

pub(crate) use declare_options;
