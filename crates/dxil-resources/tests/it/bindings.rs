//! Overlaps, and the choice of free registers.

use dxil_core::{ResourceClass, ShaderModel};
use dxil_ir::{Context, Module};
use dxil_ops::{Op, OpCall};
use dxil_resources::{Binding, Error, ErrorKind, Resource, ResourceTable, Target};

use crate::build;

/// The bindings that raw buffers named `a`, `b` and so on end up with.
fn finished(bindings: &[Binding]) -> Result<Vec<Binding>, Error> {
    let (cx, mut module) = (Context::new(), Module::new());
    let mut table = ResourceTable::new(Target::shader(ShaderModel::V6_0));
    for (&binding, name) in bindings.iter().zip(('a'..='z').cycle()) {
        table.add(&cx, &mut module, Resource::raw_buffer(name.to_string(), binding));
    }
    table.add(
        &cx,
        &mut module,
        Resource::rw_raw_buffer("other class", Binding::new(0, 0).unbounded()),
    );
    table.finish(&cx, &mut module)?;
    Ok(table.of_class(ResourceClass::SRV).iter().map(Resource::binding).collect())
}

#[test]
fn bad_ranges_are_named() {
    let at = Binding::new;
    let cases: [(&[_], _, _); 5] = [
        (
            &[at(1, 2).array(4), at(0, 3), at(1, 5)],
            ErrorKind::Overlap,
            "SRV `c` (t5, space1) overlaps SRV `a` (t2 to t5, space1)",
        ),
        (
            &[at(0, 900), at(0, 1).unbounded()],
            ErrorKind::Overlap,
            "SRV `a` (t900, space0) overlaps SRV `b` (t1 and up, space0)",
        ),
        (&[Binding::AUTO.array(0)], ErrorKind::Range, "SRV `a` is an array of no resources"),
        (
            &[at(0, u32::MAX - 1).array(3)],
            ErrorKind::Range,
            "SRV `a` (t4294967294, space0) runs past the last register",
        ),
        (
            &[at(0, 1).unbounded(), Binding::AUTO.array(2)],
            ErrorKind::Range,
            "there are no free registers for SRV `b`",
        ),
    ];
    for (bindings, kind, message) in cases {
        let error = finished(bindings).unwrap_err();
        assert_eq!((error.kind(), error.to_string().as_str()), (kind, message));
    }
}

#[test]
fn free_registers_are_the_lowest_that_fit() {
    let (at, auto) = (Binding::new, Binding::AUTO);
    assert_eq!(
        finished(&[
            auto.unbounded(),
            auto.array(2),
            at(0, 1),
            auto,
            Binding::auto_in(4),
            at(0, 6),
            auto.array(3),
            auto
        ])
        .unwrap(),
        [
            at(0, 10).unbounded(),
            at(0, 2).array(2),
            at(0, 1),
            at(0, 0),
            at(4, 0),
            at(0, 6),
            at(0, 7).array(3),
            at(0, 4)
        ]
    );
}

/// A search that looked at every gap for each size would take minutes.
#[test]
fn arrays_of_many_sizes_pass_many_narrow_gaps() {
    const GAPS: u32 = 30_000;
    let odd = (0..GAPS).map(|gap| Binding::new(0, 2 * gap + 1));
    let free = (1..=GAPS).rev().map(|count| Binding::AUTO.array(count));
    let bindings = finished(&Vec::from_iter(odd.chain(free))).unwrap();
    let (single, arrays) = bindings[GAPS as usize..].split_last().unwrap();
    assert_eq!((single.register(), arrays[0].register()), (Some(0), Some(2 * GAPS)));
    assert!(arrays.is_sorted_by(|a, b| a.last_register().map(|it| it + 1) == b.register()));
}

#[test]
fn a_reference_outlives_the_choice_of_its_register() {
    for model in [ShaderModel::V6_0, ShaderModel::V6_6] {
        let (cx, mut module) = (&Context::new(), Module::new());
        let mut table = ResourceTable::new(Target::shader(model));
        let late = table.add(cx, &mut module, Resource::raw_buffer("late", Binding::AUTO));
        table.add(cx, &mut module, Resource::raw_buffer("early", Binding::new(0, 0).array(3)));
        for _ in 0..2 {
            build(cx, &mut module, |b| drop(late.handle(b).size(b))).unwrap();
            table.finish(cx, &mut module).unwrap();
        }
        for (_, body) in module.bodies() {
            let call =
                OpCall::of(cx, &module, body.kind(body.all_insts().next().unwrap())).unwrap();
            assert_eq!(cx.as_uint(call.operand("index").unwrap()), Some(3));
            if call.op() == Op::CREATE_HANDLE {
                assert_eq!(call.constant(cx, 1), Some(0));
            } else {
                let range = call.operands()[0].as_constant().unwrap();
                assert_eq!(
                    Binding::from_constant(cx, range),
                    Some((ResourceClass::SRV, Binding::new(0, 3)))
                );
            }
        }
    }
}
