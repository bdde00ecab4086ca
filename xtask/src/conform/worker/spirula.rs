//! Runs every part of Spirula on one module, under caps on memory, time and stack.

use std::time::Duration;
use std::{io, panic, thread};

use anyhow::{Result, anyhow, ensure};
use serde_bytes::ByteBuf;
use spirula_stress::{commands, parts};

const MEMORY: libc::rlim_t = 1 << 30;
const TIME: Duration = Duration::from_secs(5);
const STACK: usize = 2 << 20;

pub(super) fn limit_memory() -> Result<()> {
    let limit = libc::rlimit { rlim_cur: MEMORY, rlim_max: MEMORY };
    // SAFETY: `limit` outlives the call.
    ensure!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) } == 0, io::Error::last_os_error());
    Ok(())
}

/// A panic is an error, with its place. Any other fault ends the process.
pub(super) fn run_every_part((module, original, choices): &(ByteBuf, ByteBuf, u64)) -> Result<()> {
    super::limit_time(TIME)?;
    let (sender, panics) = std::sync::mpsc::channel();
    panic::set_hook(Box::new(move |info| _ = sender.send(info.to_string().replace('\n', " "))));
    thread::scope(|scope| {
        let parts = || {
            parts::ALL.iter().chain(commands::ALL).for_each(|part| part(module, *choices));
            commands::diff(module, original, *choices);
        };
        let thread = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, parts)?;
        thread.join().map_err(|_| anyhow!(panics.try_recv().unwrap_or_default()))
    })
}
