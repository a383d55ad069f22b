use dxil_run::{Bindings, Buffer, Program, Register};
use dxil_spv::Options;

use crate::{container, listing};

/// Runs one group, both optimised and not, and gives the words at `u0`.
fn run(name: &str, options: &Options<'_>, words: usize) -> Vec<i32> {
    let [optimized, legalized] = [true, false].map(|optimize| {
        let container = container(name, &options.clone().with_optimization(optimize));
        let program = Program::from_container(&container)
            .unwrap()
            .with_options(dxil_run::Options::new().with_wave_size(8));
        let mut bindings = Bindings::new().with(Register::u(0), Buffer::zeroed(4 * words));
        program.dispatch(&mut bindings, [1; 3]).unwrap();
        bindings[Register::u(0)].to_vec::<i32>()
    });
    assert_eq!(optimized, legalized);
    optimized
}

fn search(n: i32, steps: &mut i32) -> i32 {
    for i in 2..9 {
        *steps += 1;
        if n % i == 0 {
            return i;
        }
        if let Some(j) = (0..i).find(|j| i * j == n + 1) {
            return 100 + j;
        }
    }
    0
}

fn flow(n: i32) -> i32 {
    let (mut sum, mut steps) = (0, 0);
    for k in 0..5 {
        match (n + k) % 6 {
            0 => sum += 111,
            2 => sum += 100,
            3 => continue,
            4 if k > 2 => return sum + 7,
            4 => {}
            _ => sum += 110,
        }
        sum += search(n + k, &mut steps);
        if sum >= 400 {
            break;
        }
    }
    sum * 100 + steps
}

#[test]
fn calls_loops_and_switches() {
    for name in ["flow.comp", "flow.comp.optimized"] {
        assert_eq!(run(name, &Options::new(), 32), Vec::from_iter((0..32).map(flow)), "{name}");
    }
}

#[test]
fn phis_and_jumps_that_glsl_lacks() {
    let expected = |n| {
        let (mut a, mut b) = (n, 1);
        for i in 0..3 {
            if a == 9 {
                return [0, 0];
            }
            (a, b) = (b + i, a);
        }
        match a + b {
            _ if a == 9 => [0, 0],
            sum if sum % 2 == 1 => [sum, 0],
            sum => [0, sum],
        }
    };
    assert_eq!(run("shapes", &Options::new(), 24), Vec::from_iter((0..12).flat_map(expected)));
}

#[test]
fn every_layout_and_width() {
    // Two floats 16 bytes apart, three rows of two, and two columns of two.
    let uniforms =
        [[1f32, 0.0], [2.0, 0.0], [0.0, 0.0], [0.0, 0.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]]
            .map(|[x, y]| [x, y, -1.0, -1.0]);
    let tight = [0f32, 0.0, 10.0, 0.0, 0.0, 0.0, 20.0, 0.5].map(f32::to_bits);
    let inputs = [&[u32::from_le_bytes([0x34, 0x12, -7i8 as u8, 100])][..], &tight].concat();
    let mut bindings = Bindings::new()
        .with(Register::b(0), Buffer::new(&uniforms))
        .with(Register::t(1), Buffer::new(&inputs))
        .with(Register::u(2), Buffer::zeroed(64))
        .with(Register::u(3), Buffer::new(&[0xaaaa_aaaau32; 4]))
        .with(Register::b(0).in_space(255), Buffer::new(&[0f32, 0.0, 1000.0, 2000.0]))
        .with(Register::b(1).in_space(255), Buffer::new(&[1u32, 3, 1, 0]));
    Program::from_container(&container("layouts.comp", &Options::new()))
        .unwrap()
        .dispatch(&mut bindings, [1; 3])
        .unwrap();
    let floats = [
        [1.0, 2.0, 1.0, 2.0],
        [3.0, 4.0, 3.0, 4.0],
        [705.0, 806.0, 705.0, 806.0],
        [1010.5, 1020.5, 2010.5, 2020.5],
    ];
    assert_eq!(bindings[Register::u(2)].to_vec::<f32>(), floats.as_flattened());
    let bytes = [
        u32::from_le_bytes([0xaa, -3i8 as u8, 51, -1i8 as u8]),
        u32::from_le_bytes([53, 0xaa, 0xaa, 0xaa]),
    ];
    assert_eq!(bindings[Register::u(3)].to_vec::<u32>(), [203, 0x1234, bytes[0], bytes[1]]);
}

#[test]
fn subgroups_and_workgroup_memory() {
    let x = |lane: usize| (lane as i32 * 5 % 8) - 3;
    let active = |lanes: std::ops::Range<usize>| lanes.filter(|&lane| lane != 2);
    let positive = || active(0..8).filter(|&lane| x(lane) > 0).map(|lane| lane as i32);
    let results = run("waves.comp", &Options::new(), 64);
    for lane in 0..8 {
        let mut expected = [
            (0..8).map(x).sum(),
            x(lane ^ 3),
            0xfe << lane & 0xff,
            active(0..lane + 1).map(x).min().unwrap(),
            active(0..lane).map(x).fold(0, |a, b| a ^ b),
            active(lane & 4..(lane & 4) + 4).map(x).sum(),
            positive().filter(|&other| other <= lane as i32).count() as i32,
            positive().max().unwrap() * 10 + positive().min().unwrap(),
        ];
        if lane == 2 {
            expected[3..].fill(0);
        }
        assert_eq!(
            Vec::from_iter(results.iter().copied().skip(lane).step_by(8)),
            expected,
            "lane {lane}"
        );
    }
}

#[test]
fn specialization_constants_size_arrays_and_groups() {
    assert_eq!(run("specialized.comp", &Options::new(), 2), [1004, 0]);
    let options = Options::new()
        .with_overrides([("count", 5.0), ("2", 1.0)])
        .with_specialization(7, 2)
        .with_specialization(99, 0);
    assert_eq!(run("specialized.comp", &options, 2), [-2064; 2]);
}

#[test]
fn lines_become_debug_info_only_when_asked() {
    for name in ["lines.comp", "lines.comp.non-semantic"] {
        let listing = listing(name, &Options::new().with_debug_info(true));
        let line =
            |op| listing.lines().find(|line| line.contains(op) && line.contains("call")).unwrap();
        assert!(
            line("Sqrt").contains("line:6") && line("ufferStore").contains("line:10"),
            "{listing}"
        );
        assert!(
            listing.contains("return sqrt(x);")
                && listing.contains("name: \"root\"")
                && listing.contains("inlinedAt")
        );
        let plain = container(name, &Options::new());
        assert!(!plain.windows(10).any(|bytes| bytes == b"lines.comp"));
    }
}
