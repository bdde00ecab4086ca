//! Gives out ids, and turns any operand into words.
//!
//! A declaration or function gets its id when something first refers to it. That also queues it, so exactly what is
//! reachable is written.

use rustc_hash::FxHashMap;
use spirula_grammar::Code;

use super::section::Section;
use crate::{Func, Local, Module, Numbering, Operand, Type, TypeKind};

pub(super) struct Ids<'m> {
    module: &'m Module,
    pub(super) bound: u32,
    /// By [`slot`](Self::slot); zero for what nothing refers to yet.
    ids: Vec<u32>,
    numbering: Numbering,
    /// Each type, constant, global and function that has an id, in the order of the ids.
    pub(super) reached: Vec<Operand>,
    /// Each global and function that code has named, as often as it has.
    pub(super) references: Vec<Operand>,
    /// For each local of the function in hand, its id as a literal, or the constant or global that it equals.
    pub(super) locals: Vec<Operand>,
    string_ids: FxHashMap<&'m str, u32>,
    set_ids: FxHashMap<&'m str, u32>,
    signature_ids: FxHashMap<(Type, &'m [Type]), u32>,
    undefined_ids: FxHashMap<Type, u32>,
    pub(super) imports: Section,
    pub(super) strings: Section,
    /// Declarations that the IR does not hold. No other declaration refers to them.
    pub(super) extras: Section,
}

impl<'m> Ids<'m> {
    pub(super) fn new(module: &'m Module) -> Self {
        let numbering = Numbering::new(module);
        let slots = numbering.count();
        Self {
            module,
            bound: 1,
            ids: vec![0; slots],
            numbering,
            reached: Vec::with_capacity(slots),
            references: Vec::with_capacity(64),
            locals: Vec::new(),
            string_ids: FxHashMap::default(),
            set_ids: FxHashMap::default(),
            signature_ids: FxHashMap::default(),
            undefined_ids: FxHashMap::default(),
            imports: Section::default(),
            strings: Section::default(),
            extras: Section::default(),
        }
    }

    #[inline]
    pub(super) fn fresh(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    pub(super) fn slot_count(&self) -> usize {
        self.ids.len()
    }

    /// One index for all types, constants, globals and functions.
    #[inline]
    pub(super) fn slot(&self, operand: Operand) -> Option<usize> {
        self.numbering.index(operand)
    }

    pub(super) fn is_reached(&self, operand: Operand) -> bool {
        self.slot(operand).is_some_and(|slot| self.ids[slot] != 0)
    }

    /// The id of a type, constant, global or function, and zero for any other operand.
    #[inline]
    pub(super) fn reach(&mut self, operand: Operand) -> u32 {
        let Some(slot) = self.slot(operand) else { return 0 };
        if self.ids[slot] == 0 {
            self.ids[slot] = self.fresh();
            self.reached.push(operand);
        }
        self.ids[slot]
    }

    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> u32 {
        self.reach(Operand::Type(ty))
    }

    #[inline]
    pub(super) fn define(&mut self, local: Local) -> u32 {
        let id = self.fresh();
        self.locals[local.index()] = Operand::Literal(id);
        id
    }

    /// What a local stands for. Two values are the same if this is.
    #[inline]
    pub(super) fn resolve(&self, operand: Operand) -> Operand {
        operand.local().map_or(operand, |local| self.locals[local.index()])
    }

    /// The word of an operand that is not a string in place.
    #[inline]
    pub(super) fn word(&mut self, operand: Operand) -> u32 {
        match self.resolve(operand) {
            Operand::Literal(word) => word,
            Operand::String(text) => self.string(self.module.string(text)),
            named @ (Operand::Global(_) | Operand::Function(_)) => {
                self.references.push(named);
                self.reach(named)
            }
            declared => self.reach(declared),
        }
    }

    /// Writes the operands of the instruction that begins at `start`, and ends it.
    #[inline]
    pub(super) fn complete(&mut self, section: &mut Section, start: usize, operands: &[Operand]) {
        for &operand in operands {
            match operand {
                Operand::Text(text) => self.text(section, start, self.module.string(text)),
                _ => section.words.push(self.word(operand)),
            }
        }
        section.end(start);
    }

    fn text(&mut self, section: &mut Section, start: usize, text: &'m str) {
        match Code::from_word(section.words[start]) {
            Code::ExtInst | Code::ExtInstWithForwardRefsKHR if section.words.len() == start + 3 => {
                section.words.push(self.set(text));
            }
            _ => section.text(text),
        }
    }

    pub(super) fn string(&mut self, text: &'m str) -> u32 {
        *self.string_ids.entry(text).or_insert_with(|| {
            self.strings.write_text(Code::String, [self.bound], text);
            self.bound += 1;
            self.bound - 1
        })
    }

    /// The id of the extended instruction set with this name.
    pub(super) fn set(&mut self, name: &'m str) -> u32 {
        *self.set_ids.entry(name).or_insert_with(|| {
            self.imports.write_text(Code::ExtInstImport, [self.bound], name);
            self.bound += 1;
            self.bound - 1
        })
    }

    /// The id of a function's type.
    pub(super) fn signature(&mut self, function: Func) -> u32 {
        let function = &self.module.functions[function];
        let key = (function.result, &function.parameters[..]);
        if let Some(&id) = self.signature_ids.get(&key) {
            return id;
        }
        let (id, result) = (self.fresh(), self.ty(function.result));
        let start = self.extras.begin(Code::TypeFunction, [id, result]);
        for &parameter in key.1 {
            let parameter = self.ty(parameter);
            self.extras.words.push(parameter);
        }
        self.extras.end(start);
        self.signature_ids.insert(key, id);
        id
    }

    /// An `OpUndef`, for edges that SPIR-V's structure demands and that are never taken.
    pub(super) fn undefined(&mut self, ty: Type) -> u32 {
        if let Some(&id) = self.undefined_ids.get(&ty) {
            return id;
        }
        let (type_id, id) = (self.ty(ty), self.fresh());
        self.extras.write(Code::Undef, [type_id, id]);
        self.undefined_ids.insert(ty, id);
        id
    }

    /// Writes a number of type `ty`, whose sign fills the rest of its word.
    pub(super) fn number(&self, section: &mut Section, ty: Type, value: u64) {
        match self.module.kind(ty) {
            TypeKind::Int { bits: 64, .. } | TypeKind::Float { bits: 64, .. } => {
                section.words.extend([value as u32, (value >> 32) as u32]);
            }
            TypeKind::Int { bits: bits @ 1..32, signed: true } => {
                section.words.push(((value as i32) << (32 - bits) >> (32 - bits)) as u32);
            }
            _ => section.words.push(value as u32),
        }
    }
}
