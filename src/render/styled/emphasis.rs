//! Emphasis that is written as CSS, as all of RTF's is.
//!
//! html2text knows only `<b>` and its kin, but it reports colours. So each emphasis travels as a colour of its own.

use html2text::Colour;
use ratatui::style::{Modifier, Style};

use crate::formats::html::Tag;

/// A colour's blue has one bit for each of these.
const KINDS: [(Modifier, &[&str]); 4] = [
    (Modifier::BOLD, &["font-weight:bold", "font-weight:600", "font-weight:700", "font-weight:800", "font-weight:900"]),
    (Modifier::ITALIC, &["font-style:italic", "font-style:oblique"]),
    (Modifier::UNDERLINED, &["text-decoration:underline", "<u>"]),
    (Modifier::CROSSED_OUT, &["line-through", "<strike>"]),
];

/// The HTML with a class on each emphasised element, and the style sheet that colours those classes.
pub fn as_colours(html: &str) -> (String, String) {
    let (mut marked, mut rest) = (String::with_capacity(html.len()), html);
    let mut is_used = [false; 1 << KINDS.len()];
    while let Some(start) = rest.find('<') {
        let is_tag = rest[start + 1..].starts_with(|letter: char| letter.is_ascii_alphabetic());
        let (mut copied, mut end, mut bits) = (start + 1, start + 1, 0);
        if is_tag {
            let Some(tag) = Tag::at_start_of(&rest[start..]) else { break };
            (copied, end) = (start + 1 + tag.name.len(), start + tag.length);
            let compact = rest[start..end].to_ascii_lowercase().replace(' ', "");
            let has = |at: &usize| KINDS[*at].1.iter().any(|spelling| compact.contains(spelling));
            bits = (0..KINDS.len()).filter(has).fold(0, |bits, at| bits | 1 << at);
        }
        // Of two `class` attributes, the first counts.
        let class = if bits == 0 { String::new() } else { format!(" class=\"emphasis{bits}\" ") };
        marked.extend([&rest[..copied], &class, &rest[copied..end]]);
        is_used[bits] = true;
        rest = &rest[end..];
    }
    let used = (1..is_used.len()).filter(|bits| is_used[*bits]);
    (marked + rest, used.map(|bits| format!(".emphasis{bits} {{ color: #0000{bits:02x}; }}\n")).collect())
}

pub fn from_colour(colour: &Colour) -> Style {
    let kinds = KINDS.iter().enumerate().filter(|(at, _)| colour.b & 1 << at != 0);
    kinds.fold(Style::new(), |style, (_, (modifier, _))| style.add_modifier(*modifier))
}
