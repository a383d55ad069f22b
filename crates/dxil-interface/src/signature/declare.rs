//! Adding elements: HLSL's defaults, and the checks that can be made at once.

use dxil_core::{ComponentType, InterpolationMode, SemanticKind};

use super::access::Port;
use super::shapes::{Family, may_be_array, system_shape};
use super::{
    COLUMNS, Element, Input, Interpretation, Output, ROWS, STREAMS, Signature, SignatureKind,
    SignaturePoint, Signatures,
};
use crate::Result;

impl Signatures {
    /// Declares an input. A system value that is read through an op of its own, such as `SV_DispatchThreadID`
    /// or `SV_ViewID`, is declared and read like any other, and adds no element.
    ///
    /// # Errors
    ///
    /// If the stage has no such input, the semantic is taken, or the type or size is not one that it can have.
    pub fn add_input(&mut self, element: Element) -> Result<Input> {
        // A domain shader's system values count among its patch constants.
        let per_patch = self[SignatureKind::PatchOrPrimitive].point
            == Some(SignaturePoint::PATCH_IN)
            && SignaturePoint::PATCH_IN.interpretation(element.kind)
                == Interpretation::NotInSignature;
        let kind = if per_patch { SignatureKind::PatchOrPrimitive } else { SignatureKind::Input };
        self.add(kind, None, element, "input").map(Input)
    }

    /// Declares an output: in a hull shader that of a control point, in a mesh shader that of a vertex.
    ///
    /// # Errors
    ///
    /// As for [`add_input`](Self::add_input).
    pub fn add_output(&mut self, element: Element) -> Result<Output> {
        self.add(SignatureKind::Output, None, element, "output").map(Output)
    }

    /// Declares a patch constant that a domain shader reads.
    ///
    /// # Errors
    ///
    /// As for [`add_input`](Self::add_input).
    pub fn add_patch_input(&mut self, element: Element) -> Result<Input> {
        let point = Some(SignaturePoint::PATCH_IN);
        self.add(SignatureKind::PatchOrPrimitive, point, element, "patch input").map(Input)
    }

    /// Declares a patch constant that a hull shader writes.
    ///
    /// # Errors
    ///
    /// As for [`add_input`](Self::add_input).
    pub fn add_patch_output(&mut self, element: Element) -> Result<Output> {
        let point = Some(SignaturePoint::PATCH_OUT);
        self.add(SignatureKind::PatchOrPrimitive, point, element, "patch output").map(Output)
    }

    /// Declares what a mesh shader writes for each primitive.
    ///
    /// # Errors
    ///
    /// As for [`add_input`](Self::add_input).
    pub fn add_primitive_output(&mut self, element: Element) -> Result<Output> {
        let point = Some(SignaturePoint::MESH_PRIMITIVE_OUT);
        self.add(SignatureKind::PatchOrPrimitive, point, element, "primitive output").map(Output)
    }

    fn add(
        &mut self,
        kind: SignatureKind,
        only_at: Option<SignaturePoint>,
        mut element: Element,
        role: &str,
    ) -> Result<Port> {
        if element.kind == SemanticKind::INVALID {
            return Err(element.error("is not a known system value"));
        }
        let stage = self.stage;
        let signature = &mut self[kind];
        let point = (signature.point)
            .filter(|&point| only_at.is_none_or(|only| only == point))
            .map(|point| point.resolved_for(element.kind))
            .filter(|point| point.interpretation(element.kind) != Interpretation::Unavailable);
        let Some(point) = point else {
            let fault = format_args!("is no {role} of the {stage} stage");
            return Err(element.error(fault));
        };
        let interpretation = point.interpretation(element.kind);
        if interpretation == Interpretation::Arbitrary {
            element.kind = SemanticKind::ARBITRARY;
        }
        check_shape(&element, point)?;

        let Element { kind, component, rows, columns, .. } = element;
        let mut port = Port { point, kind, id: 0, component, rows, columns, row: None, item: None };
        if interpretation != Interpretation::NotInSignature {
            signature.check_unique(&element)?;
            element.name = element.canonical_name().to_owned();
            element.interpolation = interpolation(&element, point);
            if kind == SemanticKind::IS_FRONT_FACE && component == ComponentType::I1 {
                element.component = ComponentType::U32;
            }
            port.id = signature.elements.len() as u32;
            signature.elements.push(element);
        }
        Ok(port)
    }
}

impl Signature {
    fn check_unique(&self, new: &Element) -> Result<()> {
        let same_name =
            |old: &&Element| old.stream == new.stream && old.name.eq_ignore_ascii_case(&new.name);
        let mut taken = self.elements.iter().filter(same_name).flat_map(|old| &old.indices);
        match taken.find(|index| new.indices.contains(index)) {
            Some(index) => {
                let fault = format_args!("takes semantic index {index}, which is declared already");
                Err(new.error(fault))
            }
            None => Ok(()),
        }
    }
}

fn check_shape(element: &Element, point: SignaturePoint) -> Result<()> {
    let streams = if point == SignaturePoint::GEOMETRY_OUT { STREAMS } else { 1 };
    let fault = if !(1..=COLUMNS).contains(&element.columns) {
        format!("has {} columns, not 1 to {COLUMNS}", element.columns)
    } else if !(1..=ROWS).contains(&element.rows) {
        format!("has {} rows, not 1 to {ROWS}", element.rows)
    } else if element.indices.len() != element.rows as usize {
        format!("has {} rows and {} semantic indices", element.rows, element.indices.len())
    } else if element.bits().is_none() {
        format!("has type {}; a signature holds types of 16 and 32 bits", element.component)
    } else if element.stream >= streams {
        format!("is in stream {}, and the last is {}", element.stream, streams - 1)
    } else if element.rows > 1 && !may_be_array(element.kind) {
        "cannot be an array".into()
    } else if point.is_interpolated()
        && element.interpolation > InterpolationMode::CONSTANT
        && !Family::FLOAT.holds(element.component)
    {
        format!("has type {}, and only floats are interpolated", element.component)
    } else if let Some((family, counts)) = system_shape(element.kind)
        && !(family.holds(element.component) && counts.contains(&element.columns))
    {
        let (least, most) = counts.into_inner();
        let count = if least == most { format!("{most}") } else { format!("{least} to {most}") };
        let Element { columns, component, .. } = element;
        format!("is {columns} of {component}, and must be {count} of {}", family.name)
    } else {
        return Ok(());
    };
    Err(element.error(fault))
}

/// The mode that DXC gives an element.
fn interpolation(element: &Element, point: SignaturePoint) -> InterpolationMode {
    use InterpolationMode as M;
    let mode = match element.interpolation {
        _ if !point.is_interpolated() => return M::UNDEFINED,
        M::UNDEFINED
            if Family::FLOAT.holds(element.component)
                && point != SignaturePoint::MESH_PRIMITIVE_OUT =>
        {
            M::LINEAR
        }
        M::UNDEFINED => M::CONSTANT,
        mode => mode,
    };
    // A position is already divided by its `w`.
    match (element.kind, mode) {
        (SemanticKind::POSITION, M::LINEAR) => M::LINEAR_NOPERSPECTIVE,
        (SemanticKind::POSITION, M::LINEAR_CENTROID) => M::LINEAR_NOPERSPECTIVE_CENTROID,
        (SemanticKind::POSITION, M::LINEAR_SAMPLE) => M::LINEAR_NOPERSPECTIVE_SAMPLE,
        _ => mode,
    }
}
