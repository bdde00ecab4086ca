//! Child processes that hold a checker's library.
//!
//! A worker serves many requests, so glslang parses its built-in tables once and lavapipe keeps its device. One that
//! crashes or runs out of time takes only its own request with it.

#![allow(unsafe_code)]

pub(crate) mod dxc;
pub(crate) mod job;
mod lavapipe;
pub(crate) mod mesa;
pub(crate) mod naga;
mod pool;
mod spirula;
pub(crate) mod tint;

// These two share a macro.
#[macro_use]
pub(crate) mod glslang;
pub(crate) mod dxil_spirv;

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::ptr;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use pool::Pool;

/// The processor time for one request. Unlike the time of day, it does not depend on the machine's load.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The library that a worker holds.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Service {
    Glslang,
    Lavapipe,
    Mesa,
    Dxc,
    DxilSpirv,
    Naga,
    Tint,
    /// Our own, on damaged modules.
    Spirula,
}

impl Service {
    /// The code that shapes its answers, so that the cache forgets them when that changes.
    fn sources(self) -> &'static [&'static str] {
        match self {
            Self::Spirula => &[],
            Self::Glslang => &[include_str!("glslang.rs")],
            Self::Lavapipe => lavapipe::SOURCES,
            Self::Mesa => mesa::SOURCES,
            Self::Dxc => dxc::SOURCES,
            Self::DxilSpirv => &[include_str!("dxil_spirv.rs")],
            Self::Naga => &[include_str!("naga.rs")],
            Self::Tint => &[tint::SCRIPT],
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    service: Service,
    /// The conda environment
    prefix: PathBuf,
}

/// Answers the requests on standard input, which is a socket, until it closes.
pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    match arguments.service {
        Service::Glslang => {
            let glslang = glslang::Glslang::load(&arguments.prefix)?;
            serve(|request| glslang.compile(&request))
        }
        Service::Spirula => {
            spirula::limit_memory()?;
            serve(|request| spirula::run_every_part(&request))
        }
        Service::Lavapipe => {
            let device = lavapipe::Device::open()?;
            serve(|job| device.run(&job))
        }
        Service::Dxc => {
            let dxc = dxc::Dxc::load(&arguments.prefix.join(".."))?;
            serve(|task| dxc::answer(&dxc, &task))
        }
        Service::DxilSpirv => {
            let library = dxil_spirv::DxilSpirv::load(&arguments.prefix.join(".."))?;
            serve(|request| library.convert(&request))
        }
        Service::Naga => serve(naga::answer),
        Service::Tint => {
            let mut tint = tint::Tint::start(&arguments.prefix.join(".."))?;
            serve(|source: String| tint.check(&source))
        }
        Service::Mesa => {
            let mesa = mesa::Mesa::load()?;
            serve(|request| mesa.answer(&request))
        }
    }
}

fn serve<Q: DeserializeOwned, A: Serialize>(mut answer: impl FnMut(Q) -> Result<A>) -> Result<()> {
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    // An empty message says that the library has loaded.
    send(&mut socket, &[])?;
    loop {
        let request = match receive(&mut socket) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(()),
            request => postcard::from_bytes(&request?)?,
        };
        limit_time(TIME_LIMIT)?;
        let reply = answer(request).map_err(|error| format!("{error:#}"));
        send(&mut socket, &postcard::to_stdvec(&reply)?)?;
    }
}

/// Has `SIGPROF` end the process after this much more processor time, in place of any earlier limit.
fn limit_time(limit: Duration) -> Result<()> {
    let it_value = libc::timeval { tv_sec: limit.as_secs().try_into()?, tv_usec: limit.subsec_micros().into() };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value };
    // SAFETY: `timer` outlives the call, and the old value may be null.
    ensure!(unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, ptr::null_mut()) } == 0, io::Error::last_os_error());
    Ok(())
}

fn send(socket: &mut UnixStream, message: &[u8]) -> io::Result<()> {
    socket.write_all(&message.len().to_ne_bytes())?;
    socket.write_all(message)
}

fn receive(socket: &mut UnixStream) -> io::Result<Vec<u8>> {
    let mut length = [0; size_of::<usize>()];
    socket.read_exact(&mut length)?;
    let mut message = vec![0; usize::from_ne_bytes(length)];
    socket.read_exact(&mut message)?;
    Ok(message)
}
