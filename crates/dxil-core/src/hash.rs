//! The hash tables of the `dxil` crates.
//!
//! Handles, registers and names mostly count up. So keys that differ only in the low bits of their last
//! number, or in the last two digits of a name, get neighbouring buckets, which the processor fetches ahead.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;

/// A map with [`RunState`].
pub type HashMap<K, V> = hashbrown::HashMap<K, V, RunState>;

/// A set with [`RunState`].
pub type HashSet<T> = hashbrown::HashSet<T, RunState>;

/// How many low bits of a number give its place in a run.
const RUN_BITS: u32 = 7;

/// Where the places of names start that end in one digit, and in two. Any other name has place 0.
const ONE_DIGIT: u8 = 1;
const TWO_DIGITS: u8 = ONE_DIGIT + 10;
const _: () = assert!(TWO_DIGITS + 99 < 1 << RUN_BITS, "a place fits the low bits of a number");

/// Makes hashers that keep runs together. It is seeded at random, so no input can choose where a run goes.
#[derive(Clone, Debug, Default)]
pub struct RunState(DefaultHashBuilder);

/// See [`RunState`].
#[derive(Clone)]
#[expect(missing_debug_implementations, reason = "its inner hasher has none")]
pub struct RunHasher {
    run: <DefaultHashBuilder as BuildHasher>::Hasher,
    /// The key's place in its run. It is hashed after all if another number or name follows.
    place: u8,
}

impl RunState {
    /// A hash that is small enough to keep beside its entry. See [`spread`].
    #[inline]
    pub fn short(&self, key: impl Hash) -> u32 {
        self.hash_one(key) as u32
    }
}

/// A whole hash from a [short](RunState::short) one. A table takes its bucket from the low bits and its tag
/// from the high ones.
#[inline]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash.wrapping_mul(0x9E37_79B9)) << 32 | u64::from(hash)
}

impl BuildHasher for RunState {
    type Hasher = RunHasher;

    #[inline]
    fn build_hasher(&self) -> RunHasher {
        RunHasher { run: self.0.build_hasher(), place: 0 }
    }
}

macro_rules! write_counted {
    ($($method:ident $ty:ty),*) => {$(
        #[inline]
        fn $method(&mut self, number: $ty) {
            let place = number % (1 << RUN_BITS);
            self.run.$method(number - place + <$ty>::from(self.place));
            self.place = place as u8;
        }
    )*};
}

impl Hasher for RunHasher {
    write_counted!(write_u32 u32, write_u64 u64);

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (stem, place) = match bytes {
            [stem @ .., tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                (stem, TWO_DIGITS + (tens - b'0') * 10 + (ones - b'0'))
            }
            [stem @ .., digit @ b'0'..=b'9'] => (stem, ONE_DIGIT + (digit - b'0')),
            _ => (bytes, 0),
        };
        self.run.write_u8(std::mem::replace(&mut self.place, place));
        self.run.write(stem);
    }

    // Lengths, tags and terminators do not count up.

    #[inline]
    fn write_u8(&mut self, number: u8) {
        self.run.write_u8(number);
    }

    #[inline]
    fn write_u16(&mut self, number: u16) {
        self.run.write_u16(number);
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.run.write_usize(number);
    }

    #[inline]
    fn finish(&self) -> u64 {
        spread((self.run.finish() as u32).wrapping_add(self.place.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_gets_neighbouring_buckets() {
        let state = RunState::default();
        assert_eq!(state.short((7u32, 255u32)).wrapping_sub(state.short((7u32, 128u32))), 127);
        assert_eq!(state.short("t199").wrapping_sub(state.short("t100")), 99);
    }

    #[test]
    fn names_with_one_stem_differ() {
        let state = RunState::default();
        let digits = (0..100).flat_map(|number| [format!("t{number}"), format!("t{number:02}")]);
        let hashes: HashSet<_> = digits.chain(["t".into()]).map(|name| state.short(name)).collect();
        assert_eq!(hashes.len(), 1 + 10 + 100);
    }

    #[test]
    fn every_part_of_a_key_counts() {
        let state = RunState::default();
        let keys = (0..16u32).flat_map(|a| (0..16u64).map(move |b| (a, format!("t{b}"), b % 2)));
        let hashes: HashSet<_> = keys.map(|key| state.hash_one(key)).collect();
        // A hash has 32 bits, so once in 60,000 runs two of these would meet.
        assert!(hashes.len() >= 250, "{} of 256 differ", hashes.len());
    }
}
