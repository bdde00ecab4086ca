//! What `spirv-opt`'s command line has and an ordinary parser does not: `-Os`, and flags that must be refused by name.

use std::ffi::OsString;

use crate::failure::Failure;

/// The flags of `spirv-opt` 2026.4 that `opt` lacks, after the passes that do their work, if any do.
const MISSING: &[(&str, &str)] = &[
    ("branches", "ccp cfg-cleanup eliminate-dead-branches merge-blocks"),
    ("constants", "fold-spec-const-op-composite"),
    ("dead-code", "eliminate-dead-code-aggressive"),
    ("fold", "combine-access-chains simplify-instructions"),
    ("fold,dead-code", "eliminate-dead-inserts eliminate-insert-extract vector-dce"),
    ("inline", "inline-entry-points-exhaustive"),
    ("localize", "private-to-local"),
    ("number", "local-redundancy-elimination redundancy-elimination"),
    (
        "promote",
        "convert-local-access-chains eliminate-local-multi-store eliminate-local-single-block \
         eliminate-local-single-store ssa-rewrite",
    ),
    (
        "prune",
        "eliminate-dead-const eliminate-dead-functions eliminate-dead-variables remove-unused-interface-variables",
    ),
    ("select", "if-conversion"),
    ("split", "scalar-replacement"),
    ("unroll,branches", "loop-unroll"),
    (
        "",
        "amd-ext-to-khr canonicalize-ids convert-relaxed-to-half convert-to-sampled-image copy-propagate-arrays \
         descriptor-array-scalar-replacement descriptor-composite-scalar-replacement descriptor-scalar-replacement \
         eliminate-dead-input-components fix-func-call-param flatten-decorations graphics-robust-access legalize-hlsl \
         legalize-multidim-array loop-fission loop-fusion loop-invariant-code-motion loop-peeling \
         loop-peeling-threshold loop-unroll-partial loop-unswitch merge-return modify-maximal-reconvergence print-all \
         reduce-load-size relax-float-ops remove-duplicates replace-desc-array-access-using-var-index \
         replace-invalid-opcode resolve-binding-conflicts set-spec-const-default-value split-combined-image-sampler \
         spread-volatile-semantics strength-reduction struct-packing unify-const upgrade-memory-model \
         validate-after-all workaround-1209 wrap-opkill",
    ),
];

/// The arguments with `-Os` spelled as an option with a value.
pub(crate) fn prepare(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut arguments: Vec<_> = arguments.collect();
    let is_opt = arguments.get(1).is_some_and(|command| command == "opt");
    if is_opt || arguments.get(1).is_some_and(|command| command == "convert") {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            match argument.to_str() {
                Some("-Os") => *argument = "-O=s".into(),
                Some(flag) if is_opt => refuse_missing(flag.split('=').next().unwrap_or(flag))?,
                _ => {}
            }
        }
    }
    Ok(arguments)
}

fn refuse_missing(flag: &str) -> Result<(), Failure> {
    let has_flag = |row: &&(&str, &str)| row.1.split(' ').any(|name| flag.strip_prefix("--") == Some(name));
    let help = match MISSING.iter().find(has_flag) {
        Some(("", _)) => "leave it out, or run spirv-opt for this step".to_owned(),
        Some((passes, _)) => format!("the nearest is --passes {passes}, which -O includes"),
        None if flag == "-Oconfig" => "put the flags on the command line".to_owned(),
        None => return Ok(()),
    };
    Err(Failure::usage(format_args!("{flag} is a flag of spirv-opt that Spirula does not have")).with_help(help))
}
