//! The auto traits of the public types. A private field could take one away unseen.

use std::error::Error;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};

use dxil::shader::{annotations, layout, patch, signature};
use dxil::{container, ir, ops, resources, rootsig, shader, validate};

/// Fails to compile unless each type has the bounds.
macro_rules! assert_each {
    ([$($bounds:tt)*]: $($ty:ty),* $(,)?) => {{
        fn check<T: $($bounds)*>() {}
        $(check::<$ty>();)*
    }};
}

#[test]
fn a_context_can_move_to_another_thread() {
    assert_each!([Send + Unpin + 'static]: ir::Context);
}

#[test]
fn data_can_be_shared_between_threads() {
    assert_each!([Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]:
        dxil::EmitOptions, dxil::pipeline::Pipeline, dxil::pipeline::Report,
        container::Container<'static>, container::ContainerBuilder<'static>,
        container::Program<'static>, container::psv::PipelineState, container::rdat::RuntimeData,
        container::signature::Signature,
        ir::Module, ir::Body, ir::Remap, ir::Cfg, ir::DominatorTree, ir::Loops, ir::Uses,
        ir::HandleMap<ir::Inst, u32>,
        ops::Declaration, ops::OpCall<'static>, &'static ops::OpInfo,
        resources::Resource, resources::ResourceTable, resources::ResourceRef,
        resources::ResourceHandle, resources::Values,
        dxil::pdb::Pdb, dxil::pdb::Sources, dxil::pdb::Split, rootsig::Hlsl,
        rootsig::RootSignature, rootsig::Parsed, rootsig::Coverage, rootsig::ShaderBindings,
        shader::Shader, shader::Entry, annotations::TypeAnnotations, layout::DataType,
        layout::Layout, patch::Remapping, signature::Signatures,
    );
}

#[test]
fn handles_are_keys() {
    assert_each!([Copy + Eq + Hash + Send + Sync + 'static]:
        ir::Type, ir::Constant, ir::Metadata, ir::Function, ir::GlobalVariable, ir::Value, ir::Inst,
        ir::Block, ir::Variable, ops::Op, resources::Binding, resources::ResourceInfo,
        shader::EntryId, shader::NodeInput, shader::NodeOutput, signature::Input, signature::Output,
    );
}

#[test]
fn errors_can_be_boxed_and_sent() {
    assert_each!([Error + Clone + Send + Sync + 'static]:
        dxil::Error, dxil::ParseVersionError, container::Error, ir::Error, ops::Error,
        resources::Error, rootsig::Error, validate::Report,
    );
}

#[test]
fn an_unwrapped_error_shows_its_kind_and_its_message() {
    let error = dxil::disassemble(b"DXBC").unwrap_err();
    assert_eq!(format!("{error:?}"), format!("Container: {error}"));
}
