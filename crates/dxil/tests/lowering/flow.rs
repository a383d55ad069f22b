//! Structured control flow.

use dxil::ir::{Builder, Context, IntPredicate, Value, Variable};
use dxil::lower::{Hint, LowerExt, Sign};
use dxil::ops::{BuilderExt, SignedOpKind, WaveOpKind};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};

use crate::{Kind, combinations, run};

/// A statement on one number, whose bits the conditions test.
#[derive(Debug)]
enum Statement {
    Mix(u32),
    If(u32, Vec<Statement>, Option<Vec<Statement>>),
    /// Three iterations, with a step of the number in the continuing part.
    For(Vec<Statement>),
    /// On the number modulo 4. A case with no value is the default.
    Switch(Vec<(Option<u32>, Vec<Statement>)>),
    BreakIf(u32),
    Break,
    Continue,
    Return,
}

struct Random(u32);

impl Random {
    fn below(&mut self, end: u32) -> u32 {
        self.0 = self.0.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (self.0 >> 16) % end
    }

    fn block(&mut self, depth: u32, [may_break, may_continue]: [bool; 2]) -> Vec<Statement> {
        let mut statements = Vec::new();
        for _ in 0..self.below(5) {
            let inner = |this: &mut Self, may| this.block(depth + 1, may);
            statements.push(match self.below(12) {
                0..3 if depth < 4 => {
                    let (bit, may, has_else) =
                        (1 << self.below(6), [may_break, may_continue], self.below(2) == 0);
                    Statement::If(bit, inner(self, may), has_else.then(|| inner(self, may)))
                }
                3 | 4 if depth < 4 => Statement::For(inner(self, [true; 2])),
                5 if depth < 4 => {
                    let values =
                        [Some(2), None, Some(0), Some(3)].into_iter().skip(self.below(4) as usize);
                    Statement::Switch(
                        values.map(|value| (value, inner(self, [true, may_continue]))).collect(),
                    )
                }
                6 if may_break => Statement::Break,
                7 if may_break => Statement::BreakIf(1 << self.below(6)),
                8 if may_continue => Statement::Continue,
                9 if depth > 1 => Statement::Return,
                _ => Statement::Mix(self.below(100)),
            });
        }
        statements
    }
}

/// Gives the jump that ended the statements.
fn interpret<'a>(statements: &'a [Statement], x: &mut u32) -> Result<(), &'a Statement> {
    for statement in statements {
        match statement {
            Statement::Mix(amount) => *x = x.wrapping_mul(3).wrapping_add(*amount),
            Statement::If(bit, yes, no) => {
                interpret(if *x & bit != 0 { yes } else { no.as_deref().unwrap_or_default() }, x)?
            }
            Statement::For(body) => {
                for i in 0..3 {
                    match interpret(body, x) {
                        Err(Statement::Break) => break,
                        Err(jump @ Statement::Return) => return Err(jump),
                        _ => *x = x.wrapping_add(i),
                    }
                }
            }
            Statement::Switch(cases) => {
                let find = |value| cases.iter().position(|case| case.0 == value);
                let first = find(Some(*x % 4)).or(find(None)).unwrap_or(cases.len());
                match cases[first..].iter().try_for_each(|case| interpret(&case.1, x)) {
                    Err(Statement::Break) => {}
                    outcome => outcome?,
                }
            }
            Statement::BreakIf(bit) if *x & bit != 0 => return Err(&Statement::Break),
            Statement::BreakIf(_) => {}
            jump => return Err(jump),
        }
    }
    Ok(())
}

fn lower(b: &mut Builder<'_>, statements: &[Statement], x: Variable, has_waves: bool) {
    let has_bit = |b: &mut Builder<'_>, value: Value, bit: u32| {
        let masked = b.and(value, bit);
        b.icmp(IntPredicate::Ne, masked, 0u32)
    };
    for statement in statements {
        let now = b.get(x);
        match statement {
            Statement::Mix(amount) => {
                let amount =
                    if has_waves { b.dx().wave_read_lane_first(*amount) } else { b.value(*amount) };
                let mixed = b.dx().umad(now, 3u32, amount);
                b.set(x, mixed);
            }
            Statement::If(bit, yes, no) => {
                let condition = has_bit(b, now, *bit);
                b.flow().begin_if(condition);
                lower(b, yes, x, has_waves);
                if let Some(no) = no {
                    b.flow().begin_else();
                    lower(b, no, x, has_waves);
                }
                b.flow().end_if();
            }
            Statement::For(body) => {
                let i = b.flow().begin_for(Sign::Unsigned, 0u32, 3u32);
                lower(b, body, x, has_waves);
                b.flow().begin_continuing();
                let now = b.get(x);
                let stepped = b.add(now, i);
                b.set(x, stepped);
                b.flow().end_loop();
            }
            Statement::Switch(cases) => {
                let selector = b.and(now, 3u32);
                b.flow().begin_switch(selector);
                for (value, body) in cases {
                    match value {
                        Some(value) => b.flow().begin_case(*value),
                        None => b.flow().begin_default(),
                    }
                    lower(b, body, x, has_waves);
                }
                b.flow().end_switch();
            }
            Statement::BreakIf(bit) => {
                let condition = has_bit(b, now, *bit);
                b.flow().break_if(condition);
            }
            Statement::Break => b.flow().break_(),
            Statement::Continue => b.flow().continue_(),
            Statement::Return => b.flow().ret(now),
        }
    }
}

#[test]
fn random_programs_do_what_an_interpreter_does() {
    let rows = combinations(&Vec::from_iter(0..32), 1);
    for seed in 0..240 {
        let program = Random(seed * 7919).block(0, [false; 2]);
        let body = |b: &mut Builder<'_>, first: Value| {
            let x = b.declare(b.context().i32());
            b.set(x, first);
            lower(b, &program, x, seed % 3 == 0);
            let last = b.get(x);
            b.flow().ret(last);
        };
        let results = run(&[Kind::Int(32)], &rows, &|b, operands| {
            let cx = b.context();
            if seed % 2 == 0 {
                b.flow().begin_body(cx.i32());
                body(b, operands[0]);
                return b.flow().end_body().unwrap();
            }
            let function =
                b.module_mut().add_function(cx, "f", cx.function_type(cx.i32(), &[cx.i32()]));
            let mut callee = Builder::new(cx, b.module_mut(), function);
            let first = callee.param(0);
            body(&mut callee, first);
            callee.finish().unwrap();
            b.call(function, operands)
        });
        for (row, result) in rows.iter().cycle().zip(results.concat()) {
            let mut x = row[0] as u32;
            let _ = interpret(&program, &mut x);
            assert_eq!(result, [u64::from(x)], "seed {seed}: {program:?}");
        }
    }
}

#[test]
fn a_wave_op_before_a_break_sees_only_the_lanes_of_its_iteration() {
    for is_in_callee in [false, true] {
        let rows = combinations(&[0, 1, 1, 2], 1);
        let results = run(&[Kind::Int(32)], &rows, &|b, x| {
            let cx = b.context();
            let count_lanes = |b: &mut Builder<'_>| {
                b.dx().wave_active_op(1u32, WaveOpKind::SUM, SignedOpKind::UNSIGNED)
            };
            let function =
                b.module_mut().add_function(cx, "count", cx.function_type(cx.i32(), &[]));
            let mut callee = Builder::new(cx, b.module_mut(), function);
            let count = count_lanes(&mut callee);
            callee.flow().ret(count);
            callee.finish().unwrap();

            let result = b.declare(cx.i32());
            let i = b.flow().begin_for(Sign::Unsigned, 0u32, 1000u32);
            let is_due = b.icmp(IntPredicate::Eq, i, x[0]);
            b.flow().begin_if(is_due);
            let count = if is_in_callee { b.call(function, &[]) } else { count_lanes(b) };
            b.set(result, count);
            b.flow().break_();
            b.flow().end_if();
            b.flow().end_loop();
            assert!(b.module().variable_named("dx.break.cond").is_some());
            b.get(result)
        });
        assert_eq!(results.map(|it| it.concat()), [[1, 2, 2, 1]; 2]);
    }
}

#[test]
fn hints_are_spelled_as_dxc_spells_them() {
    let (cx, mut shader) = (Context::new(), Shader::new(ShaderModel::V6_0));
    let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    let mut b = shader.define(&cx, main);
    let id = b.dx().thread_id(0u32);
    let is_first = b.icmp(IntPredicate::Eq, id, 0u32);
    b.flow().hint(Hint::DontUnroll).begin_for(Sign::Signed, 0, id);
    b.flow().hint(Hint::Branch).begin_if(is_first);
    b.flow().hint(Hint::Flatten).begin_switch(id);
    b.flow().begin_case(1);
    b.flow().end_switch();
    b.flow().end_if();
    b.flow().end_loop();
    b.flow().ret_void();
    b.finish().unwrap();
    let text =
        dxil::disassemble(&dxil::emit(&cx, shader, &EmitOptions::default()).unwrap()).unwrap();
    for wanted in [
        r#", !"dx.controlflow.hints", i32 1}"#,
        r#", !"dx.controlflow.hints", i32 2}"#,
        "!llvm.loop",
        r#"!{!"llvm.loop.unroll.disable"}"#,
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
}
