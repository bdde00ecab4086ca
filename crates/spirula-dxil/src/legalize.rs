//! The passes that leave one function, of operations that the lowering has.

use spirula_grammar::Code;
use spirula_ir::{Error, Func, Module, Operand};
use spirula_passes::legalize::{self, Fallbacks, Polyfills};

/// The module's resources must already be as Direct3D has them. Returns the warnings.
pub(crate) fn operations(module: &mut Module, functions: &[Func]) -> Result<Vec<String>, Error> {
    let sets = functions.iter().map(|&it| &module.functions[it].body).flat_map(|body| {
        body.order.iter().filter(|&&it| body[it].op.code() == Code::ExtInst).map(|&it| body.operands(it).first())
    });
    let (mut has_sets, mut prints) = (false, false);
    for set in sets {
        has_sets = true;
        prints |= matches!(set, Some(&Operand::Text(set)) if module.string(set) == "NonSemantic.DebugPrintf");
    }
    if has_sets {
        spirula_passes::strip_non_semantic(module);
    }
    legalize::narrow_switches(module)?;
    let polyfills =
        Polyfills { quantize: true, extended_arithmetic: true, all_extended_arithmetic: true, ..Polyfills::default() };
    legalize::apply_polyfills(module, polyfills)?;
    legalize::apply_fallbacks(module, Fallbacks { ordered_atomics: true, ..Fallbacks::default() })?;
    legalize::shadow_outputs(module)?;
    spirula_passes::optimize::flatten(module)?;
    let warning = "Direct3D cannot print from a shader, so the calls that do are left out";
    Ok(prints.then(|| warning.to_owned()).into_iter().collect())
}
