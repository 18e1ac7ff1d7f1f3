//! PST and OST files (MS-PST), read in place by any number of threads.
//!
//! From the bottom up: `database` finds nodes and blocks, `reader` reads them, `heap` and `table` give properties,
//! and `census` and `message` give folders and items.

mod census;
mod cipher;
mod database;
mod header;
mod heap;
pub mod layout;
mod message;
mod pages;
mod reader;
mod roles;
mod salvage;
mod table;

use std::fs::File;
use std::os::unix::fs::{FileExt, MetadataExt};

use encoding_rs::Encoding;
use strum::VariantArray;

pub use self::census::{Census, Folder};
pub use self::cipher::Cipher;
use self::database::Database;
use self::heap::Heap;
pub use self::layout::Layout;
use self::layout::node;
use self::message::MessageReader;
pub use self::pages::Tree;
use self::reader::Reader;
use super::item::declared_encoding;
use super::mapi::{Message, NameMap, Properties, keys};
pub use crate::formats::binary::checksum;
use crate::model::{Cause, Digest, Failure};

pub struct Store {
    database: Database,
    pub census: Census,
    /// Changes whenever the file does.
    pub stamp: u64,
}

impl Store {
    /// Succeeds if the file shows its layout. What damage it has is in the census.
    pub fn open(file: File) -> Result<Store, Failure> {
        let stamp = stamp(&file)?;
        let mut database = Database::open(file)?;
        if !database.header.is_sound {
            database.header.cipher = guess_cipher(&mut database);
        }
        Ok(Store { census: Census::take(&database), database, stamp })
    }

    pub fn is_ost(&self) -> bool {
        self.database.header.is_ost
    }

    /// Fails if the file is no longer what it was when it was opened: what was read may mix two states of it.
    pub fn check_unchanged(&self) -> Result<(), Failure> {
        if stamp(&self.database.file)? == self.stamp {
            return Ok(());
        }
        Err(Failure::new(Cause::Changed, "the store changed while it was read"))
    }

    /// A message, unless it is larger than `limit`. Its `problems` say what damage has cost it.
    pub fn message(&self, id: u32, limit: u64) -> Result<Message<'static>, Failure> {
        if !node::is_a(id, node::MESSAGE) {
            return Err(corrupt(format!("node {id:#x} is no message")));
        }
        let reader = &Reader::new(&self.database, limit);
        let mut message = MessageReader { reader, names: &self.census.names }.message(reader.node(id)?, 0)?;
        message.problems = reader.take_problems();
        Ok(message)
    }

    /// A message's own properties alone.
    pub fn properties(&self, id: u32) -> Result<Properties<'static>, Failure> {
        Heap::properties_of(&Reader::new(&self.database, u64::MAX), id, &self.census.names)
    }

    /// The id by which Outlook knows a message in this store.
    pub fn entry_id(&self, id: u32) -> Vec<u8> {
        let provider = self.census.store.bytes(&keys::RECORD_KEY).filter(|key| key.len() == 16);
        [&[0; 4], provider.unwrap_or(&[0; 16]), &id.to_le_bytes()].concat()
    }

    /// Folders declare no code page. This is the one that most of a few messages declare.
    pub fn usual_encoding(&self) -> Option<&'static Encoding> {
        let rows = self.census.folders.values().flat_map(|folder| folder.rows.iter().take(3)).take(30);
        let declared: Vec<_> = rows.filter_map(|row| declared_encoding(&self.properties(row.id).ok()?)).collect();
        declared.iter().copied().max_by_key(|one| declared.iter().filter(|other| *other == one).count())
    }
}

/// The cipher under which the most of a few folders and messages can be read.
fn guess_cipher(database: &mut Database) -> Cipher {
    let mut nodes = Vec::new();
    database.sweep(&mut |found| {
        nodes.extend((node::is_a(found.id, node::FOLDER) || node::is_a(found.id, node::MESSAGE)).then_some(found.id));
    });
    let readable = |cipher: &Cipher| {
        database.header.cipher = *cipher;
        let reader = &Reader::new(database, u64::MAX);
        let sample = nodes.iter().step_by(nodes.len() / 32 + 1);
        sample.filter(|&&id| Heap::properties_of(reader, id, &NameMap::default()).is_ok()).count()
    };
    Cipher::VARIANTS.iter().copied().max_by_key(readable).unwrap_or(Cipher::Permutative)
}

/// A file's time can lag on a network drive; its header does not.
fn stamp(file: &File) -> Result<u64, Failure> {
    let (metadata, mut header) = (file.metadata()?, [0; header::HEADER_BYTES]);
    let length = file.read_at(&mut header, 0)?;
    let numbers = [metadata.len() as i64, metadata.mtime(), metadata.mtime_nsec()].map(i64::to_le_bytes);
    Ok(Digest::of(&[numbers.as_flattened(), &header[..length]].concat()).prefix())
}

fn corrupt(message: impl Into<String>) -> Failure {
    Failure::new(Cause::Corrupt, message)
}

pub fn too_large(limit: u64) -> Failure {
    Failure::new(Cause::TooLarge, format!("it is larger than the limit of {limit} bytes"))
}
