//! The text of any Office Open XML part but a sheet. Word, PowerPoint and drawings all keep it in runs.

use std::borrow::Cow;

use crate::formats::document::ole::hyperlink_target;
use crate::formats::document::output::Output;
use crate::formats::document::xml::{Node, Tag};

#[derive(Default)]
pub struct Runs {
    /// Whether this is a layout or master, whose placeholders only hold prompts like "Click to add a title".
    is_template: bool,
    is_prompt: bool,
    is_in_text: bool,
    /// How deep inside content that repeats other content for older programs.
    fallback_depth: usize,
    /// How deep inside deleted text, field codes or ruby, which must not run into the words around them.
    aside_depth: usize,
    /// Such text, held back until its paragraph ends.
    aside: String,
    instruction: Option<String>,
    is_in_instruction: bool,
}

impl Runs {
    pub fn new(is_template: bool) -> Runs {
        Runs { is_template, ..Runs::default() }
    }

    pub fn visit(&mut self, node: Node, out: &mut Output) {
        match node {
            Node::Open("Fallback", _) => self.fallback_depth += 1,
            Node::Close("Fallback") => self.fallback_depth = self.fallback_depth.saturating_sub(1),
            _ if self.fallback_depth > 0 => {}
            Node::Text(text) if self.is_in_instruction => self.instruction.get_or_insert_default().push_str(text),
            Node::Text(text) if self.is_in_text => self.write(&unescape_controls(text), out),
            Node::Text(_) => {}
            Node::Open(name, tag) => self.open(name, tag, out),
            Node::Close(name) => self.close(name, out),
        }
    }

    fn open(&mut self, name: &str, tag: &Tag, out: &mut Output) {
        match name {
            "t" | "delText" | "v" | "text" | "Text" | "author" => self.is_in_text = true,
            // Excel's comments have runs inside their `text`.
            "r" => self.is_in_text = false,
            "p" => out.end_line(),
            "tab" | "ptab" if tag.get("pos").is_none() => self.write("\t", out),
            "br" | "cr" => self.write("\n", out),
            "noBreakHyphen" => self.write("-", out),
            "del" | "moveFrom" | "rt" | "rPh" => self.aside_depth += 1,
            "instrText" => self.is_in_instruction = true,
            "fldChar" => self.end_instruction(),
            "fldSimple" => {
                self.instruction = tag.get("instr").map(String::from);
                self.end_instruction();
            }
            "ph" => self.is_prompt = self.is_template && !matches!(tag.get("type").as_deref(), Some("ftr" | "hdr")),
            "docPr" | "cNvPr" => self.note(tag.get("descr")),
            "textpath" => self.note(tag.get("string")),
            "comment" => self.note(tag.get("author")),
            "cmAuthor" => self.note(tag.get("name")),
            "person" => self.note(tag.get("displayName")),
            // A pivot table keeps a copy of its data, even when the sheet that it came from is gone.
            "s" => self.note(tag.get("v")),
            _ => {}
        }
    }

    fn close(&mut self, name: &str, out: &mut Output) {
        match name {
            "t" | "delText" => self.is_in_text = false,
            "p" | "v" | "text" | "Text" | "author" | "cacheField" => self.end_paragraph(out),
            "del" | "moveFrom" | "rt" | "rPh" => {
                self.write(" ", out);
                self.aside_depth = self.aside_depth.saturating_sub(1);
            }
            "instrText" => self.is_in_instruction = false,
            "sp" | "pic" | "graphicFrame" => self.is_prompt = false,
            _ => {}
        }
    }

    pub fn end_paragraph(&mut self, out: &mut Output) {
        self.is_in_text = false;
        out.line(&self.aside);
        self.aside.clear();
    }

    fn write(&mut self, text: &str, out: &mut Output) {
        if !self.is_prompt {
            if self.aside_depth > 0 { &mut self.aside } else { &mut out.text }.push_str(text);
        }
    }

    fn note(&mut self, text: Option<impl AsRef<str>>) {
        if let Some(text) = text {
            self.aside.extend([text.as_ref(), "\n"]);
        }
    }

    fn end_instruction(&mut self) {
        let instruction = self.instruction.take();
        self.note(instruction.as_deref().and_then(hyperlink_target));
    }
}

/// Excel writes control characters as `_x000D_`.
pub fn unescape_controls(text: &str) -> Cow<'_, str> {
    if memchr::memchr(b'_', text.as_bytes()).is_none() {
        return text.into();
    }
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        plain.push_str(before);
        rest = match code.and_then(char::from_u32) {
            Some(letter) => {
                plain.push(if letter.is_control() { ' ' } else { letter });
                &after[5..]
            }
            None => {
                plain.push_str("_x");
                after
            }
        };
    }
    (plain + rest).into()
}
