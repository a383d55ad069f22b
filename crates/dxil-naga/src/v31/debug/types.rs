//! naga's types as those of debug info, under their names in WGSL.

use dxil::ir::debug::DebugType;
use naga::common::wgsl::TryToWgsl;
use naga::proc::{IndexableLength, TypeResolution};
use naga::{Handle, Scalar, ScalarKind, TypeInner};

use super::Debug;

impl Debug<'_> {
    /// `None` for a pointer, a resource or anything else that is no data.
    pub(in crate::v31) fn resolve(&mut self, ty: &TypeResolution) -> Option<DebugType> {
        match ty {
            TypeResolution::Handle(ty) => self.ty(*ty),
            TypeResolution::Value(inner) => {
                if let Some(known) = self.unnamed_types.iter().find(|it| it.0 == *inner) {
                    return Some(known.1);
                }
                let ty = self.convert(inner, None)?;
                self.unnamed_types.push((inner.clone(), ty));
                Some(ty)
            }
        }
    }

    /// Recursion is safe here, as `Types` has limited the nesting.
    pub(in crate::v31) fn ty(&mut self, handle: Handle<naga::Type>) -> Option<DebugType> {
        if let Some(known) = self.types[handle.index()] {
            return known;
        }
        let ty = &self.module.types[handle];
        let converted = self.convert(&ty.inner, ty.name.as_deref());
        *self.types[handle.index()].insert(converted)
    }

    fn convert(&mut self, inner: &TypeInner, name: Option<&str>) -> Option<DebugType> {
        let component = inner.scalar().map(|it| it.to_wgsl_for_diagnostics()).unwrap_or_default();
        let (name, ty) = match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                (scalar.to_wgsl_for_diagnostics(), self.scalar(scalar)?)
            }
            TypeInner::Vector { size, scalar } => {
                let vector = self.builder.vector(self.scalar(scalar)?, size.into());
                (format!("vec{}<{component}>", size as u8), vector)
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let matrix = self.builder.matrix(self.scalar(scalar)?, columns.into(), rows.into());
                (format!("mat{}x{}<{component}>", columns as u8, rows as u8), matrix)
            }
            TypeInner::Array { base, size, .. } => {
                let Ok(IndexableLength::Known(len)) = size.resolve(self.module.to_ctx()) else {
                    return None;
                };
                let element = self.ty(base)?;
                return Some(self.builder.array(element, len.into()));
            }
            TypeInner::Struct { ref members, .. } => {
                let mut fields = Vec::with_capacity(members.len());
                for member in members {
                    fields.push((member.name.as_deref().unwrap_or_default(), self.ty(member.ty)?));
                }
                return Some(self.builder.structure(name.unwrap_or_default(), &fields));
            }
            _ => return None,
        };
        Some(if name == "bool" { ty } else { self.builder.alias(&name, ty) })
    }

    fn scalar(&self, scalar: Scalar) -> Option<DebugType> {
        let bits = 8 * u32::from(scalar.width);
        match scalar.kind {
            ScalarKind::Bool => Some(self.builder.bool()),
            ScalarKind::Sint => Some(self.builder.int(bits)),
            ScalarKind::Uint => Some(self.builder.uint(bits)),
            ScalarKind::Float => Some(self.builder.float(bits)),
            ScalarKind::AbstractInt | ScalarKind::AbstractFloat => None,
        }
    }
}
