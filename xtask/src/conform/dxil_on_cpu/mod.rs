//! Runs a compute shader's DXIL on the processor, by LLVM's `lli`: a second opinion that needs neither dxil-spirv nor
//! lavapipe.
//!
//! DXC's disassembly is LLVM's text still. It gets a body for each `dx.op` that it calls, the job's buffers, and a
//! `main` that runs the threads one after another and prints the buffers.

mod operations;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Display, Write};

use anyhow::Context;
use serde_bytes::ByteBuf;

use super::checkers::Checkers;
use super::suite::{Fault, Verdict, miss};
use super::worker::dxil_spirv::Register;
use super::worker::job::{Job, Results, Shape, Work};

/// The calls and the data are written out, so both must be few.
const MOST_THREADS: u32 = 64;
const LARGEST_BUFFER: usize = 1 << 16;

fn unsupported(what: impl Display) -> Fault {
    miss("cannot run on the CPU", what)
}

/// What a dispatch on plain buffers does. `places` gives each register's set and binding, or none for push constants.
pub(crate) fn run(
    checkers: &Checkers,
    disassembly: &str,
    places: &[(Register, Option<[u32; 2]>)],
    job: &Job,
) -> Verdict<Results> {
    let Work::Dispatch { groups } = job.work else { return Err(unsupported("a stage other than compute")) };
    let size = |it: &super::worker::job::Resource| match it.shape {
        Shape::Buffer { size } if size <= LARGEST_BUFFER && it.links.is_empty() => Ok(size),
        _ => Err(unsupported("a resource other than a small buffer")),
    };
    let sizes = job.resources.iter().map(size).collect::<Verdict<Vec<_>>>()?;
    let shader = Shader::read(disassembly)?;
    let before = |round: usize, resource: usize| -> Vec<u8> {
        job.rounds[round][resource].iter().copied().cycle().take(sizes[resource]).collect()
    };

    let (mut text, mut main) = (shader.text.clone(), String::new());
    for round in 0..job.rounds.len() {
        for (resource, size) in sizes.iter().enumerate() {
            let bytes: String = before(round, resource).iter().map(|byte| format!("\\{byte:02X}")).collect();
            _ = writeln!(text, "@buffer.{round}.{resource} = global [{size} x i8] c\"{bytes}\", align 16");
        }
        for &(slot, register) in &shader.slots {
            let resource =
                resource_at(register, places, job).ok_or_else(|| unsupported("a register that is not bound"))?;
            _ = writeln!(main, "call void @bind(i32 {slot}, ptr @buffer.{round}.{resource}, i32 {})", sizes[resource]);
        }
        main += &shader.dispatch(groups);
        for (resource, size) in sizes.iter().enumerate() {
            _ = writeln!(main, "call i64 @write(i32 1, ptr @buffer.{round}.{resource}, i64 {size})");
        }
    }
    _ = writeln!(text, "define i32 @main() {{\n{main}ret i32 0\n}}");

    let output = checkers.run_llvm(&text)?.map_err(unsupported)?;
    let mut rest = &output[..];
    let mut changes = |round: usize, resource: usize| {
        let after = rest.split_off(..sizes[resource]).context("lli prints too little")?;
        anyhow::Ok((job.resources[resource].observed && after != before(round, resource)).then(|| ByteBuf::from(after)))
    };
    let round = |round| (0..sizes.len()).map(|resource| changes(round, resource)).collect::<Result<_, _>>().map(Some);
    Ok((0..job.rounds.len()).map(round).collect::<Result<_, _>>()?)
}

fn resource_at(register: Register, places: &[(Register, Option<[u32; 2]>)], job: &Job) -> Option<usize> {
    let Some(place) = places.iter().find(|it| it.0 == register)?.1 else { return job.push_constants };
    job.bindings.iter().find(|it| [it.set, it.binding] == place && it.count == 1)?.resources.first().copied()
}

#[derive(Default)]
struct Shader {
    /// Its code, with all that this calls.
    text: String,
    /// The number of each resource among the handles, and its register.
    slots: Vec<(u32, Register)>,
    threads: [u32; 3],
}

impl Shader {
    fn read(disassembly: &str) -> Verdict<Self> {
        let mut shader = Self { text: operations::PRELUDE.to_owned(), ..Self::default() };
        let (mut declarations, mut calls, mut resets) =
            (BTreeMap::new(), BTreeSet::new(), [String::new(), String::new()]);
        for line in disassembly.trim_end_matches('\0').lines() {
            if let Some(comment) = line.strip_prefix(';') {
                shader.slots.extend(slot(comment));
                shader.threads = threads(comment).unwrap_or(shader.threads);
            } else if line.starts_with('@') && !line.contains(" constant ") {
                let variable = Variable::read(line).ok_or_else(|| unsupported(line))?;
                _ = writeln!(shader.text, "{} = {}global {}", variable.name, variable.space, variable.value);
                let Variable { name, space, value } = variable;
                _ = writeln!(resets[usize::from(space.is_empty())], "store {value}, ptr {space}{name}");
            } else if let Some((start, rest)) = line.split_once("@dx.op.") {
                let (name, arguments) = rest.split_once("(i32").ok_or_else(|| unsupported(line))?;
                if let Some(result) = start.strip_prefix("declare ") {
                    declarations.insert(name, (result, arguments.split(')').next().unwrap_or_default()));
                    continue;
                }
                let opcode = arguments.split([',', ')']).next().and_then(|it| it.trim().parse::<u32>().ok());
                let opcode = opcode.ok_or_else(|| unsupported(line))?;
                calls.insert((name, opcode));
                _ = writeln!(shader.text, "{start}@{name}.{opcode}(i32{}", without_metadata(arguments));
            } else if !line.starts_with('!') && !line.starts_with("target ") {
                _ = writeln!(shader.text, "{}", without_metadata(line).replace("void @main(", "void @shader("));
            }
        }
        let count = shader.threads.iter().product::<u32>();
        for (name, opcode) in calls {
            let is_possible = (1..=if opcode == operations::BARRIER { 1 } else { MOST_THREADS }).contains(&count);
            let declaration = declarations.get(name).filter(|_| is_possible);
            let definition =
                declaration.and_then(|(result, parameters)| operations::define(name, opcode, result, parameters));
            shader.text +=
                &definition.ok_or_else(|| unsupported(format_args!("dx.op.{name} {opcode} in {count} threads")))?;
        }
        for (name, stores) in ["group", "thread"].into_iter().zip(resets) {
            _ = writeln!(shader.text, "define void @start.{name}() {{\n{stores}ret void\n}}");
        }
        Ok(shader)
    }

    fn dispatch(&self, groups: [u32; 3]) -> String {
        let each = |[width, height, depth]: [u32; 3]| {
            (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
        };
        let mut calls = String::new();
        for group in each(groups) {
            calls += "call void @start.group()\n";
            for (index, thread) in (0..).zip(each(self.threads)) {
                let global = [0, 1, 2].map(|axis| group[axis] * self.threads[axis] + thread[axis]);
                let ids: Vec<_> =
                    [global, group, thread].concat().into_iter().chain([index]).map(|id| format!("i32 {id}")).collect();
                _ = writeln!(calls, "store [10 x i32] [{}], ptr @ids", ids.join(", "));
                calls += "call void @start.thread()\ncall void @shader()\n";
            }
        }
        calls
    }
}

/// A static or group-shared variable, which each thread or group finds as it is declared, or else as zeros.
/// Direct3D does not initialize group-shared memory, so a shader that counts on that is not read.
struct Variable<'a> {
    name: &'a str,
    space: &'a str,
    /// With its type.
    value: String,
}

impl<'a> Variable<'a> {
    fn read(line: &'a str) -> Option<Self> {
        const SHARED: &str = "addrspace(3) ";
        let (name, rest) = line.split_once(" = ")?;
        let (kind, rest) = rest.split_once("global ")?;
        let value = rest.split(", align").next()?;
        let value = match value.strip_suffix(" undef").or(kind.contains("external").then_some(value)) {
            Some(ty) => format!("{ty} zeroinitializer"),
            None if kind.contains(SHARED) => return None,
            None => value.to_owned(),
        };
        Some(Self { name, space: if kind.contains(SHARED) { SHARED } else { "" }, value })
    }
}

fn without_metadata(line: &str) -> &str {
    line.split(", !").next().unwrap_or(line)
}

fn threads(comment: &str) -> Option<[u32; 3]> {
    let counts = comment.trim().strip_prefix("NumThreads=(")?.strip_suffix(')')?;
    counts.split(',').map(|it| it.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// From a row of the table of bindings, which ends as in `CB0 cb1,space999 1`.
fn slot(comment: &str) -> Option<(u32, Register)> {
    let [.., "cbuffer" | "texture" | "UAV", _, _, id, register, "1"] =
        comment.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let (register, space) = register.split_once(",space").unwrap_or((register, "0"));
    let classes = [("T", "t", 't'), ("U", "u", 'u'), ("CB", "cb", 'b')];
    (0..).zip(classes).find_map(|(class, (upper, lower, letter))| {
        let id = id.strip_prefix(upper)?.parse::<u32>().ok().filter(|&id| id < operations::SLOTS_PER_CLASS)?;
        let register = (letter, space.parse().ok()?, register.strip_prefix(lower)?.parse().ok()?);
        Some((class * operations::SLOTS_PER_CLASS + id, register))
    })
}
