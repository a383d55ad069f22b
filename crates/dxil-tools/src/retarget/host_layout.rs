//! Gives the buffers of an offline library the types that Direct3D's reflection measures.
//!
//! In memory a minimum precision takes 32 bits, and a matrix is an array of its rows or its columns. DXC rewrites
//! the types so in `UpdateStructTypeForLegacyLayout` of `DxilCondenseResources.cpp`.

use dxil_core::ResourceKind;
use dxil_interface::Result;
use dxil_interface::layout::{check_depth, is_matrix_struct};
use dxil_ir::{Context, Type, TypeKind};
use dxil_ops::LowPrecision;
use dxil_shader::Shader;
use dxil_shader::annotations::{FieldAnnotation, TypeAnnotations};
use hashbrown::HashMap;

const PREFIX: &[u8] = b"hostlayout.";

/// What each struct has become.
#[derive(Default)]
pub(super) struct HostLayouts(HashMap<Type, Type>);

impl HostLayouts {
    /// Converts a resource's type. New structs get the annotations of the old ones.
    pub(super) fn convert(
        &mut self,
        cx: &Context,
        shader: &mut Shader,
        kind: ResourceKind,
        ty: Type,
    ) -> Result<Type> {
        use ResourceKind as K;
        if !matches!(kind, K::CBUFFER | K::TBUFFER | K::STRUCTURED_BUFFER) {
            return Ok(ty);
        }
        let widens = shader.low_precision() != LowPrecision::Native;
        let annotations = &mut shader.annotations;
        Converter { cx, widens, annotations, structs: &mut self.0 }.structure(ty, 0)
    }
}

struct Converter<'a> {
    cx: &'a Context,
    widens: bool,
    annotations: &'a mut TypeAnnotations,
    structs: &'a mut HashMap<Type, Type>,
}

impl Converter<'_> {
    fn structure(&mut self, ty: Type, depth: u32) -> Result<Type> {
        let cx = self.cx;
        if let Some(&known) = self.structs.get(&ty) {
            return Ok(known);
        }
        let old = Vec::from_iter(cx.type_kind(ty).parts());
        let annotation =
            self.annotations.of_struct(ty).filter(|it| it.fields.len() == old.len()).cloned();
        let Some(annotation) = annotation else { return Ok(ty) };
        let mut fields = Vec::new();
        for (&ty, field) in old.iter().zip(&annotation.fields) {
            fields.push(self.field(ty, field, depth + 1)?);
        }
        let mut new = ty;
        if fields != old {
            new =
                cx.named_struct([PREFIX, cx.struct_name(ty).unwrap_or_default()].concat(), &fields);
            self.annotations.set_struct(new, annotation);
        }
        self.structs.insert(ty, new);
        Ok(new)
    }

    fn field(&mut self, ty: Type, field: &FieldAnnotation, depth: u32) -> Result<Type> {
        check_depth(depth)?;
        let cx = self.cx;
        Ok(match cx.type_kind(ty) {
            _ if is_matrix_struct(cx, ty) => {
                let row = cx.member_type(ty, 0).and_then(|rows| cx.member_type(rows, 0));
                let shape =
                    field.matrix.map(|it| it.vectors()).filter(|(_, len)| (1..=4).contains(len));
                let Some((row, (count, len))) = row.zip(shape) else { return Ok(ty) };
                let vector = cx.vector(self.scalar(cx.scalar_type(row)), len);
                if count > 1 { cx.array(vector, count.into()) } else { vector }
            }
            TypeKind::Array { element, len, .. } => {
                cx.array(self.field(element, field, depth + 1)?, len)
            }
            TypeKind::Struct { .. } => self.structure(ty, depth)?,
            TypeKind::Vector { element, len, .. } => cx.vector(self.scalar(element), len),
            _ => self.scalar(ty),
        })
    }

    fn scalar(&self, ty: Type) -> Type {
        match self.cx.type_kind(ty) {
            TypeKind::Float(16) if self.widens => self.cx.f32(),
            TypeKind::Int(16) if self.widens => self.cx.i32(),
            TypeKind::Int(1) => self.cx.i32(),
            _ => ty,
        }
    }
}
