//! Turns DXIL into SPIR-V, and notes the registers and vertex inputs that it declares.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use dxil_spirv::binding::{
    Bindless, CbvVulkanBinding, D3dBinding, D3dVertexInput, ResourceKind, SrvVulkanBinding,
    UavVulkanBinding, VulkanBinding, VulkanDescriptorType, VulkanVertexInput,
};
use dxil_spirv::options::ConverterOption;
use dxil_spirv::{Converter, ParsedBlob};
use protocol::job::{Class, Job, Register, b};

/// Registers that a shader declares as one resource or one array.
#[derive(Clone, Copy)]
pub struct Range {
    pub first: Register,
    /// `u32::MAX` if unbounded.
    pub count: u32,
    pub kind: ResourceKind,
    /// Whether this stands for the counters of those registers, rather than their contents.
    pub counters: bool,
}

/// What the shaders of one pipeline declare.
#[derive(Default)]
pub struct Interface {
    /// A range's index is its Vulkan binding, in set 0.
    pub ranges: Vec<Range>,
    /// An input's row is its Vulkan location.
    pub vertex_inputs: Vec<D3dVertexInput>,
    /// The words of all root constants, one register's after another's.
    pub push_constants: Vec<u32>,
    /// Where each register's words start among those.
    root_constants: Vec<(Register, u32)>,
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

    fn declare(&self, class: Class, d3d: &D3dBinding, counters: bool) -> VulkanBinding {
        let first = Register { class, index: d3d.register_index, space: d3d.register_space };
        let binding = self.with(|interface| {
            interface.ranges.push(Range { first, count: d3d.range_size, kind: d3d.kind, counters });
            interface.ranges.len() as u32 - 1
        });
        let descriptor_type = match d3d.kind {
            _ if counters => VulkanDescriptorType::TexelBuffer,
            ResourceKind::RawBuffer | ResourceKind::StructuredBuffer => VulkanDescriptorType::Ssbo,
            _ => VulkanDescriptorType::Identity,
        };
        VulkanBinding { binding, descriptor_type, ..UNUSED }
    }

    fn listen_to(&self, converter: &mut Converter) {
        let this = self.clone();
        converter.set_cbv_remapper(move |d3d| {
            let register = b(d3d.register_index).in_space(d3d.register_space);
            let root =
                this.with(|it| it.root_constants.iter().copied().find(|it| it.0 == register));
            Some(match root {
                Some((_, offset_in_words)) => CbvVulkanBinding::PushConstant { offset_in_words },
                None => CbvVulkanBinding::Uniform(this.declare(Class::Constant, d3d, false)),
            })
        });
        let this = self.clone();
        converter.set_srv_remapper(move |d3d| {
            let buffer_binding = this.declare(Class::ReadOnly, d3d, false);
            Some(SrvVulkanBinding { buffer_binding, offset_binding: UNUSED })
        });
        let this = self.clone();
        converter.set_uav_remapper(move |d3d| {
            let declare = |counters| this.declare(Class::ReadWrite, &d3d.binding, counters);
            Some(UavVulkanBinding {
                buffer_binding: declare(false),
                counter_binding: if d3d.has_counter { declare(true) } else { UNUSED },
                offset_binding: UNUSED,
            })
        });
        let this = self.clone();
        converter.set_sampler_remapper(move |d3d| Some(this.declare(Class::Sampler, d3d, false)));
        let this = self.clone();
        converter.set_vertex_input_remapper(move |d3d| {
            this.with(|interface| interface.vertex_inputs.push(d3d.clone()));
            Some(VulkanVertexInput { location: d3d.start_row })
        });
    }
}

impl Interface {
    pub fn new(job: &Job) -> Self {
        let mut this = Self::default();
        for constants in &job.root_constants {
            this.root_constants.push((constants.register, this.push_constants.len() as u32));
            this.push_constants.extend(&constants.words);
        }
        this
    }

    /// Translates one more shader of the pipeline.
    pub fn translate(&mut self, container: &[u8], dual_source: bool) -> Result<Vec<u32>> {
        let blob = ParsedBlob::parse(container).context("dxil-spirv cannot read the shader")?;
        let mut converter = Converter::new(&blob)?;
        for option in [
            ConverterOption::DualSourceBlending { enabled: dual_source },
            ConverterOption::ScalarBlockLayout {
                supported: true,
                supports_per_component_robustness: true,
            },
            ConverterOption::ShaderDemoteToHelper { supported: true },
            ConverterOption::SsboAlignment { alignment: 1 },
            ConverterOption::StorageInputOutput16Bit { supported: true },
            ConverterOption::TypedUavReadWithoutFormat { supported: true },
        ] {
            converter.add_option(&option)?;
        }
        converter.set_root_constant_word_count(self.push_constants.len() as u32);
        let recorder = Recorder(Arc::new(Mutex::new(std::mem::take(self))));
        recorder.listen_to(&mut converter);
        converter.run().context("dxil-spirv cannot translate the shader")?;
        *self = recorder.with(std::mem::take);
        Ok(converter.compiled_spirv()?)
    }
}
