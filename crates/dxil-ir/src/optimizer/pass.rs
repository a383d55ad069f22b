//! The passes by name, and the order in which they run.

use std::fmt;

macro_rules! passes {
    ($($(#[$doc:meta])* $pass:ident $name:literal,)*) => {
        /// One step of a [`Pipeline`](super::Pipeline). It takes and leaves a module that verifies, and keeps
        /// what the module computes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Pass {
            $($(#[$doc])* $pass,)*
        }

        impl Pass {
            /// Every pass, in the order of their first runs.
            pub const ALL: &[Self] = &[$(Self::$pass,)*];

            /// Its name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$pass => $name,)*
                }
            }
        }
    };
}

passes! {
    /// Turns each op on vectors into one for each component.
    ScalarizeOps "scalarize-ops",
    /// Inlines calls, and drops the functions that are then unused.
    Inline "inline",
    /// Scalar replacement of aggregates, and promotion of the scalars to SSA values (mem2reg).
    Sroa "sroa",
    /// Widens integers of the widths that DXIL lacks.
    WidenInts "widen-ints",
    /// Constant folding, algebra, CSE and forwarding of stores to loads.
    Simplify "simplify",
    /// Dead code elimination.
    Dce "dce",
    /// Merges blocks, skips empty ones, and turns small branches into selects.
    SimplifyCfg "simplify-cfg",
    /// Turns a phi or a select of handles or pointers into one of their indices.
    SelectIndices "select-indices",
    /// Repairs the other instructions that the validator refuses.
    Legalize "legalize",
    /// Drops unused functions and variables.
    GlobalDce "global-dce",
    /// Gives each loop a preheader, one latch and dedicated exits.
    LoopSimplify "loop-simplify",
    /// Repairs the constant operands that the validator refuses of an op.
    LegalizeOperands "legalize-operands",
}

impl fmt::Display for Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub(super) enum Step {
    Run(Pass),
    /// Runs again while one of these passes has work pending, at most [`MAX_ROUNDS`] times.
    Repeat(&'static [Step]),
}

/// The cap keeps the time linear. Real shaders reach a fixed point sooner.
pub(super) const MAX_ROUNDS: usize = 4;

use Step::{Repeat, Run};

const CLEAN_UP: Step = Repeat(&[Run(Pass::Simplify), Run(Pass::Dce), Run(Pass::SimplifyCfg)]);

pub(super) const OPTIMIZE: &[Step] = &[
    Run(Pass::ScalarizeOps),
    Run(Pass::Inline),
    // Each round can make the indices and pointers constant that SROA needs in the next.
    Repeat(&[Run(Pass::Sroa), Run(Pass::WidenInts), CLEAN_UP, Run(Pass::SelectIndices), CLEAN_UP]),
    // Folding would undo what follows.
    Run(Pass::Legalize),
    Run(Pass::GlobalDce),
    Run(Pass::LoopSimplify),
    Run(Pass::LegalizeOperands),
];

pub(super) const LEGALIZE: &[Step] = &[
    Run(Pass::ScalarizeOps),
    Run(Pass::Inline),
    Repeat(&[
        Run(Pass::Sroa),
        Run(Pass::WidenInts),
        Run(Pass::Dce),
        Run(Pass::SelectIndices),
        Run(Pass::Dce),
    ]),
    Run(Pass::Legalize),
    Run(Pass::GlobalDce),
    Run(Pass::LoopSimplify),
    Run(Pass::LegalizeOperands),
];

/// The passes that may find work in a function.
#[derive(Clone, Copy)]
pub(super) struct PassSet(u32);

impl PassSet {
    pub(super) const ALL: Self = Self(u32::MAX);

    pub(super) fn contains(self, pass: Pass) -> bool {
        self.0 & 1 << pass as u32 != 0
    }

    pub(super) fn insert(&mut self, passes: &[Pass]) {
        for &pass in passes {
            self.0 |= 1 << pass as u32;
        }
    }

    pub(super) fn remove(&mut self, pass: Pass) {
        self.0 &= !(1 << pass as u32);
    }
}
