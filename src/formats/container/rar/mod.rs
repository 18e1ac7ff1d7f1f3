//! RAR 4 and 5.

mod decoder;
mod salvage;

use std::io;

use rars::{Archive, ArchiveMember, ArchiveReadOptions, ArchiveReader, ErrorKind, ExtractionDecision, StoredTimestamp};

use super::member::{cut_short, dos_time, in_other_volume, locked};
use super::names::Names;
use super::{Input, Member, MemberKind, Visit};
use crate::formats::Context;
use crate::model::{Problem, ProblemCode, Time};

/// Larger members are streamed.
const LARGEST_BUFFERED: u64 = 64 << 20;

pub fn unpack(input: &Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let ((archive, header_password), damage) = match open(input, context) {
        Err(problem) if problem.code == ProblemCode::Corrupt => {
            let whole_blocks = input.range(0, salvage::length_of_whole_blocks(input));
            (open(&whole_blocks, context).map_err(|_| problem)?, Err(cut_short()))
        }
        other => (other?, Ok(())),
    };
    let members: Vec<ArchiveMember> = archive.members().collect();
    let is_solid = members.iter().any(ArchiveMember::is_solid);
    let password = header_password.or_else(|| password_of_members(&archive, &members, is_solid, context));
    let names = Names::new(members.iter().map(|member| member.meta.name_bytes()), context.codepage);
    decoder::run(&archive, options(password), is_solid, |decoder| {
        let _ = members.iter().try_for_each(|own| {
            let member = describe(own, &names, is_solid);
            let flow = match obstacle(own, password.is_some(), context) {
                Some(mut problem) => visit(member, &mut problem),
                None => visit(member, decoder),
            };
            if flow.is_continue() {
                decoder.advance();
            }
            flow
        });
    });
    damage
}

fn options(password: Option<&str>) -> ArchiveReadOptions<'_> {
    ArchiveReadOptions::with_optional_password(password.map(str::as_bytes))
        .with_rar50_buffered_decode_limit(LARGEST_BUFFERED)
}

/// The archive, and the password of its headers if they have one.
fn open<'a>(input: &Input, context: &Context<'a>) -> Result<(Archive, Option<&'a str>), Problem> {
    let parse = |password| match input.held_or_owned() {
        Ok(bytes) => ArchiveReader::read_with_options(bytes, options(password)),
        Err(input) => ArchiveReader::read_reader_with_options(input, options(password)),
    };
    match parse(None) {
        Ok(archive) => Ok((archive, None)),
        Err(error) if error.kind() == ErrorKind::PasswordRequired => {
            let mut passwords = context.passwords.iter().map(|password| Some(password.as_str()));
            passwords.find_map(|password| Some((parse(password).ok()?, password))).ok_or(locked(context.passwords))
        }
        Err(error) => Err(problem(&error)),
    }
}

/// The password that opens the first encrypted member. An empty one proves little, so it is the last choice.
fn password_of_members<'a>(
    archive: &Archive,
    members: &[ArchiveMember],
    is_solid: bool,
    context: &Context<'a>,
) -> Option<&'a str> {
    let encrypted = members.iter().enumerate().filter(|(_, member)| member.meta.is_encrypted);
    let (trial, _) = encrypted.min_by_key(|(_, member)| member.meta.unpacked_size == 0)?;
    context.passwords.iter().map(String::as_str).find(|password| {
        let mut seen = 0;
        let outcome = archive.extract_with_control(options(Some(password)), |member| {
            seen += 1;
            Ok(match seen - 1 {
                at if at > trial => ExtractionDecision::Stop,
                at if at == trial => ExtractionDecision::Extract(Box::new(io::sink())),
                _ => decoder::pass_over(member, is_solid),
            })
        });
        outcome.is_ok()
    })
}

fn obstacle(member: &ArchiveMember, has_password: bool, context: &Context) -> Option<Problem> {
    let meta = &member.meta;
    if meta.is_split_before || meta.is_split_after {
        Some(in_other_volume())
    } else if meta.is_redirection {
        Some(Problem::new(ProblemCode::Unsupported, "it is a link to another file"))
    } else {
        (meta.is_encrypted && !has_password).then(|| locked(context.passwords))
    }
}

fn describe(member: &ArchiveMember, names: &Names, is_solid: bool) -> Member {
    let meta = &member.meta;
    let odd_second = meta.mtime_refinement.is_some_and(|detail| detail.add_second);
    let modified = meta.stored_modification_time().and_then(|time| match time {
        StoredTimestamp::DosLocal(stamp) => Time::from_unix(dos_time(stamp)?.unix() + i64::from(odd_second)),
        StoredTimestamp::UnixSeconds(seconds) => Time::from_unix(seconds.into()),
        _ => None,
    });
    Member {
        name: Some(names.decode_dos(&meta.name)),
        kind: if meta.is_directory { MemberKind::Directory } else { MemberKind::File },
        size: Some(meta.unpacked_size),
        packed_size: (!is_solid).then_some(meta.packed_size),
        modified,
        placement: None,
    }
}

fn problem(error: &rars::Error) -> Problem {
    let (code, what) = match error.kind() {
        ErrorKind::PasswordRequired | ErrorKind::BadPassword => (ProblemCode::Encrypted, "it is encrypted"),
        ErrorKind::UnsupportedFormat | ErrorKind::UnsupportedFeature => {
            (ProblemCode::Unsupported, "mailkeep cannot unpack it")
        }
        ErrorKind::ResourceLimit => (ProblemCode::Limit, "unpacking it needs too much memory"),
        _ => (ProblemCode::Corrupt, "it is damaged"),
    };
    Problem::new(code, format!("{what}: {error}"))
}
