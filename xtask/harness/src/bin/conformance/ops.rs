//! DXC's validator knows every declaration that we make, up to the shader model at which it stops.

use anyhow::{Result, bail};
use dxil::ir::{Builder, Context, Module, Type, TypeKind, Value, bitcode};
use dxil::ops::{DxType, Op, OpInfo};
use dxil::resources::{ResourceInfo, ResourceTable, Target, UavFlags};
use dxil::{ShaderModel, container::Container};

use harness::child::Failure;
use harness::suite::{Suite, expect};

/// What the two rules on overloads have in their messages.
const COMPLAINT: &str = "overload";

/// The shader that takes the calls. DXC crashes on a `createHandle` if there is no resource 0.
const HOST: &str =
    "Buffer<int> a; RWBuffer<int> b; [numthreads(1, 1, 1)] void main() { b[0] = a[0]; }";

pub(super) fn run(suite: &Suite) -> Result<()> {
    let host = suite.dxc.compile(HOST, &["-T", "cs_6_8"])?;
    let host = Container::parse(&host)?.program()?.bitcode();
    for info in OpInfo::all().iter().filter(|info| info.op() <= Op::START_INSTANCE_LOCATION) {
        suite.case(info.name(), || {
            let cx = &Context::new();
            let mut module = bitcode::read(cx, host)?;
            call_every_overload(cx, &mut module, info)?;
            // The calls make no sense, so it is refused. Only the deliberately wrong overload may be reported as one.
            let container = suite.dxc.assemble(&bitcode::write(cx, &module)?)?;
            match suite.dxc.validate(&container) {
                Err(Failure::Refused(why)) => {
                    let complaints = why
                        .lines()
                        .filter(|line| line.contains("error") && line.contains(COMPLAINT));
                    expect(complaints.count(), 1).map_err(|error| error.context(why.clone()))
                }
                other => bail!("DXC did not refuse the deliberate fault: {other:?}"),
            }
        });
    }
    Ok(())
}

fn call_every_overload(cx: &Context, module: &mut Module, info: &OpInfo) -> Result<()> {
    let payload = cx.pointer(cx.named_struct("struct.Payload", &[cx.f32()]));
    let scalars = [cx.f16(), cx.f32(), cx.f64(), cx.i1(), cx.i8(), cx.i16(), cx.i32(), cx.i64()];
    let overloads: Vec<Vec<Type>> = match info.overloads() {
        [legal] => {
            let candidates = scalars.into_iter().chain([payload, DxType::Handle.ty(cx)]);
            candidates.filter(|&ty| legal.contains(cx, ty)).map(|ty| vec![ty]).collect()
        }
        _ => vec![Vec::new()],
    };
    let mut calls = Vec::new();
    for overload in overloads {
        calls.push((info.op(), info.op().declare(cx, module, &overload)?));
    }
    calls.push((Op::SIN, Op::FABS.declare(cx, module, &[cx.f64()])?));

    let main = module.function_named("main").expect("it was compiled");
    let mut b = Builder::new(cx, module, main);
    // DXC also crashes on some ops if their handle is not a real one.
    let resource = match info.op() {
        Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY => ResourceInfo::cbuffer(16),
        _ => ResourceInfo::rw_raw_buffer(UavFlags::empty()),
    };
    let handle =
        ResourceTable::new(Target::shader(ShaderModel::V6_8)).heap(resource).handle(&mut b).value();
    for (op, function) in calls {
        let TypeKind::Function { params, .. } = cx.type_kind(b.module()[function].ty()) else {
            continue;
        };
        let filler = |&ty| if ty == b.type_of(handle) { handle } else { cx.zero(ty).into() };
        let mut args: Vec<Value> = params.iter().map(filler).collect();
        args[0] = b.value(op.raw());
        b.call(function, &args);
    }
    Ok(b.finish()?)
}
