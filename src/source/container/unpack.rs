//! Streams a container's members into a directory, and notes each that does not arrive whole.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::paths::Paths;
use super::survey::head_of;
use super::{Container, Note, Unpacked, is_store};
use crate::formats::Format;
use crate::formats::container::{Allowance, Content, Member, MemberKind, problem_of};
use crate::model::{Problem, ProblemCode};
use crate::source::mbox;

const BUFFER: usize = 512 << 10;

/// An error is the machine's fault, such as a full disk.
pub fn into(directory: &Path, container: &Container) -> io::Result<Unpacked> {
    fs::create_dir(directory)?;
    let (size, limits) = (container.metadata.len(), container.options.settings.limits);
    let mut unpacker = Unpacker {
        container,
        paths: Paths::new(directory),
        for_files: Allowance::new(size),
        for_stores: Allowance::with_slack(size, limits.expansion_bytes),
        members_left: container.most_members(),
        buffer: vec![0; BUFFER],
        unpacked: Unpacked { root: directory.to_owned(), notes: Vec::new() },
    };
    let mut failure = None;
    let damage = container.visit(&mut |member, content| {
        unpacker.visit(&member, content).unwrap_or_else(|error| {
            failure = Some(error);
            ControlFlow::Break(())
        })
    })?;
    if let Some(error) = failure {
        return Err(io::Error::other(format!("cannot unpack it into {}: {error}", directory.display())));
    }
    unpacker.unpacked.notes.extend(damage.map(|problem| Note::Lost { name: String::new(), problem }));
    Ok(unpacker.unpacked)
}

struct Unpacker<'a> {
    container: &'a Container<'a>,
    paths: Paths<'a>,
    for_files: Allowance,
    /// An mbox of automatic reports can shrink as much as a bomb does.
    for_stores: Allowance,
    members_left: u64,
    buffer: Vec<u8>,
    unpacked: Unpacked,
}

impl Unpacker<'_> {
    fn visit(&mut self, member: &Member, content: &mut dyn Content) -> io::Result<ControlFlow<()>> {
        let name = member.name.clone().unwrap_or_default();
        if self.members_left == 0 {
            return Ok(self.give_up("it holds more files than its size accounts for, like a bomb"));
        }
        self.members_left -= 1;
        let problem = match &member.kind {
            MemberKind::File => self.file(member, &name, content)?,
            MemberKind::HardLink(target) => self.link(&name, target)?,
            MemberKind::Directory => self.paths.create_directory(&name).map(|()| None)?,
            MemberKind::SymbolicLink => {
                self.unpacked.notes.push(Note::Link { name });
                return Ok(ControlFlow::Continue(()));
            }
        };
        let is_bomb = problem.as_ref().is_some_and(|problem| problem.code == ProblemCode::Limit);
        self.unpacked.notes.extend(problem.map(|problem| Note::Lost { name, problem }));
        if is_bomb && member.packed_size.is_none() {
            return Ok(self.give_up("unpacking stopped at a file that is too large"));
        }
        Ok(ControlFlow::Continue(()))
    }

    fn give_up(&mut self, reason: &str) -> ControlFlow<()> {
        self.unpacked.notes.push(Note::Lost { name: String::new(), problem: Problem::new(ProblemCode::Limit, reason) });
        ControlFlow::Break(())
    }

    fn file(&mut self, member: &Member, name: &str, content: &mut dyn Content) -> io::Result<Option<Problem>> {
        let mut content = match member.open(content) {
            Ok(content) => content,
            Err(problem) => return Ok(Some(problem)),
        };
        let (head, outcome) = head_of(&mut content);
        let format = Format::detect(&head);
        let room = self.allowance(format).room_for(member);
        if member.size.is_some_and(|size| size > room) {
            return Ok(Some(Allowance::refusal()));
        }
        let (path, mut file) = self.paths.create(name, |path| File::create_new(path))?;
        let mut checksum = crc32fast::Hasher::new();
        let mut size = 0;
        let mut write = |bytes: &[u8]| {
            checksum.update(bytes);
            size += bytes.len() as u64;
            file.write_all(bytes).map(|()| size)
        };
        write(&head)?;
        let mut problem = outcome.err().map(problem_of);
        while problem.is_none() && head.len() == Format::HEAD {
            match content.read(&mut self.buffer) {
                Ok(0) => break,
                Ok(count) => problem = (write(&self.buffer[..count])? > room).then(Allowance::refusal),
                Err(error) => problem = Some(problem_of(error)),
            }
        }
        let _ = self.allowance(format).admit(member, size.min(room));
        if problem.is_some() && !keep_what_is_whole(&file, &path, format)? {
            return Ok(problem);
        }
        file.set_modified(self.time_of(member, checksum.finalize()))?;
        if self.container.is_only(member) {
            self.unpacked.root = path;
        }
        Ok(problem)
    }

    /// A link takes no room, but is read as often as a copy.
    fn link(&mut self, name: &str, target: &str) -> io::Result<Option<Problem>> {
        let target = self.paths.of(target);
        let Some(original) = fs::metadata(&target).ok().filter(fs::Metadata::is_file) else {
            return Ok(Some(Problem::new(ProblemCode::Corrupt, "it is a link to a file that could not be unpacked")));
        };
        if let Err(problem) = self.for_files.admit(&Member::default(), original.len()) {
            return Ok(Some(problem));
        }
        self.paths.create(name, |path| fs::hard_link(&target, path)).map(|_| None)
    }

    fn allowance(&mut self, format: Format) -> &mut Allowance {
        if is_store(format) { &mut self.for_stores } else { &mut self.for_files }
    }

    /// A file's time is its version, so its fraction of a second is made to change whenever the content does.
    fn time_of(&self, member: &Member, checksum: u32) -> SystemTime {
        let seconds = member.modified.map_or(self.container.metadata.mtime(), |time| time.unix());
        SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0) as u64, checksum % 1_000_000_000)
    }
}

/// Of a damaged member, only a store's whole messages are of use. Returns whether the file is still there.
fn keep_what_is_whole(file: &File, path: &Path, format: Format) -> io::Result<bool> {
    match format {
        Format::Mbox => file.set_len(mbox::start_of_last_entry(path)?).map(|()| true),
        _ if is_store(format) => Ok(true),
        _ => fs::remove_file(path).map(|()| false),
    }
}
