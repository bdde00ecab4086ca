//! What decorations ask of their targets and of each other, with groups resolved.

mod linkage;
mod resources;
mod structs;
mod targets;

use std::fmt;

use spirula_grammar::{Code, Decoration as D};

use crate::fault::Check;
use crate::module::{Decorated, Module};
use crate::report::Report;

pub(super) fn check(module: &Module<'_>, report: &mut Report) {
    for together in module.all_decorations().chunk_by(|a, b| (a.target, a.member) == (b.target, b.member)) {
        if together.len() > 1 {
            report.note(compatible(module, together));
        }
        for decorated in together {
            if !report.note(targets::check(module, decorated)) && report.is_full() {
                return;
            }
        }
    }
    structs::check(module, report);
    linkage::check(module, report);
    if module.is_vulkan() {
        resources::check(module, report);
    }
}

/// Shows what a decoration stands on: an id, or a member of one.
struct Target<'a>(&'a Module<'a>, &'a Decorated);

impl fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.member.map_or(Ok(()), |member| write!(f, "member {member} of "))?;
        self.0.def(self.1.target).fmt(f)
    }
}

/// The decoration that cannot stand with this one.
fn opposite(decoration: D) -> Option<D> {
    Some(match decoration {
        D::Block => D::BufferBlock,
        D::RowMajor => D::ColMajor,
        D::Restrict => D::Aliased,
        D::RestrictPointer => D::AliasedPointer,
        D::Offset => D::OffsetIdEXT,
        _ => return None,
    })
}

/// Checks the decorations of one id or member, which are sorted.
fn compatible(module: &Module<'_>, together: &[Decorated]) -> Check {
    // As in `spirv-val`, what comes by way of a group or `OpDecorateId` is not compared.
    let is_compared = |it: &&Decorated| {
        let inst = it.inst(module);
        inst.code() != Code::DecorateId && inst.arg(0) == it.target
    };
    for run in together.chunk_by(|a, b| a.decoration == b.decoration) {
        let (decoration, target) = (run[0].decoration, Target(module, &run[0]));
        let conflicting = match opposite(decoration) {
            Some(other) => together.iter().filter(|it| it.decoration == other).find(is_compared),
            None if run.len() == 1 || matches!(decoration, D::UserSemantic | D::FuncParamAttr) => continue,
            None => None,
        };
        let mut run = run.iter().filter(is_compared);
        match (run.next(), run.next(), conflicting) {
            (Some(first), Some(second), _) => {
                fail!(second, "decoration.repeated", see first, "{target} has {decoration} more than once")
            }
            (Some(first), _, Some(other)) => {
                let opposite = other.decoration;
                fail!(other, "decoration.conflict", see first, "{target} has both {decoration} and {opposite}")
            }
            _ => {}
        }
    }
    Ok(())
}
