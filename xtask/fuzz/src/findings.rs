//! Keeps the shortest input of each kind of panic, so that a run continues after a panic.

use std::cell::RefCell;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::panic;
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;

/// How many letters of the message distinguish panics at the same line.
const KIND_LETTERS: usize = 90;

thread_local! {
    /// The name of the last panic's kind, and its message.
    static PANIC: RefCell<(String, String)> = RefCell::default();
}

/// Holds the input being run. libFuzzer cannot save one that overflows the stack.
static LAST_INPUT: LazyLock<File> = LazyLock::new(|| File::create("last-input").expect("a file"));

pub(crate) fn catch_panics() {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().expect("every panic has a place");
        let file = Path::new(place.file()).file_stem().unwrap_or_default().display();
        // Quoted text comes from the input.
        let wording = panic.payload_as_str().unwrap_or_default().split('`').step_by(2);
        let letters = wording.flat_map(str::chars).filter(char::is_ascii_alphabetic);
        let letters: String = letters.take(KIND_LETTERS).collect();
        PANIC.set((format!("findings/{file}-{}-{letters}", place.line()), format!("{panic}\n")));
    }));
}

pub(crate) fn run(target: fn(&[u8]), input: &[u8]) -> Corpus {
    LAST_INPUT.write_all_at(input, 0).expect("the input is saved");
    LAST_INPUT.set_len(input.len() as u64).expect("the input is saved");
    if panic::catch_unwind(|| target(input)).is_ok() {
        return Corpus::Keep;
    }
    let (path, message) = PANIC.take();
    if !fs::metadata(&path).is_ok_and(|known| known.len() <= input.len() as u64) {
        fs::write(&path, input).expect("the finding is saved");
        fs::write(path + ".message", message).expect("the finding is saved");
    }
    Corpus::Reject
}
