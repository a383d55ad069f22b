//! Turns phis and selects of the resources of one array into those of their indices.
//!
//! An offline library may have them, and another library may not. In a shader the optimiser does this.

use dxil_core::names;
use dxil_interface::Result;
use dxil_ir::{Body, Context, Function, Inst, InstKind, Module, Value};
use dxil_ops::DxType;
use hashbrown::{HashMap, HashSet};

use super::addresses::{Address, Globals};
use crate::edits::Edits;

/// Phis and selects that feed each other, and the loads that feed them.
#[derive(Default)]
struct Web {
    nodes: Vec<Inst>,
    loads: Vec<(Inst, Address)>,
}

/// The values that a phi or a select chooses from.
fn inputs(body: &Body, inst: Inst) -> Option<&[Value]> {
    match body.kind(inst) {
        InstKind::Phi { values, .. } => Some(values),
        InstKind::Select { .. } => Some(&body.operands(inst)[1..]),
        _ => None,
    }
}

/// The webs whose loads are all of one resource.
fn find_webs(cx: &Context, body: &Body, globals: &Globals) -> Vec<Web> {
    let handle = DxType::Handle.ty(cx);
    let mut nodes = Vec::from_iter(body.all_insts().filter(|&it| body.inst_type(it) == handle));
    nodes.retain(|&it| inputs(body, it).is_some());
    let mut neighbours = HashMap::<Value, Vec<Value>>::new();
    for &node in &nodes {
        for &input in inputs(body, node).unwrap_or_default().iter().filter(|&&it| !cx.is_undef(it))
        {
            neighbours.entry(node.into()).or_default().push(input);
            neighbours.entry(input).or_default().push(node.into());
        }
    }

    let (mut webs, mut seen) = (Vec::new(), HashSet::<Value>::new());
    for start in nodes {
        let (mut web, mut waiting, mut is_known) = (Web::default(), vec![start.into()], true);
        while let Some(value) = waiting.pop() {
            if !seen.insert(value) {
                continue;
            }
            waiting.extend(neighbours.get(&value).into_iter().flatten());
            match value.as_inst().map(|inst| (inst, body.kind(inst))) {
                Some((inst, InstKind::Phi { .. } | InstKind::Select { .. })) => {
                    web.nodes.push(inst)
                }
                Some((inst, InstKind::Load { pointer, .. }))
                    if let Some(address) = Address::of(cx, body, globals, pointer) =>
                {
                    web.loads.push((inst, address));
                }
                _ => is_known = false,
            }
        }
        let is_one_resource = web.loads.array_windows().all(|[a, b]| a.1.resource == b.1.resource);
        if is_known && is_one_resource && !web.loads.is_empty() {
            webs.push(web);
        }
    }
    webs
}

pub(super) fn choose_indices(
    cx: &Context,
    module: &mut Module,
    function: Function,
    globals: &Globals,
) -> Result<()> {
    let webs = module.body(function).map_or(Vec::new(), |body| find_webs(cx, body, globals));
    if webs.is_empty() {
        return Ok(());
    }
    let mut edits = Edits::new(cx, module, function);
    // For each block, the first instruction that is not a phi.
    let mut starts = HashMap::new();
    for web in webs {
        let mut indices = HashMap::<Value, Value>::new();
        for (load, address) in &web.loads {
            indices.insert((*load).into(), address.index(edits.before(*load)));
        }
        // Each node is made with zeros for inputs, since they may form a cycle.
        let zero = edits.b.value(0u32);
        for &node in &web.nodes {
            let b = edits.before(node);
            let (index, next) = match b.body().kind(node) {
                InstKind::Select { condition, .. } => (b.select(condition, zero, zero), Some(node)),
                _ => {
                    let body = b.body();
                    let zeros =
                        Vec::from_iter(body.block_operands(node).iter().map(|&it| (zero, it)));
                    let next = body.block_of(node).and_then(|block| {
                        let start = || body.insts(block).nth(body.phis(block).count());
                        *starts.entry(block).or_insert_with(start)
                    });
                    (b.phi(cx.i32(), &zeros), next)
                }
            };
            indices.insert(node.into(), index);
            let b = edits.before(next.unwrap_or(node));
            let first = b.bitcast(web.loads[0].1.global, cx.pointer(DxType::Handle.ty(cx)));
            let address = b.gep(first, &[index]);
            b.attach(names::NON_UNIFORM, cx.md_tuple([cx.md_constant(1u32)]));
            let loaded = b.load(address);
            edits.replace(node, loaded);
        }
        for &node in &web.nodes {
            let body = edits.b.body_mut();
            let old = inputs(body, node).unwrap_or_default();
            let new = Vec::from_iter(old.iter().map(|it| indices.get(it).copied().unwrap_or(zero)));
            if let Some(index) = indices[&Value::from(node)].as_inst() {
                let operands = body.operands_mut(index);
                let first = operands.len() - new.len();
                operands[first..].copy_from_slice(&new);
            }
        }
    }
    edits.finish()
}
