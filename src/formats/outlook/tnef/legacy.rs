//! The attributes that TNEF had before MAPI, as the properties that they stand for (MS-OXTNEF 2.3).

use super::properties::List;
use crate::formats::binary::{Cursor, u16_at, u32_at};
use crate::formats::outlook::mapi::{Type, Value, keys};
use crate::model::Time;

/// Appends what the attribute with this id says, if it is one that we know.
pub fn translate<'a>(id: u16, data: &'a [u8], list: &mut List<'a>) -> Option<()> {
    let property = match id {
        0x0006 => (keys::START_DATE, date(data)?),
        0x0007 => (keys::END_DATE, date(data)?),
        0x8000 => return sender(data, list),
        0x8004 => (keys::SUBJECT, text(data)),
        0x8005 => (keys::CLIENT_SUBMIT_TIME, date(data)?),
        0x8006 => (keys::DELIVERY_TIME, date(data)?),
        0x8008 => (keys::MESSAGE_CLASS, class(data)),
        0x800C => (keys::BODY, text(data)),
        0x800D => (keys::IMPORTANCE, (3 - i32::from(u16_at(data, 0)?)).into()),
        0x800F => (keys::ATTACH_DATA, Value::bytes(Type::BINARY, data)),
        0x8010 => (keys::ATTACH_FILENAME, text(data)),
        0x8012 => (keys::CREATION_TIME, date(data)?),
        0x8013 | 0x8020 => (keys::LAST_MODIFICATION_TIME, date(data)?),
        0x9007 => (keys::MESSAGE_CODEPAGE, (u32_at(data, 0)? as i32).into()),
        _ => return None,
    };
    list.push(property);
    Some(())
}

fn text(data: &[u8]) -> Value<'_> {
    Value::bytes(Type::STRING8, Cursor(data).terminated(1))
}

/// These dates name no time zone. They count only where no MAPI property gives the time.
fn date(data: &[u8]) -> Option<Value<'static>> {
    Time::from_clock([0, 2, 4, 6, 8, 10].map(|at| u16_at(data, at).map_or(0, i32::from))).map(Value::from)
}

fn class(data: &[u8]) -> Value<'_> {
    let stored = Cursor(data).terminated(1);
    let modern: &[u8] = match stored.strip_prefix(b"Microsoft Mail v3.0 ").unwrap_or(stored) {
        b"IPM.Microsoft Mail.Note" => b"IPM.Note",
        b"IPM.Microsoft Mail.Read Receipt" => b"Report.IPM.Note.IPNRN",
        b"IPM.Microsoft Mail.Non-Delivery" => b"Report.IPM.Note.NDR",
        b"IPM.Microsoft Schedule.MtgReq" => b"IPM.Schedule.Meeting.Request",
        b"IPM.Microsoft Schedule.MtgCncl" => b"IPM.Schedule.Meeting.Canceled",
        b"IPM.Microsoft Schedule.MtgRespP" => b"IPM.Schedule.Meeting.Resp.Pos",
        b"IPM.Microsoft Schedule.MtgRespN" => b"IPM.Schedule.Meeting.Resp.Neg",
        b"IPM.Microsoft Schedule.MtgRespA" => b"IPM.Schedule.Meeting.Resp.Tent",
        _ => stored,
    };
    text(modern)
}

/// A header with two lengths, then a name and `TYPE:address`.
fn sender<'a>(data: &'a [u8], list: &mut List<'a>) -> Option<()> {
    let (name, address) = data.get(8..)?.split_at_checked(u16_at(data, 4)?.into())?;
    list.push((keys::SENDER.name, text(name)));
    let colon = memchr::memchr(b':', address)?;
    list.push((keys::SENDER.address_type, text(&address[..colon])));
    list.push((keys::SENDER.address, text(&address[colon + 1..])));
    Some(())
}
