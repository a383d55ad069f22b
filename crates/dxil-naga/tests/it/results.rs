//! The compute cases of `testdata/wgsl` give the results that they state, with no undefined behaviour.

use cases::{Case, wgpu_layout};
use dxil::ShaderModel;

#[test]
fn each_compute_case_gives_what_it_states() {
    let mut failures = Vec::new();
    for path in fixtures::files("wgsl/compute", "wgsl") {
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
