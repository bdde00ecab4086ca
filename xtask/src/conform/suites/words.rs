//! The word level loses nothing: each module comes back byte for byte from the owned form, and stays valid when it is
//! specialized. Each instruction that nox-spirv or vulkano documents has its view and its variant.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context as _, Result};
use spirula::binary::owned::{self, Instruction};
use spirula::binary::view::AnyView;
use spirula::binary::{self, Binary, Constants, RawInstruction};
use spirula::grammar::{Code, Quantifier};

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite {
    name: "words",
    run,
    groups: &[
        Group::new("owned/", 1634),
        Group::new("specialized/", 275),
        Group::new("nox/", 683),
        Group::new("vulkano/", 560),
    ],
};

/// Names that the grammar has dropped without leaving an alias.
const RENAMED: &[(&str, &str)] = &[("FunctionPointerINTEL", "ConstantFunctionPointerINTEL")];

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let wanted = |name: &str| ["owned", "specialized"].iter().any(|group| context.wants(&format!("{group}/{name}")));
    let mut modules = context.corpus.modules(context.checkers, wanted)?;
    modules.push(context.corpus.libclc()?);
    let mut outcomes = context.check(&modules, |module| format!("owned/{}", module.name), round_trip)?;

    modules.retain(|module| module.valid && Binary::from_bytes(&module.bytes).is_ok_and(|it| is_specializable(&it)));
    let name = |module: &Module| format!("specialized/{}", module.name);
    outcomes.extend(context.check(&modules, name, |module| specialize(context, module))?);

    for (peer, file, names_in) in [
        ("nox", "nox-spirv-opcodes.txt", nox_names as fn(&str) -> _),
        ("vulkano", "vulkano-instruction.txt", vulkano_names),
    ] {
        let path = context.corpus.folder.with_file_name("reference").join(file);
        let page = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let names = Vec::from_iter(names_in(&page));
        outcomes.extend(context.check(&names, |name| format!("{peer}/{name}"), |name| has_view_and_variant(name))?);
    }
    Ok(outcomes)
}

fn refused(error: binary::Error) -> Fault {
    miss("refused", error)
}

fn round_trip(module: &Module) -> Verdict {
    let binary = Binary::from_bytes(&module.bytes).map_err(refused)?;
    binary.instructions().try_for_each(|instruction| instruction.any_view().map(drop)).map_err(refused)?;
    let owned = owned::Module::parse(&binary).map_err(refused)?;
    if bytes_of(&owned.to_words().map_err(refused)?) != module.bytes {
        return Err(miss("differs", "the owned module is written as other bytes"));
    }
    match owned.instructions().find(|instruction| module.valid && matches!(instruction, Instruction::Raw { .. })) {
        Some(raw) => Err(miss("untyped", raw.code())),
        None => Ok(()),
    }
}

pub(super) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn is_specializable(binary: &Binary<'_>) -> bool {
    binary
        .instructions()
        .any(|instruction| instruction.code().name().is_some_and(|name| name.starts_with("OpSpecConstant")))
}

/// With its defaults, the module must stay valid and get the values that `spirv-opt` folds to.
fn specialize(context: &Context<'_>, module: &Module) -> Verdict {
    let binary = Binary::from_bytes(&module.bytes).map_err(refused)?;
    let indexed = binary::Module::new(&binary);
    let constants = Constants::new(&indexed, |_| None);
    let words = constants.specialize().map_err(refused)?;
    if is_specializable(&Binary::from_words(&words).map_err(refused)?) {
        return Err(miss("not folded", "a specialization constant is left"));
    }
    context.checkers.validate(&bytes_of(&words))?.map_err(|message| miss("invalid", message))?;

    let flags = ["--skip-validation", "--freeze-spec-const", "--fold-spec-const-op-composite"];
    let folded = context.checkers.run(Tool::Opt, &flags, &module.bytes)?.into_result();
    let folded = folded.map_err(|message| miss("spirv-opt fails", message))?;
    let folded = Binary::from_bytes(&folded).map_err(refused)?;
    let folded = binary::Module::new(&folded);
    // It gives a folded constant a new id, so the two are compared where an instruction uses them.
    let theirs = Constants::new(&folded, |_| None);
    for ours in binary.instructions() {
        let Some(other) = ours.result_id().and_then(|id| folded.definition(id)).filter(|it| it.code() == ours.code())
        else {
            continue;
        };
        for (&a, &b) in ours.words().iter().zip(other.words()).filter(|(a, b)| a != b) {
            if constants.scalar(a) != theirs.scalar(b) {
                return Err(miss(
                    "differs",
                    format_args!("%{a} is {:?}, not {:?}", constants.scalar(a), theirs.scalar(b)),
                ));
            }
        }
    }
    Ok(())
}

/// The page has a line such as `struct Name<'a> {` or `struct Nop;` for each.
fn nox_names(page: &str) -> BTreeSet<String> {
    page.lines()
        .filter_map(|line| line.strip_prefix("struct ")?.split([' ', '<', ';']).next())
        .map(str::to_owned)
        .collect()
}

/// The page starts with the enum, a variant or a field to a line.
fn vulkano_names(page: &str) -> BTreeSet<String> {
    let lines = page
        .lines()
        .skip_while(|line| !line.starts_with("Show "))
        .skip(1)
        .take_while(|line| !line.starts_with("}Expand"));
    let variants = lines.filter(|line| line.starts_with(char::is_uppercase));
    variants.filter_map(|line| line.split([' ', ',']).next()).map(str::to_owned).collect()
}

fn has_view_and_variant(name: &str) -> Verdict {
    let name = RENAMED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new);
    let entry = Code::table().by_name_ignoring_case(&format!("Op{name}")).ok_or_else(|| miss("unknown", name))?;
    // Zero is an id, an empty string, an empty mask and, save for execution modes, an enumerant with no parameters.
    let required = entry.operands().iter().filter(|operand| operand.quantifier == Quantifier::One).count();
    let count = 1 + required + usize::from(entry.name().starts_with("OpExecutionMode"));
    let mut words = vec![0; count];
    words[0] = (count as u32) << 16 | entry.value();
    let raw = RawInstruction::parse(&words, 0).map_err(refused)?;
    match (raw.any_view().map_err(refused)?, Instruction::parse(raw, &()).map_err(refused)?) {
        (AnyView::Unknown(_), _) | (_, Instruction::Raw { .. }) => Err(miss("untyped", name)),
        _ => Ok(()),
    }
}
