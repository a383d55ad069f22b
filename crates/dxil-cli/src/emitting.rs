//! The options of the subcommands that emit a shader.

use dxil::EmitOptions;
use dxil::shader::Reflection;

#[derive(Debug, clap::Args)]
pub(crate) struct Emitting {
    /// Sign it even if it is not valid
    #[arg(long)]
    no_validate: bool,
    /// Where names and buffer layouts go, if not where the input has them
    #[arg(long, value_name = "WHERE")]
    reflection: Option<Place>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Place {
    /// In the program
    InProgram,
    /// In a STAT part, as DXC does
    Separate,
    /// Nowhere
    Stripped,
}

impl Emitting {
    pub(crate) fn options(&self) -> EmitOptions {
        let options = EmitOptions::default().with_validation(!self.no_validate);
        match self.reflection {
            None => options,
            Some(Place::InProgram) => options.with_reflection(Reflection::InProgram),
            Some(Place::Separate) => options.with_reflection(Reflection::Separate),
            Some(Place::Stripped) => options.with_reflection(Reflection::Stripped),
        }
    }
}
