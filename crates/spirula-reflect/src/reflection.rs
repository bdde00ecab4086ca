//! A whole module.

use spirula_binary::Binary;
use spirula_grammar::{Capability, EntryChoice, Version};

use crate::constants::MOST_CHOICES;
use crate::entry_point::{Header, Reflector};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::type_table::TypeTable;
use crate::uses::{Flow, Gatherer};
use crate::{Declaration, EntryPoint, Options, Resource, SpecConstant, Type, resources};

/// The interface of a module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reflection {
    /// The version of SPIR-V.
    pub version: Version,
    /// The entry points, in the module's order.
    pub entry_points: Vec<EntryPoint>,
    /// Every variable that has a binding, by set and binding.
    pub resources: Vec<Resource>,
    /// The specialization constants, by id.
    pub spec_constants: Vec<SpecConstant>,
    /// The types that all the rest refers to, by index.
    pub types: Vec<Type>,
    /// The capabilities that the module declares.
    pub capabilities: Vec<Capability>,
    /// The extensions that it declares.
    pub extensions: Vec<String>,
}

/// Reflects a module.
pub fn reflect(binary: &Binary<'_>, options: &Options) -> Result<Reflection> {
    let mut index = Index::new(binary)?;
    let spec_constants = index.specialize(options)?;
    let headers = choose_entry_points(&index, options)?;
    let found = index.find_resources()?;
    let gatherer = Gatherer::new(Flow::new(&index)?, &found);
    let mut table = TypeTable::new(&index);
    let resources = resources::describe(&index, &mut table, found)?;
    let mut reflector = Reflector { index: &index, table, gatherer, resources };
    let mut entry_points = Vec::with_capacity(headers.len());
    for header in headers {
        entry_points.push(reflector.entry_point(header)?);
    }
    Ok(Reflection {
        version: binary.header().version,
        entry_points,
        resources: reflector.resources,
        spec_constants,
        types: reflector.table.types,
        extensions: index.extensions.iter().map(|name| index.string(name)).collect::<Result<_>>()?,
        capabilities: index.capabilities,
    })
}

/// Lists only the variables that have a binding, by set and binding. It reads no function and lays out no type.
pub fn bindings(binary: &Binary<'_>, options: &Options) -> Result<Vec<Declaration>> {
    let mut index = Index::new(binary)?;
    if !options.specializations.is_empty() {
        index.specialize(options)?;
    }
    Ok(index.find_resources()?.into_iter().map(|found| found.declaration).collect())
}

fn choose_entry_points<'a>(index: &Index<'a>, options: &Options) -> Result<Vec<Header<'a>>> {
    let mut headers: Vec<_> = index.entry_points.iter().copied().map(Header::read).collect::<Result<_>>()?;
    let Some(choice) = &options.entry_point else { return Ok(headers) };
    let wanted = EntryChoice::new(choice, headers.iter().map(|header| &*header.name));
    let is_wanted = |header: &Header<'_>| wanted.matches(&header.name, header.model);
    if !options.allow_missing && !headers.iter().any(is_wanted) {
        let known: Vec<_> = headers.iter().take(MOST_CHOICES).map(|it| format!("{}:{}", it.name, it.stage)).collect();
        let help = if known.is_empty() { "it has none".to_owned() } else { format!("it has {}", known.join(", ")) };
        return Err(Error::usage(format!("the module has no entry point called `{choice}`"), help));
    }
    headers.retain(is_wanted);
    Ok(headers)
}
