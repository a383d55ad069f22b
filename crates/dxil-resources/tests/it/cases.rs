//! The declarations of `testdata/resources/cases.jsonl`: each must give DXC's record, words and binding.

use dxil_core::{ComponentType as C, FeedbackType, SamplerKind, ShaderModel};
use dxil_ir::{Context, Metadata, MetadataKind, Module, Type};
use dxil_resources::TypedKind::*;
use dxil_resources::{
    Binding, Resource, ResourceInfo as Info, ResourceTable, Target, TypedElement, UavFlags,
};
use serde_json::{Value as Json, json};

const PLAIN: UavFlags = UavFlags::empty();
const COHERENT: UavFlags = UavFlags::GLOBALLY_COHERENT;
const ORDERED: UavFlags = UavFlags::RASTERIZER_ORDERED;
const REORDER: UavFlags = UavFlags::REORDER_COHERENT;

/// What each line's `hlsl` declares.
#[rustfmt::skip]
fn resources(cx: &Context) -> Vec<Resource> {
    let (of, at) = (TypedElement::new, Binding::new);
    let r = |binding, info| Resource::new("r", binding, info);
    let (f32, i32, float3) = (cx.f32(), cx.i32(), cx.vector(cx.f32(), 3));
    let item = |fields: &[Type]| cx.named_struct("struct.Item", fields);
    let item20 = item(&[float3, i32, f32]);
    // The IR has no word for some of HLSL's types, so those are named in full.
    let named = |name: &str, inner| cx.named_struct(name, &[inner]);
    let symbol = |ty| cx.undef(cx.pointer(ty));
    let class = |name: &str, inner| symbol(named(name, inner));
    vec![
        r(at(0, 0), Info::typed(Texture1D, of(C::F32, 1))),
        r(at(2, 3), Info::typed(Texture2D, of(C::F32, 4))),
        r(at(0, 1), Info::typed(Texture3D, of(C::I32, 3))),
        r(at(0, 4), Info::typed(Texture1DArray, of(C::U32, 2))),
        r(at(1, 5), Info::typed(Texture2DArray, of(C::UNORM_F32, 4))),
        r(at(0, 6), Info::typed(TextureCube, of(C::F32, 3))),
        r(at(3, 7), Info::typed(TextureCubeArray, of(C::F32, 2))),
        r(at(0, 0), Info::typed(Buffer, of(C::F32, 4))),
        r(at(0, 1), Info::typed(Buffer, of(C::I32, 1))),
        r(at(0, 2), Info::typed(Buffer, of(C::SNORM_F32, 2))),
        r(at(0, 3), Info::typed(Buffer, of(C::F32, 2))).with_symbol(class("class.Buffer<vector<half, 2> >", cx.vector(f32, 2))),
        r(at(0, 4), Info::typed(Buffer, of(C::F16, 4))).with_symbol(class("class.Buffer<vector<min16float, 4> >", cx.vector(cx.f16(), 4))),
        r(at(0, 5), Info::typed(Buffer, of(C::I16, 1))).with_symbol(class("class.Buffer<min16int>", cx.i16())),
        r(at(0, 6), Info::typed(Buffer, of(C::U16, 2))).with_symbol(class("class.Buffer<vector<min16uint, 2> >", cx.vector(cx.i16(), 2))),
        r(at(0, 0), Info::typed(Buffer, of(C::F64, 2))),
        r(at(0, 1), Info::typed(Buffer, of(C::I64, 1))),
        r(at(0, 2), Info::typed(Buffer, of(C::U64, 2))),
        r(at(0, 3), Info::typed(Buffer, of(C::UNORM_F64, 1))),
        r(at(0, 2), Info::typed(Buffer, of(C::F16, 3))),
        r(at(0, 2), Info::typed(Buffer, of(C::I16, 2))),
        r(at(0, 2), Info::typed(Buffer, of(C::U16, 1))),
        r(at(0, 1), Info::typed(Buffer, of(C::PACKED_U8X32, 1))),
        r(at(0, 1), Info::typed(Buffer, of(C::F32, 4))).with_element_type(named("matrix<float, 2, 2>", cx.array(cx.vector(f32, 2), 2))),
        r(at(0, 1), Info::typed(Buffer, of(C::F32, 3))).with_element_type(cx.named_struct("struct.Pair", &[f32, cx.vector(f32, 2)])),
        r(at(0, 2), Info::texture_2d_ms(of(C::F32, 4), 8)),
        r(at(5, 2), Info::texture_2d_ms(of(C::U32, 1), 0)),
        r(at(0, 9), Info::texture_2d_ms_array(of(C::I32, 2), 4)),
        Resource::raw_buffer("r", at(4, 11)),
        Resource::structured_buffer("r", at(0, 2), 4).with_element_type(f32),
        Resource::structured_buffer("r", at(0, 2), 12).with_element_type(float3),
        Resource::structured_buffer("r", at(0, 2), 16).with_element_type(cx.vector(cx.f64(), 2)),
        r(at(0, 2), Info::structured_buffer(48, 4)).with_symbol(class("hostlayout.class.StructuredBuffer<matrix<float, 3, 4> >", cx.array(float3, 4))),
        Resource::structured_buffer("r", at(0, 2), 4).with_element_type(cx.i1()),
        r(at(0, 8), Info::structured_buffer(20, 4)).with_element_type(item(&[float3, cx.array(i32, 2)])),
        r(at(1, 8), Info::structured_buffer(24, 8)).with_element_type(item(&[f32, cx.f64(), i32])),
        r(at(0, 0), Info::structured_buffer(6, 2)).with_element_type(item(&[cx.f16(), cx.vector(cx.i16(), 2)])),
        r(at(0, 0), Info::structured_buffer(12, 4)).with_symbol(class("hostlayout.class.StructuredBuffer<Item>", item(&[f32, cx.vector(i32, 2)]))),
        r(at(0, 12), Info::acceleration_structure()),
        r(at(0, 13), Info::tbuffer(20)),
        r(at(0, 14), Info::tbuffer(24)),
        r(at(6, 16).array(5), Info::typed(Texture2D, of(C::F32, 4))),
        r(at(7, 2).unbounded(), Info::typed(Texture2D, of(C::F32, 1))),
        r(at(0, 1).array(12), Info::typed(Buffer, of(C::U32, 1))).with_symbol(symbol(cx.array(cx.array(named("class.Buffer<unsigned int>", i32), 4), 3))),
        r(at(0, 1), Info::rw_typed(Texture1D, of(C::F32, 2), PLAIN)),
        Resource::rw_typed("r", at(3, 2), Texture2D, of(C::UNORM_F32, 4)),
        r(at(0, 3), Info::rw_typed(Texture3D, of(C::U32, 1), COHERENT)),
        r(at(0, 4), Info::rw_typed(Texture1DArray, of(C::I32, 4), PLAIN)),
        r(at(0, 5).unbounded(), Info::rw_typed(Texture2DArray, of(C::F32, 3), PLAIN)),
        r(at(0, 6).array(2), Info::rw_typed(Buffer, of(C::I32, 2), PLAIN)),
        r(at(0, 7), Info::rw_typed(Texture2D, of(C::F32, 4), ORDERED)),
        r(at(0, 8), Info::rw_typed(Buffer, of(C::U32, 1), COHERENT | ORDERED)),
        Resource::rw_raw_buffer("r", at(0, 9)),
        r(at(2, 9), Info::rw_raw_buffer(COHERENT)),
        r(at(0, 10), Info::rw_raw_buffer(ORDERED)),
        r(at(0, 1), Info::rw_structured_buffer(20, 4, PLAIN)).with_element_type(item20),
        r(at(0, 1), Info::counted_buffer(20, 4, PLAIN)).with_element_type(item20),
        r(at(0, 2), Info::rw_structured_buffer(8, 1, COHERENT)),
        r(at(0, 3), Info::counted_buffer(16, 1, PLAIN)).with_symbol(class("class.AppendStructuredBuffer<vector<float, 4> >", cx.vector(f32, 4))),
        r(at(0, 4), Info::counted_buffer(20, 4, PLAIN)).with_symbol(class("class.ConsumeStructuredBuffer<Item>", item20)),
        r(at(0, 5), Info::rw_structured_buffer(20, 4, ORDERED)).with_element_type(item20),
        r(at(0, 6), Info::rw_texture_2d_ms(of(C::F32, 4), 4, PLAIN)),
        r(at(0, 7), Info::rw_texture_2d_ms_array(of(C::U32, 2), 2, COHERENT)),
        r(at(0, 1), Info::feedback_texture_2d(FeedbackType::MIN_MIP)),
        r(at(1, 2), Info::feedback_texture_2d_array(FeedbackType::MIP_REGION_USED)),
        r(at(0, 3), Info::rw_typed(Texture2D, of(C::U64, 1), PLAIN).with_atomic64(true)),
        r(at(0, 4), Info::rw_structured_buffer(8, 1, PLAIN).with_atomic64(true)).with_symbol(class("class.RWStructuredBuffer<long long>", cx.i64())),
        r(at(0, 5), Info::rw_raw_buffer(PLAIN).with_atomic64(true)),
        Resource::cbuffer("r", at(0, 1), 4),
        Resource::cbuffer("r", at(3, 2), 68),
        Resource::cbuffer("r", at(0, 0), 88),
        Resource::cbuffer("r", at(0, 4).array(3), 68).with_element_type(named("hostlayout.r", i32)),
        Resource::sampler("r", at(0, 1)),
        Resource::comparison_sampler("r", at(1, 2)),
        r(at(2, 3).unbounded(), Info::sampler(SamplerKind::DEFAULT)),
        r(at(1, 3), Info::rw_typed(Buffer, of(C::U32, 1), PLAIN)),
        r(at(0, 1), Info::rw_structured_buffer(4, 1, REORDER)).with_element_type(f32),
        r(at(0, 2), Info::rw_typed(Texture2D, of(C::F32, 4), REORDER)),
    ]
}

/// A record as the cases spell it, with its tags in line. A global is `@r`, as only DXC mangles names.
pub(crate) fn spell(cx: &Context, node: Option<Metadata>) -> String {
    let Some(node) = node else { return "null".into() };
    match cx.metadata_kind(node) {
        MetadataKind::String(text) => format!("!\"{}\"", text.escape_ascii()),
        MetadataKind::Tuple(items) => {
            format!(
                "!{{{}}}",
                items.iter().map(|&item| spell(cx, item)).collect::<Vec<_>>().join(", ")
            )
        }
        MetadataKind::Constant(constant) => {
            let ty = cx.constant_type(constant);
            let value = match (cx.as_int(constant), cx.constant_kind(constant).parts().next()) {
                (Some(flag), _) if ty == cx.i1() => (flag != 0).to_string(),
                (Some(number), _) => number.to_string(),
                (_, Some(global)) => format!(
                    "bitcast ({} @r to {})",
                    cx.constant_type(global).display(cx),
                    ty.display(cx)
                ),
                _ => "undef".into(),
            };
            format!("{} {value}", ty.display(cx))
        }
        other => panic!("a record holds {other:?}"),
    }
}

fn unmangled(record: &str) -> String {
    match record.split_once("@\"\\01?") {
        Some((before, after)) => format!("{before}@r{}", after.split_once('"').unwrap().1),
        None => record.into(),
    }
}

#[test]
fn every_case_gives_dxcs_record_words_and_binding() {
    let text = std::fs::read_to_string(crate::testdata("resources/cases.jsonl")).unwrap();
    let cx = &Context::new();
    let resources = resources(cx);
    assert_eq!((text.lines().count(), resources.len()), (77, 77));
    for (line, resource) in text.lines().zip(resources) {
        let case: Json = serde_json::from_str(line).unwrap();
        let (hlsl, info, binding) = (&case["hlsl"], *resource.info(), resource.binding());
        assert_eq!(
            json!([info.class().name(), info.kind().name()]),
            json!([case["class"], case["kind"]]),
            "{hlsl}"
        );
        assert_eq!(json!(info.to_words()), case["props"], "{hlsl}");
        assert_eq!(
            Info::from_constant(cx, info.to_constant(cx)).unwrap().to_words(),
            info.to_words(),
            "{hlsl}"
        );

        let is_library = case["bind"].is_null();
        let target = if is_library { Target::library } else { Target::shader }(ShaderModel::V6_6);
        let mut table = ResourceTable::new(target);
        table.add(cx, &mut Module::new(), resource);
        if !is_library {
            table.strip_names(cx);
            let constant = binding.to_constant(cx, info.class());
            let fields =
                [0, 1, 2, 3].map(|field| cx.as_uint(cx.constant_member(constant, field).unwrap()));
            assert_eq!(json!(fields), case["bind"], "{hlsl}");
            assert_eq!(
                Binding::from_constant(cx, constant),
                Some((info.class(), binding)),
                "{hlsl}"
            );
        }
        let record = table.iter().next().unwrap().to_metadata(cx);
        assert_eq!(
            spell(cx, Some(record)),
            unmangled(case["metadata"].as_str().unwrap()),
            "{hlsl}"
        );

        // A record lacks only a UAV's sample count and a `tbuffer`'s size.
        let read = Resource::from_metadata(cx, info.class(), record).unwrap();
        assert_eq!(read.to_metadata(cx), record, "{hlsl}");
        if !(info.is_uav() && info.is_multisample()) && case["kind"] != "TBuffer" {
            assert_eq!(json!(read.info().to_words()), case["props"], "{hlsl}");
        }
    }
}
