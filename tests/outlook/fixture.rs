//! Messages and stores to test with.

use std::io::Cursor;
use std::ops::ControlFlow;
use std::path::Path;

use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, Properties, Type, Value, keys};
use mailkeep::formats::outlook::pst::{Cipher, Layout};
use mailkeep::formats::{self, Context, Part, Reading};
use mailkeep::model::{Failure, Time};
use mailkeep::source::{Fetched, Found, Options, pst};

use crate::writer::{Format, TOP, Writer};

/// Not encoded, so that a test can find the bytes that it wants to damage.
pub const PLAIN: Format = Format { layout: Layout::Unicode, cipher: Cipher::None, is_ost: false };

pub fn every_format() -> impl Iterator<Item = Format> {
    [Layout::Ansi, Layout::Unicode, Layout::Wide].into_iter().flat_map(|layout| {
        [Cipher::None, Cipher::Permutative, Cipher::Cyclic].map(|cipher| Format { layout, cipher, is_ost: false })
    })
}

/// A message with only these properties.
pub fn item(properties: impl IntoIterator<Item = (Key, Value<'static>)>) -> Message<'static> {
    Message { properties: Properties::from(Vec::from_iter(properties)), ..Message::default() }
}

pub fn mail(subject: &str, body: &str) -> Message<'static> {
    let mut message = item([
        (keys::MESSAGE_CLASS, "IPM.Note".into()),
        (keys::SUBJECT, subject.into()),
        (keys::BODY, body.into()),
        (keys::MESSAGE_FLAGS, 1.into()),
        (keys::DISPLAY_TO, "Bruno".into()),
        (keys::CLIENT_SUBMIT_TIME, Time::from_unix(1_578_304_800).unwrap().into()),
    ]);
    message.set_sender("Ada", "ada@example.org");
    message.add_recipient(1, "Bruno", "bruno@example.org");
    message
}

pub fn attaching(mut message: Message<'static>, attachment: Attachment<'static>) -> Message<'static> {
    message.attachments.push(attachment);
    message
}

pub fn narrow(bytes: &[u8]) -> Value<'static> {
    Value::bytes(Type::STRING8, bytes.to_vec())
}

pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub fn store(format: Format, fill: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut out = Cursor::new(Vec::new());
    let mut writer = Writer::new(&mut out, "Personal Folders", format);
    fill(&mut writer);
    writer.finish().unwrap();
    out.into_inner()
}

pub fn add_folder(writer: &mut Writer, parent: u32, name: &str, messages: &[Message<'static>]) -> u32 {
    let folder = writer.add_folder(parent, name).unwrap();
    let rows: Vec<_> = messages.iter().map(|message| writer.write_message(folder, message).unwrap()).collect();
    writer.write_contents(folder, &rows).unwrap();
    folder
}

/// A store with these messages in its Inbox.
pub fn inbox(format: Format, messages: &[Message<'static>]) -> Vec<u8> {
    store(format, |writer| _ = add_folder(writer, TOP, "Inbox", messages))
}

/// Everything that a store gives as a source.
#[derive(Default)]
pub struct Contents {
    /// Each with its folder's path.
    pub items: Vec<(String, Fetched)>,
    /// Whatever would keep the mailbox from being complete.
    pub alarms: Vec<String>,
}

pub fn contents(path: &Path) -> Result<Contents, Failure> {
    let source = pst::open(path, &Options::default())?;
    let mut contents = Contents::default();
    for (index, folder) in source.folders().iter().enumerate() {
        let mut listed = 0;
        source.list(index, &mut |found| {
            listed += u64::from(matches!(found, Found::Item { .. }));
            match found {
                Found::Item { place, .. } | Found::Orphan(place) => match source.fetch(index, &place) {
                    Ok(fetched) => {
                        let lost = fetched.item.problems.iter().filter(|problem| problem.code.hides_text());
                        contents.alarms.extend(lost.map(|problem| problem.message.clone()));
                        contents.items.push((folder.path.to_string(), fetched));
                    }
                    Err(failure) => contents.alarms.push(failure.message),
                },
                Found::Gap { failure, .. } => contents.alarms.push(failure.message),
                Found::Ignored { .. } | Found::Warning(_) => {}
            }
            ControlFlow::Continue(())
        })?;
        if source.count(index)? != listed {
            contents.alarms.push(format!("the count of {} differs", folder.path));
        }
    }
    Ok(contents)
}

/// One record's reading, and its children.
pub fn read(format: formats::Format, bytes: &[u8], context: &Context) -> (Reading, Vec<Part<'static>>) {
    crate::support::keep_as_seed(format.into(), bytes);
    let mut parts = Vec::new();
    let reading = formats::read(format, bytes, context, &mut |part| {
        let Part { bytes, name, placement, problems, .. } = part;
        parts.push(Part { bytes: bytes.into_owned().into(), name, placement, problems, ..Part::default() });
        ControlFlow::Continue(())
    });
    (reading, parts)
}
