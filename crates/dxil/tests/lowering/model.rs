//! The lowest shader model.

use dxil::ir::{Builder, Context};
use dxil::ops::{AtomicOpKind, BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource, ResourceHandle};
use dxil::shader::{Compute, Shader};
use dxil::{EmitOptions, ShaderModel};

fn lowest(
    precision: LowPrecision,
    emit: impl Fn(&mut Builder<'_>, ResourceHandle),
) -> Result<ShaderModel, String> {
    let cx = Context::new();
    let shader = Shader::build_at_lowest_model(&cx, |model| {
        let mut shader = Shader::new(model);
        shader.set_low_precision(precision);
        let main = shader.add_entry(&cx, "main", Compute::new([1, 1, 1]));
        let output =
            shader.add_resource(&cx, Resource::rw_raw_buffer("output", Binding::new(0, 0)));
        let mut b = shader.define(&cx, main);
        let output = output.handle(&mut b);
        emit(&mut b, output);
        b.ret_void();
        b.finish().map(|()| shader).map_err(|error| error.message().to_owned())
    })?;
    let model = shader.shader_model();
    dxil::emit(&cx, shader, &EmitOptions::default()).unwrap();
    Ok(model)
}

#[test]
fn a_shader_is_built_at_the_first_model_that_has_its_features() {
    let plain = LowPrecision::Minimum;
    assert_eq!(lowest(plain, |b, it| it.store(b, 0u32, 1u32)), Ok(ShaderModel::V6_0));
    assert_eq!(
        lowest(LowPrecision::Native, |b, it| it.store(b, 0u32, 1u16)),
        Ok(ShaderModel::V6_2)
    );
    let with_dot = lowest(plain, |b, it| {
        let sum = b.dx().dot4_add_u8_packed(0, 1, 2);
        it.store(b, 0u32, sum);
    });
    assert_eq!(with_dot, Ok(ShaderModel::V6_4));
    let with_atomic = lowest(plain, |b, it| {
        it.atomic(b, AtomicOpKind::ADD, 0u32, 1u64);
    });
    assert_eq!(with_atomic, Ok(ShaderModel::V6_6));
    assert!(
        lowest(plain, |b, it| it.store(b, (0u32, 0u32), 1u32)).unwrap_err().contains("coordinate")
    );
}
