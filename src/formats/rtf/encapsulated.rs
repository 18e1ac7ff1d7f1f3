//! HTML and plain text that Outlook wrapped in RTF (MS-OXRTFEX).

use super::fonts::Fonts;
use super::token::{Token, Tokens};
use super::vocabulary::Destination;
use super::walk::{Scope, Sink, walk};
use crate::formats::Context;

/// The specification says ten; other writers put a few more words first.
const HEADER_TOKENS: usize = 24;

pub enum Original {
    Html(String),
    Text(String),
}

/// What the RTF was made from, or `None` if it is the original itself.
pub fn original(bytes: &[u8], context: &Context) -> Option<Original> {
    let is_html = Tokens::new(bytes).take(HEADER_TOKENS).find_map(|token| match token {
        Token::Word(b"fromhtml", None | Some(1)) => Some(true),
        Token::Word(b"fromtext", _) => Some(false),
        _ => None,
    })?;
    let mut unwrapper = Unwrapper { is_html, content: String::with_capacity(bytes.len() / 2) };
    walk(bytes, context, &mut unwrapper);
    Some(if is_html { Original::Html(unwrapper.content) } else { Original::Text(unwrapper.content) })
}

struct Unwrapper {
    is_html: bool,
    content: String,
}

impl Sink for Unwrapper {
    fn enter(&mut self, destination: Destination) -> bool {
        self.is_html && destination == Destination::HtmlTag
    }

    fn text(&mut self, text: &str, scope: &Scope, _: &Fonts) {
        let is_markup = scope.destination == Destination::HtmlTag;
        if scope.is_rtf_only && !is_markup {
            return;
        }
        if self.is_html && !is_markup && memchr::memchr(b'<', text.as_bytes()).is_some() {
            self.content.push_str(&text.replace('<', "&lt;"));
        } else {
            self.content.push_str(text);
        }
    }

    fn word(&mut self, word: &[u8], _: Option<i32>, scope: &Scope) {
        if matches!(word, b"par" | b"line") && (!scope.is_rtf_only || scope.destination == Destination::HtmlTag) {
            self.content.push('\n');
        }
    }
}
