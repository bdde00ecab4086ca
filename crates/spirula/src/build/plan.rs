//! Reads, links and reflects each shader, and lists its variants. This is cheap, and done in every build.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use spirula_grammar::limits::cli::MAX_VARIANTS;

use super::journal::Hash;
use super::project::{Project, Scope};
use super::search::Files;
use super::settings::{Constant, Recipe};
use super::source::suggest;
use crate::cli::failure::Failure;
use crate::cli::flags::Flags;
use crate::cli::folder::has_module_extension;
use crate::cli::input::Input;
use crate::grammar::{Capability, Code};
use crate::link;
use crate::reflect::{self, Reflection};

/// Specialization constants, each with its value.
pub(super) type Values<'a> = Vec<(&'a str, &'a str)>;

/// What holds for all the shaders that are in the same scopes.
pub(super) struct Group<'a> {
    recipes: Vec<Recipe<'a>>,
    libraries: &'a [Input],
}

/// Each group, by the indices of its scopes.
pub(super) type Groups<'a> = BTreeMap<Vec<usize>, Group<'a>>;

pub(super) struct Shader<'a> {
    /// Its path from the input folder.
    pub(super) name: &'a str,
    pub(super) plan: Result<Plan<'a>, Failure>,
}

pub(super) struct Plan<'a> {
    /// The module, linked with its libraries.
    pub(super) input: Input,
    pub(super) hash: Hash,
    /// With no constant set.
    reflection: Reflection,
    pub(super) interfaces: Vec<Interface<'a>>,
    /// By target.
    pub(super) variants: Vec<Variant<'a>>,
}

/// The reflection for one choice of values.
pub(super) struct Interface<'a> {
    pub(super) values: Values<'a>,
    pub(super) json: String,
    pub(super) rust: String,
}

pub(super) struct Variant<'a> {
    pub(super) recipe: &'a Recipe<'a>,
    /// What tells it from the shader's other variants for this target. Empty if there are none.
    pub(super) name: String,
    /// As for `--entry`.
    pub(super) entry: Option<String>,
    /// An index into [`Plan::interfaces`].
    pub(super) interface: usize,
    /// The path of its output, up to the extension.
    stem: String,
    is_permuted: bool,
}

impl Variant<'_> {
    /// Permutations are named after their contents, which is how equal ones come to share a file.
    pub(super) fn path(&self, contents: Hash) -> String {
        let extension = self.recipe.options.target.extensions()[0];
        match self.is_permuted {
            true => format!("{}.{:.16}.{extension}", self.stem, contents.to_string()),
            false => format!("{}.{extension}", self.stem),
        }
    }

    /// Permutations with equal code may yet have different maps.
    pub(super) fn map_path(&self, map: &str) -> String {
        self.path(Hash::of(map.as_bytes())) + ".json"
    }
}

/// What the outputs of an input are named after.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('.').filter(|_| has_module_extension(Path::new(name))).map_or(name, |(stem, _)| stem)
}

fn scopes_of(project: &Project, shader: &str) -> Vec<usize> {
    (0..project.scopes.len()).filter(|&index| project.scopes[index].holds(shader)).collect()
}

pub(super) fn groups<'a>(
    project: &'a Project,
    shaders: &Files,
    libraries: &'a [Vec<Input>],
) -> Result<Groups<'a>, Failure> {
    let mut parser = Flags::command();
    let group = |indices: Vec<usize>| {
        let scopes: Vec<&Scope> = indices.iter().map(|&index| &project.scopes[index]).collect();
        let targets = scopes.iter().rev().find_map(|scope| scope.targets.as_deref()).unwrap_or_default();
        let recipes = targets.iter().map(|(name, _)| Recipe::new(project, &scopes, name, &mut parser));
        let linking = indices.iter().rfind(|&&index| project.scopes[index].libraries.is_some());
        let group = Group {
            recipes: recipes.collect::<Result<_, _>>()?,
            libraries: linking.map_or(&[], |&index| &libraries[index]),
        };
        Ok((indices, group))
    };
    shaders.keys().map(|name| scopes_of(project, name)).collect::<BTreeSet<_>>().into_iter().map(group).collect()
}

/// An error is a mistake in the file.
pub(super) fn shaders<'a>(
    project: &Project,
    files: &'a Files,
    groups: &'a Groups<'a>,
) -> Result<Vec<Shader<'a>>, Failure> {
    let shader = |(name, path): (&'a String, &PathBuf)| Shader {
        name,
        plan: Plan::new(name, path, &groups[&scopes_of(project, name)], project.rust),
    };
    let mut shaders: Vec<_> = files.par_iter().map(shader).collect();
    refuse_unknown_constants(project, &shaders)?;
    refuse_collisions(&mut shaders);
    Ok(shaders)
}

impl<'a> Plan<'a> {
    fn new(name: &str, path: &Path, group: &'a Group<'a>, wants_rust: bool) -> Result<Self, Failure> {
        let mut input = Input::read(path)?;
        if !group.libraries.is_empty() {
            link_libraries(&mut input, name, group.libraries)?;
        }
        let reflect = |values: &Values<'_>| {
            let options =
                values.iter().fold(reflect::Options::default(), |options, (key, value)| options.specialize(key, value));
            reflect::module(&input.bytes, &options).map_err(|error| input.blame(error))
        };
        let reflection = reflect(&Values::new())?;
        let (variants, choices) = list_variants(name, &reflection, group).map_err(|failure| input.blame(failure))?;
        let interface = |values: Values<'a>| {
            let specialized = (!values.is_empty()).then(|| reflect(&values)).transpose()?;
            let modules = [(name, specialized.as_ref().unwrap_or(&reflection))];
            let rust = if wants_rust { reflect::to_rust(&modules) } else { String::new() };
            Ok(Interface { values, json: reflect::to_json(&modules), rust })
        };
        // Collected first, so that the error is the same whichever thread is faster.
        let interfaces: Vec<Result<_, Failure>> = choices.into_par_iter().map(interface).collect();
        let interfaces = interfaces.into_iter().collect::<Result<_, _>>()?;
        Ok(Self { hash: Hash::of(&input.bytes), input, reflection, interfaces, variants })
    }
}

/// A shader that cannot import anything stays as it is, with the resources that linking would drop.
fn link_libraries(input: &mut Input, name: &str, libraries: &[Input]) -> Result<(), Failure> {
    let binary = crate::read(&input.bytes).map_err(|error| input.blame(error))?;
    let declares_linkage = binary.instructions().any(|instruction| {
        instruction.code() == Code::Capability && instruction.words().get(1) == Some(&Capability::Linkage.0)
    });
    if declares_linkage {
        let mut modules = vec![link::Input::new(name, &input.bytes)?];
        for library in libraries {
            modules.push(link::Input::new(&library.name, &library.bytes).map_err(|error| library.blame(error))?);
        }
        let mut options = link::Options::default();
        options.use_highest_version = true;
        let linked = link::modules(&modules, &options).map_err(|error| match error.help() {
            // The linker's flags are no keys of the file.
            Some(help) if help.contains("--") => {
                input.blame(error).with_help("check `libraries`, or link this shader beforehand with `spirula link`")
            }
            _ => input.blame(error),
        })?;
        input.bytes = linked;
    }
    Ok(())
}

fn has_constant(reflection: &Reflection, key: &str) -> bool {
    reflection.spec_constants.iter().any(|constant| constant.is_called(key))
}

/// The last constant changes fastest.
fn combinations<'a>(axes: &[&'a Constant]) -> Vec<Values<'a>> {
    axes.iter().fold(vec![Values::new()], |chosen, axis| {
        let choices = || axis.values.iter().map(|value| [(axis.key.as_str(), value.as_str())]);
        chosen.iter().flat_map(|before| choices().map(|choice| [&before[..], &choice].concat())).collect()
    })
}

/// Also gives the choices of values that their interfaces are for.
fn list_variants<'a>(
    name: &str,
    reflection: &Reflection,
    group: &'a Group<'a>,
) -> Result<(Vec<Variant<'a>>, Vec<Values<'a>>), Failure> {
    let id_of = |key: &str| reflection.spec_constants.iter().find(|it| it.is_called(key)).map(|it| it.id);
    let stem = stem(name);
    let (mut variants, mut choices, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
    for recipe in &group.recipes {
        let axes: Vec<_> = recipe.permutations.iter().filter(|axis| id_of(&axis.key).is_some()).collect();
        let permutations = combinations(&axes);
        let is_fixed =
            |it: &&Constant| id_of(&it.key).is_some_and(|id| axes.iter().all(|axis| id_of(&axis.key) != Some(id)));
        let fixed: Values<'a> = recipe.spec.iter().filter(is_fixed).map(|it| (&*it.key, &*it.values[0])).collect();
        let is_split = recipe.options.entry_point.is_none() && !recipe.options.target.is_whole_module();
        let entries: Vec<_> = match &reflection.entry_points[..] {
            several @ [_, _, ..] if is_split => several.iter().map(|it| Some((&it.name, it.stage.name()))).collect(),
            _ => vec![None],
        };
        if entries.len() * permutations.len() > MAX_VARIANTS {
            let message = format!("it has more than the limit of {MAX_VARIANTS} variants for {}", recipe.name);
            return Err(Failure::usage(message).with_help("choose an `entry`, or fewer permutations"));
        }
        for (entry, permutation) in entries.iter().flat_map(|entry| permutations.iter().map(move |it| (entry, it))) {
            let interface = *indices.entry([&fixed[..], permutation].concat()).or_insert_with_key(|values| {
                choices.push(values.clone());
                choices.len() - 1
            });
            let choice = entry.map(|(name, stage)| format!("{name}:{stage}"));
            let names = choice.iter().cloned().chain(permutation.iter().map(|(key, value)| format!("{key}={value}")));
            let suffix = entry.map_or(String::new(), |(name, stage)| format!(".{}.{stage}", file_name(name)));
            variants.push(Variant {
                recipe,
                name: names.collect::<Vec<_>>().join(","),
                entry: choice.or_else(|| recipe.options.entry_point.clone()),
                interface,
                stem: format!("{}/{stem}{suffix}", recipe.name),
                is_permuted: !permutation.is_empty(),
            });
        }
    }
    Ok((variants, choices))
}

/// A name from a module, as part of a file's. A hash stands for whatever had to be left out.
fn file_name(name: &str) -> String {
    let plain: String = name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_').take(64).collect();
    if plain == name && !name.is_empty() {
        plain
    } else {
        format!("{plain}-{:.8}", Hash::of(name.as_bytes()).to_string())
    }
}

/// A shader gets only the constants that it has, so a slip in a name would otherwise go unseen.
fn refuse_unknown_constants(project: &Project, shaders: &[Shader<'_>]) -> Result<(), Failure> {
    for scope in &project.scopes {
        let plans = shaders.iter().filter(|shader| scope.holds(shader.name)).map(|shader| shader.plan.as_ref().ok());
        // One that cannot be read may be the one that has it.
        let Some(plans) = plans.collect::<Option<Vec<_>>>() else { continue };
        let mut constants = scope.all_settings().flat_map(|it| [&it.spec, &it.permutations]).flatten().flatten();
        let is_unknown = |constant: &&Constant| !plans.iter().any(|plan| has_constant(&plan.reflection, &constant.key));
        if let Some(Constant { key, span, .. }) = constants.find(is_unknown) {
            let known = plans.iter().flat_map(|plan| &plan.reflection.spec_constants);
            let known: BTreeSet<_> =
                known.map(|it| if it.name.is_empty() { it.id.to_string() } else { it.name.clone() }).collect();
            let help = match known.is_empty() {
                true => "they have none at all".to_owned(),
                false => suggest(key, known.iter().map(String::as_str)),
            };
            let message = format!("none of these shaders has a specialization constant with the id or name `{key}`");
            return Err(project.source.mistake(span, message).with_help(help));
        }
    }
    Ok(())
}

/// Fails each shader that would share an output, here or on a system that ignores letter case.
fn refuse_collisions(shaders: &mut [Shader<'_>]) {
    let (mut owners, mut collisions) = (HashMap::new(), BTreeMap::new());
    for (index, shader) in shaders.iter().enumerate() {
        for variant in shader.plan.iter().flat_map(|plan| &plan.variants) {
            let owner = *owners.entry(variant.stem.to_lowercase()).or_insert((index, &variant.stem));
            if owner != (index, &variant.stem) {
                for (one, other) in [(index, owner.0), (owner.0, index)] {
                    let message = || {
                        format!("the name of its output, {}, is also needed for {}", variant.stem, shaders[other].name)
                    };
                    collisions.entry(one).or_insert_with(message);
                }
            }
        }
    }
    for (index, message) in collisions {
        if let Ok(plan) = &shaders[index].plan {
            shaders[index].plan =
                Err(plan.input.blame(Failure::usage(message).with_help("rename or exclude one of the two")));
        }
    }
}
