//! Vulkan's names for the formats, comparisons, shapes and topologies of a job.

use ash::vk;
use protocol::job::{Comparison, Format, Shape, Topology};

pub fn format(format: Format) -> vk::Format {
    match format {
        Format::R32Float => vk::Format::R32_SFLOAT,
        Format::R32Sint => vk::Format::R32_SINT,
        Format::R32Uint => vk::Format::R32_UINT,
        Format::R64Uint => vk::Format::R64_UINT,
        Format::Rg32Float => vk::Format::R32G32_SFLOAT,
        Format::Rg32Sint => vk::Format::R32G32_SINT,
        Format::Rg32Uint => vk::Format::R32G32_UINT,
        Format::Rgb32Float => vk::Format::R32G32B32_SFLOAT,
        Format::Rgb32Sint => vk::Format::R32G32B32_SINT,
        Format::Rgb32Uint => vk::Format::R32G32B32_UINT,
        Format::Rgba32Float => vk::Format::R32G32B32A32_SFLOAT,
        Format::Rgba32Sint => vk::Format::R32G32B32A32_SINT,
        Format::Rgba32Uint => vk::Format::R32G32B32A32_UINT,
        Format::Rgba16Float => vk::Format::R16G16B16A16_SFLOAT,
        Format::Rgba8Unorm => vk::Format::R8G8B8A8_UNORM,
        Format::Rgba8Snorm => vk::Format::R8G8B8A8_SNORM,
        Format::Rgba8Sint => vk::Format::R8G8B8A8_SINT,
        Format::Rgba8Uint => vk::Format::R8G8B8A8_UINT,
        Format::D32Float => vk::Format::D32_SFLOAT,
    }
}

pub fn comparison(comparison: Comparison) -> vk::CompareOp {
    match comparison {
        Comparison::Less => vk::CompareOp::LESS,
        Comparison::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
        Comparison::Equal => vk::CompareOp::EQUAL,
        Comparison::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
        Comparison::Greater => vk::CompareOp::GREATER,
        Comparison::Always => vk::CompareOp::ALWAYS,
    }
}

pub fn shape(shape: Shape) -> vk::ImageViewType {
    match shape {
        Shape::D1 => vk::ImageViewType::TYPE_1D,
        Shape::D1Array => vk::ImageViewType::TYPE_1D_ARRAY,
        Shape::D2 => vk::ImageViewType::TYPE_2D,
        Shape::D2Array => vk::ImageViewType::TYPE_2D_ARRAY,
        Shape::D3 => vk::ImageViewType::TYPE_3D,
        Shape::Cube => vk::ImageViewType::CUBE,
        Shape::CubeArray => vk::ImageViewType::CUBE_ARRAY,
    }
}

pub fn topology(topology: Topology) -> vk::PrimitiveTopology {
    match topology {
        Topology::Points => vk::PrimitiveTopology::POINT_LIST,
        Topology::Lines => vk::PrimitiveTopology::LINE_LIST,
        Topology::Triangles => vk::PrimitiveTopology::TRIANGLE_LIST,
        Topology::LinesWithAdjacency => vk::PrimitiveTopology::LINE_LIST_WITH_ADJACENCY,
        Topology::TrianglesWithAdjacency => vk::PrimitiveTopology::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::Patches(_) => vk::PrimitiveTopology::PATCH_LIST,
    }
}
