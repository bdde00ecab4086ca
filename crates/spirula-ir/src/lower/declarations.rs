//! Types, constants and globals, each written after what it needs and otherwise in the module's order.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{Code, ExtSet, StorageClass};

use super::Writer;
use super::section::Section;
use crate::{Constant, ConstantKind, Error, Global, Module, Operand, Type, TypeKind};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unwritten,
    /// On the stack, below what it needs.
    Waiting,
    Written,
    /// A note on a function, which has to follow it.
    Trailing,
}

/// The state of writing the declarations.
#[derive(Default)]
struct Order<'m> {
    states: Vec<State>,
    stack: Vec<Operand>,
    /// For each struct, the pointers to it that were only announced.
    forward_pointers: FxHashMap<Type, Vec<Type>>,
    /// The extended sets that have a trailing instruction. Their later ones trail too, to stay in order.
    trailing_sets: FxHashSet<&'m str>,
}

/// The name of the set, if the operand is an extended instruction outside any function.
pub(super) fn extended_set(module: &Module, operand: Operand) -> Option<&str> {
    match module.constants[operand.constant()?].kind {
        ConstantKind::Instruction(Code::ExtInst | Code::ExtInstWithForwardRefsKHR, operands) => {
            if let Some(&Operand::Text(name)) = module.list(operands).first() {
                Some(module.string(name))
            } else {
                None
            }
        }
        _ => None,
    }
}

impl<'m> Writer<'m> {
    pub(super) fn declarations(&mut self) -> Result<(), Error> {
        let states = vec![State::Unwritten; self.ids.slot_count()];
        let mut order = Order { states, stack: Vec::with_capacity(16), ..Order::default() };
        for &declaration in self.module.declarations() {
            if self.ids.is_reached(declaration) {
                order.stack.push(declaration);
                while let Some(&top) = order.stack.last() {
                    self.advance(&mut order, top)?;
                }
            }
        }
        if !order.forward_pointers.is_empty() {
            return Err(Error::invalid("a pointer points to a struct that is never defined"));
        }
        Ok(())
    }

    /// Writes the top of the stack, or pushes what it waits for. That only happens once a pass has changed it in place.
    fn advance(&mut self, order: &mut Order<'m>, top: Operand) -> Result<(), Error> {
        let slot = self.ids.slot(top).expect("only declarations are pushed");
        if matches!(order.states[slot], State::Written | State::Trailing) {
            order.stack.pop();
            return Ok(());
        }
        if let Some((pointer, pointee)) = self.address_of_struct(top)
            && order.states[pointee.index()] != State::Written
        {
            let id = self.ids.ty(pointer);
            self.declared.write(Code::TypeForwardPointer, [id, StorageClass::PhysicalStorageBuffer.0]);
            order.forward_pointers.entry(pointee).or_default().push(pointer);
            order.states[slot] = State::Written;
            return Ok(());
        }
        order.states[slot] = State::Waiting;
        let (module, height, set) = (self.module, order.stack.len(), extended_set(self.module, top));
        let (mut is_circular, mut trails) = (false, set.is_some_and(|set| order.trailing_sets.contains(set)));
        module.for_each_need(top, |need| match self.ids.slot(need).map(|slot| order.states[slot]) {
            None | Some(State::Written) => {}
            Some(State::Trailing) => trails = true,
            _ if matches!(need, Operand::Function(_)) => trails |= set.is_some_and(|set| !names_later_functions(set)),
            // Debug information may refer forward, and in circles.
            _ if set.is_some() && extended_set(module, need).is_some() => {}
            Some(State::Waiting) => is_circular = true,
            Some(State::Unwritten) => order.stack.push(need),
        });
        if is_circular {
            return Err(Error::invalid("a type, constant or global is made of itself"));
        }
        if order.stack.len() == height {
            order.states[slot] = if trails { State::Trailing } else { State::Written };
            order.trailing_sets.extend(set.filter(|_| trails));
            let mut section = std::mem::take(if trails { &mut self.trailing } else { &mut self.declared });
            self.declaration(&mut section, top, order);
            *(if trails { &mut self.trailing } else { &mut self.declared }) = section;
            order.stack.pop();
        }
        Ok(())
    }

    fn address_of_struct(&self, operand: Operand) -> Option<(Type, Type)> {
        let Operand::Type(ty) = operand else { return None };
        let pointee = self.module.pointee(ty).filter(|&pointee| self.module.as_struct(pointee).is_some())?;
        (self.module.storage_class(ty) == Some(StorageClass::PhysicalStorageBuffer)).then_some((ty, pointee))
    }

    fn declaration(&mut self, section: &mut Section, declaration: Operand, order: &mut Order<'m>) {
        match declaration {
            Operand::Type(ty) => {
                self.type_declaration(section, ty);
                for pointer in order.forward_pointers.remove(&ty).unwrap_or_default() {
                    self.type_declaration(section, pointer);
                }
            }
            Operand::Constant(constant) => self.constant(section, constant),
            Operand::Global(global) => self.global(section, global),
            _ => {}
        }
    }

    fn type_declaration(&mut self, out: &mut Section, ty: Type) {
        let (module, ids) = (self.module, &mut self.ids);
        let id = ids.ty(ty);
        match module.kind(ty) {
            TypeKind::Void => out.write(Code::TypeVoid, [id]),
            TypeKind::Bool => out.write(Code::TypeBool, [id]),
            TypeKind::Int { bits, signed } => out.write(Code::TypeInt, [id, bits.into(), signed.into()]),
            TypeKind::Float { bits, encoding: None } => out.write(Code::TypeFloat, [id, bits.into()]),
            TypeKind::Float { bits, encoding: Some(it) } => out.write(Code::TypeFloat, [id, bits.into(), it.0]),
            TypeKind::Vector { component, count } => out.write(Code::TypeVector, [id, ids.ty(component), count]),
            TypeKind::Matrix { column, count } => out.write(Code::TypeMatrix, [id, ids.ty(column), count]),
            TypeKind::Array { element, length: Some(length), .. } => {
                out.write(Code::TypeArray, [id, ids.ty(element), ids.reach(length.into())]);
            }
            TypeKind::Array { element, length: None, .. } => out.write(Code::TypeRuntimeArray, [id, ids.ty(element)]),
            TypeKind::Struct(_) => {
                let start = out.begin(Code::TypeStruct, [id]);
                out.words.extend(module.members(ty).iter().map(|member| ids.ty(member.ty)));
                out.end(start);
            }
            TypeKind::Pointer { class, pointee, .. } => {
                self.has_addresses |= class == StorageClass::PhysicalStorageBuffer;
                match pointee {
                    Some(pointee) => out.write(Code::TypePointer, [id, class.0, ids.ty(pointee)]),
                    None => out.write(Code::TypeUntypedPointerKHR, [id, class.0]),
                }
            }
            TypeKind::Image(image) => {
                let (depth, sampled) = (image.depth.map_or(2, u32::from), 1 + u32::from(image.storage));
                let (texel, arrayed, samples) = (ids.ty(image.texel), image.arrayed.into(), image.multisampled.into());
                out.write(Code::TypeImage, [id, texel, image.dim.0, depth, arrayed, samples, sampled, image.format.0]);
            }
            TypeKind::Sampler => out.write(Code::TypeSampler, [id]),
            TypeKind::SampledImage(image) => out.write(Code::TypeSampledImage, [id, ids.ty(image)]),
            TypeKind::AccelerationStructure => out.write(Code::TypeAccelerationStructureKHR, [id]),
            TypeKind::RayQuery => out.write(Code::TypeRayQueryKHR, [id]),
            TypeKind::CooperativeMatrix { component, shape } => {
                let shape = module.list(shape);
                let code =
                    if shape.len() == 3 { Code::TypeCooperativeMatrixNV } else { Code::TypeCooperativeMatrixKHR };
                let start = out.begin(code, [id, ids.ty(component)]);
                ids.complete(out, start, shape);
            }
            TypeKind::Extension { code, operands } => {
                let start = out.begin(code, [id]);
                ids.complete(out, start, module.list(operands));
            }
        }
    }

    fn constant(&mut self, out: &mut Section, constant: Constant) {
        let data = &self.module.constants[constant];
        let code = match data.kind {
            ConstantKind::Scalar(0) if data.ty == Type::BOOL => Code::ConstantFalse,
            ConstantKind::Scalar(_) if data.ty == Type::BOOL => Code::ConstantTrue,
            ConstantKind::Scalar(_) => Code::Constant,
            ConstantKind::Specializable(0) if data.ty == Type::BOOL => Code::SpecConstantFalse,
            ConstantKind::Specializable(_) if data.ty == Type::BOOL => Code::SpecConstantTrue,
            ConstantKind::Specializable(_) => Code::SpecConstant,
            ConstantKind::Composite(_) if data.specialized => Code::SpecConstantComposite,
            ConstantKind::Composite(_) => Code::ConstantComposite,
            ConstantKind::Null => Code::ConstantNull,
            ConstantKind::Undefined => Code::Undef,
            ConstantKind::Operation(..) => Code::SpecConstantOp,
            ConstantKind::Instruction(Code::ConstantCompositeReplicateEXT, _) if data.specialized => {
                Code::SpecConstantCompositeReplicateEXT
            }
            ConstantKind::Instruction(code, _) => code,
        };
        let start = out.begin(code, [self.ids.ty(data.ty), self.ids.reach(constant.into())]);
        match data.kind {
            ConstantKind::Scalar(bits) | ConstantKind::Specializable(bits) if data.ty != Type::BOOL => {
                self.ids.number(out, data.ty, bits);
            }
            ConstantKind::Operation(code, _) => out.words.push(code.0.into()),
            _ => {}
        }
        self.ids.complete(out, start, self.module.list(data.kind.operands()));
    }

    fn global(&mut self, out: &mut Section, global: Global) {
        let (data, class) = (&self.module.globals[global], self.module.global_class(global));
        let code = if self.module.pointee(data.ty).is_some() { Code::Variable } else { Code::UntypedVariableKHR };
        let start = out.begin(code, [self.ids.ty(data.ty), self.ids.reach(global.into()), class.0]);
        out.words.extend(data.untyped_contents.map(|contents| self.ids.ty(contents)));
        self.ids.complete(out, start, data.initializer.as_slice());
    }
}

/// Whether the set's instructions may name a function that follows them.
fn names_later_functions(set: &str) -> bool {
    matches!(ExtSet::from_name(set), Some(ExtSet::DebugInfo | ExtSet::OpenClDebugInfo100))
}
