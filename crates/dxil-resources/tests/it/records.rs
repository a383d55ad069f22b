//! Records that others wrote, and records that are odd or broken.

use dxil_core::{ComponentType, ResourceClass, ResourceKind, ShaderModel};
use dxil_ir::{Context, Metadata};
use dxil_ops::{Op, OpCall};
use dxil_resources::{
    Binding, ErrorKind, Resource, ResourceInfo, ResourceTable, Target, TypedElement, TypedKind,
};

use crate::for_each_module;

#[test]
fn every_table_is_written_back_unchanged() {
    let mut records = 0;
    for folder in ["corpus", "resources"] {
        for_each_module(folder, |name, cx, module, target| {
            let table = ResourceTable::read(cx, &module, target).unwrap();
            let node = module.named_metadata("dx.resources").map(|nodes| nodes[0]);
            assert_eq!(
                crate::cases::spell(cx, table.to_metadata(cx)),
                crate::cases::spell(cx, node),
                "{name}"
            );
            assert_eq!(table.to_metadata(cx), node, "{name}");
            assert_eq!(table.overlaps(), [], "{name}");
            records += table.iter().count();
        });
    }
    assert!(records > 400, "{records}");
}

/// Mesa writes a sample count as an `i1`, so its nodes change and their meaning does not.
#[test]
fn mesas_tables_keep_their_meaning() {
    for_each_module("mesa", |name, cx, mut module, target| {
        let before = ResourceTable::read(cx, &module, target).unwrap();
        let node = before.write(cx, &mut module);
        let after = ResourceTable::read(cx, &module, target).unwrap();
        assert!(before.iter().eq(after.iter()), "{name}");
        let entry = module.named_metadata("dx.entryPoints").unwrap()[0];
        assert_eq!(cx.as_md_tuple(entry).unwrap()[3], node, "{name}");
    });
}

#[test]
fn every_handle_leads_to_the_record_that_its_annotation_describes() {
    let mut annotated = 0;
    for_each_module("corpus", |name, cx, module, target| {
        let table = ResourceTable::read(cx, &module, target).unwrap();
        for (_, body) in module.bodies() {
            for inst in body.all_insts() {
                let Some(call) = OpCall::of(cx, &module, body.kind(inst)) else { continue };
                let origin = table.trace(cx, &module, body, inst.into());
                if matches!(call.op(), Op::CREATE_HANDLE | Op::CREATE_HANDLE_FROM_BINDING) {
                    assert!(origin.resource().is_some() && origin.index().is_some(), "{name}");
                }
                let (Some(words), Some(record)) =
                    (origin.annotation(), origin.resource().map(Resource::info))
                else {
                    continue;
                };
                let facts = |info: &ResourceInfo| {
                    let count = info.element().map(TypedElement::count);
                    (
                        info.class(),
                        info.kind(),
                        info.stored_component(),
                        count,
                        info.stride(),
                        info.alignment(),
                    )
                };
                assert_eq!(facts(record), facts(&words), "{name}: {}", origin.resource().unwrap());
                annotated += 1;
            }
        }
    });
    assert!(annotated > 100, "{annotated}");
}

/// A texture UAV's record, after `edit`.
fn edited(cx: &Context, edit: impl FnOnce(&mut Vec<Option<Metadata>>)) -> Metadata {
    let element = TypedElement::new(ComponentType::F32, 4);
    let record = Resource::rw_typed("image", Binding::new(0, 1), TypedKind::Texture2D, element)
        .to_metadata(cx);
    let mut fields = cx.as_md_tuple(record).unwrap().to_vec();
    edit(&mut fields);
    cx.md_tuple(fields)
}

#[test]
fn odd_values_are_kept_for_a_validator() {
    let cx = &Context::new();
    let note = cx.md_string("new");
    let record = edited(cx, |fields| {
        fields[6] = Some(cx.md_constant(99u32));
        fields[8] = Some(cx.md_constant(true));
        let tags = [0u32, 77, 1, 3, 50].map(|number| cx.md_constant(number));
        fields[10] = Some(cx.md_tuple(tags.into_iter().chain([note])));
    });
    let resource = Resource::from_metadata(cx, ResourceClass::UAV, record).unwrap();
    let info = resource.info();
    assert_eq!(
        (info.kind(), info.has_counter(), info.stride()),
        (ResourceKind::from_raw(99), true, Some(3))
    );
    assert_eq!(info.stored_component(), Some(ComponentType::from_raw(77)));
    assert_eq!(resource.unknown_tags(), [(50, Some(note))]);
    assert_eq!(resource.to_metadata(cx), record);
}

#[test]
fn a_malformed_record_is_named_with_its_field() {
    let cx = &Context::new();
    let (text, one) = (Some(cx.md_string("x")), Some(cx.md_constant(1u32)));
    let set = |position: usize, field| edited(cx, |fields| fields[position] = field);
    let cases = [
        (set(4, text), "UAV record 1 (`image`): the lower bound is not an integer"),
        (set(1, None), "UAV record 1 (`image`): the symbol is not a constant"),
        (set(2, one), "UAV record 1: the name is not a string"),
        (set(8, None), "UAV record 1 (`image`): the counter flag is not an integer"),
        (
            set(10, Some(cx.md_tuple([one]))),
            "UAV record 1 (`image`): the property list is not pairs of a tag and a value",
        ),
        (
            set(10, Some(cx.md_tuple([one, text]))),
            "UAV record 1 (`image`): the stride is not an integer",
        ),
        (
            edited(cx, |fields| fields.truncate(9)),
            "UAV record 1 (`image`): the record has 9 fields, not 11",
        ),
        (cx.md_string("x"), "UAV record 1: the record is not a tuple"),
    ];
    let read = |node| {
        ResourceTable::from_metadata(cx, node, Target::shader(ShaderModel::V6_0)).unwrap_err()
    };
    for (record, message) in cases {
        let error =
            read(cx.md_tuple([None, Some(cx.md_tuple([edited(cx, |_| {}), record])), None, None]));
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Malformed, message));
    }
    assert_eq!(read(cx.md_empty()).to_string(), "the resource table has 0 fields, not 4");
    assert_eq!(
        read(cx.md_tuple([None, None, text, None])).to_string(),
        "the list of constant buffers is not a tuple"
    );
}

#[test]
fn records_cannot_multiply_a_long_name_or_many_tags() {
    let cx = &Context::new();
    let name = cx.md_string("n".repeat(1 << 14));
    let tags = cx.md_tuple(vec![cx.md_constant(50u32); 1 << 12]);
    for (position, shared) in [(2, name), (10, tags)] {
        let record = edited(cx, |fields| fields[position] = Some(shared));
        let read = |copies| {
            let node = cx.md_tuple([None, Some(cx.md_tuple(vec![record; copies])), None, None]);
            ResourceTable::from_metadata(cx, node, Target::shader(ShaderModel::V6_0))
        };
        assert_eq!(read(10).unwrap().iter().count(), 10);
        assert_eq!(read(1 << 16).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_symbol_whose_type_holds_itself_is_read() {
    let cx = &Context::new();
    let endless = cx.declare_struct("endless");
    cx.define_struct(endless, &[endless, endless]);
    let record =
        edited(cx, |fields| fields[1] = Some(cx.md_constant(cx.undef(cx.pointer(endless)))));
    assert_eq!(
        Resource::from_metadata(cx, ResourceClass::UAV, record).unwrap().to_metadata(cx),
        record
    );
}

#[test]
fn equality_counts_every_parameter() {
    let image = |count| {
        Resource::typed(
            "a",
            Binding::new(0, 0),
            TypedKind::Texture2D,
            TypedElement::new(ComponentType::F32, count),
        )
    };
    assert_eq!(image(4), image(4));
    assert_ne!(image(4), image(3));
    assert_ne!(image(4), image(4).with_id(1));
    assert_ne!(ResourceInfo::structured_buffer(16, 4), ResourceInfo::structured_buffer(16, 8));
}
