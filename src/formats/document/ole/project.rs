//! The names, notes and text fields of the tasks and resources in a Microsoft Project file.

use super::entries::Entries;
use super::write_paragraphs;
use crate::formats::binary::{size_at, slice_at};
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::output::Output;
use crate::formats::rtf;
use crate::model::ProblemCode;

const TABLES: [&str; 4] = ["TBkndTask", "TBkndRsc", "TBkndAssn", "TBkndOutlCode"];

/// The storage with a project's data is named `   1`, and then the version of the format.
pub fn is_data_storage(name: &str) -> bool {
    name.strip_prefix("   1").is_some_and(|version| version.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn read(file: &Storage, out: &mut Output) {
    let data = file.storages.iter().find(|(name, _)| is_data_storage(&name.to_string()));
    let streams = TABLES.map(|table| data?.1.storage(table)?.stream("Var2Data", out));
    if streams.iter().all(Option::is_none) {
        out.problem(ProblemCode::NoText, "mailkeep cannot read the text of this version of Microsoft Project");
    }
    for stream in streams.iter().flatten() {
        // Values follow each other, each after its size. Only their content tells the texts from the rest.
        let mut at = 0;
        while let Some(size) = size_at(stream, at) {
            let Some(value) = slice_at(stream, at + 4, size) else {
                out.problem(ProblemCode::NoText, "some of its tasks' and resources' text could not be found");
                break;
            };
            if value.starts_with(b"{\\rtf") {
                out.line(&rtf::to_text(value, &out.context));
            } else if let Some(text) = as_text(value) {
                write_paragraphs(&text, out);
            }
            at += 4 + size;
        }
    }
}

fn as_text(value: &[u8]) -> Option<String> {
    let text = from_utf16(value.strip_suffix(&[0, 0])?);
    let is_binary =
        |letter: char| letter.is_control() && !letter.is_whitespace() || matches!(letter, '\u{FFFD}'..='\u{FFFF}');
    // A four-byte number looks like one letter.
    (text.chars().nth(1).is_some() && !text.contains(is_binary)).then_some(text)
}
