//! Signatures as the third operand of a `dx.entryPoints` record, both ways.

use dxil_core::{ComponentType, InterpolationMode, SemanticKind, ShaderKind, ValidatorVersion};
use dxil_ir::{Context, Metadata};
use smallvec::SmallVec;

use super::{Element, Interpretation, Location, SignatureKind, Signatures};
use crate::error::{Error, ErrorKind, Result};

const STREAM_TAG: u32 = 0;
const DYNAMIC_MASK_TAG: u32 = 2;
const USAGE_MASK_TAG: u32 = 3;

/// The row and the column of an element that has no location: -1.
const NOWHERE: Location = Location { row: u32::MAX, column: u8::MAX };

impl Signatures {
    /// Reads the signatures of an entry point of `stage`. `null` stands for three empty ones.
    ///
    /// # Errors
    ///
    /// If the metadata has another form. What it says is not checked.
    pub fn from_metadata(cx: &Context, stage: ShaderKind, node: Option<Metadata>) -> Result<Self> {
        let malformed = |message| Error::new(ErrorKind::Malformed, message);
        let mut signatures = Self::new(stage);
        if node.is_none() {
            return Ok(signatures);
        }
        let Some(lists @ [_, _, _]) = cx.as_md_tuple(node) else {
            return Err(malformed("an entry point's signatures are not a tuple of three".into()));
        };
        for (kind, list) in SignatureKind::ALL.into_iter().zip(lists) {
            let Some(list) = *list else { continue };
            let records = cx.as_md_tuple(list);
            let records =
                records.ok_or_else(|| malformed(format!("the {kind} signature is not a tuple")))?;
            for (id, &record) in records.iter().enumerate() {
                let point = signatures[kind].point();
                let mut element = read_element(cx, record).map_err(|fault| {
                    malformed(format!("element {id} of the {kind} signature: {fault}"))
                })?;
                // Like DXC, forget a system value that is the author's own at this point.
                if point
                    .is_some_and(|it| it.interpretation(element.kind) == Interpretation::Arbitrary)
                {
                    element.kind = SemanticKind::ARBITRARY;
                }
                signatures[kind].elements.push(element);
            }
        }
        Ok(signatures)
    }

    /// The metadata, which is `null` if all three are empty. Usage masks are written from validator 1.5 on.
    pub fn to_metadata(&self, cx: &Context, validator: ValidatorVersion) -> Option<Metadata> {
        self.to_nodes(cx, validator.at_least(ValidatorVersion::V1_5))
    }

    pub(crate) fn to_nodes(&self, cx: &Context, with_usage: bool) -> Option<Metadata> {
        let lists = SignatureKind::ALL.map(|kind| {
            let elements = self[kind].elements();
            let records = (0..).zip(elements).map(|(id, it)| write_element(cx, id, it, with_usage));
            (!elements.is_empty()).then(|| cx.md_tuple(records))
        });
        lists.iter().any(Option::is_some).then(|| cx.md_tuple(lists))
    }
}

fn read_element(cx: &Context, record: Option<Metadata>) -> Result<Element, String> {
    let Some(
        &[id, name, component, kind, indices, interpolation, rows, columns, row, column, tagged],
    ) = cx.as_md_tuple(record)
    else {
        return Err("it is not a tuple of 11".into());
    };
    // Like DXC, keep the low bits of an integer of any width.
    let word = |field: Option<Metadata>, what: &str| {
        let number = cx.as_md_uint(field).map(|number| number as u32);
        number.ok_or_else(|| format!("its {what} is not an integer"))
    };
    let byte = |field, what| word(field, what).map(|word| word as u8);

    // Its position is what counts.
    word(id, "id")?;
    let name = cx.as_md_string(name).ok_or("its name is not a string")?;
    let indices = cx.as_md_tuple(indices).ok_or("its semantic indices are not a tuple")?;
    let indices = indices.iter().map(|&index| word(index, "semantic index"));
    let location = Location { row: word(row, "start row")?, column: byte(column, "start column")? };
    let mut element = Element {
        name: str::from_utf8(name).map_err(|_| "its name is not UTF-8")?.to_owned(),
        indices: indices.collect::<Result<_, _>>()?,
        kind: SemanticKind::from_raw(byte(kind, "system value")?.into()),
        component: ComponentType::from_raw(byte(component, "type")?.into()),
        interpolation: InterpolationMode::from_raw(byte(interpolation, "interpolation")?.into()),
        rows: word(rows, "count of rows")?,
        columns: byte(columns, "count of columns")?,
        location: (location.row != NOWHERE.row && location.column != NOWHERE.column)
            .then_some(location),
        stray_row: (location.row != NOWHERE.row && location.column == NOWHERE.column)
            .then_some(location.row),
        stream: 0,
        usage_mask: 0,
        dynamic_index_mask: 0,
        unknown_tags: Vec::new(),
    };
    if matches!(element.component, ComponentType::PACKED_S8X32 | ComponentType::PACKED_U8X32) {
        element.component = ComponentType::U32;
    }
    if element.indices.is_empty() && element.kind != SemanticKind::ARBITRARY {
        element.indices.push(0);
    }
    if tagged.is_some() {
        let Some((pairs, [])) = cx.as_md_tuple(tagged).map(<[_]>::as_chunks) else {
            return Err("its properties are not pairs of a tag and a value".into());
        };
        for &[tag, value] in pairs {
            match word(tag, "property tag")? {
                STREAM_TAG => element.stream = word(value, "stream")?,
                DYNAMIC_MASK_TAG => element.dynamic_index_mask = byte(value, "dynamic index mask")?,
                USAGE_MASK_TAG => element.usage_mask = byte(value, "usage mask")?,
                tag => element.unknown_tags.push((tag, value)),
            }
        }
    }
    Ok(element)
}

fn write_element(cx: &Context, id: u32, it: &Element, with_usage: bool) -> Metadata {
    let word = |number: u32| Some(cx.md_constant(number));
    let byte = |number: u32| Some(cx.md_constant(number as u8));

    let usage_mask = if with_usage { it.usage_mask } else { 0 };
    let known = [
        (STREAM_TAG, it.stream),
        (DYNAMIC_MASK_TAG, it.dynamic_index_mask.into()),
        (USAGE_MASK_TAG, usage_mask.into()),
    ];
    let known = known.into_iter().filter(|&(_, value)| value != 0);
    let pairs = known.map(|(tag, value)| (tag, word(value))).chain(it.unknown_tags.iter().copied());
    let tagged: SmallVec<[_; 6]> = pairs.flat_map(|(tag, value)| [word(tag), value]).collect();

    let location =
        it.location.unwrap_or(Location { row: it.stray_row.unwrap_or(NOWHERE.row), ..NOWHERE });
    cx.md_tuple([
        word(id),
        Some(cx.md_string(&it.name)),
        byte(it.component.raw()),
        byte(it.kind.raw()),
        Some(cx.md_tuple(it.indices.iter().map(|&index| word(index)))),
        byte(it.interpolation.raw()),
        word(it.rows),
        byte(it.columns.into()),
        word(location.row),
        byte(location.column.into()),
        (!tagged.is_empty()).then(|| cx.md_tuple(tagged)),
    ])
}
