//! The walk that splits one function's vectors, arrays and structs into whole values.
//!
//! Calls, parameters and returns keep their types: their values are taken apart and put together.

use dxil_core::limits;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::objects::{NodeId, Objects};
use super::shapes::Shapes;
use super::storage::{Address, Storage};
use crate::body::NewInst;
use crate::body::edit::Replacements;
use crate::body::records::Records;
use crate::error::{Result, ensure};
use crate::inst::Operation;
use crate::optimizer::cursor::{Cursor, defined};
use crate::{Block, Cfg, ConstantKind, HandleMap, Inst, Module, Type, Value, ValueKind, ssa};

pub(super) type Parts = SmallVec<[Value; 8]>;

pub(super) struct Rewriter<'s, 'a> {
    pub(super) at: Cursor<'s>,
    pub(super) module: &'s mut Module,
    pub(super) shapes: &'s mut Shapes<'a>,
    pub(super) objects: &'s mut Objects<'a>,
    pub(super) storage: &'s mut Storage<'a>,
    /// For a pointer into a split object, its position in `addresses`.
    pub(super) address_of: HandleMap<Inst, Option<u32>>,
    pub(super) addresses: Vec<Address>,
    /// Whether a call or a return uses the instruction.
    pub(super) is_passed: HandleMap<Inst, bool>,
    /// The number of uses, up to 2.
    uses: HandleMap<Inst, u8>,
    /// Whether debug info needs the parts of the instruction.
    is_described: HandleMap<Inst, bool>,
    /// For an instruction that was split, where its parts start in `pool`.
    starts: HandleMap<Inst, Option<u32>>,
    /// The same for a value that stays, once it has been taken apart.
    taken_apart: HashMap<Value, usize>,
    pool: Vec<Value>,
    values: Replacements,
    phis: Vec<Inst>,
    /// How many more parts may be made.
    budget: usize,
}

impl<'s, 'a> Rewriter<'s, 'a> {
    pub(super) fn new(
        at: Cursor<'s>,
        module: &'s mut Module,
        shapes: &'s mut Shapes<'a>,
        objects: &'s mut Objects<'a>,
        storage: &'s mut Storage<'a>,
    ) -> Self {
        let bound = at.body.inst_bound();
        Self {
            at,
            module,
            shapes,
            objects,
            storage,
            address_of: HandleMap::new().sized(bound),
            addresses: Vec::new(),
            is_passed: HandleMap::new().sized(bound),
            uses: HandleMap::new().sized(bound),
            is_described: HandleMap::new(),
            starts: HandleMap::new().sized(bound),
            taken_apart: HashMap::new(),
            pool: Vec::new(),
            values: Replacements::default(),
            phis: Vec::new(),
            budget: 0,
        }
    }

    /// Splits the function, with `budget` for the number of parts, and gives what is left of that.
    pub(super) fn run(
        mut self,
        cfg: &Cfg,
        allocas: &[(Inst, NodeId)],
        budget: usize,
    ) -> Result<usize> {
        self.budget = budget;
        for &(alloca, root) in allocas {
            if self.objects.object(root).is_split {
                self.set_address(alloca, Address::root(root));
            }
        }
        let is_debug_level = self.storage.described.as_ref().is_some_and(|it| it.is_debug_level);
        for (.., value) in self.at.body.records().into_iter().flat_map(Records::values) {
            if let Some(inst) = value.as_inst() {
                self.is_described[inst] = true;
                self.uses[inst] = u8::from(is_debug_level);
            }
        }
        for inst in self.count_uses(cfg).into_iter().rev() {
            self.visit(inst)?;
        }
        for phi in std::mem::take(&mut self.phis) {
            self.fill_phis(phi);
        }
        self.split_records();
        ssa::promote_in(self.at.cx, self.at.body, cfg, &self.storage.take_slots(), self.values);
        Ok(self.budget)
    }

    /// Returns the instructions from last to first, without the dead ones that only build a value. A front end
    /// leaves many of those, as the lowering layer looks through them.
    fn count_uses(&mut self, cfg: &Cfg) -> Vec<Inst> {
        use Operation::{Call, InsertElement, InsertValue, Phi, Return, ShuffleVector};
        let body = &mut *self.at.body;
        let mut insts = Vec::with_capacity(body.inst_bound());
        let mut count = |operands: &[Value], uses: &mut HandleMap<Inst, u8>, passes: bool| {
            for used in operands.iter().filter_map(|operand| operand.as_inst()) {
                uses[used] = 2.min(uses[used] + 1);
                self.is_passed[used] |= passes;
            }
        };
        // A phi may use what comes after it.
        for phi in cfg.reverse_postorder().iter().flat_map(|&block| body.phis(block)) {
            count(body.operands(phi), &mut self.uses, false);
        }
        for &block in cfg.reverse_postorder().iter().rev() {
            let mut next = body.last_inst(block);
            while let Some(inst) = next {
                next = body.prev_inst(inst);
                match body.operation(inst) {
                    InsertElement | InsertValue | ShuffleVector if self.uses[inst] == 0 => {
                        if self.is_described[inst] {
                            for used in body.operands(inst).iter().filter_map(|it| it.as_inst()) {
                                self.is_described[used] = true;
                            }
                        }
                        body.remove(inst);
                        continue;
                    }
                    Phi => {}
                    op => count(
                        body.operands(inst),
                        &mut self.uses,
                        matches!(op, Call { .. } | Return),
                    ),
                }
                insts.push(inst);
            }
        }
        insts
    }

    /// Counts the parts of a value that is about to be split.
    pub(super) fn spend(&mut self, ty: Type) -> Result<()> {
        let (parts, most) = (self.shapes.parts(ty) as usize, limits::MAX_VALUE_PARTS);
        ensure!(
            parts <= most,
            Limit,
            "a `{}` has more than {most} scalars, too many to load, store or compute at once",
            ty.display(self.at.cx)
        );
        let fits = parts <= self.budget && self.at.body.inst_bound() <= limits::MAX_ENTITIES;
        ensure!(
            fits,
            Limit,
            "scalarizing vectors and aggregates would add more than {} instructions",
            limits::MAX_CODE_GROWTH
        );
        self.budget -= parts;
        Ok(())
    }

    #[inline]
    fn visit(&mut self, inst: Inst) -> Result<()> {
        use Operation::*;
        self.at.before = inst;
        let (cx, op, ty) = (self.at.cx, self.at.body.operation(inst), self.at.body.inst_type(inst));
        // An op needs `undef` for the operands that it does not use.
        let callee = self.at.body.operands(inst).last().filter(|_| matches!(op, Call { .. }));
        if callee.is_none_or(|&f| cx.as_function(f).is_some_and(|f| self.module.body(f).is_some()))
        {
            let legal_undefs = usize::from(op == InsertElement);
            for operand in &mut self.at.body.operands_mut(inst)[legal_undefs..] {
                *operand = defined(cx, *operand);
            }
        }
        if matches!(op, Call { .. } | Return) {
            return self.assemble_operands(inst);
        }
        let first = self.at.body.operands(inst).first().copied();
        let source = first.map_or(ty, |first| self.at.type_of(first));
        let is_whole = self.shapes.is_whole(ty) && self.shapes.is_whole(source);
        match op {
            GetElementPtr { .. } => self.visit_address(inst),
            CmpXchg { .. } | AtomicRmw(..) => self.visit_atomic(inst),
            Load(access) => {
                self.spend(ty)?;
                self.visit_load(inst, access);
            }
            Store(access) => self.visit_store(inst, access)?,
            _ if is_whole => {}
            // The member of an op's result is taken out where it is used, as it was.
            ExtractValue | ExtractElement
                if self.shapes.is_whole(ty) && first.is_some_and(|v| self.is_unsplit(v)) => {}
            ExtractValue => self.visit_extract(inst)?,
            InsertValue => {
                let (member, before) = self.shapes.locate(ty, self.at.body.indices(inst))?;
                self.visit_insert(inst, member, before)?;
            }
            InsertElement
                if let Some(index) = cx.as_uint(self.at.body.operands(inst)[2])
                    && !self.shapes.is_whole(ty)
                    && let Some(element) = cx.member_type(ty, index) =>
            {
                self.visit_insert(inst, element, index as usize)?;
            }
            Phi => {
                for _ in 0..self.at.body.operands(inst).len() {
                    self.spend(ty)?;
                }
                self.visit_phi(inst);
            }
            _ => {
                self.spend(ty)?;
                self.spend(source)?;
                self.visit_componentwise(inst);
            }
        }
        Ok(())
    }

    /// Whether a value is a parameter, or an instruction that has not been split.
    pub(super) fn is_unsplit(&self, value: Value) -> bool {
        match value.kind() {
            ValueKind::Inst(inst) => self.starts[inst].is_none(),
            kind => matches!(kind, ValueKind::Param(_)),
        }
    }

    /// Puts `parts` in the place of an instruction.
    pub(super) fn define(&mut self, inst: Inst, parts: &[Value]) {
        if self.shapes.is_whole(self.at.body.inst_type(inst)) {
            self.values.insert(inst.into(), parts[0]);
        } else {
            self.starts[inst] = Some(self.pool.len() as u32);
            self.pool.extend_from_slice(parts);
        }
        self.at.body.remove(inst);
    }

    /// The whole values that make up `value`, in the order of memory.
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        let ty = self.at.type_of(value);
        let mut parts = Parts::new();
        if self.shapes.is_whole(ty) || value.as_constant().is_some() {
            self.take_apart(value, ty, &mut parts);
        } else {
            let start = self.start(value);
            parts.extend_from_slice(&self.pool[start..][..self.shapes.parts(ty) as usize]);
        }
        parts
    }

    /// Its [`parts`](Self::parts), if finding them takes no new instruction.
    pub(super) fn existing_parts(&mut self, value: Value) -> Option<Parts> {
        let is_data = |it| !matches!(self.at.cx.constant_kind(it), ConstantKind::Expr(_));
        let exist = self.shapes.is_whole(self.at.type_of(value))
            || value.as_constant().is_some_and(is_data)
            || value.as_inst().is_some_and(|inst| self.starts[inst].is_some())
            || self.taken_apart.contains_key(&value);
        exist.then(|| self.parts(value))
    }

    /// Where the parts of a value start in the pool. One that stays is taken apart right after it is made.
    fn start(&mut self, value: Value) -> usize {
        let split = value.as_inst().and_then(|inst| self.starts[inst]).map(|start| start as usize);
        split.or_else(|| self.taken_apart.get(&value).copied()).unwrap_or_else(|| {
            let body = &*self.at.body;
            let next =
                value.as_inst().map_or(body.first_inst(body.entry()), |inst| body.next_inst(inst));
            let (user, start, mut parts) = (self.at.before, self.pool.len(), Parts::new());
            self.at.before = next.unwrap_or(user);
            self.take_apart(value, self.at.type_of(value), &mut parts);
            self.at.before = user;
            self.pool.extend(parts);
            *self.taken_apart.entry(value).or_insert(start)
        })
    }

    /// Recursion is safe here and in `assemble`, as the verifier limits the nesting of types.
    fn take_apart(&mut self, value: Value, ty: Type, parts: &mut Parts) {
        let cx = self.at.cx;
        if self.shapes.is_whole(ty) {
            return parts.push(defined(cx, value));
        } else if let Some(len) =
            cx.vector_len(ty).filter(|_| cx.is_undef(value) || cx.is_zero(value))
        {
            return parts
                .extend(std::iter::repeat_n(cx.zero(cx.scalar_type(ty)).into(), len as usize));
        }
        for (index, member) in self.shapes.members(ty) {
            let value = self.extract(value, ty, index, member);
            self.take_apart(value, member, parts);
        }
    }

    /// The members of a value that stays whole.
    pub(super) fn members_of(&mut self, value: Value) -> Parts {
        let (cx, ty) = (self.at.cx, self.at.type_of(value));
        let members = self.shapes.members(ty);
        members.map(|(index, member)| defined(cx, self.extract(value, ty, index, member))).collect()
    }

    fn extract(&mut self, value: Value, ty: Type, index: u32, member: Type) -> Value {
        let cx = self.at.cx;
        if let Some(constant) = cx.constant_member(value, index.into()) {
            constant.into()
        } else if cx.vector_len(ty).is_some() {
            self.at.add(Operation::ExtractElement, member, &[value, cx.constant(index).into()])
        } else {
            let values = [value];
            let extract = NewInst::new(Operation::ExtractValue, member, &values);
            self.at.insert(NewInst { indices: &[index], ..extract }).into()
        }
    }

    /// A vector, an array or a struct from the parts of its members: a constant if all of them are.
    pub(super) fn assemble(&mut self, ty: Type, parts: &mut dyn Iterator<Item = Value>) -> Value {
        let cx = self.at.cx;
        let members = self.shapes.members(ty);
        let next = |(_, member)| match self.shapes.is_whole(member) {
            true => parts.next().expect("there is a part for each whole member"),
            false => self.assemble(member, parts),
        };
        let members: Parts = members.map(next).collect();
        let constants: Option<Vec<_>> = members.iter().map(|member| member.as_constant()).collect();
        if let Some(constant) = constants.and_then(|members| cx.const_aggregate(ty, &members).ok())
        {
            return constant.into();
        }
        let mut whole = cx.undef(ty).into();
        for (member, index) in members.into_iter().zip(0u32..) {
            let operands = [whole, member, cx.constant(index).into()];
            whole = if cx.vector_len(ty).is_some() {
                self.at.add(Operation::InsertElement, ty, &operands)
            } else {
                let insert = NewInst::new(Operation::InsertValue, ty, &operands[..2]);
                self.at.insert(NewInst { indices: &[index], ..insert }).into()
            };
        }
        whole
    }

    fn assemble_operands(&mut self, user: Inst) -> Result<()> {
        for position in 0..self.at.body.operands(user).len() {
            let operand = self.at.body.operands(user)[position];
            if operand.as_inst().is_some_and(|inst| self.starts[inst].is_some()) {
                let ty = self.at.type_of(operand);
                self.spend(ty)?;
                let parts = self.parts(operand);
                let whole = self.assemble(ty, &mut parts.into_iter());
                self.at.body.operands_mut(user)[position] = whole;
            }
        }
        Ok(())
    }

    fn visit_extract(&mut self, inst: Inst) -> Result<()> {
        let (cx, whole) = (self.at.cx, self.at.body.operands(inst)[0]);
        let (ty, path) = (self.at.type_of(whole), self.at.body.indices(inst));
        let (member, before) = self.shapes.locate(ty, path)?;
        let parts = match path
            .iter()
            .try_fold(whole, |whole, &at| Some(cx.constant_member(whole, at.into())?.into()))
        {
            Some(constant) => self.spend(member).map(|()| self.parts(constant))?,
            None => {
                let is_ready = whole.as_inst().is_some_and(|inst| self.starts[inst].is_some());
                self.spend(if is_ready { member } else { ty })?;
                let start = self.start(whole) + before;
                Parts::from_slice(&self.pool[start..][..self.shapes.parts(member) as usize])
            }
        };
        self.define(inst, &parts);
        Ok(())
    }

    /// Inserts a member of type `member_type`, which has `before` parts before it.
    fn visit_insert(&mut self, inst: Inst, member_type: Type, before: usize) -> Result<()> {
        let &[whole, member, ..] = self.at.body.operands(inst) else { return Ok(()) };
        let ty = self.at.body.inst_type(inst);
        // Taking over the parts of a value with no other use keeps a chain of inserts linear.
        let own = whole
            .as_inst()
            .filter(|&whole| self.uses[whole] == 1 && !self.is_described[whole])
            .and_then(|whole| self.starts[whole]);
        self.spend(if own.is_some() { member_type } else { ty })?;
        let start = own.unwrap_or_else(|| {
            let parts = self.parts(whole);
            let start = self.pool.len() as u32;
            self.pool.extend(parts);
            start
        });
        let new = self.parts(member);
        self.pool[start as usize + before..][..new.len()].copy_from_slice(&new);
        self.starts[inst] = Some(start);
        self.at.body.remove(inst);
        Ok(())
    }

    fn visit_phi(&mut self, phi: Inst) {
        let zeros = self.parts(self.at.cx.zero(self.at.body.inst_type(phi)).into());
        let new = |zero| self.at.add(Operation::Phi, self.at.type_of(zero), &[]);
        let parts: Parts = zeros.into_iter().map(new).collect();
        self.define(phi, &parts);
        // Its parts are needed to fill them, so no insert may take them over.
        self.uses[phi] = 2;
        self.phis.push(phi);
    }

    fn fill_phis(&mut self, old: Inst) {
        let blocks: SmallVec<[Block; 4]> = self.at.body.block_operands(old).into();
        let mut inputs = SmallVec::<[Parts; 2]>::new();
        for (position, &from) in blocks.iter().enumerate() {
            self.at.before = self.at.body.last_inst(from).expect("a block has a terminator");
            inputs.push(self.parts(self.at.body.operands(old)[position]));
        }
        for (position, new) in
            self.parts(old.into()).into_iter().filter_map(Value::as_inst).enumerate()
        {
            let values: Parts = inputs.iter().map(|input| input[position]).collect();
            let phi = NewInst::new(Operation::Phi, self.at.body.inst_type(new), &values);
            self.at.body.rewrite(new, NewInst { blocks: &blocks, ..phi });
        }
    }
}
