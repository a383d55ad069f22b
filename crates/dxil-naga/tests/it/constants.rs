//! Constants that naga folds wrongly by itself: those built around zero values, and around other vectors.

use dxil::limits::MAX_WGSL_REPARSES;
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::valid::{Capabilities, ValidationFlags, Validator};
use dxil_naga::v31::naga::{self, Module, Span};
use dxil_naga::v31::{Options, compile, parse_wgsl};

use crate::{compute, try_compile};

const ITEMS: &str = "alias Pair = Two; alias Two = vec2<T>; alias Four = vec4<T>;
    struct Inner { pairs: array<Pair, SIZE> }
    struct Outer { scalar: T, inner: Inner }
    const SIZE = 1 + 2; const NAMED = Pair(); const WHOLE = Outer();";

/// Ways to write two zeros of type `T`.
const ZEROS: [&str; 13] = [
    "vec2<T>()",
    "vec2<T,>( /* ) */ )",
    "Pair()",
    "NAMED",
    "(NAMED)",
    "vec4<T>().zw",
    "vec2(T())",
    "Pair(WHOLE.scalar)",
    "vec2(NAMED)",
    "array<Pair, SIZE>()[1]",
    "array(NAMED, NAMED)[0]",
    "WHOLE.inner.pairs[2]",
    "Outer(T(), Inner()).inner.pairs[0]",
];

/// Ways to write (0, 0, 1, 0) with them.
const VECTORS: [&str; 5] = [
    "vec4<T>(ZERO, T(1), T(0))",
    "vec4(ZERO, T(1), T())",
    "Four(ZERO, vec2(T(1), T(0)),)",
    "vec4(vec3(ZERO, T(1)), T(0))",
    "vec4(vec3(T(1), ZERO).yzx, T(0))",
];

/// Words that hold 0, 0, 1, 0 twice, if `V` is right.
const USES: &str = "out[0] = u32(V.x); out[1] = u32(V[1]); out[2] = u32(V.zw.x); out[3] = u32(V.w);
    for (var i = 0; i < 4; i++) { out[4 + i] = u32(select(V, vec4(T(1)), false)[i]); }";

fn build(scalar: &str, items: &str, vector: &str) -> String {
    compute(&format!("alias T = {scalar}; {ITEMS} {items}"), &USES.replace('V', vector))
}

#[test]
fn a_vector_built_around_a_zero_value_is_the_one_that_is_spelled_out() {
    for scalar in ["f32", "u32", "bool"] {
        let code = |items: &str, vector: &str| {
            let source = build(scalar, items, vector);
            try_compile(&source, &Options::new())
                .unwrap_or_else(|error| panic!("{error}\n{source}"))
        };
        let expected = code("", "vec4(T(0), T(0), T(1), T(0))");
        for vector in VECTORS.iter().flat_map(|it| ZEROS.map(|zero| it.replace("ZERO", zero))) {
            let named = code(&format!("const ALL = {vector};"), "ALL");
            assert!(code("", &vector) == expected && named == expected, "{vector} of {scalar}");
        }
    }
}

#[test]
fn such_a_vector_is_right_wherever_a_constant_is_needed() {
    let source = "const_assert vec4(vec3(), 2).w == 2 && vec4(mat3x3f()[0], 1).y == 0;
        const_assert vec4(vec2(), 0.5, 1).z * 1e300 > 1e299;
        var<workgroup> cells: array<u32, vec3(vec2i(), 5).z>;
        @compute @workgroup_size(vec3u(vec2u(), 8).z) fn main() { let copy: array<u32, 5> = cells; }";
    assert_eq!(parse_wgsl(source).unwrap().0.entry_points[0].workgroup_size, [8, 1, 1]);
}

#[test]
fn a_name_that_is_no_vector_is_left_alone() {
    let items = "struct vec4f { a: vec2f, b: f32 } fn vec3f(a: vec2f, b: u32) -> u32 { return b; }
        alias Both = array<vec2f, 2>;";
    let body =
        "out[0] = u32(vec4f(vec2f(), 1).b) + vec3f(vec2f(), 2) + u32(Both(vec2f(), vec2f())[1].x);";
    let code = |body| try_compile(&compute(items, body), &Options::new()).unwrap();
    assert!(code(body) == code("out[0] = 3;"));
    let cast = compute("const N = vec2i();", "_ = vec2f(); _ = bitcast<vec2<f32>>(N);");
    assert_eq!(parse_wgsl(&cast).map(drop), Ok(()));
    let cycle = compute("alias A = B; alias B = A;", "_ = A(vec2f(), 1);");
    assert_eq!(parse_wgsl(&cycle).unwrap_err().kind(), ErrorKind::Parse);
}

#[test]
fn overrides_are_applied_rightly_to_a_module_that_naga_parsed() {
    let source = |first, vector| build("f32", first, vector);
    let expected = try_compile(&source("", "vec4f(0, 0, 1, 0)"), &Options::new()).unwrap();
    for vector in [
        "vec4(vec2f(), one, 0)",
        "vec4(vec3(NAMED, one), 0)",
        "vec4(WHOLE.inner.pairs[u32(one)], 1, 0)",
        "vec4(vec2(T()), one, 0)",
        "array(ALL, ALL)[u32(one)]",
    ] {
        let text = source("override one: f32; const ALL = vec4f(vec2f(), 1, 0);", vector);
        let module = naga::front::wgsl::parse_str(&text).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let options = Options::new().with_overrides([("one", 1.0)]);
        assert!(compile(&module, &info.unwrap(), &options).unwrap() == expected, "{vector}");
    }
}

#[test]
fn spans_are_those_of_the_text_that_was_given() {
    let source = compute(
        "const A = vec4f(vec3f(), 1); struct S { a: u32 } var<private> s: S; override o = 2u;
         fn f() -> vec4f { var v = vec4(vec2f(), 1, 2); loop { if s.a == o { break; } v += A; } return v; }",
        "out[0] = u32(f().x);",
    );
    let spans = |module: Module| {
        let (_, function) = module.functions.iter().next().unwrap();
        let mut spans: Vec<Span> = function.body.span_iter().map(|(_, &span)| span).collect();
        spans.extend(module.functions.iter().map(|it| module.functions.get_span(it.0)));
        spans.extend(module.constants.iter().map(|it| module.constants.get_span(it.0)));
        spans.extend(module.overrides.iter().map(|it| module.overrides.get_span(it.0)));
        let (types, globals) = (&module.types, &module.global_variables);
        spans.extend(types.iter().filter(|it| it.1.name.is_some()).map(|it| types.get_span(it.0)));
        spans.extend(globals.iter().map(|it| globals.get_span(it.0)));
        let main = &module.entry_points[0].function.expressions;
        spans.extend(main.iter().map(|it| main.get_span(it.0)));
        spans.retain(|span| span.to_range().is_some_and(|it| !source[it].starts_with("vec")));
        spans
    };
    let plain = naga::front::wgsl::parse_str(&source).unwrap();
    assert_eq!(spans(parse_wgsl(&source).unwrap().0), spans(plain));

    for (body, place) in [
        ("_ = vec4(vec3f(), 1); _ = missing;", "missing"),
        ("_ = vec4(vec3f(), 1); _ = vec4f(vec2f(), 1);", "vec4f(vec2f(), 1)"),
        ("_ = vec3(vec2<bool>(), true).wrong;", "wrong"),
    ] {
        let source = compute("", body);
        assert_eq!(&source[parse_wgsl(&source).unwrap_err().span().unwrap()], place);
    }
}

#[test]
fn a_text_is_parsed_only_so_often() {
    let outcome = |count, ty| {
        let asserts = format!("const_assert {ty}(NO, true).z;").repeat(count);
        parse_wgsl(&format!("const NO = vec2<bool>(); {asserts}")).map(drop).map_err(|it| it.kind())
    };
    assert_eq!(outcome(20, "vec3"), Ok(()));
    assert_eq!(outcome(MAX_WGSL_REPARSES + 1, "vec3<bool>"), Ok(()));
    assert_eq!(outcome(MAX_WGSL_REPARSES + 1, "vec3"), Err(ErrorKind::Limit));
}
