//! Signatures as the third operand of a `dx.entryPoints` record, both ways.

use dxil_core::{ComponentType, InterpolationMode, SemanticKind, ShaderKind};
use dxil_ir::record::{Field, RecordError, Tagged, numbers};
use dxil_ir::{Context, Metadata};

use super::{Element, Interpretation, Location, Signature, SignatureKind, Signatures};
use crate::{Error, Result};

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
        let mut signatures = Self::new(stage);
        if node.is_none() {
            return Ok(signatures);
        }
        let names =
            ["input signature", "output signature", "patch constant or primitive signature"];
        let lists = Field::new(cx, node, "list of signatures").fields(names)?;
        for (kind, list) in SignatureKind::ALL.into_iter().zip(lists) {
            let records = list.optional(Field::operands)?.unwrap_or_default();
            let Signature { point, elements } = &mut signatures[kind];
            elements.reserve_exact(records.len());
            for (id, &record) in records.iter().enumerate() {
                let mut element =
                    read_element(Field::new(cx, record, "record")).map_err(|error| {
                        Error::from(error)
                            .within(format_args!("element {id} of the {kind} signature"))
                    })?;
                // Like DXC, forget a system value that is an arbitrary semantic at this signature point.
                if point
                    .is_some_and(|it| it.interpretation(element.kind) == Interpretation::Arbitrary)
                {
                    element.kind = SemanticKind::ARBITRARY;
                }
                elements.push(element);
            }
        }
        Ok(signatures)
    }

    /// The metadata, which is `null` if all three are empty. Validators before 1.5 refuse usage masks.
    pub fn to_metadata(&self, cx: &Context, with_usage: bool) -> Option<Metadata> {
        let lists = SignatureKind::ALL.map(|kind| {
            let elements = self[kind].elements();
            let records = (0..).zip(elements).map(|(id, it)| write_element(cx, id, it, with_usage));
            (!elements.is_empty()).then(|| cx.md_tuple(records))
        });
        lists.iter().any(Option::is_some).then(|| cx.md_tuple(lists))
    }
}

/// Follows `LoadSignatureElement` in DXC's `DxilMetadataHelper.cpp`.
fn read_element(record: Field<'_>) -> Result<Element, RecordError> {
    let [id, name, component, kind, indices, interpolation, rows, columns, row, column, properties] =
        record.fields([
            "id",
            "name",
            "type",
            "system value",
            "list of semantic indices",
            "interpolation mode",
            "row count",
            "column count",
            "start row",
            "start column",
            "property list",
        ])?;
    let byte = |field: Field<'_>| field.u32().map(|word| word as u8);

    // The id must be a number, but code refers to an element by its position.
    id.u32()?;
    let location = Location { row: row.u32()?, column: byte(column)? };
    let (has_row, has_column) = (location.row != NOWHERE.row, location.column != NOWHERE.column);
    let mut element = Element {
        name: name.string()?.to_owned(),
        indices: indices.items("semantic index")?.map(Field::u32).collect::<Result<_, _>>()?,
        kind: SemanticKind::from_raw(byte(kind)?.into()),
        component: ComponentType::from_raw(byte(component)?.into()),
        interpolation: InterpolationMode::from_raw(byte(interpolation)?.into()),
        rows: rows.u32()?,
        columns: byte(columns)?,
        location: (has_row && has_column).then_some(location),
        unpacked_row: (has_row && !has_column).then_some(location.row),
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
    for property in properties.pairs()? {
        match property? {
            (STREAM_TAG, value) => element.stream = value.named("stream").u32()?,
            (DYNAMIC_MASK_TAG, value) => {
                element.dynamic_index_mask = byte(value.named("dynamic index mask"))?
            }
            (USAGE_MASK_TAG, value) => element.usage_mask = byte(value.named("usage mask"))?,
            (tag, field) => element.unknown_tags.push((tag, field.value)),
        }
    }
    Ok(element)
}

fn write_element(cx: &Context, id: u32, it: &Element, with_usage: bool) -> Metadata {
    let word = |number: u32| Some(cx.md_constant(number));
    let byte = |number: u32| Some(cx.md_constant(number as u8));

    let mut properties = Tagged::new(cx);
    properties.unless_zero(STREAM_TAG, it.stream);
    properties.unless_zero(DYNAMIC_MASK_TAG, u32::from(it.dynamic_index_mask));
    if with_usage {
        properties.unless_zero(USAGE_MASK_TAG, u32::from(it.usage_mask));
    }
    properties.extend(&it.unknown_tags);

    let location =
        it.location.unwrap_or(Location { row: it.unpacked_row.unwrap_or(NOWHERE.row), ..NOWHERE });
    cx.md_tuple([
        word(id),
        Some(cx.md_string(&it.name)),
        byte(it.component.raw()),
        byte(it.kind.raw()),
        Some(numbers(cx, &it.indices)),
        byte(it.interpolation.raw()),
        word(it.rows),
        byte(it.columns.into()),
        word(location.row),
        byte(location.column.into()),
        properties.finish(),
    ])
}
