//! Rich text as a database stores it: a stream of composite-data records.

use rustc_hash::FxHashMap;

use super::{Font, Page, Paragraph, bitmap};
use crate::formats::binary::{array_at, u16_at, u32_at};
use crate::formats::notes::value::text;

// A signature's high byte says how its length is written: `FF` in a word, `00` in a long word, and else in that byte,
// for which `01` stands here.
const PARAGRAPH: u16 = 0x0181;
const STYLE_DEFINITION: u16 = 0xFF82;
const STYLE_REFERENCE: u16 = 0x0183;
const TEXTS: [u16; 2] = [0xFF85, 0xFFE4];
const COLOR: u16 = 0x01D2;
const TABLE_STARTS: [u16; 2] = [0x01A3, 0x01CF];
const CELLS: [u16; 2] = [0x01A4, 0x01D0];
const TABLE_ENDS: [u16; 2] = [0x01A5, 0x01D1];
const CELL_COLOR: u16 = 0x01D3;
const HOTSPOT_STARTS: [u16; 3] = [0xFFA9, 0xFFAD, 0xFF7E];
const HOTSPOT_ENDS: [u16; 3] = [0x01AA, 0x01AE, 0x017F];
const SECTION_TITLE: u16 = 0xFFAC;
const RULE: u16 = 0xFFC9;
const IMAGE: u16 = 0x007D;
const IMAGE_SEGMENT: u16 = 0x007C;

const FILE_HOTSPOT: u16 = 4;
const LINK_HOTSPOT: u16 = 11;
const STYLES: [(u8, &str); 6] = [(0x01, "b"), (0x02, "i"), (0x04, "u"), (0x08, "s"), (0x10, "sup"), (0x20, "sub")];
/// From 1 on; 0 is black. Any higher colour is in a record of its own, after the text.
const COLORS: [&str; 15] = [
    "white", "red", "lime", "blue", "fuchsia", "yellow", "aqua", "maroon", "green", "navy", "purple", "olive", "teal",
    "gray", "silver",
];

/// Each record's signature and what follows its length.
#[derive(Clone)]
pub struct Records<'a>(pub &'a [u8]);

impl<'a> Iterator for Records<'a> {
    type Item = (u16, &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let (width, header, length) = match *self.0.get(1)? {
            0xFF => (0xFF, 4, u16_at(self.0, 2)?.into()),
            0x00 => (0x00, 6, u32_at(self.0, 2)? as usize),
            length => (0x01, 2, length.into()),
        };
        let record = (u16::from_le_bytes([self.0[0], width]), self.0.get(header..length)?);
        self.0 = self.0.get(length.next_multiple_of(2)..).unwrap_or_default();
        Some(record)
    }
}

impl Page {
    /// Takes the values of all items of one name.
    pub fn add_records(&mut self, items: &[&[u8]]) {
        // A picture can run on into the next item.
        let mut joined = Vec::new();
        for item in items {
            joined.extend_from_slice(item);
            joined.resize(joined.len().next_multiple_of(2), 0);
        }
        let mut records = Records(&joined);
        let (mut styles, mut hotspots, mut rows) = (FxHashMap::default(), Vec::new(), Vec::new());
        // The first paragraph record of a text, of a cell or after a table ends no paragraph.
        let mut is_at_start = true;
        while let Some((signature, data)) = records.next() {
            let is_icon = hotspots.last() == Some(&FILE_HOTSPOT);
            match signature {
                PARAGRAPH if std::mem::take(&mut is_at_start) && self.open_paragraph.is_none() => {}
                PARAGRAPH => self.end_paragraph(),
                STYLE_DEFINITION => styles.extend(u16_at(data, 0).zip(paragraph(data))),
                STYLE_REFERENCE => {
                    self.paragraph = u16_at(data, 0).and_then(|id| styles.get(&id).copied()).unwrap_or_default()
                }
                _ if TEXTS.contains(&signature) => {
                    let exact = records
                        .clone()
                        .next()
                        .filter(|(next, _)| *next == COLOR)
                        .and_then(|(_, data)| array_at(data, 2));
                    self.run(&text(data.get(4..).unwrap_or_default()), || {
                        font(array_at(data, 0).unwrap_or_default(), exact)
                    });
                }
                _ if TABLE_STARTS.contains(&signature) => {
                    rows.push(None);
                    self.start_table();
                }
                _ if CELLS.contains(&signature) => {
                    let row = data.first().copied();
                    let starts_row = rows.last_mut().is_some_and(|last| std::mem::replace(last, row) != row);
                    self.start_cell(starts_row, array_at(data, 12).unwrap_or_default());
                    is_at_start = true;
                }
                _ if TABLE_ENDS.contains(&signature) => {
                    rows.pop();
                    self.end_table();
                    is_at_start = true;
                }
                CELL_COLOR if let Some(color) = array_at(data, 2) => self.set_cell_color(color),
                _ if HOTSPOT_STARTS.contains(&signature) => hotspots.push(self.start_hotspot(data)),
                _ if HOTSPOT_ENDS.contains(&signature) && hotspots.pop() == Some(LINK_HOTSPOT) => self.link = None,
                SECTION_TITLE if let Some(title) = section_title(data) => self.run(&title, Font::default),
                RULE => self.rule(),
                IMAGE if !is_icon => self.picture(|_| Some(image(records.clone()))),
                bitmap::HEADER if !is_icon => self.picture(|room| bitmap::to_bmp(data, records.clone(), room)),
                _ => {}
            }
        }
        self.is_damaged |= records.0.iter().any(|&byte| byte != 0);
    }

    /// Returns its type.
    fn start_hotspot(&mut self, data: &[u8]) -> u16 {
        let kind = u16_at(data, 0).unwrap_or(0);
        let length = u16_at(data, 6).map_or(0, usize::from);
        let mut names =
            data.get(8..8 + length).unwrap_or_default().split(|&byte| byte == 0).filter(|name| !name.is_empty());
        match kind {
            // The item's name, and then the file's own.
            FILE_HOTSPOT => self.attachment(&text(names.take(2).last().unwrap_or_default())),
            LINK_HOTSPOT => self.set_link(&text(names.next().unwrap_or_default())),
            _ => {}
        }
        kind
    }
}

fn paragraph(data: &[u8]) -> Option<Paragraph> {
    const BULLET: u16 = 0x0400;
    const NUMBERED: u16 = 0x1000;
    const PAGE_MARGIN_TWIPS: u16 = 1440;
    let flags = u16_at(data, 58).unwrap_or(0);
    Some(Paragraph {
        align: ["right", "justify", "center"].get(usize::from(u16_at(data, 2)?).wrapping_sub(1)).copied(),
        list: [(BULLET, "ul"), (NUMBERED, "ol")].into_iter().find(|(bit, _)| flags & bit != 0).map(|(_, list)| list),
        indent_points: u16_at(data, 10)?.saturating_sub(PAGE_MARGIN_TWIPS) / 20,
    })
}

fn font([face, attributes, color, points]: [u8; 4], exact_color: Option<[u8; 3]>) -> Font {
    let named = || COLORS.get(usize::from(color).wrapping_sub(1)).map(|name| (*name).to_owned());
    Font {
        styles: STYLES.iter().filter(|(bit, _)| attributes & bit != 0).map(|(_, tag)| *tag).collect(),
        family: [(0, "serif"), (4, "monospace")].into_iter().find(|(own, _)| *own == face).map(|(_, family)| family),
        color: exact_color.map(|color| format!("#{}", hex::encode(color))).or_else(named),
        points: Some(points).filter(|points| ![0, 10].contains(points)),
    }
}

fn section_title(data: &[u8]) -> Option<String> {
    const IS_FORMULA: u32 = 0x2000;
    const HAS_COLOR: u32 = 0x0400_0000;
    let flags = u32_at(data, 0).filter(|flags| flags & IS_FORMULA == 0)?;
    Some(text(data.get(if flags & HAS_COLOR != 0 { 10 } else { 8 }..)?).trim_end().to_owned() + "\n")
}

/// The image file in the segments that follow its header.
fn image(records: Records) -> Vec<u8> {
    let own = records.take_while(|(signature, _)| *signature != IMAGE && signature >> 8 == 0);
    let segments = own.filter(|(signature, _)| *signature == IMAGE_SEGMENT);
    segments.filter_map(|(_, data)| data.get(4..4 + usize::from(u16_at(data, 0)?))).flatten().copied().collect()
}
