//! No output takes the place of something that the user cannot get back from it.

use std::fs;

use dxil::container::PartKind;

use crate::folder::Folder;
use crate::read;

const ROOTED: &str = "corpus/cs-root-signature.dxil";

#[test]
fn an_input_is_replaced_only_by_its_own_kind() {
    let folder = Folder::with(ROOTED);
    folder.write("s.wgsl", "@compute @workgroup_size(1) fn main() {}");
    folder.succeed("extract s.dxil --bitcode -o s.bc");
    folder.succeed("rootsig dump s.dxil -o rs.txt");
    folder.succeed("rootsig compile rs.txt -o rs.bin");
    fs::hard_link(folder.0.path().join("s.wgsl"), folder.0.path().join("hard")).unwrap();
    for line in [
        "compile s.wgsl -o s.wgsl",
        "compile s.wgsl -o ./s.wgsl",
        "compile s.wgsl -o hard",
        "info s.dxil -o s.dxil",
        "info s.ll -o s.ll",
        "dis s.dxil -o s.dxil",
        "dis s.bc -o s.bc",
        "dis s.dxil s.ll -o s.ll",
        "as s.ll -o s.ll",
        "rebuild s.bc -o s.bc",
        "extract s.dxil --bitcode -o s.dxil",
        "rootsig compile rs.txt -o rs.txt",
        "rootsig compile s.dxil -o s.dxil",
        "rootsig dump rs.bin -o rs.bin",
        "rootsig derive s.dxil -o s.dxil",
        "rootsig attach rs.txt s.dxil -o rs.txt",
        "rootsig attach rs.bin s.dxil -o rs.bin",
    ] {
        folder.refuse(line, "would replace the input");
    }
    for line in [
        "dis s.ll -o s.ll",
        "rebuild s.ll --parts-from s.dxil -o s.dxil",
        "rootsig compile rs.bin -o rs.bin",
        "rootsig attach rs.bin s.dxil -o s.dxil",
        "strip s.dxil -o s.dxil",
        "compile s.wgsl -o s.dxil",
    ] {
        folder.succeed(line);
    }
}

#[cfg(unix)]
#[test]
fn an_input_is_known_behind_a_symbolic_link_or_standard_input() {
    let folder = Folder::with(ROOTED);
    std::os::unix::fs::symlink("s.dxil", folder.0.path().join("link")).unwrap();
    folder.refuse("info s.dxil -o link", "would replace the input");
    folder.refuse("info link -o s.dxil", "would replace the input");
    let file = fs::File::open(folder.0.path().join("s.dxil")).unwrap();
    let mut info = crate::command(&["info", "-", "-o", "s.dxil"]);
    assert_eq!(info.current_dir(&folder.0).stdin(file).status().unwrap().code(), Some(1));
    assert!(folder.read("s.dxil") == read(ROOTED));
}

#[test]
fn a_listing_does_not_replace_its_container_with_less() {
    for command in ["as", "rebuild"] {
        let folder = Folder::with(ROOTED);
        let signature = folder.part("s.dxil", PartKind::RTS0);
        folder.succeed("dis s.ll -o again.ll");
        for rest in ["s.ll", "again.ll", "s.ll --reflection stripped"] {
            folder.refuse(&format!("{command} {rest} -o s.dxil"), "--parts-from s.dxil");
        }
        for _ in 0..2 {
            folder.succeed(&format!("{command} s.ll -o built.dxil"));
            folder.succeed("dis built.dxil -o built.ll");
            folder.succeed(&format!("{command} built.ll -o built.dxil"));
        }
        folder.succeed(&format!("{command} s.ll --parts-from s.dxil -o s.dxil"));
        assert_eq!(folder.part("s.dxil", PartKind::RTS0), signature);
        assert!(folder.part("s.dxil", PartKind::STAT).is_some());

        let folder = Folder::with(ROOTED);
        folder.succeed(&format!("{command} s.ll --drop-parts -o s.dxil"));
        assert_eq!(folder.part("s.dxil", PartKind::RTS0), None);
    }
}

#[test]
fn extracted_bitcode_does_not_replace_its_container_with_less() {
    let folder = Folder::with(ROOTED);
    folder.write("b.dxil", read("corpus/vs-view-id.dxil"));
    folder.succeed("extract s.dxil --bitcode -o a.bc");
    folder.refuse("rebuild a.bc -o s.dxil", "--parts-from");
    let replaced = folder.run("rebuild a.bc -o b.dxil");
    assert!(replaced.status.success());
    assert!(String::from_utf8(replaced.stderr).unwrap().contains("lacks its parts STAT"));
}

#[test]
fn a_container_is_spared_without_a_hash_or_a_root_signature_too() {
    Folder::with("patching/names.val14.dxil").refuse("rebuild s.ll -o s.dxil", "RTS0");
    let folder = Folder::with("corpus/ps-textured.dxil");
    folder.refuse("rebuild s.ll --reflection separate -o s.dxil", "(STAT)");
    folder.succeed("rebuild s.ll --reflection stripped -o s.dxil");
}

#[test]
fn subobjects_that_a_listing_shows_are_not_dropped_in_silence() {
    let folder = Folder::with("patching/subobjects.dxil");
    folder.succeed("dis s.ll -o again.ll");
    for command in ["as", "rebuild"] {
        for listing in ["s.ll", "again.ll"] {
            folder.refuse(&format!("{command} {listing} -o new.dxil"), "--parts-from");
        }
        folder.succeed(&format!("{command} s.ll --drop-parts -o bare.dxil"));
        folder.refuse(&format!("{command} s.ll --parts-from bare.dxil -o new.dxil"), "subobjects");
        folder.succeed(&format!("{command} s.ll --parts-from s.dxil -o new.dxil"));
        assert_eq!(folder.part("new.dxil", PartKind::RDAT), folder.part("s.dxil", PartKind::RDAT));
    }
}

/// A limit on the size of files sends a signal at the first byte that is written.
#[cfg(unix)]
#[test]
fn a_signal_during_a_write_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;

    let folder = Folder::with(ROOTED);
    let script = "ulimit -c 0; ulimit -f 0; exec \"$0\" strip s.dxil -o s.dxil";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_dxil")]).current_dir(&folder.0);
    assert!(shell.status().unwrap().signal().is_some());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 2);
    assert!(folder.read("s.dxil") == read(ROOTED));

    folder.write(".dxil-a1b2c3", &read(ROOTED)[..99]);
    folder.succeed("validate .");
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};

    let folder = Folder::with(ROOTED);
    let path = folder.0.path().join("s.dxil");
    let owner = || path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    // Only root can make a file that is another user's.
    if owner().0 == 0 {
        chown(&path, Some(1234), Some(5678)).unwrap();
    }
    let before = owner();
    folder.succeed("strip s.dxil -o s.dxil");
    assert_eq!(owner(), before);
}
