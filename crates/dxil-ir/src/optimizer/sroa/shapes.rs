//! Which types are split, and into how many parts.

use crate::error::{Result, ensure};
use crate::{Context, HandleMap, Type, TypeKind};

/// A type is *whole* if its values stay as they are. Those of any other are split into whole ones.
pub(super) struct Shapes<'a> {
    cx: &'a Context,
    native_vectors: bool,
    known: HandleMap<Type, Option<Shape>>,
}

#[derive(Clone, Copy)]
struct Shape {
    is_whole: bool,
    parts: u32,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(cx: &'a Context, native_vectors: bool) -> Self {
        Self { cx, native_vectors, known: HandleMap::new() }
    }

    #[inline]
    fn shape(&mut self, ty: Type) -> Shape {
        self.known[ty].unwrap_or_else(|| self.measure(ty))
    }

    /// Recursion is safe here, as the verifier limits the nesting of types.
    fn measure(&mut self, ty: Type) -> Shape {
        let cx = self.cx;
        let parts = match cx.type_kind(ty) {
            TypeKind::Vector { element, len } => {
                let is_legal =
                    len > 1 && crate::optimizer::legalize::wider_int(cx, element).is_none();
                (!(self.native_vectors && is_legal)).then_some(len)
            }
            TypeKind::Array { element, len } => {
                Some(self.parts(element).saturating_mul(len.try_into().unwrap_or(u32::MAX)))
            }
            // DXIL spells a handle or any other opaque object as a named struct around one `i8*`.
            TypeKind::Struct { name: Some(_), fields: &[only], .. }
                if cx.pointee(only) == Some(cx.i8()) =>
            {
                None
            }
            TypeKind::Struct { fields, opaque: false, .. } => {
                Some(fields.iter().fold(0, |sum, &field| self.parts(field).saturating_add(sum)))
            }
            _ => None,
        };
        *self.known[ty].insert(Shape { is_whole: parts.is_none(), parts: parts.unwrap_or(1) })
    }

    #[inline]
    pub(super) fn is_whole(&mut self, ty: Type) -> bool {
        self.shape(ty).is_whole
    }

    /// The number of whole values in a value of this type. It saturates.
    #[inline]
    pub(super) fn parts(&mut self, ty: Type) -> u32 {
        self.shape(ty).parts
    }

    /// The index and the type of each member. A type with no parts has none.
    pub(super) fn members(&mut self, ty: Type) -> impl Iterator<Item = (u32, Type)> + use<'a> {
        let (cx, count) = (self.cx, if self.parts(ty) == 0 { 0 } else { u32::MAX });
        (0..count).map_while(move |index| Some((index, cx.member_type(ty, index.into())?)))
    }

    /// The type of the member at the end of `path`, and the number of parts before it.
    pub(super) fn locate(&mut self, mut ty: Type, path: &[u32]) -> Result<(Type, usize)> {
        let mut before = 0;
        for &index in path {
            ensure!(
                !self.is_whole(ty),
                Unsupported,
                "a `{}` is opaque, and has no members to reach",
                ty.display(self.cx)
            );
            let member =
                self.cx.member_type(ty, index.into()).expect("the verifier checks indices");
            before += match self.cx.type_kind(ty) {
                TypeKind::Struct { fields, .. } => {
                    fields[..index as usize].iter().map(|&field| self.parts(field) as usize).sum()
                }
                _ => self.parts(member) as usize * index as usize,
            };
            ty = member;
        }
        Ok((ty, before))
    }
}
