//! Function, private and workgroup variables.
//!
//! DXIL has no arrays of arrays, vectors or structs, so a variable is split into cells: one for each member
//! that is not a struct, holding that member's scalars for every element of the arrays around it. An
//! `array<S, 8>` with `struct S { a: vec2f, b: u32 }` is a cell of 16 floats and a cell of 8 integers.

use std::collections::BTreeMap;

use dxil::ir::{AddressSpace, Builder, Constant, IntPredicate, Linkage, Type, Value, Variable};
use dxil::limits::MAX_VALUE_PARTS;
use naga::{FastHashMap, Scalar};

use super::Lowering;
use super::operand::{Pointer, Position, Root, Scalars, sum};
use crate::error::{Error, ErrorKind, Result};
use crate::v31::shapes::{Elements, Leaf, Shape};

/// A longer cell is cleared by a loop.
const MOST_STORES_TO_CLEAR: u32 = 16;

#[derive(Default)]
pub(super) struct Memory {
    cells: Vec<Cell>,
    variables: Vec<Variable>,
    /// The first cell of each value that was put in memory, by its place in the pool.
    spills: FastHashMap<(u32, u32), u32>,
    tables: FastHashMap<Constant, Value>,
}

#[derive(Clone, Copy)]
struct Cell {
    place: Place,
    /// The type of its scalars as values. In memory an `i1` is an `i32`.
    ty: Type,
    len: u32,
    is_writable: bool,
    /// How many stores to it have been lowered.
    writes: u32,
}

#[derive(Clone, Copy)]
enum Place {
    /// SSA variables, from this position in [`Memory::variables`].
    Variables(u32),
    /// A pointer to an array.
    Array(Value),
    /// A pointer to the only scalar.
    Single(Value),
}

/// A cell that is yet to be given a place.
#[derive(Clone, Copy)]
struct Plan {
    ty: Type,
    len: u32,
    is_in_array: bool,
}

impl Memory {
    pub(super) fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    pub(super) fn is_writable(&self, cell: u32) -> bool {
        self.cells[cell as usize].is_writable
    }

    pub(super) fn writes(&self, cell: u32) -> u32 {
        self.cells[cell as usize].writes
    }
}

fn stored_type(b: &Builder<'_>, ty: Type) -> Type {
    if ty == b.context().i1() { b.context().i32() } else { ty }
}

fn address(b: &mut Builder<'_>, place: Value, index: Value) -> Value {
    let cx = b.context();
    let constants = place.as_constant().zip(index.as_constant());
    match constants.and_then(|(place, index)| cx.const_gep(place, &[cx.constant(0u32), index]).ok())
    {
        Some(address) => address.into(),
        None => b.member_address(place, index),
    }
}

/// Multiplies a position's index out once for all the scalars that need the same multiple.
#[derive(Default)]
struct Indexer(Option<(u32, Option<Value>)>);

impl Indexer {
    fn index(&mut self, b: &mut Builder<'_>, position: Position) -> Value {
        let known = self.0.filter(|&(scale, _)| scale == position.scale);
        let (_, varying) =
            *self.0.insert(known.unwrap_or_else(|| (position.scale, position.scaled_index(b))));
        sum(b, varying, position.constant)
    }
}

impl Lowering<'_> {
    fn plan(&mut self, shape: Shape) -> Result<Vec<Plan>> {
        let cells = self.input.shapes.extent(shape).cells;
        if cells as usize > MAX_VALUE_PARTS {
            let message = format_args!("a variable has more than {MAX_VALUE_PARTS} members");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.grow(cells as usize)?;
        let mut plans = Vec::with_capacity(cells as usize);
        self.plan_within(shape, 1, false, &mut plans)?;
        Ok(plans)
    }

    fn plan_within(
        &self,
        shape: Shape,
        len: u32,
        is_in_array: bool,
        plans: &mut Vec<Plan>,
    ) -> Result<()> {
        let shapes = self.input.shapes;
        if let Shape::Scalar(scalar) | Shape::Atomic(scalar) = shape {
            plans.push(Plan { ty: self.scalar_type(scalar)?, len, is_in_array });
        } else if let Some(Elements { shape: element, len: Some(count), .. }) =
            shapes.elements(shape)
        {
            let is_in_array = is_in_array || matches!(shape, Shape::Array { .. });
            self.plan_within(element, len.saturating_mul(count), is_in_array, plans)?;
        }
        for member in shapes.members(shape) {
            self.plan_within(member.shape, len, is_in_array, plans)?;
        }
        Ok(())
    }

    /// Adds the cells of a shape, and gives the first.
    fn add_cells(
        &mut self,
        shape: Shape,
        is_writable: bool,
        mut place: impl FnMut(&mut Self, usize, Plan) -> Result<Place>,
    ) -> Result<u32> {
        let first = self.memory.cells.len() as u32;
        for (position, plan) in self.plan(shape)?.into_iter().enumerate() {
            let place = place(self, position, plan)?;
            self.memory.cells.push(Cell {
                place,
                ty: plan.ty,
                len: plan.len,
                is_writable,
                writes: 0,
            });
        }
        Ok(first)
    }

    fn local_place(&mut self, _position: usize, plan: Plan) -> Result<Place> {
        if plan.is_in_array {
            let ty = self.b.context().array(stored_type(&self.b, plan.ty), plan.len.into());
            return Ok(Place::Array(self.b.alloca(ty)));
        }
        let first = self.memory.variables.len() as u32;
        self.memory.variables.extend((0..plan.len).map(|_| self.b.declare(plan.ty)));
        Ok(Place::Variables(first))
    }

    /// A function or private variable that holds `init` or zero from here on.
    pub(super) fn add_local(&mut self, shape: Shape, init: Option<Scalars>) -> Result<Pointer> {
        let first = self.add_cells(shape, true, Self::local_place)?;
        match init {
            Some(init) => self.store(Root::Cell(first).into(), shape, init)?,
            None => self.clear(first, shape)?,
        }
        Ok(Root::Cell(first).into())
    }

    pub(super) fn add_workgroup_variable(&mut self, name: &str, shape: Shape) -> Result<Pointer> {
        let is_split = self.input.shapes.extent(shape).cells > 1;
        let first = self.add_cells(shape, true, |this, position, plan| {
            let (cx, scalar) = (this.b.context(), stored_type(&this.b, plan.ty));
            let ty = if plan.len == 1 { scalar } else { cx.array(scalar, plan.len.into()) };
            let name = if is_split { &format!("{name}.{position}") } else { name };
            let module = this.b.module_mut();
            let variable = module.add_variable(cx, name, ty, AddressSpace::GROUP_SHARED);
            module[variable].align = cx.natural_align(ty);
            Ok(if plan.len == 1 {
                Place::Single(variable.into())
            } else {
                Place::Array(variable.into())
            })
        })?;
        Ok(Root::Cell(first).into())
    }

    /// Puts an array value where it can be indexed: in constant tables, or else on the stack. That happens
    /// where the value is made, and so only once for all its uses.
    pub(super) fn spill(&mut self, value: Scalars, shape: Shape) -> Result<Pointer> {
        if let Some(&first) = self.memory.spills.get(&(value.start, value.len)) {
            return Ok(Root::Cell(first).into());
        }
        let constants: Option<Vec<_>> =
            self.pool[value.range()].iter().map(|scalar| scalar.as_constant()).collect();
        let first = if let Some(constants) = constants {
            let mut contents = vec![Vec::new(); self.input.shapes.extent(shape).cells as usize];
            for (leaf, constant) in self.leaves(shape)?.iter().zip(constants) {
                let cx = self.b.context();
                let word = || cx.constant(u32::from(!cx.is_zero(constant)));
                contents[leaf.cell as usize].push(if leaf.scalar == Scalar::BOOL {
                    word()
                } else {
                    constant
                });
            }
            self.add_cells(shape, false, |this, position, plan| {
                this.table(plan, &contents[position])
            })?
        } else {
            let first = self.add_cells(shape, false, Self::local_place)?;
            let current = self.b.current_block();
            if let Some(end) = self.b.body().terminator(value.origin) {
                self.b.position_before(end);
            }
            self.store(Root::Cell(first).into(), shape, value)?;
            self.b.switch_to(current);
            first
        };
        self.memory.spills.insert((value.start, value.len), first);
        Ok(Root::Cell(first).into())
    }

    fn table(&mut self, plan: Plan, contents: &[Constant]) -> Result<Place> {
        let cx = self.b.context();
        let ty = cx.array(stored_type(&self.b, plan.ty), plan.len.into());
        let contents = cx.const_aggregate(ty, contents).map_err(Error::emit)?;
        let number = self.memory.tables.len();
        let table = self.memory.tables.entry(contents).or_insert_with(|| {
            let module = self.b.module_mut();
            let variable =
                module.add_variable(cx, format!("table.{number}"), ty, AddressSpace::DEFAULT);
            let def = &mut module[variable];
            (def.linkage, def.is_constant, def.unnamed_addr) = (Linkage::Internal, true, true);
            (def.initializer, def.align) = (Some(contents), cx.natural_align(ty));
            variable.into()
        });
        Ok(Place::Array(*table))
    }

    /// The address of a scalar in a workgroup variable.
    pub(super) fn cell_address(&mut self, cell: u32, position: Position) -> Result<Value> {
        match self.memory.cells[cell as usize].place {
            Place::Single(address) => Ok(address),
            Place::Array(array) => {
                let index = Indexer::default().index(&mut self.b, position);
                Ok(address(&mut self.b, array, index))
            }
            Place::Variables(_) => Err(Error::invalid("an atomic is in no shared memory")),
        }
    }

    /// The variable that a position names if its index is `choice`.
    fn variable(&self, first: u32, position: Position, choice: u32) -> Variable {
        self.memory.variables[(first + choice * position.scale + position.constant) as usize]
    }

    /// Adds the scalars at `leaves` to the pool.
    pub(super) fn load_cells(&mut self, first: u32, position: Position, leaves: &[Leaf]) {
        let mut indexer = Indexer::default();
        for leaf in leaves {
            let cell = self.memory.cells[(first + leaf.cell) as usize];
            let position = position.times(leaf.count).plus(leaf.position);
            let value = match cell.place {
                Place::Variables(first) => self.load_variable(first, position),
                Place::Single(address) => self.load_word(address, cell.ty),
                Place::Array(array) => {
                    let index = indexer.index(&mut self.b, position);
                    let address = address(&mut self.b, array, index);
                    self.load_word(address, cell.ty)
                }
            };
            self.pool.push(value);
        }
    }

    fn load_word(&mut self, address: Value, ty: Type) -> Value {
        let word = self.b.load(address);
        if ty == self.b.context().i1() { self.b.icmp(IntPredicate::Ne, word, 0u32) } else { word }
    }

    fn load_variable(&mut self, first: u32, position: Position) -> Value {
        let mut value = self.b.get(self.variable(first, position, 0));
        if let Some(index) = position.index {
            for choice in 1..position.choices {
                let is_chosen = self.b.icmp(IntPredicate::Eq, index, choice);
                let candidate = self.b.get(self.variable(first, position, choice));
                value = self.b.select(is_chosen, candidate, value);
            }
        }
        value
    }

    pub(super) fn store_cells(
        &mut self,
        first: u32,
        position: Position,
        leaves: &[Leaf],
        value: Scalars,
    ) {
        let mut indexer = Indexer::default();
        for (leaf, from) in leaves.iter().zip(value.range()) {
            let (cell, value) =
                (&mut self.memory.cells[(first + leaf.cell) as usize], self.pool[from]);
            cell.writes += 1;
            let position = position.times(leaf.count).plus(leaf.position);
            match cell.place {
                Place::Variables(first) => self.store_variable(first, position, value),
                Place::Single(address) => self.store_word(address, value),
                Place::Array(array) => {
                    let index = indexer.index(&mut self.b, position);
                    let address = address(&mut self.b, array, index);
                    self.store_word(address, value);
                }
            }
        }
    }

    fn store_word(&mut self, address: Value, value: Value) {
        let cx = self.b.context();
        let word =
            if self.b.type_of(value) == cx.i1() { self.b.zext(value, cx.i32()) } else { value };
        self.b.store(address, word);
    }

    fn store_variable(&mut self, first: u32, position: Position, value: Value) {
        let Some(index) = position.index else {
            return self.b.set(self.variable(first, position, 0), value);
        };
        for choice in 0..position.choices {
            let variable = self.variable(first, position, choice);
            let (is_chosen, old) =
                (self.b.icmp(IntPredicate::Eq, index, choice), self.b.get(variable));
            let new = self.b.select(is_chosen, value, old);
            self.b.set(variable, new);
        }
    }

    /// Sets a whole function or private variable to zero.
    pub(super) fn clear(&mut self, first: u32, shape: Shape) -> Result<()> {
        let mut long = BTreeMap::<u32, Vec<Cell>>::new();
        for cell in first..first + self.input.shapes.extent(shape).cells {
            self.memory.cells[cell as usize].writes += 1;
            let cell = self.memory.cells[cell as usize];
            match cell.place {
                Place::Variables(first) => {
                    for &variable in &self.memory.variables[first as usize..][..cell.len as usize] {
                        self.b.set(variable, self.b.context().zero(cell.ty));
                    }
                }
                _ if cell.len > MOST_STORES_TO_CLEAR => {
                    long.entry(cell.len).or_default().push(cell)
                }
                _ => {
                    for index in 0..cell.len {
                        self.store_zeros(&[cell], self.b.value(index));
                    }
                }
            }
            self.grow(1)?;
        }
        for (len, cells) in long {
            self.clear_in_loop(&cells, self.b.value(0u32), 1, len);
        }
        Ok(())
    }

    /// Has the `threads` of a workgroup set all cells so far to zero, each a share.
    pub(super) fn clear_together(&mut self, thread: Value, threads: u32) {
        let mut by_len = BTreeMap::<u32, Vec<Cell>>::new();
        for &cell in &self.memory.cells {
            by_len.entry(cell.len).or_default().push(cell);
        }
        for (len, cells) in by_len {
            if len == threads {
                self.store_zeros(&cells, thread);
            } else if len > threads {
                self.clear_in_loop(&cells, thread, threads, len);
            } else {
                let (share, done) = (self.b.create_block(), self.b.create_block());
                let has_share = self.b.icmp(IntPredicate::Ult, thread, len);
                self.b.cond_br(has_share, share, done);
                self.b.switch_to(share);
                self.store_zeros(&cells, thread);
                self.b.br(done);
                self.b.switch_to(done);
            }
        }
    }

    /// Clears every `step`th scalar from `start`, which is less than `len`.
    fn clear_in_loop(&mut self, cells: &[Cell], start: Value, step: u32, len: u32) {
        let (before, body, done) =
            (self.b.current_block(), self.b.create_block(), self.b.create_block());
        self.b.br(body);
        self.b.switch_to(body);
        let index = self.b.phi(self.b.context().i32(), &[(start, before)]);
        self.store_zeros(cells, index);
        let next = self.b.add(index, step);
        self.b.add_phi_input(index, next, body);
        let has_more = self.b.icmp(IntPredicate::Ult, next, len);
        self.b.cond_br(has_more, body, done);
        self.b.switch_to(done);
    }

    fn store_zeros(&mut self, cells: &[Cell], index: Value) {
        for cell in cells {
            let address = match cell.place {
                Place::Array(array) => address(&mut self.b, array, index),
                Place::Single(address) => address,
                Place::Variables(_) => continue,
            };
            self.b.store(address, self.b.context().zero(stored_type(&self.b, cell.ty)));
        }
    }
}
