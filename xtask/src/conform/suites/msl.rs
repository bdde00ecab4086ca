//! clang++ takes our MSL for each valid module, with a header that stands in for Apple's, and lays its buffers out as
//! the module says. The header itself takes SPIRV-Cross's MSL, and rejects what is wrong.

use std::fs;

use anyhow::{Context as _, Result};
use spirula::msl::MslOptions;
use spirula::{Options, Output, Target};

use super::{cases, hlsl::is_sampled};
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::metal::{Clang, Unit};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};
use crate::conform::{routes, runner};

/// How many modules share a process of clang.
const BATCH: usize = 60;

pub(super) const HEADER: Suite =
    Suite { name: "msl-header", run: header, groups: &[Group::new("wrong/", 40), Group::new("planted/", 4)] };

pub(super) const SAMPLE: Suite = Suite {
    name: "msl",
    run: |context| run(context, is_sampled),
    groups: &[
        Group::new("corpus/", 140),
        Group::new("options/", 140),
        Group::new("cases/", 40),
        Group::new("spirv-cross/", 120),
    ],
};

pub(super) const WHOLE: Suite = Suite {
    name: "msl-all",
    run: |context| run(context, |_| true),
    groups: &[
        Group::new("corpus/", 1290),
        Group::new("stages/", 14),
        Group::new("options/", 140),
        Group::new("cases/", 40),
        Group::new("spirv-cross/", 1200),
    ],
};

/// A text that waits for clang.
struct Pending {
    item: String,
    text: String,
    unit: Verdict<Unit>,
}

impl Pending {
    fn ours(item: String, module: &Module, options: MslOptions) -> Self {
        match translate(module, Options::new(Target::Msl).msl(options)) {
            Ok(output) => Self { item, unit: unit(&output, module), text: output.into_text().unwrap_or_default() },
            Err(fault) => Self { item, text: String::new(), unit: Err(fault) },
        }
    }
}

/// A panic is a miss.
pub(super) fn translate(module: &Module, options: Options) -> Verdict<Output> {
    let convert = std::panic::AssertUnwindSafe(|| routes::convert(module, options).map(|it| it.1));
    std::panic::catch_unwind(convert).unwrap_or_else(|_| Err(miss("panics", "")))
}

pub(super) fn unit(output: &Output, module: &Module) -> Verdict<Unit> {
    Unit::translation(output.text().unwrap_or_default(), output.bindings(), &module.bytes).map_err(rejection)
}

pub(super) fn rejection(message: String) -> Fault {
    miss("does not compile", message)
}

/// The other way of binding, for each choice that there is.
pub(super) fn other_options() -> MslOptions {
    let mut options = MslOptions::default();
    (options.argument_buffers, options.framebuffer_fetch) = (true, true);
    options
}

fn run(context: &Context<'_>, is_chosen: fn(&str) -> bool) -> Result<Vec<Outcome>> {
    let groups = ["corpus", "stages", "options", "spirv-cross"];
    let is_wanted = |name: &str| is_chosen(name) && groups.iter().any(|it| context.wants(&format!("{it}/{name}")));
    let mut modules = context.corpus.modules(context.checkers, is_wanted)?;
    modules.retain(|module| module.valid);
    let clang = Clang::new(context.checkers)?;
    let mut outcomes = context.check_each(&modules.chunks(BATCH).collect::<Vec<_>>(), |modules, items| {
        let mut pending = Vec::new();
        for module in *modules {
            let (is_usual, item) =
                (runner::entry_point(&module.bytes).is_some(), |group| format!("{group}/{}", module.name));
            pending.push(Pending::ours(
                item(if is_usual { "corpus" } else { "stages" }),
                module,
                MslOptions::default(),
            ));
            if is_usual && is_sampled(&module.name) {
                pending.push(Pending::ours(item("options"), module, other_options()));
            }
            if is_usual && context.wants(&item("spirv-cross")) {
                pending.extend(of_spirv_cross(context, item("spirv-cross"), module)?);
            }
        }
        judge(context, &clang, pending, items)
    })?;
    outcomes.extend(context.check_each(&["cases", "msl"], |folder, items| {
        let mut pending = Vec::new();
        for path in cases::files(folder)? {
            let module = cases::load(context, &path)?.module;
            pending.push(Pending::ours(format!("cases/{}", module.name), &module, MslOptions::default()));
            pending.push(Pending::ours(format!("cases/options/{}", module.name), &module, other_options()));
        }
        judge(context, &clang, pending, items)
    })?);
    Ok(outcomes)
}

/// What SPIRV-Cross refuses is no item.
fn of_spirv_cross(context: &Context<'_>, item: String, module: &Module) -> Result<Option<Pending>> {
    // Its own array class has a method for each address space, which clang cannot declare.
    let text =
        context.checkers.msl_of_spirv_cross(&module.bytes, &["--msl-version", "20400", "--msl-force-native-arrays"])?;
    let Ok(text) = text.map(|it| String::from_utf8_lossy(&it).into_owned()) else { return Ok(None) };
    Ok(Some(Pending { item, unit: Unit::new(&text).map_err(rejection), text }))
}

fn judge(context: &Context<'_>, clang: &Clang<'_>, mut pending: Vec<Pending>, items: &mut Items<'_>) -> Result<()> {
    pending.retain(|it| context.wants(&it.item));
    let units: Vec<_> = pending.iter().filter_map(|it| it.unit.as_ref().ok()).collect();
    let mut answers = clang.check(&units)?.into_iter();
    for Pending { item, text, unit } in pending {
        let verdict = unit.and_then(|_| answers.next().context("an answer is missing")?.map_err(rejection));
        if verdict.is_err() && !text.is_empty() {
            context.keep(&item, "metal", text)?;
        }
        items.check(item, || verdict)?;
    }
    Ok(())
}

/// Each text must be taken as it is, and rejected with its one fault.
fn header(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut pairs = wrong_texts()?;
    let module = cases::load(context, &crate::workspace().join("xtask/conform/msl/layouts.comp"))?.module;
    let output = spirula::convert(&module.bytes, &Options::new(Target::Msl))?;
    let (text, unit) =
        (output.text().unwrap_or_default(), |text: &str| Unit::translation(text, output.bindings(), &module.bytes));
    for (name, right, wrong) in [
        ("offset", "    packed_float3 ", "    float3 "),
        ("stride", "<float, 12>", "<float, 4>"),
        ("matrix", "    float2x4 ", "    float4x2 "),
        ("slot", "[[buffer(1)]]", "[[buffer(9)]]"),
    ] {
        pairs.push((format!("planted/{name}"), [unit(text), unit(&text.replacen(right, wrong, 1))]));
    }
    let units: Vec<_> = pairs.iter().flat_map(|it| it.1.iter().flatten()).collect();
    let mut answers = Clang::new(context.checkers)?.check(&units)?.into_iter();
    let mut answer = |unit: &Result<Unit, String>| {
        unit.as_ref().map_err(String::clone).and_then(|_| answers.next().unwrap_or(Ok(())))
    };
    let verdicts: Vec<_> = pairs.iter().map(|(name, units)| (name, units.each_ref().map(&mut answer))).collect();
    context.check(
        &verdicts,
        |it| it.0.clone(),
        |(_, answers)| match answers {
            [Err(message), _] => Err(rejection(message.clone())),
            [_, Ok(())] => Err(miss("is not rejected", "")),
            _ => Ok(()),
        },
    )
}

/// A name, the right text and the wrong one.
type Pair = (String, [Result<Unit, String>; 2]);

fn wrong_texts() -> Result<Vec<Pair>> {
    let file = fs::read_to_string(crate::workspace().join("xtask/conform/msl-wrong.txt"))?;
    let pair = |text: &str| {
        let (name, text) = text.split_once('\n')?;
        let (before, rest) = text.split_once('«')?;
        let (choices, after) = rest.split_once('»')?;
        let (right, wrong) = choices.split_once('|')?;
        let head = "// -std=macos-metal2.3\nusing namespace metal;\n";
        Some((format!("wrong/{name}"), [right, wrong].map(|it| Unit::new(&[head, before, it, after].concat()))))
    };
    file.split("\n# ").skip(1).map(|text| pair(text).with_context(|| format!("no «right|wrong» in {text}"))).collect()
}
