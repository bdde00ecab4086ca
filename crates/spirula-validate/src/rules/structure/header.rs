//! The five words before the first instruction.

use spirula_binary::Binary;
use spirula_grammar::Version;

use crate::Options;
use crate::fault::{Check, Place};

pub(super) fn check(binary: &Binary<'_>, options: &Options) -> Check {
    let (header, word, env) = (binary.header(), binary.words()[1], options.target_env);
    let version = header.version;
    let is_known = version.to_word() == word && (Version::new(1, 0)..=Version::LATEST).contains(&version);
    ensure!(is_known, Place::MODULE, "header.version", "{word:#010x} is not a version of SPIR-V");
    let newest = env.version();
    ensure!(
        version <= newest,
        Place::MODULE,
        "header.version",
        "the module is SPIR-V {version}, but {env} takes only up to {newest}"
    );
    let (bound, most) = (header.bound, options.limits.id_bound);
    ensure!(bound <= most, Place::MODULE, "limit.id-bound", "the id bound is {bound}, and the limit is {most}");
    Ok(())
}
