//! Replaces a file atomically, by renaming a temporary file in the same folder.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output::send;
use super::signals::uninterrupted;

const TEMPORARY_PREFIX: &str = ".dxil-";

/// Whether this is a file that another run is still writing.
pub(crate) fn is_temporary(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(TEMPORARY_PREFIX.as_bytes()) && path.extension().is_none()
}

pub(super) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Opening it also refuses a read-only file, which a rename would replace.
    let old = match File::options().write(true).open(path) {
        Ok(file) => match file.metadata()? {
            metadata if metadata.is_file() => Some(metadata),
            // A device or a pipe cannot be replaced, and has no contents to lose.
            _ => return send(file, bytes).map(drop),
        },
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    uninterrupted(|| write_and_rename(&follow_links(path), bytes, old))
}

fn write_and_rename(target: &Path, bytes: &[u8], old: Option<Metadata>) -> io::Result<()> {
    let folder = target.parent().unwrap_or(Path::new("."));
    // Made as any new file is, so that the user's umask decides its permissions.
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(temporary.as_file(), &old);
        temporary.as_file().set_permissions(old.permissions())?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    temporary.persist(target)?;
    Ok(())
}

/// Best effort: changing the owner needs root, and changing the group needs membership.
#[cfg(unix)]
fn keep_owner(file: &File, old: &Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

/// Whether two outputs, which need not exist, would be one file. Case is ignored, as on Windows.
pub(crate) fn is_same_output(first: &Path, second: &Path) -> bool {
    let place = |path: &Path| {
        let is_reachable =
            path.metadata().err().is_none_or(|error| error.kind() == io::ErrorKind::NotFound);
        let path = Path::new(".").join(if is_reachable { follow_links(path) } else { path.into() });
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        let real = folder.zip(path.file_name()).map(|(folder, name)| folder.join(name));
        PathBuf::from(real.unwrap_or(path).to_string_lossy().to_lowercase())
    };
    place(first) == place(second)
}

/// The file that a chain of symbolic links ends at, which need not exist. The chain has no loop, or
/// opening it would have failed.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}
