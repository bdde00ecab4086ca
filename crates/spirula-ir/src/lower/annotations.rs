//! Names and decorations.

use spirula_grammar::{Code, Decoration};

use super::Writer;
use crate::{Body, Decorations, Flags, Local, Member, Operand, Stride, Symbol, TypeKind};

const FLAGS: [(Flags, Decoration); 3] = [
    (Flags::NON_UNIFORM, Decoration::NonUniform),
    (Flags::NO_CONTRACTION, Decoration::NoContraction),
    (Flags::RELAXED_PRECISION, Decoration::RelaxedPrecision),
];

impl Writer<'_> {
    #[inline]
    pub(super) fn annotate(&mut self, id: u32, name: Symbol, decorations: Decorations) {
        if name != Symbol::EMPTY {
            self.names.write_text(Code::Name, [id], self.module.string(name));
        }
        if decorations != Decorations::NONE {
            self.decorate(id, None, decorations);
        }
    }

    #[inline]
    pub(super) fn annotate_local(&mut self, id: u32, body: &Body, local: Local) {
        let (notes, flags) = (body.notes(local), body[local].flags);
        self.annotate(id, notes.name, notes.decorations);
        if !flags.is_empty() {
            for (_, decoration) in FLAGS.into_iter().filter(|&(flag, _)| flags.contains(flag)) {
                self.decorations.write(Code::Decorate, [id, decoration.0]);
            }
        }
    }

    pub(super) fn annotate_declaration(&mut self, declaration: Operand) {
        let (module, id) = (self.module, self.ids.reach(declaration));
        match declaration {
            Operand::Constant(it) => self.annotate(id, module.constants[it].name, module.constants[it].decorations),
            Operand::Global(it) => self.annotate(id, module.globals[it].name, module.globals[it].decorations),
            Operand::Type(ty) => match module.kind(ty) {
                TypeKind::Array { stride, .. } | TypeKind::Pointer { stride, .. } => self.stride(id, stride),
                TypeKind::Struct(definition) => {
                    let definition = &module.structs[definition];
                    self.annotate(id, definition.name, definition.decorations);
                    (0..).zip(&definition.members).for_each(|(index, member)| self.member(id, index, member));
                }
                _ => {}
            },
            _ => {}
        }
    }

    fn stride(&mut self, id: u32, stride: Stride) {
        match stride {
            Stride::Implicit => {}
            Stride::Bytes(bytes) => self.decorations.write(Code::Decorate, [id, Decoration::ArrayStride.0, bytes]),
            Stride::Constant(constant) => {
                let operands = [id, Decoration::ArrayStrideIdEXT.0, self.ids.reach(constant.into())];
                self.decorations.write(Code::DecorateId, operands);
            }
        }
    }

    fn member(&mut self, id: u32, index: u32, member: &Member) {
        if member.name != Symbol::EMPTY {
            self.names.write_text(Code::MemberName, [id, index], self.module.string(member.name));
        }
        if let Some(offset) = member.offset {
            self.decorations.write(Code::MemberDecorate, [id, index, Decoration::Offset.0, offset]);
        }
        if let Some(matrix) = member.matrix {
            let order = if matrix.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            self.decorations.write(Code::MemberDecorate, [id, index, order.0]);
            self.decorations.write(Code::MemberDecorate, [id, index, Decoration::MatrixStride.0, matrix.stride]);
        }
        self.decorate(id, Some(index), member.decorations);
    }

    fn decorate(&mut self, id: u32, member: Option<u32>, decorations: Decorations) {
        for decorated in self.module.decorations(decorations) {
            let operands = self.module.list(decorated.operands);
            let (whole, of_member) = match operands {
                _ if has_ids(operands) => (Code::DecorateId, Code::MemberDecorateIdEXT),
                [Operand::Text(_)] | [Operand::Text(_), Operand::Text(_)] => {
                    (Code::DecorateString, Code::MemberDecorateString)
                }
                _ => (Code::Decorate, Code::MemberDecorate),
            };
            let start = match member {
                Some(member) => self.decorations.begin(of_member, [id, member, decorated.kind.0]),
                None => self.decorations.begin(whole, [id, decorated.kind.0]),
            };
            self.ids.complete(&mut self.decorations, start, operands);
        }
    }
}

pub(super) fn has_ids(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| !matches!(operand, Operand::Literal(_) | Operand::Text(_)))
}
