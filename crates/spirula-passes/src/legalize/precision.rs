//! In SPIR-V each operation has its own precision. In ESSL it has the highest among its operands.

use spirula_grammar::{BuiltIn, Class, Code, Decoration, GlslStd450 as G};
use spirula_ir::{Decorations, Error, Flags, Local, Module, Op, Operand, Type, View};

use crate::rewrite::{Action, all, rewrite_function};

/// Gives each operation of full precision whose operands may all be of less a named copy of one, which has full
/// precision.
pub fn keep_precision(module: &mut Module) -> Result<(), Error> {
    let name = module.add_string("full");
    for function in module.functions.keys() {
        let mut lows = Lows { locals: vec![false; module.functions[function].body.local_count()], is_any: false };
        rewrite_function(module, function, all, |rw, local| {
            let raised = lows.visit(rw.view(), local);
            if let Some(index) = raised {
                let operand = rw.body.operands(local)[index];
                let copy = rw.emit(Code::CopyObject, rw.type_of(operand), &[operand]);
                copy.local().into_iter().for_each(|copy| rw.body.notes_mut(copy).name = name);
                rw.body.operands_mut(local)[index] = copy;
            }
            Ok(Action::Keep)
        })?;
    }
    Ok(())
}

/// The values, and the places, that a compiler may take to have less than full precision.
struct Lows {
    locals: Vec<bool>,
    is_any: bool,
}

fn is_relaxed(module: &Module, decorations: Decorations) -> bool {
    module.has_decoration(decorations, Decoration::RelaxedPrecision)
        || matches!(module.built_in(decorations), Some(BuiltIn::PointCoord | BuiltIn::SamplePosition))
}

fn passes_relaxed_member(module: &Module, mut ty: Type, path: &[Operand]) -> bool {
    path.iter().any(|&index| {
        let index = module.number(index);
        let member = index.and_then(|index| module.members(ty).get(index as usize));
        ty = module.part_type(ty, index).unwrap_or(Type::VOID);
        member.is_some_and(|member| is_relaxed(module, member.decorations))
    })
}

impl Lows {
    fn has(&self, module: &Module, operand: Operand) -> bool {
        match operand {
            Operand::Local(local) => self.locals.get(local.index()) == Some(&true),
            Operand::Global(global) => is_relaxed(module, module.globals[global].decorations),
            Operand::Function(callee) => is_relaxed(module, module.functions[callee].decorations),
            _ => false,
        }
    }

    /// Returns the operand to copy, if any.
    fn visit(&mut self, view: View<'_>, local: Local) -> Option<usize> {
        let (module, inst, operands) = (view.module, view.body[local], view.body.operands(local));
        let first = operands.first().copied().unwrap_or(Operand::Literal(0));
        let mut raised = None;
        let is_low = match inst.op {
            _ if inst.flags.contains(Flags::RELAXED_PRECISION) => true,
            // These may be written as any of the values that they receive.
            Op::Param | Op::Result => self.is_any,
            Op::Core(Code::AccessChain | Code::InBoundsAccessChain | Code::CompositeExtract) => {
                let whole = module.pointee(view.type_of(first)).unwrap_or(view.type_of(first));
                self.has(module, first) || passes_relaxed_member(module, whole, &operands[1..])
            }
            Op::Core(Code::Load | Code::VectorShuffle | Code::VectorExtractDynamic | Code::FunctionCall) => {
                self.has(module, first)
            }
            Op::Core(Code::CompositeInsert | Code::VectorInsertDynamic) => false,
            Op::Core(Code::BitCount) => true,
            Op::Std(op)
                if matches!(
                    op.get(),
                    G::FindILsb | G::FindSMsb | G::FindUMsb | G::UnpackHalf2x16 | G::UnpackUnorm4x8 | G::UnpackSnorm4x8
                ) =>
            {
                true
            }
            _ if !self.is_any => false,
            op if op.entry().is_some_and(|entry| entry.class() == Some(Class::Image)) => self.has(module, first),
            Op::Core(_) | Op::Std(_) if module.is_numeric(inst.ty) => {
                // A shift has the precision of what is shifted.
                let count = if (Code::ShiftRightLogical..=Code::ShiftLeftLogical).contains(&inst.op.code()) {
                    1
                } else {
                    usize::MAX
                };
                let has_precision =
                    |it: &(usize, &Operand)| it.1.local().is_some() && module.is_numeric(view.type_of(*it.1));
                let mut deciding = operands.iter().enumerate().take(count).filter(has_precision);
                if deciding.clone().all(|(_, &operand)| self.has(module, operand)) {
                    raised = deciding.next().map(|it| it.0);
                    // With no such operand, it has no precision of its own.
                    raised.is_none()
                } else {
                    false
                }
            }
            _ => false,
        };
        self.locals[local.index()] = is_low;
        self.is_any |= is_low;
        raised
    }
}
