//! ZIP, whole or with its end missing.

mod content;
mod entry;
mod listing;

use super::input::read_array;
use super::member::problem_of;
use super::names::Names;
use super::{Input, Member, MemberKind, Visit};
use crate::formats::{Context, charset};
use crate::model::{Problem, ProblemCode};
use content::ZipContent;
use entry::Entry;

pub fn unpack(input: &Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let directory = listing::directory(input);
    let mut outcome = directory.as_ref().map(drop).ok_or_else(|| {
        Problem::new(ProblemCode::Corrupt, "its directory is missing or damaged, so members may be missing too")
    });
    let mut entries = directory.unwrap_or_else(|| listing::scan(input));
    entries.sort_by_key(|entry| entry.start);
    let names = Names::new(entries.iter().map(|entry| &entry.name[..]), context.codepage);
    let mut passwords = password_spellings(context);
    let mut taken_up_to = 0;
    for entry in &entries {
        if entry.start < taken_up_to {
            outcome = Err(Problem::new(ProblemCode::Limit, "members that overlap others, as in a bomb, were left out"));
            continue;
        }
        let member = describe(entry, &names, input);
        let header = read_array(&mut input.from(entry.start));
        let flow = match header.and_then(|header| entry::data_start(&header, entry.start)) {
            Ok(data_start) => {
                let mut content = ZipContent { input, entry, data_start, passwords: &mut passwords, record: None };
                // A size that runs past the file's end is damage, which should not cost the members behind it.
                taken_up_to = Some(content.data_end()).filter(|&end| end <= input.end()).unwrap_or(data_start);
                visit(Member { placement: content.placement(), ..member }, &mut content)
            }
            Err(error) => visit(member, &mut problem_of(error)),
        };
        if flow.is_break() {
            break;
        }
    }
    outcome
}

fn describe(entry: &Entry, names: &Names, input: &Input) -> Member {
    let name = names.decode_dos(&entry.name);
    let size = entry.content.map(|(size, _)| size);
    Member {
        kind: if name.ends_with('/') && size.unwrap_or(0) == 0 { MemberKind::Directory } else { MemberKind::File },
        name: Some(name),
        size,
        packed_size: Some(entry.packed_size.min(input.end().saturating_sub(entry.start))),
        modified: entry.modified,
        placement: None,
    }
}

/// ZIP does not say how a password becomes bytes, and Windows programs use a code page.
fn password_spellings(context: &Context) -> Vec<Vec<u8>> {
    let mut spellings: Vec<_> = context.passwords.iter().map(|password| password.as_bytes().to_vec()).collect();
    for password in context.passwords.iter().filter(|password| !password.is_ascii()) {
        let (in_windows, _, is_lossy) = context.codepage.unwrap_or(encoding_rs::WINDOWS_1252).encode(password);
        spellings.extend((!is_lossy).then(|| in_windows.into_owned()));
        let in_dos =
            |letter| (0..=u8::MAX).find(|&byte| charset::decode(&[byte], Some("850"), None).text.starts_with(letter));
        spellings.extend(password.chars().map(in_dos).collect::<Option<Vec<u8>>>());
    }
    spellings
}
