//! tar, plain or inside a compressed stream.

use std::cell::Cell;
use std::io::{self, Read};
use std::ops::ControlFlow;

use tar::{Archive, Entries, Entry, EntryType};

use super::member::{Stream, cut_short, failure, problem_of};
use super::names::Names;
use super::{Input, Member, MemberKind, Visit};
use crate::formats::Context;
use crate::model::{Placement, Problem, ProblemCode, Time};

pub const BLOCK: usize = 512;
/// The most that headers and padding may take between two members of a compressed stream.
const LONGEST_INTERVAL: u64 = 16 << 20;

/// Old tar files have no signature, so the header's checksum is the test.
pub fn is_header(head: &[u8]) -> bool {
    let Some(header) = head.first_chunk::<BLOCK>() else { return false };
    let field = &header[148..156];
    let digits = str::from_utf8(field).unwrap_or_default().trim_matches([' ', '\0']);
    let sum = |bytes: &[u8]| bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>();
    u32::from_str_radix(digits, 8).is_ok_and(|stated| stated == sum(header) - sum(field) + sum(b"        "))
        && header[0] != 0
        && header.contains(&0)
}

pub fn unpack_plain(input: Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let length = input.end();
    let mut archive = Archive::new(input);
    archive.set_ignore_zeros(true);
    let mut end_of_data = 0;
    let flow = each_member(archive.entries_with_seek(), context, visit, |entry, member| {
        let (start, size) = (entry.raw_file_position(), stored_size(entry));
        end_of_data = start.saturating_add(size);
        member.packed_size = Some(size.min(length));
        if entry.header().entry_type().is_file() {
            member.placement = Some(Placement::Verbatim(start as usize..end_of_data as usize));
        }
    })?;
    // Only the closing block of zeros shows that no member is missing.
    if flow.is_continue() && length.saturating_sub(end_of_data) < BLOCK as u64 { Err(cut_short()) } else { Ok(()) }
}

pub fn unpack_stream(stream: impl Read, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let left = Cell::new(LONGEST_INTERVAL);
    let mut archive = Archive::new(Rationed { stream, left: &left });
    archive.set_ignore_zeros(true);
    each_member(archive.entries(), context, visit, |entry, _| left.set(entry.size().saturating_add(LONGEST_INTERVAL)))
        .map(drop)
}

fn stored_size(entry: &Entry<impl Read>) -> u64 {
    if entry.header().entry_type().is_gnu_sparse() { entry.header().entry_size().unwrap_or(0) } else { entry.size() }
}

fn each_member<R: Read>(
    entries: io::Result<Entries<R>>,
    context: &Context,
    visit: &mut Visit,
    mut locate: impl FnMut(&Entry<R>, &mut Member),
) -> Result<ControlFlow<()>, Problem> {
    let decode = |name: &[u8]| Names::new([name], context.codepage).decode(name);
    for entry in entries.map_err(problem_of)? {
        let mut entry = entry.map_err(problem_of)?;
        let name = decode(&entry.path_bytes());
        let target = entry.link_name_bytes().map(|target| decode(&target)).unwrap_or_default();
        let kind = match entry.header().entry_type() {
            EntryType::Symlink => MemberKind::SymbolicLink,
            EntryType::Link => MemberKind::HardLink(target.clone()),
            EntryType::Directory => MemberKind::Directory,
            EntryType::XGlobalHeader | EntryType::Char | EntryType::Block | EntryType::Fifo => continue,
            _ if name.ends_with('/') && entry.size() == 0 => MemberKind::Directory,
            _ => MemberKind::File,
        };
        let modified = entry.header().mtime().ok().and_then(|seconds| Time::from_unix(seconds.try_into().ok()?));
        let mut member = Member { name: Some(name), kind, size: Some(entry.size()), modified, ..Member::default() };
        locate(&entry, &mut member);
        let flow = if matches!(member.kind, MemberKind::SymbolicLink | MemberKind::HardLink(_)) {
            visit(Member { size: Some(target.len() as u64), ..member }, &mut Stream(target.as_bytes()))
        } else {
            visit(member, &mut Stream(&mut entry))
        };
        if flow.is_break() {
            return Ok(flow);
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Keeps a bomb from hiding in a header or in padding, where no visitor sees its size.
struct Rationed<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.left.get().checked_sub(count as u64);
        self.left.set(left.ok_or_else(|| failure(ProblemCode::Limit, "it has too many bytes between its members"))?);
        Ok(count)
    }
}
