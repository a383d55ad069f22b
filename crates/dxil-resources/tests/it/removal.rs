//! Taking resources out of a table.

use dxil_core::{ResourceClass, ShaderModel};
use dxil_ir::{Context, Module};
use dxil_ops::BuilderExt;
use dxil_resources::{Binding, ErrorKind, Resource, ResourceTable, Target};

use crate::build;

const TARGETS: [Target; 4] = [
    Target::shader(ShaderModel::V6_0),
    Target::shader(ShaderModel::V6_6),
    Target::library(ShaderModel::V6_3),
    Target::library(ShaderModel::V6_6),
];

fn listed(table: &ResourceTable) -> Vec<(u32, &[u8])> {
    table.iter().map(|resource| (resource.id(), resource.name())).collect()
}

#[test]
fn resources_go_and_handles_follow_the_rest() {
    for target in TARGETS {
        let (cx, mut module) = (&Context::new(), Module::new());
        let mut table = ResourceTable::new(target);
        let [_, fixed, _, free] = [
            ("a", Binding::new(0, 0)),
            ("b", Binding::new(0, 1).array(2)),
            ("c", Binding::AUTO),
            ("d", Binding::AUTO),
        ]
        .map(|(name, binding)| table.add(cx, &mut module, Resource::raw_buffer(name, binding)));
        let mut handles = Vec::new();
        let main = build(cx, &mut module, |b| {
            handles.extend([fixed, free].map(|resource| resource.handle(b).value()));
        });

        let error = table.retain(cx, &mut module, |it| it.name() > b"b".as_slice()).unwrap_err();
        let message = "SRV `b` (t1 to t2, space0) cannot be removed while the code may use it";
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::InUse, message));
        assert_eq!(table.iter().count(), 4);

        table.retain(cx, &mut module, |it| it.name() != b"a").unwrap();
        assert_eq!(listed(&table), [(0, &b"b"[..]), (1, b"c"), (2, b"d")]);
        table.remove_unused(cx, &mut module);
        assert_eq!(listed(&table), [(0, &b"b"[..]), (1, b"d")]);

        table.assign_registers(0).unwrap();
        table.finish(cx, &mut module).unwrap();
        let body = module.body(main.unwrap()).unwrap();
        let traced = handles.iter().map(|&it| table.trace(cx, &module, body, it).resource());
        assert_eq!(
            Vec::from_iter(traced.map(|resource| resource.unwrap().to_string())),
            ["SRV `b` (t1 to t2, space0)", "SRV `d` (t0, space0)"]
        );
    }
}

#[test]
fn a_used_resource_is_not_mistaken_for_another_with_its_registers() {
    let (cx, mut module) = (&Context::new(), Module::new());
    let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_6));
    table.add(cx, &mut module, Resource::raw_buffer("unused", Binding::new(0, 0)));
    let used =
        table.add(cx, &mut module, Resource::structured_buffer("used", Binding::new(0, 0), 4));
    build(cx, &mut module, |b| _ = used.handle(b)).unwrap();
    table.remove_unused(cx, &mut module);
    assert_eq!(table.finish(cx, &mut module).unwrap_err().kind(), ErrorKind::Overlap);
}

#[test]
fn a_handle_that_names_no_resource_keeps_them_all() {
    let (cx, mut module) = (&Context::new(), Module::new());
    let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_0));
    table.add(cx, &mut module, Resource::raw_buffer("a", Binding::new(0, 0)));
    build(cx, &mut module, |b| _ = b.dx().create_handle(ResourceClass::SRV, 7, 0u32, false))
        .unwrap();
    table.remove_unused(cx, &mut module);
    assert_eq!(listed(&table), [(0, &b"a"[..])]);
}

#[test]
fn a_reference_names_its_resource_through_every_edit() {
    for target in TARGETS {
        let (cx, mut module) = (&Context::new(), Module::new());
        let mut table = ResourceTable::new(target);
        let [a, b, c, d] = [
            ("a", Binding::new(0, 0)),
            ("b", Binding::new(0, 1).array(2)),
            ("c", Binding::new(0, 3)),
            ("d", Binding::AUTO),
        ]
        .map(|(name, binding)| table.add(cx, &mut module, Resource::rw_raw_buffer(name, binding)));
        build(cx, &mut module, |builder| _ = [b, c, d].map(|it| it.handle(builder))).unwrap();

        table.remove_unused(cx, &mut module);
        // It takes the registers of one that is gone, and an id that another had.
        let e = table.add(cx, &mut module, Resource::rw_raw_buffer("e", Binding::new(0, 0)));
        let place = |it: &Resource| Binding::new(1, 10 * (4 - it.id()));
        table.rebind(cx, &mut module, place).unwrap();

        let mut handles = Vec::new();
        let late = build(cx, &mut module, |builder| {
            handles.push(b.handle_at(builder, 1u32));
            handles.extend([c, d, e].map(|it| it.handle(builder)));
        });
        table.finish(cx, &mut module).unwrap();
        let body = module.body(late.unwrap()).unwrap();
        let expected = [(b, "b", 41), (c, "c", 30), (d, "d", 20), (e, "e", 10)];
        for (handle, (reference, name, register)) in handles.iter().zip(expected) {
            let origin = table.trace(cx, &module, body, handle.value());
            assert_eq!(origin.resource().unwrap().name(), name.as_bytes());
            assert_eq!(table.resolve(reference), origin.resource());
            if !target.is_library() {
                assert_eq!(cx.as_uint(origin.index().unwrap()), Some(register));
            }
        }

        assert_eq!(table.resolve(a), None);
        let error = build(cx, &mut module, |builder| _ = a.handle(builder)).unwrap_err();
        assert_eq!(error.message(), "the resource that was UAV 0 has been removed from its table");
    }
}
