//! A forgiving walk over XML of any size, in flat memory.

use std::borrow::Cow;
use std::io::Read;

use quick_xml::Reader;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use super::output::Output;
use crate::formats::charset::{decode_wide, utf16_encoding};

const WINDOW: usize = 4 << 20;

/// Elements go by their local names: writers differ in prefixes, and Strict OOXML in namespaces too.
pub enum Node<'a> {
    Open(&'a str, &'a Tag<'a>),
    Close(&'a str),
    /// Part of an element's text; more may follow.
    Text(&'a str),
}

pub struct Tag<'a>(&'a BytesStart<'a>);

impl Tag<'_> {
    /// The attribute with this local name.
    pub fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attributes().find(|(key, _)| local(key) == name).map(|(_, value)| value)
    }

    /// Each attribute's name, with its prefix, and value.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, Cow<'_, str>)> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes.map_while(Result::ok).map(|attribute| {
            let value = match attribute.value {
                Cow::Borrowed(raw) if raw.contains('&') => unescape(raw).unwrap_or(raw.into()),
                value => value,
            };
            (attribute.key.into_inner(), value)
        })
    }
}

pub fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

/// Shows `visit` every node that can be read. `false` means that the XML is damaged or was cut short.
pub fn walk(mut source: impl Read, out: &mut Output, mut visit: impl FnMut(Node, &mut Output)) -> bool {
    let (mut window, mut is_whole) = out.unpack(source.by_ref().take(WINDOW as u64), 64 << 10);
    let mut is_last = window.len() < WINDOW || !is_whole;
    if utf16_encoding(&window).is_some() {
        let (rest, is_rest_whole) = out.unpack(source.by_ref(), 0);
        window = decode_wide(&[window, rest].concat()).unwrap_or_default().into_bytes();
        (is_last, is_whole) = (true, is_whole && is_rest_whole);
    }
    let (mut depth, mut is_sound, mut searched) = (0, true, 0);
    loop {
        // No attribute can hold a `<`, so a window that ends before one ends between nodes.
        let cut = || memchr::memrchr(b'<', &window[searched..]).map_or(0, |at| searched + at);
        let end = if is_last { window.len() } else { cut() };
        let text = simdutf8::basic::from_utf8(&window[..end])
            .map_or_else(|_| String::from_utf8_lossy(&window[..end]), Cow::from);
        is_sound &= walk_window(&text, &mut depth, &mut |node| visit(node, out));
        if is_last {
            return is_whole && is_sound && depth == 0;
        }
        window.drain(..end);
        searched = window.len();
        let (more, is_more_whole) = out.unpack(source.by_ref().take(WINDOW as u64), WINDOW);
        (is_last, is_whole) = (more.len() < WINDOW || !is_more_whole, is_more_whole);
        window.extend(more);
    }
}

fn walk_window(text: &str, depth: &mut i64, visit: &mut impl FnMut(Node)) -> bool {
    let mut reader = Reader::from_str(text);
    let config = reader.config_mut();
    config.check_end_names = false;
    config.allow_unmatched_ends = true;
    config.allow_dangling_amp = true;
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                *depth += 1;
                visit(Node::Open(local(tag.name().into_inner()), &Tag(&tag)));
            }
            Ok(Event::Empty(tag)) => {
                let name = local(tag.name().into_inner());
                visit(Node::Open(name, &Tag(&tag)));
                visit(Node::Close(name));
            }
            Ok(Event::End(tag)) => {
                *depth -= 1;
                visit(Node::Close(local(&tag)));
            }
            Ok(Event::Text(text)) => visit(Node::Text(&text)),
            Ok(Event::CData(text)) => visit(Node::Text(&text)),
            Ok(Event::GeneralRef(entity)) => match entity.resolve_char_ref() {
                Ok(Some(letter)) => visit(Node::Text(letter.encode_utf8(&mut [0; 4]))),
                _ => visit(Node::Text(resolve_predefined_entity(&entity).unwrap_or(" "))),
            },
            Ok(Event::Eof) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

/// Shows `visit` the name and text of each element that has no children.
pub fn leaves(mut visit: impl FnMut(&str, &str, &mut Output)) -> impl FnMut(Node, &mut Output) {
    let mut value = String::new();
    move |node, out| match node {
        Node::Open(..) => value.clear(),
        Node::Text(text) => value.push_str(text),
        Node::Close(name) => {
            if !value.trim().is_empty() {
                visit(name, value.trim(), out);
            }
            value.clear();
        }
    }
}
