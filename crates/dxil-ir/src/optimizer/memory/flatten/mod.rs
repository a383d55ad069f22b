//! The last resort for memory that SROA cannot split: casts of pointers, byte offsets, and phis, selects and
//! comparisons of pointers.
//!
//! Pointers that are derived from each other, or that meet, form a web, as in Steensgaard's points-to analysis. All
//! objects of a web become one array of words, and its pointers become byte offsets into that.

mod rewrite;

use dxil_core::limits::MAX_CONSTANT_SIZE;
use hashbrown::HashMap;

use super::definition;
use crate::error::Result;
use crate::inst::Operation;
use crate::optimizer::Pipeline;
use crate::optimizer::runner::{Unit, with_body};
use crate::{
    AddressSpace, Body, CastOp, ConstantKind, Context, DataLayout, Function, InstKind, Module,
    Type, TypeKind, Value, reach,
};

/// An instruction of a function, or a global.
type Pointer = (Option<Function>, Value);

#[derive(Clone, Default)]
struct Web {
    /// Union-find: itself for the representative, which alone has the other fields right.
    parent: usize,
    /// It has something that DXIL lacks.
    is_illegal: bool,
    /// It has a pointer whose source or use is unknown.
    is_opaque: bool,
    is_used: bool,
    has_small_stores: bool,
}

struct Webs<'a> {
    cx: &'a Context,
    layout: DataLayout<'a>,
    ids: HashMap<Pointer, usize>,
    webs: Vec<Web>,
    /// Each `alloca` and global, with its size.
    objects: Vec<(Pointer, u64)>,
}

fn is_number(cx: &Context, ty: Type) -> bool {
    cx.number_bits(ty).is_some_and(|bits| bits <= 64)
}

/// Whether an instruction may need this pass. After SROA, few do.
fn is_suspect(cx: &Context, body: &Body, inst: crate::Inst) -> bool {
    let is_odd_global = |&operand: &Value| {
        let base = match definition(cx, body, operand).filter(|_| operand.as_constant().is_some()) {
            Some(InstKind::GetElementPtr { pointer, .. }) => pointer,
            _ => operand,
        };
        base.as_constant()
            .and_then(|it| cx.pointee(cx.constant_type(it)))
            .is_some_and(|ty| cx.as_variable(base).is_none() || !is_flat(cx, ty))
    };
    match body.operation(inst) {
        Operation::Phi | Operation::Select | Operation::Cast(_) => {
            cx.pointee(body.inst_type(inst)).is_some()
        }
        Operation::ICmp(_) => cx.pointee(body.value_type(cx, body.operands(inst)[0])).is_some(),
        Operation::Alloca { ty, .. } => {
            !is_flat(cx, ty) || cx.as_uint(body.operands(inst)[0]) != Some(1)
        }
        Operation::GetElementPtr { .. }
        | Operation::Load(_)
        | Operation::Store(_)
        | Operation::AtomicRmw(..)
        | Operation::CmpXchg { .. } => body.operands(inst).iter().any(is_odd_global),
        _ => false,
    }
}

/// Whether SROA could have left this type: a number of a legal width, or an array of those.
fn is_flat(cx: &Context, ty: Type) -> bool {
    let element = if let TypeKind::Array { element, .. } = cx.type_kind(ty) { element } else { ty };
    cx.float_bits(element).is_some() || matches!(cx.int_bits(element), Some(16 | 32 | 64))
}

/// Returns whether it changed anything. The graphs of `units` are then out of date.
pub(in crate::optimizer) fn flatten_memory(
    cx: &Context,
    module: &mut Module,
    pipeline: &Pipeline<'_>,
    units: &[Unit],
) -> Result<bool> {
    if !module.bodies().any(|(_, body)| body.all_insts().any(|inst| is_suspect(cx, body, inst))) {
        return Ok(false);
    }
    let layout = DataLayout::for_memory(cx, module)?;
    let mut webs = Webs { cx, layout, ids: HashMap::new(), webs: Vec::new(), objects: Vec::new() };
    webs.scan_variables(module, pipeline);
    for (function, body) in module.bodies() {
        webs.scan(function, body, pipeline);
    }
    let arrays = webs.lay_out();
    if arrays.is_empty() {
        return Ok(false);
    }
    let positions: HashMap<usize, usize> = arrays.iter().map(|array| array.web).zip(0..).collect();
    let mut array_of = HashMap::new();
    for (pointer, id) in std::mem::take(&mut webs.ids) {
        array_of.extend(positions.get(&webs.find(id)).map(|&array| (pointer, array)));
    }
    let mut plan = rewrite::Plan::new(cx, module, &webs.layout, &arrays, array_of)?;
    for unit in units {
        with_body(module, unit.function, |_, body| {
            plan.rewrite(unit.function, body, &unit.cfg);
            Ok(())
        })?;
    }
    Ok(true)
}

/// The array of words that replaces the objects of a web.
struct Array {
    web: usize,
    space: AddressSpace,
    /// Each object, with its offset.
    objects: Vec<(Pointer, u32)>,
    words: u32,
    has_small_stores: bool,
}

/// The global that a constant address is in, or else `pointer` itself.
fn base(cx: &Context, mut pointer: Value) -> Value {
    while let Some(ConstantKind::Expr(expr)) = pointer.as_constant().map(|it| cx.constant_kind(it))
    {
        pointer = match expr.kind() {
            InstKind::GetElementPtr { pointer, .. } => pointer,
            InstKind::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value } => value,
            _ => break,
        };
    }
    pointer
}

fn key(cx: &Context, function: Function, pointer: Value) -> Pointer {
    (pointer.as_constant().is_none().then_some(function), base(cx, pointer))
}

/// An operand of a comparison that points into an object, if either does.
fn compared(cx: &Context, operands: &[Value]) -> Value {
    operands[usize::from(cx.is_zero(operands[0]) || cx.is_undef(operands[0]))]
}

impl Webs<'_> {
    fn find(&mut self, mut id: usize) -> usize {
        while self.webs[id].parent != id {
            self.webs[id].parent = self.webs[self.webs[id].parent].parent;
            id = self.webs[id].parent;
        }
        id
    }

    fn web(&mut self, pointer: Pointer) -> usize {
        let id = *self.ids.entry(pointer).or_insert_with(|| {
            let is_known =
                pointer.1.as_inst().is_some() || self.cx.as_variable(pointer.1).is_some();
            self.webs.push(Web {
                parent: self.webs.len(),
                is_illegal: false,
                is_opaque: !is_known,
                is_used: false,
                has_small_stores: false,
            });
            self.webs.len() - 1
        });
        self.find(id)
    }

    fn mark(&mut self, pointer: Pointer, is_illegal: bool, is_opaque: bool) {
        let id = self.web(pointer);
        self.webs[id].is_illegal |= is_illegal;
        self.webs[id].is_opaque |= is_opaque;
    }

    fn join(&mut self, a: Pointer, b: Pointer) {
        let (kept, merged) = (self.web(a), self.web(b));
        let Web { is_illegal, is_opaque, has_small_stores, .. } = self.webs[merged];
        self.webs[kept].has_small_stores |= has_small_stores;
        (self.webs[merged].parent, self.webs[kept].is_used) = (kept, true);
        self.mark(a, is_illegal, is_opaque);
    }

    fn add_object(
        &mut self,
        pointer: Pointer,
        ty: Type,
        count: Option<u64>,
        pipeline: &Pipeline<'_>,
    ) {
        let size =
            self.layout.size_of(ty).zip(count).and_then(|(size, count)| size.checked_mul(count));
        let element =
            if let TypeKind::Array { element, .. } = self.cx.type_kind(ty) { element } else { ty };
        let is_native = pipeline.native_vectors && self.cx.vector_len(element).is_some();
        self.mark(
            pointer,
            !(is_flat(self.cx, ty) || is_native) || count != Some(1),
            size.is_none(),
        );
        self.objects.push((pointer, size.unwrap_or(0)));
    }

    fn scan_variables(&mut self, module: &Module, pipeline: &Pipeline<'_>) {
        let cx = self.cx;
        let mut held = reach::Constants::default();
        for (variable, def) in module.variables() {
            let is_ours = match cx.address_space(cx.constant_type(variable)) {
                Some(AddressSpace::DEFAULT) => def.linkage.is_local(),
                space => space == Some(AddressSpace::GROUP_SHARED),
            };
            self.add_object((None, variable.into()), def.ty(), Some(1), pipeline);
            self.mark(
                (None, variable.into()),
                false,
                !is_ours || pipeline.is_kept(variable.into()),
            );
            if let Some(initializer) = def.initializer {
                held.add(initializer);
            }
        }
        while let Some(constant) = held.next(cx) {
            if cx.as_variable(constant).is_some() {
                self.mark((None, constant.into()), false, true);
            }
        }
    }

    /// DXIL has casts between numbers of one width, which atomics on floats use.
    fn is_legal_cast(&self, from: Type, to: Type) -> bool {
        if self.cx.address_space(from) != self.cx.address_space(to) {
            return false;
        }
        let [from, to] = [from, to].map(|ty| {
            self.cx.pointee(ty).filter(|&it| is_number(self.cx, it) && is_flat(self.cx, it))
        });
        from.zip(to).is_some_and(|(from, to)| self.cx.number_bits(from) == self.cx.number_bits(to))
    }

    fn scan(&mut self, function: Function, body: &Body, pipeline: &Pipeline<'_>) {
        let cx = self.cx;
        for inst in body.all_insts() {
            let (op, ty, own) =
                (body.operation(inst), body.inst_type(inst), key(cx, function, inst.into()));
            let is_derived = matches!(
                op,
                Operation::GetElementPtr { .. }
                    | Operation::Phi
                    | Operation::Select
                    | Operation::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast)
            );
            if let Operation::Alloca { ty, .. } = op {
                self.add_object(own, ty, cx.as_uint(body.operands(inst)[0]), pipeline);
            } else if cx.pointee(ty).is_some() && !is_derived {
                self.mark(own, false, true);
            }
            for (position, &operand) in body.operands(inst).iter().enumerate() {
                let from = body.value_type(cx, operand);
                let is_unset =
                    matches!(op, Operation::Phi | Operation::Select | Operation::ICmp(_))
                        && (cx.is_zero(operand) || cx.is_undef(operand));
                let Some(pointee) = cx.pointee(from).filter(|_| !is_unset) else {
                    self.scan_constant(operand);
                    continue;
                };
                let pointer = key(cx, function, operand);
                self.join(pointer, pointer);
                let mut link = operand;
                while let Some(kind) = definition(cx, body, link).filter(|_| link != pointer.1) {
                    let (InstKind::GetElementPtr { pointer: inner, .. }
                    | InstKind::Cast { value: inner, .. }) = kind
                    else {
                        break;
                    };
                    let is_cast = matches!(kind, InstKind::Cast { .. });
                    let types = (body.value_type(cx, inner), body.value_type(cx, link));
                    self.mark(pointer, is_cast && !self.is_legal_cast(types.0, types.1), false);
                    link = inner;
                }
                match (op, position) {
                    (Operation::GetElementPtr { .. }, _) => self.join(pointer, own),
                    _ if is_derived => {
                        self.join(pointer, own);
                        self.mark(
                            pointer,
                            !matches!(op, Operation::Cast(_)) || !self.is_legal_cast(from, ty),
                            false,
                        );
                    }
                    (Operation::ICmp(_), _) => {
                        self.join(pointer, key(cx, function, compared(cx, body.operands(inst))));
                        self.mark(pointer, true, false);
                    }
                    (Operation::Load(_), _) | (Operation::Store(_), 1) => {
                        if let Operation::Store(access) = op {
                            let (web, size) = (
                                self.web(pointer),
                                self.layout.size_of(cx.member_type(pointee, 0).unwrap_or(pointee)),
                            );
                            self.webs[web].has_small_stores |=
                                size < Some(4) || access.align.bytes().is_some_and(|it| it < 4);
                        }
                        let is_fill = matches!(op, Operation::Store(_))
                            && is_flat(cx, pointee)
                            && body.operands(inst)[0].as_constant().is_some();
                        self.mark(
                            pointer,
                            false,
                            !is_number(cx, cx.scalar_type(pointee)) && !is_fill,
                        );
                    }
                    (Operation::AtomicRmw(..) | Operation::CmpXchg { .. }, 0) => {
                        self.mark(pointer, false, pointee != cx.i32())
                    }
                    _ => self.mark(pointer, false, true),
                }
            }
        }
    }

    /// Marks the globals whose addresses are inside a constant that is no pointer. The context limits its nesting.
    fn scan_constant(&mut self, value: Value) {
        let Some(constant) = value.as_constant() else { return };
        match self.cx.constant_kind(constant) {
            ConstantKind::Variable(_) => self.mark((None, value), false, true),
            kind @ ConstantKind::Expr(_) => {
                for part in kind.parts() {
                    self.scan_constant(part.into());
                }
            }
            _ => {}
        }
    }

    /// The webs that need flattening and allow it.
    fn lay_out(&mut self) -> Vec<Array> {
        let mut arrays =
            indexmap::IndexMap::<usize, Option<Array>, hashbrown::DefaultHashBuilder>::default();
        for (pointer, size) in std::mem::take(&mut self.objects) {
            let web = self.web(pointer);
            if !self.webs[web].is_used || !self.webs[web].is_illegal || self.webs[web].is_opaque {
                continue;
            }
            let space = pointer
                .1
                .as_constant()
                .and_then(|it| self.cx.address_space(self.cx.constant_type(it)));
            let space = space.unwrap_or(AddressSpace::DEFAULT);
            let slot = arrays.entry(web).or_insert(Some(Array {
                web,
                space,
                objects: Vec::new(),
                words: 0,
                has_small_stores: self.webs[web].has_small_stores,
            }));
            *slot = slot.take().filter(|it| it.space == space).and_then(|mut array| {
                array.objects.push((pointer, 4 * array.words));
                let words = u64::from(array.words) + size.div_ceil(4).max(1);
                array.words = words.try_into().ok().filter(|&it| it <= MAX_CONSTANT_SIZE)?;
                Some(array)
            });
        }
        arrays.into_values().flatten().collect()
    }
}
