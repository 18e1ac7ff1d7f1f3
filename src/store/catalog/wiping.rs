//! A layer below SQLite that writes each page of the catalog with its free space as zeros, and with its seal.
//!
//! `secure_delete` zeroes a deleted row where it lies. But when SQLite moves rows between pages, it leaves their old
//! copies in the free space, where they outlive the row. Only `VACUUM` would clear those, by rewriting the whole file.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::Once;
use std::{ptr, slice};

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

use super::sealing;

/// A page that is no b-tree page starts with a page number. Up to here, that cannot look like a b-tree page's type.
pub const MOST_PAGES: u32 = (1 << 25) - 1;
const NAME: &CStr = c"wiping";

/// Lies behind the system's own part of an open file.
#[repr(C)]
struct Methods {
    wiping: sqlite3_io_methods,
    system: *const sqlite3_io_methods,
    /// Looked up when the first page is read or written.
    has_seals: Option<bool>,
}

/// The name by which a connection asks for the layer.
pub fn name() -> &'static CStr {
    static REGISTERED: Once = Once::new();
    // SAFETY: SQLite always has a default layer, and the copy lives as long as the process.
    REGISTERED.call_once(|| unsafe {
        // Counting memory takes one lock for all threads at each allocation. Once SQLite has started, this is refused.
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0);
        // Else each connection starts by touching twenty pages, most of which a search never needs.
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_PAGECACHE, ptr::null_mut::<c_void>(), 0, 0);
        let system = *ffi::sqlite3_vfs_find(ptr::null());
        let size = system.szOsFile + size_of::<Methods>() as c_int;
        let layer = sqlite3_vfs { zName: NAME.as_ptr(), szOsFile: size, xOpen: Some(open), ..system };
        ffi::sqlite3_vfs_register(Box::into_raw(Box::new(layer)), 0);
    });
    NAME
}

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    path: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: `file` has the room that `name` asked for, and the system's part ends on a pointer's alignment.
    unsafe {
        let layer = ffi::sqlite3_vfs_find(ptr::null());
        let code = (*layer).xOpen.map_or(ffi::SQLITE_CANTOPEN, |open| open(layer, path, file, flags, granted));
        if code == ffi::SQLITE_OK && flags & ffi::SQLITE_OPEN_MAIN_DB != 0 {
            let (system, methods) = ((*file).pMethods, file.byte_add((*layer).szOsFile as usize).cast::<Methods>());
            let wiping = sqlite3_io_methods { xRead: Some(read), xWrite: Some(write), ..*system };
            methods.write(Methods { wiping, system, has_seals: None });
            (*file).pMethods = methods.cast();
        }
        code
    }
}

unsafe fn has_seals(file: *mut sqlite3_file) -> bool {
    // SAFETY: `open` gave the file its methods, which only the file's one user touches. A short read gives zeros.
    unsafe {
        let methods = (*file).pMethods.cast::<Methods>().cast_mut();
        let system = (*methods).system;
        *(*methods).has_seals.get_or_insert_with(|| {
            let mut header = [0; 21];
            (*system).xRead.map(|read| read(file, header.as_mut_ptr().cast(), header.len() as c_int, 0));
            sealing::has_room(&header)
        })
    }
}

unsafe extern "C" fn read(file: *mut sqlite3_file, bytes: *mut c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: `open` gave the file its methods, and SQLite passes room for `length` bytes.
    unsafe {
        let system = (*(*file).pMethods.cast::<Methods>()).system;
        let code = (*system).xRead.map_or(ffi::SQLITE_IOERR_READ, |read| read(file, bytes, length, offset));
        if code == ffi::SQLITE_OK && sealing::is_page(length) && has_seals(file) {
            sealing::unseal(slice::from_raw_parts_mut(bytes.cast(), length as usize), offset);
        }
        code
    }
}

unsafe extern "C" fn write(file: *mut sqlite3_file, bytes: *const c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: `open` gave the file its methods, and SQLite passes `length` bytes, which are one whole page.
    unsafe {
        let mut page = slice::from_raw_parts(bytes.cast::<u8>(), length as usize).to_vec();
        if let Some(free) = free_space(&page).and_then(|range| page.get_mut(range)) {
            free.fill(0);
        }
        if sealing::is_page(length) && has_seals(file) {
            sealing::seal(&mut page, offset);
        }
        let system = (*(*file).pMethods.cast::<Methods>()).system;
        (*system).xWrite.map_or(ffi::SQLITE_IOERR_WRITE, |write| write(file, page.as_ptr().cast(), length, offset))
    }
}

/// What lies between a b-tree page's cell pointers and its cells: <https://sqlite.org/fileformat.html#b_tree_pages>.
fn free_space(page: &[u8]) -> Option<Range<usize>> {
    let &[kind, _, _, cells_high, cells_low, start_high, start_low] = page.first_chunk()?;
    let header = match kind {
        2 | 5 => 12,
        10 | 13 => 8,
        _ => return None,
    };
    let cells = usize::from(u16::from_be_bytes([cells_high, cells_low]));
    Some(header + 2 * cells..u16::from_be_bytes([start_high, start_low]).into())
}
