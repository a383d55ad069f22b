//! The macro behind every crate's error type.

/// Makes an error of a type that has `Display` and `kind()`.
///
/// Its `Debug` is the kind and the message, since that is what `unwrap` and a `main` that fails will show.
#[doc(hidden)]
#[macro_export]
macro_rules! impl_error {
    ($name:ty) => {
        impl ::core::error::Error for $name {}

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                write!(f, "{:?}: {self}", self.kind())
            }
        }
    };
}
