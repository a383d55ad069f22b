//! No edit makes a container more trusted than it was, unless the result validates.

use dxil::container::{self, ContainerBuilder, Digest, DigestStatus, PartKind};
use dxil::ir::Context;
use dxil::rootsig::{RootSignature, ShaderBindings};
use dxil::shader::patch::{Remapping, Strip, remap, strip};
use dxil::{Error, ErrorKind, ResourceClass};

use crate::{container, read, read_text, shader, unchecked};

const VALID: &str = "corpus/cs-thread-ids.dxil";
const INVALID: &str = "invalid/Meta.StructBufAlignment.dxil";
const PLACEHOLDERS: [Digest; 3] = [Digest::UNSIGNED, Digest::BYPASS, Digest::PREVIEW_BYPASS];

type Edit = fn(&[u8]) -> Result<Vec<u8>, Error>;

const EDITS: [(&str, Edit); 5] = [
    ("strip", |it| strip(&container(it), Strip::all())),
    ("remap", |it| remap(&container(it), &Remapping::new().shift(ResourceClass::UAV, 1))),
    ("reencode", dxil::reencode),
    ("emit", |it| {
        let cx = Context::new();
        dxil::emit(&cx, shader(&cx, it), &unchecked())
    }),
    ("attach", |it| {
        let bindings = ShaderBindings::from_container(&container(it))?;
        Ok(RootSignature::derive([&bindings])?.attach(&container(it))?)
    }),
];

fn with_digest(bytes: &[u8], digest: Digest) -> Vec<u8> {
    ContainerBuilder::from(&container(bytes)).finish_with_digest(digest).unwrap()
}

fn status(bytes: &[u8]) -> DigestStatus {
    container(bytes).digest_status()
}

#[test]
fn an_invalid_shader_keeps_the_state_of_its_digest() {
    let mut signed = read(INVALID);
    container::sign(&mut signed).unwrap();
    for (name, edit) in EDITS {
        assert_eq!(status(&edit(&signed).unwrap()), DigestStatus::Valid, "{name}");
        for digest in PLACEHOLDERS {
            let edited = edit(&with_digest(&signed, digest)).unwrap();
            assert_eq!(container(&edited).digest(), digest, "{name}");
        }
    }
}

#[test]
fn a_valid_result_is_signed() {
    for (name, edit) in EDITS {
        for digest in PLACEHOLDERS {
            let mut edited = edit(&with_digest(&read(VALID), digest)).unwrap();
            if name == "attach" {
                assert_eq!(container(&edited).digest(), digest);
                dxil::sign(&mut edited).unwrap();
            }
            assert!(edited == edit(&read(VALID)).unwrap(), "{name}");
            assert_eq!(status(&edited), DigestStatus::Valid, "{name}");
        }
    }
}

#[test]
fn a_damaged_container_is_read_and_signed_but_not_edited() {
    let mut damaged = read(VALID);
    let hash = container(&damaged).part(PartKind::HASH).unwrap().offset();
    damaged[hash + 4] ^= 1;
    for (name, edit) in EDITS {
        assert!(edit(&damaged).unwrap_err().to_string().contains("is damaged"), "{name}");
    }
    let cx = Context::new();
    assert!(shader(&cx, &damaged).into_container(&cx).is_err());
    assert!(shader(&cx, &read(VALID)).read_parts(&cx, &container(&damaged)).is_err());
    let report = dxil::validate::validate(&damaged).to_string();
    assert!(report.contains("is damaged") && !report.contains("sign it"), "{report}");
    dxil::sign(&mut damaged).unwrap();
    assert_eq!(status(&damaged), DigestStatus::Valid);
}

#[test]
fn signing_refuses_an_invalid_shader() {
    let unsigned = with_digest(&read(INVALID), Digest::UNSIGNED);
    let mut bytes = unsigned.clone();
    assert_eq!(dxil::sign(&mut bytes).unwrap_err().kind(), ErrorKind::Validation);
    assert!(bytes == unsigned);
}

#[test]
fn a_preview_shader_has_the_preview_digest() {
    let text =
        read_text("corpus/cs-empty.ll").replace(r#""cs", i32 6, i32 0"#, r#""cs", i32 6, i32 10"#);
    let bytes = dxil::assemble(&text, &unchecked()).unwrap();
    assert_eq!(bytes[4..20], [2; 16]);
    assert_eq!(strip(&container(&bytes), Strip::all()).unwrap()[4..20], [2; 16]);
}

#[test]
fn a_second_container_in_the_file_is_named_by_its_size() {
    let mut two = read(VALID).repeat(2);
    let expected = format!("{} bytes are left over", two.len() / 2);
    let mut errors = Vec::from_iter(EDITS.map(|(_, edit)| edit(&two).unwrap_err().to_string()));
    errors.push(dxil::disassemble(&two).unwrap_err().to_string());
    errors.push(dxil::validate::validate(&two).errors().next().unwrap().to_string());
    errors.push(dxil::sign(&mut two).unwrap_err().to_string());
    errors.iter().for_each(|error| assert!(error.contains(&expected), "{error}"));
}
