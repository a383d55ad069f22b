//! Runs a case's dispatch or draw.

use anyhow::{Context, Result};
use cases::{Case, Results};
use wgpu::{BufferUsages, TextureFormat, TextureUsages, VertexFormat};

use super::pipeline::{DrawState, Maker, Path};
use super::resources::{self, Outputs, comparison, depth_test, format};
use crate::bindings::bind;
use crate::gpu::{Gpu, Shape, bytes_of, depth_attachment};

/// No case has more vertex attributes or render targets.
const SLOTS: u32 = 8;

pub(super) fn run(gpu: &Gpu, case: &Case<'_>, path: Path, is_indirect: bool) -> Result<Results> {
    let (bindings, mut outputs) = resources::create(gpu, case)?;
    let groups = &bindings.groups(gpu);
    let maker = Maker { gpu, case, path, layout: bindings.layout(), groups };
    if case.entries.len() > 1 {
        draw(&maker, &bindings.immediates, is_indirect, &mut outputs)?;
    } else {
        let pipeline = maker.compute()?;
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            bind!(pass, groups, &bindings.immediates);
            gpu.dispatch(&mut pass, case.numbers("groups", [1; 3]), is_indirect);
        });
    }
    outputs.read(gpu)
}

fn vertex_format(words: &[&str]) -> Option<VertexFormat> {
    use VertexFormat::*;
    let names = [
        ("R32Float", Float32),
        ("Rg32Float", Float32x2),
        ("Rgb32Float", Float32x3),
        ("Rgba32Float", Float32x4),
        ("Rgba16Float", Float16x4),
        ("R32Sint", Sint32),
        ("Rg32Sint", Sint32x2),
        ("Rgba32Sint", Sint32x4),
        ("R32Uint", Uint32),
        ("Rg32Uint", Uint32x2),
        ("Rgba32Uint", Uint32x4),
        ("Rgba8Unorm", Unorm8x4),
        ("Rgba8Snorm", Snorm8x4),
        ("Rgba8Sint", Sint8x4),
        ("Rgba8Uint", Uint8x4),
    ];
    names.into_iter().find(|(name, _)| words.contains(name)).map(|(_, format)| format)
}

fn draw(
    maker: &Maker<'_>,
    immediates: &[u8],
    is_indirect: bool,
    outputs: &mut Outputs,
) -> Result<()> {
    let Maker { gpu, case, .. } = *maker;
    let mut attributes = Vec::new();
    for shader_location in 0..SLOTS {
        let name = format!("location{shader_location}");
        let Some(bytes) = case.input(&name)? else { continue };
        let format = vertex_format(case.words(&name)).context("an attribute needs a format")?;
        let step_mode = match case.words(&name).contains(&"instance") {
            true => wgpu::VertexStepMode::Instance,
            false => wgpu::VertexStepMode::Vertex,
        };
        let attribute = wgpu::VertexAttribute { format, offset: 0, shader_location };
        attributes.push(([attribute], step_mode, gpu.buffer(&bytes, BufferUsages::VERTEX)));
    }
    let buffers = Vec::from_iter(attributes.iter().map(|&(ref attributes, step_mode, _)| {
        Some(wgpu::VertexBufferLayout {
            array_stride: attributes[0].format.size(),
            step_mode,
            attributes,
        })
    }));

    let mut formats =
        Vec::from_iter((0..SLOTS).map_while(|slot| format(case.words(&format!("target{slot}")))));
    if !case.has("target0") {
        formats.push(TextureFormat::Rgba32Float);
    }
    let product = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Src1,
        ..wgpu::BlendComponent::REPLACE
    };
    let alpha = wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Src1Alpha, ..product };
    let blend = case.has("dual-source").then_some(wgpu::BlendState { color: product, alpha });
    let targets = Vec::from_iter(
        formats.iter().map(|&it| Some(wgpu::ColorTargetState { blend, ..it.into() })),
    );
    let depth_stencil = comparison(case.words("depth")).map(depth_test);

    let mut attachment = |name: String, format| {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let texture = gpu.texture(Shape::plain(format, case.numbers("size", [1; 2])), usage, &[]);
        outputs.textures.push((name, texture.clone()));
        texture.create_view(&Default::default())
    };
    let depth = depth_stencil.as_ref().map(|state| attachment("depth".into(), state.format));
    let views = Vec::from_iter(
        (0..).zip(formats).map(|(slot, it)| attachment(format!("target{slot}"), it)),
    );
    let color_attachments = &Vec::from_iter(views.iter().map(|view| {
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
            store: wgpu::StoreOp::Store,
        };
        Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
    }));

    let pipeline =
        maker.render(DrawState { buffers: &buffers, targets: &targets, depth_stencil })?;
    let ([vertices, instances], [first_vertex, first_instance]) =
        (case.numbers("vertices", [3, 1]), case.numbers("first", [0, 0]));
    let [start] = case.numbers("depth", [1.0]);
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            depth_stencil_attachment: depth.as_ref().map(|view| depth_attachment(view, start)),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        bind!(pass, maker.groups, immediates);
        for (slot, (.., buffer)) in (0..).zip(&attributes) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        if is_indirect {
            let arguments = bytes_of(&[vertices, instances, first_vertex, first_instance]);
            pass.draw_indirect(&gpu.buffer(&arguments, BufferUsages::INDIRECT), 0);
        } else {
            pass.draw(
                first_vertex..first_vertex + vertices,
                first_instance..first_instance + instances,
            );
        }
    });
    Ok(())
}
