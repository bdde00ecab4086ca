//! Names and decorations, with decoration groups resolved.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirula_binary::RawInstruction;
use spirula_grammar::{BuiltIn, Code, Decoration};

use super::Lifter;
use crate::{Decorated, Decorations, Error, Flags, List, MatrixLayout, Member, Operand, Stride, Symbol};

/// (member, word offset) of the instructions that annotate one id.
type Found = SmallVec<[(Option<u32>, u32); 64]>;

impl Lifter<'_> {
    #[inline]
    pub(super) fn name(&mut self, id: u32) -> Result<Symbol, Error> {
        match self.index.slots.get(id).name {
            0 => Ok(Symbol::EMPTY),
            offset => self.text(&self.at(offset).operand_words()[1..]).map_err(|error| error.at(offset)),
        }
    }

    /// Finds the annotations of `id`, in the module's order.
    fn annotations(&mut self, id: u32, found: &mut Found) -> Result<(), Error> {
        let mut has_groups = false;
        let mut link = self.index.slots.get(id).annotations;
        while let Some(annotation) = link.checked_sub(1).map(|index| self.index.annotations[index as usize]) {
            link = annotation.previous;
            let instruction = self.at(annotation.offset);
            if !matches!(instruction.code(), Code::GroupDecorate | Code::GroupMemberDecorate) {
                found.push((annotation.member, annotation.offset));
                continue;
            }
            has_groups = true;
            let mut group_link = self.index.slots.get(instruction.operand_words()[0]).annotations;
            while let Some(shared) = group_link.checked_sub(1).map(|index| self.index.annotations[index as usize]) {
                group_link = shared.previous;
                let shared_instruction = self.at(shared.offset);
                self.budget.spend(shared_instruction.words().len(), "applying decoration groups")?;
                if matches!(shared_instruction.code(), Code::Decorate | Code::DecorateId | Code::DecorateString) {
                    found.push((annotation.member, shared.offset));
                }
            }
        }
        found.reverse();
        // Groups may overlap, but a decoration that is applied directly may not be repeated.
        if has_groups {
            let mut seen = FxHashSet::default();
            let decoration = |offset| split(self.at(offset)).map(|(kind, parameters, _)| (kind, parameters));
            found.retain(|&mut (member, offset)| decoration(offset).is_none_or(|it| seen.insert((member, it))));
        }
        Ok(())
    }

    /// Stores the decorations in `found`, except those that `claim` takes for itself.
    fn collect(
        &mut self,
        found: &[(Option<u32>, u32)],
        mut claim: impl FnMut(Decoration, &[u32]) -> bool,
    ) -> Result<Decorations, Error> {
        self.decorations.clear();
        for &(_, offset) in found {
            let instruction = self.at(offset);
            let Some((kind, parameters, skip)) = split(instruction) else { continue };
            if !claim(kind, parameters) {
                use Decoration as D;
                // The usual ones need no look at the grammar.
                let operands = match (kind, parameters) {
                    (D::Block | D::BufferBlock | D::NonWritable | D::Flat | D::RelaxedPrecision, []) => List::EMPTY,
                    (D::Location | D::Binding | D::DescriptorSet | D::SpecId, &[word]) => {
                        self.module.add_list(&[Operand::Literal(word)])
                    }
                    (D::BuiltIn, &[word]) if BuiltIn(word).entry().is_some() => {
                        self.module.add_list(&[Operand::Literal(word)])
                    }
                    _ => self.read_list(instruction, skip)?,
                };
                self.decorations.push(Decorated { kind, operands });
            }
        }
        Ok(self.module.add_decorations(&self.decorations))
    }

    /// The decorations of a global, a constant or a function.
    #[inline]
    pub(super) fn decorations_of(&mut self, id: u32) -> Result<Decorations, Error> {
        if self.index.slots.get(id).annotations == 0 {
            return Ok(Decorations::NONE);
        }
        let mut found = Found::new();
        self.annotations(id, &mut found)?;
        found.retain(|annotation| annotation.0.is_none());
        self.collect(&found, |_, _| false)
    }

    /// The decorations of an instruction in a function.
    pub(super) fn flags_of(&mut self, id: u32) -> Result<(Flags, Decorations), Error> {
        let (mut found, mut flags) = (Found::new(), Flags::empty());
        self.annotations(id, &mut found)?;
        let rest = self.collect(&found, |kind, _| {
            flags |= match kind {
                Decoration::NonUniform => Flags::NON_UNIFORM,
                Decoration::NoContraction => Flags::NO_CONTRACTION,
                Decoration::RelaxedPrecision => Flags::RELAXED_PRECISION,
                _ => return false,
            };
            true
        })?;
        Ok((flags, rest))
    }

    pub(super) fn stride_of(&mut self, id: u32) -> Result<Stride, Error> {
        if self.index.slots.get(id).annotations == 0 {
            return Ok(Stride::Implicit);
        }
        let mut found = Found::new();
        self.annotations(id, &mut found)?;
        for &(_, offset) in &found {
            match split(self.at(offset)) {
                Some((Decoration::ArrayStride, &[bytes], _)) => return Ok(Stride::Bytes(bytes)),
                Some((Decoration::ArrayStrideIdEXT, &[stride], _)) => {
                    let Ok(Operand::Constant(constant)) = self.operand(stride) else {
                        return Err(self.misuse(stride, "a constant").at(offset));
                    };
                    return Ok(Stride::Constant(constant));
                }
                _ => {}
            }
        }
        Ok(Stride::Implicit)
    }

    /// Gives a struct's members their names, layout and decorations, and returns those of the struct itself.
    pub(super) fn annotate_struct(&mut self, id: u32, members: &mut [Member]) -> Result<Decorations, Error> {
        let mut found = Found::new();
        self.annotations(id, &mut found)?;
        found.sort_by_key(|annotation| annotation.0);
        let mut own = Decorations::NONE;
        for group in found.chunk_by(|a, b| a.0 == b.0) {
            let Some(index) = group[0].0 else {
                own = self.collect(group, |_, _| false)?;
                continue;
            };
            let member = members.get_mut(index as usize);
            let member =
                member.ok_or_else(|| Error::invalid(format!("struct %{id} has no member {index}")).at(group[0].1))?;
            if let Some(name) = group.iter().map(|it| self.at(it.1)).find(|it| it.code() == Code::MemberName) {
                member.name = self.text(&name.operand_words()[2..]).map_err(|error| error.at(name.offset() as u32))?;
            }
            let (mut offset, mut stride, mut row_major) = (None, None, false);
            member.decorations = self.collect(group, |kind, parameters| {
                match (kind, parameters) {
                    (Decoration::Offset, &[bytes]) => offset = Some(bytes),
                    (Decoration::MatrixStride, &[bytes]) => stride = Some(bytes),
                    (Decoration::RowMajor | Decoration::ColMajor, []) => row_major = kind == Decoration::RowMajor,
                    _ => return false,
                }
                true
            })?;
            member.offset = offset;
            member.matrix = stride.map(|stride| MatrixLayout { stride, row_major });
        }
        Ok(own)
    }
}

/// A decorating instruction's decoration, its parameters, and the number of operands before them.
fn split(instruction: RawInstruction<'_>) -> Option<(Decoration, &[u32], usize)> {
    let skip = match instruction.code() {
        Code::Decorate | Code::DecorateId | Code::DecorateString => 2,
        Code::MemberDecorate | Code::MemberDecorateString | Code::MemberDecorateIdEXT => 3,
        _ => return None,
    };
    let (head, parameters) = instruction.operand_words().split_at_checked(skip)?;
    Some((Decoration(head[skip - 1]), parameters, skip))
}
