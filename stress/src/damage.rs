//! Seeded damage to a module, of the kinds that often leave it readable.

use fastrand::Rng;
use spirula::binary::Binary;
use spirula::grammar::Code;

const MOST_FAULTS: usize = 3;

/// A copy of a well-formed module with one to three faults. Every instruction's word count stays true.
pub fn damage(words: &[u32], random: &mut Rng) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let (instruction, tail) = rest.split_at(first as usize >> 16);
        instructions.push(instruction.to_vec());
        rest = tail;
    }
    for _ in 0..=random.usize(..2 * MOST_FAULTS).saturating_sub(MOST_FAULTS) {
        damage_one(&mut instructions, header[3], random);
    }
    for instruction in &mut instructions {
        instruction[0] = instruction[0] & 0xffff | (instruction.len() as u32) << 16;
    }
    [header, &instructions.concat()].concat()
}

fn damage_one(instructions: &mut Vec<Vec<u32>>, bound: u32, random: &mut Rng) {
    let (at, other) = (random.usize(..instructions.len()), random.usize(..instructions.len()));
    let (victim, donor) = (instructions[at].clone(), instructions[other].clone());
    let (word, step) = (random.usize(..victim.len()), random.u32(..7).wrapping_sub(3));
    // The same operand of another instruction of its kind is likely to be of the right sort.
    let kin =
        instructions.iter().cycle().skip(other).find(|it| it[0] == victim[0] && it.len() > word).map(|it| it[word]);
    instructions[at][word] = match random.usize(..16) {
        0 => return drop(instructions.remove(at)),
        1 => return instructions.insert(other, victim),
        2 => return instructions.swap(at, other),
        3 => return instructions[at].truncate(word + 1),
        4 => return instructions[at].push(donor[donor.len() - 1]),
        5 => victim[word] ^ 1 << random.usize(..32),
        6 | 7 => victim[word].wrapping_add(step),
        8 => random.u32(..=bound),
        9 => [0, 1, u32::MAX, 1 << 31, 0xffff][random.usize(..5)],
        10 => return instructions[at][0] = donor[0],
        11..=13 => look_alike(&instructions[..at], victim[word], other).or(kin).unwrap_or(0),
        _ => kin.unwrap_or(0),
    };
}

/// Another value of the type of `id`, or another type of its kind. With that the module often stays valid, and so gets
/// further than with any other fault.
fn look_alike(earlier: &[Vec<u32>], id: u32, choice: usize) -> Option<u32> {
    let results = earlier.iter().filter_map(|words| match (Code::from_word(words[0]), &words[1..]) {
        (code, &[ty, result, ..]) if code.has_result_type() => Some((result, (true, ty))),
        (code, &[result, ..]) if code.has_result() => Some((result, (false, words[0] & 0xffff))),
        _ => None,
    });
    let sort = results.clone().find(|it| it.0 == id)?.1;
    let others: Vec<_> = results.filter(|it| it.1 == sort && it.0 != id).collect();
    Some(others[choice.checked_rem(others.len())?].0)
}

/// As [`damage`], but one time in four the faults fall on any byte, as a bad disk or download makes them. Bytes that are
/// no module get only those.
pub fn damage_anywhere(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    if let Ok(binary) = Binary::from_bytes(bytes)
        && binary.instructions().count() > MOST_FAULTS
        && random.u8(..4) != 0
    {
        return damage(binary.words(), random).into_iter().flat_map(u32::to_le_bytes).collect();
    }
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..=MOST_FAULTS) {
        let Some(at) = random.choice(0..bytes.len()) else { break };
        match random.u8(..8) {
            0 => bytes.truncate(at & !3),
            1 => bytes[at] = [0, 0x1b, b'"', b'\n', 0x7f, 0xff][random.usize(..6)],
            2 | 3 => bytes[at] = random.u8(..),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

/// A copy of assembly or IR text with a line or a token moved, dropped or replaced.
pub fn damage_text(text: &str, random: &mut Rng) -> String {
    const NUMBERS: [&str; 8] = ["0", "1", "2", "5", "64", "65536", "2147483648", "4294967295"];
    let is_boundary = |it: char| !it.is_alphanumeric() && !matches!(it, '_' | '%' | '@' | '$');
    let by_lines = random.u8(..3) == 0;
    let mut pieces: Vec<&str> = match by_lines {
        true => text.split_inclusive('\n').collect(),
        false => text.split(is_boundary).filter(|token| !token.is_empty()).collect(),
    };
    let (Some(at), Some(other)) = (random.choice(0..pieces.len()), random.choice(0..pieces.len())) else {
        return text.to_owned();
    };
    let victim = pieces[at];
    if by_lines {
        match random.u8(..3) {
            0 => drop(pieces.remove(at)),
            1 => pieces.insert(other, victim),
            _ => pieces.swap(at, other),
        }
        return pieces.concat();
    }
    // A token that starts with the same sort of character is likely to parse in its place.
    let sort = |token: &str| token.chars().next().map(|it| (it.is_numeric(), it.is_lowercase(), it.is_uppercase()));
    let replacement = match victim.starts_with(char::is_numeric) && random.bool() {
        true => NUMBERS[random.usize(..NUMBERS.len())],
        false => pieces[other..].iter().find(|it| sort(it) == sort(victim)).unwrap_or(&pieces[other]),
    };
    let start = victim.as_ptr().addr() - text.as_ptr().addr();
    [&text[..start], replacement, &text[start + victim.len()..]].concat()
}
