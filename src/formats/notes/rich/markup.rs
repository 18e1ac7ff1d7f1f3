//! Rich text as DXL writes it: a `richtext` element.

use rustc_hash::FxHashMap;

use super::records::Records;
use super::{Font, Page, Paragraph, bitmap};
use crate::formats::notes::dxl::{Element, Node, binary};

const STYLES: [(&str, &str); 6] = [
    ("bold", "b"),
    ("italic", "i"),
    ("underline", "u"),
    ("strikethrough", "s"),
    ("superscript", "sup"),
    ("subscript", "sub"),
];
/// Elements whose text is for people. In any other it is indentation, code or base64.
const PROSE: [&str; 12] = [
    "par",
    "run",
    "urllink",
    "doclink",
    "viewlink",
    "databaselink",
    "namedelementlink",
    "actionhotspot",
    "popup",
    "sectiontitle",
    "caption",
    "span",
];

struct Walk<'p> {
    page: &'p mut Page,
    styles: FxHashMap<String, Paragraph>,
}

impl Page {
    pub fn add_markup(&mut self, richtext: &Element) {
        Walk { page: self, styles: FxHashMap::default() }.children(richtext, &Font::default());
    }
}

impl Walk<'_> {
    fn children(&mut self, parent: &Element, outer: &Font) {
        let own = parent.child("font").map(font);
        let font = own.as_ref().unwrap_or(outer);
        for node in &parent.children {
            match node {
                Node::Element(element) => self.element(element, font),
                // Exporters wrap lines anywhere. A line break that is meant is a `break`.
                Node::Text(text) if PROSE.contains(&parent.name()) => {
                    self.page.run(&text.replace(['\r', '\n'], ""), || font.clone())
                }
                Node::Text(_) => {}
            }
        }
    }

    fn element(&mut self, element: &Element, font: &Font) {
        let attribute = |name| element.attribute(name).unwrap_or_default();
        match element.name() {
            "pardef" => drop(self.styles.insert(attribute("id").into(), paragraph(element))),
            "par" | "sectiontitle" => {
                self.page.paragraph = self.styles.get(&*attribute("def")).copied().unwrap_or(self.page.paragraph);
                self.children(element, font);
                self.page.end_paragraph();
            }
            "break" => self.page.run("\n", Font::default),
            "horizrule" => self.page.rule(),
            "table" => self.table(element),
            "urllink" => {
                self.page.set_link(&attribute("href"));
                self.children(element, font);
                self.page.link = None;
            }
            "attachmentref" => {
                self.page.attachment(&element.attribute("displayname").unwrap_or_else(|| attribute("name")))
            }
            "gif" | "jpeg" | "png" => self.page.picture(|_| Some(binary(element))),
            "notesbitmap" => self.page.picture(|room| {
                let bytes = binary(element);
                let mut records = Records(&bytes);
                let (_, header) = records.find(|(signature, _)| *signature == bitmap::HEADER)?;
                bitmap::to_bmp(header, records, room)
            }),
            _ => self.children(element, font),
        }
    }

    fn table(&mut self, table: &Element) {
        self.page.start_table();
        for row in table.elements() {
            for (column, cell) in row.elements().filter(|cell| cell.name() == "tablecell").enumerate() {
                let span = |name| cell.attribute(name).and_then(|span| span.parse().ok()).unwrap_or(1);
                self.page.start_cell(column == 0, [span("rowspan"), span("columnspan")]);
                let color = cell
                    .attribute("bgcolor")
                    .and_then(|color| hex::decode(color.strip_prefix('#')?).ok()?.try_into().ok());
                color.inspect(|color| self.page.set_cell_color(*color));
                self.children(cell, &Font::default());
            }
        }
        self.page.end_table();
    }
}

fn paragraph(definition: &Element) -> Paragraph {
    let attribute = |name| definition.attribute(name).unwrap_or_default();
    let inches = attribute("leftmargin").strip_suffix("in").and_then(|inches| inches.parse::<f32>().ok());
    Paragraph {
        align: [("right", "right"), ("full", "justify"), ("center", "center")]
            .into_iter()
            .find_map(|(name, side)| (name == attribute("align")).then_some(side)),
        list: match &*attribute("list") {
            "" | "none" => None,
            "number" | "alphaupper" | "alphalower" | "romanupper" | "romanlower" => Some("ol"),
            _ => Some("ul"),
        },
        // The first inch is the page's margin.
        indent_points: inches.map_or(0, |inches| ((inches - 1.0) * 72.0) as u16),
    }
}

fn font(element: &Element) -> Font {
    let attribute = |name| element.attribute(name).unwrap_or_default();
    let is_color = |color: &str| {
        (1..24).contains(&color.len()) && color.bytes().all(|byte| byte == b'#' || byte.is_ascii_alphanumeric())
    };
    let style = attribute("style");
    Font {
        styles: STYLES.iter().filter(|(name, _)| style.contains(name)).map(|(_, tag)| *tag).collect(),
        family: ["serif", "monospace"].into_iter().find(|family| *family == attribute("name")),
        color: Some(attribute("color").into_owned()).filter(|color| is_color(color)),
        points: attribute("size").trim_end_matches("pt").parse().ok(),
    }
}
