//! Making vectors, arrays and structs, and taking them apart.
//!
//! Reads look through constants and chains of inserts, so a value that was just built costs no extracts.

use dxil_core::limits::{MAX_NESTING, MAX_VALUE_PARTS};
use dxil_ir::{Builder, InstKind, IntoValue, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Math;
use super::scalar::Components;
use crate::LowerExt;

/// How many inserts a read of one member looks through.
const MAX_INSERTS: usize = 16;

/// If `value` is another with one member replaced: that other, the member's position, and the member.
fn as_insert(b: &Builder<'_>, value: Value) -> Option<(Value, u64, Value)> {
    match b.body().definition(value)? {
        InstKind::InsertElement { vector, element, index, .. } => {
            Some((vector, b.context().as_uint(index)?, element))
        }
        InstKind::InsertValue { aggregate, member, indices: &[index], .. } => {
            Some((aggregate, index.into(), member))
        }
        _ => None,
    }
}

fn extract(b: &mut Builder<'_>, whole: Value, position: u32) -> Value {
    let cx = b.context();
    match cx.constant_member(whole, position.into()) {
        Some(constant) => constant.into(),
        None if cx.vector_len(b.type_of(whole)).is_some() => b.extract_element(whole, position),
        None => b.extract_value(whole, position),
    }
}

/// Making and taking apart values of any type.
impl Math<'_, '_> {
    /// A vector with `x` in each of `len` components.
    #[track_caller]
    pub fn splat(self, x: impl IntoValue, len: u32) -> Value {
        if len as usize > MAX_VALUE_PARTS {
            return self.b.fail(
                self.b.context().i32(),
                format_args!("a vector cannot have {len} components"),
            );
        }
        let components: Components = smallvec![self.b.value(x); len as usize];
        self.vector(&components)
    }

    /// A vector of the components of `parts`, which are scalars and vectors: `vec4(xy, z, w)`.
    #[track_caller]
    pub fn vector(self, parts: &[Value]) -> Value {
        let (b, mut components) = (self.b, Components::new());
        for &part in parts {
            push_scalars(b, part, 0, &mut components);
        }
        let cx = b.context();
        match components.first().map(|&first| b.type_of(first)) {
            Some(ty) if cx.number_bits(ty).is_some() => {
                b.aggregate(cx.vector(ty, components.len() as u32), &components)
            }
            _ => {
                b.fail(cx.i32(), "a vector has at least one component, and holds numbers or `i1`s")
            }
        }
    }

    /// A value of type `ty` from its members, or from any `parts` that have its scalars in order.
    #[track_caller]
    pub fn compose(self, ty: Type, parts: &[Value]) -> Value {
        let (cx, b) = (self.b.context(), self.b);
        let is_member = |(&part, at)| cx.member_type(ty, at) == Some(b.type_of(part));
        if cx.member_count(ty) == Some(parts.len() as u64) && parts.iter().zip(0..).all(is_member) {
            return b.aggregate(ty, parts);
        }
        let mut scalars = Components::new();
        for &part in parts {
            push_scalars(b, part, 0, &mut scalars);
        }
        b.math().from_scalars(ty, &scalars)
    }

    /// Some components of a vector, by their positions: `&[2, 1, 0]` is `.zyx`. One position gives a scalar.
    #[track_caller]
    pub fn swizzle(self, x: impl IntoValue, positions: &[u32]) -> Value {
        let (x, mut picked) = (self.b.value(x), Components::new());
        let is_scalar = self.b.context().member_count(self.b.type_of(x)).is_none();
        for &position in positions {
            picked.push(if is_scalar && position == 0 {
                x
            } else {
                self.b.math().member(x, position)
            });
        }
        if let [only] = picked[..] { only } else { self.vector(&picked) }
    }

    /// One component of a vector, column of a matrix, element of an array or field of a struct.
    #[track_caller]
    pub fn member(self, x: impl IntoValue, position: u32) -> Value {
        let (cx, mut whole) = (self.b.context(), self.b.value(x));
        let ty = self.b.type_of(whole);
        if cx.member_count(ty).is_none_or(|count| u64::from(position) >= count) {
            return self
                .b
                .fail(cx.i32(), format_args!("`{}` has no member {position}", ty.display(cx)));
        }
        for _ in 0..MAX_INSERTS {
            match as_insert(self.b, whole) {
                Some((_, at, member)) if at == position.into() => return member,
                Some((rest, ..)) => whole = rest,
                None => break,
            }
        }
        extract(self.b, whole, position)
    }

    /// All the [members](Self::member). A scalar is its own.
    #[track_caller]
    pub fn members(self, x: impl IntoValue) -> Components {
        let (cx, mut whole) = (self.b.context(), self.b.value(x));
        let Some(count) = cx.member_count(self.b.type_of(whole)) else { return smallvec![whole] };
        if count > MAX_VALUE_PARTS as u64 {
            return smallvec![too_large(self.b)];
        }
        let mut known: SmallVec<[Option<Value>; 16]> = smallvec![None; count as usize];
        for _ in 0..count {
            let Some((rest, at, member)) = as_insert(self.b, whole).filter(|it| it.1 < count)
            else {
                break;
            };
            known[at as usize].get_or_insert(member);
            whole = rest;
        }
        known
            .iter()
            .zip(0..)
            .map(|(known, at)| known.unwrap_or_else(|| extract(self.b, whole, at)))
            .collect()
    }

    /// All the scalars of a value, depth first.
    #[track_caller]
    pub fn scalars(self, x: impl IntoValue) -> Components {
        let (x, mut scalars) = (self.b.value(x), Components::new());
        push_scalars(self.b, x, 0, &mut scalars);
        scalars
    }

    /// The value of type `ty` that has these [scalars](Self::scalars).
    #[track_caller]
    #[allow(clippy::wrong_self_convention, reason = "it emits the conversion")]
    pub fn from_scalars(self, ty: Type, scalars: &[Value]) -> Value {
        let (cx, mut rest) = (self.b.context(), scalars);
        match take_value(self.b, ty, 0, &mut rest) {
            Some(value) if rest.is_empty() => value,
            _ => {
                let (count, name) = (scalars.len(), ty.display(cx));
                self.b.fail(ty, format_args!("these {count} scalars are not those of a `{name}`"))
            }
        }
    }
}

#[track_caller]
fn too_large(b: &mut Builder<'_>) -> Value {
    let message = format_args!(
        "a value has more than {MAX_VALUE_PARTS} scalars, or nests more than {MAX_NESTING} deep"
    );
    b.fail(b.context().i32(), message)
}

#[track_caller]
fn push_scalars(b: &mut Builder<'_>, x: Value, depth: u32, scalars: &mut Components) {
    let (cx, ty) = (b.context(), b.type_of(x));
    if cx.member_count(ty).is_none() {
        scalars.push(x);
    } else if cx.vector_len(ty).is_some() {
        scalars.extend_from_slice(&b.math().members(x));
    } else {
        for member in b.math().members(x) {
            if depth > MAX_NESTING || scalars.len() > MAX_VALUE_PARTS {
                too_large(b);
                return;
            }
            push_scalars(b, member, depth + 1, scalars);
        }
    }
}

/// Makes a `ty` of the first of `scalars`, if they suit it, and leaves the rest.
fn take_value(b: &mut Builder<'_>, ty: Type, depth: u32, scalars: &mut &[Value]) -> Option<Value> {
    let cx = b.context();
    let Some(count) = cx.member_count(ty) else {
        return scalars.split_off_first().copied().filter(|&first| b.type_of(first) == ty);
    };
    if depth > MAX_NESTING || count > MAX_VALUE_PARTS as u64 {
        return None;
    }
    let mut members = Components::new();
    for position in 0..count {
        members.push(take_value(b, cx.member_type(ty, position)?, depth + 1, scalars)?);
    }
    Some(b.aggregate(ty, &members))
}
