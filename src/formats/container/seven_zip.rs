//! 7z. Its members lie in blocks, each of which is one stream.

use std::io::{self, Read};
use std::ops::ControlFlow;

use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Error, Password};

use super::member::{Stream, behind_damage, locked, problem_of};
use super::{Input, Member, MemberKind, Visit};
use crate::formats::Context;
use crate::model::{Problem, ProblemCode, Time};

/// A wrong password gives noise, which no decompressor accepts for this long.
const PASSWORD_TRIAL: u64 = 64 << 20;

pub fn unpack(input: Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let passwords = context.passwords.iter().map(|password| Password::new(password)).collect();
    let mut blocks = Blocks { archive: &header(&input, context)?, input, passwords, context };
    let archive = blocks.archive;
    let mut empty = archive.files.iter().filter(|entry| !entry.has_stream && !entry.is_anti_item);
    if (0..archive.blocks.len()).try_for_each(|block| blocks.unpack(block, visit)).is_continue() {
        let _ = empty.try_for_each(|entry| visit(member(entry, Some(0)), &mut Stream(io::empty())));
    }
    Ok(())
}

fn header(input: &Input, context: &Context) -> Result<Archive, Problem> {
    let read = |password: &Password| Archive::read(&mut input.clone(), password);
    match read(&Password::empty()) {
        Err(Error::PasswordRequired | Error::MaybeBadPassword(_)) => {
            let opened = context.passwords.iter().find_map(|password| read(&Password::new(password)).ok());
            opened.ok_or_else(|| locked(context.passwords))
        }
        other => other.map_err(problem),
    }
}

struct Blocks<'a> {
    archive: &'a Archive,
    input: Input<'a>,
    /// The last that worked comes first.
    passwords: Vec<Password>,
    context: &'a Context<'a>,
}

impl Blocks<'_> {
    fn unpack(&mut self, block: usize, visit: &mut Visit) -> ControlFlow<()> {
        let map = &self.archive.stream_map;
        let first = map.block_first_file_index.get(block).copied().unwrap_or(0);
        let in_block = (first..self.archive.files.len())
            .filter(|&file| self.archive.files[file].has_stream)
            .take_while(|&file| map.file_block_index[file] == Some(block));
        let entries: Vec<_> = in_block.map(|file| &self.archive.files[file]).collect();
        let packed = map.block_first_pack_stream_index().get(block).and_then(|&at| self.archive.pack_sizes().get(at));
        let packed_size = packed.copied().filter(|_| entries.len() == 1);

        let (mut visited, mut flow) = (0, ControlFlow::Continue(()));
        let outcome = self.password_for(block, first).and_then(|password| {
            self.decode(block, &password, |entry, content| {
                flow = visit(member(entry, packed_size), &mut Stream(content));
                visited += 1;
                flow.is_continue() && visited < entries.len()
            })
        });
        flow?;
        let mut problem = outcome.err().filter(|_| visited == 0).unwrap_or_else(behind_damage);
        entries.iter().skip(visited).try_for_each(|entry| visit(member(entry, packed_size), &mut problem))
    }

    fn password_for(&mut self, block: usize, first_file: usize) -> Result<Password, Problem> {
        if !self.archive.is_file_encrypted(first_file) {
            return Ok(Password::empty());
        }
        let opens = |password: &Password| {
            let mut is_sound = false;
            let outcome = self.decode(block, password, |_, content| {
                is_sound = io::copy(&mut content.take(PASSWORD_TRIAL), &mut io::sink()).is_ok();
                false
            });
            outcome.is_ok() && is_sound
        };
        let right = self.passwords.iter().position(opens).ok_or_else(|| locked(self.context.passwords))?;
        self.passwords.swap(0, right);
        Ok(self.passwords[0].clone())
    }

    /// Gives each entry that has content to `each`, for as long as that returns true.
    fn decode(
        &self,
        block: usize,
        password: &Password,
        mut each: impl FnMut(&ArchiveEntry, &mut dyn Read) -> bool,
    ) -> Result<(), Problem> {
        let mut input = io::BufReader::with_capacity(64 << 10, self.input.clone());
        BlockDecoder::new(1, block, self.archive, password, &mut input)
            .for_each_entries(&mut |entry, content| Ok(!entry.has_stream || each(entry, content)))
            .map(drop)
            .map_err(problem)
    }
}

fn member(entry: &ArchiveEntry, packed_size: Option<u64>) -> Member {
    Member {
        name: Some(entry.name.replace('\\', "/")).filter(|name| !name.is_empty()),
        kind: if entry.is_directory { MemberKind::Directory } else { MemberKind::File },
        size: Some(entry.size),
        packed_size,
        modified: Time::from_filetime(entry.last_modified_date.into()).filter(|_| entry.has_last_modified_date),
        placement: None,
    }
}

fn problem(error: Error) -> Problem {
    match error {
        Error::Io(error, _) => problem_of(error),
        Error::UnsupportedCompressionMethod(method) => {
            Problem::new(ProblemCode::Unsupported, format!("mailkeep cannot unpack the method {method}"))
        }
        Error::MaxMemLimited { .. } => Problem::new(ProblemCode::Limit, "unpacking it needs too much memory"),
        other => Problem::new(ProblemCode::Corrupt, format!("it is damaged or cut short: {other}")),
    }
}
