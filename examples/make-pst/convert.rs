//! An Internet message as Outlook would store it.

use std::ops::ControlFlow;

use mailkeep::formats::outlook::mapi::{Attachment, Message, Properties, keys};
use mailkeep::formats::{Context, Format, Part, mime};
use mailkeep::model::{Field, Role};

const UTF_8: i32 = 65001;
const DEEPEST: usize = 32;
const READ: i32 = 0x01;
const HAS_ATTACHMENTS: i32 = 0x10;

pub fn message(bytes: &[u8], is_read: bool, depth: usize) -> Message<'static> {
    let (context, mut message) = (Context::default(), Message::default());
    let fields = mime::read(bytes, &context, &mut |part| {
        message.attachments.push(attachment(part, depth));
        ControlFlow::Continue(())
    })
    .fields;
    for party in &fields.parties {
        match party.role {
            Role::From => message.set_sender(party.display_name(), &party.smtp),
            role => message.add_recipient(role as i32, party.display_name(), &party.smtp),
        }
    }
    let flags = if is_read { READ } else { 0 } | if message.attachments.is_empty() { 0 } else { HAS_ATTACHMENTS };
    let properties = &mut message.properties;
    properties.set(keys::MESSAGE_CLASS, "IPM.Note");
    properties.set(keys::MESSAGE_FLAGS, flags);
    for (key, field) in [
        (keys::SUBJECT, Field::MailSubject),
        (keys::DISPLAY_TO, Field::ToDisplay),
        (keys::DISPLAY_CC, Field::CcDisplay),
    ] {
        fields.get(field).into_iter().for_each(|text| properties.set(key.clone(), &*text.to_string()));
    }
    if let Some(id) = fields.text(Field::MessageID) {
        properties.set(keys::INTERNET_MESSAGE_ID, &*format!("<{id}>"));
    }
    for (key, field) in [(keys::CLIENT_SUBMIT_TIME, Field::SentOn), (keys::DELIVERY_TIME, Field::DeliveryTime)] {
        fields.time(field).into_iter().for_each(|time| properties.set(key.clone(), time));
    }
    set_content(properties, bytes, &context);
    message
}

fn set_content(properties: &mut Properties, bytes: &[u8], context: &Context) {
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end).take_while(|line| !line.is_empty());
    let headers: String = lines.map(|line| String::from_utf8_lossy(line) + "\r\n").collect();
    properties.set(keys::TRANSPORT_HEADERS, &*(headers + "\r\n"));
    let body = mime::body(bytes, context);
    if !body.text.is_empty() {
        properties.set(keys::BODY, &*body.text.replace("\r\n", "\n").replace('\n', "\r\n"));
    }
    if let Some(html) = body.html {
        properties.set(keys::HTML, html.into_bytes());
    }
    properties.set(keys::MESSAGE_CODEPAGE, UTF_8);
    properties.set(keys::INTERNET_CODEPAGE, UTF_8);
}

fn attachment(part: Part, depth: usize) -> Attachment<'static> {
    if part.fallback_format == Some(Format::Mime) && depth < DEEPEST {
        return Attachment::message(message(&part.bytes, true, depth + 1));
    }
    let name = part.name.as_deref().unwrap_or("attachment");
    let mut attachment = Attachment::file(name, part.bytes.to_vec());
    attachment.properties.set(keys::ATTACH_FILENAME, name);
    attachment
}
