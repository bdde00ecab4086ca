//! Reading a file or standard input, whole and within a limit.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use spirula_grammar::limits::cli::MAX_INPUT_BYTES;

use super::failure::Failure;
use crate::Format;
use crate::grammar::TargetEnv;

/// The contents of an input, in whatever format.
#[derive(Clone)]
pub struct Input {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Input {
    /// Reads the file at `path`, or standard input for `-`.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let (name, bytes) = if is_standard_stream(path) {
            ("standard input".to_owned(), read_within_limit(io::stdin().lock(), 0))
        } else {
            (path.display().to_string(), read_file(path))
        };
        match bytes {
            Ok(bytes) => Ok(Self { name, bytes }),
            Err(error) => Err(unreadable(name, error)),
        }
    }

    /// Assembly as a binary, for a command that reads its input in several steps. If it states no version, it gets
    /// that of `env`. IR text stays, since messages about it give its lines.
    pub fn assembled(&self, env: TargetEnv) -> Result<Cow<'_, Self>, Failure> {
        if !matches!(Format::detect(&self.bytes), Format::Assembly | Format::HexStream) {
            return Ok(Cow::Borrowed(self));
        }
        let binary = crate::format::read_for(&self.bytes, env.version()).map_err(|error| self.blame(error))?;
        let bytes = binary.words().iter().flat_map(|word| word.to_le_bytes()).collect();
        Ok(Cow::Owned(Self { name: self.name.clone(), bytes }))
    }

    /// Fails with the first rule that the module breaks, for a command that needs a valid one.
    pub fn validate(&self, options: &crate::validate::Options) -> Result<(), Failure> {
        crate::validate::module(&self.bytes, options).map_err(|errors| match errors.len() {
            1 => self.blame(errors),
            _ => self.blame(errors).with_help("`spirula val` shows the module's other errors too"),
        })
    }

    /// A failure that names this input.
    pub fn blame(&self, error: impl Into<Failure>) -> Failure {
        error.into().in_file(&self.name)
    }
}

pub fn unreadable(name: impl Display, cause: impl Display) -> Failure {
    Failure::invalid(format_args!("cannot be read: {cause}")).in_file(name)
}

/// Whether `path` is `-`.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_within_limit(&file, file.metadata()?.len())
}

/// `expected` is zero for pipes and devices, whose length shows only by reading.
fn read_within_limit(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    if expected <= MAX_INPUT_BYTES {
        let mut bytes = Vec::with_capacity(expected as usize);
        if reader.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 <= MAX_INPUT_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20)))
}
