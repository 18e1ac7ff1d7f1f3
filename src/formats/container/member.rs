//! What every container format gives: members, one after another, whose content is read on request.

use std::io::{self, Read};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::model::{Placement, Problem, ProblemCode, Time};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum MemberKind {
    #[default]
    File,
    Directory,
    /// Its content is the path that it points to.
    SymbolicLink,
    /// Another name for the earlier member of this name.
    HardLink(String),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Member {
    /// A label with `/` between its components. It is never safe to use as a path.
    pub name: Option<String>,
    pub kind: MemberKind,
    /// As declared. Content of unknown size can be opened more than once.
    pub size: Option<u64>,
    /// The room it takes. `None` if it shares a stream with others, so that passing over it costs as much as reading it.
    pub packed_size: Option<u64>,
    pub modified: Option<Time>,
    pub placement: Option<Placement>,
}

pub trait Content {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem>;
}

/// Content that cannot be had.
impl Content for Problem {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        Err(self.clone())
    }
}

/// Content that is open already.
pub struct Stream<R>(pub R);

impl<R: Read> Content for Stream<R> {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        Ok(Box::new(&mut self.0))
    }
}

pub type Visit<'a> = dyn FnMut(Member, &mut dyn Content) -> ControlFlow<()> + 'a;

impl Member {
    /// Reads the content, held to its declared size: one that runs short or long ends in an error.
    pub fn open<'c>(&self, content: &'c mut dyn Content) -> Result<impl Read + use<'c>, Problem> {
        Ok(Measured { content: content.open()?, left: self.size })
    }
}

struct Measured<'a> {
    content: Box<dyn Read + 'a>,
    left: Option<u64>,
}

impl Read for Measured<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some(left) = self.left.filter(|_| !buffer.is_empty()) else { return self.content.read(buffer) };
        let wanted = left.clamp(1, buffer.len() as u64) as usize;
        match (self.content.read(&mut buffer[..wanted])?, left) {
            (0, 1..) => Err(io::ErrorKind::UnexpectedEof.into()),
            (1.., 0) => Err(failure(ProblemCode::Limit, "it unpacks to more than the size that it declares")),
            (count, _) => {
                self.left = Some(left - count as u64);
                Ok(count)
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{}", .0.message)]
struct Carried(Problem);

/// An error that `problem_of` turns into this problem.
pub fn failure(code: ProblemCode, message: impl Into<String>) -> io::Error {
    io::Error::other(Carried(Problem::new(code, message)))
}

/// What an error while unpacking means.
pub fn problem_of(error: io::Error) -> Problem {
    match error.downcast::<Carried>() {
        Ok(Carried(problem)) => problem,
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_short(),
        Err(error) if error.kind() == io::ErrorKind::Unsupported => {
            Problem::new(ProblemCode::Unsupported, format!("mailkeep cannot unpack it: {error}"))
        }
        Err(error) => Problem::new(ProblemCode::Corrupt, format!("it is damaged: {error}")),
    }
}

pub fn cut_short() -> Problem {
    Problem::new(ProblemCode::Corrupt, "it is cut short")
}

pub fn locked<Password>(passwords: &[Password]) -> Problem {
    let reason = if passwords.is_empty() { "no password was given" } else { "none of the passwords opens it" };
    Problem::new(ProblemCode::Encrypted, format!("it is encrypted, and {reason}"))
}

pub fn behind_damage() -> Problem {
    Problem::new(ProblemCode::Corrupt, "it is compressed together with an earlier member that could not be read")
}

pub fn in_other_volume() -> Problem {
    Problem::new(ProblemCode::Unsupported, "part of it is in another volume of a split archive")
}

/// A DOS date (high half) and time. It names no zone, so it is taken as UTC, which is the same on every machine.
pub fn dos_time(stamp: u32) -> Option<Time> {
    let bits = |from: u32, count: u32| (stamp >> from & ((1 << count) - 1)) as i32;
    Time::from_clock([1980 + bits(25, 7), bits(21, 4), bits(16, 5), bits(11, 5), bits(5, 6), 2 * bits(0, 5)])
}
