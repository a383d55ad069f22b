//! The debugging options of `dxil compile` and `dxil run`.

use dxil::container::{Container, DigestStatus, PartKind};
use dxil::pdb::Sources;

use crate::folder::Folder;

const SOURCE: &str = "// Not for shipping.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) n: u32) {
    let unread = n + 40;
    out[n] = n;
}
";

const JOB: &str = "
Shaders: [{ Stage: Compute, Entry: main }]
Buffers: [{ Name: Out, Format: UInt32, FillSize: 8 }]
DescriptorSets:
  - Resources: [{ Name: Out, Kind: RWByteAddressBuffer, DirectXBinding: { Register: 0, Space: 0 } }]
";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("secret/sub/a.wgsl", SOURCE);
    folder
}

fn has(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|it| it == text.as_bytes())
}

#[test]
fn the_source_is_only_where_it_was_asked_for() {
    let folder = folder();
    for rest in
        ["-o plain.dxil", "-g -o g.dxil", "--pdb a.pdb -o split.dxil", "--no-optimize -o od.dxil"]
    {
        folder.succeed(&format!("compile secret/sub/a.wgsl {rest}"));
    }
    for name in ["g.dxil", "a.pdb"] {
        let sources = Sources::read(&folder.read(name)).unwrap();
        assert_eq!(
            (&*sources.files[0].name, &*sources.files[0].text),
            ("./secret/sub/a.wgsl", SOURCE.as_bytes())
        );
        assert_eq!(
            (sources.entry.as_deref(), sources.profile.as_deref()),
            (Some("main"), Some("cs_6_0"))
        );
    }
    for name in ["plain.dxil", "split.dxil", "od.dxil"] {
        let listing = folder.succeed(&format!("dis {name}"));
        assert!(!has(&listing, "secret") && !has(&listing, "shipping"), "{name}");
        assert_eq!(folder.part(name, PartKind::ILDB), None);
    }
    for name in ["g.dxil", "split.dxil"] {
        assert_eq!(folder.part(name, PartKind::DXIL), folder.part("plain.dxil", PartKind::DXIL));
        assert_eq!(
            Container::parse(&folder.read(name)).unwrap().digest_status(),
            DigestStatus::Valid
        );
    }
    assert!(has(&folder.part("split.dxil", PartKind::ILDN).unwrap(), "a.pdb"));
}

#[test]
fn each_container_of_a_folder_names_its_pdb() {
    let folder = folder();
    folder.succeed("compile secret --out-dir out --pdb-dir symbols");
    assert_eq!(folder.list("symbols"), ["sub/a.main.pdb"]);
    assert!(has(&folder.part("out/sub/a.main.dxil", PartKind::ILDN).unwrap(), "sub/a.main.pdb"));
}

#[test]
fn a_pdb_replaces_neither_the_source_nor_the_container() {
    let folder = folder();
    folder.refuse("compile secret/sub/a.wgsl -o a.dxil --pdb secret/sub/a.wgsl", "the input");
    folder.refuse("compile secret/sub/a.wgsl -o a.dxil --pdb a.dxil", "would both be written");
    folder.fail("compile secret/sub/a.wgsl -o a.dxil --pdb -", 2);
    folder.fail("compile secret --out-dir out --pdb a.pdb", 2);
}

#[test]
fn a_run_shows_the_variables_at_a_breakpoint() {
    let folder = folder();
    folder.write("job.yaml", JOB);
    folder.succeed("compile secret/sub/a.wgsl -g --no-optimize -o a.dxil");
    let shown = String::from_utf8(folder.succeed("run job.yaml a.dxil --break 5 -q")).unwrap();
    assert!(
        shown.ends_with("thread (1, 0, 0) of group (0, 0, 0)\n  n = 1\n  unread = 41\n"),
        "{shown}"
    );
    assert!(
        folder.fail("run job.yaml a.dxil --break 1", 1).contains("no code on line 1: line 3 has")
    );
}

#[test]
fn a_pdb_replaces_only_a_pdb_and_its_advice_names_the_option() {
    let folder = folder();
    folder.succeed("compile secret/sub/a.wgsl -g -o g.dxil");
    folder.write("keep.hlsl", "// The only copy.");
    folder.write("empty.pdb", "");
    for (command, input) in [("compile", "secret/sub/a.wgsl"), ("strip", "g.dxil")] {
        let refuse = |rest: &str, cause| folder.refuse(&format!("{command} {input} {rest}"), cause);
        refuse("-o a.dxil --pdb keep.hlsl", "keep.hlsl, which is not a shader's PDB");
        refuse(&format!("-o a.dxil --pdb {input}"), "give `--pdb` another name");
        refuse("--pdb secret/../z -o z", "would both be written to z: give `--pdb`");
        // The second command replaces the PDB of the first.
        folder.succeed(&format!("{command} {input} -o a.dxil --pdb empty.pdb"));
    }
    folder.refuse("strip g.dxil --out-dir secret --pdb secret/g.dxil", "would both be written");
    folder.refuse("compile secret/sub/a.wgsl --pdb a.pdb -o secret/sub/a.wgsl", "give `-o`");
    folder.write("symbols/sub/a.main.pdb", "notes");
    let message = folder.fail("compile secret --out-dir out --pdb-dir symbols", 1);
    assert!(message.contains("give `--pdb-dir`"), "{message}");
    assert_eq!(folder.read("symbols/sub/a.main.pdb"), b"notes");
}

#[test]
fn what_needs_debug_info_points_to_the_pdb() {
    let folder = folder();
    folder.write("job.yaml", JOB);
    folder.succeed("compile secret/sub/a.wgsl --no-optimize --pdb a.pdb -o a.dxil");
    assert!(has(&folder.run("dis --source a.dxil").stderr, "list its PDB, a.pdb"));
    assert_eq!(folder.run("dis --source a.pdb").stderr, b"");
    folder.refuse("strip a.dxil --pdb b.pdb -o b.dxil", "in its PDB already, a.pdb");
    assert!(folder.fail("run job.yaml a.dxil --break 5", 1).contains("dis a.pdb -o debug.ll"));
    folder.succeed("dis a.pdb -o debug.ll");
    assert!(has(&folder.succeed("run job.yaml debug.ll --break 5 -q"), "unread = 41"));
}

#[test]
fn info_takes_the_pdbs_of_a_folder_with_no_containers() {
    let folder = folder();
    folder.succeed("compile secret --out-dir both/out --pdb-dir both/symbols");
    assert!(has(&folder.succeed("info both/symbols"), "a.main.pdb <=="));
    assert!(!has(&folder.succeed("info both"), "a.main.pdb <=="));
    assert!(folder.fail("info secret", 1).contains("holds no containers or PDBs"));
}
