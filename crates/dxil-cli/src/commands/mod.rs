//! The subcommands. Each is a file with an `Args`, whose doc comment is its help, and a `run`.

mod assemble;
mod compile;
mod completions;
mod dis;
mod extract;
mod info;
mod optimize;
mod rebuild;
mod remap;
mod rootsig;
mod run;
mod sign;
mod strip;
mod validate;

// Only the one that runs is built, which saves a short run a tenth of its time. So the list of all needs
// the first line of each one's help here.
#[derive(Debug, clap::Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Show a shader's profile, entry points, signatures, resources, buffer layouts and parts
    Info(info::Args),
    /// Print shaders as `dxc -dumpbin` does: tables, and LLVM 3.7 text with comments
    Dis(dis::Args),
    /// Check shaders by the rules of Microsoft's validator
    Validate(validate::Args),
    /// Assemble text into a signed container
    As(assemble::Args),
    /// Derive a shader's flags and parts afresh, and sign it
    Rebuild(rebuild::Args),
    /// Compile a WGSL vertex, fragment or compute shader to a validated, signed container
    Compile(compile::Args),
    /// Run the passes on a shader, then validate and sign it
    Optimize(optimize::Args),
    /// Run a compute shader on the CPU, and check its results and its behaviour
    Run(run::Args),
    /// Remove what a driver does not need
    Strip(strip::Args),
    /// Move resources to other registers
    Remap(remap::Args),
    /// Validate a container, and give it the digest that Direct3D demands
    Sign(sign::Args),
    /// Copy a part, or its bitcode, out of a container
    Extract(extract::Args),
    /// Compile, print, check, derive and attach root signatures
    Rootsig(rootsig::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::As(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Compile(args) => args.run(),
            Self::Dis(args) => args.run(),
            Self::Validate(args) => args.run(),
            Self::Rebuild(args) => args.run(),
            Self::Optimize(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Strip(args) => args.run(),
            Self::Remap(args) => args.run(),
            Self::Sign(args) => args.run(),
            Self::Extract(args) => args.run(),
            Self::Rootsig(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}
