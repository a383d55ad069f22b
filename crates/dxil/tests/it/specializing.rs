//! Specializing: the result computes what binding the values would, whatever is bound in their place.

use dxil::ir::Context;
use dxil::resources::Binding;
use dxil::shader::{Number, Shader, Specialization, specialize};
use dxil::{ResourceClass, ShaderKind};
use dxil_run::{Bindings, Buffer, Register};
use samples::running::{bindings, run_with};

use super::{containers, emit, listing, read, shader};

fn specialized(cx: &Context, original: &Shader, values: &Specialization) -> Shader {
    let mut ours = original.clone();
    specialize(cx, &mut ours, values).unwrap();
    let ours = shader(cx, &emit(cx, ours));
    let interface = |it: &Shader| {
        let elements = it.entries().iter().flat_map(|entry| entry.signatures.elements());
        let elements = Vec::from_iter(elements.map(|it| (it.name.clone(), it.location)));
        (Vec::from_iter(it.resources.iter().map(|it| it.to_string())), elements)
    };
    assert_eq!(interface(&ours), interface(original));
    ours
}

/// Runs both shaders, and compares all that they write.
#[track_caller]
fn assert_same(cx: &Context, original: (&Shader, Bindings), ours: (&Shader, Bindings), name: &str) {
    let (expected, found) = (run_with(cx, original.0, original.1), run_with(cx, ours.0, ours.1));
    let (expected, found) = (expected.unwrap(), found.unwrap());
    assert!(expected.1 == found.1, "{name}");
    for uav in original.0.resources.of_class(ResourceClass::UAV) {
        let [space, register, _] = uav.binding().to_raw();
        let register = Register::u(register).in_space(space);
        assert!(expected.0.get(register) == found.0.get(register), "{name}: {uav}");
    }
}

fn poke(all: &mut Bindings, register: Register, offset: usize, bytes: &[u8]) {
    let mut contents = all[register].bytes().to_vec();
    contents[offset..][..bytes.len()].copy_from_slice(bytes);
    all.bind(register, Buffer::new(&contents));
}

/// A member's name and values, and the register, offset and bytes of each scalar. The offsets are HLSL's.
type Case = (&'static str, Vec<Number>, Vec<(Register, usize, Vec<u8>)>);

fn floats(name: &'static str, register: Register, offsets: &[usize]) -> Case {
    let values = (3..).map(|it| it as f32 * 0.5).take(offsets.len());
    let bytes =
        offsets.iter().zip(values.clone()).map(|(&at, it)| (register, at, it.to_le_bytes().into()));
    (name, values.map(Number::from).collect(), bytes.collect())
}

fn integer(name: &'static str, register: Register, offset: usize, value: i32) -> Case {
    (name, vec![value.into()], vec![(register, offset, value.to_le_bytes().into())])
}

fn cases(has_half: bool) -> Vec<Case> {
    let (b0, t0) = (Register::b(0), Register::t(0));
    let half = dxil::ir::f16::from_f32(0.25).to_le_bytes().into();
    let small = if has_half { half } else { 0.25f32.to_le_bytes().to_vec() };
    vec![
        integer("use_fog", b0, 0, 1),
        integer("Options.light_count", b0, 4, 3),
        floats("gain", b0, &[8]),
        integer("bias", b0, 12, -5),
        floats("lights[1].color", b0, &[32, 36, 40]),
        floats("lights[0].color.z", b0, &[24]),
        integer("lights[2].kind", b0, 60, -2),
        integer("lights[0].kind", b0, 28, 6),
        floats("by_columns", b0, &[64, 80, 96, 68, 84, 100]),
        floats("by_rows[1]", b0, &[128, 132, 136]),
        floats("by_rows[0][1]", b0, &[116]),
        ("precise_scale", vec![2.5.into()], vec![(b0, 144, 2.5f64.to_le_bytes().into())]),
        // Bits 4 to 11 are 0xfd, between those that the test binds.
        ("switches.middle", vec![(-3).into()], vec![(b0, 160, vec![0xd9, 0x7f])]),
        ("small[1]", vec![0.25.into()], vec![(b0, 224, small)]),
        floats("points", t0, &[0, 16]),
        integer("gain_steps", t0, 20, 77),
        integer("layers[1].depth", Register::b(3).in_space(1), 0, 9),
    ]
}

#[test]
fn each_kind_of_member_acts_as_if_it_were_bound() {
    for file in ["options", "options.sm60", "options.half"] {
        let cx = &Context::new();
        let original = shader(cx, &read(&format!("linking/{file}.dxil")));
        let mut other = bindings(&original);
        let ordinary = Vec::from_iter((0..64).map(|it| it as f32 + 100.0));
        other.bind(Register::b(0), Buffer::new(&ordinary));
        for (offset, value) in
            [(0, 0), (4, 2), (12, 1), (28, 1), (44, 2), (60, 3), (160, 0x7009u32)]
        {
            poke(&mut other, Register::b(0), offset, &value.to_le_bytes());
        }

        let all = cases(file.ends_with("half"));
        for chosen in all.chunks(1).chain([&all[..]]) {
            let (mut values, mut bound) = (Specialization::new(), other.clone());
            for (name, numbers, scalars) in chosen {
                values = values.member(name, numbers.clone());
                for (register, offset, bytes) in scalars {
                    poke(&mut bound, *register, *offset, bytes);
                }
            }
            let name = format!("{file} {}", chosen[0].0);
            let output =
                |all: Bindings| run_with(cx, &original, all).unwrap().0[Register::u(0)].clone();
            let is_read = output(bound.clone()) != output(other.clone());
            assert!(is_read || chosen[0].0 == "lights[2].kind", "{name} makes no difference");
            let ours = specialized(cx, &original, &values);
            assert_same(cx, (&original, bound), (&ours, other.clone()), &name);
        }
    }
}

#[test]
fn what_a_constant_turns_off_is_gone_and_other_arrays_cost_no_more() {
    let cx = &Context::new();
    let original = shader(cx, &read("linking/options.dxil"));
    let values = Specialization::new().member("use_fog", [false]).member("light_count", [0]);
    let (before, after) =
        (emit(cx, original.clone()), emit(cx, specialized(cx, &original, &values)));
    let (before, after) = (listing(&before), listing(&after));
    assert!(
        before.contains("br i1") && !after.contains("br ") && !after.contains("icmp ult"),
        "{after}"
    );
}

#[test]
fn any_bytes_of_the_corpus_act_as_if_they_were_bound() {
    let (mut rng, mut compared) = (fastrand::Rng::with_seed(1), 0);
    for (name, bytes) in containers("corpus").into_iter().filter(|it| !it.0.contains("large")) {
        let cx = &Context::new();
        let original = shader(cx, &bytes);
        let buffers = original.resources.of_class(ResourceClass::CBUFFER);
        let (bound, mut other) = (bindings(&original), bindings(&original));
        let mut values = Specialization::new();
        for buffer in buffers.iter().filter(|it| it.binding().register().is_some()) {
            let [space, index, _] = buffer.binding().to_raw();
            let register = Register::b(index).in_space(space);
            let size = buffer.info().size().unwrap().min(1024);
            for offset in (0..size).step_by(2).filter(|_| rng.bool()) {
                let bytes = &bound[register].bytes()[offset as usize..][..2];
                values = values.bytes(Binding::new(space, index), offset, bytes);
                poke(&mut other, register, offset as usize, &[3, 0x40]);
            }
        }
        let ours = specialized(cx, &original, &values);
        let is_compute = original.kind() == ShaderKind::COMPUTE && !buffers.is_empty();
        if is_compute && run_with(cx, &original, bound.clone()).is_ok() {
            assert_same(cx, (&original, bound), (&ours, other), &name);
            compared += 1;
        }
    }
    assert!(compared >= 5, "only {compared} were run");
}

#[test]
fn a_wrong_name_or_value_is_an_error() {
    let cx = &Context::new();
    let original = shader(cx, &read("linking/options.dxil"));
    let new = Specialization::new;
    for (values, wanted) in [
        (new().member("fog", [1]), "no constant buffer has a member `fog`"),
        (new().member("lights[3].kind", [1]), "no constant buffer has a member"),
        (new().member("lights[", [1]), "expected a name"),
        (new().member("lights", [1]), "takes 12 values, not 1"),
        (new().member("light_count", [-1]), "`uint` cannot hold -1"),
        (new().member("light_count", [1.5]), "cannot hold 1.5"),
        (new().member("use_fog", [2]), "`bool` cannot hold 2"),
        (new().member("gain", [1e60]), "`float` cannot hold"),
        (new().member("switches.low", [16]), "4-bit"),
        (new().bytes(Binding::at(1), 0, &[0]), "no constant buffer is at b1"),
        (new().bytes_of("Options", 240, &[0]), "has 240 bytes"),
    ] {
        let error = specialize(cx, &mut original.clone(), &values).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
    let missing = new().member("fog", [1]).with_missing_ignored(true);
    specialized(cx, &original, &missing);

    let mut stripped = original;
    stripped.annotations = Default::default();
    let error = specialize(cx, &mut stripped, &missing).unwrap_err().to_string();
    assert!(error.contains("has no reflection"), "{error}");
}
