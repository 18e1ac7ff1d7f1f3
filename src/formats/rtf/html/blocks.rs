//! Paragraphs, gathered into lists and tables.

use super::style::Paragraph;
use super::table::{RowFormat, Table};

/// Room for a bullet, in twips.
const LEAST_LIST_INDENT: i32 = 360;

/// A run of blocks: the body, or a cell.
#[derive(Default)]
struct Flow {
    html: String,
    /// The list element that is open at its end.
    list: Option<&'static str>,
}

impl Flow {
    fn set_list(&mut self, list: Option<&'static str>) {
        if self.list != list {
            self.html.extend(self.list.map(|tag| format!("</{tag}>")));
            self.html.extend(list.map(|tag| format!("<{tag} style=\"margin:0;padding:0\">")));
            self.list = list;
        }
    }

    fn take(&mut self) -> String {
        self.set_list(None);
        std::mem::take(&mut self.html)
    }
}

#[derive(Default)]
pub struct Blocks {
    body: Flow,
    /// The open tables, outermost first, each with the cell being read.
    tables: Vec<(Table, Flow)>,
    pub row_format: RowFormat,
}

impl Blocks {
    /// Adds a paragraph. `marker` is its bullet or number as HTML, if it has one.
    pub fn paragraph(&mut self, mut format: Paragraph, marker: &str, content: &str) {
        let number = marker.trim_end_matches(['.', ')']).parse::<u32>().ok();
        // Word's second bullet is the letter o.
        let is_bullet = marker.chars().count() == 1 && number.is_none();
        let list = is_bullet.then_some("ul").or(number.map(|_| "ol"));
        let flow = self.flow_at(format.table_depth);
        flow.set_list(list);
        let content = if content.is_empty() { "<br>" } else { content };
        flow.html += &if list.is_some() {
            (format.left, format.first_line) = (format.left.max(LEAST_LIST_INDENT), 0);
            let value = number.map(|number| format!(" value=\"{number}\"")).unwrap_or_default();
            format!("<li{value} style=\"{}\">{content}</li>", format.css())
        } else {
            let gap = if marker.is_empty() { "" } else { " " };
            format!("<p style=\"{}\">{marker}{gap}{content}</p>", format.css())
        };
    }

    pub fn end_cell(&mut self, depth: usize) {
        let html = self.flow_at(depth).take();
        if let Some((table, _)) = self.tables.last_mut() {
            table.end_cell(html);
        }
    }

    pub fn end_row(&mut self, depth: usize) {
        self.flow_at(depth);
        if let Some((table, _)) = self.tables.last_mut() {
            table.end_row(&self.row_format);
        }
    }

    pub fn into_html(mut self) -> String {
        self.flow_at(0).take()
    }

    /// Opens or closes tables until `depth` are open.
    fn flow_at(&mut self, depth: usize) -> &mut Flow {
        while self.tables.len() > depth
            && let Some((table, mut unfinished)) = self.tables.pop()
        {
            let html = table.into_html(&self.row_format) + &unfinished.take();
            let outer = self.innermost();
            outer.set_list(None);
            outer.html += &html;
        }
        self.tables.resize_with(depth, Default::default);
        self.innermost()
    }

    fn innermost(&mut self) -> &mut Flow {
        self.tables.last_mut().map_or(&mut self.body, |(_, cell)| cell)
    }
}
