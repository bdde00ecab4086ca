//! Making and taking apart composites, which only moves scalars about.

use spirula_grammar::Code as C;
use spirula_ir::{Error, Operand, Type};

use super::{Inst, Lowering, Span, Vals, Value};
use crate::code::{Ty, Val};

/// The value at a place that is chosen at run time.
pub(super) fn choose<'b>(index: Val<'b>, values: &[Val<'b>]) -> Val<'b> {
    (1..).zip(&values[1..]).fold(values[0], |chosen, (at, &value)| index.equals(at).select(value, chosen))
}

impl<'b> Lowering<'b> {
    /// Returns whether the operation is one of these.
    #[inline]
    pub(super) fn composite_operation(&mut self, inst: Inst<'b>) -> Result<bool, Error> {
        let mut values = Vals::new();
        match (inst.op.code(), inst.operands) {
            (C::CompositeExtract, &[whole, ref path @ ..]) => {
                let (span, start) = (self.span(whole)?, self.start_of(self.type_of(whole), path)?);
                let part = Span { start: span.start + start, length: self.shapes.leaves(inst.ty) };
                self.locals[inst.local.index()] = Value::Scalars(part);
                return Ok(true);
            }
            (C::CopyObject, &[Operand::Local(value)]) => {
                self.locals[inst.local.index()] = self.locals[value.index()];
                return Ok(true);
            }
            (C::CompositeInsert, &[part, whole, ref path @ ..]) => {
                let (part, start) = (self.values(part)?, self.start_of(inst.ty, path)?);
                values = self.values(whole)?;
                values[start as usize..][..part.len()].copy_from_slice(&part);
            }
            (C::CompositeConstruct | C::CopyObject, parts) => {
                self.check_plain(inst.ty)?;
                for &part in parts {
                    values.extend(self.values(part)?);
                }
            }
            (C::CompositeConstructReplicateEXT, &[part]) => {
                let count = self.layout(inst.ty)?.len();
                values = self.values(part)?.iter().copied().cycle().take(count).collect();
            }
            // A handle is its value and the index of its declaration, so a pair is those of both.
            (C::SampledImage, &[image, sampler]) => {
                values.extend(self.values(image)?.into_iter().chain(self.values(sampler)?))
            }
            (C::Image, &[pair]) => values.extend(self.values(pair)?.into_iter().take(2)),
            (C::Undef, _) => values = self.zeros(inst.ty)?,
            (C::VectorShuffle, &[a, b, ref lanes @ ..]) => {
                let (a, b) = (self.values(a)?, self.values(b)?);
                let lane = |it: &Operand| a.iter().chain(&b).nth(it.literal()? as usize).copied();
                values.extend(lanes.iter().map(|it| lane(it).unwrap_or_else(|| a[0].like(0))));
            }
            (C::VectorExtractDynamic, &[vector, index]) => {
                values.push(choose(self.index(index)?, &self.values(vector)?))
            }
            (C::VectorInsertDynamic, &[vector, value, index]) => {
                let (index, value) = (self.index(index)?, self.scalar(value)?);
                values.extend((0..).zip(self.values(vector)?).map(|(lane, old)| index.equals(lane).select(value, old)));
            }
            _ => return Ok(false),
        }
        self.define(inst.local, &values);
        Ok(true)
    }

    fn start_of(&self, whole: Type, path: &[Operand]) -> Result<u32, Error> {
        self.check_plain(whole)?;
        let path = path.iter().map(|it| it.literal().unwrap_or(0));
        self.shapes.follow(self.module, whole, path).map(|it| it.1).ok_or_else(|| self.type_refusal(whole))
    }

    /// An integer of any width, as a word.
    #[inline]
    pub(super) fn index(&mut self, operand: Operand) -> Result<Val<'b>, Error> {
        Ok(self.scalar(operand)?.resize(Ty::I32, false))
    }
}
