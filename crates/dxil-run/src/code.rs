//! A shader as the machine runs it: steps on scalars, in one list.
//!
//! Each scalar of each SSA value has a slot, which holds its bits for every lane of a wave. A shader has no
//! recursion, so slots and variables are placed once, and there is no stack of them.

use std::ops::Range;

use dxil::ir::{
    AtomicOp, BinaryOp, CastOp, FloatPredicate, Function, Inst, IntPredicate, Metadata,
};
use dxil::ops::Op;
use dxil::resources::ResourceInfo;
use indexmap::IndexMap;

use crate::Register;
use crate::job::Semantic;

pub(crate) type Slot = u32;

/// The slot of the constant 0, which also stands for an operand that an op does not use.
pub(crate) const ZERO: Slot = 0;
/// The slot of `undef`.
pub(crate) const UNDEF: Slot = 1;

/// A place that lanes can wait at. Of those where some do, the least runs next.
pub(crate) type Label = u32;

#[derive(Debug, Default)]
pub(crate) struct Code {
    /// The entry point starts at the first.
    pub(crate) steps: Vec<Step>,
    /// The instruction that each step comes from.
    pub(crate) places: Vec<(Function, Inst)>,
    /// The step at each label.
    pub(crate) labels: Vec<u32>,
    /// The first step of each function.
    pub(crate) functions: Vec<u32>,
    pub(crate) slots: u32,
    pub(crate) constants: Vec<(Slot, u64)>,
    pub(crate) objects: Vec<Object>,
    /// What each of the first three spaces starts with.
    pub(crate) images: [Memory; 3],
    /// What handles know of their resources. A handle holds a position here, plus one.
    pub(crate) resources: Vec<ResourceInfo>,
    /// The semantic of each row of each element.
    pub(crate) inputs: Vec<Vec<Semantic>>,
    pub(crate) outputs: Vec<Vec<Semantic>>,
    pub(crate) uses_quads: bool,
    pub(crate) flushes_denormals: bool,
    pub(crate) waves_include_helpers: bool,
    /// Whether a 16-bit scalar takes two bytes in a buffer, and not four.
    pub(crate) has_native_16_bits: bool,
    /// With breakpoints: each variable of the source and the call that it was inlined at, and the memory that holds it.
    pub(crate) watched: IndexMap<(Metadata, Option<Metadata>), Vec<Held>>,
}

/// An object that holds scalars of a variable.
#[derive(Debug)]
pub(crate) struct Held {
    pub(crate) object: usize,
    /// Each one's bit offset in the variable, its type, and its byte offset in the object.
    pub(crate) scalars: Vec<(u64, (Scalar, u32))>,
}

/// A line of the source, and the call that its code was inlined at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Line {
    pub(crate) number: u32,
    pub(crate) call: Option<Metadata>,
}

#[derive(Debug)]
pub(crate) enum DebugStep {
    /// Code of a line starts, `depth` inlined calls deep.
    Reach { line: Line, depth: usize, location: Metadata },
    /// These bits of the variable at this position in `Code::watched` are now `scalars`, and else unknown.
    Assign { variable: usize, bits: Range<u64>, scalars: Vec<(u64, Slot)> },
}

/// Bytes, and which of them have been written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memory {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_written: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Private,
    Shared,
    Constant,
    /// The global that names a library's resource. It has no contents.
    Resource,
}

/// An `alloca` or a global variable.
#[derive(Debug)]
pub(crate) struct Object {
    pub(crate) space: Space,
    pub(crate) start: usize,
    pub(crate) size: usize,
    pub(crate) name: String,
}

/// An object's position plus one, a signed offset into it, and a flag.
#[derive(Clone, Copy)]
pub(crate) struct Pointer(pub(crate) u64);

impl Pointer {
    /// An index went past its array, though perhaps into a neighbour within the object.
    pub(crate) const STRAYED: u64 = 1 << 63;

    pub(crate) fn to(object: usize) -> Self {
        Self((object as u64 + 1) << 32)
    }

    pub(crate) fn object(self) -> usize {
        (((self.0 & !Self::STRAYED) >> 32) as usize).wrapping_sub(1)
    }

    pub(crate) fn offset(self) -> i64 {
        (self.0 as i32).into()
    }

    pub(crate) fn indexed(self, index: i64, by: Indexing) -> Self {
        // Past any object, but small enough that nothing overflows.
        let bounded = |number: i64| number.clamp(i32::MIN.into(), i32::MAX.into());
        let offset = bounded(self.offset() + bounded(index) * i64::from(by.stride)) as u32;
        let high = match by.len {
            // Arithmetic may step back from one past the end.
            None if index != 0 => self.0 & !Self::STRAYED,
            Some(len) if len != 0 && index as u64 >= len.into() => self.0 | Self::STRAYED,
            _ => self.0,
        };
        Self(high >> 32 << 32 | u64::from(offset))
    }
}

/// One index of a `getelementptr`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indexing {
    pub(crate) stride: u32,
    /// The length of the array, or 0 if it has none to check. `None` for the first index.
    pub(crate) len: Option<u32>,
}

/// The type of a slot. A pointer or a handle is an integer of 64 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scalar {
    pub(crate) bits: u32,
    pub(crate) is_float: bool,
}

impl Scalar {
    pub(crate) const I32: Self = Self { bits: 32, is_float: false };

    pub(crate) fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }
}

/// What a step does. `to` is the slot of its result, which but for a copy comes after those of its operands.
#[derive(Debug)]
pub(crate) enum Step {
    Copy {
        to: Slot,
        from: Slot,
    },
    Binary(Binary<BinaryOp>),
    IntCompare(Binary<IntPredicate>),
    FloatCompare(Binary<FloatPredicate>),
    Cast(Cast),
    Select {
        to: Slot,
        args: [Slot; 3],
    },
    Math(Box<Math>),

    /// Adds an index of `bits` bits to a pointer.
    Index(Binary<Indexing>),
    /// Makes an object unwritten.
    Alloca(u32),
    Load(Transfer),
    Store(Transfer),
    Atomic {
        update: Update,
        to: Slot,
        pointer: Slot,
    },
    /// `memcpy` or `memmove`.
    CopyBytes {
        target: Slot,
        source: Slot,
        len: Slot,
    },
    /// `memset`.
    FillBytes {
        target: Slot,
        byte: Slot,
        len: Slot,
    },

    Handle(Box<Handle>),
    Annotate {
        resource: u32,
        to: Slot,
        handle: Slot,
    },
    Read(Box<Access>),
    Write(Box<Access>),
    ResourceAtomic {
        update: Update,
        to: Slot,
        access: Box<Access>,
    },
    Counter(Query),
    /// Gives four sizes.
    Dimensions(Query),
    /// Gives two coordinates.
    SamplePosition(Query),
    Sample(Box<Sample>),

    Wave(Box<WaveOp>),
    Barrier(Barrier),
    SystemValue {
        op: Op,
        to: Slot,
        component: Slot,
    },
    Input(Box<Varying>),
    Output(Box<Varying>),
    /// Discards the lanes where the slot is true.
    Discard(Slot),

    Debug(Box<DebugStep>),
    /// Calls the function at this position in `Code::functions`.
    Call(u32),
    Jump(Edge),
    Branch {
        condition: Slot,
        edges: Box<[Edge; 2]>,
    },
    Switch(Box<Switch>),
    Return,
    Unreachable,
}

/// An operation on two scalars of `bits` bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binary<O> {
    pub(crate) op: O,
    pub(crate) bits: u32,
    pub(crate) to: Slot,
    pub(crate) args: [Slot; 2],
}

/// A conversion of a scalar of `bits[0]` bits to one of `bits[1]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast {
    pub(crate) op: CastOp,
    pub(crate) bits: [u32; 2],
    pub(crate) to: Slot,
    pub(crate) from: Slot,
}

/// A load or a store of the scalar that is `offset` bytes past a pointer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) scalar: Scalar,
    pub(crate) offset: u32,
    pub(crate) value: Slot,
    pub(crate) pointer: Slot,
    /// For a load, whether an atomic operation on a variable comes before the next barrier.
    pub(crate) precedes_atomic: bool,
}

/// An op on a whole resource, with one more operand: a counter's change, a mip level or a sample's index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query {
    pub(crate) to: Slot,
    pub(crate) handle: Slot,
    pub(crate) operand: Slot,
}

/// An op that [`Op::evaluate`] knows.
#[derive(Debug)]
pub(crate) struct Math {
    pub(crate) op: Op,
    pub(crate) bits: u32,
    pub(crate) member: u32,
    /// Whether the operands, and the result, are `float`s whose denormals are flushed.
    pub(crate) flushes: [bool; 2],
    pub(crate) to: Slot,
    pub(crate) args: Vec<Slot>,
}

/// What an atomic operation does to the value in memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Update {
    /// `None` to exchange it only if it equals `expected`.
    pub(crate) op: Option<AtomicOp>,
    pub(crate) bits: u32,
    pub(crate) value: Slot,
    pub(crate) expected: Slot,
}

#[derive(Debug)]
pub(crate) struct Handle {
    /// The first register of the range, and the last one's number.
    pub(crate) first: Register,
    pub(crate) last: u32,
    /// What is added to the index to give a register's number.
    pub(crate) base: u32,
    pub(crate) is_non_uniform: bool,
    pub(crate) resource: u32,
    pub(crate) index: Slot,
    pub(crate) to: Slot,
}

/// A place in a buffer or a texture, and up to four scalars there.
#[derive(Debug, Default)]
pub(crate) struct Access {
    pub(crate) handle: Slot,
    pub(crate) coordinates: [Slot; 3],
    pub(crate) offsets: [Slot; 3],
    pub(crate) level_or_sample: Slot,
    /// How many scalars of a long vector come before these.
    pub(crate) first: u32,
    pub(crate) scalar: Scalar,
    /// The slot for each scalar that is read or written.
    pub(crate) values: [Option<Slot>; 4],
}

#[derive(Debug)]
pub(crate) struct Sample {
    pub(crate) texture: Slot,
    pub(crate) sampler: Slot,
    pub(crate) coordinates: [Slot; 4],
    pub(crate) offsets: [Slot; 3],
    pub(crate) level: Level,
    pub(crate) min_level: Option<Slot>,
    pub(crate) reference: Option<Slot>,
    pub(crate) result: Sampled,
    pub(crate) scalar: Scalar,
    /// The first of four.
    pub(crate) to: Slot,
}

/// How a sample's level of detail is chosen.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    Implicit { bias: Slot },
    Gradients([[Slot; 3]; 2]),
    Explicit(Slot),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sampled {
    Filtered,
    Gathered { channel: Slot },
    GatheredRaw,
    LevelOfDetail { is_clamped: Slot },
}

/// A wave op, a quad op or a derivative, on one scalar.
#[derive(Debug)]
pub(crate) struct WaveOp {
    pub(crate) op: Op,
    pub(crate) scalar: Scalar,
    /// The op's operands in their order, and then zeros.
    pub(crate) args: [Slot; 7],
    /// The first of four, for a mask of lanes.
    pub(crate) to: Slot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Barrier {
    pub(crate) waits: bool,
    /// Whether it orders groupshared memory, and UAVs.
    pub(crate) fences: [bool; 2],
}

/// One component of an input or an output.
#[derive(Debug)]
pub(crate) struct Varying {
    pub(crate) element: usize,
    pub(crate) row: Slot,
    pub(crate) column: Slot,
    pub(crate) vertex: Option<Slot>,
    pub(crate) scalar: Scalar,
    pub(crate) is_signed: bool,
    pub(crate) value: Slot,
}

#[derive(Debug)]
pub(crate) struct Edge {
    pub(crate) target: Label,
    /// The copies that set the target's phis, each as `(to, from)`, in order.
    pub(crate) copies: Box<[(Slot, Slot)]>,
}

#[derive(Debug)]
pub(crate) struct Switch {
    pub(crate) selector: Slot,
    /// Sorted values, each with a position in `edges`.
    pub(crate) cases: Vec<(u64, usize)>,
    /// The default is the first.
    pub(crate) edges: Vec<Edge>,
}
