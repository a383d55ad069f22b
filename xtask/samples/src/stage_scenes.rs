//! A shader of each stage and each kind of library, built through the public API alone.
//!
//! The tests keep their listings, and the conformance harness has DXC's validator judge them.

use dxil::ir::{AddressSpace, Builder, Context, IntoValue, Linkage, Type, Value, f16};
use dxil::ops::{BuilderExt, LowPrecision};
use dxil::resources::{Binding, Resource};
use dxil::shader::signature::Element;
use dxil::shader::{
    Amplification, Compute, Domain, Geometry, Hull, Mesh, Node, NodeId, NodeIo, PayloadAccess,
    PayloadQualifiers, Pixel, RayTracing, Shader, SubobjectData, Vertex, WaveSize,
};
use dxil::{
    ComponentType, Error, InputPrimitive, MeshOutputTopology, NodeIoFlags, PrimitiveTopology,
    ShaderModel, StateObjectFlags, TessellatorDomain, TessellatorOutputPrimitive,
    TessellatorPartitioning,
};

const F32: ComponentType = ComponentType::F32;
const U32: ComponentType = ComponentType::U32;

/// Adds entry points to a shader.
type Fill = fn(&Context, &mut Shader) -> Result<(), Error>;

pub struct Scene {
    pub name: &'static str,
    /// The first shader model that it can be built for.
    pub model: ShaderModel,
    is_library: bool,
    fill: Fill,
}

impl Scene {
    pub fn build(&self, cx: &Context, model: ShaderModel) -> Result<Shader, Error> {
        let mut shader = if self.is_library { Shader::library(model) } else { Shader::new(model) };
        (self.fill)(cx, &mut shader)?;
        Ok(shader)
    }
}

const fn shader(name: &'static str, minor: u32, fill: Fill) -> Scene {
    Scene { name, model: ShaderModel::new(6, minor), is_library: false, fill }
}

const fn library(name: &'static str, minor: u32, fill: Fill) -> Scene {
    Scene { is_library: true, ..shader(name, minor, fill) }
}

pub const SCENES: &[Scene] = &[
    shader("vertex", 0, vertex),
    shader("hull", 0, hull),
    shader("domain", 0, domain),
    shader("geometry", 0, geometry),
    shader("pixel", 0, pixel),
    shader("compute", 0, compute),
    shader("compute-options", 6, compute_with_options),
    shader("amplification", 5, amplification),
    shader("mesh", 5, mesh),
    library("ray-tracing", 3, ray_tracing),
    library("payload-qualifiers", 6, payload_qualifiers),
    library("exports", 3, exports),
    library("graphics-entries", 3, |cx, shader| {
        [vertex, hull, domain, geometry, pixel, compute]
            .iter()
            .try_for_each(|fill: &Fill| fill(cx, shader))
    }),
    library("work-graph", 8, work_graph),
];

fn end(mut b: Builder<'_>) -> Result<(), Error> {
    b.ret_void();
    Ok(b.finish()?)
}

fn load_field(b: &mut Builder<'_>, pointer: Value, field: u32) -> Value {
    let address = b.member_address(pointer, field);
    b.load(address)
}

fn store_field(b: &mut Builder<'_>, pointer: Value, field: u32, value: impl IntoValue) {
    let address = b.member_address(pointer, field);
    b.store(address, value);
}

fn position() -> Element {
    Element::new("SV_Position", F32, 4)
}

fn vertex(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let entry = shader.add_entry(cx, "vertex", Vertex::new());
    let io = &mut shader[entry].signatures;
    let (point, id) = (
        io.add_input(Element::new("POINT", F32, 3))?,
        io.add_input(Element::new("SV_VertexID", U32, 1))?,
    );
    let (clip, tag) = (io.add_output(position())?, io.add_output(Element::new("TAG", U32, 1))?);
    let mut b = shader.define(cx, entry);
    let (point, id) = (point.load(&mut b), id.load(&mut b));
    clip.store(&mut b, (point[0], point[1], point[2], 1f32));
    tag.store(&mut b, id);
    end(b)
}

fn tess_factors() -> [Element; 2] {
    [
        Element::new("SV_TessFactor", F32, 1).with_rows(3),
        Element::new("SV_InsideTessFactor", F32, 1),
    ]
}

fn hull(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let (partitioning, primitive) =
        (TessellatorPartitioning::FRACTIONAL_ODD, TessellatorOutputPrimitive::TRIANGLE_CW);
    let mut stage = Hull::new(TessellatorDomain::TRI, partitioning, primitive, 3);
    stage.max_tess_factor = 16.0;
    let entry = shader.add_entry(cx, "hull", stage);
    let io = &mut shader[entry].signatures;
    let (input, output) = (io.add_input(position())?, io.add_output(position())?);
    let [edges, inside] = tess_factors();
    let (edges, inside) = (io.add_patch_output(edges)?, io.add_patch_output(inside)?);

    let mut b = shader.define(cx, entry);
    let id = b.dx().output_control_point_id();
    let point = input.vertex(id).load(&mut b);
    output.store(&mut b, point);
    end(b)?;

    // DXC's validator refuses a read of an output control point in a library.
    let is_library = shader.is_library();
    let mut b = shader.define_patch_constants(cx, entry);
    for edge in 0..3 {
        let point = if is_library {
            input.vertex(edge).load(&mut b)
        } else {
            output.vertex(edge).load(&mut b)
        };
        edges.row(edge).store(&mut b, point[3]);
    }
    inside.store(&mut b, 2f32);
    end(b)
}

fn domain(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let entry = shader.add_entry(cx, "domain", Domain::new(TessellatorDomain::TRI, 3));
    let io = &mut shader[entry].signatures;
    let (input, output) = (io.add_input(position())?, io.add_output(position())?);
    let location = io.add_input(Element::new("SV_DomainLocation", F32, 3))?;
    let [edges, inside] = tess_factors();
    let (_, inside) = (io.add_patch_input(edges)?, io.add_patch_input(inside)?);
    let mut b = shader.define(cx, entry);
    let (x, u, w) =
        (input.vertex(1).load_column(&mut b, 0), location.load(&mut b), inside.load(&mut b));
    output.store(&mut b, [x, u[0], u[2], w[0]]);
    end(b)
}

fn geometry(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    // DXC's validator refuses a second stream in a library.
    let last = u8::from(!shader.is_library());
    let mut stage = Geometry::new(InputPrimitive::LINE, PrimitiveTopology::POINT_LIST, 2)
        .with_streams(u32::from(last) + 1);
    stage.instances = 3;
    let entry = shader.add_entry(cx, "geometry", stage);
    let io = &mut shader[entry].signatures;
    let (input, output) = (io.add_input(position())?, io.add_output(position())?);
    let log = io.add_output(Element::new("LOG", U32, 1).with_stream(last.into()))?;
    let mut b = shader.define(cx, entry);
    let point = input.vertex(1).load(&mut b);
    output.store(&mut b, point);
    b.dx().emit_stream(0u8);
    let instance = b.dx().gs_instance_id();
    log.store(&mut b, instance);
    b.dx().emit_then_cut_stream(last);
    end(b)
}

fn pixel(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let entry = shader.add_entry(cx, "pixel", Pixel::new().with_early_depth_stencil(true));
    let io = &mut shader[entry].signatures;
    let (uv, front) = (
        io.add_input(Element::new("UV", F32, 2))?,
        io.add_input(Element::new("SV_IsFrontFace", ComponentType::I1, 1))?,
    );
    let target = io.add_output(Element::new("SV_Target1", F32, 2))?;
    let mut b = shader.define(cx, entry);
    let (uv, front) = (uv.load(&mut b), front.load(&mut b));
    let chosen = b.select(front[0], uv[0], uv[1]);
    let slope = b.dx().deriv_coarse_x(chosen);
    target.store(&mut b, [chosen, slope]);
    end(b)
}

fn compute(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::AUTO));
    shader.add_resource(cx, Resource::raw_buffer("unused", Binding::new(0, 3)));
    let ty = cx.function_type(cx.i32(), &[cx.i32()]);
    let [twice, unused] = ["twice", "unused_helper"].map(|name| shader.add_function(cx, name, ty));
    for function in [twice, unused] {
        let mut b = shader.define_function(cx, function);
        let x = b.param(0);
        let sum = b.add(x, x);
        b.ret(sum);
        b.finish()?;
    }
    let entry = shader.add_entry(cx, "compute", Compute::new([8, 4, 2]));
    let mut b = shader.define(cx, entry);
    let id = b.dx().flattened_thread_id_in_group();
    let value = b.call(twice, &[id]);
    output.handle(&mut b).store(&mut b, 0u32, value);
    end(b)
}

fn compute_with_options(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    shader.set_low_precision(LowPrecision::Native);
    shader.options.disable_optimizations = true;
    shader.options.all_resources_bound = true;
    shader.options.auto_binding_space = Some(7);
    shader.private_data = Some(b"build 17".to_vec());
    shader.set_root_signature("UAV(u0, space = 7)".parse()?);
    let output = shader.add_resource(cx, Resource::rw_raw_buffer("output", Binding::AUTO));
    let entry = shader.add_entry(
        cx,
        "compute",
        Compute::new([32, 1, 1]).with_wave_size(WaveSize::exactly(32)),
    );
    let mut b = shader.define(cx, entry);
    let half = b.dx().wave_read_lane_first(f16::from_f32(0.5));
    output.handle(&mut b).store(&mut b, 2u32, half);
    end(b)
}

fn mesh_payload(cx: &Context) -> Type {
    cx.named_struct("struct.Meshlet", &[cx.i32(), cx.array(cx.f32(), 3)])
}

fn amplification(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let payload =
        shader.module.add_variable(cx, "meshlet", mesh_payload(cx), AddressSpace::GROUP_SHARED);
    shader.module[payload].initializer = Some(cx.undef(mesh_payload(cx)));
    let entry = shader.add_entry(cx, "amplification", Amplification::new([1, 1, 1]));
    let mut b = shader.define(cx, entry);
    let group = b.dx().group_id(0u32);
    store_field(&mut b, payload.into(), 0, group);
    b.dx().dispatch_mesh(2u32, 1u32, 1u32, payload);
    end(b)
}

fn mesh(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let entry = shader.add_entry(cx, "mesh", Mesh::new([2, 1, 1], MeshOutputTopology::LINE, 2, 1));
    let io = &mut shader[entry].signatures;
    let (clip, tag) =
        (io.add_output(position())?, io.add_primitive_output(Element::new("TAG", U32, 1))?);
    let mut b = shader.define(cx, entry);
    let payload = b.dx().get_mesh_payload(cx.pointer(mesh_payload(cx)));
    b.dx().set_mesh_output_counts(2u32, 1u32);
    let id = b.dx().thread_id_in_group(0u32);
    clip.vertex(id).store(&mut b, [0f32, 0.0, 0.0, 1.0]);
    let value = load_field(&mut b, payload, 0);
    tag.primitive(0).store(&mut b, value);
    b.dx().emit_indices(0u32, 0u32, 1u32, cx.undef(cx.i32()));
    end(b)
}

fn ray_payload(cx: &Context) -> Type {
    cx.named_struct("struct.Ray", &[cx.f32(), cx.i64()])
}

fn ray_tracing(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let (payload, attributes) = (ray_payload(cx), cx.named_struct("struct.Ball", &[cx.f32()]));

    let entry = shader.add_entry(cx, "start", RayTracing::generation());
    let mut b = shader.define(cx, entry);
    let parameter = b.alloca(payload);
    b.dx().call_shader(0u32, parameter);
    end(b)?;

    let entry = shader.add_entry(cx, "ball", RayTracing::intersection());
    let mut b = shader.define(cx, entry);
    let hit = b.alloca(attributes);
    store_field(&mut b, hit, 0, 1f32);
    b.dx().report_hit(2f32, 0u32, hit);
    end(b)?;

    for (name, stage) in [
        ("cutout", RayTracing::any_hit(payload, attributes)),
        ("shade", RayTracing::closest_hit(payload, payload)),
        ("sky", RayTracing::miss(payload)),
        ("expose", RayTracing::callable(payload)),
    ] {
        let entry = shader.add_entry(cx, name, stage);
        let mut b = shader.define(cx, entry);
        let result = b.param(0);
        store_field(&mut b, result, 0, 0.5f32);
        end(b)?;
    }
    shader.add_subobject(
        "config",
        SubobjectData::StateObjectConfig(StateObjectFlags::ALLOW_STATE_OBJECT_ADDITIONS),
    );
    shader.add_subobject(
        "for_sky",
        SubobjectData::Association { subobject: "config".into(), exports: vec!["sky".into()] },
    );
    Ok(())
}

fn payload_qualifiers(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let fields = [
        PayloadAccess::MISS_WRITE | PayloadAccess::CALLER_READ,
        PayloadAccess::CALLER_WRITE | PayloadAccess::MISS_READ,
    ];
    shader.payload_qualifiers.push(PayloadQualifiers::new(ray_payload(cx), fields));
    let entry = shader.add_entry(cx, "sky", RayTracing::miss(ray_payload(cx)));
    let mut b = shader.define(cx, entry);
    let result = b.param(0);
    store_field(&mut b, result, 0, 0.5f32);
    end(b)
}

fn exports(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let table =
        shader.add_resource(cx, Resource::structured_buffer("table", Binding::AUTO.array(2), 4));
    let ty = cx.function_type(cx.f32(), &[cx.i32()]);
    let [imported, _, hidden, exported] = ["imported", "never_called", "hidden", "exported"]
        .map(|name| shader.add_function(cx, name, ty));
    shader.module[hidden].linkage = Linkage::Internal;

    let mut b = shader.define_function(cx, hidden);
    let index = b.param(0);
    let value = table.handle_at(&mut b, index).load(&mut b, (0u32, 0u32), cx.f32(), 1);
    b.ret(value[0]);
    b.finish()?;

    let mut b = shader.define_function(cx, exported);
    let index = b.param(0);
    let [first, second] = [imported, hidden].map(|function| b.call(function, &[index]));
    let sum = b.fadd(first, second);
    b.ret(sum);
    Ok(b.finish()?)
}

fn work_graph(cx: &Context, shader: &mut Shader) -> Result<(), Error> {
    let region = cx.named_struct("struct.Region", &[cx.i32(), cx.array(cx.i32(), 2)]);
    let item = cx.named_struct("struct.Item", &[cx.i32()]);

    let stage = Node::broadcasting_up_to([4, 1, 1], [16, 16, 1]).with_program_entry(true);
    let split =
        shader.add_entry(cx, "split", stage.with_wave_size(WaveSize::range(16, 64, Some(32))));
    let input =
        NodeIo::input(region).with_flags(NodeIoFlags::READ_WRITE).with_dispatch_grid_field(1);
    let input = shader.add_node_input(cx, split, input)?;
    let items = shader.add_node_output(
        cx,
        split,
        NodeIo::output(NodeId::new("refine", 0), item, 4).with_array(Some(2)),
    )?;
    let ticks = shader.add_node_output(
        cx,
        split,
        NodeIo::output(NodeId::new("count", 0), None, 0).with_budget_of(items),
    )?;
    let mut b = shader.define(cx, split);
    let record = input.records(&mut b).get(&mut b, 0u32);
    let kind = load_field(&mut b, record, 0);
    let records = items.handle_at(&mut b, kind).thread_records(&mut b, 1u32);
    let record = records.get(&mut b, 0u32);
    store_field(&mut b, record, 0, kind);
    records.complete(&mut b);
    let ticks = ticks.handle(&mut b).value();
    b.dx().increment_output_count(ticks, 1u32, false);
    end(b)?;

    let id = NodeId::new("refine", 1);
    let mut node = Node::thread();
    (node.id, node.max_recursion_depth) = (Some(id.clone()), 3);
    let refine = shader.add_entry(cx, "refine", node);
    shader.add_node_input(cx, refine, NodeIo::input(item))?;
    let again = shader.add_node_output(cx, refine, NodeIo::output(id, item, 1))?;
    let mut b = shader.define(cx, refine);
    again.handle(&mut b).thread_records(&mut b, 0u32).complete(&mut b);
    end(b)?;

    let count = shader.add_entry(cx, "count", Node::coalescing([8, 1, 1]));
    let mut input = NodeIo::input(None);
    input.max_records = 100;
    let input = shader.add_node_input(cx, count, input)?;
    let total =
        shader.add_node_output(cx, count, NodeIo::output(NodeId::new("report", 0), item, 1))?;
    let mut b = shader.define(cx, count);
    let input = input.records(&mut b).value();
    let received = b.dx().get_input_record_count(input);
    let records = total.handle(&mut b).group_records(&mut b, 1u32);
    let record = records.get(&mut b, 0u32);
    store_field(&mut b, record, 0, received);
    records.complete(&mut b);
    end(b)?;

    let report = shader.add_entry(cx, "report", Node::broadcasting([1, 1, 1], [2, 1, 1]));
    shader.add_node_input(cx, report, NodeIo::input(item))?;
    end(shader.define(cx, report))
}
