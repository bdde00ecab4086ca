//! The variables through which an entry point meets the outside, when some come from a library.

use rustc_hash::FxHashMap;
use spirula_binary::LiteralString;
use spirula_grammar::{BuiltIn, Code, Decoration, ExecutionModel, StorageClass, Version};

use crate::error::Result;
use crate::program::{Id, Item, Part, Program, Span};
use crate::prune::Kept;
use crate::symbols::Symbols;
use crate::unify::{Candidates, Unifier};

/// From this version on an interface lists every global variable that is used, and not only inputs and outputs.
const LISTS_ALL: Version = Version::new(1, 4);

/// An `OpEntryPoint`, or its conditional form.
pub(crate) struct EntryPoint<'p> {
    pub model: ExecutionModel,
    pub function: Id,
    name: LiteralString<'p>,
    /// All that stands before the interface.
    pub head: Span<'p>,
    interface: Span<'p>,
}

impl<'p> EntryPoint<'p> {
    pub(crate) fn of(program: &'p Program<'_>, item: &Item) -> Self {
        let whole = program.instruction(item.start);
        let model = 1 + usize::from(whole.code() == Code::ConditionalEntryPointINTEL);
        let name = whole.string(model + 2);
        let length = model + 2 + name.words().len();
        let head = program.span(item.start, item.start + length as u32);
        let function = whole.id(model + 1);
        Self { model: ExecutionModel(whole.word(model)), function, name, head, interface: whole.from(length) }
    }
}

/// What a variable stands for outside the module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    BuiltIn(BuiltIn),
    /// With its component, index and whether it is per patch.
    Location(u32, u32, u32, bool),
    Binding(u32, u32),
    /// A storage class of which an entry point can have one variable.
    Whole,
    /// A block whose members have the locations or built-ins.
    Members,
}

fn slot(program: &Program<'_>, id: Id) -> Option<(StorageClass, Slot)> {
    let class = StorageClass(Some(program.definition(id)).filter(|it| it.is_variable())?.word(3));
    let get = |kind| program.decoration(id, kind);
    let slot = match class {
        _ if let Some(built_in) = get(Decoration::BuiltIn) => Slot::BuiltIn(BuiltIn(built_in)),
        _ if let Some(binding) = get(Decoration::Binding) => {
            Slot::Binding(get(Decoration::DescriptorSet).unwrap_or(0), binding)
        }
        StorageClass::Input | StorageClass::Output => get(Decoration::Location).map_or(Slot::Members, |location| {
            let [component, index] = [Decoration::Component, Decoration::Index].map(|kind| get(kind).unwrap_or(0));
            Slot::Location(location, component, index, get(Decoration::Patch).is_some())
        }),
        StorageClass::PushConstant
        | StorageClass::ShaderRecordBufferKHR
        | StorageClass::HitAttributeKHR
        | StorageClass::IncomingRayPayloadKHR
        | StorageClass::IncomingCallableDataKHR
        | StorageClass::TaskPayloadWorkgroupEXT => Slot::Whole,
        _ => return None,
    };
    Some((class, slot))
}

/// Joins each variable of a library with those of other inputs that have the same slot, type and decorations.
///
/// Shaders that only stand side by side keep their own, and so their names.
pub(crate) fn share_variables(unifier: &mut Unifier<'_>, symbols: &Symbols) -> Result {
    let (program, mut candidates) = (unifier.program, Candidates::new());
    if !symbols.is_library.contains(&true) {
        return Ok(());
    }
    for is_library in [true, false] {
        for item in program.part(Part::Globals).filter(|item| symbols.is_library[item.unit as usize] == is_library) {
            if let Some(slot) = slot(program, item.id)
                && program.decoration(item.id, Decoration::LinkageAttributes).is_none()
            {
                candidates.offer(unifier, slot, item.id, is_library)?;
            }
        }
    }
    Ok(())
}

/// The interface of each entry point, with the variables that it now reaches.
pub(crate) fn complete(kept: &Kept<'_>, symbols: &Symbols, version: Version) -> Result<Vec<Vec<Id>>> {
    let program = kept.program;
    check_names(program)?;
    let any_bound = symbols.is_library.contains(&true);
    let mut walker = Walker { kept, uses: FxHashMap::default(), visited_by: vec![0; program.items.len()] };
    let mut interfaces = Vec::new();
    for item in program.part(Part::EntryPoints) {
        let entry = EntryPoint::of(program, item);
        let mut interface: Vec<Id> = entry.interface.ids().map(|id| kept.leader(id)).collect();
        interface.retain(|&id| walker.visit(item.id, id));
        if any_bound || (program.units[item.unit as usize].version < LISTS_ALL && version >= LISTS_ALL) {
            let added = walker.variables(item.id, kept.leader(entry.function), &interface)?;
            check_slots(program, &entry, interface.iter().chain(&added).copied())?;
            let is_listed = |&id: &Id| {
                let class = StorageClass(program.definition(id).word(3));
                version >= LISTS_ALL || matches!(class, StorageClass::Input | StorageClass::Output)
            };
            interface.extend(added.into_iter().filter(is_listed));
        }
        if entry.head.words.len() + interface.len() > 0xffff {
            let message = format!("an entry point of {} uses more variables than it can list", program.file(item.id));
            return Err(program.error(item.id, message, "gather variables into arrays or structs"));
        }
        interfaces.push(interface);
    }
    Ok(interfaces)
}

fn check_names(program: &Program<'_>) -> Result {
    let mut seen = FxHashMap::default();
    for item in program.part(Part::EntryPoints).filter(|item| program.body(item).code() == Code::EntryPoint) {
        let EntryPoint { model, name, .. } = EntryPoint::of(program, item);
        if let Some(first) = seen.insert((model, name.bytes()), item.id) {
            let (a, b) = (program.file(first), program.file(item.id));
            let message = format!("the {model} entry point `{name}` is in both {a} and {b}");
            return Err(program.error(item.id, message, "give one of them another name"));
        }
    }
    Ok(())
}

/// Refuses two variables for one slot that could not be joined. Only a binding may have several.
fn check_slots(program: &Program<'_>, entry: &EntryPoint<'_>, variables: impl Iterator<Item = Id>) -> Result {
    let mut seen = FxHashMap::default();
    for id in variables {
        program.spend(program.notes(id).len())?;
        let Some((class, slot)) = slot(program, id) else { continue };
        let first = *seen.entry((class, slot)).or_insert(id);
        if program.owner(first).unit == program.owner(id).unit || entry.model == ExecutionModel::Kernel {
            continue;
        }
        let what = match slot {
            Slot::BuiltIn(built_in) => format!("the built-in {built_in}"),
            Slot::Location(location, ..) => format!("{class} location {location}"),
            Slot::Whole => format!("the {class} variable"),
            Slot::Binding(..) | Slot::Members => continue,
        };
        let (name, a, b) = (entry.name, program.file(first), program.file(id));
        let message = format!("{a} and {b} declare {what} differently, and the entry point `{name}` uses both");
        return Err(program.error(id, message, "give it the same type and decorations in both"));
    }
    Ok(())
}

/// Walks from an entry point to the variables that it uses.
struct Walker<'k> {
    kept: &'k Kept<'k>,
    /// For each item that was visited, the others that it names and that can lead to a variable.
    uses: FxHashMap<Id, Vec<Id>>,
    /// For each item, the last entry point that came by.
    visited_by: Vec<Id>,
}

impl Walker<'_> {
    /// Whether this is the entry point's first visit.
    fn visit(&mut self, entry: Id, id: Id) -> bool {
        let item = self.kept.program.definitions[id as usize].item;
        std::mem::replace(&mut self.visited_by[item as usize], entry) != entry
    }

    /// The variables that it reaches beyond those that are `listed`, which count as visited.
    fn variables(&mut self, entry: Id, function: Id, listed: &[Id]) -> Result<Vec<Id>> {
        let (kept, program) = (self.kept, self.kept.program);
        let (mut found, mut pending) = (Vec::new(), [listed, &[function]].concat());
        while let Some(id) = pending.pop() {
            let uses = self.uses.remove(&id).unwrap_or_else(|| uses_of(kept, id));
            program.spend(uses.len())?;
            for &used in uses.iter().filter(|&&used| self.visit(entry, used)) {
                pending.push(used);
                found.extend(program.definition(used).is_variable().then_some(used));
            }
            self.uses.insert(id, uses);
        }
        Ok(found)
    }
}

fn uses_of(kept: &Kept<'_>, id: Id) -> Vec<Id> {
    let program = kept.program;
    let leads_on = |&id: &Id| {
        let code = program.definition(id).code();
        program.is_object(id)
            || matches!(code, Code::SpecConstantOp | Code::SpecConstantComposite | Code::ConstantComposite)
    };
    let ids = program.item(id).map(|item| program.body(item)).unwrap_or_default().ids();
    let mut uses: Vec<Id> =
        ids.filter(|&id| program.item(id).is_some()).map(|id| kept.leader(id)).filter(leads_on).collect();
    uses.sort_unstable();
    uses.dedup();
    uses
}
