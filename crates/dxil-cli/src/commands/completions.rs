//! `dxil completions`.

use anyhow::Result;
use clap::CommandFactory;

/// Print a completion script for a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  dxil completions bash > ~/.local/share/bash-completion/completions/dxil
  dxil completions powershell >> $PROFILE")]
pub(crate) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "dxil", &mut script);
        crate::io::print(&script)
    }
}
