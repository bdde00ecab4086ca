//! A stage's inputs and outputs, location by location.

use spirula::grammar::{BuiltIn, Code, Decoration, StorageClass};

use super::data::Number;
use super::interface::{EntryPoint, Interface, Variable, unsupported};
use crate::conform::suite::Verdict;

/// The most that lavapipe passes between stages.
const LOCATIONS: u32 = 32;

/// A scalar or a vector at a location.
#[derive(Clone, Copy, Debug)]
pub(super) struct Varying {
    pub(super) location: u32,
    pub(super) component: u32,
    pub(super) number: Number,
    pub(super) count: u32,
    /// Whether it is the second source of a blend.
    pub(super) second_source: bool,
}

/// The inputs or the outputs that an entry point uses.
#[derive(Default)]
pub(super) struct Varyings {
    pub(super) located: Vec<Varying>,
    /// Each with its length, or 1 if it is no array.
    built_in: Vec<(BuiltIn, usize)>,
}

impl Varyings {
    pub(super) fn read(interface: &Interface<'_>, entry: &EntryPoint<'_>, class: StorageClass) -> Verdict<Self> {
        let mut varyings = Self::default();
        for variable in interface.variables().filter(|it| it.class == class && entry.variables.contains(&it.id)) {
            varyings.add_variable(interface, variable)?;
        }
        varyings.located.sort_by_key(|varying| (varying.location, varying.component));
        let is_mixed = |[a, b]: &[Varying; 2]| a.location == b.location && a.number != b.number;
        if varyings.located.array_windows().any(is_mixed) {
            return Err(unsupported("numbers of two kinds at one location"));
        }
        Ok(varyings)
    }

    /// The length of a built-in that is used.
    pub(super) fn built_in(&self, built_in: BuiltIn) -> Option<usize> {
        self.built_in.iter().find(|used| used.0 == built_in).map(|used| used.1)
    }

    fn add_variable(&mut self, interface: &Interface<'_>, variable: Variable) -> Verdict {
        let decoration = |decoration| interface.decoration(variable.id, decoration);
        if let Some(built_in) = decoration(Decoration::BuiltIn) {
            return self.add_built_in(interface, built_in, variable.ty);
        }
        if interface.member_decoration(variable.ty, 0, Decoration::BuiltIn).is_some() {
            for (member, &ty) in (0..).zip(interface.definition(variable.ty).1) {
                let built_in = interface.member_decoration(variable.ty, member, Decoration::BuiltIn);
                if let Some(built_in) = built_in.filter(|_| interface.uses_member(variable, member)) {
                    self.add_built_in(interface, built_in, ty)?;
                }
            }
            return Ok(());
        }
        let (first, mut location) = (self.located.len(), decoration(Decoration::Location).unwrap_or(0));
        self.add(interface, variable.ty, &mut location, decoration(Decoration::Component).unwrap_or(0))?;
        self.located[first..].iter_mut().for_each(|it| it.second_source = decoration(Decoration::Index) == Some(1));
        Ok(())
    }

    fn add_built_in(&mut self, interface: &Interface<'_>, built_in: u32, ty: u32) -> Verdict {
        let length = match interface.definition(ty) {
            (Code::TypeArray, &[_, length]) => interface.length(length)?,
            _ => 1,
        };
        self.built_in.push((BuiltIn(built_in), length));
        Ok(())
    }

    /// Adds the parts of `ty` from `location` on, and moves that past them.
    fn add(&mut self, interface: &Interface<'_>, ty: u32, location: &mut u32, component: u32) -> Verdict {
        let mut repeat = |ty, count| (0..count).try_for_each(|_| self.add(interface, ty, location, component));
        let (scalar, count) = match interface.definition(ty) {
            (Code::TypeMatrix, &[column, count]) => return repeat(column, count as usize),
            (Code::TypeArray, &[element, length]) => return repeat(element, interface.length(length)?),
            (Code::TypeStruct, members) => {
                return (0..).zip(members).try_for_each(|(member, &member_type)| {
                    let decoration = |decoration| interface.member_decoration(ty, member, decoration);
                    *location = decoration(Decoration::Location).unwrap_or(*location);
                    self.add(interface, member_type, location, decoration(Decoration::Component).unwrap_or(0))
                });
            }
            (Code::TypeVector, &[scalar, count]) => (scalar, count),
            _ => (ty, 1),
        };
        let number = interface.number(scalar).filter(|number| number.size() == 4);
        let number = number.ok_or_else(|| unsupported("an input or output that is not of 32 bits"))?;
        if *location >= LOCATIONS {
            return Err(unsupported(format_args!("a location past {}", LOCATIONS - 1)));
        }
        self.located.push(Varying { location: *location, component, number, count, second_source: false });
        *location += 1;
        Ok(())
    }
}
