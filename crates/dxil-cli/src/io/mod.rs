//! Input and output, with the conventions that every subcommand shares.

mod input;
mod output;
mod registry;
mod replace;
mod signals;

use std::path::Path;

use dxil::Escaped;

pub(crate) use self::input::Input;
pub(crate) use self::output::{
    Edited, print, print_while_read, write, write_binary, write_edited, write_file, write_relisting,
};
pub(crate) use self::registry::{input_at, register_input};
pub(crate) use self::replace::{is_same_output, is_temporary};
pub(crate) use self::signals::HeldSignals;

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn display_name(path: &Path) -> String {
    Escaped(path.as_os_str().as_encoded_bytes()).to_string()
}
