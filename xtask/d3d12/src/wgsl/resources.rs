//! Makes the resources that a case describes. As on lavapipe, a buffer with an odd `@binding` has a dynamic offset.

use std::num::NonZeroU32;

use anyhow::{Context, Result, bail, ensure};
use cases::{Case, FILLER, Results, choose};
use dxil_naga::v31::naga::{AddressSpace, ArraySize, Module, TypeInner};
use dxil_wgpu::{PipelineLayout, Stage};
use wgpu::{BindingType, BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use crate::bindings::{Bindings, Resource};
use crate::gpu::{Gpu, Shape, depth_attachment};

const DYNAMIC_OFFSET: u32 = 512;
/// The size of a binding array that has none, as on lavapipe.
const ARRAY_SIZE: NonZeroU32 = NonZeroU32::new(5).unwrap();

/// What a shader may write, by the case's name for it.
#[derive(Default)]
pub(super) struct Outputs {
    /// Each with the offset and the size of its contents.
    buffers: Vec<(String, wgpu::Buffer, usize, usize)>,
    pub(super) textures: Vec<(String, wgpu::Texture)>,
}

impl Outputs {
    pub(super) fn read(&self, gpu: &Gpu) -> Result<Results> {
        let mut results = Results::new();
        for &(ref name, ref buffer, offset, size) in &self.buffers {
            let bytes = gpu.read_buffer(buffer)?;
            ensure!(
                bytes[..offset].iter().all(|&it| it == FILLER),
                "`{name}` is written before its offset"
            );
            results.insert(name.clone(), bytes[offset..][..size].to_vec());
        }
        for (name, texture) in &self.textures {
            results.insert(name.clone(), gpu.read_texture(texture)?);
        }
        Ok(results)
    }
}

pub(super) fn format(words: &[&str]) -> Option<TextureFormat> {
    use TextureFormat::*;
    let floats = [R32Float, Rg32Float, Rgba32Float, Rgba16Float];
    let integers = [R32Sint, R32Uint, R64Uint, Rg32Sint, Rg32Uint, Rgba32Sint, Rgba32Uint];
    let bytes = [Rgba8Unorm, Rgba8Snorm, Rgba8Sint, Rgba8Uint];
    let depth = words.contains(&"D32Float").then_some(Depth32Float);
    depth.or(choose(words, &[&floats[..], &integers, &bytes].concat()))
}

pub(super) fn comparison(words: &[&str]) -> Option<wgpu::CompareFunction> {
    use wgpu::CompareFunction::*;
    choose(words, &[Less, LessEqual, Equal, GreaterEqual, Greater, Always])
}

/// The layout that the shaders imply, once every array has a size.
fn derived_layout(case: &Case<'_>) -> Result<PipelineLayout> {
    let mut module: Module = case.module().clone();
    for (handle, ty) in case.module().types.iter() {
        if let TypeInner::BindingArray { base, size: ArraySize::Dynamic } = ty.inner {
            let inner = TypeInner::BindingArray { base, size: ArraySize::Constant(ARRAY_SIZE) };
            // The name keeps it apart from an equal type.
            let name = Some(format!("{handle:?}"));
            module.types.replace(handle, dxil_naga::v31::naga::Type { name, inner });
        }
    }
    let stage = |index| Stage::new(&module, &case.entries[0].source.info, index);
    Ok(PipelineLayout::derive(&Vec::from_iter((0..case.entries.len()).map(stage)))?)
}

pub(super) fn create(gpu: &Gpu, case: &Case<'_>) -> Result<(Bindings, Outputs)> {
    let (layout, mut bindings, mut outputs) =
        (derived_layout(case)?, Bindings::default(), Outputs::default());
    for (_, global) in case.module().global_variables.iter() {
        let name = global.name.as_deref().unwrap_or_default();
        if global.space == AddressSpace::Immediate {
            bindings.immediates = case.input(name)?.unwrap_or_default();
            let size = bindings.immediates.len().max(layout.immediate_size() as usize);
            bindings.immediates.resize(size.next_multiple_of(4), FILLER);
        }
        let Some(at) = global.binding else { continue };
        let Some(&(mut entry)) = layout.entry(at.group, at.binding) else { continue };
        let names = match entry.count {
            Some(count) => (0..count.get()).map(|index| format!("{name}[{index}]")).collect(),
            None => vec![name.to_owned()],
        };
        let resource = match &mut entry.ty {
            BindingType::Buffer { ty, has_dynamic_offset, min_binding_size } => {
                // wgpu allows no dynamic offset in a group that has an array.
                let has_arrays =
                    layout.bind_groups()[at.group as usize].iter().any(|it| it.count.is_some());
                *has_dynamic_offset = at.binding % 2 == 1 && !has_arrays;
                let offset = has_dynamic_offset.then_some(DYNAMIC_OFFSET);
                let contents = case.input(name)?.unwrap_or_default();
                let least = min_binding_size.map_or(0, u64::from) as usize;
                let (start, size) =
                    (offset.unwrap_or(0) as usize, contents.len().max(least).next_multiple_of(4));
                let mut bytes = [&vec![FILLER; start][..], &contents].concat();
                bytes.resize(start + size, FILLER);
                let is_uniform = *ty == wgpu::BufferBindingType::Uniform;
                let buffer = gpu.buffer(
                    &bytes,
                    if is_uniform { BufferUsages::UNIFORM } else { BufferUsages::STORAGE },
                );
                outputs.buffers.push((name.to_owned(), buffer.clone(), start, contents.len()));
                Resource::Buffer(buffer, size as u64, offset)
            }
            BindingType::Sampler(_) => {
                Resource::Samplers(names.iter().map(|it| sampler(gpu, case.words(it))).collect())
            }
            BindingType::Texture { .. } | BindingType::StorageTexture { .. } => {
                let views =
                    names.iter().map(|name| texture(gpu, case, name, entry.ty, &mut outputs));
                Resource::Textures(views.collect::<Result<_>>()?)
            }
            BindingType::ExternalTexture => Resource::External(external_texture(gpu, case, name)?),
            BindingType::AccelerationStructure { .. } => bail!("rays are run only on lavapipe"),
        };
        bindings.insert(at.group, entry, resource);
    }
    Ok((bindings, outputs))
}

fn sampler(gpu: &Gpu, words: &[&str]) -> wgpu::Sampler {
    let (filter, mipmap_filter) = match words.contains(&"linear") {
        true => (wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear),
        false => Default::default(),
    };
    let address =
        if words.contains(&"wrap") { wgpu::AddressMode::Repeat } else { Default::default() };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        address_mode_w: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter,
        compare: comparison(words),
        ..Default::default()
    })
}

fn texture(
    gpu: &Gpu,
    case: &Case<'_>,
    name: &str,
    ty: BindingType,
    outputs: &mut Outputs,
) -> Result<wgpu::TextureView> {
    let (dimension, usage) = match ty {
        BindingType::StorageTexture { view_dimension, access, .. } => {
            let mut usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
            usage.set(TextureUsages::STORAGE_ATOMIC, access == wgpu::StorageTextureAccess::Atomic);
            (view_dimension, usage)
        }
        BindingType::Texture { view_dimension, .. } => {
            (view_dimension, TextureUsages::TEXTURE_BINDING)
        }
        _ => bail!("`{name}` is no texture"),
    };
    // An element of an array that the case does not use.
    let name = if case.has(name) {
        name
    } else {
        &format!("{}[0]", name.split('[').next().unwrap_or(name))
    };
    let [width, height, depth, levels, samples] = case.numbers(name, [1; 5]);
    let shape = Shape {
        format: format(case.words(name)).with_context(|| format!("`{name}` has no format"))?,
        dimension: dimension.compatible_texture_dimension(),
        size: [width, height, depth],
        levels,
        samples,
    };
    let texels = case.input(name)?.unwrap_or_default();
    let texture = if samples > 1 {
        gpu.texture(shape, usage | TextureUsages::RENDER_ATTACHMENT, &[])
    } else if shape.format.has_depth_aspect() {
        depth_texture(gpu, shape, &texels)?
    } else {
        gpu.texture(shape, usage, &texels)
    };
    if usage.contains(TextureUsages::COPY_SRC) && outputs.textures.iter().all(|it| it.0 != name) {
        outputs.textures.push((name.to_owned(), texture.clone()));
    }
    Ok(texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        ..Default::default()
    }))
}

/// wgpu copies nothing into a depth texture, so each image is drawn.
fn depth_texture(gpu: &Gpu, shape: Shape, mut texels: &[u8]) -> Result<wgpu::Texture> {
    const COPY: &str = "
        @group(0) @binding(0) var depths: texture_2d<f32>;
        @vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4f(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1);
        }
        @fragment fn copy(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 {
            return textureLoad(depths, vec2u(at.xy), 0).x;
        }";
    let source = wgpu::ShaderSource::Wgsl(COPY.into());
    let module =
        &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })?;
    let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
    let pipeline = gpu.device.create_render_pipeline(&dxil_wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: dxil_wgpu::VertexState {
            module,
            entry_point,
            compilation_options: options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(depth_test(wgpu::CompareFunction::Always)),
        multisample: Default::default(),
        fragment: Some(dxil_wgpu::FragmentState {
            module,
            entry_point,
            compilation_options: options(),
            targets: &[],
        }),
        multiview_mask: None,
        cache: None,
    })?;
    let texture =
        gpu.texture(shape, TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT, &[]);
    for (level, layer) in
        (0..shape.levels).flat_map(|level| (0..shape.size[2]).map(move |it| (level, it)))
    {
        let size = [0, 1].map(|axis| (shape.size[axis] >> level).max(1));
        let image =
            texels.split_off(..(4 * size[0] * size[1]) as usize).context("texels are missing")?;
        let image = gpu.texture(
            Shape::plain(TextureFormat::R32Float, size),
            TextureUsages::TEXTURE_BINDING,
            image,
        );
        let resource = wgpu::BindingResource::TextureView(&image.create_view(&Default::default()));
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
        });
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_mip_level: level,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: Some(depth_attachment(&view, 0.0)),
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        });
    }
    Ok(texture)
}

pub(super) fn depth_test(comparison: wgpu::CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: TextureFormat::Depth32Float,
        depth_write_enabled: Some(true),
        depth_compare: Some(comparison),
        stencil: Default::default(),
        bias: Default::default(),
    }
}

/// The case states the parameters as the shader gets them: wgpu's `ExternalTextureParams`.
fn external_texture(gpu: &Gpu, case: &Case<'_>, name: &str) -> Result<wgpu::ExternalTexture> {
    let bytes = case.input(name)?.context("an external texture needs parameters")?;
    let words: &[[u8; 4]] = bytes.as_chunks().0;
    ensure!(words.len() >= 51, "`{name}` lacks parameters");
    let float = |at: usize| f32::from_le_bytes(words[at]);
    let [width, height, planes] = [48, 49, 50].map(|at| u32::from_le_bytes(words[at]));
    let transfer = |at| wgpu::ExternalTextureTransferFunction {
        a: float(at),
        b: float(at + 1),
        g: float(at + 2),
        k: float(at + 3),
    };
    let descriptor = wgpu::ExternalTextureDescriptor {
        label: None,
        width,
        height,
        format: match planes {
            1 => wgpu::ExternalTextureFormat::Rgba,
            2 => wgpu::ExternalTextureFormat::Nv12,
            _ => wgpu::ExternalTextureFormat::Yu12,
        },
        yuv_conversion_matrix: std::array::from_fn(float),
        gamut_conversion_matrix: std::array::from_fn(|at| float(16 + at / 3 * 4 + at % 3)),
        src_transfer_function: transfer(28),
        dst_transfer_function: transfer(32),
        sample_transform: std::array::from_fn(|at| float(36 + at)),
        load_transform: std::array::from_fn(|at| float(42 + at)),
    };
    let plane = |index| {
        let name = format!("{name}[{index}]");
        let mut format = format(case.words(&name)).context("a plane needs a format")?;
        let mut texels = case.input(&name)?.context("a plane needs texels")?;
        // wgpu wants a lone plane to have all four channels.
        if planes == 1 && format == TextureFormat::R32Float {
            let rest = [0.0, 0.0, 1.0].map(f32::to_le_bytes).concat();
            texels = texels.chunks(4).flat_map(|red| [red, &rest].concat()).collect();
            format = TextureFormat::Rgba32Float;
        }
        let shape = Shape::plain(format, case.numbers(&name, [1; 2]));
        Ok(gpu
            .texture(shape, TextureUsages::TEXTURE_BINDING, &texels)
            .create_view(&Default::default()))
    };
    let views = (0..planes).map(plane).collect::<Result<Vec<_>>>()?;
    Ok(gpu.device.create_external_texture(&descriptor, &Vec::from_iter(&views)))
}
