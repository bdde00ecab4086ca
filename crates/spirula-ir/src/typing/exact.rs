//! Rules of SPIR-V that no translation depends on. The lift lets them pass, but a module that is written out obeys them.

use spirula_grammar::{Code as C, Decoration, GlslStd450 as G, StorageClass as S};

use crate::{Error, Op, Operand, Type, TypeKind, View};

impl View<'_> {
    /// Checks an operation that passes [`check_operation`](Self::check_operation) against these rules too.
    pub fn check_exactly(self, op: Op, result: Type, operands: &[Operand]) -> Result<(), Error> {
        broken_rule(self, op, result, operands).map_or(Ok(()), |rule| Err(Error::invalid(format!("{op}: {rule}"))))
    }
}

fn broken_rule(view: View<'_>, op: Op, result: Type, operands: &[Operand]) -> Option<&'static str> {
    let module = view.module;
    let ty = |index: usize| operands.get(index).map_or(Type::VOID, |&operand| view.type_of(operand));
    let class = |index| module.storage_class(ty(index));
    let is_unsigned = |ty| module.sign(ty) != Some(true);
    let (holds, rule) = match (op.code(), op) {
        (C::UDiv | C::UMod, _) => {
            ([result, ty(0), ty(1)].into_iter().all(is_unsigned), "an unsigned division takes and gives unsigned types")
        }
        (C::ConvertFToU | C::UConvert, _) if !is_unsigned(result) => (false, "the result must be unsigned"),
        (C::IAddCarry | C::ISubBorrow | C::UMulExtended, _) => (is_unsigned(ty(0)), "the operands must be unsigned"),
        (C::UConvert | C::SConvert, _) => {
            (module.bits(result).is_none_or(|bits| Some(bits) != module.bits(ty(0))), "the width must change")
        }
        (C::FConvert, _) => (result != ty(0), "the type must change"),
        (C::CompositeConstruct, _) => {
            (module.lanes(result) == 1 || operands.len() > 1, "a vector is made of at least two parts")
        }
        (C::TraceRayKHR, _) => (
            matches!(class(10), Some(S::RayPayloadKHR | S::IncomingRayPayloadKHR)),
            "the last operand must be a ray payload",
        ),
        (C::ExecuteCallableKHR, _) => (
            matches!(class(1), Some(S::CallableDataKHR | S::IncomingCallableDataKHR)),
            "the last operand must be callable data",
        ),
        (C::Store, _) if class(0) == Some(S::Uniform) => {
            (!is_in_uniform_buffer(view, operands[0]), "a uniform buffer cannot be written")
        }
        (_, Op::Std(op)) => match op.get() {
            G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => {
                (class(0) == Some(S::Input), "only an input can be interpolated")
            }
            G::PackDouble2x32 => {
                ((module.bits(result), module.bits(ty(0))) == (Some(64), Some(32)), "the widths are 32 and 64")
            }
            G::UnpackDouble2x32 => {
                ((module.bits(result), module.bits(ty(0))) == (Some(32), Some(64)), "the widths are 64 and 32")
            }
            _ => return None,
        },
        _ => return None,
    };
    (!holds).then_some(rule)
}

/// Follows a few access chains to the variable, which is as many as producers make.
fn is_in_uniform_buffer(view: View<'_>, pointer: Operand) -> bool {
    let base = |&pointer: &Operand| view.definition(pointer).filter(|it| it.1.is_access_chain())?.2.first().copied();
    std::iter::successors(Some(pointer), base).take(8).any(|root| {
        let (module, Operand::Global(global)) = (view.module, root) else { return false };
        let TypeKind::Struct(id) = module.kind(module.innermost_element(module.contents(global))) else { return false };
        module.has_decoration(module.structs[id].decorations, Decoration::Block)
    })
}
