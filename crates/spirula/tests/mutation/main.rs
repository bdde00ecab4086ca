//! Whatever lifts is well formed, and no later stage panics on it.

mod damage;
#[path = "../../examples/build_shaders/shaders.rs"]
mod shaders;

use spirula::binary::Binary;
use spirula::grammar::TargetEnv;
use spirula::opt::{self, Goal};
use spirula::{Options, Target};
use spirula_ir::{LiftOptions, LowerOptions};

const ROUNDS: usize = 500;

fn lowered(text: &str) -> Vec<u32> {
    spirula_ir::lower(&spirula_ir::parse(text).unwrap(), &LowerOptions::default()).unwrap()
}

fn assembled(text: &str) -> Vec<u32> {
    spirula::read(text.as_bytes()).unwrap().words().to_vec()
}

/// Returns whether the module lifts.
fn run_every_stage(words: &[u32]) -> bool {
    let binary = Binary::from_words(words).unwrap();
    for env in ["spv1.6", "vulkan1.4"] {
        _ = spirula::validate::binary(&binary, &spirula::validate::Options::new(TargetEnv::from_name(env).unwrap()));
    }
    let Ok(module) = spirula_ir::lift(&binary, &LiftOptions::default()) else {
        return false;
    };
    assert_eq!(spirula_ir::verify_form(&module), []);
    let text = spirula_ir::print(&module);
    assert_eq!(spirula_ir::parse(&text).is_ok(), spirula_ir::verify(&module).is_empty(), "{text}");
    let mut oldest = LowerOptions::default();
    oldest.target_env = TargetEnv::from_name("vulkan1.0");
    _ = spirula_ir::lower(&module, &oldest);
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    for &target in Target::ALL {
        _ = spirula::convert(&bytes, &Options::new(target));
    }
    for goal in [Goal::Speed, Goal::Size] {
        let mut options = opt::Options::new(goal);
        (options.monomorphize, options.freeze_spec_constants) = (goal == Goal::Speed, goal == Goal::Speed);
        _ = opt::optimize(&bytes, &options);
    }
    true
}

fn survives_damage(words: &[u32]) {
    assert!(run_every_stage(words));
    let mut random = damage::Random(words.len() as u64);
    let lifted = (0..ROUNDS).filter(|_| run_every_stage(&damage::damage(words, &mut random))).count();
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&lifted), "{lifted} damaged modules lift");
}

#[test]
fn a_fragment_shader() {
    survives_damage(&lowered(&shaders::textured().unwrap().to_string()));
}

#[test]
fn a_compute_shader_with_phis() {
    survives_damage(&lowered(&shaders::collatz().unwrap().to_string()));
}

#[test]
fn a_compilers_output() {
    survives_damage(&assembled(include_str!("../../../../examples/blur.spvasm")));
}

#[test]
fn a_switch_in_a_loop() {
    survives_damage(&assembled(include_str!("../../../../xtask/conform/cases/switch_leaves_loop.spvasm")));
}

#[test]
fn a_tour_of_the_ir() {
    survives_damage(&lowered(include_str!("../../../spirula-ir/tests/text/tour.spir")));
}
