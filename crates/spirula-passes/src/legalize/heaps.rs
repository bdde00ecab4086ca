//! Source languages see a descriptor heap as typed arrays, where SPIR-V has one untyped variable.

use rustc_hash::FxHashMap;
use spirula_grammar::{BuiltIn, Code};
use spirula_ir::{ConstantKind, Error, Global, GlobalData, Module, Operand, Stride, Type, TypeKind};

use crate::rewrite::{Action, Rewriter, only, rewrite};

/// Gives each type that is read from a heap an array of its own, which keeps the heap's `BuiltIn`.
pub fn type_descriptor_heaps(module: &mut Module) -> Result<(), Error> {
    if !module.globals.keys().any(|global| is_heap(module, global)) {
        return Ok(());
    }
    let mut arrays = FxHashMap::default();
    rewrite(module, only([Code::Load, Code::BufferPointerEXT]), |rw, local| {
        let Some((heap, descriptor, index)) = heap_element(rw, rw.body.operands(local)[0]) else {
            return Ok(Action::Keep);
        };
        let inst = rw.body[local];
        let (class, element) = match (inst.op.code(), rw.kind(inst.ty)) {
            (Code::BufferPointerEXT, TypeKind::Pointer { class, pointee: Some(block), .. }) => (class, block),
            (Code::Load, _) if inst.ty == descriptor => (rw.global_class(heap), descriptor),
            _ => return Ok(Action::Keep),
        };
        let array = *arrays.entry((heap, class, element)).or_insert_with(|| {
            let array = rw.intern_type(TypeKind::Array { element, length: None, stride: Stride::Implicit });
            let data = GlobalData { ty: rw.pointer_type(class, array), untyped_contents: None, ..rw.globals[heap] };
            rw.add_global(data)
        });
        let pointer = rw.step(array.into(), index)?;
        if inst.op.code() == Code::BufferPointerEXT {
            return Ok(Action::Alias(pointer));
        }
        rw.body.operands_mut(local)[0] = pointer;
        Ok(Action::Keep)
    })
}

fn is_heap(module: &Module, global: Global) -> bool {
    matches!(
        module.built_in(module.globals[global].decorations),
        Some(BuiltIn::ResourceHeapEXT | BuiltIn::SamplerHeapEXT)
    )
}

/// The heap, descriptor type and index of a pointer into an array of descriptors that lie side by side.
fn heap_element(rw: &Rewriter<'_>, pointer: Operand) -> Option<(Global, Type, Operand)> {
    let &[Operand::Type(array), Operand::Global(heap), index] =
        rw.view().made_by(pointer, Code::UntypedAccessChainKHR)?
    else {
        return None;
    };
    let TypeKind::Array { element, stride: Stride::Constant(stride), .. } = rw.kind(array) else { return None };
    let ConstantKind::Instruction(Code::ConstantSizeOfEXT, measured) = rw.constants[stride].kind else { return None };
    let fits =
        is_heap(rw, heap) && rw.list(measured) == [Operand::Type(element)] && rw.sign(rw.type_of(index)).is_some();
    fits.then_some((heap, element, index))
}
