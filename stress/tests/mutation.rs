//! No part panics on a damaged module.

#[path = "../../crates/spirula/examples/build_shaders/shaders.rs"]
mod shaders;

use spirula_ir::LowerOptions;
use spirula_stress::{damage, parts};

const ROUNDS: usize = 300;

fn lowered(text: &str) -> Vec<u32> {
    spirula_ir::lower(&spirula_ir::parse(text).unwrap(), &LowerOptions::default()).unwrap()
}

fn assembled(text: &str) -> Vec<u32> {
    spirula::read(text.as_bytes()).unwrap().words().to_vec()
}

/// Returns whether the module lifts.
fn run_every_part(words: &[u32], choices: u64) -> bool {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    parts::ALL.iter().for_each(|part| part(&bytes, choices));
    spirula::ir::Module::lift(&bytes).is_ok()
}

fn survives_damage(words: &[u32]) {
    assert!(run_every_part(words, 0));
    let mut random = fastrand::Rng::with_seed(words.len() as u64);
    let lifted = (0..ROUNDS).filter(|_| run_every_part(&damage(words, &mut random), random.u64(..))).count();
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
    survives_damage(&assembled(include_str!("../../examples/blur.spvasm")));
}

#[test]
fn a_switch_in_a_loop() {
    survives_damage(&assembled(include_str!("../../xtask/conform/cases/switch_leaves_loop.spvasm")));
}

#[test]
fn a_tour_of_the_ir() {
    survives_damage(&lowered(include_str!("../../crates/spirula-ir/tests/text/tour.spir")));
}
