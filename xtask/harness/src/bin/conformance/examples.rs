//! DXC accepts what the examples make, and those that can be run compute what they say.

#![allow(dead_code, reason = "each example has a `main`")]

#[path = "../../../../../crates/dxil/examples/compute.rs"]
mod compute;
#[path = "../../../../../crates/dxil/examples/mesh.rs"]
mod mesh;
#[path = "../../../../../crates/dxil/examples/patch.rs"]
mod patch;
#[path = "../../../../../crates/dxil/examples/raytracing.rs"]
mod raytracing;
#[path = "../../../../../crates/dxil/examples/triangle.rs"]
mod triangle;

use anyhow::Result;

use harness::job::{Buffer, Draw, Format, Job, VertexBuffer, b, u, values};
use harness::suite::{Suite, expect};

pub(super) fn run(suite: &Suite) -> Result<()> {
    for (name, bytes) in [
        ("compute", compute::build()),
        ("vertex", triangle::vertex()),
        ("pixel", triangle::pixel()),
        ("mesh", mesh::build()),
        ("raytracing", raytracing::build()),
    ] {
        suite.case(format_args!("valid {name}"), || Ok(suite.dxc.validate(&bytes?)?));
    }
    for input in suite.valid_containers()? {
        suite.case(format_args!("patch {}", input.name), || {
            let patched = patch::patch(&input.bytes);
            // Validator 1.9 refuses a few files that this DXC takes, and a patch does not mend them.
            expect(patched.is_ok(), dxil::validate::validate(&input.bytes).is_valid())?;
            patched.map_or(Ok(()), |bytes| Ok(suite.dxc.validate(&bytes)?))
        });
    }
    suite.case("run compute", || run_compute(suite));
    suite.case("run triangle", || run_triangle(suite));
    suite.case("run patch", || run_patch(suite));
    Ok(())
}

fn halves(count: u8) -> Vec<f32> {
    (0..count).map(|id| f32::from(id) / 2.).collect()
}

fn run_compute(suite: &Suite) -> Result<()> {
    let job = Job::dispatch(&compute::build()?, [2, 1, 1]).bind(u(0), Buffer::zeroed(4 * 128));
    expect(suite.execute(&job)?.values::<f32>(u(0)), halves(128))
}

fn run_patch(suite: &Suite) -> Result<()> {
    let counts = u(0).in_space(patch::SPACE);
    let job = Job::dispatch(&patch::patch(&compute::build()?)?, [3, 1, 1]);
    let output =
        suite.execute(&job.bind(u(0), Buffer::zeroed(4 * 192)).bind(counts, Buffer::zeroed(4)))?;
    expect(output.values::<f32>(u(0)), halves(192))?;
    expect(output.values::<u32>(counts), [192])
}

/// A triangle twice the size of the target, so that the weights at each pixel's centre are eighths.
fn run_triangle(suite: &Suite) -> Result<()> {
    let corners = [[-1f32, 1., 1., 0., 0.], [3., 1., 0., 1., 0.], [-1., -3., 0., 0., 1.]];
    let layout = [("POSITION", 0, Format::Rg32Float), ("COLOR", 0, Format::Rgb32Float)];
    let draw = Draw {
        vertex_buffers: vec![VertexBuffer::of(&corners, &layout)],
        ..Draw::new(&triangle::vertex()?, &triangle::pixel()?, [2, 2])
    };
    let output = suite.execute(&Job::draw(draw).bind(b(0), Buffer::of(&[8f32, 16., 32., 0.5])))?;
    let expected = [[6., 2., 4., 0.5], [4., 6., 4., 0.5], [4., 2., 12., 0.5], [2., 6., 12., 0.5]];
    expect(values::<[f32; 4]>(&output.targets[0]), expected)
}
