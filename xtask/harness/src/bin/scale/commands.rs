//! The subcommands of `dxil` that do work of their own, beyond one call of the library.

use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use samples::jobs::Input;

use crate::STACK_BYTES;
use crate::growth::Cost;

pub(crate) struct Call {
    /// Inputs are the files `bytes` and `text`.
    pub(crate) args: &'static str,
    rejects_invalid: bool,
}

pub(crate) const MODULE_CALLS: &[Call] = &[
    Call { args: "info bytes", rejects_invalid: false },
    Call { args: "info --json bytes", rejects_invalid: false },
    Call { args: "validate --json bytes", rejects_invalid: true },
];

pub(crate) const ROOT_SIGNATURE_CALLS: &[Call] =
    &[Call { args: "rootsig compile text --define RS -o -", rejects_invalid: true }];

pub(crate) const RTS0_CALLS: &[Call] = &[
    Call { args: "rootsig dump bytes", rejects_invalid: false },
    Call { args: "rootsig dump --json bytes", rejects_invalid: false },
];

impl Call {
    /// The command line up to its input.
    pub(crate) fn name(&self) -> String {
        let words = self.args.split(' ').take_while(|word| !["bytes", "text"].contains(word));
        format!("dxil {}", Vec::from_iter(words).join(" "))
    }

    /// Runs the command under Valgrind's Massif, which samples the heap against an instruction count.
    pub(crate) fn cost(&self, input: &Input) -> Result<Cost> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("text"), &input.text)?;
        fs::write(folder.path().join("bytes"), &input.bytes)?;
        let output = Command::new("valgrind")
            .args(["--quiet", "--tool=massif", "--depth=1", "--massif-out-file=profile"])
            .arg(format!("--main-stacksize={STACK_BYTES}"))
            .arg(env::var_os("DXIL_COMMAND").context("DXIL_COMMAND is not set")?)
            .args(self.args.split(' '))
            .current_dir(&folder)
            .stdout(Stdio::null())
            .output()?;
        let (status, stderr) = (output.status, String::from_utf8_lossy(&output.stderr));
        let expected = i32::from(self.rejects_invalid && !input.is_valid);
        ensure!(status.code() == Some(expected), "it ends with {status}: {stderr:.400}");

        let profile = fs::read_to_string(folder.path().join("profile"))?;
        let greatest = |key| {
            let values = profile.lines().filter_map(|line| line.strip_prefix(key)?.parse().ok());
            values.max().context("Massif took no snapshot")
        };
        Ok(Cost { instructions: greatest("time=")?, peak_bytes: greatest("mem_heap_B=")? })
    }
}
