//! Runs the cases in a worker process, so that a driver's crash or hang fails one case only.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use wgpu::InstanceFlags;

use crate::gpu::Gpu;
use crate::validator::Validator;

/// The argument that makes the program a worker.
pub(crate) const WORKER: &str = "--worker";
const LIMIT: Duration = Duration::from_secs(300);

pub(crate) enum Outcome {
    Passed,
    Skipped(String),
}

impl Outcome {
    /// A case of several parts counts as skipped if one of them is.
    pub(crate) fn and(self, next: Self) -> Self {
        if let Self::Passed = self { next } else { self }
    }
}

type Body = Box<dyn Fn(&Tools) -> Result<Outcome>>;

pub(crate) struct Case {
    /// `CHECK/CASE`.
    pub(crate) name: String,
    body: Body,
}

impl Case {
    pub(crate) fn new(name: String, body: impl Fn(&Tools) -> Result<Outcome> + 'static) -> Self {
        Self { name, body: Box::new(body) }
    }
}

/// What the cases of a worker share. Each is made when it is first needed.
#[derive(Default)]
pub(crate) struct Tools {
    dxc: PathBuf,
    ours: OnceCell<Gpu>,
    unvalidated: OnceCell<Gpu>,
    debugging: OnceCell<Gpu>,
    control: OnceCell<Gpu>,
    validator: OnceCell<Validator>,
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Tools {
    /// A device that has no DXC.
    pub(crate) fn gpu(&self) -> Result<&Gpu> {
        once(&self.ours, || Gpu::without_dxc(InstanceFlags::VALIDATION_INDIRECT_CALL))
    }

    /// The same, on which wgpu does not validate indirect calls.
    pub(crate) fn unvalidated(&self) -> Result<&Gpu> {
        once(&self.unvalidated, || Gpu::without_dxc(InstanceFlags::empty()))
    }

    /// The same, under wgpu's debug flag.
    pub(crate) fn debugging(&self) -> Result<&Gpu> {
        once(&self.debugging, || Gpu::without_dxc(InstanceFlags::DEBUG))
    }

    /// A device on which wgpu compiles its own HLSL with DXC.
    pub(crate) fn control(&self) -> Result<&Gpu> {
        once(&self.control, || Gpu::with_dxc(self.dxc_compiler()))
    }

    pub(crate) fn dxc_compiler(&self) -> wgpu::Dx12Compiler {
        let dxc_path = self.dxc.join("dxcompiler.dll").display().to_string();
        wgpu::Dx12Compiler::DynamicDxc { dxc_path }
    }

    pub(crate) fn validator(&self) -> Result<&Validator> {
        once(&self.validator, || Validator::load(&self.dxc.join("dxil.dll")))
    }
}

/// Prints a line for each case: its verdict, a tab, and the reason.
pub(crate) fn work(cases: &[Case], dxc: PathBuf) -> Result<ExitCode> {
    let tools = Tools { dxc, ..Tools::default() };
    for case in cases {
        let (verdict, reason) = match (case.body)(&tools) {
            Ok(Outcome::Passed) => ("passed", String::new()),
            Ok(Outcome::Skipped(reason)) => ("skipped", reason),
            Err(error) => ("failed", format!("{error:#}")),
        };
        println!("{verdict}\t{}", Vec::from_iter(reason.split_whitespace()).join(" "));
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn supervise(cases: &[Case]) -> Result<ExitCode> {
    ensure!(!cases.is_empty(), "no case matches the filter");
    let mut tallies = BTreeMap::<&str, [u32; 3]>::new();
    let mut done = 0;
    while done < cases.len() {
        let mut worker = Command::new(env::current_exe()?)
            .args(env::args_os().skip(1))
            .args([WORKER, &done.to_string()])
            .stdout(Stdio::piped())
            .spawn()?;
        let output = BufReader::new(worker.stdout.take().context("the worker has no output")?);
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        for Case { name, .. } in &cases[done..] {
            let line = lines.recv_timeout(LIMIT).ok();
            let report = line.as_deref().and_then(|line| line.split_once('\t'));
            let (verdict, reason) = report.unwrap_or(("failed", "it crashed or hung"));
            let column = ["passed", "failed", "skipped"].iter().position(|&it| it == verdict);
            let check = name.split('/').next().unwrap_or_default();
            tallies.entry(check).or_default()[column.context("the worker gave no verdict")?] += 1;
            if verdict != "passed" {
                println!("{verdict} {name}: {reason}");
            }
            done += 1;
            if report.is_none() {
                break;
            }
        }
        // It fails if the worker has ended already.
        _ = worker.kill();
        worker.wait()?;
    }
    let counts = |[passed, failed, skipped]: [u32; 3]| {
        format!("{passed} passed, {failed} failed, {skipped} skipped")
    };
    for (check, &tally) in &tallies {
        println!("{check}: {}", counts(tally));
    }
    let total = [0, 1, 2].map(|column| tallies.values().map(|tally| tally[column]).sum());
    println!("{}", counts(total));
    Ok(if total[1] == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
