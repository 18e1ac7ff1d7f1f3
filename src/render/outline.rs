//! What one quick pass over a body's tags shows, before a parser builds its tree.

use std::collections::HashMap;

use crate::formats::html::Tag;

/// Parsers take quadratic time over nesting, and no real mail comes near this.
const DEEPEST: usize = 1000;
/// Elements that have no end tag, or need none.
const FLAT: &[&str] = &[
    "area", "base", "br", "col", "dd", "dt", "hr", "img", "input", "li", "link", "meta", "option", "p", "td", "th",
    "tr", "wbr",
];

#[derive(Default)]
pub struct Outline<'a> {
    pub style_sheets: Vec<&'a str>,
    pub body_tag: Option<Tag<'a>>,
    /// Tables inside tables lay out a page, and hold no data.
    pub has_layout_tables: bool,
}

impl<'a> Outline<'a> {
    /// `None` if the elements are nested too deeply to parse.
    pub fn of(html: &'a str) -> Option<Outline<'a>> {
        let lower = html.to_ascii_lowercase();
        let mut outline = Outline::default();
        let mut open: HashMap<&str, usize> = HashMap::new();
        let (mut at, mut depth) = (0, 0);
        while let Some(found) = lower[at..].find('<') {
            at += found;
            let after = |from: usize, closer| lower[from..].find(closer).map_or(html.len(), |end| from + end);
            if lower[at..].starts_with("<!--") {
                at = after(at + 2, "-->");
                continue;
            }
            if !lower[at + 1..].starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '/') {
                at += 1;
                continue;
            }
            let Some(tag) = Tag::at_start_of(&lower[at..]) else { break };
            let start = at;
            at += tag.length;
            match (tag.name, tag.is_end) {
                ("style", false) => {
                    let end = after(at, "</style");
                    outline.style_sheets.push(&html[at..end]);
                    at = end;
                }
                ("body", false) if outline.body_tag.is_none() => outline.body_tag = Tag::at_start_of(&html[start..]),
                (name, _) if FLAT.contains(&name) => {}
                (name, false) => {
                    let count = open.entry(name).or_default();
                    *count += 1;
                    depth += 1;
                    outline.has_layout_tables |= name == "table" && *count > 1;
                }
                (name, true) => {
                    if let Some(count @ 1..) = open.get_mut(name) {
                        *count -= 1;
                        depth -= 1;
                    }
                }
            }
            if depth > DEEPEST {
                return None;
            }
        }
        Some(outline)
    }
}
