use std::fmt::{self, Write};

/// Displays text with each character that could steer a terminal or reorder a line written as a Rust escape.
#[derive(Clone, Copy, Debug)]
pub struct Plain<'a>(pub &'a str);

impl fmt::Display for Plain<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| {
            let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if character.is_control() || reorders { character.escape_default().fmt(f) } else { f.write_char(character) }
        })
    }
}
