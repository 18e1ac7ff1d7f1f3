//! Rich text as plain text and as HTML. `records` reads a database's form of it, and `markup` reads DXL's.

mod bitmap;
mod markup;
mod records;

use crate::formats::html::escape;
use crate::formats::{Body, Picture};
use crate::model::Digest;

/// Bitmaps are run-length coded, so a small body could otherwise fill any memory.
const MOST_PICTURE_BYTES: usize = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Font {
    /// Elements such as `b` and `sup`.
    styles: Vec<&'static str>,
    /// Each of these is safe in CSS.
    family: Option<&'static str>,
    color: Option<String>,
    points: Option<u8>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Paragraph {
    align: Option<&'static str>,
    /// `ul` or `ol`.
    list: Option<&'static str>,
    indent_points: u16,
}

/// Collects one rich text. It closes whatever it opens, however the input nests.
#[derive(Default)]
pub struct Page {
    text: String,
    /// `None` when only the text is wanted.
    html: Option<String>,
    pictures: Vec<Picture>,
    picture_bytes: usize,
    paragraph: Paragraph,
    /// The paragraph's element, once it has content.
    open_paragraph: Option<&'static str>,
    open_list: Option<&'static str>,
    link: Option<String>,
    /// For each open table, where the tag of its open cell ends.
    tables: Vec<Option<usize>>,
    /// Some of it could not be read.
    pub is_damaged: bool,
}

impl Page {
    pub fn new(with_html: bool) -> Page {
        Page { html: with_html.then(String::new), ..Page::default() }
    }

    pub fn finish(mut self) -> Body {
        while !self.tables.is_empty() {
            self.end_table();
        }
        self.end_block();
        let text = self.text.trim_end().trim_start_matches('\n').to_owned();
        let html = self.html.filter(|_| !text.is_empty() || !self.pictures.is_empty());
        let html = html.map(|html| format!("<div style=\"white-space:pre-wrap\">{html}</div>"));
        Body { html, text, pictures: self.pictures }
    }

    fn put(&mut self, markup: impl FnOnce() -> String) {
        if let Some(html) = &mut self.html {
            html.push_str(&markup());
        }
    }

    fn close(&mut self, element: Option<&str>) {
        element.inspect(|element| self.put(|| format!("</{element}>")));
    }

    /// Ends the paragraph, which leaves an empty line if it has nothing in it.
    fn end_paragraph(&mut self) {
        if self.open_paragraph.is_none() {
            self.inline(|| "<br>".to_owned());
        }
        let element = self.open_paragraph.take();
        self.close(element);
        self.text.push('\n');
    }

    fn end_block(&mut self) {
        let (paragraph, list) = (self.open_paragraph.take(), self.open_list.take());
        self.close(paragraph);
        self.close(list);
    }

    /// Adds to the paragraph, and opens that first if need be.
    fn inline(&mut self, markup: impl FnOnce() -> String) {
        if self.open_paragraph.is_none() {
            let Paragraph { align, list, indent_points } = self.paragraph;
            if self.open_list != list {
                self.end_block();
                self.open_list = list.inspect(|list| self.put(|| format!("<{list}>")));
            }
            let element = *self.open_paragraph.insert(if list.is_some() { "li" } else { "div" });
            let indent = Some(indent_points).filter(|&points| points > 0 && list.is_none() && self.tables.is_empty());
            self.put(|| {
                let rules = [
                    align.map(|side| format!("text-align:{side}")),
                    indent.map(|points| format!("margin-left:{points}pt")),
                ];
                format!("<{element}{}>", style(rules))
            });
        }
        let link = self.link.take();
        self.put(|| link.as_ref().map_or_else(String::new, |link| format!("<a href=\"{}\">", escape(link))));
        self.put(markup);
        self.close(link.as_ref().map(|_| "a"));
        self.link = link;
    }

    fn run(&mut self, text: &str, font: impl FnOnce() -> Font) {
        if text.is_empty() {
            return;
        }
        self.text.push_str(text);
        self.inline(|| {
            let Font { styles, family, color, points } = font();
            let rules = style([
                family.map(|family| format!("font-family:{family}")),
                color.map(|color| format!("color:{color}")),
                points.map(|points| format!("font-size:{points}pt")),
            ]);
            let content =
                styles.iter().fold(escape(text).replace('\n', "<br>"), |html, tag| format!("<{tag}>{html}</{tag}>"));
            if rules.is_empty() { content } else { format!("<span{rules}>{content}</span>") }
        });
    }

    /// Every run of a link repeats its address, so a long one is dropped.
    fn set_link(&mut self, address: &str) {
        self.link = (1..=2048).contains(&address.len()).then(|| address.to_owned());
    }

    /// Stands where Notes shows the attachment's icon.
    fn attachment(&mut self, name: &str) {
        self.inline(|| format!("[{}]", escape(name)));
    }

    fn rule(&mut self) {
        self.end_block();
        self.put(|| "<hr>".to_owned());
    }

    /// `bytes` is told how large the picture may be.
    fn picture(&mut self, bytes: impl FnOnce(usize) -> Option<Vec<u8>>) {
        let room = MOST_PICTURE_BYTES.saturating_sub(self.picture_bytes);
        let Some(bytes) = self.html.as_ref().and_then(|_| bytes(room)) else { return };
        let content_id = format!("{:016x}@notes", Digest::of(&bytes).prefix());
        self.inline(|| format!("<img src=\"cid:{content_id}\">"));
        self.picture_bytes += bytes.len();
        self.pictures.push(Picture { content_id, bytes });
    }

    fn start_table(&mut self) {
        self.end_block();
        self.start_line();
        self.tables.push(None);
        self.put(|| "<table border=\"1\" cellpadding=\"4\" style=\"border-collapse:collapse\">".to_owned());
    }

    /// `spans` are its rows and its columns.
    fn start_cell(&mut self, starts_row: bool, spans: [u8; 2]) {
        let Some(is_first) = self.tables.last().map(Option::is_none) else { return };
        self.end_block();
        if starts_row || is_first {
            self.start_line();
        } else {
            self.text.truncate(self.text.trim_end_matches('\n').len());
            self.text.push('\t');
        }
        let before = if is_first {
            "<tr>"
        } else if starts_row {
            "</td></tr><tr>"
        } else {
            "</td>"
        };
        let [rows, columns] = spans.map(|span| span.max(1));
        self.put(|| format!("{before}<td valign=\"top\" rowspan=\"{rows}\" colspan=\"{columns}\""));
        self.tables.pop();
        self.tables.push(Some(self.html.as_ref().map_or(0, String::len)));
        // Room for the colour, which a database gives only after the cell's content.
        self.put(|| format!("{:1$}>", "", cell_color([0; 3]).len()));
    }

    fn set_cell_color(&mut self, color: [u8; 3]) {
        if let (Some(html), Some(&Some(at))) = (&mut self.html, self.tables.last()) {
            let attribute = cell_color(color);
            html.replace_range(at..at + attribute.len(), &attribute);
        }
    }

    fn end_table(&mut self) {
        let Some(cell) = self.tables.pop() else { return };
        self.end_block();
        self.start_line();
        self.put(|| if cell.is_some() { "</td></tr></table>" } else { "</table>" }.to_owned());
    }

    fn start_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}

fn cell_color(color: [u8; 3]) -> String {
    format!(" bgcolor=\"#{}\"", hex::encode(color))
}

fn style(rules: impl IntoIterator<Item = Option<String>>) -> String {
    let rules: Vec<_> = rules.into_iter().flatten().collect();
    if rules.is_empty() { String::new() } else { format!(" style=\"{}\"", rules.join(";")) }
}
