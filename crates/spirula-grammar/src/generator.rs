use crate::generated::tables::GENERATORS;

/// A tool in Khronos' registry of SPIR-V producers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generator {
    /// Who registered it.
    pub vendor: &'static str,
    /// The tool's name, if the registry gives one.
    pub tool: Option<&'static str>,
}

impl Generator {
    /// Looks up the high half of a module's generator word.
    pub fn from_id(id: u16) -> Option<Self> {
        let &(_, vendor, tool) = GENERATORS.iter().find(|row| row.0 == id)?;
        Some(Self { vendor, tool: (!tool.is_empty()).then_some(tool) })
    }
}
