//! Edits to instructions, blocks, variables and functions.

use dxil::ir::text::Printer;
use dxil::ir::{
    AtomicOp, Attribute, AttributeKind, AttributeTarget, BinaryOp, Body, Builder, CastOp, Function,
    Inst, InstKind, Linkage, Value,
};
use dxil::ops::{Op, OpCall, OpInfo};

use super::Editor;

const OPERATORS: [BinaryOp; 8] = [
    BinaryOp::Add,
    BinaryOp::UDiv,
    BinaryOp::SDiv,
    BinaryOp::URem,
    BinaryOp::Shl,
    BinaryOp::FAdd,
    BinaryOp::FDiv,
    BinaryOp::FRem,
];

const LINKAGES: [Linkage; 6] = [
    Linkage::External,
    Linkage::Internal,
    Linkage::Private,
    Linkage::Common,
    Linkage::Appending,
    Linkage::LinkOnceOdr,
];

const ATTRIBUTES: [AttributeKind; 14] = [
    AttributeKind::NO_UNWIND,
    AttributeKind::READ_NONE,
    AttributeKind::READ_ONLY,
    AttributeKind::NO_INLINE,
    AttributeKind::ALWAYS_INLINE,
    AttributeKind::OPT_NONE,
    AttributeKind::NO_RETURN,
    AttributeKind::BUILTIN,
    AttributeKind::NO_ALIAS,
    AttributeKind::NO_CAPTURE,
    AttributeKind::ZERO_EXT,
    AttributeKind::SIGN_EXT,
    AttributeKind::STRUCT_RET,
    AttributeKind::RETURNED,
];

/// The first opcode that DXC 1.8 does not know.
const KNOWN_OPCODES: u32 = 258;

impl Editor<'_> {
    /// A random instruction that satisfies `wanted`, uniform over ops and instruction kinds.
    pub(super) fn inst(
        &mut self,
        wanted: impl Fn(&Body, Inst) -> bool,
    ) -> Option<(Function, Inst)> {
        let (cx, module) = (self.cx, &*self.module);
        let mut kinds: Vec<(_, Vec<_>)> = Vec::new();
        for (function, body) in module.bodies() {
            for inst in body.all_insts().filter(|&inst| wanted(body, inst)) {
                let kind = body.kind(inst);
                let op = OpCall::of(cx, module, kind).map(|call| call.op());
                let key = (std::mem::discriminant(&kind), op);
                match kinds.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, insts)) => insts.push((function, inst)),
                    None => kinds.push((key, vec![(function, inst)])),
                }
            }
        }
        self.rng.choice(kinds).and_then(|(_, insts)| self.rng.choice(insts))
    }

    /// A valid insertion point.
    fn anchor(&mut self) -> Option<(Function, Inst)> {
        self.inst(|body, inst| !matches!(body.kind(inst), InstKind::Phi { .. }))
    }

    fn body(&mut self, function: Function) -> Option<&mut Body> {
        self.module.body_mut(function)
    }

    pub(super) fn show(&self, function: Function, inst: Inst) -> String {
        Printer::new(self.cx, self.module).inst(function, inst)
    }

    /// Sets an operand, unless it has that value already.
    fn set(
        &mut self,
        function: Function,
        inst: Inst,
        position: usize,
        value: Value,
    ) -> Option<String> {
        let old = std::mem::replace(&mut self.body(function)?.operands_mut(inst)[position], value);
        (old != value)
            .then(|| format!("operand {position} changed in `{}`", self.show(function, inst)))
    }

    /// Builds before `anchor`, and describes the last instruction added.
    fn build(
        &mut self,
        (function, anchor): (Function, Inst),
        build: impl FnOnce(&mut Builder<'_>),
    ) -> Option<String> {
        let mut b = Builder::new(self.cx, self.module, function);
        b.position_before(anchor);
        build(&mut b);
        let last = b.last_inst();
        b.finish().ok()?;
        Some(format!("added `{}`", self.show(function, last?)))
    }
}

/// The operands that an edit may change: not a callee, an opcode, or a constant that the types depend on.
fn free_operands(body: &Body, inst: Inst) -> std::ops::Range<usize> {
    let count = body.operands(inst).len();
    match body.kind(inst) {
        InstKind::Call { .. } => 1..count - 1,
        InstKind::ShuffleVector { .. } => 0..2,
        _ => 0..count,
    }
}

pub(super) fn replace_operand(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) = e.inst(|body, inst| !free_operands(body, inst).is_empty())?;
    let body = e.module.body(function)?;
    let position = e.rng.choice(free_operands(body, inst))?;
    let ty = body.value_type(e.cx, body.operands(inst)[position]);
    let value = e.operand(function, inst, ty)?;
    e.set(function, inst, position, value)
}

pub(super) fn change_constant(e: &mut Editor<'_>) -> Option<String> {
    let constants = |body: &Body, inst| -> Vec<_> {
        let constant =
            |position: usize| Some((position, body.operands(inst)[position].as_constant()?));
        free_operands(body, inst).filter_map(constant).collect()
    };
    let (function, inst) = e.inst(|body, inst| !constants(body, inst).is_empty())?;
    let (position, old) = e.pick(constants(e.module.body(function)?, inst))?;
    let new = e.near(old)?;
    e.set(function, inst, position, new.into())
}

pub(super) fn swap_operands(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) = e.inst(|body, inst| free_operands(body, inst).len() > 1)?;
    let body = e.module.body(function)?;
    let (first, operands) =
        (e.rng.choice(free_operands(body, inst))?, body.operands(inst).to_vec());
    let ty = |position: usize| body.value_type(e.cx, operands[position]);
    let alike: Vec<_> = free_operands(body, inst).filter(|&it| ty(it) == ty(first)).collect();
    let second = e.pick(alike)?;
    e.set(function, inst, first, operands[second])?;
    e.set(function, inst, second, operands[first])
}

pub(super) fn change_opcode(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) = e.inst(|body, inst| matches!(body.kind(inst), InstKind::Call { .. }))?;
    let class = OpCall::of(e.cx, e.module, e.module.body(function)?.kind(inst))?.info()?.class();
    let opcode = match e.rng.u8(..8) {
        0 => e.rng.u32(..KNOWN_OPCODES),
        1 => e.rng.u32(..),
        _ => e.pick(OpInfo::all().iter().filter(|info| info.class() == class))?.op().raw(),
    };
    e.set(function, inst, 0, e.cx.constant(opcode).into())
}

pub(super) fn insert_op(e: &mut Editor<'_>) -> Option<String> {
    let (cx, op) = (e.cx, Op::from_raw(e.rng.u32(..KNOWN_OPCODES)));
    let overload = match op.info()?.overloads() {
        [] => Vec::new(),
        [legal, ..] => {
            let types: Vec<_> = (0..16).filter_map(|_| e.scalar_type()).collect();
            vec![types.into_iter().find(|&ty| legal.contains(cx, ty))?]
        }
    };
    let callee = op.declare(cx, e.module, &overload).ok()?;
    let place @ (function, anchor) = e.anchor()?;
    let mut args = vec![cx.constant(op.raw()).into()];
    for ty in cx.type_kind(e.module[callee].ty()).parts().skip(2) {
        args.push(e.operand(function, anchor, ty)?);
    }
    e.build(place, |b| _ = b.call(callee, &args))
}

pub(super) fn change_operator(e: &mut Editor<'_>) -> Option<String> {
    let place @ (function, inst) =
        e.inst(|body, inst| matches!(body.kind(inst), InstKind::Binary { .. }))?;
    let &[lhs, rhs] = e.module.body(function)?.operands(inst) else { return None };
    let (cx, op, mut new) = (e.cx, e.pick(OPERATORS)?, lhs);
    let rhs = if e.rng.bool() { rhs } else { cx.zero(e.body(function)?.inst_type(inst)).into() };
    let description = e.build(place, |b| new = b.binary(op, lhs, rhs))?;
    let body = e.body(function)?;
    body.replace_uses(cx, [(inst.into(), new)]);
    body.remove(inst);
    Some(description)
}

pub(super) fn insert_instruction(e: &mut Editor<'_>) -> Option<String> {
    let (cx, place @ (function, anchor)) = (e.cx, e.anchor()?);
    let (ty, other, scalar, space) =
        (e.data_type()?, e.data_type()?, e.scalar_type()?, e.address_space()?);
    let (value, index) =
        (e.operand(function, anchor, scalar)?, e.operand(function, anchor, cx.i32())?);
    let body = e.module.body(function)?;
    let earlier = body.all_insts().take_while(|&inst| inst != anchor).map(Value::from);
    let values = earlier.chain(body.params()).chain(e.module.variables().map(|(it, _)| it.into()));
    let pointers: Vec<_> =
        values.filter(|&it| cx.pointee(body.value_type(cx, it)).is_some()).collect();
    let known = e.pick(pointers).filter(|_| e.rng.bool());
    let (choice, to) = (e.rng.u8(..12), e.scalar_type()?);
    e.build(place, |b| {
        let mut pointer = || known.unwrap_or_else(|| b.alloca(ty));
        match choice {
            0 => _ = b.alloca(ty),
            1 => _ = b.cast(CastOp::Bitcast, value, to),
            2 => _ = b.cast(CastOp::ZExt, value, cx.int(48)),
            3 => _ = b.insert_element(cx.zero(cx.vector(scalar, 2)), value, index),
            4 => _ = b.extract_value(cx.zero(ty), 0),
            _ => {
                let pointer = pointer();
                let (pointee, own) =
                    (cx.pointee(b.type_of(pointer)), cx.address_space(b.type_of(pointer)));
                let (Some(pointee), Some(own)) = (pointee, own) else { return };
                _ = match choice {
                    5 => b.load(pointer),
                    6 => b.member_address(pointer, index),
                    7 => b.gep(pointer, &[index]),
                    8 => b.cast(CastOp::Bitcast, pointer, cx.pointer_in(other, own)),
                    9 => b.cast(CastOp::AddrSpaceCast, pointer, cx.pointer_in(pointee, space)),
                    10 => b.atomic_rmw(AtomicOp::Add, pointer, cx.zero(pointee)),
                    _ => b.select(true, pointer, pointer),
                };
            }
        }
    })
}

pub(super) fn remove_instruction(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) = e.inst(|body, inst| !body.is_terminator(inst))?;
    let (cx, description) = (e.cx, format!("removed `{}`", e.show(function, inst)));
    let ty = e.body(function)?.inst_type(inst);
    if ty != cx.void() {
        let value = e.operand(function, inst, ty).filter(|&value| value != inst.into())?;
        e.body(function)?.replace_uses(cx, [(inst.into(), value)]);
    }
    e.body(function)?.remove(inst);
    Some(description)
}

/// Repeats a call somewhere in its function, or calls a function of the module's own.
pub(super) fn repeat_call(e: &mut Editor<'_>) -> Option<String> {
    let (cx, place @ (function, anchor)) = (e.cx, e.anchor()?);
    let (callee, args) = if e.rng.u8(..4) == 0 {
        let callee = e.pick(e.module.bodies().map(|(it, _)| it).collect::<Vec<_>>())?;
        let params = cx.type_kind(e.module[callee].ty()).parts().skip(1);
        (callee, params.map(|ty| e.operand(function, anchor, ty)).collect::<Option<_>>()?)
    } else {
        let body = e.module.body(function)?;
        let earlier = body.all_insts().take_while(|&inst| inst != anchor);
        let calls = earlier.filter_map(|inst| match body.kind(inst) {
            InstKind::Call { callee, args, .. } => Some((cx.as_function(callee)?, args.to_vec())),
            _ => None,
        });
        e.rng.choice(calls.collect::<Vec<_>>())?
    };
    e.build(place, |b| _ = b.call(callee, &args))
}

pub(super) fn move_instruction(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) = e.inst(|body, inst| !body.is_terminator(inst))?;
    let others: Vec<_> = e.body(function)?.all_insts().filter(|&it| it != inst).collect();
    let anchor = e.pick(others)?;
    e.body(function)?.move_before(inst, anchor);
    Some(format!("moved `{}` before `{}`", e.show(function, inst), e.show(function, anchor)))
}

/// Most of the time, the phis of both blocks are updated too.
pub(super) fn retarget_branch(e: &mut Editor<'_>) -> Option<String> {
    let (function, inst) =
        e.inst(|body, inst| body.is_terminator(inst) && !body.block_operands(inst).is_empty())?;
    let (cx, body) = (e.cx, e.module.body_mut(function)?);
    let (from, new) = (body.block_of(inst)?, e.rng.choice(body.blocks().collect::<Vec<_>>())?);
    let old = std::mem::replace(e.rng.choice(body.block_operands_mut(inst))?, new);
    if e.rng.u8(..8) != 0 {
        for phi in body.phis(old).collect::<Vec<_>>() {
            let mut is_dropped = false;
            body.retain_phi_inputs(phi, |_, block| {
                block != from || std::mem::replace(&mut is_dropped, true)
            });
        }
        for phi in body.phis(new).collect::<Vec<_>>() {
            body.add_phi_input(phi, cx.undef(body.inst_type(phi)).into(), from);
        }
    }
    (old != new).then(|| format!("a target changed in `{}`", e.show(function, inst)))
}

/// Splits a block, adding an edge to a new one that returns, loops forever, is unreachable or branches anywhere.
pub(super) fn add_branch(e: &mut Editor<'_>) -> Option<String> {
    let (function, anchor) = e.anchor()?;
    let (condition, choice) = (e.operand(function, anchor, e.cx.i1())?, e.rng.u8(..6));
    let description =
        format!("added a branch of kind {choice} before `{}`", e.show(function, anchor));
    let body = e.module.body_mut(function)?;
    let head = body.block_of(anchor)?;
    let tail = body.split_block_before(anchor);
    let anywhere = e.rng.choice(body.blocks().collect::<Vec<_>>())?;
    let mut b = Builder::new(e.cx, e.module, function);
    let side = b.create_block();
    b.switch_to(head);
    if e.rng.u8(..4) == 0 {
        b.br(tail)
    } else {
        b.cond_br(condition, side, tail)
    }
    b.switch_to(side);
    match choice {
        0 => b.ret_void(),
        1 => b.br(side),
        2 => b.unreachable(),
        3 => b.br(anywhere),
        _ => b.cond_br(condition, anywhere, tail),
    }
    b.finish().ok().map(|()| description)
}

/// Changes a variable, or adds one that may be used.
pub(super) fn change_variable(e: &mut Editor<'_>) -> Option<String> {
    let cx = e.cx;
    let known = e.pick(e.module.variables().map(|(it, _)| it).collect::<Vec<_>>());
    let variable = match known.filter(|_| e.rng.bool()) {
        Some(variable) => variable,
        None => {
            let (ty, space) = (e.data_type()?, e.address_space()?);
            let variable = e.module.add_variable(cx, "edited", ty, space);
            e.module[variable].linkage = Linkage::Internal;
            e.module[variable].initializer = Some(cx.undef(ty));
            if e.rng.u8(..4) != 0 {
                let place = e.anchor()?;
                e.build(place, |b| _ = b.load(variable))?;
            }
            variable
        }
    };
    let (linkage, def) = (e.pick(LINKAGES)?, &mut e.module[variable]);
    match e.rng.u8(..4) {
        0 => def.linkage = linkage,
        1 => def.initializer = def.initializer.xor(Some(cx.zero(def.ty()))),
        _ => def.is_constant ^= true,
    }
    let (linkage, is_defined) = (def.linkage, def.initializer.is_some());
    let name = Printer::new(cx, e.module).constant(variable);
    Some(format!("changed `{name}`: {linkage}, defined: {is_defined}"))
}

pub(super) fn change_function(e: &mut Editor<'_>) -> Option<String> {
    let cx = e.cx;
    let function = e.pick(e.module.functions().map(|(it, _)| it).collect::<Vec<_>>())?;
    let name = String::from_utf8_lossy(e.module[function].name()).into_owned();
    let change = match e.rng.u8(..6) {
        0 => {
            e.module[function].linkage = e.pick(LINKAGES)?;
            e.module[function].linkage.to_string()
        }
        1 => {
            let new = e.pick([
                format!("{name}.1"),
                format!("llvm.{name}"),
                "dx.op.x".into(),
                "f".into(),
            ])?;
            e.module.rename(function, &new);
            new
        }
        2 => {
            e.module.add_function(cx, "edited", e.module[function].ty());
            "a second declaration".into()
        }
        choice => {
            let attribute = match choice {
                3 => Attribute::Text(
                    e.pick([&b"fp32-denorm-mode"[..], b"x"])?,
                    e.pick([&b"ftz"[..], b""])?,
                ),
                _ => e.pick(ATTRIBUTES)?.into(),
            };
            let (whole, param) =
                (AttributeTarget::Function, AttributeTarget::Param(e.rng.u32(..3)));
            let added = (e.pick([whole, whole, param, AttributeTarget::Result])?, attribute);
            let all: Vec<_> = cx.attributes(e.module[function].attributes).chain([added]).collect();
            e.module[function].attributes = cx.attribute_list(&all);
            format!("{added:?}")
        }
    };
    Some(format!("changed @{name}: {change}"))
}
