//! Long inputs, through every command and pass. A job that recursed on their length would overflow the stack.

use fixtures::shapes::{LINKING, MODULES, ROOT_SIGNATURES, Shape};
use samples::jobs::{Input, Job, LINKING_JOBS, MODULE_JOBS, ROOT_SIGNATURE_JOBS};

use crate::on_stack;

/// A small input on a small stack stands for a large one on the 1 MB of Windows, and is quicker.
const SIZE: usize = 3000;
const STACK_BYTES: usize = 128 << 10;

fn run_all(shape: &Shape, input: &Input, jobs: &[Job]) {
    for (name, job) in jobs {
        let outcome = on_stack(STACK_BYTES, || job(input, &mut |work| work()));
        outcome.unwrap_or_else(|error| panic!("{}/{name}: {error}", shape.name));
    }
}

#[test]
fn long_modules_work_on_a_small_stack() {
    for shape in Shape::all_in(MODULES) {
        let input = Input::of_module(shape.text(SIZE), shape.is_valid());
        let input = input.unwrap_or_else(|error| panic!("{}: {error}", shape.name));
        run_all(&shape, &input, MODULE_JOBS);
    }
}

#[test]
fn long_root_signatures_and_links_work_on_a_small_stack() {
    for (file, jobs) in [(ROOT_SIGNATURES, ROOT_SIGNATURE_JOBS), (LINKING, LINKING_JOBS)] {
        for shape in Shape::all_in(file) {
            let input =
                Input { text: shape.text(SIZE), bytes: Vec::new(), is_valid: shape.is_valid() };
            run_all(&shape, &input, jobs);
        }
    }
}
