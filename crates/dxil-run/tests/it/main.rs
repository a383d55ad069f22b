//! Runs shaders that are built here, and DXC's. Expected values follow from Direct3D's specification.

mod arithmetic;
mod buffers;
mod corpus;
mod debug;
mod graphics;
mod refusals;
mod textures;
mod undefined;
mod waves;

use dxil::ShaderModel;
use dxil::ir::{AddressSpace, Builder, Context, Type, Value};
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource, ResourceRef};
use dxil::shader::{Compute, Shader};
use dxil_run::{Bindings, Buffer, Error, Options, Program, Register};

/// Where each thread's results go.
const RESULTS: Register = Register::u(0).in_space(9);

/// A compute shader whose threads each give some scalars of 32 bits.
struct Kernel<'a> {
    cx: &'a Context,
    shader: Shader,
    size: [u32; 3],
    groups: u32,
    bindings: Bindings,
    options: Options,
}

impl<'a> Kernel<'a> {
    fn new(cx: &'a Context, threads: u32) -> Self {
        Self::at(cx, ShaderModel::V6_9, threads)
    }

    fn at(cx: &'a Context, model: ShaderModel, threads: u32) -> Self {
        let mut shader = Shader::new(model);
        if model >= ShaderModel::V6_2 {
            shader.set_low_precision(LowPrecision::Native);
        }
        let (bindings, options) = (Bindings::new(), Options::new());
        Self { cx, shader, size: [threads, 1, 1], groups: 1, bindings, options }
    }

    fn declare(&mut self, resource: Resource) -> ResourceRef {
        self.shader.add_resource(self.cx, resource)
    }

    fn shared(&mut self, ty: Type) -> Value {
        self.shader.module.add_variable(self.cx, "shared", ty, AddressSpace::GROUP_SHARED).into()
    }

    /// Builds the code, which is given each thread's position among all, and runs it.
    fn try_run<const N: usize>(
        &mut self,
        build: impl FnOnce(&mut Builder<'_>, Value) -> [Value; N],
    ) -> Result<Vec<[u32; N]>, Error> {
        let main = self.shader.add_entry(self.cx, "main", Compute::new(self.size));
        let results = self.declare(Resource::rw_raw_buffer("results", Binding::new(9, 0)));
        let threads: u32 = self.size.iter().product();
        let mut b = self.shader.define(self.cx, main);
        let (group, local) = (b.dx().group_id(0u32), b.dx().flattened_thread_id_in_group());
        let id = b.dx().umad(group, threads, local);
        let values = build(&mut b, id);
        for (offset, value) in (0u32..).step_by(4).zip(values) {
            let address = b.dx().umad(id, 4 * N as u32, offset);
            results.handle(&mut b).store(&mut b, address, value);
        }
        b.ret_void();
        b.finish().unwrap();
        self.bindings.bind(RESULTS, Buffer::zeroed((self.groups * threads) as usize * 4 * N));
        let program = Program::new(self.cx, &self.shader)?.with_options(self.options);
        program.dispatch(&mut self.bindings, [self.groups, 1, 1])?;
        Ok(self.bindings[RESULTS].to_vec())
    }

    #[track_caller]
    fn run<const N: usize>(
        &mut self,
        build: impl FnOnce(&mut Builder<'_>, Value) -> [Value; N],
    ) -> Vec<[u32; N]> {
        self.try_run(build).unwrap()
    }

    /// The results of the first thread, as floats.
    #[track_caller]
    fn floats<const N: usize>(
        &mut self,
        build: impl FnOnce(&mut Builder<'_>, Value) -> [Value; N],
    ) -> [f32; N] {
        self.run(build)[0].map(f32::from_bits)
    }
}

/// Builds `if condition { then }`.
fn when(b: &mut Builder<'_>, condition: Value, then: impl FnOnce(&mut Builder<'_>)) {
    let (inside, after) = (b.create_block(), b.create_block());
    b.cond_br(condition, inside, after);
    b.switch_to(inside);
    then(b);
    if !b.is_terminated() {
        b.br(after);
    }
    b.switch_to(after);
}
