//! Fetching items of every class: mail as MIME, and the rest from its properties.

use super::Mailbox;
use super::operation::{Operation, Shape};
use super::xml::Element;
use crate::formats::Format;
use crate::model::{Cause, Failure, Field, Fields, Role, Time};
use crate::source::Fetched;
use crate::source::server::net::{Fault, Rejection};
use crate::source::server::rebuilt::{DEEPEST_ITEM, Dialect, Rebuilt, SERVER_FORM};

const NO_MIME: &[&str] =
    &["ErrorMimeContentConversionFailed", "ErrorUnsupportedMimeConversion", "ErrorContentConversionFailed"];
/// Exchange's iCalendar leaves out attendees and attachments, and the others have no faithful form either.
const NOT_MAIL: [&str; 6] =
    ["ipm.appointment.", "ipm.contact.", "ipm.distlist.", "ipm.task.", "ipm.stickynote.", "ipm.activity."];

const PARTIES: [(&str, Role); 8] = [
    ("From", Role::From),
    ("Organizer", Role::From),
    ("ToRecipients", Role::To),
    ("RequiredAttendees", Role::To),
    ("CcRecipients", Role::Cc),
    ("OptionalAttendees", Role::Cc),
    ("BccRecipients", Role::Bcc),
    ("Resources", Role::Bcc),
];

pub fn fetch(mailbox: &Mailbox, ids: &[&str]) -> Vec<Result<Fetched, Failure>> {
    let alone = |id: &&str| fetch(mailbox, &[id]).remove(0);
    let parts = match mailbox.api.call(Operation::GetItem { ids, shape: Shape::Mime }) {
        Ok(answer) => answer.parts,
        Err(rejection) if ids.len() == 1 => vec![Err(rejection)],
        // One item may be to blame.
        Err(_) => return ids.iter().map(alone).collect(),
    };
    let outcome = |(id, part): (&&str, Result<Element, Rejection>)| match part {
        Ok(message) => delivered(mailbox, id, first(&message, "Items")?),
        Err(rejection) if rejection.is_any(NO_MIME) => {
            let (rebuilt, item) = from_properties(mailbox, id, 0).map_err(|_| rejection.failure)?;
            let code = rejection.code.unwrap_or_default();
            let fetched = if is_mail(&item) { rebuilt.into_fetched_mail(&code) } else { rebuilt.into_fetched() };
            Ok(Fetched { fields: fields(&item), ..fetched })
        }
        Err(rejection) if ids.len() > 1 && rejection.is_any(&["ErrorBatchProcessingStopped"]) => alone(id),
        Err(rejection) => Err(rejection.failure),
    };
    ids.iter().zip(parts).map(outcome).collect()
}

fn delivered(mailbox: &Mailbox, id: &str, item: &Element) -> Result<Fetched, Failure> {
    if item.id_at("ItemId") != Some(id) {
        return Err(Fault::malformed("it holds another item than was asked for").into_failure());
    }
    let mime = content(item, "MimeContent");
    let mut fetched = Fetched::default();
    if is_mail(item) {
        (fetched.item.bytes, fetched.item.fallback_format) = (mime?.into(), Some(Format::Mime));
    } else {
        let (mut rebuilt, _) = from_properties(mailbox, id, 0)?;
        rebuilt.0.properties.set(SERVER_FORM, mime.unwrap_or_default());
        fetched = rebuilt.into_fetched();
    }
    Ok(Fetched { fields: fields(item), ..fetched })
}

fn is_mail(item: &Element) -> bool {
    let class = item.text_at("ItemClass").to_lowercase() + ".";
    !NOT_MAIL.iter().any(|other| class.starts_with(other))
}

fn fields(item: &Element) -> Fields {
    let flag = |path| item.text_at(path).parse::<bool>().ok();
    let mut fields = Fields::default();
    fields.set_some(Field::EntryID, item.id_at("ItemId"));
    fields.set(Field::MessageType, item.text_at("ItemClass"));
    fields.set_some(Field::UnRead, flag("IsRead").map(|is_read| !is_read));
    fields.set_some(Field::Sent, flag("IsDraft").map(|is_draft| !is_draft));
    fields.set_some(Field::Flagged, (item.text_at("Flag/FlagStatus") == "Flagged").then_some(true));
    fields.set_some(Field::DeliveryTime, Time::from_iso(item.text_at("DateTimeReceived")));
    fields.set_list(Field::Category, item.children_at("Categories").iter().map(|category| &category.text));
    fields
}

fn from_properties(mailbox: &Mailbox, id: &str, depth: usize) -> Result<(Rebuilt, Element), Failure> {
    let mut answer = mailbox.api.call(Operation::GetItem { ids: &[id], shape: Shape::Properties })?;
    let item = first(&answer.parts.remove(0)?, "Items")?.clone();
    Ok((rebuild(mailbox, &item, &answer.xml, depth)?, item))
}

fn rebuild(mailbox: &Mailbox, item: &Element, xml: &str, depth: usize) -> Result<Rebuilt, Failure> {
    if depth > DEEPEST_ITEM {
        return Err(Failure::new(Cause::Undelivered, format!("it holds items more than {DEEPEST_ITEM} levels deep")));
    }
    let (class, answer) = (item.text_at("ItemClass"), &xml.as_bytes()[item.range.clone()]);
    let mut rebuilt = Rebuilt::new(class, answer, Dialect::Ews, |path| item.at(path).map(Element::words));
    rebuilt.set_body(item.text_at("Body"), item.at("Body").and_then(|body| body.attribute("BodyType")) == Some("HTML"));
    for (path, role) in PARTIES {
        item.children_at(path).iter().map(party).for_each(|(name, address)| rebuilt.add_party(role, name, address));
    }
    rebuilt.set_members(item.children_at("Members").iter().map(party));
    for exception in item.children_at("ModifiedOccurrences").iter().filter_map(|own| own.id_at("ItemId")) {
        rebuilt.attach_item(from_properties(mailbox, exception, depth + 1)?.0);
    }
    let mut total = 0;
    for attachment in item.children_at("Attachments") {
        total += u64::from(attachment.text_at("Size").parse::<u32>().unwrap_or(0));
        mailbox.limits.admit(total)?;
        attach(mailbox, attachment.id_at("AttachmentId").unwrap_or_default(), &mut rebuilt, depth)?;
    }
    Ok(rebuilt)
}

fn attach(mailbox: &Mailbox, id: &str, rebuilt: &mut Rebuilt, depth: usize) -> Result<(), Failure> {
    let ask = |shape| {
        let mut answer = mailbox.api.call(Operation::GetAttachment { id, shape })?;
        answer.parts.remove(0).map(|message| (message, answer.xml))
    };
    let (message, xml) =
        ask(Shape::Mime).or_else(|own| if own.is_any(NO_MIME) { ask(Shape::Properties) } else { Err(own) })?;
    let attachment = first(&message, "Attachments")?;
    let name = attachment.text_at("Name");
    match attachment.children.iter().find(|child| !child.children.is_empty()) {
        Some(item) if is_mail(item) && item.at("MimeContent").is_some() => {
            rebuilt.attach_file(&format!("{name}.eml"), None, content(item, "MimeContent")?);
        }
        Some(item) => rebuilt.attach_item(rebuild(mailbox, item, &xml, depth + 1)?),
        None => {
            let id = attachment.at("ContentId").map(|id| id.text.as_str());
            rebuilt.attach_file(name, id, content(attachment, "Content")?);
        }
    }
    Ok(())
}

/// A recipient is a mailbox; an attendee or a member holds one.
fn party(element: &Element) -> (&str, &str) {
    let mailbox = element.at("Mailbox").unwrap_or(element);
    (mailbox.text_at("Name"), mailbox.text_at("EmailAddress"))
}

fn first<'a>(message: &'a Element, list: &str) -> Result<&'a Element, Failure> {
    message.children_at(list).first().ok_or_else(|| Fault::malformed("it says success, but is empty").into_failure())
}

fn content(element: &Element, path: &str) -> Result<Vec<u8>, Failure> {
    let decoded = element.at(path).and_then(|own| base64_simd::forgiving_decode_to_vec(own.text.as_bytes()).ok());
    decoded.ok_or_else(|| Fault::malformed(format_args!("{path} is missing, or is not base64")).into_failure())
}
