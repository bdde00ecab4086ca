//! Ctrl-C, `SIGTERM` and `SIGHUP` wait for the files that are being replaced, so that no temporary one is left behind.
//!
//! The signals are blocked and never handled. So the process still dies of them, and those that it was told to ignore,
//! as by `nohup`, stay ignored.

use std::thread;

use nix::sys::signal::{SigSet, SigmaskHow, Signal, raise};

use crate::output;

fn signals() -> SigSet {
    [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().collect()
}

/// Runs `write`, which must not wait for another process, before any of the signals takes effect.
pub(crate) fn postpone<T>(write: impl FnOnce() -> T) -> T {
    let before = signals().thread_swap_mask(SigmaskHow::SIG_BLOCK);
    let result = write();
    let _ = before.and_then(|mask| mask.thread_set_mask());
    result
}

/// To be called before other threads start, since any thread that does not block a signal can end the process.
pub(crate) fn prepare_for_threads() {
    let watch = || {
        while let Ok(signal) = signals().wait() {
            output::between_files(|| _ = (signals().thread_unblock(), raise(signal), signals().thread_block()));
        }
    };
    if signals().thread_block().is_ok() && thread::Builder::new().spawn(watch).is_err() {
        let _ = signals().thread_unblock();
    }
}
