//! Turns a phi or a select of handles or pointers into one of their indices.
//!
//! Such *choices* that feed each other form a web. If all that flows into a web is made in one way from
//! different indices, the indices are chosen instead, and the handle or pointer is made after each choice.

use hashbrown::HashMap;

use crate::analysis::groups::Groups;
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::inst::Operation;
use crate::passes::Effect;
use crate::passes::cursor::{Cursor, after_phis};
use crate::passes::intrinsics::Surroundings;
use crate::{Body, ConstantKind, HandleMap, Inst, InstKind, Type, TypeKind, Value, ValueKind};

/// How many calls deep a handle is followed: one annotates what another makes.
const MAX_LAYERS: usize = 4;
/// How many `getelementptr`s are followed back to an object.
const MAX_STEPS: usize = dxil_core::limits::MAX_NESTING as usize;

fn is_choice(body: &Body, inst: Inst) -> bool {
    matches!(body.operation(inst), Operation::Phi | Operation::Select)
}

/// Mends the webs that can be mended, and tells whether there were any.
pub(in crate::passes) fn choose_indices(around: Surroundings<'_>, body: &mut Body) -> bool {
    (0..MAX_LAYERS).take_while(|_| mend_layer(around, body)).count() > 0
}

/// The values that a choice is between.
fn inputs(body: &Body, choice: Inst) -> &[Value] {
    &body.operands(choice)[usize::from(body.operation(choice) == Operation::Select)..]
}

fn mend_layer(around: Surroundings<'_>, body: &mut Body) -> bool {
    let is_refused =
        |ty| around.cx.pointee(ty).is_some() || around.intrinsics.is_handle(around.cx, ty);
    let choices: Vec<Inst> = body
        .all_insts()
        .filter(|&inst| is_choice(body, inst) && is_refused(body.inst_type(inst)))
        .collect();
    if choices.is_empty() {
        return false;
    }
    let key = |inst: Inst| inst.0.index() as u32;
    let mut links = Vec::new();
    for &choice in &choices {
        let others = inputs(body, choice).iter().filter_map(|input| input.as_inst());
        let others = others.filter(|&other| is_choice(body, other));
        links.extend(others.flat_map(|other| [(key(choice), other), (key(other), choice)]));
    }
    let links = Groups::new(body.inst_bound(), &links);
    let (mut seen, mut values) = (HandleMap::<Inst, bool>::new(), Replacements::default());
    let (mut anchors, mut mended) = (HashMap::new(), Vec::new());
    for start in choices {
        let (mut web, mut waiting) = (Vec::new(), vec![start]);
        while let Some(choice) = waiting.pop() {
            if !std::mem::replace(&mut seen[choice], true) {
                web.push(choice);
                waiting.extend(links.get(key(choice) as usize));
            }
        }
        let Some(recipe) = Recipe::common_to(around, body, &web) else { continue };
        let operands =
            recipe.choose_operands(&mut Cursor { cx: around.cx, body, before: start }, &web);
        for choice in web {
            let before = match body.block_of(choice) {
                Some(block) if body.operation(choice) == Operation::Phi => {
                    *anchors.entry(block).or_insert_with(|| after_phis(body, block))
                }
                _ => choice,
            };
            let (op, ty) = (recipe.op, body.inst_type(choice));
            let made =
                Cursor { cx: around.cx, body, before }.add(op, ty, &operands[&Value::from(choice)]);
            values.insert(choice.into(), made);
            mended.push(choice);
        }
    }
    mended.iter().for_each(|&choice| body.remove(choice));
    values.apply(around.cx, body);
    !mended.is_empty()
}

/// The one way in which all that flows into a web is made.
struct Recipe {
    op: Operation,
    /// The operands of each input.
    sources: HashMap<Value, Vec<Value>>,
    /// The operands of the first, and for each whether it has to be chosen.
    first: Vec<Value>,
    varies: Vec<bool>,
}

impl Recipe {
    fn common_to(around: Surroundings<'_>, body: &Body, web: &[Inst]) -> Option<Self> {
        let cx = around.cx;
        let all = web.iter().flat_map(|&choice| inputs(body, choice)).copied();
        let all = all.filter(|input| input.as_inst().is_none_or(|inst| !is_choice(body, inst)));
        // A variable that is not set yet may be given any value.
        let is_unset = |&input: &Value| cx.is_zero(input) || cx.is_undef(input);
        let has_unset = all.clone().any(|input| is_unset(&input));
        let mut all = all.filter(|input| !is_unset(input)).peekable();
        let example = *all.peek()?;
        let (op, mut first) = making_of(around, body, example)?;
        let is_local = |value: Value| {
            value
                .as_inst()
                .is_some_and(|inst| !matches!(body.operation(inst), Operation::Alloca { .. }))
        };
        let mut varies: Vec<bool> =
            first.iter().map(|&operand| has_unset && is_local(operand)).collect();
        let mut sources = HashMap::new();
        for input in all {
            let (other, operands) = making_of(around, body, input)?;
            let same_type = |(&a, &b)| body.value_type(cx, a) == body.value_type(cx, b);
            if other != op
                || operands.len() != first.len()
                || !operands.iter().zip(&first).all(same_type)
            {
                return None;
            }
            (0..first.len()).for_each(|at| varies[at] |= operands[at] != first[at]);
            sources.insert(input, operands);
        }

        let mut may_vary = vec![false; first.len()];
        if let Operation::Call { .. } = op {
            let is_handle = |value| around.intrinsics.is_handle(cx, body.value_type(cx, value));
            may_vary = first.iter().map(|&operand| is_handle(operand)).collect();
            if let Some((index, flag)) =
                around.intrinsics.handle_index(around.call_site(body, example.as_inst()?))
            {
                *may_vary.get_mut(index)? = true;
                // Lanes may have chosen differently.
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

    /// Adds a choice for each operand that varies, and gives the operands that go with each value of the web.
    fn choose_operands(&self, at: &mut Cursor<'_>, web: &[Inst]) -> HashMap<Value, Vec<Value>> {
        let mut operands = self.sources.clone();
        let positions = (0..self.first.len()).filter(|&position| self.varies[position]);
        for &choice in web {
            at.before = choice;
            let mut own = self.first.clone();
            for position in positions.clone() {
                own[position] = at.add(Operation::Phi, at.type_of(own[position]), &[]);
            }
            operands.insert(choice.into(), own);
        }
        for (&choice, position) in
            web.iter().flat_map(|choice| positions.clone().map(move |at| (choice, at)))
        {
            let (old, ty) = (at.body.parts(choice), at.type_of(self.first[position]));
            let unset = Some(self.first[position]).filter(|first| first.as_constant().is_some());
            let unset = unset.unwrap_or_else(|| at.cx.zero(ty).into());
            let mut values = old.values.to_vec();
            for input in &mut values[old.values.len() - inputs(at.body, choice).len()..] {
                *input = operands.get(input).map_or(unset, |operands| operands[position]);
            }
            let (op, blocks) = (old.op, old.blocks.to_vec());
            if let Some(new) = operands[&Value::from(choice)][position].as_inst() {
                at.body.rewrite(new, NewInst { blocks: &blocks, ..NewInst::new(op, ty, &values) });
            }
        }
        operands
    }
}

/// The pure call, or the one `getelementptr` from an object, that gives `value`.
pub(super) fn making_of(
    around: Surroundings<'_>,
    body: &Body,
    value: Value,
) -> Option<(Operation, Vec<Value>)> {
    let cx = around.cx;
    if cx.pointee(body.value_type(cx, value)).is_none() {
        let (inst, op) = value.as_inst().map(|inst| (inst, body.operation(inst)))?;
        let is_pure_call =
            matches!(op, Operation::Call { .. }) && around.effect(body, inst) == Effect::Pure;
        return is_pure_call.then(|| (op, body.operands(inst).to_vec()));
    }
    let (mut base, mut path) = (value, vec![cx.constant(0u32).into()]);
    for _ in 0..MAX_STEPS {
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
