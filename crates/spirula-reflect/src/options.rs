/// What to reflect. The default is every entry point, with each specialization constant at its default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub(crate) entry_point: Option<String>,
    /// Each constant and its value, in the order given.
    pub(crate) specializations: Vec<(String, String)>,
    pub(crate) allow_missing: bool,
}

impl Options {
    /// Keeps only the entry points with this name. Add a stage to tell them apart, as in `main:fragment`.
    #[must_use]
    pub fn entry_point(mut self, name: impl Into<String>) -> Self {
        self.entry_point = Some(name.into());
        self
    }

    /// Gives a value to the specialization constant with this `SpecId` or name. The last value given counts.
    ///
    /// The value is a number, a `bool` or the text of one, and must fit the constant's type.
    #[must_use]
    pub fn specialize(mut self, constant: impl ToString, value: impl ToString) -> Self {
        self.specializations.push((constant.to_string(), value.to_string()));
        self
    }

    /// Lets a module lack the entry point or a constant, so that the modules of a pipeline can share the options.
    #[must_use]
    pub fn allow_missing(mut self) -> Self {
        self.allow_missing = true;
        self
    }
}
