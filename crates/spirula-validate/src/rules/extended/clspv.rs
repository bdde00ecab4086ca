//! `NonSemantic.ClspvReflection`.

use rustc_hash::{FxHashMap, FxHashSet};
use spirula_grammar::{ClspvReflection as C, Code, ExecutionModel, ExtSet};

use super::{X, Y, is_number, is_string, refers_to, returns_void};
use crate::fault::Check;
use crate::module::{Derived, Inst, Module};
use crate::rules::extensions::known_version;

const LATEST: u32 = 7;

/// The version of the set that brought an instruction.
fn since(inst: Inst<'_>) -> u32 {
    match inst.arg(1) {
        // Its optional operands came later.
        number if number == C::Kernel.0 && inst.args().len() > Y + 1 => 5,
        number if number <= C::PropertyRequiredWorkgroupSize.0 => 1,
        number if number <= C::SpecConstantSubgroupMaxSize.0 => 2,
        number if number <= C::ImageArgumentInfoChannelDataTypeUniform.0 => 3,
        number if number <= C::ArgumentUniformTexelBuffer.0 => 4,
        _ => 5,
    }
}

pub(super) fn check(inst: Inst<'_>) -> Check {
    let version = known_version(inst.operand(0), 1, LATEST)?;
    returns_void(inst)?;
    let operation = C(inst.arg(1));
    // spirv-val has no rules for the instructions after this one.
    let entry = ExtSet::ClspvReflection.table().by_value(operation.0);
    let Some(entry) = entry.filter(|_| operation.0 <= C::PrintfBufferPointerPushConstant.0) else { return Ok(()) };
    let least = since(inst);
    ensure!(version >= least, inst, "extended.version", "this {} needs version {least} of its set", inst.name());
    let mut names = entry.operand_names();
    let count = if operation == C::PrintfInfo { usize::MAX } else { entry.operands().len() };
    for index in (X..inst.args().len()).take(count) {
        // Throughout the set, an operand's name settles what it must be.
        match names.next().unwrap_or_default() {
            "Kernel" if operation == C::Kernel => {}
            "Kernel" | "Decl" => is_sibling(inst, index, C::Kernel)?,
            "ArgInfo" => is_sibling(inst, index, C::ArgumentInfo)?,
            "Name" | "Type Name" | "TypeName" | "Attributes" | "Data" | "FormatString" => is_string(inst, index)?,
            _ => is_number(inst, index)?,
        }
    }
    if operation == C::Kernel { kernel(inst) } else { Ok(()) }
}

fn is_sibling(inst: Inst<'_>, index: usize, wanted: C) -> Check {
    let other = inst.operand(index);
    let holds = other.code() == Code::ExtInst && other.args()[..X] == [inst.arg(0), wanted.0];
    refers_to(inst, index, holds, format_args!("the instruction {wanted:?} of the same import"))
}

/// For each function that entry points name: whether all are compute shaders, and their names.
struct Kernels(FxHashMap<u32, (bool, FxHashSet<String>)>);

impl Derived for Kernels {
    fn derive(module: &Module<'_>) -> Self {
        let mut kernels = FxHashMap::default();
        for entry_point in &module.entry_points {
            let (is_compute, names) = kernels.entry(entry_point.function).or_insert((true, FxHashSet::default()));
            *is_compute &= entry_point.model == ExecutionModel::GLCompute;
            names.insert(entry_point.name(module).into_owned());
        }
        Self(kernels)
    }
}

fn kernel(inst: Inst<'_>) -> Check {
    const RULE: &str = "extended.kernel";
    let (kernels, function, name) = (inst.module.derived::<Kernels>(), inst.operand(X), inst.operand(Y));
    let Some((true, names)) = kernels.0.get(&function.id()) else {
        fail!(inst, RULE, "{function} must be the function of GLCompute entry points, and of no others");
    };
    inst.module.spend(name.args().len())?;
    ensure!(
        names.contains(&*name.string(0).0),
        inst,
        RULE,
        "{name} must hold the name of an entry point of {function}"
    );
    Ok(())
}
