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
