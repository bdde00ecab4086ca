//! Removes what a driver ignores.

use spirula_grammar::{Code, Decoration};
use spirula_ir::{ConstantData, ConstantKind, Decorations, LineId, Module, Operand, Symbol, Type};

use crate::optimize::debug_set;

/// Removes names, source text, lines and the instructions of the debug information sets.
pub fn strip_debug(module: &mut Module) {
    module.preamble.retain(|instruction| instruction.0 == Code::SamplerImageAddressingModeNV);
    remove_extended(module, |module, operands| debug_set(module, operands).is_some());
    module.constants.values_mut().for_each(|constant| constant.name = Symbol::EMPTY);
    module.globals.values_mut().for_each(|global| global.name = Symbol::EMPTY);
    for definition in module.structs.values_mut() {
        definition.name = Symbol::EMPTY;
        definition.members.iter_mut().for_each(|member| member.name = Symbol::EMPTY);
    }
    for function in module.functions.values_mut() {
        function.name = Symbol::EMPTY;
        for position in 0..function.body.order.len() {
            let notes = function.body.notes_mut(function.body.order[position]);
            (notes.name, notes.line) = (Symbol::EMPTY, LineId::NONE);
        }
    }
}

/// Removes the instructions of every `NonSemantic` set, and the decorations that only serve HLSL's reflection.
pub fn strip_non_semantic(module: &mut Module) {
    remove_extended(
        module,
        |module, operands| matches!(operands.first(), Some(&Operand::Text(set)) if module.string(set).starts_with("NonSemantic.")),
    );
    let strip = |module: &mut Module, list| {
        without(module, list, &[Decoration::UserSemantic, Decoration::UserTypeGOOGLE, Decoration::CounterBuffer])
    };
    for global in module.globals.keys() {
        module.globals[global].decorations = strip(module, module.globals[global].decorations);
    }
    for id in module.structs.keys() {
        module.structs[id].decorations = strip(module, module.structs[id].decorations);
        for index in 0..module.structs[id].members.len() {
            module.structs[id].members[index].decorations =
                strip(module, module.structs[id].members[index].decorations);
        }
    }
    let is_semantic = |&name: &Symbol| {
        !["SPV_KHR_non_semantic_info", "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type"]
            .contains(&module.string(name))
    };
    module.declared_extensions = module.declared_extensions.iter().copied().filter(is_semantic).collect();
}

/// The list less these kinds of decoration.
pub(crate) fn without(module: &mut Module, list: Decorations, kinds: &[Decoration]) -> Decorations {
    let all = module.decorations(list);
    if !all.iter().any(|it| kinds.contains(&it.kind)) {
        return list;
    }
    let kept: Vec<_> = all.iter().copied().filter(|it| !kinds.contains(&it.kind)).collect();
    module.add_decorations(&kept)
}

/// Removes the extended instructions whose operands pass the test, and those that refer to one that is removed.
fn remove_extended(module: &mut Module, is_unwanted: impl Fn(&Module, &[Operand]) -> bool) {
    let is_extended = |code| matches!(code, Code::ExtInst | Code::ExtInstWithForwardRefsKHR);
    let mut is_removed = vec![false; module.constants.len()];
    for constant in module.constants.keys() {
        let data = module.constants[constant];
        let ConstantKind::Instruction(code, operands) = data.kind else { continue };
        let refers = |operand: &Operand| operand.constant().is_some_and(|it| is_removed[it.index()]);
        if is_extended(code) && (is_unwanted(module, module.list(operands)) || module.list(operands).iter().any(refers))
        {
            is_removed[constant.index()] = true;
            // A constant cannot leave its module, but one that is plain and unused is never written.
            let (name, decorations) = (Symbol::EMPTY, Decorations::NONE);
            module.constants[constant] = ConstantData {
                ty: Type::BOOL,
                kind: ConstantKind::Scalar(0),
                specialized: false,
                name,
                decorations,
                offset: 0,
            };
        }
    }
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        let mut is_gone = vec![false; body.local_count()];
        for local in std::mem::take(&mut body.order) {
            let refers = |operand: &Operand| match *operand {
                Operand::Local(local) => is_gone[local.index()],
                Operand::Constant(constant) => is_removed[constant.index()],
                _ => false,
            };
            let operands = body.operands(local);
            is_gone[local.index()] =
                is_extended(body[local].op.code()) && (is_unwanted(module, operands) || operands.iter().any(refers));
            if !is_gone[local.index()] {
                body.order.push(local);
            }
        }
        module.functions[function].body = body;
    }
}
