//! TNEF (MS-OXTNEF), the format of `winmail.dat`.

mod legacy;
mod properties;

use std::borrow::Cow;

use self::properties::{List, read_list};
use super::mapi::{Attachment, DEEPEST_MESSAGE, Data, Message, Object, Problems, Properties, Type, Value, keys};
use crate::formats::binary::Cursor;
use crate::model::{Problem, ProblemCode};

const SIGNATURE: [u8; 4] = [0x78, 0x9F, 0x3E, 0x22];
const MESSAGE_LEVEL: u8 = 1;
const ATTACHMENT_LEVEL: u8 = 2;
const MESSAGE_CLASS: u16 = 0x8008;
const NEW_ATTACHMENT: u16 = 0x9002;
const MESSAGE_PROPERTIES: u16 = 0x9003;
const RECIPIENTS: u16 = 0x9004;
const ATTACHMENT_PROPERTIES: u16 = 0x9005;

pub fn parse(bytes: &[u8]) -> Result<Message<'_>, Problem> {
    parse_nested(bytes, 0).ok_or_else(|| Problem::new(ProblemCode::Corrupt, "it does not start as TNEF does"))
}

/// A message or an attachment, while its attributes come in.
#[derive(Default)]
struct Pending<'a> {
    mapi: List<'a>,
    legacy: List<'a>,
    problems: Problems,
}

impl<'a> Pending<'a> {
    fn finish(mut self) -> (Properties<'a>, Problems) {
        // Of two values with one key and type the first is kept, and MAPI's is the more exact.
        self.mapi.append(&mut self.legacy);
        (self.mapi.into(), self.problems)
    }
}

struct Attribute<'a> {
    level: u8,
    id: u16,
    data: &'a [u8],
    fault: Option<&'static str>,
}

fn parse_nested(bytes: &[u8], depth: usize) -> Option<Message<'_>> {
    let mut input = Cursor(bytes.strip_prefix(&SIGNATURE)?.get(2..)?);
    let (mut own, mut recipients, mut attachments) = (Pending::default(), Vec::new(), Vec::new());
    while let Some(Attribute { level, id, data, fault }) = next_attribute(&mut input) {
        if level == ATTACHMENT_LEVEL && (id == NEW_ATTACHMENT || attachments.is_empty()) {
            attachments.push(Pending::default());
        }
        let target = attachments.last_mut().filter(|_| level == ATTACHMENT_LEVEL).unwrap_or(&mut own);
        let is_whole = match id {
            MESSAGE_PROPERTIES | ATTACHMENT_PROPERTIES => read_list(&mut Cursor(data), &mut target.mapi).is_some(),
            RECIPIENTS => read_recipients(&mut Cursor(data), &mut recipients).is_some(),
            _ => {
                legacy::translate(id, data, &mut target.legacy);
                true
            }
        };
        if let Some(fault) = fault.or((!is_whole).then_some("breaks off")) {
            target.problems.note(ProblemCode::Corrupt, format!("its TNEF attribute {id:#06X} {fault}"));
        }
    }
    // Gateways append line breaks or padding.
    if !input.0.iter().all(|byte| b"\0\r\n".contains(byte)) {
        let message = format!("its last {} bytes are not TNEF", input.0.len());
        own.problems.note(ProblemCode::Corrupt, message);
    }
    let (properties, problems) = own.finish();
    let attachments = attachments.into_iter().map(|pending| attachment(pending, depth)).collect();
    Some(Message { properties, recipients, attachments, problems })
}

fn next_attribute<'a>(input: &mut Cursor<'a>) -> Option<Attribute<'a>> {
    let level = *input.0.first().filter(|level| matches!(**level, MESSAGE_LEVEL | ATTACHMENT_LEVEL))?;
    let mut header = Cursor(&input.take(9)?[1..]);
    let (id, length) = (header.u32()? as u16, header.u32()? as usize);
    let data = input.take(length.min(input.0.len()))?;
    let sum = data.iter().fold(0u16, |sum, &byte| sum.wrapping_add(byte.into()));
    let fault = match input.u16() {
        None => Some("is cut short"),
        // Old writers sum the class wrongly.
        Some(stored) => (stored != sum && id != MESSAGE_CLASS).then_some("has a wrong checksum"),
    };
    Some(Attribute { level, id, data, fault })
}

fn read_recipients<'a>(input: &mut Cursor<'a>, recipients: &mut Vec<Properties<'a>>) -> Option<()> {
    for _ in 0..input.u32()? {
        let mut row = List::new();
        read_list(input, &mut row)?;
        recipients.push(row.into());
    }
    Some(())
}

fn attachment(mut pending: Pending<'_>, depth: usize) -> Attachment<'_> {
    let at = pending.mapi.iter().position(|(key, value)| *key == keys::ATTACH_DATA && value.kind == Type::OBJECT);
    // An object starts with the id of its interface.
    let content = at.and_then(|at| match pending.mapi.remove(at).1 {
        Value { data: Data::Bytes(Cow::Borrowed(bytes)), .. } => bytes.get(16..),
        _ => None,
    });
    let (mut properties, problems) = pending.finish();
    let object = content.map(|bytes| {
        // Beside an object, the old attribute holds only a placeholder.
        properties.remove(&keys::ATTACH_DATA);
        let message = (depth < DEEPEST_MESSAGE).then(|| parse_nested(bytes, depth + 1)).flatten();
        message.map_or(Object::Storage(bytes.into()), |message| Object::Message(Box::new(message)))
    });
    Attachment { properties, object, problems }
}
