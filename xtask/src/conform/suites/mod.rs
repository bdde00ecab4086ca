//! A file for each suite.

mod assemble;
mod build;
mod builder;
mod cases;
mod corpus;
mod damage;
mod differential;
mod direct3d_run;
mod directx;
mod disassemble;
mod drop_in;
mod dxil;
mod glsl;
mod hlsl;
mod ir_text;
mod link;
mod msl;
mod msl_run;
mod open_gl;
mod open_gl_run;
pub(super) mod optimize;
mod permutations;
mod programs;
mod reflect;
mod reflect_cross;
mod requirements;
pub(super) mod roundtrip;
mod runner;
mod validate;
mod wgpu;
mod wgsl;
mod wgsl_run;
mod words;

use super::suite::Suite;

/// In the order they run.
#[rustfmt::skip]
pub(super) const SUITES: &[Suite] = &[
    corpus::SUITE,
    words::SUITE,
    requirements::SUITE,
    validate::SUITE,
    validate::CHANGES,
    damage::SUITE,
    reflect::SUITE,
    reflect_cross::SUITE,
    glsl::SUITE,
    roundtrip::SUITE,
    optimize::SUITE,
    runner::SUITE,
    cases::SUITE,
    builder::SUITE,
    differential::SUITE,
    permutations::SUITE,
    programs::SUITE,
    open_gl::COMPILE,
    open_gl::LINK,
    open_gl_run::SUITE,
    directx::SUITE,
    hlsl::SAMPLE,
    direct3d_run::HLSL_SAMPLE,
    dxil::SUITE,
    direct3d_run::DXIL_SAMPLE,
    msl::HEADER,
    msl::SAMPLE,
    msl_run::SAMPLE,
    wgsl::SUITE,
    wgsl_run::SAMPLE,
    disassemble::SUITE,
    assemble::SUITE,
    ir_text::SUITE,
    link::SUITE,
    drop_in::SUITE,
    wgpu::SUITE,
    build::SUITE,
];

/// Too slow for every run.
pub(super) const ON_REQUEST: &[Suite] = &[
    differential::KERNELS,
    hlsl::WHOLE,
    direct3d_run::HLSL_CORPUS,
    direct3d_run::HLSL_PROGRAMS,
    dxil::WHOLE,
    direct3d_run::DXIL_CORPUS,
    direct3d_run::DXIL_PROGRAMS,
    msl::WHOLE,
    msl_run::CORPUS,
    msl_run::PROGRAMS,
    wgsl::OPTIMIZED,
    wgsl::PEER,
    wgsl_run::CORPUS,
    wgsl_run::PROGRAMS,
];
