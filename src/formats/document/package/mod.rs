//! Documents that are ZIP files of XML: Office Open XML and OpenDocument.

mod office_xml;
mod open_document;
mod properties;
mod runs;
mod workbook;

use std::io::{Cursor, Read};

use flate2::bufread::DeflateDecoder;
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::local_headers::{self, Entry};
use super::ole;
use super::output::Output;
use super::xml::{self, Node};
pub use office_xml::read as read_office_xml;
pub use open_document::read as read_open_document;
pub use properties::parse_time;

enum Members<'a> {
    Listed(ZipArchive<Cursor<&'a [u8]>>),
    /// What could be found of a file without its directory.
    Found(Vec<Entry<'a>>),
}

/// Hands out each member once, so that no chain of references can loop or multiply the work.
struct Package<'a> {
    members: Members<'a>,
    names: Vec<String>,
    /// The members that have not been read, by lower-case name.
    unread: FxHashMap<String, usize>,
}

impl<'a> Package<'a> {
    fn open(bytes: &'a [u8], out: &mut Output) -> Package<'a> {
        let name = |raw: &[u8]| String::from_utf8_lossy(raw).replace('\\', "/");
        // In a file that was cut short, the last directory may be that of an embedded file.
        let (names, members): (Vec<_>, _) =
            match ZipArchive::new(Cursor::new(bytes)).ok().filter(|zip| zip.offset() == 0) {
                Some(archive) => (archive.file_names_raw().map(name).collect(), Members::Listed(archive)),
                None => {
                    out.corrupt("its ZIP directory is missing or damaged");
                    let entries: Vec<_> = local_headers::entries(bytes).collect();
                    (entries.iter().map(|entry| name(entry.name)).collect(), Members::Found(entries))
                }
            };
        let files = names.iter().enumerate().filter(|(_, name)| !name.ends_with('/'));
        Package { unread: files.map(|(index, name)| (name.to_ascii_lowercase(), index)).collect(), members, names }
    }

    fn is_unread(&self, name: &str) -> bool {
        self.unread.contains_key(&name.to_ascii_lowercase())
    }

    /// Runs `read`, which says whether all went well, on a member that exists and has not been read.
    fn take(&mut self, name: &str, out: &mut Output, read: impl FnOnce(&mut dyn Read, &mut Output) -> bool) {
        let Some(index) = self.unread.remove(&name.to_ascii_lowercase()).filter(|_| !out.is_spent()) else { return };
        let is_whole = match &mut self.members {
            Members::Listed(archive) => archive.by_index(index).is_ok_and(|mut member| read(&mut member, out)),
            Members::Found(entries) => match entries[index] {
                Entry { method: 0, mut data, .. } => read(&mut data, out),
                Entry { data, .. } => read(&mut DeflateDecoder::new(data), out),
            },
        };
        if !is_whole {
            out.corrupt(format!("its part {name} is damaged"));
        }
    }

    fn walk(&mut self, name: &str, out: &mut Output, visit: impl FnMut(Node, &mut Output)) {
        self.take(name, out, |member, out| xml::walk(member, out, visit));
        out.end_line();
    }

    fn embed(&mut self, name: &str, out: &mut Output) {
        self.take(name, out, |member, out| {
            let (bytes, is_whole) = out.unpack(member, 0);
            if !bytes.is_empty() {
                ole::embed_object(file_name(name), &bytes, is_whole, out);
            }
            is_whole
        });
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether this lower-case name is that of a picture, a clip or a font that the document shows in place.
fn is_decoration(path: &str) -> bool {
    const EXTENSIONS: &str = "png jpg jpeg jfif jpe gif bmp dib tif tiff emf wmf emz wmz svg svm pict pct eps wdp webp \
                              tmp wav mp3 m4a wma mp4 m4v mov wmv avi mpg glb odttf fntdata ttf otf";
    EXTENSIONS.split(' ').any(|known| known == extension(path))
}
