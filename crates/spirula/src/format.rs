/// The ways in which a module can be written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Words, in either byte order.
    Binary,
    /// SPIR-V assembly, as `spirv-dis` writes it.
    Assembly,
}

impl Format {
    /// Tells the formats apart by content.
    ///
    /// Input in none of them counts as [`Binary`](Self::Binary), whose reader says what it is instead.
    pub fn detect(bytes: &[u8]) -> Self {
        let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start);
        // Asked first, so that a binary is not searched for the end of its first line.
        if !matches!(bytes.trim_ascii_start(), [b';' | b'%' | b'!' | b'O', ..]) {
            return Self::Binary;
        }
        match lines.find(|line| !matches!(line, [] | [b';', ..])) {
            Some([b'%' | b'!', ..] | [b'O', b'p', ..]) | None => Self::Assembly,
            Some(_) => Self::Binary,
        }
    }
}
