//! Type annotations, buffer layouts and the `STAT` part.

use dxil::container::PartKind;
use dxil::ir::{Builder, Context, IntPredicate, Value, bitcode, text};
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::resources::{Binding, ResourceHandle, UavFlags};
use dxil::shader::annotations::TypeAnnotations;
use dxil::shader::layout::{DataType, Layout, Orientation, StructType};
use dxil::shader::{Compute, Reflection, Shader, listing};
use dxil::{ComponentType as C, EmitOptions, ErrorKind, ShaderModel};

use crate::{container, containers, emit, part, read, read_text, shader};

/// Each member's name, type and offset, and whether it is used.
fn members(layout: &Layout) -> Vec<String> {
    let line = |it: &dxil::shader::layout::Member| {
        let bits = it.bits().map(|bits| format!(" bits {bits:?}")).unwrap_or_default();
        let unused = if it.is_used() { "" } else { " unused" };
        format!(
            "{} {} at {}{bits}{unused}",
            it.layout(),
            String::from_utf8_lossy(it.name()),
            it.offset()
        )
    };
    layout.members().iter().map(line).collect()
}

fn layout_of(cx: &Context, shader: &Shader, name: &str) -> Layout {
    shader.layouts(cx).unwrap().into_iter().find(|(it, _)| it.name() == name.as_bytes()).unwrap().1
}

fn corpus_layout(file: &str, name: &str) -> Layout {
    let cx = Context::new();
    layout_of(&cx, &shader(&cx, &read(&format!("corpus/{file}.dxil"))), name)
}

#[test]
fn annotations_come_back_as_the_nodes_that_they_were() {
    for (name, bytes) in containers("corpus") {
        let container = container(&bytes);
        for program in [container.reflection_program(), container.debug_program()]
            .into_iter()
            .flat_map(Result::unwrap)
        {
            let cx = Context::new();
            let module = bitcode::read(&cx, program.bitcode()).unwrap();
            let mut again = module.clone();
            again.remove_named_metadata("dx.typeAnnotations");
            TypeAnnotations::read(&cx, &module).unwrap().write(&cx, &mut again);
            assert_eq!(
                again.named_metadata("dx.typeAnnotations"),
                module.named_metadata("dx.typeAnnotations"),
                "{name}"
            );
        }
    }
}

#[test]
fn unknown_tags_and_a_cycle_of_bit_fields_are_kept() {
    let source = r#"
        %S = type { i32 }
        !dx.typeAnnotations = !{!0}
        !0 = !{i32 0, %S undef, !1}
        !1 = !{i32 4, !2, !{i32 0, !{!{i32 9, !"argument"}}, i32 77, !"struct"}}
        !2 = !{i32 6, !"a", i32 11, !{!2}, i32 99, !"field"}"#;
    let cx = Context::new();
    let mut module = text::parse(&cx, source).unwrap();
    let annotations = TypeAnnotations::read(&cx, &module).unwrap();
    let (_, annotation) = annotations.structs().next().unwrap();
    assert_eq!(annotation.unknown_tags, [(77, Some(cx.md_string("struct")))]);
    assert_eq!(annotation.fields[0].unknown_tags, [(99, Some(cx.md_string("field")))]);
    annotations.write(&cx, &mut module);
    assert_eq!(TypeAnnotations::read(&cx, &module).unwrap(), annotations);
}

#[test]
fn the_reflection_part_is_that_of_dxc_with_its_marks_of_use_wiped() {
    for (name, bytes) in containers("corpus") {
        let cx = Context::new();
        let mut shader = shader(&cx, &bytes);
        shader.annotations.retain_structs(|_, annotation| {
            annotation.fields.iter_mut().for_each(|field| field.used = false);
            true
        });
        let ours = emit(&cx, shader);
        assert!(part(&ours, PartKind::STAT) == part(&bytes, PartKind::STAT), "{name}");
    }
}

#[test]
fn the_program_is_stripped_as_dxc_strips_it() {
    let cx = Context::new();
    let kept = shader(&cx, &read("corpus/ps-textured.keep-reflect.dxil"));
    let options = EmitOptions::default().with_reflection(Reflection::Stripped);
    let ours = dxil::emit(&cx, kept, &options).unwrap();
    assert!(part(&ours, PartKind::STAT).is_none());
    assert_eq!(crate::listing(&ours), crate::listing(&read("corpus/ps-textured.dxil")));
}

#[test]
fn a_constant_buffer_has_the_offsets_that_dxc_lists() {
    let scene = corpus_layout("cs-cbuffer-layouts", "Scene");
    let expected = [
        "column_major float3x4 view at 0",
        "row_major float2x3 skew at 64",
        "Lamp[3] lamps at 96",
        "min16int level at 288",
        "uint64_t frame at 304",
        "double clock at 312",
        "int unused at 320 unused",
    ];
    assert_eq!((members(&scene), scene.size()), (expected.map(String::from).to_vec(), 324));
    let lamp = scene.member("lamps").unwrap().layout().without_arrays();
    assert_eq!(
        members(lamp),
        ["float3 direction at 0", "bool on at 12", "float2 cone at 16", "float[2] falloff at 32"]
    );
    assert_eq!(
        members(&corpus_layout("cs-tbuffer", "Palette")),
        ["float4[16] swatches at 0", "int swatchCount at 256"]
    );
}

#[test]
fn a_structured_buffer_has_its_base_class_and_its_bit_fields() {
    let packet = corpus_layout("cs-templates-bitfields.debug", "packets");
    assert_eq!(members(&packet), ["Header Header at 0", "geometry::Tuple<float, 3> body at 4"]);
    assert_eq!(packet.size(), 16);
    assert_eq!(
        members(packet.members()[0].layout()),
        ["uint kind at 0 bits 0..3", "int offset at 0 bits 3..16", "uint serial at 0 bits 16..32"]
    );
}

#[test]
fn stated_members_are_packed_as_dxc_packs_them() {
    for (file, precision, half) in [
        ("cs-cbuffer-layouts", LowPrecision::Minimum, C::F32),
        ("cs-cbuffer-layouts.16bit", LowPrecision::Native, C::F16),
    ] {
        let lamp = StructType::new("Lamp")
            .member("direction", DataType::vector(C::F32, 3))
            .member("on", DataType::scalar(C::I1))
            .member("cone", DataType::vector(half, 2))
            .member("falloff", DataType::scalar(C::F32).array(2));
        let scene = StructType::new("Scene")
            .member("view", DataType::matrix(C::F32, 3, 4, Orientation::COLUMN_MAJOR))
            .member("skew", DataType::matrix(C::F32, 2, 3, Orientation::ROW_MAJOR))
            .member("lamps", DataType::from(lamp).array(3))
            .member("level", DataType::scalar(C::I16))
            .member("frame", DataType::scalar(C::U64))
            .member("clock", DataType::scalar(C::F64))
            .member("unused", DataType::scalar(C::I32));
        let placed = StructType::new("Placed")
            .member_at(72, "late", DataType::scalar(C::F32))
            .member_at(4, "early", DataType::vector(C::U32, 2));

        let cx = Context::new();
        let mut shader = Shader::new(ShaderModel::V6_2);
        shader.set_low_precision(precision);
        for (name, stated) in [("Scene", scene), ("Placed", placed)] {
            let (_, ours) = shader.add_cbuffer(&cx, Binding::AUTO, &stated).unwrap();
            let facts = |layout: &Layout| {
                let lines = members(layout)
                    .into_iter()
                    .map(|line| line.trim_end_matches(" unused").to_owned());
                (Vec::from_iter(lines), layout.size())
            };
            assert_eq!(facts(&ours), facts(&corpus_layout(file, name)), "{file}");
        }
    }
}

#[test]
fn a_built_shader_reflects_its_buffers_and_what_it_reads() {
    let cx = Context::new();
    let mut built = Shader::new(ShaderModel::V6_6);
    let stated = StructType::new("Tuning")
        .member("first", DataType::scalar(C::U32))
        .member("spare", DataType::scalar(C::F32))
        .member("curve", DataType::scalar(C::F32).array(4));
    let (tuning, layout) = built.add_cbuffer(&cx, Binding::AUTO, &stated).unwrap();
    let add = |shader: &mut Shader, name, component| {
        let element = DataType::scalar(component);
        shader
            .add_rw_structured_buffer(&cx, name, Binding::AUTO, &element, UavFlags::empty())
            .unwrap()
            .0
    };
    let (unsigned, _) = (add(&mut built, "unsigned", C::U32), add(&mut built, "signed", C::I32));
    let main = built.add_entry(&cx, "main", Compute::new([1; 3]));
    let mut b = built.define(&cx, main);
    let (tuning, unsigned) = (tuning.handle(&mut b), unsigned.handle(&mut b));
    let first = tuning.load(&mut b, 0u32, cx.i32(), 1)[0];
    let offset = b.shl(first, 4u32);
    let offset = b.add(offset, layout.member("curve").unwrap().offset());
    let point = tuning.load(&mut b, offset, cx.i32(), 1)[0];
    unsigned.store(&mut b, (0u32, 0u32), [point]);
    b.ret_void();
    b.finish().unwrap();

    let bytes =
        dxil::emit(&cx, built, &EmitOptions::default().with_reflection(Reflection::Separate))
            .unwrap();
    assert!(!crate::listing(&bytes).contains("curve"));
    let cx = Context::new();
    let read = shader(&cx, &bytes);
    assert_eq!(
        members(&layout_of(&cx, &read, "Tuning")),
        ["uint first at 0", "float spare at 4 unused", "float[4] curve at 16"]
    );
    // One IR type could not tell these two apart.
    assert_eq!(
        ["unsigned", "signed"].map(|name| layout_of(&cx, &read, name).to_string()),
        ["uint", "int"]
    );
}

/// DXC's validator finds fault with some layouts of DXC's own, but only sees those that the program keeps.
#[test]
fn a_layout_that_leaves_the_program_is_not_validated() {
    let emit = |reflection| {
        let (cx, mut built) = (Context::new(), Shader::new(ShaderModel::V6_2));
        let inner = StructType::new("Inner")
            .member("first", DataType::scalar(C::F32))
            .member("column", DataType::matrix(C::F32, 2, 1, Orientation::ROW_MAJOR));
        let outer = StructType::new("Outer").member("inner", inner);
        built.add_cbuffer(&cx, Binding::AUTO, &outer).unwrap();
        let main = built.add_entry(&cx, "main", Compute::new([1; 3]));
        let mut b = built.define(&cx, main);
        b.ret_void();
        b.finish().unwrap();
        dxil::emit(&cx, built, &EmitOptions::default().with_reflection(reflection))
    };
    emit(Reflection::Separate).unwrap();
    let error = emit(Reflection::InProgram).unwrap_err().to_string();
    assert!(error.contains("Sm.CBufferArrayOffsetAlignment"), "{error}");
}

#[test]
fn a_type_that_hlsl_lacks_is_refused_by_name() {
    let float = |len| DataType::vector(C::F32, len);
    let members = || StructType::new("B");
    for (stated, expected) in [
        (members().member("a", float(5)), "buffer `B`: member `a`: a vector or a matrix has 5"),
        (members().member("a", float(1).array(0)), "an array has no elements"),
        (members().member("a", DataType::scalar(C::INVALID)), "cannot hold a component"),
        (members().member("a", float(4).array(u32::MAX)), "larger than 4 GiB"),
        (
            members().member_at(12, "a", float(2)),
            "cannot stand at offset 12; the next that suits it is 16",
        ),
        (members().member("a", float(2)).member_at(4, "b", float(1)), "member `b` overlaps `a`"),
        (members(), "holds nothing"),
    ] {
        let mut shader = Shader::new(ShaderModel::V6_0);
        let error = shader.add_cbuffer(&Context::new(), Binding::AUTO, &stated).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
        assert!(shader.resources.is_empty() && shader.annotations.is_empty());
    }
}

#[test]
fn structs_that_double_at_each_level_meet_the_limit() {
    let mut source = read_text("corpus/ps-textured.keep-reflect.ll").replace(
        "%Material = type { <4 x float>, float }",
        "%Material = type { <4 x float>, %S0 }\n%S60 = type {}",
    );
    let mut list = String::new();
    for level in 0..60 {
        source = format!("%S{level} = type {{ %S{0}, %S{0} }}\n{source}", level + 1);
        list += &format!(
            "%S{level} undef, !{{i32 0, !{{i32 6, !\"{}\"}}, !{{}}}}, ",
            "n".repeat(50_000)
        );
    }
    let cx = Context::new();
    let module =
        text::parse(&cx, &source.replace("%Material undef, ", &format!("{list}%Material undef, ")))
            .unwrap();
    assert!(
        listing::of_module(&cx, &module)
            .unwrap()
            .contains("; error: the types expand past the limit")
    );
    assert_eq!(
        Shader::from_module(&cx, module).unwrap().layouts(&cx).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

/// DXC's own marks are wrong for seven of these buffers.
#[test]
fn a_member_is_used_if_an_index_can_reach_it() {
    for name in ["used-members", "used-members.od"] {
        let cx = &Context::new();
        let original = shader(cx, &read(&format!("editing/{name}.dxil")));
        let rebuilt = emit(cx, original.clone());
        let marks =
            bitcode::read(cx, container(&rebuilt).reflection_program().unwrap().unwrap().bitcode());
        for shader in [original, Shader::from_module(cx, marks.unwrap()).unwrap()] {
            let layouts = shader.layouts(cx).unwrap();
            assert_eq!(layouts.len(), 13);
            for member in layouts.iter().flat_map(|(_, layout)| layout.members()) {
                let member_name = String::from_utf8_lossy(member.name());
                // Without optimisation, the loop's bound is not where the analysis looks for it.
                if (name, &*member_name) != ("used-members.od", "h0") {
                    assert_eq!(
                        member.is_used(),
                        member_name.starts_with("read"),
                        "{name} {member_name}"
                    );
                }
            }
        }
    }
}

#[test]
fn members_are_used_through_choices_offsets_in_bytes_and_handles_that_escape() {
    let used = |code: fn(&mut Builder<'_>, ResourceHandle, Value)| {
        let (cx, mut built) = (&Context::new(), Shader::new(ShaderModel::V6_6));
        let row = DataType::vector(C::F32, 4);
        let stated = StructType::new("B").member("a", row.clone()).member("b", row.clone());
        let stated = stated.member("c", row.clone().array(2)).member("d", row);
        let (buffer, _) = built.add_cbuffer(cx, Binding::AUTO, &stated).unwrap();
        let main = built.add_entry(cx, "main", Compute::new([1; 3]));
        let mut b = built.define(cx, main);
        let (handle, id) = (buffer.handle(&mut b), b.dx().group_id(0u32));
        code(&mut b, handle, id);
        b.ret_void();
        b.finish().unwrap();
        // The marks that the program itself keeps, which Direct3D's reflection reads.
        built.complete(cx).unwrap();
        let annotations = TypeAnnotations::read(cx, &built.into_module(cx).unwrap()).unwrap();
        let fields = annotations.structs().flat_map(|(_, it)| &it.fields);
        String::from_iter(fields.filter(|it| it.used).map(|it| char::from(it.name[0])))
    };
    let choice = used(|b, buffer, id| {
        let is_first = b.icmp(IntPredicate::Eq, id, 0u32);
        let row = b.select(is_first, 0u32, 4u32);
        buffer.load(b, (row, 0u32), b.context().f32(), 1);
    });
    let component = used(|b, buffer, id| {
        let index = b.and(id, 3u32);
        let offset = b.shl(index, 2u32);
        let offset = b.add(offset, 16u32);
        buffer.load(b, offset, b.context().f32(), 1);
    });
    let scalar = used(|b, buffer, _| {
        let ty = b.context().f32();
        b.dx().cbuffer_load(ty, buffer.value(), 68u32, 4u32);
    });
    let escaped = used(|b, buffer, _| _ = b.select(true, buffer.value(), buffer.value()));
    assert_eq!([choice, component, scalar, escaped], ["ad", "b", "d", "abcd"]);
}

#[test]
fn minimum_precisions_have_their_own_names() {
    let cx = &Context::new();
    assert_eq!(
        members(&layout_of(cx, &shader(cx, &read("editing/used-members.dxil")), "Minimum")),
        [
            "min16float2 readHalves at 0",
            "min16int readShort at 8",
            "min16uint unsignedShort at 12 unused"
        ]
    );
    let level = corpus_layout("cs-cbuffer-layouts.16bit", "Scene");
    assert_eq!(level.member("level").unwrap().layout().to_string(), "int16_t");
}
