//! The sheets of an XLSX file, a row to a line.

use rustc_hash::FxHashMap;

use super::runs::unescape_controls;
use super::{Package, file_name};
use crate::formats::document::cells::{SharedStrings, Styles, header_text};
use crate::formats::document::output::Output;
use crate::formats::document::xml::{Node, Tag};

#[derive(Default)]
pub struct Workbook {
    strings: SharedStrings,
    styles: Styles,
    /// Sheets' names, by their parts' names.
    titles: FxHashMap<String, String>,
}

#[derive(Clone, Copy)]
enum CellType {
    Number,
    Shared,
    Text,
}

impl Workbook {
    /// Reads what cells refer to. Any other document has neither table.
    pub fn read_tables(&mut self, package: &mut Package, out: &mut Output) {
        let is_strings = |name: &&String| {
            file_name(name).to_ascii_lowercase().starts_with("sharedstrings") && name.ends_with(".xml")
        };
        if let Some(name) = package.names.iter().find(is_strings).cloned() {
            self.read_strings(package, &name, out);
        }
        let (mut is_in_cell_styles, mut is_in_formats) = (false, false);
        package.walk("xl/styles.xml", out, |node, _| {
            let format = |tag: &Tag| tag.get("numFmtId").and_then(|id| id.parse().ok()).unwrap_or(0);
            match node {
                Node::Open(list @ ("cellXfs" | "numFmts" | "cellStyleXfs" | "dxfs"), _) => {
                    (is_in_cell_styles, is_in_formats) = (list == "cellXfs", list == "numFmts");
                }
                Node::Open("xf", tag) if is_in_cell_styles => self.styles.add_style(format(tag)),
                Node::Open("numFmt", tag) if is_in_formats => {
                    self.styles.add_format(format(tag), &tag.get("formatCode").unwrap_or_default());
                }
                _ => {}
            }
        });
    }

    fn read_strings(&mut self, package: &mut Package, name: &str, out: &mut Output) {
        let (mut is_in_text, mut is_phonetic) = (false, false);
        package.walk(name, out, |node, _| match node {
            Node::Open("si", _) => self.strings.start(),
            Node::Open("t", _) => is_in_text = !is_phonetic,
            Node::Close("t") => is_in_text = false,
            Node::Open("rPh", _) => is_phonetic = true,
            Node::Close("rPh") => is_phonetic = false,
            Node::Text(text) if is_in_text => self.strings.extend(&unescape_controls(text)),
            _ => {}
        });
    }

    pub fn set_calendar(&mut self, properties: &Tag) {
        self.styles.starts_in_1904 |= matches!(properties.get("date1904").as_deref(), Some("1" | "true"));
    }

    pub fn set_title(&mut self, part: &str, title: Option<String>) {
        self.titles.extend(title.map(|title| (part.to_owned(), title)));
    }

    pub fn read_sheet(&mut self, package: &mut Package, name: &str, out: &mut Output) {
        out.line(&self.titles.remove(name).unwrap_or_default());
        let (mut cell_type, mut style) = (CellType::Text, 0);
        let (mut value, mut is_in_value) = (String::new(), false);
        let is_margin = |name: &str| name.ends_with("Header") || name.ends_with("Footer") && name != "headerFooter";
        package.walk(name, out, |node, out| match node {
            Node::Open("c", tag) => {
                (cell_type, style) = (CellType::Number, 0);
                for (key, setting) in tag.attributes() {
                    match (key, &*setting) {
                        ("t", "s") => cell_type = CellType::Shared,
                        ("t", "n") => {}
                        ("t", _) => cell_type = CellType::Text,
                        ("s", index) => style = index.parse().unwrap_or(0),
                        _ => {}
                    }
                }
            }
            Node::Open("v" | "t", _) => is_in_value = true,
            Node::Close("v" | "t") => is_in_value = false,
            Node::Text(text) if is_in_value => value.push_str(text),
            Node::Close("c") => {
                self.write_cell(value.trim(), cell_type, style, out);
                value.clear();
            }
            Node::Close("row") => out.end_line(),
            Node::Open(name, _) => is_in_value = is_margin(name),
            Node::Close(name) if is_margin(name) => {
                out.line(&header_text(&std::mem::take(&mut value)));
                is_in_value = false;
            }
            _ => {}
        });
    }

    fn write_cell(&mut self, value: &str, cell_type: CellType, style: usize, out: &mut Output) {
        match cell_type {
            CellType::Shared if let Ok(index) = value.parse() => self.strings.write(index, out),
            CellType::Number if self.styles.is_shown_as_stored(value, style) => out.cell(value),
            CellType::Number if let Ok(number) = value.parse() => out.cell(&self.styles.show(number, style)),
            _ => out.cell(&unescape_controls(value)),
        }
    }

    /// Writes what no sheet that could be read has used.
    pub fn write_unused_strings(&self, out: &mut Output) {
        let mut titles: Vec<_> = self.titles.values().collect();
        titles.sort();
        titles.into_iter().for_each(|title| out.line(title));
        self.strings.write_unused(out);
    }
}
