use crate::generated::tables::SETS;
use crate::{ExtSet, Table};

impl ExtSet {
    /// The set that `OpExtInstImport` means by this name.
    pub fn from_name(name: &str) -> Option<Self> {
        let find = |matches: &dyn Fn(&str) -> bool| Self::ALL.iter().copied().find(|set| matches(set.name()));
        find(&|known| known == name).or_else(|| find(&|known| known.ends_with('.') && name.starts_with(known)))
    }

    /// The name to import it by. A final `.` means that a version number must follow.
    pub fn name(self) -> &'static str {
        SETS[self as usize].0
    }

    /// Whether its instructions can be removed without changing what a module does.
    pub fn is_non_semantic(self) -> bool {
        self.name().starts_with("NonSemantic.")
    }

    /// Its instructions, whose operands are those after the instruction number.
    #[inline]
    pub fn table(self) -> &'static Table {
        &SETS[self as usize].1
    }
}
