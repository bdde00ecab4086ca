use crate::fault::Check;
use crate::{Fault, Options};

/// The most faults in one report. Finding the source line of each takes a pass over the module.
const MAX_ERRORS: usize = 100;

/// The faults found so far.
pub(crate) struct Report {
    faults: Vec<Fault>,
    most: usize,
    is_vulkan: bool,
}

impl Report {
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            faults: Vec::new(),
            most: options.max_errors.clamp(1, MAX_ERRORS),
            is_vulkan: options.target_env.vulkan().is_some(),
        }
    }

    /// Keeps the fault, if there is one, and tells whether the rule held.
    #[inline]
    pub(crate) fn note(&mut self, check: Check) -> bool {
        check.map_err(|fault| self.add(fault)).is_ok()
    }

    #[cold]
    pub(crate) fn add(&mut self, mut fault: Fault) {
        if !self.is_vulkan {
            fault.forget_vuid();
        }
        if !self.is_full() && self.faults.last() != Some(&fault) {
            self.faults.push(fault);
        }
    }

    /// Whether further faults would be dropped, so that looking for them is wasted.
    pub(crate) fn is_full(&self) -> bool {
        self.faults.len() >= self.most
    }

    pub(crate) fn finish(mut self) -> Vec<Fault> {
        self.faults.sort_by_key(Fault::offset);
        self.faults.dedup();
        self.faults
    }
}
