//! What text picks up from terminals, web pages and chats. No reader takes it, and most of it cannot be seen, so a
//! message has to name it.

const FENCE: &str = "```";
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

fn is_unseen(character: char) -> bool {
    matches!(character, '\0' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
        || !character.is_ascii() && character.is_whitespace()
}

/// What to do about the word at this column of a line, counted from 1, if it holds such a thing.
pub(crate) fn advice(line: &str, column: usize) -> Option<String> {
    let at = line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(at, _)| at);
    let start = line[..at].rfind([' ', '\t']).map_or(0, |space| space + 1);
    let word = line[start..].split([' ', '\t']).next().unwrap_or_default();
    if line.trim_start().starts_with(FENCE) {
        Some("this is Markdown's fence around code; remove it, and the one at the end".into())
    } else if word.contains("\x1b[") {
        Some("the text has a terminal's colour codes; save it without them, as with --no-color".into())
    } else if word.contains(CURLY_QUOTES) {
        Some("use straight quotes in place of the curly ones".into())
    } else {
        let unseen = word.chars().find(|&character| is_unseen(character))?;
        let remedy = if unseen.is_whitespace() { "put a plain space in its place" } else { "remove it" };
        Some(format!("there is a U+{:04X} here, which cannot be seen; {remedy}", u32::from(unseen)))
    }
}

/// The start of a text as it was meant, to tell its format by.
pub(crate) fn clean_start(text: &[u8]) -> String {
    const ENOUGH: usize = 4096;
    let text = String::from_utf8_lossy(&text[..text.len().min(ENOUGH)]);
    let text = text.trim_start().strip_prefix(FENCE).and_then(|rest| rest.split_once('\n')).map_or(&*text, |it| it.1);
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let uncoloured = [first].into_iter().chain(pieces.map(|piece| piece.split_once('m').map_or("", |it| it.1)));
    // A NUL speaks for a binary.
    let seen = |character| if character != '\0' && is_unseen(character) { ' ' } else { character };
    uncoloured.flat_map(str::chars).map(seen).collect()
}
