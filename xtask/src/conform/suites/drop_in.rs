//! Through a link, `spirula` does what Khronos' tool of that name does with the same command line.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result};
use spirula::binary::{Binary, MAGIC, Module, Section};
use spirula::grammar::Decoration;

use crate::conform::checkers::Tool;
use crate::conform::context::Context;
use crate::conform::suite::{Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite = Suite { name: "drop-in", run, groups: &[Group::new("", 148)] };

const TOOLS: [&str; 5] = ["as", "dis", "val", "opt", "link"];

/// For every tool, with `IN` as its usual input.
const COMMON: &[&str] = &[
    "IN",
    "IN -o -",
    "IN -o out",
    "- -o out < IN",
    "IN IN -o out",
    "IN -o missing/out",
    "missing -o out",
    "IN --bogus",
    "IN -o",
    "-h",
    "--help",
    "--version",
];

/// A tool and its arguments, in which a tab is a space within an argument.
const LINES: &[&str] = &[
    "as < a.spvasm",
    "as -- a.spvasm",
    "as a.spvasm --target-env vulkan1.2",
    "as a.spvasm --target-env=opencl2.0",
    "as a.spvasm --target-env vulkan9",
    "as a.spvasm --preserve-numeric-ids",
    "as a.spvasm --preserve-numeric-ids=false",
    "as a.spvasm -o a.spvasm",
    "as a.spv",
    "as bad.spvasm",
    "dis < a.spv",
    "dis a.spv --raw-id=true --no-header --no-indent --offsets",
    "dis a.spv --comment --nested-indent --reorder-blocks --handle-unknown-opcodes",
    "dis a.spv --color",
    "dis a.spv --color -o out",
    "dis a.spv -o a.spv",
    "dis a.spv --target-env vulkan1.0",
    "dis hex.txt",
    "dis empty",
    "dis short.spv -o out",
    "dis odd.spv",
    "val < a.spv",
    "val a.spv --target-env vulkan1.0 --scalar-block-layout --relax-block-layout",
    "val late.spv --target-env vulkan1.0",
    "val a.spv --target-env opencl2.0",
    "val a.spv --max-id-bound 5",
    "val a.spv --max-local-variables 1",
    "val a.spv a.spv",
    "val a.spvasm",
    "val hex.txt",
    "val empty",
    "val short.spv",
    "val good",
    "val mixed",
    "val none",
    "opt -O -o - < a.spv",
    "opt a.spv -o a.spv -Os --strip-debug",
    "opt a.spv -o out --target-env=vulkan1.3 -O",
    "opt late.spv -o out --target-env=vulkan1.0",
    "opt late.spv -o out --target-env=vulkan1.0 --skip-validation",
    "opt a.spvasm -o out",
    "opt short.spv -o out",
    "opt a.spv -o out -O1",
    "opt a.spv -o out -Oconfig=flags.txt",
    "opt a.spv -o out -Oconfig=missing",
    "opt a.spv -o out --time-report -O --validate-after-all",
    "opt a.spv -o out --merge-return --inline-entry-points-exhaustive --eliminate-dead-code-aggressive",
    "opt a.spv -o out --switch-descriptorset=0:1 --switch-descriptorset=1:2",
    "opt b.spv -o out -O",
    "opt b.spv -o out -O --preserve-bindings --preserve-spec-constants",
    "opt b.spv -o out --set-spec-const-default-value 0:-010\t1:true\t2:0x1p-1\t9:1",
    "opt b.spv -o out --set-spec-const-default-value=0:7 --freeze-spec-const",
    "opt b.spv -o out --set-spec-const-default-value=0",
    "link a.spv b.spv",
    "link a.spv late.spv",
    "link late.spv b.spv --use-highest-version --verify-ids",
    "link late.spv --target-env vulkan1.0",
    "link a.spv --create-library --allow-partial-linkage --allow-pointer-mismatch",
    "link a.spvasm",
    "link short.spv",
];

/// Each is tried alone, on a module with a binding and constants that nothing uses.
const PASSES: &str = "ccp cfg-cleanup combine-access-chains compact-ids convert-local-access-chains \
    copy-propagate-arrays eliminate-dead-branches eliminate-dead-code-aggressive eliminate-dead-const \
    eliminate-dead-functions eliminate-dead-inserts eliminate-dead-variables eliminate-local-multi-store \
    eliminate-local-single-block eliminate-local-single-store flatten-decorations fold-spec-const-op-composite \
    freeze-spec-const if-conversion loop-unroll merge-blocks private-to-local redundancy-elimination \
    scalar-replacement=8 simplify-instructions ssa-rewrite strip-nonsemantic trim-capabilities unify-const vector-dce";

const UNUSED: &str = r#"; SPIR-V
    ; Version: 1.0
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "compute"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %image DescriptorSet 0  OpDecorate %image Binding 5
    OpDecorate %count SpecId 0  OpDecorate %on SpecId 1  OpDecorate %scale SpecId 2
    %void = OpTypeVoid  %bool = OpTypeBool  %int = OpTypeInt 32 1  %float = OpTypeFloat 32
    %sampler = OpTypeSampler  %pointer = OpTypePointer UniformConstant %sampler
    %image = OpVariable %pointer UniformConstant
    %count = OpSpecConstant %int 3  %on = OpSpecConstantFalse %bool  %scale = OpSpecConstant %float 1
    %signature = OpTypeFunction %void
    %main = OpFunction %void None %signature  %start = OpLabel  OpReturn  OpFunctionEnd"#;

type Files = BTreeMap<String, Vec<u8>>;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let common = |tool: &'static str| {
        let input = if tool == "as" { "a.spvasm" } else { "a.spv" };
        COMMON.iter().map(move |line| format!("{tool} {}", line.replace("IN", input)))
    };
    let passes = PASSES.split(' ').map(|pass| format!("opt b.spv -o out --{pass}"));
    let lines: Vec<_> =
        TOOLS.into_iter().flat_map(common).chain(LINES.iter().map(|&line| line.to_owned())).chain(passes).collect();
    let (links, binary, files) = (tempfile::tempdir()?, crate::conform::cargo::command_line()?, inputs(context)?);
    TOOLS.iter().try_for_each(|tool| symlink(&binary, links.path().join(format!("spirv-{tool}"))))?;
    let theirs = context.checkers.prefix.join("bin");
    let check = |line: &String| {
        let [ours, theirs] = [links.path(), &theirs].map(|folder| observe(context, folder, line, &files));
        compare(&ours?, &theirs?)
    };
    context.check(&lines, |line| line.replace('\t', " "), check)
}

fn inputs(context: &Context<'_>) -> Result<Files> {
    let assemble = |text: &str, env| {
        let output = context.checkers.run(Tool::As, &["--target-env", env], text.as_bytes())?;
        output.into_result().map_err(anyhow::Error::msg)
    };
    let blur = fs::read_to_string(crate::workspace().join("examples/blur.spvasm"))?;
    let binary = assemble(&blur, "spv1.0")?;
    let files: [(_, Vec<u8>); _] = [
        ("b.spv", assemble(UNUSED, "spv1.0")?),
        ("late.spv", assemble(&blur, "spv1.3")?),
        ("hex.txt", binary.iter().map(|byte| format!("{byte:#04x} ")).collect::<String>().into()),
        ("empty", Vec::new()),
        ("short.spv", binary[..24].into()),
        ("odd.spv", binary[..23].into()),
        ("bad.spvasm", "OpCapability Shadre".into()),
        ("flags.txt", "# --wrap-opkill\n-O\t--strip-debug\n".into()),
        ("good/deep/a.spv", binary.clone()),
        ("good/short.bin", binary[..24].into()),
        ("mixed/a.spv", binary.clone()),
        ("mixed/deep/short.spv", binary[..24].into()),
        ("none/notes.txt", Vec::new()),
        ("a.spvasm", blur.into()),
        ("a.spv", binary),
    ];
    Ok(files.into_iter().map(|(name, bytes)| (name.to_owned(), bytes)).collect())
}

/// What a script could see of a run, by topic.
fn observe(context: &Context<'_>, tools: &Path, line: &str, files: &Files) -> Result<BTreeMap<String, String>> {
    let folder = tempfile::tempdir()?;
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().context("a file has a folder")?).and_then(|()| fs::write(path, bytes))?;
    }
    let (line, input) = line.split_once(" < ").map_or((line, None), |(line, input)| (line, Some(input)));
    let input = input.map_or(Ok(Stdio::null()), |name| File::open(folder.path().join(name)).map(Stdio::from))?;
    let mut words = line.split(' ').map(|word| word.replace('\t', " "));
    let tool = words.next().context("a line names a tool")?;
    let mut command = Command::new(tools.join(format!("spirv-{tool}")));
    let output = command.args(words).current_dir(folder.path()).stdin(input).output()?;

    let mut seen = BTreeMap::from([("the status".to_owned(), output.status.to_string())]);
    // After a failure they leave a part of their output, or print their help.
    if !output.status.success() {
        return Ok(seen);
    }
    let is_prose = ["-h", "--help", "--version"].iter().any(|flag| line.ends_with(flag));
    let shown = if is_prose { output.stdout.is_empty().to_string() } else { essence(context, &tool, &output.stdout)? };
    seen.insert("standard output".to_owned(), shown);
    seen.insert("whether there is a message".to_owned(), (!output.stderr.is_empty()).to_string());
    for path in fs::read_dir(folder.path())?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if let Some(bytes) = fs::read(&path).ok().filter(|bytes| files.get(&name) != Some(bytes)) {
            seen.insert(format!("the file {name}"), essence(context, &tool, &bytes)?);
        }
    }
    Ok(seen)
}

/// The part of a tool's output that has to agree.
fn essence(context: &Context<'_>, tool: &str, bytes: &[u8]) -> Result<String> {
    if !bytes.starts_with(&MAGIC.to_le_bytes()) {
        return Ok(String::from_utf8_lossy(bytes).into_owned());
    }
    let binary = Binary::from_bytes(bytes)?;
    let (version, module) = (binary.header().version, Module::new(&binary));
    if tool == "as" {
        return Ok(format!("{version} {:?}", &binary.words()[3..]));
    }
    let mut interface = Vec::new();
    for (global, id) in module.section(Section::Globals).filter_map(|it| Some((it, it.result_id()?))) {
        let [set, binding, constant] =
            [Decoration::DescriptorSet, Decoration::Binding, Decoration::SpecId].map(|it| module.decoration(id, it));
        interface.extend(set.zip(binding).map(|slot| format!("binding {slot:?}")));
        interface.extend(constant.map(|id| format!("constant {id:?} = {} {:?}", global.code(), &global.words()[3..])));
    }
    interface.sort();
    let is_valid = context.checkers.run(Tool::Val, &[], bytes)?.success;
    let [entries, names] = [Section::EntryPoints, Section::Names].map(|section| module.section(section).count());
    Ok(format!("{version}, valid: {is_valid}, {entries} entry points, named: {}, {interface:?}", names > 0))
}

fn compare(ours: &BTreeMap<String, String>, theirs: &BTreeMap<String, String>) -> Verdict {
    let status = "the status".to_owned();
    match [&status].into_iter().chain(ours.keys()).chain(theirs.keys()).find(|&it| ours.get(it) != theirs.get(it)) {
        Some(topic) => {
            let [ours, theirs] = [ours, theirs].map(|seen| seen.get(topic).map_or("missing", String::as_str));
            Err(miss("differs", format_args!("{topic} is {ours:.80}, and theirs {theirs:.80}")))
        }
        None => Ok(()),
    }
}
