//! The disassembler prints the same bytes as `spirv-dis` under each flag, or else both refuse the module.

use anyhow::Result;
use spirula::binary::Binary;
use spirula::text::{DisassembleOptions, disassemble_to_bytes};

use super::assemble::words_of;
use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::corpus::Module;
use crate::conform::library::{FRIENDLY_NAMES, INDENT};
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite { name: "dis", run, groups: &[Group::new("", 1634 * (FLAGS.len() + 2))] };

/// One module in this many goes to the program under every flag. The others go to its library.
const PROGRAM_SAMPLE: usize = 80;

/// A flag, the bit of `spv_binary_to_text_options_t` that it flips, and our option for it.
type Flag = (&'static str, u32, fn(&mut DisassembleOptions));

const FLAGS: &[Flag] = &[
    ("--no-indent", INDENT, |options| options.indent = false),
    ("--no-header", 1 << 5, |options| options.header = false),
    ("--raw-id", FRIENDLY_NAMES, |options| options.friendly_names = false),
    ("--color", 1 << 2, |options| options.color = true),
    ("--offsets", 1 << 4, |options| options.offsets = true),
    ("--comment", 1 << 7, |options| options.comments = true),
    ("--nested-indent", 1 << 8, |options| options.nested_indent = true),
    ("--reorder-blocks", 1 << 9, |options| options.reorder_blocks = true),
    ("--handle-unknown-opcodes", 1 << 10, |options| options.handle_unknown_opcodes = true),
];

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let _loaded = context.checkers.library("spv1.6")?;
    let mut modules = context.corpus.modules(context.checkers, |_| true)?;
    modules.push(context.corpus.libclc()?);
    let modules: Vec<_> = modules.iter().enumerate().collect();
    let mut sets: Vec<_> = FLAGS.chunks(1).map(|flag| (&flag[0].0[2..], flag)).collect();
    sets.extend([("default", &[][..]), ("combined", &FLAGS[3..8])]);

    let mut outcomes = Vec::new();
    for (label, flags) in sets {
        let name = |module: &Module| format!("{label}/{}", module.name);
        let check = |&(index, module): &(usize, &Module)| {
            compare(context, &name(module), module, flags, index % PROGRAM_SAMPLE == 0)
        };
        outcomes.extend(context.check(&modules, |item| name(item.1), check)?);
    }
    Ok(outcomes)
}

fn compare(context: &Context<'_>, item: &str, module: &Module, flags: &[Flag], by_program: bool) -> Verdict {
    let mut options = DisassembleOptions::default();
    flags.iter().for_each(|flag| flag.2(&mut options));
    let theirs = if by_program {
        let flags: Vec<_> = flags.iter().map(|flag| flag.0).collect();
        context.checkers.run(Tool::Dis, &flags, &module.bytes)?.into_result().ok()
    } else {
        let bits = flags.iter().fold(INDENT | FRIENDLY_NAMES, |bits, flag| bits ^ flag.1);
        context.checkers.library("spv1.6")?.disassemble(&words_of(&module.bytes), bits).map(|text| text.to_vec())
    };
    let ours = Binary::from_bytes(&module.bytes).map_err(spirula::Error::from);
    match (ours.and_then(|binary| Ok(disassemble_to_bytes(&binary, &options)?)), theirs) {
        (Ok(ours), Some(theirs)) if ours != theirs => {
            context.keep(item, "ours", &ours)?;
            context.keep(item, "theirs", &theirs)?;
            let same = ours.iter().zip(&theirs).take_while(|(a, b)| a == b);
            Err(miss("differs", format_args!("at line {}", 1 + same.filter(|pair| *pair.0 == b'\n').count())))
        }
        (Err(error), Some(_)) => Err(miss("refused", error)),
        (Ok(_), None) => Err(miss("accepted", "spirv-dis refuses it")),
        _ => Ok(()),
    }
}
