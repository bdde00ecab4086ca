/// How to link. The default makes a complete module, from inputs of one version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Keeps every export, and all that it reaches. Otherwise only what the entry points reach is kept.
    pub create_library: bool,
    /// Leaves an import that has no export as an import, for a later link.
    pub allow_partial_linkage: bool,
    /// Lets the pointer parameters of an import point to other types than the export's, and casts the arguments.
    pub allow_pointer_mismatch: bool,
    /// Takes inputs of different versions, and gives the result the highest.
    pub use_highest_version: bool,
    pub(crate) bindings: Vec<(String, String)>,
}

impl Options {
    /// Binds the imports called `import` to the export called `export`. The last call for an import counts.
    #[must_use]
    pub fn bind(mut self, import: impl Into<String>, export: impl Into<String>) -> Self {
        self.bindings.push((import.into(), export.into()));
        self
    }
}
