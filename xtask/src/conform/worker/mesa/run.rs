//! Binds what a binding map names, as an application would, and draws or dispatches.

use std::ffi::{CString, c_char};
use std::{ptr, slice};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Mesa, call};
use crate::conform::worker::job::{Changes, Results, TARGET_SIZE};

#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) blocks: Vec<Block>,
    pub(crate) uniforms: Vec<Uniform>,
    pub(crate) textures: Vec<Texture>,
    /// For each round, the bytes of each buffer.
    pub(crate) rounds: Vec<Vec<ByteBuf>>,
    pub(crate) work: Work,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Work {
    /// It gives the buffers that have changed.
    Dispatch([u32; 3]),
    /// One triangle, with the vertex index in this attribute if it is named. It gives the pixels, as bytes.
    Draw(Option<String>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Block {
    pub(crate) is_storage: bool,
    pub(crate) slot: u32,
    /// If the source does not state the slot.
    pub(crate) name: Option<String>,
    pub(crate) buffer: usize,
}

/// A plain uniform, whose words are copied from a buffer.
#[derive(Serialize, Deserialize)]
pub(crate) struct Uniform {
    pub(crate) name: String,
    /// The end of its function's name, such as `3fv` or `Matrix4fv`.
    pub(crate) setter: String,
    pub(crate) count: u32,
    pub(crate) buffer: usize,
    /// Where each word is.
    pub(crate) offsets: Vec<u32>,
}

/// A texture as large as the target, whose red is `color`'s plus the column, and likewise green and the row.
#[derive(Serialize, Deserialize)]
pub(crate) struct Texture {
    pub(crate) unit: u32,
    /// If the source does not state the unit.
    pub(crate) name: Option<String>,
    pub(crate) color: [u8; 4],
}

const ARRAY_BUFFER: u32 = 0x8892;
const UNIFORM_BUFFER: u32 = 0x8A11;
const STORAGE_BUFFER: u32 = 0x90D2;
const DYNAMIC_COPY: u32 = 0x88EA;
const TEXTURE_0: u32 = 0x84C0;
const TEXTURE_2D: u32 = 0x0DE1;
const FILTERS: [u32; 2] = [0x2800, 0x2801];
const NEAREST: u32 = 0x2600;
const FRAMEBUFFER: u32 = 0x8D40;
const COLOR_ATTACHMENT_0: u32 = 0x8CE0;
const RGBA: u32 = 0x1908;
const UNSIGNED_BYTE: u32 = 0x1401;
const FLOAT: u32 = 0x1406;
const TRIANGLES: u32 = 4;
const MAP_READ: u32 = 1;

/// For every method here, a context must be current.
impl Mesa {
    pub(super) unsafe fn run(&self, program: u32, run: &Run) -> Result<Results> {
        // SAFETY: the signatures are those of the headers, and each name outlives its call.
        unsafe {
            call!(self, glUseProgram(program => u32));
            for texture in &run.textures {
                self.texture(texture.unit, texture.color)?;
                if let Some(name) = &texture.name {
                    call!(self, glUniform1i(self.location(program, name)? => i32, texture.unit => u32));
                }
            }
            for (slot, name) in run.blocks.iter().filter_map(|block| Some((block.slot, block.name.as_deref()?))) {
                let name = CString::new(name)?;
                let index = call!(self, glGetUniformBlockIndex(program => u32, name.as_ptr() => *const c_char) -> u32);
                call!(self, glUniformBlockBinding(program => u32, index => u32, slot => u32));
            }
            run.rounds.iter().map(|contents| self.round(program, run, contents).map(Some)).collect()
        }
    }

    unsafe fn round(&self, program: u32, run: &Run, contents: &[ByteBuf]) -> Result<Changes> {
        // SAFETY: the signatures are those of the headers.
        unsafe {
            let buffers = contents.iter().map(|bytes| self.buffer(bytes)).collect::<Result<Vec<_>>>()?;
            for block in &run.blocks {
                let target = if block.is_storage { STORAGE_BUFFER } else { UNIFORM_BUFFER };
                call!(self, glBindBufferBase(target => u32, block.slot => u32, buffers[block.buffer] => u32));
            }
            run.uniforms.iter().try_for_each(|uniform| self.set(program, uniform, &contents[uniform.buffer]))?;
            let changes = match &run.work {
                Work::Draw(attribute) => vec![Some(self.draw(program, attribute.as_deref())?)],
                &Work::Dispatch([x, y, z]) => {
                    call!(self, glDispatchCompute(x => u32, y => u32, z => u32));
                    call!(self, glMemoryBarrier(u32::MAX => u32));
                    buffers
                        .iter()
                        .zip(contents)
                        .map(|(&buffer, before)| self.changes(buffer, before))
                        .collect::<Result<_>>()?
                }
            };
            let error = call!(self, glGetError() -> u32);
            ensure!(error == 0, "OpenGL reports the error {error:#x}");
            Ok(changes)
        }
    }

    unsafe fn object(&self, kind: &str) -> Result<u32> {
        let mut object = 0;
        // SAFETY: all these functions have this signature.
        unsafe { self.function::<unsafe extern "C" fn(i32, *mut u32)>(&format!("glGen{kind}"))?(1, &raw mut object) };
        Ok(object)
    }

    /// It is left bound as the array buffer.
    unsafe fn buffer(&self, bytes: &[u8]) -> Result<u32> {
        // SAFETY: the signatures are those of the headers, and the length is passed with the bytes.
        unsafe {
            let buffer = self.object("Buffers")?;
            call!(self, glBindBuffer(ARRAY_BUFFER => u32, buffer => u32));
            call!(self, glBufferData(
                ARRAY_BUFFER => u32, bytes.len() => usize, bytes.as_ptr() => *const u8, DYNAMIC_COPY => u32
            ));
            Ok(buffer)
        }
    }

    unsafe fn changes(&self, buffer: u32, before: &[u8]) -> Result<Option<ByteBuf>> {
        // SAFETY: the signatures are those of the headers, and the buffer is as long as `before`.
        unsafe {
            call!(self, glBindBuffer(ARRAY_BUFFER => u32, buffer => u32));
            let bytes = call!(self, glMapBufferRange(
                ARRAY_BUFFER => u32, 0 => usize, before.len() => usize, MAP_READ => u32
            ) -> *const u8);
            ensure!(!bytes.is_null(), "a buffer cannot be read");
            let after = slice::from_raw_parts(bytes, before.len());
            Ok((after != before).then(|| ByteBuf::from(after)))
        }
    }

    unsafe fn location(&self, program: u32, name: &str) -> Result<i32> {
        let name = CString::new(name)?;
        // SAFETY: the signature is that of the header.
        unsafe { Ok(call!(self, glGetUniformLocation(program => u32, name.as_ptr() => *const c_char) -> i32)) }
    }

    unsafe fn set(&self, program: u32, uniform: &Uniform, bytes: &[u8]) -> Result<()> {
        let word = |&offset: &u32| Some(u32::from_le_bytes(*bytes.get(offset as usize..)?.first_chunk()?));
        let words =
            uniform.offsets.iter().map(word).collect::<Option<Vec<_>>>().context("a uniform lies outside its block")?;
        let name = format!("glUniform{}", uniform.setter);
        // SAFETY: each family of functions has one signature, and there are as many words as the setter and count say.
        unsafe {
            let location = self.location(program, &uniform.name)?;
            if uniform.setter.starts_with("Matrix") {
                self.function::<unsafe extern "C" fn(i32, u32, u8, *const u32)>(&name)?(
                    location,
                    uniform.count,
                    0,
                    words.as_ptr(),
                );
            } else {
                self.function::<unsafe extern "C" fn(i32, u32, *const u32)>(&name)?(
                    location,
                    uniform.count,
                    words.as_ptr(),
                );
            }
        }
        Ok(())
    }

    unsafe fn texture(&self, unit: u32, [red, green, blue, alpha]: [u8; 4]) -> Result<u32> {
        let size = TARGET_SIZE as u8;
        let texels: Vec<u8> =
            (0..size * size).flat_map(|at| [red + at % size, green + at / size, blue, alpha]).collect();
        // SAFETY: the signatures are those of the headers, and the texels fill the texture.
        unsafe {
            let texture = self.object("Textures")?;
            call!(self, glActiveTexture(TEXTURE_0 + unit => u32));
            call!(self, glBindTexture(TEXTURE_2D => u32, texture => u32));
            call!(self, glTexImage2D(
                TEXTURE_2D => u32, 0 => i32, RGBA => u32, TARGET_SIZE => u32, TARGET_SIZE => u32, 0 => i32, RGBA => u32,
                UNSIGNED_BYTE => u32, texels.as_ptr() => *const u8
            ));
            for filter in FILTERS {
                call!(self, glTexParameteri(TEXTURE_2D => u32, filter => u32, NEAREST => u32));
            }
            Ok(texture)
        }
    }

    unsafe fn draw(&self, program: u32, vertex_index: Option<&str>) -> Result<ByteBuf> {
        const SPARE_UNIT: u32 = 47;
        let mut pixels = vec![0u8; 4 * (TARGET_SIZE * TARGET_SIZE) as usize];
        // SAFETY: the signatures are those of the headers, and `pixels` has room for the target.
        unsafe {
            let target = self.texture(SPARE_UNIT, [0; 4])?;
            call!(self, glBindFramebuffer(FRAMEBUFFER => u32, self.object("Framebuffers")? => u32));
            call!(self, glFramebufferTexture2D(
                FRAMEBUFFER => u32, COLOR_ATTACHMENT_0 => u32, TEXTURE_2D => u32, target => u32, 0 => i32
            ));
            call!(self, glViewport(0 => i32, 0 => i32, TARGET_SIZE => u32, TARGET_SIZE => u32));
            call!(self, glBindVertexArray(self.object("VertexArrays")? => u32));
            if let Some(name) = vertex_index.map(CString::new).transpose()? {
                let Ok(location) =
                    call!(self, glGetAttribLocation(program => u32, name.as_ptr() => *const c_char) -> i32).try_into()
                else {
                    bail!("the attribute for the vertex index is missing");
                };
                self.buffer([0f32, 1.0, 2.0].map(f32::to_ne_bytes).as_flattened())?;
                call!(self, glVertexAttribPointer(
                    location => u32, 1 => i32, FLOAT => u32, 0 => u8, 0 => i32, ptr::null() => *const u8
                ));
                call!(self, glEnableVertexAttribArray(location => u32));
            }
            call!(self, glDrawArrays(TRIANGLES => u32, 0 => i32, 3 => i32));
            call!(self, glReadPixels(
                0 => i32, 0 => i32, TARGET_SIZE => u32, TARGET_SIZE => u32, RGBA => u32, UNSIGNED_BYTE => u32,
                pixels.as_mut_ptr() => *mut u8
            ));
        }
        Ok(pixels.into())
    }
}
