//! A database's note as DXL. A value that DXL's own elements would not give back is written as its bytes.
//!
//! Nothing that differs between replicas is written, so equal revisions of a document are equal bytes.

use crate::formats::binary::u16_at;
use crate::formats::charset::lmbcs;
use crate::formats::notes::file::{Data, File};
use crate::formats::notes::note::{Item, Note};
use crate::formats::notes::time::TimeDate;
use crate::formats::notes::value::{Value, list_entries, types};
use crate::model::Wrapping;

const ITEM_FLAGS: [(u16, &str); 7] = [
    (0x0001, "sign"),
    (0x0002, "seal"),
    (0x0020, "authors"),
    (0x0040, "names"),
    (0x0100, "placeholder"),
    (0x0200, "protected"),
    (0x0400, "readers"),
];
const SUMMARY: u16 = 0x0004;
const FILE_FLAGS: [(u16, &str); 2] = [(0x0001, "sign"), (0x0002, "storedindoc")];
const HOSTS: [&str; 8] = ["msdos", "ole", "mac", "unknown", "hpfs", "olelib", "bytearrayext", "bytearraypage"];

pub fn write(note: &Note) -> Vec<u8> {
    let mut out = Xml(Vec::with_capacity(4096));
    out.put("<?xml version='1.0' encoding='utf-8'?>\n<document xmlns='http://www.lotus.com/dxl'");
    note.text("Form").inspect(|form| out.attribute("form", form));
    note.parent.inspect(|parent| out.attribute("parent", &parent.to_string()));
    out.put(">\n<noteinfo");
    note.unid.inspect(|unid| out.attribute("unid", &unid.to_string()));
    out.attribute("sequence", &note.revision.sequence.to_string());
    out.put(">");
    out.time_in("created", note.created);
    out.time_in("revised", note.revision.edited);
    out.put("</noteinfo>\n");
    note.items.iter().for_each(|item| out.item(item));
    out.put("</document>\n");
    out.0
}

struct Xml(Vec<u8>);

impl Xml {
    fn put(&mut self, markup: &str) {
        self.0.extend_from_slice(markup.as_bytes());
    }

    fn put_all(&mut self, pieces: &[&str]) {
        pieces.iter().for_each(|piece| self.put(piece));
    }

    fn escaped(&mut self, mut text: &str) {
        while let Some(at) = text.bytes().position(|byte| byte < b' ' || b"<>&'".contains(&byte)) {
            self.put(&text[..at]);
            self.put(match text.as_bytes()[at] {
                b'<' => "&lt;",
                b'>' => "&gt;",
                b'&' => "&amp;",
                b'\'' => "&apos;",
                b'\t' => "&#9;",
                b'\n' => "&#10;",
                b'\r' => "&#13;",
                _ => "\u{FFFD}",
            });
            text = &text[at + 1..];
        }
        self.put(text);
    }

    fn attribute(&mut self, name: &str, value: &str) {
        self.put_all(&[" ", name, "='"]);
        self.escaped(value);
        self.put("'");
    }

    fn base64(&mut self, bytes: &[u8]) {
        self.put("\n");
        Wrapping::Base64 { width: 76, crlf: false }.append(bytes, &mut self.0);
        self.put("\n");
    }

    fn time_in(&mut self, name: &str, time: Option<TimeDate>) {
        if let Some(time) = time {
            self.put_all(&["<", name, "><datetime>", &time.to_dxl(), "</datetime></", name, ">"]);
        }
    }

    fn item(&mut self, item: &Item) {
        self.put("<item");
        self.attribute("name", &item.name);
        self.attribute("summary", if item.flags & SUMMARY != 0 { "true" } else { "false" });
        ITEM_FLAGS.iter().filter(|(bit, _)| item.flags & bit != 0).for_each(|(_, name)| self.attribute(name, "true"));
        self.put(">");
        match &item.value {
            Value::Stored(kind, bytes) if let Some((name, entries)) = as_text(*kind, bytes) => {
                self.entries(name, &entries, [types::TEXTS, types::NUMBERS, types::TIMES].contains(kind));
            }
            Value::Stored(kind, bytes) => {
                self.put(&format!("<rawitemdata type='{kind:x}'>"));
                self.base64(bytes);
                self.put("</rawitemdata>");
            }
            Value::File(file) => self.file(file),
            // These come only from DXL, which is kept as it is.
            Value::Markup(_) | Value::Attribute(_) => {}
        }
        self.put("</item>\n");
    }

    fn entries(&mut self, name: &str, entries: &[String], is_list: bool) {
        if is_list {
            self.put_all(&["<", name, "list>"]);
        }
        for entry in entries {
            self.put_all(&["<", name, ">"]);
            for (number, line) in entry.split('\0').enumerate() {
                self.put(if number > 0 { "<break/>" } else { "" });
                self.escaped(line);
            }
            self.put_all(&["</", name, ">"]);
        }
        if is_list {
            self.put_all(&["</", name, "list>"]);
        }
    }

    fn file(&mut self, file: &File) {
        let flags: Vec<_> = FILE_FLAGS.iter().filter(|(bit, _)| file.flags & bit != 0).map(|(_, name)| *name).collect();
        self.put("<object><file");
        self.attribute("name", &file.name);
        self.attribute("hosttype", HOSTS.get(usize::from(file.host >> 8)).unwrap_or(&"unknown"));
        self.attribute("compression", &file.compression.to_string());
        self.attribute("flags", &flags.join(" "));
        file.size.inspect(|size| self.attribute("size", &size.to_string()));
        self.put(">");
        self.time_in("created", file.created);
        self.time_in("modified", file.modified);
        if let Data::Bytes(bytes) = &file.data {
            self.put("<filedata>");
            self.base64(bytes);
            self.put("</filedata>");
        }
        self.put("</file></object>");
    }
}

/// The name of the element for each entry, and their texts; `None` if they would not say all that the bytes do.
fn as_text(kind: u16, bytes: &[u8]) -> Option<(&'static str, Vec<String>)> {
    let text = |bytes: &[u8]| {
        let text = lmbcs::decode(bytes);
        let has_control = text.bytes().any(|byte| matches!(byte, 1..=8 | 0x0B | 0x0C | 0x0E..=0x1F));
        (!has_control && (text.is_ascii() || !text.contains(['\u{FFFD}', '\u{FFFE}', '\u{FFFF}']))).then_some(text)
    };
    let number =
        |entry: &[u8; 8]| Some(f64::from_le_bytes(*entry)).filter(|own| own.is_finite()).map(|own| own.to_string());
    let time = |entry: &[u8; 8]| TimeDate::at(entry, 0).map(TimeDate::to_dxl);
    // A list may end in ranges, and then its first count is not that of all its entries.
    let singles = || match bytes.get(4..)?.as_chunks::<8>() {
        (entries, []) if entries.len() == usize::from(u16_at(bytes, 0)?) => Some(entries.iter()),
        _ => None,
    };
    Some(match kind {
        types::TEXT => ("text", vec![text(bytes)?]),
        types::TEXTS => {
            let is_whole = 2 + list_entries(bytes).map(|entry| 2 + entry.len()).sum::<usize>() == bytes.len();
            ("text", is_whole.then(|| list_entries(bytes).map(text).collect::<Option<_>>())??)
        }
        types::NUMBER => ("number", vec![number(bytes.try_into().ok()?)?]),
        types::NUMBERS => ("number", singles()?.map(number).collect::<Option<_>>()?),
        types::TIME => ("datetime", vec![time(bytes.try_into().ok()?)?]),
        types::TIMES => ("datetime", singles()?.map(time).collect::<Option<_>>()?),
        _ => return None,
    })
}
