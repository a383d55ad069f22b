//! `dxil compile` on SPIR-V.

use serde_json::{Value, json};

use crate::folder::Folder;

fn modules(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        folder.write(&format!("src/{name}.spv"), fixtures::read(&format!("spirv/{name}.spv")));
    }
    folder
}

fn json_of(folder: &Folder, line: &str) -> Value {
    serde_json::from_slice::<Value>(&folder.succeed(line)).unwrap()["files"][0]["shaders"][0].take()
}

#[test]
fn it_is_known_by_its_first_bytes_and_takes_overrides() {
    let folder = Folder::new();
    folder.write("module.bin", fixtures::read("spirv/specialized.comp.spv"));
    let shader = json_of(&folder, "compile module.bin --override 7=48 --override count=3 --json");
    assert_eq!(shader["workgroup_size"], json!([48, 1, 1]));
    folder.refuse("compile module.bin --override 8=1 --json", "no override `8`");
}

#[test]
fn the_json_has_each_set_and_binding() {
    let shader = json_of(&modules(&["scene.frag"]), "compile src --json");
    let images = &shader["bindings"][0];
    let found = ["name", "group", "binding", "space", "register", "count"].map(|key| &images[key]);
    assert_eq!(json!(found), json!(["images", 1, 2, 2002, 0, 2]));
}

#[test]
fn tessellation_stages_find_each_other() {
    let folder = modules(&["scene.vert", "patch.tesc", "patch.tese"]);
    folder.succeed("compile src --out-dir out");
    folder.succeed(
        "pipeline out/scene.vert.main.dxil out/patch.tesc.main.dxil out/patch.tese.main.dxil",
    );
    folder.write("alone.spv", folder.read("src/patch.tesc.spv"));
    folder.refuse("compile alone.spv -o hull.dxil", "--next-stage");
    folder.succeed("compile alone.spv --next-stage src/patch.tese.spv -o hull.dxil");
    assert_eq!(folder.read("hull.dxil"), folder.read("out/patch.tesc.main.dxil"));
}

#[test]
fn a_vertex_shader_is_fitted_to_its_fragment_shader() {
    let folder = modules(&["scene.vert", "layered.frag"]);
    folder.succeed("compile src --fragment-file src/layered.frag.spv --out-dir out");
    folder.succeed("pipeline out/scene.vert.main.dxil out/layered.frag.main.dxil");
}

#[test]
fn errors_name_the_word_or_the_step_that_is_missing() {
    let folder = modules(&["address.comp"]);
    folder.refuse("compile src/address.comp.spv -o a.dxil", "PhysicalStorageBufferAddresses");
    folder.write("cut.spv", &folder.read("src/address.comp.spv")[..26]);
    folder.refuse("compile cut.spv -o a.dxil", "word 6: the module ends within a word");
    folder.write("halve.txt", fixtures::read("spirv/halve.comp"));
    folder.refuse("compile halve.txt -o a.dxil", "run `glslang -V");
}
