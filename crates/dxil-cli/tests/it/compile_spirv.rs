//! `dxil compile` on SPIR-V.

use dxil::pdb::Sources;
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
    let keys = "no override `8`: `--override` takes a specialization constant's id or name\n";
    folder.refuse("compile module.bin --override 8=1 --json", keys);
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

#[test]
fn an_override_may_be_hexadecimal_and_is_not_rounded() {
    let folder = modules(&["specialized.comp", "halve.comp"]);
    let shader = json_of(&folder, "compile src/specialized.comp.spv --override 7=0x1F --json");
    assert_eq!(shader["workgroup_size"], json!([31, 1, 1]));
    let line = |value| format!("compile src/halve.comp.spv --override divisor={value} -o -");
    assert!(folder.succeed(&line("-0x10")) == folder.succeed(&line("-16.0")));
    for value in ["0x20000000000001", "9007199254740993"] {
        assert!(folder.fail(&line(value), 2).contains("would round"));
    }
}

#[test]
fn other_commands_point_to_compile() {
    let folder = modules(&["halve.comp"]);
    for command in ["info", "dis", "strip --in-place"] {
        let message = folder.fail(&format!("{command} src/halve.comp.spv"), 1);
        assert!(message.contains("is SPIR-V: `dxil compile`"), "{message}");
    }
}

#[test]
fn each_line_shows_its_own_text() {
    for name in ["lines.comp", "lines.comp.non-semantic"] {
        let folder = modules(&[name]);
        folder.succeed(&format!("compile src/{name}.spv -g -o a.dxil"));
        let listing = String::from_utf8(folder.succeed("dis --source a.dxil")).unwrap();
        assert!(listing.contains("lines.comp:6: return sqrt(x);"), "{listing}");
    }
}

#[test]
fn the_main_file_is_that_of_the_compilation_unit() {
    for (name, has_text) in [("including.comp", false), ("including.comp.with-text", true)] {
        let folder = modules(&[name]);
        folder.succeed(&format!("compile src/{name}.spv -g -o a.dxil"));
        let main_file = Sources::read(&folder.read("a.dxil")).unwrap().main_file.unwrap();
        assert!(main_file.ends_with("including.comp"), "{name}: {main_file}");
        assert_eq!(folder.run("dis --source a.dxil").stderr.is_empty(), has_text, "{name}");
    }
}

#[test]
fn a_module_with_no_lines_gives_no_pdb() {
    let folder = modules(&["halve.comp", "lines.comp"]);
    folder.refuse("compile src/halve.comp.spv --pdb a.pdb -o a.dxil", "`glslang -g`");
    folder.succeed("compile src --pdb-dir symbols --out-dir out");
    assert_eq!(folder.list("out"), ["halve.comp.main.dxil", "lines.comp.main.dxil"]);
    assert_eq!(folder.list("symbols"), ["lines.comp.main.pdb"]);
}
