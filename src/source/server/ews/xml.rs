//! An EWS answer as a tree. Elements go by their local names, since prefixes vary.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::{resolve_predefined_entity, unescape};
use quick_xml::events::{BytesStart, Event};

const DEEPEST: usize = 128;

#[derive(Debug, Clone, Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
    /// Where it lies in the answer.
    pub range: Range<usize>,
}

impl Element {
    /// `None` if the XML is malformed or cut short.
    pub fn parse(xml: &str) -> Option<Element> {
        let (mut reader, mut open) = (Reader::from_str(xml), Vec::<Element>::new());
        reader.config_mut().expand_empty_elements = true;
        loop {
            let start = reader.buffer_position() as usize;
            let (event, top) = (reader.read_event().ok()?, open.last_mut());
            match (event, top) {
                (Event::Start(tag), _) => {
                    open.push(Element::opened(&tag, start));
                    open.get(DEEPEST).is_none().then_some(())?;
                }
                (Event::End(_), _) => {
                    let mut closed = open.pop()?;
                    closed.range.end = reader.buffer_position() as usize;
                    match open.last_mut() {
                        Some(parent) => parent.children.push(closed),
                        None => return Some(closed),
                    }
                }
                (Event::Text(text), Some(top)) => top.text.push_str(&text),
                (Event::CData(text), Some(top)) => top.text.push_str(&text),
                // Exchange writes control characters as references, which XML forbids.
                (Event::GeneralRef(entity), Some(top)) => match entity.resolve_char_ref() {
                    Ok(Some(letter)) if !letter.is_control() || "\t\n\r".contains(letter) => top.text.push(letter),
                    _ => top.text.push_str(resolve_predefined_entity(&entity).unwrap_or("\u{FFFD}")),
                },
                (Event::Eof, _) => return None,
                _ => {}
            }
        }
    }

    fn opened(tag: &BytesStart, start: usize) -> Element {
        let local = |name: &str| name.rsplit(':').next().unwrap_or(name).to_owned();
        let attributes = tag.attributes().map_while(Result::ok).map(|attribute| {
            let value = unescape(&attribute.value).map_or_else(|_| attribute.value.to_string(), String::from);
            (local(attribute.key.into_inner()), value)
        });
        let (name, attributes) = (local(tag.name().into_inner()), attributes.collect());
        Element { name, attributes, range: start..start, ..Element::default() }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    /// Each step of the path is a child's name, or the key of a dictionary's entry.
    pub fn at(&self, path: &str) -> Option<&Element> {
        path.split('/').try_fold(self, |parent, step| {
            parent.children.iter().find(|child| child.name == step || child.attribute("Key") == Some(step))
        })
    }

    /// The text at a path, or nothing.
    pub fn text_at(&self, path: &str) -> &str {
        self.at(path).map_or("", |element| &element.text)
    }

    pub fn children_at(&self, path: &str) -> &[Element] {
        self.at(path).map_or(&[], |element| &element.children)
    }

    /// The `Id` of the element at a path.
    pub fn id_at(&self, path: &str) -> Option<&str> {
        self.at(path)?.attribute("Id")
    }

    /// The first element below this one whose `Name` attribute is this.
    pub fn named(&self, name: &str) -> Option<&Element> {
        let mut children = self.children.iter();
        children.find_map(|child| if child.attribute("Name") == Some(name) { Some(child) } else { child.named(name) })
    }

    /// All the text in it.
    pub fn words(&self) -> String {
        if self.children.is_empty() {
            return self.text.clone();
        }
        let kind = self.name.strip_suffix("Recurrence").map(str::to_owned);
        let parts = kind.into_iter().chain(self.children.iter().map(Element::words));
        parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
