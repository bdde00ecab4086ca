//! Keeps one entry point.

use smallvec::{SmallVec, smallvec};
use spirula_grammar::{Decoration, EntryChoice};
use spirula_ir::{Body, EntryPoint, Error, Module};

/// Keeps the entry point with this name, or the only one, and empties the functions that it does not reach.
///
/// Where entry points of several stages share a name, `name:stage` picks one, as in `main:fragment`.
pub fn select_entry_point(module: &mut Module, name: Option<&str>) -> Result<(), Error> {
    let (chosen, is_alone) = (position(module, name)?, module.entry_points.len() == 1);
    let mut chosen = module.entry_points.swap_remove(chosen);
    if is_alone {
        adopt_resources(module, &mut chosen);
    }
    module.entry_points.clear();
    module.entry_points.push(chosen);
    empty_unreached_functions(module)
}

/// Leaves only the parameters of the functions that no entry point reaches.
pub fn empty_unreached_functions(module: &mut Module) -> Result<(), Error> {
    if module.functions.len() == 1 {
        return Ok(());
    }
    let mut reached = vec![false; module.functions.len()];
    module
        .call_order(module.entry_points.iter().map(|entry| entry.function))?
        .into_iter()
        .for_each(|function| reached[function.index()] = true);
    for (_, function) in module.functions.iter_mut().filter(|(key, _)| !reached[key.index()]) {
        function.body = parameters_only(&function.body, function.parameters.len());
    }
    Ok(())
}

/// The entry point that [`select_entry_point`] keeps.
pub fn find_entry_point<'m>(module: &'m Module, name: Option<&str>) -> Result<&'m EntryPoint, Error> {
    Ok(&module.entry_points[position(module, name)?])
}

fn position(module: &Module, name: Option<&str>) -> Result<usize, Error> {
    let name_of = |entry: &EntryPoint| module.string(entry.name);
    let choice = name.map(|name| EntryChoice::new(name, module.entry_points.iter().map(name_of)));
    let entries = &module.entry_points;
    let matches = |&index: &usize| choice.is_none_or(|it| it.matches(name_of(&entries[index]), entries[index].stage));
    let chosen: SmallVec<[_; 2]> = (0..entries.len()).filter(matches).collect();
    let [chosen] = chosen[..] else { return Err(no_single_match(module, name, chosen.len())) };
    Ok(chosen)
}

/// Resources that nothing uses can only be meant for the module's one shader, so they stay part of its interface.
fn adopt_resources(module: &Module, entry: &mut EntryPoint) {
    let mut listed: SmallVec<[_; 64]> = smallvec![false; module.globals.len()];
    entry.interface.iter().for_each(|global| listed[global.index()] = true);
    let resources =
        module.globals.iter().filter(|(_, data)| module.has_decoration(data.decorations, Decoration::Binding));
    entry.interface.extend(resources.map(|(global, _)| global).filter(|global| !listed[global.index()]));
}

fn parameters_only(body: &Body, count: usize) -> Body {
    let mut empty = Body::default();
    for &parameter in &body.order[..count] {
        empty.append(body[parameter].op, body[parameter].ty, &[], *body.notes(parameter));
    }
    empty
}

fn no_single_match(module: &Module, name: Option<&str>, matches: usize) -> Error {
    if module.entry_points.is_empty() {
        return Error::unsupported("the module is a library: it has no entry point")
            .with_help("link it into a shader first");
    }
    let describe = |entry: &EntryPoint| {
        format!("{}:{}", module.string(entry.name).escape_debug(), entry.stage.stage_name().unwrap_or("?"))
    };
    let choices: Vec<_> = module.entry_points.iter().take(32).map(describe).collect();
    let message = match name {
        Some(name) if matches == 0 => format!("no entry point is called `{}`", name.escape_debug()),
        Some(name) => format!("{matches} entry points are called `{}`", name.escape_debug()),
        None => format!("the module has {matches} entry points"),
    };
    Error::usage(message).with_help(format!("choose one by its name, or as name:stage: {}", choices.join(", ")))
}
