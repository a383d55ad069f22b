//! For random layouts, the pipeline is made and each binding reads its own data.
//!
//! Every resource holds a number of its own. The shader copies those that it uses into a list, with the immediates and
//! the workgroup count, which have registers too.

use std::fmt::Write;
use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use fastrand::Rng;
use wgpu::{BindingType, BufferUsages, TextureFormat, TextureUsages, TextureViewDimension};

use crate::bindings::{Bindings, Resource, bind};
use crate::gpu::{Gpu, Shape, bytes_of};
use crate::suite::{Case, Outcome};

const SEEDS: u64 = 500;
const GROUPS: u32 = 4;
/// A sampler is known by the one level of the ruler that it reads. Level N of that texture holds N.
const RULER_LEVELS: u32 = 8;
const RESULT_WORDS: usize = 256;
/// What a buffer holds outside its binding.
const WRONG: u32 = 0xdead;
/// Each comparison with whether it passes for a reference below, at and above the depth, as bits from the lowest.
const COMPARISONS: [(wgpu::CompareFunction, u32); 6] = {
    use wgpu::CompareFunction::*;
    [(Less, 1), (Equal, 2), (LessEqual, 3), (Greater, 4), (NotEqual, 5), (GreaterEqual, 6)]
};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Uniform,
    ReadOnly,
    ReadWrite,
    Texture,
    StorageTexture,
    Sampler,
    ComparisonSampler,
    External,
}

/// wgpu allows no uniform buffer in a group that has an array.
const KINDS_BESIDE_ARRAYS: [Kind; 6] = {
    use Kind::*;
    [ReadOnly, ReadWrite, Texture, StorageTexture, Sampler, ComparisonSampler]
};

pub(crate) fn cases() -> Vec<Case> {
    let case = |seed| {
        Case::new(format!("layouts/{seed}"), move |tools| {
            let gpu = tools.gpu()?;
            gpu.catching(|| Scene::new(gpu, seed).run())?;
            Ok(Outcome::Passed)
        })
    };
    (0..SEEDS).map(case).collect()
}

struct Scene<'a> {
    gpu: &'a Gpu,
    rng: Rng,
    bindings: Bindings,
    declarations: String,
    /// An expression, and the value that it must have.
    reads: Vec<(String, u32)>,
    /// The free bindings of each group, in random order.
    free: Vec<Vec<u32>>,
    /// How many more the device allows.
    dynamic_offsets: u32,
}

impl<'a> Scene<'a> {
    fn new(gpu: &'a Gpu, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut free = vec![Vec::from_iter(0..24); GROUPS as usize];
        for bindings in &mut free {
            rng.shuffle(bindings);
        }
        let (bindings, declarations, reads) = Default::default();
        let dynamic_offsets = gpu.device.limits().max_dynamic_storage_buffers_per_pipeline_layout;
        Self { gpu, rng, bindings, declarations, reads, free, dynamic_offsets }
    }

    /// Adds an entry and its variable, and gives back the variable's name.
    fn declare(
        &mut self,
        group: u32,
        (space, wgsl): (&str, &str),
        (ty, count): (BindingType, Option<NonZeroU32>),
        resource: Resource,
    ) -> String {
        let binding = self.free[group as usize].pop().expect("a group has room for all");
        let visibility = wgpu::ShaderStages::COMPUTE;
        self.bindings.insert(
            group,
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count },
            resource,
        );
        let name = format!("g{group}b{binding}");
        let wgsl = match count {
            Some(count) if self.rng.bool() => format!("binding_array<{wgsl}, {count}>"),
            Some(_) => format!("binding_array<{wgsl}>"),
            None => wgsl.to_owned(),
        };
        _ = writeln!(
            self.declarations,
            "@group({group}) @binding({binding}) var{space} {name}: {wgsl};"
        );
        name
    }

    fn buffer(
        &mut self,
        group: u32,
        kind: Kind,
        is_dynamic: bool,
        words: &[u32],
    ) -> (String, wgpu::Buffer) {
        let (space, ty, usage) = match kind {
            Kind::Uniform => ("<uniform>", wgpu::BufferBindingType::Uniform, BufferUsages::UNIFORM),
            Kind::ReadOnly => (
                "<storage>",
                wgpu::BufferBindingType::Storage { read_only: true },
                BufferUsages::STORAGE,
            ),
            _ => (
                "<storage, read_write>",
                wgpu::BufferBindingType::Storage { read_only: false },
                BufferUsages::STORAGE,
            ),
        };
        let offset = is_dynamic.then(|| 256 * self.rng.u32(0..4));
        let before = vec![WRONG; offset.unwrap_or(0) as usize / 4];
        let buffer = self.gpu.buffer(&bytes_of(&[&before, words].concat()), usage);
        let size = 4 * words.len() as u64;
        let ty = BindingType::Buffer {
            ty,
            has_dynamic_offset: is_dynamic,
            min_binding_size: size.try_into().ok(),
        };
        let wgsl = format!("array<vec4u, {}>", words.len() / 4);
        let resource = Resource::Buffer(buffer.clone(), size, offset);
        (self.declare(group, (space, &wgsl), (ty, None), resource), buffer)
    }

    fn view(&self, shape: Shape, usage: TextureUsages, texels: &[u8]) -> wgpu::TextureView {
        self.gpu.texture(shape, usage, texels).create_view(&Default::default())
    }

    fn texture_type(sample_type: wgpu::TextureSampleType) -> BindingType {
        BindingType::Texture {
            sample_type,
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        }
    }

    /// The two textures that samplers are tried on.
    fn gauges(&mut self, groups: &[u32]) -> [String; 2] {
        let width = 1 << (RULER_LEVELS - 1);
        let texels = Vec::from_iter(
            (0..RULER_LEVELS).flat_map(|level| vec![level as u8; (width >> level) as usize]),
        );
        let shape =
            Shape { levels: RULER_LEVELS, ..Shape::plain(TextureFormat::R8Unorm, [width, 1]) };
        let ruler = self.view(shape, TextureUsages::TEXTURE_BINDING, &texels);
        let shape = Shape::plain(TextureFormat::Depth32Float, [1, 1]);
        let depth = self.view(
            shape,
            TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            &[],
        );
        self.gpu.clear_depth(&depth, 0.5);
        [
            ("texture_2d<f32>", wgpu::TextureSampleType::Float { filterable: true }, ruler),
            ("texture_depth_2d", wgpu::TextureSampleType::Depth, depth),
        ]
        .map(|(wgsl, sample_type, view)| {
            let group = groups[self.rng.usize(..groups.len())];
            self.declare(
                group,
                ("", wgsl),
                (Self::texture_type(sample_type), None),
                Resource::Textures(vec![view]),
            )
        })
    }

    /// Adds a random resource. A quarter of them are in the layout and not used.
    fn resource(&mut self, group: u32, has_arrays: bool, [ruler, depth]: &[String; 2]) {
        let others: &[Kind] =
            if has_arrays { &[] } else { &[Kind::Uniform, Kind::Uniform, Kind::External] };
        let kinds = [&KINDS_BESIDE_ARRAYS, others].concat();
        let kind = kinds[self.rng.usize(..kinds.len())];
        let is_buffer = matches!(kind, Kind::Uniform | Kind::ReadOnly | Kind::ReadWrite);
        let count = NonZeroU32::new(self.rng.u32(0..4)).filter(|_| has_arrays && !is_buffer);
        let limit = match kind {
            Kind::Sampler => RULER_LEVELS,
            Kind::ComparisonSampler => COMPARISONS.len() as u32,
            Kind::External => 256,
            _ => u32::MAX,
        };
        let mut values =
            Vec::from_iter((0..count.map_or(1, u32::from)).map(|_| self.rng.u32(..limit)));
        let word = Shape::plain(TextureFormat::R32Uint, [1, 1]);
        let views = |usage| {
            Resource::Textures(
                values.iter().map(|it| self.view(word, usage, &it.to_le_bytes())).collect(),
            )
        };
        let samplers = |descriptor: &dyn Fn(u32) -> wgpu::SamplerDescriptor<'static>| {
            Resource::Samplers(
                values.iter().map(|&it| self.gpu.device.create_sampler(&descriptor(it))).collect(),
            )
        };
        // `$` stands for the variable, or an element of it.
        let (wgsl, ty, resource, read) = match kind {
            Kind::Uniform | Kind::ReadOnly | Kind::ReadWrite => {
                let is_dynamic = !has_arrays && self.dynamic_offsets > 0 && self.rng.bool();
                self.dynamic_offsets -= u32::from(is_dynamic);
                let (name, _) =
                    self.buffer(group, kind, is_dynamic, &[WRONG, values[0], WRONG, WRONG]);
                return self.maybe_read(&name, "$[0].y", None, &values);
            }
            Kind::Texture => {
                let ty = Self::texture_type(wgpu::TextureSampleType::Uint);
                let read = "textureLoad($, vec2(0), 0).x".to_owned();
                ("texture_2d<u32>", ty, views(TextureUsages::TEXTURE_BINDING), read)
            }
            Kind::StorageTexture => {
                let ty = BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::ReadOnly,
                    format: word.format,
                    view_dimension: TextureViewDimension::D2,
                };
                let read = "textureLoad($, vec2(0)).x".to_owned();
                (
                    "texture_storage_2d<r32uint, read>",
                    ty,
                    views(TextureUsages::STORAGE_BINDING),
                    read,
                )
            }
            Kind::Sampler => {
                let resource = samplers(&|level| wgpu::SamplerDescriptor {
                    lod_min_clamp: level as f32,
                    lod_max_clamp: level as f32,
                    ..Default::default()
                });
                let read =
                    format!("u32(round(textureSampleLevel({ruler}, $, vec2(0.5), 0).x * 255))");
                (
                    "sampler",
                    BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
                    resource,
                    read,
                )
            }
            Kind::ComparisonSampler => {
                let resource = samplers(&|position| wgpu::SamplerDescriptor {
                    compare: Some(COMPARISONS[position as usize].0),
                    ..Default::default()
                });
                values = values.iter().map(|&position| COMPARISONS[position as usize].1).collect();
                let bits = [(0.25, 1), (0.5, 2), (0.75, 4)].map(|(reference, bit)| {
                    format!(
                        "{bit} * u32(textureSampleCompareLevel({depth}, $, vec2(0.5), {reference}))"
                    )
                });
                let ty = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
                ("sampler_comparison", ty, resource, bits.join(" + "))
            }
            Kind::External => {
                let shape = Shape::plain(TextureFormat::Rgba8Unorm, [1, 1]);
                let view =
                    self.view(shape, TextureUsages::TEXTURE_BINDING, &[values[0] as u8, 0, 0, 255]);
                let read = "u32(round(textureLoad($, vec2(0)).x * 255))".to_owned();
                (
                    "texture_external",
                    BindingType::ExternalTexture,
                    Resource::Textures(vec![view]),
                    read,
                )
            }
        };
        let name = self.declare(group, ("", wgsl), (ty, count), resource);
        self.maybe_read(&name, &read, count, &values);
    }

    fn maybe_read(&mut self, name: &str, read: &str, count: Option<NonZeroU32>, values: &[u32]) {
        if self.rng.u32(..4) == 0 {
            return;
        }
        for (index, &value) in values.iter().enumerate() {
            let element =
                if count.is_some() { format!("{name}[{index}]") } else { name.to_owned() };
            self.reads.push((read.replace('$', &element), value));
        }
    }

    fn run(mut self) -> Result<()> {
        let mut groups = Vec::from_iter(0..GROUPS);
        self.rng.shuffle(&mut groups);
        groups.truncate(self.rng.usize(1..=groups.len()));
        let gauges = self.gauges(&groups);
        let (results, buffer) = self.buffer(groups[0], Kind::ReadWrite, false, &[0; RESULT_WORDS]);
        for group in groups {
            let has_arrays = self.rng.u32(..3) == 0;
            for _ in 0..self.rng.u32(..7) {
                self.resource(group, has_arrays, &gauges);
            }
        }
        if self.rng.bool() {
            let words = [(); 4].map(|()| self.rng.u32(..));
            self.bindings.immediates = bytes_of(&words);
            self.declarations += "var<immediate> immediates: vec4u;\n";
            self.maybe_read("immediates", "$.z", None, &words[2..3]);
        }
        let counts = [1, self.rng.u32(1..4), self.rng.u32(1..4)];
        // vkd3d sets no root constants in an indirect call. The check `indirect` covers that.
        let is_indirect = self.rng.u32(..4) == 0;
        if !is_indirect {
            self.reads.push(("counts.y * 10 + counts.z".into(), counts[1] * 10 + counts[2]));
        }

        let mut text = format!("enable wgpu_binding_array;\n{}", self.declarations);
        text += "@compute @workgroup_size(1) fn main(@builtin(num_workgroups) counts: vec3u) {\n";
        for (index, (read, _)) in self.reads.iter().enumerate() {
            _ = writeln!(text, "    {results}[{}][{}] = {read};", index / 4, index % 4);
        }
        text += "}";

        let (gpu, source) = (self.gpu, wgpu::ShaderSource::Wgsl(text.into()));
        let pipeline =
            gpu.device.create_compute_pipeline(&dxil_wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&self.bindings.layout()),
                module: &gpu
                    .device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })?,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            })?;
        let groups = self.bindings.groups(gpu);
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            bind!(pass, &groups, &self.bindings.immediates);
            gpu.dispatch(&mut pass, counts, is_indirect);
        });
        let bytes = gpu.read_buffer(&buffer)?;
        for ((read, expected), &actual) in self.reads.iter().zip(bytes.as_chunks().0) {
            let actual = u32::from_le_bytes(actual);
            ensure!(actual == *expected, "`{read}` is {actual}, and not {expected}");
        }
        Ok(())
    }
}
