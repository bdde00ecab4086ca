//! Random structured programs: which ones a run checks, and the generator that writes them.

mod generator;

use generator::Feature;

#[derive(clap::Args)]
#[command(next_help_heading = "Random programs")]
pub(crate) struct Programs {
    /// How many programs to check
    #[arg(long = "programs", value_name = "COUNT", default_value_t = 300)]
    count: u32,
    /// The seed of the first; the others count up from it
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    first_seed: u32,
    /// Features to leave out, which changes the program of each seed that would have had them
    #[arg(long, value_name = "FEATURE", value_delimiter = ',', hide_possible_values = true)]
    without: Vec<Feature>,
    /// Compare with `spirv-opt -O` too, to look for undefined behaviour in the programs
    ///
    /// Off by default, for spirv-opt 2026.4 crashes on a few, and zero-extends an unsigned constant under `OpSConvert`.
    #[arg(long)]
    pub(crate) spirv_opt: bool,
    /// Keep the assembly of the programs that pass, too
    #[arg(long)]
    pub(crate) keep_programs: bool,
}

impl Programs {
    pub(crate) fn seeds(&self) -> Vec<u64> {
        (u64::from(self.first_seed)..).take(self.count as usize).collect()
    }

    /// The assembly of one program, under a comment that lists its features.
    pub(crate) fn assembly(&self, seed: u64) -> String {
        Self::assembly_without(seed, &self.without)
    }

    /// The same, less the features that give this program numbers of 64 bits.
    pub(crate) fn assembly_within_32_bits(&self, seed: u64) -> String {
        let mut without = [&self.without[..], &[Feature::Int64]].concat();
        if Self::assembly_without(seed, &without).contains("OpTypeFloat 64") {
            without.push(Feature::SizedFloats);
        }
        Self::assembly_without(seed, &without)
    }

    fn assembly_without(seed: u64, without: &[Feature]) -> String {
        let program = generator::generate(seed, without);
        let features: Vec<String> = program.features.iter().map(|feature| format!("{feature:?}")).collect();
        format!("; Version: 1.6\n; Seed {seed}: {}\n{}", features.join(", "), program.assembly)
    }
}
