//! HLSL to DXIL through DXC's COM interface.

use std::ffi::c_void;
use std::path::Path;
use std::{mem, ptr, slice};

use anyhow::{Result, bail, ensure};
use libloading::Library;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) const FILE: &str = "libdxcompiler.so";

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) source: String,
    /// Separated by spaces.
    pub(crate) arguments: String,
    /// Whether to give the disassembly in place of the container.
    pub(crate) disassemble: bool,
}

type Object = *mut c_void;

#[repr(C)]
struct Guid(u32, u16, u16, [u8; 8]);

const COMPILER: Guid = Guid(0x73e2_2d93, 0xe6ce, 0x47f3, 0xb5bf_f066_4f39_c1b0_u64.to_be_bytes());
const I_COMPILER_3: Guid = Guid(0x228b_4687, 0x5a6a, 0x4730, 0x900c_9702_b220_3f54_u64.to_be_bytes());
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

pub(super) struct Dxc {
    /// Points into the library beside it.
    compiler: (Object, Library),
}

impl Dxc {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        // SAFETY: the library is DXC 1.8, and the signature is that of `dxcapi.h`.
        unsafe {
            let (library, mut compiler) = (Library::new(folder.join(FILE))?, ptr::null_mut());
            let create = library.get::<unsafe extern "C" fn(&Guid, &Guid, &mut Object) -> i32>(b"DxcCreateInstance")?;
            ensure!(create(&COMPILER, &I_COMPILER_3, &mut compiler) >= 0, "DXC does not start");
            Ok(Self { compiler: (compiler, library) })
        }
    }

    /// The compiler also runs DXIL's validator.
    pub(super) fn compile(&self, request: &Request) -> Result<ByteBuf> {
        let wide = |word: &str| word.chars().map(u32::from).chain([0]).collect::<Vec<_>>();
        let words: Vec<_> = request.arguments.split(' ').map(wide).collect();
        let arguments: Vec<_> = words.iter().map(Vec::as_ptr).collect();
        let (compiler, source, mut result) =
            (self.compiler.0, Buffer(request.source.as_ptr(), request.source.len(), 65001), ptr::null_mut());
        // SAFETY: these are `Compile` and `Disassemble` of `IDxcCompiler3`, and the buffers outlive the calls.
        unsafe {
            let status = method!(compiler, 3(
                &source => &Buffer, arguments.as_ptr() => *const *const u32, arguments.len() as u32 => u32,
                ptr::null_mut() => Object, &I_RESULT => &Guid, &mut result => &mut Object
            ) -> i32);
            let container = finish(status, result)?;
            if !request.disassemble {
                return Ok(container);
            }
            let buffer = Buffer(container.as_ptr(), container.len(), 0);
            let status =
                method!(compiler, 4(&buffer => &Buffer, &I_RESULT => &Guid, &mut result => &mut Object) -> i32);
            finish(status, result)
        }
    }
}

/// The output of an operation, or its messages from the first error on.
///
/// # Safety
///
/// `result` is an `IDxcResult` unless `status` is negative. It is released.
unsafe fn finish(mut status: i32, result: Object) -> Result<ByteBuf> {
    ensure!(status >= 0, "DXC fails with {status:#x}");
    let mut blob: Object = ptr::null_mut();
    // SAFETY: these are `GetStatus`, `GetResult`, `GetErrorBuffer`, the getters of a blob, and `Release`.
    let bytes = unsafe {
        method!(result, 3(&mut status => &mut i32) -> i32);
        match status {
            0.. => method!(result, 4(&mut blob => &mut Object) -> i32),
            _ => method!(result, 5(&mut blob => &mut Object) -> i32),
        };
        ensure!(!blob.is_null(), "DXC gives nothing");
        let length = method!(blob, 4() -> usize);
        let bytes = if length == 0 {
            Vec::new()
        } else {
            slice::from_raw_parts(method!(blob, 3() -> *const u8), length).to_vec()
        };
        method!(blob, 2() -> u32);
        method!(result, 2() -> u32);
        bytes
    };
    if status < 0 {
        let log = String::from_utf8_lossy(&bytes).replace("error: validation errors", "");
        bail!("{}", &log[log.find("error").unwrap_or(0)..]);
    }
    Ok(bytes.into())
}
