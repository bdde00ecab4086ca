//! Fixes the value of a specialization constant.

use half::f16;
use spirula_grammar::Decoration;
use spirula_ir::{ConstantData, ConstantKind, Error, Module, Type, TypeKind};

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
        let kept: Vec<_> =
            module.decorations(data.decorations).iter().filter(|it| it.kind != Decoration::SpecId).copied().collect();
        let decorations = module.add_decorations(&kept);
        module.constants[constant] = ConstantData { kind: ConstantKind::Specializable(bits), decorations, ..data };
    }
    Ok(())
}

fn parse(module: &Module, ty: Type, text: &str) -> Option<u64> {
    match module.kind(ty) {
        TypeKind::Bool => {
            ["false", "0", "true", "1"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|at| at as u64 / 2)
        }
        TypeKind::Int { bits, signed } => {
            let value = match text.strip_prefix("0x") {
                Some(hex) => return u64::from_str_radix(hex, 16).ok().filter(|&value| value <= module.value_mask(ty)),
                None => text.parse::<i128>().ok()?,
            };
            let range = if signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits };
            range.contains(&value).then(|| value as u64 & module.value_mask(ty))
        }
        TypeKind::Float { bits, encoding: None } => {
            let (double, single) = (text.parse::<f64>().ok()?, text.parse::<f32>().ok()?);
            let (bits, is_finite) = match (bits, f16::from_f64(double)) {
                (16, half) => (half.to_bits().into(), half.is_finite()),
                (32, _) => (single.to_bits().into(), single.is_finite()),
                _ => (double.to_bits(), double.is_finite()),
            };
            // Only a word, not a number that is too large, stands for infinity.
            (is_finite || !text.contains(|character: char| character.is_ascii_digit())).then_some(bits)
        }
        _ => None,
    }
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
