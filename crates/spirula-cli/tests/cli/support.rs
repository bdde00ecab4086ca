//! Runs the binary in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// A temporary folder, in which commands run.
pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Makes a file, and the folders above it.
    pub(crate) fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `spirula` with these arguments, which are split at spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spirula"));
        command.current_dir(self.0.path()).args(arguments.split(' ').filter(|argument| !argument.is_empty()));
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs it with `input` on its standard input.
    pub(crate) fn pipe(&self, input: &[u8], arguments: &str) -> Run {
        Run::piping(input, &mut self.command(arguments))
    }
}

/// A command that has ended.
#[must_use]
pub(crate) struct Run(Output);

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        Self(command.output().unwrap())
    }

    pub(crate) fn piping(input: &[u8], command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that refuses its arguments does not read.
        let _ = child.stdin.take().unwrap().write_all(input);
        Self(child.wait_with_output().unwrap())
    }

    /// Asserts this exit status and no message, and gives standard output.
    #[track_caller]
    pub(crate) fn ends_with(self, status: i32) -> String {
        assert_eq!((self.0.status.code(), &*String::from_utf8_lossy(&self.0.stderr)), (Some(status), ""));
        String::from_utf8(self.0.stdout).unwrap()
    }

    /// Asserts exit status 0 and no message, and gives standard output.
    #[track_caller]
    pub(crate) fn bytes(self) -> Vec<u8> {
        assert_eq!((self.0.status.code(), &*String::from_utf8_lossy(&self.0.stderr)), (Some(0), ""));
        self.0.stdout
    }

    /// As [`bytes`](Self::bytes), for text.
    #[track_caller]
    pub(crate) fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    /// Asserts this exit status, no standard output and a message with each of `phrases`, and gives the message.
    #[track_caller]
    pub(crate) fn fails(self, status: i32, phrases: &[&str]) -> String {
        let message = String::from_utf8(self.0.stderr).unwrap();
        assert_eq!((self.0.status.code(), &*self.0.stdout), (Some(status), &[][..]), "{message}");
        for phrase in phrases {
            assert!(message.contains(phrase), "no {phrase:?} in:\n{message}");
        }
        message
    }
}

/// Words as a little-endian file.
pub(crate) fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
