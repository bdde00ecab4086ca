//! Reads a table from where it came, in place of a copy that is made only to index it.
//!
//! A variable that only ever holds one constant is initialized once, and shared with others like it. One that holds a
//! copy of read-only memory gives way to that memory.

use rustc_hash::FxHashMap;
use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Flags, Local, Operand};

use super::editor::{Editor, Regions};
use super::facts::Sharing;
use super::memory::{Use, is_guarded_variable, sharing, use_of};

#[derive(Clone, Copy, Default)]
struct Table {
    /// Its initializer, or the value of its one store.
    value: Option<Operand>,
    /// The region of that store.
    region: u32,
    is_refused: bool,
    /// Whether it is read other than after its store and by one chain down to a leaf.
    needs_own_memory: bool,
}

pub(super) fn run(editor: &mut Editor<'_>) {
    if !editor.has(|op| op.code() == Code::Variable) {
        return;
    }
    let mut sources = vec![None; editor.body.local_count()];
    let (mut shared, mut hoisted) = (FxHashMap::default(), Vec::new());
    for (variable, table) in survey(editor) {
        sources[variable.index()] = match table.value.filter(|_| !table.is_refused) {
            Some(value @ Operand::Constant(_)) if !editor.is_undefined(value) => {
                let first =
                    *shared.entry((value, editor.body[variable].ty, editor.body[variable].flags)).or_insert(variable);
                if first == variable {
                    editor.body.set_operands(variable, &[Operand::Literal(StorageClass::Function.0), value]);
                    hoisted.push(variable);
                }
                Some(first.into())
            }
            Some(value) if !table.needs_own_memory => origin(editor, value),
            _ => None,
        };
    }
    if sources.iter().all(Option::is_none) {
        return;
    }
    let source = |operand: Operand| sources[operand.local()?.index()];
    for local in editor.take_order() {
        let (op, first) = (editor.body[local].op, editor.body.operands(local).first().and_then(|&it| source(it)));
        match (op.code(), first) {
            (Code::Variable, _) if sources[local.index()].is_some() => continue,
            (Code::Store, Some(_)) => {
                editor.changed = true;
                continue;
            }
            (_, Some(source)) => {
                editor.body.operands_mut(local)[0] = source;
                let class = editor.storage_class(editor.type_of(source)).filter(|_| op.is_access_chain());
                if let Some((class, pointee)) = class.zip(editor.pointee(editor.body[local].ty)) {
                    editor.body[local].ty = editor.pointer_type(class, pointee);
                }
            }
            _ => {}
        }
        editor.keep(local);
    }
    let start = editor.body.order.iter().take_while(|&&local| editor.body[local].op == spirula_ir::Op::Param).count();
    editor.body.order.splice(start..start, hoisted);
}

/// Each struct or array variable, with what is done to it.
fn survey(editor: &Editor<'_>) -> Vec<(Local, Table)> {
    let (body, mut tables, mut regions) = (&editor.body, Vec::<(Local, Table)>::new(), Regions::new());
    let mut slots = vec![usize::MAX; body.local_count()];
    for &user in &body.order {
        regions.step(body[user].op);
        let (operands, pointee) = (body.operands(user), editor.pointee(body[user].ty));
        if body[user].op.code() == Code::Variable && pointee.is_some_and(|ty| editor.is_aggregate(ty)) {
            slots[user.index()] = tables.len();
            let is_refused =
                is_guarded_variable(editor, user) || !pointee.is_some_and(|ty| editor.facts.is_computable(editor, ty));
            tables.push((user, Table { value: operands.get(1).copied(), is_refused, ..Table::default() }));
        }
        for (index, pointer) in operands.iter().enumerate().filter_map(|(index, it)| Some((index, it.local()?))) {
            let slot = slots[pointer.index()];
            let Some((variable, table)) = tables.get_mut(slot) else { continue };
            let is_whole = pointer == *variable;
            match use_of(editor.view(), user, index) {
                Use::Store if is_whole && table.value.is_none() => {
                    (table.value, table.region) = (Some(operands[1]), regions.current)
                }
                Use::Load => table.needs_own_memory |= is_whole,
                Use::Step => {
                    slots[user.index()] = slot;
                    table.needs_own_memory |= !is_whole
                        || table.value.is_none()
                        || !regions.is_open(table.region)
                        || pointee.is_none_or(|ty| editor.is_aggregate(ty));
                }
                _ => table.is_refused = true,
            }
        }
    }
    tables
}

/// The pointer to read-only memory that holds the same leaves as a value, whatever its layout.
fn origin(editor: &Editor<'_>, mut value: Operand) -> Option<Operand> {
    let view = editor.view();
    if let Some(parts) = view.made_by(value, Code::CompositeConstruct) {
        let whole = *view.made_by(*parts.first()?, Code::CompositeExtract)?.first()?;
        let is_in_place =
            |(&part, index)| view.made_by(part, Code::CompositeExtract) == Some(&[whole, Operand::Literal(index)]);
        let is_array = |value| editor.as_struct(editor.type_of(value)).is_none();
        let has_same_shape =
            editor.part_count(editor.type_of(whole)) == Some(parts.len() as u32) && is_array(whole) == is_array(value);
        value = (has_same_shape && parts.iter().zip(0..).all(is_in_place)).then_some(whole)?;
    }
    value = view.made_by(value, Code::CopyLogical).map_or(value, |operands| operands[0]);
    let (load, &[pointer]) = value.local().zip(view.made_by(value, Code::Load))? else { return None };
    let is_marked = |local: Local| view.body[local].flags.contains(Flags::NON_UNIFORM);
    // An index into a whole resource could select a descriptor.
    let is_inside = pointer.local().is_some_and(|chain| !is_marked(chain) && view.body.operands(chain).len() > 1)
        || editor.storage_class(editor.type_of(pointer)) == Some(StorageClass::Input);
    let is_typed = editor.pointee(editor.type_of(pointer)).is_some();
    (is_inside && is_typed && !is_marked(load) && sharing(editor, load) == Some(Sharing::ReadOnly)).then_some(pointer)
}
