//! The walk over an item and everything inside it, within the limits.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use encoding_rs::Encoding;

use super::FileTypes;
use super::isolation::{Pool, catching};
use super::stub_problem;
use crate::config::Stubs;
use crate::formats::{self, Context, Format, Part, Parts, Reading, container};
use crate::model::{
    Digest, Draft, Field, Fields, Inclusion, KeptText, Kind, Limits, Placement, Problem, ProblemCode, Spelling,
    document_date, inflate,
};

/// A family's text stays in memory until it is indexed.
const FAMILY_TEXT_BYTES: usize = 512 << 20;
/// Below this, a reference to a child saves less than it costs to follow.
const SMALLEST_INCLUSION: usize = 1024;

/// Where a family's bytes go as they are found.
pub trait Keeper {
    /// Stores `bytes`, unless they are stored already. The children in `inclusions` were kept before.
    fn keep(&mut self, digest: Digest, bytes: &[u8], inclusions: &[Inclusion]) -> io::Result<()>;
    /// The reading of an earlier record with these bytes.
    fn recall(&mut self, digest: Digest) -> Option<Reading>;
    /// Offers a costly reading for `recall`.
    fn remember(&mut self, digest: Digest, reading: &Reading);
}

/// For a look at a record that must leave nothing behind.
struct Discard;

impl Keeper for Discard {
    fn keep(&mut self, _: Digest, _: &[u8], _: &[Inclusion]) -> io::Result<()> {
        Ok(())
    }

    fn recall(&mut self, _: Digest) -> Option<Reading> {
        None
    }

    fn remember(&mut self, _: Digest, _: &Reading) {}
}

/// The user's choices for a run.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub limits: Limits,
    pub codepage: Option<&'static Encoding>,
    pub forced_codepage: Option<&'static Encoding>,
    pub passwords: Vec<String>,
    pub stubs: Stubs,
    /// Set for the mailboxes of GDPR jobs.
    pub live: Option<FileTypes>,
}

pub struct Extractor {
    settings: Settings,
    pool: Pool,
}

impl Extractor {
    pub fn new(settings: Settings, stop: Arc<AtomicBool>) -> Extractor {
        Extractor { pool: Pool::new(settings.limits, stop), settings }
    }

    pub fn has_used_children(&self) -> bool {
        self.pool.was_used()
    }

    /// Stores the item and returns its family, each parent before its children.
    /// `from_source` holds what only the source knows, such as flags.
    pub fn extract(&self, item: Part, from_source: Fields, keeper: &mut dyn Keeper) -> io::Result<Vec<Draft>> {
        self.walk(&item, from_source, keeper, self.settings.limits.members, self.settings.live.as_ref())
    }

    /// The item's own record, without its children. Nothing is stored.
    pub fn glance(&self, item: &Part, from_source: &Fields) -> io::Result<Draft> {
        let with_children = |count| {
            self.walk(item, from_source.clone(), &mut Discard, count, self.settings.live.as_ref())
                .map(|mut own| own.swap_remove(0))
        };
        // A journal report has its parties and its subject from the message in it.
        with_children(0)
            .and_then(|own| if super::journal::reads_like_envelope(&own) { with_children(1) } else { Ok(own) })
    }

    fn walk(
        &self,
        item: &Part,
        from_source: Fields,
        keeper: &mut dyn Keeper,
        members: u64,
        live: Option<&FileTypes>,
    ) -> io::Result<Vec<Draft>> {
        let expansion =
            self.settings.limits.expansion_bytes.min(container::plausible_expansion(item.bytes.len() as u64));
        let mut walk = Walk {
            extractor: self,
            keeper,
            live,
            drafts: Vec::new(),
            expansion,
            bytes_left: expansion,
            members_left: members,
            text_left: FAMILY_TEXT_BYTES,
            ancestors: Vec::new(),
        };
        walk.visit(item, String::new(), &[])?;
        let mut family = walk.drafts;
        family[0].fields.overlay(from_source);
        super::journal::open_envelopes(&mut family);
        if let Some(format) = family[0].file_type.parse().ok().filter(|_| family[0].kind != Kind::File) {
            let stub = stub_problem(&self.settings.stubs, format, &item.bytes, &family[0].fields);
            family[0].problems.extend(stub);
        }
        settle_dates(&mut family);
        Ok(family)
    }
}

struct Walk<'a> {
    extractor: &'a Extractor,
    keeper: &'a mut dyn Keeper,
    live: Option<&'a FileTypes>,
    drafts: Vec<Draft>,
    /// How far the item may expand in all.
    expansion: u64,
    bytes_left: u64,
    members_left: u64,
    text_left: usize,
    ancestors: Vec<Digest>,
}

/// What reading a record's children left behind.
#[derive(Default)]
struct Children {
    count: usize,
    inclusions: Vec<Inclusion>,
    limit: Option<String>,
}

impl Walk<'_> {
    /// Adds a record and those below it, and stores their bytes. Returns the record's digest.
    fn visit(&mut self, part: &Part, path: String, parent: &[u8]) -> io::Result<Digest> {
        let digest = Digest::of(&part.bytes);
        let detected = Format::detect(&part.bytes);
        // Some delivery agents leave an mbox separator at the top of a single message.
        let format =
            part.fallback_format.filter(|_| detected.is_vague() || detected == Format::Mbox).unwrap_or(detected);
        let deflated_in_parent = proven_deflated(part, parent);
        let at = self.drafts.len();
        self.drafts.push(Draft {
            path,
            kind: Kind::File,
            file_type: <&str>::from(format).into(),
            name: part.name.clone(),
            digest,
            size: part.bytes.len() as u64,
            deflated_in_parent,
            fields: Fields::default(),
            problems: part.problems.clone(),
            text: String::new(),
            kept_text: None,
            reusable: false,
        });

        let mut children = Children::default();
        let reading = self.reading_of(part, format, at, &mut children)?;
        if self.drafts[at].deflated_in_parent.is_none() {
            self.keeper.keep(digest, &part.bytes, &children.inclusions)?;
        }
        self.complete(at, part, reading, children)?;
        Ok(digest)
    }

    fn reading_of(&mut self, part: &Part, format: Format, at: usize, children: &mut Children) -> io::Result<Reading> {
        let digest = self.drafts[at].digest;
        if let Some(reading) = self.left_unread(part, format, at)? {
            return Ok(reading);
        }
        if part.bytes.is_empty() && !part.problems.is_empty() {
            return Ok(Reading::default());
        }
        if self.ancestors.contains(&digest) {
            return Ok(Reading::failed(ProblemCode::Limit, "it contains itself"));
        }
        // With a password or a code page in play, the same bytes can read differently.
        let settings = &self.extractor.settings;
        let is_repeatable = format.is_isolated() && settings.passwords.is_empty() && settings.codepage.is_none();
        if is_repeatable && let Some(reading) = self.keeper.recall(digest) {
            self.drafts[at].reusable = part.problems.is_empty();
            return Ok(reading);
        }
        self.ancestors.push(digest);
        let reading = self.read(part, format, at, children)?;
        self.ancestors.pop();
        let is_whole = reading.problems.iter().all(|problem| problem.code == ProblemCode::NoText);
        if is_repeatable && is_whole && reading.kind == Kind::File && children.count == 0 && children.limit.is_none() {
            self.keeper.remember(digest, &reading);
            self.drafts[at].reusable = part.problems.is_empty();
        }
        Ok(reading)
    }

    /// What stands for the reading of a file that GDPR jobs do not read.
    fn left_unread(&self, part: &Part, mut format: Format, at: usize) -> io::Result<Option<Reading>> {
        let (Some(types), record) = (self.live, &self.drafts[at]) else { return Ok(None) };
        if types.need_exact(record, format) {
            let alone = self.extractor.walk(part, Fields::default(), &mut Discard, 0, None)?;
            format = alone[0].file_type.parse().unwrap_or(format);
        }
        let (code, reason) = match format {
            _ if types.leave_out(record, format) => {
                (ProblemCode::Filtered, "the job's list of file types leaves it out")
            }
            Format::Pst | Format::Nsf => {
                (ProblemCode::Unsupported, "a GDPR job does not open a mail store inside an item")
            }
            _ => return Ok(None),
        };
        Ok(Some(Reading { format: Some(format), ..Reading::failed(code, reason) }))
    }

    fn read(&mut self, part: &Part, format: Format, at: usize, children: &mut Children) -> io::Result<Reading> {
        let Extractor { settings, pool } = self.extractor;
        let context = Context {
            name: part.name.as_deref(),
            charset: part.charset.as_deref(),
            codepage: settings.codepage,
            forced_codepage: settings.forced_codepage,
            passwords: &settings.passwords,
            bytes_left: self.bytes_left,
            members_left: self.members_left,
            largest_member: settings.limits.document_memory_bytes / 2,
        };
        let mut outcome = Ok(());
        let parts: &mut Parts = &mut |child| {
            if outcome.is_ok() && children.limit.is_none() {
                outcome = self.add_child(&child, &part.bytes, at, children);
            }
            if outcome.is_ok() && children.limit.is_none() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let reading = if format.is_isolated() {
            pool.read(format, &part.bytes, &context, parts)?
        } else {
            catching(format, || formats::read(format, &part.bytes, &context, parts))
        };
        outcome.map(|()| reading)
    }

    fn add_child(&mut self, child: &Part, parent: &[u8], at: usize, children: &mut Children) -> io::Result<()> {
        let limits = self.extractor.settings.limits;
        let size = child.bytes.len() as u64;
        children.limit = if self.ancestors.len() > limits.nesting as usize {
            Some(format!("it is nested more than {} levels deep", limits.nesting))
        } else if self.members_left == 0 {
            Some(format!("the item holds more than {} files", limits.members))
        } else if size > self.bytes_left {
            Some(format!("the item expands to more than {} bytes", self.expansion))
        } else {
            None
        };
        if children.limit.is_some() {
            return Ok(());
        }
        self.members_left -= 1;
        self.bytes_left -= size;
        children.count += 1;
        let digest = self.visit(child, format!("{}.{}", self.drafts[at].path, children.count), parent)?;
        // A child as long as its parent could be the parent itself, which cannot refer to itself.
        if (SMALLEST_INCLUSION..parent.len()).contains(&child.bytes.len())
            && let Some(placement) = &child.placement
        {
            children.inclusions.extend(Inclusion::prove(placement, parent, &child.bytes, digest));
        }
        Ok(())
    }

    fn complete(&mut self, at: usize, part: &Part, mut reading: Reading, children: Children) -> io::Result<()> {
        let draft = &mut self.drafts[at];
        reading.problems.retain(|problem| !part.problems.contains(problem));
        draft.problems.append(&mut reading.problems);
        draft.problems.extend(children.limit.map(|reason| Problem::new(ProblemCode::Limit, reason)));
        if reading.text.len() > self.text_left {
            reading.text.truncate(reading.text.floor_char_boundary(self.text_left));
            let reason = format!("only the first {FAMILY_TEXT_BYTES} bytes of an item's text are indexed");
            draft.problems.push(Problem::new(ProblemCode::Limit, reason));
            draft.reusable = false;
        }
        self.text_left -= reading.text.len();
        let text = reading.text.as_bytes();
        let spelling = if draft.file_type == <&str>::from(Format::Msg) { Spelling::Wide } else { Spelling::Utf8 };
        // Reading the text must not mean putting a large original together.
        let is_cheap = children.inclusions.is_empty() && draft.deflated_in_parent.is_none();
        draft.kept_text = is_cheap.then(|| KeptText::find(&reading.text, &part.bytes, spelling)).flatten();
        if draft.kept_text.is_none() && !text.is_empty() {
            let digest = Digest::of(text);
            self.keeper.keep(digest, text, &[])?;
            draft.kept_text = Some(KeptText::Blob(digest));
        }
        // A file time says when mail was copied, not when it was written.
        if reading.kind != Kind::Email && reading.fields.time(Field::LastModifiedDate).is_none() {
            reading.fields.set_some(Field::LastModifiedDate, part.modified);
        }
        if let Some(format) = reading.format {
            draft.file_type = <&str>::from(format).into();
        }
        draft.kind = reading.kind;
        draft.fields = reading.fields;
        draft.text = reading.text;
        Ok(())
    }
}

fn proven_deflated(part: &Part, parent: &[u8]) -> Option<std::ops::Range<usize>> {
    let Some(Placement::Deflated(range)) = &part.placement else { return None };
    let again = inflate(parent.get(range.clone())?, part.bytes.len() as u64).ok()?;
    (again == *part.bytes).then(|| range.clone())
}

/// Gives each record its DocDate: its own best date, or else its parent's.
fn settle_dates(family: &mut [Draft]) {
    let mut ancestors = Vec::new();
    for draft in family {
        ancestors.truncate(draft.path.matches('.').count());
        let is_mime = draft.file_type == <&str>::from(Format::Mime);
        let (date, source) = match document_date(draft.kind, &draft.fields) {
            Some((date, Some(Field::DeliveryTime))) if is_mime => (Some(date), Some("Received")),
            Some((date, source)) => (Some(date), source.map(Field::name)),
            None => {
                let date = ancestors.last().copied().flatten();
                (date, date.map(|_| "Parent"))
            }
        };
        draft.fields.set_some(Field::DocDate, date);
        draft.fields.set_some(Field::DocDateSource, source);
        ancestors.push(date);
    }
}
