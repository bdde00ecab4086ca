//! Each part of the library, as a function of any bytes. `choices` picks among its options.

use spirula::binary::{Binary, Constants, Module, Requirements, owned};
use spirula::grammar::TargetEnv;
use spirula::text::{self, AssembleOptions, DisassembleOptions};
use spirula::{Error, Target, link, opt, reflect, validate};

use crate::options::Chooser;

/// Runs on any bytes.
pub type Part = fn(input: &[u8], choices: u64);

/// Every part that takes a binary module.
pub const ALL: &[Part] = &[read, validate, reflect, link, optimize, lift, glsl, hlsl, other_targets];

pub(crate) fn assert_plain(text: &str) {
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
    (options.offsets, options.friendly_names) = (has(choices, 5), has(choices, 6));
    options.terminal_safe = true;
    if let Ok(text) = text::disassemble(&binary, &options) {
        // A string keeps the line ends of Windows, which can hide nothing on a terminal.
        assert_plain(&text.replace("\r\n", "\n"));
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

/// The parser of IR text, and a back end, since text can say what no lifted module does.
pub fn parse_ir(input: &[u8], choices: u64) {
    if let Some(module) = settle(spirula::ir::Module::parse(&String::from_utf8_lossy(input))) {
        assert_plain(&module.to_string());
        let mut chooser = Chooser::new(input, choices);
        let other = chooser.one_of(&[Target::Glsl, Target::Hlsl, Target::Msl, Target::Wgsl, Target::Dxil]);
        for target in [Target::Spirv, other] {
            check_output(module.translate(&chooser.convert(target)));
        }
    }
}

/// The validator.
pub fn validate(input: &[u8], choices: u64) {
    let mut chooser = Chooser::new(input, choices);
    let mut options = validate::Options::new(chooser.environment(&["spv1.6", "vulkan1.4", "vulkan1.1", "opencl2.2"]));
    (options.scalar_block_layout, options.relax_struct_store) = (chooser.seldom(), chooser.seldom());
    (options.relax_logical_pointer, options.before_hlsl_legalization) = (chooser.seldom(), chooser.seldom());
    if let Err(errors) = validate::module(input, &options) {
        assert_plain(&errors.to_string());
    }
}

/// Reflection, in each of its formats.
pub fn reflect(input: &[u8], choices: u64) {
    let options = Chooser::new(input, choices).reflect();
    settle(reflect::bindings(input, &options));
    if let Some(reflection) = settle(reflect::module(input, &options)) {
        // Two modules make a pipeline.
        let modules = [("first", &reflection), ("second", &reflection)];
        for print in [reflect::to_json, reflect::to_rust, reflect::to_table] {
            assert_plain(&print(&modules[..1 + usize::from(has(choices, 0))]));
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

/// The optimizer, in one call or by way of a shader to specialize.
pub fn optimize(input: &[u8], choices: u64) {
    let mut chooser = Chooser::new(input, choices);
    let mut options = chooser.optimize();
    if !chooser.seldom() {
        return drop(settle(opt::optimize(input, &options)));
    }
    let values = std::mem::take(&mut options.specializations);
    if let Some(shader) = settle(opt::Shader::new(input, &options)) {
        settle(shader.constants(chooser.entry_point.as_deref()));
        settle(shader.specialize(values).and_then(|shader| shader.to_bytes()));
    }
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
    convert(input, choices, Target::Glsl);
    convert(input, choices, versions[choices as usize % versions.len()]);
}

/// HLSL, and the resources that it declares.
pub fn hlsl(input: &[u8], choices: u64) {
    convert(input, choices, Target::Hlsl);
    if choices.is_multiple_of(4) {
        settle(spirula::hlsl::resources(input, &Chooser::new(input, choices).convert(Target::Hlsl)));
    }
}

fn other_targets(input: &[u8], choices: u64) {
    let others = Target::ALL.iter().filter(|it| !is_glsl(it) && !matches!(it, Target::Hlsl | Target::Ir));
    others.for_each(|&target| convert(input, choices, target));
}

/// One back end.
pub fn convert(input: &[u8], choices: u64, target: Target) {
    check_output(spirula::convert(input, &Chooser::new(input, choices).convert(target)));
}

fn check_output(result: Result<spirula::Output, Error>) {
    if let Some(output) = settle(result) {
        output.text().into_iter().chain(output.warnings().iter().map(String::as_str)).for_each(assert_plain);
        assert_plain(&output.bindings().to_json());
    }
}
