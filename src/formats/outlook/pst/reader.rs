//! One thread's reading of blocks, data trees and subnode trees (MS-PST 2.2.2.8), within a budget.

use std::cell::{Cell, RefCell};
use std::io::Read;
use std::sync::Arc;

use flate2::bufread::ZlibDecoder;

use super::database::{Database, read_at};
use super::layout::is_internal;
use super::pages::{Node, Page};
use super::{Layout, corrupt};
use crate::formats::binary::{checksum, u16_at, u32_at};
use crate::formats::outlook::mapi::Problems;
use crate::model::{Cause, Failure, ProblemCode};

const DATA_TREE: u8 = 1;
const SUBNODE_TREE: u8 = 2;
/// An item's blocks tend to be neighbours, and reading this much costs little more than reading one.
const WINDOW: u64 = 16 << 10;
const LONG_WINDOW: usize = 64 << 10;

pub struct Reader<'d> {
    database: &'d Database,
    last_leaf: RefCell<Option<Arc<Page>>>,
    /// The stretch of the file that was read last, and where it starts.
    window: RefCell<(u64, Vec<u8>)>,
    spent: Cell<u64>,
    limit: u64,
    /// Blocks can be shared and compressed, but reading more than this means that the structure repeats itself.
    plausible: u64,
    problems: RefCell<Problems>,
}

impl<'d> Reader<'d> {
    /// Reading more than `limit` bytes of content fails as too large.
    pub fn new(database: &'d Database, limit: u64) -> Reader<'d> {
        let growth = if database.header.layout == Layout::Wide { 256 } else { 16 };
        let plausible = database.length.saturating_mul(growth);
        Reader {
            database,
            last_leaf: None.into(),
            window: RefCell::default(),
            spent: 0.into(),
            limit,
            plausible,
            problems: RefCell::default(),
        }
    }

    pub fn layout(&self) -> Layout {
        self.database.header.layout
    }

    pub fn node(&self, id: u32) -> Result<Node, Failure> {
        self.database.node(id)?.ok_or_else(|| corrupt(format!("node {id:#x} is missing")))
    }

    pub fn note(&self, code: ProblemCode, message: impl Into<String>) {
        self.problems.borrow_mut().note(code, message);
    }

    /// What was noted since the last call.
    pub fn take_problems(&self) -> Problems {
        self.problems.take()
    }

    /// Damage costs only `what`, and is noted. A limit or a failing disk ends the reading.
    pub fn tolerate<T>(&self, what: impl std::fmt::Display, result: Result<T, Failure>) -> Result<Option<T>, Failure> {
        match result {
            Err(Failure { cause: Cause::Corrupt, message }) if self.spent.get() <= self.plausible => {
                self.note(ProblemCode::Corrupt, format!("{what} cannot be read: {message}"));
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub fn spend(&self, bytes: usize) -> Result<(), Failure> {
        self.spent.set(self.spent.get() + bytes as u64);
        if self.spent.get() > self.plausible {
            Err(corrupt("it refers to the same data over and over"))
        } else if self.spent.get() > self.limit {
            Err(super::too_large(self.limit))
        } else {
            Ok(())
        }
    }

    pub fn block(&self, id: u64) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        self.append_block(id, &mut bytes)?;
        Ok(bytes)
    }

    /// A block that fails its checksum is still used, since most of it is probably right, and is noted.
    fn append_block(&self, id: u64, out: &mut Vec<u8>) -> Result<(), Failure> {
        let (id, layout, start) = (id & !1, self.layout(), out.len());
        let block = self.database.block(id, &mut self.last_leaf.borrow_mut())?;
        self.spend(usize::from(block.full_bytes.max(block.stored_bytes)).max(layout.block_alignment()))?;
        self.append_bytes(block.offset, layout.block_bytes(block.stored_bytes.into()), out)?;
        let trailer = layout.trailer(out);
        out.truncate(start + usize::from(block.stored_bytes));
        if trailer.is_none_or(|trailer| trailer.checksum != checksum(&out[start..])) {
            if trailer.is_none_or(|trailer| trailer.id & !1 != id) {
                return Err(corrupt(format!("block {id:#x} was overwritten")));
            }
            self.note(ProblemCode::Corrupt, format!("block {id:#x} fails its checksum"));
        } else if trailer.is_some_and(|trailer| trailer.id & !1 != id) {
            return Err(corrupt(format!("another block lies in the place of block {id:#x}")));
        }
        if ![0, block.stored_bytes].contains(&block.full_bytes) {
            let stored = out.split_off(start);
            let inflated = ZlibDecoder::new(&stored[..]).take(u64::from(block.full_bytes) + 1).read_to_end(out);
            if inflated.ok() != Some(block.full_bytes.into()) {
                return Err(corrupt(format!("block {id:#x} does not decompress")));
            }
        }
        if !is_internal(id) {
            self.database.header.cipher.decode(id, &mut out[start..]);
        }
        Ok(())
    }

    fn append_bytes(&self, offset: u64, length: usize, out: &mut Vec<u8>) -> Result<(), Failure> {
        let ((start, window), end) = (&mut *self.window.borrow_mut(), offset.saturating_add(length as u64));
        if offset < *start || end > *start + window.len() as u64 {
            // The room left in `out` is the rest of a long value, which is likely to go on as it began.
            let goes_on = !out.is_empty() && (*start..=*start + window.len() as u64).contains(&offset);
            let (before, wanted) = match goes_on {
                true => (0, (out.capacity() - out.len()).min(LONG_WINDOW) + length / 4),
                false => (offset % WINDOW, 0),
            };
            *start = offset - before;
            window.resize((before as usize + length).next_multiple_of(WINDOW as usize).max(wanted), 0);
            // What cannot be read beside a block, as at the file's end, must not cost the block.
            if read_at(&self.database.file, window, *start).is_err() {
                (*start, *window) = (offset, vec![0; length]);
                read_at(&self.database.file, window, offset).inspect_err(|_| (*start, *window) = (0, Vec::new()))?;
            }
        }
        out.extend_from_slice(&window[(offset - *start) as usize..][..length]);
        Ok(())
    }

    /// The ids of the blocks that hold a node's data, and how many bytes that is said to be.
    pub fn data_blocks(&self, root: u64) -> Result<(Vec<u64>, usize), Failure> {
        if !is_internal(root) {
            return Ok((Vec::from_iter((root != 0).then_some(root)), 0));
        }
        let (mut ids, layout) = (Vec::new(), self.layout());
        let mut gather =
            |entries: &[u8]| ids.extend(entries.chunks(layout.width()).filter_map(|id| layout.word(id, 0)));
        let top = self.block(root)?;
        match self.entries(root, &top, DATA_TREE, 2)? {
            (1, entries) => gather(entries),
            (_, entries) => {
                for id in entries.chunks(layout.width()).filter_map(|id| layout.word(id, 0)) {
                    gather(self.entries(id, &self.block(id)?, DATA_TREE, 1)?.1);
                }
            }
        }
        Ok((ids, u32_at(&top, 4).unwrap_or(0) as usize))
    }

    pub fn data(&self, root: u64) -> Result<Vec<u8>, Failure> {
        let (ids, size) = self.data_blocks(root)?;
        let largest_block = self.layout().page_bytes() * 16;
        let believable = (ids.len() * largest_block).min(self.database.length.min(self.limit) as usize);
        let mut bytes = Vec::with_capacity(size.min(believable) + 2 * self.layout().block_alignment());
        for id in ids {
            self.append_block(id, &mut bytes)?;
        }
        if bytes.len() < size {
            self.note(ProblemCode::Corrupt, format!("block {root:#x} lists {} bytes of {size}", bytes.len()));
        }
        Ok(bytes)
    }

    /// A node's subnodes, ordered by id.
    pub fn subnodes(&self, root: u64) -> Result<Vec<Node>, Failure> {
        let mut nodes = Vec::new();
        if root != 0 {
            self.gather_subnodes(root, 1, &mut nodes)?;
        }
        nodes.sort_by_key(|node| node.id);
        nodes.dedup_by_key(|node| node.id);
        Ok(nodes)
    }

    fn gather_subnodes(&self, id: u64, highest: u8, nodes: &mut Vec<Node>) -> Result<(), Failure> {
        let (bytes, layout) = (self.block(id)?, self.layout());
        let word = |entry, index| layout.word(entry, index * layout.width()).unwrap_or(0);
        match self.entries(id, &bytes, SUBNODE_TREE, highest)? {
            (0, entries) => nodes.extend(entries.chunks(3 * layout.width()).map(|entry| Node {
                id: word(entry, 0) as u32,
                data: word(entry, 1),
                subnodes: word(entry, 2),
                parent: 0,
            })),
            (_, entries) => {
                for entry in entries.chunks(2 * layout.width()) {
                    self.gather_subnodes(word(entry, 1), 0, nodes)?;
                }
            }
        }
        Ok(())
    }

    /// The level and the entries of an internal block.
    fn entries<'b>(&self, id: u64, bytes: &'b [u8], kind: u8, highest: u8) -> Result<(u8, &'b [u8]), Failure> {
        let width = self.layout().width();
        let parse = || {
            let (start, words) = match (kind, *bytes.get(1).filter(|&&level| level <= highest && bytes[0] == kind)?) {
                (DATA_TREE, 0) => return None,
                (DATA_TREE, _) => (8, 1),
                (_, 0) => (width, 3),
                _ => (width, 2),
            };
            Some((bytes[1], bytes.get(start..start + usize::from(u16_at(bytes, 2)?) * words * width)?))
        };
        parse().ok_or_else(|| corrupt(format!("block {id:#x} is not the list of blocks that it should be")))
    }
}
