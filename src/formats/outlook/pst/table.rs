//! Tables: a folder's contents and subfolders, a message's recipients and attachments (MS-PST 2.3.4).

use super::corrupt;
use super::heap::Heap;
use super::layout::node;
use super::pages::Node;
use super::reader::Reader;
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::outlook::mapi::{Key, NameMap, Properties, Type, keys};
use crate::model::Failure;

const TABLE_CONTEXT: u8 = 0x7C;

struct Column {
    id: u16,
    kind: Type,
    offset: usize,
    width: usize,
    /// Which bit at the row's end says that the row has a value here.
    bit: usize,
}

pub struct Table<'r> {
    heap: Heap<'r>,
    columns: Vec<Column>,
    bits_at: usize,
    row_bytes: usize,
    rows: u32,
}

impl<'r> Table<'r> {
    pub fn open(reader: &'r Reader<'r>, node: Node) -> Result<Table<'r>, Failure> {
        let heap = Heap::open(reader, node)?;
        let info = heap.root(TABLE_CONTEXT)?;
        let column = |bytes: &[u8]| {
            let (kind, id, offset) = (Type(u16_at(bytes, 0)?), u16_at(bytes, 2)?, u16_at(bytes, 4)?.into());
            Some(Column { id, kind, offset, width: bytes[6].into(), bit: bytes[7].into() })
        };
        let parse = || {
            let columns =
                info.get(22..)?.get(..8 * usize::from(info[1]))?.chunks(8).map(column).collect::<Option<_>>()?;
            Some((columns, u16_at(info, 6)?.into(), u16_at(info, 8)?.into(), u32_at(info, 14)?))
        };
        let (columns, bits_at, row_bytes, rows) = parse()
            .filter(|&(_, _, row_bytes, _)| row_bytes >= 4)
            .ok_or_else(|| corrupt("its description of the columns is damaged"))?;
        Ok(Table { heap, columns, bits_at, row_bytes, rows })
    }

    /// Visits the rows in their order, a block at a time. A block that is lost costs only its own rows.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[u8]) -> Result<(), Failure>) -> Result<(), Failure> {
        let reader = self.heap.reader;
        if self.rows & node::TYPE_BITS == 0 {
            return self.heap.allocation(self.rows)?.chunks_exact(self.row_bytes).try_for_each(visit);
        }
        for id in reader.data_blocks(self.heap.subnode(self.rows)?.data)?.0 {
            let block = reader.tolerate("part of a table", reader.block(id))?.unwrap_or_default();
            block.chunks_exact(self.row_bytes).try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// The node that a row stands for.
    pub fn id_of(row: &[u8]) -> u32 {
        u32_at(row, 0).unwrap_or(0)
    }

    pub fn integer(&self, row: &[u8], key: &Key) -> Option<u32> {
        u32_at(self.cell(row, self.columns.iter().find(|column| Key::Id(column.id) == *key)?)?, 0)
    }

    /// A row's values, without the table's own bookkeeping.
    pub fn properties(&self, row: &[u8], names: &NameMap) -> Result<Properties<'static>, Failure> {
        let mut list = Vec::new();
        for column in &self.columns {
            let key = names.key(column.id);
            if let Some(cell) = self.cell(row, column).filter(|_| key != keys::ROW_ID && key != keys::ROW_VERSION) {
                // Columns can overlap, so a short row may stand for many values.
                self.heap.reader.spend(cell.len().max(4))?;
                list.extend(self.heap.property(key, column.kind, cell)?);
            }
        }
        Ok(list.into())
    }

    fn cell<'b>(&self, row: &'b [u8], column: &Column) -> Option<&'b [u8]> {
        let is_set = row.get(self.bits_at + column.bit / 8)? & 0x80 >> (column.bit % 8) != 0;
        row.get(column.offset..column.offset + column.width).filter(|_| is_set)
    }
}
