//! The compute cases of `testdata/wgsl` give the results that they state, with no undefined behaviour.

use cases::{Case, wgpu_layout};
use dxil::ShaderModel;

#[test]
fn each_compute_case_gives_what_it_states() {
    let mut failures = Vec::new();
    for path in ["wgsl/compute", "wgsl/external"].iter().flat_map(|it| fixtures::files(it, "wgsl"))
    {
        let text = std::fs::read_to_string(&path).unwrap();
        let case = Case::parse(&text).unwrap();
        for model in [case.lowest_model().unwrap(), ShaderModel::V6_9] {
            let shader =
                case.entries[0].compile(Some(&wgpu_layout(case.module())), Some(model)).unwrap();
            if let Err(error) =
                cases::run(&case, &[shader], cases::execute).and_then(|it| case.check(&it))
            {
                failures.push(format!("{} at {model}: {error:#}", path.display()));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Direct3D keeps subnormal doubles. Lavapipe flushes them, so this case cannot stand with the others.
#[test]
fn roots_of_subnormal_doubles_are_accurate() {
    let case = Case::parse(
        "// set tolerance: 1e-14
        enable wgpu_f64;
        // in x: 5e-324 1e-310 1e162
        @group(0) @binding(0) var<storage> x: array<f64>;
        @group(0) @binding(1) var<storage, read_write> out: array<f64>;

        @compute @workgroup_size(2)
        fn main(@builtin(local_invocation_index) id: u32) {
            out[id] = sqrt(x[id]) * x[2]; // out out: 2.2227587494850773 9999999.999999985
            out[2 + id] = inverseSqrt(x[id]); // out out: 4.4989137945431964e+161 1.0000000000000014e+155
        }",
    )
    .unwrap();
    let shader = case.entries[0].compile(Some(&wgpu_layout(case.module())), None).unwrap();
    case.check(&cases::run(&case, &[shader], cases::execute).unwrap()).unwrap();
}
