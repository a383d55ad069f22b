//! What findings say about versions, stages and `PSV0`.

use dxil_container::psv::{self, PipelineState};
use dxil_container::{Container, ContainerBuilder, PartKind};
use dxil_ir::{Context, text};
use dxil_shader::Shader;
use dxil_validate::{Report, Rule, validate};

use crate::read;

fn errors(report: &Report) -> Vec<(Rule, &str)> {
    report.errors().map(|error| (error.rule(), error.message())).collect()
}

/// The container of an entry point with this code, completed and not validated.
fn container(profile: &str, validator: &str, code: &str) -> Vec<u8> {
    let [stage, major, minor] = Vec::from_iter(profile.split('_'))[..] else { panic!("{profile}") };
    let validator = validator.replace('.', ", i32 ");
    let properties = if stage == "cs" { "!{i32 4, !{i32 4, i32 1, i32 1}}" } else { "null" };
    let entry = if stage == "lib" { r#"null, !"""# } else { r#"void ()* @main, !"main""# };
    let dxil = if minor == "15" { "8" } else { minor };
    let source = format!(
        r#"@tile = addrspace(3) global [16 x i32] undef, align 4
        define void @main() {{
          {code}
          ret void
        }}
        declare float @dx.op.unary.f32(i32, float) nounwind readnone
        declare void @dx.op.barrier(i32, i32) noduplicate nounwind
        !dx.version = !{{!0}}
        !dx.valver = !{{!1}}
        !dx.shaderModel = !{{!2}}
        !dx.entryPoints = !{{!3}}
        !0 = !{{i32 1, i32 {dxil}}}
        !1 = !{{i32 {validator}}}
        !2 = !{{!"{stage}", i32 {major}, i32 {minor}}}
        !3 = !{{{entry}, null, null, {properties}}}"#
    );
    let cx = Context::new();
    let mut shader = Shader::from_module(&cx, text::parse(&cx, &source).unwrap()).unwrap();
    shader.complete(&cx).unwrap();
    shader.into_container(&cx).unwrap().finish().unwrap()
}

fn with_state(bytes: &[u8], edit: impl FnOnce(&mut PipelineState)) -> Report {
    let container = Container::parse(bytes).unwrap();
    let mut state = container.pipeline_state().unwrap().unwrap();
    edit(&mut state);
    let mut parts = ContainerBuilder::from(&container);
    validate(&parts.set(PartKind::PSV0, state.to_bytes().unwrap()).finish().unwrap())
}

/// DXC's `PSVRuntimeInfo4` takes 56 bytes, and ends with the size of groupshared memory.
#[test]
fn validator_1_10_has_the_size_of_groupshared_memory_in_its_pipeline_state() {
    let store = "store i32 1, i32 addrspace(3)* getelementptr inbounds \
                 ([16 x i32], [16 x i32] addrspace(3)* @tile, i32 0, i32 3), align 4";
    let bytes = container("cs_6_0", "1.10", store);
    assert_eq!(validate(&bytes).findings(), []);
    let parsed = Container::parse(&bytes).unwrap();
    let words = parsed.part(PartKind::PSV0).unwrap().data().as_chunks().0;
    assert_eq!([words[0], words[14]].map(u32::from_le_bytes), [56, 64]);

    assert!(!with_state(&bytes, |state| state.group_shared_bytes = 0).is_valid());
    assert!(!with_state(&bytes, |state| state.version = psv::PsvVersion::V3).is_valid());
    assert!(validate(&container("cs_6_0", "1.11", store)).breaks(Rule::MetaVersionSupported));
}

#[test]
fn an_offline_library_must_be_linked() {
    let message =
        "a `lib_6_x` library is for no validator, and must be linked for a shader model first";
    let report = validate(&container("lib_6_15", "0.0", ""));
    assert_eq!(errors(&report), [(Rule::MetaVersionSupported, message)]);
}

#[test]
fn a_conflict_with_the_stage_names_the_op_and_what_allows_it() {
    let derivative = "%d = call float @dx.op.unary.f32(i32 83, float 1.0)";
    assert!(validate(&container("cs_6_6", "1.8", derivative)).is_valid());
    let too_old =
        "DerivCoarseX in the compute stage needs validator 1.8; raise `!dx.valver` from 1.7";
    for (profile, validator, code, message) in [
        ("cs_6_6", "1.7", derivative, too_old),
        ("cs_6_5", "1.7", derivative, &format!("{too_old}, and the shader model to 6.6")),
        (
            "cs_6_5",
            "1.8",
            derivative,
            "DerivCoarseX takes derivatives, which the compute stage has from shader model 6.6",
        ),
        (
            "vs_6_0",
            "1.8",
            "call void @dx.op.barrier(i32 80, i32 9)",
            "this Barrier is not for the vertex stage of entry point `main`, only for compute, library, mesh, \
             amplification, node",
        ),
    ] {
        let report = validate(&container(profile, validator, code));
        let error = report.errors().find(|error| error.message() == message);
        assert!(error.is_some_and(|error| error.instruction().is_some()), "{report}");
    }
}

#[test]
fn each_difference_in_the_pipeline_state_is_a_sentence() {
    type Edit = fn(&mut PipelineState);
    let bytes = container("cs_6_0", "1.6", "");
    let report = with_state(&bytes, |state| state.version = psv::PsvVersion::V1);
    assert_eq!(
        errors(&report)[0].1,
        "it has the layout of version 1, but validator 1.6 needs that of version 2; `rebuild` repairs it"
    );
    let report = with_state(&bytes, |state| state.num_threads[1] = 2);
    assert_eq!(
        errors(&report)[0].1,
        "its thread group size is (4, 2, 1), but the module gives (4, 1, 1)"
    );

    let edits: [(Edit, &str); 4] = [
        (
            |it| it.stage.depth_output = true,
            "its flag for a depth output is true, but the module gives false",
        ),
        (|it| it.resources[0].space = 7, "for resource 0, the space is 7, but the module gives 0"),
        (
            |it| it.outputs[0].start = None,
            "for output 0, the location is none, but the module gives row 0, column 0",
        ),
        (
            |it| it.outputs.push(it.outputs[0].clone()),
            "its number of outputs is 2, but the module gives 1",
        ),
    ];
    for (edit, message) in edits {
        let report = with_state(&read("corpus/ps-textured"), edit);
        assert_eq!(errors(&report)[0], (Rule::ContainerContentMatches, message));
    }
}
