//! PDBs and reflection files, `dxil sources`, and what shows a shader's source.

use dxil::container::PartKind;
use fixtures::read_text;
use serde_json::Value;

use crate::folder::Folder;
use crate::{fail, read, succeed, testdata};

const EMBEDDED: &str = "pdb/embedded.dxil";

fn text(args: &[&str], stdin: &[u8]) -> String {
    String::from_utf8(succeed(args, stdin)).unwrap()
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

#[test]
fn sources_are_those_that_dxc_finds() {
    for (file, answer) in
        [("full.pdb", "full"), ("slim.pdb", "slim"), ("embedded.dxil", "embedded")]
    {
        let ours = json(&succeed(&["sources", "-", "--json"], &read(&format!("pdb/{file}"))));
        let mut theirs = json(&read(&format!("pdb/{answer}.json")));
        for key in ["name", "profile", "entry", "main_file", "defines"] {
            assert_eq!(ours[key], theirs[key], "{file}: {key}");
        }
        assert_eq!(ours["arguments"], theirs["args"], "{file}");
        // DXC's hash starts with a word of flags.
        assert_eq!(ours["hash"], theirs["hash"].as_str().unwrap()[8..], "{file}");
        for source in theirs["sources"].as_array_mut().unwrap() {
            source["path"] = Value::Null;
        }
        assert_eq!(ours["sources"], theirs["sources"], "{file}");
    }
}

#[test]
fn sources_are_written_as_they_were_and_replace_no_other_text() {
    let folder = Folder::new();
    folder.write("s.pdb", read("pdb/slim.pdb"));
    folder.succeed("sources s.pdb -o out");
    assert_eq!(
        folder.list("out"),
        ["arguments.txt", "defines.txt", "include/gain.hlsli", "scale.hlsl"]
    );
    for name in ["include/gain.hlsli", "scale.hlsl"] {
        assert_eq!(folder.read(&format!("out/{name}")), read(&format!("pdb/{name}")));
    }
    assert_eq!(folder.read("out/defines.txt"), b"LIMIT=9\nSPARE\n");

    folder.succeed("sources s.pdb -o out");
    folder.write("out/scale.hlsl", "newer");
    assert!(folder.fail("sources s.pdb -o out", 1).contains("--force"));
    assert_eq!(folder.read("out/scale.hlsl"), b"newer");
    folder.succeed("sources s.pdb -o out --force");
    assert_eq!(folder.read("out/scale.hlsl"), read("pdb/scale.hlsl"));
}

#[test]
fn a_stored_name_stays_in_the_folder() {
    let (folder, listing) = (Folder::new(), text(&["dis", &testdata(EMBEDDED)], b""));
    let absolute = folder.0.path().join("absolute.h").display().to_string().replace('\\', "/");
    for name in ["../up.h", "a/../../up.h", r"..\5Cup.h", &absolute] {
        folder
            .write("s.ll", listing.replace("!\"./include/gain.hlsli\",", &format!("!\"{name}\",")));
        folder.succeed("sources s.ll -o out");
    }
    assert!(folder.list("out").contains(&"__/up.h".into()));
    assert!(folder.list("").iter().all(|name| name == "s.ll" || name.starts_with("out/")));
}

#[cfg(unix)]
#[test]
fn a_link_in_the_folder_is_not_followed() {
    let folder = Folder::with(EMBEDDED);
    folder.write("out/other", "");
    std::os::unix::fs::symlink("..", folder.0.path().join("out/include")).unwrap();
    assert!(folder.fail("sources s.dxil -o out --force", 1).contains("is a link"));
    assert_eq!(folder.list(""), ["out/include", "out/other", "s.dxil", "s.ll"]);
}

#[test]
fn info_and_dis_read_the_files_beside_a_shader() {
    let shader = json(&succeed(&["info", &testdata(EMBEDDED), "--json"], b""));
    for name in ["pdb/full.pdb", "pdb/slim.pdb", "pdb/scale.reflection"] {
        let side = json(&succeed(&["info", "-", "--json"], &read(name)));
        for key in ["resources", "entry_points", "features"] {
            assert_eq!(side[key], shader[key], "{name}: {key}");
        }
        assert!(text(&["dis", "-"], &read(name)).contains("; cbuffer Settings"), "{name}");
        for command in ["sign", "strip", "rebuild"] {
            let error = fail(&[command, "-", "-o", "-"], &read(name));
            assert!(error.contains("is a PDB or a reflection file"), "{name}: {error}");
        }
    }
    assert_eq!(text(&["dis", &testdata("pdb/full.pdb")], b""), read_text("pdb/full.listing"));
}

#[test]
fn strip_moves_debug_info_to_a_pdb() {
    let folder = Folder::with(EMBEDDED);
    folder.write("symbols/other", "");
    let sources = |name: &str| json(&folder.succeed(&format!("sources {name} --json")));
    for options in ["--debug", "--names"] {
        folder.succeed(&format!("strip s.dxil --pdb symbols/a.pdb {options} -o small.dxil"));
        let (pdb, small) =
            (sources("symbols/a.pdb"), json(&folder.succeed("info small.dxil --json")));
        assert_eq!(pdb["sources"], sources("s.dxil")["sources"]);
        assert_eq!(pdb["hash"], small["container"]["hash"]);
        assert_eq!([&pdb["name"], &small["container"]["debug_name"]], ["a.pdb"; 2]);
        assert!(folder.fail("sources small.dxil", 1).contains("look in its PDB, a.pdb"));
        folder.succeed("validate small.dxil");
    }
    folder.refuse("strip small.dxil -o again.dxil --pdb symbols/a.pdb", "has no debug info");
    folder.refuse("strip s.dxil -o small.dxil --pdb s.dxil", "would replace the input");
    folder.fail("strip s.dxil --pdb both -o both", 1);
    folder.fail("strip s.dxil small.dxil --in-place --pdb one.pdb", 2);
}

#[test]
fn shaders_with_the_same_code_get_a_pdb_each() {
    let folder = Folder::with(EMBEDDED);
    let listing = String::from_utf8(folder.read("s.ll")).unwrap();
    for name in ["a", "b"] {
        folder.write("s.ll", listing.replace("Scales a buffer", name));
        folder.succeed(&format!("rebuild s.ll --drop-parts -o {name}.dxil"));
    }
    assert_eq!(folder.part("a.dxil", PartKind::HASH), folder.part("b.dxil", PartKind::HASH));
    folder.succeed("strip a.dxil b.dxil --in-place --pdb-dir symbols");
    for name in ["a", "b"] {
        let info = json(&folder.succeed(&format!("info {name}.dxil --json")));
        let pdb = info["container"]["debug_name"].as_str().unwrap();
        let sources = json(&folder.succeed(&format!("sources symbols/{pdb} --json")));
        assert!(
            sources["sources"][0]["text"].as_str().unwrap().starts_with(&format!("// {name},"))
        );
    }
}

#[test]
fn a_listing_with_source_lines_is_the_same_module() {
    for name in [EMBEDDED, "pdb/full.pdb"] {
        let listing = text(&["dis", "-", "--source"], &read(name));
        let (comments, rest): (Vec<_>, Vec<_>) =
            listing.lines().partition(|line| line.starts_with("  ; "));
        let expected = [
            "  ; scale.hlsl:9: uint value = values[index];",
            "  ; scale.hlsl:10: if (value > LIMIT)",
            // DXC's locations do not follow the `#line` above this.
            "  ; scale.hlsl:13: values[index] = value / index + bias;",
            "  ; scale.hlsl:14: }",
        ];
        assert_eq!(comments, expected, "{name}");
        assert_eq!(rest, Vec::from_iter(text(&["dis", "-"], &read(name)).lines()), "{name}");
    }
    let bare = text(&["dis", &testdata("corpus/cs-empty.dxil"), "--source"], b"");
    assert!(bare.contains("does not hold its source"), "{bare}");
}

#[test]
fn the_graph_has_each_edge_and_keeps_names_as_text() {
    let module = r#"define void @"a\22]; b\5Cl &lt;"(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %"end\22" [ i32 7, label %loop ]
loop:
  br i1 %c, label %loop, label %"end\22"
"end\22":
  ret void
}"#;
    let expected = r#"digraph shader {
  node [shape=box, fontname=monospace];
  subgraph cluster_0 {
    label="@a\"]; b\\l &amp;lt;";
    f0_0 [label="%entry:\l"
      + "  switch i32 %x, label %\"end\\22\"\l"];
    f0_0 -> f0_2 [label="default"];
    f0_0 -> f0_1 [label="7"];
    f0_1 [label="%loop:\l"
      + "  br i1 %c, label %loop, label %\"end\\22\"\l"];
    f0_1 -> f0_1 [label="true"];
    f0_1 -> f0_2 [label="false"];
    f0_2 [label="%\"end\\22\":\l"
      + "  ret void\l"];
  }
}
"#;
    assert_eq!(text(&["dis", "-", "--cfg"], module.as_bytes()), expected);
}

#[test]
fn findings_show_their_line_with_a_caret() {
    let listing = text(&["dis", &testdata(EMBEDDED)], b"");
    let shown = "  at scale.hlsl:13:24
    13 |     values[index] = value / index + bias;
       |                           ^
";
    let folder = Folder::new();
    folder.write("zero.ll", listing.replace("udiv i32 %., %1", "udiv i32 %., 0"));
    folder.succeed("as zero.ll --no-validate -o zero.dxil");
    let report = String::from_utf8(folder.run("validate zero.dxil").stdout).unwrap();
    assert!(report.contains(shown), "{report}");

    // Every thread now writes the first element.
    folder.write(
        "race.ll",
        listing.replace(
            "%values_UAV_structbuf, i32 %1, i32 0, i32 %9",
            "%values_UAV_structbuf, i32 0, i32 0, i32 %9",
        ),
    );
    let job = "Shaders: [{ Stage: Compute, Entry: main }]
Buffers:
  - { Name: V, Format: UInt32, Stride: 4, Data: [ 1, 2, 3, 4 ] }
  - { Name: S, Format: UInt32, Data: [ 0, 0, 0, 0 ] }
DescriptorSets:
  - Resources:
      - { Name: V, Kind: RWStructuredBuffer, DirectXBinding: { Register: 0, Space: 0 } }
      - { Name: S, Kind: ConstantBuffer, DirectXBinding: { Register: 0, Space: 0 } }";
    folder.write("job.yaml", job);
    let report = folder.fail("run job.yaml race.ll", 1);
    let shown =
        "    13 |     values[index] = value / index + bias;\n       |                   ^\n";
    assert!(report.contains(shown), "{report}");
}
