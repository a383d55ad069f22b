//! naga's types as IR types, and their layouts in buffers.

use std::cell::OnceCell;

use dxil::ir::{Context, Type};
use dxil::limits::MAX_NESTING;
use dxil::lower::{Layout, Packing};
use naga::common::wgsl::TryToWgsl;
use naga::proc::{IndexableLength, TypeResolution};
use naga::{Handle, Module, Scalar, TypeInner};

use crate::error::{Error, ErrorKind, Result};

/// The types of a module. None nests deeper than [`MAX_NESTING`], so walks of them may recurse.
pub(super) struct Types<'a> {
    cx: &'a Context,
    module: &'a Module,
    entries: Vec<Entry>,
}

struct Entry {
    /// A type that has no IR type is an error only where it is used.
    ty: Result<Type>,
    facts: Facts,
    layout: OnceCell<Layout>,
}

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Facts {
    pub(super) has_array: bool,
    pub(super) has_16_bits: bool,
    depth: u32,
}

impl<'a> Types<'a> {
    pub(super) fn new(cx: &'a Context, module: &'a Module) -> Result<Self> {
        // A type comes after those that it is made of.
        let mut types = Self { cx, module, entries: Vec::with_capacity(module.types.len()) };
        for (handle, ty) in module.types.iter() {
            let span = || module.types.get_span(handle).to_range();
            let facts = types.facts_of(&ty.inner);
            if facts.depth > MAX_NESTING {
                let message = format_args!("a type is nested more than {MAX_NESTING} deep");
                return Err(Error::new(ErrorKind::Limit, message).or_at(span()));
            }
            let ty = match types.convert(&ty.inner, ty.name.as_deref()) {
                Err(error) if error.kind() == ErrorKind::Override => {
                    return Err(error.or_at(span()));
                }
                ty => ty,
            };
            types.entries.push(Entry { ty, facts, layout: OnceCell::new() });
        }
        Ok(types)
    }

    pub(super) fn get(&self, ty: Handle<naga::Type>) -> Result<Type> {
        self.entries[ty.index()].ty.clone()
    }

    pub(super) fn resolve(&self, ty: &TypeResolution) -> Result<Type> {
        match ty {
            TypeResolution::Handle(ty) => self.get(*ty),
            TypeResolution::Value(inner) => self.convert(inner, None),
        }
    }

    pub(super) fn facts(&self, ty: &TypeResolution) -> Facts {
        match ty {
            TypeResolution::Handle(ty) => self.entries[ty.index()].facts,
            TypeResolution::Value(inner) => self.facts_of(inner),
        }
    }

    fn facts_of(&self, inner: &TypeInner) -> Facts {
        let around = |facts: Facts, part: Handle<naga::Type>| {
            let part = self.entries[part.index()].facts;
            Facts {
                has_array: facts.has_array || part.has_array,
                has_16_bits: facts.has_16_bits || part.has_16_bits,
                depth: facts.depth.max(part.depth + 1),
            }
        };
        match *inner {
            TypeInner::Array { base, .. } => {
                around(Facts { has_array: true, ..Facts::default() }, base)
            }
            TypeInner::Struct { ref members, .. } => {
                members.iter().map(|it| it.ty).fold(Facts::default(), around)
            }
            _ => Facts { has_16_bits: inner.scalar_width() == Some(2), ..Facts::default() },
        }
    }

    fn convert(&self, inner: &TypeInner, name: Option<&str>) -> Result<Type> {
        let cx = self.cx;
        Ok(match *inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => self.scalar(scalar)?,
            TypeInner::Vector { size, scalar } => cx.vector(self.scalar(scalar)?, size.into()),
            TypeInner::Matrix { columns, rows, scalar } => {
                cx.array(cx.vector(self.scalar(scalar)?, rows.into()), columns as u64)
            }
            TypeInner::Array { base, size, .. } => match size.resolve(self.module.to_ctx()) {
                Ok(IndexableLength::Known(len)) => cx.array(self.get(base)?, len.into()),
                Ok(IndexableLength::Dynamic) => cx.array(self.get(base)?, 0),
                Err(cause) => return Err(Error::new(ErrorKind::Override, cause)),
            },
            TypeInner::Struct { ref members, .. } => {
                let fields: Result<Vec<_>> =
                    members.iter().map(|member| self.get(member.ty)).collect();
                cx.named_struct(format!("struct.{}", name.unwrap_or("anon")), &fields?)
            }
            // Its handle and its tracker.
            TypeInner::RayQuery { .. } => cx.named_struct("struct.ray.query", &[cx.i32(); 2]),
            TypeInner::HitObject => return Err(Error::unsupported("ray tracing pipelines")),
            TypeInner::CooperativeMatrix { .. } => {
                return Err(Error::unsupported("cooperative matrices"));
            }
            _ => return Err(Error::invalid("a pointer or a resource is used as a value")),
        })
    }

    pub(super) fn scalar(&self, scalar: Scalar) -> Result<Type> {
        let cx = self.cx;
        Ok(match scalar {
            Scalar::BOOL => cx.i1(),
            Scalar::F16 => cx.f16(),
            Scalar::F32 => cx.f32(),
            Scalar::F64 => cx.f64(),
            Scalar::I16 | Scalar::U16 => cx.i16(),
            Scalar::I32 | Scalar::U32 => cx.i32(),
            Scalar::I64 | Scalar::U64 => cx.i64(),
            _ => {
                let name = scalar.to_wgsl_for_diagnostics();
                return Err(Error::unsupported(format_args!("the type `{name}`")));
            }
        })
    }

    /// naga states the offsets of members and the strides of arrays.
    pub(super) fn layout(&self, handle: Handle<naga::Type>) -> Result<&Layout> {
        let (cx, known) = (self.cx, &self.entries[handle.index()].layout);
        if let Some(layout) = known.get() {
            return Ok(layout);
        }
        let ty = self.get(handle)?;
        let layout = match self.module.types[handle].inner {
            TypeInner::Array { base, stride, .. } => {
                let len = cx.member_count(ty).unwrap_or_default() as u32;
                Layout::array(cx, self.layout(base)?.clone(), len, stride)
            }
            TypeInner::Struct { ref members, .. } => {
                let members = members.iter().map(|it| Ok((it.offset, self.layout(it.ty)?.clone())));
                Layout::structure(cx, ty, members.collect::<Result<_>>()?)
            }
            _ => Layout::new(cx, ty, Packing::Wgsl),
        };
        let layout = layout.map_err(Error::emit)?;
        Ok(known.get_or_init(|| layout))
    }
}
