//! Checks a module against the SPIR-V specification, its extensions and an environment's own rules.
//!
//! The work has two stages. The first indexes the module and checks what every other rule relies on: that the words
//! decode, stand in order and name ids that exist. A fault there ends the run. The second applies the rules in
//! `rules/`, a file per topic, and collects every fault that they find.
//!
//! ```
//! use spirula_validate::{Options, validate};
//!
//! let text = "OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450  OpName %nothing \"n\"";
//! let words = spirula_text::assemble(text, &Default::default())?;
//! let faults = validate(&spirula_binary::Binary::from_words(&words)?, &Options::default());
//! assert_eq!(faults[0].code(), "id.undefined");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

#[macro_use]
mod fault;
#[macro_use]
mod module;
mod options;
mod report;
mod rules;

use spirula_binary::Binary;

pub use fault::Fault;
pub use options::{DescriptorLayout, Limits, Options};

/// What is wrong with a module, in the order of its instructions. The list is empty if the module is valid.
pub fn validate(binary: &Binary<'_>, options: &Options) -> Vec<Fault> {
    let mut report = report::Report::new(options);
    rules::apply(binary, options, &mut report);
    report.finish()
}
