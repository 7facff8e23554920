//! The allocator of a process that lives for one event. Its first small blocks are cut from an
//! arena in order, and faulted in by the batch, which saves a seventh of a whole run with musl.
#![allow(unsafe_code, reason = "an allocator is unsafe to write")]

use crate::huge_pages::HugePages;
use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

/// This is enough for a hundred hooks. Whatever does not fit goes to the usual allocator, and
/// musl's then maps and unmaps a page for many a block.
const SIZE: usize = 2 << 20;
const BATCH: usize = 64 << 10;
const SMALL: usize = 16 << 10;

#[repr(C, align(4096))]
struct Bytes([u8; SIZE]);

static mut BYTES: Bytes = Bytes([0; SIZE]);
static USED: AtomicUsize = AtomicUsize::new(0);

/// The allocator of `hookbox`.
pub struct Arena;

fn at(offset: usize) -> *mut u8 {
    (&raw mut BYTES).cast::<u8>().wrapping_add(offset)
}

fn offset_of(block: *mut u8) -> Option<usize> {
    block.addr().checked_sub(at(0).addr()).filter(|offset| *offset < SIZE)
}

/// Moves the end of what is in use, if it is still at `old`.
fn move_end(old: usize, new: usize) -> bool {
    let has_moved = new <= SIZE && USED.compare_exchange(old, new, AcqRel, Acquire).is_ok();
    let batch = old.next_multiple_of(BATCH);
    if has_moved && new > batch {
        // SAFETY: the batch lies in the arena, and the advice changes no content.
        unsafe { libc::madvise(at(batch).cast(), BATCH, libc::MADV_POPULATE_WRITE) };
    }
    has_moved
}

// Inlined at every allocation, these would add 1.7 MB of code.
// SAFETY: a range of the arena is handed out only by moving the end past it, and is taken back only
// when it is the last. All other blocks are `HugePages`' own.
unsafe impl GlobalAlloc for Arena {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let used = USED.load(Acquire);
        let start = used.next_multiple_of(layout.align());
        if layout.size() <= SMALL && layout.align() <= align_of::<Bytes>() && move_end(used, start + layout.size()) {
            return at(start);
        }
        unsafe { HugePages.alloc(layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Some(start) = offset_of(block) else {
            return unsafe { HugePages.realloc(block, layout, size) };
        };
        if size <= SMALL && move_end(start + layout.size(), start + size) {
            return block;
        }
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(size));
            }
            moved
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match offset_of(block) {
            Some(start) => _ = move_end(start + layout.size(), start),
            None => unsafe { HugePages.dealloc(block, layout) },
        }
    }
}
