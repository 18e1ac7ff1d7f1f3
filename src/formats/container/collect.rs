//! Turns a container's members into the parts of a record, within the limits.

use std::io::{self, Read};
use std::ops::ControlFlow;

use super::member::problem_of;
use super::{Allowance, Content, Input, Member, MemberKind, unpack};
use crate::formats::{Context, Format, Part, Parts, Reading};
use crate::model::{Problem, ProblemCode};

/// After so many members that are too large, the rest are not looked at.
const MOST_REFUSALS: usize = 16;
/// Content of unknown size is measured before more than this is held in memory.
const UNMEASURED: u64 = 16 << 20;

pub fn read(format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    let mut collector = Collector {
        allowance: Allowance::new(bytes.len() as u64),
        bytes_left: context.bytes_left,
        members_left: context.members_left,
        largest: context.largest_member,
        refusals: 0,
        limit: None,
    };
    let visit = &mut |member, content: &mut dyn Content| collector.visit(member, content, parts);
    let damage = unpack(format, Input::held(bytes), context, visit).err();
    let limit = collector.limit.map(|reason| Problem::new(ProblemCode::Limit, reason));
    Reading { problems: damage.into_iter().chain(limit).collect(), ..Reading::default() }
}

struct Collector {
    allowance: Allowance,
    bytes_left: u64,
    members_left: u64,
    largest: u64,
    refusals: usize,
    /// Why the container was not unpacked in full.
    limit: Option<&'static str>,
}

impl Collector {
    fn visit(&mut self, member: Member, content: &mut dyn Content, parts: &mut Parts) -> ControlFlow<()> {
        if member.kind == MemberKind::Directory {
            return ControlFlow::Continue(());
        }
        if self.members_left == 0 {
            return self.stop("it holds more files than `limits.members` leaves room for");
        }
        self.members_left -= 1;
        let mut bytes = Vec::new();
        let mut is_costly_to_pass = false;
        let problem = self.load(&member, content, &mut bytes, &mut is_costly_to_pass).err();
        let is_refused = problem.as_ref().is_some_and(|problem| problem.code == ProblemCode::Limit);
        if is_refused {
            self.refusals += 1;
            self.limit = Some("it holds files that are too large to unpack");
        }
        self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
        parts(Part {
            bytes: bytes.into(),
            name: member.name,
            modified: member.modified,
            placement: member.placement.filter(|_| problem.is_none()),
            problems: problem.into_iter().collect(),
            ..Part::default()
        })?;
        if is_costly_to_pass || self.refusals == MOST_REFUSALS {
            return self.stop("unpacking stopped at files that are too large");
        }
        ControlFlow::Continue(())
    }

    fn stop(&mut self, reason: &'static str) -> ControlFlow<()> {
        self.limit = Some(reason);
        ControlFlow::Break(())
    }

    /// On an error, `bytes` holds what could be read.
    fn load(
        &mut self,
        member: &Member,
        content: &mut dyn Content,
        bytes: &mut Vec<u8>,
        is_costly_to_pass: &mut bool,
    ) -> Result<(), Problem> {
        let size = match member.size {
            Some(size) => size,
            None => {
                let mut reader = member.open(content)?;
                let outcome = (&mut reader).take(UNMEASURED).read_to_end(bytes);
                if (bytes.len() as u64) < UNMEASURED {
                    return outcome.map(drop).map_err(problem_of);
                }
                *bytes = Vec::new();
                UNMEASURED + length_of(reader.take(self.allowance.room_for(member).min(self.largest)))
            }
        };
        self.allowance.admit(member, size).inspect_err(|_| *is_costly_to_pass = member.packed_size.is_none())?;
        if size > self.bytes_left {
            return Err(Problem::new(ProblemCode::Limit, "it is larger than the room left for its item to expand"));
        }
        if size > self.largest {
            let reason = format!("it is larger than {} bytes, half of `limits.document_memory_bytes`", self.largest);
            return Err(Problem::new(ProblemCode::Limit, reason));
        }
        let mut reader = member.open(content)?;
        // The allowance has tied this size to the container's real one. The extra byte spares a regrowth at the end.
        bytes.reserve_exact(size as usize + 1);
        reader.read_to_end(bytes).map(drop).map_err(problem_of)
    }
}

/// How many bytes come before the end, or before an error, which reading again will report.
fn length_of(mut reader: io::Take<impl Read>) -> u64 {
    let limit = reader.limit();
    io::copy(&mut reader, &mut io::sink()).unwrap_or_else(|_| limit - reader.limit())
}
