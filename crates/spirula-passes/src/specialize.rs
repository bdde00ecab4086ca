//! Fixes the value of a specialization constant.

use spirula_binary::ScalarType;
use spirula_grammar::Decoration;
use spirula_ir::{ConstantData, ConstantKind, Error, Module, Type, TypeKind};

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
