//! Compiles, links and runs GLSL on Mesa's OpenGL and OpenGL ES, with no window.

mod run;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use serde::{Deserialize, Serialize};

pub(crate) use run::{Block, Run, Texture, Uniform, Work};

use super::job::Results;

pub(super) const SOURCES: &[&str] = &[include_str!("mod.rs"), include_str!("run.rs")];

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) is_es: bool,
    /// Each `ExecutionModel` with its source.
    pub(crate) shaders: Vec<(u32, String)>,
    pub(crate) goal: Goal,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Goal {
    Compile,
    Link,
    Run(Run),
}

type Handle = *mut c_void;

/// OpenGL's kinds of shader, by `ExecutionModel`.
const STAGES: [u32; 6] = [0x8B31, 0x8E88, 0x8E87, 0x8DD9, 0x8B30, 0x91B9];
const COMPILE_STATUS: u32 = 0x8B81;
const LINK_STATUS: u32 = 0x8B82;

const PLATFORM_SURFACELESS: u32 = 0x31DD;
/// For OpenGL 4.5's core profile and for OpenGL ES 3: the API and the context's attributes.
const CONTEXTS: [(u32, &[i32]); 2] =
    [(0x30A2, &[0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x3038]), (0x30A0, &[0x3098, 3, 0x3038])];

/// Calls a function of EGL or OpenGL, given each argument's C type and the result's.
macro_rules! call {
    ($mesa:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let function: unsafe extern "C" fn($($type),*) $(-> $result)? = $mesa.function(stringify!($name))?;
        function($($argument),*)
    }};
}
use call;

pub(super) struct Mesa {
    egl: Library,
    display: Handle,
    /// One of each of [`CONTEXTS`]. While they live, Mesa keeps its built-in functions.
    contexts: [Handle; 2],
}

impl Mesa {
    pub(super) fn load() -> Result<Self> {
        // SAFETY: the library is EGL, and the signatures are those of its headers.
        unsafe {
            let mesa =
                Self { egl: Library::new("libEGL.so.1")?, display: ptr::null_mut(), contexts: [ptr::null_mut(); 2] };
            let none = ptr::null_mut();
            let display = call!(mesa, eglGetPlatformDisplay(
                PLATFORM_SURFACELESS => u32, none => Handle, none => Handle
            ) -> Handle);
            ensure!(
                call!(mesa, eglInitialize(display => Handle, none => Handle, none => Handle) -> u32) != 0,
                "no display"
            );
            let mesa = Self { display, ..mesa };
            Ok(Self { contexts: [mesa.context(false)?, mesa.context(true)?], ..mesa })
        }
    }

    /// # Safety
    ///
    /// `F` is the type of a pointer to that function.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the signature is that of the header, and the caller vouches for `F`.
        unsafe {
            let find = self
                .egl
                .get::<unsafe extern "C" fn(*const c_char) -> Option<ptr::NonNull<c_void>>>(b"eglGetProcAddress")?;
            Ok(std::mem::transmute_copy(&find(CString::new(name)?.as_ptr()).with_context(|| format!("no {name}"))?))
        }
    }

    fn context(&self, is_es: bool) -> Result<Handle> {
        let ((api, attributes), none) = (CONTEXTS[usize::from(is_es)], ptr::null_mut());
        // SAFETY: the signatures are those of the headers, and the attributes are terminated.
        unsafe {
            call!(self, eglBindAPI(api => u32) -> u32);
            let context = call!(self, eglCreateContext(
                self.display => Handle, none => Handle, none => Handle, attributes.as_ptr() => *const i32
            ) -> Handle);
            ensure!(!context.is_null(), "no context");
            Ok(context)
        }
    }

    /// A run has a context of its own, so that it sees nothing that another has bound.
    pub(super) fn answer(&self, request: &Request) -> Result<Results> {
        let is_run = matches!(request.goal, Goal::Run(_));
        let context = if is_run { self.context(request.is_es)? } else { self.contexts[usize::from(request.is_es)] };
        let (display, none) = (self.display, ptr::null_mut());
        // SAFETY: the signatures are those of the headers, and the context is current while OpenGL is called.
        unsafe {
            call!(self, eglMakeCurrent(display => Handle, none => Handle, none => Handle, context => Handle) -> u32);
            let results = self.reach(request);
            if is_run {
                call!(self, eglMakeCurrent(display => Handle, none => Handle, none => Handle, none => Handle) -> u32);
                call!(self, eglDestroyContext(display => Handle, context => Handle) -> u32);
            }
            results
        }
    }

    /// # Safety
    ///
    /// A context is current.
    unsafe fn reach(&self, request: &Request) -> Result<Results> {
        // SAFETY: the signatures are those of the headers, and each source outlives its call.
        unsafe {
            let program = call!(self, glCreateProgram() -> u32);
            for (stage, source) in &request.shaders {
                let shader =
                    call!(self, glCreateShader(*STAGES.get(*stage as usize).context("no such stage")? => u32) -> u32);
                let source = CString::new(source.as_str())?;
                call!(self, glShaderSource(
                    shader => u32, 1 => i32, &source.as_ptr() => *const *const c_char, ptr::null() => *const i32
                ));
                call!(self, glCompileShader(shader => u32));
                self.check("Shader", shader, COMPILE_STATUS)?;
                call!(self, glAttachShader(program => u32, shader => u32));
            }
            if !matches!(request.goal, Goal::Compile) {
                call!(self, glLinkProgram(program => u32));
                self.check("Program", program, LINK_STATUS)?;
            }
            if let Goal::Run(run) = &request.goal { self.run(program, run) } else { Ok(Results::new()) }
        }
    }

    /// Fails with the errors in the log of a shader or program.
    ///
    /// # Safety
    ///
    /// A context is current.
    unsafe fn check(&self, kind: &str, object: u32, status: u32) -> Result<()> {
        let (mut succeeded, mut log) = (0, [0u8; 1 << 14]);
        // SAFETY: the signatures are those of the headers, and the log's length is passed with it.
        unsafe {
            self.function::<unsafe extern "C" fn(u32, u32, *mut i32)>(&format!("glGet{kind}iv"))?(
                object,
                status,
                &raw mut succeeded,
            );
            let read =
                self.function::<unsafe extern "C" fn(u32, i32, *mut i32, *mut u8)>(&format!("glGet{kind}InfoLog"))?;
            read(object, log.len() as i32, ptr::null_mut(), log.as_mut_ptr());
        }
        let log = CStr::from_bytes_until_nul(&log)?.to_string_lossy();
        ensure!(
            succeeded != 0,
            "{}",
            log.lines().filter(|line| !line.contains("warning:")).collect::<Vec<_>>().join("\n")
        );
        Ok(())
    }
}
