//! A checksum at the end of each page of the catalog, since SQLite notices a flipped bit only where it breaks a tree.
//!
//! A page has its seal only in the database file. In memory and in the log it has zeros there, so that another
//! program that merely empties the log leaves pages without a seal, and not with a wrong one.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rusqlite::{Connection, ffi};

/// How many bytes SQLite leaves to us in each page.
const SEAL_BYTES: u8 = 4;
/// SQLite's default. Whatever else it reads is the header, or a part of a long value, which comes without the seal.
const PAGE_BYTES: u16 = 4096;
const NONE: u32 = 0;
/// It stays with a page that is changed and written again, which would otherwise make the damage look sound.
const BROKEN: u32 = u32::MAX;

thread_local! {
    static BROKEN_PAGES: RefCell<BTreeSet<i64>> = RefCell::default();
}

/// It takes effect in a database that the connection creates, which includes a copy.
pub fn reserve_room(sql: &Connection) {
    let mut bytes = std::ffi::c_int::from(SEAL_BYTES);
    // SAFETY: the handle is open, and this request takes a pointer to one integer.
    unsafe {
        let request = ffi::SQLITE_FCNTL_RESERVE_BYTES;
        ffi::sqlite3_file_control(sql.handle(), c"main".as_ptr(), request, (&raw mut bytes).cast());
    }
}

/// Whether a database with this header, which is zeros until its first page is written, has room for seals.
pub fn has_room(header: &[u8; 21]) -> bool {
    header[16..18] == PAGE_BYTES.to_be_bytes() && header[20] == SEAL_BYTES || *header == [0; 21]
}

pub fn is_page(length: i32) -> bool {
    length == i32::from(PAGE_BYTES)
}

/// For a page on its way to the file.
pub fn seal(page: &mut [u8], offset: i64) {
    if let Some((content, seal)) = page.split_last_chunk_mut()
        && u32::from_be_bytes(*seal) != BROKEN
    {
        *seal = checksum(content, offset).to_be_bytes();
    }
}

/// For a page on its way from the file. A damaged one is still handed on, so that it costs no more than it must.
pub fn unseal(page: &mut [u8], offset: i64) {
    let number = offset / page.len() as i64 + 1;
    let Some((content, seal)) = page.split_last_chunk_mut() else { return };
    let found = u32::from_be_bytes(*seal);
    let is_sound = found == NONE || found == checksum(content, offset);
    if !is_sound {
        BROKEN_PAGES.with_borrow_mut(|pages| pages.insert(number));
    }
    *seal = if is_sound { NONE } else { BROKEN }.to_be_bytes();
}

pub fn was_broken(page: i64) -> bool {
    BROKEN_PAGES.with_borrow(|pages| pages.contains(&page))
}

/// The numbers of the damaged pages that this thread has read since the last call.
pub fn take_broken_pages() -> BTreeSet<i64> {
    BROKEN_PAGES.take()
}

/// The offset counts too, so that a page which was written to the wrong place shows.
fn checksum(content: &[u8], offset: i64) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&offset.to_be_bytes());
    hasher.update(content);
    hasher.finalize().clamp(NONE + 1, BROKEN - 1)
}
