//! What outputs depend on, in code of shapes that the corpus lacks.

use dxil_core::{ComponentType, ShaderModel};
use dxil_ir::{Builder, Context, IntPredicate, Value};
use dxil_shader::signature::{Element, Output};
use dxil_shader::{Shader, Vertex};

/// Builds a vertex shader from `code`, which gets four conditions from inputs and one from the view. Gives
/// the conditions that each of its four outputs depends on.
fn dependencies(code: impl FnOnce(&mut Builder<'_>, [Value; 5], Output)) -> [Vec<u32>; 4] {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_1);
    let main = shader.add_entry(&cx, "main", Vertex::new());
    let signatures = &mut shader[main].signatures;
    let input = signatures.add_input(Element::new("IN", ComponentType::U32, 4)).unwrap();
    let view = signatures.add_input(Element::new("SV_ViewID", ComponentType::U32, 1)).unwrap();
    let output = signatures.add_output(Element::new("OUT", ComponentType::U32, 4)).unwrap();

    let mut b = shader.define(&cx, main);
    let (x, view) = (input.load(&mut b), view.load(&mut b));
    let conditions = [x[0], x[1], x[2], x[3], view[0]].map(|x| b.icmp(IntPredicate::Eq, x, 1u32));
    code(&mut b, conditions, output);
    b.ret_void();
    b.finish().unwrap();
    shader.complete(&cx).unwrap();

    let table = shader.dependency_tables().unwrap()[0];
    [0, 1, 2, 3].map(|output| {
        let inputs = (0..4).filter(|&input| table.depends_on(output, input));
        inputs.chain(table.depends_on_view(output).then_some(4)).collect()
    })
}

#[test]
fn an_early_return_decides_about_all_that_follows() {
    let found = dependencies(|b, conditions, output| {
        output.store_column(b, 0, 1u32);
        let [leave, stay, inner, join] = [(); 4].map(|()| b.create_block());
        b.cond_br(conditions[4], leave, stay);
        b.switch_to(leave);
        b.ret_void();
        b.switch_to(stay);
        b.cond_br(conditions[2], inner, join);
        b.switch_to(inner);
        output.store_column(b, 1, 1u32);
        b.br(join);
        b.switch_to(join);
        output.store_column(b, 2, 1u32);
    });
    assert_eq!(found, [vec![], vec![2, 4], vec![4], vec![]]);
}

/// Each block of the nest depends on every loop around it, so a table of them would be quadratic.
#[test]
fn a_deep_nest_of_loops_is_followed_exactly() {
    const DEPTH: usize = 20_000;
    let found = dependencies(|b, conditions, output| {
        let level_of = |column| [0, 1, DEPTH / 2, DEPTH - 1][column];
        let mut headers = Vec::new();
        for level in 0..DEPTH {
            let header = b.create_block();
            b.br(header);
            b.switch_to(header);
            headers.push(header);
            if let Some(column) = (0..4).find(|&column| level_of(column) == level) {
                output.store_column(b, column as u8, 1u32);
            }
        }
        for (level, &header) in headers.iter().enumerate().rev() {
            let column = (0..4).find(|&column| level_of(column) == level);
            let after = b.create_block();
            b.cond_br(column.map_or(b.value(false), |column| conditions[column]), header, after);
            b.switch_to(after);
        }
    });
    assert_eq!(found, [vec![0], vec![0, 1], vec![0, 1, 2], vec![0, 1, 2, 3]]);
}

/// Each block goes on to the next, and may branch to any other. The last, `targets.len()`, returns.
///
/// Gives the branches that decide whether `block` runs, or whether such a branch does, by the definition:
/// `block` lies on every way out from one of the branch's targets, and not on every way out from the branch.
fn deciding_branches(targets: &[usize], block: usize) -> Vec<usize> {
    let is_on_every_way = |block: usize, from: usize| {
        let (mut reached, mut waiting) = (vec![block], vec![from]);
        while let Some(next) = waiting.pop() {
            if !reached.contains(&next) {
                reached.push(next);
                waiting.extend(targets.get(next).into_iter().flat_map(|&to| [to, next + 1]));
            }
        }
        !reached.contains(&targets.len())
    };
    let (mut found, mut waiting) = (Vec::new(), vec![block]);
    while let Some(block) = waiting.pop() {
        for (branch, &target) in targets.iter().enumerate() {
            let decides = [target, branch + 1].into_iter().any(|to| is_on_every_way(block, to))
                && (block == branch || !is_on_every_way(block, branch));
            if decides && !found.contains(&branch) {
                found.push(branch);
                waiting.push(branch);
            }
        }
    }
    found
}

#[test]
fn random_graphs_have_the_dependencies_of_the_definition() {
    const BLOCKS: usize = 24;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let targets = Vec::from_iter((0..BLOCKS).map(|from| match random.u8(..8) {
            0 => random.usize(from..=BLOCKS),
            1 | 2 => random.usize(..=from),
            _ => from + 1,
        }));
        let (tests, stores) =
            ([(); BLOCKS].map(|()| random.usize(..10)), [(); 4].map(|()| random.usize(..BLOCKS)));
        let found = dependencies(|b, conditions, output| {
            let blocks = [(); BLOCKS + 1].map(|()| b.create_block());
            b.br(blocks[0]);
            for (at, &target) in targets.iter().enumerate() {
                b.switch_to(blocks[at]);
                for column in (0..4).filter(|&column| stores[usize::from(column)] == at) {
                    output.store_column(b, column, 1u32);
                }
                let condition = conditions.get(tests[at]).copied().unwrap_or(b.value(false));
                b.cond_br(condition, blocks[target], blocks[at + 1]);
            }
            b.switch_to(blocks[BLOCKS]);
        });
        let expected = stores.map(|store| {
            let branches = deciding_branches(&targets, store);
            Vec::from_iter((0..5).filter(|&it| branches.iter().any(|&at| tests[at] == it as usize)))
        });
        assert_eq!(found, expected, "{targets:?} {tests:?} {stores:?}");
    }
}

#[test]
fn many_phis_of_constants_after_a_long_branch_keep_their_condition() {
    const COUNT: u32 = 5_000;
    let found = dependencies(|b, conditions, output| {
        let (start, mut last, join) = (b.current_block(), b.create_block(), b.create_block());
        b.cond_br(conditions[3], last, join);
        for _ in 0..COUNT {
            b.switch_to(last);
            last = b.create_block();
            b.br(last);
        }
        b.switch_to(last);
        b.br(join);
        b.switch_to(join);
        let ty = b.context().i32();
        let phis: Vec<_> =
            (1..=COUNT).map(|n| b.phi(ty, &[(b.value(0u32), start), (b.value(n), last)])).collect();
        output.store(b, (phis[0], phis[phis.len() - 1], 0u32, 0u32));
    });
    assert_eq!(found, [vec![3], vec![3], vec![], vec![]]);
}

#[test]
fn a_branch_that_picks_one_of_two_earlier_values_decides_the_result() {
    let found = dependencies(|b, conditions, output| {
        let ty = b.context().i32();
        let [x, y] = [0, 1].map(|input| b.zext(conditions[input], ty));
        let (start, side, join) = (b.current_block(), b.create_block(), b.create_block());
        b.cond_br(conditions[4], side, join);
        b.switch_to(side);
        b.br(join);
        b.switch_to(join);
        let [either, same] = [y, x].map(|other| b.phi(ty, &[(x, start), (other, side)]));
        output.store(b, (either, same, 0u32, 0u32));
    });
    assert_eq!(found, [vec![0, 1, 4], vec![0], vec![], vec![]]);
}

#[test]
fn what_a_function_stores_depends_on_its_arguments_and_on_being_called() {
    let found = dependencies(|b, conditions, output| {
        let cx = b.context();
        let ty = cx.function_type(cx.void(), &[cx.i32(), cx.pointer(cx.i32())]);
        let helper = b.module_mut().add_function(cx, "helper", ty);
        let mut inner = Builder::new(cx, b.module_mut(), helper);
        let (value, pointer) = (inner.param(0), inner.param(1));
        inner.store(pointer, value);
        output.store_column(&mut inner, 1, value);
        inner.ret_void();
        inner.finish().unwrap();

        let (slot, value) = (b.alloca(cx.i32()), b.zext(conditions[2], cx.i32()));
        let (side, join) = (b.create_block(), b.create_block());
        b.cond_br(conditions[4], side, join);
        b.switch_to(side);
        b.call(helper, &[value, slot]);
        b.br(join);
        b.switch_to(join);
        let stored = b.load(slot);
        output.store_column(b, 0, stored);
    });
    assert_eq!(found, [vec![2, 4], vec![2, 4], vec![], vec![]]);
}
