//! Random programs over variables compute the same with phis as with a plain array.

use dxil_ir::{Body, Context, HandleMap, Inst, InstKind, Uses, Value, verify};

use crate::define;

const VARIABLES: usize = 4;
const STEPS: usize = 40;

/// `target = source + constant`, several times, and then a switch on a variable.
struct SourceBlock {
    assignments: Vec<(usize, usize, u32)>,
    selector: usize,
    /// For the values 0, 1 and so on modulo their number. With none, the selector is returned.
    targets: Vec<usize>,
}

fn random_program(random: &mut fastrand::Rng) -> Vec<SourceBlock> {
    let count = random.usize(2..12);
    let mut block = || SourceBlock {
        assignments: (0..random.usize(..3))
            .map(|_| (random.usize(..VARIABLES), random.usize(..VARIABLES), random.u32(..9)))
            .collect(),
        selector: random.usize(..VARIABLES),
        targets: (0..random.usize(..5)).map(|_| random.usize(1..count)).collect(),
    };
    (0..count).map(|_| block()).collect()
}

/// The selector of each block on the way.
fn run_source(program: &[SourceBlock]) -> Vec<u32> {
    let (mut variables, mut at, mut trace) = ([0; VARIABLES], Some(0), Vec::new());
    while let Some(block) = at.filter(|_| trace.len() < STEPS).map(|at| &program[at]) {
        block.assignments.iter().for_each(|&(target, source, constant)| {
            variables[target] = variables[source] + constant
        });
        trace.push(variables[block.selector]);
        at = (variables[block.selector] as usize)
            .checked_rem(block.targets.len())
            .map(|case| block.targets[case]);
    }
    trace
}

fn run_body(cx: &Context, body: &Body) -> Vec<u32> {
    let (mut values, mut trace) = (HandleMap::<Inst, u32>::new(), Vec::new());
    let get = |values: &HandleMap<Inst, u32>, value: Value| {
        value.as_inst().map_or_else(|| cx.as_uint(value).unwrap() as u32, |inst| values[inst])
    };
    let (mut from, mut block) = (body.entry(), body.entry());
    while trace.len() < STEPS {
        let before = values.clone();
        for inst in body.insts(block) {
            match body.kind(inst) {
                InstKind::Phi { values: inputs, blocks, .. } => {
                    values[inst] = get(
                        &before,
                        inputs[blocks.iter().position(|&block| block == from).unwrap()],
                    );
                }
                InstKind::Binary { op: dxil_ir::BinaryOp::Add, lhs, rhs, .. } => {
                    values[inst] = get(&values, lhs) + get(&values, rhs)
                }
                InstKind::Binary { lhs, rhs, .. } => {
                    trace.push(get(&values, lhs));
                    values[inst] = get(&values, lhs) % get(&values, rhs);
                }
                InstKind::Switch { value, targets, .. } => {
                    (from, block) = (block, targets[get(&values, value) as usize])
                }
                InstKind::Return { value, .. } => {
                    return [trace, vec![get(&values, value.unwrap())]].concat();
                }
                other => panic!("{other:?} is left"),
            }
        }
    }
    trace
}

#[test]
fn variables_become_phis_that_compute_the_same() {
    let mut phis = 0;
    for seed in 0..2000 {
        let (cx, mut random) = (Context::new(), fastrand::Rng::with_seed(seed));
        let program = random_program(&mut random);
        let (module, function) = define(&cx, cx.i32(), &[], |b| {
            let variables = [(); VARIABLES].map(|()| b.declare(cx.i32()));
            let mut blocks = vec![b.current_block()];
            blocks.extend((1..program.len()).map(|_| b.create_block()));
            let mut order: Vec<usize> = (0..program.len()).collect();
            random.shuffle(&mut order);
            for at in order {
                let SourceBlock { assignments, selector, targets } = &program[at];
                b.switch_to(blocks[at]);
                for &(target, source, constant) in assignments {
                    let old = b.get(variables[source]);
                    let new = if constant == 0 { old } else { b.add(old, constant) };
                    b.set(variables[target], new);
                }
                let value = b.get(variables[*selector]);
                match targets.first() {
                    None => b.ret(value),
                    Some(&default) => {
                        let case = b.urem(value, targets.len() as u32);
                        b.switch(
                            case,
                            blocks[default],
                            (0u32..).zip(targets.iter().map(|&target| blocks[target])),
                        );
                    }
                }
            }
        });
        verify(&cx, &module).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let body = module.body(function).unwrap();
        assert_eq!(run_body(&cx, body), run_source(&program), "seed {seed}");
        phis += body.blocks().flat_map(|block| body.phis(block)).count();
    }
    assert!(phis > 2000, "{phis}");
}

#[test]
fn a_variable_that_is_not_read_after_a_join_gets_no_phi() {
    let cx = Context::new();
    let (module, function) = define(&cx, cx.void(), &[cx.i1()], |b| {
        let (exit, condition) = (b.create_block(), b.param(0));
        for _ in 0..100 {
            let (next, x) = (b.create_block(), b.declare(cx.i32()));
            let value = b.add(1, 2);
            b.set(x, value);
            b.cond_br(condition, exit, next);
            b.switch_to(next);
            let value = b.get(x);
            b.add(value, 1);
        }
        b.br(exit);
        b.switch_to(exit);
        b.ret_void();
    });
    let body = module.body(function).unwrap();
    assert_eq!(body.blocks().flat_map(|block| body.phis(block)).count(), 0);
    assert_eq!(Uses::new(body).users(body.first_inst(body.entry()).unwrap()).len(), 1);
}
