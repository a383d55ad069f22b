//! Tests that run the `dxil` binary as a user does.

mod batch;
mod compile;
mod compile_many;
mod compile_spirv;
mod compile_wgpu;
mod conventions;
mod debug;
mod digests;
mod dis;
mod emit;
mod folder;
mod inspect;
mod keep_parts;
mod linking;
mod overwriting;
mod parts;
mod pdb;
mod pipeline;
mod reflection;
mod rootsig;
mod run;
mod validate;

use std::io::Write;
use std::process::{Command, Output, Stdio};

use fixtures::read;

/// The path of a file in `testdata/`.
fn testdata(path: &str) -> String {
    fixtures::testdata(path).display().to_string()
}

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxil"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn run(args: &[&str], stdin: &[u8]) -> Output {
    let mut child = command(args).spawn().unwrap();
    // A command may fail, and exit, before it reads its input.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    child.wait_with_output().unwrap()
}

/// The standard output of a call that must succeed.
#[track_caller]
fn succeed(args: &[&str], stdin: &[u8]) -> Vec<u8> {
    let output = run(args, stdin);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// The standard error of a call that must refuse its input.
#[track_caller]
fn fail(args: &[&str], stdin: &[u8]) -> String {
    let output = run(args, stdin);
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stderr).unwrap()
}
