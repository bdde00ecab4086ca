//! SPIRV-Tools' C interface, loaded at run time from the installation whose `spirv-dis` is on the `PATH`.
//!
//! The conformance suites include this file too.

use std::ffi::{c_int, c_void};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::{env, ptr, slice};

use anyhow::Context as _;
use libloading::Library;

/// Bits of `spv_binary_to_text_options_t`. `spirv-dis` sets these two by default.
pub const INDENT: u32 = 1 << 3;
pub const FRIENDLY_NAMES: u32 = 1 << 6;

pub const SPV_ENV_UNIVERSAL_1_6: c_int = 24;
pub const SPV_ENV_VULKAN_1_3: c_int = 25;
const SPV_SUCCESS: c_int = 0;

type Context = *mut c_void;
/// Always null here, which asks for none.
type Diagnostic = *mut c_void;
type Destroy<T> = unsafe extern "C" fn(*mut T);
/// `spvBinaryToText` and `spvTextToBinaryWithOptions` have this one shape.
type Translate<From, To> =
    unsafe extern "C" fn(Context, *const From, usize, u32, *mut *mut Span<To>, Diagnostic) -> c_int;
type OnInstruction = extern "C" fn(&mut usize, *const c_void) -> c_int;
type Parse =
    unsafe extern "C" fn(Context, &mut usize, *const u32, usize, *const c_void, OnInstruction, Diagnostic) -> c_int;
type SetRule = unsafe extern "C" fn(*mut c_void, bool);
type Validate = unsafe extern "C" fn(Context, *const c_void, *const Span<u32>, Diagnostic) -> c_int;

/// `spv_text_t` and `spv_binary_t`.
#[repr(C)]
struct Span<T> {
    start: *const T,
    length: usize,
}

pub struct SpirvTools {
    context: Context,
    destroy_context: Destroy<c_void>,
    disassemble: (Translate<u32, u8>, Destroy<Span<u8>>),
    assemble: (Translate<u8, u32>, Destroy<Span<u32>>),
    parse: Parse,
    validate: Validate,
    /// `spv_validator_options`, with the scalar block layout and without friendly names.
    rules: (*mut c_void, Destroy<c_void>),
    /// Keeps the functions above loaded.
    _library: Library,
}

impl SpirvTools {
    pub fn load() -> anyhow::Result<Self> {
        Self::load_for(SPV_ENV_UNIVERSAL_1_6)
    }

    pub fn load_for(environment: c_int) -> anyhow::Result<Self> {
        Self::open(&find_library()?, environment)
    }

    /// Opens the library at `path`, for a value of `spv_target_env`.
    pub fn open(path: &Path, environment: c_int) -> anyhow::Result<Self> {
        // SAFETY: the library is SPIRV-Tools, and the types are those in its libspirv.h.
        unsafe {
            let library = Library::new(path)?;
            let create = *library.get::<unsafe extern "C" fn(c_int) -> Context>(b"spvContextCreate")?;
            let context = create(environment);
            anyhow::ensure!(!context.is_null(), "this SPIRV-Tools does not know environment {environment}");
            let rules = library.get::<unsafe extern "C" fn() -> *mut c_void>(b"spvValidatorOptionsCreate")?();
            library.get::<SetRule>(b"spvValidatorOptionsSetScalarBlockLayout")?(rules, true);
            library.get::<SetRule>(b"spvValidatorOptionsSetFriendlyNames")?(rules, false);
            Ok(Self {
                context,
                destroy_context: *library.get(b"spvContextDestroy")?,
                disassemble: (*library.get(b"spvBinaryToText")?, *library.get(b"spvTextDestroy")?),
                assemble: (*library.get(b"spvTextToBinaryWithOptions")?, *library.get(b"spvBinaryDestroy")?),
                parse: *library.get(b"spvBinaryParse")?,
                validate: *library.get(b"spvValidateWithOptions")?,
                rules: (rules, *library.get(b"spvValidatorOptionsDestroy")?),
                _library: library,
            })
        }
    }

    /// What `spirv-dis` does, with `options` such as [`INDENT`].
    pub fn disassemble(&self, words: &[u32], options: u32) -> Option<Buffer<'_, u8>> {
        self.translate(self.disassemble, words, options)
    }

    /// What `spirv-as` does, with `options` of `spv_text_to_binary_options_t`.
    pub fn assemble(&self, text: &[u8], options: u32) -> Option<Buffer<'_, u32>> {
        self.translate(self.assemble, text, options)
    }

    /// Splits every instruction into its operands, and counts the instructions.
    pub fn parse(&self, words: &[u32]) -> Option<usize> {
        extern "C" fn count_one(count: &mut usize, _: *const c_void) -> c_int {
            *count += 1;
            SPV_SUCCESS
        }
        let (mut count, start) = (0, words.as_ptr());
        // SAFETY: the context is live, the words are a slice, and the header's callback may be null.
        let status = unsafe {
            (self.parse)(self.context, &mut count, start, words.len(), ptr::null(), count_one, ptr::null_mut())
        };
        (status == SPV_SUCCESS).then_some(count)
    }

    /// What `spirv-val --scalar-block-layout` does, less naming the ids for a message that may never come.
    pub fn is_valid(&self, words: &[u32]) -> bool {
        let binary = Span { start: words.as_ptr(), length: words.len() };
        // SAFETY: the context and the options are live, and the words are a slice.
        unsafe { (self.validate)(self.context, self.rules.0, &binary, ptr::null_mut()) == SPV_SUCCESS }
    }

    fn translate<From, To>(
        &self,
        (translate, destroy): (Translate<From, To>, Destroy<Span<To>>),
        input: &[From],
        options: u32,
    ) -> Option<Buffer<'_, To>> {
        let mut span = ptr::null_mut();
        // SAFETY: the context is live and the input is a slice.
        let status =
            unsafe { translate(self.context, input.as_ptr(), input.len(), options, &mut span, ptr::null_mut()) };
        (status == SPV_SUCCESS && !span.is_null()).then(|| Buffer { span, destroy, _owner: self })
    }
}

impl Drop for SpirvTools {
    fn drop(&mut self) {
        // SAFETY: the options and the context are live, and are not used again.
        unsafe {
            (self.rules.1)(self.rules.0);
            (self.destroy_context)(self.context);
        }
    }
}

pub fn find_library() -> anyhow::Result<PathBuf> {
    let name = libloading::library_filename("SPIRV-Tools-shared");
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.join("spirv-dis").exists())
        .map(|folder| folder.join("../lib").join(&name))
        .find(|library| library.exists())
        .context("SPIRV-Tools is missing: put the folder with spirv-dis on PATH, as docs/performance.md shows")
}

/// A result that the library allocated. It is not copied, which would count against the peer.
pub struct Buffer<'a, T> {
    span: *mut Span<T>,
    destroy: Destroy<Span<T>>,
    _owner: &'a SpirvTools,
}

impl<T> Deref for Buffer<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the library filled in the span, which lives until `drop`.
        unsafe { slice::from_raw_parts((*self.span).start, (*self.span).length) }
    }
}

impl<T> Drop for Buffer<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the span is live, and is not used again.
        unsafe { (self.destroy)(self.span) }
    }
}
