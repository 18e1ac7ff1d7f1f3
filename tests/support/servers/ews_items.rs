//! The EWS fake's items.

use base64_simd::STANDARD;
use quick_xml::escape::escape;

use super::ews::Part;
use super::tenant::Item;

fn element(item: &Item) -> &'static str {
    match item.class {
        "IPM.Appointment" => "CalendarItem",
        "IPM.Contact" => "Contact",
        "IPM.DistList" => "DistributionList",
        "IPM.Task" => "Task",
        _ => "Message",
    }
}

pub fn listed(item: &Item) -> String {
    let (element, Item { id, changed, mime, .. }) = (element(item), item);
    format!("<t:{element}><t:ItemId Id=\"{id}\" ChangeKey=\"{changed}\"/><t:Size>{}</t:Size></t:{element}>", mime.len())
}

/// An id that ends in `-moved` is a changed occurrence of the appointment.
pub fn get(item: &Item, id: &str, with_mime: bool) -> Part {
    let element = element(item);
    let identity =
        format!("<t:ItemId Id=\"{id}\" ChangeKey=\"{}\"/><t:ItemClass>{}</t:ItemClass>", item.changed, item.class);
    let state = "<t:DateTimeReceived>2024-03-01T09:00:00Z</t:DateTimeReceived>\
        <t:Categories><t:String>Blue</t:String></t:Categories><t:Flag><t:FlagStatus>Flagged</t:FlagStatus></t:Flag>";
    let content = match item.fault {
        Some(code) if with_mime || code != "ErrorMimeContentConversionFailed" => return Err(code),
        _ if with_mime && ["Task", "DistributionList"].contains(&element) => {
            return Err("ErrorUnsupportedMimeConversion");
        }
        _ if with_mime => {
            let (mime, unread) = (
                STANDARD.encode_to_string(&item.mime),
                if element == "Message" { "<t:IsRead>false</t:IsRead>" } else { "" },
            );
            format!("<t:MimeContent CharacterSet=\"UTF-8\">{mime}</t:MimeContent>{identity}{state}{unread}")
        }
        _ if id.ends_with("-moved") => format!("{identity}<t:Subject>Postponed once</t:Subject>"),
        _ => {
            let files = item.attachment.map(|_| format!("<t:Attachments>{}</t:Attachments>", file(item, "")));
            // Exchange writes control characters as references, which XML forbids.
            let subject = escape(&item.subject).replace('\u{b}', "&#xB;");
            let body = "<t:Body BodyType=\"HTML\">&lt;p&gt;Grüße from the properties&lt;/p&gt;</t:Body>";
            format!(
                "{identity}<t:Subject>{subject}</t:Subject>{body}{}{state}{}",
                files.unwrap_or_default(),
                own_properties(item)
            )
        }
    };
    Ok(format!("<m:Items><t:{element}>{content}</t:{element}></m:Items>"))
}

fn own_properties(item: &Item) -> String {
    let [ada, bruno] = ["Ada", "Bruno"].map(|name| {
        format!(
            "<t:Mailbox><t:Name>{name}</t:Name><t:EmailAddress>{}@example.org</t:EmailAddress></t:Mailbox>",
            name.to_lowercase()
        )
    });
    let (id, name) = (&item.id, &item.subject);
    let times = "<t:Start>2024-03-04T09:00:00Z</t:Start><t:End>2024-03-05T09:00:00Z</t:End>";
    match element(item) {
        "CalendarItem" => format!(
            "{times}<t:Location>Pier 7</t:Location><t:Organizer>{ada}</t:Organizer>\
             <t:RequiredAttendees><t:Attendee>{bruno}</t:Attendee></t:RequiredAttendees>\
             <t:Recurrence><t:WeeklyRecurrence><t:Interval>1</t:Interval><t:DaysOfWeek>Monday</t:DaysOfWeek></t:WeeklyRecurrence>\
             <t:NoEndRecurrence><t:StartDate>2024-03-04</t:StartDate></t:NoEndRecurrence></t:Recurrence>\
             <t:ModifiedOccurrences><t:Occurrence><t:ItemId Id=\"{id}-moved\"/>{times}\
             <t:OriginalStart>2024-03-11T09:00:00Z</t:OriginalStart></t:Occurrence></t:ModifiedOccurrences>"
        ),
        "Contact" => format!(
            "<t:DisplayName>{name}</t:DisplayName><t:CompanyName>Harbour Estates</t:CompanyName>\
             <t:EmailAddresses><t:Entry Key=\"EmailAddress1\">marta@harbour.example</t:Entry></t:EmailAddresses>\
             <t:PhysicalAddresses><t:Entry Key=\"Business\"><t:Street>12 Quay Street</t:Street></t:Entry></t:PhysicalAddresses>\
             <t:PhoneNumbers><t:Entry Key=\"MobilePhone\">+1 202 555 0178</t:Entry></t:PhoneNumbers>"
        ),
        "DistributionList" => {
            format!("<t:DisplayName>{name}</t:DisplayName><t:Members><t:Member>{bruno}</t:Member></t:Members>")
        }
        "Task" => "<t:DueDate>2024-03-08T09:00:00Z</t:DueDate><t:Status>InProgress</t:Status>".to_owned(),
        _ => format!("<t:ToRecipients>{bruno}</t:ToRecipients><t:From>{ada}</t:From>"),
    }
}

fn file(item: &Item, content: &str) -> String {
    format!(
        "<t:FileAttachment><t:AttachmentId Id=\"{}\"/><t:Name>attached.txt</t:Name>{content}</t:FileAttachment>",
        item.id
    )
}

pub fn attachment(item: &Item) -> String {
    let content = format!("<t:Content>{}</t:Content>", STANDARD.encode_to_string(item.attachment.unwrap()));
    format!("<m:Attachments>{}</m:Attachments>", file(item, &content))
}
