//! The walk over one message's tree of parts. Attached messages are children, and are not entered.

use super::bytes::{is_blank, starts_like};
use super::head::{Head, Name};
use super::multipart::Splitter;
use super::parameters::Parameterized;
use super::text::{self, Purpose};
use super::transfer::Transfer;
use super::words::Decoder;
use crate::formats::{Body, Context, Part, Parts, Reading};
use crate::model::{Field, Kind, Problem, ProblemCode};

const DEEPEST: usize = 64;
/// Content that had to be decoded is a copy, so it counts as several levels.
const LEVELS_PER_COPY: usize = 8;

pub struct Walk<'a, 'p> {
    /// The bytes that placements refer to.
    pub whole: &'a [u8],
    pub context: &'a Context<'a>,
    pub purpose: Purpose,
    pub decoder: Decoder,
    /// `None` once no more children are wanted.
    parts: Option<&'a mut Parts<'p>>,
    /// The kind, fields and problems that the parts gave.
    pub reading: Reading,
    pub attachment_names: Vec<String>,
    pub attachment_count: usize,
    /// Whether any body has been found so far.
    pub has_body: bool,
    /// A version of the whole body that came in a wrapper.
    pub wrapped_bodies: Vec<Body>,
}

/// Where in the tree an entity stands.
#[derive(Clone, Copy, Default)]
pub struct Position {
    depth: usize,
    pub is_in_digest: bool,
    pub is_alternative: bool,
}

impl<'a, 'p> Walk<'a, 'p> {
    pub fn new(whole: &'a [u8], context: &'a Context, purpose: Purpose, parts: Option<&'a mut Parts<'p>>) -> Self {
        Walk {
            whole,
            context,
            purpose,
            decoder: Decoder::new(context.codepage),
            parts,
            reading: Reading { kind: Kind::Email, ..Reading::default() },
            attachment_names: Vec::new(),
            attachment_count: 0,
            has_body: false,
            wrapped_bodies: Vec::new(),
        }
    }

    pub fn message(&mut self, head: &Head) -> Body {
        let body = self.entity(head, Position::default());
        if self.wrapped_bodies.is_empty() {
            return body;
        }
        self.purpose.choose([body].into_iter().chain(self.wrapped_bodies.drain(..)).collect())
    }

    pub fn note(&mut self, code: ProblemCode, message: &str) {
        if !self.reading.problems.iter().any(|own| own.code == code && own.message == message) {
            self.reading.problems.push(Problem::new(code, message));
        }
    }

    /// The outermost part that shows a class decides it.
    pub fn note_class(&mut self, class: &str) {
        if self.reading.fields.text(Field::MessageType).is_none() {
            self.reading.fields.set(Field::MessageType, class);
        }
    }

    /// Hands over a child. `label` is what the list of attachments calls it.
    pub fn emit(&mut self, part: Part, label: Option<String>) {
        self.attachment_count += 1;
        self.attachment_names.extend(label);
        self.parts.take_if(|parts| parts(part).is_break());
    }

    /// An entity that was decoded out of the one at `position`.
    pub fn unwrapped(&mut self, bytes: &[u8], position: Position) -> Body {
        self.entity(&Head::of_part(bytes), position.of_copy())
    }

    fn entity(&mut self, head: &Head, position: Position) -> Body {
        if position.depth > DEEPEST {
            self.note(ProblemCode::Limit, &format!("its parts are nested more than {DEEPEST} levels deep"));
            return Body::default();
        }
        let media = Parameterized::new(head.get(Name::ContentType));
        if !media.starts_like("multipart/") {
            return self.leaf(head, media, position);
        }
        let boundary = media.get("boundary");
        if let Some(splitter) = boundary.as_ref().and_then(|boundary| Splitter::new(head.body, boundary)) {
            return self.multipart(splitter, media, position);
        }
        // A multipart must not be encoded, but some are.
        let decoded = Transfer::named(head.get(Name::TransferEncoding)).decode(head.body).bytes;
        if !is_blank(head.body) {
            self.note(ProblemCode::Malformed, "a multipart body does not have the boundary that it declares");
        }
        match boundary.and_then(|boundary| Splitter::new(&decoded, &boundary)).or_else(|| Splitter::guess(&decoded)) {
            Some(splitter) => self.multipart(splitter, media, position.of_copy()),
            None => self.leaf(head, Parameterized::default(), position),
        }
    }

    fn multipart(&mut self, mut splitter: Splitter, media: Parameterized, outer: Position) -> Body {
        self.note_purpose_of(media);
        let position = Position {
            depth: outer.depth + 1,
            is_in_digest: media.is("multipart/digest"),
            is_alternative: media.is("multipart/alternative"),
        };
        let mut body = if is_mime_notice(splitter.preamble) { Body::default() } else { self.loose(splitter.preamble) };
        let mut versions = Vec::new();
        for part in splitter.by_ref().filter(|part| !is_blank(part)) {
            let piece = self.entity(&Head::of_part(part), position);
            if position.is_alternative { versions.push(piece) } else { text::append(&mut body, piece) }
        }
        text::append(&mut body, self.purpose.choose(versions));
        if !splitter.is_closed {
            self.note(
                ProblemCode::Malformed,
                "a multipart body has no closing boundary, so it may have been cut short",
            );
        }
        text::append(&mut body, self.loose(splitter.rest));
        body
    }

    fn note_purpose_of(&mut self, media: Parameterized) {
        if media.is("multipart/encrypted") {
            self.note(ProblemCode::Encrypted, "it is encrypted with OpenPGP");
        } else if media.is("multipart/signed") && media.get("protocol").is_some_and(|own| own.ends_with(b"7-signature"))
        {
            self.note_class("IPM.Note.SMIME.MultipartSigned");
        } else if media.is("multipart/report") && media.has("report-type", "disposition-notification") {
            self.note_class("REPORT.IPM.Note.IPNRN");
        }
    }

    /// Text that belongs to no part. Mail programs hide it, but it may say anything.
    pub fn loose(&mut self, bytes: &[u8]) -> Body {
        if is_blank(bytes) { Body::default() } else { text::plain(self.decoder.raw(bytes)) }
    }
}

impl Position {
    fn of_copy(self) -> Position {
        Position { depth: self.depth + LEVELS_PER_COPY, ..Position::default() }
    }
}

/// The note for programs that do not know MIME, which would match searches in millions of messages.
fn is_mime_notice(preamble: &[u8]) -> bool {
    const LONGEST: usize = 512;
    let preamble = preamble.trim_ascii();
    let mentions = |word: &str| preamble.windows(word.len()).any(|window| starts_like(window, word));
    preamble.len() <= LONGEST && ["mime", "multi-part", "multipart"].into_iter().any(mentions)
}
