//! Declaring, packing, accessing and linking signatures.

use dxil_core::{ComponentType as C, InterpolationMode, ShaderKind};
use dxil_interface::ErrorKind;
use dxil_interface::signature::{Element, Evaluation, Packing, Signature, Signatures};
use dxil_ir::{Builder, Context, Module};
use dxil_ops::{LowPrecision, Op, OpCall};

fn float(semantic: &str, columns: u8) -> Element {
    Element::new(semantic, C::F32, columns)
}

/// The packed signatures of a stage that has only inputs, or only outputs.
fn packed(stage: ShaderKind, is_input: bool, elements: &[Element]) -> Signatures {
    let mut signatures = Signatures::new(stage);
    for element in elements.iter().cloned() {
        match is_input {
            true => _ = signatures.add_input(element).unwrap(),
            false => _ = signatures.add_output(element).unwrap(),
        }
    }
    signatures.pack(Packing::PrefixStable, LowPrecision::Minimum).unwrap();
    signatures
}

fn locations(signature: &Signature) -> Vec<Option<(u32, u8)>> {
    signature.elements().iter().map(|it| it.location.map(|at| (at.row, at.column))).collect()
}

/// The declarations of `pitfalls/signature-shared-row.hlsl`.
#[test]
fn elements_share_a_row_if_they_are_interpolated_alike() {
    let inputs = [
        float("LOC0", 1),
        Element::new("LOC1", C::U32, 1),
        float("LOC2", 2),
        float("LOC3", 1),
        float("sv_position", 4),
    ];
    let pixel = packed(ShaderKind::PIXEL, true, &inputs);
    assert_eq!(locations(pixel.input()), [(0, 0), (1, 0), (0, 1), (0, 3), (2, 0)].map(Some));
    let position = &pixel.input().elements()[4];
    assert_eq!(position.name, "SV_Position");
    assert_eq!(position.interpolation, InterpolationMode::LINEAR_NOPERSPECTIVE);
}

#[test]
fn given_locations_stay_and_the_rest_go_around_them() {
    let outputs = [float("A", 4), float("B", 2).with_location(0, 2), float("C", 2)];
    let vertex = packed(ShaderKind::VERTEX, false, &outputs);
    assert_eq!(locations(vertex.output()), [(1, 0), (0, 2), (0, 0)].map(Some));
}

#[test]
fn a_target_takes_its_index_and_depth_takes_no_row() {
    let pixel = packed(ShaderKind::PIXEL, false, &[float("SV_Target3", 4), float("SV_Depth", 1)]);
    assert_eq!(locations(pixel.output()), [Some((3, 0)), None]);
}

#[test]
fn packing_names_the_element_that_has_no_place() {
    let error = |elements: &[Element]| {
        let mut vertex = Signatures::new(ShaderKind::VERTEX);
        elements.iter().for_each(|element| _ = vertex.add_output(element.clone()).unwrap());
        vertex.pack(Packing::PrefixStable, LowPrecision::Minimum).unwrap_err().to_string()
    };
    assert_eq!(
        error(&[float("A", 3).with_rows(32), float("B7", 2)]),
        "`B7` finds no room in the 32 rows of its signature"
    );
    assert_eq!(
        error(&[
            float("A", 2).with_location(0, 0),
            float("B", 2).with_location(0, 1),
            float("C", 1)
        ]),
        "`B` cannot start at row 0, column 1: another element is there"
    );
    assert_eq!(
        error(&[float("SV_ClipDistance", 4).with_rows(2), float("SV_CullDistance", 1)]),
        "`SV_CullDistance` finds no room in the 2 rows of clip and cull distances"
    );
}

#[test]
fn a_wrong_declaration_is_refused_at_once() {
    let linear = InterpolationMode::LINEAR;
    for (element, message) in [
        (float("SV_Colour", 4), "`SV_Colour` is not a known system value"),
        (float("SV_Target", 4), "`SV_Target` is no input of the pixel stage"),
        (float("uv1", 2), "`uv1` takes semantic index 1, which is declared already"),
        (float("A", 5), "`A` has 5 columns, not 1 to 4"),
        (float("A", 1).with_rows(33), "`A` has 33 rows, not 1 to 32"),
        (float("A", 1).with_stream(1), "`A` is in stream 1, and the last is 0"),
        (
            Element::new("A", C::F64, 1),
            "`A` has type F64; a signature holds types of 16 and 32 bits",
        ),
        (float("SV_Position", 3), "`SV_Position` is 3 of F32, and must be 4 of a float type"),
        (float("SV_Position", 4).with_rows(2), "`SV_Position` cannot be an array"),
        (
            Element::new("A", C::I32, 1).with_interpolation(linear),
            "`A` has type I32, and only floats are interpolated",
        ),
    ] {
        let mut pixel = Signatures::new(ShaderKind::PIXEL);
        pixel.add_input(float("UV", 2).with_rows(2)).unwrap();
        let error = pixel.add_input(element).unwrap_err();
        assert_eq!((error.kind(), error.to_string().as_str()), (ErrorKind::Signature, message));
    }
}

/// The ops that `code` calls, or the builder's complaint.
fn ops(code: impl FnOnce(&mut Builder<'_>)) -> Result<Vec<Op>, String> {
    let cx = Context::new();
    let mut module = Module::new();
    let main = module.add_function(&cx, "main", cx.function_type(cx.void(), &[]));
    let mut b = Builder::new(&cx, &mut module, main);
    code(&mut b);
    b.ret_void();
    b.finish().map_err(|error| error.message().to_owned())?;
    let body = module.body(main).unwrap();
    let calls = body.all_insts().filter_map(|inst| OpCall::of(&cx, &module, body.kind(inst)));
    Ok(calls.map(|call| call.op()).collect())
}

/// The op that DXC reads each with, and whether it lists an element for it.
#[test]
fn each_system_value_is_read_through_its_op() {
    use ShaderKind as K;
    let cases: [(K, &str, C, Op, bool); 18] = [
        (K::COMPUTE, "SV_DispatchThreadID", C::U32, Op::THREAD_ID, false),
        (K::MESH, "SV_GroupID", C::U32, Op::GROUP_ID, false),
        (K::AMPLIFICATION, "SV_GroupThreadID", C::U32, Op::THREAD_ID_IN_GROUP, false),
        (K::COMPUTE, "SV_GroupIndex", C::U32, Op::FLATTENED_THREAD_ID_IN_GROUP, false),
        (K::VERTEX, "SV_VertexID", C::U32, Op::LOAD_INPUT, true),
        (K::VERTEX, "SV_StartVertexLocation", C::I32, Op::START_VERTEX_LOCATION, false),
        (K::VERTEX, "SV_StartInstanceLocation", C::U32, Op::START_INSTANCE_LOCATION, false),
        (K::HULL, "SV_OutputControlPointID", C::U32, Op::OUTPUT_CONTROL_POINT_ID, false),
        (K::HULL, "SV_ViewID", C::U32, Op::VIEW_ID, false),
        (K::DOMAIN, "SV_DomainLocation", C::F32, Op::DOMAIN_LOCATION, false),
        (K::DOMAIN, "SV_PrimitiveID", C::U32, Op::PRIMITIVE_ID, false),
        (K::GEOMETRY, "SV_PrimitiveID", C::U32, Op::PRIMITIVE_ID, true),
        (K::GEOMETRY, "SV_GSInstanceID", C::U32, Op::GS_INSTANCE_ID, false),
        (K::PIXEL, "SV_PrimitiveID", C::U32, Op::LOAD_INPUT, true),
        (K::PIXEL, "SV_IsFrontFace", C::I1, Op::LOAD_INPUT, true),
        (K::PIXEL, "SV_SampleIndex", C::U32, Op::SAMPLE_INDEX, true),
        (K::PIXEL, "SV_Coverage", C::U32, Op::COVERAGE, false),
        (K::PIXEL, "SV_InnerCoverage", C::U32, Op::INNER_COVERAGE, false),
    ];
    for (stage, semantic, component, op, is_listed) in cases {
        let mut signatures = Signatures::new(stage);
        let input = signatures.add_input(Element::new(semantic, component, 1)).unwrap();
        assert_eq!(ops(|b| _ = input.load(b)), Ok(vec![op]), "{semantic}");
        assert_eq!(signatures.elements().count(), is_listed.into(), "{semantic}");
    }
}

#[test]
fn each_point_has_its_own_ops() {
    let mut hull = Signatures::new(ShaderKind::HULL);
    let point_in = hull.add_input(float("A", 1)).unwrap();
    let point_out = hull.add_output(float("A", 1)).unwrap();
    let factors = hull.add_patch_output(float("SV_TessFactor", 1).with_rows(3)).unwrap();
    let constant = Signatures::new(ShaderKind::DOMAIN).add_patch_input(float("B", 1)).unwrap();
    let mut mesh = Signatures::new(ShaderKind::MESH);
    let vertex = mesh.add_output(float("A", 1)).unwrap();
    let culled = mesh.add_primitive_output(Element::new("SV_CullPrimitive", C::I1, 1)).unwrap();
    let pixel = Signatures::new(ShaderKind::PIXEL).add_input(float("A", 1)).unwrap();

    let called = ops(|b| {
        let x = point_in.vertex(1).load(b);
        point_out.store(b, &x);
        let y = point_out.vertex(2).load(b);
        factors.row(2).store(b, y);
        constant.load(b);
        vertex.vertex(0).store(b, x);
        culled.primitive(0).store(b, true);
        let one = b.value(1u32);
        use Evaluation::{Centroid, Offset, Sample, Vertex};
        for at in [Centroid, Sample(one), Offset(one, one), Vertex(2)] {
            pixel.evaluate(b, at);
        }
    });
    let expected = [
        Op::LOAD_INPUT,
        Op::STORE_OUTPUT,
        Op::LOAD_OUTPUT_CONTROL_POINT,
        Op::STORE_PATCH_CONSTANT,
        Op::LOAD_PATCH_CONSTANT,
        Op::STORE_VERTEX_OUTPUT,
        Op::STORE_PRIMITIVE_OUTPUT,
        Op::EVAL_CENTROID,
        Op::EVAL_SAMPLE_INDEX,
        Op::EVAL_SNAPPED,
        Op::ATTRIBUTE_AT_VERTEX,
    ];
    assert_eq!(called.unwrap(), expected);
}

#[test]
fn a_wrong_access_fails_the_builder() {
    let mut geometry = Signatures::new(ShaderKind::GEOMETRY);
    let input = geometry.add_input(float("A", 2)).unwrap();
    let output = geometry.add_output(float("SV_ClipDistance", 2)).unwrap();
    type Code<'a> = &'a dyn Fn(&mut Builder<'_>);
    let cases: [(Code<'_>, &str); 8] = [
        (&|b| _ = input.load(b), "input 0 needs a `vertex`"),
        (&|b| _ = input.vertex(0).row(1).load(b), "input 0 has no row 1"),
        (&|b| _ = input.vertex(0).load_column(b, 2), "input 0 has no column 2"),
        (&|b| _ = input.vertex(0).evaluate(b, Evaluation::Centroid), "pixel shader interpolates"),
        (&|b| output.store(b, 1f32), "output `SV_ClipDistance` has 2 columns, and is given 1"),
        (&|b| output.store(b, [1u32, 2]), "holds F32, and is given a value of another type"),
        (&|b| output.vertex(0).store(b, [1f32; 2]), "takes no vertex or primitive here"),
        (&|b| _ = output.load(b), "cannot be read"),
    ];
    for (code, message) in cases {
        let error = ops(code).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_stage_reads_only_what_the_one_before_writes_in_the_same_place() {
    let position = || float("SV_Position", 4);
    let vertex = packed(ShaderKind::VERTEX, false, &[position(), float("UV", 2), float("FOG", 1)]);
    let link = |inputs: &[Element]| {
        let error = vertex.check_link(&packed(ShaderKind::PIXEL, true, inputs)).err()?;
        assert_eq!(error.kind(), ErrorKind::Linkage);
        Some(error.to_string())
    };
    assert_eq!(
        link(&[position(), float("uv0", 2), Element::new("SV_IsFrontFace", C::I1, 1)]),
        None
    );
    for (input, fault) in [
        (float("UV1", 2), "`UV1` of the vertex stage and it is not written"),
        (float("UV", 3), "`UV0` of the vertex stage with 3 columns, but it has 2"),
        (
            Element::new("UV", C::U32, 2),
            "`UV0` of the vertex stage as U32, but it is written as F32",
        ),
        (
            float("FOG", 1),
            "`FOG0` of the vertex stage at row 1, column 0, but it is written at row 1, column 2",
        ),
    ] {
        assert_eq!(link(&[position(), input]), Some(format!("the pixel stage reads {fault}")));
    }
    let error = vertex.check_link(&Signatures::new(ShaderKind::DOMAIN)).unwrap_err();
    assert_eq!(error.to_string(), "the domain stage cannot follow the vertex stage");
}

#[test]
fn patch_constants_streams_and_primitives_link_too() {
    let pixel = packed(ShaderKind::PIXEL, true, &[float("A", 4), float("B", 4)]);
    let mut mesh = Signatures::new(ShaderKind::MESH);
    mesh.add_output(float("B", 4)).unwrap();
    assert!(mesh.check_link(&pixel).is_err());
    mesh.add_primitive_output(float("A", 4)).unwrap();
    mesh.check_link(&pixel).unwrap();

    let streams = |a, b| [float("A", 4).with_stream(a), float("B", 4).with_stream(b)];
    packed(ShaderKind::GEOMETRY, false, &streams(0, 0)).check_link(&pixel).unwrap();
    assert!(packed(ShaderKind::GEOMETRY, false, &streams(2, 2)).check_link(&pixel).is_err());
    assert!(packed(ShaderKind::GEOMETRY, false, &streams(0, 1)).check_link(&pixel).is_err());

    let [mut hull, mut domain] = [ShaderKind::HULL, ShaderKind::DOMAIN].map(Signatures::new);
    domain.add_patch_input(float("C", 1)).unwrap();
    assert!(hull.check_link(&domain).is_err());
    hull.add_patch_output(float("C", 1)).unwrap();
    hull.check_link(&domain).unwrap();
}

fn link_fault(from: &Signatures, to: ShaderKind, inputs: &[Element]) -> Option<String> {
    from.check_link(&packed(to, true, inputs)).err().map(|error| error.to_string())
}

// The verdicts below are those that vkd3d-proton's `test_shader_io_mismatch` records for Windows.

#[test]
fn only_hull_and_mesh_outputs_must_be_read_with_all_their_columns() {
    use ShaderKind as K;
    for (from, to, is_refused) in [
        (K::VERTEX, K::HULL, false),
        (K::VERTEX, K::GEOMETRY, false),
        (K::DOMAIN, K::PIXEL, false),
        (K::GEOMETRY, K::PIXEL, false),
        (K::HULL, K::DOMAIN, true),
        (K::MESH, K::PIXEL, true),
    ] {
        let writer = packed(from, false, &[float("A", 2)]);
        assert_eq!(link_fault(&writer, to, &[float("A", 2)]), None);
        let fault =
            format!("the {to} stage reads `A0` of the {from} stage with 1 columns, but it has 2");
        assert_eq!(link_fault(&writer, to, &[float("A", 1)]), is_refused.then_some(fault));
    }
}

#[test]
fn a_domain_shader_declares_all_that_the_hull_shader_writes() {
    let lacks =
        |name| format!("the domain stage must declare `{name}`, which the hull stage writes");
    let points = [float("A", 4), float("B", 4).with_rows(2)];
    let mut hull = packed(ShaderKind::HULL, false, &points);
    assert_eq!(link_fault(&hull, ShaderKind::DOMAIN, &points[..1]), Some(lacks("B0")));
    let short = [float("A", 4), float("B", 4)];
    assert_eq!(link_fault(&hull, ShaderKind::DOMAIN, &short), Some(lacks("B1")));
    assert_eq!(link_fault(&hull, ShaderKind::DOMAIN, &points), None);

    hull.add_patch_output(float("SV_InsideTessFactor", 1)).unwrap();
    assert_eq!(link_fault(&hull, ShaderKind::DOMAIN, &points), Some(lacks("SV_InsideTessFactor0")));
}

#[test]
fn a_geometry_or_mesh_shader_must_write_the_primitive_id_that_is_read() {
    use ShaderKind as K;
    let (position, id) = (float("SV_Position", 4), Element::new("SV_PrimitiveID", C::U32, 1));
    let both = [position, id];
    for (from, links) in
        [(K::VERTEX, true), (K::DOMAIN, true), (K::GEOMETRY, false), (K::MESH, false)]
    {
        let writer = packed(from, false, &both[..1]);
        assert_eq!(link_fault(&writer, K::PIXEL, &both).is_none(), links, "{from}");
    }

    let geometry = packed(K::GEOMETRY, false, &both);
    assert_eq!(link_fault(&geometry, K::PIXEL, &both), None);
    let fault = link_fault(&geometry, K::PIXEL, &both[1..]).unwrap();
    assert!(fault.ends_with("at row 0, column 0, but it is written at row 1, column 0"), "{fault}");

    let mut mesh = packed(K::MESH, false, &both[..1]);
    mesh.add_primitive_output(both[1].clone()).unwrap();
    assert_eq!(link_fault(&mesh, K::PIXEL, &both[1..]), None);
}

/// The parts tell the two apart by their minimum precision, which Direct3D compares.
#[test]
fn a_minimum_precision_is_not_a_native_16_bit_type() {
    let elements = [float("A", 4), Element::new("B", C::F16, 4)];
    let mut vertex = packed(ShaderKind::VERTEX, false, &elements);
    assert_eq!(link_fault(&vertex, ShaderKind::PIXEL, &elements), None);
    vertex.pack(Packing::PrefixStable, LowPrecision::Native).unwrap();
    assert_eq!(link_fault(&vertex, ShaderKind::PIXEL, &elements[..1]), None);
    let fault = link_fault(&vertex, ShaderKind::PIXEL, &elements).unwrap();
    assert!(
        fault.ends_with("as a minimum precision, but it is written as a native 16-bit type"),
        "{fault}"
    );
}
