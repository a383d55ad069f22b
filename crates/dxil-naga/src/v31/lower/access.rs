//! Members and elements of values and pointers, and loads and stores through pointers.

use dxil::ir::{IntPredicate, Value};
use dxil::ops::BuilderExt;
use naga::Expression;
use smallvec::SmallVec;

use super::operand::{Operand, Pointer, Root, Scalars};
use super::{Expr, Lowering, sign};
use crate::builtins::convert;
use crate::error::{Error, Result};
use crate::v31::shapes::{Elements, Leaf, Shape};

pub(super) type Leaves = SmallVec<[Leaf; 4]>;

impl Lowering<'_> {
    pub(super) fn leaves(&mut self, shape: Shape) -> Result<Leaves> {
        self.grow_by_shape(shape)?;
        let mut leaves = Leaves::new();
        self.input.shapes.for_each_scalar(shape, &mut |leaf| leaves.push(leaf));
        Ok(leaves)
    }

    /// An integer of any width as an `i32`.
    pub(super) fn word(&mut self, expr: Expr) -> Result<Value> {
        let (value, word) = (self.scalar(expr)?, self.b.context().i32());
        let sign = sign(self.component(expr)?);
        Ok(convert::resize(&mut self.b, sign, value, word))
    }

    /// `index`, or the last of `len` if it is beyond them. A negative index counts as a large one.
    pub(super) fn clamp_index(&mut self, index: Value, len: Option<u32>, is_wanted: bool) -> Value {
        let Some(last) = len.map(|len| len.saturating_sub(1)) else { return index };
        match self.b.context().as_uint(index) {
            // The validator refuses a constant that is out of bounds, so this is not a choice.
            Some(index) => self.b.value(index.min(last.into()) as u32),
            None if last == 0 && is_wanted => self.b.value(0u32),
            None if is_wanted => self.b.dx().umin(index, last),
            None => index,
        }
    }

    pub(super) fn access(&mut self, base: Expr, index: Expr) -> Result<Operand> {
        // naga takes a call's result for uniform if each `return` has a uniform value, whatever chose it.
        let is_uniform = !self.frame.has_call_result
            && self.frame.info[index].uniformity.non_uniform_result.is_none();
        let index = self.word(index)?;
        self.element(base, index, is_uniform)
    }

    pub(super) fn access_constant(&mut self, base: Expr, index: u32) -> Result<Operand> {
        let shapes = self.input.shapes;
        let Some(member) = shapes.members(self.shape(base)).get(index as usize) else {
            return self.element(base, self.b.value(index), true);
        };
        Ok(match self.operand(base)? {
            Operand::Value(whole) => Operand::Value(
                whole.part(member.before.scalars, shapes.extent(member.shape).scalars),
            ),
            Operand::Pointer(Pointer { root, position }) => {
                let pointer = match root {
                    Root::Cell(cell) => {
                        Pointer { root: Root::Cell(cell + member.before.cells), position }
                    }
                    Root::Buffer(_) => Pointer { root, position: position.plus(member.offset) },
                };
                self.part_of(base, pointer, member.shape)?
            }
            other => other,
        })
    }

    fn element(&mut self, base: Expr, index: Value, is_uniform: bool) -> Result<Operand> {
        let shape = self.shape(base);
        let (pointer, elements) = match (self.operand(base)?, self.input.shapes.elements(shape)) {
            (Operand::BindingArray(global), _) => return self.open(global, index, is_uniform),
            (Operand::Unused, _) => return Ok(Operand::Unused),
            (Operand::Pointer(pointer), Some(elements)) => (pointer, elements),
            (Operand::Value(whole), Some(elements)) => {
                if index.as_constant().is_some() || !matches!(shape, Shape::Array { .. }) {
                    return Ok(Operand::Value(self.choose(whole, elements, index)));
                }
                let spilled = self.spill(whole, shape)?;
                let element = self.element_pointer(spilled, elements, index);
                return self.read_lazily(element, elements.shape);
            }
            _ => return Err(Error::invalid("what is indexed has no elements")),
        };
        let element = self.element_pointer(pointer, elements, index);
        self.part_of(base, element, elements.shape)
    }

    /// What a part of `base` stands for: its pointer, or its value if `base` is one that is yet to be read.
    fn part_of(&mut self, base: Expr, part: Pointer, shape: Shape) -> Result<Operand> {
        let base_type = self.frame.info[base].ty.inner_with(&self.input.module.types);
        match base_type.pointer_space() {
            Some(_) => Ok(Operand::Pointer(part)),
            None => self.read_lazily(part, shape),
        }
    }

    /// The value in memory that nothing writes. Arrays stay there until their elements are asked for.
    fn read_lazily(&mut self, pointer: Pointer, shape: Shape) -> Result<Operand> {
        if self.input.shapes.extent(shape).has_array {
            return Ok(Operand::Pointer(pointer));
        }
        self.load(pointer, shape).map(Operand::Value)
    }

    fn element_pointer(&mut self, pointer: Pointer, elements: Elements, index: Value) -> Pointer {
        let len = elements.len.unwrap_or(u32::MAX);
        let (is_clamped, position, stride) = match pointer.root {
            Root::Cell(_) => (true, pointer.position.times(len), 1),
            // Direct3D keeps an access within a storage buffer of a table. A uniform buffer may be bound with
            // no size, and the validator refuses an index into one that turns out constant and too large.
            Root::Buffer(buffer) => {
                let is_uniform = self.open[buffer].handle.info().is_cbuffer();
                // An array of unknown length has at least one element.
                let constant = self.b.context().as_uint(index);
                let is_within = constant.is_some_and(|it| elements.len.is_some() || it == 0);
                self.open[buffer].has_unclamped_index |= !is_uniform && !is_within;
                (is_uniform, pointer.position, elements.stride)
            }
        };
        let index =
            self.clamp_index(index, elements.len, is_clamped && self.input.safety.clamp_indices);
        Pointer { position: position.indexed(&mut self.b, index, len, stride), ..pointer }
    }

    /// An element of a value, without going through memory. An index that is out of bounds gives the last.
    fn choose(&mut self, whole: Scalars, elements: Elements, index: Value) -> Scalars {
        let size = self.input.shapes.extent(elements.shape).scalars;
        let last = whole.len / size - 1;
        if let Some(index) = self.b.context().as_uint(index) {
            return whole.part(index.min(last.into()) as u32 * size, size);
        }
        let start = self.pool.len();
        self.pool.extend_from_within(whole.part(last * size, size).range());
        for candidate in 0..last {
            let is_chosen = self.b.icmp(IntPredicate::Eq, index, candidate);
            for (from, to) in whole.part(candidate * size, size).range().zip(start..) {
                self.pool[to] = self.b.select(is_chosen, self.pool[from], self.pool[to]);
            }
        }
        self.kept_since(start)
    }

    pub(super) fn pointer(&mut self, expr: Expr) -> Result<Pointer> {
        match self.operand(expr)? {
            Operand::Pointer(pointer) => Ok(pointer),
            _ => Err(Error::invalid("an operand is not a pointer")),
        }
    }

    pub(super) fn load_expression(&mut self, source: Expr) -> Result<Operand> {
        let shape = self.shape(source);
        let pointer = match self.operand(source)? {
            Operand::Pointer(pointer) => pointer,
            unwritten => return Ok(unwritten),
        };
        let is_writable = match pointer.root {
            Root::Cell(cell) => self.memory.is_writable(cell),
            Root::Buffer(buffer) => self.open[buffer].handle.info().is_uav(),
        };
        match shape {
            _ if !is_writable => self.read_lazily(pointer, shape),
            Shape::Atomic(scalar) => self.atomic_load(pointer, scalar).map(Operand::Value),
            _ => self.load(pointer, shape).map(Operand::Value),
        }
    }

    pub(super) fn load(&mut self, pointer: Pointer, shape: Shape) -> Result<Scalars> {
        let leaves = self.leaves(shape)?;
        let start = self.pool.len();
        match pointer.root {
            Root::Cell(first) => self.load_cells(first, pointer.position, &leaves),
            Root::Buffer(buffer) => self.load_buffer(buffer, pointer.position, &leaves)?,
        }
        Ok(self.kept_since(start))
    }

    pub(super) fn store_statement(&mut self, target: Expr, value: Expr) -> Result<()> {
        let (pointer, shape) = (self.pointer(target)?, self.shape(target));
        let expressions = &self.frame.function.expressions;
        match (&expressions[target], &expressions[value], pointer.root) {
            // This is how naga starts a variable anew in each iteration of a loop.
            (Expression::LocalVariable(_), Expression::ZeroValue(_), Root::Cell(first)) => {
                self.clear(first, shape)
            }
            _ if let Shape::Atomic(scalar) = shape => {
                let value = self.scalar(value)?;
                self.atomic_store(pointer, scalar, value)
            }
            _ => {
                let value = self.value(value)?;
                self.store(pointer, shape, value)
            }
        }
    }

    pub(super) fn store(&mut self, pointer: Pointer, shape: Shape, value: Scalars) -> Result<()> {
        let leaves = self.leaves(shape)?;
        match pointer.root {
            Root::Cell(first) => self.store_cells(first, pointer.position, &leaves, value),
            Root::Buffer(buffer) => self.store_buffer(buffer, pointer.position, &leaves, value),
        }
        Ok(())
    }
}
