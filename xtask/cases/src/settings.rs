//! What the words of a case's settings say of a draw, a texture or a sampler.

use std::fmt::Debug;

use anyhow::{Context, Result};
use protocol::job::{Attribute, Comparison, Draw, Format, Sampler, Texture, VertexBuffer};

use crate::Case;

/// No case has more samplers, vertex attributes, render targets, or resources in an array.
pub(crate) const SLOTS: u32 = 8;

/// Looks up a setting in `choices`.
pub fn choose<T: Copy + Debug>(words: &[&str], choices: &[T]) -> Option<T> {
    choices.iter().copied().find(|choice| words.contains(&format!("{choice:?}").as_str()))
}

pub fn format(words: &[&str]) -> Option<Format> {
    use Format::*;
    let floats = [R32Float, Rg32Float, Rgb32Float, Rgba32Float, Rgba16Float, D32Float];
    let integers = [R32Sint, R32Uint, R64Uint, Rg32Sint, Rg32Uint, Rgba32Sint, Rgba32Uint];
    let bytes = [Rgba8Unorm, Rgba8Snorm, Rgba8Sint, Rgba8Uint];
    choose(words, &[&floats[..], &integers, &bytes].concat())
}

fn comparison(words: &[&str]) -> Option<Comparison> {
    use Comparison::*;
    choose(words, &[Less, LessEqual, Equal, GreaterEqual, Greater, Always])
}

pub fn configure(case: &Case<'_>, mut draw: Draw) -> Result<Draw> {
    [draw.vertices, draw.instances] = case.numbers("vertices", [3, 1]);
    draw.dual_source = case.has("dual-source");
    draw.depth = comparison(case.words("depth")).zip(Some(case.numbers("depth", [1.0])[0]));
    if case.has("target0") {
        draw.targets =
            (0..SLOTS).map_while(|slot| format(case.words(&format!("target{slot}")))).collect();
    }
    for index in 0..SLOTS {
        let name = format!("location{index}");
        let Some(bytes) = case.input(&name)? else { continue };
        let format = format(case.words(&name)).context("an attribute needs a format")?;
        draw.vertex_buffers.push(VertexBuffer {
            bytes,
            stride: format.size(),
            per_instance: case.words(&name).contains(&"instance"),
            attributes: vec![Attribute { semantic: "LOC".into(), index, format, offset: 0 }],
        });
    }
    Ok(draw)
}

pub fn texture(case: &Case<'_>, name: &str, bytes: Vec<u8>) -> Result<Texture> {
    let format = format(case.words(name)).context("a texture needs a format")?;
    let [width, height, depth, mip_levels, samples] = case.numbers(name, [1; 5]);
    Ok(Texture { format, size: [width, height, depth], mip_levels, samples, bytes })
}

pub fn sampler(words: &[&str]) -> Sampler {
    let (linear, wrap) = (words.contains(&"linear"), words.contains(&"wrap"));
    Sampler { linear, wrap, comparison: comparison(words) }
}
