//! The IR's text form loses nothing: a module that goes by way of it lowers to the same instructions, which are valid.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use spirula::binary::{Binary, Definitions, Error, RawInstruction};
use spirula::grammar::{Category, Code, OperandKind};
use spirula_ir::{LiftOptions, LowerOptions, lift, lower, parse, print};

use super::words::bytes_of;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite =
    Suite { name: "ir-text", run, groups: &[Group::new("plain/", 1555), Group::new("opt/", 1555)] };

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let plain = context.corpus.modules(context.checkers, |name| context.wants(&format!("plain/{name}")))?;
    let plain = plain.into_iter().filter(|module| module.valid);
    let plain = plain.map(|module| Module { name: format!("plain/{}", module.name), ..module });
    let modules: Vec<_> = plain.chain(context.optimized_modules()?).collect();
    context.check_modules(&modules, |module| check(context, module))
}

fn check(context: &Context<'_>, module: &Module) -> Verdict {
    let binary = Binary::from_bytes(&module.bytes).map_err(|error| miss("unreadable", error))?;
    let lifted = lift(&binary, &LiftOptions::default()).map_err(|error| miss("not lifted", error))?;
    let text = print(&lifted);
    let verdict = check_text(context, &lifted, &text);
    if verdict.is_err() {
        context.keep(&module.name, "spir", text)?;
    }
    verdict
}

fn check_text(context: &Context<'_>, lifted: &spirula_ir::Module, text: &str) -> Verdict {
    let parsed = parse(text).map_err(|error| miss("not parsed", error))?;
    if let Some((line, _)) =
        format!("{text}.").lines().zip(format!("{}.", print(&parsed)).lines()).find(|(a, b)| a != b)
    {
        return Err(miss("prints otherwise", line));
    }
    let lowered = |module| lower(module, &LowerOptions::default()).map_err(|error| miss("not lowered", error));
    let (direct, by_text) = (lowered(lifted)?, lowered(&parsed)?);
    let summary = |words| instructions(words).map_err(|error| miss("unreadable", error));
    if let Some((code, _)) = summary(&direct)?.symmetric_difference(&summary(&by_text)?).next() {
        return Err(miss("lowers otherwise", code));
    }
    context.checkers.validate(&bytes_of(&by_text))?.map_err(|message| miss("invalid", message))
}

/// A hash of each instruction that depends neither on ids nor on the order of interchangeable declarations.
fn instructions(words: &[u32]) -> Result<BTreeSet<(Code, u64)>, Error> {
    let binary = Binary::from_words(words)?;
    let definitions = Definitions::new(&binary);
    let all: Vec<_> = binary.instructions().filter(|it| it.code() != Code::TypeForwardPointer).collect();
    let first_function = all.iter().position(|it| it.code() == Code::Function).unwrap_or(all.len());
    let hasher = BuildHasherDefault::<DefaultHasher>::default();

    // What has an identity goes by its rank among its like, and the rest by its contents.
    let (mut ranks, mut ids) = (HashMap::<Option<Code>, u64>::new(), HashMap::new());
    let mut rank = |(position, instruction): (usize, &RawInstruction<'_>)| {
        let like = (position < first_function).then_some(instruction.code());
        like.is_none_or(has_identity)
            .then(|| hasher.hash_one((like, *ranks.entry(like).and_modify(|it| *it += 1).or_default())))
    };
    let ranks: Vec<_> = all.iter().enumerate().map(&mut rank).collect();
    let mut hashes = BTreeSet::new();
    // Names precede what they name, and a pointer may be used before it is declared.
    for _ in 0..4 {
        hashes.clear();
        for (instruction, &rank) in all.iter().zip(&ranks) {
            let mut parts = Vec::new();
            instruction.for_each_operand(&definitions, |operand| match operand.kind.category() {
                _ if operand.kind == OperandKind::IdResult => {}
                Category::Id => parts.push(ids.get(&operand.words[0]).copied().unwrap_or(0)),
                _ => parts.extend(operand.words.iter().map(|&word| u64::from(word))),
            })?;
            let hash = hasher.hash_one((instruction.code(), rank, parts));
            ids.extend(instruction.result_id().map(|id| (id, rank.unwrap_or(hash))));
            hashes.insert((instruction.code(), hash));
        }
    }
    Ok(hashes)
}

fn has_identity(code: Code) -> bool {
    use Code as C;
    matches!(code, C::TypeStruct | C::Variable | C::UntypedVariableKHR | C::ExtInst | C::ExtInstWithForwardRefsKHR)
        || (C::SpecConstantTrue..=C::SpecConstant).contains(&code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_comparison_sees_every_change_but_the_order_of_declarations() {
        let text = "spir 1
            entry Vertex \"main\" = @main
            var @1: ptr<Output,f32> [Location(0)]
            var @2: ptr<Output,f32> [Location(1)]
            fn @main() {
              Store @1, 1.0
              Store @2, 2.0
              Return
            }";
        let summary = |text: &str| instructions(&lower(&parse(text).unwrap(), &LowerOptions::default()).unwrap());
        let changed = |from, to| summary(&text.replace(from, to)) != summary(text);
        assert!(!changed("var @1", "const @3: f32 = 2.0\nvar @1"));
        assert!(changed("2.0", "-2.0"));
        assert!(changed("Store @2", "Store @1"));
        assert!(changed("Location(1)", "Location(2)"));
        assert!(changed("@2", "@named"));
    }
}
