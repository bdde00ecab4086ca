//! The specification's rules on attributes and address spaces that clang knows nothing of.

use std::collections::BTreeSet;

use spirula::bindings::BindingMap;

use super::source::{Declaration, Source, is_in_word};
use crate::conform::checkers::Answer;

const SPACES: [&str; 5] = ["device", "constant", "thread", "threadgroup", "object_data"];
const INDEX: &str = "uint ushort";
const POSITION: &str = "uint uint2 uint3 ushort ushort2 ushort3";
/// Stands for any scalar or vector of numbers of at most 32 bits.
const NUMBERS: &str = "numbers";
const INTERPOLATION: [&str; 7] = [
    "flat",
    "center_perspective",
    "center_no_perspective",
    "centroid_perspective",
    "centroid_no_perspective",
    "sample_perspective",
    "sample_no_perspective",
];

/// Each attribute, where it may stand, and on which types.
///
/// The places are the inputs of a `v`ertex, `f`ragment and `g`roup function, the outputs of a `V`ertex and `F`ragment,
/// and a mesh's `M` vertices and `P`rimitives.
#[rustfmt::skip]
const RULES: &[(&str, &str, &str)] = &[
    ("attribute", "v", NUMBERS), ("user", "fVMP", NUMBERS), ("color", "fF", NUMBERS),
    ("vertex_id", "v", INDEX), ("instance_id", "v", INDEX), ("base_vertex", "v", INDEX), ("base_instance", "v", INDEX),
    ("amplification_id", "vf", INDEX), ("position", "fVM", "float4"), ("point_size", "VM", "float"),
    ("clip_distance", "VM", "float"), ("render_target_array_index", "fVP", "uchar ushort uint"),
    ("viewport_array_index", "fVP", "uchar ushort uint"), ("primitive_id", "fP", "uint"), ("primitive_culled", "P", "bool"),
    ("barycentric_coord", "f", "float float2 float3"), ("front_facing", "f", "bool"), ("point_coord", "f", "float2"),
    ("sample_id", "f", "uint"), ("sample_mask", "fF", "uint"), ("depth", "F", "float"), ("stencil", "F", "uint"),
    ("thread_index_in_simdgroup", "fg", INDEX), ("threads_per_simdgroup", "fg", INDEX),
    ("thread_execution_width", "g", INDEX), ("simdgroup_index_in_threadgroup", "g", INDEX),
    ("simdgroups_per_threadgroup", "g", INDEX), ("thread_index_in_threadgroup", "g", INDEX),
    ("thread_position_in_grid", "g", POSITION), ("thread_position_in_threadgroup", "g", POSITION),
    ("threadgroup_position_in_grid", "g", POSITION), ("threadgroups_per_grid", "g", POSITION),
    ("threads_per_threadgroup", "g", POSITION),
];

/// What may only be claimed once.
type Claims = BTreeSet<String>;

fn ensure(holds: bool, declaration: &Declaration<'_>, rule: &str) -> Answer<()> {
    if holds { Ok(()) } else { Err(format!("`{} {}`: {rule}", declaration.ty, declaration.name)) }
}

pub(super) fn check(source: &Source<'_>) -> Answer<()> {
    source.text.lines().try_for_each(check_spaces)?;
    let (head, result) = source.entry.head.rsplit_once(' ').unwrap_or_default();
    let (input, output) = match head.rsplit(' ').next() {
        Some("vertex") => ('v', 'V'),
        Some("fragment") => ('f', 'F'),
        _ if result == "void" => ('g', ' '),
        _ => return Err("only vertex and fragment functions return anything".into()),
    };
    let mut claims = Claims::new();
    for parameter in &source.entry.parameters {
        match parameter.attributes.first().map(|it| it.0) {
            Some("stage_in") => check_struct(source, parameter.ty, input, &mut claims)?,
            Some("buffer" | "texture" | "sampler") => check_resource(source, parameter, &mut claims)?,
            Some("payload") => {
                ensure(head.starts_with("[[") && parameter.ty.contains("object_data"), parameter, "no payload")?
            }
            None if parameter.ty == "mesh_grid_properties" => {
                ensure(head == "[[object]]", parameter, "no object function")?
            }
            None if let Some(list) = parameter.ty.strip_prefix("mesh<").filter(|_| head == "[[mesh]]") => {
                let mut claims = Claims::new();
                list.split(", ")
                    .zip(['M', 'P'])
                    .try_for_each(|(ty, place)| check_struct(source, ty, place, &mut claims))?;
            }
            _ => check_value(parameter, input, &mut claims)?,
        }
    }
    let mut claims = Claims::new();
    check_struct(source, result, output, &mut claims)?;
    if head.contains("early_fragment_tests") && claims.iter().any(|it| it.starts_with("depth")) {
        return Err("a function with early tests gives a depth".into());
    }
    Ok(())
}

/// Both printers put a pointer's or reference's mark right after its type, and spaces around operators.
fn check_spaces(line: &str) -> Answer<()> {
    for (at, _) in line.match_indices(['&', '*']) {
        let (before, after) = line.split_at(at);
        let is_declared =
            before.ends_with(|it| is_in_word(it) || it == '>') && after[1..].starts_with([' ', ')', ',', '>']);
        let mut depth = 0;
        let start = before.rfind(|it| {
            depth += i32::from(")>".contains(it)) - i32::from("(<".contains(it));
            depth < 0 || depth == 0 && it == ','
        });
        let ty = &before[start.map_or(0, |it| it + 1)..];
        if is_declared && !line.starts_with("//") && !ty.split(|it| !is_in_word(it)).any(|word| SPACES.contains(&word))
        {
            return Err(format!("`{}` has no address space", ty.trim()));
        }
    }
    Ok(())
}

fn check_struct(source: &Source<'_>, name: &str, place: char, claims: &mut Claims) -> Answer<()> {
    if name == "void" {
        return Ok(());
    }
    let members =
        source.structs.get(name).filter(|it| !it.is_empty()).ok_or(format!("`{name}` is no struct with members"))?;
    members.iter().try_for_each(|member| check_value(member, place, claims))?;
    let has_position = members.iter().any(|it| it.attribute("position").is_some());
    if "VM".contains(place) && !has_position { Err(format!("`{name}` has no position")) } else { Ok(()) }
}

fn check_value(value: &Declaration<'_>, place: char, claims: &mut Claims) -> Answer<()> {
    let (&(attribute, argument), others) =
        value.attributes.split_first().ok_or(format!("`{}` has no attribute", value.name))?;
    let interpolated =
        value.ty.strip_prefix("interpolant<").filter(|_| place == 'f').and_then(|it| it.split(',').next());
    let ty = interpolated.unwrap_or(value.ty);
    let scalar = ty.strip_suffix(['2', '3', '4']).unwrap_or(ty);
    let is_float = ["float", "half"].contains(&scalar);
    let fits = |types: &str| match types {
        NUMBERS => is_float || ["int", "uint", "short", "ushort"].contains(&scalar),
        _ => types.split(' ').any(|it| it == ty),
    };
    let is_allowed =
        RULES.iter().any(|&(name, places, types)| name == attribute && places.contains(place) && fits(types));
    ensure(is_allowed, value, &format!("[[{attribute}]] cannot stand here, or on this type"))?;
    let limit = [("attribute", 31), ("color", 8)].into_iter().find(|it| it.0 == attribute);
    ensure(
        limit.is_none_or(|it| argument.parse().is_ok_and(|index: u32| index < it.1)),
        value,
        "the index is too high",
    )?;
    for &(other, _) in others {
        let is_allowed = match other {
            "invariant" => attribute == "position" && place != 'f',
            "index" => attribute == "color" && place == 'F',
            "post_depth_coverage" => attribute == "sample_mask" && place == 'f',
            "flat" if !is_float => attribute == "user",
            _ => INTERPOLATION.contains(&other) && is_float && interpolated.is_none() && "fVMP".contains(place),
        };
        ensure(is_allowed, value, &format!("[[{other}]] cannot stand beside [[{attribute}]]"))?;
    }
    let variant =
        if attribute == "barycentric_coord" { others.first().map(|it| it.0) } else { value.attribute("index") };
    let variant = variant.filter(|&it| it != "0").unwrap_or_default();
    ensure(claims.insert(format!("{attribute}({argument}) {variant}")), value, "another has its attribute")
}

/// How many indices it takes, and the type of each.
fn elements(ty: &str) -> (u32, &str) {
    let array = ty.strip_prefix("array<").and_then(|it| it.strip_suffix('>')?.rsplit_once(", "));
    array.map_or((1, ty), |(element, count)| (count.parse().unwrap_or(1), element))
}

fn check_resource(source: &Source<'_>, resource: &Declaration<'_>, claims: &mut Claims) -> Answer<()> {
    let ((table, index), (count, ty)) = (resource.attributes[0], elements(resource.ty));
    let is_pointer = ty.ends_with(['&', '*']) && ty.split(' ').any(|it| it == "device" || it == "constant");
    let (fits, limit) = match table {
        "buffer" => (ty == resource.ty && (is_pointer || ty.contains("acceleration_structure")), 31),
        "texture" => (ty.starts_with("texture") || ty.starts_with("depth"), 128),
        _ => (ty == "sampler", 16),
    };
    ensure(fits, resource, &format!("it is no {table}"))?;
    let is_changed = ty.starts_with("device") || table == "texture";
    ensure(
        resource.attributes[1..].iter().all(|it| it.0 == "raster_order_group" && is_changed),
        resource,
        "a stray attribute",
    )?;
    let first: u32 = index.parse().map_err(|_| format!("`{index}` is no index"))?;
    ensure(first + count <= limit, resource, "the index is too high")?;
    ensure((first..first + count).all(|it| claims.insert(format!("{table}{it}"))), resource, "another has its index")?;
    let mut next = 0;
    for member in source.struct_in(ty).into_iter().flat_map(|it| &source.structs[it]) {
        if let Some(id) = member.attribute("id") {
            let id: u32 = id.parse().map_err(|_| format!("`{id}` is no id"))?;
            ensure(id >= next, member, "the ids of an argument buffer must rise")?;
            next = id + elements(member.ty).0;
        }
    }
    Ok(())
}

/// The indices that the map lists are just those that the text declares.
pub(super) fn check_map(source: &Source<'_>, map: &BindingMap) -> Answer<()> {
    let (mut declared, mut listed) = (BTreeSet::new(), BTreeSet::new());
    let indices = |it: &Declaration<'_>, first: &str| (first.parse().unwrap_or(0)..).take(elements(it.ty).0 as usize);
    for parameter in &source.entry.parameters {
        let Some(&(table @ ("buffer" | "texture" | "sampler"), first)) = parameter.attributes.first() else { continue };
        let members = source.struct_in(parameter.ty).into_iter().flat_map(|it| &source.structs[it]);
        let ids: Vec<u32> = members.filter_map(|it| Some(indices(it, it.attribute("id")?))).flatten().collect();
        if ids.is_empty() {
            declared.extend(indices(parameter, first).map(|index| (None, table.chars().next(), index)));
        }
        declared.extend(ids.into_iter().map(|id| (first.parse().ok(), None, id)));
    }
    for (resource, slot) in map.resources.iter().filter_map(|it| Some((it, it.slot?))) {
        let class = slot.class.filter(|_| slot.group.is_none());
        listed
            .extend((slot.index..).take(resource.count.unwrap_or(1) as usize).map(|index| (slot.group, class, index)));
    }
    declared
        .symmetric_difference(&listed)
        .next()
        .map_or(Ok(()), |it| Err(format!("the map and the text disagree on {it:?}")))
}
