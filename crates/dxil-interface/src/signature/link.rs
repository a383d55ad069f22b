//! Checks that one stage's outputs link with the next stage's inputs.

use std::fmt;

use dxil_core::{ComponentType, Escaped, SemanticKind, ShaderKind};
use dxil_ops::LowPrecision;
use hashbrown::{HashMap, HashSet};

use super::{Element, Location, ROWS, Signature, Signatures};
use crate::{Error, ErrorKind, Result};

/// The stages that may follow each.
const PIPELINE: [(ShaderKind, &[ShaderKind]); 6] = [
    (ShaderKind::VERTEX, &[ShaderKind::HULL, ShaderKind::GEOMETRY, ShaderKind::PIXEL]),
    (ShaderKind::HULL, &[ShaderKind::DOMAIN]),
    (ShaderKind::DOMAIN, &[ShaderKind::GEOMETRY, ShaderKind::PIXEL]),
    (ShaderKind::GEOMETRY, &[ShaderKind::PIXEL]),
    (ShaderKind::AMPLIFICATION, &[ShaderKind::MESH]),
    (ShaderKind::MESH, &[ShaderKind::PIXEL]),
];

/// One row of an element.
#[derive(Clone, Copy)]
struct Row<'a> {
    element: &'a Element,
    index: u32,
    location: Option<Location>,
}

fn rows(element: &Element) -> impl Iterator<Item = Row<'_>> {
    (0..ROWS).zip(&element.indices).map(move |(row, &index)| {
        let at = |start: Location| Location { row: start.row.saturating_add(row), ..start };
        Row { element, index, location: element.location.map(at) }
    })
}

impl Row<'_> {
    fn key(self) -> (String, u32) {
        (self.element.name.to_ascii_uppercase(), self.index)
    }

    /// How `self`, an input, differs from the output that it reads.
    fn mismatch(self, output: Self, writer: &Signatures, reader: &Signatures) -> Option<String> {
        let from = writer.stage;
        let (read, written) = (self.element, output.element);
        let place = |row: Self| match row.location {
            Some(Location { row, column }) => format!("row {row}, column {column}"),
            None => "no row".into(),
        };
        let needs_all_columns = matches!(from, ShaderKind::HULL | ShaderKind::MESH);
        if stored_type(read.component) != stored_type(written.component) {
            Some(format!("as {}, but it is written as {}", read.component, written.component))
        } else if read.bits() == Some(16) && reader.precision != writer.precision {
            let name = |of: &Signatures| match of.precision {
                LowPrecision::Native => "a native 16-bit type",
                _ => "a minimum precision",
            };
            Some(format!("as {}, but it is written as {}", name(reader), name(writer)))
        } else if read.columns > written.columns
            || (needs_all_columns && read.columns < written.columns)
        {
            Some(format!("with {} columns, but it has {}", read.columns, written.columns))
        } else if from != ShaderKind::MESH && self.location != output.location {
            Some(format!("at {}, but it is written at {}", place(self), place(output)))
        } else {
            None
        }
    }
}

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}{}`", Escaped(&self.element.name), self.index)
    }
}

/// The rows of the elements that pass from one stage to the next.
fn packed_rows(signature: &Signature) -> impl Iterator<Item = Row<'_>> {
    let elements = signature.elements().iter().enumerate();
    elements
        .filter(|&(id, _)| signature.interpretation(id).is_packed())
        .flat_map(|(_, it)| rows(it))
}

fn stored_type(component: ComponentType) -> ComponentType {
    if component == ComponentType::I1 { ComponentType::U32 } else { component }
}

/// Whether the rasterizer makes a value for a pixel shader, if the stage `from` does not write it.
fn is_generated(kind: SemanticKind, from: ShaderKind) -> bool {
    match kind {
        // These two make primitives of their own, which have no ID unless they write one.
        SemanticKind::PRIMITIVE_ID => !matches!(from, ShaderKind::GEOMETRY | ShaderKind::MESH),
        SemanticKind::IS_FRONT_FACE | SemanticKind::SHADING_RATE => true,
        _ => false,
    }
}

fn unlinked(message: String) -> Result<()> {
    Err(Error::new(ErrorKind::Linkage, message))
}

impl Signatures {
    /// Checks that Direct3D 12 lets the stage of `next` follow this one. Pack both first.
    ///
    /// Each input needs an output with its semantic and type, at the same row and column, and with at least its
    /// columns. A pixel shader needs no output for what the rasterizer makes. Some stages ask more, or less:
    ///
    /// | After | Rule |
    /// | --- | --- |
    /// | hull | the domain shader declares every control point output and patch constant, with all its columns |
    /// | geometry | only stream 0 counts, and `SV_PrimitiveID` must be written to be read |
    /// | mesh | locations do not count, an input has all of its output's columns, and `SV_PrimitiveID` must be written to be read |
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Linkage`], for the first element that does not fit.
    pub fn check_link(&self, next: &Signatures) -> Result<()> {
        let (from, to) = (self.stage, next.stage);
        if !PIPELINE.iter().any(|&(stage, after)| stage == from && after.contains(&to)) {
            return unlinked(format!("the {to} stage cannot follow the {from} stage"));
        }
        let (outputs, extra) = (self.output(), self.patch_or_primitive());
        match from {
            ShaderKind::HULL => {
                for (outputs, inputs) in
                    [(outputs, next.input()), (extra, next.patch_or_primitive())]
                {
                    check_reads(self, packed_rows(outputs), next, inputs)?;
                    check_all_declared(outputs, inputs)?;
                }
                Ok(())
            }
            ShaderKind::MESH => {
                let outputs = packed_rows(outputs).chain(packed_rows(extra));
                check_reads(self, outputs, next, next.input())
            }
            // Direct3D matches stream 0, whichever stream the pipeline rasterizes.
            _ => {
                let outputs = packed_rows(outputs).filter(|row| row.element.stream == 0);
                check_reads(self, outputs, next, next.input())
            }
        }
    }

    /// For stages that [link](Self::check_link): checks that this one's code writes each component that the code of
    /// `next` reads. Complete or read both first.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Linkage`], for the first element that is read and never written.
    pub fn check_written(&self, next: &Signatures) -> Result<()> {
        let (from, to) = (self.stage, next.stage);
        let mut pairs = vec![(self.output(), next.input())];
        match from {
            ShaderKind::HULL => pairs.push((self.patch_or_primitive(), next.patch_or_primitive())),
            ShaderKind::MESH => pairs.push((self.patch_or_primitive(), next.input())),
            _ => {}
        }
        for (outputs, inputs) in pairs {
            let outputs = packed_rows(outputs).filter(|row| row.element.stream == 0);
            let written: HashMap<_, _> =
                outputs.map(|row| (row.key(), row.element.usage_mask)).collect();
            for input in packed_rows(inputs) {
                let missing =
                    written.get(&input.key()).map_or(0, |mask| input.element.usage_mask & !mask);
                if missing != 0 {
                    let columns =
                        "xyzw".chars().enumerate().filter(|(column, _)| missing >> column & 1 != 0);
                    let columns = String::from_iter(columns.map(|(_, letter)| letter));
                    return unlinked(format!(
                        "the {to} stage reads .{columns} of {input}, which the {from} stage never writes"
                    ));
                }
            }
        }
        Ok(())
    }
}

fn check_reads<'a>(
    writer: &Signatures,
    outputs: impl Iterator<Item = Row<'a>>,
    reader: &Signatures,
    inputs: &Signature,
) -> Result<()> {
    let (from, to) = (writer.stage, reader.stage);
    let written: HashMap<_, _> = outputs.map(|row| (row.key(), row)).collect();
    for input in packed_rows(inputs) {
        let fault = match written.get(&input.key()) {
            Some(&output) => input.mismatch(output, writer, reader),
            None if to == ShaderKind::PIXEL && is_generated(input.element.kind, from) => None,
            None => Some("and it is not written".into()),
        };
        if let Some(fault) = fault {
            return unlinked(format!("the {to} stage reads {input} of the {from} stage {fault}"));
        }
    }
    Ok(())
}

fn check_all_declared(hull: &Signature, domain: &Signature) -> Result<()> {
    let declared: HashSet<_> = packed_rows(domain).map(Row::key).collect();
    match packed_rows(hull).find(|output| !declared.contains(&output.key())) {
        Some(output) => {
            unlinked(format!("the domain stage must declare {output}, which the hull stage writes"))
        }
        None => Ok(()),
    }
}
