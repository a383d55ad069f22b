//! Where a resource is bound: a space and a range of registers.

use std::fmt;

use dxil_core::ResourceClass;
use dxil_ir::{Constant, Context};
use dxil_ops::DxType;

use crate::words::int_fields;

/// The format's -1: no space or register yet, or an array without an end.
const NONE: u32 = u32::MAX;

/// A range of registers in a space. The resource's class picks the register file.
///
/// ```
/// use dxil_resources::Binding;
///
/// let textures = Binding::at(8).in_space(2).array(4); // Texture2D t[4] : register(t8, space2)
/// assert_eq!(textures, Binding::new(2, 8).array(4));
/// assert_eq!(textures.last_register(), Some(11));
/// assert_eq!(Binding::AUTO.register(), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    space: u32,
    register: u32,
    count: u32,
}

impl Binding {
    /// One register, which is yet to be chosen, as is its space.
    pub const AUTO: Self = Self::new(NONE, NONE);

    /// One register of space 0, like HLSL's `register(t8)`.
    pub const fn at(register: u32) -> Self {
        Self::new(0, register)
    }

    /// The same registers in another space.
    #[must_use]
    pub const fn in_space(self, space: u32) -> Self {
        Self { space, ..self }
    }

    /// One register. The space comes first, as in WGSL and Vulkan; [`at`](Self::at) reads in HLSL's order.
    pub const fn new(space: u32, register: u32) -> Self {
        Self { space, register, count: 1 }
    }

    /// One register of `space`, which is yet to be chosen.
    pub const fn auto_in(space: u32) -> Self {
        Self::new(space, NONE)
    }

    /// An array of `count` resources that starts at this register.
    #[must_use]
    pub const fn array(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// An array that takes every register from this one up.
    #[must_use]
    pub const fn unbounded(self) -> Self {
        self.array(NONE)
    }

    /// The space, if it is chosen.
    pub const fn space(self) -> Option<u32> {
        if self.space == NONE && self.register == NONE { None } else { Some(self.space) }
    }

    /// The first register, if it is chosen.
    pub const fn register(self) -> Option<u32> {
        if self.register == NONE { None } else { Some(self.register) }
    }

    /// How many registers it takes, or `None` for an unbounded array.
    pub const fn count(self) -> Option<u32> {
        if self.count == NONE { None } else { Some(self.count) }
    }

    /// The last register, which is `u32::MAX` for an unbounded array.
    ///
    /// It is `None` if no register is chosen, or if the range is empty or runs past `u32::MAX`.
    pub fn last_register(self) -> Option<u32> {
        let first = self.register()?;
        self.count().map_or(Some(NONE), |count| first.checked_add(count.checked_sub(1)?))
    }

    /// Whether the two ranges share a register of one space.
    pub fn overlaps(self, other: Self) -> bool {
        let reaches = |a: Self, b: Self| a.last_register().is_some_and(|last| last >= b.register);
        self.space == other.space && reaches(self, other) && reaches(other, self)
    }

    /// The space, the first register and the count as a record stores them, with `u32::MAX` for none.
    pub const fn to_raw(self) -> [u32; 3] {
        [self.space, self.register, self.count]
    }

    /// Its registers as HLSL names them, as in `t1 to t4, space0`. They must be chosen.
    pub fn display(self, class: ResourceClass) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let letter = class.register_letter().unwrap_or('?');
            write!(f, "{letter}{}", self.register)?;
            match (self.count(), self.last_register()) {
                (None, _) => f.write_str(" and up")?,
                (_, Some(last)) if last != self.register => write!(f, " to {letter}{last}")?,
                _ => {}
            }
            write!(f, ", space{}", self.space)
        })
    }

    /// This binding as it comes back from an operand, where a range up to the last register is unbounded.
    pub(crate) fn as_operand(self) -> Self {
        if self.last_register() == Some(NONE) { self.unbounded() } else { self }
    }

    /// The `%dx.types.ResBind` operand of `createHandleFromBinding`.
    pub fn to_constant(self, cx: &Context, class: ResourceClass) -> Constant {
        let last = self.last_register().unwrap_or(NONE);
        DxType::ResBind.constant(cx, &[self.register, last, self.space, class.raw()])
    }

    /// Reads the operand of `createHandleFromBinding`.
    ///
    /// It gives `None` if that is not a struct of four integers, or if its range ends before it starts.
    pub fn from_constant(cx: &Context, binding: Constant) -> Option<(ResourceClass, Self)> {
        let [first, last, space, class] = int_fields(cx, binding)?;
        let count = if last == NONE { NONE } else { last.checked_sub(first)? + 1 };
        Some((ResourceClass::from_raw(class), Self::new(space, first).array(count)))
    }
}
