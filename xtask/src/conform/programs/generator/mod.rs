//! Turns a seed into a compute shader, in SPIR-V assembly, whose results are fully defined.
//!
//! Four invariants carry the design:
//!
//! - A block's scope holds the values and initialized places of the blocks that dominate it. At a join it is the
//!   intersection of the predecessors' scopes, so whatever SPIR-V lets a later block use, a program may use.
//! - A value or variable that nothing has read yet is preferred as an operand, and is added to the results before it
//!   leaves scope. So most values have one use, often far from their definition, and still reach the output.
//! - A float in scope is a whole number from -8 to 8 and never -0, unless it is marked raw.
//! - Every loop has a counter that nothing else writes, and each iteration passes its test.

mod blocks;
mod booleans;
mod calls;
mod composites;
mod features;
mod floats;
mod integers;
mod layouts;
mod loops;
mod memory;
mod module;
mod places;
mod random;
mod results;
mod selections;
mod statements;
mod switches;
#[cfg(test)]
mod tests;
mod types;
mod values;

use std::collections::BTreeSet;

use self::blocks::Body;
use self::calls::Callee;
pub(crate) use self::features::Feature;
use self::module::Module;
use self::random::Random;
use self::results::Results;
use self::types::{Id, Place, Type, U32};

/// A generated compute shader for Vulkan 1.3, to be run as one invocation on buffers that hold anything.
pub(crate) struct Program {
    pub assembly: String,
    /// The features that it contains.
    pub features: BTreeSet<Feature>,
}

/// The program of `seed`, with none of the features in `without`.
pub(crate) fn generate(seed: u64, without: &[Feature]) -> Program {
    let mut random = Random(seed);
    let mut enabled = features::choose(&mut random);
    enabled.retain(|feature| !without.contains(feature));
    let mut module = Module::default();
    let results = Results::new(module.id());
    let mut generator = Generator {
        random,
        enabled,
        used: BTreeSet::new(),
        module,
        results,
        body: Body::default(),
        palette: Vec::new(),
        globals: Vec::new(),
        callees: Vec::new(),
        unread: BTreeSet::new(),
        last_operand: Id::default(),
        size: 0,
    };
    let entry = generator.program();
    Program { assembly: generator.module.finish(entry), features: generator.used }
}

/// The number of instructions in functions after which no new statement starts.
const SIZE: usize = 170;

struct Generator {
    random: Random,
    enabled: BTreeSet<Feature>,
    used: BTreeSet<Feature>,
    module: Module,
    results: Results,
    /// The function being written.
    body: Body,
    /// The few types that this program mostly uses, so that its values meet.
    palette: Vec<Type>,
    globals: Vec<Place>,
    callees: Vec<Callee>,
    /// Values with no use yet, and variables not read since they were written.
    unread: BTreeSet<Id>,
    last_operand: Id,
    /// The number of instructions in functions so far.
    size: usize,
}

impl Generator {
    fn program(&mut self) -> Id {
        self.choose_palette();
        let uninitialized = self.declare_globals();
        self.declare_laid_out_buffers();
        if self.uses(Feature::Calls, 100) {
            (0..self.random.between(1, 2)).for_each(|_| self.callee());
        }

        self.begin_function(None, SIZE.max(self.size + SIZE / 2));
        self.body.is_entry = true;
        self.read_inputs();
        for place in uninitialized {
            let value = self.constant(place.ty);
            self.store(place, value);
        }
        while self.body.open && self.has_room() {
            self.statement();
        }
        if self.body.open {
            self.call_the_uncalled();
            self.end_body();
        }
        self.write_results();
        self.end_function(&[])
    }

    /// Scrambles each input, so that all its bits vary even if the buffer holds small numbers.
    fn read_inputs(&mut self) {
        let input = self.input_buffer(3);
        for index in 0..3 {
            let member = self.member(input, index, U32);
            let word = self.load(member);
            let factor = self.module.int(U32, self.random.bits() | 1);
            let value = self.op(U32, format!("IMul {word} {factor}"));
            self.body.scope.values.push(value);
        }
    }

    fn allows(&self, feature: Feature) -> bool {
        self.enabled.contains(&feature)
    }

    /// Whether to use `feature` here, as happens `percent` times in a hundred if it is on.
    fn uses(&mut self, feature: Feature, percent: usize) -> bool {
        let chosen = self.allows(feature) && self.random.chance(percent);
        if chosen {
            self.used.insert(feature);
        }
        chosen
    }

    fn has_room(&self) -> bool {
        self.size < self.body.size_limit
    }

    fn maybe_name(&mut self, id: Id) {
        const NAMES: &[&str] = &["i", "i", "x", "x", "x_1", "_1", "main", "float", "min", "uint", "gl_x", "a__b", "1"];
        if self.uses(Feature::Names, 40) {
            self.module.name(id, self.random.one_of(NAMES));
        }
    }
}
