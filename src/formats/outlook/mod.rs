//! Outlook's formats, over one MAPI model.
//!
//! `pst`, `msg` and `tnef` turn bytes into a [`mapi::Message`], and `item` turns that into fields, text and children.
//! A PST item is archived as the `.msg` that [`write_msg`] makes of it.

mod item;
pub mod mapi;
mod msg;
pub mod pst;

mod tnef;

pub use item::Series;
pub use msg::{is_msg, parse as parse_msg, write as write_msg};

use self::item::Item;
use self::mapi::Message;
use super::{Body, Context, Parts, Reading};
use crate::model::Problem;

pub fn read_msg(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    read(msg::parse(bytes), bytes, context, parts)
}

pub fn read_tnef(bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    read(tnef::parse(bytes), bytes, context, parts)
}

pub fn msg_body(bytes: &[u8], context: &Context) -> Body {
    msg::parse(bytes).map(|message| Item::new(&message, context).body()).unwrap_or_default()
}

pub fn tnef_body(bytes: &[u8], context: &Context) -> Body {
    tnef::parse(bytes).map(|message| Item::new(&message, context).body()).unwrap_or_default()
}

/// The item in a `.msg` or TNEF file, of any class, as an Internet message.
pub fn to_mime(msg: &[u8], context: &Context) -> Result<Vec<u8>, Problem> {
    let message = tnef::parse(msg).or_else(|_| msg::parse(msg))?;
    Ok(Item::new(&message, context).to_mime())
}

/// How the appointment in a `.msg` or TNEF file repeats, if iCalendar can say it.
pub fn series(msg: &[u8], context: &Context) -> Option<Series> {
    Item::new(&tnef::parse(msg).or_else(|_| msg::parse(msg)).ok()?, context).series()
}

fn read(parsed: Result<Message, Problem>, file: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    match parsed {
        Ok(message) => Item::new(&message, context).read(file, parts),
        Err(problem) => Reading::failed(problem.code, problem.message),
    }
}
