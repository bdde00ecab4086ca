//! Each part of the library, as a function of any bytes. `choices` picks among its options.

use spirula::binary::{Binary, Constants, Module, Requirements, owned};
use spirula::grammar::TargetEnv;
use spirula::opt::{self, Goal};
use spirula::text::{self, AssembleOptions, DisassembleOptions};
use spirula::{Error, Options, Target, link, reflect, validate};

/// Runs on any bytes.
pub type Part = fn(input: &[u8], choices: u64);

/// Every part that takes a binary module.
pub const ALL: &[Part] = &[read, validate, reflect, link, optimize, lift, glsl, other_targets];

fn assert_plain(text: &str) {
    let control = text.chars().find(|it| it.is_control() && !matches!(it, '\n' | '\t'));
    assert_eq!(control, None, "a control character in: {}", text.escape_debug());
}

fn settle<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert_plain(&error.to_string())).ok()
}

fn has(choices: u64, bit: u32) -> bool {
    choices >> bit & 1 != 0
}

/// The word level and the disassembler.
pub fn read(input: &[u8], choices: u64) {
    let Ok(binary) = Binary::from_bytes(input) else { return };
    _ = Constants::new(&Module::new(&binary), |_| None).specialize();
    _ = Requirements::of(&binary);
    _ = owned::Module::parse(&binary).map(|module| module.to_words());
    let mut options = DisassembleOptions::default();
    (options.nested_indent, options.reorder_blocks) = (has(choices, 0), has(choices, 1));
    (options.comments, options.handle_unknown_opcodes) = (has(choices, 2), has(choices, 3));
    options.terminal_safe = true;
    if let Ok(text) = text::disassemble(&binary, &options) {
        assert_plain(&text);
        assemble(text.as_bytes(), choices);
    }
}

/// The assembler.
pub fn assemble(input: &[u8], choices: u64) {
    let mut options = AssembleOptions::default();
    options.preserve_numeric_ids = has(choices, 4);
    if let Err(error) = text::assemble_bytes(input, &options) {
        assert_plain(&error.snippet());
    }
}

/// The parser of IR text, and lowering.
pub fn parse_ir(input: &[u8], _: u64) {
    if let Some(module) = settle(spirula::ir::Module::parse(&String::from_utf8_lossy(input))) {
        assert_plain(&module.to_string());
        settle(module.translate(&Options::new(Target::Spirv)));
    }
}

/// The validator.
pub fn validate(input: &[u8], choices: u64) {
    let names = ["spv1.6", "vulkan1.4", "vulkan1.1", "opencl2.2"];
    let env = TargetEnv::from_name(names[choices as usize % names.len()]).expect("these are environments");
    if let Err(errors) = validate::module(input, &validate::Options::new(env)) {
        assert_plain(&errors.to_string());
    }
}

/// Reflection, in each of its formats.
pub fn reflect(input: &[u8], _: u64) {
    let options = reflect::Options::default();
    settle(reflect::bindings(input, &options));
    if let Some(reflection) = settle(reflect::module(input, &options)) {
        for print in [reflect::to_json, reflect::to_rust, reflect::to_table] {
            assert_plain(&print(&[("module", &reflection)]));
        }
    }
}

/// The linker, on the module alone or with itself.
pub fn link(input: &[u8], choices: u64) {
    let Some(module) = settle(link::Input::new("module", input)) else { return };
    let mut options = link::Options::default();
    (options.create_library, options.allow_partial_linkage) = (has(choices, 0), has(choices, 1));
    settle(link::modules(std::iter::repeat_n(&module, 1 + usize::from(has(choices, 2))), &options));
}

/// The optimizer.
pub fn optimize(input: &[u8], choices: u64) {
    let mut options = opt::Options::new(if has(choices, 0) { Goal::Size } else { Goal::Speed });
    (options.monomorphize, options.freeze_spec_constants) = (has(choices, 1), has(choices, 2));
    settle(opt::optimize(input, &options));
}

/// Whatever lifts is well formed, and its text parses exactly if it verifies.
pub fn lift(input: &[u8], choices: u64) {
    let Ok(binary) = Binary::from_bytes(input) else { return };
    let Ok(module) = spirula_ir::lift(&binary, &spirula_ir::LiftOptions::default()) else { return };
    assert_eq!(spirula_ir::verify_form(&module), []);
    let text = spirula_ir::print(&module);
    assert_plain(&text);
    assert_eq!(spirula_ir::parse(&text).is_ok(), spirula_ir::verify(&module).is_empty(), "{text}");
    let mut options = spirula_ir::LowerOptions::default();
    options.target_env = TargetEnv::from_name(if has(choices, 0) { "vulkan1.0" } else { "vulkan1.4" });
    _ = spirula_ir::lower(&module, &options);
}

fn is_glsl(target: &Target) -> bool {
    target.extensions()[0] == "glsl"
}

/// Vulkan's GLSL, and one other version.
pub fn glsl(input: &[u8], choices: u64) {
    let versions: Vec<_> = Target::ALL.iter().copied().filter(is_glsl).collect();
    convert(input, Target::Glsl);
    convert(input, versions[choices as usize % versions.len()]);
}

fn other_targets(input: &[u8], _: u64) {
    Target::ALL.iter().filter(|it| !is_glsl(it) && **it != Target::Ir).for_each(|&target| convert(input, target));
}

/// One back end.
pub fn convert(input: &[u8], target: Target) {
    if let Some(output) = settle(spirula::convert(input, &Options::new(target))) {
        output.text().into_iter().for_each(assert_plain);
        assert_plain(&output.bindings().to_json());
    }
}
