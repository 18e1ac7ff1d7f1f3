//! What a PDF holds beside its pages: comments, links, form values, bookmarks and attached files.

use pdf_oxide::object::{Object, ObjectRef};
use rustc_hash::FxHashSet;

use super::file::{self, File, Found, Tree, text_string};
use super::interpreter::Interpreter;
use crate::formats::document::output::Output;
use crate::formats::document::xml::{self, Node};
use crate::formats::html;

pub struct Extras<'a> {
    file: &'a File,
    /// Annotations, fields and files can each be reached in several ways.
    seen: FxHashSet<ObjectRef>,
}

impl<'a> Extras<'a> {
    pub fn new(file: &'a File) -> Extras<'a> {
        Extras { file, seen: FxHashSet::default() }
    }

    fn is_new(&mut self, found: Found) -> bool {
        found.id.is_none_or(|id| self.seen.insert(id))
    }

    pub fn read_annotations(&mut self, page: &Object, interpreter: &mut Interpreter, out: &mut Output) {
        let file = self.file;
        for found in Tree::new(file, &[]).starting_at(page, "Annots") {
            let (annotation, start) = (found.object, out.text.len());
            let kind = file.name(annotation, "Subtype").unwrap_or_default();
            if kind == "Popup" || !self.is_new(found) {
                continue;
            }
            let content = if file::has(annotation, "Contents") { "Contents" } else { "RC" };
            self.write_value(annotation, if kind == "Widget" { "V" } else { content }, out);
            // Stamps, watermarks and signatures have their text only in the form that shows them.
            if (out.text.len() == start || kind == "Stamp")
                && file.inherited(annotation, "V").is_none_or(|value| value.as_dict().is_some())
                && let Some(forms) = file.get(annotation, "AP")
                && let Some(Found { id: Some(id), object: Object::Stream { .. } }) = file.find(forms, "N")
            {
                interpreter.read_appearance(id, out);
            }
            if kind != "Widget" {
                self.write_value(annotation, "T", out);
            }
            if let Some(action) = file.get(annotation, "A") {
                self.write_value(action, "URI", out);
            }
            if let Some(description) = file.get(annotation, "FS") {
                self.embed(description, out);
            }
        }
    }

    pub fn read_catalog(&mut self, catalog: &Object, out: &mut Output) {
        let file = self.file;
        if let Some(form) = file.get(catalog, "AcroForm") {
            for field in Tree::new(file, &["Kids"]).starting_at(form, "Fields") {
                if self.is_new(field) {
                    self.write_value(field.object, "V", out);
                }
            }
            self.read_xml_form(form, out);
        }
        for bookmark in Tree::new(file, &["First", "Next"]).starting_at(catalog, "Outlines") {
            self.write_value(bookmark.object, "Title", out);
        }
        let names = file.get(catalog, "Names").into_iter();
        let nodes = names.flat_map(|names| Tree::new(file, &["Kids"]).starting_at(names, "EmbeddedFiles"));
        let listed = nodes.flat_map(|node| file.list(node.object, "Names")).chain(file.list(catalog, "AF"));
        listed.filter_map(|link| file.resolve(link)).for_each(|description| self.embed(description.object, out));
    }

    fn write_value(&self, dictionary: &Object, key: &str, out: &mut Output) {
        for value in self.file.list(dictionary, key).iter().filter_map(|value| self.file.resolve(value)) {
            let text = match value.object {
                _ if out.is_spent() => return,
                Object::String(bytes) => text_string(bytes),
                Object::Stream { .. } => text_string(&self.file.stream(value, out).0),
                _ => continue,
            };
            out.spend(text.len());
            out.line(&if key == "RC" { html::to_text(&text) } else { text });
        }
    }

    /// An XFA form's pages often only ask for a better viewer. Its captions and values are in XML.
    fn read_xml_form(&self, form: &Object, out: &mut Output) {
        let packets =
            Tree::new(self.file, &[]).starting_at(form, "XFA").filter(|packet| packet.object.as_string().is_none());
        let markup: Vec<u8> = packets.flat_map(|packet| self.file.stream(packet, out).0).collect();
        let (mut data_depth, mut text_depth) = (0usize, 0usize);
        let is_whole = xml::walk(&markup[..], out, |node, out| match node {
            Node::Open("data", _) => data_depth += 1,
            Node::Close("data") => data_depth = data_depth.saturating_sub(1),
            // Named texts are the designer's settings.
            Node::Open("text" | "exData", tag) if tag.get("name").is_none() => text_depth += 1,
            Node::Close("text" | "exData") => {
                text_depth = text_depth.saturating_sub(1);
                out.end_line();
            }
            Node::Text(text) if data_depth + text_depth > 0 => out.text.push_str(text),
            Node::Close(name) if !matches!(name, "span" | "b" | "i" | "a") => out.end_line(),
            _ => {}
        });
        if !is_whole {
            out.corrupt("its form is damaged");
        }
    }

    fn embed(&mut self, description: &Object, out: &mut Output) {
        let file = self.file;
        let Some(streams) = file.get(description, "EF") else { return };
        let name = ["UF", "F"].iter().find_map(|key| file.text(description, key)).unwrap_or_default();
        match ["UF", "F"].iter().find_map(|key| file.find(streams, key)) {
            Some(stream) if self.is_new(stream) => {
                self.write_value(description, "Desc", out);
                let (bytes, is_whole) = file.stream(stream, out);
                out.embed(&name, &bytes, is_whole);
            }
            Some(_) => {}
            None => out.corrupt(format!("its attachment {name} is missing")),
        }
    }
}
