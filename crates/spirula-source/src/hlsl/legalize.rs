//! The passes that remove the operations that HLSL lacks, in order.

use spirula_ir::{Error, Module};
use spirula_passes::legalize::{self, Fallbacks, Polyfills};

/// Returns the warnings.
pub(super) fn operations(module: &mut Module) -> Result<Vec<String>, Error> {
    legalize::narrow_switches(module)?;
    // HLSL's `%` is C's, and its `min` and `max` pass over a NaN.
    let polyfills = Polyfills {
        remainder: false,
        constant_modulus: false,
        nan_aware_extremes: false,
        all_extended_arithmetic: true,
        ..Polyfills::USUAL
    };
    legalize::apply_polyfills(module, polyfills)?;
    legalize::apply_fallbacks(
        module,
        Fallbacks {
            modulus: true,
            ordered_atomics: true,
            rare_functions: true,
            double_functions: true,
            ..Fallbacks::default()
        },
    )?;
    legalize::split_bitcasts(module)?;
    let warning =
        "a loop's counter never changes, so it may never end; check the values of the specialization constants";
    Ok(legalize::bound_stuck_loops(module)?.then(|| warning.to_owned()).into_iter().collect())
}
