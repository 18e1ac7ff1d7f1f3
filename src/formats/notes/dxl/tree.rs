//! One document's XML as a tree. No DTD is read, and no entity but XML's own five is known.

use std::borrow::Cow;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

/// Bounds the stack of everything that walks the tree. Deeper elements are dropped, but not their text.
const DEEPEST: usize = 128;

#[derive(Debug)]
pub struct Element<'a> {
    tag: BytesStart<'a>,
    pub children: Vec<Node<'a>>,
}

#[derive(Debug)]
pub enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

impl<'a> Element<'a> {
    /// The root, and whether its end was reached. What comes before damage is kept.
    pub fn parse(xml: &'a str) -> Option<(Element<'a>, bool)> {
        let mut reader = Reader::from_str(xml);
        reader.config_mut().allow_dangling_amp = true;
        let (mut open, mut dropped) = (Vec::<Element>::new(), 0);
        loop {
            let node = match reader.read_event() {
                Ok(Event::Start(_)) if open.len() == DEEPEST => {
                    dropped += 1;
                    continue;
                }
                Ok(Event::End(_)) if dropped > 0 => {
                    dropped -= 1;
                    continue;
                }
                Ok(Event::Start(tag)) => {
                    open.push(Element { tag, children: Vec::new() });
                    continue;
                }
                Ok(Event::End(_)) => Node::Element(open.pop()?),
                Ok(Event::Empty(tag)) => Node::Element(Element { tag, children: Vec::new() }),
                Ok(Event::Text(text)) => Node::Text(text.into_inner()),
                Ok(Event::CData(text)) => Node::Text(text.into_inner()),
                Ok(Event::GeneralRef(reference)) => Node::Text(resolve(&reference)),
                Ok(Event::Eof) | Err(_) => break,
                Ok(_) => continue,
            };
            match (open.last_mut(), node) {
                (Some(parent), node) => parent.children.push(node),
                (None, Node::Element(root)) => return Some((root, true)),
                (None, Node::Text(_)) => {}
            }
        }
        let closed = open.into_iter().rev().reduce(|child, mut parent| {
            parent.children.push(Node::Element(child));
            parent
        });
        closed.map(|root| (root, false))
    }

    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let attribute = self.tag.try_get_attribute(name).ok()??;
        Some(attribute.normalized_value(XmlVersion::Implicit1_0).unwrap_or(attribute.value))
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element<'a>> {
        self.children.iter().filter_map(|node| if let Node::Element(element) = node { Some(element) } else { None })
    }

    pub fn child(&self, name: &str) -> Option<&Element<'a>> {
        self.elements().find(|element| element.name() == name)
    }

    /// The elements with these names, be it this one or any below it.
    pub fn leaves(&self, names: &[&str]) -> impl Iterator<Item = &Element<'a>> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            loop {
                let element = waiting.pop()?;
                if names.contains(&element.name()) {
                    return Some(element);
                }
                let first = waiting.len();
                waiting.extend(element.elements());
                waiting[first..].reverse();
            }
        })
    }

    /// Its own text, in which a `break` is a line feed.
    pub fn text(&self) -> Cow<'_, str> {
        if let [Node::Text(only)] = &self.children[..] {
            return Cow::Borrowed(only);
        }
        let pieces = self.children.iter().map(|node| match node {
            Node::Text(text) => text,
            Node::Element(element) if element.name() == "break" => "\n",
            Node::Element(_) => "",
        });
        pieces.collect::<String>().into()
    }
}

/// Any other entity stays as it is written.
fn resolve(reference: &BytesRef) -> Cow<'static, str> {
    match (resolve_xml_entity(reference), reference.resolve_char_ref()) {
        (Some(text), _) => text.into(),
        (_, Ok(Some(letter))) => letter.to_string().into(),
        _ => format!("&{};", &**reference).into(),
    }
}
