//! Tables for people.

use super::{access_names, constant_value, heap_name, plain, type_name};
use crate::{
    Access, Count, EntryPoint, Interpolation, Member, Pipeline, Reflection, Resource, ResourceUse, StageVariable,
    Stages, TypeKind,
};

/// Describes modules as tables. Their form may change from version to version.
///
/// Several entry points also get the layout that they share.
pub fn to_table(modules: &[(&str, &Reflection)]) -> String {
    let mut text = String::new();
    for &(name, reflection) in modules {
        Printer { text: &mut text, reflection }.module(name);
    }
    if modules.iter().map(|(_, reflection)| reflection.entry_points.len()).sum::<usize>() > 1 {
        pipeline(&mut text, &Pipeline::new(modules.iter().map(|module| module.1)));
    }
    text.trim_start().to_owned()
}

/// Appends a table in which each column is as wide as it must be. Empty columns and tables are left out.
fn table<const N: usize>(text: &mut String, headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.into_iter().collect();
    if rows.is_empty() {
        return;
    }
    let widths: [_; N] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| row[column].chars().count()).max().filter(|&width| width > 0 || column == 0);
        widest.map(|width| width.max(headings[column].len()))
    });
    text.push('\n');
    for row in [headings.map(str::to_owned)].iter().chain(&rows) {
        text.extend(row.iter().zip(widths).filter_map(|(cell, width)| width.map(|width| format!("  {cell:width$}"))));
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn list(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

fn access(access: Access) -> String {
    match access {
        Access::USE => "used".to_owned(),
        _ if access.is_used() => list(access_names(access), " "),
        _ => "unused".to_owned(),
    }
}

/// Every row is padded to the widest, so no cell may grow with the module.
fn element_list(usage: &ResourceUse) -> String {
    const MOST: usize = 16;
    let more = if usage.elements.len() > MOST { " ..." } else { "" };
    format!("elements {}{more}", list(usage.elements.iter().take(MOST).map(|it| it.0), " "))
}

fn count(count: Count) -> String {
    match count {
        Count::Fixed(count) => count.to_string(),
        Count::Specialized(count) => format!("{count} (specialized)"),
        Count::Unbounded => "unbounded".to_owned(),
    }
}

fn pipeline(text: &mut String, pipeline: &Pipeline) {
    let stages = |stages: Stages| list(stages.iter(), " ");
    text.push_str("\npipeline layout\n");
    let bindings = pipeline.bindings.iter().map(|it| {
        let (set, binding) = (it.set.to_string(), it.binding.to_string());
        [set, binding, it.kind.to_string(), count(it.count), stages(it.stages), access(it.access)]
    });
    table(text, ["set", "binding", "kind", "count", "stages", "access"], bindings);
    let ranges = pipeline.push_constant_ranges.iter();
    let ranges = ranges.map(|it| [stages(it.stages), it.offset.to_string(), it.size.to_string()]);
    table(text, ["push constants", "offset", "size"], ranges);
    table(text, ["conflict"], pipeline.conflicts.iter().map(|conflict| [conflict.to_string()]));
}

struct Printer<'a> {
    text: &'a mut String,
    reflection: &'a Reflection,
}

impl Printer<'_> {
    fn module(&mut self, name: &str) {
        let reflection = self.reflection;
        *self.text += &format!("\n{}: SPIR-V {}\n", plain(name), reflection.version);
        self.line("capabilities", list(&reflection.capabilities, ", "));
        self.line("extensions", list(reflection.extensions.iter().map(|name| plain(name)), ", "));
        let constants = reflection.spec_constants.iter().map(|it| {
            let [default, value] = [it.default, it.value].map(|bits| constant_value(it.scalar, bits));
            let value = cell((it.value != it.default).then_some(value));
            [it.id.to_string(), plain(&it.name), it.scalar.to_string(), default.to_string(), value]
        });
        table(self.text, ["constant", "name", "type", "default", "value"], constants);
        reflection.entry_points.iter().for_each(|entry| self.entry_point(entry));
        if reflection.entry_points.is_empty() {
            self.resources(&[]);
        }
        for (position, ty) in reflection.types.iter().enumerate() {
            if let (TypeKind::Struct { members, .. }, Some(size)) = (&ty.kind, ty.size) {
                *self.text += &format!("\nstruct {}: {size} bytes", type_name(&reflection.types, position, 0));
                self.members(members);
            }
        }
    }

    fn line(&mut self, label: &str, content: String) {
        if !content.is_empty() {
            *self.text += &format!("  {label}: {content}\n");
        }
    }

    fn entry_point(&mut self, entry: &EntryPoint) {
        let Reflection { types, resources, .. } = self.reflection;
        *self.text += &format!("\n{} shader {}\n", entry.stage, plain(&entry.name));
        self.line("workgroup size", list(entry.workgroup_size.into_iter().flatten(), " x "));
        self.line(
            "workgroup memory",
            cell(entry.workgroup_memory.filter(|&it| it > 0).map(|it| format!("{it} bytes"))),
        );
        let modes =
            entry.modes.iter().map(|it| format!("{} {}", it.mode, list(&it.operands, " ")).trim_end().to_owned());
        self.line("modes", list(modes, ", "));
        self.resources(&entry.uses);
        let end = |resource: usize, element: Option<u32>| {
            plain(&resources[resource].declaration.name) + &cell(element.map(|element| format!("[{element}]")))
        };
        let pairs = entry.sampler_pairs.iter();
        let pairs = pairs.map(|it| [end(it.image, it.image_element), end(it.sampler, it.sampler_element)]);
        table(self.text, ["image", "sampler"], pairs);
        let heaps = entry.heaps.iter().map(|it| {
            let ty = cell(it.ty.map(|ty| type_name(types, ty, 0)));
            [heap_name(it.heap).to_owned(), cell(it.element), cell(it.kind), ty, access(it.access)]
        });
        table(self.text, ["heap", "element", "kind", "type", "access"], heaps);
        let block = entry.push_constants.iter().map(|it| {
            let (offset, size) = (it.offset.to_string(), it.size.to_string());
            [plain(&it.name), type_name(types, it.ty, 0), offset, size, cell((!it.used).then_some("unused"))]
        });
        table(self.text, ["push constants", "type", "offset", "size", "notes"], block);
        self.stage_variables("input", &entry.inputs);
        self.stage_variables("output", &entry.outputs);
        let variables = entry.variables.iter().map(|it| {
            let (class, ty) = (it.storage_class.to_string(), type_name(types, it.ty, 0));
            [class, plain(&it.name), ty, cell(it.location), cell(it.size), access(it.access)]
        });
        table(self.text, ["storage", "name", "type", "location", "size", "access"], variables);
    }

    fn resources(&mut self, uses: &[ResourceUse]) {
        let Reflection { types, resources, .. } = self.reflection;
        let row = |(place, resource): (usize, &Resource)| {
            let (it, usage) = (&resource.declaration, uses.get(place));
            let elements = usage.filter(|usage| !usage.elements.is_empty() && usage.any_element.is_empty());
            let notes = [
                elements.map(element_list),
                resource.input_attachment_index.map(|index| format!("attachment {index}")),
                resource.counter.map(|counter| format!("counter {}", plain(&resources[counter].declaration.name))),
                resource.user_type.as_deref().map(plain),
            ];
            let (set, binding, ty) = (it.set.to_string(), it.binding.to_string(), type_name(types, resource.ty, 0));
            let (access, notes) = (cell(usage.map(|usage| access(usage.access))), list(notes.iter().flatten(), ", "));
            [set, binding, it.kind.to_string(), count(it.count), plain(&it.name), ty, access, notes]
        };
        let headings = ["set", "binding", "kind", "count", "name", "type", "access", "notes"];
        table(self.text, headings, resources.iter().enumerate().map(row));
    }

    fn stage_variables(&mut self, heading: &str, variables: &[StageVariable]) {
        let row = |it: &StageVariable| {
            let notes = [
                (it.interpolation != Interpolation::Smooth, it.interpolation.name()),
                (it.centroid, "centroid"),
                (it.sample, "sample"),
                (it.patch, "patch"),
                (it.per_primitive, "per_primitive"),
                (it.arrayed, "arrayed"),
                (it.index != 0, "second source"),
                (!it.used, "unused"),
            ];
            [
                cell(it.location) + &cell(it.built_in),
                cell((it.component != 0).then_some(it.component)),
                plain(&it.name),
                type_name(&self.reflection.types, it.ty, 0),
                cell(it.semantic.as_deref().map(plain)),
                list(notes.iter().filter(|note| note.0).map(|note| note.1), ", "),
            ]
        };
        table(self.text, [heading, "component", "name", "type", "semantic", "notes"], variables.iter().map(row));
    }

    fn members(&mut self, members: &[Member]) {
        let types = &self.reflection.types;
        let row = |it: &Member| {
            let stride = if let TypeKind::Array { stride, .. } = types[it.ty].kind { stride } else { None };
            let order = if it.row_major { "rows" } else { "columns" };
            let matrix = it.matrix_stride.map(|stride| format!("{order} {stride} apart"));
            [cell(it.offset), cell(it.size), plain(&it.name), type_name(types, it.ty, 0), cell(stride), cell(matrix)]
        };
        table(self.text, ["offset", "size", "name", "type", "stride", "matrix"], members.iter().map(row));
    }
}
