//! What the code holds, where running it would not tell.

use std::collections::HashSet;

use dxil::ir::{Block, Context, Inst, InstKind, MathFlags};
use dxil::ops::{Op, OpCall};
use dxil_naga::v31::Options;

use crate::{build, compute, try_compile};

fn count(
    source: &str,
    options: &Options<'_>,
    is_counted: impl Fn(InstKind<'_>, Option<Op>) -> bool,
) -> usize {
    let cx = Context::new();
    let shader = build(&cx, source, options);
    let (_, body) = shader.module.bodies().next().unwrap();
    let op = |kind| OpCall::of(&cx, &shader.module, kind).map(|call| call.op());
    body.all_insts().map(|inst| body.kind(inst)).filter(|&kind| is_counted(kind, op(kind))).count()
}

fn is_bounded(code: &str) -> bool {
    let source = compute("fn skip(i: ptr<function, u32>) { *i -= out[1]; }", code);
    let phis = |options| count(&source, &options, |kind, _| matches!(kind, InstKind::Phi { .. }));
    phis(Options::new()) > phis(Options::new().with_bounded_loops(false))
}

#[test]
fn only_a_loop_that_must_end_goes_without_a_counter() {
    for finite in [
        "for (var i = 0u; i < n; i++) { out[i] = i; }",
        "for (var i = n; i < out[0]; i += 1) { out[0] += i; }",
        "for (var i = n; i <= 100; i += 7) { out[i] = i; }",
        "for (var i = i32(n); i >= 0; i--) { out[i] = n; }",
        "for (var i = n; i > 0; i--) { if i == 2 { continue; } out[i] = i; }",
    ] {
        assert!(!is_bounded(finite), "{finite}");
    }
    for endless in [
        "for (var i = 0u; i <= out[0]; i++) { out[1] = i; }",
        "for (var i = 0u; i < out[0]; i += 2) { out[1] = i; }",
        "for (var i = n; i < 4294967295; i += 2) { out[1] = i; }",
        "for (var i = n; i > 0; i -= 2) { out[1] = i; }",
        "for (var i = n; i < 9; i += n) { out[1] = i; }",
        "for (var i = n; i < 9; i++) { i = out[i]; }",
        "for (var i = n; i < 9; i++) { skip(&i); out[i] = n; }",
        "var i = n; let old = i; loop { if i < 9 {} else { break; } out[i] = n; continuing { i = old + 1; } }",
        "var i = n; let old = i; loop { if old < 9 {} else { break; } out[i] = n; continuing { i++; } }",
        "while out[0] != 0 { out[0] = out[n]; }",
    ] {
        assert!(is_bounded(endless), "{endless}");
    }
}

#[test]
fn a_loop_with_no_way_out_compiles_without_bounding() {
    let source = "@fragment fn main() -> @location(0) f32 { loop { discard; } return 1; }";
    let options = Options::new().with_bounded_loops(false);
    assert_eq!(count(source, &options, |_, op| op == Some(Op::STORE_OUTPUT)), 1);
}

#[test]
fn clamping_and_zeroing_can_be_turned_off() {
    let source =
        compute("var<workgroup> seen: array<u32, 9>;", "seen[out[0]] = n; out[1] = seen[2];");
    let guards =
        |options| count(&source, &options, |_, op| matches!(op, Some(Op::UMIN | Op::BARRIER)));
    assert_eq!(guards(Options::new()), 2);
    assert_eq!(guards(Options::new().with_clamped_indices(false)), 1);
    assert_eq!(guards(Options::new().with_zeroed_workgroup_memory(false)), 1);
}

#[test]
fn an_array_that_is_never_written_is_a_constant_table() {
    let stores = |items, body| {
        count(&compute(items, body), &Options::new(), |kind, _| {
            matches!(kind, InstKind::Store { .. })
        })
    };
    assert_eq!(stores("const a = array(1u, 2, 3, 5, 8);", "out[0] = a[n];"), 0);
    assert_eq!(stores("var<private> a = array(1u, 2, 3, 5, 8);", "out[0] = a[n];"), 0);
    assert_eq!(stores("", "var a = array(1u, 2, 3, 5, 8); out[0] = a[n];"), 0);
    let writer = "fn write(p: ptr<function, u32>) { *p = out[1]; }";
    assert_ne!(
        stores(writer, "var a = array(1u, 2, 3, 5, 8); write(&a[out[2]]); out[0] = a[n];"),
        0
    );
}

#[test]
fn an_invariant_position_is_computed_precisely() {
    let fast = |attribute| {
        let source = format!(
            "@vertex fn main(@location(0) p: vec4f) -> {attribute} @builtin(position) vec4f {{ return p * p + p; }}"
        );
        count(
            &source,
            &Options::new(),
            |kind, _| matches!(kind, InstKind::Binary { flags, .. } if flags == MathFlags::FAST),
        )
    };
    assert_eq!((fast(""), fast("@invariant")), (8, 0));
}

#[test]
fn an_override_decides_branches_and_sizes() {
    let source = "override wide: bool; override size = 1u;
        var<workgroup> cells: array<u32, size>;
        @group(0) @binding(0) var<storage, read_write> out: u32;
        @compute @workgroup_size(size) fn main() { if wide { out = cells[out]; } }";
    let with = |wide| Options::new().with_overrides([("wide", wide), ("size", 48.0)]);
    let spelled = source
        .replace("override wide: bool; override size = 1u", "const wide = true; const size = 48u");
    assert_eq!(
        try_compile(source, &with(1.0)).unwrap(),
        try_compile(&spelled, &Options::new()).unwrap()
    );
    assert_eq!(count(source, &with(0.0), |_, op| op == Some(Op::BUFFER_STORE)), 0);
}

#[test]
fn a_subgroup_operation_before_a_break_stays_in_its_loop() {
    let markers = |exit| {
        let turn =
            format!("if subgroupBroadcastFirst(v) == v {{ out[v] = subgroupAdd(1u); {exit} }}");
        let each = format!("fn each(v: u32) {{ while out[0] != v {{ {turn} }} }}");
        let source = compute(&each, "each(out[n]);");
        let cx = Context::new();
        let shader = build(&cx, &source, &Options::new());
        shader.module.variable_named("dx.break.cond").is_some()
    };
    assert_eq!(["break;", "return;", "continue;"].map(markers), [true, true, false]);
}

/// How many loops hold the block that has the shader's one `WaveActiveOp`.
fn loops_around_wave_op(body: &str) -> usize {
    let items = "fn yes(x: u32) -> bool { var b = false; if x > 0 { b = true; } else { b = true; } return b; }";
    let body = body.replace("OP", "out[n] = subgroupAdd(1u);").replace("YES", "yes(out[9])");
    let cx = Context::new();
    let shader = build(&cx, &compute(items, &body), &Options::new().with_bounded_loops(false));
    let (_, code) = shader.module.bodies().next().unwrap();
    let is_op = |&it: &Inst| {
        OpCall::of(&cx, &shader.module, code.kind(it))
            .is_some_and(|it| it.op() == Op::WAVE_ACTIVE_OP)
    };
    let block = code.blocks().find(|&block| code.insts(block).any(|it| is_op(&it))).unwrap();
    let reach = |from: Block, avoided: Option<Block>| {
        let (mut seen, mut waiting) = (HashSet::new(), vec![from]);
        while let Some(next) = waiting.pop() {
            if Some(next) != avoided && seen.insert(next) {
                waiting.extend_from_slice(code.successors(next));
            }
        }
        seen
    };
    // A header dominates the block, which reaches an edge back to it without passing it.
    let entry = code.blocks().next().unwrap();
    let is_header = |&header: &Block| {
        let undominated = reach(entry, Some(header));
        let within = reach(block, Some(header).filter(|&it| it != block));
        let is_latch = |it: &Block| code.successors(*it).contains(&header);
        !undominated.contains(&block) && within.difference(&undominated).any(is_latch)
    };
    code.blocks().filter(is_header).count()
}

#[test]
fn a_subgroup_operation_stays_in_every_loop_whatever_the_optimiser_finds() {
    for (depth, inner) in [
        (1, "OP if YES { break; }"),
        (1, "OP if !YES { out[1] = 2; } else { break; }"),
        (1, "OP if !YES { continue; } return;"),
        (1, "OP switch u32(YES) { case 1 { return; } default {} }"),
        (1, "switch out[2] { case 1 { OP } default { continue; } } if YES { break; }"),
        (1, "OP loop { out[3]++; if out[3] > 9 { return; } }"),
        (1, "OP while out[3] < 9 { out[3]++; } if YES { break; }"),
        (2, "loop { out[3]++; if out[3] > n { OP if YES { break; } } } if YES { break; }"),
        (2, "loop { out[3]++; if out[3] > n { OP return; } }"),
    ] {
        let body = format!("loop {{ out[0]++; if out[0] == n {{ {inner} }} }}");
        assert_eq!(loops_around_wave_op(&body), depth, "{inner}");
    }
}

#[test]
fn immediates_are_read_as_words_of_constant_rows() {
    for case in ["immediate-indices", "immediate-widths"] {
        let (cx, source) =
            (Context::new(), fixtures::read_text(&format!("wgsl/compute/{case}.wgsl")));
        let shader = build(&cx, &source, &Options::new());
        let (_, body) = shader.module.bodies().next().unwrap();
        let row =
            |it| Some((it, OpCall::of(&cx, &shader.module, body.kind(it))?.operand("regIndex")?));
        let loads = Vec::from_iter(body.all_insts().filter_map(row));
        assert!(!loads.is_empty());
        for (load, row) in loads {
            let ty = body.inst_type(load).display(&cx).to_string();
            assert!(row.as_constant().is_some() && ty.ends_with("32"), "{case}: {ty}");
        }
    }
}

#[test]
fn frexp_gives_an_exponent_as_wide_as_naga_says() {
    for (extension, float) in [("f16", "f16"), ("wgpu_f64", "f64")] {
        let body = format!("out[0] = u32(frexp({float}(n)).exp);");
        let source = compute(&format!("enable {extension};"), &body);
        assert_eq!(try_compile(&source, &Options::new()).map(drop), Ok(()), "{float}");
    }
}

#[test]
fn a_uniform_index_may_turn_out_too_large() {
    let items = "@group(0) @binding(1) var<uniform> table: array<vec4u, 2>;
        fn next(i: u32) -> u32 { return table[i + 1].x; }";
    let (layout, pipeline) = Default::default();
    let options = Options::from_hlsl(&layout, &pipeline);
    let source = |index| compute(items, &format!("out[0] = next({index});"));
    assert_eq!(try_compile(&source(7), &options), Ok(try_compile(&source(0), &options).unwrap()));
}

#[test]
fn a_binding_array_of_one_takes_any_index() {
    let items = "enable wgpu_binding_array;
        @group(0) @binding(1) var maps: binding_array<texture_1d<f32>, 1>;";
    let options = Options::new().with_clamped_indices(false);
    let source = |index| compute(items, &format!("out[n] = textureDimensions(maps[{index}]);"));
    assert_eq!(
        try_compile(&source("n"), &options),
        Ok(try_compile(&source("0"), &options).unwrap())
    );
}

#[test]
fn an_index_into_a_binding_array_is_marked_unless_it_is_surely_uniform() {
    let items = "enable wgpu_binding_array;
        @group(0) @binding(1) var maps: binding_array<texture_1d<f32>, 4>;
        var<immediate> layer: u32;
        fn choose(n: u32) -> u32 { if n > 1 { return 2; } return 1; }";
    let is_marked = |index| {
        let cx = Context::new();
        let source = compute(items, &format!("out[n] = textureDimensions(maps[{index}]);"));
        let shader = build(&cx, &source, &Options::new());
        let (_, body) = shader.module.bodies().next().unwrap();
        let mut calls =
            body.all_insts().filter_map(|it| OpCall::of(&cx, &shader.module, body.kind(it)));
        calls.any(|call| call.operand("nonUniformIndex").is_some_and(|flag| !cx.is_zero(flag)))
    };
    assert_eq!(["layer", "n", "choose(n)"].map(is_marked), [false, true, true]);
}
