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
    /// Gives each cycle with several entries one header.
    FixIrreducible "fix-irreducible",
    /// Turns `memcpy`, `memmove` and `memset` into loads and stores, and drops lifetime markers.
    LowerMemcpy "lower-memcpy",
    /// Reads a copy of an array from its source.
    ForwardCopies "forward-copies",
    /// Scalar replacement of aggregates, and promotion of the scalars to SSA values (mem2reg).
    Sroa "sroa",
    /// Widens integers of the widths that DXIL lacks.
    WidenInts "widen-ints",
    /// Constant folding, algebra, CSE, forwarding of stores to loads, and dead stores.
    Simplify "simplify",
    /// Dead code elimination.
    Dce "dce",
    /// Merges blocks, skips empty ones, and turns small branches into selects.
    SimplifyCfg "simplify-cfg",
    /// Turns a phi or a select of handles or pointers into one of their indices.
    SelectIndices "select-indices",
    /// Turns local arrays of constants into tables.
    ConstantArrays "constant-arrays",
    /// Unrolls the loops that keep an array in memory or an operand from being constant, or that ask for it.
    Unroll "unroll",
    /// Indexes short local arrays with selects.
    SelectArrays "select-arrays",
    /// Turns memory that is reached through casts, or phis and selects of pointers, into arrays of words.
    FlattenMemory "flatten-memory",
    /// Removes the clamps, guards and masks that known ranges and bits make needless.
    Ranges "ranges",
    /// Deletes loops that have no effect.
    DeadLoops "dead-loops",
    /// Merges neighbouring loads and stores of raw and structured buffers.
    MergeAccesses "merge-accesses",
    /// Folds a block of phis into the next join.
    MergePhis "merge-phis",
    /// If the pipeline asks for it, gives each loop that may not end a counter.
    BoundLoops "bound-loops",
    /// Repairs the other instructions that the validator refuses.
    Legalize "legalize",
    /// Drops unused functions and variables.
    GlobalDce "global-dce",
    /// Replaces the vectors in a mesh payload with arrays.
    LegalizePayloads "legalize-payloads",
    /// Clears the groupshared variables that have a `zeroinitializer`.
    ZeroShared "zero-shared",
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
    /// Runs again while any of these passes has work pending, up to a number of rounds. The cap keeps the time
    /// linear, and real shaders reach a fixed point sooner.
    Repeat(usize, &'static [Step]),
}

use Pass::*;
use Step::{Repeat, Run};

const PREPARE: Step =
    Repeat(1, &[Run(ScalarizeOps), Run(Inline), Run(FixIrreducible), Run(LowerMemcpy)]);
const CLEAN_UP: Step = Repeat(4, &[Run(Simplify), Run(Dce), Run(SimplifyCfg)]);
const PROMOTE: Step =
    Repeat(1, &[Run(Sroa), Run(WidenInts), CLEAN_UP, Run(SelectIndices), CLEAN_UP]);
/// Folding would undo these.
const FINISH: Step = Repeat(
    1,
    &[
        Run(BoundLoops),
        Run(Legalize),
        Run(GlobalDce),
        Run(LegalizePayloads),
        Run(ZeroShared),
        Run(LoopSimplify),
        Run(LegalizeOperands),
    ],
);

pub(super) const OPTIMIZE: &[Step] = &[
    PREPARE,
    Run(ForwardCopies),
    // Each round can make the indices and pointers constant that SROA needs in the next.
    Repeat(6, &[PROMOTE, Run(ConstantArrays), Run(Unroll), CLEAN_UP]),
    Run(SelectArrays),
    // The old addresses would keep those arrays in memory.
    Run(Dce),
    Run(FlattenMemory),
    Repeat(2, &[PROMOTE]),
    Run(Ranges),
    CLEAN_UP,
    Run(DeadLoops),
    CLEAN_UP,
    Run(MergeAccesses),
    Run(Dce),
    Run(MergePhis),
    FINISH,
];

const PROMOTE_ONLY: Step =
    Repeat(4, &[Run(Sroa), Run(WidenInts), Run(Dce), Run(SelectIndices), Run(Dce)]);

pub(super) const LEGALIZE: &[Step] =
    &[PREPARE, PROMOTE_ONLY, Run(FlattenMemory), PROMOTE_ONLY, FINISH];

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
