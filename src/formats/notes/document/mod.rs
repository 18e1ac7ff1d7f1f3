//! What a note means: its fields, its text and its children.

mod attachments;
mod entity;
mod fields;
mod kinds;
mod parties;
mod to_mime;

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use self::attachments::{Attachments, Children};
use super::forms;
use super::note::Note;
use super::rich::Page;
use super::value::{Value, types};
use crate::formats::mime::text::{append, plain};
use crate::formats::{Body, Context, Parts, Reading, html, mime};
use crate::model::{Field, Kind, Problem, ProblemCode};

pub struct Document<'d> {
    note: &'d Note<'d>,
    context: &'d Context<'d>,
    kind: Kind,
    /// Its Internet header, as far as items keep it.
    header: Vec<u8>,
}

/// All the items of one name that make up a formatted text.
enum Content<'d> {
    Mime(Vec<&'d [u8]>),
    Rich(Vec<&'d Value<'d>>),
}

impl<'d> Document<'d> {
    pub fn new(note: &'d Note<'d>, context: &'d Context<'d>) -> Document<'d> {
        let lines = note.items.iter().filter_map(|item| item.value.header());
        let header = lines.flat_map(|header| [header.line.trim_ascii_end(), b"\r\n"]).collect::<Vec<_>>().concat();
        Document { note, context, kind: forms::kind(note), header }
    }

    /// `file` holds the note, and is what the children's placements refer to.
    pub fn read(&self, file: &[u8], parts: &mut Parts) -> Reading {
        let mut reading = Reading { kind: self.kind, fields: self.fields(), ..Reading::default() };
        let mut attachments = Attachments::of(self.note, file);
        let mut children = Children::new(parts);
        let mut texts = vec![self.plain_body()];
        for content in self.contents() {
            match content {
                Content::Mime(pieces) => {
                    let entity = entity::assemble(&pieces, &mut attachments);
                    let mut read = mime::read(&entity, self.context, &mut |part| {
                        children.add(attachments.placed(part));
                        ControlFlow::Continue(())
                    });
                    reading.fields.set_some(Field::CodePage, read.fields.number(Field::CodePage));
                    reading.problems.append(&mut read.problems);
                    texts.push(read.text);
                }
                Content::Rich(values) => {
                    let page = page(&values, false);
                    let damage = Problem::new(ProblemCode::Corrupt, "some of its rich text is damaged");
                    reading.problems.extend(page.is_damaged.then_some(damage));
                    texts.push(page.finish().text);
                }
            }
        }
        reading.problems.extend(attachments.losses());
        attachments.into_loose().for_each(|part| children.add(part));
        children.describe(&mut reading.fields);
        // A memo's other items are the mail system's own.
        if forms::template_kind(self.note) != Some(Kind::Email) {
            texts.push(self.field_lines());
        }
        reading.text = without_repeats(texts);
        if self.note.is_sealed() {
            let message = "it is sealed for a user's Notes ID; decrypt it in Notes, and export it as DXL";
            reading.problems.push(Problem::new(ProblemCode::Encrypted, message));
        }
        reading
    }

    pub fn body(&self) -> Body {
        self.shown(true)
    }

    fn shown(&self, with_mime: bool) -> Body {
        let mut attachments = Attachments::of(self.note, &[]);
        let (mut pieces, mut words) = (vec![plain(self.plain_body())], Words::default());
        for content in self.contents() {
            let (piece, is_wanted) = match content {
                Content::Mime(items) => {
                    (mime::body(&entity::assemble(&items, &mut attachments), self.context), with_mime)
                }
                Content::Rich(values) => (page(&values, true).finish(), true),
            };
            let text = piece.html.as_deref().filter(|_| piece.text.is_empty()).map(html::to_text);
            if (words.learn(text.as_ref().unwrap_or(&piece.text)) || !piece.pictures.is_empty()) && is_wanted {
                pieces.push(piece);
            }
        }
        // Without its form, nothing says which of its fields matter.
        if forms::template_kind(self.note).is_none() {
            pieces.push(plain(self.field_lines()));
        }
        pieces.into_iter().fold(Body::default(), |mut body, piece| {
            append(&mut body, piece);
            body
        })
    }

    /// `Body` first. Names that start with `$` are Notes' own.
    fn contents(&self) -> Vec<Content<'d>> {
        let mut groups = Vec::<(String, Vec<&Value>)>::new();
        let mut places = HashMap::new();
        let is_formatted = |value: &Value| match value {
            Value::Stored(kind, _) => [types::RICH_TEXT, types::MIME_PART].contains(kind),
            Value::Markup(element) => element.name() == "richtext",
            _ => false,
        };
        for item in self.note.items.iter().filter(|item| is_formatted(&item.value) && !item.name.starts_with('$')) {
            let place = *places.entry(item.name.to_lowercase()).or_insert_with_key(|name| {
                groups.push((name.clone(), Vec::new()));
                groups.len() - 1
            });
            groups[place].1.push(&item.value);
        }
        groups.sort_by_key(|(name, _)| name != "body");
        let contents = groups.into_iter().flat_map(|(_, mut values)| {
            let pieces: Vec<_> = values.iter().filter_map(|value| value.stored(types::MIME_PART)).collect();
            values.retain(|value| value.stored(types::MIME_PART).is_none());
            [
                (!pieces.is_empty()).then_some(Content::Mime(pieces)),
                (!values.is_empty()).then_some(Content::Rich(values)),
            ]
        });
        contents.flatten().collect()
    }

    /// Agents write a body as plain text, and the router gives its reason so.
    fn plain_body(&self) -> String {
        [self.note.texts("FailureReason"), self.note.texts("Body")].concat().join("\n")
    }

    /// `Name: value` for each item of text, numbers or times.
    fn field_lines(&self) -> String {
        let mut lines = String::new();
        for item in self.note.items.iter().filter(|item| !item.name.eq_ignore_ascii_case("Body")) {
            let mut entries = item.value.texts();
            if !item.name.starts_with('$') {
                entries.extend(item.value.numbers().iter().map(f64::to_string));
                entries.extend(item.value.times().iter().filter_map(|time| Some(time.time()?.to_string())));
            }
            entries.retain(|entry| !entry.trim().is_empty());
            if !entries.is_empty() {
                lines.extend([&*item.name, ": ", &entries.join("; "), "\n"]);
            }
        }
        lines
    }
}

fn page(values: &[&Value], with_html: bool) -> Page {
    let mut page = Page::new(with_html);
    page.add_records(&values.iter().filter_map(|value| value.stored(types::RICH_TEXT)).collect::<Vec<_>>());
    for value in values {
        if let Value::Markup(element) = value {
            page.add_markup(element);
        }
    }
    page
}

/// Notes may keep a body twice, as MIME and as rich text.
#[derive(Default)]
struct Words(HashSet<String>);

impl Words {
    /// Whether the text has a word that none before it had.
    fn learn(&mut self, text: &str) -> bool {
        let before = self.0.len();
        self.0.extend(text.split_whitespace().map(str::to_owned));
        self.0.len() > before
    }
}

fn without_repeats(mut texts: Vec<String>) -> String {
    texts.retain(|text| !text.trim().is_empty());
    if texts.len() == 1 {
        return texts.remove(0);
    }
    let mut words = Words::default();
    texts.retain(|text| words.learn(text));
    texts.iter().map(|text| text.trim_end()).collect::<Vec<_>>().join("\n\n")
}
