//! Writes random WGSL compute shaders that are nearly all control flow, and works out their results.
//!
//! They have the shapes that a translator to SPIR-V finds hard, and that a program with much arithmetic
//! seldom has: jumps out of nested loops and switches, empty arms, and blocks that do nothing but branch.
//! Each piece of code is made as text and as a closure that does the same.

use std::ops::ControlFlow::{self, Break, Continue};
use std::rc::Rc;

use harness::suite::{Rng, pick};

const THREADS: u32 = 8;
const INPUTS: usize = 16;
const MAX_DEPTH: usize = 5;

const PRELUDE: &str = "\
@group(0) @binding(0) var<storage> inputs: array<u32, 16>;
@group(0) @binding(2) var<storage, read_write> results: array<u32>;
var<private> trace: u32;
";

/// The places where a thread hashes its path. The first needs phis, and the second none.
const HASHES: [&str; 2] = ["trace", "results[id]"];

struct Thread {
    id: u32,
    inputs: [u32; INPUTS],
    hashes: [u32; 2],
    counters: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Jump {
    Break,
    Continue,
    Return(u32),
}

#[derive(Clone)]
struct Code<T> {
    text: String,
    run: Rc<dyn Fn(&mut Thread) -> T>,
}

type Statement = Code<ControlFlow<Jump>>;

fn code<T>(text: impl Into<String>, run: impl Fn(&mut Thread) -> T + 'static) -> Code<T> {
    Code { text: text.into(), run: Rc::new(run) }
}

fn sequence(statements: Vec<Statement>) -> Statement {
    let text = String::from_iter(statements.iter().map(|it| it.text.as_str()));
    code(text, move |thread| statements.iter().try_for_each(|it| (it.run)(thread)))
}

fn branch(condition: Code<bool>, yes: Statement, no: Statement) -> Statement {
    let otherwise = if no.text.is_empty() { "" } else { "} else {\n" };
    let text = format!("if {} {{\n{}{otherwise}{}}}\n", condition.text, yes.text, no.text);
    code(
        text,
        move |thread| if (condition.run)(thread) { (yes.run)(thread) } else { (no.run)(thread) },
    )
}

/// The context of a statement.
#[derive(Clone, Copy, Default)]
struct Scope {
    depth: usize,
    /// The number of the innermost loop's counter.
    counter: Option<usize>,
    can_break: bool,
    can_continue: bool,
    /// How the function returns, except in a `continuing` block. `#` stands for its result.
    exit: Option<&'static str>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    /// Positions in [`HASHES`].
    hashes: &'static [usize],
    has_subgroup_ops: bool,
    /// A call of each function so far.
    helpers: Vec<Code<u32>>,
    counters: usize,
    /// How many more statements this function may have.
    budget: usize,
}

/// A program as a case, which states its results.
pub(super) fn program(rng: &mut Rng) -> String {
    let inputs = [(); INPUTS].map(|()| rng.u32(..));
    let (hashes, has_subgroup_ops) = (pick(rng, &[&[0][..], &[1], &[0, 1]]), rng.u8(..4) == 0);
    let mut generator =
        Generator { rng, hashes, has_subgroup_ops, helpers: Vec::new(), counters: 0, budget: 0 };
    let mut text = PRELUDE.to_owned();
    for number in 0..generator.rng.usize(..3) {
        let body = generator.function(8, "return #u;");
        text += &format!("fn helper{number}(id: u32) -> u32 {{\n{}}}\n", body.text);
        generator.helpers.push(Code { text: format!("helper{number}(id)"), run: body.run });
    }
    let exit = if hashes == [1] { "return;" } else { "results[id] ^= trace; return;" };
    let main = generator.function(16, exit);
    let results = (0..THREADS).map(|id| {
        let mut thread =
            Thread { id, inputs, hashes: [0; 2], counters: vec![0; generator.counters] };
        (main.run)(&mut thread);
        (thread.hashes[0] ^ thread.hashes[1]).to_string()
    });
    format!(
        "// in inputs: {}\n// in results: 0*{THREADS}\n// out results: {}\n{text}\
        @compute @workgroup_size({THREADS}) fn main(@builtin(local_invocation_index) id: u32) {{\n{}}}\n",
        inputs.map(|word| word.to_string()).join(" "),
        Vec::from_iter(results).join(" "),
        main.text
    )
}

impl Generator<'_> {
    /// A number below `bound` that differs between threads, and mostly between iterations.
    fn number(&mut self, scope: Scope, bound: u32) -> Code<u32> {
        let counter = scope.counter.filter(|_| self.rng.u8(..4) > 0);
        let (start, shift) = (self.rng.u32(..16), self.rng.u32(..28));
        let step = counter.map(|counter| format!("i{counter} * 3u + ")).unwrap_or_default();
        code(
            format!("(inputs[({step}id + {start}u) & 15u] >> {shift}u) % {bound}u"),
            move |thread| {
                let index = counter.map_or(0, |it| thread.counters[it] * 3) + thread.id + start;
                (thread.inputs[index as usize % INPUTS] >> shift) % bound
            },
        )
    }

    fn condition(&mut self, scope: Scope) -> Code<bool> {
        let [Code { text: a, run: first }, Code { text: b, run: second }] =
            [(); 2].map(|()| self.number(scope, 3));
        match self.rng.u8(..10) {
            0 => {
                code(format!("{a} == 0u || {b} == 0u"), move |it| first(it) == 0 || second(it) == 0)
            }
            1 => {
                code(format!("{a} != 0u && {b} != 0u"), move |it| first(it) != 0 && second(it) != 0)
            }
            2 | 3 => code(format!("!({a} == 0u)"), move |it| first(it) != 0),
            _ => code(format!("{a} == 0u"), move |it| first(it) == 0),
        }
    }

    fn function(&mut self, budget: usize, exit: &'static str) -> Code<u32> {
        let (mut statements, scope) = (Vec::new(), Scope { exit: Some(exit), ..Scope::default() });
        self.budget = self.rng.usize(budget / 4..=budget);
        while self.budget > 0 {
            statements.push(self.statement(scope));
        }
        statements.push(self.jump(scope));
        let Code { text, run } = sequence(statements);
        code(text, move |thread| match run(thread) {
            Break(Jump::Return(result)) => result,
            _ => unreachable!("a function ends in `return`"),
        })
    }

    /// The body of a block, which may be empty, and ends in a jump one time in `odds`.
    fn block(&mut self, scope: Scope, odds: u8) -> Statement {
        let (count, inside) =
            (pick(self.rng, &[0, 1, 1, 1, 2, 2, 3]), Scope { depth: scope.depth + 1, ..scope });
        let mut statements = Vec::from_iter((0..count).map(|_| self.statement(inside)));
        if self.rng.u8(..odds) == 0 {
            statements.push(self.jump(scope));
        }
        sequence(statements)
    }

    fn statement(&mut self, scope: Scope) -> Statement {
        let (can_nest, nothing) =
            (self.budget > 0 && scope.depth < MAX_DEPTH, sequence(Vec::new()));
        self.budget = self.budget.saturating_sub(1);
        match self.rng.u8(if can_nest { 0 } else { 8 }..12) {
            0..3 => self.repetition(scope),
            3 => branch(self.condition(scope), self.block(scope, 3), nothing),
            4 => branch(self.condition(scope), self.block(scope, 3), self.block(scope, 4)),
            5..7 => self.switch(scope),
            7 if let Some(call) = self.rng.choice(&self.helpers).cloned() => {
                if self.rng.bool() {
                    return self.note(call);
                }
                let is_low = code(call.text + " < 50u", move |thread| (call.run)(thread) < 50);
                branch(is_low, self.block(scope, 2), nothing)
            }
            7..9 => branch(self.condition(scope), self.jump(scope), nothing),
            // The result is the same whichever lanes take part.
            9 if self.has_subgroup_ops => {
                self.note(code("subgroupMax(inputs[0])", |it| it.inputs[0]))
            }
            _ => {
                let number = self.rng.u32(1..100);
                self.note(code(format!("{number}u"), move |_| number))
            }
        }
    }

    fn note(&mut self, value: Code<u32>) -> Statement {
        let at = pick(self.rng, self.hashes);
        let text = format!("{{ let x = {}; {1} = {1} * 31u + x; }}\n", value.text, HASHES[at]);
        code(text, move |thread| {
            let x = (value.run)(thread);
            thread.hashes[at] = thread.hashes[at].wrapping_mul(31).wrapping_add(x);
            Continue(())
        })
    }

    fn jump(&mut self, scope: Scope) -> Statement {
        let result = self.rng.u32(1..100);
        let jumps = [
            scope.exit.map(|text| (text, Jump::Return(result))),
            scope.can_break.then_some(("break;", Jump::Break)),
            scope.can_continue.then_some(("continue;", Jump::Continue)),
        ];
        match self.rng.choice(Vec::from_iter(jumps.into_iter().flatten())) {
            Some((text, jump)) => {
                code(text.replace('#', &result.to_string()) + "\n", move |_| Break(jump))
            }
            None => sequence(Vec::new()),
        }
    }

    fn switch(&mut self, scope: Scope) -> Statement {
        let mut heads =
            [("case 0u", &[0][..]), ("case 1u, 3u", &[1, 3]), ("case 2u", &[2]), ("default", &[])];
        self.rng.shuffle(&mut heads);
        let (selector, mut cases) = (self.number(scope, 5), Vec::new());
        let mut text = format!("switch {} {{\n", selector.text);
        for (head, values) in heads {
            if values.is_empty() || self.rng.u8(..3) > 0 {
                let body = self.block(Scope { can_break: true, ..scope }, 4);
                text += &format!("{head}: {{\n{}}}\n", body.text);
                cases.push((values, body.run));
            }
        }
        cases.sort_by_key(|case| case.0.is_empty());
        code(text + "}\n", move |thread| {
            let value = (selector.run)(thread);
            let case = cases.iter().find(|case| case.0.is_empty() || case.0.contains(&value));
            match case.expect("there is a default").1(thread) {
                Break(Jump::Break) => Continue(()),
                flow => flow,
            }
        })
    }

    fn repetition(&mut self, scope: Scope) -> Statement {
        let (i, form, outer) = (self.counters, self.rng.u8(..5), scope.counter);
        self.counters += 1;
        let limit = if form % 2 == 0 { self.number(scope, 4) } else { code("4u", |_| 4) };
        let inside = Scope { counter: Some(i), can_break: true, can_continue: true, ..scope };
        let first = self.statement(Scope { depth: scope.depth + 1, ..inside });
        let body = sequence(vec![first, self.block(inside, 6)]);
        let continuing = match form {
            4 => self.block(Scope { depth: scope.depth, counter: Some(i), ..Scope::default() }, 1),
            _ => sequence(Vec::new()),
        };
        // An inner loop that starts at the outer one's next count leaves the outer latch empty.
        let start = match outer.filter(|_| form == 1) {
            Some(outer) => code(format!("i{outer} + 1u"), move |thread| thread.counters[outer] + 1),
            None => code("0u", |_| 0),
        };
        let (from, to, work) = (&start.text, &limit.text, &body.text);
        let text = match form {
            0 | 1 => format!("for (var i{i} = {from}; i{i} < {to}; i{i}++) {{\n{work}}}\n"),
            2 => format!("var i{i} = 0u;\nwhile i{i} < {to} {{\ni{i}++;\n{work}}}\n"),
            3 => {
                format!("var i{i} = 0u;\nloop {{\ni{i}++;\nif i{i} > {to} {{ break; }}\n{work}}}\n")
            }
            _ => format!(
                "var i{i} = 0u;\nloop {{\n{work}continuing {{\ni{i}++;\n{}break if i{i} > {to};\n}}\n}}\n",
                continuing.text
            ),
        };
        code(text, move |thread| {
            let (start, limit) = ((start.run)(thread), (limit.run)(thread));
            for count in start..limit + u32::from(form == 4) {
                thread.counters[i] = count + u32::from(matches!(form, 2 | 3));
                match (body.run)(thread) {
                    Break(Jump::Break) => break,
                    Break(Jump::Continue) | Continue(()) => thread.counters[i] = count + 1,
                    flow => return flow,
                }
                (continuing.run)(thread)?;
            }
            Continue(())
        })
    }
}
