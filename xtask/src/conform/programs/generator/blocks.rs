//! Blocks, edges, scopes and phis.
//!
//! A block keeps its terminator apart, so that a join can go back and append to its predecessors.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::mem;

use super::selections::Construct;
use super::types::{Id, Place, Type, Value, spaced};
use super::{Feature, Generator};

/// What dominates a point in a function.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub values: Vec<Value>,
    pub places: Vec<Place>,
    blocks: Vec<Id>,
}

pub(super) struct Block {
    pub label: Id,
    /// The blocks that must come before it.
    dominators: Vec<Id>,
    pub phis: Vec<String>,
    instructions: Vec<String>,
    terminator: String,
}

struct Edge {
    block: usize,
    scope: Scope,
    conditional: bool,
}

#[derive(Default)]
pub(super) struct Body {
    pub blocks: Vec<Block>,
    pub variables: Vec<String>,
    /// The block being written.
    pub block: usize,
    /// Whether control reaches the end of that block.
    pub open: bool,
    pub scope: Scope,
    /// The edges to each block that is not yet begun.
    edges: BTreeMap<Id, Vec<Edge>>,
    /// The constructs around this point, the innermost last.
    pub constructs: Vec<Construct>,
    /// The number of loops around this point.
    pub loops: usize,
    pub result: Option<Type>,
    pub is_entry: bool,
    /// The blocks that return.
    pub returns: Vec<usize>,
    pub size_limit: usize,
}

impl Generator {
    pub(super) fn begin_function(&mut self, result: Option<Type>, size_limit: usize) {
        self.body = Body { result, size_limit, ..Body::default() };
        let label = self.module.id();
        self.begin_block(label, Scope::default());
    }

    /// Writes the function out. Each parameter is its id and the name of its type.
    pub(super) fn end_function(&mut self, parameters: &[(Id, String)]) -> Id {
        let Body { mut blocks, mut variables, result, .. } = mem::take(&mut self.body);
        let id = self.module.id();
        let result = self.result_type(result);
        let signature = self.module.intern(format!("TypeFunction {result}{}", spaced(parameters.iter().map(|p| &p.1))));
        let mut lines = vec![format!("{id} = OpFunction {result} None {signature}")];
        lines.extend(parameters.iter().map(|(id, ty)| format!("{id} = OpFunctionParameter {ty}")));

        if blocks.len() > 3 && self.uses(Feature::ShuffledBlocks, 100) {
            self.random.shuffle(&mut blocks);
        }
        let mut written = Vec::new();
        while let Some(next) = blocks.iter().position(|block| block.dominators.iter().all(|id| written.contains(id))) {
            let block = blocks.remove(next);
            written.push(block.label);
            lines.push(format!("{} = OpLabel", block.label));
            let instructions = [mem::take(&mut variables), block.phis, block.instructions].into_iter().flatten();
            lines.extend(
                instructions.chain(block.terminator.lines().map(str::to_owned)).map(|line| format!("  {line}")),
            );
        }
        lines.push("OpFunctionEnd".to_owned());
        self.module.functions.extend(lines);
        id
    }

    pub(super) fn result_type(&mut self, result: Option<Type>) -> String {
        match result {
            Some(ty) => self.module.declare(ty).to_string(),
            None => self.module.intern("TypeVoid".to_owned()).to_string(),
        }
    }

    pub(super) fn emit(&mut self, instruction: String) {
        self.size += 1;
        self.body.blocks[self.body.block].instructions.push(instruction);
    }

    /// Appends an instruction that has a result, given as its name without `Op` and its operands.
    pub(super) fn op(&mut self, ty: Type, text: String) -> Value {
        let value = self.new_value(ty);
        let (name, operands) = text.split_once(' ').expect("an operation has operands");
        self.emit(format!("{value} = Op{name} {ty} {operands}"));
        value
    }

    /// Appends an instruction of GLSL.std.450.
    pub(super) fn glsl(&mut self, ty: Type, text: impl Display) -> Value {
        self.op(ty, format!("ExtInst %glsl {text}"))
    }

    pub(super) fn new_value(&mut self, ty: Type) -> Value {
        Value { id: self.module.id(), ty: self.module.declare(ty), raw: false }
    }

    pub(super) fn label(&self) -> Id {
        self.body.blocks[self.body.block].label
    }

    pub(super) fn labels<const N: usize>(&mut self) -> [Id; N] {
        std::array::from_fn(|_| self.module.id())
    }

    /// Ends the block with `terminator`, which includes its merge instruction.
    pub(super) fn terminate(&mut self, terminator: String, successors: &[Id]) {
        self.size += terminator.lines().count();
        let body = &mut self.body;
        body.blocks[body.block].terminator = terminator;
        body.open = false;
        for &successor in successors {
            let edges = body.edges.entry(successor).or_default();
            if edges.iter().all(|edge| edge.block != body.block) {
                edges.push(Edge { block: body.block, scope: body.scope.clone(), conditional: successors.len() > 1 });
            }
        }
    }

    /// Branches to `target`, if control gets here.
    pub(super) fn branch(&mut self, target: Id) {
        if self.body.open {
            self.terminate(format!("OpBranch {target}"), &[target]);
        }
    }

    /// Branches on `condition`, after the instruction `merge`, which is a whole line or empty.
    pub(super) fn fork(&mut self, merge: &str, condition: Value, [yes, no]: [Id; 2]) {
        self.terminate(format!("{merge}OpBranchConditional {condition} {yes} {no}"), &[yes, no]);
    }

    pub(super) fn begin_block(&mut self, label: Id, mut scope: Scope) {
        let dominators = scope.blocks.clone();
        scope.blocks.push(label);
        self.size += 1;
        self.body.block = self.body.blocks.len();
        self.body.blocks.push(Block {
            label,
            dominators,
            phis: Vec::new(),
            instructions: Vec::new(),
            terminator: String::new(),
        });
        self.body.scope = scope;
        self.body.open = true;
    }

    /// Begins a block that has one edge to it so far.
    pub(super) fn enter(&mut self, label: Id) {
        let edge = self.body.edges.remove(&label).and_then(|mut edges| edges.pop()).expect("the block has an edge");
        self.begin_block(label, edge.scope);
    }

    pub(super) fn is_reached(&self, label: Id) -> bool {
        self.body.edges.contains_key(&label)
    }

    /// Begins a merge block, or writes it as unreachable. `outer` is the scope at its header.
    pub(super) fn merge(&mut self, label: Id, outer: &Scope) {
        if self.is_reached(label) {
            self.join(label, outer, Feature::EscapingValues);
        } else {
            self.used.insert(Feature::UnreachableBlocks);
            self.begin_block(label, outer.clone());
            self.terminate("OpUnreachable".to_owned(), &[]);
        }
    }

    /// Begins a block that edges lead to, with a few phis. Values that are not in `outer` stay in scope only if the
    /// feature `escape` is on.
    pub(super) fn join(&mut self, label: Id, outer: &Scope, escape: Feature) {
        let edges = self.body.edges.remove(&label).expect("the block has an edge");
        let mut scope = edges[0].scope.clone();
        for Edge { scope: other, .. } in &edges {
            scope.values.retain(|value| other.values.contains(value));
            scope.places.retain(|place| other.places.contains(place));
            scope.blocks.retain(|block| other.blocks.contains(block));
        }
        scope.values.retain(|value| self.allows(escape) || outer.values.contains(value));
        let keep_pointers = self.allows(Feature::EscapingPointers);
        scope.places.retain(|place| keep_pointers || place.is_root() || outer.places.contains(place));

        let phis = self.phis(edges, &scope);
        self.begin_block(label, scope);
        self.use_what_escaped(outer, escape);
        for (phi, sources) in phis {
            self.phi(self.body.block, phi, &sources);
            self.keep(phi);
        }
    }

    /// Goes back to each predecessor, to choose the sources of phis and to observe what `surviving` lacks.
    fn phis(&mut self, edges: Vec<Edge>, surviving: &Scope) -> Vec<(Value, Vec<(Value, Id)>)> {
        let count =
            if edges.len() > 1 { self.random.one_of(&[0, 1, 1, 2]) } else { usize::from(self.random.chance(10)) };
        let dying = edges.iter().flat_map(|edge| &edge.scope.values).filter(|value| !surviving.values.contains(value));
        let mut types: Vec<Type> = dying.filter(|v| !v.raw && self.unread.contains(&v.id)).map(|v| v.ty).collect();
        let mut phis = Vec::new();
        for _ in 0..count {
            let ty = types.pop().unwrap_or_else(|| self.any_type());
            phis.push((self.new_value(ty), Vec::new()));
        }
        // The last edge is the path that runs most, so it observes what several edges share.
        for edge in edges.into_iter().rev() {
            (self.body.block, self.body.scope) = (edge.block, edge.scope);
            for (phi, sources) in &mut phis {
                let source = match self.unread_value(phi.ty, |value| !surviving.values.contains(value)) {
                    Some(value) => value,
                    None if edge.conditional || !self.has_room() => self.existing(phi.ty),
                    None => self.value(phi.ty, 1),
                };
                sources.push((source, self.label()));
            }
            self.observe_all_but(surviving);
        }
        phis
    }

    fn use_what_escaped(&mut self, outer: &Scope, escape: Feature) {
        let values = self.body.scope.values.iter().filter(|value| !outer.values.contains(value));
        if let Some(value) = self.random.recent(values) {
            self.used.insert(escape);
            self.unread.insert(value.id);
        }
        let places = self.body.scope.places.iter().filter(|place| !place.is_root() && !outer.places.contains(place));
        if let Some(&place) = self.random.recent(places) {
            self.used.insert(Feature::EscapingPointers);
            self.access(place);
        }
    }

    pub(super) fn phi(&mut self, block: usize, phi: Value, sources: &[(Value, Id)]) {
        let mut sources: Vec<String> = sources.iter().map(|(value, label)| format!("{value} {label}")).collect();
        self.random.shuffle(&mut sources);
        self.size += 1;
        self.maybe_name(phi.id);
        self.body.blocks[block].phis.push(format!("{phi} = OpPhi {}{}", phi.ty, spaced(sources)));
    }

    /// Begins a block whose phis the caller writes, with the scope `outer`.
    pub(super) fn rejoin(&mut self, label: Id, outer: &Scope) {
        self.body.edges.remove(&label);
        self.begin_block(label, outer.clone());
    }
}
