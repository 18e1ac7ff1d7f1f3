//! An item from its JSON and its attachments, where Graph has no MIME for it.

use serde_json::Value;

use super::api::{escape, text};
use super::{Mailbox, mail};
use crate::model::{Cause, Fields, Role};
use crate::source::server::net::Rejection;
use crate::source::server::rebuilt::{Dialect, Rebuilt, SERVER_FORM};

const PARTIES: [(&str, Role); 6] = [
    ("from", Role::From),
    ("organizer", Role::From),
    ("toRecipients", Role::To),
    ("attendees", Role::To),
    ("ccRecipients", Role::Cc),
    ("bccRecipients", Role::Bcc),
];

pub fn rebuild(mailbox: &Mailbox, link: &str, class: &str) -> Result<(Rebuilt, Fields), Rejection> {
    let (item, mut rebuilt) = with_attachments(mailbox, link, class)?;
    if item["type"] == "seriesMaster" {
        let (series, bytes) = mailbox.api.object_and_bytes(&format!(
            "{link}?$select=cancelledOccurrences,exceptionOccurrences&$expand=exceptionOccurrences"
        ))?;
        rebuilt.0.properties.set(SERVER_FORM, bytes);
        let events = link.rsplit_once('/').map_or(link, |(events, _)| events);
        for exception in entries(&series["exceptionOccurrences"]) {
            rebuilt.attach_item(
                with_attachments(mailbox, &format!("{events}/{}", escape(text(exception, "id"))), class)?.1,
            );
        }
    }
    if class == "IPM.Contact" {
        match mailbox.api.bytes(&format!("{link}/photo/$value"), mailbox.limits.item_bytes) {
            Ok(bytes) => rebuilt.attach_file("ContactPicture.jpg", None, bytes),
            Err(rejection) if rejection.failure.cause == Cause::Missing => {}
            Err(rejection) => return Err(rejection),
        }
    }
    let steps: Vec<_> = entries(&item["checklistItems"]).iter().map(|step| text(step, "displayName")).collect();
    if !steps.is_empty() {
        rebuilt.attach_file("Steps.txt", None, steps.join("\n").into_bytes());
    }
    Ok((rebuilt, mail::fields(&item)))
}

fn with_attachments(mailbox: &Mailbox, link: &str, class: &str) -> Result<(Value, Rebuilt), Rejection> {
    let Mailbox { api, limits, .. } = mailbox;
    let is_task = class == "IPM.Task";
    let (item, bytes) =
        api.object_and_bytes(&format!("{link}{}", if is_task { "?$expand=checklistItems" } else { "" }))?;
    let mut rebuilt = Rebuilt::new(class, &bytes, Dialect::Graph, |path| item.pointer(&format!("/{path}")).map(words));
    rebuilt.set_body(text(&item["body"], "content"), item["body"]["contentType"] == "html");
    for (property, role) in PARTIES {
        for party in entries(&item[property]).iter().map(|party| &party["emailAddress"]) {
            rebuilt.add_party(role, text(party, "name"), text(party, "address"));
        }
    }
    // `hasAttachments` leaves out pictures in the body, and contacts have none.
    if class == "IPM.Contact" || is_task && item["hasAttachments"] != true {
        return Ok((item, rebuilt));
    }
    let mut total = 0;
    for attachment in api.all(&format!("{link}/attachments"))? {
        let content = match text(&attachment, "@odata.type") {
            // It is only a link to a file in the cloud.
            "#microsoft.graph.referenceAttachment" => attachment.to_string().into_bytes(),
            _ => {
                api.bytes(&format!("{link}/attachments/{}/$value", escape(text(&attachment, "id"))), limits.item_bytes)?
            }
        };
        total += content.len() as u64;
        limits.admit(total)?;
        rebuilt.attach_file(text(&attachment, "name"), attachment["contentId"].as_str(), content);
    }
    Ok((item, rebuilt))
}

/// A list's entries, or a single value as the only one.
fn entries(value: &Value) -> &[Value] {
    match value {
        Value::Array(entries) => entries,
        Value::Null => &[],
        single => std::slice::from_ref(single),
    }
}

/// All the text in a value.
fn words(value: &Value) -> String {
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::String(text) => return text.clone(),
        Value::Array(entries) => entries.iter().map(words).collect(),
        Value::Object(properties) => properties.values().map(words).collect(),
        other => return other.to_string(),
    };
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}
