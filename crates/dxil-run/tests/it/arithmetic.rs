//! What the instructions and ops compute. The constant folder shares these meanings, so they are checked here
//! against values from the specification and from Rust's own arithmetic.

use dxil::ir::{Attribute, AttributeTarget, BinaryOp, CastOp, Context, FloatPredicate, eval, f16};
use dxil::ops::{BuilderExt, Op};
use dxil_run::Program;

use crate::{Kernel, RESULTS};

const NONE: u64 = 0xffff_ffff;

fn single(number: f32) -> u64 {
    number.to_bits().into()
}

fn half(number: f32) -> u64 {
    f16::from_f32(number).to_bits().into()
}

#[test]
fn ops_give_what_direct3d_specifies() {
    let nan = single(f32::NAN);
    #[rustfmt::skip]
    let cases: &[(Op, u32, &[u64], &[u64])] = &[
        (Op::FABS, 16, &[0xbc00], &[0x3c00]),
        (Op::SATURATE, 32, &[nan], &[0]),
        (Op::FMIN, 32, &[nan, single(2.0)], &[single(2.0)]),
        (Op::FMAX, 32, &[single(2.0), nan], &[single(2.0)]),
        (Op::FRC, 32, &[single(-1e-20)], &[0x3f7f_ffff]),
        (Op::FRC, 16, &[half(-2.25)], &[half(0.75)]),
        (Op::ROUND_NE, 32, &[single(-2.5)], &[single(-2.0)]),
        (Op::EXP, 32, &[single(-3.0)], &[single(0.125)]),
        (Op::LOG, 32, &[0], &[single(f32::NEG_INFINITY)]),
        (Op::RSQRT, 16, &[half(16.0)], &[half(0.25)]),
        (Op::ATAN, 32, &[single(1.0)], &[single(std::f32::consts::FRAC_PI_4)]),
        (Op::IS_NORMAL, 16, &[0x03ff], &[0]),
        (Op::DOT2_ADD_HALF, 32, &[single(1.0), half(2.0), half(3.0), half(4.0), half(5.0)], &[single(24.0)]),
        (Op::BFREV, 16, &[1], &[0x8000]),
        (Op::FIRSTBIT_LO, 64, &[0], &[NONE]),
        (Op::FIRSTBIT_HI, 32, &[0x1000_0000], &[3]),
        (Op::FIRSTBIT_SHI, 16, &[0xfff0], &[12]),
        (Op::FIRSTBIT_SHI, 32, &[NONE], &[NONE]),
        (Op::UBFE, 32, &[8, 28, 0xabcd_ef01], &[0xa]),
        (Op::IBFE, 32, &[4, 8, 0xabcd_ef01], &[NONE]),
        (Op::IBFE, 32, &[8, 28, 0xabcd_ef01], &[0xffff_fffa]),
        (Op::IBFE, 32, &[32, 0, 5], &[0]),
        (Op::BFI, 32, &[8, 28, 0xff, 1], &[0xf000_0001]),
        (Op::IMUL, 32, &[NONE, 2], &[NONE, 0xffff_fffe]),
        (Op::UMUL, 32, &[NONE, 2], &[1, 0xffff_fffe]),
        (Op::UDIV, 32, &[7, 0], &[NONE, NONE]),
        (Op::UADDC, 32, &[NONE, 2], &[1, 1]),
        (Op::USUBB, 32, &[1, 2], &[NONE, 1]),
        (Op::MSAD, 32, &[0x0a00_0501, 0x0109_0701, 100], &[111]),
        (Op::DOT4_ADD_I8_PACKED, 32, &[10, 0x0000_02ff, 0x0000_0304], &[12]),
        (Op::DOT4_ADD_U8_PACKED, 32, &[10, 0x0000_02ff, 0x0000_0304], &[1036]),
        (Op::UNPACK4X8, 16, &[1, 0x0180_7fff], &[0xffff, 0x7f, 0xff80, 1]),
        (Op::PACK4X8, 32, &[1, NONE, 256, 7, 0], &[0x0007_ff00]),
        (Op::PACK4X8, 32, &[2, 0xffff_ff00, 256, 7, 0], &[0x0007_7f80]),
        (Op::SPLIT_DOUBLE, 64, &[0x1111_1111_2222_2222], &[0x2222_2222, 0x1111_1111]),
        (Op::LEGACY_F32_TO_F16, 32, &[single(1e9)], &[0x7bff]),
        (Op::LEGACY_F32_TO_F16, 32, &[single(-1.0009)], &[0xbc00]),
        (Op::LEGACY_F16_TO_F32, 32, &[0xdead_3c00], &[single(1.0)]),
    ];
    for &(op, bits, operands, expected) in cases {
        for (member, &expected) in (0..).zip(expected) {
            assert_eq!(
                op.evaluate(bits, operands, member),
                Some(expected),
                "{op} of {operands:x?}"
            );
        }
    }
}

#[test]
fn instructions_agree_with_rusts_arithmetic() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| rng.u32(..) >> (8 * rng.u32(..8).saturating_sub(4)));
        let (x, y, wide) = (f32::from_bits(a), f32::from_bits(b), rng.u64(..) >> rng.u32(..64));
        let binary = |op| eval::binary(op, 32, a.into(), b.into()) as u32;
        let canonical = |number: f32| if number.is_nan() { 0x7fc0_0000 } else { number.to_bits() };
        let floats =
            [BinaryOp::FAdd, BinaryOp::FSub, BinaryOp::FMul, BinaryOp::FDiv, BinaryOp::FRem];
        assert_eq!(floats.map(binary), [x + y, x - y, x * y, x / y, x % y].map(canonical));
        assert_eq!(binary(BinaryOp::AShr), (a as i32).wrapping_shr(b) as u32);
        assert_eq!(
            binary(BinaryOp::SRem),
            (a as i32).checked_rem(b as i32).map_or(u32::MAX, |it| it as u32)
        );
        let compare = |predicate| eval::float_compare(predicate, 32, a.into(), b.into());
        assert_eq!([FloatPredicate::Ole, FloatPredicate::Une].map(compare), [x <= y, x != y]);
        assert_eq!(eval::cast(CastOp::FpToSi, 32, 16, a.into()), u64::from(x as i16 as u16));
        assert_eq!(eval::cast(CastOp::FpToUi, 32, 32, a.into()), u64::from(x as u32));
        assert_eq!(eval::cast(CastOp::UiToFp, 64, 32, wide), single(wide as f32));
        assert_eq!(eval::cast(CastOp::SiToFp, 32, 32, a.into()), single(a as i32 as f32));
    }
}

#[test]
fn long_vectors_are_computed_a_component_at_a_time() {
    let cx = &Context::new();
    let results = Kernel::new(cx, 2).run(|b, id| {
        let ramp = Vec::from_iter((0..40).map(|it| b.value(it as f32)));
        let ramp = b.aggregate(cx.vector(cx.f32(), 40), &ramp);
        let squares = b.fmul(ramp, ramp);
        let roots = b.dx().sqrt(squares);
        let (sum, index) = (b.dx().fdot(ramp, roots), b.add(id, 30u32));
        let picked = b.extract_element(squares, index);
        let halves = b.aggregate(cx.vector(cx.i16(), 2), &[b.value(1u16), b.value(2u16)]);
        [b.fptoui(sum, cx.i32()), b.fptoui(picked, cx.i32()), b.bitcast(halves, cx.i32())]
    });
    let sum = (0..40).map(|it| it * it).sum();
    assert_eq!(results, [[sum, 900, 0x2_0001], [sum, 961, 0x2_0001]]);
}

#[test]
fn denormal_floats_are_flushed_unless_the_function_preserves_them() {
    let cx = &Context::new();
    let mut kernel = Kernel::new(cx, 1);
    let results =
        kernel.run(|b, _| [b.fmul(-f32::MIN_POSITIVE, 0.5f32), b.dx().round_pi(1e-40f32)]);
    assert_eq!(results, [[0x8000_0000, 0]]);

    let main = kernel.shader.entries()[0].function.unwrap();
    let preserve = Attribute::Text(b"fp32-denorm-mode", b"preserve");
    kernel.shader.module[main].attributes =
        cx.attribute_list(&[(AttributeTarget::Function, preserve)]);
    Program::new(cx, &kernel.shader).unwrap().dispatch(&mut kernel.bindings, [1; 3]).unwrap();
    assert_eq!(kernel.bindings[RESULTS].to_vec::<u32>(), [0x8040_0000, 1f32.to_bits()]);
}
