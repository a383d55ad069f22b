//! The types that are legal in an overload.

use std::fmt;

use dxil_ir::{Context, Type, TypeKind};

use crate::shape::Scalar;

/// The types that are legal at one position of an op's overload. It prints as a list of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OverloadTypes(pub(crate) u32);

/// A bit for each kind of type, named as in the op table.
pub(crate) mod legal {
    use super::Scalar;

    pub(crate) const fn scalar(scalar: Scalar) -> u32 {
        1 << scalar as u32
    }

    pub(crate) const fn vector(element: Scalar) -> u32 {
        scalar(element) << Scalar::ALL.len()
    }

    macro_rules! bits {
        ($($scalar:ident $vector:ident),*) => {$(
            pub(crate) const $scalar: u32 = scalar(Scalar::$scalar);
            pub(crate) const $vector: u32 = vector(Scalar::$scalar);
        )*};
    }

    bits!(F16 VF16, F32 VF32, F64 VF64, I1 VI1, I8 VI8, I16 VI16, I32 VI32, I64 VI64);
    pub(crate) const STRUCT: u32 = VI64 << 1;
    pub(crate) const OBJECT: u32 = STRUCT << 1;
}

impl OverloadTypes {
    /// Whether `ty` is among them.
    pub fn contains(self, cx: &Context, ty: Type) -> bool {
        self.0 & Self::bit(cx, ty) != 0
    }

    /// The bit for the kind of `ty`, or 0 if no op takes it.
    #[inline]
    pub(crate) fn bit(cx: &Context, ty: Type) -> u32 {
        let named = |ty| cx.struct_name(ty).is_some_and(|name| !name.is_empty());
        match cx.type_kind(ty) {
            TypeKind::Vector { element, .. } => Scalar::of(cx, element).map_or(0, legal::vector),
            TypeKind::Pointer { pointee, .. } if named(pointee) => legal::STRUCT,
            TypeKind::Struct { .. } if named(ty) => legal::OBJECT,
            _ => Scalar::of(cx, ty).map_or(0, legal::scalar),
        }
    }

    /// The one legal type, if there is no choice.
    pub(crate) fn only(self, cx: &Context) -> Option<Type> {
        Scalar::ALL
            .into_iter()
            .find(|&scalar| self.0 == legal::scalar(scalar))
            .map(|scalar| scalar.ty(cx))
    }
}

impl fmt::Display for OverloadTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |bit: fn(Scalar) -> u32| {
            let legal = Scalar::ALL.into_iter().filter(|&scalar| self.0 & bit(scalar) != 0);
            legal.map(Scalar::name).collect::<Vec<_>>().join(", ")
        };
        let (scalars, elements) = (names(legal::scalar), names(legal::vector));
        let parts = [
            (!scalars.is_empty(), scalars.as_str()),
            (!elements.is_empty(), &format!("a vector of {elements}")),
            (self.0 & legal::STRUCT != 0, "a pointer to a named struct"),
            (self.0 & legal::OBJECT != 0, "a named struct"),
        ];
        let parts: Vec<_> =
            parts.into_iter().filter_map(|(legal, text)| legal.then_some(text)).collect();
        f.write_str(&parts.join(" or "))
    }
}

impl fmt::Debug for OverloadTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
