//! What is not run gets an error that names it.

use dxil::ir::Context;
use dxil::ops::{BuilderExt, RayFlags};
use dxil::resources::{Binding, Resource};
use dxil_run::{Bindings, Error, ErrorKind, Format, Options, Program, Register, Texture};

use crate::Kernel;

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = outcome.err().unwrap();
    assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
}

#[test]
fn other_stages_and_rays_are_named() {
    let (_, mesh) =
        fixtures::containers("corpus").into_iter().find(|it| it.0.starts_with("ms-")).unwrap();
    assert_refused(
        Program::from_container(&mesh),
        ErrorKind::Unsupported,
        "a mesh shader is not run",
    );
    assert_refused(Program::from_container(b"DXBC"), ErrorKind::Invalid, "");
    let cx = &Context::new();
    let outcome = Kernel::new(cx, 1).try_run(|b, _| [b.dx().allocate_ray_query(RayFlags::empty())]);
    assert_refused(outcome, ErrorKind::Unsupported, "AllocateRayQuery");
}

#[test]
fn recursion_is_refused() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let again = kernel.shader.add_function(cx, "again", cx.function_type(cx.i32(), &[]));
    let mut b = kernel.shader.define_function(cx, again);
    let result = b.call(again, &[]);
    b.ret(result);
    b.finish().unwrap();
    assert_refused(kernel.try_run(|b, _| [b.call(again, &[])]), ErrorKind::Invalid, "@again");
}

#[test]
fn huge_variables_are_refused_before_they_are_made() {
    for (threads, len) in [(1, 1 << 40), (1024, 1 << 20)] {
        let cx = &Context::new();
        let outcome = Kernel::new(cx, threads).try_run(|b, id| {
            b.alloca(cx.array(cx.i32(), len));
            [id]
        });
        assert_refused(outcome, ErrorKind::Limit, "2147483648 bytes");
    }
}

#[test]
fn a_job_must_suit_its_shader() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let buffer = kernel.declare(Resource::raw_buffer("buffer", Binding::new(0, 0)));
    let texture = Texture::new(Format::R8_UNORM, 2, 2);
    kernel.bindings.bind(Register::t(0), texture.clone());
    let outcome = kernel.try_run(|b, _| [buffer.handle(b).size(b)[0]]);
    assert_refused(
        outcome,
        ErrorKind::Job,
        "a RawBuffer at t0, space0, and a texture is bound there",
    );

    let program = Program::new(cx, &kernel.shader).unwrap();
    for (texture, words) in [
        (texture.clone().with_texels(&[0u8; 3]), "is given 3 bytes, and takes 4"),
        (texture.clone().with_mip_levels(3), "has 3 mip levels, and room for 2"),
        (texture.with_layers(u32::MAX), "takes more than"),
    ] {
        let mut bindings = Bindings::new().with(Register::t(0), texture);
        assert_refused(program.dispatch(&mut bindings, [1; 3]), ErrorKind::Job, words);
    }
    let bindings = &mut Bindings::new();
    assert_refused(program.dispatch(bindings, [1, 65536, 1]), ErrorKind::Job, "65535");
    assert_refused(program.run_vertices(bindings, &[]), ErrorKind::Job, "this is a compute shader");
    let program = program.with_options(Options::new().with_wave_size(48));
    assert_refused(program.dispatch(bindings, [1; 3]), ErrorKind::Job, "not 48");
}
