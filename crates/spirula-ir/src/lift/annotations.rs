//! Names and decorations.

use spirula_binary::RawInstruction;
use spirula_grammar::{BuiltIn, Code, Decoration};

use super::Lifter;
use super::index::{Annotation, split_decoration};
use crate::{Decorated, Decorations, Error, Flags, List, MatrixLayout, Member, Operand, Stride, Symbol};

impl<'a> Lifter<'a> {
    #[inline(always)]
    pub(super) fn name(&mut self, id: u32) -> Result<Symbol, Error> {
        match self.index.slots.get(id).name {
            0 => Ok(Symbol::EMPTY),
            offset => self.name_in(self.at(offset), 2),
        }
    }

    /// The name that starts at word `start` of an `OpName` or `OpMemberName`.
    fn name_in(&mut self, instruction: RawInstruction<'_>, start: usize) -> Result<Symbol, Error> {
        let words = &instruction.words()[start..];
        // Finds the first byte that is zero or not ASCII.
        let stops = |word: u32| (word.wrapping_sub(0x0101_0101) | word) & 0x8080_8080;
        if let Some(last) = words.iter().position(|&word| stops(word) != 0)
            && let tail = stops(words[last]).trailing_zeros() / 8
            && words[last] >> (8 * tail) & 0xff == 0
        {
            let from = 4 * (instruction.offset() + start - self.index.names.start) as u32;
            return Ok(self.module.add_substring(from..from + 4 * last as u32 + tail));
        }
        self.text(words).map_err(|error| error.at(instruction.offset() as u32))
    }

    /// Steps along the annotations of one id, in the module's order. The first `link` is in the id's slot.
    #[inline(always)]
    fn next_annotation(&self, link: &mut u32) -> Option<(Option<u32>, RawInstruction<'a>)> {
        let &Annotation { member, offset, next, .. } = self.index.annotations.get(link.wrapping_sub(1) as usize)?;
        *link = next;
        Some((member, self.at(offset)))
    }

    /// Adds an instruction's decoration, if it has one, to the list that the module is making.
    fn decorate(&mut self, instruction: RawInstruction<'_>) -> Result<(), Error> {
        use Decoration as D;
        let Some((kind, parameters)) = split_decoration(instruction) else { return Ok(()) };
        // The usual ones need no look at the grammar.
        let operands = match (kind, parameters) {
            (D::Block | D::BufferBlock | D::NonWritable | D::Flat | D::RelaxedPrecision, []) => List::EMPTY,
            (D::Location | D::Binding | D::DescriptorSet | D::SpecId, &[word]) => self.module.add_literal(word),
            (D::BuiltIn, &[word]) if BuiltIn(word).entry().is_some() => self.module.add_literal(word),
            _ => self.read_list(instruction, instruction.operand_words().len() - parameters.len())?,
        };
        self.module.decorations.stage(Decorated { kind, operands });
        Ok(())
    }

    /// The decorations of a global, a constant or a function.
    #[inline(always)]
    pub(super) fn decorations_of(&mut self, id: u32) -> Result<Decorations, Error> {
        match self.index.slots.get(id).annotations {
            0 => Ok(Decorations::NONE),
            first => self.whole_decorations(first),
        }
    }

    fn whole_decorations(&mut self, mut link: u32) -> Result<Decorations, Error> {
        while let Some((member, instruction)) = self.next_annotation(&mut link) {
            if member.is_none() {
                self.decorate(instruction)?;
            }
        }
        Ok(self.module.add_staged_decorations())
    }

    /// The decorations of an instruction in a function.
    pub(super) fn flags_of(&mut self, id: u32) -> Result<(Flags, Decorations), Error> {
        let (mut link, mut flags) = (self.index.slots.get(id).annotations, Flags::empty());
        while let Some((_, instruction)) = self.next_annotation(&mut link) {
            match split_decoration(instruction) {
                Some((Decoration::NonUniform, _)) => flags |= Flags::NON_UNIFORM,
                Some((Decoration::NoContraction, _)) => flags |= Flags::NO_CONTRACTION,
                Some((Decoration::RelaxedPrecision, _)) => flags |= Flags::RELAXED_PRECISION,
                _ => self.decorate(instruction)?,
            }
        }
        Ok((flags, self.module.add_staged_decorations()))
    }

    #[inline(always)]
    pub(super) fn stride_of(&mut self, id: u32) -> Result<Stride, Error> {
        match self.index.slots.get(id).annotations {
            0 => Ok(Stride::Implicit),
            first => self.find_stride(first),
        }
    }

    fn find_stride(&mut self, mut link: u32) -> Result<Stride, Error> {
        while let Some((_, instruction)) = self.next_annotation(&mut link) {
            match split_decoration(instruction) {
                Some((Decoration::ArrayStride, &[bytes])) => return Ok(Stride::Bytes(bytes)),
                Some((Decoration::ArrayStrideIdEXT, &[stride])) => {
                    let Ok(Operand::Constant(constant)) = self.operand(stride) else {
                        return Err(self.misuse(stride, "a constant").at(instruction.offset() as u32));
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
        let (mut link, mut rest) = (self.index.slots.get(id).annotations, std::mem::take(&mut self.member_decorations));
        rest.clear();
        while let Some((index, instruction)) = self.next_annotation(&mut link) {
            let offset = instruction.offset() as u32;
            let Some(index) = index else {
                self.decorate(instruction)?;
                continue;
            };
            let member = members.get_mut(index as usize);
            let member =
                member.ok_or_else(|| Error::invalid(format!("struct %{id} has no member {index}")).at(offset))?;
            match split_decoration(instruction) {
                Some((Decoration::Offset, &[bytes])) => member.offset = Some(bytes),
                Some((Decoration::MatrixStride, &[stride])) => {
                    member.matrix = Some(MatrixLayout { stride, row_major: false });
                }
                _ if instruction.code() != Code::MemberName => rest.push((index, offset)),
                _ if member.name == Symbol::EMPTY => member.name = self.name_in(instruction, 3)?,
                _ => {}
            }
        }
        let own = self.module.add_staged_decorations();
        if !rest.is_sorted_by_key(|it| it.0) {
            rest.sort_by_key(|it| it.0);
        }
        for group in rest.chunk_by(|a, b| a.0 == b.0) {
            let member = &mut members[group[0].0 as usize];
            for &(_, offset) in group {
                match split_decoration(self.at(offset)) {
                    Some((kind @ (Decoration::RowMajor | Decoration::ColMajor), [])) => {
                        member.matrix.iter_mut().for_each(|layout| layout.row_major = kind == Decoration::RowMajor);
                    }
                    _ => self.decorate(self.at(offset))?,
                }
            }
            member.decorations = self.module.add_staged_decorations();
        }
        self.member_decorations = rest;
        Ok(own)
    }
}
