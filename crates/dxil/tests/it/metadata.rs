//! Odd metadata is kept, and malformed metadata gets an error that names its record and its field.

use dxil::container::PartKind;
use dxil::ir::{Context, text};
use dxil::rootsig::RootSignature;
use dxil::shader::annotations::StructAnnotation;
use dxil::shader::{Compute, PropertyTag, Shader, SubobjectData};
use dxil::{Error, ErrorKind, HitGroupType, ValidatorVersion};

use crate::{container, emit, listing, part, unchecked};

/// A module of a profile whose entry point has these properties. `rest` defines their nodes, from `!10`.
fn module(profile: &str, properties: &str, rest: &str) -> String {
    let library = if profile == "lib" { "!{null, !\"\", null, null, null}" } else { "!{}" };
    let entries = if profile == "lib" { "!4, !2" } else { "!2" };
    format!(
        "define void @main() {{ ret void }}
        !dx.version = !{{!0}}
        !dx.shaderModel = !{{!1}}
        !dx.entryPoints = !{{{entries}}}
        !0 = !{{i32 1, i32 8}}
        !1 = !{{!\"{profile}\", i32 6, i32 8}}
        !2 = !{{void ()* @main, !\"main\", null, null, !3}}
        !3 = !{{{properties}}}
        !4 = {library}
        {rest}"
    )
}

fn read(cx: &Context, text: &str) -> Result<Shader, Error> {
    Shader::from_module(cx, text::parse(cx, text).unwrap())
}

#[test]
fn an_error_names_the_record_and_the_field() {
    let entry = "node 0 of `!dx.entryPoints`";
    let node = "node 1 of `!dx.entryPoints`";
    let valid = module("vs", "", "");
    for (text, record, fault) in [
        (module("cs", "i32 4", ""), entry, "the property list is not pairs of a tag and a value"),
        (module("cs", "i32 4, null", ""), entry, "tag 4 of the property list has no value"),
        (
            module("cs", "i32 4, !10", "!10 = !{i32 1, i32 1}"),
            entry,
            "the thread group size is not three integers",
        ),
        (module("cs", "i32 0, !\"all\"", ""), entry, "the shader flags is not an integer"),
        (
            module("ds", "i32 2, !10", "!10 = !{i32 2}"),
            entry,
            "the domain state has 1 fields, not 2",
        ),
        (
            module("ds", "i32 2, !10", "!10 = !{i32 2, null}"),
            entry,
            "the control point count is not an integer",
        ),
        (
            module("lib", "i32 8, i32 15, i32 21, !10", "!10 = !{!11} !11 = !{i32 3, float 1.0}"),
            node,
            "node output 0: the record count is not an integer",
        ),
        (valid.replace("void ()* @main, ", "i32 1, "), entry, "the function is not a function"),
        (valid.replace("!\"main\"", "!\"\\FF\""), entry, "the name is not UTF-8"),
        (valid.replace("i32 1, i32 8", "i32 1"), "`!dx.version`", "the node has 1 fields, not 2"),
        (valid.replace("= !{!1}", "= !{!1, !1}"), "`!dx.shaderModel`", "it has 2 nodes, not 1"),
        (
            module("vs", "", "!dx.viewIdState = !{!10} !10 = !{[1 x i8] c\"a\"}"),
            "`!dx.viewIdState`",
            "the state is not an array of `i32`",
        ),
        (
            module("lib", "", "!dx.subobjects = !{!10} !10 = !{!\"a\", i32 9, i32 4}"),
            "node 0 of `!dx.subobjects`",
            "the attribute size is not an integer",
        ),
    ] {
        let error = read(&Context::new(), &text).unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string()),
            (ErrorKind::Malformed, format!("{record}: {fault}"))
        );
    }
    assert_eq!(
        read(&Context::new(), &module("xs", "", "")).unwrap_err().kind(),
        ErrorKind::UnknownProfile
    );
    let error = read(&Context::new(), "").unwrap_err();
    assert_eq!(error.to_string(), "the module has no `!dx.shaderModel`");
}

#[test]
fn what_is_left_out_has_dxcs_default() {
    let shader = read(&Context::new(), &module("cs", "", "")).unwrap();
    assert_eq!(shader.validator_version, ValidatorVersion::V1_0);
    assert_eq!(shader.entries()[0].stage.num_threads(), Some([0; 3]));
}

#[test]
fn unknown_and_misplaced_metadata_is_kept() {
    let cx = Context::new();
    let text = module(
        "vs",
        "i32 99, !\"later\", i32 4, !10",
        "!10 = !{i32 1, i32 2, i32 3} !vendor.notes = !{!10}",
    );
    let shader = read(&cx, &text).unwrap();
    let tags =
        Vec::from_iter(shader.entries()[0].other_properties.iter().map(|property| property.0));
    assert_eq!(tags, [PropertyTag::from_raw(99), PropertyTag::NUM_THREADS]);
    let listing = listing(&dxil::emit(&cx, shader, &unchecked()).unwrap());
    assert!(
        listing.contains("!vendor.notes = !{!0}\n")
            && listing.contains("!{i32 99, !\"later\", i32 4, !0}")
    );
}

#[test]
fn a_root_signature_moves_from_metadata_to_its_part() {
    let signature: RootSignature = "CBV(b2)".parse().unwrap();
    let rts0 = signature.to_rts0().unwrap();
    let escaped = String::from_iter(rts0.iter().map(|byte| format!("\\{byte:02X}")));
    let dxc = module(
        "vs",
        "",
        &format!("!dx.rootSignature = !{{!10}} !10 = !{{[{} x i8] c\"{escaped}\"}}", rts0.len()),
    );
    let cx = Context::new();
    let mut clang = text::parse(&cx, &module("vs", "", "")).unwrap();
    let main = clang.function_named("main");
    signature.add_to_module(&cx, &mut clang, main).unwrap();

    for bytes in
        [dxil::assemble(&dxc, &unchecked()), dxil::assemble_module(&cx, clang, &unchecked())]
    {
        let bytes = bytes.unwrap();
        let moved = RootSignature::from_rts0(part(&bytes, PartKind::RTS0).unwrap()).unwrap();
        assert_eq!(moved.parameters().count(), 1);
        assert!(!listing(&bytes).to_lowercase().contains("rootsignature"));
    }
}

#[test]
fn subobjects_move_from_metadata_to_their_part() {
    let subobjects = "!dx.valver = !{!0} !dx.subobjects = !{!10}
        !10 = !{!\"group\", i32 11, i32 1, !\"ball\", !\"cutout\", !\"shade\"}";
    let cx = Context::new();
    let bytes = emit(&cx, read(&cx, &module("lib", "i32 8, i32 7", subobjects)).unwrap());
    let expected = SubobjectData::HitGroup {
        geometry: HitGroupType::PROCEDURAL_PRIMITIVE,
        intersection: "ball".into(),
        any_hit: "cutout".into(),
        closest_hit: "shade".into(),
    };
    assert_eq!(container(&bytes).runtime_data().unwrap().unwrap().subobjects[0].data, expected);
    assert!(!listing(&bytes).contains("dx.subobjects"));
}

#[test]
fn shared_nodes_cannot_describe_a_huge_shader() {
    let outputs = format!("!10 = !{{{}}} !11 = !{{i32 1, i32 10}}", ["!11"; 2000].join(", "));
    let text = module("lib", "i32 8, i32 15, i32 21, !10", &outputs);
    assert_eq!(read(&Context::new(), &text).unwrap().entries().len(), 1);
    let text = text.replace("!4, !2", &format!("!4{}", ", !2".repeat(2000)));
    assert_eq!(read(&Context::new(), &text).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn reading_takes_the_metadata_out_and_encoding_puts_it_back() {
    let cx = Context::new();
    // Not DXC's form: the names are in another order, and there is no `!dx.valver` or `!llvm.ident`.
    let source = module("cs", "i32 4, !10", "!10 = !{i32 1, i32 2, i32 3} !vendor.notes = !{!10}");
    let print = |module| text::print(&cx, module).unwrap();
    let original = text::parse(&cx, &source).unwrap();
    let mut shader = read(&cx, &source).unwrap();
    let names = Vec::from_iter(shader.module.all_named_metadata().map(|(name, _)| name));
    assert_eq!(names, [b"vendor.notes"]);
    let unchanged = shader.clone().encode(&cx).unwrap();
    assert_eq!(print(&unchanged.module), print(&original));

    shader.entries_mut()[0].stage = Compute::new([4, 5, 6]).into();
    let edited = shader.encode(&cx).unwrap();
    assert!(print(&edited.module).contains("!{i32 4, i32 5, i32 6}"));
}

#[test]
fn a_shader_that_is_not_edited_keeps_its_use_list_orders() {
    let (cx, original) = (Context::new(), crate::read("bitcode/use-lists.dxil"));
    let parts = crate::shader(&cx, &original).into_container(&cx).unwrap();
    assert_eq!(parts.get(PartKind::ILDB).unwrap(), part(&original, PartKind::ILDB).unwrap());
}

#[test]
fn an_annotation_must_fit_its_struct() {
    let cx = Context::new();
    let mut shader = read(&cx, &module("vs", "", "")).unwrap();
    let ty = cx.named_struct("struct.Pair", &[cx.i32(), cx.i32()]);
    shader.annotations.set_struct(ty, StructAnnotation::new(8, Vec::new()));
    let error = dxil::emit(&cx, shader, &Default::default()).unwrap_err();
    assert!(error.to_string().contains("it needs one entry for each field"), "{error}");
}
