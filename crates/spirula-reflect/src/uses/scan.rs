//! The one pass over the functions.

use spirula_binary::{OperandContext, RawInstruction};
use spirula_grammar::{BuiltIn, Class, Code, Decoration, Entry, ExtSet, OperandKind, StorageClass};

use super::{ANY, Access, FUNCTION_LINK, Flow, Function, Heap, HeapItem, MOVED, Place, Root, Source, WHOLE};
use crate::error::{Error, Result};
use crate::index::Index;
use crate::lists::List;

/// A mention that neither reads nor writes.
const MENTION: Access = Access::empty();
const READ_WRITE: Access = Access::READ.union(Access::WRITE);
const SAMPLE: Access = Access::READ.union(Access::SAMPLE);
/// `Modf` and `Frexp` of GLSL.std.450, which write through their second operand.
const WRITING_FUNCTIONS: [u32; 2] = [35, 51];

/// The function that is being read.
struct Cursor {
    function: u32,
    parameters: u32,
}

impl<'a> Flow<'a> {
    pub(super) fn scan(&mut self) -> Result<()> {
        for global in &self.index.globals {
            match global.class {
                StorageClass::Private if self.index.carries(global.ty) => {
                    self.add_root(global.id, Root::Memory(List::default()));
                }
                StorageClass::Private => self.roots.push(Root::Global),
                _ => _ = self.add_root(global.id, Root::Global),
            }
        }
        // The first instruction is an `OpFunction`, so the cursor is set before it is used.
        let mut cursor = Cursor { function: 0, parameters: 0 };
        for instruction in self.index.binary.instructions_from(self.index.functions) {
            self.visit(&mut cursor, instruction)?;
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, cursor: &mut Cursor, instruction: RawInstruction<'a>) -> Result<()> {
        let function = cursor.function;
        match (instruction.code(), instruction.operand_words()) {
            (Code::Load, &[ty, id, pointer, ..]) => {
                if let Some(place) = self.place(pointer) {
                    match self.index.carries(ty) {
                        true => self.derive(function, id, place),
                        false => self.record(function, place, Access::READ),
                    }
                }
            }
            (Code::Store, &[pointer, value, ..]) => self.store(function, pointer, value),
            (Code::AccessChain | Code::InBoundsAccessChain, &[_, id, base, ref indices @ ..]) => {
                if let Some(place) = self.place(base) {
                    self.derive(function, id, self.descend(place, indices));
                }
            }
            (code, _) if is_plain(code) => {}
            (Code::Function, operands) => {
                let &[_, id, ..] = operands else { return Err(malformed(instruction)) };
                *cursor = Cursor { function: self.declare_function(id), parameters: 0 };
                self.functions[cursor.function as usize].is_defined = true;
            }
            (Code::FunctionParameter, &[ty, id]) => {
                if self.index.carries(ty) {
                    self.add_root(id, Root::Parameter { function, position: cursor.parameters });
                }
                cursor.parameters += 1;
            }
            (Code::Variable | Code::UntypedVariableKHR, &[ty, id, class, ref initializer @ ..]) => {
                if StorageClass(class) != StorageClass::Function {
                    return Err(Error::invalid(Some(instruction.offset()), "a global variable follows a function"));
                }
                self.choice(function, ty, id, Root::Memory(List::default()), initializer.iter());
            }
            _ => return self.visit_rare(function, instruction),
        }
        Ok(())
    }

    fn visit_rare(&mut self, function: u32, instruction: RawInstruction<'a>) -> Result<()> {
        let choice = Root::Choice(List::default());
        match (instruction.code(), instruction.operand_words()) {
            (Code::Phi, &[ty, id, ref pairs @ ..]) => self.choice(function, ty, id, choice, pairs.iter().step_by(2)),
            (Code::Select, &[ty, id, _, ref values @ ..]) => self.choice(function, ty, id, choice, values.iter()),
            (Code::CompositeConstruct | Code::CompositeInsert, &[ty, id, ref parts @ ..]) => {
                let count = if instruction.code() == Code::CompositeInsert { 2 } else { parts.len() };
                self.choice(function, ty, id, Root::Memory(List::default()), parts.iter().take(count));
            }
            (Code::CompositeExtract, &[ty, id, whole, ref indices @ ..]) => {
                if let Some(place) = self.place(whole).filter(|_| self.index.carries(ty)) {
                    self.bind(id, indices.iter().fold(place, |place, &index| place.then(index.min(ANY))));
                }
            }
            (Code::ExtInst | Code::ExtInstWithForwardRefsKHR, &[_, _, set, number, ref operands @ ..]) => {
                self.extended(function, set, number, operands)?;
            }
            (Code::FunctionCall, &[ty, id, callee, ref arguments @ ..]) => {
                self.call(function, ty, id, callee, arguments);
            }
            (Code::ReturnValue, &[value]) => {
                if self.place(value).is_some() {
                    let result = self.result_of(function);
                    self.add_source(function, result, value);
                }
            }
            (Code::SampledImage, &[ty, id, image, sampler]) => {
                self.choice(function, ty, id, choice, [image, sampler].iter());
                self.open_pairs.extend(self.place(image).zip(self.place(sampler)).map(|pair| (function, pair.into())));
            }
            (Code::CopyObject | Code::CopyLogical | Code::Bitcast | Code::Image, &[_, id, base])
            | (Code::ImageTexelPointer, &[_, id, base, ..])
            | (Code::UntypedImageTexelPointerEXT, &[_, id, _, base, ..]) => self.pass(function, id, base, [WHOLE; 2]),
            (Code::PtrAccessChain | Code::InBoundsPtrAccessChain, &[_, id, base, ..])
            | (Code::UntypedPtrAccessChainKHR | Code::UntypedInBoundsPtrAccessChainKHR, &[_, id, _, base, ..]) => {
                self.pass(function, id, base, [MOVED; 2]);
            }
            (Code::RawAccessChainNV, &[_, id, base, ..]) => self.pass(function, id, base, [ANY; 2]),
            (
                Code::UntypedAccessChainKHR | Code::UntypedInBoundsAccessChainKHR,
                &[_, id, ty, base, ref indices @ ..],
            ) => self.untyped_chain(function, id, ty, base, indices)?,
            (Code::BufferPointerEXT, &[ty, id, base]) => {
                if let Some((Code::TypePointer, &[_, _, block])) = self.index.parts(ty) {
                    self.note_block(base, block);
                }
                self.pass(function, id, base, [WHOLE; 2]);
            }
            (Code::ArrayLength, &[_, _, block, member]) => self.query_length(function, block, member),
            (Code::UntypedArrayLengthKHR, &[_, _, ty, block, member]) => {
                self.note_block(block, ty);
                self.query_length(function, block, member);
            }
            (Code::CopyMemory | Code::CopyMemorySized, &[target, source, ..]) => {
                match self.memory(target) {
                    Some(root) => self.add_source(function, root, source),
                    None => self.access(function, source, Access::READ),
                }
                self.access(function, target, Access::WRITE);
            }
            _ => self.other(function, instruction),
        }
        Ok(())
    }

    #[inline]
    fn bind(&mut self, id: u32, place: Place) {
        self.places.push(place);
        *self.links.get_mut(id) = self.places.len() as u32;
    }

    #[inline]
    fn derive(&mut self, function: u32, id: u32, place: Place) {
        self.record(function, place, MENTION);
        self.bind(id, place);
    }

    fn pass(&mut self, function: u32, id: u32, base: u32, path: [u32; 2]) {
        if let Some(place) = self.place(base) {
            self.derive(function, id, place.along(path));
        }
    }

    fn access(&mut self, function: u32, id: u32, access: Access) {
        if let Some(place) = self.place(id) {
            self.record(function, place, access);
        }
    }

    fn query_length(&mut self, function: u32, block: u32, member: u32) {
        if let Some(place) = self.place(block) {
            self.record(function, place.then(member.min(ANY)), Access::QUERY);
        }
    }

    fn add_root(&mut self, id: u32, root: Root) -> u32 {
        let added = self.roots.len() as u32;
        self.roots.push(root);
        self.bind(id, Place::whole(added));
        added
    }

    /// A specialization constant is no constant here, so that the result holds for every value of it.
    #[inline]
    fn constant(&self, id: u32) -> u32 {
        match self.index.parts(id) {
            Some((Code::Constant, &([_, _, value] | [_, _, value, 0]))) if value < MOVED => value,
            Some((Code::ConstantNull, _)) => 0,
            _ => ANY,
        }
    }

    #[inline]
    fn descend(&self, place: Place, indices: &[u32]) -> Place {
        indices.iter().take(2).fold(place, |place, &index| place.then(self.constant(index)))
    }

    #[inline]
    fn choice<'v>(&mut self, function: u32, ty: u32, id: u32, root: Root, values: impl Iterator<Item = &'v u32>) {
        if self.index.carries(ty) {
            let root = self.add_root(id, root);
            values.for_each(|&value| self.add_source(function, root, value));
        }
    }

    fn add_source(&mut self, function: u32, root: u32, value: u32) {
        self.access(function, value, MENTION);
        if let Root::Choice(sources) | Root::Memory(sources) = &mut self.roots[root as usize] {
            self.sources.push(sources, Source { function, value });
        }
    }

    fn memory(&self, pointer: u32) -> Option<u32> {
        self.place(pointer).map(|place| place.root).filter(|&root| matches!(self.roots[root as usize], Root::Memory(_)))
    }

    #[inline]
    fn store(&mut self, function: u32, pointer: u32, value: u32) {
        match (self.place(value), self.memory(pointer)) {
            (None, _) => self.access(function, pointer, Access::WRITE),
            (Some(_), Some(root)) => self.add_source(function, root, value),
            // From here on it cannot be followed.
            (Some(escaped), None) => {
                self.record(function, escaped, READ_WRITE);
                if self.place(pointer).is_some_and(|place| self.is_final(place)) {
                    self.access(function, pointer, Access::WRITE);
                }
            }
        }
    }

    fn declare_function(&mut self, id: u32) -> u32 {
        self.function(id).unwrap_or_else(|| {
            let added = self.functions.len() as u32;
            self.functions.push(Function::default());
            *self.links.get_mut(id) = FUNCTION_LINK + added;
            added
        })
    }

    fn result_of(&mut self, function: u32) -> u32 {
        *self.functions[function as usize].result.get_or_insert_with(|| {
            self.roots.push(Root::Choice(List::default()));
            self.roots.len() as u32 - 1
        })
    }

    fn call(&mut self, function: u32, ty: u32, id: u32, callee: u32, arguments: &'a [u32]) {
        let callee = self.declare_function(callee);
        self.callees.push(&mut self.functions[function as usize].callees, callee);
        self.calls.push(&mut self.functions[callee as usize].calls_to_it, (function, arguments));
        arguments.iter().for_each(|&argument| self.access(function, argument, MENTION));
        if self.index.carries(ty) {
            let result = self.result_of(callee);
            self.bind(id, Place::whole(result));
        }
    }

    fn extended(&mut self, function: u32, set: u32, number: u32, operands: &[u32]) -> Result<()> {
        if operands.iter().all(|&operand| self.place(operand).is_none()) {
            return Ok(());
        }
        let name = self.index.string(self.index.parts(set).map_or(&[], |(_, operands)| &operands[1..]))?;
        let access = match name.as_str() {
            // Debug information names variables without using them.
            _ if name.starts_with("NonSemantic.") || name.contains("DebugInfo") => return Ok(()),
            "GLSL.std.450" if WRITING_FUNCTIONS.contains(&number) => Access::WRITE,
            "GLSL.std.450" | "SPV_AMD_shader_explicit_vertex_parameter" => Access::READ,
            _ => READ_WRITE,
        };
        operands.iter().for_each(|&operand| self.access(function, operand, access));
        Ok(())
    }

    fn untyped_chain(&mut self, function: u32, id: u32, ty: u32, base: u32, indices: &[u32]) -> Result<()> {
        let Some(place) = self.place(base) else { return Ok(()) };
        self.note_block(base, ty);
        let global = self.index.globals.get(place.root as usize).filter(|_| place.path[0] == WHOLE);
        if let Some(heap) = global.map_or(Ok(None), |global| self.index.heap(global.id))? {
            self.heap_items.push(self.heap_item(heap, ty, indices));
            let root = self.add_root(id, Root::Heap(self.heap_items.len() as u32 - 1));
            self.record(function, Place::whole(root), MENTION);
        } else if global.is_some_and(|global| global.ty == ty) {
            self.derive(function, id, self.descend(place, indices));
        } else {
            // The indices count in another type than the variable's.
            self.derive(function, id, place.along([ANY; 2]));
        }
        Ok(())
    }

    fn heap_item(&self, heap: Heap, mut ty: u32, indices: &[u32]) -> HeapItem {
        let mut element = None;
        for &index in indices {
            let constant = Some(self.constant(index)).filter(|&constant| constant != ANY);
            (ty, element) = match self.index.parts(ty) {
                Some((Code::TypeArray | Code::TypeRuntimeArray, &[_, part, ..])) => (part, constant),
                Some((Code::TypeStruct, [_, members @ ..])) => {
                    (constant.and_then(|member| members.get(member as usize).copied()).unwrap_or(ty), None)
                }
                _ => break,
            };
        }
        HeapItem { heap, descriptor: ty, block: None, element: element.filter(|_| indices.len() == 1) }
    }

    /// A buffer from a heap has the type that it is first accessed by.
    fn note_block(&mut self, pointer: u32, block: u32) {
        if let Some(Root::Heap(item)) = self.place(pointer).map(|place| self.roots[place.root as usize]) {
            let item = &mut self.heap_items[item as usize];
            if matches!(self.index.parts(item.descriptor), Some((Code::TypeBufferEXT, _))) {
                item.block.get_or_insert(block);
            }
        }
    }

    fn other(&mut self, function: u32, instruction: RawInstruction<'_>) {
        let operands = instruction.operand_words();
        if operands.iter().all(|&word| self.place(word).is_none()) {
            return;
        }
        let access = effect(instruction.code());
        let walked = instruction.for_each_id(&NoContext, |kind, id| {
            if kind == OperandKind::IdRef {
                self.access(function, id, access);
            }
        });
        // Any word of an instruction that is newer than the grammar may be an id.
        if walked.is_err() {
            operands.iter().for_each(|&word| self.access(function, word, access));
        }
    }
}

impl Index<'_> {
    /// The heap that the variable `id` stands for.
    pub(crate) fn heap(&self, id: u32) -> Result<Option<Heap>> {
        Ok(match self.decoration(id, Decoration::BuiltIn)?.and_then(<[u32]>::first).copied().map(BuiltIn) {
            Some(BuiltIn::ResourceHeapEXT) => Some(Heap::Resource),
            Some(BuiltIn::SamplerHeapEXT) => Some(Heap::Sampler),
            _ => None,
        })
    }
}

/// Whether this is one of the common instructions that take no pointer and no handle.
#[inline]
fn is_plain(code: Code) -> bool {
    let within = |first: Code, last: Code| (first..=last).contains(&code);
    within(Code::SNegate, Code::LogicalNot)
        || within(Code::IEqual, Code::FwidthCoarse)
        || within(Code::LoopMerge, Code::Return)
        || within(Code::ConvertFToU, Code::QuantizeToF16)
        || matches!(code, Code::VectorShuffle | Code::Line | Code::NoLine)
}

/// What an instruction does with the pointers and handles among its operands. One that is not known may do anything.
fn effect(code: Code) -> Access {
    let Some(entry) = code.entry() else { return READ_WRITE };
    let says = |word| entry.name().contains(word);
    match (code, Entry::class(entry)) {
        (Code::AtomicLoad, _) => Access::ATOMIC | Access::READ,
        (Code::AtomicStore | Code::AtomicFlagClear, _) => Access::ATOMIC | Access::WRITE,
        (_, Some(Class::Atomic)) => Access::ATOMIC | READ_WRITE,
        (Code::ImageQueryLod, _) => Access::QUERY | Access::SAMPLE,
        (Code::TensorQuerySizeARM, _) => Access::QUERY,
        (Code::PtrEqual | Code::PtrNotEqual | Code::PtrDiff, _) => MENTION,
        (Code::EmitMeshTasksEXT, _) => Access::READ,
        (_, Some(Class::Image)) if says("Query") => Access::QUERY,
        (_, Some(Class::Image)) if says("Dref") => SAMPLE | Access::COMPARE,
        (_, Some(Class::Image)) if says("Sample") || says("Gather") || says("QCOM") => SAMPLE,
        _ if says("Write") || says("Store") => Access::WRITE,
        _ if says("Read") || says("Load") || says("Fetch") || says("MatrixMul") || says("RayQuery") => Access::READ,
        _ => READ_WRITE,
    }
}

fn malformed(instruction: RawInstruction<'_>) -> Error {
    Error::invalid(Some(instruction.offset()), format_args!("{} lacks an operand", instruction.code()))
}

/// Switches and extended instructions, which alone need a context, never come to be split into operands here.
struct NoContext;

impl OperandContext for NoContext {
    fn selector_words(&self, _: u32) -> usize {
        1
    }

    fn ext_set(&self, _: u32) -> Option<ExtSet> {
        None
    }
}
