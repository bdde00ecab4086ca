//! The peak of the heap, for Rust and C++ alike.
//!
//! These functions stand in for glibc's in the whole process and hand on to them. They count only inside [`peak`], so
//! the timed passes pay one test for each call, on both sides.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// The most bytes that `run` holds at once, its result included.
///
/// It runs on a new thread, so that no buffer which an earlier run left behind goes uncounted.
pub fn peak<T>(run: impl FnOnce() -> T) -> usize {
    struct Lent<F>(F);
    // SAFETY: this thread only waits meanwhile, and nothing that a job holds is bound to a thread.
    unsafe impl<F> Send for Lent<F> {}

    let lent = Lent(run);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        // The braces move the whole wrapper.
        let thread = thread.spawn_scoped(scope, move || peak_here({ lent }.0));
        thread.expect("a thread can start").join().expect("the job ran before")
    })
}

fn peak_here<T>(run: impl FnOnce() -> T) -> usize {
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    drop(std::hint::black_box(run()));
    IS_COUNTING.store(false, Relaxed);
    PEAK.load(Relaxed).cast_unsigned()
}

type Block = *mut c_void;

unsafe extern "C" {
    fn __libc_malloc(size: usize) -> Block;
    fn __libc_calloc(count: usize, size: usize) -> Block;
    fn __libc_realloc(block: Block, size: usize) -> Block;
    fn __libc_memalign(alignment: usize, size: usize) -> Block;
    fn __libc_free(block: Block);
    fn malloc_usable_size(block: Block) -> usize;
}

/// # Safety
///
/// The block is null, or glibc's and live.
#[inline]
unsafe fn count(block: Block, sign: isize) -> Block {
    if IS_COUNTING.load(Relaxed) {
        // SAFETY: as the caller promises.
        let change = sign * unsafe { malloc_usable_size(block) }.cast_signed();
        PEAK.fetch_max(LIVE.fetch_add(change, Relaxed) + change, Relaxed);
    }
    block
}

#[unsafe(no_mangle)]
extern "C" fn malloc(size: usize) -> Block {
    // SAFETY: the block is new.
    unsafe { count(__libc_malloc(size), 1) }
}

#[unsafe(no_mangle)]
extern "C" fn calloc(number: usize, size: usize) -> Block {
    // SAFETY: the block is new.
    unsafe { count(__libc_calloc(number, size), 1) }
}

#[unsafe(no_mangle)]
extern "C" fn aligned_alloc(alignment: usize, size: usize) -> Block {
    // SAFETY: the block is new.
    unsafe { count(__libc_memalign(alignment, size), 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn posix_memalign(place: *mut Block, alignment: usize, size: usize) -> c_int {
    const NO_MEMORY: c_int = 12;
    let block = aligned_alloc(alignment, size);
    // SAFETY: C's contract makes the place writable.
    unsafe { place.write(block) };
    if block.is_null() { NO_MEMORY } else { 0 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn realloc(block: Block, size: usize) -> Block {
    // SAFETY: C's contract is that of `count`.
    unsafe { count(__libc_realloc(count(block, -1), size), 1) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn free(block: Block) {
    // SAFETY: C's contract is that of `count`.
    unsafe { __libc_free(count(block, -1)) }
}

/// Returns free pages to the system, as a new process has none. Left alone, glibc keeps them only up to a certain size, so
/// that a small input would find its pages mapped and a large one would not.
pub fn give_back() {
    // SAFETY: it only touches free memory.
    unsafe { libc::malloc_trim(0) };
}
