//! Decoding every field of the bare bitstream and encoding it again, with no IR: the ceiling for read and write.

#[allow(dead_code, reason = "the library needs more of it")]
#[path = "../../../../../crates/dxil-ir/src/bitcode/bits.rs"]
mod bits;

use std::ops::Range;

use anyhow::{Result, ensure};
use dxil::container::Container;

use self::bits::{BitBuffer, BitReader, BitWriter};
use harness::bench::Bench;

/// How an abbreviation stores a field. A literal takes no bits, and a character six.
#[derive(Clone, Copy)]
enum Encoding {
    Fixed(u32),
    Vbr(u32),
    Array,
}

/// Copies numbers from one stream to another. It trusts its input, which DXC has validated.
struct Copier<'a, 'b> {
    from: BitReader<'a>,
    to: &'a mut BitWriter<'b>,
    encodings: Vec<Encoding>,
    /// The abbreviations of the info block, each with the id of the blocks that it is for.
    shared: Vec<(u64, Range<usize>)>,
}

impl Copier<'_, '_> {
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.from.fixed(width);
        self.to.fixed(value, width);
        value
    }

    #[inline(always)]
    fn vbr(&mut self, width: u32) -> u64 {
        let value = self.from.vbr(width);
        self.to.vbr(value, width);
        value
    }

    fn align(&mut self) {
        self.from.align();
        self.to.align();
    }

    /// Copies a block from its id on.
    fn block(&mut self) {
        let (id, width) = (self.vbr(8), self.vbr(4) as u32);
        self.align();
        self.fixed(32);
        let shared = self.shared.iter().filter(|entry| entry.0 == id);
        let mut active: Vec<_> = shared.map(|entry| entry.1.clone()).collect();
        // In the info block, the last field so far says which block is meant.
        let mut last = 0;
        loop {
            match self.fixed(width) {
                0 => return self.align(),
                1 => self.block(),
                2 if id == 0 => {
                    let abbreviation = self.definition();
                    self.shared.push((last, abbreviation));
                }
                2 => active.push(self.definition()),
                3 => {
                    self.vbr(6);
                    (0..self.vbr(6)).for_each(|_| last = self.vbr(6));
                }
                number => self.abbreviated(active[number as usize - 4].clone()),
            }
        }
    }

    fn definition(&mut self) -> Range<usize> {
        let start = self.encodings.len();
        for _ in 0..self.vbr(5) {
            if self.fixed(1) == 1 {
                self.vbr(8);
                continue;
            }
            let encoding = match self.fixed(3) {
                1 => Encoding::Fixed(self.vbr(5) as u32),
                2 => Encoding::Vbr(self.vbr(5) as u32),
                3 => Encoding::Array,
                _ => Encoding::Fixed(6),
            };
            self.encodings.push(encoding);
        }
        start..self.encodings.len()
    }

    fn abbreviated(&mut self, abbreviation: Range<usize>) {
        let mut count = 1;
        for position in abbreviation {
            match self.encodings[position] {
                Encoding::Fixed(width) => (0..count).for_each(|_| _ = self.fixed(width)),
                Encoding::Vbr(width) => (0..count).for_each(|_| _ = self.vbr(width)),
                Encoding::Array => count = self.vbr(6),
            }
        }
    }
}

fn copy(bitcode: &[u8]) -> Vec<u8> {
    let mut out = BitBuffer::with_capacity(bitcode.len() + 8);
    out.write(|to| {
        let (encodings, shared) = (Vec::with_capacity(128), Vec::with_capacity(16));
        let mut copier = Copier { from: BitReader::new(bitcode, 0), to, encodings, shared };
        // The magic number, and the entry that opens the module's block.
        copier.fixed(32);
        copier.fixed(2);
        copier.block();
    });
    out.into_bytes()
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let samples = bench.samples(|bytes| Ok(Container::parse(bytes)?.program()?.bitcode()))?;
    for sample in &samples {
        ensure!(copy(sample.data) == sample.data, "the copy of {} differs", sample.name);
    }
    let dxc = |bytes: &&[u8]| Ok(bench.dxc.rewrite(bytes)?);
    bench.compare("bare bitstream", &samples, |bytes| Ok(copy(bytes)), dxc)
}
