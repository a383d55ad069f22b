//! Declarations: all that are legal, those that DXC never emits, and those that are refused.

use dxil_core::{ShaderKind, ShaderModel};
use dxil_ir::{AddressSpace, AttributeKind, Context, Module, Type};
use dxil_ops::{Declaration, ErrorKind, LowPrecision, Op, OpInfo};

/// A type of each kind that an overload can have.
fn candidates(cx: &Context) -> Vec<Type> {
    let scalars = [cx.f16(), cx.f32(), cx.f64(), cx.i1(), cx.i8(), cx.i16(), cx.i32(), cx.i64()];
    let named = cx.named_struct("struct.Payload", &[cx.f32()]);
    scalars
        .into_iter()
        .chain(scalars.map(|scalar| cx.vector(scalar, 7)))
        .chain([named, cx.pointer(named)])
        .collect()
}

fn spell(cx: &Context, op: Op, overload: &[Type], precision: LowPrecision) -> String {
    let name = op.declaration_name(cx, overload).unwrap();
    format!(
        "{}: {}",
        name.escape_ascii(),
        op.function_type(cx, overload, precision).unwrap().display(cx)
    )
}

#[test]
fn the_table_has_every_op() {
    let stable = OpInfo::all().iter().filter(|info| !info.op().is_experimental()).count();
    assert_eq!((stable, OpInfo::all().len()), (280, 314));
    for info in OpInfo::all() {
        assert_eq!(Op::from_name(info.name()), Some(info.op()));
        assert_eq!(info.op().name(), Some(info.name()));
    }
    assert!(Op::from_raw(226).info().is_none(), "it is reserved");
    let info = Op::QUAD_VOTE.info().unwrap();
    assert_eq!(
        (info.shader_model(), info.stages().contains(ShaderKind::VERTEX)),
        (ShaderModel::V6_7, false)
    );
}

#[test]
fn legal_overloads_are_declared_and_recognized_and_others_refused() {
    let (cx, mut module) = (&Context::new(), Module::new());
    let never = [
        cx.void(),
        cx.int(128),
        cx.pointer(cx.f32()),
        cx.array(cx.f32(), 2),
        cx.literal_struct(&[cx.f32()]),
    ];
    for info in OpInfo::all() {
        let op = info.op();
        let first_legal = |legal: &dxil_ops::OverloadTypes| {
            candidates(cx).into_iter().find(|&ty| legal.contains(cx, ty))
        };
        let base: Vec<Type> =
            info.overloads().iter().map(|legal| first_legal(legal).unwrap()).collect();
        let mut overloads = vec![(base.clone(), true), ([&base[..], &[cx.f32()]].concat(), false)];
        for (slot, legal) in info.overloads().iter().enumerate() {
            for ty in candidates(cx).into_iter().chain(never) {
                let mut overload = base.clone();
                overload[slot] = ty;
                overloads.push((overload, legal.contains(cx, ty) && !never.contains(&ty)));
            }
        }
        for (overload, is_legal) in overloads {
            match op.declare(cx, &mut module, &overload) {
                Ok(function) => {
                    let declaration = Declaration::of(cx, &module, function).unwrap();
                    assert!(is_legal && declaration.ops().any(|served| served == op), "{op}");
                    assert_eq!(
                        (declaration.class(), declaration.overload()),
                        (info.class(), &overload[..])
                    );
                    assert_eq!(
                        module[function].attributes,
                        info.attributes(cx),
                        "{op} shares a declaration"
                    );
                }
                Err(error) => assert!(!is_legal && error.kind() == ErrorKind::Overload, "{error}"),
            }
        }
    }
    dxil_ir::verify(cx, &module).unwrap();
}

/// HLSL leads to none of these, so the answers are from `OP::GetOpFunc` in DXC's source.
#[test]
#[rustfmt::skip]
fn ops_that_the_corpus_lacks() {
    let cx = &Context::new();
    let (none, read) = (Some(AttributeKind::READ_NONE), Some(AttributeKind::READ_ONLY));
    let two = "binaryWithTwoOuts.i32: %dx.types.twoi32 (i32, i32, i32)";
    let cases: [(Op, &[Type], &str, _); 22] = [
        (Op::TEMP_REG_LOAD, &[cx.f16()], "tempRegLoad.f16: half (i32, i32)", read),
        (Op::TEMP_REG_STORE, &[cx.i16()], "tempRegStore.i16: void (i32, i32, i16)", None),
        (Op::MIN_PREC_XREG_LOAD, &[cx.i16()], "minPrecXRegLoad.i16: i16 (i32, float*, i32, i8)", read),
        (Op::MIN_PREC_XREG_STORE, &[cx.f16()], "minPrecXRegStore.f16: void (i32, float*, i32, i8, half)", None),
        (Op::IMUL, &[cx.i32()], two, none),
        (Op::UMUL, &[cx.i32()], two, none),
        (Op::UDIV, &[cx.i32()], two, none),
        (Op::USUBB, &[cx.i32()], "binaryWithCarryOrBorrow.i32: %dx.types.i32c (i32, i32, i32)", none),
        (Op::IBFE, &[cx.i32()], "tertiary.i32: i32 (i32, i32, i32, i32)", none),
        (Op::UBFE, &[cx.i32()], "tertiary.i32: i32 (i32, i32, i32, i32)", none),
        (Op::CBUFFER_LOAD, &[cx.i8()], "cbufferLoad.i8: i8 (i32, %dx.types.Handle, i32, i32)", read),
        (Op::EMIT_THEN_CUT_STREAM, &[], "emitThenCutStream: void (i32, i8)", None),
        (Op::CYCLE_COUNTER_LEGACY, &[], "cycleCounterLegacy: %dx.types.twoi32 (i32)", None),
        (Op::BITCAST_I16_TO_F16, &[], "bitcastI16toF16: half (i32, i16)", none),
        (Op::BITCAST_F16_TO_I16, &[], "bitcastF16toI16: i16 (i32, half)", none),
        (Op::BITCAST_I32_TO_F32, &[], "bitcastI32toF32: float (i32, i32)", none),
        (Op::BITCAST_F32_TO_I32, &[], "bitcastF32toI32: i32 (i32, float)", none),
        (Op::BITCAST_I64_TO_F64, &[], "bitcastI64toF64: double (i32, i64)", none),
        (Op::BITCAST_F64_TO_I64, &[], "bitcastF64toI64: i64 (i32, double)", none),
        (Op::LEGACY_DOUBLE_TO_FLOAT, &[], "legacyDoubleToFloat: float (i32, double)", none),
        (Op::LEGACY_DOUBLE_TO_SINT32, &[], "legacyDoubleToSInt32: i32 (i32, double)", none),
        (Op::LEGACY_DOUBLE_TO_UINT32, &[], "legacyDoubleToUInt32: i32 (i32, double)", none),
    ];
    for (op, overload, expected, attribute) in cases {
        assert_eq!(spell(cx, op, overload, LowPrecision::Minimum), format!("dx.op.{expected}"));
        assert_eq!(op.info().unwrap().attribute(), attribute, "{op}");
    }
}

#[test]
fn an_overload_of_several_types_names_each() {
    let cx = &Context::new();
    let matrix = cx.named_struct("dx.types.LinAlgMatrixC9M4N4U0S0", &[cx.pointer(cx.i8())]);
    let op = Op::from_name("LinAlgMatrixLoadFromMemory").unwrap();
    assert_eq!(
        spell(cx, op, &[matrix, cx.f16()], LowPrecision::Native),
        "dx.op.linAlgMatrixLoadFromMemory.mC9M4N4U0S0.f16: \
         %dx.types.LinAlgMatrixC9M4N4U0S0 (i32, half addrspace(3)*, i32, i32, i32)"
    );
}

#[test]
fn a_name_that_is_taken_is_refused_and_not_recognized() {
    let (cx, mut module) = (&Context::new(), Module::new());
    let wrong = module.add_function(
        cx,
        "dx.op.unary.f32",
        cx.function_type(cx.f32(), &[cx.i32(), cx.f64()]),
    );
    module.add_variable(cx, "dx.op.barrier", cx.i32(), AddressSpace::DEFAULT);
    assert_eq!(Declaration::of(cx, &module, wrong), None);
    assert_eq!(
        Op::SIN.declare(cx, &mut module, &[cx.f32()]).unwrap_err().kind(),
        ErrorKind::NameTaken
    );
    assert_eq!(Op::BARRIER.declare(cx, &mut module, &[]).unwrap_err().kind(), ErrorKind::NameTaken);

    let double = Op::FABS.declare(cx, &mut module, &[cx.f64()]).unwrap();
    let declaration = Declaration::of(cx, &module, double).unwrap();
    assert_eq!(declaration.ops().collect::<Vec<_>>(), [Op::FABS, Op::SATURATE]);
}
