//! Damaged and oversized input. The seeds are fixed.

use std::fmt::Write;

use spirula_binary::Binary;
use spirula_text::{AssembleOptions, Describer, assemble, assemble_bytes};

use crate::{SAMPLE, module, reprint, try_text};

/// A linear congruential generator, which gives numbers below its argument.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |sides| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as usize % sides
    }
}

fn is_plain(text: &str) -> bool {
    !text.contains(|character: char| character.is_control() && character != '\n')
}

#[test]
fn damaged_text_assembles_or_gets_a_plain_error() {
    let pieces = "!|!7|%|=| = |\"|\\|;|(|,|\0|\r|\n|\t|\x1b|é|-|0x|p|9999999999|Op|OpUnknown(1, 2)|%1 |\u{feff}";
    let pieces: Vec<_> = pieces.split('|').map(str::as_bytes).chain([&b"|"[..], b"\xff", b""]).collect();
    let mut roll = dice(1);
    let mut accepted = 0;
    for round in 0..4000 {
        let mut text = SAMPLE.as_bytes().to_vec();
        for _ in 0..=roll(2) {
            let at = roll(text.len());
            text.splice(at..text.len().min(at + roll(3)), pieces[roll(pieces.len())].iter().copied());
        }
        text.truncate(roll(4 * text.len()));
        let mut options = AssembleOptions::default();
        options.preserve_numeric_ids = round % 2 == 0;
        match assemble_bytes(&text, &options) {
            Ok(_) => accepted += 1,
            Err(error) => assert!(is_plain(&error.to_string()), "{error}"),
        }
    }
    assert!((100..3900).contains(&accepted), "{accepted}");
}

#[test]
fn damaged_words_print_and_what_prints_reads_back() {
    let (sample, mut roll) = (module(SAMPLE), dice(2));
    let mut read_back = 0;
    for _ in 0..3000 {
        let mut words = sample.clone();
        for _ in 0..=roll(3) {
            let word = &mut words[3 + roll(sample.len() - 3)];
            *word = [roll(40) as u32, *word ^ 1 << roll(32), *word & !0xffff | roll(400) as u32, u32::MAX][roll(4)];
        }
        let Ok(binary) = Binary::from_words(&words) else { continue };
        let describer = Describer::new(&binary);
        for offset in (0..8).map(|_| roll(words.len() + 2)) {
            assert!(!describer.instruction(offset).contains(char::is_control));
        }
        let [a, b, c, d, e, f] = [(); 6].map(|()| roll(2) == 0);
        let lenient = try_text(&words, |options| {
            (options.nested_indent, options.reorder_blocks, options.comments) = (a, b, c);
            (options.offsets, options.color, options.indent) = (d, e, f);
            options.handle_unknown_opcodes = true;
        });
        let strict = try_text(&words, |_| ());
        assert_eq!(lenient.is_ok(), strict.err().is_none_or(|error| error.help().contains("--handle-unknown")));

        // Padding and unused bits have no spelling, so it is the text that must come back the same.
        let Ok(text) = try_text(&words, |options| options.friendly_names = false) else { continue };
        if let Ok(again) = assemble(&text, &AssembleOptions::default().with_numeric_ids()) {
            assert_eq!(try_text(&again, |options| options.friendly_names = false), Ok(text));
            read_back += 1;
        }
    }
    assert!(read_back > 300, "{read_back}");
}

#[test]
fn many_equal_names_get_their_suffixes_without_a_search() {
    let text: String = (0..60_000).map(|id| format!("OpName %{id} \"x\"\n")).collect();
    assert!(reprint(&text, |_| ()).ends_with("OpName %x_59998 \"x\"\n"));
}

#[test]
fn names_made_of_names_do_not_double_for_ever() {
    let text: String = (1..200).map(|id| format!("%{} = OpTypeArray %{id} %{id}\n", id + 1)).collect();
    assert!(reprint(&text, |_| ()).lines().all(|line| line.len() < 1000));
}

#[test]
fn deep_nesting_needs_no_stack_and_its_text_has_a_limit() {
    let mut text = String::new();
    for level in 0..20_000 {
        let next = level + 1;
        writeln!(text, "%h{level} = OpLabel OpSelectionMerge %m None OpBranchConditional %c %h{next} %m").unwrap();
    }
    let words = module(&text);
    assert_eq!(try_text(&words, |options| options.reorder_blocks = true), try_text(&words, |_| ()));
    assert!(try_text(&words, |options| options.nested_indent = true).unwrap_err().message().contains("limit"));
}
