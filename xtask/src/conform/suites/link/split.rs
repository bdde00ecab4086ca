//! Takes a real shader apart into a shader that imports all other functions, and a library that exports them.
//!
//! Both halves declare every type, constant and resource, and hold all debug information, so linking them again has to
//! unify all of it. The shader's interface lacks what only the library uses.

use std::collections::BTreeSet;

use anyhow::Result;
use spirula::binary::{Binary, Definitions, LiteralString, RawInstruction, Section, Writer};
use spirula::grammar::{Code, Decoration, LinkageType, StorageClass};

use crate::conform::suites::words::bytes_of;

pub(super) fn halves(module: &[u8]) -> Result<[Vec<u8>; 2]> {
    let module = with_stubs(&Binary::from_bytes(module)?)?;
    let binary = Binary::from_words(&module)?;
    let with_code = |code| binary.instructions().filter(move |it| it.code() == code);
    let entries: BTreeSet<u32> = with_code(Code::EntryPoint).map(|it| it.words()[2]).collect();
    let functions: BTreeSet<u32> = with_code(Code::Function).map(|it| it.words()[2]).collect();
    // Nothing outside the module stands for these, so only a symbol can share them.
    let is_private = |variable: &RawInstruction<'_>| {
        use StorageClass as S;
        let class = S(variable.words()[3]);
        matches!(class, S::Private | S::Workgroup | S::RayPayloadKHR | S::CallableDataKHR | S::HitObjectAttributeNV)
    };
    let variables = with_code(Code::Variable).filter(is_private).map(|it| it.words()[2]);
    let symbols: BTreeSet<u32> = functions.difference(&entries).copied().chain(variables).collect();

    let definitions = Definitions::new(&binary);
    let (mut function, mut moved, mut stays) = (None, BTreeSet::new(), BTreeSet::new());
    for instruction in binary.instructions() {
        if instruction.code() == Code::Function {
            function = instruction.result_id();
        }
        if let Some(function) = function {
            let used = if entries.contains(&function) { &mut stays } else { &mut moved };
            instruction.for_each_id(&definitions, |_, id| _ = used.insert(id))?;
        }
    }
    let unlisted = &moved - &stays;
    let half = |linkage| half(&binary, &symbols, &unlisted, linkage);
    Ok([half(LinkageType::Import)?, half(LinkageType::Export)?])
}

/// Where the entry points are the only functions, gives each a new one that just calls it.
fn with_stubs(binary: &Binary<'_>) -> Result<Vec<u32>> {
    let with_code = |code| binary.instructions().filter(move |it| it.code() == code);
    let entries: BTreeSet<u32> = with_code(Code::EntryPoint).map(|it| it.words()[2]).collect();
    if with_code(Code::Function).count() > entries.len() {
        return Ok(binary.words().to_vec());
    }
    let bound = binary.header().bound;
    let stub = |function: u32| bound + 3 * entries.range(..function).count() as u32;
    let mut writer = Writer::new(binary.header());
    for instruction in binary.instructions() {
        let mut operands = instruction.operand_words().to_vec();
        match instruction.code() {
            Code::EntryPoint => operands[1] = stub(operands[1]),
            Code::ExecutionMode | Code::ExecutionModeId => operands[0] = stub(operands[0]),
            _ => {}
        }
        writer.instruction(instruction.code(), operands)?;
    }
    for function in with_code(Code::Function) {
        let (void, id, signature) = (function.words()[1], function.words()[2], function.words()[4]);
        writer.instruction(Code::Function, [void, stub(id), 0, signature])?;
        writer.instruction(Code::Label, [stub(id) + 1])?;
        writer.instruction(Code::FunctionCall, [void, stub(id) + 2, id])?;
        writer.instruction(Code::Return, [])?;
        writer.instruction(Code::FunctionEnd, [])?;
    }
    writer.set_bound(stub(u32::MAX));
    Ok(writer.finish())
}

fn half(
    binary: &Binary<'_>,
    symbols: &BTreeSet<u32>,
    unlisted: &BTreeSet<u32>,
    linkage: LinkageType,
) -> Result<Vec<u8>> {
    let is_shader = linkage == LinkageType::Import;
    let mut writer = Writer::new(binary.header());
    let (mut undecorated, mut in_import) = (Some(symbols), false);
    for instruction in binary.instructions() {
        let (code, operands) = (instruction.code(), instruction.operand_words());
        for &id in undecorated.take_if(|_| Section::of(code) >= Some(Section::Annotations)).into_iter().flatten() {
            let mut operands = vec![id, Decoration::LinkageAttributes.0];
            LiteralString::encode(format!("symbol{id}").as_bytes(), &mut operands);
            writer.instruction(Code::Decorate, operands.into_iter().chain([linkage.0]))?;
        }
        let is_import = is_shader && instruction.result_id().is_some_and(|id| symbols.contains(&id));
        match code {
            Code::EntryPoint | Code::ExecutionMode | Code::ExecutionModeId if !is_shader => {}
            Code::EntryPoint => {
                let listed = LiteralString::split(&operands[2..]).map_or(0, |split| split.1.len());
                let (head, interface) = operands.split_at(operands.len() - listed);
                let interface = interface.iter().filter(|id| !unlisted.contains(id));
                writer.instruction(code, head.iter().chain(interface).copied())?;
            }
            Code::Variable if is_import => writer.instruction(code, operands[..3].iter().copied())?,
            Code::Function | Code::FunctionEnd => {
                in_import = is_import;
                writer.copy(instruction);
            }
            _ if in_import && code != Code::FunctionParameter => {}
            _ => writer.copy(instruction),
        }
    }
    Ok(bytes_of(&writer.finish()))
}
