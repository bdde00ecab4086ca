//! The inputs of the tests of Khronos' validator.

use std::fs;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::corpus::Corpus;

/// A line of `validation/cases.jsonl.xz`.
#[derive(Deserialize)]
pub(crate) struct Case {
    pub(crate) area: String,
    /// Many cases can come from one test.
    pub(crate) test: String,
    pub(crate) text: String,
    /// The `--target-env` to assemble it with.
    pub(crate) as_env: String,
    /// The `--target-env` and the other flags to validate it with.
    pub(crate) env: String,
    pub(crate) flags: Vec<String>,
    /// The verdict of `spirv-val`, and the first of Vulkan's rule ids in its message.
    pub(crate) valid: bool,
    pub(crate) vuid: Option<String>,
}

impl Corpus {
    pub(crate) fn validation_cases(&self) -> Result<Vec<Case>> {
        let path = self.folder.join("validation/cases.jsonl.xz");
        let read = || -> Result<_> {
            let mut lines = Vec::new();
            lzma_rs::xz_decompress(&mut &fs::read(&path)?[..], &mut lines)?;
            Ok(serde_json::Deserializer::from_slice(&lines).into_iter().collect::<Result<_, _>>()?)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }
}
