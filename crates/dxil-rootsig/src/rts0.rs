//! The `RTS0` container part: little-endian words, linked by offsets from the start of the part.
//!
//! Follows `SerializeRootSignatureTemplate` and `DeserializeRootSignatureTemplate` in DXC's
//! `lib/DxilRootSignature/DxilRootSignatureSerializer.cpp`.

use dxil_core::ResourceClass;

use crate::field::{Field, Record, SAMPLER_LAYOUT};
use crate::validate::unknown_version;
use crate::{
    DescriptorRange, DescriptorTable, Error, Result, RootConstants, RootDescriptor, RootElement,
    RootFlags, RootSignature, Rule, StaticSampler, Version, Visibility,
};

const WORD: usize = 4;
/// Version, parameter count and offset, sampler count and offset, root flags.
const HEADER_WORDS: usize = 6;
/// Type, visibility, payload offset.
const PARAMETER_WORDS: usize = 3;
/// Range count and offset.
const TABLE_WORDS: usize = 2;

const TYPE_TABLE: u32 = 0;
const TYPE_CONSTANTS: u32 = 1;
const DESCRIPTOR_TYPES: [(u32, ResourceClass); 3] =
    [(2, ResourceClass::CBUFFER), (3, ResourceClass::SRV), (4, ResourceClass::UAV)];

const CONSTANTS_LAYOUT: &[Field] = &[Field::Register, Field::Space, Field::ConstantCount];

/// The records that differ between versions.
struct Layout {
    descriptor: &'static [Field],
    /// After the range's type, which is its class's number.
    range: &'static [Field],
    sampler: &'static [Field],
}

impl Layout {
    fn of(version: Version) -> Self {
        use Field::{DescriptorCount, DescriptorFlags, Offset, RangeFlags, Register, Space};
        let sampler =
            &SAMPLER_LAYOUT[..SAMPLER_LAYOUT.len() - usize::from(version < Version::V1_2)];
        let (descriptor, range): (&[_], &[_]) = match version {
            Version::V1_0 => (&[Register, Space], &[DescriptorCount, Register, Space, Offset]),
            _ => (
                &[Register, Space, DescriptorFlags],
                &[DescriptorCount, Register, Space, RangeFlags, Offset],
            ),
        };
        Self { descriptor, range, sampler }
    }
}

impl RootSignature {
    /// The contents of an `RTS0` part, byte for byte as DXC writes them.
    ///
    /// # Errors
    ///
    /// With every rule that the signature breaks, warnings aside, or if the part would pass 4 GiB.
    pub fn to_rts0(&self) -> Result<Vec<u8>> {
        Error::unless_clean(self.validate())?;
        let layout = Layout::of(self.version);
        let parameters = self.parameters().count();
        let mut out = Writer(vec![0; HEADER_WORDS + parameters * PARAMETER_WORDS]);
        for (index, parameter) in self.parameters().enumerate() {
            let offset = out.offset(0);
            let kind = out.payload(parameter, &layout);
            let visibility = parameter.visibility().map_or(0, Visibility::raw);
            out.0[HEADER_WORDS + index * PARAMETER_WORDS..][..PARAMETER_WORDS]
                .copy_from_slice(&[kind, visibility, offset]);
        }
        let header = [
            self.version.raw(),
            parameters as u32,
            (HEADER_WORDS * WORD) as u32,
            self.static_samplers().count() as u32,
            out.offset(0),
            self.flags().bits(),
        ];
        out.0[..HEADER_WORDS].copy_from_slice(&header);
        for sampler in self.static_samplers() {
            out.record(sampler, layout.sampler);
        }
        // Every count and offset above is less than the size, so this covers their casts too.
        if u32::try_from(out.0.len() * WORD).is_err() {
            return Err(Error::new(Rule::Limit, "the RTS0 part would be larger than 4 GiB"));
        }
        Ok(out.0.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    /// Reads the contents of an `RTS0` part. Flags of 0 come back as omitted.
    ///
    /// # Errors
    ///
    /// If a record lies outside the part, a value is unknown, or tables share so many ranges that the
    /// part could not hold them side by side. Other rules are left to [`validate`](Self::validate).
    pub fn from_rts0(part: &[u8]) -> Result<Self> {
        let signature = read(part, false)?;
        Error::unless_clean(signature.unknown_values())?;
        Ok(signature)
    }
}

struct Writer(Vec<u32>);

impl Writer {
    /// The offset of the word that is `ahead` words past the end.
    fn offset(&self, ahead: usize) -> u32 {
        ((self.0.len() + ahead) * WORD) as u32
    }

    fn record(&mut self, record: &impl Record, layout: &[Field]) {
        self.0.extend(layout.iter().map(|&field| record.get(field).unwrap_or(0)));
    }

    /// Writes a parameter's payload and returns its type.
    fn payload(&mut self, parameter: &RootElement, layout: &Layout) -> u32 {
        match parameter {
            RootElement::Constants(constants) => {
                self.record(constants, CONSTANTS_LAYOUT);
                TYPE_CONSTANTS
            }
            RootElement::Descriptor(descriptor) => {
                self.record(descriptor, layout.descriptor);
                let row = DESCRIPTOR_TYPES.iter().find(|row| row.1 == descriptor.class);
                row.expect("validation refuses other classes").0
            }
            RootElement::Table(table) => {
                self.0.extend([table.ranges.len() as u32, self.offset(TABLE_WORDS)]);
                for range in &table.ranges {
                    self.0.push(range.class.raw());
                    self.record(range, layout.range);
                }
                TYPE_TABLE
            }
            RootElement::Flags(_) | RootElement::StaticSampler(_) => {
                unreachable!("not a parameter")
            }
        }
    }
}

type Words<'a> = &'a [[u8; WORD]];

/// Reads the structure and keeps unknown values.
///
/// With `as_dxc`, the offsets of empty lists count too, and an empty table needs room for one range.
pub(crate) fn read(part: &[u8], as_dxc: bool) -> Result<RootSignature> {
    let header = words(records(part, 0, 1, HEADER_WORDS, "the header")?);
    let [version, parameter_count, parameters, sampler_count, samplers, flags] = header;
    let version = Version::from_raw(version);
    if let Some(unknown) = unknown_version(version) {
        return Err(Error::one(unknown.spanning(0..WORD)));
    }
    let mut reader = Reader { part, layout: Layout::of(version), unclaimed: part.len(), as_dxc };
    let sampler_layout = reader.layout.sampler;
    if as_dxc && parameters.max(samplers) as usize > part.len() {
        let message = "the offset of the parameters or of the samplers is past the RTS0 part's end";
        return Err(Error::spanning(Rule::Malformed, 0..HEADER_WORDS * WORD, message));
    }
    let headers = records(part, parameters, parameter_count, PARAMETER_WORDS, "the parameters")?;
    let samplers = records(part, samplers, sampler_count, sampler_layout.len(), "the samplers")?;

    let mut signature = RootSignature::new(version);
    if flags != 0 {
        signature.push(RootFlags::from_bits_retain(flags));
    }
    for (index, header) in headers.chunks_exact(PARAMETER_WORDS).enumerate() {
        let start = parameters as usize + index * PARAMETER_WORDS * WORD;
        signature.push(reader.parameter(index, start, words(header))?);
    }
    for sampler in samplers.chunks_exact(sampler_layout.len()) {
        signature.push(fill(StaticSampler::new(0), sampler_layout, sampler));
    }
    signature.omit_zero_flags();
    Ok(signature)
}

struct Reader<'a> {
    part: &'a [u8],
    layout: Layout,
    /// Bytes not yet counted as ranges. It bounds the work when many tables point at the same ones.
    unclaimed: usize,
    as_dxc: bool,
}

impl Reader<'_> {
    fn parameter(
        &mut self,
        index: usize,
        start: usize,
        header: [u32; PARAMETER_WORDS],
    ) -> Result<RootElement> {
        let [kind, visibility, offset] = header;
        let visibility = Visibility::from_raw(visibility);
        let payload = |size| records(self.part, offset, 1, size, format_args!("parameter {index}"));
        Ok(match kind {
            TYPE_TABLE => {
                let [count, offset] = words(payload(TABLE_WORDS)?);
                self.table(index, count, offset)?.with_visibility(visibility).into()
            }
            TYPE_CONSTANTS => {
                let blank = RootConstants::new(0, 0).with_visibility(visibility);
                fill(blank, CONSTANTS_LAYOUT, payload(CONSTANTS_LAYOUT.len())?).into()
            }
            _ => {
                let Some(&(_, class)) = DESCRIPTOR_TYPES.iter().find(|row| row.0 == kind) else {
                    let message = format!("parameter {index} has the unknown type {kind}");
                    return Err(Error::spanning(Rule::UnknownValue, start..start + WORD, message));
                };
                let blank = RootDescriptor::new(class, 0).with_visibility(visibility);
                fill(blank, self.layout.descriptor, payload(self.layout.descriptor.len())?).into()
            }
        })
    }

    fn table(&mut self, index: usize, count: u32, offset: u32) -> Result<DescriptorTable> {
        let size = 1 + self.layout.range.len();
        let what = format_args!("the ranges of parameter {index}");
        if self.as_dxc {
            records(self.part, offset, 1, size, what)?;
        }
        let ranges = records(self.part, offset, count, size, what)?;
        self.unclaimed = self.unclaimed.checked_sub(ranges.len() * WORD).ok_or_else(|| {
            let message =
                format!("{what} and those before them overlap: the part cannot hold them all");
            let start = offset as usize;
            Error::spanning(Rule::Limit, start..start + ranges.len() * WORD, message)
        })?;
        Ok(DescriptorTable::new(ranges.chunks_exact(size).map(|range| {
            let class = ResourceClass::from_raw(u32::from_le_bytes(range[0]));
            fill(DescriptorRange::new(class, 0), self.layout.range, &range[1..])
        })))
    }
}

/// The words of `count` records of `size` words each. An empty list may have any offset.
fn records(
    part: &[u8],
    offset: u32,
    count: u32,
    size: usize,
    what: impl std::fmt::Display,
) -> Result<Words<'_>> {
    if count == 0 {
        return Ok(&[]);
    }
    let end = u64::from(offset) + u64::from(count) * (size * WORD) as u64;
    let bytes = usize::try_from(end).ok().and_then(|end| part.get(offset as usize..end));
    bytes.map(|bytes| bytes.as_chunks().0).ok_or_else(|| {
        let length = part.len();
        let message = format!(
            "the RTS0 part has {length} bytes, but {what} would take bytes {offset} to {end}"
        );
        Error::spanning(Rule::Malformed, length.min(offset as usize)..length, message)
    })
}

fn words<const N: usize>(record: Words<'_>) -> [u32; N] {
    std::array::from_fn(|index| u32::from_le_bytes(record[index]))
}

fn fill<R: Record>(mut record: R, layout: &[Field], words: Words<'_>) -> R {
    for (&field, &word) in layout.iter().zip(words) {
        record.set(field, u32::from_le_bytes(word));
    }
    record
}
