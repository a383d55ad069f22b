//! `dxil sign`, `dxil set-private` and `dxil extract`.

use crate::folder::Folder;
use crate::{fail, read, succeed};

#[test]
fn sign_restores_the_digest_of_dxc() {
    let signed = read("corpus/ps-textured.dxil");
    let mut unsigned = signed.clone();
    unsigned[4..20].fill(0);
    assert!(succeed(&["sign", "-", "-o", "-"], &unsigned) == signed);
}

#[test]
fn extract_takes_a_part_or_its_bitcode() {
    let shader = read("corpus/ps-textured.debug.dxil");
    let extract = |what: &[&str]| succeed(&[&["extract", "-", "-o", "-"], what].concat(), &shader);
    let part = extract(&["--part", "dxil"]);
    assert!(shader.ends_with(&part));
    assert!(extract(&["--bitcode"]) == part[24..]);
    assert!(succeed(&["dis", "-"], &part) == succeed(&["dis", "-"], &part[24..]));
    assert!(extract(&["--part", "ILDB", "--bitcode"]) == extract(&["--part", "ILDB"])[24..]);
}

#[test]
fn extract_says_what_is_missing() {
    let shader = read("corpus/cs-empty.dxil");
    let error = fail(&["extract", "-", "--part", "RTS0", "-o", "-"], &shader);
    assert!(error.contains("no part RTS0; it has SFI0, ISG1"), "{error}");
    assert!(
        fail(&["extract", "-", "-p", "HASH", "-b", "-o", "-"], &shader)
            .contains("holds no bitcode")
    );
}

#[test]
fn input_that_is_no_container_is_named() {
    let cases: [(&[u8], _); 5] = [
        (b"", "is empty"),
        (b"BC\xC0\xDE", "is bare LLVM bitcode"),
        (b"\xFF\xFE;\0", "is text"),
        (b"\x89PNG", "not a shader container"),
        (b"DXBC", "cut short"),
    ];
    for (input, expected) in cases {
        let error = fail(&["sign", "-", "-o", "-"], input);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn extract_writes_dxcs_reflection_file() {
    let extract = |shader| succeed(&["extract", "-", "--reflection", "-o", "-"], &read(shader));
    let (ours, dxcs) = (extract("pdb/embedded.dxil"), read("pdb/scale.reflection"));
    assert!(ours == dxcs);
    let functions = |bytes: &[u8]| {
        let facts = succeed(&["info", "-", "--json"], bytes);
        serde_json::from_slice::<serde_json::Value>(&facts).unwrap()["functions"].take()
    };
    let library = "corpus/lib-resources.dxil";
    assert_eq!(functions(&extract(library)), functions(&read(library)));
}

#[test]
fn a_c_array_holds_every_byte() {
    let shader = read("corpus/cs-empty.dxil");
    let text =
        String::from_utf8(succeed(&["extract", "-", "--c-array", "g_main", "-o", "-"], &shader))
            .unwrap();
    let items = text
        .strip_prefix("const unsigned char g_main[] = {")
        .unwrap()
        .strip_suffix(",\n};\n")
        .unwrap();
    let byte =
        |item: &str| u8::from_str_radix(item.trim().strip_prefix("0x").unwrap(), 16).unwrap();
    assert!(items.split(',').map(byte).eq(shader));
}

#[test]
fn private_data_is_replaced_and_the_shader_stays_valid() {
    let folder = Folder::with("corpus/ps-textured.dxil");
    for data in ["an odd length", "new"] {
        folder.write("data", data);
        folder.succeed("set-private s.dxil --data data --in-place");
        assert_eq!(folder.succeed("extract s.dxil --part PRIV -o -"), data.as_bytes());
        folder.succeed("validate s.dxil --deny-warnings");
    }
    assert!(folder.succeed("strip s.dxil --private -o -") == read("corpus/ps-textured.dxil"));
}

#[test]
fn set_private_destroys_no_pdb() {
    let folder = Folder::with("pdb/private.dxil");
    folder.refuse("set-private s.dxil --data s.ll -o out.dxil", "is a PDB");
    folder.refuse("set-private --data s.ll --in-place s.dxil", "is a PDB");
    folder.succeed("strip s.dxil --pdb s.pdb --in-place");
    folder.succeed("set-private s.dxil --data s.ll --in-place");
}
