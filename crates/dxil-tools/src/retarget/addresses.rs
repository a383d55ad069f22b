//! The globals that a library's code loads resources from, and addresses in them.

use dxil_core::{Escaped, ShaderModel, limits, names};
use dxil_interface::{Error, Result, invalid};
use dxil_ir::{
    Body, Builder, CastOp, ConstantKind, Context, GlobalVariable, InstKind, Remap, Type, TypeKind,
    Value,
};
use dxil_ops::DxType;
use dxil_resources::{Resource, ResourceRef};
use dxil_shader::Shader;
use hashbrown::HashMap;

use super::host_layout::HostLayouts;

/// The globals that code loads resources from, each with the resource that takes its place.
#[derive(Default)]
pub(crate) struct Globals {
    resources: HashMap<GlobalVariable, ResourceRef>,
    /// The globals that another of the same type takes the place of, in an offline library.
    duplicates: HashMap<GlobalVariable, GlobalVariable>,
    names: HashMap<GlobalVariable, Vec<u8>>,
    layouts: HostLayouts,
}

impl Globals {
    /// Adds the resource that takes the place of the `old` globals. In a library it gets a new one.
    pub(crate) fn add(
        &mut self,
        cx: &Context,
        shader: &mut Shader,
        resource: &Resource,
        old: &[GlobalVariable],
    ) -> Result<ResourceRef> {
        let ty = resource.hlsl_type(cx).unwrap_or_else(|| DxType::Handle.ty(cx));
        let is_offline = shader.shader_model() == ShaderModel::OFFLINE;
        // An offline library may pass the address of a global on, so one that holds handles stays.
        let kept = old.iter().copied().find(|&it| is_offline && can_stay(cx, it, old));
        let new = match kept {
            Some(global) => {
                let declared = cx.constant_type(resource.symbol(cx));
                let cast = cx.const_cast(CastOp::Bitcast, global, declared)?;
                resource.clone().with_symbol(cast)
            }
            None if is_offline => resource.clone().with_hlsl_type(ty),
            None => {
                let ty = self.layouts.convert(cx, shader, resource.info().kind(), ty)?;
                resource.clone().with_hlsl_type(ty)
            }
        };

        let module = &mut shader.module;
        let name = old.first().and_then(|&it| module.variable(it)).map(|it| it.name().to_vec());
        for &global in old {
            if module.variable(global).is_some() {
                module.rename(global, "");
            }
        }
        let reference = shader.add_resource(cx, new);
        let new = shader.resources.resolve(reference).and_then(|resource| resource.global(cx));
        // DXC's linker matches resources by the names of their globals.
        if let Some((new, name)) = new.zip(name) {
            shader.module.rename(new, name);
        }
        for &global in old.iter().filter(|&&it| Some(it) != kept) {
            match kept.filter(|&kept| cx.constant_type(kept) == cx.constant_type(global)) {
                Some(kept) => drop(self.duplicates.insert(global, kept)),
                None => drop(self.resources.insert(global, reference)),
            }
            self.names.insert(global, resource.name().to_vec());
        }
        Ok(reference)
    }

    /// The error for a resource that is used in a way that no handle can express.
    pub(super) fn misuse(&self, global: GlobalVariable) -> Error {
        invalid!(
            "resource `{}` is passed on or chosen at run time, so that its handle cannot be made",
            Escaped(self.names.get(&global).map_or(&[][..], Vec::as_slice))
        )
    }
}

/// Removes the old globals, once their loads are converted.
pub(super) fn remove_old_globals(
    cx: &Context,
    shader: &mut Shader,
    globals: &Globals,
) -> Result<()> {
    if globals.names.is_empty() {
        return Ok(());
    }
    if !globals.duplicates.is_empty() || dxil_ir::passes::has_debug_info(cx, &shader.module) {
        let mut remap = Remap::new();
        for &old in globals.resources.keys() {
            remap.metadata(cx.md_constant(dxil_ir::Constant::from(old)), None);
        }
        for (&old, &new) in &globals.duplicates {
            remap.constant(old, new);
        }
        remap.apply(cx, &mut shader.module)?;
    }
    let is_old = |global| cx.as_variable(global).is_some_and(|it| globals.names.contains_key(&it));
    shader.module.retain_globals(|global| !is_old(global));
    Ok(())
}

/// The address of one resource in a global.
pub(super) struct Address {
    pub(super) global: GlobalVariable,
    pub(super) resource: ResourceRef,
    /// Each index on the way, with the number of resources that it steps over.
    steps: Vec<(Value, u32)>,
    pub(super) non_uniform: bool,
}

impl Address {
    pub(super) fn of(
        cx: &Context,
        body: &Body,
        globals: &Globals,
        mut pointer: Value,
    ) -> Option<Self> {
        let (mut steps, mut non_uniform) = (Vec::new(), false);
        for _ in 0..limits::MAX_HANDLE_STEPS {
            let step = match pointer.as_constant().map(|it| cx.constant_kind(it)) {
                Some(ConstantKind::Variable(global)) => {
                    let resource = *globals.resources.get(&global)?;
                    return Some(Self { global, resource, steps, non_uniform });
                }
                Some(ConstantKind::Expr(expr)) => expr.kind(),
                _ => body.definition(pointer)?,
            };
            non_uniform |= pointer.as_inst().is_some_and(|inst| {
                let is_mark = |kind| cx.attachment_name(kind) == names::NON_UNIFORM.as_bytes();
                body.attachments(inst).iter().any(|&(kind, _)| is_mark(kind))
            });
            pointer = match step {
                InstKind::GetElementPtr { pointer, indices, .. } => {
                    let mut ty = cx.pointee(body.value_type(cx, pointer));
                    for &index in indices {
                        steps.push((index, resource_count(cx, ty?)));
                        ty = array_element(cx, ty?).map(|(element, _)| element);
                    }
                    pointer
                }
                InstKind::Cast { value, .. } => value,
                _ => return None,
            };
        }
        None
    }

    /// Emits the position in the resource's array, all of whose dimensions count as one.
    pub(super) fn index(&self, b: &mut Builder<'_>) -> Value {
        let cx = b.context();
        let (mut constant, mut dynamic) = (0u32, None);
        for &(mut index, stride) in &self.steps {
            if let Some(index) = cx.as_int(index) {
                constant = constant.wrapping_add(stride.wrapping_mul(index as u32));
                continue;
            }
            match cx.int_bits(b.type_of(index)) {
                Some(..=31) => index = b.sext(index, cx.i32()),
                Some(33..) => index = b.trunc(index, cx.i32()),
                _ => {}
            }
            if stride != 1 {
                index = b.mul(index, stride);
            }
            dynamic = Some(dynamic.map_or(index, |sum: Value| b.add(sum, index)));
        }
        match dynamic {
            Some(index) if constant == 0 => index,
            Some(index) => b.add(index, constant),
            None => b.value(constant),
        }
    }
}

/// Whether a global holds handles, and can stand for the `others`. New handles take just one index.
fn can_stay(cx: &Context, global: GlobalVariable, others: &[GlobalVariable]) -> bool {
    let pointer = cx.constant_type(global);
    let levels = std::iter::successors(cx.pointee(pointer), |&ty| Some(array_element(cx, ty)?.0));
    levels.clone().last() == Some(DxType::Handle.ty(cx))
        && (levels.count() <= 2 || others.iter().all(|&it| cx.constant_type(it) == pointer))
}

fn array_element(cx: &Context, ty: Type) -> Option<(Type, u64)> {
    let TypeKind::Array { element, len, .. } = cx.type_kind(ty) else { return None };
    Some((element, len))
}

fn resource_count(cx: &Context, mut ty: Type) -> u32 {
    let mut count = 1u32;
    while let Some((element, len)) = array_element(cx, ty) {
        (count, ty) = (count.wrapping_mul(len as u32), element);
    }
    count
}
