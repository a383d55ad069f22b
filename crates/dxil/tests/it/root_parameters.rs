//! A root signature must suit what the code does with its root constants and root descriptors.

use dxil::container::{ContainerBuilder, PartKind};
use dxil::ir::Context;
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::rootsig::{self, RootSignature, Rule, ShaderBindings};
use dxil::shader::patch::{Remapping, Strip, remap, strip};
use dxil::shader::{Compute, Shader};
use dxil::validate::{self, validate};
use dxil::{EmitOptions, ResourceClass, ShaderModel};

use crate::{container, emit, read, shader};

fn rules(findings: &[rootsig::Finding]) -> Vec<Rule> {
    findings.iter().map(rootsig::Finding::rule).collect()
}

/// The rules that `check` finds broken. `attach` and `emit` must refuse for the same, and `validate` warn.
#[track_caller]
fn broken(bytes: &[u8], text: &str) -> Vec<Rule> {
    let signature: RootSignature = text.parse().unwrap();
    let bindings = ShaderBindings::from_container(&container(bytes)).unwrap();
    let found = rules(signature.check(&bindings).findings());

    let attached = signature.attach(&container(bytes));
    assert_eq!(attached.err().map_or(Vec::new(), |error| rules(error.findings())), found);

    let cx = Context::new();
    let mut shader = shader(&cx, bytes);
    shader.root_signature = Some(signature.clone());
    let refusal = dxil::emit(&cx, shader, &EmitOptions::default()).err();
    let cause = refusal.as_ref().map(|error| error.cause::<rootsig::Error>().unwrap());
    assert_eq!(cause.map_or(Vec::new(), |error| rules(error.findings())), found);

    let original = container(bytes);
    let mut parts = ContainerBuilder::from(&original);
    let report =
        validate(&parts.set(PartKind::RTS0, signature.to_rts0().unwrap()).finish().unwrap());
    let warnings =
        report.findings().iter().filter(|it| it.rule() == validate::Rule::RuntimeRootSignature);
    assert!(report.is_valid() && warnings.count() == found.len(), "{report}");
    found
}

/// A signature for `root-parameters.hlsl` with one parameter replaced.
fn signature_with(register: &str, parameter: &str) -> String {
    let all = [
        "CBV(b0)",
        "CBV(b1)",
        "CBV(b2)",
        "CBV(b3)",
        "CBV(b1, space=1)",
        "SRV(t0)",
        "SRV(t1)",
        "UAV(u0)",
    ];
    let own = |range: &str| match range.ends_with(&format!("({register})")) {
        true => parameter.to_owned(),
        false => format!("DescriptorTable({range})"),
    };
    all.map(own).join(", ")
}

fn builds_of_dxc() -> [Vec<u8>; 2] {
    ["sm62", "sm66"].map(|variant| read(&format!("rootsig/root-parameters.{variant}.dxil")))
}

#[test]
fn root_constants_are_read_at_constant_rows_and_not_past_the_last() {
    for bytes in builds_of_dxc() {
        let with_constants = |register, count| {
            let parameter = format!("RootConstants(num32BitConstants={count}, {register})");
            broken(&bytes, &signature_with(register, &parameter))
        };
        assert_eq!(with_constants("b0", 12), [Rule::ConstantsIndexed]);
        assert_eq!(broken(&bytes, &signature_with("b0", "CBV(b0)")), []);
        for (register, words) in [("b1", 7), ("b2", 3), ("b3", 6), ("b1, space=1", 2)] {
            assert_eq!(with_constants(register, words), [], "{register}");
            assert_eq!(with_constants(register, words - 1), [Rule::ConstantsOverrun], "{register}");
        }
    }
}

#[test]
fn a_root_descriptor_has_no_size() {
    for bytes in builds_of_dxc() {
        assert_eq!(broken(&bytes, &signature_with("t0", "SRV(t0)")), [Rule::SizeQuery]);
        assert_eq!(broken(&bytes, &signature_with("u0", "UAV(u0)")), [Rule::SizeQuery]);
        assert_eq!(broken(&bytes, &signature_with("t1", "SRV(t1)")), []);
    }
}

/// A shader that stores to u1 and u2, of which u2 needs bounds checks. It once had a u0.
fn with_checked_buffer(model: ShaderModel) -> Vec<u8> {
    let cx = Context::new();
    let mut shader = Shader::new(model);
    let main = shader.add_entry(&cx, "main", Compute::new([64, 1, 1]));
    let [_, trusted, checked] = [0, 1, 2].map(|register| {
        shader.add_resource(&cx, Resource::rw_raw_buffer("data", Binding::new(0, register)))
    });
    let mut b = shader.define(&cx, main);
    let id = b.dx().thread_id(0u32);
    let offset = b.shl(id, 2u32);
    for buffer in [trusted, checked] {
        buffer.handle(&mut b).store(&mut b, offset, [id]);
    }
    b.ret_void();
    b.finish().unwrap();
    shader.resources.remove_unused(&cx, &mut shader.module);
    shader.resources.set_needs_bounds_checks(checked, true);
    emit(&cx, shader)
}

#[test]
fn a_buffer_that_needs_bounds_checks_needs_a_table_after_any_edit() {
    for model in [ShaderModel::V6_0, ShaderModel::V6_6] {
        let bytes = with_checked_buffer(model);
        let cx = Context::new();
        let listing = dxil::disassemble(&bytes).unwrap();
        let stripped = strip(&container(&bytes), Strip::all()).unwrap();
        let moved =
            remap(&container(&bytes), &Remapping::new().shift(ResourceClass::UAV, 1)).unwrap();
        let rebuilt = emit(&cx, shader(&cx, &bytes));
        assert!(rebuilt == bytes);
        let assembled = dxil::assemble(&listing, &EmitOptions::default()).unwrap();
        for (bytes, first) in [(bytes, 1), (stripped, 1), (assembled, 1), (moved, 2)] {
            let (trusted, checked) = (format!("UAV(u{first})"), format!("UAV(u{})", first + 1));
            assert_eq!(broken(&bytes, &format!("{trusted}, DescriptorTable({checked})")), []);
            assert_eq!(broken(&bytes, &format!("{trusted}, {checked}")), [Rule::BoundsChecks]);
        }
    }
}

#[test]
fn a_mark_is_written_without_completing_the_shader() {
    let cx = Context::new();
    let mut shader = shader(&cx, &with_checked_buffer(ShaderModel::V6_0));
    let uavs = shader.resources.of_class(ResourceClass::UAV);
    let checked = shader.resources.reference(&cx, &uavs[1]);
    shader.resources.set_needs_bounds_checks(checked, false);
    let bytes = shader.into_container(&cx).unwrap().finish().unwrap();
    assert_eq!(broken(&bytes, "UAV(u1), UAV(u2)"), []);
}
