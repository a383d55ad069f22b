//! WGSL entry points, and their two builds: ours, and naga's HLSL compiled by DXC as wgpu does it.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use dxil::ShaderModel;
use dxil::container::Container;
use dxil_naga::ErrorKind;
use dxil_naga::v31::naga::back::pipeline_constants::process_overrides;
use dxil_naga::v31::naga::back::{PipelineConstants, hlsl};
use dxil_naga::v31::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use dxil_naga::v31::naga::{
    AddressSpace, ArraySize, ImageClass, Module, ShaderStage, StorageAccess, TypeInner,
};
use dxil_naga::v31::{Options, compile, parse_wgsl};

use crate::dxc::IsolatedDxc;
use crate::inputs::Inputs;
use crate::suite::catch_panic;

macro_rules! vello {
    ($($name:ident),*) => {
        [$((concat!("vello/", stringify!($name)), vello_shaders::SHADERS.$name.wgsl.code.as_ref())),*]
    };
}

/// A parsed and validated WGSL file.
pub struct Source {
    pub text: String,
    pub module: Module,
    pub info: ModuleInfo,
}

/// One entry point of a file.
#[derive(Clone)]
pub struct Entry {
    /// The file's name and the entry point's.
    pub name: String,
    pub source: Rc<Source>,
    pub pipeline: hlsl::PipelineOptions,
    /// A 1 for each override that has no default.
    pub overrides: PipelineConstants,
    /// The fragment shader to trim a vertex shader's outputs to.
    pub fragment: Option<String>,
}

/// The entry points of every WGSL input, and of the crate `vello_shaders`.
///
/// Of the files from `--dir`, what naga refuses and what needs a feature that we lack is named and left out.
pub fn entries(inputs: &Inputs) -> Result<Vec<Entry>> {
    let files = inputs.files("wgsl")?;
    let vello = vello![
        backdrop,
        backdrop_dyn,
        bbox_clear,
        binning,
        clip_leaf,
        clip_reduce,
        coarse,
        draw_leaf,
        draw_reduce,
        fine_area,
        fine_msaa16,
        fine_msaa8,
        flatten,
        path_count,
        path_count_setup,
        path_tiling,
        path_tiling_setup,
        pathtag_reduce,
        pathtag_reduce2,
        pathtag_scan1,
        pathtag_scan_large,
        pathtag_scan_small,
        tile_alloc
    ];
    let mut texts = Vec::from(vello);
    for file in &files {
        texts.push((&file.name, file.text()?));
    }
    let mut entries = Vec::new();
    for (name, text) in texts {
        let is_foreign =
            !name.starts_with("testdata/") && !vello.iter().any(|&(own, _)| own == name);
        match Entry::all(name, text) {
            Ok(found) => entries
                .extend(found.into_iter().filter(|entry| !is_foreign || entry.is_supported())),
            Err(error) if is_foreign => eprintln!("left out {name}: {error}"),
            Err(error) => return Err(error.context(name.to_owned())),
        }
    }
    Ok(entries)
}

impl Entry {
    /// Every entry point of a file called `name`.
    pub fn all(name: &str, text: &str) -> Result<Vec<Self>> {
        let (module, info) = parse_wgsl(text)?;
        let unset = module.overrides.iter().filter(|(_, it)| it.init.is_none());
        let keys = unset.filter_map(|(_, it)| it.id.map(|id| id.to_string()).or(it.name.clone()));
        let overrides: PipelineConstants = keys.map(|key| (key, 1.0)).collect();
        let source = Rc::new(Source { text: text.to_owned(), module, info });
        let entries = source.module.entry_points.iter().map(|entry| Self {
            name: format!("{name}:{}", entry.name),
            source: source.clone(),
            pipeline: hlsl::PipelineOptions {
                entry_point: Some((entry.stage, entry.name.clone())),
                multisampled: false,
            },
            overrides: overrides.clone(),
            fragment: None,
        });
        Ok(entries.collect())
    }

    pub fn stage_and_name(&self) -> (ShaderStage, &str) {
        let (stage, name) = self.pipeline.entry_point.as_ref().expect("an entry has its name");
        (*stage, name)
    }

    fn is_supported(&self) -> bool {
        let refusal =
            self.compile(None, None).err().filter(|error| error.kind() == ErrorKind::Unsupported);
        refusal.inspect(|error| eprintln!("left out {}: {error}", self.name)).is_none()
    }

    /// Our build. With no `layout` it has the default bindings, and with no `model` the lowest that it allows.
    pub fn compile(
        &self,
        layout: Option<&hlsl::Options>,
        model: Option<ShaderModel>,
    ) -> Result<Vec<u8>, dxil_naga::Error> {
        self.compile_module(&self.source.module, &self.source.info, layout, model)
    }

    /// [`compile`](Self::compile), with the file parsed anew by the caller.
    pub fn compile_module(
        &self,
        module: &Module,
        info: &ModuleInfo,
        layout: Option<&hlsl::Options>,
        model: Option<ShaderModel>,
    ) -> Result<Vec<u8>, dxil_naga::Error> {
        let options = match layout {
            Some(layout) => Options::from_hlsl(layout, &self.pipeline),
            None => Options::new().with_entry_point(self.stage_and_name().1),
        };
        let mut options = options.with_shader_model(model).with_overrides(self.overrides.clone());
        if let Some(fragment) = &self.fragment {
            options = options.with_fragment_entry_point(module, fragment);
        }
        compile(module, info, &options)
    }

    /// The lowest shader model that it allows.
    pub fn lowest_model(&self) -> Result<ShaderModel> {
        Ok(Container::parse(&self.compile(None, None)?)?.program()?.shader_model())
    }

    /// DXC's build of naga's HLSL. Those two cannot compile all that we do; then the reason is printed.
    pub fn peer_build(
        &self,
        dxc: &IsolatedDxc,
        layout: &hlsl::Options,
        model: ShaderModel,
    ) -> Option<Vec<u8>> {
        let build = || -> Result<Vec<u8>> {
            let capabilities = hlsl::supported_capabilities() | Capabilities::CLIP_DISTANCES;
            Validator::new(ValidationFlags::all(), capabilities).validate(&self.source.module)?;
            let (text, args) = self.hlsl(layout, model)?;
            Ok(dxc.compile(&text, &args)?)
        };
        let report = |error: &anyhow::Error| {
            let reason = error.root_cause().to_string();
            eprintln!(
                "no HLSL build of {}: {}",
                self.name,
                reason
                    .lines()
                    .find(|line| line.contains("error"))
                    .or(reason.lines().next())
                    .unwrap_or_default()
            );
        };
        catch_panic(build).inspect_err(report).ok()
    }

    /// naga's HLSL, and the arguments that wgpu gives DXC with it.
    pub fn hlsl(
        &self,
        layout: &hlsl::Options,
        model: ShaderModel,
    ) -> Result<(String, Vec<String>)> {
        self.hlsl_of_module(&self.source.module, &self.source.info, layout, model)
    }

    /// [`hlsl`](Self::hlsl), with the file parsed anew by the caller.
    pub fn hlsl_of_module(
        &self,
        module: &Module,
        info: &ModuleInfo,
        layout: &hlsl::Options,
        model: ShaderModel,
    ) -> Result<(String, Vec<String>)> {
        use hlsl::ShaderModel as M;
        let models =
            [M::V6_0, M::V6_1, M::V6_2, M::V6_3, M::V6_4, M::V6_5, M::V6_6, M::V6_7, M::V6_8];
        let shader_model =
            *models.get(model.minor() as usize).context("DXC lacks the shader model")?;
        let layout = hlsl::Options { shader_model, ..layout.clone() };
        let fragment =
            self.fragment.as_ref().and_then(|name| hlsl::FragmentEntryPoint::new(module, name));
        let (stage, name) = self.stage_and_name();
        let (module, info) = process_overrides(module, info, Some((stage, name)), &self.overrides)?;
        let mut text = String::new();
        let written = hlsl::Writer::new(&mut text, &layout, &self.pipeline).write(
            &module,
            &info,
            fragment.as_ref(),
        )?;
        let Some(Ok(name)) = written.entry_point_names.first() else {
            bail!("naga wrote no entry point")
        };

        let target = format!("{}_{}", hlsl::shader_stage_to_hlsl_str(stage), shader_model.to_str());
        let mut args =
            vec!["-E", name, "-T", &target, "-HV", "2018", "-no-warnings", "-Ges", "-O3"];
        if model >= ShaderModel::V6_2 && ["half", "int16_t"].iter().any(|word| text.contains(word))
        {
            args.push("-enable-16bit-types");
        }
        let args = args.into_iter().map(str::to_owned).collect();
        Ok((text, args))
    }
}

/// Bindings like those of wgpu's pipeline layouts: each class counts its registers up in one space. Every
/// other buffer has a dynamic offset, and every optional register is there.
pub fn wgpu_layout(module: &Module) -> hlsl::Options {
    /// The size that a binding array without one is given.
    const ARRAY_SIZE: u32 = 5;
    let target = |space, register| hlsl::BindTarget { space, register, ..Default::default() };
    let take = |next: &mut u32, count: u32| target(0, std::mem::replace(next, *next + count));
    let (mut b, mut t, mut u) = (0, 0, 0);
    let mut layout = hlsl::Options {
        fake_missing_bindings: false,
        immediates_target: Some(take(&mut b, 1)),
        special_constants_binding: Some(take(&mut b, 1)),
        sampler_heap_target: hlsl::SamplerHeapBindTargets {
            standard_samplers: target(0, 0),
            comparison_samplers: target(0, 2048),
        },
        ..Default::default()
    };
    let mut samplers = 0;
    for (_, global) in module.global_variables.iter() {
        let Some(at) = global.binding else { continue };
        let (inner, size) = match module.types[global.ty].inner {
            TypeInner::BindingArray { base, size: ArraySize::Constant(size) } => {
                (&module.types[base].inner, Some(size.get()))
            }
            TypeInner::BindingArray { base, .. } => (&module.types[base].inner, Some(ARRAY_SIZE)),
            ref inner => (inner, None),
        };
        let next = match (global.space, inner) {
            (AddressSpace::Uniform, _) => &mut b,
            (AddressSpace::Storage { access }, _) if access.contains(StorageAccess::STORE) => {
                &mut u
            }
            (_, TypeInner::Image { class: ImageClass::Storage { .. }, .. }) => &mut u,
            (_, TypeInner::Sampler { .. }) => {
                let key = hlsl::SamplerIndexBufferKey { group: at.group };
                layout.sampler_buffer_binding_map.entry(key).or_insert_with(|| take(&mut t, 1));
                &mut samplers
            }
            _ => &mut t,
        };
        let mut own =
            hlsl::BindTarget { binding_array_size: size, ..take(next, size.unwrap_or(1)) };
        let is_dynamic = at.binding % 2 == 1 && size.is_none();
        own.restrict_indexing = is_dynamic && global.space == AddressSpace::Uniform;
        if is_dynamic && matches!(global.space, AddressSpace::Storage { .. }) {
            let new = || hlsl::OffsetsBindTarget {
                space: 0,
                register: take(&mut b, 1).register,
                size: 0,
            };
            let offsets =
                layout.dynamic_storage_buffer_offsets_targets.entry(at.group).or_insert_with(new);
            own.dynamic_storage_buffer_offsets_index = Some(offsets.size);
            offsets.size += 1;
        }
        layout.binding_map.insert(at, own);
    }
    layout
}
