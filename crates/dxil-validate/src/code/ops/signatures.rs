//! Rules on the ops that access an entry point's inputs and outputs, and on outputs that must be written.
//!
//! Follows `ValidateSignatureDxilOp` and `ValidateUninitializedOutput` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{
    InputPrimitive, InterpolationMode, PrimitiveTopology, SemanticKind, TessellatorDomain,
};
use dxil_ir::{Function, HandleMap};
use dxil_ops::Op;
use dxil_shader::signature::{Element, SignatureKind};
use dxil_shader::{Entry, Stage};

use super::Call;
use crate::Rule;
use crate::checker::Checker;
use crate::metadata::signature::{Interpreted, STREAMS, values};

/// The operand positions of an access.
const ID: usize = 0;
const ROW: usize = 1;
const COLUMN: usize = 2;
const VERTEX: usize = 3;

const ALL_COLUMNS: u32 = 0b1111;

pub(crate) struct Accesses {
    /// For each entry point, in order.
    entries: Vec<Accessed>,
    /// The functions that an entry function can reach.
    reached: HandleMap<Function, bool>,
}

struct Accessed {
    /// The columns written of each output, or for a hull shader of each patch constant.
    written: Vec<u32>,
    /// The op through which the coverage is read.
    coverage: Option<Op>,
}

/// The signature whose system values must be written in full.
fn required_outputs(entry: &Entry) -> SignatureKind {
    match entry.stage {
        Stage::Hull(_) => SignatureKind::PatchOrPrimitive,
        _ => SignatureKind::Output,
    }
}

impl Accesses {
    pub(super) fn new(checker: &Checker<'_>, reached: HandleMap<Function, bool>) -> Self {
        let entries = checker.shader.entries().iter().map(|entry| Accessed {
            written: vec![0; entry.signatures[required_outputs(entry)].elements().len()],
            coverage: None,
        });
        Self { entries: entries.collect(), reached }
    }

    pub(super) fn check(&mut self, call: Call<'_>) {
        let op = call.op;
        let Some(owner @ (position, entry)) = call.role.owner() else {
            let message = format_args!(
                "{op} must be in an entry point's own function; inline this one, or pass the value"
            );
            return call.report(Rule::InstrSignatureOperationNotInEntry, message);
        };
        let is_patch_function = call.role.entry.is_none();
        match op {
            Op::LOAD_INPUT => {
                self.access(call, owner, SignatureKind::Input);
                check_vertex(call, &entry.stage);
            }
            Op::STORE_OUTPUT | Op::STORE_VERTEX_OUTPUT => {
                self.access(call, owner, SignatureKind::Output);
            }
            Op::STORE_PRIMITIVE_OUTPUT => {
                self.access(call, owner, SignatureKind::PatchOrPrimitive);
            }
            Op::STORE_PATCH_CONSTANT if is_patch_function => {
                for &hull in &call.role.hulls {
                    self.access(call, hull, SignatureKind::PatchOrPrimitive);
                }
            }
            Op::LOAD_OUTPUT_CONTROL_POINT if !self.reached[call.function] => {
                self.access(call, owner, SignatureKind::Output);
            }
            Op::STORE_PATCH_CONSTANT | Op::LOAD_OUTPUT_CONTROL_POINT => {
                let message = format_args!(
                    "{op} belongs in a patch constant function that only the pipeline calls"
                );
                call.report(Rule::SmOpcodeInInvalidFunction, message);
            }
            Op::OUTPUT_CONTROL_POINT_ID if is_patch_function => {
                let message = format_args!(
                    "{op} belongs in the hull shader's own function: this one runs once for the patch"
                );
                call.report(Rule::SmOpcodeInInvalidFunction, message);
            }
            Op::DOMAIN_LOCATION => check_domain_location(call, &entry.stage),
            Op::COVERAGE | Op::INNER_COVERAGE
                if *self.entries[position].coverage.get_or_insert(op) != op =>
            {
                let message = "the shader reads both the coverage and the inner coverage; keep one";
                call.report(Rule::SmPSCoverageAndInnerCoverage, message);
            }
            Op::EVAL_CENTROID
            | Op::EVAL_SAMPLE_INDEX
            | Op::EVAL_SNAPPED
            | Op::ATTRIBUTE_AT_VERTEX => {
                if let Some(element) = self.access(call, owner, SignatureKind::Input) {
                    check_evaluation(call, element);
                }
            }
            Op::EMIT_STREAM | Op::CUT_STREAM | Op::EMIT_THEN_CUT_STREAM => {
                check_stream(call, &entry.stage);
            }
            _ => {}
        }
    }

    /// Checks the id, the row and the column, and gives the element.
    fn access<'a>(
        &mut self,
        call: Call<'_>,
        (position, entry): (usize, &'a Entry),
        signature: SignatureKind,
    ) -> Option<&'a Element> {
        let (id, elements) = (call.constant(ID)?, entry.signatures[signature].elements());
        let Some(element) = elements.get(id as usize) else {
            let count = elements.len();
            let message =
                format_args!("there is no element {id}: the {signature} signature has {count}");
            call.report(Rule::InstrOpConstRange, message);
            return None;
        };
        let (rows, columns) = (element.rows, element.columns);
        if let Some(row) = call.number(ROW).filter(|&row| row >= rows.into()) {
            let message =
                format_args!("the row is {row}, and {element} has {rows}; count from its first");
            call.report(Rule::InstrOperandRange, message);
        }
        match call.constant(COLUMN) {
            // DXC's check is off by one: it accepts the column after the last.
            Some(column) if column > columns.into() => {
                let message = format_args!(
                    "the column is {column}, and {element} has {columns}; count from its first"
                );
                call.report(Rule::InstrOperandRange, message);
            }
            Some(column) if signature == required_outputs(entry) => {
                self.entries[position].written[id as usize] |= 1u32.wrapping_shl(column as u32);
            }
            _ => {}
        }
        Some(element)
    }

    pub(crate) fn check_outputs(&self, checker: &Checker<'_>) {
        for (entry, accessed) in checker.shader.entries().iter().zip(&self.entries) {
            if entry.function.is_none() && checker.shader.is_library() {
                continue;
            }
            let signature = &entry.signatures[required_outputs(entry)];
            for (Interpreted { element, kind, .. }, &written) in
                values(signature).zip(&accessed.written)
            {
                let columns = 1u32.wrapping_shl(element.columns.into()).wrapping_sub(1);
                if written != columns
                    && !matches!(kind, SemanticKind::ARBITRARY | SemanticKind::TARGET)
                {
                    let message = format_args!(
                        "the columns written of {element} are {written:#06b}; write just {columns:#06b}"
                    );
                    checker.report(Rule::SmUndefinedOutput, entry, message);
                }
                let is_emitted = match &entry.stage {
                    Stage::Hull(_) => false,
                    Stage::Geometry(_) => has_stream(&entry.stage, element.stream.into()),
                    _ => element.stream == 0,
                };
                if kind == SemanticKind::POSITION && is_emitted && written != ALL_COLUMNS {
                    let message = format_args!("write all four columns of {element}");
                    checker.report(Rule::SmCompletePosition, entry, message);
                }
            }
        }
    }
}

fn check_vertex(call: Call<'_>, stage: &Stage) {
    let count = match stage {
        Stage::Vertex(_) | Stage::Pixel(_) => {
            if !call.is_undef(VERTEX) {
                let message =
                    format_args!("the {} stage has one vertex; make the index `undef`", call.kind);
                call.report(Rule::SmOperand, message);
            }
            return;
        }
        Stage::Hull(hull) => Some(hull.input_control_points),
        Stage::Domain(domain) => Some(domain.input_control_points),
        Stage::Geometry(geometry) => Some(vertex_count(geometry.input)),
        _ => None,
    };
    match (call.cx.as_int(call.operands[VERTEX]), count) {
        (Some(_), None) => {
            let message = format_args!("the {} stage has no vertices to read", call.kind);
            call.report(Rule::SmOpcodeInInvalidFunction, message);
        }
        (Some(vertex), Some(count)) if !(0..count.into()).contains(&vertex) => {
            let message = format_args!(
                "the vertex is {vertex}; keep it below the {count} that the shader takes"
            );
            call.report(Rule::InstrOperandRange, message);
        }
        _ => {}
    }
}

fn vertex_count(primitive: InputPrimitive) -> u32 {
    match primitive {
        InputPrimitive::POINT => 1,
        InputPrimitive::LINE => 2,
        InputPrimitive::TRIANGLE => 3,
        InputPrimitive::LINE_WITH_ADJACENCY => 4,
        InputPrimitive::TRIANGLE_WITH_ADJACENCY => 6,
        patch => patch.control_points().unwrap_or(0),
    }
}

fn check_domain_location(call: Call<'_>, stage: &Stage) {
    let Stage::Domain(stage) = stage else { return };
    let domain = stage.domain;
    let count = if domain == TessellatorDomain::QUAD { 2 } else { 3 };
    if let Some(component) = call.constant(0).filter(|&component| component >= count) {
        let message = format_args!(
            "the component is {component}; keep it below the {count} of the {domain} domain"
        );
        call.report(Rule::SmDomainLocationIdxOOB, message);
    }
}

fn check_evaluation(call: Call<'_>, element: &Element) {
    let mode = element.interpolation;
    if call.op == Op::ATTRIBUTE_AT_VERTEX {
        if mode != InterpolationMode::CONSTANT {
            let message =
                format_args!("the interpolation of {element} is {mode}; make it constant");
            call.report(Rule::InstrAttributeAtVertexNoInterpolation, message);
        }
        return;
    }
    if !(InterpolationMode::LINEAR..=InterpolationMode::LINEAR_NOPERSPECTIVE_SAMPLE).contains(&mode)
    {
        let message = format_args!(
            "the interpolation of {element} is {mode}; make it linear, or use `loadInput`"
        );
        call.report(Rule::InstrEvalInterpolationMode, message);
    }
    if element.kind == SemanticKind::POSITION {
        let message = format_args!("{element} cannot be evaluated; use `loadInput`");
        call.report(Rule::InstrCannotPullPosition, message);
    }
}

fn has_stream(stage: &Stage, stream: u64) -> bool {
    matches!(stage, Stage::Geometry(geometry)
        if stream < STREAMS as u64
            && geometry.stream_mask >> stream & 1 != 0
            && geometry.output != PrimitiveTopology::UNDEFINED)
}

fn check_stream(call: Call<'_>, stage: &Stage) {
    if let Some(stream) = call.constant(0).filter(|&stream| !has_stream(stage, stream)) {
        let message =
            format_args!("the entry point has no stream {stream}; add it to the stream mask");
        call.report(Rule::InstrOperandRange, message);
    }
}
