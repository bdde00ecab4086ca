//! A module with its specialization constants fixed computes what the original does when the pipeline sets them.

use anyhow::Result;
use spirula::binary::Binary;
use spirula::opt::{self, Goal, Options, Shader};
use spirula::reflect::{self, Scalar};

use super::differential::is_left_to_kernels;
use crate::conform::context::{Context, Items};
use crate::conform::corpus::Module;
use crate::conform::runner::{self, Data, Reference};
use crate::conform::suite::{Fault, Group, Outcome, Suite, Verdict, miss};

pub(super) const SUITE: Suite =
    Suite { name: "permutations", run, groups: &[Group::new("shader/", 80), Group::new("reported/", 80)] };

type Values = Vec<(String, String)>;

fn run(context: &Context<'_>) -> Result<Vec<Outcome>> {
    let wanted = |name: &str| ["shader", "reported"].iter().any(|it| context.wants(&format!("{it}/{name}")));
    let mut modules = context.corpus.modules(context.checkers, wanted)?;
    modules.retain(|module| {
        module.valid
            && !is_left_to_kernels(&module.name)
            && Binary::from_bytes(&module.bytes).is_ok_and(|binary| runner::runs_with_changed_constants(&binary))
    });
    context.check_each(&modules, |module, items| check(context, module, items))
}

/// `differential` lists the modules that show nothing.
fn check(context: &Context<'_>, module: &Module, items: &mut Items<'_>) -> Result<()> {
    let reference = match Reference::new(context.checkers, &module.bytes, Data::Tame) {
        Ok(reference) => reference,
        Err(Fault::Broken(error)) => return Err(error.context(module.name.clone())),
        Err(Fault::Miss(_)) => return Ok(()),
    };
    let shader = Shader::new(&module.bytes, &Options::new(Goal::Speed))?;
    let valid = |result: Result<Vec<u8>, spirula::Error>| {
        let bytes = result.map_err(|error| miss("refused", error))?;
        context.checkers.validate(&bytes)?.map_err(|message| miss("invalid", message))?;
        Ok(bytes)
    };
    items.check(format!("shader/{}", module.name), || {
        reference.compare_each(|values| valid(shader.specialize(spell(module, values)?).and_then(|it| it.to_bytes())))
    })?;
    // A constant that is not reported keeps its default, whatever the original was given.
    items.check(format!("reported/{}", module.name), || {
        let (_, name) = runner::entry_point(&module.bytes).ok_or_else(|| miss("unsupported", "this stage"))?;
        let reported = shader.constants(Some(&name)).map_err(|error| miss("refused", error))?;
        reference.compare_each(|values| {
            let values: Vec<_> =
                values.iter().copied().filter(|value| reported.iter().any(|it| it.id == value.0)).collect();
            let mut options = Options::new(Goal::Speed);
            (options.specializations, options.freeze_spec_constants) = (spell(module, &values)?, true);
            options.monomorphize = true;
            valid(opt::optimize(&module.bytes, &options))
        })
    })
}

/// Each `SpecId` with the text of the value that has these bits.
fn spell(module: &Module, values: &[(u32, u32)]) -> Verdict<Values> {
    let reflection =
        reflect::module(&module.bytes, &reflect::Options::default()).map_err(|error| miss("refused", error))?;
    let spell = |&(id, bits): &(u32, u32)| {
        let text = match reflection.spec_constants.iter().find(|constant| constant.id == id)?.scalar {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::Signed(_) | Scalar::Unsigned(_) => format!("{bits:#x}"),
            _ => f32::from_bits(bits).to_string(),
        };
        Some((id.to_string(), text))
    };
    Ok(values.iter().filter_map(spell).collect())
}
