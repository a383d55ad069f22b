//! `dxil compile` as a build tool.

use serde_json::{Value, json};

use crate::folder::Folder;

const SKY: &str = "struct Varyings { @builtin(position) position: vec4f, @location(0) fog: f32, @location(1) uv: vec2f }
@vertex fn vs() -> Varyings { return Varyings(); }
@fragment fn fs(@location(1) uv: vec2f) -> @location(0) f32 { return uv.x; }";

const BLUR: &str = "override radius = 2u;
var<immediate> first: u32;
var<workgroup> tile: array<u32, 4>;
@group(2) @binding(5) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var unused: texture_2d<f32>;
@group(0) @binding(0) var<uniform> weights: array<vec4u, 3>;
@compute @workgroup_size(radius, 3) fn main(@builtin(local_invocation_index) n: u32) {
    while out[0] != n { tile[n] += 1; }
    out[n] = tile[first] * weights[n].x;
}";

fn sources() -> Folder {
    let folder = Folder::new();
    folder.write("src/sky.wgsl", SKY);
    folder.write("src/post/blur.wgsl", BLUR);
    folder.write("src/post/common.wgsl", "fn helper() {}");
    folder.write("src/notes.txt", "not a shader");
    folder
}

#[test]
fn every_entry_point_gets_what_it_would_get_alone() {
    let folder = sources();
    folder.succeed("compile src --out-dir out --override radius=8 --fragment fs");
    let alone = [
        ("post/blur.main.dxil", "post/blur.wgsl --override radius=8"),
        ("sky.fs.dxil", "sky.wgsl -e fs"),
        ("sky.vs.dxil", "sky.wgsl --fragment fs"),
    ];
    assert_eq!(folder.list("out"), alone.map(|it| it.0));
    for (output, options) in alone {
        let bytes = folder.succeed(&format!("compile src/{options} -o -"));
        assert!(folder.read(&format!("out/{output}")) == bytes, "{output}");
    }
    folder.succeed("compile src --out-dir some -e vs -e main");
    assert_eq!(folder.list("some"), ["post/blur.main.dxil", "sky.vs.dxil"]);
}

#[test]
fn json_gives_the_bindings_and_the_workgroup_size() {
    let folder = sources();
    let shader = |options: &str| {
        let printed = folder.succeed(&format!("compile src/post/blur.wgsl --json {options}"));
        serde_json::from_slice::<Value>(&printed).unwrap()["files"][0]["shaders"][0].take()
    };
    let bindings = |shader: &Value| {
        let keys = ["name", "group", "binding", "class", "space", "register", "size"];
        let row = |it: &Value| Value::from_iter(keys.map(|key| it[key].clone()));
        Vec::from_iter(shader["bindings"].as_array().unwrap().iter().map(row))
    };
    let mut expected = vec![
        json!(["weights", 0, 0, "CBuffer", 0, 0, 48]),
        json!(["out", 2, 5, "UAV", 2, 5, null]),
        json!(["first", null, null, "CBuffer", 255, 0, 16]),
    ];
    let plain = shader("--override radius=4");
    assert_eq!(bindings(&plain), expected);
    assert_eq!((&plain["workgroup_size"], &plain["output"]), (&json!([4, 3, 1]), &Value::Null));
    let kept = shader("--keep-unused-bindings -o blur.dxil");
    expected.insert(1, json!(["unused", 0, 1, "SRV", 0, 1, null]));
    assert_eq!((bindings(&kept), &kept["output"]), (expected, &json!("blur.dxil")));
}

#[test]
fn each_safety_rule_has_its_switch() {
    let folder = sources();
    let count = |option: &str, text: &str| {
        folder.succeed(format!("compile src/post/blur.wgsl -o s.dxil {option}").trim());
        String::from_utf8(folder.succeed("dis s.dxil")).unwrap().matches(text).count()
    };
    for (option, text) in [
        ("--unchecked-indices", "UMin"),
        ("--unbounded-loops", " phi "),
        ("--uninitialized-workgroup-memory", "store i32 0,"),
    ] {
        assert!(count(option, text) < count("", text), "{option}");
    }
    for (case, entry, option) in [
        ("rays/invalid-rays", "main", "--unchecked-ray-queries"),
        ("mesh/clamping", "build", "--unchecked-meshes"),
        ("mesh/dispatch-limits", "launch", "--unchecked-meshes"),
    ] {
        folder.write("case.wgsl", fixtures::read(&format!("wgsl/{case}.wgsl")));
        let size = |option| {
            folder.succeed(format!("compile case.wgsl --entry {entry} -o - {option}").trim()).len()
        };
        assert!(size(option) < size(""), "{case}");
    }
}

#[test]
fn the_fragment_shader_may_be_in_another_file() {
    let folder = sources();
    let (vertex, fragment) = SKY.rsplit_once('\n').unwrap();
    folder.write("vs.wgsl", vertex);
    folder.write("fs.wgsl", fragment);
    let together = folder.succeed("compile src/sky.wgsl --fragment fs -o -");
    assert!(together != folder.succeed("compile vs.wgsl -o -"));
    for options in ["fs.wgsl", "src/sky.wgsl --fragment fs"] {
        assert!(
            folder.succeed(&format!("compile vs.wgsl --fragment-file {options} -o -")) == together
        );
    }
    folder.refuse("compile vs.wgsl --fragment-file fs.wgsl -o fs.wgsl", "would replace the input");
}

#[test]
fn a_bad_file_or_entry_point_does_not_stop_the_others() {
    let folder = sources();
    folder.write("src/bad.wgsl", "fn f() {\n  1 +\n}");
    folder.write("src/half.wgsl", BLUR.replace(" = 2u", ": u32") + SKY);
    let output = folder.run("compile src --out-dir out --json");
    let message = String::from_utf8(output.stderr).unwrap();
    let is_named = ["bad.wgsl:2", "half.wgsl:1", "2 of 5 files failed"];
    assert!(
        output.status.code() == Some(1) && is_named.iter().all(|it| message.contains(it)),
        "{message}"
    );
    assert_eq!(folder.list("out").len(), 5);
    let files = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["files"];
    assert_eq!(files[0]["error"]["line"], 2);
    let failed = &files[1]["shaders"][0];
    assert_eq!((&failed["error"]["line"], &failed["output"]), (&json!(1), &Value::Null));
}

#[test]
fn nothing_is_written_if_outputs_collide_or_an_option_applies_to_no_file() {
    let folder = sources();
    folder.write("other/sky.wgsl", SKY);
    folder.write("cases.wgsl", SKY.replace("fn fs", "fn VS"));
    folder.write("out/sky.vs.dxil", SKY);
    for (arguments, cause) in [
        ("src other", "would both be written to"),
        ("cases.wgsl", "one file on Windows"),
        ("src out/sky.vs.dxil", "would replace the input"),
        ("src -e vs -e typo", "no file has an entry point `typo`"),
        ("src --override typo=1", "no file has an override `typo`"),
        ("src/post --fragment fs", "nothing to apply to"),
        ("src/post/common.wgsl", "has no entry point"),
    ] {
        let message = folder.fail(&format!("compile {arguments} --out-dir out"), 1);
        assert!(message.contains(cause), "{arguments}: {message}");
        assert_eq!(folder.list("out"), ["sky.vs.dxil"]);
    }
    for line in ["compile src", "compile src -o out.dxil", "compile src/sky.wgsl -o - --json"] {
        folder.fail(line, 2);
    }
}

#[test]
fn a_pair_that_does_not_link_gets_a_warning() {
    let folder = sources();
    let warnings = |options| folder.fail(&format!("compile src --out-dir out{options}"), 0);
    assert!(warnings("").contains("sky.wgsl does not link"));
    folder.fail("pipeline out/sky.vs.dxil out/sky.fs.dxil", 1);
    assert_eq!(warnings(" --fragment fs"), "");
    folder.succeed("pipeline out/sky.vs.dxil out/sky.fs.dxil");
}
