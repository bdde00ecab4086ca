//! Vulkan GLSL to SPIR-V through glslang's C interface, as `glslang --target-env vulkan1.3` does it.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::{ptr, slice};

use anyhow::{Result, bail, ensure};
use libloading::Library;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use spirula::grammar::ExecutionModel;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    /// An `ExecutionModel`.
    pub(crate) stage: u32,
    pub(crate) source: String,
}

type Handle = *mut c_void;

/// `GLSLANG_MSG_SUPPRESS_WARNINGS_BIT`, `GLSLANG_MSG_SPV_RULES_BIT` and `GLSLANG_MSG_VULKAN_RULES_BIT`.
const MESSAGES: c_int = 1 << 1 | 1 << 3 | 1 << 4;

/// `glslang_stage_t`.
fn stage(model: ExecutionModel) -> Result<c_int> {
    Ok(match model {
        _ if model <= ExecutionModel::GLCompute => model.0.cast_signed(),
        _ if (ExecutionModel::RayGenerationKHR..=ExecutionModel::CallableKHR).contains(&model) => {
            (model.0 - ExecutionModel::RayGenerationKHR.0).cast_signed() + 6
        }
        ExecutionModel::TaskEXT => 12,
        ExecutionModel::MeshEXT => 13,
        _ => bail!("glslang has no {model} stage"),
    })
}

/// `glslang_input_t`.
#[repr(C)]
struct Input {
    language: c_int,
    stage: c_int,
    client: c_int,
    client_version: c_int,
    target_language: c_int,
    target_language_version: c_int,
    code: *const c_char,
    default_version: c_int,
    default_profile: c_int,
    force_default_version_and_profile: c_int,
    forward_compatible: c_int,
    messages: c_int,
    resource: Handle,
    include_callbacks: [Handle; 3],
    callbacks_context: Handle,
}

/// `glslang_spv_options_t`.
#[repr(C)]
struct SpirvOptions {
    debug_info: [bool; 2],
    disable_optimizer: bool,
    other_switches: [bool; 8],
    metadata: [Handle; 3],
}

pub(super) struct Glslang {
    library: Library,
    /// Points into the library beside it.
    limits: (Handle, Library),
}

/// Calls a function of a library, given each argument's C type and the result's.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(stringify!($name).as_bytes())?($($argument),*)
    };
}

impl Glslang {
    pub(super) fn load(prefix: &Path) -> Result<Self> {
        // SAFETY: the libraries are glslang 16's, and the signatures are those of its headers.
        unsafe {
            let library = Library::new(prefix.join("lib/libglslang.so.16"))?;
            let defaults = Library::new(prefix.join("lib/libglslang-default-resource-limits.so.16"))?;
            ensure!(call!(library, glslang_initialize_process() -> c_int) != 0, "glslang does not start");
            Ok(Self { library, limits: (call!(defaults, glslang_default_resource() -> Handle), defaults) })
        }
    }

    pub(super) fn compile(&self, request: &Request) -> Result<ByteBuf> {
        let source = CString::new(request.source.as_str())?;
        let input = Input {
            language: 1,
            stage: stage(ExecutionModel(request.stage))?,
            client: 1,
            client_version: 1 << 22 | 3 << 12,
            target_language: 1,
            target_language_version: 1 << 16 | 6 << 8,
            code: source.as_ptr(),
            default_version: 100,
            default_profile: 1,
            force_default_version_and_profile: 0,
            forward_compatible: 0,
            messages: MESSAGES,
            resource: self.limits.0,
            include_callbacks: [ptr::null_mut(); 3],
            callbacks_context: ptr::null_mut(),
        };
        // SAFETY: the signatures are those of the headers; `input` and `source` outlive the shader.
        unsafe {
            let shader = call!(self.library, glslang_shader_create(&input => *const Input) -> Handle);
            let program = call!(self.library, glslang_program_create() -> Handle);
            let module = self.translate(&input, shader, program);
            call!(self.library, glslang_program_delete(program => Handle));
            call!(self.library, glslang_shader_delete(shader => Handle));
            module
        }
    }

    /// # Safety
    ///
    /// `shader` was made from `input`, and `program` is empty.
    unsafe fn translate(&self, input: &Input, shader: Handle, program: Handle) -> Result<ByteBuf> {
        let library = &self.library;
        let options = SpirvOptions {
            debug_info: [false; 2],
            disable_optimizer: true,
            other_switches: [false; 8],
            metadata: [ptr::null_mut(); 3],
        };
        // SAFETY: the signatures are those of the headers; logs and words are copied while their owners live.
        unsafe {
            // Parsing preprocesses too, so a pass of its own would only cost time.
            call!(library, glslang_shader_set_preprocessed_code(shader => Handle, input.code => *const c_char));
            if call!(library, glslang_shader_parse(shader => Handle, input => *const Input) -> c_int) == 0 {
                let log = call!(library, glslang_shader_get_info_log(shader => Handle) -> *const c_char);
                bail!("{}", CStr::from_ptr(log).to_string_lossy());
            }
            call!(library, glslang_program_add_shader(program => Handle, shader => Handle));
            if call!(library, glslang_program_link(program => Handle, MESSAGES => c_int) -> c_int) == 0
                || call!(library, glslang_program_map_io(program => Handle) -> c_int) == 0
            {
                let log = call!(library, glslang_program_get_info_log(program => Handle) -> *const c_char);
                bail!("{}", CStr::from_ptr(log).to_string_lossy());
            }
            call!(library, glslang_program_SPIRV_generate_with_options(
                program => Handle, input.stage => c_int, &options => *const SpirvOptions
            ));
            let count = call!(library, glslang_program_SPIRV_get_size(program => Handle) -> usize);
            ensure!(count > 0, "glslang wrote no module");
            let words = call!(library, glslang_program_SPIRV_get_ptr(program => Handle) -> *const u8);
            Ok(ByteBuf::from(slice::from_raw_parts(words, 4 * count)))
        }
    }
}
