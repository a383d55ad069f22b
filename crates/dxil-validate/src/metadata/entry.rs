//! Rules on an entry point's properties, by stage.
//!
//! Follows `ValidateEntryProps` and `ValidateEntrySignatures` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use std::ops::RangeInclusive;

use dxil_core::{
    InputPrimitive, PrimitiveTopology, SemanticKind, TessellatorDomain,
    TessellatorOutputPrimitive as Primitive, TessellatorPartitioning,
};
use dxil_shader::{Entry, Geometry, Hull, Mesh, RayTracing, Stage};

use super::signature::{STREAMS, scalars, values};
use super::wave_size;
use crate::Rule;
use crate::checker::Checker;

/// The maximum threads of a group along each axis, and in total.
struct GroupLimits([u32; 3], u32);

const COMPUTE_GROUP: GroupLimits = GroupLimits([1024, 1024, 64], 1024);
const MESH_GROUP: GroupLimits = GroupLimits([128; 3], 128);

const MAX_CONTROL_POINTS: u32 = 32;
const MAX_CONTROL_POINT_SCALARS: u64 = 3968;
const TESS_FACTORS: RangeInclusive<f32> = 1.0..=64.0;

const GS_VERTICES: RangeInclusive<u32> = 0..=1024;
const MAX_GEOMETRY_SCALARS: u64 = 1024;
const GS_INSTANCES: RangeInclusive<u32> = 1..=32;

/// The limit on vertices, and that on primitives.
const MESH_OUTPUTS: RangeInclusive<u32> = 0..=256;
const MAX_MESH_ROWS: u64 = 32;
const MAX_MESH_OUTPUT_BYTES: u64 = 32 << 10;
const MAX_MESH_TOTAL_BYTES: u64 = 47 << 10;

/// An entry point, with the checker that takes its findings.
struct Properties<'a, 'c> {
    checker: &'a Checker<'c>,
    entry: &'a Entry,
}

pub(super) fn check(checker: &Checker<'_>, entry: &Entry) {
    wave_size::check(checker, entry);
    let properties = Properties { checker, entry };
    let has_code = entry.function.is_some_and(|function| checker.module.body(function).is_some());
    match (&entry.stage, entry.function) {
        _ if has_code => {}
        (Stage::Hull(hull), Some(_)) => properties.pass_through(hull),
        _ => {
            let message = "it has no code; give it a function with a body";
            checker.report(Rule::MetaEntryFunction, entry, message);
        }
    }
    match &entry.stage {
        Stage::Compute(compute) => properties.group(compute.num_threads, COMPUTE_GROUP),
        Stage::Node(node) => properties.group(node.num_threads, COMPUTE_GROUP),
        Stage::Amplification(state) => properties.group(state.num_threads, MESH_GROUP),
        Stage::Mesh(mesh) => properties.mesh(mesh),
        Stage::Hull(hull) => properties.hull(hull),
        Stage::Domain(state) => {
            let (rule, count) = (Rule::SmDSInputControlPointCountRange, state.input_control_points);
            properties.within(rule, "control point count", count, 0..=MAX_CONTROL_POINTS);
            properties.domain(state.domain);
        }
        Stage::Geometry(geometry) => properties.geometry(geometry),
        Stage::RayTracing(ray) => properties.ray_tracing(ray),
        _ => {}
    }
}

impl Properties<'_, '_> {
    fn within(&self, rule: Rule, what: &str, value: u32, range: RangeInclusive<u32>) {
        if !range.contains(&value) {
            let (least, most) = range.into_inner();
            let message = format_args!("the {what} is {value}; keep it from {least} to {most}");
            self.checker.report(rule, self.entry, message);
        }
    }

    fn at_most(&self, rule: Rule, what: &str, count: u64, unit: &str, most: u64) {
        if count > most {
            let message = format_args!("{what} {count} {unit}; the limit is {most}");
            self.checker.report(rule, self.entry, message);
        }
    }

    fn group(&self, size: [u32; 3], GroupLimits(extent, threads): GroupLimits) {
        let axes = ["thread group's width", "thread group's height", "thread group's depth"];
        for ((axis, value), most) in axes.into_iter().zip(size).zip(extent) {
            self.within(Rule::SmThreadGroupChannelRange, axis, value, 1..=most);
        }
        let count = size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        self.at_most(Rule::SmMaxTheadGroup, "a group has", count, "threads", threads.into());
    }

    fn mesh(&self, mesh: &Mesh) {
        self.group(mesh.num_threads, MESH_GROUP);
        let (vertices, primitives) = (mesh.max_vertices, mesh.max_primitives);
        self.within(Rule::SmMeshShaderMaxVertexCount, "vertex count", vertices, MESH_OUTPUTS);
        let (rule, what) = (Rule::SmMeshShaderMaxPrimitiveCount, "primitive count");
        self.within(rule, what, primitives, MESH_OUTPUTS);

        let signatures = &self.entry.signatures;
        let (of_vertex, of_primitive) = (signatures.output(), signatures.patch_or_primitive());
        let [vertex_rows, primitive_rows] =
            [of_vertex, of_primitive].map(|it| it.stated_rows().into());
        for (rule, what, rows) in [
            (Rule::SmMeshVSigRowCount, "the vertex outputs take", vertex_rows),
            (Rule::SmMeshPSigRowCount, "the primitive outputs take", primitive_rows),
            (Rule::SmMeshTotalSigRowCount, "all outputs take", vertex_rows + primitive_rows),
        ] {
            self.at_most(rule, what, rows, "rows", MAX_MESH_ROWS);
        }

        // Room is set aside for 32 vertices or primitives at a time, at four bytes a scalar.
        let bytes = |signature, count: u32| {
            scalars(signature).saturating_mul(u64::from(count).next_multiple_of(32) * 4)
        };
        let outputs = bytes(of_vertex, vertices).saturating_add(bytes(of_primitive, primitives));
        let total = outputs.saturating_add(mesh.payload_bytes.into());
        let (rule, what) = (Rule::SmMeshShaderOutputSize, "the outputs take");
        self.at_most(rule, what, outputs, "bytes", MAX_MESH_OUTPUT_BYTES);
        let (rule, what) = (Rule::SmMeshShaderInOutSize, "the payload and the outputs take");
        self.at_most(rule, what, total, "bytes", MAX_MESH_TOTAL_BYTES);
    }

    fn hull(&self, hull: &Hull) {
        let Self { checker, entry } = *self;
        if hull.patch_constant_function.is_none() {
            let message = "a hull shader needs a patch constant function";
            checker.report(Rule::MetaWellFormed, entry, message);
        }
        let (inputs, outputs) = (hull.input_control_points, hull.output_control_points);
        let (rule, what) = (Rule::SmHSInputControlPointCountRange, "input control point count");
        self.within(rule, what, inputs, 0..=MAX_CONTROL_POINTS);
        let (rule, what) = (Rule::SmOutputControlPointCountRange, "output control point count");
        self.within(rule, what, outputs, 1..=MAX_CONTROL_POINTS);
        if inputs == 0 && !entry.signatures.input().elements().is_empty() {
            let message =
                "it has inputs but takes no control points; take some, or remove the inputs";
            checker.report(Rule::SmZeroHSInputControlPointWithInput, entry, message);
        }
        if hull.partitioning == TessellatorPartitioning::UNDEFINED {
            let message = "it has no partitioning; choose one";
            checker.report(Rule::MetaTessellatorPartition, entry, message);
        }
        // A NaN passes, as it does in DXC.
        let (factor, (least, most)) = (hull.max_tess_factor, TESS_FACTORS.into_inner());
        if factor < least || factor > most {
            let message = format_args!(
                "the maximum tessellation factor is {factor}; keep it from {least} to {most}"
            );
            checker.report(Rule::MetaMaxTessFactor, entry, message);
        }
        self.output_primitive(hull);
        self.domain(hull.domain);
    }

    fn output_primitive(&self, hull: &Hull) {
        /// DXC rejects only its `LastEntry` enumerator, and accepts any higher number.
        const PAST_LAST: Primitive = Primitive::from_raw(Primitive::KNOWN.len() as u32);
        let Self { checker, entry } = *self;
        match (hull.domain, hull.output_primitive) {
            (_, Primitive::UNDEFINED | PAST_LAST) => {
                let message = "it has no output primitive; choose points, lines or triangles";
                checker.report(Rule::MetaTessellatorOutputPrimitive, entry, message);
            }
            (TessellatorDomain::ISOLINE, Primitive::TRIANGLE_CW | Primitive::TRIANGLE_CCW) => {
                let message = "isolines make no triangles; output points or lines";
                checker.report(Rule::SmIsoLineOutputPrimitiveMismatch, entry, message);
            }
            (TessellatorDomain::TRI | TessellatorDomain::QUAD, Primitive::LINE) => {
                let message = "only isolines make lines; output points or triangles";
                checker.report(Rule::SmTriOutputPrimitiveMismatch, entry, message);
            }
            _ => {}
        }
    }

    /// Checks the domain, and the tessellation factors that follow from it.
    fn domain(&self, domain: TessellatorDomain) {
        let Self { checker, entry } = *self;
        let (edges, inside) = match domain {
            TessellatorDomain::ISOLINE => (2, 0),
            TessellatorDomain::TRI => (3, 1),
            TessellatorDomain::QUAD => (4, 2),
            _ => {
                let message = format_args!("the domain is {domain}; choose isoline, tri or quad");
                return checker.report(Rule::SmValidDomain, entry, message);
            }
        };
        for (kind, rows, rule) in [
            (SemanticKind::TESS_FACTOR, edges, Rule::SmTessFactorSizeMatchDomain),
            (SemanticKind::INSIDE_TESS_FACTOR, inside, Rule::SmInsideTessFactorSizeMatchDomain),
        ] {
            let signature = entry.signatures.patch_or_primitive();
            let mut factors = values(signature).filter(|value| value.kind == kind).peekable();
            if factors.peek().is_none() && rows > 0 && matches!(entry.stage, Stage::Hull(_)) {
                let message = format_args!("add `SV_{kind}` to the patch constants");
                checker.report(Rule::SmTessFactorForDomain, entry, message);
            }
            for factor in factors.map(|value| value.element) {
                if factor.rows != rows || factor.columns > 1 {
                    let (found, columns) = (factor.rows, factor.columns);
                    let message = format_args!(
                        "`SV_{kind}` has {found} rows of {columns}, but the {domain} domain needs {rows} rows of 1"
                    );
                    checker.report(rule, entry, message);
                }
            }
        }
    }

    /// A hull shader whose function is only declared copies its control points.
    fn pass_through(&self, hull: &Hull) {
        let (inputs, outputs) = (hull.input_control_points, hull.output_control_points);
        if inputs < outputs {
            let message = format_args!(
                "with no code it cannot make {outputs} control points from {inputs}; make them equal"
            );
            self.checker.report(Rule::SmHullPassThruControlPointCountMatch, self.entry, message);
        }
        let count = scalars(self.entry.signatures.output()).saturating_mul(outputs.into());
        let (rule, what) = (Rule::SmOutputControlPointsTotalScalars, "the control points hold");
        self.at_most(rule, what, count, "scalars", MAX_CONTROL_POINT_SCALARS);
    }

    fn geometry(&self, geometry: &Geometry) {
        let Self { checker, entry } = *self;
        let &Geometry { input, output, max_vertices, stream_mask, instances, .. } = geometry;
        self.within(Rule::SmGSOutputVertexCountRange, "vertex count", max_vertices, GS_VERTICES);
        self.within(Rule::SmGSInstanceCountRange, "instance count", instances, GS_INSTANCES);
        let count = scalars(entry.signatures.output()).saturating_mul(max_vertices.into());
        let (rule, what) = (Rule::SmGSTotalOutputVertexDataRange, "the vertices hold");
        self.at_most(rule, what, count, "scalars", MAX_GEOMETRY_SCALARS);

        use PrimitiveTopology as Topology;
        if stream_mask.trailing_zeros() >= STREAMS as u32 {
            let message = "it has no output stream; set a bit of its stream mask";
            checker.report(Rule::SmGSValidOutputPrimitiveTopology, entry, message);
        } else if !matches!(
            output,
            Topology::POINT_LIST | Topology::LINE_STRIP | Topology::TRIANGLE_STRIP
        ) {
            let message = format_args!(
                "the output topology is {output}; choose a point list, a line strip or a triangle strip"
            );
            checker.report(Rule::SmGSValidOutputPrimitiveTopology, entry, message);
        }
        if !InputPrimitive::KNOWN.contains(&input) && input.control_points().is_none() {
            let message = format_args!(
                "no input primitive has number {}; choose a point, a line, a triangle or a patch",
                input.raw()
            );
            checker.report(Rule::SmGSValidInputPrimitive, entry, message);
        }
    }

    fn ray_tracing(&self, ray: &RayTracing) {
        let Self { checker, entry } = *self;
        let Some(def) = entry.function.and_then(|function| checker.module.function(function))
        else {
            return;
        };
        let (cx, layout) = (checker.cx, &checker.layout);
        let declared = [
            ray.has_payload().then_some(("payload", ray.payload_bytes)),
            ray.has_attributes().then_some(("attribute", ray.attribute_bytes)),
        ];
        // The parts of a function type are its result and then its parameters.
        let params = cx.type_kind(def.ty()).parts().skip(1);
        for ((what, declared), param) in declared.into_iter().flatten().zip(params) {
            let size = layout.size_of(cx.pointee(param).unwrap_or(param)).unwrap_or(u64::MAX);
            if size > declared.into() {
                let message = format_args!(
                    "the {what} size is declared as {declared} bytes; raise it to its type's {size}"
                );
                checker.report(Rule::SmRayShaderPayloadSize, entry, message);
            }
        }
    }
}
