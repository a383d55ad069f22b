//! Listings as people edit them.

use dxil::EmitOptions;
use dxil::container::Container;
use dxil::ir::{Context, text};
use dxil::resources::{Binding, Resource, TypedElement, TypedKind};
use dxil::shader::{Compute, Shader, ShaderFlags};
use dxil::validate::{Rule, validate_module};
use dxil::{ComponentType, ShaderModel};

/// A shader that stores to a typed buffer for each name, in registers from `first` on. It needs no other flag.
fn storing(cx: &Context, names: &[&str], first: u32) -> Shader {
    let mut shader = Shader::new(ShaderModel::V6_7);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let element = TypedElement::new(ComponentType::F32, 1);
    let add = |(&name, register)| {
        let binding = Binding::new(0, register);
        shader.add_resource(cx, Resource::rw_typed(name, binding, TypedKind::Buffer, element))
    };
    let buffers: Vec<_> = names.iter().zip(first..).map(add).collect();
    let mut b = shader.define(cx, main);
    for buffer in buffers {
        buffer.handle(&mut b).store(&mut b, 0u32, 1f32);
    }
    b.ret_void();
    b.finish().unwrap();
    shader
}

fn reread(cx: &Context, shader: Shader) -> Shader {
    let bytes = dxil::emit(cx, shader, &EmitOptions::default()).unwrap();
    Shader::from_container(cx, &Container::parse(&bytes).unwrap()).unwrap()
}

/// DXC refuses such a module: it takes a flag word of 0 to say that nothing was chosen.
#[test]
fn no_flags_at_all_do_not_let_uavs_alias() {
    let cx = &Context::new();
    let shader = reread(cx, storing(cx, &["a"], 0));
    assert_eq!(shader.flags, ShaderFlags::RESOURCES_MAY_NOT_ALIAS);
    let listing = text::print(cx, &shader.clone().encode(cx).unwrap().module).unwrap();
    let wiped = text::parse(cx, &listing.replace("i64 8589934592", "i64 0")).unwrap();
    let report = validate_module(cx, wiped.clone());
    assert_eq!(Vec::from_iter(report.errors().map(|it| it.rule())), [Rule::MetaFlagsUsage]);
    assert_eq!(reread(cx, Shader::from_module(cx, wiped).unwrap()).flags, shader.flags);

    let mut aliasing = storing(cx, &["a"], 0);
    aliasing.options.resources_may_alias = true;
    let aliasing = reread(cx, aliasing);
    assert!(aliasing.options.resources_may_alias && !aliasing.flags.is_empty());
}

#[test]
fn names_follow_resources_that_are_moved_or_renumbered() {
    let cx = &Context::new();
    let named = storing(cx, &["a", "b"], 0).resources;
    let names = |count: usize, first| {
        let mut resources = storing(cx, &["x", "y"][..count], first).resources;
        resources.strip_names(cx);
        resources.restore_names(cx, &named);
        Vec::from_iter(resources.iter().map(|it| it.name().to_owned()))
    };
    assert_eq!(names(2, 5), [b"a", b"b"]);
    assert_eq!(names(1, 1), [b"b"]);
    assert_eq!(names(1, 5), [b""]);
}
