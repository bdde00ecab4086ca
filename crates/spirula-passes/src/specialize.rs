//! Fixes the value of a specialization constant.

use spirula_binary::ScalarType;
use spirula_grammar::{BuiltIn, Code, Decoration, ExecutionMode};
use spirula_ir::{Constant, ConstantData, ConstantKind, Error, Module, Operand, Type, TypeKind};

use crate::strip::without;

/// Sets the constant whose id or name is `key` to `value`, and takes its id away so that no pipeline can change it.
pub fn specialize(module: &mut Module, key: &str, value: &str) -> Result<(), Error> {
    let id_of = |data: &ConstantData| module.decoration_number(data.decorations, Decoration::SpecId);
    let named =
        || module.constants.values().filter(|data| !key.is_empty() && module.string(data.name) == key).find_map(id_of);
    let id = key.parse().ok().or_else(named);
    let is_chosen =
        |data: &ConstantData| matches!(data.kind, ConstantKind::Specializable(_)) && id.is_some() && id_of(data) == id;
    let chosen: Vec<_> =
        module.constants.iter().filter(|(_, data)| is_chosen(data)).map(|(constant, _)| constant).collect();
    if chosen.is_empty() {
        return Err(unknown(module, key));
    }
    for constant in chosen {
        let data = module.constants[constant];
        let bits = parse(module, data.ty, value).ok_or_else(|| {
            let (value, key) = (value.escape_debug(), key.escape_debug());
            Error::usage(format!(
                "`{value}` is not a value of type {}, which constant `{key}` has",
                module.type_name(data.ty)
            ))
        })?;
        let decorations = without(module, data.decorations, &[Decoration::SpecId]);
        module.constants[constant] = ConstantData { kind: ConstantKind::Specializable(bits), decorations, ..data };
    }
    Ok(())
}

/// Fixes every specialization constant at its default.
pub fn freeze(module: &mut Module) {
    for constant in module.constants.keys() {
        let decorations = without(module, module.constants[constant].decorations, &[Decoration::SpecId]);
        module.constants[constant].decorations = decorations;
    }
}

/// As [`freeze`], and then evaluates the expressions over them, for a target that has no specialization.
pub fn fix_constants(module: &mut Module) {
    if module.constants.values().any(|it| it.specialized) {
        freeze(module);
        crate::optimize::constants::run_on_all(module);
    }
}

/// Fixes only what a target cannot leave to the pipeline: the lengths of arrays, the expressions that `is_kept` rejects,
/// and those that size the workgroup. Returns the ids of the constants that those depend on, in order.
pub fn fix_needed_constants(module: &mut Module, is_kept: impl Fn(Code) -> bool) -> Vec<u32> {
    if !module.constants.values().any(|it| it.specialized) {
        return Vec::new();
    }
    let is_expression = |it: &Constant| matches!(module.constants[*it].kind, ConstantKind::Operation(..));
    let modes = module.entry_points.iter().filter_map(|it| module.mode(it.function, ExecutionMode::LocalSizeId));
    let mut pending: Vec<_> = modes.flatten().filter_map(|it| it.constant()).filter(is_expression).collect();
    for (constant, data) in module.constants.iter().filter(|it| it.1.specialized) {
        let parts = module.list(data.kind.operands()).iter().filter_map(|it| it.constant());
        match data.kind {
            ConstantKind::Operation(code, _) if !is_kept(code) => pending.push(constant),
            _ if module.built_in(data.decorations) == Some(BuiltIn::WorkgroupSize) => {
                pending.extend(parts.filter(is_expression))
            }
            _ => {}
        }
    }
    let length = |ty| if let TypeKind::Array { length, .. } = module.kind(ty) { length } else { None };
    pending.extend(module.all_types().filter_map(length));
    let (mut is_seen, mut ids) = (vec![false; module.constants.len()], Vec::new());
    while let Some(constant) = pending.pop() {
        let data = &module.constants[constant];
        if data.specialized && !std::mem::replace(&mut is_seen[constant.index()], true) {
            ids.extend(module.decoration_number(data.decorations, Decoration::SpecId));
            pending.extend(module.list(data.kind.operands()).iter().copied().filter_map(Operand::constant));
        }
    }
    fix_ids(module, ids)
}

/// Fixes the constants with these ids, evaluates what then can be, and returns the ids in order.
pub(crate) fn fix_ids(module: &mut Module, mut ids: Vec<u32>) -> Vec<u32> {
    ids.sort_unstable();
    ids.dedup();
    for constant in module.constants.keys() {
        let decorations = module.constants[constant].decorations;
        if module.decoration_number(decorations, Decoration::SpecId).is_some_and(|id| ids.binary_search(&id).is_ok()) {
            module.constants[constant].decorations = without(module, decorations, &[Decoration::SpecId]);
        }
    }
    crate::optimize::constants::run_on_all(module);
    ids
}

fn parse(module: &Module, ty: Type, text: &str) -> Option<u64> {
    let ty = match module.kind(ty) {
        TypeKind::Bool => ScalarType::Bool,
        TypeKind::Int { bits, signed: true } => ScalarType::Signed(bits.into()),
        TypeKind::Int { bits, signed: false } => ScalarType::Unsigned(bits.into()),
        TypeKind::Float { bits, encoding: None } => ScalarType::Float(bits.into()),
        TypeKind::Float { bits, encoding: Some(_) } => ScalarType::Bits(bits.into()),
        _ => return None,
    };
    Some(ty.parse(text)?.bits())
}

fn unknown(module: &Module, key: &str) -> Error {
    let describe = |data: &ConstantData| {
        let id = module.decoration_number(data.decorations, Decoration::SpecId)?;
        Some(match module.string(data.name) {
            "" => id.to_string(),
            name => format!("{id} ({})", name.escape_debug()),
        })
    };
    let known: Vec<_> = module.constants.values().filter_map(describe).take(32).collect();
    let help = if known.is_empty() {
        "none is left to set".into()
    } else {
        format!("these are left to set: {}", known.join(", "))
    };
    Error::usage(format!("no specialization constant has the id or name `{}`", key.escape_debug())).with_help(help)
}
