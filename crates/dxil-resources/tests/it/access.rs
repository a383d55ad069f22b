//! Each scene must make the calls, with the operands, that DXC makes for its HLSL.

use dxil_core::{ComponentType, ShaderModel};
use dxil_ir::{AttributeKind, BinaryOp, Body, ConstantKind, Context, InstKind, Module, Value};
use dxil_ops::OpCall;
use dxil_resources::{Binding, Resource, ResourceTable, Target, TypedElement, TypedKind};
use samples::resource_scenes::SCENES;

use crate::{build, for_each_module};

/// The calls of `main` that have effects, each with the whole expression of every operand. That leaves out
/// what may differ: the order of pure instructions, their sharing, and those that are dead.
pub(crate) fn effects(cx: &Context, module: &Module) -> Vec<String> {
    let body = module.body(module.function_named("main").unwrap()).unwrap();
    let has_effect = |&inst: &_| {
        let attribute =
            OpCall::of(cx, module, body.kind(inst)).map(|call| call.info().unwrap().attribute());
        attribute.is_some_and(|attribute| {
            !matches!(attribute, Some(AttributeKind::READ_NONE | AttributeKind::READ_ONLY))
        })
    };
    body.all_insts()
        .filter(has_effect)
        .map(|inst| expression(cx, module, body, inst.into()))
        .collect()
}

fn expression(cx: &Context, module: &Module, body: &Body, value: Value) -> String {
    let spell = |value: &Value| expression(cx, module, body, *value);
    let list = |values: &[Value]| values.iter().map(spell).collect::<Vec<_>>().join(", ");
    let ty = body.value_type(cx, value).display(cx);
    let kind = match value.as_constant().map(|constant| cx.constant_kind(constant)) {
        None => body.definition(value).unwrap(),
        Some(ConstantKind::Expr(expr)) => expr.kind(),
        Some(ConstantKind::Aggregate(members)) => {
            return format!(
                "{ty} {{{}}}",
                list(&members.iter().map(|&member| member.into()).collect::<Vec<_>>())
            );
        }
        Some(ConstantKind::Variable(global)) => {
            let name = str::from_utf8(module[global].name()).unwrap();
            return format!(
                "{ty} @{}",
                name.trim_start_matches("\u{1}?").split('@').next().unwrap()
            );
        }
        Some(scalar) => return format!("{ty} {scalar:?}"),
    };
    match kind {
        InstKind::Call { callee, args, .. } => {
            format!(
                "{ty} {}({})",
                module[cx.as_function(callee).unwrap()].name().escape_ascii(),
                list(args)
            )
        }
        InstKind::Binary { op, lhs, rhs, .. } => {
            let mut operands = [lhs, rhs].each_ref().map(spell);
            if matches!(op, BinaryOp::Add | BinaryOp::Or) {
                operands.sort();
            }
            format!("{op:?}({})", operands.join(", "))
        }
        InstKind::Cast { op, value, .. } => format!("{ty} {op:?}({})", spell(&value)),
        InstKind::ICmp { predicate, lhs, rhs, .. } => {
            format!("{predicate:?}({})", list(&[lhs, rhs]))
        }
        InstKind::ExtractValue { aggregate, indices, .. } => {
            format!("{}{indices:?}", spell(&aggregate))
        }
        InstKind::Load { pointer, .. } => format!("load({})", spell(&pointer)),
        InstKind::GetElementPtr { pointer, indices, .. } => {
            let mark = value
                .as_inst()
                .and_then(|inst| body.attachment(inst, cx.attachment_kind("dx.nonuniform")));
            format!("{}[{}] {mark:?}", spell(&pointer), list(indices))
        }
        other => panic!("no scene has a {other:?}"),
    }
}

/// Each record's fields, but for the symbol and the name.
fn records(cx: &Context, table: &ResourceTable) -> Vec<String> {
    let anonymous = |resource: &dxil_resources::Resource| {
        let fields = cx.as_md_tuple(resource.to_metadata(cx)).unwrap();
        crate::cases::spell(cx, Some(cx.md_tuple(fields[..1].iter().chain(&fields[3..]).copied())))
    };
    table.iter().map(anonymous).collect()
}

fn assert_same(name: &str, ours: &[String], theirs: &[String]) {
    for (position, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
        assert_eq!(ours, theirs, "{name}, item {position}");
    }
    assert_eq!(ours.len(), theirs.len(), "{name}");
}

#[test]
fn every_access_is_the_one_that_dxc_emits() {
    let mut compared = 0;
    for_each_module("resources", |name, cx, theirs, target| {
        let (_, scene) =
            SCENES.iter().find(|(scene, _)| name.split('.').next() == Some(scene)).unwrap();
        let (mut ours, mut table) = (Module::new(), ResourceTable::new(target));
        ours.set_data_layout(theirs.data_layout());
        build(cx, &mut ours, |b| scene(b, &mut table))
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        table.finish(cx, &mut ours).unwrap();
        dxil_ir::verify(cx, &ours).unwrap();
        assert_same(name, &effects(cx, &ours), &effects(cx, &theirs));
        let tables =
            [&ours, &theirs].map(|module| ResourceTable::read(cx, module, target).unwrap());
        assert_same(name, &records(cx, &tables[0]), &records(cx, &tables[1]));
        compared += 1;
    });
    assert_eq!(compared, 28);
}

#[test]
fn rebinding_moves_the_registers_of_every_handle() {
    for_each_module("resources", |name, cx, mut module, target| {
        if !name.starts_with("handles.sm") {
            return;
        }
        let mut table = ResourceTable::read(cx, &module, target).unwrap();
        let before = effects(cx, &module);
        let place = |resource: &dxil_resources::Resource| {
            let binding = resource.binding();
            Binding::new(binding.space().unwrap() + 7, binding.register().unwrap() + 100)
        };
        table.rebind(cx, &mut module, place).unwrap();
        dxil_ir::verify(cx, &module).unwrap();
        assert_eq!(table.iter().nth(1).unwrap().binding(), Binding::new(8, 103).array(4));
        let after = effects(cx, &module);
        assert_eq!(before.len(), after.len());
        // `some[2]` was register 5, and `some[i]` was `i + 3`.
        assert!(after[2].contains("i32 Int(105), i1"), "{}", after[2]);
        assert!(after[3].contains("Add(i32 Int(103), "), "{}", after[3]);
        let has_range = after[2].contains("{i32 Int(103), i32 Int(106), i32 Int(8), i8 Int(0)}");
        assert_eq!(has_range, target.shader_model() >= ShaderModel::V6_6);
    });
}

#[test]
fn a_rebinding_that_is_refused_changes_nothing() {
    let mut refused = 0;
    for_each_module("resources", |name, cx, mut module, target| {
        if !name.starts_with("handles.sm") {
            return;
        }
        let mut table = ResourceTable::read(cx, &module, target).unwrap();
        let before = (records(cx, &table), effects(cx, &module));
        let error = table.rebind(cx, &mut module, |_| Binding::new(9, 9)).unwrap_err();
        assert_eq!(error.kind(), dxil_resources::ErrorKind::Overlap);
        assert_eq!((records(cx, &table), effects(cx, &module)), before);
        refused += 1;
    });
    assert!(refused > 0);
}

#[test]
fn a_vector_stands_for_its_lanes() {
    let effects_with = |vectors: bool| {
        let (cx, mut module) = (&Context::new(), Module::new());
        let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_2));
        let texel = TypedElement::new(ComponentType::U32, 2);
        let [image, buffer] = [
            Resource::rw_typed("image", Binding::new(0, 0), TypedKind::Texture2D, texel),
            Resource::rw_raw_buffer("buffer", Binding::new(0, 1)),
        ]
        .map(|resource| table.add(cx, &mut module, resource));
        let built = build(cx, &mut module, |b| {
            let mut pair = vec![b.value(3u32), b.value(5u32)];
            if vectors {
                pair = vec![b.aggregate(cx.vector(cx.i32(), 2), &pair)];
            }
            image.handle(b).store(b, &pair, &pair);
            buffer.handle(b).store(b, 0u32, &pair);
        });
        built.unwrap();
        effects(cx, &module)
    };
    assert_eq!(effects_with(true).len(), 2);
    assert_eq!(effects_with(true), effects_with(false));
}
