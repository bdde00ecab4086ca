//! The text form. `UPDATE_EXPECT=1` refreshes the snapshots.

#![cfg(feature = "parse")]

mod errors;
mod mutation;
mod numbers;
mod size;
mod spelling;

use spirula_binary::Binary;
use spirula_grammar::{Category, Code};
use spirula_ir::{LiftOptions, LowerOptions, Module, lift, lower, parse, print};

/// Uses every part of version 1. It is a promise: it may grow, but no line of it may stop parsing or change its meaning.
const TOUR: &str = include_str!("tour.spir");

fn reprinted(text: &str) -> String {
    print(&parse(text).unwrap())
}

fn lowered(module: &Module) -> Vec<u32> {
    lower(module, &LowerOptions::default()).unwrap()
}

#[test]
fn the_tour_prints_as_it_is_written() {
    assert_eq!(reprinted(TOUR), TOUR);
}

fn lifted(words: &[u32]) -> Module {
    lift(&Binary::from_words(words).unwrap(), &LiftOptions::default()).unwrap()
}

/// The instructions without their ids, sorted: what is written in place is declared in another order.
fn literals(words: &[u32]) -> Vec<(Code, Vec<u32>)> {
    let mut instructions = Vec::new();
    for instruction in Binary::from_words(words).unwrap().instructions() {
        let mut operands = Vec::new();
        instruction.for_each_operand(&(), |operand| operands.push(operand)).unwrap();
        let literals = operands.iter().filter(|operand| operand.kind.category() != Category::Id);
        instructions.push((instruction.code(), literals.flat_map(|operand| operand.words).copied().collect()));
    }
    instructions.sort();
    instructions
}

#[test]
fn a_lifted_module_lowers_to_the_same_by_way_of_text() {
    let module = lifted(&lowered(&parse(TOUR).unwrap()));
    let (direct, by_text) = (lowered(&module), lowered(&parse(&print(&module)).unwrap()));
    assert_eq!(literals(&by_text), literals(&direct));
    assert_eq!(print(&lifted(&by_text)), print(&lifted(&direct)));
}

#[test]
fn line_ends_marks_and_tabs_make_no_difference() {
    let commented = TOUR.replace('\n', " // note \"\n");
    let variants =
        [TOUR.replace('\n', "\r\n"), TOUR.replace('\n', "\r"), format!("\u{feff}{TOUR}"), TOUR.replace("  ", "\t")];
    for variant in variants.iter().chain([&commented, &TOUR.trim_end().to_owned()]) {
        assert_eq!(reprinted(variant), TOUR);
    }
}

#[test]
fn an_empty_mask_that_has_no_name_is_a_zero() {
    let text = "spir 1\n\nfn @f(%m: f32) {\n  %1: f32 = CooperativeMatrixReduceEXT %m, 0, @f\n  Return\n}\n";
    assert_eq!(reprinted(text), text);
}
