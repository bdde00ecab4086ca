//! `opt -O`, beside `spvOptimizerRun`. Both sides validate first, under the rules that sorted the corpus.

use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::Context;
use libloading::Library;
use spirula::grammar::TargetEnv;
use spirula::{opt, validate};

use crate::corpus::Module;
use crate::measure::Bench;
use crate::spirv_tools::{SPV_ENV_VULKAN_1_3, find_library};

type Handle = *mut c_void;
type Create = unsafe extern "C" fn() -> Handle;
type Act = unsafe extern "C" fn(Handle);
type Set<T> = unsafe extern "C" fn(Handle, T);
type Run = unsafe extern "C" fn(Handle, *const u32, usize, *mut Handle, Handle) -> c_int;

pub fn run(bench: &Bench) -> anyhow::Result<()> {
    let mut rules = validate::Options::new(TargetEnv::from_name("vulkan1.3").context("no such environment")?);
    rules.scalar_block_layout = true;
    let options = opt::Options::new(opt::Goal::Speed);
    let ours = |module: &Module| {
        validate::module(module.bytes(), &rules).ok()?;
        opt::optimize(module.bytes(), &options).ok()
    };
    let path = find_library()?.with_file_name(libloading::library_filename("SPIRV-Tools-opt"));
    // SAFETY: the library is SPIRV-Tools' optimizer, the types are those in libspirv.h, and each handle is destroyed
    // once, after its last use.
    unsafe {
        let library = Library::new(path)?;
        let create = library.get::<unsafe extern "C" fn(c_int) -> Handle>(b"spvOptimizerCreate")?;
        let register = library.get::<Act>(b"spvOptimizerRegisterPerformancePasses")?;
        let optimize = library.get::<Run>(b"spvOptimizerRun")?;
        let (destroy, destroy_binary) =
            (library.get::<Act>(b"spvOptimizerDestroy")?, library.get::<Act>(b"spvBinaryDestroy")?);
        let (rules, options) = (
            library.get::<Create>(b"spvValidatorOptionsCreate")?(),
            library.get::<Create>(b"spvOptimizerOptionsCreate")?(),
        );
        library.get::<Set<bool>>(b"spvValidatorOptionsSetScalarBlockLayout")?(rules, true);
        library.get::<Set<bool>>(b"spvValidatorOptionsSetFriendlyNames")?(rules, false);
        library.get::<Set<Handle>>(b"spvOptimizerOptionsSetValidatorOptions")?(options, rules);
        let result = bench.compare("opt", ours, "SPIRV-Tools", |module| {
            // A pass runs only once, so each module takes a new optimizer.
            let (optimizer, mut output) = (create(SPV_ENV_VULKAN_1_3), ptr::null_mut());
            register(optimizer);
            let status = optimize(optimizer, module.words().as_ptr(), module.words().len(), &mut output, options);
            destroy(optimizer);
            (status == 0).then(|| destroy_binary(output))
        });
        library.get::<Act>(b"spvOptimizerOptionsDestroy")?(options);
        library.get::<Act>(b"spvValidatorOptionsDestroy")?(rules);
        result
    }
}
