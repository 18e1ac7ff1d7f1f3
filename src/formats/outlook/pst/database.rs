//! The file of a store, and the look-ups in its two trees. Any number of threads share it.

use std::collections::HashSet;
use std::fs::File;
use std::io::ErrorKind;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::header::{HEADER_BYTES, Header};
use super::pages::{Block, Entries, Node, Page, PageRef, Tree};
use super::salvage::Salvage;
use super::{Layout, corrupt};
use crate::model::Failure;

/// How much of the file's pages is kept in memory.
const CACHE_BYTES: usize = 2 << 20;

pub struct Database {
    pub file: File,
    pub length: u64,
    pub header: Header,
    /// Each page has one slot that it can be in.
    cache: Vec<Mutex<Option<Arc<Page>>>>,
    salvage: OnceLock<Salvage>,
}

impl Database {
    pub fn open(file: File) -> Result<Database, Failure> {
        let mut bytes = [0; HEADER_BYTES];
        read_at(&file, &mut bytes, 0)?;
        let length = file.metadata()?.len();
        let mut header = Header::parse(&bytes, || Salvage::guess_layout(&file, length))?;
        // The newest version number says that the file may be protected, and not how large its pages are.
        let mut small = [0; 512];
        if header.layout == Layout::Wide
            && read_at(&file, &mut small, header.nodes.offset).is_ok()
            && Page::parse(Layout::Unicode, &small, 0).is_some_and(|page| page.is_sound)
        {
            header.layout = Layout::Unicode;
        }
        let cache = (0..CACHE_BYTES / header.layout.page_bytes()).map(|_| Mutex::default()).collect();
        Ok(Database { length, file, header, cache, salvage: OnceLock::new() })
    }

    /// `None` if the tree says that there is no such node.
    pub fn node(&self, id: u32) -> Result<Option<Node>, Failure> {
        match self.leaf(Tree::Nodes, id.into()) {
            Ok(leaf) => Ok(leaf.nodes().iter().find(|node| node.id == id).copied()),
            Err(failure) => {
                let lost = || Failure::new(failure.cause, format!("node {id:#x} is lost: {failure}"));
                self.salvage().node(id).map(Some).ok_or_else(lost)
            }
        }
    }

    /// `last_leaf` is the caller's own, and saves most descents: an item's blocks tend to be neighbours.
    pub fn block(&self, id: u64, last_leaf: &mut Option<Arc<Page>>) -> Result<Block, Failure> {
        if let Some(block) = last_leaf.as_ref().and_then(|leaf| leaf.block(id)) {
            return Ok(block);
        }
        let listed = self.leaf(Tree::Blocks, id).and_then(|leaf| {
            let block = leaf.block(id).ok_or_else(|| corrupt(format!("block {id:#x} is missing")))?;
            if !leaf.is_sound {
                return Ok(self.salvage().block(id).unwrap_or(block));
            }
            *last_leaf = Some(leaf);
            Ok(block)
        });
        listed.or_else(|failure| self.salvage().block(id).ok_or(failure))
    }

    /// Visits every node, and returns what is wrong with the tree.
    pub fn sweep(&self, visit: &mut dyn FnMut(&Node)) -> Vec<Failure> {
        let (mut faults, mut seen) = (Vec::new(), HashSet::new());
        let mut pending = vec![self.header.nodes];
        while let Some(place) = pending.pop() {
            let page = match self.page(Tree::Nodes, place) {
                Ok(page) if seen.insert(place.offset) => page,
                other => {
                    let repeated = || corrupt(format!("the page at byte {} is linked twice", place.offset));
                    faults.push(other.err().unwrap_or_else(repeated));
                    continue;
                }
            };
            if !page.is_sound {
                faults.push(corrupt(format!("the page at byte {} fails its checksum", place.offset)));
            }
            page.nodes().iter().for_each(&mut *visit);
            if let Entries::Branches(branches) = &page.entries {
                pending.extend(branches.iter().rev().map(|(_, child)| *child));
            }
        }
        if !faults.is_empty() {
            // Where the tree can be read, it is right: old pages also hold what was deleted since.
            self.salvage().nodes().filter(|node| self.leaf(Tree::Nodes, node.id.into()).is_err()).for_each(visit);
        }
        faults
    }

    fn salvage(&self) -> &Salvage {
        self.salvage.get_or_init(|| Salvage::scan(&self.file, self.length, self.header.layout))
    }

    /// The leaf in which this key belongs.
    fn leaf(&self, tree: Tree, key: u64) -> Result<Arc<Page>, Failure> {
        let mut page = self.page(tree, if tree == Tree::Nodes { self.header.nodes } else { self.header.blocks })?;
        while let Entries::Branches(branches) = &page.entries {
            let misplaced = || corrupt(format!("the page at byte {} leads nowhere", page.place.offset));
            let at = branches.partition_point(|(first, _)| *first <= key).saturating_sub(1);
            let child = self.page(tree, branches.get(at).ok_or_else(misplaced)?.1)?;
            if child.level >= page.level {
                return Err(misplaced());
            }
            page = child;
        }
        Ok(page)
    }

    fn page(&self, tree: Tree, place: PageRef) -> Result<Arc<Page>, Failure> {
        let layout = self.header.layout;
        let is_wanted = |page: &Page| page.place == place && page.tree == tree;
        let slot = &self.cache[(place.offset / layout.page_bytes() as u64 % self.cache.len() as u64) as usize];
        let slot = || slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(page) = slot().as_ref().filter(|page| is_wanted(page)) {
            return Ok(page.clone());
        }
        let mut bytes = vec![0; layout.page_bytes()];
        read_at(&self.file, &mut bytes, place.offset)?;
        let page = Page::parse(layout, &bytes, place.offset).filter(is_wanted);
        let page = Arc::new(page.ok_or_else(|| corrupt(format!("the page at byte {} is damaged", place.offset)))?);
        *slot() = Some(page.clone());
        Ok(page)
    }
}

pub fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> Result<(), Failure> {
    file.read_exact_at(bytes, offset).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::InvalidInput => {
            corrupt(format!("the file ends before byte {}", offset.saturating_add(bytes.len() as u64)))
        }
        _ => error.into(),
    })
}
