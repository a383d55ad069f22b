//! `dxil compile --wgpu`. The registers are worked out from wgpu-hal's `create_pipeline_layout`.

use serde_json::{Value, json};

use crate::folder::Folder;

const SKY: &str = "@group(0) @binding(7) var<uniform> camera: mat4x4f;
@group(0) @binding(3) var<uniform> tint: vec4f;
@group(1) @binding(0) var<storage> stars: array<vec4f>;
@vertex fn vs() -> @builtin(position) vec4f { return camera * stars[0]; }
@fragment fn fs() -> @location(0) vec4f { return tint; }
@compute @workgroup_size(1) fn cs() { _ = camera[0]; }";

fn shaders(folder: &Folder, options: &str) -> Value {
    let printed = folder.succeed(&format!("compile sky.wgsl --wgpu --json {options}"));
    serde_json::from_slice::<Value>(&printed).unwrap()["files"][0]["shaders"].take()
}

/// The space and the register of a variable.
fn place(shader: &Value, name: &str) -> Value {
    let mut bindings = shader["bindings"].as_array().unwrap().iter();
    let binding = bindings.find(|binding| binding["name"] == name).unwrap();
    json!([binding["space"], binding["register"]])
}

fn uniform(binding: u32, is_dynamic: bool) -> Value {
    let ty = json!({ "ty": "Uniform", "has_dynamic_offset": is_dynamic, "min_binding_size": 64 });
    json!({ "binding": binding, "visibility": "VERTEX | FRAGMENT", "ty": { "Buffer": ty } })
}

#[test]
fn the_render_stages_of_a_file_share_a_derived_layout() {
    let folder = Folder::new();
    folder.write("sky.wgsl", SKY);
    let derived = shaders(&folder, "--out-dir out");
    assert_eq!(place(&derived[0], "camera"), json!([0, 1]));
    assert_eq!(place(&derived[0], "stars"), json!([0, 0]));
    assert_eq!(place(&derived[1], "tint"), json!([0, 0]));
    assert_eq!(derived[0]["layout"], derived[1]["layout"]);
    assert_eq!(derived[2]["layout"]["bind_groups"].as_array().unwrap().len(), 1);

    // What `--json` prints is a layout file.
    folder.write("layout.json", derived[0]["layout"].to_string());
    folder.succeed("compile sky.wgsl --wgpu --layout layout.json --entry vs -o vs.dxil");
    assert_eq!(folder.read("vs.dxil"), folder.read("out/sky.vs.dxil"));
    folder.succeed("validate out");
}

#[test]
fn a_layout_file_moves_the_registers() {
    let folder = Folder::new();
    folder.write("sky.wgsl", SKY);
    let stars = json!({ "binding": 0, "visibility": "VERTEX", "ty": { "Buffer": { "ty": { "Storage": { "read_only": true } } } } });
    let groups = json!([[uniform(7, false), uniform(3, true), uniform(5, false)], [stars]]);
    let layout = json!({ "bind_groups": groups, "immediate_size": 8 });
    folder.write("layout.json", format!("\u{feff}{layout:#}").replace('\n', "\r\n"));
    let given = shaders(&folder, "--layout layout.json -e vs -e fs");
    assert_eq!(place(&given[0], "camera"), json!([1, 2]));
    assert_eq!(place(&given[1], "tint"), json!([1, 3]));

    let error = folder.fail("compile sky.wgsl --wgpu --layout layout.json -e cs -o cs.dxil", 1);
    assert!(
        error.contains("`camera` at `@group(0) @binding(7)` is used by compute shader `cs`"),
        "{error}"
    );
    assert!(error.contains("sky.wgsl:1:"), "{error}");
    folder.fail("compile sky.wgsl --wgpu --layout layout.json -e vs -o layout.json", 1);
}

#[test]
fn a_layout_that_cannot_be_had_is_an_error() {
    let folder = Folder::new();
    folder.write("sky.wgsl", SKY);
    folder.write("typo.json", "{\n\"bind_group\": [] }");
    let error = folder.fail("compile sky.wgsl --wgpu --layout typo.json --json", 1);
    assert!(error.contains("unknown field `bind_group`") && error.contains("line 2"), "{error}");
    folder.write(
        "two.wgsl",
        format!("{SKY}\n@group(0) @binding(3) var s: sampler; @fragment fn other() {{ _ = s; }}"),
    );
    let error = folder.fail("compile two.wgsl --wgpu --entry vs -o vs.dxil", 1);
    assert!(
        error.contains("is a sampler, and elsewhere a uniform buffer")
            && error.contains("--layout"),
        "{error}"
    );
    let error = folder.fail("compile sky.wgsl --wgpu --fragment-file sky.wgsl --json", 2);
    assert!(error.contains("--layout"), "{error}");
}
