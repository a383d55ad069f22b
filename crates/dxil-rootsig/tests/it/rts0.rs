//! Parts that DXC wrote, and parts that are damaged.

use dxil_container::{Container, DigestStatus, PartKind};
use dxil_rootsig::{RootSignature, Rule, verify_part};

use crate::cases::Case;
use crate::{parse, read};

fn part_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn a_container_is_that_of_dxc_once_signed() {
    for name in ["rootsig-range-layout", "rootsig-version-1-0"] {
        let mut expected = read(&format!("pitfalls/{name}.dxil"));
        dxil_container::sign(&mut expected).unwrap();
        let signature = RootSignature::from_container(&Container::parse(&expected).unwrap());
        assert_eq!(signature.unwrap().unwrap().to_container().unwrap(), expected);
    }
}

#[test]
fn attaching_gives_the_container_that_dxc_made() {
    let expected = read("corpus/ps-root-signature.dxil");
    let container = Container::parse(&expected).unwrap();
    let signature = RootSignature::from_container(&container).unwrap().unwrap();
    let mut stripped = dxil_container::ContainerBuilder::from(&container);
    stripped.remove(PartKind::RTS0);
    let stripped = stripped.finish().unwrap();
    let stripped = Container::parse(&stripped).unwrap();
    assert_eq!(RootSignature::from_container(&stripped), Ok(None));
    assert!(signature.attach(&stripped).unwrap() == expected);
    assert_eq!(container.digest_status(), DigestStatus::Valid);
    assert_eq!(parse("").attach(&stripped).unwrap_err().kind(), Rule::Unbound);
}

#[test]
fn offsets_are_followed() {
    // A root CBV whose payload comes before its header.
    let part = part_of(&[2, 1, 36, 0, 0, 0, 7, 1, 0, 2, 5, 24]);
    let expected = parse("CBV(b7, space=1, visibility=SHADER_VISIBILITY_PIXEL)");
    assert_eq!(RootSignature::from_rts0(&part), Ok(expected));
}

#[test]
fn damage_is_named() {
    let cases: [(&[u32], _); 6] = [
        (&[], "the header would take bytes 0 to 24"),
        (&[0, 0, 24, 0, 24, 0], "unknown root signature version 0"),
        (&[2, u32::MAX, 24, 0, 24, 0], "the parameters would take"),
        (&[2, 0, 24, 0, 24, 0x1000], "unknown bits 0x1000"),
        (&[2, 1, 24, 0, 0, 0, 5, 0, 0], "parameter 0 has the unknown type 5 (at byte 24)"),
        (&[2, 1, 24, 0, 0, 0, 1, 8, 0], "`visibility` has the unknown value 8"),
    ];
    for (words, expected) in cases {
        let error = RootSignature::from_rts0(&part_of(words)).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_part_that_is_cut_short_is_refused() {
    for (case, _) in Case::valid() {
        let part = case.bytes("rts0").unwrap();
        for length in 0..part.len() {
            assert!(RootSignature::from_rts0(&part[..length]).is_err(), "{}", case.name);
        }
    }
}

#[test]
fn tables_cannot_multiply_shared_ranges() {
    const COUNT: u32 = 20_000;
    let table = 24 + 12 * COUNT;
    let mut words = vec![2, COUNT, 24, 0, 0, 0];
    words.extend([0, 0, table].repeat(COUNT as usize));
    words.extend([COUNT, table + 8]);
    words.extend([0, 1, 0, 0, 0, 0].repeat(COUNT as usize));
    assert_eq!(RootSignature::from_rts0(&part_of(&words)).unwrap_err().kind(), Rule::Limit);
}

#[test]
fn the_validator_of_dxc_has_its_own_verdict() {
    let contradictory = [2, 1, 24, 0, 68, 0, 0, 0, 36, 1, 44, 0, 1, 0, 0, 0x1_0001, u32::MAX];
    let part = part_of(&contradictory);
    assert_eq!(RootSignature::from_rts0(&part).unwrap().validate()[0].rule(), Rule::RangeFlags);
    assert_eq!(verify_part(&part, None), Ok(()));

    let stray_offset = part_of(&[2, 0, 24, 0, 1024, 0]);
    assert!(RootSignature::from_rts0(&stray_offset).is_ok());
    assert_eq!(verify_part(&stray_offset, None).unwrap_err().kind(), Rule::Malformed);

    let version_1_2 = part_of(&[3, 0, 24, 0, 24, 0]);
    assert!(RootSignature::from_rts0(&version_1_2).is_ok());
    assert_eq!(verify_part(&version_1_2, None).unwrap_err().kind(), Rule::UnknownValue);
}
