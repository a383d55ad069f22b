//! `dxil pipeline`, and `dxil rootsig` on libraries.

use serde_json::{Value, json};

use crate::folder::Folder;

/// It has each shader of `testdata/pipelines`, signed, under the name of its variant.
fn shaders() -> Folder {
    let folder = Folder::new();
    for (name, mut bytes) in fixtures::containers("pipelines") {
        dxil::sign(&mut bytes).unwrap();
        folder.write(name.split('.').nth(1).unwrap(), bytes);
    }
    folder
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

#[test]
fn it_exits_with_1_and_names_the_element_or_the_resource() {
    let folder = shaders();
    folder.write("partial.txt", "RootFlags(ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT), CBV(b0)");
    assert_eq!(
        text(folder.succeed("pipeline ps vs")),
        "2 shaders and no root signature: 0 errors, 0 warnings\n"
    );
    assert!(folder.fail("pipeline vs ps-swapped", 1).contains("`UV0`"));
    assert!(folder.fail("pipeline vs ps --root-signature partial.txt", 1).contains("`albedo`"));
    assert!(folder.fail("pipeline vs bare", 1).contains("error[stages]"));
    folder.succeed("pipeline vs ps --root-signature vs-rooted");
    folder.succeed("pipeline ps");
    assert!(folder.fail("pipeline ps --deny-warnings", 1).contains("warning[incomplete]"));
}

#[test]
fn json_has_the_findings_and_the_place_of_each_resource() {
    let output = shaders().run("pipeline vs-rooted ps-swapped --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &report["valid"]), (Some(1), &json!(false)));
    assert_eq!(report["findings"][0]["rule"], "linkage");
    let camera = json!({
        "name": "Camera", "class": "CBuffer", "space": 0, "register": 0,
        "local": false, "parameter": 0, "table_offset": null, "static_sampler": null,
    });
    assert_eq!(report["shaders"][0]["resources"], json!([camera]));
}

#[test]
fn a_library_is_checked_against_its_subobjects_or_against_given_signatures() {
    let folder = shaders();
    for line in ["rootsig check subobjects helper", "rootsig check subobjects subobjects helper"] {
        let listing = text(folder.succeed(line));
        let lit = "subobjects: closesthit shader `lit`\n  CBV b1: local parameter 0, root constants\n  SRV t5: parameter 2, root descriptor\n";
        assert_eq!(listing.matches(lit).count(), 1, "{listing}");
    }
    assert!(folder.fail("rootsig check bare", 1).contains("gives no shader a root signature"));

    folder.write("material.txt", "CBV(b1)");
    let local = "--local material.txt=lit,cutout";
    folder.succeed(&format!("rootsig derive bare helper {local} -o global.txt"));
    folder.succeed(&format!("rootsig check global.txt bare helper {local}"));
    folder.succeed(&format!("pipeline bare helper --root-signature global.txt {local}"));
    assert!(folder.fail("rootsig check global.txt bare helper", 1).contains("`Material`"));
    assert!(
        folder.fail(&format!("rootsig check global.txt vs {local}"), 1).contains("only a library")
    );
    folder.fail("rootsig check global.txt", 2);
}
