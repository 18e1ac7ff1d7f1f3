//! The kinds of text that a body comes in, and how pieces of a body are put together.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::versions;
use crate::formats::{Body, html};

static PGP_MESSAGE: LazyLock<Finder> = LazyLock::new(|| Finder::new("-----BEGIN PGP MESSAGE-----"));

/// What a body is read for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// `Body::text` has every word, and the rest stays empty.
    Index,
    /// `Body::text` is what the sender wrote as plain text, and is empty unless that is the whole body.
    Display,
}

pub fn plain(text: impl Into<String>) -> Body {
    let text = text.into();
    if text.trim_ascii_start().is_empty() { Body::default() } else { Body { text, ..Body::default() } }
}

pub fn is_empty(body: &Body) -> bool {
    body.html.is_none() && body.text.is_empty()
}

impl Purpose {
    pub fn html(self, html: &str) -> Body {
        match self {
            Purpose::Display if !html.trim().is_empty() => Body { html: Some(html.to_owned()), ..Body::default() },
            _ => plain(html::to_text(html)),
        }
    }

    /// One body from several versions of it, the plainest first.
    pub fn choose(self, mut bodies: Vec<Body>) -> Body {
        let pictures = bodies.iter_mut().flat_map(|body| std::mem::take(&mut body.pictures)).collect();
        let html = bodies.iter_mut().rev().find_map(|body| body.html.take());
        let mut texts = bodies.into_iter().map(|body| body.text).filter(|text| !text.is_empty());
        let text = match self {
            Purpose::Index => versions::merge(texts.collect()),
            Purpose::Display => {
                // The plain version may only say that the message is in HTML.
                let shortest = html.as_deref().map_or(0, |html| html::to_text(html).len() / 3);
                texts.find(|text| text.len() >= shortest).unwrap_or_default()
            }
        };
        Body { html, text, pictures }
    }
}

/// Adds the next piece of a body.
pub fn append(body: &mut Body, mut next: Body) {
    body.pictures.append(&mut next.pictures);
    let lacks_text = |piece: &Body| piece.html.is_some() && piece.text.is_empty();
    let is_only_html = lacks_text(body) || lacks_text(&next);
    if body.html.is_some() || next.html.is_some() {
        let as_html = |text: &str| if text.is_empty() { String::new() } else { html::from_text(text) };
        let html = body.html.get_or_insert_with(|| as_html(&body.text));
        html.push_str(&next.html.unwrap_or_else(|| as_html(&next.text)));
    }
    if is_only_html {
        body.text.clear();
    } else {
        versions::append(&mut body.text, next.text);
    }
}

/// Joins the lines of `format=flowed; delsp=yes` (RFC 3676), which may break inside a word.
pub fn unflow(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let piece = match open_depth {
            Some(open) if open == depth => unquoted.strip_prefix(' ').unwrap_or(unquoted),
            Some(_) => {
                joined.push('\n');
                line
            }
            None => line.strip_prefix(' ').unwrap_or(line),
        };
        let flowed = piece.strip_suffix(' ').filter(|_| piece != "-- " && unquoted != " ");
        joined.extend(flowed.map_or([piece, "\n"], |piece| [piece, ""]));
        open_depth = flowed.map(|_| depth);
    }
    joined
}

/// text/enriched (RFC 1896) and its forerunner text/richtext, near enough as HTML.
pub fn enriched_to_html(text: &str) -> String {
    const REPLACEMENTS: &[(&str, &str)] = &[
        ("&", "&amp;"),
        ("<<", "&lt;"),
        ("<lt>", "&lt;"),
        ("<param>", "<!--"),
        ("</param>", "-->"),
        ("<nl>", "<br>"),
        ("bold>", "b>"),
        ("italic>", "i>"),
        ("underline>", "u>"),
        ("excerpt>", "blockquote>"),
        ("nofill>", "pre>"),
        ("\r", ""),
        ("\n\n", "<br>"),
    ];
    REPLACEMENTS.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

pub fn holds_pgp_message(text: &[u8]) -> bool {
    PGP_MESSAGE.find_iter(text).any(|at| at == 0 || text[at - 1] == b'\n')
}
