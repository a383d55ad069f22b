//! Runs the checks, and counts their cases.

use std::cell::{Cell, OnceCell};
use std::fmt::{Debug, Display};
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
pub use fastrand::Rng;

use crate::child::Child;
use crate::dxc::IsolatedDxc;
use crate::inputs::{Input, Inputs};
use crate::job::{Job, Output};
use crate::{Options, runner};

/// Runs some cases. An error fails the check as a whole.
pub type Check = fn(&Suite) -> Result<()>;

/// What a check works with.
pub struct Suite {
    pub dxc: IsolatedDxc,
    pub inputs: Inputs,
    valid_containers: OnceCell<Vec<Input>>,
    runner: OnceCell<Result<Child>>,
    full: bool,
    first_seed: u64,
    check: String,
    case_filter: String,
    passed: Cell<usize>,
    failed: Cell<usize>,
}

impl Suite {
    /// Whether the filter selects a case, for a check that has slow work to do before it.
    pub fn selects(&self, name: &str) -> bool {
        name.contains(&self.case_filter)
    }

    /// Runs and counts one case, if the filter selects it. An error or a panic fails it.
    pub fn case(&self, name: impl Display, body: impl FnOnce() -> Result<()>) {
        let name = name.to_string();
        if self.selects(&name) {
            match catch_panic(body) {
                Ok(()) => self.passed.update(|count| count + 1),
                Err(error) => self.fail(&name, &error),
            }
        }
    }

    /// Runs `ci` cases, or `full` under `--full`. Each has its own seed, which is in its name, so
    /// the filter can run it alone.
    pub fn random_cases(
        &self,
        name: &str,
        ci: u64,
        full: u64,
        mut body: impl FnMut(&mut Rng) -> Result<()>,
    ) {
        for seed in self.first_seed..self.first_seed + self.count(ci, full) {
            self.case(format_args!("{name}-{seed:05}"), || body(&mut Rng::with_seed(seed)));
        }
    }

    /// Picks how many random tests to run.
    pub fn count<T>(&self, ci: T, full: T) -> T {
        if self.full { full } else { ci }
    }

    /// [`Inputs::valid_containers`], worked out once for all checks.
    pub fn valid_containers(&self) -> Result<&[Input]> {
        if let Some(containers) = self.valid_containers.get() {
            return Ok(containers);
        }
        let containers = self.inputs.valid_containers(&self.dxc)?;
        Ok(self.valid_containers.get_or_init(|| containers))
    }

    /// Executes shaders on lavapipe. The runner's own errors downcast to a `child::Failure`.
    pub fn execute(&self, job: &Job) -> Result<Output> {
        match self.runner.get_or_init(runner::start) {
            Ok(runner) => Ok(runner.ask(job)?),
            Err(error) => Err(anyhow!("{error:#}")),
        }
    }

    fn fail(&self, case: &str, error: &anyhow::Error) {
        println!("FAILED {}/{case}: {error:#}", self.check);
        self.failed.update(|count| count + 1);
    }
}

/// One of `choices`, at random.
pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Fails, showing both, unless a result is what it should be.
pub fn expect<A: PartialEq<B> + Debug, B: Debug>(actual: A, expected: B) -> Result<()> {
    ensure!(actual == expected, "got {actual:?}, expected {expected:?}");
    Ok(())
}

/// Fails unless an outcome is an error with these words in it.
pub fn expect_error<T>(outcome: Result<T, impl Display>, words: &str) -> Result<()> {
    let message = outcome.err().map(|error| format!("{error:#}"));
    ensure!(
        message.as_ref().is_some_and(|message| message.contains(words)),
        "got {message:?}, expected an error with `{words}`"
    );
    Ok(())
}

pub(crate) fn catch_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(anyhow!("panicked")))
}

/// Runs what the filter, `CHECK` or `CHECK/CASE`, selects, and says whether all of it passed.
pub fn run(checks: &[(&str, Check)], options: &Options) -> Result<bool> {
    let selected = options.select(checks)?;
    let case_filter = &options.case_filter;
    let mut suite = Suite {
        dxc: IsolatedDxc::new()?,
        inputs: Inputs::find(&options.folders)?,
        valid_containers: OnceCell::new(),
        runner: OnceCell::new(),
        full: options.full,
        first_seed: options.first_seed,
        check: String::new(),
        case_filter: case_filter.clone(),
        passed: Cell::new(0),
        failed: Cell::new(0),
    };
    let (mut all_passed, mut all_failed) = (0, 0);
    for &(name, check) in selected {
        let start = Instant::now();
        suite.check = name.to_owned();
        if let Err(error) = catch_panic(|| check(&suite)) {
            suite.fail("", &error);
        } else if case_filter.is_empty() && suite.passed.get() + suite.failed.get() == 0 {
            suite.fail("", &anyhow!("the check has no cases"));
        }
        let (passed, failed) = (suite.passed.take(), suite.failed.take());
        println!("{name}: {passed} of {} in {:.1?}", passed + failed, start.elapsed());
        all_passed += passed;
        all_failed += failed;
    }
    ensure!(all_passed + all_failed > 0, "no case has `{case_filter}` in its name");
    println!("{all_passed} passed, {all_failed} failed");
    Ok(all_failed == 0)
}
