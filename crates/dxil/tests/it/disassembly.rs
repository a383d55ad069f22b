//! The listing: DXC's byte for byte, and whatever can be listed of a broken shader.

use dxil::container::{ContainerBuilder, PartKind};
use dxil::ir::{Context, text};
use dxil::shader::listing;
use dxil::shader::patch::{Remapping, remap};

use crate::{container, containers, read, read_text, testdata};

fn relisted(name: &str, from: &str, to: &str) -> String {
    let source = read_text(&format!("corpus/{name}.ll"));
    assert!(source.contains(from));
    let cx = Context::new();
    listing::of_module(&cx, &text::parse(&cx, &source.replace(from, to)).unwrap()).unwrap()
}

#[test]
fn every_listing_is_that_of_dxc() {
    let mut compared = 0;
    for (name, bytes) in containers("corpus") {
        let ours = dxil::disassemble(&bytes).unwrap();
        let path = format!("corpus/{name}.ll");
        if testdata(&path).exists() {
            let theirs = read_text(&path);
            ours.lines()
                .zip(theirs.lines())
                .for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{name}"));
            assert!(ours == theirs, "{name}");
            compared += 1;
        }
    }
    assert!(compared > 100);
}

#[test]
fn bitcode_has_the_tables_that_its_metadata_gives() {
    let bytes = read("corpus/ps-textured.keep-reflect.dxil");
    let ours = dxil::disassemble(container(&bytes).program().unwrap().bitcode()).unwrap();
    assert!(dxil::disassemble(crate::part(&bytes, PartKind::DXIL).unwrap()).unwrap() == ours);
    assert!(ours.starts_with(";\n; Input signature:"));
    assert!(read_text("corpus/ps-textured.keep-reflect.ll").ends_with(&ours));
}

#[test]
fn broken_metadata_hides_only_itself() {
    for (from, to, note) in [
        (r#"!{!"ps", i32 6, i32 0}"#, r#"!{!"xs", i32 6, i32 0}"#, "unknown shader model `xs_6_0`"),
        (r#"@main, !"main", "#, "@main, ", "has 4 fields, not 5"),
        (
            r#"!{i32 6, !"tint", "#,
            "!{i32 6, i32 1, ",
            "`%Material`: field 0: the name is not a string",
        ),
        ("x i32] [i32 6, i32 4,", "x i32] [i32 6, i32 -1,", "`!dx.viewIdState` is cut short"),
    ] {
        let listing = relisted("ps-textured.keep-reflect", from, to);
        assert!(
            listing.lines().any(|line| line.starts_with("; error: ") && line.contains(note)),
            "{listing}"
        );
        assert!(
            listing.contains(
                "; albedo                            texture     f32          2d      T0"
            )
        );
        assert!(listing.contains("  ; Discard(condition)"));
    }
}

#[test]
fn a_broken_part_hides_only_itself() {
    let bytes = read("corpus/ps-textured.debug.dxil");
    for kind in [
        PartKind::SFI0,
        PartKind::ISG1,
        PartKind::PSV0,
        PartKind::STAT,
        PartKind::ILDB,
        PartKind::HASH,
    ] {
        let broken =
            ContainerBuilder::from(&container(&bytes)).set(kind, &[1, 2, 3][..]).finish().unwrap();
        let listing = dxil::disassemble(&broken).unwrap();
        assert!(listing.contains(&format!("; error: part {kind}: ")), "{listing}");
        assert!(
            listing.contains("; Resource Bindings:") && listing.contains("define void @main()")
        );
    }
}

#[test]
fn a_name_cannot_leave_its_comment() {
    let listing = relisted("ps-textured.keep-reflect", r#"!"cutoff""#, r#"!"gr\C3\B6\0A\1B""#);
    assert!(listing.contains(";       float grö\\0A\\1B;"), "{listing}");
}

#[test]
fn an_unknown_op_is_named_by_its_number() {
    let listing = relisted("ps-textured", "discard(i32 82,", "discard(i32 9999,");
    assert!(listing.contains("  ; invalid DXIL opcode #9999\n"));
}

#[test]
fn what_is_listed_is_the_code_that_runs() {
    let original = read("corpus/ps-textured.debug.dxil");
    let moves = Remapping::new().shift(dxil::ResourceClass::SRV, 7);
    let moved = remap(&container(&original), &moves).unwrap();
    let mut parts = ContainerBuilder::from(&container(&original));
    parts.set(PartKind::DXIL, crate::part(&moved, PartKind::DXIL).unwrap());
    let listing = dxil::disassemble(&parts.finish().unwrap()).unwrap();
    assert!(listing.contains("@dx.op.createHandle(i32 57, i8 0, i32 0, i32 7, i1 false)"));
    assert!(listing.contains("; Note: part ILDB is not listed") && !listing.contains("!dbg"));
    let albedo = listing.lines().find(|line| line.starts_with("; albedo")).unwrap();
    assert!(albedo.contains(" t7 "), "{albedo}");
}

#[test]
fn a_listing_may_end_in_nul() {
    let (text, options) = (read_text("corpus/cs-empty.ll"), dxil::EmitOptions::default());
    let bytes = dxil::assemble(&format!("{text}\0"), &options).unwrap();
    assert!(bytes == dxil::assemble(&text, &options).unwrap());
}

#[test]
fn assembling_drops_subobjects_only_if_asked() {
    let text = dxil::disassemble(&read("patching/subobjects.dxil")).unwrap();
    let options = dxil::EmitOptions::default();
    assert!(dxil::assemble(&text, &options).unwrap_err().to_string().contains("subobjects"));
    dxil::assemble(&text, &options.with_parts_dropped(true)).unwrap();
}
