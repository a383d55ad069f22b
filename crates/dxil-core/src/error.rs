//! The `Debug` that every crate's error type has.

/// Makes an error's `Debug` its `kind()` and its message, since that is what `unwrap` and a `main` that fails show.
#[doc(hidden)]
#[macro_export]
macro_rules! debug_as_message {
    ($name:ty) => {
        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                write!(f, "{:?}: {self}", self.kind())
            }
        }
    };
}
