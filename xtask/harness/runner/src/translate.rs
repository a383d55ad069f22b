//! Turns DXIL into SPIR-V, and notes the registers and vertex inputs that it declares.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use dxil_spirv::binding::{
    Bindless, CbvVulkanBinding, D3dBinding, D3dShaderStageIo, D3dVertexInput, ResourceKind,
    SrvVulkanBinding, UavVulkanBinding, VulkanBinding, VulkanDescriptorType, VulkanShaderStageIo,
    VulkanShaderStageIoFlags, VulkanVertexInput,
};
use dxil_spirv::options::ConverterOption;
use dxil_spirv::{Converter, ParsedBlob, ShaderStage};
use protocol::job::{Class, Descriptor, Job, Kind, Register, Resource, Shape, b, values};

use crate::spirv;

/// The locations that each output of a mesh shader gets, since dxil-spirv does not tell its rows.
const MESH_OUTPUT_ROWS: u32 = 4;

/// What the shaders of one pipeline declare.
#[derive(Default)]
pub struct Interface {
    /// Those of DXIL are all in set 0.
    pub descriptors: Vec<Descriptor>,
    /// An input's row is its Vulkan location. `None` for SPIR-V, whose locations are the attributes' indices.
    pub vertex_inputs: Option<Vec<D3dVertexInput>>,
    /// The words of all root constants, one register's after another's.
    pub push_constants: Vec<u32>,
    /// Where each register's words start among those.
    root_constants: Vec<(Register, u32)>,
    /// The semantic of each output of a mesh shader. Direct3D links that stage by semantic, not by row.
    mesh_outputs: Vec<(String, u32)>,
    per_primitive_locations: Vec<u32>,
    /// The first location of the hull shader's patch constants.
    patch_location: Option<u32>,
}

fn kind(kind: ResourceKind) -> Option<Kind> {
    use ResourceKind as K;
    Some(match kind {
        K::ConstantBuffer | K::RawBuffer | K::StructuredBuffer => Kind::Buffer,
        K::TypedBuffer => Kind::TypedBuffer,
        K::Texture1D => Kind::Texture(Shape::D1),
        K::Texture1DArray => Kind::Texture(Shape::D1Array),
        K::Texture2D | K::Texture2DMs => Kind::Texture(Shape::D2),
        K::Texture2DArray | K::Texture2DMsArray => Kind::Texture(Shape::D2Array),
        K::Texture3D => Kind::Texture(Shape::D3),
        K::TextureCube => Kind::Texture(Shape::Cube),
        K::TextureCubeArray => Kind::Texture(Shape::CubeArray),
        K::Sampler => Kind::Sampler,
        K::RtAccelerationStructure => Kind::Scene,
        _ => return None,
    })
}

/// The interface, as dxil-spirv's callbacks share it.
#[derive(Clone)]
struct Recorder(Arc<Mutex<Interface>>);

const UNUSED: VulkanBinding = VulkanBinding {
    set: 0,
    binding: 0,
    root_constant_index: 0,
    bindless: Bindless { heap_root_offset: 0, use_heap: false },
    descriptor_type: VulkanDescriptorType::Identity,
};

impl Recorder {
    fn with<T>(&self, edit: impl FnOnce(&mut Interface) -> T) -> T {
        edit(&mut self.0.lock().expect("no callback panics"))
    }

    fn declare(&self, class: Class, d3d: &D3dBinding, kind: Kind) -> VulkanBinding {
        let first = Register { class, index: d3d.register_index, space: d3d.register_space };
        let (count, mut vulkan) = (d3d.range_size, UNUSED);
        self.with(|it| {
            vulkan.binding = it.descriptors.len() as u32;
            it.descriptors.push(Descriptor { set: 0, binding: vulkan.binding, first, count, kind });
            match kind {
                Kind::Counter => vulkan.descriptor_type = VulkanDescriptorType::TexelBuffer,
                Kind::Buffer if class != Class::Constant => {
                    vulkan.descriptor_type = VulkanDescriptorType::Ssbo
                }
                // dxil-spirv takes an array of these only from a heap, at an offset that a push constant gives.
                Kind::Scene if count > 1 => {
                    vulkan.bindless.use_heap = true;
                    vulkan.root_constant_index = it.push_constants.len().saturating_sub(1) as u32;
                }
                _ => {}
            }
        });
        vulkan
    }

    /// Gives each output of a mesh shader whole locations.
    fn link_mesh_outputs(&self, converter: &mut Converter) {
        let this = self.clone();
        converter.set_stage_output_remapper(move |d3d| {
            this.with(|it| {
                it.mesh_outputs.push((d3d.semantic.clone(), d3d.semantic_index));
                it.mesh_output(d3d)
            })
        });
    }

    fn link_mesh_inputs(&self, converter: &mut Converter) {
        let this = self.clone();
        converter.set_stage_input_remapper(move |d3d| this.with(|it| it.mesh_output(d3d)));
    }

    fn listen_to(&self, converter: &mut Converter) {
        let this = self.clone();
        converter.set_cbv_remapper(move |d3d| {
            let register = b(d3d.register_index).in_space(d3d.register_space);
            let root =
                this.with(|it| it.root_constants.iter().copied().find(|it| it.0 == register));
            Some(match root {
                Some((_, offset_in_words)) => CbvVulkanBinding::PushConstant { offset_in_words },
                None => CbvVulkanBinding::Uniform(this.declare(Class::Constant, d3d, Kind::Buffer)),
            })
        });
        let this = self.clone();
        converter.set_srv_remapper(move |d3d| {
            let buffer_binding = this.declare(Class::ReadOnly, d3d, kind(d3d.kind)?);
            Some(SrvVulkanBinding { buffer_binding, offset_binding: UNUSED })
        });
        let this = self.clone();
        converter.set_uav_remapper(move |d3d| {
            let declare = |kind| this.declare(Class::ReadWrite, &d3d.binding, kind);
            Some(UavVulkanBinding {
                buffer_binding: declare(kind(d3d.binding.kind)?),
                counter_binding: if d3d.has_counter { declare(Kind::Counter) } else { UNUSED },
                offset_binding: UNUSED,
            })
        });
        let this = self.clone();
        converter.set_sampler_remapper(move |d3d| {
            Some(this.declare(Class::Sampler, d3d, Kind::Sampler))
        });
        let this = self.clone();
        converter.set_vertex_input_remapper(move |d3d| {
            this.with(|interface| {
                interface.vertex_inputs.get_or_insert_default().push(d3d.clone())
            });
            Some(VulkanVertexInput { location: d3d.start_row })
        });
    }
}

impl Interface {
    pub fn new(job: &Job) -> Self {
        let mut this = Self { descriptors: job.vulkan.descriptors.clone(), ..Self::default() };
        for constants in &job.root_constants {
            this.root_constants.push((constants.register, this.push_constants.len() as u32));
            this.push_constants.extend(&constants.words);
        }
        if job.bindings.iter().any(|binding| matches!(binding.resource, Resource::Scene(_))) {
            // The offset into a heap of acceleration structures.
            this.push_constants.push(0);
        }
        this
    }

    fn mesh_output(&self, d3d: &D3dShaderStageIo) -> Option<VulkanShaderStageIo> {
        let is_it = |(name, index): &(String, u32)| {
            name.eq_ignore_ascii_case(&d3d.semantic) && *index == d3d.semantic_index
        };
        let location = self.mesh_outputs.iter().position(is_it)? as u32 * MESH_OUTPUT_ROWS;
        let flags = match self.per_primitive_locations.contains(&location) {
            true => VulkanShaderStageIoFlags::PerPrimitive,
            false => VulkanShaderStageIoFlags::None,
        };
        Some(VulkanShaderStageIo { location, component: 0, flags })
    }

    /// Translates one more shader of the pipeline.
    pub fn translate(&mut self, container: &[u8], dual_source: bool) -> Result<Vec<u32>> {
        if container.starts_with(&protocol::spirv::MAGIC.to_le_bytes()) {
            return Ok(values(container));
        }
        self.vertex_inputs.get_or_insert_default();
        let blob = ParsedBlob::parse(container).context("dxil-spirv cannot read the shader")?;
        let mut converter = Converter::new(&blob)?;
        for option in [
            ConverterOption::DualSourceBlending { enabled: dual_source },
            ConverterOption::ScalarBlockLayout {
                supported: true,
                supports_per_component_robustness: true,
            },
            ConverterOption::ShaderDemoteToHelper { supported: true },
            ConverterOption::ShaderRayTracingPrimitiveCulling { supported: true },
            ConverterOption::SsboAlignment { alignment: 1 },
            ConverterOption::StorageInputOutput16Bit { supported: true },
            ConverterOption::TypedUavReadWithoutFormat { supported: true },
        ] {
            converter.add_option(&option)?;
        }
        converter.set_root_constant_word_count(self.push_constants.len() as u32);
        let (stage, follows_mesh) = (blob.shader_stage(), !self.mesh_outputs.is_empty());
        if let (ShaderStage::Domain, Some(location)) = (stage, self.patch_location) {
            converter.set_patch_location_offset(location);
        }
        let recorder = Recorder(Arc::new(Mutex::new(std::mem::take(self))));
        recorder.listen_to(&mut converter);
        match stage {
            ShaderStage::Mesh => recorder.link_mesh_outputs(&mut converter),
            ShaderStage::Pixel if follows_mesh => recorder.link_mesh_inputs(&mut converter),
            _ => {}
        }
        converter.run().context("dxil-spirv cannot translate the shader")?;
        *self = recorder.with(std::mem::take);
        let code = converter.compiled_spirv()?;
        match stage {
            ShaderStage::Mesh => {
                self.per_primitive_locations = spirv::per_primitive_locations(&code)
            }
            ShaderStage::Hull => self.patch_location = Some(converter.patch_location_offset()?),
            _ => {}
        }
        Ok(code)
    }
}
