//! Runs a function by LLVM's rules, and panics at whatever they leave undefined.

use std::collections::HashMap;

use dxil_ir::{
    BinaryOp, Body, CastOp, Constant, ConstantKind, Context, Function, GlobalVariable, InstKind,
    Module, Type, Value, ValueKind, f16,
};

#[derive(Clone, Debug, PartialEq)]
enum Datum {
    Undef,
    Bits(u64),
    List(Vec<Datum>),
    /// An object, and the path to a member.
    Pointer(usize, Vec<usize>),
}

impl Datum {
    fn bits(&self) -> u64 {
        if let Self::Bits(bits) = self { *bits } else { panic!("{self:?} is read as a number") }
    }

    fn lanes(self) -> Vec<Self> {
        if let Self::List(lanes) = self { lanes } else { vec![self] }
    }

    fn at(&mut self, path: impl IntoIterator<Item = usize>) -> &mut Self {
        path.into_iter().fold(self, |outer, index| match outer {
            Self::List(members) => &mut members[index],
            other => panic!("{other:?} has no members"),
        })
    }
}

pub(super) fn run(cx: &Context, module: &Module, function: Function, args: &[u32]) -> u64 {
    let mut machine = Machine { cx, module, memory: Vec::new(), variables: HashMap::new() };
    let args: Vec<_> = args.iter().map(|&arg| Datum::Bits(arg.into())).collect();
    machine.call(function, &args).bits()
}

struct Machine<'a> {
    cx: &'a Context,
    module: &'a Module,
    memory: Vec<Datum>,
    variables: HashMap<GlobalVariable, usize>,
}

struct Frame<'a> {
    body: &'a Body,
    values: HashMap<Value, Datum>,
}

fn signed(bits: u64, width: u32) -> i128 {
    i128::from(bits) - (i128::from(bits >> (width - 1)) << width)
}

fn wrap(number: i128, width: u32) -> u64 {
    number.rem_euclid(1 << width) as u64
}

fn to_float(bits: u64, width: u32) -> f64 {
    match width {
        16 => f16::from_bits(bits as u16).to_f64(),
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Which NaN an operation gives is not defined, so all give one.
fn from_float(number: f64, width: u32) -> u64 {
    let number = if number.is_nan() { f64::NAN } else { number };
    match width {
        16 => f16::from_f32(number as f32).to_bits().into(),
        32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

fn binary(op: BinaryOp, a: u64, b: u64, width: u32) -> u64 {
    let (x, y) = (signed(a, width), signed(b, width));
    let float = |apply: fn(f64, f64) -> f64| {
        from_float(apply(to_float(a, width), to_float(b, width)), width)
    };
    let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
    assert!(!is_shift || b < width.into(), "a shift by {b}");
    match op {
        BinaryOp::Add => wrap(x + y, width),
        BinaryOp::Sub => wrap(x - y, width),
        BinaryOp::Mul => wrap(x * y, width),
        BinaryOp::UDiv => a / b,
        BinaryOp::URem => a % b,
        BinaryOp::SDiv => wrap(x / y, width),
        BinaryOp::SRem => wrap(x % y, width),
        BinaryOp::Shl => wrap(x << b, width),
        BinaryOp::LShr => a >> b,
        BinaryOp::AShr => wrap(x >> b, width),
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::FAdd => float(|x, y| x + y),
        BinaryOp::FSub => float(|x, y| x - y),
        BinaryOp::FMul => float(|x, y| x * y),
        BinaryOp::FDiv => float(|x, y| x / y),
        _ => float(|x, y| x % y),
    }
}

fn cast(op: CastOp, bits: u64, from: u32, to: u32) -> u64 {
    let from_int = |number: i128| {
        if to == 32 { (number as f32).to_bits().into() } else { from_float(number as f64, to) }
    };
    match op {
        CastOp::Trunc | CastOp::ZExt => wrap(bits.into(), to),
        CastOp::SExt => wrap(signed(bits, from), to),
        CastOp::UiToFp => from_int(bits.into()),
        CastOp::SiToFp => from_int(signed(bits, from)),
        CastOp::FpToUi | CastOp::FpToSi => wrap(to_float(bits, from) as i128, to),
        _ => from_float(to_float(bits, from), to),
    }
}

/// Goes by the last two letters of a predicate.
fn compare<T: PartialOrd>(predicate: &str, a: T, b: T) -> bool {
    match &predicate[predicate.len() - 2..] {
        "eq" => a == b,
        "ne" => a != b,
        "gt" => a > b,
        "ge" => a >= b,
        "lt" => a < b,
        "le" => a <= b,
        _ => panic!("`{predicate}` is not interpreted"),
    }
}

impl Machine<'_> {
    fn width(&self, ty: Type) -> u32 {
        let scalar = self.cx.scalar_type(ty);
        self.cx.int_bits(scalar).or(self.cx.float_bits(scalar)).unwrap_or(0)
    }

    fn constant(&mut self, constant: Constant) -> Datum {
        let cx = self.cx;
        if let Some(count) = cx.member_count(cx.constant_type(constant)) {
            let members =
                (0..count).map(|at| self.constant(cx.constant_member(constant, at).unwrap()));
            return Datum::List(members.collect());
        }
        match cx.constant_kind(constant) {
            ConstantKind::Int(bits) | ConstantKind::Float(bits) => Datum::Bits(bits),
            ConstantKind::Variable(variable) => {
                if !self.variables.contains_key(&variable) {
                    let def = &self.module[variable];
                    let object = self.allocate(def.initializer.unwrap_or(cx.undef(def.ty())));
                    self.variables.insert(variable, object);
                }
                Datum::Pointer(self.variables[&variable], Vec::new())
            }
            kind @ ConstantKind::Expr(_) => {
                address(kind.parts().map(|part| self.constant(part)).collect())
            }
            _ => Datum::Undef,
        }
    }

    fn allocate(&mut self, first: Constant) -> usize {
        let first = self.constant(first);
        self.memory.push(first);
        self.memory.len() - 1
    }

    fn get(&mut self, frame: &Frame<'_>, value: Value) -> Datum {
        match value.kind() {
            ValueKind::Constant(constant) => self.constant(constant),
            _ => frame.values[&value].clone(),
        }
    }

    fn cell(&mut self, pointer: &Datum) -> &mut Datum {
        let Datum::Pointer(object, path) = pointer else { panic!("{pointer:?} is no pointer") };
        self.memory[*object].at(path.iter().copied())
    }

    fn call(&mut self, function: Function, args: &[Datum]) -> Datum {
        let body = self.module.body(function).unwrap();
        let mut frame = Frame { body, values: body.params().zip(args.iter().cloned()).collect() };
        let mut block = body.entry();
        loop {
            let terminator = body.terminator(block).unwrap();
            for inst in
                body.insts(block).skip(body.phis(block).count()).filter(|&inst| inst != terminator)
            {
                let operands =
                    body.operands(inst).iter().map(|&operand| self.get(&frame, operand)).collect();
                let result = self.execute(&frame, inst, operands);
                frame.values.insert(inst.into(), result);
            }
            let next = match body.kind(terminator) {
                InstKind::Return { value, .. } => {
                    return value.map_or(Datum::Undef, |value| self.get(&frame, value));
                }
                InstKind::Jump { target, .. } => target,
                InstKind::Branch { condition, if_true, if_false, .. } => {
                    if self.get(&frame, condition).bits() == 1 { if_true } else { if_false }
                }
                InstKind::Switch { value, default, cases, targets, .. } => {
                    let value = self.get(&frame, value).bits();
                    cases
                        .iter()
                        .position(|&case| self.cx.as_uint(case) == Some(value))
                        .map_or(default, |at| targets[at])
                }
                other => panic!("{other:?} is reached"),
            };
            let input = |phi| {
                let position =
                    body.block_operands(phi).iter().position(|&from| from == block).unwrap();
                (Value::from(phi), self.get(&frame, body.operands(phi)[position]))
            };
            let inputs: Vec<_> = body.phis(next).map(input).collect();
            frame.values.extend(inputs);
            block = next;
        }
    }

    fn execute(
        &mut self,
        frame: &Frame<'_>,
        inst: dxil_ir::Inst,
        mut operands: Vec<Datum>,
    ) -> Datum {
        let (cx, body) = (self.cx, frame.body);
        let ty = body.inst_type(inst);
        let (from, to) = (self.width(body.value_type(cx, body.operands(inst)[0])), self.width(ty));
        let shaped = |mut lanes: Vec<Datum>| {
            if cx.vector_len(ty).is_some() { Datum::List(lanes) } else { lanes.remove(0) }
        };
        let lanewise = |apply: &dyn Fn(u64, u64) -> u64| {
            let pairs = operands[0]
                .clone()
                .lanes()
                .into_iter()
                .zip(operands.last().unwrap().clone().lanes());
            shaped(pairs.map(|(a, b)| Datum::Bits(apply(a.bits(), b.bits()))).collect())
        };
        let steps =
            |indices: &[u32]| indices.iter().map(|&index| index as usize).collect::<Vec<_>>();
        match body.kind(inst) {
            InstKind::Binary { op, .. } => lanewise(&|a, b| binary(op, a, b, from)),
            InstKind::Cast { op: CastOp::Bitcast, .. } => {
                let lanes = operands.remove(0).lanes();
                let bits: Vec<u64> = lanes
                    .iter()
                    .flat_map(|lane| (0..from).map(|at| lane.bits() >> at & 1))
                    .collect();
                let join = |bits: &[u64]| {
                    Datum::Bits(bits.iter().rev().fold(0, |high, bit| high << 1 | bit))
                };
                shaped(bits.chunks(to as usize).map(join).collect())
            }
            InstKind::Cast { op, .. } => lanewise(&|a, _| cast(op, a, from, to)),
            InstKind::ICmp { predicate, .. } => lanewise(&|a, b| match predicate.keyword() {
                name if name.starts_with('s') => {
                    compare(name, signed(a, from), signed(b, from)).into()
                }
                name => compare(name, a, b).into(),
            }),
            InstKind::FCmp { predicate, .. } => lanewise(&|a, b| {
                let (name, a, b) = (predicate.keyword(), to_float(a, from), to_float(b, from));
                if a.is_nan() || b.is_nan() { name.starts_with('u') } else { compare(name, a, b) }
                    .into()
            }),
            InstKind::Select { .. } => match operands.remove(0) {
                Datum::List(conditions) => {
                    let pick = |(at, condition): (usize, &Datum)| {
                        operands[1 - condition.bits() as usize].at([at]).clone()
                    };
                    Datum::List(conditions.iter().enumerate().map(pick).collect())
                }
                condition => operands.remove(1 - condition.bits() as usize),
            },
            InstKind::ExtractElement { .. } => {
                operands.remove(0).at([operands[0].bits() as usize]).clone()
            }
            InstKind::ExtractValue { indices, .. } => operands[0].at(steps(indices)).clone(),
            InstKind::InsertElement { .. } => {
                let mut whole = operands.remove(0);
                *whole.at([operands[1].bits() as usize]) = operands[0].clone();
                whole
            }
            InstKind::InsertValue { indices, .. } => {
                *operands[0].at(steps(indices)) = operands[1].clone();
                operands.remove(0)
            }
            InstKind::ShuffleVector { .. } => {
                let lanes = [operands.remove(0).lanes(), operands.remove(0).lanes()].concat();
                shaped(
                    operands
                        .remove(0)
                        .lanes()
                        .iter()
                        .map(|pick| lanes[pick.bits() as usize].clone())
                        .collect(),
                )
            }
            InstKind::Alloca { ty, .. } => Datum::Pointer(self.allocate(cx.undef(ty)), Vec::new()),
            InstKind::GetElementPtr { .. } => address(operands),
            InstKind::Load { .. } => self.cell(&operands[0]).clone(),
            InstKind::Store { .. } => {
                std::mem::replace(self.cell(&operands[1]), operands[0].clone())
            }
            InstKind::AtomicRmw { .. } => {
                let old = self.cell(&operands[0]).bits();
                *self.cell(&operands[0]) =
                    Datum::Bits(binary(BinaryOp::Add, old, operands[1].bits(), to));
                Datum::Bits(old)
            }
            InstKind::Call { callee, .. } => self.call(cx.as_function(callee).unwrap(), &operands),
            other => panic!("{other:?} is not interpreted"),
        }
    }
}

fn address(operands: Vec<Datum>) -> Datum {
    let [Datum::Pointer(object, path), first, rest @ ..] = &operands[..] else {
        panic!("{operands:?} make no address")
    };
    let mut path = path.clone();
    if first.bits() != 0 {
        *path.last_mut().unwrap() += first.bits() as usize;
    }
    path.extend(rest.iter().map(|index| index.bits() as usize));
    Datum::Pointer(*object, path)
}
