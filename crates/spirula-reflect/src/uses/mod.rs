//! What each entry point does with each variable.
//!
//! A pointer or a handle is a [`Place`]: a root and the first two indices below it. One pass over the functions
//! (`scan`) notes each access to a place. An access whose root is a global is a fact about its function. Any other root,
//! such as a parameter or a phi, stands for other places, and `solve` hands each distinct access on to those, once.
//! So a function is summed up by what it does to its parameters, whatever the number of paths to it. An entry point's
//! uses are the facts of the functions that it reaches (`gather`).

mod gather;
mod scan;
mod solve;

use spirula_binary::IdMap;

pub(crate) use self::gather::{Gatherer, Usage};
use crate::DescriptorKind;
use crate::error::Result;
use crate::index::Index;
use crate::lists::{List, Lists};

bitflags::bitflags! {
    /// What an entry point may do with a variable, through any chain of calls.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Access: u32 {
        /// It refers to it: Vulkan's static use. Every other flag comes with this one.
        const USE = 1;
        /// It reads the contents.
        const READ = 1 << 1;
        /// It writes the contents.
        const WRITE = 1 << 2;
        /// It does either atomically.
        const ATOMIC = 1 << 3;
        /// It samples or gathers.
        const SAMPLE = 1 << 4;
        /// It samples with a depth comparison.
        const COMPARE = 1 << 5;
        /// It asks for a size, a length or a level of detail.
        const QUERY = 1 << 6;
    }
}

impl Access {
    /// Whether the variable is statically used.
    pub fn is_used(self) -> bool {
        self.contains(Self::USE)
    }
}

/// What an entry point does with one resource.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceUse {
    /// All that it does.
    pub access: Access,
    /// In an array of descriptors, each element that a constant index selects, in order, and what is done with it.
    pub elements: Vec<(u32, Access)>,
    /// In an array of descriptors, what may be done with any element, through an index that is not constant.
    pub any_element: Access,
    /// In a block, the members that it accesses, in order.
    pub members: Vec<u32>,
}

/// A separate image and sampler that are used together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SamplerPair {
    /// The image's place in [`Reflection::resources`](crate::Reflection::resources).
    pub image: usize,
    /// Its element, if it is an array and the index is constant.
    pub image_element: Option<u32>,
    /// The sampler's place.
    pub sampler: usize,
    /// Its element, likewise.
    pub sampler_element: Option<u32>,
}

/// A heap of `VK_EXT_descriptor_heap`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Heap {
    /// The heap of images, buffers and acceleration structures.
    Resource,
    /// The heap of samplers.
    Sampler,
}

/// One way in which an entry point uses a descriptor heap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapUse {
    /// Which heap.
    pub heap: Heap,
    /// The descriptor that it takes from there, or `None` for plain data and for a use that cannot be followed.
    pub kind: Option<DescriptorKind>,
    /// The type behind that descriptor, or of that data.
    pub ty: Option<usize>,
    /// The index, if the heap is taken as a plain array and the index is constant.
    pub element: Option<u32>,
    /// What it does with it.
    pub access: Access,
}

/// No index has been applied at this depth.
const WHOLE: u32 = u32::MAX;
/// An index that is not constant.
const ANY: u32 = u32::MAX - 1;
/// Pointer arithmetic, which makes the indices before it unknown too.
const MOVED: u32 = u32::MAX - 2;

/// Where a pointer or a handle leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place {
    root: u32,
    path: [u32; 2],
}

impl Place {
    fn whole(root: u32) -> Self {
        Self { root, path: [WHOLE; 2] }
    }

    #[inline]
    fn then(mut self, index: u32) -> Self {
        match self.path {
            _ if index == MOVED => self.path = [MOVED; 2],
            [WHOLE, _] => self.path[0] = index,
            [_, WHOLE] => self.path[1] = index,
            _ => {}
        }
        self
    }

    fn along(self, path: [u32; 2]) -> Self {
        self.then(path[0]).then(path[1])
    }
}

#[derive(Clone, Copy)]
enum Root {
    /// The variable at the same place among the globals.
    Global,
    /// A descriptor taken from a heap, by its place among those.
    Heap(u32),
    Parameter {
        function: u32,
        position: u32,
    },
    /// A value that is one of its sources, or a sampled image, which is both.
    Choice(List),
    /// A local or private variable. Its sources are what is stored in it, anywhere.
    Memory(List),
}

/// A value that flows into a root, in some function.
#[derive(Clone, Copy)]
struct Source {
    function: u32,
    value: u32,
}

#[derive(Clone, Copy, Default)]
struct Function {
    is_defined: bool,
    facts: List,
    pairs: List,
    callees: List,
    calls_to_it: List,
    /// The root that stands for what it returns.
    result: Option<u32>,
}

#[derive(Clone, Copy)]
struct HeapItem {
    heap: Heap,
    /// The id of the descriptor's type, and that of the block behind it.
    descriptor: u32,
    block: Option<u32>,
    element: Option<u32>,
}

pub(crate) struct Flow<'a> {
    index: &'a Index<'a>,
    /// For a value, its place in `places`; for a function, its place in `functions`. Both count from 1.
    links: IdMap<u32>,
    places: Vec<Place>,
    roots: Vec<Root>,
    functions: Vec<Function>,
    heap_items: Vec<HeapItem>,
    sources: Lists<Source>,
    facts: Lists<(Place, Access)>,
    pairs: Lists<[Place; 2]>,
    callees: Lists<u32>,
    /// The caller and the arguments.
    calls: Lists<(u32, &'a [u32])>,
    /// What has yet to be handed on to globals.
    open_facts: Vec<(Place, Access)>,
    open_pairs: Vec<(u32, [Place; 2])>,
}

/// Set in a link to a function, so that a function is never taken for a value.
const FUNCTION_LINK: u32 = 1 << 31;

impl<'a> Flow<'a> {
    pub(crate) fn new(index: &'a Index<'a>) -> Result<Self> {
        let expected = ((index.binary.words().len() - index.functions) / 8).min(1024);
        let mut flow = Self {
            index,
            links: IdMap::new(index.binary),
            places: Vec::with_capacity(index.globals.len() + expected),
            roots: Vec::with_capacity(index.globals.len() + 8),
            functions: Vec::new(),
            heap_items: Vec::new(),
            sources: Lists::with_capacity(0),
            facts: Lists::with_capacity(expected),
            pairs: Lists::with_capacity(0),
            callees: Lists::with_capacity(0),
            calls: Lists::with_capacity(0),
            open_facts: Vec::new(),
            open_pairs: Vec::new(),
        };
        flow.scan()?;
        flow.solve()?;
        Ok(flow)
    }

    #[inline]
    fn place(&self, id: u32) -> Option<Place> {
        self.places.get((*self.links.get(id) as usize).wrapping_sub(1)).copied()
    }

    fn function(&self, id: u32) -> Option<u32> {
        self.links.get(id).checked_sub(FUNCTION_LINK)
    }

    /// The place of the variable `id` among the globals.
    pub(crate) fn global(&self, id: u32) -> Option<usize> {
        let root = self.place(id)?.root as usize;
        (self.index.globals.get(root)?.id == id).then_some(root)
    }

    #[inline]
    fn is_final(&self, place: Place) -> bool {
        matches!(self.roots[place.root as usize], Root::Global | Root::Heap(_))
    }

    #[inline]
    fn record(&mut self, function: u32, place: Place, access: Access) {
        if self.is_final(place) {
            self.facts.push(&mut self.functions[function as usize].facts, (place, access));
        } else if !access.is_empty() {
            self.open_facts.push((place, access));
        }
    }
}
