//! Which regions are still open, and so which values are in scope.

/// The region of declarations, which never closes.
pub(super) const MODULE: u32 = 0;

/// Every region of the module so far, numbered in the order of their opening.
#[derive(Default)]
pub(super) struct Regions {
    open: Vec<bool>,
    /// The outermost region of the function in hand.
    function: u32,
    /// Whether one of that function's values is used outside its region.
    escapes: bool,
}

impl Regions {
    pub(super) fn reset(&mut self) {
        self.open.clear();
        self.function = self.open();
    }

    pub(super) fn open(&mut self) -> u32 {
        self.open.push(true);
        self.open.len() as u32 - 1
    }

    pub(super) fn count(&self) -> usize {
        self.open.len()
    }

    pub(super) fn close(&mut self, region: u32) {
        self.open[region as usize] = region == MODULE;
    }

    pub(super) fn open_function(&mut self) -> u32 {
        (self.function, self.escapes) = (self.open(), false);
        self.function
    }

    /// Returns whether any of its values has been used outside its region.
    pub(super) fn close_function(&mut self) -> bool {
        self.close(self.function);
        self.function = self.open.len() as u32;
        self.escapes
    }

    #[inline(always)]
    pub(super) fn is_open(&self, region: u32) -> bool {
        self.open.get(region as usize) == Some(&true)
    }

    /// Whether it belongs to a function other than the one in hand.
    pub(super) fn is_foreign(&self, region: u32) -> bool {
        region != MODULE && region < self.function
    }

    /// Notes a use of one of its values, and returns whether that is allowed.
    #[inline(always)]
    pub(super) fn note_use(&mut self, region: u32) -> bool {
        self.is_open(region) || {
            self.escapes = true;
            !self.is_foreign(region)
        }
    }
}
