//! Input just within a limit goes through every step, and input past it is refused. The limits that only one
//! crate knows of are tested there.

use dxil::container::{self, Container, ContainerBuilder, PartKind};
use dxil::ir::{self, Context};
use dxil::limits::*;
use dxil::shader::Shader;
use dxil::validate::validate_module;

use super::{STACK_BYTES, exercise};
use crate::{on_stack, read_text};

const RETURN: &str = "  ret void\n}";

/// A valid pixel shader, with more code and more at the top level.
fn shader_with(code: &str, rest: &str) -> String {
    read_text("invalid/base.ll").replace(RETURN, &format!("{code}\n{RETURN}\n{rest}"))
}

/// A shader whose constant buffer is `%S0`, where each of `levels` structs has `field` for the next.
fn nested_buffer(levels: u32, field: impl Fn(u32) -> String) -> String {
    let (mut types, mut annotations) = (format!("%S{levels} = type {{ i32 }}\n"), String::new());
    for level in 0..=levels {
        if level < levels {
            types += &format!("%S{level} = type {{ {} }}\n", field(level + 1));
        }
        annotations += &format!(", %S{level} undef, !{{i32 16, !{{i32 6, !\"a\", i32 3, i32 0}}}}");
    }
    let rest = format!("{types}!dx.typeAnnotations = !{{!{{i32 0{annotations}}}}}");
    shader_with("", &rest).replace("%Constants* undef", "%S0* undef")
}

#[test]
fn the_deepest_nesting_goes_through_every_step() {
    let depth = MAX_NESTING as usize - 4;
    let nest =
        |open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
    let copy = |ty: String| {
        let code = format!("%p = alloca {ty}\n%v = load {ty}, {ty}* @g\nstore {ty} %v, {ty}* %p");
        shader_with(&code, &format!("@g = internal global {ty} zeroinitializer"))
    };
    let sum = nest("i32 add (", "i32 ptrtoint (i32* @g to i32)", ", i32 1)");
    let address = nest("i32* getelementptr (i32, ", "i32* @g", ", i32 1)");
    let sources = [
        copy(nest("[1 x ", "i32", "]")),
        copy(nest("{ ", "i32", " }")),
        shader_with(&format!("store {sum}, i32* @g"), "@g = global i32 0"),
        shader_with(&format!("store i32 1, {address}"), "@g = global i32 0"),
        shader_with("", &format!("!a = !{{{}}}", nest("!{", "", "}"))),
        nested_buffer(depth as u32, |next| format!("%S{next}")),
    ];
    for source in sources {
        on_stack(STACK_BYTES, || {
            ir::text::parse(&Context::new(), &source).unwrap();
            exercise::text(source.as_bytes());
        });
    }
}

#[test]
fn a_container_past_its_size_or_its_parts_is_refused_by_its_header() {
    const SIZE_AT: usize = 24;
    for (at, count) in [(SIZE_AT, MAX_CONTAINER_BYTES + 1), (SIZE_AT + 4, MAX_PARTS + 1)] {
        let mut bytes = ContainerBuilder::new().finish().unwrap();
        bytes[at..at + 4].copy_from_slice(&(count as u32).to_le_bytes());
        assert_eq!(Container::parse(&bytes).unwrap_err().kind(), container::ErrorKind::Limit);
    }
    let mut builder = ContainerBuilder::new();
    (0..MAX_PARTS).for_each(|_| _ = builder.push(PartKind::PRIV, &[]));
    on_stack(STACK_BYTES, || exercise::container(&builder.finish().unwrap()));
    let error = builder.push(PartKind::PRIV, &[]).finish().unwrap_err();
    assert_eq!(error.kind(), container::ErrorKind::Limit);
}

#[test]
fn bitcode_past_its_size_is_refused() {
    let mut bytes = vec![0; MAX_BITCODE_BYTES + 4];
    bytes[..4].copy_from_slice(b"BC\xc0\xde");
    assert_eq!(
        ir::bitcode::read(&Context::new(), &bytes).unwrap_err().kind(),
        ir::ErrorKind::Limit
    );
}

#[test]
fn a_constant_past_its_size_is_refused() {
    let (cx, len) = (Context::new(), MAX_CONSTANT_SIZE.isqrt() as usize);
    let array = |member, len: usize| {
        cx.const_aggregate(cx.array(cx.constant_type(member), len as u64), &vec![member; len])
    };
    let row = array(cx.constant(1u32), len).unwrap();
    assert!(array(row, len / 2).is_ok());
    assert_eq!(array(row, len).unwrap_err().kind(), ir::ErrorKind::Limit);
}

#[test]
fn what_many_instructions_can_share_is_kept_short() {
    let cx = Context::new();
    let check = |source: String| {
        ir::text::parse(&cx, &source).and_then(|it| ir::verify(&cx, &it)).map_err(|it| it.kind())
    };
    for (excess, outcome) in [(0, Ok(())), (1, Err(ir::ErrorKind::Limit))] {
        let texts: String =
            (0..MAX_TEXT_ATTRIBUTES + excess).map(|it| format!(" \"{it}\"")).collect();
        assert_eq!(check(format!("declare void @f(){texts}")), outcome);
        assert_eq!(check(format!("declare void @f() #0 attributes #0 = {{{texts} }}")), outcome);

        let bounds = (0..2 * (MAX_RANGE_INTERVALS + excess)).map(|it| format!("i32 {it}"));
        let load = format!("load i32, i32* @g, !range !{{{}}}", Vec::from_iter(bounds).join(", "));
        assert_eq!(check(shader_with(&load, "@g = global i32 0")), outcome);
    }
}

#[test]
fn a_value_past_its_parts_is_not_split() {
    let ty = format!("[{} x i32]", MAX_VALUE_PARTS + 1);
    let code = format!("%v = load {ty}, {ty}* @a\nstore {ty} %v, {ty}* @b");
    let source =
        shader_with(&code, &format!("@a = external global {ty}\n@b = external global {ty}"));
    let cx = Context::new();
    let mut shader = Shader::from_module(&cx, ir::text::parse(&cx, &source).unwrap()).unwrap();
    let error = shader.legalize(&cx).unwrap_err().to_string();
    assert!(error.contains(&format!("more than {MAX_VALUE_PARTS} scalars")), "{error}");
}

#[test]
fn a_buffer_past_its_fields_is_not_laid_out() {
    // Arithmetic wraps as in DXC, so each array seems to fit its struct.
    let source = nested_buffer(2, |next| format!("[{} x %S{next}]", (1 << 28) + 1));
    let cx = Context::new();
    let report = validate_module(&cx, ir::text::parse(&cx, &source).unwrap());
    assert!(report.errors().any(|it| it.message().contains("too many fields")), "{report}");
}

#[test]
fn findings_that_repeat_a_long_name_are_cut_short() {
    let name = "f".repeat(1 << 15);
    let code = "udiv i32 1, 0\n".repeat(2 * MAX_REPORT_BYTES / name.len());
    let source = shader_with(&code, "").replace("@main", &format!("@{name}"));
    let cx = Context::new();
    let report = validate_module(&cx, ir::text::parse(&cx, &source).unwrap());
    assert!(report.is_truncated() && report.errors().count() <= MAX_REPORT_BYTES / name.len());
}

#[test]
fn an_op_on_a_huge_vector_is_not_split() {
    let cx = Context::new();
    let module = ir::text::parse(&cx, &read_text("fuzz/op-on-a-huge-vector.text")).unwrap();
    let error = Shader::from_module(&cx, module).unwrap().optimize(&cx).unwrap_err();
    assert_eq!(error.kind(), dxil::shader::ErrorKind::Limit);
    assert!(error.to_string().starts_with("@f: scalarizing ops on vectors"), "{error}");
}
