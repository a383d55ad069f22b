//! Loads and stores of whole values. Neighbouring scalars of one type move in one access.

use dxil_core::limits::MAX_VALUE_PARTS;
use dxil_interface::layout::ROW_BYTES;
use dxil_ir::{Builder, IntPredicate, IntoValue, Type, Value};
use dxil_ops::LowPrecision;
use smallvec::{SmallVec, smallvec};

use super::layout::Parts;
use super::place::sum;
use super::{Layout, Place, bytes};
use crate::math::{convert, integer};
use crate::{Components, LowerExt};

pub(super) const WORD_BYTES: u32 = 4;

/// One scalar of a value.
#[derive(Clone, Copy)]
struct Leaf {
    ty: Type,
    bytes: u32,
    offset: u32,
    /// Its position among the value's scalars.
    position: usize,
}

type Leaves = SmallVec<[Leaf; 16]>;

/// Recursion is safe, as a layout's depth is limited.
fn push_leaves(layout: &Layout, offset: u32, leaves: &mut Leaves) {
    match &layout.0.parts {
        Parts::Scalar => leaves.push(Leaf {
            ty: layout.ty(),
            bytes: layout.size(),
            offset,
            position: leaves.len(),
        }),
        Parts::Elements { element, len, stride } => {
            for index in 0..*len {
                push_leaves(element, offset + index * stride, leaves);
            }
        }
        Parts::Members(members) => {
            for (start, member) in members {
                push_leaves(member, offset + start, leaves);
            }
        }
    }
}

/// The stretches of scalars of one type with no padding between them.
fn runs(leaves: &[Leaf]) -> impl Iterator<Item = &[Leaf]> {
    leaves.chunk_by(|a, b| a.ty == b.ty && a.offset + a.bytes == b.offset)
}

impl Place<'_> {
    /// Reads the whole value.
    #[track_caller]
    pub fn load(self, b: &mut Builder<'_>) -> Value {
        let ty = self.layout().ty();
        let undef = b.context().undef(ty).into();
        let Some(leaves) = self.leaves(b) else { return undef };
        let mut scalars: Components = smallvec![undef; leaves.len()];
        if self.is_root_constants {
            for &leaf in &leaves {
                scalars[leaf.position] = self.select_root_constant(b, leaf);
            }
            return b.math().from_scalars(ty, &scalars);
        }
        // With whole rows to step over, the place in the row is still known.
        let by_rows = self.handle.info().size().is_some()
            && self.base.is_none()
            && self.scale.is_multiple_of(ROW_BYTES);
        let (outer, varying) = match self.index {
            Some(index) if by_rows => {
                (Some(integer::scale(b, index, self.scale / ROW_BYTES)), None)
            }
            _ => (self.element, self.varying_bytes(b)),
        };
        for run in runs(&leaves) {
            if run[0].bytes == 1 {
                for leaf in run {
                    let offset = sum(b, varying, self.constant.wrapping_add(leaf.offset));
                    scalars[leaf.position] = bytes::load(b, self.handle, outer, offset);
                }
                continue;
            }
            let offset = sum(b, varying, self.constant.wrapping_add(run[0].offset));
            let address = SmallVec::<[Value; 2]>::from_iter(outer.into_iter().chain([offset]));
            for (leaf, &scalar) in
                run.iter().zip(&self.handle.load(b, &address[..], run[0].ty, run.len() as u32))
            {
                scalars[leaf.position] = scalar;
            }
        }
        b.math().from_scalars(ty, &scalars)
    }

    /// Writes the whole value, and none of its padding.
    #[track_caller]
    pub fn store(self, b: &mut Builder<'_>, value: impl IntoValue) {
        let (cx, found) = (b.context(), b.type_of(value));
        if found != self.layout().ty() {
            let _ = self.refuse(b, format_args!("cannot be set to a `{}`", found.display(cx)));
            return;
        }
        let Some(leaves) = self.leaves(b) else { return };
        let (scalars, varying) = (b.math().scalars(value), self.varying_bytes(b));
        for run in runs(&leaves) {
            if run[0].bytes == 1 {
                for (leaf, &byte) in
                    run.iter().filter_map(|leaf| Some((leaf, scalars.get(leaf.position)?)))
                {
                    let offset = sum(b, varying, self.constant.wrapping_add(leaf.offset));
                    bytes::store(b, self.handle, self.element, offset, byte);
                }
                continue;
            }
            let offset = sum(b, varying, self.constant.wrapping_add(run[0].offset));
            let address =
                SmallVec::<[Value; 2]>::from_iter(self.element.into_iter().chain([offset]));
            let values = Components::from_iter(
                run.iter().filter_map(|leaf| scalars.get(leaf.position).copied()),
            );
            self.handle.store(b, &address[..], &values[..]);
        }
    }

    /// The scalars in the order of their addresses, unless the value cannot be accessed whole.
    #[track_caller]
    fn leaves(self, b: &mut Builder<'_>) -> Option<Leaves> {
        let (cx, layout, mut leaves) = (b.context(), self.layout(), Leaves::new());
        let choices = if self.is_root_constants { self.choices } else { 1 };
        let fault = if layout.0.is_unsized {
            "has no fixed size, and cannot be accessed whole"
        } else if layout.scalar_count().saturating_mul(choices.into()) > MAX_VALUE_PARTS as u64 {
            "has too many scalars to be accessed whole"
        } else if self.is_root_constants && self.base.is_some() {
            "of root constants cannot have a dynamic offset"
        } else {
            push_leaves(layout, 0, &mut leaves);
            leaves.sort_by_key(|leaf| leaf.offset);
            let is_native = || LowPrecision::of(b.module()) == LowPrecision::Native;
            let is_short = |leaf: &&Leaf| leaf.ty == cx.f16() || leaf.ty == cx.i16();
            if leaves.iter().filter(is_short).all(|leaf| (leaf.bytes == 2) == is_native()) {
                return Some(leaves);
            }
            "has 16-bit types of another size than the shader's low precision gives them"
        };
        let _ = self.refuse(b, fault);
        None
    }

    #[track_caller]
    fn select_root_constant(self, b: &mut Builder<'_>, leaf: Leaf) -> Value {
        let offset = |choice: u32| {
            self.constant.wrapping_add(choice.wrapping_mul(self.scale)).wrapping_add(leaf.offset)
        };
        let mut value = self.load_from_words(b, leaf, offset(0));
        if let Some(index) = self.index {
            for choice in 1..self.choices {
                let is_chosen = b.icmp(IntPredicate::Eq, index, choice);
                let candidate = self.load_from_words(b, leaf, offset(choice));
                value = b.select(is_chosen, candidate, value);
            }
        }
        value
    }

    /// The scalar at `offset`, out of the words that hold it.
    #[track_caller]
    fn load_from_words(
        self,
        b: &mut Builder<'_>,
        Leaf { ty, bytes, .. }: Leaf,
        offset: u32,
    ) -> Value {
        if bytes == WORD_BYTES {
            return self.handle.load(b, offset, ty, 1)[0];
        }
        let within = offset % WORD_BYTES;
        let words =
            self.handle.load(b, offset - within, b.context().i32(), bytes.div_ceil(WORD_BYTES));
        convert::bitcast(b, &words, ty)[(within / bytes) as usize]
    }
}
