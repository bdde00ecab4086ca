//! Damaged text is refused at some line, or else is a module that every later stage takes.

use spirula_binary::Binary;
use spirula_ir::{ErrorKind, LiftOptions, LowerOptions, lift, lower, parse, print};

use crate::TOUR;

pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        self.0 ^ self.0 >> 32
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.next() >> 16) as usize % bound
    }
}

/// Labels, words and numbers, and each other character alone.
fn pieces(text: &str) -> Vec<&str> {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || byte >= 0x80 || b"%@$_.".contains(&byte);
    let words = text.as_bytes().chunk_by(|&a, &b| is_in_word(a) && is_in_word(b));
    words.map(|word| str::from_utf8(word).unwrap()).collect()
}

fn mutated(random: &mut Random, text: &str) -> String {
    let mut parts = if random.below(4) == 0 { text.split_inclusive('\n').collect() } else { pieces(text) };
    let (at, other) = (random.below(parts.len()), random.below(parts.len()));
    match random.below(8) {
        0 => _ = parts.remove(at),
        1 => parts.insert(at, parts[other]),
        2 => parts.swap(at, other),
        3 => parts[at] = ["0", "1", "255", "4294967295", "-1", "void", "null", "undef", "é", "\0"][random.below(10)],
        // A piece of the same sort is the most likely to get past the parser.
        _ => {
            let sort = |piece: &str| match piece.as_bytes()[0] {
                b'0'..=b'9' => b'0',
                b'a'..=b'z' => b'a',
                b'A'..=b'Z' => b'A',
                first => first,
            };
            let at = (at..parts.len()).find(|&at| parts[at].len() > 1 || sort(parts[at]) == b'0').unwrap_or(at);
            parts[at] = parts.iter().cycle().skip(other).find(|piece| sort(piece) == sort(parts[at])).unwrap();
        }
    }
    parts.concat()
}

/// Returns whether it parses.
fn check(text: &str) -> bool {
    let module = match parse(text) {
        Ok(module) => module,
        Err(error) => {
            assert!(error.first().line() <= text.lines().count() + 1);
            assert!(!error.to_string().contains(|character: char| character.is_control() && character != '\n'));
            return false;
        }
    };
    let printed = print(&module);
    assert_eq!(print(&parse(&printed).unwrap()), printed);
    match lower(&module, &LowerOptions::default())
        .and_then(|words| lift(&Binary::from_words(&words)?, &LiftOptions::default()))
    {
        Ok(_) => {}
        Err(error) => assert_ne!(error.kind(), ErrorKind::Invalid, "{error}"),
    }
    true
}

#[test]
fn nothing_that_parses_fails_later() {
    let rounds = std::env::var("SPIRULA_MUTATIONS").map_or(1000, |rounds| rounds.parse().unwrap());
    let (mut text, mut accepted) = (TOUR.to_owned(), 0);
    for seed in 0..rounds {
        let candidate = mutated(&mut Random(seed), if seed % 64 == 0 { TOUR } else { &text });
        let parses = std::panic::catch_unwind(|| check(&candidate));
        let parses = parses.unwrap_or_else(|_| panic!("round {seed} fails on this text:\n{candidate}"));
        // Damage that is accepted builds up for a while.
        text = if parses {
            candidate
        } else if seed % 64 == 0 {
            TOUR.into()
        } else {
            text
        };
        accepted += u64::from(parses);
    }
    assert!((rounds / 20..rounds / 2).contains(&accepted), "{accepted} of {rounds} parse");
}

#[test]
fn text_may_stop_anywhere() {
    let ends = (0..TOUR.len()).step_by(7).filter(|&end| TOUR.is_char_boundary(end));
    assert!(ends.filter(|&end| !check(&TOUR[..end])).count() > TOUR.len() / 8);
}
