//! The Graph fake's messages, events, contacts and tasks.

use serde_json::{Value, json};

use super::graph::{Call, error, ok};
use super::http::{Delivery, Response};
use super::tenant::{Folder, Item, Mailbox};

pub fn is_message(item: &Item) -> bool {
    item.class.starts_with("IPM.Note")
}

pub fn route(call: &Call, mailbox: &Mailbox, path: &[&str]) -> Result<Response, Response> {
    let (permission, class, role) = match path[0] {
        "calendars" => ("Calendars.Read", "IPF.Appointment", "calendar"),
        "contacts" | "contactFolders" => ("Contacts.Read", "IPF.Contact", "contacts"),
        "todo" => ("Tasks.Read.All", "IPF.Task", "tasks"),
        _ => ("Mail.Read", "", ""),
    };
    call.needs(permission)?;
    let containers = |describe: &dyn Fn(&Folder) -> Value| {
        Ok(call.page(mailbox.folders.iter().filter(|folder| folder.class == class).map(describe).collect(), None))
    };
    let (folder, rest) = match path {
        ["calendars"] => {
            return containers(&|own| json!({"id": own.id, "name": own.name, "isDefaultCalendar": own.role == role}));
        }
        ["todo", "lists"] => {
            let known = |own: &Folder| if own.role == role { "defaultList" } else { "none" };
            return containers(&|own| json!({"id": own.id, "displayName": own.name, "wellknownListName": known(own)}));
        }
        ["contactFolders"] | ["contactFolders", _, "childFolders"] => {
            let children = mailbox.children(mailbox.folder(path.get(1).unwrap_or(&role)).unwrap());
            return Ok(
                call.page(children.iter().map(|own| json!({"id": own.id, "displayName": own.name})).collect(), None)
            );
        }
        ["messages" | "contacts", rest @ ..] => (&role, rest),
        ["calendars" | "contactFolders", folder, _, rest @ ..] | ["todo", "lists", folder, _, rest @ ..] => {
            (folder, rest)
        }
        _ => return Err(error(400, "BadRequest")),
    };
    let Some((id, rest)) = rest.split_first() else {
        let items = mailbox.folder(folder).unwrap().items.iter().filter(|item| item.class != "IPM.DistList");
        return Ok(call.page(items.map(describe).collect(), None));
    };
    let item = mailbox.item(id.trim_end_matches("-moved")).ok_or_else(|| error(404, "ErrorItemNotFound"))?;
    Ok(match (rest, item.fault) {
        ([], _) if id.ends_with("-moved") => ok(json!({"id": id, "type": "exception", "subject": "Postponed once"})),
        ([], _) if call.query.get("$expand") == Some(&"exceptionOccurrences") => {
            ok(json!({"id": id, "exceptionOccurrences": [{"id": format!("{id}-moved")}]}))
        }
        ([], _) => ok(describe(item)),
        (["$value"], Some(code)) => error(if code == "ErrorItemNotFound" { 404 } else { 500 }, code),
        (["$value"], None) => Response::new(200, "text/plain", &item.mime).delivered(Delivery::Streamed),
        (["attachments"], _) => {
            let kind = if item.class == "IPM.Task" { "taskFileAttachment" } else { "fileAttachment" };
            let file = json!({"@odata.type": format!("#microsoft.graph.{kind}"), "id": "A1", "name": "attached.txt"});
            call.page(item.attachment.filter(|_| !id.ends_with("-moved")).map(|_| file).into_iter().collect(), None)
        }
        (["attachments", "A1", "$value"], _) => Response::new(200, "text/plain", item.attachment.unwrap()),
        _ => error(404, "ErrorItemNotFound"),
    })
}

fn person(name: &str) -> Value {
    json!({"emailAddress": {"name": name, "address": format!("{}@example.org", name.to_lowercase())}})
}

fn moment(day: u8) -> Value {
    json!({"dateTime": format!("2024-03-{day:02}T09:00:00.0000000"), "timeZone": "UTC"})
}

pub fn message(item: &Item) -> Value {
    json!({
        "id": item.id, "changeKey": item.changed.to_string(), "subject": item.subject, "isRead": false, "isDraft": false,
        "categories": ["Blue"], "flag": {"flagStatus": "flagged"}, "receivedDateTime": "2024-03-01T09:00:00Z",
        "from": person("Ada"), "toRecipients": [person("Bruno")],
        "body": {"contentType": "html", "content": "<p>Grüße from the properties</p>"},
        "singleValueExtendedProperties": [
            {"id": "String 0x1a", "value": item.class}, {"id": "Integer 0xe08", "value": item.mime.len().to_string()},
        ],
    })
}

fn describe(item: &Item) -> Value {
    let (id, version, subject) = (&item.id, item.changed.to_string(), &item.subject);
    match item.class {
        "IPM.Appointment" => json!({
            "id": id, "changeKey": version, "subject": subject, "type": "seriesMaster", "start": moment(4), "end": moment(5),
            "isAllDay": false, "location": {"displayName": "Pier 7"}, "organizer": person("Ada"), "attendees": [person("Bruno")],
            "recurrence": {"pattern": {"type": "weekly", "interval": 1, "daysOfWeek": ["monday"]}},
            "body": {"contentType": "html", "content": "<p>Grüße from the properties</p>"},
        }),
        "IPM.Contact" => json!({
            "id": id, "changeKey": version, "displayName": subject, "title": "Dr", "companyName": "Harbour Estates",
            "emailAddresses": [{"name": subject, "address": "marta@harbour.example"}], "mobilePhone": "+1 202 555 0178",
            "businessAddress": {"street": "12 Quay Street"}, "homeAddress": {},
        }),
        "IPM.Task" => json!({
            "id": id, "title": subject, "status": "inProgress", "dueDateTime": moment(8),
            "hasAttachments": item.attachment.is_some(), "checklistItems": [{"displayName": "Ask Bruno"}],
            "lastModifiedDateTime": format!("2024-03-01T09:00:00.{:07}Z", item.changed),
        }),
        _ => message(item),
    }
}
