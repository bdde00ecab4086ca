//! The linker, beside `spvtools::Link`: on each module alone, and on libclc with a kernel and as a library.
//!
//! The peer prunes nothing, so only the last is the same work on both sides.

use std::ffi::{c_int, c_void};
use std::num::NonZeroUsize;
use std::path::Path;
use std::ptr;

use anyhow::Context;
use libloading::Library;
use spirula::grammar::Version;
use spirula::link::{self, Input, Options};
use spirula::text::{AssembleOptions, assemble};

use crate::corpus::Corpus;
use crate::measure::Bench;
use crate::spirv_tools::{SPV_ENV_UNIVERSAL_1_6, find_library};

/// Where Debian's `libclc-15` puts its modules.
const LIBCLC: &str = "/usr/lib/clc";
const KERNEL: &str = include_str!("../../../xtask/src/conform/suites/link/kernel.spvasm");

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let peer = Peer::load()?;
    let compare = |bench: &Bench, job, first: &[&[u32]], library| {
        let ours = |module: &[u32]| ours(&[first, &[module]].concat(), library);
        let theirs = |module: &[u32]| peer.link(&[first, &[module]].concat(), library);
        bench.compare(job, |module| ours(module.words()), "SPIRV-Tools", |module| theirs(module.words()))
    };
    compare(bench, "link", &[], false)?;

    let libclc = Corpus::load(Path::new(LIBCLC), NonZeroUsize::MIN).context("libclc-15 is missing")?;
    let libclc = Bench { corpora: vec![libclc], spirula: None, ..*bench };
    let mut options = AssembleOptions::default();
    options.version = Some(Version::new(1, 0));
    compare(&libclc, "link kernel", &[&assemble(KERNEL, &options)?], false)?;
    compare(&libclc, "link library", &[], true)
}

fn ours(modules: &[&[u32]], create_library: bool) -> Option<Vec<u8>> {
    let inputs: Option<Vec<_>> = modules.iter().map(|words| Input::new("", bytemuck::cast_slice(words)).ok()).collect();
    let mut options = Options::default();
    (options.create_library, options.allow_partial_linkage) = (create_library, true);
    link::modules(&inputs?, &options).ok()
}

/// The peer's linker has only a C++ interface. These are its types as libstdc++ lays them out.
#[repr(C)]
#[derive(Default)]
struct Vector {
    start: *mut c_void,
    end: *mut c_void,
    capacity: *mut c_void,
}

/// `spvtools::LinkerOptions`.
#[repr(C)]
struct PeerOptions {
    /// Create a library, verify ids, allow partial linkage, use the highest version, allow pointer mismatches.
    flags: [bool; 5],
    /// Two empty `std::string`s: a pointer, a length and a small buffer.
    tables: [[*const u8; 4]; 2],
    has_variants: bool,
    files: Vector,
}

type Link =
    unsafe extern "C" fn(&*mut c_void, *const *const u32, *const usize, usize, &mut Vector, &PeerOptions) -> c_int;

struct Peer {
    /// A `spvtools::Context` holds just this.
    context: *mut c_void,
    link: Link,
    delete: unsafe extern "C" fn(*mut c_void),
    /// Keeps the functions above loaded.
    _library: Library,
}

impl Peer {
    fn load() -> anyhow::Result<Self> {
        let path = find_library()?;
        // SAFETY: the library is SPIRV-Tools' linker, and the types are those in its linker.hpp and libspirv.h.
        unsafe {
            let library = Library::new(path.with_file_name(libloading::library_filename("SPIRV-Tools-link")))?;
            let create = *library.get::<unsafe extern "C" fn(c_int) -> *mut c_void>(b"spvContextCreate")?;
            let link = b"_ZN8spvtools4LinkERKNS_7ContextEPKPKjPKmmPSt6vectorIjSaIjEERKNS_13LinkerOptionsE";
            let (link, delete) = (*library.get(link)?, *library.get(b"_ZdlPv")?);
            Ok(Self { context: create(SPV_ENV_UNIVERSAL_1_6), link, delete, _library: library })
        }
    }

    /// Returns the size of the result in bytes.
    fn link(&self, modules: &[&[u32]], create_library: bool) -> Option<usize> {
        let (starts, sizes): (Vec<_>, Vec<_>) = modules.iter().map(|words| (words.as_ptr(), words.len())).unzip();
        let options = PeerOptions {
            flags: [create_library, false, true, false, false],
            tables: [[c"".as_ptr().cast(), ptr::null(), ptr::null(), ptr::null()]; 2],
            has_variants: false,
            files: Vector::default(),
        };
        let mut result = Vector::default();
        // SAFETY: the context is live, the modules are slices, and the options are only read. The result is an empty
        // vector, whose memory then comes from `operator new`.
        let status = unsafe {
            let status =
                (self.link)(&self.context, starts.as_ptr(), sizes.as_ptr(), sizes.len(), &mut result, &options);
            (self.delete)(result.start);
            status
        };
        (status == 0).then(|| result.end.addr() - result.start.addr())
    }
}
