//! What a program may contain. Each seed turns on a subset, so that one fault does not hide the others.

use std::collections::BTreeSet;

use super::random::Random;

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $percent:literal,)*) => {
        /// Something that only some programs contain.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
        pub(crate) enum Feature {
            $($(#[$doc])* $name,)*
        }

        /// Each feature, with the percentage of seeds that turn it on.
        pub(super) const FEATURES: &[(Feature, usize)] = &[$((Feature::$name, $percent),)*];
    };
}

features! {
    /// Loops, tested at the top or in the middle.
    Loops = 80,
    /// Loops with a conditional back edge.
    BottomTests = 60,
    /// Loops whose header is their continue target.
    OneBlockLoops = 40,
    /// Statements, control flow and calls in the continue construct.
    BusyContinuing = 45,
    /// Values of a loop's body used in its continue construct.
    BodyValuesInContinuing = 50,
    /// Phis that swap or rotate.
    RotatingPhis = 60,
    /// Breaks and continues.
    Exits = 75,
    /// Conditional exits with no merge instruction.
    BareExits = 50,
    /// Conditional branches from within an arm to its selection's merge.
    EarlyMerges = 25,
    /// Returns from within constructs.
    EarlyReturns = 50,
    /// Switches, with shared targets and the default anywhere.
    Switches = 55,
    /// Cases that run into the next.
    Fallthrough = 60,
    /// Switches with nothing but a default.
    OneArmedSwitches = 30,
    /// Selectors of 8, 16 or 64 bits.
    SizedSelectors = 60,
    /// Breaking a loop from within a switch.
    LoopBreaksInSwitches = 50,
    /// Values used after their construct with no phi.
    EscapingValues = 60,
    /// Access chains used after their construct.
    EscapingPointers = 40,
    /// Merge and continue blocks that nothing reaches.
    UnreachableBlocks = 35,
    /// Blocks in any order that dominance allows.
    ShuffledBlocks = 30,
    /// Arms that meet before their merge.
    RejoiningArms = 15,
    /// `&&` and `||` as control flow.
    ShortCircuits = 50,
    /// Variables of the Function class.
    Locals = 70,
    /// Variables first stored in a loop's first iteration and read in later ones.
    CarriedLocals = 50,
    /// Variables of the Private class.
    Privates = 45,
    /// Variables of the Workgroup class.
    Workgroup = 20,
    /// Two storage buffers read and written at indices that may be equal.
    Cells = 30,
    /// Atomic operations.
    Atomics = 50,
    /// `OpCopyMemory`.
    CopyMemory = 35,
    /// Functions.
    Calls = 55,
    /// Pointer parameters.
    PointerArguments = 70,
    /// Pointer arguments that are the same variable, or a global that the callee uses.
    AliasedArguments = 50,
    /// Signed operations on unsigned types, and the reverse.
    MixedSigns = 55,
    /// Division and remainders, with negative operands too.
    Division = 40,
    /// Bit fields, counts and searches.
    BitFields = 30,
    /// Carries, borrows and the high halves of products.
    ExtendedArithmetic = 15,
    /// 8-bit integers.
    Int8 = 15,
    /// 16-bit integers.
    Int16 = 15,
    /// 64-bit integers.
    Int64 = 25,
    /// 32-bit floats.
    Floats = 40,
    /// Arithmetic on 16-bit and 64-bit floats.
    SizedFloats = 25,
    /// NaN in comparisons, `NMin`, `NMax` and `OpIsNan`.
    Nans = 50,
    /// Vectors, with shuffles and dynamic indices.
    Vectors = 50,
    /// Products of matrices.
    Matrices = 50,
    /// Arrays and structs as values.
    Aggregates = 40,
    /// `OpSelect` between arrays, structs or matrices, or between vectors by one condition.
    WholeSelects = 40,
    /// Buffers of nested arrays, structs and matrices, in std140 or std430.
    Layouts = 40,
    /// Buffers in scalar layout.
    ScalarLayout = 40,
    /// Strides and offsets that follow no named rule.
    PaddedLayout = 25,
    /// Members whose offsets are not in order.
    ShuffledOffsets = 15,
    /// Loads and stores of whole arrays and structs in buffers.
    WholeAccesses = 65,
    /// Loads of a whole buffer.
    WholeBlocks = 20,
    /// `OpCopyLogical`.
    CopyLogical = 65,
    /// Names that collide with each other and with keywords.
    Names = 30,
}

/// The features that a seed turns on.
pub(super) fn choose(random: &mut Random) -> BTreeSet<Feature> {
    FEATURES.iter().filter(|(_, percent)| random.chance(*percent)).map(|&(feature, _)| feature).collect()
}
