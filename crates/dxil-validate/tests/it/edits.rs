//! Small edits of one module, at the edges of the rules.

use std::fs;

use dxil_container::Container;
use dxil_ir::{AttributeKind, Context, Module, text};
use dxil_shader::{Shader, derive};
use dxil_validate::{Report, Rule, validate_module};

use crate::{containers, testdata};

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

/// DXC refuses the parts that we would derive for these.
#[test]
fn what_has_no_agreed_parts_is_refused() {
    let report = validate_edit(
        r#"!"TINT", i8 9, i8 0, !{i32 0}, i8 2, i32 1, i8 4, i32 1, i8 0"#,
        r#"!"SV_SampleIndex", i8 5, i8 12, !{i32 0}, i8 1, i32 1, i8 1, i32 64, i8 -1"#,
    );
    assert!(report.breaks(Rule::MetaWellFormed), "{report}");

    let scene =
        r#"!{i32 0, %Bytes* undef, !"", i32 0, i32 0, i32 1, i32 16, i1 0, i1 0, i1 0, null}"#;
    let report = validate_edit("!{!5, !6}, null", &format!("!{{!5, !6}}, !{{{scene}}}"));
    assert!(report.breaks(Rule::SmInvalidResourceKind), "{report}");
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
            derive::pipeline_state(&cx, &shader).unwrap().resources,
            stated.resources,
            "{name}"
        );
        targets += stated.resources.iter().filter(|it| it.used_by_atomic64).count();
    }
    assert!(targets > 0);
}

#[test]
fn the_attributes_of_a_lifetime_marker_are_not_read() {
    let (cx, mut module) = (Context::new(), Module::new());
    let ty = cx.function_type(cx.void(), &[cx.i64(), cx.pointer(cx.i8())]);
    let marker = module.add_function(&cx, "llvm.lifetime.end", ty);
    module[marker].attributes = cx.function_attributes(&[AttributeKind::STRUCT_RET]);
    dxil_ir::verify(&cx, &module).unwrap();
}
