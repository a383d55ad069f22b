//! Small edits of one module, at the edges of the rules.

use std::fs;

use dxil_container::{Container, PartKind};
use dxil_core::MeshOutputTopology;
use dxil_core::limits::MAX_REPORT_BYTES;
use dxil_ir::{AttributeKind, Context, Module, text};
use dxil_shader::{Shader, ShaderFlags, Stage, derive};
use dxil_validate::{Report, Rule, ensure_valid, validate, validate_module};

use crate::{containers, read, testdata};

fn validate_text(text: &str) -> Report {
    let cx = Context::new();
    validate_module(&cx, text::parse(&cx, text).expect(text))
}

fn validate_edit(from: &str, to: &str) -> Report {
    let base = fs::read_to_string(testdata("invalid/base.ll")).unwrap();
    assert!(base.contains(from), "{from}");
    validate_text(&base.replacen(from, to, 1))
}

/// The conformance suite has DXC confirm each verdict.
#[test]
fn each_edit_gets_dxcs_verdict() {
    for line in fs::read_to_string(testdata("invalid/edits.tsv")).unwrap().lines().skip(1) {
        let [rule, edit, from, to] = Vec::from_iter(line.split('\t'))[..] else { panic!("{line}") };
        let report = validate_edit(from, &to.replace("\\n", "\n"));
        match rule {
            "-" => assert!(report.is_valid(), "{edit}: {report}"),
            _ => assert!(report.breaks(Rule::from_name(rule).unwrap()), "{edit}: {report}"),
        }
    }
}

/// The versions of DXC disagree on its `PSV0`.
#[test]
fn a_writable_acceleration_structure_is_refused() {
    let scene =
        r#"!{i32 0, %Bytes* undef, !"", i32 0, i32 0, i32 1, i32 16, i1 0, i1 0, i1 0, null}"#;
    let report = validate_edit("!{!5, !6}, null", &format!("!{{!5, !6}}, !{{{scene}}}"));
    assert!(report.breaks(Rule::SmInvalidResourceKind), "{report}");
}

/// DXC up to 1.8.2405 reads them as `U32`. An element of a signature is still read so.
#[test]
fn a_view_cannot_have_packed_components() {
    for component in [17, 18] {
        let report = validate_edit("!{i32 0, i32 9}", &format!("!{{i32 0, i32 {component}}}"));
        assert!(report.breaks(Rule::SmInvalidResourceCompType), "{report}");
    }
}

/// DXC 1.8 accepts it. DXC 1.9 compares the indices in `PSV0`, one for each row, with the module's.
#[test]
fn an_element_needs_an_index_for_each_row() {
    let report = validate_edit(r#"!"UV", i8 9, i8 0, !{i32 0}"#, r#"!"UV", i8 9, i8 0, !{}"#);
    assert!(report.breaks(Rule::ContainerContentMatches), "{report}");
}

/// A library with `code`, whose own record has `signatures`.
fn library(code: &str, signatures: &str) -> String {
    format!(
        r#"target triple = "dxil-ms-dx"
        {code}
        !dx.version = !{{!0}}
        !dx.valver = !{{!1}}
        !dx.shaderModel = !{{!2}}
        !dx.entryPoints = !{{!3}}
        !0 = !{{i32 1, i32 3}}
        !1 = !{{i32 1, i32 8}}
        !2 = !{{!"lib", i32 6, i32 3}}
        !3 = !{{null, !"", {signatures}, null, null}}"#
    )
}

#[test]
fn the_signatures_of_a_librarys_own_record_are_not_read() {
    let report = validate_text(&library("", "i32 6"));
    assert!(report.is_valid(), "{report}");
}

/// DXC accepts it: with no stage, there is nothing for the property to overwrite.
#[test]
fn an_entry_point_with_no_stage_may_have_a_property_of_one() {
    let entry = r#"define void @f() { ret void }
        !dx.entryPoints = !{!9}
        !9 = !{void ()* @f, !"f", null, null, !{i32 7, i32 7}}"#;
    let report = validate_text(&(library("", "null") + "\n" + entry));
    assert!(report.is_valid(), "{report}");
}

/// DXC accepts it, though the first phi has no value yet on the edge.
#[test]
fn a_phi_may_take_an_earlier_phi_in_a_container_but_is_never_signed() {
    let code = "define void @f() {
        entry:
          br label %next
        next:
          %first = phi i32 [ 0, %entry ]
          %second = phi i32 [ %first, %entry ]
          ret void
        }";
    let cx = Context::new();
    let shader =
        Shader::from_module(&cx, text::parse(&cx, &library(code, "null")).unwrap()).unwrap();
    assert!(ensure_valid(&cx, &shader).unwrap_err().breaks(Rule::BitcodeValid));
    let report = validate(&shader.into_container(&cx).unwrap().finish().unwrap());
    assert!(report.is_valid(), "{report}");
}

#[test]
fn warnings_that_fill_the_report_do_not_hide_an_error() {
    let irreducible = |n| {
        let name = "f".repeat(1000);
        format!(
            "define void @{name}{n}() {{ br i1 true, label %a, label %b
            a: br i1 true, label %b, label %c  b: br label %a  c: ret void }}\n"
        )
    };
    let code = String::from_iter((0..MAX_REPORT_BYTES / 1000 + 2).map(irreducible));
    let report = validate_text(&library(&code, "null"));
    assert!(report.is_truncated() && report.breaks(Rule::RuntimeReducible));
    assert_eq!(Vec::from_iter(report.errors().map(|it| it.rule())), [Rule::FlowReducible]);
}

/// DXC overflows its stack on the first, and never ends on the second.
#[test]
fn long_and_circular_chains_get_a_verdict() {
    let calls: String = (0..20_000)
        .map(|n| format!("define void @f{n}() {{ call void @f{}() ret void }}\n", (n + 1) % 20_000))
        .collect();
    assert!(validate_text(&library(&calls, "null")).breaks(Rule::FlowNoRecursion));

    let cycle = "define void @f() {
          ret void
        never:
          %a = getelementptr i32, i32* %b, i32 0
          %b = getelementptr i32, i32* %a, i32 0
          %old = atomicrmw add i32* %a, i32 1 seq_cst
          ret void
        }";
    let report = validate_text(&library(cycle, "null"));
    assert!(report.breaks(Rule::InstrAtomicOpNonGroupsharedOrRecord), "{report}");
}

#[test]
fn a_target_of_64_bit_atomics_needs_no_mark_in_its_record() {
    let mut targets = 0;
    for (name, bytes) in containers("corpus").iter().filter(|(name, _)| name.contains("atomic")) {
        let (cx, container) = (Context::new(), Container::parse(bytes).unwrap());
        let Some(stated) = container.pipeline_state().unwrap() else { continue };
        let mut shader = Shader::from_container(&cx, &container).unwrap();
        shader.resources.set_atomic64(|_| false);
        assert_eq!(
            derive::pipeline_state(&cx, &shader, None).unwrap().resources,
            stated.resources,
            "{name}"
        );
        targets += stated.resources.iter().filter(|it| it.used_by_atomic64).count();
    }
    assert!(targets > 0);
}

/// A compute shader with a 64-bit atomic on one of its handles.
fn atomic_on(handle: &str) -> String {
    format!(
        r#"%dx.types.Handle = type {{ i8* }}
        %dx.types.ResBind = type {{ i32, i32, i32, i8 }}
        %dx.types.ResourceProperties = type {{ i32, i32 }}
        define void @main() {{
          %bare = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind {{ i32 0, i32 0, i32 0, i8 1 }}, i32 0, i1 false)
          %once = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %bare, %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
          %twice = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %once, %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
          %chosen = select i1 true, %dx.types.Handle %bare, %dx.types.Handle %bare
          %of_choice = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %chosen, %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
          %of_null = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle zeroinitializer, %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
          %old = call i64 @dx.op.atomicBinOp.i64(i32 78, %dx.types.Handle {handle}, i32 0, i32 0, i32 undef, i32 undef, i64 1)
          ret void
        }}
        declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1)
        declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
        declare i64 @dx.op.atomicBinOp.i64(i32, %dx.types.Handle, i32, i32, i32, i32, i64)
        !dx.version = !{{!0}}
        !dx.shaderModel = !{{!1}}
        !dx.resources = !{{!2}}
        !dx.entryPoints = !{{!3}}
        !0 = !{{i32 1, i32 6}}
        !1 = !{{!"cs", i32 6, i32 6}}
        !2 = !{{null, !{{!{{i32 0, {{ i32 }}* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, null}}}}, null, null}}
        !3 = !{{void ()* @main, !"main", null, !2, null}}"#
    )
}

#[test]
fn a_64_bit_atomic_needs_an_annotation_of_a_call() {
    let is_refused =
        |handle| validate_text(&atomic_on(handle)).breaks(Rule::InstrHandleNotFromCreateHandle);
    assert_eq!(["%once", "%of_choice", "%of_null"].map(is_refused), [false, true, true]);
}

/// DXC loses the record of a handle that is annotated twice, and takes it to come from the heap.
#[test]
fn an_atomic_through_two_annotations_needs_the_flag_of_heap_resources() {
    let flags = |handle: &str| {
        let cx = Context::new();
        let shader =
            Shader::from_module(&cx, text::parse(&cx, &atomic_on(handle)).unwrap()).unwrap();
        derive::Analysis::new(&cx, &shader).flags()
    };
    assert_eq!(flags("%twice") - flags("%once"), ShaderFlags::ATOMIC_INT64_ON_HEAP_RESOURCE);
}

#[test]
fn the_topology_of_a_mesh_counts_only_for_its_low_byte() {
    let (cx, bytes) = (Context::new(), read("corpus/ms-triangle.val15"));
    let container = Container::parse(&bytes).unwrap();
    let mut shader = Shader::from_container(&cx, &container).unwrap();
    let Stage::Mesh(mesh) = &mut shader.entries_mut()[0].stage else { panic!("no mesh shader") };
    mesh.topology = MeshOutputTopology::from_raw(mesh.topology.raw() | 1 << 19);
    let derived = derive::pipeline_state(&cx, &shader, None).unwrap().to_bytes().unwrap();
    assert_eq!(derived, container.part(PartKind::PSV0).unwrap().data());
}

#[test]
fn a_stream_mask_counts_only_for_the_four_streams() {
    let (cx, bytes) = (Context::new(), read("corpus/gs-adjacency"));
    let container = Container::parse(&bytes).unwrap();
    let mut shader = Shader::from_container(&cx, &container).unwrap();
    let Stage::Geometry(state) = &mut shader.entries_mut()[0].stage else { panic!("other stage") };
    state.stream_mask |= 0x110;
    let derived = derive::pipeline_state(&cx, &shader, None).unwrap().to_bytes().unwrap();
    assert_eq!(derived, container.part(PartKind::PSV0).unwrap().data());
}

/// DXC adds a second list of a node's outputs to the first, and a wave size to a range before it.
#[test]
fn a_repeated_property_adds_to_the_first() {
    let entry = r#"define void @f() { ret void }
        !dx.entryPoints = !{!9}
        !7 = !{!{i32 1, i32 6}}
        !8 = !{i32 8, i32 15, i32 21, !7, i32 23, !{i32 4, i32 8, i32 0}, i32 21, !7, i32 11, !{i32 16}}
        !9 = !{void ()* @f, !"f", null, null, !8}"#;
    let cx = Context::new();
    let module = text::parse(&cx, &(library("", "null") + "\n" + entry)).unwrap();
    let shader = Shader::from_module(&cx, module).unwrap();
    let Stage::Node(node) = &shader.entries()[0].stage else { panic!("no node") };
    assert_eq!(node.outputs.len(), 2);
    assert_eq!(node.wave_size.map(|size| (size.min, size.max)), Some((16, 8)));
}

/// By the source of DXC's `RDAT` writer.
#[test]
fn only_an_input_or_an_output_node_has_a_record_count_and_only_the_node_an_id() {
    let has_count_and_id = |flags: u32| {
        let entry = format!(
            r#"define void @f() {{ ret void }}
            !dx.entryPoints = !{{!9}}
            !9 = !{{void ()* @f, !"f", null, null, !{{i32 8, i32 15, i32 21, !{{!8}}}}}}
            !8 = !{{i32 1, i32 {flags}, i32 3, i32 4}}"#
        );
        let cx = Context::new();
        let module = text::parse(&cx, &(library("", "null") + "\n" + &entry)).unwrap();
        let shader = Shader::from_module(&cx, module).unwrap();
        let data = derive::runtime_data(&cx, &shader, &derive::Analysis::new(&cx, &shader));
        let data = data.unwrap();
        let output = &data.functions[0].node.as_ref().unwrap().outputs[0];
        (output.max_records.is_some(), output.output_id.is_some())
    };
    let expected = [(true, true), (true, false), (false, false), (false, false)];
    assert_eq!([0x06, 0x21, 0x26, 0x80].map(has_count_and_id), expected);
}

#[test]
fn the_attributes_of_a_lifetime_marker_are_not_read() {
    let (cx, mut module) = (Context::new(), Module::new());
    let ty = cx.function_type(cx.void(), &[cx.i64(), cx.pointer(cx.i8())]);
    let marker = module.add_function(&cx, "llvm.lifetime.end", ty);
    module[marker].attributes = cx.function_attributes(&[AttributeKind::STRUCT_RET]);
    dxil_ir::verify(&cx, &module).unwrap();
}
