//! Specialization, for targets in which a pipeline can set only scalars, and few things can depend on them.

use rustc_hash::FxHashMap;
use spirula_grammar::{BuiltIn, Code as C, Decoration, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Body, Constant, ConstantKind, Error, Local, Module, Notes, Op, OpSet, Operand, Type, TypeKind};

use super::store_initializers;
use crate::rewrite::Operands;
use crate::specialize::fix_ids;

/// Fixes the specialization constants that have to be known early, and returns their ids.
///
/// Those are the ones that `is_settable` rejects by type and id, that share an id but not a default, or that decide a
/// scope, a texel offset or an array's length. A workgroup's size and the length of a workgroup variable may stay open,
/// if they take no more than arithmetic.
pub fn fold_structural_constants(module: &mut Module, is_settable: impl Fn(&Module, Type, u32) -> bool) -> Vec<u32> {
    if !module.constants.values().any(|it| it.specialized) {
        return Vec::new();
    }
    let needs = needs(module);
    let id_of =
        |module: &Module, it: Constant| module.decoration_number(module.constants[it].decorations, Decoration::SpecId);
    let (mut folded, mut firsts) = (Vec::new(), FxHashMap::default());
    for (constant, data) in module.constants.iter() {
        let Some(id) = id_of(module, constant) else { continue };
        let is_alike = *firsts.entry(id).or_insert((data.ty, data.kind)) == (data.ty, data.kind);
        if needs[constant.index()] == Need::Fixed || !is_alike || !is_settable(module, data.ty, id) {
            folded.push(id);
        }
    }
    fix_ids(module, folded)
}

/// How early a constant's value is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Running,
    Pipeline,
    Fixed,
}

fn needs(module: &Module) -> Vec<Need> {
    let mut needs = vec![Need::Running; module.constants.len()];
    let mut raise = |operand: Operand, need: Need| {
        operand.constant().into_iter().for_each(|it| needs[it.index()] = need.max(needs[it.index()]));
    };
    let length =
        |ty| if let TypeKind::Array { length, .. } = module.kind(ty) { length.map(Operand::from) } else { None };
    for ty in module.all_types() {
        let is_shared = module.storage_class(ty) == Some(StorageClass::Workgroup);
        module.for_each_part(module.kind(ty), |part| {
            if let Some(length) = if let Operand::Type(part) = part { length(part) } else { None } {
                raise(length, if is_shared { Need::Pipeline } else { Need::Fixed });
            }
        });
    }
    let has_open_arrays = module.all_types().filter_map(length).any(|it| module.scalar_bits(it).is_none());
    for function in module.functions.values() {
        function.modes.iter().flat_map(|it| module.list(it.1)).for_each(|&it| raise(it, Need::Pipeline));
        let body = &function.body;
        if body.ops().may_meet(&STRUCTURAL) {
            for &local in body.order.iter().filter(|&&it| STRUCTURAL.may_hold(body[it].op)) {
                structural_operands(body[local].op.code(), body.operands(local))
                    .iter()
                    .for_each(|&it| raise(it, Need::Fixed));
            }
        }
        if has_open_arrays {
            body.order.iter().filter_map(|&it| length(body[it].ty)).for_each(|it| raise(it, Need::Fixed));
        }
    }
    for (constant, data) in module.constants.iter() {
        length(data.ty).into_iter().for_each(|it| raise(it, Need::Fixed));
        if module.built_in(data.decorations) == Some(BuiltIn::WorkgroupSize) {
            raise(constant.into(), Need::Pipeline);
        }
    }
    for (constant, data) in module.constants.iter().rev() {
        let is_plain = match data.kind {
            ConstantKind::Operation(C::IAdd | C::ISub | C::IMul | C::UDiv | C::SDiv | C::UMod, _) => {
                matches!(data.ty, Type::I32 | Type::U32)
            }
            ConstantKind::Operation(code, _) => code == C::CompositeExtract,
            kind => matches!(kind, ConstantKind::Composite(_)) && !module.is_aggregate(data.ty),
        };
        let need = match needs[constant.index()] {
            Need::Pipeline if !is_plain => Need::Fixed,
            need => need,
        };
        let parts = module.list(data.kind.operands()).iter().filter_map(|it| it.constant());
        parts.for_each(|it| needs[it.index()] = need.max(needs[it.index()]));
    }
    needs
}

/// The operations that may have [`structural_operands`].
const STRUCTURAL: OpSet = OpSet::codes(&[C::ControlBarrier, C::MemoryBarrier])
    .with_range(C::ImageSampleImplicitLod, C::ImageDrefGather)
    .with_range(C::AtomicLoad, C::AtomicXor)
    .with_range(C::GroupNonUniformElect, C::GroupNonUniformQuadSwap);

/// The operands that source languages spell as part of an operation's name, or want as literals.
fn structural_operands(code: C, operands: &[Operand]) -> &[Operand] {
    let range = match code {
        C::ControlBarrier | C::MemoryBarrier => 0..operands.len(),
        C::GroupNonUniformQuadBroadcast | C::GroupNonUniformQuadSwap => 0..operands.len(),
        C::ImageGather | C::ImageDrefGather => 2..operands.len(),
        _ if (C::ImageSampleImplicitLod..=C::ImageSampleProjDrefExplicitLod).contains(&code) => {
            // An offset comes last.
            let has_offset = |it: &Operand| it.literal().is_some_and(|mask| mask & 0x18 != 0);
            operands.len() - usize::from(operands.iter().any(has_offset))..operands.len()
        }
        _ if (C::AtomicLoad..=C::AtomicXor).contains(&code) => 1..3,
        _ if (C::GroupNonUniformElect..=C::GroupNonUniformQuadSwap).contains(&code) => 0..1,
        _ => 0..0,
    };
    operands.get(range).unwrap_or_default()
}

/// Has each function compute the constants that are no literals: expressions over specialization constants, infinities
/// and NaNs, and what is made of those. Returns whether a function has an infinity or a NaN.
pub fn compute_constants(module: &mut Module) -> Result<bool, Error> {
    let mut is_computed = Vec::new();
    for (constant, data) in module.constants.iter() {
        let has_computed = |it: &Operand| it.constant().is_some_and(|it| is_computed.get(it.index()) == Some(&true));
        let computed = match data.kind {
            ConstantKind::Scalar(bits) => is_infinite(module, data.ty, bits),
            ConstantKind::Specializable(_) => false,
            kind => data.specialized || module.list(kind.operands()).iter().any(has_computed),
        };
        if computed {
            is_computed.resize(module.constants.len(), false);
            is_computed[constant.index()] = true;
        }
    }
    if is_computed.is_empty() {
        return Ok(false);
    }
    let mut computer = Computer { is_computed, budget: Budget::for_size(module.size()), has_infinity: false };
    if module.globals.values().any(|it| it.initializer.is_some_and(|it| computer.wanted(it).is_some())) {
        store_initializers(module, |_, _| true)?;
    }
    for function in module.functions.keys() {
        let mut body = std::mem::take(&mut module.functions[function].body);
        computer.function(module, &mut body)?;
        module.functions[function].body = body;
    }
    Ok(computer.has_infinity)
}

/// Whether these are the bits of an infinity or a NaN.
pub(super) fn is_infinite(module: &Module, ty: Type, bits: u64) -> bool {
    let exponent = match module.kind(ty) {
        TypeKind::Float { bits: 16, encoding: None } => 0x7c00,
        TypeKind::Float { bits: 32, encoding: None } => f32::INFINITY.to_bits().into(),
        TypeKind::Float { bits: 64, encoding: None } => f64::INFINITY.to_bits(),
        _ => return false,
    };
    bits & exponent == exponent
}

struct Computer {
    is_computed: Vec<bool>,
    budget: Budget,
    has_infinity: bool,
}

impl Computer {
    fn wanted(&self, operand: Operand) -> Option<Constant> {
        operand.constant().filter(|it| self.is_computed.get(it.index()) == Some(&true))
    }

    fn function(&mut self, module: &mut Module, body: &mut Body) -> Result<(), Error> {
        let mut pending = Vec::new();
        body.for_each_operand(|it| pending.extend(self.wanted(it)));
        let mut values = FxHashMap::<Constant, Operand>::default();
        while let Some(constant) = pending.pop() {
            if values.insert(constant, constant.into()).is_none() {
                let parts = module.list(module.constants[constant].kind.operands());
                self.budget.spend(1 + parts.len(), "computing constants in each function")?;
                pending.extend(parts.iter().filter_map(|&it| self.wanted(it)));
            }
        }
        if values.is_empty() {
            return Ok(());
        }
        // Each constant was made after its parts.
        let mut constants: Vec<_> = values.keys().copied().collect();
        constants.sort_unstable();
        let is_head = |it: &&Local| matches!(body[**it].op, Op::Param | Op::Core(C::Variable));
        let rest = body.order.split_off(body.order.iter().take_while(is_head).count());
        let head = body.order.len();
        let value =
            |values: &FxHashMap<_, _>, it: Operand| it.constant().and_then(|it| values.get(&it).copied()).unwrap_or(it);
        for constant in constants {
            let (data, (code, operands)) = (module.constants[constant], self.instruction(module, constant)?);
            let operands: Operands = operands.into_iter().map(|it| value(&values, it)).collect();
            let notes = Notes { name: data.name, offset: data.offset, ..Notes::NONE };
            values.insert(constant, body.append(code.into(), data.ty, &operands, notes).into());
        }
        for position in 0..head {
            let variable = body.order[position];
            if let [class, first] = *body.operands(variable)
                && self.wanted(first).is_some()
            {
                body.set_operands(variable, &[class]);
                body.append(C::Store.into(), Type::VOID, &[variable.into(), value(&values, first)], Notes::NONE);
            }
        }
        let computing = std::mem::replace(&mut body.order, rest);
        body.map_operands(|it| if self.wanted(it).is_some() { value(&values, it) } else { it });
        body.order.splice(..0, computing);
        Ok(())
    }

    fn instruction(&mut self, module: &mut Module, constant: Constant) -> Result<(C, Operands), Error> {
        let data = module.constants[constant];
        let code = match data.kind {
            ConstantKind::Scalar(bits) => {
                let unsigned = TypeKind::Int { bits: module.bits(data.ty).unwrap_or(32), signed: false };
                let unsigned = module.intern_type(unsigned);
                self.has_infinity = true;
                return Ok((C::Bitcast, Operands::from_slice(&[module.splat(unsigned, bits).into()])));
            }
            ConstantKind::Operation(code, _) => code,
            ConstantKind::Instruction(C::ConstantCompositeReplicateEXT | C::SpecConstantCompositeReplicateEXT, _) => {
                C::CompositeConstructReplicateEXT
            }
            ConstantKind::Instruction(code, _) => return Err(Error::unsupported(code.to_string()).at(data.offset)),
            _ => C::CompositeConstruct,
        };
        Ok((code, module.list(data.kind.operands()).into()))
    }
}
