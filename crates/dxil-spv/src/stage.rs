//! An entry point's execution modes, as the properties of a Direct3D stage.

use dxil::shader::signature::Signatures;
use dxil::shader::{Amplification, Compute, Domain, Geometry, Hull, Mesh, Pixel, Stage, Vertex};
use dxil::{
    InputPrimitive, MeshOutputTopology, PrimitiveTopology, ShaderKind, TessellatorDomain,
    TessellatorOutputPrimitive, TessellatorPartitioning,
};
use spirv::{BuiltIn, Decoration, ExecutionMode as Mode, Op};

use crate::error::{Error, ErrorKind, Result, malformed};
use crate::globals::Globals;
use crate::module::Instruction;
use crate::{EntryPoint, Options};

/// Direct3D's limit, and also the size that glslang gives an input patch, whatever the pipeline's is.
pub(crate) const MAX_CONTROL_POINTS: u32 = 32;

#[derive(Clone, Default)]
pub(crate) struct Properties {
    pub(crate) group_size: Option<[u32; 3]>,
    /// Of a patch, or the most of a geometry or a mesh shader.
    pub(crate) output_vertices: Option<u32>,
    output_primitives: u32,
    invocations: u32,
    input: InputPrimitive,
    output: PrimitiveTopology,
    pub(crate) domain: Option<TessellatorDomain>,
    partitioning: Option<TessellatorPartitioning>,
    winding: Option<TessellatorOutputPrimitive>,
    is_point_mode: bool,
    /// The control points that a tessellation stage reads, if they are known.
    pub(crate) control_points: Option<u32>,
    is_early: bool,
    /// The semantic for a depth that keeps a promise.
    pub(crate) bounded_depth: Option<&'static str>,
    pub(crate) is_interlocked: bool,
    /// Whether all arithmetic must be done as it is written.
    pub(crate) is_precise: bool,
    pub(crate) preserves_denormals: bool,
    has_linear_derivatives: bool,
    pub(crate) flips_y: bool,
}

impl Properties {
    pub(crate) fn new(globals: &Globals<'_>, entry: &EntryPoint) -> Result<Self> {
        let (module, mut properties) = (globals.module, Self::default());
        for &offset in module.modes.get(&entry.function).into_iter().flatten() {
            properties
                .add(globals, module.instruction(offset)?)
                .map_err(|error| error.or_at(offset))?;
        }
        // Such a constant overrules the mode.
        for (id, built_in) in module.decorations.all(Decoration::BuiltIn) {
            if let (true, Ok(size)) =
                (built_in == BuiltIn::WorkgroupSize as u32, globals.constant(id))
            {
                let axis = |axis| globals.cx.as_uint(globals.cx.constant_member(size, axis)?);
                properties.group_size = Some([0, 1, 2].map(|it| axis(it).unwrap_or(0) as u32));
            }
        }
        let has = |kind| module.decorations.all(kind).next().is_some();
        properties.is_precise |= has(Decoration::FPFastMathMode)
            || (has(Decoration::Invariant) && entry.kind() != ShaderKind::PIXEL);
        Ok(properties)
    }

    fn add(&mut self, globals: &Globals<'_>, inst: Instruction<'_>) -> Result<()> {
        let number = |position: usize| match inst.op {
            Op::ExecutionModeId => globals.integer(inst.word(2 + position)?),
            _ => inst.word(2 + position),
        };
        match inst.known(1, Mode::from_u32)? {
            Mode::LocalSize | Mode::LocalSizeId => {
                self.group_size = Some([number(0)?, number(1)?, number(2)?])
            }
            Mode::OutputVertices => self.output_vertices = Some(number(0)?),
            Mode::OutputPrimitivesEXT => self.output_primitives = number(0)?,
            Mode::Invocations => self.invocations = number(0)?,
            Mode::InputPoints => self.input = InputPrimitive::POINT,
            Mode::InputLines => self.input = InputPrimitive::LINE,
            Mode::InputLinesAdjacency => self.input = InputPrimitive::LINE_WITH_ADJACENCY,
            Mode::InputTrianglesAdjacency => self.input = InputPrimitive::TRIANGLE_WITH_ADJACENCY,
            Mode::Triangles => {
                (self.input, self.domain) = (InputPrimitive::TRIANGLE, Some(TessellatorDomain::TRI))
            }
            Mode::Quads => self.domain = Some(TessellatorDomain::QUAD),
            Mode::Isolines => self.domain = Some(TessellatorDomain::ISOLINE),
            Mode::OutputPoints => self.output = PrimitiveTopology::POINT_LIST,
            Mode::OutputLineStrip | Mode::OutputLinesEXT => {
                self.output = PrimitiveTopology::LINE_STRIP
            }
            Mode::OutputTriangleStrip | Mode::OutputTrianglesEXT => {
                self.output = PrimitiveTopology::TRIANGLE_STRIP
            }
            Mode::SpacingEqual => self.partitioning = Some(TessellatorPartitioning::INTEGER),
            Mode::SpacingFractionalEven => {
                self.partitioning = Some(TessellatorPartitioning::FRACTIONAL_EVEN)
            }
            Mode::SpacingFractionalOdd => {
                self.partitioning = Some(TessellatorPartitioning::FRACTIONAL_ODD)
            }
            Mode::VertexOrderCw => self.winding = Some(TessellatorOutputPrimitive::TRIANGLE_CW),
            Mode::VertexOrderCcw => self.winding = Some(TessellatorOutputPrimitive::TRIANGLE_CCW),
            Mode::PointMode => self.is_point_mode = true,
            Mode::EarlyFragmentTests => self.is_early = true,
            Mode::DepthGreater => self.bounded_depth = Some("SV_DepthGreaterEqual"),
            Mode::DepthLess => self.bounded_depth = Some("SV_DepthLessEqual"),
            Mode::PixelInterlockOrderedEXT
            | Mode::PixelInterlockUnorderedEXT
            | Mode::SampleInterlockOrderedEXT
            | Mode::SampleInterlockUnorderedEXT => self.is_interlocked = true,
            Mode::SignedZeroInfNanPreserve | Mode::FPFastMathDefault => self.is_precise = true,
            // Direct3D keeps the denormals of the other widths, and by default flushes those of a `float`.
            Mode::DenormPreserve => self.preserves_denormals |= number(0)? == 32,
            Mode::DenormFlushToZero if number(0)? == 32 => {}
            Mode::DerivativeGroupLinearKHR => self.has_linear_derivatives = true,
            Mode::OriginUpperLeft
            | Mode::DepthReplacing
            | Mode::DepthUnchanged
            | Mode::StencilRefReplacingEXT
            | Mode::RoundingModeRTE
            | Mode::DerivativeGroupQuadsKHR
            | Mode::QuadDerivativesKHR
            | Mode::RequireFullQuadsKHR
            | Mode::SubgroupUniformControlFlowKHR
            | Mode::MaximallyReconvergesKHR => {}
            other => return Err(Error::lacking(format_args!("execution mode `{other:?}`"))),
        }
        Ok(())
    }

    /// The stage, unless it is one of ray tracing. A patch of unknown size has `control_points`.
    pub(crate) fn stage(&self, entry: &EntryPoint, control_points: u32) -> Result<Stage> {
        let missing = |mode| malformed!("the entry point lacks the execution mode `{mode}`");
        let vertices = || self.output_vertices.ok_or_else(|| missing("OutputVertices"));
        let group_size = || match self.group_size {
            Some([_, y, z]) if self.has_linear_derivatives && (y, z) != (1, 1) => {
                Err(Error::lacking("linear derivative groups in a workgroup of several rows"))
            }
            size => size.ok_or_else(|| missing("LocalSize")),
        };
        Ok(match entry.kind() {
            ShaderKind::VERTEX => Vertex::new().into(),
            ShaderKind::PIXEL => Pixel::new().with_early_depth_stencil(self.is_early).into(),
            ShaderKind::COMPUTE => Compute::new(group_size()?).into(),
            ShaderKind::AMPLIFICATION => Amplification::new(group_size()?).into(),
            ShaderKind::MESH => {
                let topology = match self.output {
                    PrimitiveTopology::LINE_STRIP => MeshOutputTopology::LINE,
                    PrimitiveTopology::TRIANGLE_STRIP => MeshOutputTopology::TRIANGLE,
                    _ => return Err(Error::lacking("mesh shaders that emit points")),
                };
                Mesh::new(group_size()?, topology, vertices()?, self.output_primitives).into()
            }
            ShaderKind::GEOMETRY => {
                let mut geometry =
                    Geometry::new(self.input, self.output, self.output_vertices.unwrap_or(0));
                geometry.instances = self.invocations.max(1);
                geometry.into()
            }
            ShaderKind::HULL => self.hull(vertices()?, control_points)?.into(),
            ShaderKind::DOMAIN => {
                let domain = self
                    .domain
                    .ok_or_else(|| stated_elsewhere("domain", "control shader as the previous"))?;
                Domain::new(domain, control_points).into()
            }
            _ => {
                return Err(Error::lacking(format_args!(
                    "stage for the execution model `{:?}`",
                    entry.model
                )));
            }
        })
    }

    fn hull(&self, output_points: u32, input_points: u32) -> Result<Hull> {
        let missing = |mode| stated_elsewhere(mode, "evaluation shader as the next");
        if !(1..=MAX_CONTROL_POINTS).contains(&output_points) {
            return Err(Error::lacking(format_args!("patches of {output_points} control points")));
        }
        let domain = self.domain.ok_or_else(|| missing("domain"))?;
        let partitioning = self.partitioning.ok_or_else(|| missing("spacing"))?;
        let primitive = match domain {
            _ if self.is_point_mode => TessellatorOutputPrimitive::POINT,
            TessellatorDomain::ISOLINE => TessellatorOutputPrimitive::LINE,
            _ => self.winding.ok_or_else(|| missing("winding"))?,
        };
        let mut hull = Hull::new(domain, partitioning, primitive, output_points);
        hull.input_control_points = input_points;
        Ok(hull)
    }

    /// Those of a geometry shader's input.
    pub(crate) fn primitive_vertices(&self) -> Option<u32> {
        match self.input {
            InputPrimitive::POINT => Some(1),
            InputPrimitive::LINE => Some(2),
            InputPrimitive::TRIANGLE => Some(3),
            InputPrimitive::LINE_WITH_ADJACENCY => Some(4),
            InputPrimitive::TRIANGLE_WITH_ADJACENCY => Some(6),
            _ => None,
        }
    }

    /// Takes the modes that Vulkan lets either tessellation stage state.
    fn share_tessellation(&mut self, other: &Self) {
        self.domain = self.domain.or(other.domain);
        self.partitioning = self.partitioning.or(other.partitioning);
        self.winding = self.winding.or(other.winding);
        self.output_vertices = self.output_vertices.or(other.output_vertices);
        self.is_point_mode |= other.is_point_mode;
    }
}

fn stated_elsewhere(mode: &str, neighbour: &str) -> Error {
    let message = format_args!(
        "Direct3D needs the tessellator's {mode} here, and this shader does not state it: give the {neighbour} stage"
    );
    Error::new(ErrorKind::Linkage, message)
}

/// Completes `properties` from the options and the neighbouring stages. Gives the signatures of the next stage.
pub(crate) fn meet_neighbours(
    globals: &Globals<'_>,
    entry: &EntryPoint,
    properties: &mut Properties,
    options: &Options<'_>,
) -> Result<Option<Signatures>> {
    use ShaderKind as K;
    let (cx, stage) = (globals.cx, entry.kind());
    let properties_of = |module, entry| Properties::new(&Globals::new(cx, module, options)?, entry);
    if let (K::DOMAIN, Some(previous)) = (stage, options.previous) {
        let control = previous.module.find_entry(previous.name, &[K::HULL])?;
        properties.share_tessellation(&properties_of(previous.module, control)?);
    }
    properties.control_points =
        options.control_points.or(properties.output_vertices.filter(|_| stage == K::DOMAIN));
    properties.flips_y = options.flip_y && stage != K::HULL;
    let followers: &[K] = match stage {
        K::VERTEX => &[K::HULL, K::GEOMETRY, K::PIXEL],
        K::HULL => &[K::DOMAIN],
        K::DOMAIN => &[K::GEOMETRY, K::PIXEL],
        K::GEOMETRY | K::MESH => &[K::PIXEL],
        _ => &[],
    };
    let Some(next) = options.next.filter(|_| !followers.is_empty()) else { return Ok(None) };
    let follower = next.module.find_entry(next.name, followers)?;
    let in_next = |error: Error| error.with_remark("this is in the next stage");
    let next_globals = &Globals::new(cx, next.module, options).map_err(in_next)?;
    let mut next_properties = Properties::new(next_globals, follower).map_err(in_next)?;
    properties.flips_y &= follower.kind() == K::PIXEL;
    if stage == K::HULL {
        properties.share_tessellation(&next_properties);
        next_properties.share_tessellation(properties);
        // GLSL's defaults, which rust-gpu leaves unsaid.
        properties.partitioning.get_or_insert(TessellatorPartitioning::INTEGER);
        properties.winding.get_or_insert(TessellatorOutputPrimitive::TRIANGLE_CCW);
    } else if follower.kind() == K::HULL {
        // Its inputs do not depend on these.
        let (domain, partitioning) =
            (Some(TessellatorDomain::QUAD), Some(TessellatorPartitioning::INTEGER));
        next_properties.share_tessellation(&Properties {
            domain,
            partitioning,
            is_point_mode: true,
            ..Properties::default()
        });
    }

    // Which inputs a stage declares follows from its code.
    let model = dxil::ShaderModel::V6_8;
    let input = crate::lower::Input {
        globals: next_globals,
        entry: follower,
        properties: &next_properties,
        options,
        model,
    };
    let (shader, _) = crate::lower::lower_entry(input, None).map_err(in_next)?;
    Ok(shader.sole_entry().map(|entry| entry.signatures.clone()))
}
