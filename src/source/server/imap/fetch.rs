//! Fetching messages, many to a command.

use std::collections::HashMap;

use super::Account;
use super::folders::Selectable;
use super::listing::{examine, uid_of, validity_of};
use super::reply::{Attributes, Reply, Token};
use super::session::{Command, Session};
use crate::formats::Format;
use crate::model::{Cause, Failure, Field, Limits, Time};
use crate::source::server::net::Fault;
use crate::source::server::read_ahead::undelivered;
use crate::source::{Fetched, Place};

/// What Exchange delivers in place of an item that it cannot convert.
const EXCHANGE_NOTICE: &[u8] = b"Subject: Retrieval using the IMAP4 protocol failed";

type Delivered = HashMap<u32, Result<Fetched, Failure>>;

/// When a command fails, the messages that may be to blame are tried alone, so that a bad one costs only itself.
pub fn all(account: &Account, folder: &Selectable, places: &[Place]) -> Vec<Result<Fetched, Failure>> {
    let uid = |place: &Place| uid_of(&place.key).unwrap_or_default();
    let mut delivered = Delivered::new();
    for alike in places.chunk_by(|one, other| validity_of(one.version) == validity_of(other.version)) {
        let ask = |uids: &[u32], delivered: &mut Delivered| {
            account.with_session(|session| {
                fetch(session, folder, validity_of(alike[0].version), uids, account.limits, delivered)
            })
        };
        let mut missing: Vec<_> = alike.iter().map(uid).collect();
        missing.sort_unstable();
        while !missing.is_empty()
            && let Err(fault) = account.patience.once(|| ask(&missing, &mut delivered))
        {
            missing.retain(|uid| !delivered.contains_key(uid));
            // A cut connection shows where the trouble starts, and a refusal does not.
            let suspects = if matches!(fault, Fault::Lasting(_)) { missing.len() } else { missing.len().min(1) };
            for suspect in missing.drain(..suspects) {
                if let Err(failure) = account.patience.run(|| ask(&[suspect], &mut delivered)) {
                    delivered.insert(suspect, Err(failure));
                }
            }
        }
    }
    places.iter().map(|place| delivered.remove(&uid(place)).unwrap_or_else(undelivered)).collect()
}

fn fetch(
    session: &mut Session,
    folder: &Selectable,
    validity: u64,
    uids: &[u32],
    limits: Limits,
    delivered: &mut Delivered,
) -> Result<(), Fault> {
    let open = session.examined.as_ref().filter(|(name, _)| *name == folder.name).map(|(_, validity)| *validity);
    let current = match open.filter(|open| u64::from(*open) == validity) {
        Some(open) => open,
        None => examine(session, &folder.name, None)?.validity,
    };
    if u64::from(current) != validity {
        return Err(Failure::new(Cause::Changed, "the folder's UIDVALIDITY changed after it was listed").into());
    }
    let runs = uids.chunk_by(|one, next| one.checked_add(1) == Some(*next));
    let set: Vec<_> = runs.map(|run| format!("{}:{}", run[0], run[run.len() - 1])).collect();
    let mut arrived = Delivered::new();
    let outcome = session.run(Command::Fetch { uids: &set.join(",") }, |reply| {
        if let Reply::Data(tokens) = reply
            && let Some(mut attributes) = Attributes::of(tokens)
            && let Some((uid, body)) = attributes.uid().zip(attributes.take("BODY[]"))
        {
            arrived.insert(uid, item(body, &attributes, limits));
        }
    });
    // A server that fails to read a message pads it to the promised length, and says so only afterwards.
    match &outcome {
        Ok(()) => delivered.extend(arrived),
        Err(Fault::Lasting(_)) => {}
        Err(_) => {
            let last = arrived.keys().copied().max();
            delivered.extend(arrived.into_iter().filter(|(uid, _)| Some(*uid) != last));
        }
    }
    // A session that was opened before a message arrived may not know of it yet.
    session.examined.take_if(|_| uids.iter().any(|uid| !delivered.contains_key(uid)));
    match outcome {
        Ok(()) if open.is_some() && session.examined.is_none() => Err(Fault::malformed("a message is missing from it")),
        outcome => outcome,
    }
}

fn item(body: Token, attributes: &Attributes, limits: Limits) -> Result<Fetched, Failure> {
    let bytes = match body {
        Token::Text(bytes) => bytes,
        Token::TooLarge(size) => return limits.admit(size).and_then(|()| undelivered()),
        Token::Nil | Token::List(_) => return undelivered(),
    };
    let mut header = bytes.split(|byte| *byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    if header.any(|line| line.starts_with(EXCHANGE_NOTICE)) {
        let message = "Exchange sent its notice \"Retrieval using the IMAP4 protocol failed\" instead of the item";
        return Err(Failure::new(Cause::Undelivered, message));
    }
    let flags = attributes.get("FLAGS").unwrap_or(&Token::Nil);
    let date = attributes.get("INTERNALDATE").and_then(Token::text).unwrap_or_default();
    let stored = jiff::Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", date.trim()).ok().map(Time::from);

    let mut fetched = Fetched::default();
    fetched.fields.set(Field::UnRead, !flags.has(r"\Seen"));
    fetched.fields.set_some(Field::Flagged, flags.has(r"\Flagged").then_some(true));
    fetched.fields.set_some(Field::Answered, flags.has(r"\Answered").then_some(true));
    fetched.fields.set_some(Field::Sent, flags.has(r"\Draft").then_some(false));
    fetched.fields.set_some(Field::CreationDate, stored);
    let lasting: Vec<_> = flags.list().iter().filter(|flag| !flag.is(r"\Recent")).filter_map(Token::text).collect();
    fetched.envelope = format!("FLAGS ({}) INTERNALDATE \"{date}\"", lasting.join(" ")).into_bytes();
    fetched.item.fallback_format = Some(Format::Mime);
    fetched.item.bytes = bytes.into();
    Ok(fetched)
}
