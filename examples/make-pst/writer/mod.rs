//! Writes a PST or OST file as a stream: one message is in memory at a time, and one folder's rows.

mod file;
mod heap;
mod tree;

use std::collections::BTreeMap;
use std::io;

use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, NameMap, Object, Properties, Type, Value, keys};
use mailkeep::formats::outlook::pst::layout::node;
use mailkeep::formats::outlook::pst::{Cipher, Layout, Tree};
use mailkeep::model::{Digest, WellKnown};

use self::file::{File, Node, Output};
use self::heap::Heap;
pub use self::heap::Row;
use self::tree::TreeWriter;

/// The folder below which people see their mail.
pub const TOP: u32 = 0x8022;
const FIRST_MESSAGE: u32 = 0x20_0024;
const NEXT_INDEX: u32 = 0x20;
const ASSOCIATED_TABLE: u32 = 0x0F;

#[derive(Debug, Clone, Copy)]
pub struct Format {
    pub layout: Layout,
    pub cipher: Cipher,
    pub is_ost: bool,
}

struct Folder {
    parent: u32,
    properties: Properties<'static>,
    contents: Option<Node>,
}

pub struct Writer<'o> {
    file: File<'o>,
    nodes: TreeWriter,
    names: NameMap,
    /// The store's own properties.
    pub store: Properties<'static>,
    folders: BTreeMap<u32, Folder>,
    inbox: u32,
    next_message: u32,
}

impl<'o> Writer<'o> {
    pub fn new(out: &'o mut dyn Output, name: &str, format: Format) -> Writer<'o> {
        let id = Digest::of(name.as_bytes()).0[..16].to_vec();
        let mut writer = Writer {
            file: File::new(out, format),
            nodes: TreeWriter::new(Tree::Nodes),
            names: NameMap::default(),
            store: Properties::default().with(keys::DISPLAY_NAME, name).with(keys::RECORD_KEY, id),
            folders: BTreeMap::new(),
            inbox: node::ROOT_FOLDER,
            next_message: FIRST_MESSAGE,
        };
        writer.insert_folder(node::ROOT_FOLDER, node::ROOT_FOLDER, "");
        writer.insert_folder(TOP, node::ROOT_FOLDER, "Top of Personal Folders");
        writer.mark(TOP, WellKnown::MsgFolderRoot);
        writer
    }

    pub fn add_folder(&mut self, parent: u32, name: &str) -> io::Result<u32> {
        let id = TOP + NEXT_INDEX * (self.folders.len() as u32 - 1);
        if id + NEXT_INDEX > FIRST_MESSAGE {
            return Err(io::Error::other("there are too many folders"));
        }
        self.insert_folder(id, parent, name);
        Ok(id)
    }

    fn insert_folder(&mut self, id: u32, parent: u32, name: &str) {
        let properties = Properties::default().with(keys::DISPLAY_NAME, name);
        self.folders.insert(id, Folder { parent, properties, contents: None });
    }

    fn folder(&mut self, id: u32) -> &mut Folder {
        self.folders.get_mut(&id).expect("the folder was added")
    }

    pub fn properties_of(&mut self, folder: u32) -> &mut Properties<'static> {
        &mut self.folder(folder).properties
    }

    /// Makes a folder one of the well-known ones for mail.
    pub fn mark(&mut self, folder: u32, role: WellKnown) {
        let entry_id = [&[0; 4], self.store.bytes(&keys::RECORD_KEY).unwrap_or(&[]), &folder.to_le_bytes()].concat();
        match role {
            WellKnown::Inbox => self.inbox = folder,
            WellKnown::MsgFolderRoot => self.store.set(keys::IPM_SUBTREE_ENTRY_ID, entry_id),
            WellKnown::Outbox => self.store.set(Key::Id(0x35E2), entry_id),
            WellKnown::DeletedItems => self.store.set(Key::Id(0x35E3), entry_id),
            WellKnown::SentItems => self.store.set(Key::Id(0x35E4), entry_id),
            WellKnown::Drafts => self.properties_of(node::ROOT_FOLDER).set(Key::Id(0x36D7), entry_id),
            WellKnown::JunkEmail => {
                let slots = Value::list(Type::BINARY, vec![vec![], vec![], vec![], vec![], entry_id]);
                self.properties_of(node::ROOT_FOLDER).set(Key::Id(0x36D8), slots);
            }
            _ => {}
        }
    }

    /// Returns the row by which [`Writer::write_contents`] lists it.
    pub fn write_message(&mut self, folder: u32, message: &Message<'static>) -> io::Result<Row<'static>> {
        self.write_node(node::MESSAGE, folder, message)
    }

    /// Writes a message as a node of any type.
    pub fn write_node(&mut self, kind: u32, folder: u32, message: &Message<'static>) -> io::Result<Row<'static>> {
        let (id, start) = (self.new_id(kind), self.file.position);
        self.names.add_names_of(message);
        let node = self.message(id, message)?;
        self.add_node(node, folder)?;
        let columns = [keys::MESSAGE_CLASS, keys::SUBJECT, keys::DELIVERY_TIME, keys::MESSAGE_FLAGS];
        Ok((id, excerpt(&message.properties, columns).with(keys::MESSAGE_SIZE, (self.file.position - start) as i32)))
    }

    pub fn write_contents(&mut self, folder: u32, rows: &[Row]) -> io::Result<()> {
        let table = self.heap(Vec::new()).into_table(node::with_type(folder, node::CONTENTS_TABLE), rows)?;
        self.folder(folder).contents = Some(table);
        self.properties_of(folder).set(keys::CONTENT_COUNT, rows.len() as i32);
        Ok(())
    }

    /// An embedded message needs one of its own, too: libpff looks for it among the store's nodes first.
    fn new_id(&mut self, kind: u32) -> u32 {
        self.next_message += NEXT_INDEX;
        node::with_type(self.next_message - NEXT_INDEX, kind)
    }

    fn heap(&mut self, subnodes: Vec<Node>) -> Heap<'_, 'o> {
        Heap::new(&mut self.file, &self.names, subnodes)
    }

    fn add_node(&mut self, node: Node, parent: u32) -> io::Result<()> {
        let entry = self.file.words([node.id.into(), node.data, node.subnodes, parent.into()]);
        self.nodes.add(&mut self.file, node.id.into(), entry)
    }

    fn message(&mut self, id: u32, message: &Message) -> io::Result<Node> {
        let (mut subnodes, mut attachments) = (Vec::new(), Vec::new());
        for (attachment, index) in message.attachments.iter().zip(0x401..) {
            let id = index << 5 | node::ATTACHMENT;
            subnodes.push(self.attachment(id, attachment)?);
            let method = match attachment.object {
                Some(Object::Message(_)) => Attachment::EMBEDDED_MESSAGE,
                Some(Object::Storage(_)) => Attachment::STORAGE,
                None => Attachment::BY_VALUE,
            };
            let mut row = excerpt(&attachment.properties, [keys::ATTACH_METHOD, keys::ATTACH_FILENAME]);
            row.set_if_absent(keys::ATTACH_METHOD, method);
            attachments.push((id, row));
        }
        let recipients: Vec<Row> = (1..).zip(message.recipients.iter().cloned()).collect();
        for (table, rows) in [(node::RECIPIENT_TABLE, recipients), (node::ATTACHMENT_TABLE, attachments)] {
            if !rows.is_empty() {
                subnodes.push(self.heap(Vec::new()).into_table(table, &rows)?);
            }
        }
        self.heap(subnodes).into_properties(id, &message.properties)
    }

    fn attachment(&mut self, id: u32, attachment: &Attachment) -> io::Result<Node> {
        let start = self.file.position;
        let object = match &attachment.object {
            None => return self.heap(Vec::new()).into_properties(id, &attachment.properties),
            Some(Object::Message(message)) => {
                let id = self.new_id(node::MESSAGE);
                self.message(id, message)?
            }
            Some(Object::Storage(bytes)) => {
                Node { id: 0x3F, data: self.file.data(bytes.chunks(self.file.block_room()))?, subnodes: 0 }
            }
        };
        let mut properties = attachment.properties.clone();
        // The reference goes with the method. Stores exist that have neither, and the method only in the table.
        if properties.get(&keys::ATTACH_METHOD).is_some() {
            let reference = [object.id, (self.file.position - start) as u32].map(u32::to_le_bytes).concat();
            properties.set(keys::ATTACH_DATA, Value::bytes(Type::OBJECT, reference));
        }
        self.heap(vec![object]).into_properties(id, &properties)
    }

    pub fn finish(mut self) -> io::Result<()> {
        // Outlook's map of names is never empty, and libpff refuses one that is.
        let usual = Properties::default().with(keys::KEYWORDS, "").with(keys::COMMON_START, 0);
        self.names.add_names_of(&Message { properties: usual, ..Message::default() });
        let mut nodes = self.folder_nodes()?;
        let streams = self.names.streams(251).into_iter().map(|(id, bytes)| (Key::Id(id), bytes.into()));
        let names = Properties::from(Vec::from_iter(streams)).with(Key::Id(1), 251);
        for (id, properties) in [(node::STORE, self.store.clone()), (node::NAME_MAP, names)] {
            nodes.push((self.heap(Vec::new()).into_properties(id, &properties)?, 0));
        }
        let receiving = Properties::default().with(keys::MESSAGE_CLASS, "IPM").with(Key::Id(0x6605), self.inbox as i32);
        nodes.push((self.heap(Vec::new()).into_table(node::RECEIVE_FOLDERS, &[(1, receiving)])?, 0));
        // These all come before the messages.
        nodes.sort_by_key(|(node, _)| node.id);
        self.nodes.end_leaf(&mut self.file)?;
        nodes.into_iter().try_for_each(|(node, parent)| self.add_node(node, parent))?;
        let root = self.nodes.finish(&mut self.file)?;
        self.file.finish(root, self.next_message >> 5)
    }

    /// Each folder's node and its three tables, with their parents.
    fn folder_nodes(&mut self) -> io::Result<Vec<(Node, u32)>> {
        const UNREAD_COUNT: Key = Key::Id(0x3603);
        const HAS_SUBFOLDERS: Key = Key::Id(0x360A);
        let (mut nodes, mut subfolders) = (Vec::new(), BTreeMap::<u32, Vec<Row>>::new());
        // Children have higher ids than their parents.
        while let Some((id, Folder { parent, mut properties, contents })) = self.folders.pop_last() {
            let children = subfolders.remove(&id).unwrap_or_default();
            properties.set(HAS_SUBFOLDERS, !children.is_empty());
            [keys::CONTENT_COUNT, UNREAD_COUNT].into_iter().for_each(|key| properties.set_if_absent(key, 0));
            nodes.push((self.heap(Vec::new()).into_properties(id, &properties)?, parent));
            let mut table = |kind, rows| self.heap(Vec::new()).into_table(node::with_type(id, kind), rows);
            let contents = contents.map_or_else(|| table(node::CONTENTS_TABLE, &[]), Ok)?;
            let tables = [contents, table(node::HIERARCHY_TABLE, &children)?, table(ASSOCIATED_TABLE, &[])?];
            nodes.extend(tables.map(|table| (table, 0)));
            subfolders.entry(parent).or_default().push((id, properties));
        }
        Ok(nodes)
    }
}

fn excerpt<'a>(properties: &Properties<'a>, keys: impl IntoIterator<Item = Key>) -> Properties<'a> {
    Vec::from_iter(keys.into_iter().filter_map(|key| Some((key.clone(), properties.get(&key)?.clone())))).into()
}
