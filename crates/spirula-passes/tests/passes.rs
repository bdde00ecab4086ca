//! Runs each `cases/PASS/NAME.spir` and compares the result with `NAME.after.spir`, which `UPDATE_EXPECT=1` refreshes.
//!
//! Each `// run: PASS ARGUMENT...` line of a case runs one pass, and the verifier follows each. A refusal ends the case,
//! and is its result.

use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect_file;
use spirula_ir::{Error, LowerOptions, Module, Packing, ParseError, TypeKind, lower, parse, print, verify};
use spirula_passes::legalize::{self, ClipSpace, Fallbacks, Fitter, Polyfills};
use spirula_passes::optimize::{Pass, Settings, run_passes};
use spirula_passes::{strip_debug, strip_non_semantic};

fn run(module: &mut Module, command: &[&str]) -> Result<(), Error> {
    match *command {
        ["select_entry_point"] => spirula_passes::select_entry_point(module, None),
        ["select_entry_point", name] => spirula_passes::select_entry_point(module, Some(name)),
        ["passes", ref names @ ..] => {
            let passes: Vec<_> = names.iter().map(|name| Pass::from_name(name).unwrap()).collect();
            run_passes(module, &passes, &Settings::default(), &mut |_| {})
        }
        ["strip_debug" | "strip_non_semantic"] => {
            (if command == ["strip_debug"] { strip_debug } else { strip_non_semantic })(module);
            Ok(())
        }
        ["simplify"] => spirula_passes::simplify(module),
        ["specialize", key, value] => spirula_passes::specialize(module, key, value),
        ["specialize_arguments"] => {
            legalize::specialize_arguments(module, |module, ty| matches!(module.kind(ty), TypeKind::SampledImage(_)))
        }
        ["split_copies"] => legalize::split_copies(module),
        ["compute_device_addresses"] => legalize::compute_device_addresses(module),
        ["type_descriptor_heaps"] => legalize::type_descriptor_heaps(module),
        ["store_initializers"] => legalize::store_initializers(module, |_, _| false),
        ["combine_samplers"] => legalize::combine_samplers(module).map(drop),
        ["fetch_input_attachments"] => legalize::fetch_input_attachments(module),
        ["flatten_buffers"] => legalize::flatten_buffers(module, |_, _| true),
        ["split_interface"] => legalize::split_interface(module, true),
        ["adjust_position"] => legalize::adjust_position(module, ClipSpace { flip_y: true, symmetric_depth: true }),
        ["keep_precision"] => legalize::keep_precision(module),
        ["insert_array_elements"] => legalize::insert_array_elements(module),
        ["apply_fallbacks", ref generation @ ..] => legalize::apply_fallbacks(
            module,
            Fallbacks {
                modulus: true,
                ordered_atomics: true,
                fma: true,
                integer_select: true,
                bit_functions: true,
                rare_functions: false,
                rare_matrix_functions: false,
                double_functions: false,
                first_generation: generation == ["first_generation"],
            },
        ),
        ["pad_buffers"] => {
            legalize::pad_buffers(module, &mut Fitter::default(), &[Packing::Std140, Packing::Std430, Packing::Scalar])
        }
        ["apply_polyfills", ref groups @ ..] => legalize::apply_polyfills(module, polyfills(groups)),
        ["address_buffers"] => legalize::address_buffers(module, |_, _| false),
        ["bound_stuck_loops"] => legalize::bound_stuck_loops(module).map(drop),
        ["divide_projections"] => legalize::divide_projections(module),
        ["separate_samplers"] => legalize::separate_samplers(module).map(drop),
        ["shadow_outputs"] => legalize::shadow_outputs(module),
        ["flatten"] => spirula_passes::optimize::flatten(module),
        ["split_gathers"] => legalize::split_gathers(module),
        ["split_matrix_loads"] => legalize::split_matrix_loads(module),
        ["split_bitcasts"] => legalize::split_bitcasts(module),
        ["narrow_switches"] => legalize::narrow_switches(module),
        ["avoid_constant_errors"] => legalize::avoid_constant_errors(module),
        ["compute_constants"] => legalize::compute_constants(module).map(drop),
        ["expand_operations"] => legalize::expand_operations(module),
        ["flatten_blocks"] => {
            let globals: Vec<_> = module.globals.keys().collect();
            legalize::flatten_blocks(module, &globals.iter().map(|&it| (it, globals[0])).collect::<Vec<_>>())
        }
        ["fold_structural_constants"] => {
            legalize::fold_structural_constants(module, |_, _, _| true);
            Ok(())
        }
        ["pass_whole_variables"] => legalize::pass_whole_variables(module),
        ["remove_fallthrough"] => {
            legalize::remove_fallthrough(module);
            Ok(())
        }
        ["separate_depth_textures"] => legalize::separate_depth_textures(module).map(drop),
        ["split_descriptor_arrays"] => legalize::split_descriptor_arrays(module, 16).map(drop),
        ["transpose_row_major"] => legalize::transpose_row_major(module),
        ["type_atomics"] => legalize::type_atomics(module).map(drop),
        _ => panic!("no pass takes {command:?}"),
    }
}

fn polyfills(groups: &[&str]) -> Polyfills {
    let mut polyfills = Polyfills::default();
    for &group in groups {
        *match group {
            "remainder" => &mut polyfills.remainder,
            "comparisons" => &mut polyfills.comparisons,
            "nan_aware_extremes" => &mut polyfills.nan_aware_extremes,
            "vector_logic" => &mut polyfills.vector_logic,
            "quantize" => &mut polyfills.quantize,
            "constant_modulus" => &mut polyfills.constant_modulus,
            "extended_arithmetic" => &mut polyfills.extended_arithmetic,
            "vector_bitcasts" => &mut polyfills.vector_bitcasts,
            "atomic_signs" => &mut polyfills.atomic_signs,
            _ => panic!("no polyfill is called {group}"),
        } = true;
    }
    polyfills
}

fn outcome(text: &str) -> String {
    let mut module = parse(text).unwrap();
    let commands: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// run:")).collect();
    assert!(!commands.is_empty(), "the case runs no pass");
    for command in commands {
        if let Err(error) = run(&mut module, &command.split_whitespace().collect::<Vec<_>>()) {
            let place = error.offset().map(|_| format!(" at line {}", ParseError::new(text, &error).first().line()));
            let help = error.help().map(|help| format!("// help: {help}\n")).unwrap_or_default();
            return format!("// {:?}{}: {}\n{help}", error.kind(), place.unwrap_or_default(), error.message());
        }
        assert_eq!(verify(&module), [], "after{command}:\n{}", print(&module));
    }
    lower(&module, &LowerOptions::default()).unwrap();
    print(&module)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

#[test]
fn each_case_gives_its_stored_result() {
    let folders = children(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let files = folders.iter().flat_map(|folder| children(folder));
    let (results, cases): (Vec<_>, Vec<_>) = files.partition(|path| path.to_string_lossy().ends_with(".after.spir"));
    let fails = |case: &&PathBuf| {
        let check =
            || expect_file![case.with_extension("after.spir")].assert_eq(&outcome(&fs::read_to_string(case).unwrap()));
        std::panic::catch_unwind(check).inspect_err(|_| eprintln!("in {}\n", case.display())).is_err()
    };
    assert_eq!(cases.iter().filter(fails).collect::<Vec<_>>(), [] as [&PathBuf; 0]);
    let is_stale = |result: &&PathBuf| !cases.contains(&result.with_extension("").with_extension("spir"));
    assert_eq!(results.iter().find(is_stale), None, "a result has no case");
    assert!(!cases.is_empty());
}
