//! Structure-aware mutations, which get past each format's digests, sizes and syntax.

use std::ops::Range;

use dxil::container::{Container, ContainerBuilder, PartKind, Program};
use dxil::pdb::Pdb;
use fastrand::Rng;

use crate::records::{self, Entry};

/// How much libFuzzer's own mutations may add to a piece of an input.
const GROWTH: usize = 64;

/// Words that most seeds lack.
const WORDS: &str = "undef,null,zeroinitializer,true,!{},!\"\",i1,i8,i16,i64,i128,half,float,double,\
    void,label,metadata,distinct,internal,external,constant,{},[0 x i32],<2 x float>,<1 x i1>,i8*,\
    unreachable,sdiv,urem,shl,bitcast,ptrtoint,addrspacecast,inbounds,0x7FF8000000000000";

/// Changes one part, or the list of parts, and signs the result.
pub(crate) fn container(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let container = Container::parse(bytes).ok()?;
    let mut parts: Vec<_> = container.parts().map(|it| (it.kind(), it.data().to_vec())).collect();
    let chosen = rng.choice(0..parts.len())?;
    let (kind, data) = &mut parts[chosen];
    let is_program = [PartKind::DXIL, PartKind::ILDB, PartKind::STAT].contains(kind);
    match rng.u32(..12) {
        0 => rearrange(&mut parts, chosen, rng),
        1 => *data = blindly(data),
        2.. if is_program => {
            let program = Program::parse(data).ok()?;
            *data = program.with_bitcode(&bitcode(program.bitcode(), rng)?).to_bytes().ok()?;
        }
        2..6 => *data = blindly(data),
        _ => change_word(data, rng)?,
    }
    let mut builder = ContainerBuilder::new();
    for (kind, data) in parts {
        builder.push(kind, data);
    }
    builder.finish().ok()
}

/// Changes the container in a PDB, or a word of the PDB's own header or directory.
pub(crate) fn pdb(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    const DIRECTORY: Range<usize> = 2048..2176;
    if rng.u32(..4) == 0 {
        let (mut changed, range) = (bytes.to_vec(), if rng.bool() { 32..56 } else { DIRECTORY });
        change_word(changed.get_mut(range)?, rng)?;
        return Some(changed);
    }
    let mut pdb = Pdb::parse(bytes).ok()?;
    pdb.container = container(&pdb.container, rng)?;
    pdb.to_bytes().ok()
}

/// Changes one record, or the order of the records.
pub(crate) fn bitcode(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut entries = records::decode(bytes)?;
    let is_record = |&at: &usize| matches!(entries[at], Entry::Record(_));
    let chosen = rng.choice(Vec::from_iter((0..entries.len()).filter(is_record)))?;
    let Entry::Record(record) = &mut entries[chosen] else { return None };
    let field = rng.usize(1.min(record.len() - 1)..record.len());
    match rng.u32(..16) {
        0 | 1 => rearrange(&mut entries, chosen, rng),
        2 => rearrange(record, field, rng),
        3 => record[0] = rng.u64(..48),
        4 => record.truncate(field),
        // A signed constant is stored shifted left, with its sign in bit 0.
        5 => record[field] = number(record[field] >> 1, rng) << 1,
        _ => record[field] = number(record[field], rng),
    }
    records::encode(&entries)
}

/// Moves a line, or replaces a token with another of its kind.
pub(crate) fn text(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    if rng.u32(..8) == 0 {
        let mut lines: Vec<_> = bytes.split_inclusive(|&byte| byte == b'\n').collect();
        let chosen = rng.choice(0..lines.len())?;
        rearrange(&mut lines, chosen, rng);
        return Some(lines.concat());
    }
    let tokens = tokens(bytes);
    let is_word = |token: &&Range<usize>| bytes[token.start].is_ascii_alphabetic();
    // Most changes to a word only break the syntax, so words are picked less often.
    let picks = [rng.choice(&tokens)?, rng.choice(&tokens)?];
    let chosen = picks.into_iter().min_by_key(is_word)?.clone();
    let old = str::from_utf8(&bytes[chosen.clone()]).ok()?;
    let new = match (rng.u32(..10), old.parse::<i64>()) {
        (0, _) => rng.choice(Vec::from_iter(WORDS.split(',')))?.into(),
        (1, _) => bytes[rng.choice(&tokens)?.clone()].to_vec(),
        (_, Ok(value)) => (number(value as u64, rng) as i64).to_string().into_bytes(),
        _ => {
            let is_alike = |token: &&Range<usize>| bytes[token.start] == bytes[chosen.start];
            bytes[rng.choice(Vec::from_iter(tokens.iter().filter(is_alike)))?.clone()].to_vec()
        }
    };
    Some([&bytes[..chosen.start], &new, &bytes[chosen.end..]].concat())
}

pub(crate) fn root_signature(bytes: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    if !bytes.contains(&0) {
        return rng.bool().then(|| text(bytes, rng)).flatten();
    }
    let mut part = bytes.to_vec();
    change_word(&mut part, rng).map(|()| part)
}

fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#._-\"".contains(byte);
    let mut end = 0;
    let runs = text.chunk_by(|a, b| is_inside(a) == is_inside(b)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.filter(|run| is_inside(&text[run.start])).collect()
}

/// Drops an item, copies it, or swaps it with one nearby.
fn rearrange<T: Clone>(items: &mut Vec<T>, chosen: usize, rng: &mut Rng) {
    let nearby = rng.usize(chosen.saturating_sub(8)..items.len().min(chosen + 8));
    match rng.u32(..4) {
        0 => _ = items.remove(chosen),
        1 => items.insert(nearby, items[chosen].clone()),
        2 => items[nearby] = items[chosen].clone(),
        _ => items.swap(chosen, nearby),
    }
}

/// A number near `old`, a small one, or one at the edge of some width.
fn number(old: u64, rng: &mut Rng) -> u64 {
    match rng.u32(..8) {
        0 | 1 => old.wrapping_add_signed(rng.i64(-4..=4)),
        2 => rng.u64(..5),
        3 => rng.u64(..old.saturating_add(20)),
        4 => rng.u64(..320),
        5 => old ^ 1 << rng.u32(..34),
        _ => {
            let width = [7, 8, 16, 24, 28, 30, 31, 31, 32, 32, 63, 64][rng.usize(..12)];
            ((1u128 << width) as u64).wrapping_sub(rng.u64(..3))
        }
    }
}

fn change_word(bytes: &mut [u8], rng: &mut Rng) -> Option<()> {
    let word = rng.choice(bytes.as_chunks_mut().0)?;
    *word = (number(u32::from_le_bytes(*word).into(), rng) as u32).to_le_bytes();
    Some(())
}

fn blindly(bytes: &[u8]) -> Vec<u8> {
    let mut room = [bytes, &[0; GROWTH]].concat();
    let len = libfuzzer_sys::fuzzer_mutate(&mut room, bytes.len(), bytes.len() + GROWTH);
    room.truncate(len);
    room
}
