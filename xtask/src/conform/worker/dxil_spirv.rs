//! DXIL to SPIR-V through dxil-spirv's C interface, so that lavapipe can run it.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::{ptr, slice};

use anyhow::{Result, ensure};
use libloading::Library;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

pub(crate) const FILE: &str = "dxil-spirv/libdxil-spirv-c-shared.so";

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) container: ByteBuf,
    /// Each register's letter, space and number, with its set and binding, or none for the push constants.
    pub(crate) places: Vec<(Register, Option<[u32; 2]>)>,
}

pub(crate) type Register = (char, u32, u32);

type Handle = *mut c_void;
type Remapper<From, To> = extern "C" fn(&Request, &From, *mut To) -> u8;

/// `dxil_spv_d3d_binding`
#[repr(C)]
struct Binding {
    stage: u32,
    kind: u32,
    index: u32,
    space: u32,
    register: u32,
}

/// The start of `dxil_spv_d3d_vertex_input` and of `dxil_spv_d3d_shader_stage_io`.
#[repr(C)]
struct Element {
    semantic: *const c_char,
    index: u32,
}

/// Fills a `dxil_spv_vulkan_binding`, which is six words, and the flag after it for a constant buffer.
extern "C" fn place<const CLASS: char>(request: &Request, binding: &Binding, words: *mut u32) -> u8 {
    const RAW_BUFFER: u32 = 11;
    let Some(&(_, place)) = request.places.iter().find(|it| it.0 == (CLASS, binding.space, binding.register)) else {
        return 0;
    };
    let [set, index] = place.unwrap_or_default();
    // SAFETY: the library passes such a structure.
    unsafe {
        words.cast::<[u32; 6]>().write([set, index, 0, 0, 0, (binding.kind == RAW_BUFFER).into()]);
        if CLASS == 'b' {
            words.add(6).cast::<u8>().write(place.is_none().into());
        }
    }
    1
}

/// `TEXCOORDn` goes back to location `n`.
extern "C" fn locate(_: &Request, element: &Element, location: *mut u32) -> u8 {
    // SAFETY: the library passes a string, and a structure that starts with the location.
    unsafe {
        if CStr::from_ptr(element.semantic) == c"TEXCOORD" {
            location.write(element.index);
        }
    }
    1
}

/// What the device has, as `dxil_spv_option` and a value: demotion, storage buffers aligned to 4 bytes, reading images
/// of no stated format, packed dot products, and scalar layouts.
const OPTIONS: [[u32; 2]; 5] = [[1, 1], [9, 4], [10, 1], [17, 1], [20, 0x101]];

pub(super) struct DxilSpirv(Library);

impl DxilSpirv {
    pub(super) fn load(folder: &Path) -> Result<Self> {
        // SAFETY: the library is dxil-spirv, whose initializers do no harm.
        Ok(Self(unsafe { Library::new(folder.join(FILE)) }?))
    }

    pub(super) fn convert(&self, request: &Request) -> Result<ByteBuf> {
        let (library, bytes) = (&self.0, &request.container);
        let (mut blob, mut converter, mut result): (Handle, Handle, [usize; 2]) =
            (ptr::null_mut(), ptr::null_mut(), [0; 2]);
        // SAFETY: the signatures are those of `dxil_spirv_c.h`, and the request outlives the converter.
        unsafe {
            call!(library, dxil_spv_begin_thread_allocator_context());
            let status = call!(library, dxil_spv_parse_dxil_blob(bytes.as_ptr() => *const u8, bytes.len() => usize, &mut blob => &mut Handle) -> c_int);
            ensure!(
                status == 0
                    && call!(library, dxil_spv_create_converter(blob => Handle, &mut converter => &mut Handle) -> c_int)
                        == 0,
                "dxil-spirv cannot read it"
            );
            let places: [(_, Remapper<Binding, u32>); 4] =
                [("srv", place::<'t'>), ("uav", place::<'u'>), ("cbv", place::<'b'>), ("sampler", place::<'s'>)];
            for (kind, remapper) in places {
                self.set_remapper(converter, kind, remapper, request)?;
            }
            for kind in ["vertex_input", "stage_input", "stage_output"] {
                self.set_remapper(converter, kind, locate, request)?;
            }
            call!(library, dxil_spv_converter_set_root_constant_word_count(converter => Handle, 64 => u32));
            for option in &OPTIONS {
                call!(library, dxil_spv_converter_add_option(converter => Handle, option => &[u32; 2]) -> c_int);
            }
            let works = call!(library, dxil_spv_converter_run(converter => Handle) -> c_int) == 0
                && call!(library, dxil_spv_converter_get_compiled_spirv(converter => Handle, &mut result => &mut [usize; 2]) -> c_int)
                    == 0;
            let module =
                works.then(|| ByteBuf::from(slice::from_raw_parts(ptr::with_exposed_provenance(result[0]), result[1])));
            call!(library, dxil_spv_converter_free(converter => Handle));
            call!(library, dxil_spv_parsed_blob_free(blob => Handle));
            call!(library, dxil_spv_end_thread_allocator_context());
            anyhow::Context::context(module, "dxil-spirv cannot convert it")
        }
    }

    /// # Safety
    ///
    /// `remapper` takes what the library passes to one of this kind, and `request` outlives the converter.
    unsafe fn set_remapper<T>(
        &self,
        converter: Handle,
        kind: &str,
        remapper: Remapper<T, u32>,
        request: &Request,
    ) -> Result<()> {
        let name = format!("dxil_spv_converter_set_{kind}_remapper");
        // SAFETY: all these functions have this signature.
        unsafe {
            self.0.get::<unsafe extern "C" fn(Handle, Remapper<T, u32>, &Request)>(name.as_bytes())?(
                converter, remapper, request,
            )
        };
        Ok(())
    }
}
