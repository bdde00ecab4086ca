//! Numbers of 8 and 16 bits that a shader may store, but lacks the capability to compute with.

use rustc_hash::FxHashSet;
use spirula_grammar::{Capability as C, Code, Decoration, StorageClass as S};

use super::contents::without_array;
use crate::fault::Check;
use crate::module::{Derived, Holds, Inst, Module, Type};

#[inline]
pub(super) fn is_storage_only(ty: Type<'_>) -> bool {
    ty.holds(Holds::INT8 | Holds::INT16 | Holds::FLOAT16 | Holds::POINTER)
        && ty.module.has(C::Shader)
        && widths(ty) != 0
}

/// The widths of such numbers in a type, or'ed together. Like spirv-val, it looks behind pointers.
fn widths(ty: Type<'_>) -> u32 {
    if ty.holds(Holds::POINTER) { ty.module.derived::<Reach>().0[ty.row()].into() } else { held(ty).into() }
}

fn held(ty: Type<'_>) -> u8 {
    let lacks = |holds, capability| ty.holds(holds) && !ty.module.has(capability);
    let is_wide = lacks(Holds::INT16, C::Int16) || lacks(Holds::FLOAT16, C::Float16);
    (u8::from(lacks(Holds::INT8, C::Int8)) * 8) | (u8::from(is_wide) * 16)
}

/// The [`widths`] of each type. A pointer that is declared forward hides what it points to.
struct Reach(Vec<u8>);

impl Derived for Reach {
    fn derive(module: &Module<'_>) -> Self {
        let forward = module.declarations().filter(|inst| inst.code() == Code::TypeForwardPointer);
        let forward: FxHashSet<_> = forward.map(|inst| inst.arg(0)).collect();
        let mut table = vec![0; module.type_rows()];
        for ty in module.types().filter(|ty| !forward.contains(&ty.id())) {
            let parts = ty.members().chain([ty.element(), ty.pointee()]);
            table[ty.row()] = parts.fold(held(ty), |widths, part| widths | table[part.row()]);
        }
        Self(table)
    }
}

/// The capability that lets a storage class hold numbers of 8 or of 16 bits.
pub(super) fn capability_for(class: S, width: u32) -> Option<C> {
    let [narrow, wide] = match class {
        S::StorageBuffer | S::PhysicalStorageBuffer => [C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess],
        S::Uniform => [C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess],
        S::PushConstant => [C::StoragePushConstant8, C::StoragePushConstant16],
        S::Workgroup => [C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR],
        S::Input | S::Output => return (width == 16).then_some(C::StorageInputOutput16),
        _ => return None,
    };
    Some(if width == 8 { narrow } else { wide })
}

pub(super) fn variable(inst: Inst<'_>, mut class: S, mut data: Type<'_>) -> Check {
    const RULE: &str = "variable.small-type";
    let (module, widths) = (inst.module, widths(data));
    // The numbers lie wherever the last pointer leads.
    while let Some(next) = data.storage_class() {
        module.spend(1)?;
        (class, data) = (next, data.pointee());
    }
    let is_buffer = class == S::Uniform && module.is_decorated(without_array(data).id(), Decoration::BufferBlock);
    for width in [8, 16].into_iter().filter(|width| widths & width != 0) {
        let Some(capability) = capability_for(if is_buffer { S::StorageBuffer } else { class }, width) else {
            fail!(inst, RULE, "{data} holds {width}-bit numbers, which in {class} need their own type's capability");
        };
        ensure!(
            module.has(capability),
            inst,
            RULE,
            "{data} holds {width}-bit numbers, which in {class} need {capability}"
        );
    }
    Ok(())
}
