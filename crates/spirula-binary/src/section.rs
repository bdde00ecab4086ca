use spirula_grammar::{Class, Code, Entry};

/// A part of a module's logical layout. They sort in the order that they stand in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Section {
    /// `OpCapability`.
    Capabilities,
    /// `OpExtension`.
    Extensions,
    /// `OpExtInstImport`.
    Imports,
    /// `OpMemoryModel`, and the addressing mode of bindless textures.
    MemoryModel,
    /// `OpEntryPoint`.
    EntryPoints,
    /// `OpExecutionMode` and `OpExecutionModeId`.
    ExecutionModes,
    /// `OpString`, `OpSource` and their like.
    Sources,
    /// `OpName` and `OpMemberName`.
    Names,
    /// `OpModuleProcessed`.
    Processes,
    /// Decorations and their groups.
    Annotations,
    /// Types, constants, global variables, and whatever else comes before the first function.
    Globals,
    /// The first `OpFunction` and all that follows it.
    Functions,
}

impl Section {
    pub(crate) const COUNT: usize = Self::Functions as usize + 1;

    /// The first section that may hold this opcode; `None` if the grammar does not know it.
    ///
    /// Only `OpFunction` starts [`Functions`](Self::Functions), so what stands in a body gives `Globals`.
    pub fn of(code: Code) -> Option<Self> {
        Some(match code {
            Code::Capability | Code::ConditionalCapabilityINTEL => Self::Capabilities,
            Code::Extension | Code::ConditionalExtensionINTEL => Self::Extensions,
            Code::ExtInstImport => Self::Imports,
            Code::MemoryModel | Code::SamplerImageAddressingModeNV => Self::MemoryModel,
            Code::EntryPoint | Code::ConditionalEntryPointINTEL => Self::EntryPoints,
            Code::ExecutionMode | Code::ExecutionModeId => Self::ExecutionModes,
            Code::String | Code::Source | Code::SourceContinued | Code::SourceExtension => Self::Sources,
            Code::Name | Code::MemberName => Self::Names,
            Code::ModuleProcessed => Self::Processes,
            Code::Function => Self::Functions,
            _ if code.entry().map(Entry::class)? == Some(Class::Annotation) => Self::Annotations,
            _ => Self::Globals,
        })
    }

    /// The section of an instruction that follows one in this section. What is misplaced or unknown stays put.
    #[inline]
    pub(crate) fn then(self, code: Code) -> Self {
        Self::of(code).map_or(self, |section| section.max(self))
    }
}
