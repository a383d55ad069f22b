//! `dxil info`, `dxil strip` and `dxil remap`.

use serde_json::{Value, json};

use crate::{fail, read, run, succeed, testdata};

fn corpus(name: &str) -> Vec<u8> {
    read(&format!("corpus/{name}.dxil"))
}

fn info(bytes: &[u8]) -> Value {
    serde_json::from_slice(&succeed(&["info", "-", "--json"], bytes)).unwrap()
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn info_gives_what_the_source_declares() {
    let facts = info(&corpus("cs-resource-arrays"));
    assert_eq!(facts["shader"]["profile"], "cs_6_0");
    assert_eq!(facts["features"], json!(["UAVS_64"]));
    assert_eq!(facts["entry_points"][0]["num_threads"], json!([8, 8, 1]));
    let resources = &facts["resources"];
    assert_eq!(
        column(resources, "name"),
        json!(["atlas", "streamed", "targets", "logs", "tints", "filters"])
    );
    assert_eq!(column(resources, "space"), json!([2, 7, 0, 4000, 100, 0]));
    assert_eq!(column(resources, "register"), json!([5, 0, 1, 0, 2, 14]));
    assert_eq!(column(resources, "count"), json!([12, null, 70, null, null, 2]));
    assert_eq!(column(&resources[4]["layout"]["members"][0]["members"], "offset"), json!([0, 16]));

    let library = info(&corpus("lib-resources"));
    assert_eq!(column(&library["functions"], "name"), json!(["fetch", "fog", "ticket"]));
    assert_eq!(library["functions"][2]["resources"], json!(["tickets", "board"]));
}

#[test]
fn info_reads_text_and_containers_without_a_shader() {
    let facts = info(&read("corpus/lib-resources.ll"));
    assert!(facts["container"].is_null());
    assert_eq!(facts["functions"], info(&corpus("lib-resources"))["functions"]);
    let facts = info(&read("pitfalls/rootsig-range-layout.dxil"));
    assert!(facts["shader"].is_null() && facts["root_signature"].is_string());
}

#[test]
fn info_gives_the_version_of_a_root_signature() {
    for (name, version) in [("cs-root-signature.rs10", "1.0"), ("cs-root-signature", "1.1")] {
        assert_eq!(info(&corpus(name))["root_signature_version"], version);
    }
}

#[test]
fn every_key_of_the_json_is_documented() {
    let manual = include_str!("../../../../docs/json.md");
    let names = "as-local-payload cs-cbuffer-layouts cs-templates-bitfields.debug cs-wave-size.range ds-quad \
        gs-adjacency hs-triangle lib-node-broadcasting lib-ray-stages lib-subobjects ms-triangle ps-textured";
    let mut values = Vec::from_iter(names.split(' ').map(|name| info(&corpus(name))));
    let text = b"RootConstants(num32BitConstants=1, b0), UAV(u0), DescriptorTable(SRV(t0)), StaticSampler(s0)";
    let signature = succeed(&["rootsig", "compile", "-", "-o", "-"], text);
    for container in [signature, corpus("lib-subobjects")] {
        let dump = succeed(&["rootsig", "dump", "-", "--json"], &container);
        values.push(serde_json::from_slice(&dump).unwrap());
    }
    while let Some(value) = values.pop() {
        match value {
            Value::Array(items) => values.extend(items),
            Value::Object(pairs) => {
                for (key, value) in pairs {
                    assert!(manual.contains(&format!("`{key}`")), "{key}");
                    values.push(value);
                }
            }
            _ => {}
        }
    }
}

#[test]
fn info_aligns_its_tables_and_escapes_names() {
    let source = String::from_utf8(read("corpus/ps-textured.keep-reflect.ll")).unwrap();
    let source = source.replace(r#"!"tint""#, r#"!"色\1B\C2\9B""#);
    let tables = String::from_utf8(succeed(&["info", "-"], source.as_bytes())).unwrap();
    let expected = "
Layout of Material
  Member       Type    Offset  Size
  色\\1B\\C2\\9B  float4  0       16
  cutoff       float   16      4
";
    assert!(tables.contains(expected), "{tables}");
    let json = String::from_utf8(succeed(&["info", "-", "--json"], source.as_bytes())).unwrap();
    assert!(json.contains(r#""色\u001b\u009b""#), "{json}");
}

#[test]
fn strip_removes_what_is_named_or_else_debug_info_and_reflection() {
    let parts = |options: &[&str]| {
        let bytes =
            succeed(&[&["strip", "-", "-o", "-"], options].concat(), &corpus("ps-textured.debug"));
        column(&info(&bytes)["container"]["parts"], "code")
    };
    assert_eq!(parts(&[]), json!(["SFI0", "ISG1", "OSG1", "PSV0", "ILDN", "HASH", "DXIL"]));
    assert_eq!(
        parts(&["--debug"]),
        json!(["SFI0", "ISG1", "OSG1", "PSV0", "STAT", "ILDN", "HASH", "DXIL"])
    );
    assert_eq!(parts(&["--all"]), json!(["SFI0", "ISG1", "OSG1", "PSV0", "HASH", "DXIL"]));
}

#[test]
fn remap_takes_each_kind_of_move() {
    let args = [
        "remap",
        "-",
        "-o",
        "-",
        "cb0=b1",
        "b1 = B0, space0",
        "curves=t8,space5",
        "space1=space2",
        "u+3",
    ];
    let resources = &info(&succeed(&args, &corpus("cs-root-signature")))["resources"];
    assert_eq!(
        column(resources, "name"),
        json!(["source", "curves", "target", "touched", "Push", "Tuning"])
    );
    assert_eq!(column(resources, "register"), json!([0, 8, 3, 4, 1, 0]));
    assert_eq!(column(resources, "space"), json!([0, 5, 2, 0, 0, 0]));
}

#[test]
fn remap_tells_a_usage_error_from_bad_input() {
    let path = testdata("corpus/ps-textured.dxil");
    for wrong in ["t0", "t0=u1", "t0=t", "=t1", "t0=t+1", "x+1", "t0=t4294967296", "space0=t1,3"] {
        assert_eq!(run(&["remap", &path, wrong, "-o", "-"], b"").status.code(), Some(2), "{wrong}");
    }
    assert!(fail(&["remap", &path, "t3=t4", "-o", "-"], b"").contains("no resource at t3"));
}

#[test]
fn reflection_goes_where_it_is_asked_to() {
    let text = read("corpus/ps-textured.keep-reflect.ll");
    let separate = succeed(&["as", "-", "-o", "-", "--reflection", "separate"], &text);
    assert!(
        column(&info(&separate)["container"]["parts"], "code")
            .as_array()
            .unwrap()
            .contains(&json!("STAT"))
    );
    assert_eq!(info(&separate)["resources"], info(&corpus("ps-textured"))["resources"]);
    let stripped = succeed(&["rebuild", "-", "-o", "-", "--reflection", "stripped"], &separate);
    assert!(info(&stripped)["resources"][0]["name"].is_null());
}
