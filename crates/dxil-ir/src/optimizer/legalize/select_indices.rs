//! Turns a phi or a select of handles or pointers into one of their indices.
//!
//! Phis and selects that feed each other form a web. If every input of a web is derived in the same way from
//! different indices, the web is rebuilt on the indices, and the handle or pointer is derived after each node.

use hashbrown::HashMap;

use crate::analysis::groups::Groups;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::optimizer::Effect;
use crate::optimizer::cursor::{Cursor, after_phis};
use crate::optimizer::intrinsics::PassContext;
use crate::{Body, ConstantKind, HandleMap, Inst, InstKind, Type, TypeKind, Value, ValueKind};

/// How many calls deep a handle is followed: one annotates what another makes.
const MAX_LAYERS: usize = 4;
/// How many `getelementptr`s are followed back to an object.
const MAX_GEPS: usize = dxil_core::limits::MAX_NESTING as usize;

fn is_phi_or_select(body: &Body, inst: Inst) -> bool {
    matches!(body.operation(inst), Operation::Phi | Operation::Select)
}

/// Rewrites the webs that allow it, and returns whether there were any.
pub(in crate::optimizer) fn select_indices(pcx: PassContext<'_>, body: &mut Body) -> bool {
    (0..MAX_LAYERS).take_while(|_| rewrite_layer(pcx, body)).count() > 0
}

/// The inputs of a phi, or the two arms of a select.
fn inputs(body: &Body, node: Inst) -> &[Value] {
    &body.operands(node)[usize::from(body.operation(node) == Operation::Select)..]
}

fn rewrite_layer(pcx: PassContext<'_>, body: &mut Body) -> bool {
    let is_refused =
        |ty| pcx.cx.pointee(ty).is_some() || pcx.pipeline.intrinsics.is_handle(pcx.cx, ty);
    let nodes: Vec<Inst> = body
        .all_insts()
        .filter(|&inst| is_phi_or_select(body, inst) && is_refused(body.inst_type(inst)))
        .collect();
    if nodes.is_empty() {
        return false;
    }
    let compares_pointers = body.all_insts().any(|inst| {
        matches!(body.operation(inst), Operation::ICmp(_))
            && pcx.cx.pointee(body.value_type(pcx.cx, body.operands(inst)[0])).is_some()
    });
    let key = |inst: Inst| inst.0.index() as u32;
    let mut links = Vec::new();
    for &node in &nodes {
        let others = inputs(body, node).iter().filter_map(|input| input.as_inst());
        let others = others.filter(|&other| is_phi_or_select(body, other));
        links.extend(others.flat_map(|other| [(key(node), other), (key(other), node)]));
    }
    let links = Groups::new(body.inst_bound(), &links);
    let (mut seen, mut values) = (HandleMap::<Inst, bool>::new(), Replacements::default());
    let (mut insertion_points, mut rewritten) = (HashMap::new(), Vec::new());
    for start in nodes {
        let (mut web, mut worklist) = (Vec::new(), vec![start]);
        while let Some(node) = worklist.pop() {
            if !std::mem::replace(&mut seen[node], true) {
                web.push(node);
                worklist.extend(links.get(key(node) as usize));
            }
        }
        let Some(pattern) = Pattern::common_to(pcx, body, &web, compares_pointers) else {
            continue;
        };
        let operands =
            pattern.merge_operands(&mut Cursor { cx: pcx.cx, body, before: start }, &web);
        for node in web {
            let before = match body.block_of(node) {
                Some(block) if body.operation(node) == Operation::Phi => {
                    *insertion_points.entry(block).or_insert_with(|| after_phis(body, block))
                }
                _ => node,
            };
            let (op, ty) = (pattern.op, body.inst_type(node));
            let made =
                Cursor { cx: pcx.cx, body, before }.add(op, ty, &operands[&Value::from(node)]);
            values.insert(node.into(), made);
            rewritten.push(node);
        }
    }
    for &node in &rewritten {
        body.remove(node);
    }
    values.apply(pcx.cx, body);
    !rewritten.is_empty()
}

/// The derivation that all inputs of a web share.
struct Pattern {
    op: Operation,
    /// The operands of each input.
    sources: HashMap<Value, Vec<Value>>,
    /// The operands of the first, and for each whether it needs a phi or a select.
    first: Vec<Value>,
    varies: Vec<bool>,
}

impl Pattern {
    fn common_to(
        pcx: PassContext<'_>,
        body: &Body,
        web: &[Inst],
        compares_pointers: bool,
    ) -> Option<Self> {
        let cx = pcx.cx;
        let all = web.iter().flat_map(|&node| inputs(body, node)).copied();
        let all =
            all.filter(|input| input.as_inst().is_none_or(|inst| !is_phi_or_select(body, inst)));
        // A variable that is not set yet may be given any value, unless a comparison could tell it from null.
        let keeps_null = compares_pointers && cx.pointee(body.inst_type(web[0])).is_some();
        let is_unset = |&input: &Value| (cx.is_zero(input) && !keeps_null) || cx.is_undef(input);
        let has_unset = all.clone().any(|input| is_unset(&input));
        let mut all = all.filter(|input| !is_unset(input)).peekable();
        let example = *all.peek()?;
        let (op, mut first) = derivation(pcx, body, example)?;
        let is_local = |value: Value| {
            value
                .as_inst()
                .is_some_and(|inst| !matches!(body.operation(inst), Operation::Alloca { .. }))
        };
        let mut varies: Vec<bool> =
            first.iter().map(|&operand| has_unset && is_local(operand)).collect();
        let mut sources = HashMap::new();
        for input in all {
            let (other, operands) = derivation(pcx, body, input)?;
            let same_type = |(&a, &b)| body.value_type(cx, a) == body.value_type(cx, b);
            if other != op
                || operands.len() != first.len()
                || !operands.iter().zip(&first).all(same_type)
            {
                return None;
            }
            for at in 0..first.len() {
                varies[at] |= operands[at] != first[at];
            }
            sources.insert(input, operands);
        }

        // Only a handle's index, an inner handle and an array index may vary.
        let mut may_vary = vec![false; first.len()];
        if let Operation::Call { .. } = op {
            let is_handle =
                |value| pcx.pipeline.intrinsics.is_handle(cx, body.value_type(cx, value));
            may_vary = first.iter().map(|&operand| is_handle(operand)).collect();
            if let Some((index, flag)) =
                pcx.pipeline.intrinsics.handle_index(pcx.call_site(body, example.as_inst()?))
            {
                *may_vary.get_mut(index)? = true;
                // The index may now differ between lanes.
                if std::mem::take(varies.get_mut(flag)?) || varies[index] {
                    first[flag] = cx.constant(true).into();
                }
            }
        } else {
            let mut ty: Type = body.value_type(cx, first[0]);
            for (may_vary, &index) in may_vary.iter_mut().zip(&first).skip(1) {
                let kind = cx.type_kind(ty);
                *may_vary = !matches!(kind, TypeKind::Struct { .. });
                ty = kind.parts().nth(if *may_vary { 0 } else { cx.as_uint(index)? as usize })?;
            }
        }
        let fits = varies.iter().zip(may_vary).all(|(&varies, may_vary)| may_vary || !varies);
        fits.then_some(Self { op, sources, first, varies })
    }

    /// Adds a phi or a select for each operand that varies, and gives the operands that go with each value of the web.
    fn merge_operands(&self, at: &mut Cursor<'_>, web: &[Inst]) -> HashMap<Value, Vec<Value>> {
        let mut operands = self.sources.clone();
        let positions = (0..self.first.len()).filter(|&position| self.varies[position]);
        for &node in web {
            at.before = node;
            let mut own = self.first.clone();
            for position in positions.clone() {
                own[position] = at.add(Operation::Phi, at.type_of(own[position]), &[]);
            }
            operands.insert(node.into(), own);
        }
        for &node in web {
            for position in positions.clone() {
                let (old, first) = (at.body.parts(node), self.first[position]);
                let ty = at.type_of(first);
                let unset = first.as_constant().unwrap_or_else(|| at.cx.zero(ty)).into();
                let mut values = old.values.to_vec();
                for input in &mut values[old.values.len() - inputs(at.body, node).len()..] {
                    *input = operands.get(input).map_or(unset, |operands| operands[position]);
                }
                let (op, blocks) = (old.op, old.blocks.to_vec());
                if let Some(new) = operands[&Value::from(node)][position].as_inst() {
                    at.body
                        .rewrite(new, NewInst { blocks: &blocks, ..NewInst::new(op, ty, &values) });
                }
            }
        }
        operands
    }
}

/// The pure call, or the one `getelementptr` from an object, that gives `value`.
pub(super) fn derivation(
    pcx: PassContext<'_>,
    body: &Body,
    value: Value,
) -> Option<(Operation, Vec<Value>)> {
    let cx = pcx.cx;
    if cx.pointee(body.value_type(cx, value)).is_none() {
        let (inst, op) = value.as_inst().map(|inst| (inst, body.operation(inst)))?;
        let is_pure_call =
            matches!(op, Operation::Call { .. }) && pcx.effect(body, inst) == Effect::Pure;
        return is_pure_call.then(|| (op, body.operands(inst).to_vec()));
    }
    let (mut base, mut path) = (value, vec![cx.constant(0u32).into()]);
    for _ in 0..MAX_GEPS {
        let kind = match base.kind() {
            ValueKind::Constant(constant)
                if let ConstantKind::Expr(expr) = cx.constant_kind(constant) =>
            {
                Some(expr.kind())
            }
            _ => body.definition(base),
        };
        match kind {
            Some(InstKind::GetElementPtr { pointer, indices, .. })
                if cx.is_zero(path[0]) && !indices.is_empty() =>
            {
                (base, path) = (pointer, [indices, &path[1..]].concat());
            }
            Some(InstKind::Alloca { .. }) | None => {
                path.insert(0, base);
                return Some((Operation::GetElementPtr { in_bounds: true }, path));
            }
            _ => break,
        }
    }
    None
}
