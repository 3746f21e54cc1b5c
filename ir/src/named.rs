//! Enums whose variants have a name in the text form and a sentence for the explorer.

/// Declares an enum with `name`, `from_name`, `ALL`, and `description`, which is its doc comment.
macro_rules! named_enum {
    ($(#[$meta:meta])* $enum:ident { $($(#[doc = $doc:literal])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $enum {
            $($(#[doc = $doc])* $variant,)*
        }

        impl $enum {
            pub const ALL: &[$enum] = &[$($enum::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $($enum::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<$enum> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }

            pub fn description(self) -> &'static str {
                match self {
                    $($enum::$variant => concat!($($doc),*).trim_start(),)*
                }
            }
        }
    };
}
