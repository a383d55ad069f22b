//! Remembers every input, so that every output is checked against all of them.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use super::is_standard_stream;

#[derive(Default)]
struct Registry {
    /// These are looked up only once an output turns out to exist.
    unindexed: Vec<PathBuf>,
    /// By the hash of the file's identity, since a `Handle` would keep the file open.
    by_identity: HashMap<u64, Vec<PathBuf>>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn register_input(path: &Path) {
    registry().unindexed.push(path.to_owned());
}

/// The first input path that refers to this file, through links too.
pub(crate) fn input_at(file: &Path) -> Option<PathBuf> {
    let file = regular_file(file)?;
    let Registry { unindexed, by_identity } = &mut *registry();
    for path in unindexed.drain(..) {
        if let Some(input) = input(&path) {
            by_identity.entry(by_identity.hasher().hash_one(input)).or_default().push(path);
        }
    }
    let candidates = by_identity.get(&by_identity.hasher().hash_one(&file))?;
    candidates.iter().find(|path| input(path).is_some_and(|input| input == file)).cloned()
}

fn input(path: &Path) -> Option<Handle> {
    if is_standard_stream(path) { Handle::stdin().ok() } else { regular_file(path) }
}

/// Nothing else is opened: opening a FIFO would block.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}
