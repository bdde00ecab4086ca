//! The flags of `spirv-opt` 2026.4 that `spirula opt` lacks, and what becomes of each.

use std::ffi::OsString;

use super::lacks;
use crate::failure::Failure;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    /// These passes do its work, if not always to the same instructions.
    Passes(&'static str),
    /// Writing a module does it.
    AlwaysDone,
    /// It could only make the module faster or smaller, so it is skipped with a warning.
    Skipped,
    /// `opt.rs` does it, or checks that the result is as it promises.
    Special,
    /// It changes what a module means, or gives it a form that something else depends on.
    Refused,
}

const FLAGS: &[(Answer, &str)] = &[
    (Answer::Passes("branches"), "cfg-cleanup eliminate-dead-branches merge-blocks"),
    (Answer::Passes("constants"), "fold-spec-const-op-composite"),
    (Answer::Passes("copies"), "copy-propagate-arrays"),
    (Answer::Passes("dead-code,prune"), "eliminate-dead-code-aggressive"),
    (Answer::Passes("fold"), "combine-access-chains simplify-instructions"),
    (Answer::Passes("fold,branches"), "ccp"),
    (Answer::Passes("fold,dead-code"), "eliminate-dead-inserts eliminate-insert-extract vector-dce"),
    (Answer::Passes("inline"), "inline-entry-points-exhaustive inline-entry-points-opaque"),
    (Answer::Passes("localize"), "private-to-local"),
    (Answer::Passes("members"), "eliminate-dead-members"),
    (Answer::Passes("number"), "local-redundancy-elimination redundancy-elimination"),
    (
        Answer::Passes("promote"),
        "convert-local-access-chains eliminate-local-multi-store eliminate-local-single-block \
         eliminate-local-single-store ssa-rewrite",
    ),
    (
        Answer::Passes("prune"),
        "eliminate-dead-const eliminate-dead-functions eliminate-dead-variables remove-unused-interface-variables",
    ),
    (Answer::Passes("select"), "if-conversion"),
    (Answer::Passes("split"), "scalar-replacement"),
    (Answer::Passes("unroll,branches"), "loop-unroll"),
    (Answer::AlwaysDone, "flatten-decorations unify-const"),
    (
        Answer::Skipped,
        "code-sink loop-fission loop-fusion loop-invariant-code-motion loop-peeling loop-peeling-threshold \
         loop-unroll-partial loop-unswitch reduce-load-size remove-duplicates strength-reduction",
    ),
    (Answer::Special, "merge-return set-spec-const-default-value validate-after-all"),
    (
        Answer::Refused,
        "amd-ext-to-khr canonicalize-ids convert-relaxed-to-half convert-to-sampled-image convert-to-untyped \
         descriptor-array-scalar-replacement descriptor-composite-scalar-replacement descriptor-scalar-replacement \
         eliminate-dead-input-components fix-func-call-param fix-opextinst-opcodes fix-storage-class \
         graphics-robust-access interpolate-fixup legalize-hlsl legalize-multidim-array modify-maximal-reconvergence \
         print-all relax-float-ops remove-dont-inline replace-desc-array-access-using-var-index replace-invalid-opcode \
         resolve-binding-conflicts split-combined-image-sampler spread-volatile-semantics struct-packing \
         upgrade-memory-model workaround-1209 wrap-opkill",
    ),
];

/// `flag` has its dashes, and no value.
pub(super) fn answer(flag: &str) -> Option<Answer> {
    let name = flag.strip_prefix("--")?;
    FLAGS.iter().find(|row| row.1.split(' ').any(|known| known == name)).map(|row| row.0)
}

/// For `spirv-opt --help`.
pub(super) fn help() -> String {
    let rows = FLAGS.iter().flat_map(|&(answer, names)| names.split(' ').map(move |name| (name, answer)));
    let mut rows: Vec<_> = rows.filter(|row| row.1 != Answer::Refused).collect();
    rows.sort_by_key(|row| row.0);
    let line = |(name, answer)| match answer {
        Answer::Passes(passes) => format!("\n      --{name:36}Runs {passes}"),
        Answer::AlwaysDone => format!("\n      --{name:36}Always done"),
        Answer::Skipped => format!("\n      --{name:36}Skipped, with a warning"),
        Answer::Special | Answer::Refused => format!("\n      --{name}"),
    };
    format!("Other flags of Khronos' tool:\n      -Oconfig=FILE{}", rows.into_iter().map(line).collect::<String>())
}

/// For `spirula` itself: spells `-Os` as an option with a value, and refuses these flags by name.
pub(crate) fn prepare(mut arguments: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let is_opt = arguments.get(1).is_some_and(|command| command == "opt");
    if is_opt || arguments.get(1).is_some_and(|command| command == "convert") {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            match argument.to_str() {
                Some("-Os") => *argument = "-O=s".into(),
                Some(flag) if is_opt => refuse(flag.split('=').next().unwrap_or(flag))?,
                _ => {}
            }
        }
    }
    Ok(arguments)
}

fn refuse(flag: &str) -> Result<(), Failure> {
    let help = match answer(flag) {
        Some(Answer::Refused) => return Err(lacks(flag, "spirv-opt")),
        Some(Answer::Passes(passes)) => format!("the nearest is --passes {passes}"),
        None if flag != "-Oconfig" => return Ok(()),
        _ => "leave it out, or call this program through a link named spirv-opt".to_owned(),
    };
    Err(Failure::usage(format_args!("{flag} is a flag of spirv-opt that `spirula opt` does not have")).with_help(help))
}
