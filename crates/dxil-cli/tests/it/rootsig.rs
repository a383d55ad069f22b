//! `dxil rootsig`.

use dxil::container::{Container, ContainerBuilder, PartKind};
use serde_json::{Value, json};

use crate::{fail, read, run, succeed, testdata};

const COMPILE: [&str; 5] = ["rootsig", "compile", "-", "-o", "-"];

fn compile(options: &[&str], input: &[u8]) -> Vec<u8> {
    succeed(&[&COMPILE, options].concat(), input)
}

/// DXC 1.8 leaves its containers unsigned.
fn signed(path: &str) -> Vec<u8> {
    let mut bytes = read(path);
    dxil::container::sign(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_file_gives_the_bytes_of_dxc_however_it_was_saved() {
    let source = String::from_utf8(read("rootsig/engine.hlsl")).unwrap();
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 5] = [
        source.clone().into(),
        windows.clone().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"// \xA9 in Windows-1252\n", source.as_bytes()].concat(),
    ];
    for file in &files {
        assert!(compile(&["--define", "RS"], file) == signed("rootsig/engine.dxil"));
    }
    assert!(fail(&COMPILE, &files[2][2..]).contains("UTF-16 with no byte order mark"));
    let error = fail(&COMPILE, &files[0]);
    assert!(error.contains("looks like HLSL") && error.contains("--define NAME"), "{error}");
}

#[test]
fn a_dump_compiles_to_the_same_container() {
    for (path, version) in
        [("rootsig/engine.dxil", "1.1"), ("pitfalls/rootsig-version-1-0.dxil", "1.0")]
    {
        for form in [&[][..], &["--define", "RS"]] {
            let text = succeed(&[&["rootsig", "dump", "-"], form].concat(), &read(path));
            assert!(compile(&[form, &["--version", version]].concat(), &text) == signed(path));
        }
    }
}

#[test]
fn dump_reads_shader_model_5_and_prints_json() {
    let part = "CBV(b1, flags=DATA_STATIC), DescriptorTable(SRV(t2, numDescriptors=unbounded))";
    let part = part.parse::<dxil::rootsig::RootSignature>().unwrap().to_rts0().unwrap();
    let mut container = ContainerBuilder::new();
    container.push(PartKind::SHEX, vec![0; 8]).push(PartKind::RTS0, part);
    let dump = succeed(&["rootsig", "dump", "-", "--json"], &container.finish().unwrap());
    let all = "SHADER_VISIBILITY_ALL";
    let range = json!({"type": "SRV", "register": 2, "space": 0, "count": null, "offset": null, "flags": []});
    let parameters = json!([
        {"type": "CBV", "register": 1, "space": 0, "flags": ["DATA_STATIC"], "visibility": all},
        {"type": "DescriptorTable", "ranges": [range], "visibility": all},
    ]);
    assert_eq!(
        serde_json::from_slice::<Value>(&dump).unwrap(),
        json!({"schema": 1, "version": "1.1", "flags": [], "cost": 3, "parameters": parameters, "static_samplers": []})
    );
    let error = fail(&["rootsig", "dump", "-"], &read("corpus/cs-empty.dxil"));
    assert!(error.contains("has no root signature"), "{error}");
}

#[test]
fn dump_declares_the_subobjects_of_a_library() {
    let text = succeed(&["rootsig", "dump", "-"], &read("corpus/lib-subobjects.dxil"));
    let expected = r#"GlobalRootSignature sharedLayout = {
    "DescriptorTable(UAV(u0)), "
    "SRV(t0)"
};
LocalRootSignature perObject = {
"#;
    assert!(text.starts_with(expected.as_bytes()), "{}", text.escape_ascii());
}

#[test]
fn every_error_shows_its_places() {
    let error = fail(&COMPILE, b"CBV(b0),\nCBV(b0),\nStaticSampler(s0, maxAnisotropy=17)");
    let expected = "\
error[overlap]: CBV b0 overlaps b0
 --> <stdin>:2:1
  |
1 | CBV(b0),
  | ------- conflicts with this
2 | CBV(b0),
  | ^^^^^^^
error[anisotropy]:";
    assert!(error.starts_with(expected), "{error}");
    assert_eq!(fail(&COMPILE, &b"CBV(b0),".repeat(200)).matches("error[overlap]").count(), 199);
}

#[test]
fn warnings_pass_unless_denied() {
    let text = b"RootConstants(num32BitConstants=65, b0)";
    let output = run(&COMPILE, text);
    assert!(output.status.success() && output.stderr.starts_with(b"warning[root-cost]"));
    assert!(
        fail(&[&COMPILE[..], &["--deny-warnings"]].concat(), text).starts_with("error[root-cost]")
    );
}

#[test]
fn a_container_is_converted_unless_flags_would_be_lost() {
    let old = compile(&["--version", "1.0"], b"CBV(b0)");
    assert!(compile(&["--version", "1.1"], &old) == compile(&[], b"CBV(b0, flags=DATA_VOLATILE)"));
    let error = fail(&[&COMPILE[..], &["--version", "1.0"]].concat(), &read("rootsig/engine.dxil"));
    assert!(error.contains("cannot convert <stdin> to version 1.0"), "{error}");
}

#[test]
fn a_derived_signature_is_checked_and_attached() {
    let shader = testdata("corpus/ps-textured.dxil");
    let text = succeed(&["rootsig", "derive", &shader], b"");
    let listing = String::from_utf8(succeed(&["rootsig", "check", "-", &shader], &text)).unwrap();
    assert!(listing.contains("  SRV t0: parameter 0, table offset 0\n"), "{listing}");

    let attach = ["rootsig", "attach", "-", &shader, "-o", "-"];
    let attached = succeed(&attach, &text);
    assert!(Container::parse(&attached).unwrap().part(PartKind::RTS0).is_some());
    assert_eq!(succeed(&["rootsig", "dump", "-"], &attached), text);

    for args in [&attach[..], &["rootsig", "check", "-", &shader]] {
        let error = fail(args, b"SRV(t0)");
        assert!(
            error.contains("error[needs-table]") && error.contains("error[unbound]"),
            "{error}"
        );
    }
}

#[test]
fn attach_says_when_the_validator_would_refuse_the_result() {
    let shader = testdata("corpus/cs-empty.dxil");
    for (version, is_refused) in [("1.1", false), ("1.2", true)] {
        let output =
            run(&["rootsig", "attach", "-", &shader, "-o", "-", "--version", version], b"CBV(b0)");
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{notes}");
        assert_eq!(notes.contains("does not know version 1.2"), is_refused, "{notes}");
    }
}

#[test]
fn define_takes_only_a_name() {
    for name in ["RS=1", "main rs", "1", ""] {
        for command in [&COMPILE[..], &["rootsig", "dump", "-"]] {
            let output = run(&[command, &["--define", name]].concat(), b"");
            assert_eq!(output.status.code(), Some(2), "{name}");
        }
    }
}

#[test]
fn the_nothing_that_a_failed_command_pipes_is_no_signature() {
    assert!(fail(&COMPILE, b"").contains("standard input is empty"));
    compile(&[], b"\n");
}

#[test]
fn wgsl_takes_a_root_descriptor_only_with_unchecked_indices_and_no_length() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shader.dxil").display().to_string();
    for (value, options, rule) in [
        ("1", &[][..], Some("bounds-checks")),
        ("1", &["--unchecked-indices"], None),
        ("arrayLength(&data)", &["--unchecked-indices"], Some("size-query")),
    ] {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
             @compute @workgroup_size(64)
             fn main(@builtin(local_invocation_index) n: u32) {{ data[n] = {value}; }}"
        );
        succeed(&[&["compile", "-", "-o", &path], options].concat(), source.as_bytes());
        for call in
            [&["rootsig", "check", "-", &path][..], &["rootsig", "attach", "-", &path, "-o", "-"]]
        {
            succeed(call, b"DescriptorTable(UAV(u0))");
            match rule {
                Some(rule) => assert!(fail(call, b"UAV(u0)").contains(rule)),
                None => _ = succeed(call, b"UAV(u0)"),
            }
        }
    }
}

#[test]
fn dump_and_derive_can_spell_out_every_field() {
    let dump =
        succeed(&["rootsig", "dump", "-", "--all-fields"], &compile(&[], b"SRV(t1), UAV(u2)"));
    assert_eq!(
        String::from_utf8(dump).unwrap(),
        "SRV(t1, space=0, visibility=SHADER_VISIBILITY_ALL, flags=DATA_STATIC_WHILE_SET_AT_EXECUTE),\n\
         UAV(u2, space=0, visibility=SHADER_VISIBILITY_ALL, flags=DATA_VOLATILE)\n"
    );
    let shader = testdata("corpus/ps-textured.dxil");
    let derived = succeed(&["rootsig", "derive", &shader, "--all-fields", "--define", "RS"], b"");
    assert!(String::from_utf8_lossy(&derived).contains("offset=DESCRIPTOR_RANGE_OFFSET_APPEND"));
    succeed(&["rootsig", "check", "-", &shader, "--define", "RS"], &derived);
}

#[test]
fn hlsl_is_preprocessed_with_its_includes_however_they_were_saved() {
    let folder = crate::folder::Folder::new();
    folder.write(
        "src/a.hlsl",
        "#include <slots.h>\n#if COUNT * 2 > 4\n#define RS SLOT(COUNT)\n#endif",
    );
    let header = "#define TEXT(x) #x\r\n#define SLOT(n) \"UAV(u\" TEXT(n) \")\"\r\n";
    let utf16 =
        Vec::from_iter(format!("\u{feff}{header}").encode_utf16().flat_map(u16::to_le_bytes));
    let line = "rootsig compile src/a.hlsl --define RS -I inc -DCOUNT=3";
    for saved in [header.into(), utf16, [header.as_bytes(), b"// caf\xe9"].concat()] {
        folder.write("inc/slots.h", saved);
        assert!(folder.succeed(&format!("{line} -o -")) == compile(&[], b"UAV(u3)"));
    }
    assert!(folder.fail(&format!("{line} -U COUNT -o -"), 1).contains("no `#define` of `RS`"));
    folder.refuse(&format!("{line} -o inc/slots.h"), "would replace the input");
    folder.write("inc/slots.h", header.replace("UAV(u", "UAV(u1, spice="));
    let error = folder.fail(&format!("{line} -o -"), 1);
    assert!(error.contains("slots.h:2:26") && error.contains("spice"), "{error}");
}
