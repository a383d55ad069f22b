//! The subcommands. Each is a file with an `Args`, whose doc comment is its help, and a `run`.

mod assemble;
mod compile;
mod completions;
mod dis;
mod extract;
mod info;
mod link;
mod optimize;
mod pipeline;
mod rebuild;
mod remap;
mod rootsig;
mod run;
mod set_private;
mod sign;
mod sources;
mod specialize;
mod strip;
mod validate;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Info(info::Args),
    Dis(dis::Args),
    Sources(sources::Args),
    Validate(validate::Args),
    Pipeline(pipeline::Args),
    As(assemble::Args),
    Rebuild(rebuild::Args),
    Compile(Box<compile::Args>),
    Optimize(optimize::Args),
    Link(link::Args),
    Specialize(specialize::Args),
    Run(run::Args),
    Strip(strip::Args),
    Remap(remap::Args),
    SetPrivate(set_private::Args),
    Sign(sign::Args),
    Extract(extract::Args),
    Rootsig(rootsig::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::As(args) => args.run(),
            Self::Info(args) => args.run(),
            Self::Compile(args) => args.run(),
            Self::Dis(args) => args.run(),
            Self::Sources(args) => args.run(),
            Self::Validate(args) => args.run(),
            Self::Pipeline(args) => args.run(),
            Self::Rebuild(args) => args.run(),
            Self::Optimize(args) => args.run(),
            Self::Link(args) => args.run(),
            Self::Specialize(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Strip(args) => args.run(),
            Self::Remap(args) => args.run(),
            Self::SetPrivate(args) => args.run(),
            Self::Sign(args) => args.run(),
            Self::Extract(args) => args.run(),
            Self::Rootsig(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// Whether C and HLSL take this for a name.
fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
