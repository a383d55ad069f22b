//! `info`, `strip`, `sign`, `remap` and `validate` on many files.

use dxil::container::{Container, ContainerBuilder, DigestStatus, PartKind};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::read;

const FILES: [(&str, &str); 3] = [
    ("a.dxil", "corpus/ps-textured.dxil"),
    ("deep/b.bin", "corpus/cs-root-signature.dxil"),
    ("deep/unsigned.cso", "pitfalls/constant-gep.dxil"),
];

/// It has [`FILES`] under `in`, and a file that is no container.
fn shaders() -> Folder {
    let folder = Folder::new();
    for (name, source) in FILES {
        folder.write(&format!("in/{name}"), read(source));
    }
    folder.write("in/notes.txt", "not a shader");
    folder
}

#[test]
fn a_folder_gives_what_each_file_gives_alone() {
    for (command, options) in
        [("strip", "--all"), ("sign", "--no-validate"), ("remap", "space0=space3")]
    {
        let folder = shaders();
        let alone =
            FILES.map(|(name, _)| folder.succeed(&format!("{command} in/{name} {options} -o -")));
        assert!(alone.iter().zip(FILES).any(|(bytes, (_, source))| *bytes != read(source)));
        // The second run must not take the outputs of the first.
        for _ in 0..2 {
            folder.succeed(&format!("{command} in {options} --out-dir in/out"));
            assert_eq!(folder.list("in/out"), FILES.map(|it| it.0));
        }
        assert!(FILES.map(|(name, _)| folder.read(&format!("in/out/{name}"))) == alone);
        folder.succeed(&format!("{command} in/a.dxil in/deep {options} --in-place"));
        assert!(FILES.map(|(name, _)| folder.read(&format!("in/{name}"))) == alone);
    }
}

#[test]
fn a_file_that_is_reached_twice_is_edited_once() {
    let folder = shaders();
    let once = folder.succeed("remap in/a.dxil t+1 -o -");
    #[cfg(unix)]
    std::os::unix::fs::symlink("a.dxil", folder.0.path().join("in/link.dxil")).unwrap();
    folder.succeed("remap in in/a.dxil ./in/deep/../a.dxil t+1 --in-place");
    assert!(folder.read("in/a.dxil") == once);
}

#[test]
fn a_bad_file_is_named_and_kept_and_does_not_stop_the_others() {
    let folder = shaders();
    folder.write("in/cut.dxil", &read(FILES[0].1)[..99]);
    let message = folder.fail("sign in missing --in-place", 1);
    let is_named = ["cut.dxil", "cannot read missing", "2 of 5 files failed"];
    assert!(is_named.iter().all(|it| message.contains(it)), "{message}");
    assert_eq!(folder.read("in/cut.dxil").len(), 99);
    let signed = folder.read("in/deep/unsigned.cso");
    assert_eq!(Container::parse(&signed).unwrap().digest_status(), DigestStatus::Valid);
}

#[test]
fn nothing_is_written_if_outputs_would_collide_or_replace_an_input() {
    let folder = shaders();
    folder.write("same/a.dxil", read(FILES[1].1));
    folder.write("upper/A.dxil", read(FILES[1].1));
    for command in ["strip", "info"] {
        for (paths, cause) in [("in same", "would both be written"), ("in upper", "one file on")] {
            let message = folder.fail(&format!("{command} {paths} --out-dir out"), 1);
            assert!(message.contains(cause) && folder.list("out").is_empty(), "{message}");
        }
    }
    assert!(folder.fail("strip in --out-dir in", 1).contains("would replace the input"));
    assert!(folder.read("in/a.dxil") == read(FILES[0].1));
}

#[test]
fn the_destination_must_suit_the_inputs() {
    let folder = shaders();
    for line in [
        "strip in",
        "strip in -o out",
        "strip in/a.dxil in/deep/b.bin -o out",
        "strip in --in-place --out-dir out",
        "sign - --in-place",
        "remap in --in-place",
        "remap in t0=x --in-place",
    ] {
        folder.fail(line, 2);
    }
}

#[test]
fn info_describes_each_file_and_says_which_cannot_be_read() {
    let folder = shaders();
    let parse = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    let output = folder.run("info in missing --json");
    let all = parse(&output.stdout);
    assert_eq!((output.status.code(), &all["schema"]), (Some(1), &json!(1)));
    assert!(all["files"][3]["error"]["message"].as_str().unwrap().contains("cannot read missing"));
    folder.succeed("info in --json --out-dir out");
    let tables = String::from_utf8(folder.succeed("info in")).unwrap();
    for (position, (name, _)) in FILES.iter().enumerate() {
        let alone = folder.succeed(&format!("info in/{name} --json"));
        assert!(folder.read(&format!("out/{name}.json")) == alone);
        for (key, value) in parse(&alone).as_object().unwrap().iter().skip(1) {
            assert_eq!(&all["files"][position][key], value);
        }
        let alone = String::from_utf8(folder.succeed(&format!("info in/{name}"))).unwrap();
        let file_name = name.rsplit('/').next().unwrap();
        assert!(tables.contains(&format!("{file_name} <==\n{alone}")), "{tables}");
    }
}

#[test]
fn validate_passes_over_shader_model_5_only_in_a_folder() {
    let folder = shaders();
    let mut old = ContainerBuilder::new();
    old.push(PartKind::SHEX, vec![0x50, 0, 5, 0, 2, 0, 0, 0]);
    folder.write("in/old.dxbc", old.finish().unwrap());
    let listing = String::from_utf8(folder.succeed("validate in")).unwrap();
    let summary =
        "3 files: 3 valid, 0 invalid; 0 errors, 1 warning; passed over 1 Shader Model 5 file\n";
    assert!(listing.ends_with(summary), "{listing}");
    let summary: Value = serde_json::from_slice(&folder.succeed("validate in --json")).unwrap();
    assert_eq!(summary["summary"]["shader_model_5"], 1);
    folder.fail("validate in/old.dxbc", 1);
}

#[test]
fn strip_carries_over_what_has_nothing_to_strip_in_a_folder() {
    let folder = Folder::new();
    let mut old = ContainerBuilder::new();
    old.push(PartKind::SHEX, vec![0x50, 0, 5, 0, 2, 0, 0, 0]);
    folder.write("in/old.dxbc", old.clone().finish().unwrap());
    folder.write("in/root.bin", read("pitfalls/rootsig-version-1-0.dxil"));
    folder.write("in/debug.dxil", read("pdb/embedded.dxil"));
    folder.write("in/plain.dxil", read("corpus/cs-empty.dxil"));
    for (options, out) in [("--all", "a"), ("--all --pdb-dir symbols", "b")] {
        folder.succeed(&format!("strip in {options} --out-dir {out}"));
        assert_eq!(folder.list(out), folder.list("in"));
        for name in ["old.dxbc", "root.bin"] {
            assert!(folder.read(&format!("{out}/{name}")) == folder.read(&format!("in/{name}")));
        }
        assert_eq!(folder.part(&format!("{out}/plain.dxil"), PartKind::STAT), None);
    }
    assert_eq!(folder.list("symbols").len(), 1);
    folder.refuse("strip in/root.bin -o root.bin", "only a root signature");

    old.push(PartKind::from_bytes(*b"SPDB"), b"the source..".to_vec());
    folder.write("in/old.dxbc", old.finish().unwrap());
    assert!(folder.fail("strip in --out-dir c", 1).contains("Shader Model 5 with debug info"));
    assert_eq!(folder.list("c"), ["debug.dxil", "plain.dxil", "root.bin"]);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_batch_and_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let folder = Folder::new();
    for index in 0..200 {
        folder.write(&format!("in/{index}.dxil"), read(FILES[0].1));
    }
    // Nobody writes to the pipe, so only the signal can end the run.
    let mut strip = crate::command(&["strip", "in", "/dev/stdin", "--out-dir", "out"]);
    let mut child = strip.current_dir(&folder.0).spawn().unwrap();
    let _pipe = child.stdin.take();
    while folder.list("out").is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
    }
    kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
    assert!(folder.list("out").iter().all(|name| name.ends_with(".dxil")));
}
