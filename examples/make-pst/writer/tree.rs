//! A B-tree of nodes or of blocks. Each leaf is written as soon as it is full.

use std::io;

use mailkeep::formats::outlook::pst::{Layout, Tree};

use super::file::File;

/// A page, and its first key.
#[derive(Clone, Copy)]
pub struct Link {
    key: u64,
    pub id: u64,
    pub offset: u64,
}

pub struct TreeWriter {
    tree: Tree,
    pending: Vec<(u64, Vec<u8>)>,
    leaves: Vec<Link>,
}

impl TreeWriter {
    pub fn new(tree: Tree) -> TreeWriter {
        TreeWriter { tree, pending: Vec::new(), leaves: Vec::new() }
    }

    /// Keys must rise, unless [`TreeWriter::end_leaf`] comes between.
    pub fn add(&mut self, file: &mut File, key: u64, entry: Vec<u8>) -> io::Result<()> {
        self.pending.push((key, entry));
        if self.pending.len() == self.shape(file.format.layout, 0).1 { self.end_leaf(file) } else { Ok(()) }
    }

    pub fn end_leaf(&mut self, file: &mut File) -> io::Result<()> {
        if !self.pending.is_empty() {
            let leaf = self.page(file, 0, &self.pending)?;
            self.leaves.push(leaf);
            self.pending.clear();
        }
        Ok(())
    }

    /// Returns the root.
    pub fn finish(&mut self, file: &mut File) -> io::Result<Link> {
        self.end_leaf(file)?;
        let (mut links, mut level) = (self.leaves.clone(), 0);
        links.sort_by_key(|link| link.key);
        while links.len() > 1 {
            level += 1;
            let entries: Vec<_> =
                links.iter().map(|link| (link.key, file.words([link.key, link.id, link.offset]))).collect();
            let groups = entries.chunks(self.shape(file.format.layout, level).1);
            links = groups.map(|group| self.page(file, level, group)).collect::<io::Result<_>>()?;
        }
        Ok(links[0])
    }

    /// The size of an entry, and how many fit in a page.
    fn shape(&self, layout: Layout, level: u8) -> (usize, usize) {
        let stride = layout.width() * if level == 0 && self.tree == Tree::Nodes { 4 } else { 3 };
        (stride, layout.page_room() / stride)
    }

    fn page(&self, file: &mut File, level: u8, entries: &[(u64, Vec<u8>)]) -> io::Result<Link> {
        let layout = file.format.layout;
        let (stride, most) = self.shape(layout, level);
        let mut body = vec![0; layout.page_room()];
        for (slot, (_, entry)) in body.chunks_mut(stride).zip(entries) {
            slot[..entry.len()].copy_from_slice(entry);
        }
        for count in [entries.len(), most] {
            body.extend(&count.to_le_bytes()[..if layout == Layout::Wide { 2 } else { 1 }]);
        }
        body.extend([stride as u8, level]);
        let (id, offset) = file.page(self.tree, body)?;
        Ok(Link { key: entries[0].0, id, offset })
    }
}
