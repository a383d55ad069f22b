//! PDBs, both ways, and the sources in them.

use dxil::container::{ContainerBuilder, Digest, ErrorKind, PartKind};
use dxil::ir::{Context, SourceLines, text};
use dxil::pdb::{Pdb, Sources, split};
use dxil::shader::patch::{Strip, strip};
use samples::exercise;

use crate::{container, part, read};

/// Where the header counts the file's blocks.
const BLOCK_COUNT: usize = 40;

#[test]
fn a_pdb_is_written_as_dxc_writes_it_but_counts_all_its_blocks() {
    for name in ["pdb/full.pdb", "pdb/slim.pdb"] {
        let mut theirs = read(name);
        let pdb = Pdb::parse(&theirs).unwrap();
        assert_eq!(pdb.hash, container(&pdb.container).shader_hash().unwrap().unwrap().digest());
        theirs[BLOCK_COUNT] = (theirs.len() / 512) as u8;
        assert!(pdb.to_bytes().unwrap() == theirs, "{name}");
    }
}

#[test]
fn a_pdb_whose_block_map_takes_several_blocks_comes_back() {
    let data = Vec::from_iter((0..2_200_000u32).flat_map(u32::to_le_bytes));
    let parts =
        ContainerBuilder::new().set(PartKind::PRIV, data).finish_with_digest(Digest::UNSIGNED);
    let pdb = Pdb::new(Digest::from_bytes([7; 16]), parts.unwrap());
    assert!(Pdb::parse(&pdb.to_bytes().unwrap()).unwrap() == pdb);
}

#[test]
fn splitting_moves_the_debug_module_unchanged() {
    let whole = read("pdb/embedded.dxil");
    let files = split(&container(&whole), None).unwrap();
    let inner = Pdb::parse(&files.pdb).unwrap().container;
    assert_eq!(files.name, container(&whole).debug_name().unwrap().unwrap().as_str());
    assert!(files.shader == strip(&container(&whole), Strip::DEBUG_INFO).unwrap());
    for kind in [PartKind::ILDB, PartKind::HASH, PartKind::ILDN] {
        assert!(part(&inner, kind).is_some() && part(&inner, kind) == part(&whole, kind), "{kind}");
    }
}

#[test]
fn a_pdb_in_the_private_data_is_debug_info() {
    let whole = read("pdb/private.dxil");
    let sources = Sources::read(&whole).unwrap();
    assert_eq!(sources.files[0].text, read("pdb/scale.hlsl"));
    let files = split(&container(&whole), Some("a.pdb")).unwrap();
    assert_eq!(Sources::read(&files.pdb).unwrap(), sources);
    assert_eq!(part(&files.shader, PartKind::PRIV), None);
}

#[test]
fn a_damaged_pdb_never_panics_and_one_that_is_cut_short_says_so() {
    let whole = read("pdb/slim.pdb");
    for len in (32..whole.len() - 512).step_by(61) {
        assert_eq!(Pdb::parse(&whole[..len]).unwrap_err().kind(), ErrorKind::Truncated, "{len}");
    }
    // All but the bitcode, which has tests of its own.
    let end = whole.windows(4).position(|bytes| bytes == b"STAT").unwrap();
    for offset in (0..end).filter(|&offset| whole[offset.saturating_sub(3)..=offset] != [0; 4]) {
        let mut damaged = whole.clone();
        damaged[offset] ^= 0xff;
        let _ = Sources::read(&damaged);
    }
    exercise::pdb(&whole);
}

#[test]
fn compressed_sources_must_have_the_size_that_they_state() {
    let whole = read("pdb/slim.pdb");
    // The number of files, and the header of the stream.
    let count = whole.windows(6).position(|bytes| bytes == [2, 0, 0, 0, 0x78, 1]).unwrap();
    for (size, words) in
        [(u32::MAX, "over the limit of 256 MiB"), (16, "damaged"), (1 << 27, "damaged")]
    {
        let mut changed = whole.clone();
        changed[count - 4..count].copy_from_slice(&size.to_le_bytes());
        let error = Sources::read(&changed).unwrap_err().to_string();
        assert!(error.contains("part SRCI") && error.contains(words), "{error}");
    }
}

#[test]
fn the_caret_is_under_its_column_however_the_file_was_saved() {
    let long = format!("{}here{}", "a".repeat(500), "b".repeat(500));
    let cut = format!("...{}here{}...", "a".repeat(100), "b".repeat(96));
    for (source, line, column, shown, blanks) in [
        ("one\r\ntwo = 2;\r\n", 2, 5, "two = 2;", 4),
        ("one\rtwo = 2;", 2, 5, "two = 2;", 4),
        ("\u{feff}x = 1;", 1, 6, "x = 1;", 2),
        ("\t\u{e9} = \x1b[0m;", 1, 5, "    \u{e9} = \\1B[0m;", 6),
        (&long, 1, 501, &cut, 103),
    ] {
        let cx = Context::new();
        let nodes = format!(
            "!n = !{{!0}}\n!0 = !DILocation(line: {line}, column: {column}, scope: !1)\n\
             !1 = !DISubprogram(name: \"f\", file: !2)\n!2 = !DIFile(filename: \"./a/b.h\", directory: \"\")"
        );
        let location = text::parse(&cx, &nodes).unwrap().named_metadata("n").unwrap()[0];
        let lines =
            SourceLines::new([(&b"b.h"[..], &b"other"[..]), (br"a\b.h", source.as_bytes())]);
        let expected = format!("     {line} | {shown}\n       | {}^", " ".repeat(blanks));
        assert_eq!(lines.locate(&cx, location).unwrap().excerpt.unwrap().to_string(), expected);
    }
}
