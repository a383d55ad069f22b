//! Modules from naga's SPIR-V front end, which are less tidy than those from WGSL.

use dxil::container::Container;
use dxil::ir::{Context, InstKind};
use dxil::ops::{Op, OpCall};
use dxil::shader::Shader;
use dxil_naga::v31::naga::front::spv;
use dxil_naga::v31::naga::valid::{ValidationFlags, Validator};
use dxil_naga::v31::{Options, capabilities, compile};

#[test]
fn an_operand_that_no_statement_emits_is_evaluated_at_its_use() {
    let options = spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = spv::parse_u8_slice(&fixtures::read("spirv/position-only.spv"), &options).unwrap();
    let info = Validator::new(ValidationFlags::all(), capabilities()).validate(&module).unwrap();
    let (cx, bytes) = (Context::new(), compile(&module, &info, &Options::new()).unwrap());
    let shader = Shader::from_container(&cx, &Container::parse(&bytes).unwrap()).unwrap();

    // Each column of the input goes to that of the position.
    let (_, body) = shader.module.bodies().next().unwrap();
    let call = |kind: InstKind<'_>| {
        let call = OpCall::of(&cx, &shader.module, kind)?;
        Some((call.op(), cx.as_uint(call.operand("colIndex")?)?, call.operand("value")))
    };
    let copies = body.all_insts().filter_map(|inst| {
        let (_, to, value) = call(body.kind(inst)).filter(|it| it.0 == Op::STORE_OUTPUT)?;
        let (op, from, _) = call(body.kind(value?.as_inst()?))?;
        Some((op, from, to))
    });
    assert_eq!(Vec::from_iter(copies), [0, 1, 2, 3].map(|column| (Op::LOAD_INPUT, column, column)));
}
