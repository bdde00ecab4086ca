//! A map that is put together when it is first read. Few callers do that, and a string for each name would be a good
//! part of translating a small shader.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use smallvec::SmallVec;

use crate::{BindingMap, Variable};

/// ASCII that nearly always needs no allocation.
pub type ShortText = SmallVec<[u8; 32]>;

/// The strings that one entry of a map has yet to be given.
#[derive(Clone)]
pub struct Pending {
    /// Which entry it is.
    pub entry: Entry,
    /// Its name.
    pub name: ShortText,
    /// A variable's semantic, or what a resource is declared as; empty for none.
    pub detail: ShortText,
}

/// An entry of a map.
#[derive(Clone, Copy)]
pub enum Entry {
    /// A new input, at this location.
    Input(u32),
    /// A new output, at this location.
    Output(u32),
    /// The resource with this index.
    Resource(u32),
}

/// It dereferences to the whole map, in order.
#[derive(Clone)]
pub struct LazyMap {
    draft: BindingMap,
    pending: Vec<Pending>,
    whole: OnceLock<Box<BindingMap>>,
}

impl LazyMap {
    /// Of a map in any order, and what that lacks.
    #[inline]
    pub fn new(draft: BindingMap, pending: Vec<Pending>) -> Self {
        Self { draft, pending, whole: OnceLock::new() }
    }

    fn complete(&self) -> BindingMap {
        let mut map = self.draft.clone();
        for Pending { entry, name, detail } in &self.pending {
            let [name, detail] = [name, detail].map(|it| String::from_utf8_lossy(it).into_owned());
            let detail = Some(detail).filter(|it| !it.is_empty());
            match *entry {
                Entry::Input(location) => {
                    map.inputs.push(Variable { semantic: detail, ..Variable::new(name, location) })
                }
                Entry::Output(location) => {
                    map.outputs.push(Variable { semantic: detail, ..Variable::new(name, location) })
                }
                Entry::Resource(index) => {
                    let resource = &mut map.resources[index as usize];
                    (resource.name, resource.declared_as) = (name, detail);
                }
            }
        }
        map.sort();
        map
    }
}

impl Deref for LazyMap {
    type Target = BindingMap;

    fn deref(&self) -> &BindingMap {
        self.whole.get_or_init(|| Box::new(self.complete()))
    }
}

impl PartialEq for LazyMap {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for LazyMap {}

impl fmt::Debug for LazyMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
