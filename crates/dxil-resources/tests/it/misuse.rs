//! An access that cannot be is the builder's error, at the caller's line.

use dxil_core::{ComponentType, SamplerKind, ShaderModel};
use dxil_ir::{Builder, Context, Module};
use dxil_ops::AtomicOpKind;
use dxil_resources::{
    Binding, Resource, ResourceHandle, ResourceInfo as Info, ResourceTable, Target, TypedElement,
    TypedKind, UavFlags,
};

use crate::build;

/// Makes a handle to one of an array of two such resources.
type Bind<'a> = &'a mut dyn FnMut(&mut Builder<'_>, Info, u32) -> ResourceHandle;

#[track_caller]
fn refused(message: &str, emit: impl FnOnce(&mut Builder<'_>, Bind<'_>)) {
    let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_2));
    let mut bind = |b: &mut Builder<'_>, info, index| {
        table
            .add(b.context(), b.module_mut(), Resource::new("r", Binding::AUTO.array(2), info))
            .handle_at(b, index)
    };
    let error = build(&Context::new(), &mut Module::new(), |b| emit(b, &mut bind)).unwrap_err();
    assert_eq!((error.message(), error.caller().unwrap().file()), (message, file!()));
}

const FLOAT2: TypedElement = TypedElement::new(ComponentType::F32, 2);
const RAW: Info = Info::rw_raw_buffer(UavFlags::empty());
const IMAGE: Info = Info::typed(TypedKind::Texture2D, FLOAT2);
const CANVAS: Info = Info::rw_typed(TypedKind::Texture2D, FLOAT2, UavFlags::empty());

#[test]
fn buffers() {
    refused("index 2 is outside UAV 0, an array of 2", |b, bind| _ = bind(b, RAW, 2));
    refused("a RawBuffer SRV cannot be written", |b, bind| {
        bind(b, Info::raw_buffer(), 0).store(b, 0, 1)
    });
    refused("a CBuffer cannot be written", |b, bind| bind(b, Info::cbuffer(4), 0).store(b, 0, 1));
    refused("a RawBuffer UAV takes 1 coordinate, not 2", |b, bind| {
        bind(b, RAW, 0).store(b, (0, 4), 1)
    });
    refused("value 1 of the store must be `i32`, not `float`", |b, bind| {
        bind(b, RAW, 0).store(b, 0, (1, 1f32))
    });
    refused("`RawBufferStore` takes `index` as `i32`, not `float`", |b, bind| {
        bind(b, RAW, 0).store(b, 0f32, 1)
    });
    refused("a RawBuffer UAV cannot have a counter", |b, bind| {
        _ = bind(b, RAW, 0).increment_counter(b)
    });
    refused("a 64-bit atomic needs shader model 6.6, and this is 6.2", |b, bind| {
        bind(b, RAW, 0).atomic(b, AtomicOpKind::ADD, 0, 1u64);
    });
    refused("a buffer holds `i1` and numbers of 16, 32 or 64 bits, not `i8`", |b, bind| {
        assert_eq!(bind(b, RAW, 0).load(b, 0, b.context().i8(), 3).len(), 3);
    });
    refused("`double` lies at a multiple of 8 bytes, not at 12", |b, bind| {
        bind(b, Info::cbuffer(32), 0).load(b, 12, b.context().f64(), 1);
    });
    refused("only a single read of a buffer or a texture has a status", |b, bind| {
        bind(b, RAW, 0).load(b, 0, b.context().i32(), 5).is_mapped(b);
    });
    refused(
        "a minimum-precision integer is stored as 32 bits: extend it first, as only you know its sign",
        |b, bind| bind(b, RAW, 0).store(b, 0, 1i16),
    );
}

#[test]
fn textures() {
    let (plain, comparing) =
        (Info::sampler(SamplerKind::DEFAULT), Info::sampler(SamplerKind::COMPARISON));
    refused("a Texture2D UAV takes 2 components, not 1", |b, bind| {
        bind(b, CANVAS, 0).store(b, (0, 0), 1f32)
    });
    refused("a Texture2D SRV takes 2 coordinates, not 1", |b, bind| {
        _ = bind(b, IMAGE, 0).fetch(b, 0).emit()
    });
    refused("a Texture2D UAV cannot have levels", |b, bind| {
        _ = bind(b, CANVAS, 0).fetch(b, (0, 0)).level(1).emit()
    });
    refused("a Texture2D UAV cannot be sampled", |b, bind| {
        let sampler = bind(b, plain, 0);
        assert_eq!(bind(b, CANVAS, 0).sample(b, sampler, [0f32; 2]).emit().len(), 2);
    });
    refused("only a comparison sampler can compare with a reference", |b, bind| {
        let sampler = bind(b, plain, 0);
        bind(b, IMAGE, 0).gather(b, sampler, [0f32; 2]).compare(1f32).emit();
    });
    refused("`SampleCmpLevel` needs shader model 6.7, and this is 6.2", |b, bind| {
        let sampler = bind(b, comparing, 0);
        bind(b, IMAGE, 0).sample(b, sampler, [0f32; 2]).compare(1f32).level(1f32).emit();
    });
    refused("a descriptor heap needs shader model 6.6, and this is 6.2", |b, _| {
        ResourceTable::new(Target::shader(ShaderModel::V6_2)).heap(IMAGE).handle(b);
    });
}
