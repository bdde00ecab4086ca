//! Source languages can hold the address of a block, but can neither take that of a member nor index a pointer.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Error, Local, Module, Operand, Stride, Type, TypeKind};

use crate::rewrite::{Action, Operands, Rewriter, all, rewrite};

/// Computes with integers the device addresses that `OpPtrAccessChain` gives, and those of members that are used as
/// values rather than read or written.
pub fn compute_device_addresses(module: &mut Module) -> Result<(), Error> {
    if !module.all_types().any(|ty| is_address(module, ty)) {
        return Ok(());
    }
    let mut budget = Budget::for_size(module.size());
    rewrite(module, all, |rw, local| {
        let inst = rw.body[local];
        let code = inst.op.code();
        let dereferences = inst.op.is_access_chain()
            || matches!(code, Code::Load | Code::Store | Code::CopyMemory | Code::ArrayLength)
            || code.entry().is_some_and(|entry| entry.class() == Some(spirula_grammar::Class::Atomic));
        for index in usize::from(dereferences) + usize::from(code == Code::CopyMemory)..rw.body.operands(local).len() {
            let operand = rw.body.operands(local)[index];
            if let Some(chain) = chain_of(rw, operand) {
                if inst.op.separates_regions() {
                    return Err(Error::unsupported("the device address of a member as a phi of a switch's case"));
                }
                let (address, ty) = (address_of(rw, operand, &mut budget)?, rw.body[chain].ty);
                rw.body.operands_mut(local)[index] = rw.emit(Code::ConvertUToPtr, ty, &[address]);
            }
        }
        if matches!(code, Code::PtrAccessChain | Code::InBoundsPtrAccessChain) && is_address(rw, inst.ty) {
            return index_pointer(rw, local, &mut budget);
        }
        Ok(Action::Keep)
    })
}

fn is_address(module: &Module, ty: Type) -> bool {
    module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer)
}

fn chain_of(rw: &Rewriter<'_>, operand: Operand) -> Option<Local> {
    operand.local().filter(|&local| rw.body[local].op.is_access_chain() && is_address(rw, rw.body[local].ty))
}

fn index_pointer(rw: &mut Rewriter<'_>, local: Local, budget: &mut Budget) -> Result<Action, Error> {
    let mut operands = rw.operands(local);
    let ty = rw.type_of(operands[0]);
    let TypeKind::Pointer { stride: Stride::Bytes(stride), .. } = rw.kind(ty) else {
        return Err(Error::invalid("the base of OpPtrAccessChain must have an ArrayStride"));
    };
    let base = address_of(rw, operands[0], budget)?;
    let address = advance(rw, base, operands.remove(1), stride);
    operands[0] = rw.emit(Code::ConvertUToPtr, if operands.len() == 1 { rw.body[local].ty } else { ty }, &[address]);
    if let [pointer] = operands[..] {
        return Ok(Action::Alias(pointer));
    }
    rw.body.replace(local, Code::AccessChain, &operands);
    Ok(Action::Keep)
}

/// A pointer as a 64-bit integer.
fn address_of(rw: &mut Rewriter<'_>, mut pointer: Operand, budget: &mut Budget) -> Result<Operand, Error> {
    let mut indices = Operands::new();
    while let Some(chain) = chain_of(rw, pointer) {
        budget.spend(rw.body.operands(chain).len(), "computing the device addresses of members")?;
        indices.extend(rw.body.operands(chain)[1..].iter().rev().copied());
        pointer = rw.body.operands(chain)[0];
    }
    let wide = rw.intern_type(TypeKind::Int { bits: 64, signed: false });
    let mut ty = rw.pointee(rw.type_of(pointer)).unwrap_or(Type::VOID);
    let mut address = rw.emit(Code::ConvertPtrToU, wide, &[pointer]);
    let refusal = || Error::unsupported("the device address of a matrix, or of something with no stated layout");
    while let Some(index) = indices.pop() {
        let number = rw.number(index);
        let (step, stride) = match rw.kind(ty) {
            TypeKind::Struct(_) => (rw.index(1), number.and_then(|member| rw.members(ty).get(member as usize)?.offset)),
            TypeKind::Array { stride: Stride::Bytes(stride), .. } => (index, Some(stride)),
            TypeKind::Vector { component, .. } => (index, rw.bits(component).map(|bits| u32::from(bits) / 8)),
            _ => (index, None),
        };
        address = advance(rw, address, step, stride.ok_or_else(refusal)?);
        ty = rw.part_type(ty, number).ok_or_else(refusal)?;
    }
    Ok(address)
}

/// `address + count * stride`, where `count` is signed.
fn advance(rw: &mut Rewriter<'_>, address: Operand, mut count: Operand, stride: u32) -> Operand {
    let wide = rw.type_of(address);
    let distance = match rw.number(count).filter(|&count| count < 128) {
        Some(count) if count == 0 || stride == 0 => return address,
        Some(count) => rw.splat(wide, u64::from(count) * u64::from(stride)).into(),
        None => {
            if rw.bits(rw.type_of(count)) != Some(64) {
                count = rw.emit(Code::SConvert, wide, &[count]);
            }
            let stride = rw.splat(wide, stride.into()).into();
            rw.emit(Code::IMul, wide, &[count, stride])
        }
    };
    rw.emit(Code::IAdd, wide, &[address, distance])
}
