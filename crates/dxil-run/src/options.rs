//! What a run checks, and its wave size.

use std::fmt;

macro_rules! checks {
    ($($(#[$doc:meta])* $check:ident $name:literal,)*) => {
        /// A kind of undefined behaviour that a run looks for. All are on by default.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Check {
            $($(#[$doc])* $check,)*
        }

        impl Check {
            /// Every check.
            pub const ALL: &[Self] = &[$(Self::$check),*];

            /// Its name in messages and on the command line, such as `data-race`.
            pub const fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

checks! {
    /// Two threads reach one place in groupshared memory or a UAV, one changes it, and no barrier orders them.
    DataRace "data-race",
    /// A branch, an address or an output depends on memory that was never written, on `undef`, or on an
    /// inactive lane. With the check off, such a value is zero.
    Uninitialized "uninitialized",
    /// An index leads outside an `alloca` or a global variable. With the check off, a load gives zero and a
    /// store does nothing.
    OutOfBounds "out-of-bounds",
    /// Only some threads of the group reach a barrier. With the check off, they go on.
    DivergentBarrier "divergent-barrier",
    /// The index of a resource varies within a wave, and the handle lacks the non-uniform flag.
    NonUniformIndex "non-uniform-index",
    /// Nothing is bound for a resource or an input that is used. With the check off, it reads as zero.
    Unbound "unbound",
    /// A thread reaches `unreachable`. With the check off, it returns.
    Unreachable "unreachable",
    /// A thread group runs past [`Options::with_max_steps`].
    StepLimit "step-limit",
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a [`Program`](crate::Program) runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) wave_size: Option<u32>,
    pub(crate) max_steps: u64,
    /// A bit for each check that is off.
    unchecked: u32,
}

impl Options {
    /// The default for [`with_max_steps`](Self::with_max_steps).
    pub const DEFAULT_MAX_STEPS: u64 = 1 << 25;

    /// Every check, and the wave size that the shader asks for, or else 32.
    pub const fn new() -> Self {
        Self { wave_size: None, max_steps: Self::DEFAULT_MAX_STEPS, unchecked: 0 }
    }

    /// With this many lanes in a wave: a power of two from 4 to 128, which the shader must allow.
    #[must_use]
    pub const fn with_wave_size(self, lanes: u32) -> Self {
        Self { wave_size: Some(lanes), ..self }
    }

    /// With a limit on the steps of each thread group. A step is about one scalar instruction of one wave.
    #[must_use]
    pub const fn with_max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// With one check on or off.
    #[must_use]
    pub const fn with_check(self, check: Check, is_on: bool) -> Self {
        let bit = 1 << check as u32;
        Self { unchecked: if is_on { self.unchecked & !bit } else { self.unchecked | bit }, ..self }
    }

    /// With every check off, which is fastest. An endless loop then never ends.
    #[must_use]
    pub const fn without_checks(self) -> Self {
        Self { unchecked: u32::MAX, ..self }
    }

    pub(crate) const fn checks(&self, check: Check) -> bool {
        self.unchecked & 1 << check as u32 == 0
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
