//! What a finding says about its place.

use dxil_container::{Container, PartKind};
use dxil_core::ResourceClass;
use dxil_ir::{Context, text};
use dxil_resources::Resource;
use dxil_shader::Shader;
use dxil_validate::{Finding, Report, Rule, validate, validate_shader};

use crate::read;

fn first_error(report: &Report) -> &Finding {
    report.errors().next().unwrap()
}

#[test]
fn a_finding_names_its_resource_element_or_part() {
    for (case, start) in [
        ("Meta.StructBufAlignment", "UAV "),
        ("Meta.SignatureOverlap", "output `"),
        ("Sm.MaxTheadGroup", "entry point `main`"),
        ("Container.PartInvalid", "part XTRA"),
    ] {
        let report = validate(&read(&format!("invalid/{case}")));
        assert!(first_error(&report).subject().unwrap().starts_with(start), "{report}");
    }
}

#[test]
fn a_resource_has_its_name_from_the_reflection_part() {
    let (cx, bytes) = (Context::new(), read("corpus/ps-textured"));
    let mut shader = Shader::from_container(&cx, &Container::parse(&bytes).unwrap()).unwrap();
    let texture = shader.resources.of_class(ResourceClass::SRV)[0].clone();
    shader.add_resource(&cx, Resource::raw_buffer("intruder", texture.binding()));
    let bytes = shader.into_container(&cx).unwrap().finish().unwrap();
    assert!(Container::parse(&bytes).unwrap().part(PartKind::STAT).is_some());
    let report = validate(&bytes);
    let overlap = report.errors().find(|it| it.rule() == Rule::SmResourceRangeOverlap).unwrap();
    assert!(overlap.subject().unwrap().starts_with("SRV `intruder`"), "{overlap}");
}

#[test]
fn an_instruction_has_its_source_line_in_a_module_and_in_a_container() {
    let source = "
        define void @main() {
          call void @llvm.dbg.value(metadata i32 0, i64 0, metadata !8, metadata !DIExpression()), !dbg !6
          %quotient = udiv i32 1, 0, !dbg !7
          ret void, !dbg !6
        }
        declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
        target triple = \"dxil-ms-dx\"
        !llvm.module.flags = !{!0}
        !dx.version = !{!1}
        !dx.shaderModel = !{!2}
        !dx.entryPoints = !{!3}
        !0 = !{i32 2, !\"Debug Info Version\", i32 3}
        !1 = !{i32 1, i32 0}
        !2 = !{!\"vs\", i32 6, i32 0}
        !3 = !{void ()* @main, !\"main\", null, null, null}
        !4 = !DIFile(filename: \"blur.hlsl\", directory: \"\")
        !5 = !DISubprogram(name: \"main\", file: !4)
        !6 = !DILocation(line: 3, scope: !5)
        !7 = !DILocation(line: 12, column: 20, scope: !5)
        !8 = !DILocalVariable(tag: DW_TAG_auto_variable, scope: !5)";
    let cx = Context::new();
    let shader = Shader::from_module(&cx, text::parse(&cx, source).unwrap()).unwrap();
    let of_module = validate_shader(&cx, &shader);
    let bytes = shader.into_container(&cx).unwrap().finish().unwrap();
    assert!(Container::parse(&bytes).unwrap().debug_program().unwrap().is_some());
    for report in [of_module, validate(&bytes)] {
        let error = first_error(&report);
        assert_eq!((error.rule(), error.function()), (Rule::InstrNoUDivByZero, Some("main")));
        assert!(error.instruction().unwrap().ends_with("= udiv i32 1, 0"), "{error}");
        assert_eq!(error.source().unwrap().to_string(), "blur.hlsl:12:20");
    }
}
