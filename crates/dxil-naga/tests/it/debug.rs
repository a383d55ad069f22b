//! Debug info: the values that a debugger finds, and that the code stays the same.

use cases::debug::{check_same_code, declared_variables, known_scalars, located_variables};
use cases::{Build, Case, Entry, wgpu_layout};
use dxil::container::Container;
use dxil::ir::Context;
use dxil::shader::Shader;
use dxil_naga::v31::Options;
use dxil_run::{Bindings, Buffer, Program, Register, Stop, Thread};

use crate::try_compile;

/// A comment at the end of a line names it.
const TOUR: &str = "\
struct Light { color: vec3f, is_on: bool, weights: array<u32, 2> }
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
var<private> calls = 10u;
var<workgroup> lights: array<Light, 2>;
const LIMIT = 3;

fn scale(v: vec2f, by: f32) -> vec2f {
    calls += 1;
    let scaled = v * by;
    return scaled; // return
}

fn bump(p: ptr<function, i32>) { *p -= 7;
} // bumped
@compute @workgroup_size(2)
fn main(@builtin(local_invocation_index) n: u32) {
    var sum = 0u; // first
    let limit = LIMIT;
    let same = n;
    let is_odd = n % 2 == 1;
    var m = mat2x3f(1, 2, 3, 4, 5, 6);
    var never_used: vec2i;
    var signed = 2; // before signed
    bump(&signed);
    var table: array<Light, 2>;
    table[n].weights[1 - n] = 5 + n;
    table[1].color.y = 0.5;
    lights[n].is_on = is_odd;
    workgroupBarrier();
    for (var i = 0; i < limit; i++) {
        let sum = sum + u32(i); // shadow
        out[n] += sum; // loop
    }
    if is_odd { sum = 100; }
    let p = scale(vec2f(1, f32(n)), 2);
    let unread = scale(p, 3).yx;
    m[1][n] = p.x;
    out[2 + n] = sum + table[1].weights[n] + calls + u32(m[1].y); // last
}";

fn line_of(source: &str, comment: &str) -> u32 {
    let position = source.lines().position(|line| line.ends_with(&format!("// {comment}")));
    position.unwrap() as u32 + 1
}

/// The stops of thread 1 at the line with this comment.
fn stops(source: &str, is_optimized: bool, comment: &str) -> Vec<Stop> {
    let options =
        Options::new().with_debug_info("tour.wgsl", source).with_optimization(is_optimized);
    let program = Program::from_container(&try_compile(source, &options).unwrap()).unwrap();
    let program = program.with_breakpoints([line_of(source, comment)]).unwrap();
    let mut bindings = Bindings::new().with(Register::u(0), Buffer::zeroed(16));
    program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
    let mut stops = program.take_stops();
    stops.retain(|it| it.thread == Thread::Compute { group: [0; 3], id: [1, 0, 0] });
    stops
}

fn values(stops: &[Stop], name: &str) -> Vec<String> {
    let shown = |stop: &Stop| stop.variable(name).map_or("absent".into(), ToString::to_string);
    stops.iter().map(shown).collect()
}

#[test]
fn at_the_debug_level_each_variable_has_its_value() {
    let last = stops(TOUR, false, "last");
    let expected = "\
tour.wgsl:38:9: thread (1, 0, 0) of group (0, 0, 0)
  calls = 12
  lights.is_on = [false, true]
  n = 1
  sum = 100
  limit = 3
  same = 1
  is_odd = true
  m = {_11: 1.0, _12: 2.0, _13: 3.0, _21: 4.0, _22: 2.0, _23: 6.0}
  never_used = {x: 0, y: 0}
  signed = -5
  table = [{color: {x: 0.0, y: 0.0, z: 0.0}, is_on: false, weights: [0, 0]}, \
{color: {x: 0.0, y: 0.5, z: 0.0}, is_on: false, weights: [6, 0]}]
  p = {x: 2.0, y: 2.0}
  unread = {x: 6.0, y: 6.0}";
    assert_eq!(last[0].to_string(), expected);
    assert_eq!(last.len(), 1);
}

#[test]
fn a_variable_is_seen_only_in_its_scope_and_after_its_line() {
    let first = stops(TOUR, false, "first");
    assert_eq!(
        (values(&first, "n"), values(&first, "sum")),
        (vec!["1".into()], vec!["absent".into()])
    );
    assert_eq!(values(&stops(TOUR, false, "before signed"), "is_odd"), ["true"]);
    // The `let` hides the `var`, which is 0, only once it has run.
    assert_eq!(values(&stops(TOUR, false, "shadow"), "sum"), ["0", "0", "0"]);
    let inside = stops(TOUR, false, "loop");
    assert_eq!(values(&inside, "sum"), ["0", "1", "2"]);
    assert_eq!(values(&inside, "i"), ["0", "1", "2"]);
}

#[test]
fn each_inlined_call_has_its_own_variables() {
    let returns = stops(TOUR, false, "return");
    assert_eq!(values(&returns, "v"), ["{x: 1.0, y: 1.0}", "{x: 2.0, y: 2.0}"]);
    assert_eq!(values(&returns, "by"), ["2.0", "3.0"]);
    assert_eq!(values(&returns, "scaled"), ["{x: 2.0, y: 2.0}", "{x: 6.0, y: 6.0}"]);
    assert_eq!(values(&returns, "calls"), ["11", "12"]);
    assert_eq!(values(&stops(TOUR, false, "bumped"), "p"), ["-5"]);
    assert_eq!(values(&returns, "sum"), ["absent", "absent"]);
}

#[test]
fn optimised_code_shows_the_right_value_or_none() {
    let (exact, optimized) = (stops(TOUR, false, "last"), stops(TOUR, true, "last"));
    let (exact, last) = (known_scalars(&exact[0]), optimized.last().unwrap());
    for scalar in known_scalars(last) {
        assert!(exact.contains(&scalar), "{scalar:?} in {last}");
    }
    for (name, value) in
        [("sum", "100"), ("calls", "12"), ("signed", "-5"), ("unread", "{x: ?, y: 6.0}")]
    {
        assert_eq!(last.variable(name).unwrap().to_string(), value);
    }
}

#[test]
fn optimised_code_does_not_stop_in_a_branch_that_is_not_taken() {
    let body = "var x = n;\nif n == 0 {\nx = x * 3 + 1; // arm\n}\nout[n] = x;";
    let source = crate::compute("", body);
    let bytes = try_compile(&source, &Options::new().with_debug_info("a.wgsl", &source)).unwrap();
    let program = Program::from_container(&bytes).unwrap().with_breakpoints_everywhere().unwrap();
    let mut bindings = Bindings::new().with(Register::u(0), Buffer::zeroed(16));
    program.dispatch(&mut bindings, [1, 1, 1]).unwrap();
    let mut stops = program.take_stops();
    stops.retain(|it| values(std::slice::from_ref(it), "n") == ["1"]);
    assert!(
        !stops.is_empty() && stops.iter().all(|it| it.location.line != line_of(&source, "arm"))
    );
}

#[test]
fn a_byte_order_mark_and_crlf_move_no_line() {
    let saved = format!("\u{feff}{}", TOUR.replace('\n', "\r\n"));
    assert_eq!(stops(&saved, false, "last"), stops(TOUR, false, "last"));
}

#[test]
fn a_source_that_is_not_the_modules_breaks_only_the_lines() {
    let plain = try_compile(TOUR, &Options::new()).unwrap();
    for text in ["", "fn main() { let é = ; } } for {", "fn main(", &TOUR[..300], &TOUR[100..]] {
        let options = Options::new().with_debug_info("other.wgsl", text);
        check_same_code(&plain, &try_compile(TOUR, &options).unwrap()).unwrap();
        try_compile(TOUR, &options.with_optimization(false)).unwrap();
    }
}

fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for path in
        ["wgsl/compile", "wgsl/compute", "wgsl/draw", "wgsl/external", "wgsl/mesh", "wgsl/rays"]
            .iter()
            .flat_map(|it| fixtures::files(it, "wgsl"))
    {
        let text = std::fs::read_to_string(&path).unwrap();
        entries.extend(Entry::all(&path.display().to_string(), &text).unwrap());
    }
    entries
}

#[test]
fn debug_info_changes_no_optimised_code() {
    for entry in entries() {
        let plain = entry.compile(None, None).unwrap();
        let debug = entry.with_build(Build::WithDebugInfo).compile(None, None).unwrap();
        check_same_code(&plain, &debug).unwrap_or_else(|error| panic!("{}: {error}", entry.name));
    }
}

#[test]
fn at_the_debug_level_every_variable_has_a_location() {
    let mut missing = Vec::new();
    for entry in entries() {
        let (cx, bytes) = (Context::new(), entry.with_build(Build::DebugLevel).compile(None, None));
        let bytes = bytes.unwrap_or_else(|error| panic!("{}: {error}", entry.name));
        let shader = Shader::from_container(&cx, &Container::parse(&bytes).unwrap()).unwrap();
        let located = located_variables(&cx, &shader.module);
        for variable in declared_variables(&entry).unwrap().difference(&located) {
            missing.push(format!("{}: {variable:?}", entry.name));
        }
    }
    assert!(missing.is_empty(), "{}", missing.join("\n"));
}

#[test]
fn at_the_debug_level_each_compute_case_gives_what_it_states() {
    for path in fixtures::files("wgsl/compute", "wgsl") {
        let text = std::fs::read_to_string(&path).unwrap();
        let case = Case::parse(&text).unwrap();
        let entry = case.entries[0].with_build(Build::DebugLevel);
        let shader = entry.compile(Some(&wgpu_layout(case.module())), None).unwrap();
        let outcome = cases::run(&case, &[shader], cases::execute).and_then(|it| case.check(&it));
        outcome.unwrap_or_else(|error| panic!("{}: {error:#}", path.display()));
    }
}
