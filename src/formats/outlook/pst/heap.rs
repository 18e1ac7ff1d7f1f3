//! A node as a heap of allocations, and the properties that it holds (MS-PST 2.3.1 to 2.3.3).

use std::cell::OnceCell;

use super::corrupt;
use super::layout::node;
use super::pages::Node;
use super::reader::Reader;
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::outlook::mapi::{Key, NameMap, Properties, Type, Value};
use crate::model::{Cause, Failure, ProblemCode};

const HEAP_SIGNATURE: u8 = 0xEC;
const TREE_SIGNATURE: u8 = 0xB5;
const PROPERTY_CONTEXT: u8 = 0xBC;

/// Its blocks are read when they are first needed: a folder's table is large, and a listing needs little of it.
pub struct Heap<'r> {
    pub reader: &'r Reader<'r>,
    blocks: Vec<(u64, OnceCell<Vec<u8>>)>,
    /// Ordered by id. If they cannot be read, what lies in the heap itself still can.
    pub subnodes: Vec<Node>,
}

impl<'r> Heap<'r> {
    pub fn open(reader: &'r Reader<'r>, node: Node) -> Result<Heap<'r>, Failure> {
        let blocks = reader.data_blocks(node.data)?.0.into_iter().map(|id| (id, OnceCell::new())).collect();
        let subnodes = reader.tolerate("a list of subnodes", reader.subnodes(node.subnodes))?.unwrap_or_default();
        Ok(Heap { reader, blocks, subnodes })
    }

    pub fn properties_of(reader: &'r Reader<'r>, id: u32, names: &NameMap) -> Result<Properties<'static>, Failure> {
        Heap::open(reader, reader.node(id)?)?.properties(names)
    }

    /// The allocation from which the heap's client finds the others.
    pub fn root(&self, client: u8) -> Result<&[u8], Failure> {
        match self.block(0)? {
            first @ [_, _, HEAP_SIGNATURE, own, ..] if *own == client => self.allocation(u32_at(first, 4).unwrap_or(0)),
            _ => Err(corrupt("its heap has the wrong signature")),
        }
    }

    fn block(&self, index: usize) -> Result<&[u8], Failure> {
        let (id, cell) = self.blocks.get(index).ok_or_else(|| corrupt(format!("its heap has no block {index}")))?;
        if let Some(bytes) = cell.get() {
            return Ok(bytes);
        }
        let bytes = self.reader.block(*id)?;
        Ok(cell.get_or_init(|| bytes))
    }

    pub fn allocation(&self, id: u32) -> Result<&[u8], Failure> {
        if id == 0 {
            return Ok(&[]);
        }
        let shift = self.reader.layout().heap_block_shift();
        let (block, index) = (self.block((id >> shift) as usize)?, (id as usize & ((1 << shift) - 1)) >> 5);
        let find = || {
            let map = block.get(u16_at(block, 0)?.into()..)?;
            (1..=u16_at(map, 0)?.into()).contains(&index).then_some(())?;
            block.get(u16_at(map, 2 + 2 * index)?.into()..u16_at(map, 4 + 2 * index)?.into())
        };
        find().ok_or_else(|| corrupt(format!("its heap has no allocation {id:#x}")))
    }

    pub fn subnode(&self, id: u32) -> Result<Node, Failure> {
        let at = self.subnodes.binary_search_by_key(&id, |node| node.id);
        at.map(|at| self.subnodes[at]).map_err(|_| corrupt(format!("subnode {id:#x} is missing")))
    }

    /// What lies in an allocation or, if it is large, in a subnode.
    fn content(&self, id: u32) -> Result<Vec<u8>, Failure> {
        if id & node::TYPE_BITS != 0 {
            return self.reader.data(self.subnode(id)?.data);
        }
        let bytes = self.allocation(id)?;
        self.reader.spend(bytes.len())?;
        Ok(bytes.to_vec())
    }

    pub fn properties(&self, names: &NameMap) -> Result<Properties<'static>, Failure> {
        let root = self.root(PROPERTY_CONTEXT)?;
        let (&[TREE_SIGNATURE, 2, 6, levels, ..], Some(top)) = (root, u32_at(root, 4)) else {
            return Err(corrupt("its list of properties has the wrong signature"));
        };
        let mut list = Vec::new();
        let mut pending = vec![(top, levels)];
        while let Some((id, level)) = pending.pop() {
            let records = self.allocation(id)?;
            self.reader.spend(records.len())?;
            if level > 0 {
                pending.extend(records.chunks(6).filter_map(|record| Some((u32_at(record, 2)?, level - 1))));
                continue;
            }
            list.reserve(records.len() / 8);
            for &[id_low, id_high, kind_low, kind_high, ref cell @ ..] in records.as_chunks::<8>().0 {
                let key = names.key(u16::from_le_bytes([id_low, id_high]));
                list.extend(self.property(key, Type(u16::from_le_bytes([kind_low, kind_high])), cell)?);
            }
        }
        Ok(list.into())
    }

    /// `cell` is the value if that fits, and otherwise says where it is. Damage costs only this property.
    pub fn property(&self, key: Key, kind: Type, cell: &[u8]) -> Result<Option<(Key, Value<'static>)>, Failure> {
        if key == Key::Id(0) {
            return Ok(None);
        }
        if kind.width().is_some_and(|width| width <= cell.len()) {
            return Ok(Some((key, Value::fixed(kind, cell))));
        }
        let content = self.content(u32_at(cell, 0).unwrap_or(0));
        if !kind.is_known() {
            // Its cell may be the value itself.
            let bytes =
                content.or_else(|failure| (failure.cause == Cause::Corrupt).then(|| cell.to_vec()).ok_or(failure))?;
            let value = self.odd(&key, &format!("has the unknown type {:#06X}", kind.0), bytes);
            return Ok(Some((key, value)));
        }
        let Some(bytes) = self.reader.tolerate(&key, content)? else { return Ok(None) };
        let value = if kind.width().is_some() {
            Value::fixed(kind, &bytes)
        } else if !kind.is_list() {
            Value::bytes(kind, bytes)
        } else if let Some(values) = split_list(&bytes) {
            Value::list(kind, values)
        } else {
            self.odd(&key, "is a list whose offsets make no sense", bytes)
        };
        Ok(Some((key, value)))
    }

    fn odd(&self, key: &Key, fault: &str, bytes: Vec<u8>) -> Value<'static> {
        self.reader.note(ProblemCode::Malformed, format!("{key} {fault}, and is kept as binary"));
        bytes.into()
    }
}

/// A count, that many offsets, and the values.
fn split_list(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    if bytes.is_empty() {
        return Some(Vec::new());
    }
    let count = u32_at(bytes, 0)? as usize;
    let starts =
        bytes[4..].get(..count.checked_mul(4)?)?.as_chunks().0.iter().map(|&at| u32::from_le_bytes(at) as usize);
    if starts.clone().next().unwrap_or(bytes.len()) != 4 + 4 * count {
        return None;
    }
    let ends = starts.clone().skip(1).chain([bytes.len()]);
    starts.zip(ends).map(|(start, end)| bytes.get(start..end).map(<[u8]>::to_vec)).collect()
}
