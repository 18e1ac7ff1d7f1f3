//! A note's `$FILE` items as children.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::formats::binary::range_within;
use crate::formats::notes::file::{Compression, Data, File};
use crate::formats::notes::note::Note;
use crate::formats::notes::value::Value;
use crate::formats::{Part, Parts};
use crate::model::{Field, Fields, Placement, Problem, ProblemCode};

#[derive(Default)]
pub struct Attachments<'d> {
    /// `None` once it has become part of something else.
    files: Vec<Option<Part<'d>>>,
    by_name: HashMap<String, usize>,
    /// Where those that went into a MIME entity lie, by their size.
    placements: HashMap<usize, Placement>,
}

impl<'d> Attachments<'d> {
    /// `dxl` is what placements refer to.
    pub fn of(note: &'d Note<'d>, dxl: &[u8]) -> Attachments<'d> {
        let (mut attachments, is_sealed) = (Attachments::default(), note.is_sealed());
        for item in &note.items {
            if let Value::File(file) = &item.value {
                attachments.by_name.entry(file.name.to_lowercase()).or_insert(attachments.files.len());
                attachments.files.push(Some(part(file, dxl, is_sealed)));
            }
        }
        for index in 0..attachments.files.len() {
            attachments.join_object(index);
        }
        attachments
    }

    /// A file that cannot be had leaves its document incomplete.
    pub fn losses(&self) -> impl Iterator<Item = Problem> {
        self.files.iter().flatten().filter_map(|file| {
            let loss = file.problems.iter().find(|own| own.code.hides_text() && own.code != ProblemCode::Encrypted)?;
            let name = file.name.as_deref().unwrap_or_default();
            Some(Problem::new(ProblemCode::Partial, format!("the attachment `{name}`: {}", loss.message)))
        })
    }

    fn index_of_sound(&self, name: &str) -> Option<usize> {
        let index = *self.by_name.get(&name.to_lowercase())?;
        self.files[index].as_ref()?.problems.is_empty().then_some(index)
    }

    /// An OLE object is stored in pages, and an `EXT` file that names them in order. It takes that file's place.
    fn join_object(&mut self, index: usize) -> Option<()> {
        let list =
            self.files[index].as_ref().filter(|file| file.name.as_ref().is_some_and(|name| name.starts_with("EXT")))?;
        let names = list
            .bytes
            .get(32..)?
            .chunks(10)
            .map(|name| str::from_utf8(name).ok().filter(|name| name.starts_with("STG")));
        let pages: Vec<_> =
            names.map(|name| self.index_of_sound(name?.trim_end_matches('\0'))).collect::<Option<_>>()?;
        pages.first()?;
        let bytes = pages.iter().filter_map(|&page| Some(self.files[page].take()?.bytes)).collect::<Vec<_>>().concat();
        let object = self.files[index].as_mut()?;
        (object.bytes, object.placement) = (bytes.into(), None);
        Some(())
    }

    /// The content of a MIME part. A file that is missing or has a problem is an attachment of its own, which says so.
    pub fn take(&mut self, name: &str) -> Option<Cow<'d, [u8]>> {
        if !self.by_name.contains_key(&name.to_lowercase()) {
            let problems = Vec::from_iter(File::default().content().1);
            self.files.push(Some(Part { name: Some(name.to_owned()), problems, ..Part::default() }));
        }
        let index = self.index_of_sound(name)?;
        let file = self.files[index].take()?;
        self.placements.extend(file.placement.map(|placement| (file.bytes.len(), placement)));
        Some(file.bytes)
    }

    /// A child of a MIME entity, with its place in the DXL rather than in the entity.
    pub fn placed<'p>(&self, part: Part<'p>) -> Part<'p> {
        Part { placement: self.placements.get(&part.bytes.len()).cloned(), ..part }
    }

    /// Those that no MIME part took.
    pub fn into_loose(self) -> impl Iterator<Item = Part<'d>> {
        self.files.into_iter().flatten()
    }
}

fn part<'d>(file: &'d File, dxl: &[u8], is_sealed: bool) -> Part<'d> {
    let (bytes, mut problem) = file.content();
    if is_sealed && !bytes.is_empty() {
        problem = Some(Problem::new(ProblemCode::Encrypted, "it belongs to a sealed document"));
    }
    let placement = match &file.data {
        Data::Base64(text) if file.compression == Compression::None => range_within(dxl, text.trim_start().as_bytes()),
        _ => None,
    };
    Part {
        bytes,
        name: Some(file.name.clone()).filter(|name| !name.is_empty()),
        modified: file.modified.and_then(|modified| modified.time()),
        placement: placement.map(Placement::Base64),
        problems: Vec::from_iter(problem),
        ..Part::default()
    }
}

/// Hands children over, and keeps count of them also once no more are wanted.
pub struct Children<'a, 'p> {
    parts: Option<&'a mut Parts<'p>>,
    names: Vec<Option<String>>,
}

impl<'a, 'p> Children<'a, 'p> {
    pub fn new(parts: &'a mut Parts<'p>) -> Self {
        Children { parts: Some(parts), names: Vec::new() }
    }

    pub fn add(&mut self, part: Part) {
        self.names.push(part.name.clone());
        self.parts.take_if(|parts| parts(part).is_break());
    }

    pub fn describe(self, fields: &mut Fields) {
        fields.set(Field::AttachmentCount, self.names.len() as i64);
        fields.set_list(Field::Attachments, self.names.iter().flatten());
    }
}
