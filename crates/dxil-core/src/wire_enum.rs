//! The macro behind every open enum of the format.

/// Declares a newtype over an integer, with a named constant and DXC's spelling for each known value.
/// Its default is zero.
///
/// For the `dxil` crates only: it is not part of the stable API.
#[doc(hidden)]
#[macro_export]
macro_rules! wire_enum {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($repr:ty) {
            $($(#[$value_meta:meta])* $constant:ident = $value:literal => $spelling:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name($repr);

        #[allow(dead_code, unreachable_pub, reason = "a private enum may use only some of this")]
        impl $name {
            $(
                #[doc = concat!("`", $spelling, "` (", stringify!($value), ").")]
                $(#[$value_meta])*
                pub const $constant: Self = Self($value);
            )*

            /// Every value that has a name.
            pub const KNOWN: &'static [Self] = &[$(Self::$constant),*];

            /// Wraps a number as the format stores it, known or not.
            pub const fn from_raw(raw: $repr) -> Self {
                Self(raw)
            }

            /// The number that the format stores.
            pub const fn raw(self) -> $repr {
                self.0
            }

            /// The value's name, or `None` for a number that this release does not know.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($value => Some($spelling),)*
                    _ => None,
                }
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => f.pad(&format!("{}({})", stringify!($name), self.0)),
                }
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, f)
            }
        }
    };
}
