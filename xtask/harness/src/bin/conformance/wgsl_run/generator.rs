//! Writes random WGSL compute shaders, each with one right answer.
//!
//! Every loop has a counter that nothing else writes. Floats hold small whole numbers, so no rounding can
//! differ. A function has one pointer, so none has an alias. Each thread has its own part of the memory that
//! they share. Divisors, shifts and most indices are left unguarded.

use harness::suite::{Rng, pick};

const THREADS: usize = 8;
const INPUTS: usize = 16;

/// `opaque` hides a constant from naga, which refuses those that overflow, but not from the passes.
const PRELUDE: &str = "\
struct Record { key: u32, lanes: vec3u, list: array<u32, 4>, level: i32 }
@group(0) @binding(0) var<storage> inputs: array<u32, 16>;
@group(0) @binding(1) var<storage, read_write> results: array<u32>;
@group(0) @binding(2) var<storage, read_write> stored: array<Record, 8>;
var<workgroup> group: array<Record, 8>;
var<private> shelf: array<Record, 2>;
var<private> thread: u32;
var<private> trace: u32;
const primes = array(2u, 3u, 5u, 7u);
fn opaque(x: u32) -> u32 { return x; }
fn note(x: u32) { trace = trace * 31u + x; }
";

/// The bytes of a `Record` in a buffer.
const RECORD_BYTES: usize = 48;

/// What any function may read and write.
const GLOBALS: [(&str, Type, Home); 3] = [
    ("stored[thread]", Record, Home::Module),
    ("group[thread]", Record, Home::Module),
    ("shelf", Records, Home::Module),
];

const EDGES: &[u32] = &[0, 1, 2, 3, 5, 31, 32, 255, 0x7fff_ffff, 0x8000_0000, u32::MAX];

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Uint,
    Int,
    Long,
    Bool,
    Float,
    Uints,
    Floats,
    Matrix,
    Array,
    Record,
    Records,
}

use Type::*;

/// A type's spelling, and the ways to make a value of it. In a form, `$` and a type's letter stand for an
/// expression, `$k` for a literal from 1 to 31, and `$x` for an index that may be out of bounds.
struct Syntax {
    ty: Type,
    letter: char,
    name: &'static str,
    /// For when the expression is deep enough, and no variable is taken.
    simplest: &'static str,
    forms: &'static [&'static str],
    /// A `u32` that depends on all of the value `@`.
    digest: &'static str,
    /// The parts of the variable `@` that can be read and written.
    parts: &'static [(Type, &'static str)],
}

#[rustfmt::skip]
const TYPES: &[Syntax] = &[
    Syntax {
        ty: Uint, letter: 'u', name: "u32", simplest: "inputs[$x & 15u]", digest: "@", parts: &[],
        forms: &[
            "($u + $u)", "($u - $u)", "($u * $u)", "($u ^ $u)", "($u & $u)", "($u | $u)", "($u + $k)",
            "($u / $u)", "($u % $u)", "($u / $k)", "($u % $k)", "($u << $u)", "($u >> $u)", "($u >> $k)",
            "(~$u)", "min($u, $u)", "max($u, $k)", "select($u, $u, $b)", "u32($i)", "u32($b)", "u32($f)",
            "countOneBits($u)", "extractBits($u, $u & 31u, $k)", "dot($U, $U)", "$U[$x]",
            "insertBits($u, $u, $u & 31u, $k)", "firstLeadingBit($u)", "firstTrailingBit($u)", "reverseBits($u)",
            "clamp($u, $k, 99u)", "pack4xI8(vec4i(vec4($U, $u)))", "u32($l >> $k)", "primes[$x]", "$A[$x]", "$R.key",
        ],
    },
    Syntax {
        ty: Int, letter: 'i', name: "i32", simplest: "i32($u)", digest: "u32(@)", parts: &[],
        forms: &[
            "($i + $i)", "($i - $i)", "($i * $i)", "($i / $i)", "($i % $i)", "($i / i32($k))", "(-$i)",
            "($i >> $u)", "abs($i)", "min($i, $i)", "max($i, $i)", "select($i, $i, $b)", "i32($f)",
            "sign($i)", "firstLeadingBit($i)", "extractBits($i, $u & 31u, $k)",
        ],
    },
    Syntax {
        ty: Long, letter: 'l', name: "u64", simplest: "(u64($u) << $k)", digest: "u32(@ ^ (@ >> 32u))", parts: &[],
        forms: &["($l + $l)", "($l - $l)", "($l * $l)", "($l ^ $l)", "($l / $l)", "min($l, $l)", "u64(i64($i))"],
    },
    Syntax {
        ty: Bool, letter: 'b', name: "bool", simplest: "(($u & $k) != 0u)", digest: "u32(@)", parts: &[],
        forms: &[
            "($u < $u)", "($u >= $u)", "(($u & 3u) == 1u)", "($i < $i)", "($i >= $i)", "($f < $f)", "(!$b)",
            "($b && $b)", "($b || $b)", "($b != $b)", "($l < $l)", "any($U < $U)", "all($F <= $F)",
        ],
    },
    Syntax {
        ty: Float, letter: 'f', name: "f32", simplest: "(f32($u & 15u) - 7.0)", digest: "u32(i32(@))",
        parts: &[],
        forms: &[
            "clamp($f + $f, -30.0, 30.0)", "clamp($f * $f, -30.0, 30.0)", "(-$f)", "abs($f)", "min($f, $f)",
            "floor($f * 0.5)", "select($f, $f, $b)", "clamp(dot($F, $F), -30.0, 30.0)", "$F[$x]",
        ],
    },
    Syntax {
        ty: Uints, letter: 'U', name: "vec3u", simplest: "vec3u($u, $k, $u)", digest: "(@.x + @.y * 3u + @.z * 5u)",
        parts: &[(Uint, "@.y"), (Uint, "@[$x]")],
        forms: &["($U + $U)", "($U * $u)", "($U ^ $U)", "$U.zxy", "select($U, $U, $U < $U)", "vec3u($u, $U.xz)"],
    },
    Syntax {
        ty: Floats, letter: 'F', name: "vec3f", simplest: "vec3f($f, 2.0, $f)",
        digest: "u32(i32(dot(@, vec3f(1.0, 3.0, 5.0))))", parts: &[(Float, "@.z"), (Float, "@[$x]")],
        forms: &[
            "clamp($M * $F, vec3f(-30.0), vec3f(30.0))", "clamp($F * $M, vec3f(-30.0), vec3f(30.0))",
            "clamp($F - $F, vec3f(-30.0), vec3f(30.0))", "max($F, $F)", "$F.yzx",
        ],
    },
    Syntax {
        ty: Matrix, letter: 'M', name: "mat3x3f", simplest: "mat3x3f($F, vec3f(1.0, -2.0, 3.0), $F)",
        digest: "u32(i32(dot(@ * vec3f(1.0, 7.0, 11.0), vec3f(1.0, 3.0, 5.0))))",
        parts: &[(Floats, "@[1]"), (Floats, "@[$x]"), (Float, "@[$x].y")], forms: &["transpose($M)"],
    },
    Syntax {
        ty: Array, letter: 'A', name: "array<u32, 4>", simplest: "array<u32, 4>($u, $k, $u, $k)",
        digest: "(@[0] + @[1] * 3u + @[2] * 5u + @[3] * 7u)",
        parts: &[(Uint, "@[2]"), (Uint, "@[$x]")], forms: &["array<u32, 4>($u, $u, $u, $u)"],
    },
    Syntax {
        ty: Record, letter: 'R', name: "Record", simplest: "Record($u, $U, $A, $i)",
        digest: "(@.key + @.lanes.x + @.lanes.y * 3u + @.lanes.z * 5u + (@.list[0] ^ @.list[1]) + @.list[2] * 7u + @.list[3] + u32(@.level))",
        parts: &[(Uint, "@.key"), (Uints, "@.lanes"), (Array, "@.list"), (Uint, "@.list[$x]"), (Int, "@.level")],
        forms: &["Record($u, $U, $A, $i)", "$T[$x]"],
    },
    Syntax {
        ty: Records, letter: 'T', name: "array<Record, 2>", simplest: "array($R, Record())",
        digest: "(@[0].key + @[1].lanes.y * 3u + @[0].list[3] * 5u + @[1].list[1] * 7u + u32(@[1].level))",
        parts: &[(Record, "@[$x]"), (Uint, "@[$x].list[$x]"), (Uint, "@[1].lanes[$x]"), (Int, "@[$x].level")],
        forms: &["array($R, $R)"],
    },
];

fn syntax(ty: Type) -> &'static Syntax {
    TYPES.iter().find(|syntax| syntax.ty == ty).expect("each type has its row")
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    home: Home,
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    /// It cannot be written.
    Value,
    Function,
    /// A private, a workgroup or a storage variable.
    Module,
}

/// Which jumps a statement may be.
#[derive(Clone, Copy)]
struct Exits {
    can_break: bool,
    can_continue: bool,
    /// The function's result, except in a `continuing` block.
    result: Option<Type>,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    text: String,
    /// The variables in scope.
    variables: Vec<Variable>,
    /// What each function so far points to, and what it returns.
    functions: Vec<(Type, Type)>,
    names: usize,
    /// How many more statements this function may have.
    budget: usize,
}

/// A program as a case: it hashes what it computes, and the path that it takes, into `results`.
pub(super) fn program(rng: &mut Rng) -> String {
    let inputs = Vec::from_iter((0..INPUTS).map(|_| word(rng).to_string())).join(" ");
    let stored = THREADS * RECORD_BYTES;
    let text = format!(
        "// in inputs: {inputs}\n// in stored: u8 1*{stored}\n// out results: _*{THREADS}\n{PRELUDE}"
    );
    let globals = GLOBALS.map(|(name, ty, home)| Variable { name: name.into(), ty, home });
    let (variables, functions) = (globals.into(), Vec::new());
    let mut generator = Generator { rng, text, variables, functions, names: 0, budget: 0 };
    for _ in 0..generator.rng.usize(..3) {
        let (pointee, result) = (generator.any_type(), generator.any_type());
        generator.function(pointee, result, 4);
    }
    generator.function(Uint, Uint, 10);
    let last = generator.functions.len() - 1;
    generator.line(&format!(
        "@compute @workgroup_size({THREADS}) fn main(@builtin(local_invocation_index) id: u32) {{
thread = id;\nvar state = inputs[id];\nnote(function{last}(&state, id));"
    ));
    generator.leave_scope(0);
    generator.text + "results[id] = trace ^ state;\n}\n"
}

fn word(rng: &mut Rng) -> u32 {
    if rng.u8(..3) == 0 { pick(rng, EDGES) } else { rng.u32(..) >> rng.u32(..28) }
}

impl Generator<'_> {
    fn any_type(&mut self) -> Type {
        if self.rng.u8(..4) == 0 { Uint } else { TYPES[self.rng.usize(..TYPES.len())].ty }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    /// Adds a line, with its `$` holes filled.
    fn line(&mut self, form: &str) {
        let line = self.fill(form, 2);
        self.text += &line;
        self.text.push('\n');
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let mut pieces = form.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &match TYPES.iter().find(|syntax| letter.starts_with(syntax.letter)) {
                Some(syntax) => self.expression(syntax, depth),
                None if letter == "k" => format!("{}u", self.rng.u32(1..32)),
                // An index into a storage buffer is not clamped, and must not reach another thread's record.
                None if text.ends_with("stored[thread].list[") => self.index() + " % 2u",
                None => self.index(),
            };
            text += rest;
        }
        text
    }

    fn index(&mut self) -> String {
        let variable = self.variable(|variable| variable.ty == Uint).expect("there is a parameter");
        format!("({} % {}u)", variable.name, self.rng.u32(2..7))
    }

    fn variable(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting = Vec::from_iter(self.variables.iter().filter(|variable| fits(variable)));
        self.rng.choice(fitting).cloned()
    }

    /// A variable or a part of one, with holes for its indices.
    fn place(&mut self, fits: impl Fn(&Variable, Type) -> bool) -> Option<(Type, String)> {
        let mut places = Vec::new();
        for variable in &self.variables {
            let parts = syntax(variable.ty).parts.iter().copied().chain([(variable.ty, "@")]);
            let parts = parts.filter(|&(ty, _)| fits(variable, ty));
            places.extend(parts.map(|(ty, form)| (ty, form.replace('@', &variable.name))));
        }
        self.rng.choice(places)
    }

    fn expression(&mut self, syntax: &Syntax, depth: u32) -> String {
        if depth > 0 && self.rng.bool() {
            let form = pick(self.rng, syntax.forms);
            return self.fill(form, depth - 1);
        }
        match (self.rng.u8(..8), self.place(|_, ty| ty == syntax.ty)) {
            (0, _) if syntax.ty == Uint => format!("opaque({}u)", word(self.rng)),
            (2.., Some((_, place))) => self.fill(&place, 0),
            _ => self.fill(syntax.simplest, 0),
        }
    }

    fn function(&mut self, pointee: Type, result: Type, budget: usize) {
        let (number, target, returned) = (self.functions.len(), syntax(pointee), syntax(result));
        self.line(&format!(
            "fn function{number}(pointer: ptr<function, {}>, argument: u32) -> {} {{",
            target.name, returned.name
        ));
        self.variables.extend([
            Variable { name: "argument".into(), ty: Uint, home: Home::Value },
            Variable { name: "(*pointer)".into(), ty: pointee, home: Home::Function },
        ]);
        self.budget = budget;
        self.declaration();
        while self.budget > 0 {
            self.statement(Exits { can_break: false, can_continue: false, result: Some(result) });
        }
        self.leave_scope(GLOBALS.len() + 2);
        self.line(&format!("return ${};\n}}", returned.letter));
        self.variables.truncate(GLOBALS.len());
        self.functions.push((pointee, result));
    }

    /// Hashes the variables after the first `kept`, so that their values affect the result.
    fn leave_scope(&mut self, kept: usize) {
        for variable in self.variables.split_off(kept) {
            self.line(&format!(
                "note({});",
                syntax(variable.ty).digest.replace('@', &variable.name)
            ));
        }
    }

    /// The body of a block.
    fn block(&mut self, exits: Exits) {
        let kept = self.variables.len();
        for _ in 0..self.rng.usize(1..4).min(self.budget) {
            self.statement(exits);
        }
        self.leave_scope(kept);
    }

    fn statement(&mut self, exits: Exits) {
        let Some(budget) = self.budget.checked_sub(1) else { return };
        self.budget = budget;
        match self.rng.u8(..16) {
            0..2 => self.declaration(),
            2..4 => self.branch(exits),
            4..7 => self.repetition(exits),
            7 => self.switch(exits),
            8..10 => self.call(),
            10..12 => {
                self.line("if $b {");
                self.assignment();
                self.jump(exits);
                self.line("}");
            }
            _ => self.assignment(),
        }
    }

    fn declare(&mut self, ty: Type, is_mutable: bool, value: &str) {
        let (name, keyword) = (self.name(), if is_mutable { "var" } else { "let" });
        self.line(&format!("{keyword} {name}: {}{value};", syntax(ty).name));
        let home = if is_mutable { Home::Function } else { Home::Value };
        self.variables.push(Variable { name, ty, home });
    }

    fn declaration(&mut self) {
        let ty = self.any_type();
        match self.rng.u8(..5) {
            0 => self.declare(ty, true, ""),
            choice => self.declare(ty, choice > 1, &format!(" = ${}", syntax(ty).letter)),
        }
    }

    fn assignment(&mut self) {
        let (ty, place) = self.place(|it, _| it.home != Home::Value).expect("there is a pointer");
        let is_integer = matches!(ty, Uint | Int | Long | Uints);
        let operator = if is_integer { pick(self.rng, &["=", "+=", "^=", "-="]) } else { "=" };
        self.line(&format!("{place} {operator} ${};", syntax(ty).letter));
    }

    fn call(&mut self) {
        let Some(number) = self.rng.choice(0..self.functions.len()) else {
            return self.assignment();
        };
        let (pointee, result) = self.functions[number];
        let fits = |variable: &Variable| variable.home == Home::Function && variable.ty == pointee;
        if !self.variables.iter().any(fits) {
            self.declare(pointee, true, &format!(" = ${}", syntax(pointee).letter));
        }
        let target = self.variable(fits).expect("one was declared").name;
        self.declare(result, false, &format!(" = function{number}(&{target}, $u)"));
    }

    fn jump(&mut self, exits: Exits) {
        let mut jumps =
            Vec::from_iter(exits.result.map(|ty| format!("return ${};", syntax(ty).letter)));
        for (is_allowed, jump) in [(exits.can_break, "break;"), (exits.can_continue, "continue;")] {
            jumps.extend(std::iter::repeat_n(jump.to_owned(), if is_allowed { 2 } else { 0 }));
        }
        if let Some(jump) = self.rng.choice(jumps) {
            self.line(&jump);
        }
    }

    fn branch(&mut self, exits: Exits) {
        self.line("if $b {");
        self.block(exits);
        for head in ["} else if $b {", "} else {"] {
            if self.rng.bool() {
                self.line(head);
                self.assignment();
                self.block(exits);
            }
        }
        self.line("}");
    }

    fn switch(&mut self, exits: Exits) {
        let mut heads =
            ["case 0u", "case 1u, 4u", "case 2u", pick(self.rng, &["default", "case 3u, default"])];
        self.rng.shuffle(&mut heads);
        self.line("switch $u % 6u {");
        for head in heads {
            if head.contains("default") || self.rng.bool() {
                self.line(&format!("{head}: {{\nnote($k);"));
                let exits = Exits { can_break: true, ..exits };
                self.block(exits);
                if self.rng.u8(..4) == 0 {
                    self.jump(exits);
                }
                self.line("}");
            }
        }
        self.line("}");
    }

    fn repetition(&mut self, exits: Exits) {
        let (counter, kept, turns) = (self.name(), self.variables.len(), self.rng.u32(1..5));
        let inside = Exits { can_break: true, can_continue: true, ..exits };
        let heads = [
            format!("for (var @ = 0u; @ < {turns}u; @++) {{"),
            "for (var @ = $u & 3u; @ > 0u; @--) {".to_owned(),
            format!("var @ = 0u;\nwhile @ < {turns}u && $b {{\n@++;"),
        ];
        let head = heads.get(self.rng.usize(..heads.len() + 2));
        self.line(&head.map_or("var @ = 0u;\nloop {", String::as_str).replace('@', &counter));
        self.variables.push(Variable { name: counter.clone(), ty: Uint, home: Home::Value });
        self.assignment();
        self.block(inside);
        if head.is_none() {
            self.line(&format!("continuing {{\n{counter}++;"));
            self.block(Exits { can_break: false, can_continue: false, result: None });
            self.line(&format!("break if {counter} >= {turns}u || $b;\n}}"));
        }
        self.variables.truncate(kept);
        self.line("}");
    }
}
