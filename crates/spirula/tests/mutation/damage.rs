//! Seeded damage to a module, of the kinds that often leave it readable.

pub(crate) struct Random(pub(crate) u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

/// A copy of a well-formed module with one to three faults. Every instruction's word count stays true.
pub(crate) fn damage(words: &[u32], random: &mut Random) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let mut instructions = Vec::new();
    while let Some(&first) = rest.first() {
        let (instruction, tail) = rest.split_at(first as usize >> 16);
        instructions.push(instruction.to_vec());
        rest = tail;
    }
    for _ in 0..=random.below(6).saturating_sub(3) {
        damage_one(&mut instructions, header[3], random);
    }
    for instruction in &mut instructions {
        instruction[0] = instruction[0] & 0xffff | (instruction.len() as u32) << 16;
    }
    [header, &instructions.concat()].concat()
}

fn damage_one(instructions: &mut Vec<Vec<u32>>, bound: u32, random: &mut Random) {
    let (at, other) = (random.below(instructions.len()), random.below(instructions.len()));
    let (victim, donor) = (instructions[at].clone(), instructions[other].clone());
    let (word, step) = (random.below(victim.len()), (random.below(7) as u32).wrapping_sub(3));
    // The same operand of another instruction of its kind is likely to be of the right sort.
    let kin =
        instructions.iter().cycle().skip(other).find(|it| it[0] == victim[0] && it.len() > word).map(|it| it[word]);
    instructions[at][word] = match random.below(12) {
        0 => return drop(instructions.remove(at)),
        1 => return instructions.insert(other, victim),
        2 => return instructions.swap(at, other),
        3 => return instructions[at].truncate(word + 1),
        4 => return instructions[at].push(donor[donor.len() - 1]),
        5 => victim[word] ^ 1 << random.below(32),
        6 | 7 => victim[word].wrapping_add(step),
        8 => random.below(bound as usize) as u32,
        9 => [0, 1, u32::MAX, 1 << 31, 0xffff][random.below(5)],
        _ => kin.unwrap_or(0),
    };
}
