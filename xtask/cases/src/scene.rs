//! An acceleration structure, from the words of its setting.

use anyhow::{Context, Result, bail};
use protocol::job::{Geometry, Instance, Scene};

const IDENTITY: [f32; 12] = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// Each keyword takes the numbers that follow it, and applies to the last instance or geometry.
pub fn scene(words: &[&str]) -> Result<Scene> {
    let mut instances = Vec::new();
    for phrase in words.chunk_by(|_, next| next.parse::<f32>().is_ok()) {
        let numbers =
            Vec::from_iter(phrase[1..].iter().filter_map(|word| word.parse::<f32>().ok()));
        if phrase == ["instance"] {
            instances.push(Instance {
                transform: IDENTITY,
                id: 0,
                mask: u8::MAX,
                hit_group: 0,
                geometries: Vec::new(),
            });
            continue;
        }
        let instance = instances.last_mut().context("a scene starts with `instance`")?;
        match (phrase[0], &numbers[..], numbers.as_chunks()) {
            ("id", &[id], _) => instance.id = id as u32,
            ("mask", &[mask], _) => instance.mask = mask as u8,
            ("hit-group", &[group], _) => instance.hit_group = group as u32,
            ("transform", rows, _) => instance.transform = rows.try_into()?,
            (kind @ ("triangles" | "boxes"), _, (points, [])) => {
                let has_boxes = kind == "boxes";
                instance.geometries.push(Geometry {
                    is_opaque: true,
                    has_boxes,
                    points: points.to_vec(),
                });
            }
            ("non-opaque", [], _) => {
                instance.geometries.last_mut().context("there is no geometry")?.is_opaque = false
            }
            _ => bail!("`{}` is not part of a scene", phrase.join(" ")),
        }
    }
    Ok(Scene { instances })
}
