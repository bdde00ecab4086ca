//! Graphs from the words of any module, valid or not.

use std::collections::{HashMap, HashSet};

use spirula::Plain;
use spirula::binary::{Binary, Function, LiteralString, Module, RawInstruction, Section};
use spirula::cli::failure::Failure;
use spirula::grammar::{Code, Decoration};
use spirula::text::Describer;

use super::{Edge, Graph, Kind, Node};

/// The most characters of a line in a box, and of an arrow's label.
const LONGEST_LINE: usize = 100;
const LONGEST_LABEL: usize = 24;
/// The most words of a function's name. Many functions can share one.
const LONGEST_NAME: usize = 256;
/// The most functions that a message lists.
const MOST_LISTED: usize = 8;

pub(crate) struct Source<'a> {
    module: Module<'a>,
    describer: Describer<'a>,
    /// Each entry point's function and name.
    entries: Vec<(u32, LiteralString<'a>)>,
}

impl<'a> Source<'a> {
    pub(crate) fn new(binary: &'a Binary<'a>) -> Self {
        let module = Module::new(binary);
        let entry = |instruction: RawInstruction<'a>| match (instruction.code(), instruction.operand_words()) {
            (Code::EntryPoint, [_, function, name @ ..]) => Some((*function, LiteralString::split(name)?.0)),
            _ => None,
        };
        let mut entries: Vec<_> = module.section(Section::EntryPoints).filter_map(entry).collect();
        entries.sort_by_key(|entry| entry.0);
        Self { module, describer: Describer::new(binary), entries }
    }

    /// A box for each function, and an arrow for each other that it calls.
    pub(crate) fn calls(&self) -> Graph {
        let node = |id| Node { lines: vec![self.title(id)], is_entry: self.entry_names(id).next().is_some() };
        let mut builder = Builder::default();
        self.module.functions().for_each(|function| builder.add(function.id(), node(function.id())));
        for (from, function) in self.module.functions().enumerate() {
            for callee in function.callees() {
                let to = builder.find(callee, &self.describer);
                builder.edges.push(Edge { from, to, kind: Kind::Taken, label: String::new() });
            }
        }
        builder.finish("calls".to_owned())
    }

    /// A box for each block of the function with this name. `is_brief` leaves the instructions out.
    pub(crate) fn control_flow(&self, name: Option<&str>, is_brief: bool) -> Result<Graph, Failure> {
        let function = self.choose(name)?;
        let mut builder = Builder::default();
        for (index, mut block) in function.blocks().enumerate() {
            let id = block.next().and_then(RawInstruction::result_id).unwrap_or(0);
            let shown = block.filter(|it| !is_brief && !matches!(it.code(), Code::Line | Code::NoLine));
            let lines =
                [self.describer.id(id)].into_iter().chain(shown.map(|it| self.describer.instruction(it.offset())));
            builder.add(id, Node { lines: lines.map(|line| cut(&line, LONGEST_LINE)).collect(), is_entry: index == 0 });
        }
        for (from, block) in function.blocks().enumerate() {
            let mut known: HashMap<(usize, Kind), usize> = HashMap::new();
            for (target, kind, label) in block.clone().flat_map(|instruction| self.targets(instruction)) {
                let to = builder.find(target, &self.describer);
                let edges = &mut builder.edges;
                let index = *known.entry((to, kind)).or_insert(edges.len());
                match edges.get_mut(index) {
                    Some(edge) if label.is_empty() || edge.label.len() > LONGEST_LABEL => {}
                    Some(edge) => edge.label = cut(&format!("{}, {label}", edge.label), LONGEST_LABEL),
                    None => edges.push(Edge { from, to, kind, label }),
                }
            }
            for instruction in block.filter(|instruction| instruction.code() == Code::LoopMerge) {
                if let [merge, continuing, ..] = *instruction.operand_words() {
                    let [from, to] = [continuing, merge].map(|id| builder.find(id, &self.describer));
                    builder.edges.push(Edge { from, to, kind: Kind::Above, label: String::new() });
                }
            }
        }
        Ok(builder.finish(self.title(function.id())))
    }

    /// The blocks that an instruction names, each with its arrow's kind and label.
    fn targets(&self, instruction: RawInstruction<'_>) -> Vec<(u32, Kind, String)> {
        let taken = |target, label: &str| (target, Kind::Taken, label.to_owned());
        let declared = |target, kind| (target, kind, String::new());
        match (instruction.code(), instruction.operand_words()) {
            (Code::SelectionMerge, &[merge, ..]) => vec![declared(merge, Kind::Merge)],
            (Code::LoopMerge, &[merge, continuing, ..]) => {
                vec![declared(merge, Kind::Merge), declared(continuing, Kind::Continue)]
            }
            (Code::Branch, &[target, ..]) => vec![taken(target, "")],
            (Code::BranchConditional, &[_, yes, no, ..]) => vec![taken(yes, "true"), taken(no, "false")],
            (Code::Switch, &[selector, default, ref cases @ ..]) => {
                let (width, is_signed) = match self.module.type_of(selector).map(|ty| (ty.code(), ty.words())) {
                    Some((Code::TypeInt, &[_, _, width @ 1..=64, sign])) => (width, sign != 0),
                    _ => (32, false),
                };
                let case = |words: &[u32]| {
                    let (target, value) = words.split_last().expect("a chunk is not empty");
                    let bits = value.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word));
                    let value = spirula::binary::Scalar::new(width, bits);
                    taken(*target, &if is_signed { value.signed().to_string() } else { value.bits().to_string() })
                };
                let cases = cases.chunks_exact(1 + width.div_ceil(32) as usize).map(case);
                [taken(default, "default")].into_iter().chain(cases).collect()
            }
            _ => Vec::new(),
        }
    }

    /// With no name, it is the only entry point or else the only function.
    fn choose(&self, name: Option<&str>) -> Result<Function<'a>, Failure> {
        let mut seen = HashSet::new();
        let is_defined = |function: &Function<'_>| function.blocks().next().is_some() && seen.insert(function.id());
        let all: Vec<_> = self.module.functions().filter(is_defined).collect();
        let is_wanted = |id| match name {
            Some(name) if name.starts_with('%') => name == self.describer.id(id) || name[1..].parse() == Ok(id),
            // glslang ends a name with its parameters' types, as in `shade(vf3;`.
            Some(name) => self.names(id).any(|it| it == name || it.split('(').next() == Some(name)),
            None => self.entries.is_empty() || self.entry_names(id).next().is_some(),
        };
        let wanted: Vec<_> = all.iter().filter(|function| is_wanted(function.id())).collect();
        let (message, listed) = match (&wanted[..], name) {
            ([only], _) => return Ok((*only).clone()),
            _ if all.is_empty() => return Err(Failure::usage("the module defines no function")),
            ([], Some(name)) => (format!("the module defines no function called `{name}`"), all.iter().collect()),
            ([], None) => ("the module defines no entry point's function".to_owned(), all.iter().collect()),
            (_, Some(name)) => (format!("{} functions are called `{name}`", wanted.len()), wanted),
            (_, None) => (format!("there are {} functions to choose from", wanted.len()), wanted),
        };
        let names: Vec<_> = listed.iter().take(MOST_LISTED).map(|function| self.describer.id(function.id())).collect();
        let more = if listed.len() > MOST_LISTED { ", ...; --calls shows them all" } else { "" };
        Err(Failure::usage(message).with_help(format_args!("give --function one of: {}{more}", names.join(", "))))
    }

    fn entry_names(&self, id: u32) -> impl Iterator<Item = LiteralString<'a>> {
        let rest = &self.entries[self.entries.partition_point(|entry| entry.0 < id)..];
        rest.iter().take_while(move |entry| entry.0 == id).map(|entry| entry.1)
    }

    /// What a function is called in the source, as an entry point, and as a symbol.
    fn names(&self, id: u32) -> impl Iterator<Item = String> {
        let linkage = self.module.decoration(id, Decoration::LinkageAttributes);
        let symbol = linkage.filter(|words| words.len() <= LONGEST_NAME).and_then(LiteralString::split);
        let names = self.module.name(id).into_iter().chain(self.entry_names(id)).chain(symbol.map(|it| it.0));
        names.filter(|name| name.words().len() <= LONGEST_NAME).map(|name| name.to_str_lossy().into_owned())
    }

    fn title(&self, id: u32) -> String {
        cut(&self.names(id).find(|name| !name.is_empty()).unwrap_or_else(|| self.describer.id(id)), LONGEST_LINE)
    }
}

#[derive(Default)]
struct Builder {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    by_id: HashMap<u32, usize>,
}

impl Builder {
    fn add(&mut self, id: u32, node: Node) {
        self.by_id.entry(id).or_insert(self.nodes.len());
        self.nodes.push(node);
    }

    /// The node of `id`. One that the module lacks gets a box that says so.
    fn find(&mut self, id: u32, describer: &Describer<'_>) -> usize {
        if !self.by_id.contains_key(&id) {
            let lines = vec![cut(&describer.id(id), LONGEST_LINE), "(missing)".to_owned()];
            self.add(id, Node { lines, is_entry: false });
        }
        self.by_id[&id]
    }

    fn finish(self, title: String) -> Graph {
        Graph { title, nodes: self.nodes, edges: self.edges }
    }
}

/// Plain text of at most about `longest` characters.
fn cut(text: &str, longest: usize) -> String {
    // XML has no way to write these two.
    let plain = |text| Plain(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.char_indices().nth(longest).map_or_else(|| plain(text), |(end, _)| plain(&text[..end]) + "...")
}
