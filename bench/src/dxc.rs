//! DXC's compiler and validator, through their COM interfaces.
//!
//! The conformance suites include this file too.

use std::ffi::c_void;
use std::path::Path;
use std::{mem, ptr, slice};

use anyhow::{Context, Result, bail, ensure};
use libloading::Library;

pub(crate) const FILE: &str = "libdxcompiler.so";

type Object = *mut c_void;

#[repr(C)]
struct Guid(u32, u16, u16, [u8; 8]);

const COMPILER: Guid = Guid(0x73e2_2d93, 0xe6ce, 0x47f3, 0xb5bf_f066_4f39_c1b0_u64.to_be_bytes());
const I_COMPILER_3: Guid = Guid(0x228b_4687, 0x5a6a, 0x4730, 0x900c_9702_b220_3f54_u64.to_be_bytes());
const UTILITIES: Guid = Guid(0x6245_d6af, 0x66e0, 0x48fd, 0x80b4_4d27_1796_748c_u64.to_be_bytes());
const I_UTILITIES: Guid = Guid(0x4605_c4cb, 0x2019, 0x492a, 0xada4_65f2_0bb7_d67f_u64.to_be_bytes());
const VALIDATOR: Guid = Guid(0x8ca3_e215, 0xf728, 0x4cf3, 0x8cdd_88af_9175_87a1_u64.to_be_bytes());
const I_VALIDATOR: Guid = Guid(0xa6e8_2bd2, 0x1fd7, 0x4826, 0x9811_2857_e797_f49a_u64.to_be_bytes());
const I_RESULT: Guid = Guid(0x5834_6cda, 0xdde7, 0x4497, 0x9461_6f87_af5e_0659_u64.to_be_bytes());

/// `DxcBuffer`: an address, a size and a code page.
#[repr(C)]
struct Buffer(*const u8, usize, u32);

/// Calls a method by its place in the object's table, given each argument's C type and the result's.
macro_rules! method {
    ($object:expr, $slot:literal($($argument:expr => $type:ty),*) -> $result:ty) => {{
        let function = *(*$object.cast::<*const *const c_void>()).add($slot);
        mem::transmute::<*const c_void, unsafe extern "C" fn(Object $(, $type)*) -> $result>(function)($object $(, $argument)*)
    }};
}

pub(crate) struct Dxc {
    compiler: Object,
    utilities: Object,
    validator: Object,
    /// Keeps the objects' code loaded.
    _library: Library,
}

impl Dxc {
    pub(crate) fn load(folder: &Path) -> Result<Self> {
        // SAFETY: the library is DXC 1.8, and the signature is that of `dxcapi.h`.
        unsafe {
            let library = Library::new(folder.join(FILE))?;
            let create =
                *library.get::<unsafe extern "C" fn(&Guid, &Guid, &mut Object) -> i32>(b"DxcCreateInstance")?;
            let object = |class, interface| {
                let mut object = ptr::null_mut();
                ensure!(create(class, interface, &mut object) >= 0, "DXC does not start");
                Ok(object)
            };
            Ok(Self {
                compiler: object(&COMPILER, &I_COMPILER_3)?,
                utilities: object(&UTILITIES, &I_UTILITIES)?,
                validator: object(&VALIDATOR, &I_VALIDATOR)?,
                _library: library,
            })
        }
    }

    /// The arguments are separated by spaces. The compiler also runs DXIL's validator.
    pub(crate) fn compile(&self, source: &str, arguments: &str) -> Result<Vec<u8>> {
        let wide = |word: &str| word.chars().map(u32::from).chain([0]).collect::<Vec<_>>();
        let words: Vec<_> = arguments.split(' ').map(wide).collect();
        let arguments: Vec<_> = words.iter().map(Vec::as_ptr).collect();
        let (source, mut result) = (Buffer(source.as_ptr(), source.len(), 65001), ptr::null_mut());
        // SAFETY: this is `Compile` of `IDxcCompiler3`, and the buffers outlive the call.
        unsafe {
            let status = method!(self.compiler, 3(
                &source => &Buffer, arguments.as_ptr() => *const *const u32, arguments.len() as u32 => u32,
                ptr::null_mut() => Object, &I_RESULT => &Guid, &mut result => &mut Object
            ) -> i32);
            finish(status, result)?.context("DXC gives nothing")
        }
    }

    pub(crate) fn disassemble(&self, container: &[u8]) -> Result<Vec<u8>> {
        let (buffer, mut result) = (Buffer(container.as_ptr(), container.len(), 0), ptr::null_mut());
        // SAFETY: this is `Disassemble` of `IDxcCompiler3`, and the buffer outlives the call.
        unsafe {
            let status =
                method!(self.compiler, 4(&buffer => &Buffer, &I_RESULT => &Guid, &mut result => &mut Object) -> i32);
            finish(status, result)?.context("DXC gives nothing")
        }
    }

    /// Checks the program, and that the other parts agree with it. It does not check the digest.
    pub(crate) fn validate(&self, container: &[u8]) -> Result<()> {
        let (mut blob, mut result): (Object, Object) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: these are `CreateBlob` of `IDxcUtils`, which copies, `Validate` of `IDxcValidator`, and `Release`.
        unsafe {
            let status = method!(self.utilities, 6(
                container.as_ptr() => *const u8, container.len() as u32 => u32, 0 => u32, &mut blob => &mut Object
            ) -> i32);
            ensure!(status >= 0, "DXC fails with {status:#x}");
            let status = method!(self.validator, 3(blob => Object, 0 => u32, &mut result => &mut Object) -> i32);
            method!(blob, 2() -> u32);
            finish(status, result).map(drop)
        }
    }
}

/// The output of an operation if it has any, or its messages from the first error on.
///
/// # Safety
///
/// `result` is an `IDxcOperationResult` unless `status` is negative. It is released.
unsafe fn finish(mut status: i32, result: Object) -> Result<Option<Vec<u8>>> {
    ensure!(status >= 0, "DXC fails with {status:#x}");
    let mut blob: Object = ptr::null_mut();
    // SAFETY: these are `GetStatus`, `GetResult`, `GetErrorBuffer`, the getters of a blob, and `Release`.
    let bytes = unsafe {
        method!(result, 3(&mut status => &mut i32) -> i32);
        match status {
            0.. => method!(result, 4(&mut blob => &mut Object) -> i32),
            _ => method!(result, 5(&mut blob => &mut Object) -> i32),
        };
        let bytes = (!blob.is_null()).then(|| {
            let bytes = match method!(blob, 4() -> usize) {
                0 => Vec::new(),
                length => slice::from_raw_parts(method!(blob, 3() -> *const u8), length).to_vec(),
            };
            method!(blob, 2() -> u32);
            bytes
        });
        method!(result, 2() -> u32);
        bytes
    };
    if status < 0 {
        let log = String::from_utf8_lossy(&bytes.unwrap_or_default()).replace("error: validation errors", "");
        bail!("{}", &log[log.find("error").unwrap_or(0)..]);
    }
    Ok(bytes)
}
