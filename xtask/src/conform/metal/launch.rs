//! Plays the application: binds a job's buffers by the binding map alone, in the form that `host.cpp` reads.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use spirula::bindings::{BindingMap, Resource, ResourceKind};

use super::Unit;
use super::source::Source;
use crate::conform::checkers::{Answer, capture};
use crate::conform::worker::job::{Job, Results, Shape, Work};

/// A kernel, and what it is run on.
pub(crate) struct Launch {
    pub(super) unit: Unit,
    /// The host's input for each.
    pub(super) rounds: Vec<Vec<u8>>,
    /// For each round, how the job's resources start.
    starts: Vec<Vec<Vec<u8>>>,
}

#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Run {
    pub(crate) results: Results,
    /// For each round, what the host saw that may leave its result open. They explain a difference, and excuse none.
    pub(crate) notes: Vec<BTreeSet<String>>,
}

/// The job's buffers, and then those that Metal needs besides.
#[derive(Default)]
struct Memories {
    sizes: Vec<usize>,
    added: Vec<Vec<u8>>,
    /// Which memory holds an address, where, and of which.
    links: Vec<[usize; 3]>,
    buffers: BTreeMap<u32, usize>,
}

impl Memories {
    fn add(&mut self, index: u32) -> usize {
        *self.buffers.entry(index).or_insert_with(|| {
            self.added.push(Vec::new());
            self.sizes.len() + self.added.len() - 1
        })
    }

    fn write(&mut self, memory: usize, offset: usize, bytes: &[u8]) {
        let content = &mut self.added[memory - self.sizes.len()];
        content.resize(content.len().max(offset + bytes.len()), 0);
        content[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    fn bind(&mut self, job: &Job, resource: &Resource, sizes: Option<u32>) -> Option<()> {
        let (slot, (elements, count)) = (
            resource.slot?,
            match resource.descriptor {
                Some(place) => {
                    let binding = job.bindings.iter().find(|it| (it.set, it.binding) == (place.set, place.binding))?;
                    (binding.resources.clone(), resource.count.unwrap_or(binding.count))
                }
                None => (vec![job.push_constants?], 1),
            },
        );
        for (element, &memory) in (0..count).zip(elements.iter().cycle()) {
            let entry = match (slot.group, resource.count) {
                (Some(set), _) => Some((set, slot.index + element)),
                (None, None) => Some((slot.index, element)),
                (None, Some(_)) => None,
            };
            match entry.map(|(index, id)| (self.add(index), 8 * id as usize)) {
                Some((table, offset)) => {
                    self.write(table, offset, &[0; 8]);
                    self.links.push([table, offset, memory]);
                }
                None => _ = self.buffers.insert(slot.index + element, memory),
            }
            if let Some(first) = resource.size_index {
                let table = self.add(sizes?);
                self.write(table, 4 * (first + element) as usize, &(self.sizes[memory] as u32).to_le_bytes());
            }
        }
        Some(())
    }
}

impl Launch {
    /// Whether the host has all that a job needs.
    pub(crate) fn suits(job: &Job) -> bool {
        matches!(job.work, Work::Dispatch { .. })
            && job.resources.iter().all(|it| matches!(it.shape, Shape::Buffer { .. }))
    }

    /// `unit` is that of `text`.
    pub(crate) fn new(mut unit: Unit, text: &str, map: &BindingMap, job: &Job) -> Answer<Self> {
        unit.text += &caller(&Source::parse(text)?);
        let size =
            |it: &crate::conform::worker::job::Resource| if let Shape::Buffer { size } = it.shape { size } else { 0 };
        let mut memories = Memories { sizes: job.resources.iter().map(size).collect(), ..Memories::default() };
        for (memory, resource) in job.resources.iter().enumerate() {
            memories.links.extend(resource.links.iter().map(|&(offset, target)| [memory, offset, target]));
        }
        let (sizes, others): (Vec<_>, Vec<_>) =
            map.resources.iter().partition(|it| it.kind == ResourceKind::BufferSizes);
        for resource in others {
            let sizes = sizes.first().and_then(|it| Some(it.slot?.index));
            memories.bind(job, resource, sizes).ok_or(format!("the map does not say how to bind {}", resource.name))?;
        }
        let (Work::Dispatch { groups }, Some(workgroup)) = (&job.work, map.workgroup) else {
            return Err("the map has no workgroup".into());
        };
        let given = &job.shaders[0].specialization;
        let width = |axis: usize| {
            given.iter().find(|it| Some(it.0) == workgroup.ids[axis]).map_or(workgroup.size[axis], |it| it.1)
        };
        let mut head: Vec<_> = groups.iter().copied().chain((0..3).map(width)).map(|it| it as usize).collect();
        head.extend((0..31).map(|index| memories.buffers.get(&index).copied().unwrap_or(0)));
        head.extend([given.len()].into_iter().chain(given.iter().flat_map(|&(id, bits)| [id as usize, bits as usize])));
        head.push(memories.sizes.len() + memories.added.len());
        let fill =
            |(pattern, &size): (&serde_bytes::ByteBuf, &usize)| pattern.iter().copied().cycle().take(size).collect();
        let starts: Vec<Vec<Vec<u8>>> =
            job.rounds.iter().map(|it| it.iter().zip(&memories.sizes).map(fill).collect()).collect();
        let input = |start: &Vec<Vec<u8>>| {
            let mut bytes: Vec<_> = head.iter().flat_map(|it| it.to_le_bytes()).collect();
            for memory in start.iter().chain(&memories.added) {
                bytes.extend(memory.len().to_le_bytes().iter().chain(memory));
                bytes.resize(bytes.len().next_multiple_of(8), 0);
            }
            bytes.extend(
                [memories.links.len()].iter().chain(memories.links.as_flattened()).flat_map(|it| it.to_le_bytes()),
            );
            bytes
        };
        Ok(Self { unit, rounds: starts.iter().map(input).collect(), starts })
    }

    pub(super) fn run(&self, host: &Path, name: &str) -> Result<Answer<Run>> {
        let mut run = Run::default();
        for (input, start) in self.rounds.iter().zip(&self.starts) {
            let (output, exited) = capture(Command::new(host).arg(name), input)?;
            ensure!(exited, "the host fails: {}", output.stderr);
            let mut rest = &output.stdout[..];
            let change = |before: &Vec<u8>| {
                rest.split_off(..before.len()).filter(|after| after != before).map(|it| it.to_vec().into())
            };
            match output.stderr.lines().last() {
                _ if output.success => run.results.push(Some(start.iter().map(change).collect())),
                Some("SIGILL") => return Ok(Err("a signed integer overflows, or has a negative remainder".into())),
                _ => return Ok(Err(output.stderr.trim().replace('\n', "; "))),
            }
            run.notes.push(output.stderr.lines().map(str::to_owned).collect());
        }
        Ok(Ok(run))
    }
}

/// A function that calls the kernel with what each parameter's attribute asks for.
fn caller(source: &Source<'_>) -> String {
    let argument = |parameter: &super::source::Declaration<'_>| match (
        parameter.attribute("buffer"),
        parameter.ty.strip_suffix('&'),
    ) {
        (Some(index), Some(ty)) => format!("*({ty}*)host_buffer({index})"),
        (Some(index), None) => format!("({})host_buffer({index})", parameter.ty),
        (None, _) => format!("checker::{}()", parameter.attributes.first().map_or("", |it| it.0)),
    };
    let arguments: Vec<_> = source.entry.parameters.iter().map(argument).collect();
    format!("extern \"C\" void spirula_run() {{ {}({}); }}\n", source.entry.name, arguments.join(", "))
}
