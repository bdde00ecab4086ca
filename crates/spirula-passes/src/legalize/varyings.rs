//! Splits the structs and blocks among a stage's inputs and outputs into a variable for each location.
//!
//! Vulkan matches stages by location alone. Other APIs also compare blocks and their members, or have no structs there.

use rustc_hash::FxHashMap;
use spirula_grammar::{Decoration, ExecutionModel as Stage, StorageClass};
use spirula_ir::limits::Budget;
use spirula_ir::{Decorated, Error, Global, GlobalData, Module, Operand, Type, TypeKind};

use super::interface::{is_per_vertex, retire, with_decoration};
use super::places::{Mapping, remap};
use crate::rewrite::Rewriter;

/// The most bytes of a part's name that its own parts repeat.
const MAX_NAME: usize = 96;

/// Runs the pass on a module with one entry point. With `split_arrays`, arrays of arrays go too, and so do arrays among
/// vertex inputs, fragment outputs and the control points that leave a control shader.
/// Functions must not be passed pointers to inputs or outputs.
pub fn split_interface(module: &mut Module, split_arrays: bool) -> Result<(), Error> {
    let Some(entry) = module.entry_points.first() else { return Ok(()) };
    let (stage, mut split, mut budget) = (entry.stage, Split::default(), Budget::for_size(module.size()));
    for position in 0..entry.interface.len() {
        let global = module.entry_points[0].interface[position];
        let (data, class, whole) = (module.globals[global], module.global_class(global), module.contents(global));
        if !matches!(class, StorageClass::Input | StorageClass::Output) || !module.is_aggregate(whole) {
            continue;
        }
        let vertices = is_per_vertex(module, stage, global).then_some(whole);
        let ty = vertices.and_then(|array| module.part_type(array, None)).unwrap_or(whole);
        let is_end = stage == if class == StorageClass::Input { Stage::Vertex } else { Stage::Fragment };
        let is_patch_corner = vertices.is_some()
            && stage
                == if class == StorageClass::Input {
                    Stage::TessellationEvaluation
                } else {
                    Stage::TessellationControl
                };
        let location = module.decoration_number(data.decorations, Decoration::Location);
        let has_location = location.is_some()
            || module
                .members(module.innermost_element(ty))
                .iter()
                .any(|it| module.has_decoration(it.decorations, Decoration::Location));
        let mut splitter = Splitter {
            module,
            split: &mut split,
            budget: &mut budget,
            data,
            vertices,
            location: location.unwrap_or(0),
            kept_dimensions: if split_arrays { usize::from(!is_end && !is_patch_corner) } else { usize::MAX },
        };
        // Transform feedback states offsets within the whole.
        if has_location
            && splitter.splits(ty)
            && !splitter.module.has_decoration(data.decorations, Decoration::XfbBuffer)
        {
            let (name, decorations) =
                (splitter.module.string(data.name).to_owned(), splitter.module.decorations(data.decorations).to_vec());
            let node = splitter.node(ty, &name, &decorations)?;
            split.roots.insert(
                global,
                Place { node, ty: whole, vertex: None, needs_vertex: vertices.is_some(), pointer: None },
            );
        }
    }
    if split.roots.is_empty() {
        return Ok(());
    }
    retire(module, |global| split.roots.contains_key(&global));
    remap(module, &split)
}

enum Node {
    Variable(Global),
    Parts(Vec<usize>),
}

#[derive(Default)]
struct Split {
    nodes: Vec<Node>,
    roots: FxHashMap<Global, Place>,
}

/// Splits one global.
struct Splitter<'a> {
    module: &'a mut Module,
    split: &'a mut Split,
    budget: &'a mut Budget,
    data: GlobalData,
    /// The array over vertices, which each part gets one like.
    vertices: Option<Type>,
    /// That of the next part.
    location: u32,
    /// How many dimensions an array may have and stay whole.
    kept_dimensions: usize,
}

impl Splitter<'_> {
    fn splits(&self, ty: Type) -> bool {
        let element =
            |&ty: &Type| if let TypeKind::Array { element, .. } = self.module.kind(ty) { Some(element) } else { None };
        self.module.as_struct(self.module.innermost_element(ty)).is_some()
            || std::iter::successors(element(&ty), element).count() > self.kept_dimensions
    }

    fn node(&mut self, ty: Type, name: &str, decorations: &[Decorated]) -> Result<usize, Error> {
        self.budget.spend(16 + decorations.len(), "splitting the inputs and outputs")?;
        let node = if self.splits(ty) {
            Node::Parts(self.parts(ty, name, decorations)?)
        } else {
            Node::Variable(self.variable(ty, name, decorations))
        };
        self.split.nodes.push(node);
        Ok(self.split.nodes.len() - 1)
    }

    fn parts(&mut self, ty: Type, name: &str, decorations: &[Decorated]) -> Result<Vec<usize>, Error> {
        let refusal = || {
            Error::unsupported("an input or output that has to be split, and whose length is specialized")
                .at(self.data.offset)
        };
        let count = self.module.part_count(ty).ok_or_else(refusal)?;
        let name = &name[..name.floor_char_boundary(MAX_NAME)];
        let mut parts = Vec::new();
        for index in 0..count {
            let (mut own, mut decorations) = (index.to_string(), decorations.to_vec());
            if let Some(member) = self.module.members(ty).get(index as usize) {
                own = self.module.string(member.name).chars().take(MAX_NAME).collect();
                decorations.extend(self.module.decorations(member.decorations));
                self.location =
                    self.module.decoration_number(member.decorations, Decoration::Location).unwrap_or(self.location);
            }
            let name = if name.is_empty() { own } else { format!("{name}_{own}") };
            parts.push(self.node(self.module.part_type(ty, Some(index)).unwrap_or(Type::VOID), &name, &decorations)?);
        }
        Ok(parts)
    }

    fn variable(&mut self, ty: Type, name: &str, decorations: &[Decorated]) -> Global {
        let module = &mut *self.module;
        let contents = match self.vertices.map(|array| module.kind(array)) {
            Some(TypeKind::Array { length, stride, .. }) => {
                module.intern_type(TypeKind::Array { element: ty, length, stride })
            }
            _ => ty,
        };
        let class = module.storage_class(self.data.ty).unwrap_or(StorageClass::Input);
        let data = GlobalData {
            name: module.add_string(name),
            ty: module.pointer_type(class, contents),
            decorations: with_decoration(module, decorations, Decoration::Location, self.location),
            ..self.data
        };
        self.location = self.location.saturating_add(locations(module, ty));
        let global = module.add_global(data);
        module.entry_points[0].interface.push(global);
        global
    }
}

/// How many locations a type with no structs takes.
fn locations(module: &Module, ty: Type) -> u32 {
    match module.kind(ty) {
        TypeKind::Array { element, length, .. } => {
            let count = length.and_then(|length| module.default_bits(length)).unwrap_or(1);
            locations(module, element).saturating_mul(count as u32)
        }
        TypeKind::Matrix { column, count } => locations(module, column).saturating_mul(count),
        _ => 1 + u32::from(module.bits(ty) == Some(64) && module.lanes(ty) > 2),
    }
}

#[derive(Clone, Copy)]
struct Place {
    node: usize,
    ty: Type,
    vertex: Option<Operand>,
    /// Whether the next index selects the vertex.
    needs_vertex: bool,
    /// Once a variable has been reached.
    pointer: Option<Operand>,
}

impl Mapping for Split {
    type Place = Place;
    const SUBJECT: &str = "an input or output that has to be split";

    fn root(&self, global: Global) -> Option<Place> {
        self.roots.get(&global).copied()
    }

    fn type_at(place: Place) -> Type {
        place.ty
    }

    fn step(&self, rw: &mut Rewriter<'_>, place: Place, index: Operand) -> Result<Place, Error> {
        let mut next = Place { ty: rw.part_type(place.ty, rw.number(index)).unwrap_or(Type::VOID), ..place };
        match (&self.nodes[place.node], place.pointer) {
            (_, Some(pointer)) => next.pointer = Some(rw.step(pointer, index)?),
            (Node::Parts(parts), _) if !place.needs_vertex => {
                let part = rw.number(index).and_then(|index| parts.get(index as usize).or(parts.last()));
                next.node =
                    *part.ok_or_else(|| Error::unsupported(format!("a variable index into {}", Self::SUBJECT)))?;
                if let Node::Variable(global) = self.nodes[next.node] {
                    next.pointer =
                        Some(place.vertex.map_or(Ok(global.into()), |vertex| rw.step(global.into(), vertex))?);
                }
            }
            _ => (next.vertex, next.needs_vertex) = (Some(index), false),
        }
        Ok(next)
    }

    fn pointer(&self, _: &Rewriter<'_>, place: Place) -> Option<Operand> {
        place.pointer
    }
}
