//! The preprocessor's options, and the reading of included files.

use std::io;
use std::path::{Path, PathBuf};

use dxil::rootsig::Hlsl;

use crate::diagnostic::describe;
use crate::io::Input;

#[derive(Debug, Default, clap::Args)]
pub(super) struct Preprocessing {
    /// Look for included files in this folder too
    #[arg(short = 'I', long, value_name = "FOLDER", requires = "define")]
    include_dir: Vec<PathBuf>,
    /// Define a macro, as 1 unless a value is given
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", requires = "define")]
    define_macro: Vec<String>,
    /// Remove a macro that is predefined, or defined by -D
    #[arg(short = 'U', long, value_name = "NAME", requires = "define", value_parser = super::macro_name)]
    undefine_macro: Vec<String>,
}

impl Preprocessing {
    pub(super) fn apply(&self, hlsl: &mut Hlsl) {
        for folder in &self.include_dir {
            hlsl.add_include_folder(folder);
        }
        for definition in &self.define_macro {
            hlsl.define(definition);
        }
        for name in &self.undefine_macro {
            hlsl.undefine(name);
        }
    }
}

pub(super) fn read_included(path: &Path) -> io::Result<String> {
    // The shader names the path. A device or a pipe there might never end.
    if !path.metadata()?.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    // With a folder in front, a file named `-` is not standard input.
    let text = Input::read(&Path::new(".").join(path))
        .and_then(|input| Ok(input.lossy_text()?.into_owned()));
    text.map_err(|error| io::Error::other(describe(&error).message))
}
