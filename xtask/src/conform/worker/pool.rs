//! The parent's side: starts workers as needed, replaces those that die, and caches their answers.

use std::io::ErrorKind;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Service, receive, send};
use crate::conform::cache::{self, Cache, Key};
use crate::conform::checkers::Answer;

/// Only a worker that hangs without using the processor gets this far.
const PATIENCE: Duration = Duration::from_secs(900);
/// Bounds what a library can leak.
const REQUESTS_PER_WORKER: usize = 500;

const CRASH: &str = "crashes the checker";

/// One thread makes races come out the same each time, and one vector width gives subgroups of 8 on any processor.
/// With AVX-512, doubles would be truncated otherwise. LLVM's optimizer would cost more than these short runs gain.
const ENVIRONMENT: [(&str, &str); 5] = [
    ("LP_NUM_THREADS", "0"),
    ("LP_NATIVE_VECTOR_WIDTH", "256"),
    ("GALLIUM_OVERRIDE_CPU_CAPS", "avx"),
    ("GALLIVM_PERF", "nopt"),
    ("VK_LOADER_LAYERS_DISABLE", "~all~"),
];

/// With its cache, OpenGL may put off compiling a shader, and so report no error.
const OPEN_GL: [(&str, &str); 2] = [("LIBGL_ALWAYS_SOFTWARE", "1"), ("MESA_SHADER_CACHE_DISABLE", "true")];

pub(crate) struct Pool {
    service: Service,
    prefix: PathBuf,
    /// All that answers depend on, but for the request.
    identity: Key,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    pub(crate) fn new(service: Service, prefix: &Path, version: &str) -> Self {
        let settings = ENVIRONMENT.iter().flat_map(|&(name, value)| [name, value]);
        let identity = Key::new(service.sources().iter().copied().chain(settings).chain([version]).map(str::as_bytes));
        Self { service, prefix: prefix.to_owned(), identity, idle: Mutex::default() }
    }

    /// The answer to a request. It is `Err` also where the request crashes the library or runs out of time.
    pub(crate) fn ask<A: DeserializeOwned>(&self, cache: &Cache, request: &impl Serialize) -> Result<Answer<A>> {
        let request = postcard::to_stdvec(request)?;
        let key = Key::new([&self.identity.bytes()[..], &request]);
        let reply = match cache.get::<Answer<serde_bytes::ByteBuf>>(key) {
            Some(reply) => reply,
            None => {
                let reply = self.exchange(&request)?.map(serde_bytes::ByteBuf::from);
                cache.put(key, &reply)?;
                reply
            }
        };
        reply.map_or_else(|death| Ok(Err(death)), |reply| Ok(postcard::from_bytes(&reply)?))
    }

    /// As [`ask`](Self::ask), with no cache.
    pub(crate) fn ask_afresh<A: DeserializeOwned>(&self, request: &impl Serialize) -> Result<Answer<A>> {
        let reply = self.exchange(&postcard::to_stdvec(request)?)?;
        reply.map_or_else(|death| Ok(Err(death)), |reply| Ok(postcard::from_bytes(&reply)?))
    }

    fn exchange(&self, request: &[u8]) -> Result<Answer<Vec<u8>>> {
        let idle = self.idle().pop();
        let mut worker = idle.map_or_else(|| self.start(), Ok)?;
        let mut reply = worker.exchange(request)?;
        // An earlier request may have damaged the worker, so only the crash of a fresh one counts.
        if reply.as_ref().is_err_and(|death| death == CRASH) && worker.served > 0 {
            worker = self.start()?;
            reply = worker.exchange(request)?;
        }
        if reply.is_ok() && worker.served < REQUESTS_PER_WORKER {
            self.idle().push(worker);
        }
        Ok(reply)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start(&self) -> Result<Worker> {
        let service = self.service.to_possible_value().context("a service has a name")?;
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        // Mesa's own cache spares compiling a partner stage again, or a translation that comes down to the same code.
        // This path still names the running program after a build has replaced its file.
        let child = Command::new("/proc/self/exe")
            .args(["conform-worker", service.get_name()])
            .arg(&self.prefix)
            .env_clear()
            .envs(ENVIRONMENT)
            .env("MESA_SHADER_CACHE_DIR", cache::user_folder()?.join("lavapipe"))
            .envs(matches!(self.service, Service::Mesa).then_some(OPEN_GL).into_iter().flatten())
            .env("VK_ICD_FILENAMES", self.prefix.join("share/vulkan/icd.d/lvp_icd.x86_64.json"))
            .stdin(OwnedFd::from(theirs))
            .stderr(Stdio::null())
            .stdout(Stdio::null())
            .spawn()?;
        let mut worker = Worker { child, socket, served: 0 };
        let failure = || format!("{} does not load; run .ci/install-checkers", service.get_name());
        receive(&mut worker.socket).with_context(failure)?;
        Ok(worker)
    }
}

struct Worker {
    child: Child,
    socket: UnixStream,
    served: usize,
}

impl Worker {
    /// The reply, or how the request killed the worker.
    fn exchange(&mut self, request: &[u8]) -> Result<Answer<Vec<u8>>> {
        match send(&mut self.socket, request).and_then(|()| receive(&mut self.socket)) {
            Ok(reply) => {
                self.served += 1;
                Ok(Ok(reply))
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => bail!("a worker is silent for {PATIENCE:?}"),
            Err(_) => {
                let status = self.child.wait()?;
                match status.signal() {
                    Some(libc::SIGPROF) => Ok(Err("runs out of time".to_owned())),
                    Some(
                        libc::SIGSEGV | libc::SIGBUS | libc::SIGABRT | libc::SIGILL | libc::SIGFPE | libc::SIGTRAP,
                    ) => Ok(Err(CRASH.to_owned())),
                    _ => bail!("a worker ended with {status}"),
                }
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Both fail only if it is gone already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
