//! Memory that one module leaves for the next on its thread. For a small shader, allocating anew is a tenth of the work.
//!
//! Only memory passes on: whoever takes a spare value empties it first.

use std::cell::Cell;
use std::thread::LocalKey;

/// The largest module, in words or instructions, whose buffers are kept. This bounds what an idle thread holds.
const MAX_SIZE: usize = 16_384;

/// The place for one value, to be declared with `thread_local!`.
pub type Spare<T> = Cell<Option<T>>;

/// The value that was left, or a new one.
#[inline]
pub fn take<T: Default>(place: &'static LocalKey<Spare<T>>) -> T {
    place.try_with(Cell::take).ok().flatten().unwrap_or_default()
}

/// Keeps `value` if the module that it served, of this `size`, was small.
#[inline]
pub fn leave<T>(place: &'static LocalKey<Spare<T>>, value: T, size: usize) {
    if size <= MAX_SIZE {
        // A thread that is ending has no use for it.
        _ = place.try_with(|spare| spare.set(Some(value)));
    }
}

/// Empties a buffer, and makes room in it.
#[inline]
pub fn renew<T>(buffer: &mut Vec<T>, capacity: usize) {
    buffer.clear();
    if buffer.capacity() < capacity {
        replace(buffer, capacity);
    }
}

/// Growing would copy what no longer counts.
#[cold]
fn replace<T>(buffer: &mut Vec<T>, capacity: usize) {
    *buffer = Vec::with_capacity(capacity);
}
