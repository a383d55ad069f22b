//! Random programs in the style of a naive front end, with nothing undefined in them. Their variables are in
//! memory and in SSA form, and their helpers have loops, phis and several returns.

mod loops;
mod memory;

use dxil::ir::{
    AddressSpace, AtomicOp, BinaryOp, Block, Builder, CastOp, Constant, Context, FloatPredicate,
    Function, GlobalVariable, IntPredicate, Linkage, Module, Type, TypeKind, Value, Variable,
};
use fastrand::Rng;

/// Adds an internal function that takes two `i32`s and gives a checksum of all that it computes.
pub fn add_program(cx: &Context, module: &mut Module, rng: &mut Rng, helpers: usize) -> Function {
    let mut types =
        vec![cx.i32(), cx.i32(), cx.i1(), cx.i8(), cx.i16(), cx.i64(), cx.f32(), cx.f64()];
    let scalars = types.len();
    for _ in 0..3 {
        types.push(cx.vector(types[rng.usize(..scalars)], rng.u32(1..5)));
    }
    for _ in 0..4 {
        let [a, b] = [(); 2].map(|()| types[rng.usize(scalars - 4..types.len())]);
        types.push(if rng.bool() {
            cx.array(a, rng.u64(1..4))
        } else {
            cx.literal_struct(&[a, cx.i1(), b])
        });
    }
    let mut variable = |ty, space, first| {
        let variable = module.add_variable(cx, "g", ty, space);
        (module[variable].linkage, module[variable].initializer) = (Linkage::Internal, Some(first));
        variable
    };
    let checksum = variable(cx.i32(), AddressSpace::DEFAULT, cx.constant(1u32));
    let [private, shared] = [AddressSpace::DEFAULT, AddressSpace::GROUP_SHARED].map(|space| {
        [(); 2].map(|()| {
            let ty = types[rng.usize(scalars - 1..types.len())];
            variable(
                ty,
                space,
                if space == AddressSpace::DEFAULT { constant(cx, rng, ty) } else { cx.undef(ty) },
            )
        })
    });

    let mut functions = Vec::new();
    for number in 0..=helpers {
        let is_last = number == helpers;
        let mut any = || types[rng.usize(..types.len())];
        let (result, params) = match is_last {
            true => (cx.i32(), vec![cx.i32(); 2]),
            false => (any(), vec![cx.i32(), any(), cx.pointer(any())]),
        };
        let function = module.add_function(cx, "f", cx.function_type(result, &params));
        module[function].linkage = Linkage::Internal;
        let b = Builder::new(cx, module, function);
        let (pointers, values) =
            b.body().params().partition(|&param| cx.pointee(b.type_of(param)).is_some());
        let (types, callees) = (&types[..], &functions[number.saturating_sub(2)..].to_vec());
        let mut writer = Writer {
            cx,
            b,
            rng,
            types,
            callees,
            checksum,
            values,
            pointers,
            variables: Vec::new(),
            exits: None,
            is_last,
            calls: 3,
        };
        writer
            .pointers
            .extend(private.iter().chain(&shared).map(|&variable| Value::from(variable)));
        for variable in shared.into_iter().filter(|_| is_last) {
            let zero = cx.zero(writer.b.module()[variable].ty());
            writer.b.store(variable, zero);
        }
        // These give the first branch or loop of a function phis that name its entry block.
        for _ in 0..2 {
            let ty = writer.pick(types);
            writer.variable(ty);
        }
        writer.statements(2, if is_last { 12 } else { 4 });
        for variable in writer.variables.clone() {
            let value = writer.b.get(variable);
            writer.observe(value);
        }
        writer.leave();
        writer.b.finish().unwrap();
        functions.push(function);
    }
    functions[helpers]
}

fn constant(cx: &Context, rng: &mut Rng, ty: Type) -> Constant {
    const FLOATS: [f64; 9] = [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, 1e30, 1e-40, f64::INFINITY];
    match cx.type_kind(ty) {
        TypeKind::Int(bits) => {
            let numbers = [0, 1, -1, 2, 3, 4, 7, 1 << (bits - 1), rng.i64(..).into()];
            cx.const_int(ty, rng.choice::<[i128; 9]>(numbers).unwrap())
        }
        TypeKind::Float(_) => cx.const_float(ty, rng.choice(FLOATS).unwrap()),
        _ => {
            let members: Vec<_> = members(cx, ty).map(|member| constant(cx, rng, member)).collect();
            cx.const_aggregate(ty, &members).unwrap()
        }
    }
}

fn members(cx: &Context, ty: Type) -> impl Iterator<Item = Type> {
    (0..).map_while(move |index| cx.member_type(ty, index))
}

struct Writer<'a> {
    cx: &'a Context,
    b: Builder<'a>,
    rng: &'a mut Rng,
    types: &'a [Type],
    callees: &'a [Function],
    checksum: GlobalVariable,
    /// What is in scope.
    values: Vec<Value>,
    pointers: Vec<Value>,
    variables: Vec<Variable>,
    /// Where `continue` and `break` go.
    exits: Option<[Block; 2]>,
    is_last: bool,
    /// How many more calls the function may make.
    calls: u32,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn splat(&self, ty: Type, number: u64) -> Value {
        let lane = self.cx.const_int(self.cx.scalar_type(ty), number);
        let vector = |len| self.cx.const_aggregate(ty, &vec![lane; len as usize]).unwrap();
        self.cx.vector_len(ty).map_or(lane, vector).into()
    }

    fn like(&self, shape: Type, scalar: Type) -> Type {
        self.cx.vector_len(shape).map_or(scalar, |len| self.cx.vector(scalar, len))
    }

    fn index(&mut self, len: u64) -> Value {
        if self.rng.bool() {
            return self.b.value(self.rng.u32(..len as u32));
        }
        let number = self.value(self.cx.i32(), 1);
        self.b.urem(number, len as u32)
    }

    fn place(&mut self) -> (Value, Type) {
        let mut pointer = self.pointers[self.rng.usize(..self.pointers.len())];
        loop {
            let ty = self.cx.pointee(self.b.type_of(pointer)).unwrap();
            let Some(len) = self.cx.member_count(ty).filter(|_| self.rng.u8(..4) > 0) else {
                return (pointer, ty);
            };
            pointer = if matches!(self.cx.type_kind(ty), TypeKind::Struct { .. }) {
                self.b.member_address(pointer, self.rng.u32(..len as u32))
            } else {
                let index = self.index(len);
                self.b.member_address(pointer, index)
            };
        }
    }

    /// A select between pointers to two array elements, or a GEP from the first.
    fn odd_place(&mut self) -> (Value, Type) {
        let (array, ty) = self.place();
        let TypeKind::Array { element, len, .. } = self.cx.type_kind(ty) else {
            return (array, ty);
        };
        let (condition, [i, j]) =
            (self.value(self.cx.i1(), 1), [len; 2].map(|len| self.index(len)));
        let [first, a, b] =
            [self.b.value(0u32), i, j].map(|index| self.b.member_address(array, index));
        (
            if self.rng.bool() { self.b.select(condition, a, b) } else { self.b.gep(first, &[i]) },
            element,
        )
    }

    fn value(&mut self, ty: Type, depth: u32) -> Value {
        let known: Vec<_> =
            self.values.iter().copied().filter(|&value| self.b.type_of(value) == ty).collect();
        let Some(less) = depth.checked_sub(1) else {
            let is_known = !known.is_empty() && self.rng.u8(..3) > 0;
            return if is_known {
                self.pick(&known)
            } else {
                constant(self.cx, self.rng, ty).into()
            };
        };
        let (cx, scalar) = (self.cx, self.cx.scalar_type(ty));
        let is_number = cx.number_bits(scalar).is_some();
        let value = match (self.rng.u8(..10), cx.member_count(ty), cx.vector_len(ty)) {
            (0, ..) => {
                let shape = if self.rng.bool() { ty } else { cx.i1() };
                let [condition, a, b] =
                    [self.like(shape, cx.i1()), ty, ty].map(|ty| self.value(ty, less));
                self.b.select(condition, a, b)
            }
            (1, Some(_), _) => {
                let members: Vec<_> =
                    members(cx, ty).map(|member| self.value(member, less / 2)).collect();
                self.b.aggregate(ty, &members)
            }
            (2, _, Some(len)) => {
                let (whole, lane, index) =
                    (self.value(ty, less), self.value(scalar, less), self.index(len.into()));
                self.b.insert_element(whole, lane, index)
            }
            (2, Some(len), None) => {
                let index = self.rng.u64(..len);
                let [whole, member] =
                    [ty, cx.member_type(ty, index).unwrap()].map(|ty| self.value(ty, less));
                self.b.insert_value(whole, member, index as u32)
            }
            (3, _, Some(len)) => {
                let from = self.rng.u32(1..5);
                let [a, b] = [cx.vector(scalar, from); 2].map(|ty| self.value(ty, less));
                let lanes: Vec<_> = (0..len).map(|_| self.rng.u32(..2 * from)).collect();
                self.b.shuffle_vector(a, b, &lanes)
            }
            (7 | 8, ..) if ty == cx.i1() => self.short_circuit(less),
            (4 | 5, ..) if scalar == cx.i1() => self.comparison(ty, less),
            (6, ..) if is_number => self.conversion(ty, less),
            (..9, ..) if is_number => self.arithmetic(ty, less),
            _ => return self.value(ty, 0),
        };
        self.values.push(value);
        value
    }

    /// `a || b` or `a && b`, as a branch and a phi.
    fn short_circuit(&mut self, depth: u32) -> Value {
        let (ty, is_or) = (self.cx.i1(), self.rng.bool());
        let [other, end] = [(); 2].map(|()| self.b.create_block());
        let (result, first) = (self.b.declare(ty), self.value(ty, depth));
        self.b.set(result, is_or);
        if is_or {
            self.b.cond_br(first, end, other)
        } else {
            self.b.cond_br(first, other, end)
        }
        self.b.switch_to(other);
        let in_scope = self.values.len();
        let second = self.value(ty, depth);
        self.values.truncate(in_scope);
        self.b.set(result, second);
        self.b.br(end);
        self.b.switch_to(end);
        self.b.get(result)
    }

    fn comparison(&mut self, ty: Type, depth: u32) -> Value {
        use {FloatPredicate as F, IntPredicate as I};
        let scalar = self.pick(&self.types[..8]);
        let [a, b] = [self.like(ty, scalar); 2].map(|ty| self.value(ty, depth));
        let int = self.pick(&[
            I::Eq,
            I::Ne,
            I::Ugt,
            I::Uge,
            I::Ult,
            I::Ule,
            I::Sgt,
            I::Sge,
            I::Slt,
            I::Sle,
        ]);
        let float = self.pick(&[F::Oeq, F::One, F::Olt, F::Oge, F::Ueq, F::Une, F::Ugt, F::Ule]);
        if self.cx.int_bits(scalar).is_some() {
            self.b.icmp(int, a, b)
        } else {
            self.b.fcmp(float, a, b)
        }
    }

    fn conversion(&mut self, ty: Type, depth: u32) -> Value {
        let (cx, from, to) = (self.cx, self.pick(&self.types[..8]), self.cx.scalar_type(ty));
        let bits = |ty| cx.number_bits(ty).unwrap();
        let size = bits(to) * cx.vector_len(ty).unwrap_or(1);
        if self.rng.u8(..3) == 0 && size % bits(from) == 0 && size / bits(from) <= 8 {
            let value = self.value(cx.vector(from, size / bits(from)), depth);
            return self.b.bitcast(value, ty);
        }
        let mut value = self.value(self.like(ty, from), depth);
        let op = match (cx.int_bits(from), cx.int_bits(to)) {
            _ if from == to => return value,
            (Some(from), Some(to)) if from > to => CastOp::Trunc,
            (Some(_), Some(_)) => self.pick(&[CastOp::ZExt, CastOp::SExt]),
            (Some(_), None) => self.pick(&[CastOp::UiToFp, CastOp::SiToFp]),
            (None, None) => {
                if bits(from) > bits(to) {
                    CastOp::FpTrunc
                } else {
                    CastOp::FpExt
                }
            }
            (None, Some(_)) => {
                let fits = self.value(ty, depth);
                let fits = self.b.and(fits, self.splat(ty, 127));
                value = self.b.uitofp(fits, self.like(ty, from));
                CastOp::FpToUi
            }
        };
        self.b.cast(op, value, ty)
    }

    fn arithmetic(&mut self, ty: Type, depth: u32) -> Value {
        use BinaryOp::*;
        let (a, mut b) = (self.value(ty, depth), self.value(ty, depth / 2));
        let bits = self.cx.int_bits(self.cx.scalar_type(ty));
        let op = match bits {
            None => self.pick(&[FAdd, FSub, FMul, FDiv]),
            Some(1) => self.pick(&[And, Or, Xor]),
            Some(_) => {
                self.pick(&[Add, Sub, Mul, And, Or, Xor, UDiv, SDiv, URem, SRem, Shl, LShr, AShr])
            }
        };
        if matches!(op, Shl | LShr | AShr | UDiv | SDiv | URem | SRem) {
            b = self.b.and(b, self.splat(ty, u64::from(bits.unwrap()) - 1));
        }
        if matches!(op, UDiv | SDiv | URem | SRem) {
            b = self.b.add(b, self.splat(ty, 1));
        }
        self.b.binary(op, a, b)
    }

    /// Adds a scalar of `value` to the checksum.
    fn observe(&mut self, mut value: Value) {
        let cx = self.cx;
        while let Some(len) = cx.member_count(self.b.type_of(value)) {
            self.values.push(value);
            value = if cx.vector_len(self.b.type_of(value)).is_some() {
                let index = self.index(len);
                self.b.extract_element(value, index)
            } else {
                self.b.extract_value(value, self.rng.u32(..len as u32))
            };
        }
        self.values.push(value);
        if let Some(bits) = cx.float_bits(self.b.type_of(value)) {
            value = self.b.bitcast(value, cx.int(bits));
        }
        if self.b.type_of(value) == cx.i64() {
            let rest = self.b.urem(value, u64::from(u32::MAX));
            value = self.b.trunc(rest, cx.i32());
        } else if self.b.type_of(value) != cx.i32() {
            value = self.b.zext(value, cx.i32());
        }
        let old = self.b.load(self.checksum);
        let scaled = self.b.mul(old, 31u32);
        let new = self.b.add(scaled, value);
        self.b.store(self.checksum, new);
    }

    fn local(&mut self, ty: Type) -> Value {
        let (pointer, first) = (self.b.alloca(ty), self.value(ty, 1));
        self.b.store(pointer, first);
        self.pointers.push(pointer);
        pointer
    }

    fn variable(&mut self, ty: Type) {
        let (variable, first) = (self.b.declare(ty), self.value(ty, 1));
        self.b.set(variable, first);
        self.variables.push(variable);
    }

    fn any_variable(&mut self) -> Variable {
        self.variables[self.rng.usize(..self.variables.len())]
    }

    fn leave(&mut self) {
        let ty = self.b.body().result_type();
        let result = if self.is_last { self.b.load(self.checksum) } else { self.value(ty, 1) };
        self.b.ret(result);
    }

    /// Fills `block` with a scope that most often goes on to `next`.
    fn scope(&mut self, block: Block, next: Block, depth: u32) {
        let (values, pointers, count) = (self.values.len(), self.pointers.len(), self.rng.u32(..4));
        let variables = self.variables.len();
        self.b.switch_to(block);
        self.statements(depth, count);
        match (self.rng.u8(..12), self.exits) {
            (0 | 3, _) if !self.is_last => self.leave(),
            (exit @ (1 | 2), Some(exits)) => self.b.br(exits[usize::from(exit) - 1]),
            _ => self.b.br(next),
        }
        self.values.truncate(values);
        self.pointers.truncate(pointers);
        self.variables.truncate(variables);
    }

    fn statements(&mut self, depth: u32, count: u32) {
        for _ in 0..count {
            let ty = self.pick(self.types);
            match (self.rng.u8(..24), depth.checked_sub(1)) {
                (0, _) => drop(self.local(ty)),
                (kind @ 1..=3, _) => {
                    let (pointer, ty) = if kind == 1 { self.odd_place() } else { self.place() };
                    let value = self.value(ty, 2);
                    let is_shared = self.b.type_of(pointer)
                        == self.cx.pointer_in(self.cx.i32(), AddressSpace::GROUP_SHARED);
                    if is_shared && kind == 2 {
                        _ = self.b.atomic_rmw(AtomicOp::Add, pointer, value)
                    } else {
                        self.b.store(pointer, value)
                    }
                }
                (4..=6, _) => {
                    let pointer = self.place().0;
                    let value = self.b.load(pointer);
                    self.observe(value);
                }
                (7 | 11, _) if !self.callees.is_empty() && self.calls > 0 => self.call(),
                (8 | 9 | 12, Some(less)) => self.branch(less),
                (10 | 13, Some(less)) => self.repeat(less),
                (20 | 21, Some(less)) => self.counted_loop(less),
                (22, _) => self.guarded(),
                (23, Some(_)) => self.memory_statement(),
                (14, _) => self.variable(ty),
                (15 | 16, _) => {
                    let variable = self.any_variable();
                    let value = self.value(variable.ty(), 2);
                    self.b.set(variable, value);
                }
                (17, _) => {
                    let variable = self.any_variable();
                    let value = self.b.get(variable);
                    self.observe(value);
                }
                _ => {
                    let value = self.value(ty, 3);
                    self.observe(value);
                }
            }
        }
    }

    fn call(&mut self) {
        self.calls -= 1;
        let (cx, callee) = (self.cx, self.pick(self.callees));
        let params = cx.type_kind(self.b.module()[callee].ty()).parts().skip(1);
        let arg = |ty| match cx.pointee(ty) {
            Some(pointee) => self.local(pointee),
            None => self.value(ty, 1),
        };
        let args: Vec<_> = params.map(arg).collect();
        let result = self.b.call(callee, &args);
        self.observe(result);
    }

    fn branch(&mut self, depth: u32) {
        let [first, end] = [(); 2].map(|()| self.b.create_block());
        let second = if self.rng.bool() { self.b.create_block() } else { end };
        if self.rng.u8(..4) == 0 {
            let value = self.index(5);
            self.b.switch(value, end, [(0u32, first), (1, second), (3, first)]);
        } else {
            let condition = self.value(self.cx.i1(), 2);
            self.b.cond_br(condition, first, second);
        }
        self.scope(first, end, depth);
        if second != end {
            self.scope(second, end, depth);
        }
        self.b.switch_to(end);
    }

    /// A `for` loop or a `do` loop, which counts in memory or in a phi.
    fn repeat(&mut self, depth: u32) {
        let [header, inside, latch, end] = [(); 4].map(|()| self.b.create_block());
        let (ty, iterations, tests_first) = (self.cx.i8(), self.rng.u8(..4), self.rng.bool());
        let (slot, counter) = (self.rng.bool().then(|| self.b.alloca(ty)), self.b.declare(ty));
        let set = |b: &mut Builder<'_>, value: Value| match slot {
            Some(slot) => b.store(slot, value),
            None => b.set(counter, value),
        };
        set(&mut self.b, self.cx.zero(ty).into());
        self.b.br(header);
        self.b.switch_to(header);
        let count = match slot {
            Some(slot) => self.b.load(slot),
            None => self.b.get(counter),
        };
        let more = self.b.icmp(IntPredicate::Ult, count, iterations);
        self.values.push(count);
        if tests_first {
            self.b.cond_br(more, inside, end)
        } else {
            self.b.br(inside)
        }
        let outer = self.exits.replace([latch, end]);
        self.scope(inside, latch, depth);
        self.exits = outer;
        self.b.switch_to(latch);
        let next = self.b.add(count, 1u8);
        set(&mut self.b, next);
        if tests_first {
            self.b.br(header)
        } else {
            self.b.cond_br(more, header, end)
        }
        self.b.switch_to(end);
    }
}
