//! An entry point's arguments and results as signature elements, named and ordered as naga's HLSL has them.
//!
//! Direct3D links stages by register, so both sides of the rasterizer list their locations in order, then
//! the position, and then their other built-ins. naga alone puts `primitive_index` before the position, which
//! then has another row in each stage.

use std::ops::Range;

use dxil::ir::{Builder, Value};
use dxil::shader::signature::{Element, Input, Output, Signatures};
use dxil::{InterpolationMode, ShaderModel};
use naga::common::wgsl::TryToWgsl;
use naga::{
    ArraySize, Binding, BuiltIn, ConservativeDepth, EarlyDepthTest, EntryPoint, Handle,
    Interpolation, Module, Sampling, Scalar, ShaderStage, Type, TypeInner,
};

use super::resources::component_type;
use super::{Options, find_entry, link, span_of};
use crate::error::{Error, ErrorKind, Result};

/// The room that a signature has for clip and cull distances together.
const DISTANCE_ROWS: usize = 2;
const DISTANCES_PER_ROW: usize = 4;

/// Outputs, each with the scalars of a value that it takes.
type Outputs = Vec<(Output, Range<usize>)>;

/// `item` is the index of a mesh's vertex or primitive.
pub(super) fn store_outputs(
    b: &mut Builder<'_>,
    outputs: &Outputs,
    item: Option<Value>,
    scalars: &[Value],
) {
    for (output, range) in outputs {
        let output = item.map_or(*output, |item| output.vertex(item));
        output.store(b, scalars.get(range.clone()).unwrap_or_default());
    }
}

pub(super) struct Interface {
    /// For each argument, where its members come from, or where it does if it is no struct.
    pub(super) arguments: Vec<Vec<Source>>,
    /// Those of the result, or of each vertex of a mesh.
    pub(super) outputs: Outputs,
    pub(super) primitive_outputs: Outputs,
    /// The scalars of a mesh's primitive that select its vertices.
    pub(super) indices: Range<usize>,
    /// Whether the position must come out the same in every shader that computes it alike.
    pub(super) is_invariant: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Source {
    Input(Input),
    /// `SV_Position`, which has `w` where WGSL has its reciprocal.
    Position(Input),
    /// An input at each of a triangle's vertices.
    PerVertex(Input),
    /// An index that Direct3D counts from 0, and the special constant that holds the draw's first.
    Counted(Input, u32),
    /// A compute or subgroup built-in, which has no element.
    Computed(BuiltIn),
}

/// An argument or a result, or a member of one.
pub(super) struct Varying<'a> {
    pub(super) binding: &'a Binding,
    pub(super) scalar: Scalar,
    /// The components of a scalar or a vector, or of each element of an array.
    pub(super) columns: u8,
    /// Its scalars among those of the whole argument or result.
    pub(super) scalars: Range<usize>,
    argument: usize,
}

fn flatten<'a>(
    module: &'a Module,
    argument: usize,
    ty: Handle<Type>,
    binding: &'a Option<Binding>,
) -> Result<Vec<Varying<'a>>> {
    let parts = match (&module.types[ty].inner, binding) {
        (TypeInner::Struct { members, .. }, None) => {
            members.iter().map(|it| (it.ty, &it.binding)).collect()
        }
        _ => vec![(ty, binding)],
    };
    let mut end = 0;
    let varying = |(ty, binding): (Handle<Type>, &'a Option<Binding>)| {
        let (ty, len) = match module.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } => {
                (base, len.get() as usize)
            }
            _ => (ty, 1),
        };
        let (size, scalar) = module.types[ty].inner.vector_size_and_scalar()?;
        let (columns, start) = (size.map_or(1, u8::from), end);
        end += len * usize::from(columns);
        Some(Varying { binding: binding.as_ref()?, scalar, columns, scalars: start..end, argument })
    };
    let varyings: Option<_> = parts.into_iter().map(varying).collect();
    varyings.ok_or_else(|| Error::invalid("an input or an output is not a bound scalar or vector"))
}

fn inputs<'a>(module: &'a Module, entry: &'a EntryPoint) -> Result<Vec<Varying<'a>>> {
    let mut inputs = Vec::new();
    for (position, argument) in entry.function.arguments.iter().enumerate() {
        inputs.extend(flatten(module, position, argument.ty, &argument.binding)?);
    }
    Ok(inputs)
}

impl Varying<'_> {
    pub(super) fn location(&self) -> Option<u32> {
        if let Binding::Location { location, .. } = *self.binding { Some(location) } else { None }
    }

    pub(super) fn is_per_primitive(&self) -> bool {
        matches!(self.binding, Binding::Location { per_primitive: true, .. })
    }

    pub(super) fn built_in(&self) -> Option<BuiltIn> {
        self.binding.to_built_in()
    }

    /// Locations have no built-in, and so come first.
    fn order(&self) -> (Option<(bool, BuiltIn)>, Option<u32>) {
        let after_position = |it| (!matches!(it, BuiltIn::Position { .. }), it);
        (self.built_in().map(after_position), self.location())
    }

    fn element(&self, semantic: &str) -> Element {
        Element::new(semantic, component_type(self.scalar), self.columns)
    }
}

pub(super) fn interpolation(
    interpolation: Option<Interpolation>,
    sampling: Option<Sampling>,
) -> InterpolationMode {
    use InterpolationMode as M;
    match (interpolation, sampling) {
        (None, _) => M::UNDEFINED,
        (Some(Interpolation::Flat | Interpolation::PerVertex), _) => M::CONSTANT,
        (Some(Interpolation::Perspective), Some(Sampling::Centroid)) => M::LINEAR_CENTROID,
        (Some(Interpolation::Perspective), Some(Sampling::Sample)) => M::LINEAR_SAMPLE,
        (Some(Interpolation::Perspective), _) => M::LINEAR,
        (Some(Interpolation::Linear), Some(Sampling::Centroid)) => M::LINEAR_NOPERSPECTIVE_CENTROID,
        (Some(Interpolation::Linear), Some(Sampling::Sample)) => M::LINEAR_NOPERSPECTIVE_SAMPLE,
        (Some(Interpolation::Linear), _) => M::LINEAR_NOPERSPECTIVE,
    }
}

fn is_of_subgroup(built_in: BuiltIn) -> bool {
    use BuiltIn as B;
    matches!(built_in, B::SubgroupSize | B::SubgroupInvocationId | B::NumSubgroups | B::SubgroupId)
}

fn is_rasterized(entry: &EntryPoint) -> bool {
    matches!(entry.stage, ShaderStage::Vertex | ShaderStage::Mesh)
}

struct Declarer<'a> {
    signatures: &'a mut Signatures,
    entry: &'a EntryPoint,
    model: ShaderModel,
    has_special_constants: bool,
    /// What the shader promises of its depth, where Direct3D can be told.
    depth: Option<ConservativeDepth>,
}

impl Interface {
    pub(super) fn declare(
        signatures: &mut Signatures,
        module: &Module,
        entry: &EntryPoint,
        model: ShaderModel,
        options: &Options<'_>,
    ) -> Result<Self> {
        // A bound on depth needs the position at the centroid, which with several samples is not WGSL's.
        let depth = match entry.early_depth_test {
            Some(EarlyDepthTest::Allow { conservative }) => Some(conservative),
            _ => None,
        };
        let depth = depth
            .filter(|&depth| depth == ConservativeDepth::Unchanged || !options.is_multisampled);
        let has_special_constants =
            options.layout.is_some_and(|layout| layout.special_constants_binding.is_some());
        let mut declarer = Declarer { signatures, entry, model, has_special_constants, depth };

        let (mut results, mut primitives, mut result_type) = (Vec::new(), Vec::new(), None);
        if let Some(mesh) = &entry.mesh_info {
            results = flatten(module, 0, mesh.vertex_output_type, &None)?;
            primitives = flatten(module, 0, mesh.primitive_output_type, &None)?;
            result_type = Some(module.global_variables[mesh.output_variable].ty);
        } else if let Some(result) = &entry.function.result {
            results = flatten(module, 0, result.ty, &result.binding)?;
            result_type = Some(result.ty);
        }
        let locate = |error: Error| {
            error
                .or_at(result_type.and_then(|ty| module.types.get_span(ty).to_range()))
                .or_at(span_of(entry))
        };
        if let Some((module, name)) = options.fragment.filter(|_| is_rasterized(entry)) {
            let fragment =
                &module.entry_points[find_entry(module, Some(ShaderStage::Fragment), Some(name))?];
            link::fit(entry, [&mut results, &mut primitives], fragment, &inputs(module, fragment)?)
                .map_err(locate)?;
        }
        let is_invariant =
            results.iter().any(|it| it.built_in() == Some(BuiltIn::Position { invariant: true }));
        let arguments = declarer.arguments(&inputs(module, entry)?)?;
        let outputs = declarer.results(results).map_err(locate)?;
        let (primitive_outputs, indices) = declarer.primitives(primitives).map_err(locate)?;
        Ok(Self { arguments, outputs, primitive_outputs, indices, is_invariant })
    }

    pub(super) fn needs_special_constants(&self) -> bool {
        let mut sources = self.arguments.iter().flatten();
        sources.any(|source| {
            matches!(source, Source::Counted(..) | Source::Computed(BuiltIn::NumWorkGroups))
        })
    }
}

impl Declarer<'_> {
    fn arguments(&mut self, inputs: &[Varying<'_>]) -> Result<Vec<Vec<Source>>> {
        // naga sorts a vertex shader's inputs only where it has to rewrite one of them.
        let is_rewritten = |built_in| {
            is_of_subgroup(built_in)
                || (self.has_special_constants
                    && matches!(built_in, BuiltIn::VertexIndex | BuiltIn::InstanceIndex))
        };
        let mut order = Vec::from_iter(0..inputs.len());
        if self.entry.stage == ShaderStage::Fragment
            || inputs.iter().filter_map(Varying::built_in).any(is_rewritten)
        {
            order.sort_by_key(|&position| inputs[position].order());
        }
        let mut sources = Vec::with_capacity(inputs.len());
        for position in order {
            let input = &inputs[position];
            let source = self
                .source(input)
                .map_err(|error| error.or_at(self.argument_span(input.argument)))?;
            sources.push((position, source));
        }
        sources.sort_by_key(|&(position, _)| position);
        let mut arguments = vec![Vec::new(); self.entry.function.arguments.len()];
        for (position, source) in sources {
            arguments[inputs[position].argument].push(source);
        }
        Ok(arguments)
    }

    fn argument_span(&self, argument: usize) -> Option<Range<usize>> {
        let expressions = &self.entry.function.expressions;
        let is_meant =
            |it: &naga::Expression| *it == naga::Expression::FunctionArgument(argument as u32);
        let meant = expressions.iter().find(|(_, expression)| is_meant(expression));
        meant.and_then(|(handle, _)| expressions.get_span(handle).to_range())
    }

    fn check_type(&self, varying: &Varying<'_>) -> Result<()> {
        match varying.scalar.width {
            2 => Error::check_model(self.model, ShaderModel::V6_2, "a 16-bit type"),
            8 => {
                Err(Error::new(ErrorKind::Unsupported, "Direct3D has no 64-bit inputs or outputs"))
            }
            _ => Ok(()),
        }
    }

    fn source(&mut self, input: &Varying<'_>) -> Result<Source> {
        use BuiltIn as B;
        self.check_type(input)?;
        let mut add = |semantic: &str, mode| {
            self.signatures
                .add_input(input.element(semantic).with_interpolation(mode))
                .map_err(Error::emit)
        };
        let built_in = match *input.binding {
            Binding::BuiltIn(built_in) => built_in,
            Binding::Location { location, per_primitive: true, .. } => {
                return add(&format!("LOC{location}"), InterpolationMode::CONSTANT)
                    .map(Source::Input);
            }
            Binding::Location { location, interpolation: kind, sampling, .. } => {
                let input = add(&format!("LOC{location}"), interpolation(kind, sampling))?;
                if kind != Some(Interpolation::PerVertex) {
                    return Ok(Source::Input(input));
                }
                Error::check_model(self.model, ShaderModel::V6_1, "a `per_vertex` input")?;
                return Ok(Source::PerVertex(input));
            }
        };
        let mut mode = InterpolationMode::UNDEFINED;
        let semantic = match built_in {
            B::Position { .. } => {
                if self.depth.is_some_and(|depth| depth != ConservativeDepth::Unchanged) {
                    mode = InterpolationMode::LINEAR_NOPERSPECTIVE_CENTROID;
                }
                return add("SV_Position", mode).map(Source::Position);
            }
            B::VertexIndex if self.has_special_constants => {
                return Ok(Source::Counted(add("SV_VertexID", mode)?, 0));
            }
            B::InstanceIndex if self.has_special_constants => {
                return Ok(Source::Counted(add("SV_InstanceID", mode)?, 1));
            }
            B::VertexIndex => "SV_VertexID",
            B::InstanceIndex => "SV_InstanceID",
            B::FrontFacing => "SV_IsFrontFace",
            B::PrimitiveIndex => "SV_PrimitiveID",
            B::SampleIndex => "SV_SampleIndex",
            B::SampleMask => "SV_Coverage",
            B::GlobalInvocationId => "SV_DispatchThreadID",
            B::LocalInvocationId => "SV_GroupThreadID",
            B::LocalInvocationIndex => "SV_GroupIndex",
            B::WorkGroupId => "SV_GroupID",
            B::ViewIndex => {
                Error::check_model(self.model, ShaderModel::V6_1, "`view_index`")?;
                "SV_ViewID"
            }
            B::Barycentric { perspective } => {
                Error::check_model(self.model, ShaderModel::V6_1, "`barycentric`")?;
                mode = if perspective {
                    InterpolationMode::LINEAR
                } else {
                    InterpolationMode::LINEAR_NOPERSPECTIVE
                };
                "SV_Barycentrics"
            }
            B::NumWorkGroups | B::WorkGroupSize => return Ok(Source::Computed(built_in)),
            _ if is_of_subgroup(built_in) => return Ok(Source::Computed(built_in)),
            _ => return Err(unsupported("input", built_in)),
        };
        add(semantic, mode).map(Source::Input)
    }

    fn results(&mut self, mut results: Vec<Varying<'_>>) -> Result<Outputs> {
        let is_vertex = is_rasterized(self.entry);
        if is_vertex || self.depth == Some(ConservativeDepth::Unchanged) {
            results.sort_by_key(Varying::order);
        }
        let mut outputs = Vec::with_capacity(results.len());
        for result in &results {
            self.check_type(result)?;
            let element = match *result.binding {
                Binding::Location { location, interpolation: kind, sampling, .. } if is_vertex => {
                    result
                        .element(&format!("LOC{location}"))
                        .with_interpolation(interpolation(kind, sampling))
                }
                Binding::Location { location, blend_src, .. } => {
                    result.element(&format!("SV_Target{}", blend_src.unwrap_or(location)))
                }
                Binding::BuiltIn(BuiltIn::Position { .. }) => result.element("SV_Position"),
                Binding::BuiltIn(BuiltIn::SampleMask) => result.element("SV_Coverage"),
                Binding::BuiltIn(BuiltIn::FragDepth) => result.element(match self.depth {
                    Some(ConservativeDepth::Unchanged) => continue,
                    Some(ConservativeDepth::GreaterEqual) => "SV_DepthGreaterEqual",
                    Some(ConservativeDepth::LessEqual) => "SV_DepthLessEqual",
                    None => "SV_Depth",
                }),
                // It is an operand of the dispatch.
                Binding::BuiltIn(BuiltIn::MeshTaskSize) => continue,
                // Direct3D's points are one pixel wide.
                Binding::BuiltIn(BuiltIn::PointSize) => continue,
                Binding::BuiltIn(BuiltIn::ClipDistances) => {
                    let has_cull =
                        results.iter().any(|it| it.built_in() == Some(BuiltIn::CullDistance));
                    self.distances("SV_ClipDistance", result, !has_cull, &mut outputs)?;
                    continue;
                }
                Binding::BuiltIn(BuiltIn::CullDistance) => {
                    self.distances("SV_CullDistance", result, false, &mut outputs)?;
                    continue;
                }
                Binding::BuiltIn(other) => {
                    return Err(unsupported("output", other));
                }
            };
            outputs.push((
                self.signatures.add_output(element).map_err(Error::emit)?,
                result.scalars.clone(),
            ));
        }
        Ok(outputs)
    }

    /// The outputs of a mesh's primitive, and which of its scalars select its vertices.
    fn primitives(&mut self, mut members: Vec<Varying<'_>>) -> Result<(Outputs, Range<usize>)> {
        members.sort_by_key(Varying::order);
        let (mut outputs, mut indices) = (Vec::new(), 0..0);
        for member in members {
            self.check_type(&member)?;
            let element = match *member.binding {
                Binding::Location { location, .. } => member.element(&format!("LOC{location}")),
                Binding::BuiltIn(BuiltIn::PrimitiveIndex) => member.element("SV_PrimitiveID"),
                Binding::BuiltIn(BuiltIn::CullPrimitive) => member.element("SV_CullPrimitive"),
                Binding::BuiltIn(BuiltIn::LineIndices | BuiltIn::TriangleIndices) => {
                    indices = member.scalars;
                    continue;
                }
                Binding::BuiltIn(other) => return Err(unsupported("output", other)),
            };
            let output = self.signatures.add_primitive_output(element).map_err(Error::emit)?;
            outputs.push((output, member.scalars));
        }
        Ok((outputs, indices))
    }

    /// HLSL gives each element of an array a row, and so DXC cannot place more than two distances. Any more
    /// go four to a row.
    fn distances(
        &mut self,
        name: &str,
        result: &Varying<'_>,
        has_both_rows: bool,
        outputs: &mut Outputs,
    ) -> Result<()> {
        let (component, scalars) = (component_type(result.scalar), result.scalars.clone());
        let mut add = |element| self.signatures.add_output(element).map_err(Error::emit);
        if has_both_rows && scalars.len() <= DISTANCE_ROWS {
            let array = add(Element::new(name, component, 1).with_rows(scalars.len() as u32))?;
            outputs.extend(scalars.zip(0u32..).map(|(at, row)| (array.row(row), at..at + 1)));
            return Ok(());
        }
        for (index, start) in scalars.clone().step_by(DISTANCES_PER_ROW).enumerate() {
            let part = start..scalars.end.min(start + DISTANCES_PER_ROW);
            outputs.push((
                add(Element::new(&format!("{name}{index}"), component, part.len() as u8))?,
                part,
            ));
        }
        Ok(())
    }
}

/// Names a built-in as WGSL does or, if WGSL lacks it, as naga's IR does.
fn unsupported(role: &str, built_in: BuiltIn) -> Error {
    let name = built_in.try_to_wgsl().map_or_else(|| format!("{built_in:?}"), str::to_owned);
    Error::unsupported(format_args!("the built-in {role} `{name}`"))
}
