//! Reads a container back, by the formats' own descriptions.

pub(crate) fn word(bytes: &[u8], index: usize) -> u32 {
    u32::from_le_bytes(bytes[4 * index..][..4].try_into().unwrap())
}

pub(crate) fn part<'a>(container: &'a [u8], name: &str) -> &'a [u8] {
    let mut parts = (0..word(container, 7) as usize).map(|index| &container[word(container, 8 + index) as usize..]);
    let part = parts.find(|part| part.starts_with(name.as_bytes())).unwrap();
    &part[8..][..word(part, 1) as usize]
}

/// Each element as its semantic, its register and its components.
pub(crate) fn signature(container: &[u8], name: &str) -> Vec<String> {
    let part = part(container, name);
    let element = |index: usize| {
        let field = |field: usize| word(part, 2 + 8 * index + field);
        let name = std::ffi::CStr::from_bytes_until_nul(&part[field(1) as usize..]).unwrap().to_str().unwrap();
        let lanes: String = "xyzw".chars().enumerate().filter(|it| field(6) >> it.0 & 1 == 1).map(|it| it.1).collect();
        format!("{name}{} {}.{lanes}", field(2), field(5).cast_signed())
    };
    (0..word(part, 0) as usize).map(element).collect()
}

pub(crate) struct Record {
    pub(crate) block: u64,
    pub(crate) code: u64,
    pub(crate) operands: Vec<u64>,
}

struct Bits<'a>(&'a [u8], usize);

impl Bits<'_> {
    fn fixed(&mut self, width: usize) -> u64 {
        self.1 += width;
        (self.1 - width..self.1).rev().fold(0, |value, bit| value << 1 | u64::from(self.0[bit / 8] >> (bit % 8) & 1))
    }

    fn variable(&mut self, width: usize) -> u64 {
        let low = self.fixed(width - 1);
        if self.fixed(1) == 1 { low | self.variable(width) << (width - 1) } else { low }
    }

    fn align(&mut self) {
        self.1 = self.1.next_multiple_of(32);
    }
}

/// Every record of the program. Each block has to end where it says, and the only abbreviation is that for text.
pub(crate) fn records(container: &[u8]) -> Vec<Record> {
    let program = part(container, "DXIL");
    assert_eq!((word(program, 1) as usize * 4, word(program, 5) as usize + 24), (program.len(), program.len()));
    let mut bits = Bits(program[24..].strip_prefix(b"BC\xc0\xde").unwrap(), 0);
    let (mut open, mut records) = (vec![(0, 2, 0)], Vec::new());
    while bits.1 < 8 * bits.0.len() {
        let (block, width, end) = *open.last().unwrap();
        match bits.fixed(width) {
            0 => {
                bits.align();
                assert_eq!(bits.1, end);
                open.pop();
            }
            1 => {
                let (id, width) = (bits.variable(8), bits.variable(4) as usize);
                bits.align();
                let words = bits.fixed(32) as usize;
                open.push((id, width, bits.1 + 32 * words));
            }
            2 => assert_eq!([5, 4, 5, 4, 4, 5].map(|width| bits.fixed(width)), [3, 4, 6, 6, 2, 8]),
            form => {
                let (code, count) = (bits.variable(6), bits.variable(6));
                let operands = (0..count).map(|_| if form == 3 { bits.variable(6) } else { bits.fixed(8) }).collect();
                records.push(Record { block, code, operands });
            }
        }
    }
    assert_eq!(open.len(), 1);
    records
}

/// The intrinsics that the program declares, sorted, without their prefix.
pub(crate) fn intrinsics(container: &[u8]) -> Vec<String> {
    let name = |it: Record| it.operands[1..].iter().map(|&byte| char::from(byte as u8)).collect::<String>();
    let names = records(container).into_iter().filter(|it| it.block == 14).map(name);
    let mut names: Vec<_> = names.filter_map(|it| Some(it.strip_prefix("dx.op.")?.to_owned())).collect();
    names.sort();
    names
}

/// How many of the function's instructions have this code.
pub(crate) fn instructions(container: &[u8], code: u64) -> usize {
    records(container).iter().filter(|it| (it.block, it.code) == (12, code)).count()
}
