//! `link`, `specialize`, and `rebuild` for another shader model.

use dxil::container::{Container, DigestStatus};
use dxil_run::{Bindings, Buffer, Program, Register};

use super::{fail, run, succeed, testdata};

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
