//! Accesses that HLSL has no words for, or that DXC 1.8 cannot compile.

use dxil_core::ShaderModel;
use dxil_ir::{BinaryOp, Builder, CastOp, Context, InstKind, Module, Value};
use dxil_ops::{LowPrecision, Op, OpCall};
use dxil_resources::{Binding, Resource, ResourceInfo, ResourceTable, Target};

/// Runs `check` with a builder for a function of one `i32`, and a handle.
fn with_handle(
    info: ResourceInfo,
    check: impl FnOnce(&mut Builder<'_>, dxil_resources::ResourceHandle),
) {
    let (cx, mut module) = (&Context::new(), Module::new());
    module.set_data_layout(LowPrecision::Native.data_layout());
    let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_9));
    let resource = table.add(cx, &mut module, Resource::new("r", Binding::new(0, 0), info));
    let main = module.add_function(cx, "main", cx.function_type(cx.void(), &[cx.i32()]));
    let mut b = Builder::new(cx, &mut module, main);
    let handle = resource.handle(&mut b);
    check(&mut b, handle);
    b.ret_void();
    b.finish().unwrap();
}

/// `count` bytes of a buffer in which each byte holds its own offset.
fn memory(offset: u64, count: u64) -> u64 {
    (0..count).map(|index| (offset + index) << (8 * index)).sum()
}

/// The bits of `value` when the function's parameter is `param`.
fn evaluate(b: &Builder<'_>, value: Value, param: u64) -> u64 {
    let (cx, of) = (b.context(), |value| evaluate(b, value, param));
    let bits = cx.number_bits(b.type_of(value)).unwrap();
    let call = |value| OpCall::of(cx, b.module(), b.body().definition(value).unwrap()).unwrap();
    let result = match b.body().definition(value) {
        None => cx.as_uint(value).unwrap_or(param),
        Some(InstKind::Binary { op: BinaryOp::Add, lhs, rhs, .. }) => of(lhs) + of(rhs),
        Some(InstKind::Binary { op: BinaryOp::And, lhs, rhs, .. }) => of(lhs) & of(rhs),
        Some(InstKind::Binary { op: BinaryOp::Or, lhs, rhs, .. }) => of(lhs) | of(rhs),
        Some(InstKind::Binary { op: BinaryOp::Shl, lhs, rhs, .. }) => of(lhs) << of(rhs),
        Some(InstKind::Binary { op: BinaryOp::LShr, lhs, rhs, .. }) => of(lhs) >> of(rhs),
        Some(InstKind::Cast {
            op: CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast, value, ..
        }) => of(value),
        Some(InstKind::ICmp { lhs, rhs, .. }) => (of(lhs) == of(rhs)).into(),
        Some(InstKind::Select { condition, if_true, if_false, .. }) => {
            of(if of(condition) == 1 { if_true } else { if_false })
        }
        Some(InstKind::ExtractValue { aggregate, indices: &[lane], .. }) => {
            let bytes = u64::from(bits / 8);
            memory(16 * of(call(aggregate).operands()[1]) + u64::from(lane) * bytes, bytes)
        }
        Some(_) => {
            assert_eq!(call(value).op(), Op::MAKE_DOUBLE);
            of(call(value).operands()[0]) | of(call(value).operands()[1]) << 32
        }
    };
    result & u64::MAX >> (64 - bits)
}

#[test]
fn constants_are_read_at_any_offset_that_is_only_known_at_run_time() {
    for info in [ResourceInfo::cbuffer(128), ResourceInfo::tbuffer(128)] {
        with_handle(info, |b, buffer| {
            let (cx, offset) = (b.context(), b.param(0));
            for (ty, bytes) in [
                (cx.f16(), 2),
                (cx.i16(), 2),
                (cx.f32(), 4),
                (cx.i32(), 4),
                (cx.f64(), 8),
                (cx.i64(), 8),
            ] {
                let values = buffer.load(b, (1, offset), ty, 3);
                for param in (0..48).step_by(bytes as usize) {
                    let found: Vec<_> =
                        values.iter().map(|&value| evaluate(b, value, param)).collect();
                    assert_eq!(
                        found,
                        [0, 1, 2].map(|index| memory(16 + param + index * bytes, bytes))
                    );
                }
            }
        });
    }
}

/// The alignments are those of DXC 1.9 in the corpus.
#[test]
fn vectors_take_the_vector_ops() {
    let flags = dxil_resources::UavFlags::empty();
    for (info, alignment) in [
        (ResourceInfo::rw_raw_buffer(flags), 4),
        (ResourceInfo::rw_structured_buffer(96, 8, flags), 8),
    ] {
        with_handle(info, |b, buffer| {
            let cx = b.context();
            let address = if info.is_struct() { &[7, 16][..] } else { &[16] };
            let vectors = buffer.load(b, address, cx.vector(cx.f64(), 5), 2);
            buffer.store(b, address, &vectors);
            let calls = b
                .body()
                .all_insts()
                .filter_map(|inst| OpCall::of(cx, b.module(), b.body().kind(inst)));
            let facts = |call: OpCall<'_>| {
                Some((
                    call.op(),
                    call.constant(cx, address.len())?,
                    cx.as_uint(call.operand("alignment")?)?,
                ))
            };
            let (load, store) = (Op::RAW_BUFFER_VECTOR_LOAD, Op::RAW_BUFFER_VECTOR_STORE);
            assert_eq!(
                calls.filter_map(facts).collect::<Vec<_>>(),
                [(load, 16), (load, 56), (store, 16), (store, 56)]
                    .map(|(op, offset)| (op, offset, alignment))
            );
        });
    }
}
