//! Emphasis and spacing that are written as CSS, as all of RTF's and much of Outlook's are.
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

/// Paragraphs that are single lines. With a blank row after each, a letter would be double-spaced.
const TIGHT: [&str; 4] = ["msonormal", "msoplaintext", "margin:0", "margin-bottom:0"];

/// The HTML with a class on each emphasised element, and the style sheet that colours those classes.
pub fn translate(html: &str) -> (String, String) {
    let (mut marked, mut rest) = (String::with_capacity(html.len()), html);
    let (mut is_used, mut is_in_tight) = ([false; 1 << KINDS.len()], false);
    while let Some(start) = rest.find('<') {
        marked += &rest[..=start];
        let tag = &rest[start..];
        rest = &tag[1..];
        if rest.get(..3).is_some_and(|end| end.eq_ignore_ascii_case("/p>")) && std::mem::take(&mut is_in_tight) {
            marked += "/div>";
            rest = &rest[3..];
        } else if rest.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            let Some(Tag { name, length, .. }) = Tag::at_start_of(tag) else { break };
            let compact = tag[..length].to_ascii_lowercase().replace(' ', "");
            let has = |spellings: &[&str]| spellings.iter().any(|spelling| compact.contains(spelling));
            let is_tight = name.eq_ignore_ascii_case("p") && has(&TIGHT);
            let bits = (0..KINDS.len()).filter(|at| has(KINDS[*at].1)).fold(0, |bits, at| bits | 1 << at);
            // Of two `class` attributes, the first counts.
            let class = if bits == 0 { String::new() } else { format!(" class=\"emphasis{bits}\" ") };
            marked.extend([if is_tight { "div" } else { name }, &class, &tag[1 + name.len()..length]]);
            (is_used[bits], is_in_tight, rest) = (true, is_in_tight || is_tight, &tag[length..]);
        }
    }
    let used = (1..is_used.len()).filter(|bits| is_used[*bits]);
    (marked + rest, used.map(|bits| format!(".emphasis{bits} {{ color: #0000{bits:02x}; }}\n")).collect())
}

pub fn emphasis(colour: &Colour) -> Style {
    let kinds = KINDS.iter().enumerate().filter(|(at, _)| colour.b & 1 << at != 0);
    kinds.fold(Style::new(), |style, (_, (modifier, _))| style.add_modifier(*modifier))
}
