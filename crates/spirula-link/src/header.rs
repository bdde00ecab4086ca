//! What all the inputs must agree on: the version and the memory model.

use spirula_grammar::{AddressingModel, Code, MemoryModel, Version};

use crate::Options;
use crate::error::{Error, Result};
use crate::program::{INVALID, Item, Part, Program};

pub(crate) struct Header {
    pub version: Version,
    /// `Logical` if any input is. The result is then raised to physical storage buffers if it keeps one.
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
}

pub(crate) fn agree(program: &Program<'_>, options: &Options) -> Result<Header> {
    let versions = program.units.iter().map(|unit| (unit.version, unit.name));
    let Some(((low, older), (version, newer))) = versions.clone().min().zip(versions.max()) else {
        return Err(Error::usage("there is nothing to link".into(), "name at least one module"));
    };
    if low != version && !options.use_highest_version {
        let message = format!("{older} is SPIR-V {low}, but {newer} is {version}");
        return Err(Error::new(None, message, "compile them for one version, or add --use-highest-version"));
    }

    let with_code = |code| program.part(Part::MemoryModel).filter(move |item| program.body(item).code() == code);
    let mut models = with_code(Code::MemoryModel).peekable();
    let mut chosen: Vec<&Item> = Vec::new();
    for (index, unit) in program.units.iter().enumerate() {
        chosen.extend(std::iter::from_fn(|| models.next_if(|item| item.unit as usize == index)));
        if chosen.len() != index + 1 {
            return Err(Error::new(None, format!("{}: it must have one OpMemoryModel", unit.name), INVALID));
        }
    }
    let addressing = |item: &Item| AddressingModel(program.body(item).word(1));
    let memory_model = |item: &Item| MemoryModel(program.body(item).word(2));
    same(program, "memory model", chosen.iter().copied(), memory_model)?;
    let is_logical = |model| matches!(model, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64);
    if !chosen.iter().all(|item| is_logical(addressing(item))) {
        same(program, "addressing model", chosen.iter().copied(), addressing)?;
    }
    let handles = with_code(Code::SamplerImageAddressingModeNV);
    same(program, "width of image handles", handles, |item| program.body(item).word(1))?;

    let lowest = chosen.iter().map(|item| addressing(item).0).min().unwrap_or(0);
    Ok(Header { version, addressing: AddressingModel(lowest), memory_model: memory_model(chosen[0]) })
}

fn same<'i, T: PartialEq + std::fmt::Display>(
    program: &Program<'_>,
    what: &str,
    mut items: impl Iterator<Item = &'i Item>,
    value: impl Fn(&Item) -> T,
) -> Result {
    let Some(first) = items.next() else { return Ok(()) };
    let Some(other) = items.find(|item| value(item) != value(first)) else { return Ok(()) };
    let (a, b) = (program.file(first.id), program.file(other.id));
    let message = format!("the {what} is {} in {a}, but {} in {b}", value(first), value(other));
    Err(program.error(other.id, message, "compile them with the same options"))
}
