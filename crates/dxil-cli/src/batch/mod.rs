//! What the commands that take many files share: finding the inputs, placing the outputs, and reporting.

mod editing;
mod outputs;
mod search;

use anyhow::{Result, bail};

pub(crate) use self::editing::Editing;
pub(crate) use self::outputs::{check_outputs, write_in_folder};
pub(crate) use self::search::{CONTAINERS, Found, Wanted, is_one_file, search};
use crate::diagnostic::{Rendered, Reported, print_line};

/// Prints the errors among the outcomes of `total` files, and fails if there is one.
pub(crate) fn report<'a>(
    errors: impl IntoIterator<Item = &'a Rendered>,
    total: usize,
) -> Result<()> {
    let mut failed = 0;
    for error in errors {
        print_line(&error.to_string());
        failed += 1;
    }
    conclude(failed, total)
}

/// Fails if any file did. Their errors have been printed.
pub(crate) fn conclude(failed: usize, total: usize) -> Result<()> {
    match (failed, total) {
        (0, _) => Ok(()),
        (_, 1) => Err(Reported.into()),
        _ => bail!("{failed} of {total} files failed"),
    }
}
