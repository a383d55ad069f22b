//! DXC accepts what the examples make, and those that can be run compute what they say.

use std::process::Command;

use anyhow::{Result, anyhow, ensure};

use harness::inputs::root;
use harness::job::{Buffer, Draw, Format, Job, Sampler, Texture, VertexBuffer};
use harness::job::{b, s, t, u, values};
use harness::suite::{Suite, expect};

/// The register space of the buffer that `patch` adds.
const COUNTER_SPACE: u32 = 1000;

/// Runs an example, and returns the files that it writes.
fn example<const OUTPUTS: usize>(name: &str, inputs: &[&[u8]]) -> Result<[Vec<u8>; OUTPUTS]> {
    let program = root().join("target/debug/examples").join(name);
    fixtures::example::run(program, inputs, &[]).map_err(|error| anyhow!(error))
}

fn build_examples() -> Result<()> {
    // With `--workspace` the features are those of `cargo test`, whose build is then reused.
    let status = Command::new(env!("CARGO"))
        .args(["build", "--quiet", "--workspace", "--examples", "--target-dir", "target"])
        .current_dir(root())
        .status()?;
    ensure!(status.success(), "cannot build the examples");
    Ok(())
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    build_examples()?;
    let ([compute], [vertex, pixel]) = (example("compute", &[])?, example("triangle", &[])?);
    let ([mesh], [raytracing]) = (example("mesh", &[])?, example("raytracing", &[])?);
    for (name, bytes) in [
        ("compute", &compute),
        ("vertex", &vertex),
        ("pixel", &pixel),
        ("mesh", &mesh),
        ("raytracing", &raytracing),
    ] {
        suite.case(format_args!("valid {name}"), || Ok(suite.dxc.validate(bytes)?));
    }
    suite.case("textured-triangle on Vulkan", || {
        let result = Command::new(root().join("target/debug/examples/textured-triangle"))
            .env("WGPU_BACKEND", "vulkan")
            .env("VK_ICD_FILENAMES", harness::runner::driver()?)
            .output()?;
        ensure!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
        let picture = String::from_utf8(result.stdout)?;
        fixtures::example::check_textured_triangle(&picture).map_err(|error| anyhow!(error))
    });
    for input in suite.valid_containers()? {
        suite.case(format_args!("patch {}", input.name), || {
            match example::<1>("patch", &[&input.bytes]) {
                // Validator 1.9 refuses a few files that this DXC takes, and a patch need not repair them.
                Err(_) if !dxil::validate::validate(&input.bytes).is_valid() => Ok(()),
                patched => Ok(suite.dxc.validate(&patched?[0])?),
            }
        });
    }
    suite.case("run compute", || run_compute(suite, &compute));
    suite.case("run triangle", || run_triangle(suite, &vertex, &pixel));
    suite.case("run paint", || run_paint(suite));
    suite.case("run patch", || run_patch(suite, &compute));
    Ok(())
}

fn halves(count: u8) -> Vec<f32> {
    (0..count).map(|id| f32::from(id) / 2.).collect()
}

fn run_compute(suite: &Suite, compute: &[u8]) -> Result<()> {
    let job = Job::dispatch(compute, [2, 1, 1]).bind(u(0), Buffer::zeroed(4 * 128));
    expect(suite.execute(&job)?.values::<f32>(u(0)), halves(128))
}

fn run_patch(suite: &Suite, compute: &[u8]) -> Result<()> {
    let counts = u(0).in_space(COUNTER_SPACE);
    let [patched] = example("patch", &[compute])?;
    let job = Job::dispatch(&patched, [3, 1, 1]);
    let output =
        suite.execute(&job.bind(u(0), Buffer::zeroed(4 * 192)).bind(counts, Buffer::zeroed(4)))?;
    expect(output.values::<f32>(u(0)), halves(192))?;
    expect(output.values::<u32>(counts), [192])
}

/// A triangle twice the size of the target, so that the weights at each pixel's centre are eighths.
fn run_triangle(suite: &Suite, vertex: &[u8], pixel: &[u8]) -> Result<()> {
    let corners = [[-1f32, 1., 1., 0., 0.], [3., 1., 0., 1., 0.], [-1., -3., 0., 0., 1.]];
    let layout = [("POSITION", 0, Format::Rg32Float), ("COLOR", 0, Format::Rgb32Float)];
    let draw = Draw {
        vertex_buffers: vec![VertexBuffer::of(&corners, &layout)],
        ..Draw::new(vertex, pixel, [2, 2])
    };
    let output = suite.execute(&Job::draw(draw).bind(b(0), Buffer::of(&[8f32, 16., 32., 0.5])))?;
    let expected = [[6., 2., 4., 0.5], [4., 6., 4., 0.5], [4., 2., 12., 0.5], [2., 6., 12., 0.5]];
    expect(values::<[f32; 4]>(&output.targets[0]), expected)
}

/// Four pixels over four texels. Each on the left sums three, and each on the right takes a root.
fn run_paint(suite: &Suite) -> Result<()> {
    let vertex = "
        void main(uint i : SV_VertexID, out float2 uv : TEXCOORD, out float4 position : SV_Position) {
            uv = float2(i & 1, i >> 1) * 2;
            position = float4(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1);
        }";
    let vertex = suite.dxc.compile(vertex, &["-T", "vs_6_0"])?;
    let [pixel] = example("paint", &[])?;
    suite.dxc.validate(&pixel)?;

    let (tint, step, count) = ([1f32, 2., 3., 4.], [0.25f32, 0., 0., 0.], [3, 0, 0, 0]);
    let settings = [tint.map(f32::to_bits), step.map(f32::to_bits), count];
    let texels = [1f32, 4., 16., 64.].map(|texel| [texel; 4]);
    let job = Job::draw(Draw::new(&vertex, &pixel, [4, 1]))
        .bind(b(0), Buffer::of(&settings))
        .bind(t(0), Texture::of(Format::Rgba32Float, [4, 1, 1], &texels))
        .bind(s(0), Sampler::default());
    let expected = [[21., 42., 63., 84.], [84., 168., 252., 336.], [4.; 4], [8.; 4]];
    expect(values::<[f32; 4]>(&suite.execute(&job)?.targets[0]), expected)
}
