//! Draws with a graphics or a mesh pipeline, under Direct3D's conventions.

use anyhow::{Context, Result};
use ash::vk;
use protocol::job::{Attribute, Draw, Format, Job, Output, Texture, Topology};

use crate::descriptors::Descriptors;
use crate::device::{Constants, Scope};
use crate::formats;
use crate::memory::{Buffer, Image};
use crate::translate::Interface;

const GRAPHICS: vk::PipelineBindPoint = vk::PipelineBindPoint::GRAPHICS;

pub fn run(scope: &Scope, job: &Job, draw: &Draw) -> Result<Output> {
    let mut interface = Interface::new(job);
    let constants = Constants::new(job);
    let (constants, mut stages) = (constants.info(), Vec::new());
    let shaders =
        [&draw.vertex_shader].into_iter().chain(&draw.other_shaders).chain([&draw.pixel_shader]);
    for (position, shader) in shaders.enumerate() {
        let code = interface
            .translate(shader, draw.dual_source)
            .with_context(|| format!("shader {position}"))?;
        stages.push(scope.stage(&code)?.specialization_info(&constants));
    }
    let descriptors = Descriptors::bind(scope, &interface, job, GRAPHICS)?;
    scope.use_pipeline(GRAPHICS, pipeline(scope, draw, &interface, &stages, descriptors.layout)?);
    for (slot, vertices) in (0..).zip(&draw.vertex_buffers) {
        let buffer = Buffer::new(scope, &vertices.bytes)?.handle;
        unsafe { scope.cmd_bind_vertex_buffers(scope.commands, slot, &[buffer], &[0]) };
    }

    let images = attachments(scope, draw)?;
    let infos = images.iter().map(|image| {
        let info = vk::RenderingAttachmentInfo::default();
        info.image_view(image.view).image_layout(vk::ImageLayout::GENERAL)
    });
    let infos: Vec<_> = infos.collect();
    let (colors, depth) = infos.split_at(draw.targets.len());
    let mut rendering = vk::RenderingInfo::default()
        .render_area(area(draw))
        .layer_count(draw.layers)
        .view_mask(view_mask(draw))
        .color_attachments(colors);
    if let [depth] = depth {
        rendering = rendering.depth_attachment(depth);
    }
    unsafe {
        scope.cmd_begin_rendering(scope.commands, &rendering);
        let [first_vertex, first_instance] = draw.first;
        match draw.groups {
            Some([x, y, z]) => scope.gpu.meshes.cmd_draw_mesh_tasks(scope.commands, x, y, z),
            None => scope.cmd_draw(
                scope.commands,
                draw.vertices,
                draw.instances,
                first_vertex,
                first_instance,
            ),
        }
        scope.cmd_end_rendering(scope.commands);
    }

    let written = descriptors.finish(&images)?;
    let mut pixels = images.iter().map(|image| image.staging.read());
    let targets = pixels.by_ref().take(draw.targets.len()).collect();
    Ok(Output { written, targets, depth: pixels.next().unwrap_or_default(), ..Output::default() })
}

fn view_mask(draw: &Draw) -> u32 {
    if draw.multiview { (1 << draw.layers) - 1 } else { 0 }
}

fn area(draw: &Draw) -> vk::Rect2D {
    vk::Extent2D { width: draw.size[0], height: draw.size[1] }.into()
}

/// The render targets, and then the depth buffer if there is one.
fn attachments<'a>(scope: &'a Scope, draw: &Draw) -> Result<Vec<Image<'a>>> {
    let [width, height] = draw.size;
    let size = [width, height, draw.layers];
    let colors = draw
        .targets
        .iter()
        .map(|&format| (Texture::zeroed(format, size), vk::ImageUsageFlags::COLOR_ATTACHMENT));
    let depth = draw.depth.map(|(_, start)| {
        let texture = Texture::of(
            Format::D32Float,
            size,
            &vec![start; (width * height * draw.layers) as usize],
        );
        (texture, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT)
    });
    let image =
        |(texture, usage)| Image::new(scope, &texture, vk::ImageViewType::TYPE_2D_ARRAY, usage);
    colors.chain(depth).map(image).collect()
}

/// Matches each row of the vertex shader's inputs with the attribute that has its semantic.
fn attributes(
    draw: &Draw,
    interface: &Interface,
) -> Result<Vec<vk::VertexInputAttributeDescription>> {
    let given = (0..)
        .zip(&draw.vertex_buffers)
        .flat_map(|(slot, buffer)| buffer.attributes.iter().map(move |found| (slot, found)));
    let describe = |(binding, attribute): (u32, &Attribute), location| {
        let (format, offset) = (formats::format(attribute.format), attribute.offset);
        vk::VertexInputAttributeDescription { location, binding, format, offset }
    };
    let Some(inputs) = &interface.vertex_inputs else {
        return Ok(given.map(|found| describe(found, found.1.index)).collect());
    };
    let rows = inputs.iter().flat_map(|input| {
        (0..input.rows)
            .map(move |row| (&input.semantic, input.semantic_index + row, input.start_row + row))
    });
    rows.map(|(semantic, index, location)| {
        let found = given
            .clone()
            .find(|(_, found)| {
                found.semantic.eq_ignore_ascii_case(semantic) && found.index == index
            })
            .with_context(|| format!("no vertex buffer holds {semantic}{index}"))?;
        Ok(describe(found, location))
    })
    .collect()
}

fn pipeline(
    scope: &Scope,
    draw: &Draw,
    interface: &Interface,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let buffers = (0..).zip(&draw.vertex_buffers).map(|(binding, buffer)| {
        let input_rate = if buffer.per_instance {
            vk::VertexInputRate::INSTANCE
        } else {
            vk::VertexInputRate::VERTEX
        };
        vk::VertexInputBindingDescription { binding, stride: buffer.stride, input_rate }
    });
    let (buffers, attributes): (Vec<_>, _) = (buffers.collect(), attributes(draw, interface)?);
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(formats::topology(draw.topology));
    let mut patches = vk::PipelineTessellationStateCreateInfo::default();
    if let Topology::Patches(points) = draw.topology {
        patches = patches.patch_control_points(points);
    }

    // Upside down, since y points up in Direct3D's clip space.
    let [width, height] = draw.size.map(|side| side as f32);
    let (top, height) = if draw.y_down { (0.0, height) } else { (height, -height) };
    let viewports = [vk::Viewport::default().y(top).width(width).height(height).max_depth(1.0)];
    let scissors = [area(draw)];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::TYPE_1);

    let blend = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)
        .blend_enable(draw.dual_source)
        .src_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
        .src_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA);
    let blends = vec![blend; draw.targets.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);

    let targets: Vec<_> = draw.targets.iter().copied().map(formats::format).collect();
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&targets)
        .view_mask(view_mask(draw));
    let mut depth = vk::PipelineDepthStencilStateCreateInfo::default();
    if let Some((test, _)) = draw.depth {
        rendering = rendering.depth_attachment_format(formats::format(Format::D32Float));
        depth = depth
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(formats::comparison(test));
    }

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .tessellation_state(&patches)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut rendering);
    let made = unsafe { scope.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
    Ok(made.map_err(|(_, error)| error)?[0])
}
