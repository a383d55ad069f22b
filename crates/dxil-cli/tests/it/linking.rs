//! `link`, `specialize`, and `rebuild` for another shader model.

use dxil::container::{Container, DigestStatus, PartKind};
use dxil_run::{Bindings, Buffer, Program, Register};

use super::{fail, read, run, succeed, testdata};
use crate::folder::Folder;

fn file(name: &str) -> String {
    testdata(&format!("linking/{name}.dxil"))
}

fn listing(bytes: &[u8]) -> String {
    dxil::disassemble(bytes).unwrap()
}

fn status(bytes: &[u8]) -> DigestStatus {
    Container::parse(bytes).unwrap().digest_status()
}

#[test]
fn link_makes_a_signed_shader_or_library() {
    let (main, helpers) = (file("main"), file("helpers.offline"));
    let shader = succeed(&["link", &main, &helpers, "--entry", "main", "-o", "-"], &[]);
    assert_eq!(status(&shader), DigestStatus::Valid);
    assert!(listing(&shader).contains("!{!\"cs\", i32 6, i32 3}"));

    let exports = "\\01?lookup@@YAII@Z=\\01?weigh@@YAII@Z,start=main";
    let library = succeed(&["link", &main, &helpers, "--export", exports, "-o", "-"], &[]);
    assert_eq!(listing(&library).matches("\ndefine i32 @\"\\01?lookup@@YAII@Z\"").count(), 1);
    let args = ["link", "-", "-e", "start", "--shader-model", "6.8", "-o", "-"];
    assert!(listing(&succeed(&args, &library)).contains("!{!\"cs\", i32 6, i32 8}"));
}

#[test]
fn an_offline_library_stays_unsigned_and_an_invalid_one_is_refused() {
    let passed = file("passed");
    let output = run(&["link", &passed, &file("passing"), "-o", "-"], &[]);
    assert_eq!((status(&output.stdout), &output.stderr[..]), (DigestStatus::Unsigned, &[][..]));

    let args = ["link", &passed, "--shader-model", "6.6", "-o", "-"];
    assert!(fail(&args, &[]).contains("error: the linked shader"));
    let output = run(&[&args[..], &["--no-validate"]].concat(), &[]);
    assert_eq!(status(&output.stdout), DigestStatus::Unsigned);
    assert!(String::from_utf8_lossy(&output.stderr).contains("the output is not signed"));
}

#[test]
fn link_names_the_files_and_loses_no_subobjects() {
    let error = fail(&["link", &file("helpers"), &file("helpers.sm66"), "-o", "-"], &[]);
    assert!(error.contains("helpers.dxil and ") && error.contains("helpers.sm66.dxil"), "{error}");
    let text = succeed(&["dis", &file("rays")], &[]);
    assert!(fail(&["link", "-", "-o", "-"], &text).contains("link its container instead"));
}

/// The first `float4` that `options.hlsl` writes, with zeros bound.
fn first_color(bytes: &[u8]) -> Vec<f32> {
    let mut bindings = Bindings::new();
    let layers = [2, 3].map(|it| Register::b(it).in_space(1));
    for register in [Register::b(0), Register::t(0), Register::u(0)].into_iter().chain(layers) {
        bindings.bind(register, Buffer::zeroed(256));
    }
    Program::from_container(bytes).unwrap().dispatch(&mut bindings, [1; 3]).unwrap();
    bindings[Register::u(0)].to_vec::<f32>()[..4].into()
}

#[test]
fn specialize_takes_names_and_offsets() {
    let options = file("options");
    let stripped = succeed(&["strip", &options, "--reflection", "-o", "-"], &[]);
    let named = ["light_count=1", "gain=2", "bias=0x0", "lights[0]=1,2,3.5,-3", "use_fog=false"];
    let by_offset = ["b0+0=false,1,2.0", "cb0,space0+0x10:float=1,2,3.5", "b0+28=-3"];
    let mixed = ["Options+4=1,2.0", "Options.lights[0].color=1,2,3.5", "lights[0].kind=-3"];
    for (input, values) in [(&options[..], &named[..]), ("-", &by_offset), (&options, &mixed)] {
        let bytes = succeed(&[&["specialize", input, "-o", "-"], values].concat(), &stripped);
        assert_eq!(first_color(&bytes), [-6.0, -12.0, -21.0, 0.0], "{values:?}");
        assert_eq!(status(&bytes), DigestStatus::Valid);
    }

    assert!(fail(&["specialize", "-", "gain=2", "-o", "-"], &stripped).contains("give its offset"));
    assert!(fail(&["specialize", &options, "gian=2", "-o", "-"], &[]).contains("`gian`"));
    succeed(&["specialize", &options, "gian=2", "--ignore-missing", "-o", "-"], &[]);
    for usage in ["gain", "gain=much", "b0+x=1", "b0+0:uint=0.5", "b0+0:real=1"] {
        let output = run(&["specialize", &options, usage, "-o", "-"], &[]);
        assert_eq!(output.status.code(), Some(2), "{usage}");
    }
}

#[test]
fn rebuild_retargets() {
    let args = ["--shader-model", "6.0", "--validator-version", "1.4", "-o", "-"];
    let old = succeed(&[&["rebuild", &file("newer-ops")], &args[..]].concat(), &[]);
    let text = listing(&old);
    assert!(text.contains("!{!\"cs\", i32 6, i32 0}") && text.contains("!{i32 1, i32 4}"));
    let new = succeed(&["rebuild", "-", "--shader-model", "6_7", "-o", "-"], &old);
    assert!(listing(&new).contains("!{i32 1, i32 8}"), "the validator follows the model");

    let rays = testdata("corpus/cs-ray-query.dxil");
    assert!(
        fail(&[&["rebuild", &rays], &args[..]].concat(), &[]).contains("op `AllocateRayQuery`")
    );
}

#[test]
fn a_validator_that_cannot_hold_subobjects_is_refused() {
    let folder = Folder::with("corpus/lib-subobjects.dxil");
    for command in ["rebuild", "link"] {
        let line = format!("{command} s.dxil --shader-model 6.3 --validator-version");
        folder.refuse(&format!("{line} 1.3 -o old.dxil"), "`solid`, `boxes`");
        assert!(listing(&folder.succeed(&format!("{line} 1.4 -o -"))).contains("HitGroup boxes"));
    }
}

#[test]
fn an_edit_that_outdates_a_pdb_says_so() {
    let folder = Folder::with("pdb/embedded.dxil");
    folder.succeed("strip s.dxil --pdb a.pdb -o split.dxil");
    let warns = |edit: &str, input: &str| {
        let output = folder.run(&format!("{} -o out.dxil", edit.replace("IN", input)));
        assert!(output.status.success(), "{edit}");
        String::from_utf8_lossy(&output.stderr).contains("no longer matches")
    };
    for edit in [
        "specialize IN bias=2",
        "remap IN u0=u1",
        "rebuild IN --shader-model 6.7",
        "strip IN --names",
    ] {
        assert!(warns(edit, "split.dxil") && !warns(edit, "s.dxil"), "{edit}");
    }
    for edit in ["rebuild IN", "remap IN u0=u0", "strip IN --reflection", "strip IN --all"] {
        assert!(!warns(edit, "split.dxil"), "{edit}");
    }
}

#[test]
fn source_files_of_one_name_keep_their_own_lines() {
    let folder = Folder::with("corpus/lib-ray-stages.debug.dxil");
    let first = String::from_utf8(folder.read("s.ll")).unwrap();
    folder.write("other.ll", first.replace(";\\0A", "; // other\\0A"));
    folder.succeed("link s.ll --export first=start -o first.dxil");
    folder.succeed("link s.ll --export same=start -o same.dxil");
    folder.succeed("link other.ll --export other=start -o other.dxil");
    folder.succeed("link first.dxil other.dxil same.dxil -o all.dxil");

    let text = String::from_utf8(folder.succeed("dis --source all.dxil")).unwrap();
    let functions = Vec::from_iter(text.split("\ndefine ").skip(1));
    assert_eq!(functions.len(), 3);
    for function in functions {
        let line = function.lines().find(|line| line.contains(".hlsl:17: result[0]")).unwrap();
        let is_other = function.lines().next().unwrap().contains("other");
        assert_eq!(
            [line.contains("// other"), line.contains("linked-2/")],
            [is_other; 2],
            "{line}"
        );
    }
}

#[test]
fn a_linked_shader_has_its_own_profile_and_no_pdb_of_a_library() {
    let folder = Folder::with("linking/main.sm66.dxil");
    folder.write("helpers.dxil", read("linking/helpers.sm66.dxil"));
    folder.succeed("link s.dxil helpers.dxil -e main -o linked.dxil");
    let sources = dxil::pdb::Sources::read(&folder.read("linked.dxil")).unwrap();
    assert_eq!([sources.profile.unwrap(), sources.entry.unwrap()], ["cs_6_6", "main"]);

    folder.succeed("strip s.dxil --pdb a.pdb -o split.dxil");
    folder.succeed("link split.dxil -o linked.dxil");
    assert_eq!(folder.part("linked.dxil", PartKind::ILDN), None);
}

#[test]
fn link_names_all_that_is_unresolved_and_the_struct_that_differs() {
    let folder = Folder::with("linking/main.dxil");
    let error = folder.fail("link s.dxil -e main -o out.dxil", 1);
    for name in ["`advance`", "`next_ticket`", "`exchange`", "`weigh`"] {
        assert_eq!(error.matches(name).count(), 1, "{error}");
    }

    let helpers = listing(&read("linking/helpers.dxil"));
    let (own, other) = ("{ float, [3 x i32] }", "{ float, [3 x i32], i32 }");
    folder.write("helpers.ll", helpers.replace(own, other));
    let cause =
        format!("`%struct.Particle`, which is `{own}` in s.dxil, and `{other}` in helpers.ll");
    folder.refuse("link s.dxil helpers.ll -e main -o out.dxil", &cause);
}

#[test]
fn a_library_without_names_has_no_file_name_and_still_links() {
    let folder = Folder::with("linking/main.dxil");
    folder.write("helpers.dxil", read("linking/helpers.dxil"));
    let bare = folder.succeed("strip helpers.dxil --all -o -");
    let has = |bytes: &[u8]| {
        bytes.windows(5).any(|it| it == b".hlsl") || listing(bytes).contains(".hlsl")
    };
    assert!(has(&folder.read("helpers.dxil")) && !has(&bare));
    folder.write("bare.dxil", bare);
    folder.succeed("validate bare.dxil");

    // The constructor that had the name sets the tickets up.
    let results = ["helpers.dxil", "bare.dxil"].map(|helpers| {
        let text = listing(&folder.succeed(&format!("link s.dxil {helpers} -e main -o -")));
        text.matches("call ").count()
    });
    assert_eq!(results[0], results[1]);
}

#[test]
fn specialize_refuses_values_that_contradict_or_straddle() {
    let folder = Folder::with("linking/options.dxil");
    for values in ["bias=1 bias=2", "bias=1 b0+12=2", "lights[0]=1,2,3,4 lights[0].kind=5"] {
        folder.refuse(&format!("specialize s.dxil {values} -o out.dxil"), "two different values");
    }
    folder.succeed("specialize s.dxil bias=1 b0+12=1 b0+2:uint16_t=0 -o out.dxil");
    for value in ["b0+2=1", "b0+4:double=1", "b0+1:half=1"] {
        let error = folder.fail(&format!("specialize s.dxil {value} -o out.dxil"), 2);
        assert!(error.contains("is a multiple of"), "{error}");
    }
}
