//! `spirv-opt`: its flags as those of `spirula opt`, and what is done to the words before and after that.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use spirula::Plain;
use spirula::binary::{Binary, Function, Module, RawInstruction, Section};
use spirula::grammar::{Code, Decoration, FunctionControl};
use spirula::text::{Describer, assemble};

use super::opt_flags::{Answer, answer};
use super::{lacks, read_binary};
use crate::commands::optimize::{self, Optimizer};
use crate::failure::{Failure, say};
use crate::input::Input;

const SET_DEFAULTS: &str = "--set-spec-const-default-value";
const EVERYTHING: [&str; 3] = ["--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"];

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A SPIR-V binary, or `-` for standard input
    #[arg(value_name = "IN", default_value = "-")]
    input: PathBuf,
    /// The file to write, or `-` for standard output
    #[arg(short, value_name = "OUT")]
    pub(super) output: PathBuf,
    #[command(flatten)]
    flags: optimize::Flags,
}

/// What the flags ask for that `spirula opt` has no flag for.
#[derive(Default)]
pub(super) struct Extras {
    /// The new default of each `SpecId`.
    defaults: HashMap<u32, String>,
    /// The flag that promises a module without calls.
    inlining: Option<String>,
    merges_returns: bool,
    validates_result: bool,
}

pub(super) fn translate(arguments: Vec<OsString>) -> Result<(Vec<OsString>, Extras), Failure> {
    let (mut own, mut extras, mut kept) = (Vec::<OsString>::new(), Extras::default(), EVERYTHING.to_vec());
    let (mut rest, mut set_moves, mut is_frozen) = (with_configs(arguments)?.into_iter(), Vec::new(), false);
    while let Some(argument) = rest.next() {
        let text = argument.to_string_lossy();
        let (flag, value) = text.split_once('=').map_or((&*text, None), |(flag, value)| (flag, Some(value)));
        // Our passes drop all that is unused, and most of theirs leave the interface alone.
        kept.retain(|kept| !drops(flag).contains(kept));
        is_frozen |= flag == "--freeze-spec-const";
        match (flag, answer(flag)) {
            ("-o", _) => own.extend([argument.clone()].into_iter().chain(rest.next())),
            ("-Os", _) => own.push("-O=s".into()),
            ("--switch-descriptorset", _) if let Some(pair) = value.and_then(parse_sets) => set_moves.push(pair),
            (SET_DEFAULTS, _) => {
                let list = value.map(OsString::from).or_else(|| rest.next()).unwrap_or_default();
                let defaults = parse_defaults(&list.to_string_lossy())?;
                extras.defaults.extend(defaults.into_iter().filter(|_| !is_frozen));
            }
            ("--merge-return", _) => extras.merges_returns = true,
            ("--validate-after-all", _) => extras.validates_result = true,
            (_, Some(Answer::Passes(passes))) => {
                extras.inlining = (passes == "inline").then(|| flag.to_owned()).or(extras.inlining);
                own.push(format!("--passes={passes}").into());
            }
            (_, Some(Answer::AlwaysDone)) => {}
            (_, Some(Answer::Skipped)) => say(format_args!("warning: {flag} is skipped: Spirula has no such pass")),
            (_, Some(_)) => return Err(lacks(flag, "spirv-opt")),
            (_, None) => own.push(argument.clone()),
        }
    }
    // Theirs happen one after the other, and ours all at once.
    let end = |set| set_moves.iter().fold(set, |set, &(from, to)| if set == from { to } else { set });
    let moves = set_moves.iter().map(|&(from, _)| format!("--switch-descriptorset={from}:{}", end(from)).into());
    own.splice(1..1, kept.into_iter().map(OsString::from).chain(moves));
    Ok((own, extras))
}

/// What a flag may remove from a module's interface, as the flags that would keep it.
fn drops(flag: &str) -> &'static [&'static str] {
    match flag {
        "-O" | "-Os" | "--eliminate-dead-code-aggressive" => &EVERYTHING,
        "--eliminate-dead-variables" | "--eliminate-dead-members" => &["--preserve-bindings"],
        "--remove-unused-interface-variables" => &["--preserve-interface"],
        "--eliminate-dead-const" => &["--preserve-spec-constants"],
        _ => &[],
    }
}

/// The arguments with the flags in each `-Oconfig=FILE` in its place.
fn with_configs(arguments: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let mut all = Vec::new();
    for argument in arguments {
        let bytes = argument.as_encoded_bytes();
        if !bytes.starts_with(b"-Oconfig=") {
            all.push(argument);
            continue;
        }
        let path = argument.to_str().and_then(|text| text.split_once('=')).map(|(_, path)| Path::new(path));
        let file = Input::read(path.ok_or_else(|| Failure::usage("the path after -Oconfig= must be UTF-8"))?)?;
        let text = String::from_utf8_lossy(&file.bytes);
        for flag in text.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
            if flag.starts_with("-Oconfig=") {
                return Err(file.blame(Failure::usage("-Oconfig cannot stand in such a file")));
            }
            all.push(flag.into());
        }
    }
    Ok(all)
}

fn parse_sets(text: &str) -> Option<(u32, u32)> {
    text.split_once(':').and_then(|(from, to)| Some((from.parse().ok()?, to.parse().ok()?)))
}

fn parse_defaults(list: &str) -> Result<Vec<(u32, String)>, Failure> {
    let is_literal = |value: &str| value.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it));
    let parse = |pair: &str| {
        let (id, value) = pair.split_once(':').filter(|(id, _)| *id == "0" || !id.starts_with('0'))?;
        Some((id.parse().ok()?, is_literal(value).then(|| value.to_owned())?))
    };
    let pairs: Option<Vec<_>> = list.split_whitespace().map(parse).collect();
    pairs.filter(|pairs| !pairs.is_empty()).ok_or_else(|| {
        Failure::usage(format_args!("{SET_DEFAULTS} cannot read `{list}`"))
            .with_help("write decimal ids and their values, as in \"0:64 1:true\"")
    })
}

impl Arguments {
    pub(super) fn optimize(&self, extras: &Extras) -> Result<Vec<u8>, Failure> {
        let mut input = read_binary(&self.input)?;
        if !extras.defaults.is_empty() || extras.inlining.is_some() {
            input.bytes = extras.edit(&input.bytes).map_err(|failure| input.blame(failure))?;
        }
        let optimizer = Optimizer::new(&self.flags).keeping_the_version();
        input.bytes = optimizer.run(&input)?;
        optimizer.finish();
        if extras.validates_result {
            input.validate(&self.flags.rules())?;
        }
        extras.check(&spirula::read(&input.bytes)?).map_err(|failure| input.blame(failure))?;
        Ok(input.bytes)
    }
}

impl Extras {
    /// Sets the defaults, and has each function that is called ask to be inlined.
    fn edit(&self, bytes: &[u8]) -> Result<Vec<u8>, Failure> {
        let binary = spirula::read(bytes)?;
        let (module, describer, mut words) = (Module::new(&binary), Describer::new(&binary), binary.words().to_vec());
        for constant in module.section(Section::Globals) {
            let id = constant.result_id().and_then(|id| module.decoration(id, Decoration::SpecId)?.first());
            if let Some((id, value)) = id.and_then(|id| self.defaults.get_key_value(id)) {
                let new = with_default(constant, value, &module, &describer).ok_or_else(|| {
                    Failure::usage(format_args!("{SET_DEFAULTS}: `{value}` does not suit the constant with id {id}"))
                })?;
                words[constant.offset()..][..new.len()].copy_from_slice(&new);
            }
        }
        let called: HashSet<_> =
            module.functions().flat_map(|function| inlinable_callees(&function, &module)).collect();
        for function in called.iter().filter(|_| self.inlining.is_some()).filter_map(|&id| module.definition(id)) {
            words[function.offset() + 3] |= FunctionControl::Inline.0;
        }
        Ok(words.iter().flat_map(|word| word.to_le_bytes()).collect())
    }

    /// Fails unless the result has the form that the flags promise.
    fn check(&self, binary: &Binary<'_>) -> Result<(), Failure> {
        let module = Module::new(binary);
        let broken = |flag: &str, function, what| {
            let name = Describer::new(binary).id(function);
            Failure::invalid(format_args!("{flag} cannot be honoured: {} still {what}", Plain(&name)))
                .with_help("leave the flag out, or run Khronos' spirv-opt for this step")
        };
        for function in module.functions() {
            if let Some(flag) = &self.inlining
                && inlinable_callees(&function, &module).next().is_some()
            {
                return Err(broken(flag, function.id(), "calls a function"));
            }
            let returns = function.instructions().filter(|it| matches!(it.code(), Code::Return | Code::ReturnValue));
            if self.merges_returns && returns.count() > 1 {
                return Err(broken("--merge-return", function.id(), "returns in several places"));
            }
        }
        Ok(())
    }
}

/// Those that have a body, and do not forbid it.
fn inlinable_callees<'a>(function: &Function<'_>, module: &'a Module<'a>) -> impl Iterator<Item = u32> + use<'a> {
    function.callees().into_iter().filter(|&id| {
        let header = module.definition(id).filter(|it| it.code() == Code::Function);
        let is_allowed = |&control: &u32| !FunctionControl(control).contains(FunctionControl::DontInline);
        header.and_then(|it| it.words().get(3)).is_some_and(is_allowed)
            && module.decoration(id, Decoration::LinkageAttributes).and_then(<[u32]>::last) != Some(&IMPORT)
    })
}

const IMPORT: u32 = spirula::grammar::LinkageType::Import.0;

/// The words of a specialization constant with another default, which is read as in assembly.
fn with_default(
    constant: RawInstruction<'_>,
    value: &str,
    module: &Module<'_>,
    describer: &Describer<'_>,
) -> Option<Vec<u32>> {
    let mut words = constant.words().to_vec();
    match constant.code() {
        Code::SpecConstantTrue | Code::SpecConstantFalse => {
            let code = if value.parse().ok()? { Code::SpecConstantTrue } else { Code::SpecConstantFalse };
            words[0] = words[0] & !0xffff | u32::from(code.0);
        }
        Code::SpecConstant => {
            let ty = module.definition(constant.result_type()?).filter(|ty| ty.words().len() <= 4)?;
            let (declaration, name) = (describer.instruction(ty.offset()), describer.id(ty.result_id()?));
            let text = format!("{declaration}\n{name}_value = OpSpecConstant {name} {value}");
            let assembled = assemble(&text, &Default::default()).ok()?;
            let literal = assembled.get(spirula::binary::HEADER_WORDS + ty.words().len() + 3..)?;
            words.get_mut(3..).filter(|old| old.len() == literal.len())?.copy_from_slice(literal);
        }
        _ => return None,
    }
    Some(words)
}
