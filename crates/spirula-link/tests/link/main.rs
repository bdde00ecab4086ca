//! The linker's tests: one program with a module for each topic, so that it is linked once.

mod debug;
mod interfaces;
mod robustness;
mod symbols;
mod types;

use spirula_binary::Binary;
use spirula_link::{Error, Options};
use spirula_text::{AssembleOptions, DisassembleOptions};

const SHADER: &str = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450";
const KERNEL: &str =
    "OpCapability Kernel  OpCapability Addresses  OpCapability Linkage  OpMemoryModel Physical32 OpenCL";
const TYPES: &str = "%void = OpTypeVoid  %action = OpTypeFunction %void  %uint = OpTypeInt 32 0";

fn assemble(text: &str) -> Vec<u32> {
    spirula_text::assemble(text, &AssembleOptions::default()).unwrap_or_else(|error| panic!("{error} in {text}"))
}

fn link_words(modules: &[Vec<u32>], options: &Options) -> Result<Vec<u32>, Error> {
    let binaries: Vec<_> = modules.iter().map(|words| Binary::from_words(words).unwrap()).collect();
    let inputs: Vec<_> = ["a.spv", "b.spv", "c.spv"].into_iter().cycle().zip(&binaries).collect();
    spirula_link::link(&inputs, options)
}

/// Links assembly, and gives assembly.
fn link(modules: &[&str], options: &Options) -> Result<String, Error> {
    let words = link_words(&modules.iter().map(|text| assemble(text)).collect::<Vec<_>>(), options)?;
    let mut style = DisassembleOptions::default();
    (style.header, style.indent) = (false, false);
    Ok(spirula_text::disassemble(&Binary::from_words(&words).unwrap(), &style).unwrap())
}

#[track_caller]
fn linked(modules: &[&str]) -> String {
    link(modules, &Options::default()).unwrap()
}

#[track_caller]
fn refusal(modules: &[&str]) -> String {
    link(modules, &Options::default()).unwrap_err().to_string()
}

fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

fn library() -> Options {
    options(|options| options.create_library = true)
}

/// The lines that hold any of these words.
fn lines_with(text: &str, words: &[&str]) -> String {
    text.split_inclusive('\n').filter(|line| words.iter().any(|word| line.contains(word))).collect()
}

/// A function of the type `%action`.
fn function(name: &str, code: &str) -> String {
    format!("%{name} = OpFunction %void None %action  %{name}_start = OpLabel  {code}  OpReturn  OpFunctionEnd")
}

/// A compute shader that calls the import `work`. `notes` and `globals` are added to those sections.
fn caller(notes: &str, globals: &str, code: &str) -> String {
    format!(
        r#"{SHADER}  OpEntryPoint GLCompute %main "main"  OpExecutionMode %main LocalSize 1 1 1  OpName %main "main"
        {notes}  OpDecorate %work LinkageAttributes "work" Import  {TYPES}  {globals}
        %work = OpFunction %void None %action  OpFunctionEnd  {}"#,
        function("main", &format!("{code}  %call = OpFunctionCall %void %work"))
    )
}

/// A library that exports `work`.
fn callee(notes: &str, globals: &str, code: &str) -> String {
    let work = function("work", code);
    format!(
        r#"{SHADER}  OpName %work "work"  {notes}  OpDecorate %work LinkageAttributes "work" Export  {TYPES}  {globals}  {work}"#
    )
}
