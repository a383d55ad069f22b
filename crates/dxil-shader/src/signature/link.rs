//! Whether what one stage writes is what the next one reads.

use dxil_core::hash::HashMap;
use dxil_core::{ComponentType, Escaped, SemanticKind, ShaderKind};

use super::{Element, Interpretation, Location, ROWS, Signature, Signatures};
use crate::error::{Error, ErrorKind, Result};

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
    fn mismatch(self, output: Self, by_location: bool) -> Option<String> {
        let (read, written) = (self.element, output.element);
        let place = |row: Self| match row.location {
            Some(Location { row, column }) => format!("row {row}, column {column}"),
            None => "no row".into(),
        };
        if stored_type(read.component) != stored_type(written.component) {
            Some(format!("as {}, but it is written as {}", read.component, written.component))
        } else if read.columns > written.columns {
            Some(format!("with {} columns, but it has {}", read.columns, written.columns))
        } else if by_location && self.location != output.location {
            Some(format!("at {}, but it is written at {}", place(self), place(output)))
        } else {
            None
        }
    }
}

fn stored_type(component: ComponentType) -> ComponentType {
    if component == ComponentType::I1 { ComponentType::U32 } else { component }
}

impl Signatures {
    /// Checks that the stage of `next` can follow this one, and that this one writes all that it reads.
    ///
    /// Each input needs an output with its semantic and type, with as many columns, and at the same row and
    /// column, so pack both first. A pixel shader finds a mesh shader's outputs by their semantics alone, and
    /// needs no output for what the rasterizer makes. It may read any one stream of a geometry shader.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Linkage`], for the first input that does not fit.
    pub fn check_link(&self, next: &Signatures) -> Result<()> {
        let follows =
            |&(stage, after): &(_, &[_])| stage == self.stage && after.contains(&next.stage);
        if !PIPELINE.iter().any(follows) {
            let message =
                format!("the {} stage cannot follow the {} stage", next.stage, self.stage);
            return Err(Error::new(ErrorKind::Linkage, message));
        }
        let (outputs, extra) = (self.output().elements(), self.patch_or_primitive().elements());
        match self.stage {
            ShaderKind::HULL => {
                self.check_reads(outputs, next, next.input())?;
                self.check_reads(extra, next, next.patch_or_primitive())
            }
            ShaderKind::MESH => self.check_reads(outputs.iter().chain(extra), next, next.input()),
            _ => {
                let stream = |stream| {
                    let outputs = outputs.iter().filter(|output| output.stream == stream);
                    self.check_reads(outputs, next, next.input())
                };
                let another_fits = || (1..super::STREAMS).any(|other| stream(other).is_ok());
                stream(0).or_else(|error| if another_fits() { Ok(()) } else { Err(error) })
            }
        }
    }

    fn check_reads<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Element>,
        next: &Signatures,
        inputs: &Signature,
    ) -> Result<()> {
        let written: HashMap<_, _> =
            outputs.into_iter().flat_map(rows).map(|row| (row.key(), row)).collect();
        for (id, input) in inputs.elements().iter().enumerate() {
            let interpretation = inputs.interpretation(id);
            if !interpretation.is_packed() {
                continue;
            }
            let has_default = interpretation == Interpretation::SystemGenerated
                || (next.stage == ShaderKind::PIXEL && input.kind == SemanticKind::SHADING_RATE);
            for row in rows(input) {
                let fault = match written.get(&row.key()) {
                    Some(&output) => row.mismatch(output, self.stage != ShaderKind::MESH),
                    None if has_default => None,
                    None => Some("and it is not written".into()),
                };
                if let Some(fault) = fault {
                    let (name, index) = (Escaped(&input.name), row.index);
                    let (from, to) = (self.stage, next.stage);
                    let message =
                        format!("the {to} stage reads `{name}{index}` of the {from} stage {fault}");
                    return Err(Error::new(ErrorKind::Linkage, message));
                }
            }
        }
        Ok(())
    }
}
