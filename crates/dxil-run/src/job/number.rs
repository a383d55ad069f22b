//! Rust's numbers as a resource's bytes.

use dxil::ir::f16;

mod sealed {
    pub trait Bytes: Copy {
        fn append_to(self, bytes: &mut Vec<u8>);
        fn read(bytes: &[u8]) -> Self;
    }
}

/// An integer or a float of 8 to 64 bits, or an array of them. Resources hold them little-endian.
pub trait Number: sealed::Bytes {}

macro_rules! numbers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {}

        impl sealed::Bytes for $ty {
            fn append_to(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|at| bytes[at]))
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i8, i16, i32, i64, f16, f32, f64);

impl<T: Number, const N: usize> Number for [T; N] {}

impl<T: Number, const N: usize> sealed::Bytes for [T; N] {
    fn append_to(self, bytes: &mut Vec<u8>) {
        for number in self {
            number.append_to(bytes);
        }
    }

    fn read(bytes: &[u8]) -> Self {
        std::array::from_fn(|at| T::read(&bytes[at * size_of::<T>()..]))
    }
}

pub(super) fn to_bytes<T: Number>(numbers: &[T]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(size_of_val(numbers));
    for number in numbers {
        number.append_to(&mut bytes);
    }
    bytes
}

/// As many whole numbers as the bytes hold.
pub(super) fn from_bytes<T: Number>(bytes: &[u8]) -> Vec<T> {
    bytes.chunks_exact(size_of::<T>().max(1)).map(T::read).collect()
}
