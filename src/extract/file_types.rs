//! Which files the type lists of GDPR jobs leave unread.

use strum::VariantArray;

use crate::formats::Format;
use crate::model::{Draft, ProblemCode, TypeList};

/// The lists of all jobs that cover a mailbox. A file is read if any of them wants it.
#[derive(Debug, Clone, Default)]
pub struct FileTypes(Vec<List>);

#[derive(Debug, Clone)]
struct List {
    is_white: bool,
    /// These go by content.
    formats: Vec<Format>,
    /// Custom types go by the name's ending, which includes the dot.
    endings: Vec<String>,
}

impl FileTypes {
    pub fn new<'a>(lists: impl IntoIterator<Item = &'a TypeList>) -> FileTypes {
        let list = |own: &TypeList| List {
            is_white: own.is_white,
            formats: own.types.iter().filter_map(|name| name.parse().ok()).collect(),
            endings: own
                .types
                .iter()
                .filter(|name| name.parse::<Format>().is_err())
                .map(|name| format!(".{name}"))
                .collect(),
        };
        FileTypes(lists.into_iter().map(list).collect())
    }

    /// Whether the lists leave out this record, were it of this format.
    pub fn leave_out(&self, record: &Draft, format: Format) -> bool {
        use Format::*;

        let is_item = record.path.is_empty() && (record.name.is_none() || matches!(format, ICalendar | VCard));
        let leaves_out = |list: &List| {
            let has_ending =
                |ending: &String| record.name.as_ref().is_some_and(|name| name.to_lowercase().ends_with(ending));
            let is_listed = list.formats.contains(&format) || list.endings.iter().any(has_ending);
            if list.is_white { !is_listed && !format.is_container() && format != Mbox } else { is_listed }
        };
        !self.0.is_empty() && !format.is_message() && !is_item && self.0.iter().all(leaves_out)
    }

    /// Whether only the exact format, which reading alone shows, can say that the record is wanted.
    pub(super) fn need_exact(&self, record: &Draft, detected: Format) -> bool {
        let may_be = |exact: Format| match detected {
            Format::Text => matches!(exact, Format::Text | Format::Csv),
            Format::Ole => exact.is_legacy_office() || exact.is_office_xml(),
            _ => detected.is_office_xml() && exact.is_office_xml(),
        };
        !self.0.is_empty() && Format::VARIANTS.iter().any(|exact| may_be(*exact) && self.leave_out(record, *exact))
    }

    /// Whether these lists would leave out just what was left out of this family.
    pub fn agree_with(&self, family: &[Draft]) -> bool {
        family.iter().all(|record| {
            let was_left_out = record.problems.iter().any(|problem| problem.code == ProblemCode::Filtered);
            was_left_out == record.file_type.parse().is_ok_and(|format| self.leave_out(record, format))
        })
    }
}
