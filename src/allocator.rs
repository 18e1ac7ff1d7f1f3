//! The program's allocator. mimalloc is the faster, but touches so many pages at first that a search would take a
//! tenth longer. So a process starts on the system's, and moves on once it has asked for a few megabytes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use libmimalloc_sys::{mi_any_heap_contains, mi_option_purge_delay, mi_option_set_default};
use mimalloc::MiMalloc;

const SHORT_RUN_BYTES: usize = 8 << 20;
/// By default freed memory is kept for a second, in which an import frees a hundred megabytes.
const KEPT_MILLISECONDS: libc::c_long = 50;

static ASKED_BYTES: AtomicUsize = AtomicUsize::new(0);

pub struct Allocator;

impl Allocator {
    /// # Safety
    /// No other thread may run yet.
    pub unsafe fn tune() {
        // SAFETY: by the above.
        unsafe { mi_option_set_default(mi_option_purge_delay, KEPT_MILLISECONDS) };
    }
}

#[inline]
fn is_short_run(layout: Layout) -> bool {
    ASKED_BYTES.load(Relaxed) < SHORT_RUN_BYTES
        && ASKED_BYTES.fetch_add(layout.size(), Relaxed) + layout.size() < SHORT_RUN_BYTES
}

#[inline]
fn is_from_system(block: *mut u8) -> bool {
    // SAFETY: it takes any address.
    !unsafe { mi_any_heap_contains(block.cast()) }
}

// SAFETY: each block goes back to the allocator that it came from.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if is_short_run(layout) { System.alloc(layout) } else { MiMalloc.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        unsafe { if is_short_run(layout) { System.alloc_zeroed(layout) } else { MiMalloc.alloc_zeroed(layout) } }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe {
            if is_from_system(block) {
                System.realloc(block, layout, size)
            } else {
                MiMalloc.realloc(block, layout, size)
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { if is_from_system(block) { System.dealloc(block, layout) } else { MiMalloc.dealloc(block, layout) } }
    }
}
