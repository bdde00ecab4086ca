//! What each instruction really does, given the memory that it touches and the function that it calls.

use smallvec::SmallVec;
use spirula_grammar::{BuiltIn, Code, Decoration, MemoryAccess, StorageClass};
use spirula_ir::{Body, Effects, Func, Global, Local, Module, Op, Operand};

use super::{Info, Marks, Plan};

/// A piece of memory that is disjoint from all others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Root {
    /// Memory that other invocations can see, where anything may alias.
    #[default]
    Shared,
    /// Memory that never changes.
    ReadOnly,
    /// Memory whose every access has to happen, once and in order.
    Volatile,
    Global(Global),
    /// A variable or a parameter.
    Local(Local),
}

/// What a call does.
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    /// Its effects on anything but its arguments.
    pub(super) effects: Effects,
    written_parameters: SmallVec<[bool; 16]>,
}

impl Summary {
    pub(super) fn writes_parameter(&self, parameter: usize) -> bool {
        self.written_parameters.get(parameter).copied().unwrap_or(true)
    }
}

impl Plan {
    pub(super) fn survey(&mut self, module: &Module, function: Func, body: &Body) {
        let new_globals = module.globals.keys().skip(self.global_roots.len());
        self.global_roots.extend(new_globals.map(|it| global_root(module, it)));
        self.infos.clear();
        self.infos.resize(body.local_count(), Info::default());
        let (parameters, rest) = body.order.split_at(module.functions[function].parameters.len());
        for &parameter in parameters {
            match module.storage_class(body[parameter].ty) {
                Some(StorageClass::Function) => self.make_root(parameter),
                Some(StorageClass::UniformConstant) => self.info(parameter).root = Root::ReadOnly,
                _ => {}
            }
        }
        for &local in rest {
            let op = body[local].op;
            self.info(local).effects = op.effects();
            // One test, and no jump to guess, for most.
            if (Code::FunctionCall..=Code::InBoundsAccessChain).contains(&op.code()) {
                match op.code() {
                    Code::Load => self.survey_load(module, body, local),
                    Code::AccessChain | Code::InBoundsAccessChain => self.follow_chain(module, body, local),
                    Code::Variable => {
                        self.make_root(local);
                        self.info(local).loop_depth = u16::MAX;
                    }
                    Code::FunctionCall => self.info(local).effects = self.call_effects(body, body.operands(local)),
                    _ => {}
                }
            }
        }
        self.summaries.resize(module.functions.len(), Summary::default());
        // Nothing calls an entry point.
        if module.entry_points.iter().all(|entry| entry.function != function) {
            self.summaries[function.index()] = self.summarize(body, parameters);
        }
    }

    #[inline(never)]
    fn summarize(&mut self, body: &Body, parameters: &[Local]) -> Summary {
        let mut outward = Effects::empty();
        for &local in &body.order {
            let effects = self.info(local).effects;
            if !effects.is_empty() && matches!(body[local].op, Op::Core(_) | Op::Std(_)) {
                outward |= self.outward_effects(body, local);
                if effects.contains(Effects::WRITES) {
                    for root in self.local_roots(body, local, true) {
                        self.info(root).marks |= Marks::WRITTEN;
                    }
                }
            }
        }
        let is_written = |parameter: &Local| self.infos[parameter.index()].marks.contains(Marks::WRITTEN);
        Summary { effects: outward, written_parameters: parameters.iter().map(is_written).collect() }
    }

    fn make_root(&mut self, local: Local) {
        let info = self.info(local);
        (info.root, info.marks) = (Root::Local(local), Marks::FIXED);
    }

    /// The memory that a pointer leads to. Device addresses keep the default.
    #[inline(always)]
    pub(super) fn root(&self, body: &Body, pointer: Operand) -> Root {
        match pointer {
            Operand::Global(global) => self.global_roots[global.index()],
            Operand::Local(local) if body[local].op.code() != Code::Load => self.infos[local.index()].root,
            _ => Root::Shared,
        }
    }

    fn is_fixed(&self, pointer: Operand) -> bool {
        pointer.local().is_none_or(|local| self.infos[local.index()].marks.contains(Marks::FIXED))
    }

    fn follow_chain(&mut self, module: &Module, body: &Body, chain: Local) {
        let (base, indices) = (body.operands(chain)[0], &body.operands(chain)[1..]);
        let mut root = self.root(body, base);
        let is_volatile = |member: &spirula_ir::Member| module.has_decoration(member.decorations, Decoration::Volatile);
        if root == Root::Shared
            && let Some(block) = module.pointee(spirula_ir::View { module, body }.type_of(base))
        {
            // Only a block's own members can be volatile, and an array of blocks takes one index more.
            let members = module.members(module.innermost_element(block));
            let selected = indices.iter().take(2).filter_map(|&index| members.get(module.number(index)? as usize));
            root = if selected.into_iter().any(is_volatile) { Root::Volatile } else { root };
        }
        let is_fixed = self.is_fixed(base) && indices.iter().all(|index| index.constant().is_some());
        let info = self.info(chain);
        info.root = root;
        info.marks.set(Marks::FIXED, is_fixed);
    }

    #[inline(always)]
    fn survey_load(&mut self, module: &Module, body: &Body, load: Local) {
        let operands = body.operands(load);
        let access = MemoryAccess(operands.get(1).and_then(|mask| mask.literal()).unwrap_or(0));
        let root = if access.contains(MemoryAccess::Volatile) { Root::Volatile } else { self.root(body, operands[0]) };
        let is_fixed = self.is_fixed(operands[0]) && !matches!(root, Root::Shared | Root::Volatile);
        let info = self.info(load);
        info.root = root;
        info.marks.set(Marks::FIXED, is_fixed && module.storage_class(body[load].ty).is_none());
        info.effects = match root {
            Root::ReadOnly => Effects::empty(),
            Root::Volatile => Effects::READS | Effects::WRITES,
            _ => Effects::READS,
        };
    }

    pub(super) fn callee(&self, operands: &[Operand]) -> Option<&Summary> {
        if let Some(Operand::Function(callee)) = operands.first() { self.summaries.get(callee.index()) } else { None }
    }

    #[inline(never)]
    fn call_effects(&self, body: &Body, operands: &[Operand]) -> Effects {
        let Some(summary) = self.callee(operands) else { return Effects::all() };
        let mut effects = summary.effects;
        for (parameter, &argument) in operands[1..].iter().enumerate() {
            if let Root::Local(_) = self.root(body, argument) {
                effects |=
                    if summary.writes_parameter(parameter) { Effects::READS | Effects::WRITES } else { Effects::READS };
            }
        }
        effects
    }

    /// The effects of an instruction that do not concern this function's variables and parameters.
    #[inline]
    pub(super) fn outward_effects(&self, body: &Body, local: Local) -> Effects {
        let (effects, operands) = (self.infos[local.index()].effects, body.operands(local));
        let is_local = |pointer| matches!(self.root(body, pointer), Root::Local(_));
        match body[local].op {
            Op::Core(Code::Load | Code::Store) if is_local(operands[0]) => Effects::empty(),
            Op::Core(Code::Return | Code::ReturnValue | Code::Unreachable) => Effects::empty(),
            Op::Core(Code::FunctionCall) => self.callee(operands).map_or(effects, |summary| summary.effects),
            _ => effects,
        }
    }

    /// The variables and parameters that an instruction is given pointers to; if `written`, those that it may change.
    #[inline]
    pub(super) fn local_roots(&self, body: &Body, local: Local, written: bool) -> SmallVec<[Local; 4]> {
        let (code, operands) = (body[local].op.code(), body.operands(local));
        let callee = self.callee(operands).filter(|_| written && code == Code::FunctionCall);
        let mut roots = SmallVec::new();
        for (index, &operand) in operands.iter().enumerate().take(if code == Code::Store { 1 } else { usize::MAX }) {
            if let Root::Local(root) = self.root(body, operand)
                && callee.is_none_or(|summary| summary.writes_parameter(index - 1))
            {
                roots.push(root);
            }
        }
        roots
    }
}

fn global_root(module: &Module, global: Global) -> Root {
    let decorations = module.globals[global].decorations;
    let is_volatile = || {
        module.has_decoration(decorations, Decoration::Volatile)
            || module.built_in(decorations) == Some(BuiltIn::HelperInvocation)
    };
    let is_storage = || {
        let block = module.as_struct(module.innermost_element(module.contents(global)));
        block.is_none_or(|block| module.has_decoration(block.decorations, Decoration::BufferBlock))
    };
    match module.global_class(global) {
        StorageClass::Private | StorageClass::Output => Root::Global(global),
        StorageClass::UniformConstant | StorageClass::PushConstant => Root::ReadOnly,
        StorageClass::Uniform if !is_storage() => Root::ReadOnly,
        _ if is_volatile() => Root::Volatile,
        // Reporting an intersection shortens the ray.
        StorageClass::Input if module.built_in(decorations) == Some(BuiltIn::RayTmaxKHR) => Root::Shared,
        StorageClass::Input => Root::ReadOnly,
        _ => Root::Shared,
    }
}
