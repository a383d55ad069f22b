//! Rules on the types of memory and of function parameters. Results are cached for each type.
//!
//! Follows `ValidateType` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ShaderModel, names};
use dxil_ir::{Context, HandleMap, Type, TypeKind};
use dxil_ops::{DxType, Op};

use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

/// The structs that `extractvalue` may index, besides the results of loads.
const RESULTS: [DxType; 8] = [
    DxType::Dimensions,
    DxType::I32Carry,
    DxType::TwoI32,
    DxType::FourI32,
    DxType::FourI16,
    DxType::SamplePos,
    DxType::SplitDouble,
    DxType::Handle,
];

/// Where the result of a load of scalars has its status, after four values.
const STATUS_FIELD: u64 = 4;

/// The names of HLSL's objects, up to any `<`, but for those in [`VIEWS`].
#[rustfmt::skip]
const OBJECTS: [&str; 25] = [
    "SamplerState", "SamplerComparisonState", "RaytracingAccelerationStructure", "ConstantBuffer<",
    "TextureBuffer<", "AppendStructuredBuffer<", "ConsumeStructuredBuffer<", "FeedbackTexture2D<",
    "FeedbackTexture2DArray<", "PointStream<", "LineStream<", "TriangleStream<", "NodeOutput<",
    "NodeOutputArray<", "EmptyNodeOutput", "EmptyNodeOutputArray", "EmptyNodeInput",
    "DispatchNodeInputRecord<", "RWDispatchNodeInputRecord<", "GroupNodeInputRecords<",
    "RWGroupNodeInputRecords<", "ThreadNodeInputRecord<", "RWThreadNodeInputRecord<",
    "GroupNodeOutputRecords<", "ThreadNodeOutputRecords<",
];

/// The objects whose names may start with `RW` or `RasterizerOrdered`.
#[rustfmt::skip]
const VIEWS: [&str; 12] = [
    "ByteAddressBuffer", "Buffer<", "StructuredBuffer<", "Texture1D<", "Texture1DArray<", "Texture2D<",
    "Texture2DArray<", "Texture2DMS<", "Texture2DMSArray<", "Texture3D<", "TextureCube<",
    "TextureCubeArray<",
];

/// What is wrong with a type, or with a part of it.
struct Fault(Rule, &'static str);

const NESTED_POINTER: &Fault = &Fault(
    Rule::TypesNoPtrToPtr,
    "puts a pointer in a struct or behind another; keep an index instead",
);
const NESTED_ARRAY: &Fault = &Fault(Rule::TypesNoMultiDim, "is multi-dimensional; flatten it");
const RESERVED: &Fault =
    &Fault(Rule::DeclDxilNsReserved, "has a reserved name; use a struct of your own");
const WIDTH: &Fault = &Fault(Rule::TypesIntWidth, "must be widened to 16, 32 or 64 bits");
const VECTOR: &Fault = &Fault(
    Rule::TypesNoVector,
    "must be scalarized; only shader model 6.9 has vectors, of two or more elements",
);
const FOREIGN: &Fault = &Fault(
    Rule::TypesDefined,
    "is not a type of DXIL; use numbers, and arrays and structs of them",
);

type Verdict = Result<(), (&'static Fault, Type)>;

pub(super) struct Types<'a> {
    pub(super) checker: &'a Checker<'a>,
    known: HandleMap<Type, Known>,
}

/// The cached results for one type.
#[derive(Clone, Copy, Default)]
struct Known {
    /// As an element or a field.
    verdict: Option<Verdict>,
    is_legal_in_memory: bool,
    is_op_result: Option<bool>,
    holds_no_object: bool,
}

impl<'a> Types<'a> {
    pub(super) fn new(checker: &'a Checker<'a>) -> Self {
        Self { checker, known: HandleMap::new() }
    }

    /// The bytes that a value takes in memory, or 0 if it has no size.
    pub(super) fn size_of(&self, ty: Type) -> u64 {
        self.checker.layout.size_of(ty).unwrap_or(0)
    }

    /// Checks the type of something in memory, and tells whether it is legal.
    pub(super) fn check(&mut self, ty: Type, place: Place<'_>) -> bool {
        if !self.known[ty].is_legal_in_memory {
            match self.outer(ty) {
                Ok(()) => self.known[ty].is_legal_in_memory = true,
                Err((fault, part)) => self.report(fault, part, place),
            }
        }
        self.known[ty].is_legal_in_memory
    }

    /// A top-level type may be a pointer, unlike a field. A field may be an array of arrays, unlike a top-level type.
    fn outer(&mut self, ty: Type) -> Verdict {
        let cx = self.checker.cx;
        let held = cx.pointee(ty).unwrap_or(ty);
        match cx.type_kind(held) {
            TypeKind::Pointer { .. } => Err((NESTED_POINTER, ty)),
            TypeKind::Array { element, .. } if innermost_element(cx, element) != element => {
                Err((NESTED_ARRAY, held))
            }
            _ => self.element(held),
        }
    }

    /// The verifier limits how deep structs nest.
    fn element(&mut self, ty: Type) -> Verdict {
        if let Some(verdict) = self.known[ty].verdict {
            return verdict;
        }
        let cx = self.checker.cx;
        let element = innermost_element(cx, ty);
        let verdict = match cx.type_kind(element) {
            TypeKind::Struct { name: Some(name), .. }
                if name.starts_with(names::PREFIX.as_bytes()) =>
            {
                let is_storable = is_named_like(cx, element, DxType::Handle)
                    || is_named_like(cx, element, DxType::HitObject)
                    || name.starts_with(names::MATRIX_TYPE_PREFIX.as_bytes());
                if is_storable { Ok(()) } else { Err((RESERVED, element)) }
            }
            TypeKind::Struct { fields, .. } => {
                fields.iter().try_for_each(|&field| match cx.pointee(field) {
                    Some(_) => Err((NESTED_POINTER, field)),
                    None => self.element(field),
                })
            }
            TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64) => Ok(()),
            TypeKind::Int(_) => Err((WIDTH, element)),
            _ if self.checker.shader.is_library() => Ok(()),
            TypeKind::Vector { len: 2.., .. } if self.checker.model >= ShaderModel::V6_9 => Ok(()),
            TypeKind::Vector { .. } => Err((VECTOR, element)),
            _ => Err((FOREIGN, element)),
        };
        *self.known[ty].verdict.insert(verdict)
    }

    #[cold]
    fn report(&mut self, &Fault(rule, fault): &Fault, part: Type, place: Place<'_>) {
        let checker = self.checker;
        if checker.is_full() {
            return;
        }
        let ty = checker.locator.ty(part);
        if rule == Rule::DeclDxilNsReserved && self.is_op_result(part) {
            let message =
                format_args!("`{ty}` cannot be kept in memory; extract its fields and keep those");
            checker.report(Rule::InstrDxilStructUser, place, message);
        }
        checker.report(rule, place, format_args!("`{ty}` {fault}"));
    }

    /// Whether `ty` is one of the structs that ops return.
    pub(super) fn is_op_result(&mut self, ty: Type) -> bool {
        let checker = self.checker;
        let cx = checker.cx;
        *self.known[ty].is_op_result.get_or_insert_with(|| {
            // An op for each family of structs that loads return.
            let load = match cx.member_type(ty, 0).and_then(|first| cx.vector_len(first)) {
                Some(_) => Op::RAW_BUFFER_VECTOR_LOAD,
                None if cx.member_count(ty) == Some(STATUS_FIELD + 1) => Op::RAW_BUFFER_LOAD,
                None => Op::CBUFFER_LOAD_LEGACY,
            };
            is_result_of(checker, load, ty)
                || RESULTS.iter().any(|&result| is_named_like(cx, ty, result))
        })
    }

    /// Whether `ty` is, holds or points to a resource, another HLSL object, or a struct of DXIL's own.
    pub(super) fn holds_object(&mut self, ty: Type) -> bool {
        let cx = self.checker.cx;
        if matches!(cx.type_kind(ty), TypeKind::Void | TypeKind::Int(_) | TypeKind::Float(_)) {
            return false;
        }
        // Breadth-first search. Each type is marked as clean when it is queued, and unmarked if an object turns up.
        let (mut found, mut next) = (Vec::new(), 0);
        let mut add = |ty: Type, found: &mut Vec<Type>| {
            if !std::mem::replace(&mut self.known[ty].holds_no_object, true) {
                found.push(ty);
            }
        };
        add(ty, &mut found);
        while let Some(&ty) = found.get(next) {
            next += 1;
            match cx.type_kind(ty) {
                TypeKind::Struct { name: Some(name), .. } if is_object_name(name) => {
                    for ty in found {
                        self.known[ty].holds_no_object = false;
                    }
                    return true;
                }
                TypeKind::Function { .. } => {}
                kind => {
                    for part in kind.parts() {
                        add(part, &mut found);
                    }
                }
            }
        }
        false
    }
}

/// Strips all array dimensions from a type.
pub(super) fn innermost_element(cx: &Context, mut ty: Type) -> Type {
    while let TypeKind::Array { element, .. } = cx.type_kind(ty) {
        ty = element;
    }
    ty
}

/// DXC identifies its built-in structs by name, and ignores their fields.
pub(super) fn share_a_name(cx: &Context, first: Type, second: Type) -> bool {
    cx.struct_name(first)
        .is_some_and(|name| !name.is_empty() && cx.struct_name(second) == Some(name))
}

pub(super) fn is_named_like(cx: &Context, ty: Type, known: DxType) -> bool {
    cx.struct_name(ty) == Some(known.name().as_bytes())
}

/// Whether `ty` is the struct that `load` returns for the type of its first field.
pub(super) fn is_result_of(checker: &Checker<'_>, load: Op, ty: Type) -> bool {
    let cx = checker.cx;
    let Some(first) = cx.member_type(ty, 0) else { return false };
    load.result_type(cx, &[first], checker.shader.low_precision())
        .is_ok_and(|it| share_a_name(cx, ty, it) && cx.member_count(ty) == cx.member_count(it))
}

fn is_object_name(name: &[u8]) -> bool {
    let without = |name, prefixes: [&str; 2]| {
        prefixes
            .iter()
            .fold(name, |name: &[u8], it| name.strip_prefix(it.as_bytes()).unwrap_or(name))
    };
    let head = name.split_inclusive(|&byte| byte == b'<').next().unwrap_or(name);
    let object = without(head, ["class.", "struct."]);
    let view = without(object, ["RasterizerOrdered", "RW"]);
    name.starts_with(names::TYPE_PREFIX.as_bytes())
        || name.ends_with(b"_slice_type")
        || OBJECTS.iter().any(|known| known.as_bytes() == object)
        || VIEWS.iter().any(|known| known.as_bytes() == view)
}
