//! What the forms of the mail template mean, and which of its views shows a document.

use super::note::Note;
use crate::model::{Kind, WellKnown};

const KINDS: [(&str, Kind); 17] = [
    ("Memo", Kind::Email),
    ("Reply", Kind::Email),
    ("Reply With History", Kind::Email),
    ("NonDelivery Report", Kind::Email),
    ("Delivery Report", Kind::Email),
    ("Return Receipt", Kind::Email),
    ("ReturnNonReceipt", Kind::Email),
    ("Trace Report", Kind::Email),
    ("Personal Stationery", Kind::Email),
    ("Notice", Kind::Email),
    ("TaskNotice", Kind::Email),
    ("Appointment", Kind::Calendar),
    ("Task", Kind::Task),
    ("Person", Kind::Contact),
    ("Contact", Kind::Contact),
    ("Group", Kind::Contact),
    ("JournalEntry", Kind::Note),
];

/// `None` for a form that is not the mail template's.
pub fn template_kind(note: &Note) -> Option<Kind> {
    let form = note.text("Form")?;
    KINDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&form)).map(|(_, kind)| *kind)
}

/// Whatever went through the mail is mail, under any form or none.
pub fn kind(note: &Note) -> Kind {
    let was_mailed = || note.first_time(&["PostedDate", "DeliveredDate"]).is_some();
    template_kind(note).unwrap_or_else(|| if was_mailed() { Kind::Email } else { Kind::Note })
}

/// A view's formula is not evaluated. This is what those of the mail template select.
pub fn view(note: &Note) -> Option<WellKnown> {
    let unless = |letter: &str, view| (!note.texts("ExcludeFromView").iter().any(|own| own == letter)).then_some(view);
    match kind(note) {
        Kind::Calendar => Some(WellKnown::Calendar),
        Kind::Task => Some(WellKnown::Tasks),
        Kind::Contact => Some(WellKnown::Contacts),
        Kind::Email if note.first_time(&["DeliveredDate"]).is_some() => None,
        Kind::Email if note.first_time(&["PostedDate"]).is_some() => unless("S", WellKnown::SentItems),
        Kind::Email => unless("D", WellKnown::Drafts),
        _ => None,
    }
}
