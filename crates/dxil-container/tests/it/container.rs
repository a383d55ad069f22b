//! The container itself: its part table, its digest and the program header.

use dxil_container::{
    Container, ContainerBuilder, Digest, DigestStatus, ErrorKind, PartKind, Program, ShaderHash,
    sign,
};

use crate::{containers, read};

fn kinds(bytes: &[u8]) -> Vec<String> {
    Container::parse(bytes).unwrap().parts().map(|part| part.kind().to_string()).collect()
}

#[test]
fn the_same_parts_give_the_same_bytes() {
    for (name, bytes) in ["corpus", "mesa", "pitfalls"].into_iter().flat_map(containers) {
        let container = Container::parse(&bytes).unwrap();
        let builder = ContainerBuilder::from(&container).into_owned();
        assert!(builder.finish_with_digest(container.digest()).unwrap() == bytes, "{name}");
    }
}

#[test]
fn signing_gives_the_digest_of_dxc() {
    for (name, bytes) in containers("corpus") {
        let mut copy = bytes.clone();
        copy[4..20].fill(0);
        copy.extend(b"not the container's");
        sign(&mut copy).unwrap();
        assert!(copy.strip_suffix(b"not the container's").unwrap() == bytes, "{name}");
    }
}

#[test]
fn parts_set_in_any_order_land_in_that_of_dxc() {
    for (name, bytes) in containers("corpus") {
        let mut parts: Vec<_> = Container::parse(&bytes).unwrap().parts().collect();
        parts.sort_by_key(|part| part.kind());
        let mut builder = ContainerBuilder::new();
        for part in parts {
            builder.set(part.kind(), part.data());
        }
        assert!(builder.finish().unwrap() == bytes, "{name}");
    }
}

#[test]
fn unknown_parts_survive_edits_and_private_data_stays_last() {
    let custom = "XY\x1bZ".parse().unwrap();
    let mut builder = ContainerBuilder::new();
    builder.set(PartKind::PRIV, vec![1]).set(custom, vec![2; 3]).set(PartKind::DXIL, vec![]);
    builder.set(PartKind::HASH, vec![]).set(PartKind::PRIV, vec![3]);
    assert!(builder.remove(PartKind::HASH) && !builder.remove(PartKind::HASH));
    assert_eq!(builder.get(PartKind::PRIV), Some(&[3][..]));
    assert_eq!(kinds(&builder.finish().unwrap()), ["XY\\1BZ", "DXIL", "PRIV"]);
}

#[test]
fn unaligned_parts_are_read_where_they_are() {
    let bytes = read("pitfalls/parts-unaligned");
    let container = Container::parse(&bytes).unwrap();
    assert_eq!(container.part(PartKind::ISG1).unwrap().data().len(), 123);
    assert_ne!(container.part(PartKind::DXIL).unwrap().offset() % 4, 0);
    assert!(container.program().unwrap().bitcode().starts_with(b"BC\xC0\xDE"));
}

#[test]
fn every_digest_status_is_told_apart() {
    let mut bytes = read("corpus/cs-empty");
    let status = |bytes: &[u8]| Container::parse(bytes).unwrap().digest_status();
    assert_eq!(status(&bytes), DigestStatus::Valid);
    *bytes.last_mut().unwrap() ^= 1;
    assert_eq!(status(&bytes), DigestStatus::Wrong);
    for (fill, expected) in
        [(0, DigestStatus::Unsigned), (1, DigestStatus::Bypass), (2, DigestStatus::PreviewBypass)]
    {
        bytes[4..20].fill(fill);
        assert_eq!(status(&bytes), expected);
    }
}

#[test]
fn programs_and_hashes_are_those_of_dxc() {
    for (name, bytes) in containers("corpus") {
        let container = Container::parse(&bytes).unwrap();
        let program = container.program().unwrap();
        assert!(name.starts_with(program.kind().profile_prefix().unwrap()), "{name}");
        for part in [PartKind::DXIL, PartKind::ILDB, PartKind::STAT]
            .into_iter()
            .filter_map(|kind| container.part(kind))
        {
            let bitcode = part.parse(Program::parse).unwrap().bitcode();
            let rebuilt = Program::new(program.kind(), program.shader_model(), bitcode);
            assert!(rebuilt.to_bytes().unwrap() == part.data(), "{name}");
        }
        if let Some(hash) = container.shader_hash().unwrap() {
            assert_eq!(hash.includes_source(), name.ends_with("source-hash"));
            assert_eq!(hash.to_bytes(), container.part(PartKind::HASH).unwrap().data(), "{name}");
            assert_eq!(
                hash == ShaderHash::of_bitcode(program.bitcode()),
                !hash.includes_source(),
                "{name}"
            );
        }
    }
}

#[test]
fn shader_model_5_is_listed_and_signed_but_holds_no_dxil() {
    let mut builder = ContainerBuilder::new();
    builder
        .push(PartKind::SHEX, vec![0x50, 0, 5, 0, 2, 0, 0, 0])
        .push(PartKind::STAT, vec![0; 148]);
    let mut bytes = builder.finish_with_digest(Digest::UNSIGNED).unwrap();
    sign(&mut bytes).unwrap();
    assert_eq!(kinds(&bytes), ["SHEX", "STAT"]);
    let container = Container::parse(&bytes).unwrap();
    assert_eq!(container.digest_status(), DigestStatus::Valid);
    assert_eq!(container.reflection_program(), Ok(None));
    let error = container.program().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoDxil);
    assert_eq!(
        error.to_string(),
        "the container holds no DXIL: it is bytecode of Shader Model 5 or earlier"
    );
}

#[test]
fn parts_that_share_bytes_are_refused() {
    let mut builder = ContainerBuilder::new();
    let mut bytes =
        builder.push(PartKind::PRIV, vec![0; 99]).push(PartKind::HASH, vec![]).finish().unwrap();
    bytes.copy_within(32..36, 36);
    let error = Container::parse(&bytes).unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Malformed, Some(36)));
}
