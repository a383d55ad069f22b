//! Random root signature texts get DXC's verdict and bytes, and so does what we print for them.
//!
//! The texts stay clear of the differences that docs/root-signatures.md lists.

use anyhow::{Result, bail};
use dxil::container::{Container, PartKind};
use dxil::rootsig::{
    AddressMode, BorderColor, ComparisonFunc, DescriptorFlags, Filter, Parsed, RangeFlags,
    RootFlags, RootSignature, Version, Visibility,
};

use harness::child::Failure;
use harness::suite::{Rng, Suite, expect, pick};

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.random_cases("random", 2_000, 20_000, |rng| {
        let (text, version) = random_text(rng);
        let dxc = |text: &str| suite.dxc.rootsig(text, &version.to_string().replace('.', "_"));
        let ours = Parsed::from_text(&text, version).and_then(|it| it.signature().to_rts0());
        match (ours, dxc(&text)) {
            (Ok(part), Ok(theirs)) => {
                expect(&part[..], part_of(&theirs)?)?;
                expect(&part[..], part_of(&dxc(&RootSignature::from_rts0(&part)?.to_text()?)?)?)
            }
            (Err(_), Err(Failure::Refused(_))) => Ok(()),
            (ours, theirs) => bail!("{text}\nours: {:?}\nDXC: {:?}", ours.err(), theirs.err()),
        }
    });
    Ok(())
}

fn part_of(container: &[u8]) -> Result<&[u8]> {
    Ok(Container::parse(container)?.part(PartKind::RTS0).map_or(&[], |part| part.data()))
}

/// A text made without the printer, in varied spellings and with the odd mistake.
pub(super) fn random_text(rng: &mut Rng) -> (String, Version) {
    let version = pick(rng, &[Version::V1_0, Version::V1_1]);
    (Generator { rng, version }.signature(), version)
}

const CLASSES: [(&str, char); 4] = [("CBV", 'b'), ("SRV", 't'), ("UAV", 'u'), ("Sampler", 's')];
const EDGE_FLOATS: [&str; 8] =
    ["15.99", "15.991", "16", "3.402823466e+38f", "3.5e38", "1e-50", ".5", "2."];

struct Generator<'a> {
    rng: &'a mut Rng,
    version: Version,
}

impl Generator<'_> {
    fn signature(&mut self) -> String {
        let mut elements: Vec<_> = (0..self.rng.usize(1..7)).map(|_| self.element()).collect();
        while self.one_in(6) {
            let names = RootFlags::all().iter_names().map(|flag| flag.0);
            let flags = format!("RootFlags({})", self.flags(names));
            elements.insert(self.rng.usize(..=elements.len()), flags);
        }
        elements.join(", ")
    }

    fn one_in(&mut self, n: u32) -> bool {
        self.rng.u32(..n) == 0
    }

    fn element(&mut self) -> String {
        let mut arguments = Vec::new();
        self.maybe(&mut arguments, "visibility", |it| pick(it.rng, Visibility::KNOWN));
        match self.rng.u32(..4) {
            0 => {
                arguments.push(format!("num32BitConstants={}", self.integer()));
                self.binding(("RootConstants", 'b'), arguments)
            }
            1 => {
                if self.version != Version::V1_0 {
                    let names = DescriptorFlags::all().iter_names().map(|flag| flag.0);
                    self.maybe(&mut arguments, "flags", |it| it.flags(names));
                }
                let class = pick(self.rng, &CLASSES[..3]);
                self.binding(class, arguments)
            }
            2 => self.sampler(arguments),
            _ => {
                let classes = if self.one_in(4) { &CLASSES[3..] } else { &CLASSES[..3] };
                for _ in 0..self.rng.usize(1..4) {
                    let classes = if self.one_in(40) { &CLASSES } else { classes };
                    let class = pick(self.rng, classes);
                    arguments.push(self.range(class));
                }
                self.call("DescriptorTable", arguments)
            }
        }
    }

    fn range(&mut self, class: (&str, char)) -> String {
        let mut arguments = Vec::new();
        self.maybe(&mut arguments, "numDescriptors", |it| it.integer_or("unbounded"));
        self.maybe(&mut arguments, "offset", |it| it.integer_or("DESCRIPTOR_RANGE_OFFSET_APPEND"));
        if self.version != Version::V1_0 {
            let contradictions = [
                RangeFlags::DESCRIPTORS_VOLATILE,
                RangeFlags::DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS,
            ];
            let allowed = RangeFlags::all() - pick(self.rng, &contradictions);
            let names = allowed.iter_names().map(|flag| flag.0);
            self.maybe(&mut arguments, "flags", |it| it.flags(names));
        }
        self.binding(class, arguments)
    }

    fn sampler(&mut self, mut arguments: Vec<String>) -> String {
        self.maybe(&mut arguments, "filter", |it| pick(it.rng, Filter::KNOWN));
        for name in ["addressU", "addressV", "addressW"] {
            self.maybe(&mut arguments, name, |it| pick(it.rng, AddressMode::KNOWN));
        }
        for name in ["mipLODBias", "minLOD", "maxLOD"] {
            self.maybe(&mut arguments, name, Self::float);
        }
        self.maybe(&mut arguments, "maxAnisotropy", |it| it.rng.u32(..18));
        self.maybe(&mut arguments, "comparisonFunc", |it| {
            pick(it.rng, &ComparisonFunc::KNOWN[1..])
        });
        self.maybe(&mut arguments, "borderColor", |it| pick(it.rng, BorderColor::KNOWN));
        self.binding(("StaticSampler", 's'), arguments)
    }

    fn binding(&mut self, (keyword, letter): (&str, char), mut arguments: Vec<String>) -> String {
        let letter = if self.one_in(100) { pick(self.rng, &CLASSES).1 } else { letter };
        arguments.push(format!("{letter}{}", self.integer()));
        self.maybe(&mut arguments, "space", Self::integer);
        if self.one_in(100) {
            arguments.push(arguments[0].clone());
        } else if self.one_in(100) {
            arguments.swap_remove(self.rng.usize(..arguments.len()));
        }
        self.call(keyword, arguments)
    }

    fn call(&mut self, keyword: &str, mut arguments: Vec<String>) -> String {
        self.rng.shuffle(&mut arguments);
        let separator = pick(self.rng, &[",", ", ", " , "]);
        format!("{}({})", self.in_any_case(keyword), arguments.join(separator))
    }

    fn maybe<T: ToString>(
        &mut self,
        arguments: &mut Vec<String>,
        name: &str,
        value: impl FnOnce(&mut Self) -> T,
    ) {
        if self.one_in(3) {
            let (value, equals) = (value(self).to_string(), pick(self.rng, &["=", " = "]));
            arguments.push(self.in_any_case(&format!("{name}{equals}{value}")));
        }
    }

    fn in_any_case(&mut self, text: &str) -> String {
        pick(self.rng, &[str::to_owned, str::to_owned, str::to_lowercase, str::to_uppercase])(text)
    }

    fn flags(&mut self, names: impl Iterator<Item = &'static str>) -> String {
        let names: Vec<_> = names.collect();
        let count = pick(self.rng, &[0, 1, 1, 1, 1, 2]);
        let chosen: Vec<_> = (0..count).map(|_| pick(self.rng, &names)).collect();
        if chosen.is_empty() { "0".to_owned() } else { chosen.join(" | ") }
    }

    fn integer(&mut self) -> String {
        match self.rng.u32(..40) {
            0 => (u64::from(u32::MAX) + 1 - self.rng.u64(..20)).to_string(),
            1 => self.rng.u32(..).to_string(),
            2 => format!("0{}", self.rng.u32(..20)),
            _ => self.rng.u32(..12).to_string(),
        }
    }

    fn integer_or(&mut self, keyword: &str) -> String {
        if self.one_in(5) { keyword.to_owned() } else { self.integer() }
    }

    fn float(&mut self) -> String {
        let digits = match self.rng.u32(..12) {
            0 => self.integer(),
            1 => format!("{:e}", f64::from(f32::from_bits(self.rng.u32(..=f32::MAX.to_bits())))),
            2 => pick(self.rng, &EDGE_FLOATS).to_owned(),
            3..6 => format!("{:.2}f", self.rng.f64() * 16.0),
            _ => (self.rng.f64() * 16.0).to_string(),
        };
        format!("{}{digits}", pick(self.rng, &["", "", "-", "+"]))
    }
}
