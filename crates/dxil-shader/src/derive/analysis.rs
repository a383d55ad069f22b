//! The flags, shader model and stages that each function needs, and the flags of the whole module.
//!
//! This follows `CollectShaderFlagsForModule` and `ComputeShaderCompatInfo` in DXC's `DxilModule.cpp`.

use dxil_core::{
    DxilVersion, Escaped, ResourceClass, ResourceKind, SemanticKind, ShaderKind as K, ShaderModel,
    StateObjectFlags, ValidatorVersion,
};
use dxil_interface::{Error, Result};
use dxil_ir::{Context, Function, HandleMap, Inst};
use dxil_ops::{LowPrecision, Stages};
use dxil_resources::UavFlags;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::scan::{Scan, Scanner};
use crate::{Entry, Shader, ShaderFlags as F, Stage, Subobject, SubobjectData};

/// The UAV slots that every device has.
const BASIC_UAV_SLOTS: u32 = 8;

/// The shader model that any of some flags asks for, latest first.
const MODELS: [(F, ShaderModel); 6] = [
    (F::SAMPLE_CMP_GRADIENT_OR_BIAS.union(F::EXTENDED_COMMAND_INFO), ShaderModel::V6_8),
    (F::ADVANCED_TEXTURE_OPS.union(F::WRITEABLE_MSAA_TEXTURES), ShaderModel::V6_7),
    (
        F::ATOMIC_INT64_ON_TYPED_RESOURCE
            .union(F::ATOMIC_INT64_ON_GROUP_SHARED)
            .union(F::ATOMIC_INT64_ON_HEAP_RESOURCE)
            .union(F::RESOURCE_DESCRIPTOR_HEAP_INDEXING)
            .union(F::SAMPLER_DESCRIPTOR_HEAP_INDEXING),
        ShaderModel::V6_6,
    ),
    (F::RAYTRACING_TIER_1_1.union(F::SAMPLER_FEEDBACK), ShaderModel::V6_5),
    (F::SHADING_RATE, ShaderModel::V6_4),
    (F::VIEW_ID.union(F::BARYCENTRICS), ShaderModel::V6_1),
];

/// What a function asks of the shader that it runs in. From validator 1.8, that includes its callees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needs {
    /// Its flags, with `USES_DERIVATIVES` and `REQUIRES_GROUP`.
    pub flags: F,
    /// The lowest shader model that it runs on.
    pub model: ShaderModel,
    /// The stages that it can run in. For an entry point that is its own, or none.
    pub stages: Stages,
}

impl Needs {
    fn with(self, other: Self) -> Self {
        Self {
            flags: self.flags | other.flags,
            model: self.model.max(other.model),
            stages: self.stages & other.stages,
        }
    }
}

/// The result of one pass over a shader's code.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The position of each function with a body in `scans` and `needs`.
    positions: HandleMap<Function, Option<usize>>,
    scans: Vec<Scan>,
    needs: Vec<Needs>,
    flags: F,
    atomic64: HashSet<u32>,
}

impl Analysis {
    /// Walks every function. Of the shader's stated flags, it reads only those that no option stands for.
    pub fn new(cx: &Context, shader: &Shader) -> Self {
        let mut scanner = Scanner::new(cx, shader);
        let mut positions = HandleMap::new();
        let mut scans = Vec::with_capacity(shader.module.bodies().count());
        for (function, body) in shader.module.bodies() {
            positions[function] = Some(scans.len());
            scans.push(scanner.scan(function, body));
        }
        let mut entries = vec![None; scans.len()];
        for entry in shader.entries() {
            if let Some(position) = entry.function.and_then(|function| positions[function]) {
                entries[position] = Some(entry);
            }
        }

        // Start from what each function needs itself, and add its callees and then its stage.
        let rules = Rules::new(shader);
        let own = scans.iter().zip(&entries).map(|(scan, &entry)| rules.own_needs(scan, entry));
        let atomic64 = scanner.atomic64;
        let mut analysis =
            Self { needs: own.collect(), positions, scans, flags: F::empty(), atomic64 };
        if rules.since(ValidatorVersion::V1_8) && analysis.scans.len() > 1 {
            analysis.add_callees();
        }
        for (needs, entry) in analysis.needs.iter_mut().zip(entries) {
            rules.add_stage_needs(needs, entry);
        }
        analysis.flags = rules.module_flags(analysis.needs.iter().map(|it| it.flags).collect());
        if analysis.flags.is_empty() && rules.needs_a_flag_to_alias(&analysis.scans) {
            analysis.flags = F::DISABLE_MATH_REFACTORING;
        }
        analysis
    }

    /// The flags of the module.
    pub fn flags(&self) -> F {
        self.flags
    }

    /// What a function needs, or `None` if it has no body.
    pub fn needs(&self, function: Function) -> Option<Needs> {
        self.positions[function].map(|position| self.needs[position])
    }

    /// The functions that a function calls, other than ops, each once.
    pub fn callees(&self, function: Function) -> &[Function] {
        self.scan(function).map_or(&[], |scan| &scan.callees)
    }

    /// Each instruction that gives a resource other registers or properties than its record does.
    pub fn mismatched_handles<'a>(
        &'a self,
        cx: &'a Context,
        shader: &'a Shader,
    ) -> impl Iterator<Item = (Function, Inst, dxil_resources::Error)> {
        shader.module.bodies().zip(&self.scans).flat_map(move |((function, body), scan)| {
            scan.handles.iter().filter_map(move |&inst| {
                let checked = shader.resources.check_handle(cx, &shader.module, body, inst);
                Some((function, inst, checked.err()?))
            })
        })
    }

    /// Checks that there are no [`mismatched_handles`](Self::mismatched_handles).
    ///
    /// # Errors
    ///
    /// The first of them.
    pub fn check_handles(&self, cx: &Context, shader: &Shader) -> Result<()> {
        let Some((function, _, error)) = self.mismatched_handles(cx, shader).next() else {
            return Ok(());
        };
        let name = Escaped(shader.module[function].name());
        Err(Error::from(error).within(format_args!("function `{name}`")))
    }

    /// Whether DXC sees a 64-bit atomic act on the UAV with this id.
    pub(crate) fn is_atomic64_target(&self, uav: u32) -> bool {
        self.atomic64.contains(&uav)
    }

    pub(super) fn scan(&self, function: Function) -> Option<&Scan> {
        self.positions[function].map(|position| &self.scans[position])
    }

    /// The functions that `roots` call, directly or not, and the roots themselves.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = Function>) -> Vec<Function> {
        let mut seen = HashSet::new();
        let mut reached = Vec::from_iter(roots.into_iter().filter(|&root| seen.insert(root)));
        let mut next = 0;
        while let Some(&function) = reached.get(next) {
            reached.extend(self.callees(function).iter().filter(|&&callee| seen.insert(callee)));
            next += 1;
        }
        reached
    }

    /// Propagates needs from callees to callers with a worklist. They only grow, in a bounded number of steps,
    /// so this takes linear time even with recursion.
    fn add_callees(&mut self) {
        let mut callers = vec![SmallVec::<[usize; 2]>::new(); self.scans.len()];
        for (caller, scan) in self.scans.iter().enumerate() {
            for callee in scan.callees.iter().filter_map(|&callee| self.positions[callee]) {
                callers[callee].push(caller);
            }
        }
        let mut worklist: Vec<_> = (0..callers.len()).collect();
        while let Some(callee) = worklist.pop() {
            for &caller in &callers[callee] {
                let both = self.needs[caller].with(self.needs[callee]);
                if std::mem::replace(&mut self.needs[caller], both) != both {
                    worklist.push(caller);
                }
            }
        }
    }
}

/// How the shader's validator turns what the code shows into flags. Each version's bugs are reproduced,
/// since that version refuses any other flags.
struct Rules<'a> {
    shader: &'a Shader,
    /// The flags that every function has.
    always: F,
    /// Those that none has.
    never: F,
}

impl<'a> Rules<'a> {
    fn new(shader: &'a Shader) -> Self {
        let before = |version| !shader.validator_version.at_least(version);
        let options = shader.options;
        let mut always = F::DISABLE_OPTIMIZATIONS.only_if(options.disable_optimizations)
            | F::ALL_RESOURCES_BOUND.only_if(options.all_resources_bound)
            | F::NATIVE_LOW_PRECISION.only_if(shader.low_precision() == LowPrecision::Native);
        let may_alias = options.resources_may_alias || shader.dxil_version < DxilVersion::V1_7;
        let mut never = F::RESOURCES_MAY_NOT_ALIAS.only_if(may_alias)
            | F::BARYCENTRICS.only_if(before(ValidatorVersion::V1_6))
            | F::SAMPLER_FEEDBACK.only_if(before(ValidatorVersion::V1_9));
        if before(ValidatorVersion::V1_8) {
            let uavs = shader.resources.of_class(ResourceClass::UAV);
            let has_msaa = uavs.iter().any(|uav| uav.info().is_multisample());
            let has_tier_1_1 =
                !before(ValidatorVersion::V1_5) && shader.subobjects.iter().any(needs_tier_1_1);
            always |= F::RESOURCES_MAY_NOT_ALIAS.only_if(!uavs.is_empty())
                | F::WRITEABLE_MSAA_TEXTURES.only_if(has_msaa)
                | F::RAYTRACING_TIER_1_1.only_if(has_tier_1_1);
            never |= F::USES_DERIVATIVES
                | F::REQUIRES_GROUP
                | F::DERIVATIVES_IN_MESH_AND_AMP_SHADERS.only_if(!is_mesh_pipeline(shader.kind()));
        }
        Self { shader, always, never }
    }

    fn since(&self, version: ValidatorVersion) -> bool {
        self.shader.validator_version.at_least(version)
    }

    /// With no flags at all, DXC's validator would ask for `RESOURCES_MAY_NOT_ALIAS`.
    fn needs_a_flag_to_alias(&self, scans: &[Scan]) -> bool {
        let flags = scans.iter().fold(self.always, |flags, scan| flags | scan.flags);
        self.shader.dxil_version >= DxilVersion::V1_7 && flags.contains(F::RESOURCES_MAY_NOT_ALIAS)
    }

    fn own_needs(&self, scan: &Scan, entry: Option<&Entry>) -> Needs {
        let mut flags = scan.flags | self.always;
        if let Some(entry) = entry {
            flags |= self.signature_flags(entry) | mesh_derivatives(entry.kind(), flags);
        }
        Needs { flags: flags - self.never, model: scan.model, stages: scan.stages }
    }

    fn signature_flags(&self, entry: &Entry) -> F {
        let stage = entry.kind();
        let is_tessellation = matches!(stage, K::HULL | K::DOMAIN);
        let reads_index =
            stage == K::GEOMETRY || (is_tessellation && self.since(ValidatorVersion::V1_4));
        let writes_index = stage == K::VERTEX || is_tessellation;
        let inputs = entry.signatures.input().elements().iter().map(|it| (it.kind, true));
        let outputs = entry.signatures.output().elements().iter().map(|it| (it.kind, false));
        let flag = |(kind, is_input)| match kind {
            SemanticKind::VIEWPORT_ARRAY_INDEX | SemanticKind::RENDER_TARGET_ARRAY_INDEX => {
                let needs_flag = if is_input { reads_index } else { writes_index };
                F::VIEWPORT_AND_RT_ARRAY_INDEX.only_if(needs_flag)
            }
            SemanticKind::SHADING_RATE => F::SHADING_RATE,
            SemanticKind::BARYCENTRICS if is_input => F::BARYCENTRICS,
            SemanticKind::STENCIL_REF if !is_input && stage == K::PIXEL => F::STENCIL_REF,
            _ => F::empty(),
        };
        inputs.chain(outputs).map(flag).collect()
    }

    /// Adds what the stage and the flags imply, once a function's callees are counted.
    fn add_stage_needs(&self, needs: &mut Needs, entry: Option<&Entry>) {
        let kind = entry.map_or(K::LIBRARY, Entry::kind);
        needs.stages = needs.stages
            & match kind {
                K::LIBRARY if self.since(ValidatorVersion::V1_8) => Stages::ALL,
                K::LIBRARY if self.since(ValidatorVersion::V1_5) => {
                    Stages::ALL - Stages::of(&[K::NODE])
                }
                K::LIBRARY => Stages::ALL - Stages::of(&[K::MESH, K::AMPLIFICATION, K::NODE]),
                _ => Stages::of(&[kind]),
            };

        let mut flags = needs.flags;
        if flags.contains(F::LOW_PRECISION | F::NATIVE_LOW_PRECISION) {
            needs.model = needs.model.max(ShaderModel::V6_2);
        }
        if self.since(ValidatorVersion::V1_8) {
            needs.flags |= mesh_derivatives(kind, flags);
            if let Some(entry) = entry {
                needs.model = needs.model.max(stage_model(&entry.stage, flags));
            }
        } else {
            flags &= F::VIEW_ID | F::BARYCENTRICS;
        }
        if let Some(&(_, model)) = MODELS.iter().find(|(any, _)| flags.intersects(*any)) {
            needs.model = needs.model.max(model);
        }
    }

    /// `flags` are those of all functions.
    fn module_flags(&self, flags: F) -> F {
        let shader = self.shader;
        let kind = shader.kind();
        let uavs = shader.resources.of_class(ResourceClass::UAV);
        let counts = uavs.iter().map(|uav| uav.binding().count().unwrap_or(u32::MAX));
        let slots = counts.fold(0, u32::saturating_add);
        let is_many = match self.since(ValidatorVersion::V1_6) {
            true => slots > BASIC_UAV_SLOTS,
            false => uavs.len() > BASIC_UAV_SLOTS as usize,
        };
        let is_uav_optional = match self.since(ValidatorVersion::V1_8) {
            true => matches!(kind, K::VERTEX | K::HULL | K::DOMAIN | K::GEOMETRY),
            false => !matches!(kind, K::COMPUTE | K::PIXEL),
        };
        let has_rov =
            uavs.iter().any(|uav| uav.info().uav_flags().contains(UavFlags::RASTERIZER_ORDERED));
        let has_raw = shader.resources.iter().any(|resource| {
            matches!(
                resource.info().kind(),
                ResourceKind::RAW_BUFFER | ResourceKind::STRUCTURED_BUFFER
            )
        });
        let is_early = shader.sole_entry().is_some_and(
            |entry| matches!(&entry.stage, Stage::Pixel(pixel) if pixel.early_depth_stencil),
        );
        let kept = F::DISABLE_MATH_REFACTORING | F::LEVEL_9_COMPARISON_FILTERING;
        let unknown = shader.flags - F::all();

        (flags - F::USES_DERIVATIVES - F::REQUIRES_GROUP)
            | mesh_derivatives(kind, flags)
            | F::UAVS_64.only_if(is_many)
            | F::UAVS_AT_EVERY_STAGE.only_if(slots > 0 && is_uav_optional)
            | F::ROVS.only_if(has_rov)
            | F::RAW_AND_STRUCTURED_BUFFERS.only_if(has_raw)
            | F::EARLY_DEPTH_STENCIL.only_if(is_early)
            | (shader.flags & kept)
            | unknown
    }
}

fn is_mesh_pipeline(kind: K) -> bool {
    matches!(kind, K::MESH | K::AMPLIFICATION)
}

fn mesh_derivatives(kind: K, flags: F) -> F {
    F::DERIVATIVES_IN_MESH_AND_AMP_SHADERS
        .only_if(is_mesh_pipeline(kind) && flags.contains(F::USES_DERIVATIVES))
}

/// The lowest shader model that has a stage with these properties and flags.
fn stage_model(stage: &Stage, flags: F) -> ShaderModel {
    let kind = stage.kind();
    let wave_size = stage.wave_size().filter(|size| size.min != 0);
    let has_group = kind == K::COMPUTE || is_mesh_pipeline(kind);
    if kind == K::NODE || wave_size.is_some_and(|size| size.max != 0) {
        ShaderModel::V6_8
    } else if wave_size.is_some() || (has_group && flags.contains(F::USES_DERIVATIVES)) {
        ShaderModel::V6_6
    } else if is_mesh_pipeline(kind) {
        ShaderModel::V6_5
    } else if kind.is_ray_tracing() {
        ShaderModel::V6_3
    } else {
        ShaderModel::V6_0
    }
}

fn needs_tier_1_1(subobject: &Subobject) -> bool {
    match subobject.data {
        SubobjectData::PipelineConfig1 { .. } => true,
        SubobjectData::StateObjectConfig(flags) => {
            flags.contains(StateObjectFlags::ALLOW_STATE_OBJECT_ADDITIONS)
        }
        _ => false,
    }
}
