//! Records as people see them: the preview, and a page of HTML.

use jiff::tz::TimeZone;

use crate::formats::Body;
use crate::model::{Field, Record};

/// The labelled lines above a record's body, in the layout of its kind. The values are mail's own text.
pub fn heading(record: &Record, _zone: &TimeZone) -> Vec<(&'static str, String)> {
    vec![("Subject", record.fields.text(Field::MailSubject).unwrap_or_default().to_owned())]
}

/// One self-contained page that runs no script and loads nothing.
pub fn page(_record: &Record, body: &Body, _zone: &TimeZone) -> String {
    ammonia::clean_text(&body.text)
}
