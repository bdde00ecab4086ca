//! Removes the members of buffers and push constants that no code uses. The others keep their offsets.

use spirula_grammar::{Code, StorageClass};
use spirula_ir::{Body, Local, Module, Operand, Type, TypeKind, View};

struct Usage {
    /// By type, whether every member at any depth has to stay.
    is_whole: Vec<bool>,
    /// By type, for each member of a struct, whether a chain selects it.
    members: Vec<Vec<bool>>,
}

pub(super) fn run(module: &mut Module) {
    // Debug information describes each member.
    if module.structs.is_empty() || module.constants.values().any(|constant| module.is_void(constant.ty)) {
        return;
    }
    let usage = Usage::new(module);
    let count_before = |count: &mut u32, &is_used: &bool| Some(std::mem::replace(count, *count + u32::from(is_used)));
    let mut numbers: Vec<Vec<u32>> = vec![Vec::new(); module.type_count()];
    for ty in module.all_types().filter(|&ty| usage.shrinks(module, ty)) {
        numbers[ty.index()] = usage.members[ty.index()].iter().scan(0, count_before).collect();
    }
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        for position in 0..body.order.len() {
            let local = body.order[position];
            let mut changes = Vec::new();
            for_each_selection(module, &body, local, |ty, operand, index| {
                changes.extend(numbers[ty.index()].get(index as usize).map(|&new| (operand, new)));
            });
            for (operand, new) in changes {
                let ty = View { module, body: &body }.type_of(body.operands(local)[operand]);
                body.operands_mut(local)[operand] =
                    if module.is_void(ty) { Operand::Literal(new) } else { module.splat(ty, new.into()).into() };
            }
        }
        module.functions[function].body = body;
    }
    for ty in module.all_types().filter(|ty| numbers.get(ty.index()).is_some_and(|it| !it.is_empty())) {
        let (TypeKind::Struct(id), mut is_used) = (module.kind(ty), usage.members[ty.index()].iter()) else { continue };
        module.structs[id].members.retain(|_| is_used.next() == Some(&true));
    }
}

/// Calls `visit` with each struct that an instruction selects a member of, the operand that does so, and its value.
fn for_each_selection(module: &Module, body: &Body, local: Local, mut visit: impl FnMut(Type, usize, u32)) {
    if !selects(body, local) {
        return;
    }
    let operands = body.operands(local);
    let mut ty = module.pointee(View { module, body }.type_of(operands[0]));
    for (position, &index) in operands.iter().enumerate().skip(1) {
        let (Some(whole), index) = (ty, module.number(index)) else { return };
        if let Some(index) = index.filter(|&index| (index as usize) < module.members(whole).len()) {
            visit(whole, position, index);
        }
        ty = module.part_type(whole, index);
    }
}

fn selects(body: &Body, local: Local) -> bool {
    body[local].op.is_access_chain() || body[local].op.code() == Code::ArrayLength
}

impl Usage {
    fn new(module: &Module) -> Self {
        let members = module.all_types().map(|ty| vec![false; module.members(ty).len()]).collect();
        let (mut usage, mut whole) = (Self { is_whole: vec![false; module.type_count()], members }, Vec::new());
        let is_buffer = |ty| {
            matches!(
                module.storage_class(ty),
                Some(StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant)
            )
        };
        whole.extend(module.constants.values().map(|constant| constant.ty));
        for data in module.globals.values() {
            let is_linked = module.has_decoration(data.decorations, spirula_grammar::Decoration::LinkageAttributes);
            whole
                .extend((is_linked || !is_buffer(data.ty)).then_some(data.ty).into_iter().chain(data.untyped_contents));
        }
        let listed = module.constants.values().flat_map(|constant| module.list(constant.kind.operands()));
        whole.extend(listed.filter_map(|it| if let Operand::Type(ty) = it { Some(ty) } else { None }));
        for body in module.functions.values().map(|function| &function.body) {
            for &local in &body.order {
                for_each_selection(module, body, local, |ty, _, index| {
                    usage.members[ty.index()][index as usize] = true
                });
                let (ty, selects) = (body[local].ty, selects(body, local));
                whole.extend((!selects || !is_buffer(ty)).then_some(ty));
                for &operand in &body.operands(local)[usize::from(selects)..] {
                    whole.push(if let Operand::Type(ty) = operand {
                        ty
                    } else {
                        View { module, body }.type_of(operand)
                    });
                }
                usage.keep_whole(module, &mut whole);
            }
        }
        usage.keep_whole(module, &mut whole);
        // A struct keeps at least one member.
        for members in usage.members.iter_mut().filter(|members| !members.contains(&true)) {
            members.iter_mut().take(1).for_each(|first| *first = true);
        }
        usage
    }

    fn keep_whole(&mut self, module: &Module, pending: &mut Vec<Type>) {
        while let Some(ty) = pending.pop() {
            if !std::mem::replace(&mut self.is_whole[ty.index()], true) {
                module.for_each_part(module.kind(ty), |part| {
                    pending.extend(if let Operand::Type(part) = part { Some(part) } else { None })
                });
            }
        }
    }

    fn shrinks(&self, module: &Module, ty: Type) -> bool {
        !self.is_whole[ty.index()]
            && self.members[ty.index()].contains(&false)
            && module.members(ty).iter().all(|member| member.offset.is_some())
    }
}
