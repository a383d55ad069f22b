//! Random function bodies.
//!
//! The entry jumps to a block that stands last and dominates all others, so that any kind of operand can be
//! used before it is defined. Until the order is known, a local is written as its index between two `§`.

use super::values::Type;
use super::{CONVENTIONS, Generator, PARAM_ATTRIBUTES, RESULT_ATTRIBUTES};

const VOID: Type = Type::Keyword("void");
const FAST_MATH: &str = "fast|nnan|ninf|nsz|arcp";

/// The function so far.
#[derive(Default)]
struct Code {
    is_variadic: bool,
    locals: usize,
    /// The values that dominate the current place.
    available: Vec<(usize, Type)>,
    /// The lines of the current block, each with the local that it defines.
    lines: Vec<(Option<usize>, String)>,
}

impl Code {
    fn fresh(&mut self) -> usize {
        self.locals += 1;
        self.locals - 1
    }
}

fn local(index: usize) -> String {
    format!("%§{index}§")
}

impl Generator<'_> {
    /// The names of the parameters, and all that follows the function's head.
    pub(super) fn body(
        &mut self,
        result: &Type,
        params: &[Type],
        is_variadic: bool,
    ) -> (Vec<String>, String) {
        let mut code = Code { is_variadic, ..Code::default() };
        code.available = params.iter().map(|ty| (code.fresh(), ty.clone())).collect();
        let (entry, count) = (code.fresh(), self.rng.usize(1..6));
        let labels: Vec<_> = (0..count).map(|_| code.fresh()).collect();
        let counters: Vec<_> = (0..count).map(|_| code.fresh()).collect();
        let targets = |_| {
            (0..self.rng.usize(0..5) * (count - 1).min(1))
                .map(|_| self.rng.usize(1..count))
                .collect()
        };
        let successors: Vec<Vec<usize>> = (0..count).map(targets).collect();

        let (mut blocks, mut dominating) = (Vec::new(), 0);
        for (block, &label) in labels.iter().enumerate() {
            code.lines.push((Some(label), format!("§{label}§:")));
            let edges = successors
                .iter()
                .enumerate()
                .flat_map(|(from, to)| to.iter().filter(|&&to| to == block).map(move |_| from));
            let inputs: Vec<_> = edges
                .map(|from| format!("[{}, {}]", local(counters[from]), local(labels[from])))
                .collect();
            if !inputs.is_empty() {
                self.emit(&mut code, Type::Int(32), format!("phi i32 {}", inputs.join(", ")));
            }
            let start = self.typed_operand(&code, &Type::Int(32));
            code.lines.push((
                Some(counters[block]),
                format!("{} = add {start}, 1", local(counters[block])),
            ));
            (0..self.rng.usize(0..12)).for_each(|_| self.instruction(&mut code));
            let targets: Vec<_> = successors[block].iter().map(|&to| local(labels[to])).collect();
            let terminator = self.terminator(&code, result, &targets);
            self.emit(&mut code, VOID, terminator);
            blocks.push(std::mem::take(&mut code.lines));
            dominating = if block == 0 { code.available.len() } else { dominating };
            code.available.truncate(dominating);
        }
        blocks.rotate_left(1);
        blocks.insert(
            0,
            vec![
                (Some(entry), format!("§{entry}§:")),
                (None, format!("br label {}", local(labels[0]))),
            ],
        );
        self.name_locals(code.locals, params.len(), &blocks.concat())
    }

    fn name_locals(
        &mut self,
        count: usize,
        params: usize,
        lines: &[(Option<usize>, String)],
    ) -> (Vec<String>, String) {
        let (mut names, mut numbers) = (vec![(String::new(), false); count], 0..);
        for index in (0..params).chain(lines.iter().filter_map(|line| line.0)) {
            names[index] = self
                .name()
                .map_or_else(|| (numbers.next().unwrap().to_string(), false), |name| (name, true));
        }
        let mut text = format!("{} {{\n", self.attachments(" "));
        for (index, line) in lines {
            // A block with no name has no label.
            if line.ends_with("§:") && index.is_some_and(|index| !names[index].1) {
                continue;
            }
            for (position, piece) in line.split('§').enumerate() {
                text += if position % 2 == 0 {
                    piece
                } else {
                    &names[piece.parse::<usize>().unwrap()].0
                };
            }
            text += "\n";
        }
        let param = |(name, is_named): &(String, bool)| {
            if *is_named { format!("%{name}") } else { String::new() }
        };
        (names[..params].iter().map(param).collect(), text + "}")
    }

    fn emit(&mut self, code: &mut Code, ty: Type, text: String) {
        let text = text + &self.location() + &self.attachments(", ");
        let index = (ty != VOID).then(|| code.fresh());
        code.lines.push((
            index,
            index.map_or(text.clone(), |index| format!("{} = {text}", local(index))),
        ));
        code.available.extend(index.map(|index| (index, ty)));
    }

    fn operand(&mut self, code: &Code, ty: &Type) -> String {
        let fitting: Vec<_> = code.available.iter().filter(|value| value.1 == *ty).collect();
        match self.rng.choice(fitting).filter(|_| self.rng.u8(0..4) != 0) {
            Some(value) => local(value.0),
            None => self.constant(ty, 2),
        }
    }

    fn typed_operand(&mut self, code: &Code, ty: &Type) -> String {
        format!("{ty} {}", self.operand(code, ty))
    }

    /// A type for an instruction, which is often that of a value at hand.
    fn operand_type(&mut self, code: &Code) -> Type {
        let at_hand = self.rng.choice(&code.available).filter(|_| self.rng.bool());
        at_hand.map_or_else(|| self.data_type(2), |value| value.1.clone())
    }

    fn terminator(&mut self, code: &Code, result: &Type, targets: &[String]) -> String {
        match targets {
            [] if self.rng.u8(0..4) == 0 => "unreachable".into(),
            [] if *result == VOID => "ret void".into(),
            [] => format!("ret {}", self.typed_operand(code, result)),
            [target] if self.rng.u8(0..4) != 0 => format!("br label {target}"),
            [first, second] => format!(
                "br {}, label {first}, label {second}",
                self.typed_operand(code, &Type::Int(1))
            ),
            [default, rest @ ..] => {
                let ty = Type::Int(self.rng.choice([8, 32, 65]).unwrap());
                let cases = rest
                    .iter()
                    .zip(-1..)
                    .map(|(target, case)| format!(" {ty} {case}, label {target}"));
                format!(
                    "switch {}, label {default} [{}]",
                    self.typed_operand(code, &ty),
                    cases.collect::<String>()
                )
            }
        }
    }

    fn instruction(&mut self, code: &mut Code) {
        let (ty, text) = match self.rng.u8(0..7) {
            0 | 1 => self.arithmetic(code),
            2 => self.cast(code),
            3 => self.composite(code),
            4 | 5 => self.memory(code),
            _ => self.call(code),
        };
        self.emit(code, ty, text);
    }

    fn arithmetic(&mut self, code: &Code) -> (Type, String) {
        let lanes = self.rng.usize(0..8).saturating_sub(4);
        let (int, float, truth) = (
            self.int_type().lanes(lanes),
            self.float_type().lanes(lanes),
            Type::Int(1).lanes(lanes),
        );
        let (head, ty, result) = match self.rng.u8(0..7) {
            0 => (
                format!("{} {}", self.choose("add|sub|mul|shl"), self.choose("|nuw|nsw|nsw nuw")),
                &int,
                &int,
            ),
            1 => (
                format!("{} {}", self.choose("udiv|sdiv|lshr|ashr"), self.maybe("exact")),
                &int,
                &int,
            ),
            2 => (self.choose("urem|srem|and|or|xor").into(), &int, &int),
            3 => (
                format!("{} {}", self.choose("fadd|fsub|fmul|fdiv|frem"), self.some(FAST_MATH)),
                &float,
                &float,
            ),
            4 => (
                format!("icmp {}", self.choose("eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle")),
                &int,
                &truth,
            ),
            5 => {
                let predicate = self
                    .choose("false|oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une|true");
                (format!("fcmp {} {predicate}", self.some(FAST_MATH)), &float, &truth)
            }
            _ => {
                let ty = if lanes == 0 { self.operand_type(code) } else { float };
                let operands = [&truth, &ty, &ty].map(|ty| self.typed_operand(code, ty));
                return (ty, format!("select {}", operands.join(", ")));
            }
        };
        (
            result.clone(),
            format!("{head} {}, {}", self.typed_operand(code, ty), self.operand(code, ty)),
        )
    }

    fn cast(&mut self, code: &Code) -> (Type, String) {
        let (int, float, pointee) = (self.int_type(), self.float_type(), self.data_type(1));
        let casts = [
            ("trunc", Type::Int(64), Type::Int(13)),
            (self.choose("zext|sext"), Type::Int(1), Type::Int(32)),
            (self.choose("fptoui|fptosi"), float.clone(), int.clone()),
            (self.choose("uitofp|sitofp"), int.clone(), float),
            ("fptrunc", Type::Float(64), Type::Float(32)),
            ("fpext", Type::Float(16), Type::Float(32)),
            ("ptrtoint", pointee.clone().pointer(0), int.clone()),
            ("inttoptr", int.clone(), pointee.clone().pointer(3)),
            ("bitcast", Type::Float(32), Type::Int(32)),
            ("bitcast", pointee.clone().pointer(0), int.pointer(0)),
            ("addrspacecast", pointee.clone().pointer(3), pointee.pointer(0)),
        ];
        let ((op, from, to), lanes) =
            (self.rng.choice(casts).unwrap(), self.rng.usize(0..8).saturating_sub(5));
        let to = to.lanes(lanes);
        (to.clone(), format!("{op} {} to {to}", self.typed_operand(code, &from.lanes(lanes))))
    }

    fn composite(&mut self, code: &Code) -> (Type, String) {
        let whole = self.operand_type(code);
        let (mut member, mut path) = (whole.clone(), String::new());
        while !matches!(member, Type::Vector(..))
            && let Some((index, inner)) =
                self.rng.choice(self.members(&member).into_iter().enumerate())
        {
            (member, path) = (inner, format!("{path}, {index}"));
        }
        let (element, index) = (self.data_type(0), self.int_type());
        let vector = element.clone().lanes(2);
        let [a, b, value, first, second, lane, index] =
            [&whole, &member, &whole.clone().pointer(3), &vector, &vector, &element, &index]
                .map(|ty| self.typed_operand(code, ty));
        match self.rng.u8(0..6) {
            0 | 1 if !path.is_empty() => (member, format!("extractvalue {a}{path}")),
            2 | 3 if !path.is_empty() => (whole, format!("insertvalue {a}, {b}{path}")),
            0 => (element, format!("extractelement {first}, {index}")),
            1 => (vector, format!("insertelement {first}, {lane}, {index}")),
            2 => (
                element.lanes(3),
                format!("shufflevector {first}, {second}, <3 x i32> <i32 3, i32 undef, i32 0>"),
            ),
            _ => {
                let (in_bounds, path) = (self.choose("|inbounds"), path.replace(", ", ", i32 "));
                (
                    member.pointer(3),
                    format!("getelementptr {in_bounds} {whole}, {value}, {index}{path}"),
                )
            }
        }
    }

    fn memory(&mut self, code: &Code) -> (Type, String) {
        let (ty, int) = (self.operand_type(code), Type::Int(8 << self.rng.u8(0..4)));
        let [value, pointer, number, other, shared] =
            [&ty, &ty.clone().pointer(0), &int, &int, &int.clone().pointer(3)]
                .map(|ty| self.typed_operand(code, ty));
        let (volatile, scope, align) =
            (self.maybe("volatile"), self.maybe("singlethread"), self.alignment(", "));
        match self.rng.u8(0..9) {
            0 => (ty.clone().pointer(0), format!("alloca {ty}{align}")),
            1 => (ty.clone().pointer(0), format!("alloca {ty}, {number}{align}")),
            2 => (ty.clone(), format!("load {volatile} {ty}, {pointer}{align}")),
            3 => (VOID, format!("store {volatile} {value}, {pointer}{align}")),
            4 => {
                let ordering = self.choose("unordered|monotonic|acquire|seq_cst");
                (
                    int.clone(),
                    format!("load atomic {volatile} {int}, {shared} {scope} {ordering}, align 8"),
                )
            }
            5 => {
                let ordering = self.choose("unordered|monotonic|release|seq_cst");
                (
                    VOID,
                    format!(
                        "store atomic {volatile} {number}, {shared} {scope} {ordering}, align 8"
                    ),
                )
            }
            6 => {
                let (weak, orderings) = (
                    self.maybe("weak"),
                    self.choose("seq_cst seq_cst|acq_rel acquire|release monotonic"),
                );
                let result = Type::Literal(vec![int, Type::Int(1)], false);
                (
                    result,
                    format!(
                        "cmpxchg {weak} {volatile} {shared}, {number}, {other} {scope} {orderings}"
                    ),
                )
            }
            7 => {
                let op = self.choose("xchg|add|sub|and|nand|or|xor|max|min|umax|umin");
                let ordering = self.choose("monotonic|acquire|release|acq_rel|seq_cst");
                (int, format!("atomicrmw {volatile} {op} {shared}, {number} {scope} {ordering}"))
            }
            _ => {
                (VOID, format!("fence {scope} {}", self.choose("acquire|release|acq_rel|seq_cst")))
            }
        }
    }

    fn call(&mut self, code: &Code) -> (Type, String) {
        let (callee, Type::Pointer(ty, _)) = self.any_global() else { unreachable!() };
        let Type::Function(result, mut params, variadic) = (*ty).clone() else {
            let wrapped = self.operand_type(code);
            let (first, second) = (self.typed_operand(code, &wrapped), self.metadata_argument());
            return (VOID, format!("call void @llvm.note(metadata {first}, metadata {second})"));
        };
        params.extend(variadic.then(|| self.data_type(1)));
        let args = params
            .iter()
            .map(|ty| format!("{ty} {} {}", self.some(PARAM_ATTRIBUTES), self.operand(code, ty)));
        let args = args.collect::<Vec<_>>().join(", ");
        // In a function that takes more arguments, LLVM wants a `musttail` call to pass those on.
        let tail = self.choose(if code.is_variadic { "|tail" } else { "||tail|musttail" });
        let (convention, attributes) = (self.choose(CONVENTIONS), self.some(RESULT_ATTRIBUTES));
        let stated = if variadic || self.rng.u8(0..8) == 0 { &ty } else { &result };
        let whole = self.function_attributes() + self.maybe(" builtin");
        let text =
            format!("{tail} call {convention} {attributes} {stated} {callee}({args}) {whole}");
        (*result, text)
    }
}
