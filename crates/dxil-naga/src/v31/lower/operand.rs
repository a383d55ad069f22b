//! What an expression stands for while its function is lowered.

use std::ops::Range;

use dxil::ir::{Block, Builder, Value};
use naga::{GlobalVariable, Handle};

use crate::builtins::integer;

#[derive(Clone, Copy)]
pub(super) enum Operand {
    /// A value. It also stands for a pointer to a variable that is never written.
    Value(Scalars),
    /// A pointer. It also stands for a value with arrays in it that lies in memory which nothing writes, so
    /// that only the parts in use are read.
    Pointer(Pointer),
    /// A texture or a sampler, by its position among the open resources.
    Resource(usize),
    BindingArray(Handle<GlobalVariable>),
    /// A pointer into a global that the entry point neither reads nor writes.
    Unused,
}

/// The scalars of a value, as a stretch of the lowering's pool.
#[derive(Clone, Copy)]
pub(super) struct Scalars {
    pub(super) start: u32,
    pub(super) len: u32,
    /// A block at whose end all of them exist, and which comes before every use.
    pub(super) origin: Block,
}

impl Scalars {
    pub(super) fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    pub(super) fn part(self, start: u32, len: u32) -> Self {
        Self { start: self.start + start, len, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub(super) root: Root,
    /// Bytes in a buffer. In cells, how many of what it points at come before it.
    pub(super) position: Position,
}

#[derive(Clone, Copy)]
pub(super) enum Root {
    /// The first of the cells that hold what is pointed at.
    Cell(u32),
    /// A position among the open resources.
    Buffer(usize),
}

impl From<Root> for Pointer {
    fn from(root: Root) -> Self {
        Self { root, position: Position { index: None, scale: 1, choices: 1, constant: 0 } }
    }
}

/// `index * scale + constant`, kept apart so that code is emitted only for the part that varies.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub(super) index: Option<Value>,
    pub(super) scale: u32,
    /// An index that is in bounds is less than this.
    pub(super) choices: u32,
    pub(super) constant: u32,
}

impl Position {
    pub(super) fn times(self, factor: u32) -> Self {
        Self {
            scale: self.scale.wrapping_mul(factor),
            constant: self.constant.wrapping_mul(factor),
            ..self
        }
    }

    pub(super) fn plus(self, amount: u32) -> Self {
        Self { constant: self.constant.wrapping_add(amount), ..self }
    }

    /// Steps over `index` of `len` elements that are `stride` apart.
    pub(super) fn indexed(self, b: &mut Builder<'_>, index: Value, len: u32, stride: u32) -> Self {
        if let Some(index) = b.context().as_uint(index) {
            return self.plus((index as u32).wrapping_mul(stride));
        }
        let Some(outer) = self.index else {
            return Self { index: Some(index), scale: stride, choices: len, ..self };
        };
        let scale = greatest_common_divisor(self.scale, stride).max(1);
        let last = |choices: u32, step: u32| choices.saturating_sub(1).saturating_mul(step / scale);
        let last = last(self.choices, self.scale).saturating_add(last(len, stride));
        let outer = integer::scale(b, outer, self.scale / scale);
        let inner = integer::scale(b, index, stride / scale);
        Self { index: Some(b.add(outer, inner)), scale, choices: last.saturating_add(1), ..self }
    }

    /// The part that varies.
    pub(super) fn scaled_index(self, b: &mut Builder<'_>) -> Option<Value> {
        self.index.map(|index| integer::scale(b, index, self.scale))
    }
}

/// A [`Position::scaled_index`] plus a constant.
pub(super) fn sum(b: &mut Builder<'_>, varying: Option<Value>, constant: u32) -> Value {
    match varying {
        Some(varying) => integer::offset(b, varying, constant),
        None => b.value(constant),
    }
}

fn greatest_common_divisor(mut x: u32, mut y: u32) -> u32 {
    while y != 0 {
        (x, y) = (y, x % y);
    }
    x
}
