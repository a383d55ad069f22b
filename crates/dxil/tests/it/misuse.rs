//! An author's mistakes get an error that says what to change.

use dxil::ir::Context;
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{
    Compute, Node, NodeId, NodeIo, RayTracing, Shader, Stage, SubobjectData, Vertex, WaveSize,
};
use dxil::validate::{Report, Rule};
use dxil::{EmitOptions, ErrorKind, ShaderModel};

fn with_entries(cx: &Context, mut shader: Shader, entries: &[(&str, Stage)]) -> Shader {
    for (name, stage) in entries {
        let entry = shader.add_entry(cx, name, stage.clone());
        let mut b = shader.define(cx, entry);
        b.ret_void();
        b.finish().unwrap();
    }
    shader
}

fn compute(cx: &Context) -> Shader {
    with_entries(cx, Shader::new(ShaderModel::V6_6), &[("main", Compute::new([1; 3]).into())])
}

#[track_caller]
fn refused(cx: &Context, shader: Shader) -> dxil::Error {
    dxil::emit(cx, shader, &EmitOptions::default()).unwrap_err()
}

#[test]
fn entry_points_must_suit_the_shader() {
    let cx = &Context::new();
    let (shader, library) = (Shader::new(ShaderModel::V6_6), Shader::library(ShaderModel::V6_6));
    let vertex = |name| (name, Stage::from(Vertex::new()));
    let ranged = Compute::new([1; 3]).with_wave_size(WaveSize::range(8, 16, None));
    for (shader, entries, message) in [
        (&shader, &[][..], "the shader has no entry point"),
        (
            &shader,
            &[vertex("a"), vertex("b")],
            "entry point `b` is the second, so it needs a library",
        ),
        (
            &shader,
            &[("a", RayTracing::generation().into())],
            "a raygeneration shader needs a library",
        ),
        (
            &shader,
            &[("a", ranged.into())],
            "entry point `a`: a range of wave sizes needs shader model 6.8",
        ),
        (&library, &[vertex("a"), vertex("a")], "there is more than one entry point `a`"),
    ] {
        let error = refused(cx, with_entries(cx, shader.clone(), entries));
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert!(error.to_string().starts_with(message), "{error}");
    }
}

#[test]
fn an_entry_point_needs_code_and_its_own_name() {
    let cx = &Context::new();
    let mut shader = Shader::library(ShaderModel::V6_3);
    shader.add_entry(cx, "sky", RayTracing::miss(cx.named_struct("struct.Ray", &[cx.f32()])));
    assert_eq!(refused(cx, shader).to_string(), "entry point `sky` has no code");

    let mut shader = Shader::library(ShaderModel::V6_3);
    shader.add_function(cx, "main", cx.function_type(cx.void(), &[]));
    let error = refused(cx, with_entries(cx, shader, &[("main", Vertex::new().into())]));
    assert_eq!(
        error.to_string(),
        "entry point `main` shares its name with another global of the library"
    );
}

#[test]
fn root_signatures_and_subobjects_each_have_their_place() {
    let cx = &Context::new();
    let mut library = Shader::library(ShaderModel::V6_3);
    library.set_root_signature("CBV(b0)".parse().unwrap());
    assert!(refused(cx, library).to_string().contains("add a subobject"));

    let mut shader = compute(cx);
    shader.add_subobject("limits", SubobjectData::PipelineConfig { max_recursion_depth: 1 });
    assert!(refused(cx, shader).to_string().contains("only a library"));
}

#[test]
fn bindings_are_checked() {
    let cx = &Context::new();
    let mut shader = compute(cx);
    shader.add_resource(cx, Resource::raw_buffer("first", Binding::new(0, 0).array(2)));
    shader.set_root_signature("SRV(t0)".parse().unwrap());
    assert!(refused(cx, shader.clone()).to_string().contains("t0"));
    dxil::emit(cx, shader.clone(), &crate::unchecked()).unwrap();

    shader.add_resource(cx, Resource::raw_buffer("second", Binding::new(0, 1)));
    let error = refused(cx, shader);
    assert_eq!(
        error.cause::<dxil::resources::Error>().unwrap().kind(),
        dxil::resources::ErrorKind::Overlap
    );
}

#[test]
fn node_records_are_checked_as_they_are_declared() {
    let cx = &Context::new();
    let mut shader = Shader::library(ShaderModel::V6_8);
    let (node, vertex) =
        (shader.add_entry(cx, "n", Node::thread()), shader.add_entry(cx, "v", Vertex::new()));
    let record = cx.named_struct("struct.R", &[cx.f32()]);
    for (entry, input, message) in [
        (vertex, NodeIo::input(None), "entry point `v`: it is not a node"),
        (node, NodeIo::input(cx.f32()), "a record is a struct"),
        (
            node,
            NodeIo::input(record).with_dispatch_grid_field(0),
            "field 0 of `%struct.R` is not 1 to 3 integers",
        ),
        (node, NodeIo::output(NodeId::new("n", 0), None, 1), "a node has one input"),
    ] {
        let error = shader.add_node_input(cx, entry, input).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_fault_in_text_has_its_span() {
    let error =
        dxil::assemble("define void @main() { ret i33 }", &EmitOptions::default()).unwrap_err();
    assert_eq!(error.cause::<dxil::ir::Error>().unwrap().span(), Some(30..31));
}

#[test]
fn a_library_exports_no_function_under_another_name() {
    let cx = &Context::new();
    let mut library = Shader::library(ShaderModel::V6_3);
    for _ in 0..2 {
        let function = library.add_function(cx, "fog", cx.function_type(cx.void(), &[]));
        let mut b = library.define_function(cx, function);
        b.ret_void();
        b.finish().unwrap();
    }
    let message = "function `fog` shares its name with another global of the library";
    assert_eq!(refused(cx, library).to_string(), message);
}

#[test]
fn forgetting_to_optimize_gives_one_error_that_says_so() {
    let cx = &Context::new();
    let mut shader = compute(cx);
    let mut b = shader.define(cx, shader.entry_named("main").unwrap());
    let pair = b.aggregate(cx.vector(cx.f32(), 2), &[b.value(1f32), b.value(2f32)]);
    let roots = b.dx().sqrt(pair);
    b.extract_element(roots, 0u32);
    b.finish().unwrap();

    let error = refused(cx, shader.clone());
    assert_eq!(
        error.to_string(),
        "the code is not legal DXIL yet, as it breaks `Instr.Allowed`: call `Shader::optimize` before `emit`"
    );
    let report = std::error::Error::source(&error).unwrap().downcast_ref::<Report>().unwrap();
    assert!(report.breaks(Rule::InstrAllowed));
    shader.optimize(cx).unwrap();
    dxil::emit(cx, shader, &EmitOptions::default()).unwrap();
}
