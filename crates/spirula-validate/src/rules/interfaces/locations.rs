//! Each input and output of a graphics stage has a location, and no two share a component of one.
//!
//! As in `spirv-val`, only the first 4,096 locations are compared, mesh stages are left out, and the inner elements of
//! some nested arrays are not counted.

use smallvec::SmallVec;
use spirula_grammar::{Code, Decoration as D, ExecutionModel as M, StorageClass as S};

use crate::fault::Check;
use crate::module::{Derived, EntryPoint, Inst, Models, Module, Type};

const LOCATIONS: u64 = 4096;
const MISSING: &str = "location.missing";
const NESTED: (&str, &str) = ("location.nested", "StandaloneSpirv-Location-04918");

/// What a type takes of an interface.
#[derive(Clone, Copy, Default)]
struct Extent {
    locations: u32,
    /// The 32-bit components of a scalar or vector, or of one in an array; 0 for what takes whole locations.
    components: u32,
    /// The id of a part that cannot be given a location, or 0.
    obstacle: u32,
}

impl Extent {
    fn of_vector(ty: Type<'_>) -> Self {
        let components = ty.count().saturating_mul(if ty.width() == 64 { 2 } else { 1 });
        Self { locations: components.div_ceil(4).max(1), components, obstacle: 0 }
    }

    fn of(ty: Type<'_>) -> Self {
        if ty.is_int_or_vector() || ty.is_float_or_vector() {
            return Self::of_vector(ty);
        }
        ty.module.derived::<Extents>().0[ty.row()]
    }
}

/// By row.
struct Extents(Vec<Extent>);

impl Derived for Extents {
    fn derive(module: &Module<'_>) -> Self {
        let mut extents = vec![Extent::default(); module.type_rows()];
        for ty in module.types() {
            let element = extents[ty.element().row()];
            let times = |count| Extent { locations: element.locations.saturating_mul(count), ..element };
            extents[ty.row()] = match ty.code() {
                Code::TypeInt | Code::TypeFloat | Code::TypeVector | Code::TypeVectorIdEXT => Extent::of_vector(ty),
                Code::TypeMatrix => Extent { components: 0, ..times(ty.count()) },
                Code::TypeArray if element.obstacle != 0 => Extent::default(),
                Code::TypeArray => times(length(ty)),
                Code::TypeStruct if !module.decorations(ty.id()).iter().any(|it| it.decoration == D::Location) => {
                    ty.members().map(|it| extents[it.row()]).fold(Extent::default(), |sum, member| Extent {
                        locations: sum.locations.saturating_add(member.locations),
                        components: 0,
                        obstacle: sum.obstacle.max(member.obstacle),
                    })
                }
                _ if ty.storage_class() == Some(S::PhysicalStorageBuffer) => {
                    Extent { locations: 1, components: 2, obstacle: 0 }
                }
                _ => Extent { obstacle: ty.id(), ..Extent::default() },
            };
        }
        Self(extents)
    }
}

/// An array whose length is left to specialization has at least one element.
fn length(array: Type<'_>) -> u32 {
    array.array_length().filter(|_| array.inst().operand_type(1).width() == 32).map_or(1, |length| length as u32)
}

/// The locations of one direction: a bit for each component that is taken.
#[derive(Default)]
struct Space(SmallVec<[u8; 32]>);

/// A variable or a member, and where it starts.
#[derive(Clone, Copy)]
struct Claim<'a> {
    variable: Inst<'a>,
    location: u32,
    component: u32,
}

impl Space {
    /// Takes `count` copies of an extent, each `step` locations after the last.
    fn take(&mut self, claim: Claim<'_>, extent: Extent, count: u32, step: u32) -> Check {
        let (variable, class) = (claim.variable, S(claim.variable.arg(0)));
        match variable.module.ty(extent.obstacle) {
            ty if ty.is_struct() => {
                fail!(variable, NESTED, "{ty} gets its location from outside, so its members have none")
            }
            ty if ty.exists() => fail!(variable, "location.type", "{ty} cannot be in the {class} variable {variable}"),
            _ => {}
        }
        let (first, length) = match extent.components {
            0 => (0, 4 * u64::from(extent.locations)),
            components => (claim.component.into(), components.into()),
        };
        let locations = (0..count.into()).map(|index: u64| u64::from(claim.location) + index * u64::from(step));
        for start in locations.take_while(|&it| it < LOCATIONS && length > 0).map(|it| 4 * it + first) {
            let end = (start + length).min(4 * LOCATIONS);
            let reach = end.div_ceil(4) as usize;
            variable.module.spend(1 + end.saturating_sub(start) as usize + reach.saturating_sub(self.0.len()))?;
            self.0.resize(self.0.len().max(reach), 0);
            for (location, component) in (start..end).map(|it| (it as usize / 4, it % 4)) {
                let vuid = match class {
                    S::Input => "StandaloneSpirv-OpEntryPoint-08721",
                    _ => "StandaloneSpirv-OpEntryPoint-08722",
                };
                ensure!(
                    self.0[location] >> component & 1 == 0,
                    variable,
                    ("location.overlap", vuid),
                    "{variable} needs component {component} of {class} location {location}, which is already taken"
                );
                self.0[location] |= 1 << component;
            }
        }
        Ok(())
    }
}

pub(super) fn check(module: &Module<'_>, entry_point: EntryPoint, listed: &[Inst<'_>]) -> Check {
    if !models![Vertex, Geometry, Fragment].or(Models::TESSELLATION).contains(entry_point.model) {
        return Ok(());
    }
    // Patches, the second source of blending and each geometry stream have locations of their own.
    let mut spaces = SmallVec::<[((S, bool, u32), Space); 2]>::new();
    for &variable in listed {
        let class = S(variable.arg(0));
        if !matches!(class, S::Input | S::Output) || module.is_decorated(variable.id(), D::BuiltIn) {
            continue;
        }
        let value = |decoration| module.decoration(variable.id(), decoration).map(|it| it.value);
        let layer = match (entry_point.model, class, value(D::Index)) {
            (M::Fragment, S::Output, index) => u32::from(index == Some(1)),
            (.., Some(_)) => fail!(variable, "location.index", "Index is for Fragment outputs, unlike {variable}"),
            (M::Geometry, S::Output, None) => value(D::Stream).unwrap_or(0),
            _ => 0,
        };
        let key = (class, value(D::Patch).is_some(), layer);
        module.spend(spaces.len())?;
        let index = spaces.iter().position(|it| it.0 == key).unwrap_or_else(|| {
            spaces.push((key, Space::default()));
            spaces.len() - 1
        });
        let is_arrayed = match (entry_point.model, class) {
            (M::TessellationControl, _) | (M::TessellationEvaluation, S::Input) => !key.1,
            (M::Geometry, S::Input) => true,
            (M::Fragment, S::Input) => value(D::PerVertexKHR).is_some(),
            _ => false,
        };
        let ty = variable.data_type();
        let ty = if is_arrayed && ty.is_array() { ty.element() } else { ty };
        place(variable, ty, &mut spaces[index].1)?;
    }
    Ok(())
}

fn place(variable: Inst<'_>, ty: Type<'_>, space: &mut Space) -> Check {
    let module = variable.module;
    if module.member_decoration(ty.id(), 0, D::BuiltIn).is_some() {
        return Ok(());
    }
    let value = |decoration| module.decoration(variable.id(), decoration).map(|it| it.value);
    if let Some(location) = value(D::Location) {
        let claim = Claim { variable, location, component: value(D::Component).unwrap_or(0) };
        let (element, count) = if ty.code() == Code::TypeArray { (ty.element(), length(ty)) } else { (ty, 1) };
        let extent = Extent::of(element);
        return space.take(claim, extent, count, extent.locations);
    }
    let vuid = if ty.is_struct() { "StandaloneSpirv-Location-04917" } else { "StandaloneSpirv-Location-04916" };
    ensure!(module.is_decorated(ty.id(), D::Block), variable, (MISSING, vuid), "{variable} needs a Location");
    module.spend(ty.count() as usize)?;
    for (index, member) in (0..).zip(ty.members()) {
        let value = |decoration| module.member_decoration(ty.id(), index, decoration).map(|it| it.value);
        let Some(location) = value(D::Location) else {
            let rule = (MISSING, "StandaloneSpirv-Location-04919");
            fail!(variable, rule, "member {index} of {ty} needs a Location, since {variable} has none")
        };
        let (claim, extent) =
            (Claim { variable, location, component: value(D::Component).unwrap_or(0) }, Extent::of(member));
        space.take(claim, extent, if (1..4).contains(&extent.components) { extent.locations } else { 1 }, 1)?;
    }
    Ok(())
}
