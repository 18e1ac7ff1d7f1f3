//! A PDF's objects, with references followed and streams decrypted.

use std::borrow::Cow;
use std::cell::OnceCell;

use flate2::bufread::ZlibDecoder;
use memchr::memmem;
use pdf_oxide::PdfDocument;
use pdf_oxide::encryption::EncryptionHandler;
use pdf_oxide::object::{Object, ObjectRef};
use pdf_oxide::optional_content::decode_pdf_text_string;
use rustc_hash::FxHashSet;

use super::unlock::unlock;
use crate::formats::document::output::Output;

const DEEPEST: usize = 64;
/// The format's own limit.
const MOST_OBJECTS: usize = 1 << 23;

pub struct File {
    pub document: PdfDocument,
    decrypter: Option<EncryptionHandler>,
    /// The objects that were loaded, by number. The library copies one each time that it is asked, which
    /// would be quadratic for the dictionaries that all pages share.
    loaded: Vec<OnceCell<Box<Object>>>,
}

/// An object, and its number if it has one.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub id: Option<ObjectRef>,
    pub object: &'a Object,
}

pub fn entry<'a>(dictionary: &'a Object, key: &str) -> Option<&'a Object> {
    dictionary.as_dict()?.get(key).filter(|value| !value.is_null())
}

pub fn has(dictionary: &Object, key: &str) -> bool {
    entry(dictionary, key).is_some()
}

pub fn number(object: &Object) -> Option<f32> {
    object.as_real().map(|real| real as f32).or(object.as_integer().map(|integer| integer as f32))
}

impl File {
    /// A file that cannot be opened is marked.
    pub fn open(bytes: &[u8], out: &mut Output) -> Option<File> {
        let last_end = memmem::rfind(bytes, b"%%EOF");
        let is_cut_short = last_end.is_none_or(|at| memmem::find(&bytes[at..], b" obj").is_some());
        if is_cut_short {
            out.corrupt("it is cut short");
        }
        // The library gives nothing of a stream that never ends.
        let ending: &[u8] = if is_cut_short { b"\nendstream\nendobj\n" } else { b"" };
        let document = PdfDocument::from_bytes([bytes, ending].concat());
        let mut document =
            document.map_err(|error| out.corrupt(format!("its objects cannot be read: {error}"))).ok()?;
        let is_encrypted = has(document.trailer(), "Encrypt");
        let decrypter = if is_encrypted { Some(unlock(&mut document, bytes, out)?) } else { None };
        // A damaged file has objects that its table lacks.
        let highest = document.all_object_ids().into_iter().max().unwrap_or(0) as usize;
        let loaded = vec![OnceCell::new(); (highest + 1 + bytes.len() / 64).min(MOST_OBJECTS)];
        Some(File { document, decrypter, loaded })
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        let mut ids = self.document.all_object_ids();
        ids.sort_unstable();
        ids.into_iter().filter_map(|id| Some(self.load(ObjectRef::new(id, 0))?.object))
    }

    pub fn load(&self, id: ObjectRef) -> Option<Found<'_>> {
        let load = || Box::new(self.document.load_object(id).unwrap_or(Object::Null));
        let object = self.loaded.get(id.id as usize)?.get_or_init(load);
        (!object.is_null()).then_some(Found { id: Some(id), object })
    }

    pub fn resolve<'a>(&'a self, object: &'a Object) -> Option<Found<'a>> {
        match object {
            Object::Reference(id) => self.load(*id),
            Object::Null => None,
            _ => Some(Found { id: None, object }),
        }
    }

    pub fn find<'a>(&'a self, dictionary: &'a Object, key: &str) -> Option<Found<'a>> {
        self.resolve(entry(dictionary, key)?)
    }

    pub fn get<'a>(&'a self, dictionary: &'a Object, key: &str) -> Option<&'a Object> {
        Some(self.find(dictionary, key)?.object)
    }

    /// A value that a page or a field may take from the nodes above it.
    pub fn inherited<'a>(&'a self, node: &'a Object, key: &str) -> Option<&'a Object> {
        let line = std::iter::successors(Some(node), |node| self.get(node, "Parent"));
        line.take(DEEPEST).find_map(|node| self.get(node, key))
    }

    /// An array's members, not yet resolved. A lone value counts as an array of one.
    pub fn list<'a>(&'a self, dictionary: &'a Object, key: &str) -> &'a [Object] {
        match self.get(dictionary, key) {
            Some(Object::Array(members)) => members,
            _ => entry(dictionary, key).map(std::slice::from_ref).unwrap_or_default(),
        }
    }

    pub fn name<'a>(&'a self, dictionary: &'a Object, key: &str) -> Option<&'a str> {
        self.get(dictionary, key)?.as_name()
    }

    pub fn text(&self, dictionary: &Object, key: &str) -> Option<String> {
        self.get(dictionary, key)?.as_string().map(text_string)
    }

    /// A stream's content, or as much as can be read, and whether that is all of it.
    pub fn stream(&self, found: Found, out: &mut Output) -> (Vec<u8>, bool) {
        let Object::Stream { dict, data } = found.object else { return (Vec::new(), false) };
        let stored = match (&self.decrypter, found.id) {
            (Some(decrypter), Some(id)) if !data.is_empty() => {
                match decrypter.decrypt_stream(data, id.id, id.r#gen.into()) {
                    Ok(plain) => Cow::Owned(plain),
                    Err(_) => return (Vec::new(), false),
                }
            }
            _ => Cow::Borrowed(&data[..]),
        };
        if stored.trim_ascii().is_empty() || out.is_spent() {
            return (Vec::new(), true);
        }
        // The library hides damage to deflated data, so it only gets what does not inflate plainly.
        let filters = self.list(found.object, "Filter");
        let is_deflated = matches!(filters, [Object::Name(filter)] if filter == "FlateDecode");
        if is_deflated && !has(found.object, "DecodeParms") {
            let (bytes, is_whole) = out.unpack(ZlibDecoder::new(&*stored), 4 * stored.len());
            if is_whole || !bytes.is_empty() {
                return (bytes, is_whole);
            }
        }
        let mut dict = dict.clone();
        dict.insert(
            "Filter".into(),
            Object::Array(filters.iter().filter(|filter| filter.as_name() != Some("Crypt")).cloned().collect()),
        );
        match (Object::Stream { dict, data: stored.into_owned().into() }).decode_stream_data() {
            Ok(bytes) => {
                let is_allowed = out.spend(bytes.len());
                (bytes, is_allowed)
            }
            Err(_) => (Vec::new(), false),
        }
    }
}

pub fn text_string(bytes: &[u8]) -> String {
    decode_pdf_text_string(bytes).trim_matches(['\0', '\u{FEFF}']).replace("\r\n", "\n").replace('\r', "\n")
}

/// The nodes of a tree in document order, each once, however the file links them.
pub struct Tree<'a> {
    file: &'a File,
    links: &'a [&'a str],
    pending: Vec<&'a Object>,
    seen: FxHashSet<ObjectRef>,
    is_broken: bool,
}

impl<'a> Tree<'a> {
    /// `links` are the keys under which a node has further nodes.
    pub fn new(file: &'a File, links: &'a [&'a str]) -> Tree<'a> {
        Tree { file, links, pending: Vec::new(), seen: FxHashSet::default(), is_broken: false }
    }

    pub fn starting_at(mut self, dictionary: &'a Object, key: &str) -> Tree<'a> {
        self.pending.extend(entry(dictionary, key));
        self
    }

    /// Whether a node was missing, or was reached twice.
    pub fn is_broken(&self) -> bool {
        self.is_broken
    }
}

impl<'a> Iterator for Tree<'a> {
    type Item = Found<'a>;

    fn next(&mut self) -> Option<Found<'a>> {
        loop {
            let link = self.pending.pop()?;
            let is_new = link.as_reference().is_none_or(|id| self.seen.insert(id));
            match is_new.then(|| self.file.resolve(link)).flatten() {
                Some(Found { object: Object::Array(members), .. }) => self.pending.extend(members.iter().rev()),
                Some(node) => {
                    self.pending.extend(self.links.iter().rev().filter_map(|key| entry(node.object, key)));
                    return Some(node);
                }
                None => self.is_broken = true,
            }
        }
    }
}
