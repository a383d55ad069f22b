//! Keeps a signal from ending the process while a temporary file exists. Only Unix can.

use std::sync::{PoisonError, RwLock};

#[cfg(unix)]
use nix::sys::signal::{SigSet, SigmaskHow};

/// Each thread that has a temporary file holds this for reading.
static WRITES: RwLock<()> = RwLock::new(());

/// Runs `write`, which no signal interrupts.
pub(super) fn uninterrupted<T>(write: impl FnOnce() -> T) -> T {
    let _signals = HeldSignals::new();
    let _writing = WRITES.read().unwrap_or_else(PoisonError::into_inner);
    write()
}

/// Blocks signals until it is dropped, in this thread and in those that it starts.
pub(crate) struct HeldSignals {
    #[cfg(unix)]
    old_mask: Option<SigSet>,
}

impl HeldSignals {
    pub(crate) fn new() -> Self {
        Self {
            #[cfg(unix)]
            old_mask: SigSet::all().thread_swap_mask(SigmaskHow::SIG_BLOCK).ok(),
        }
    }

    /// Waits for the other threads' writes to end, and lets pending signals through.
    pub(crate) fn deliver_between_writes(&self) {
        let _idle = WRITES.write().unwrap_or_else(PoisonError::into_inner);
        self.unblock();
        #[cfg(unix)]
        let _ = SigSet::all().thread_block();
    }

    fn unblock(&self) {
        #[cfg(unix)]
        if let Some(mask) = self.old_mask {
            let _ = mask.thread_set_mask();
        }
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.unblock();
    }
}
