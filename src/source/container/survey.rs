//! Whether a container is a mailbox, judged by the first bytes of its members.

use std::io::{self, Read};
use std::ops::ControlFlow;

use super::{Container, is_store};
use crate::formats::Format;
use crate::formats::container::{Allowance, Content, Member, MemberKind};
use crate::source::files::side_file;

/// It is one if it holds a mail store, or messages and nothing else.
pub fn is_mailbox(container: &Container) -> io::Result<bool> {
    let mut allowance = Allowance::new(container.metadata.len());
    let mut members = 0..container.most_members();
    let (mut has_store, mut has_messages, mut has_others) = (false, false, false);
    container.visit(&mut |member, content| {
        match what_is(&member, content) {
            Holds::Store => has_store = true,
            Holds::Message if !container.is_only(&member) => has_messages = true,
            Holds::Message | Holds::Other => has_others = true,
            Holds::Nothing => {}
        }
        // In a shared stream, passing over a bomb costs as much as unpacking it.
        let is_bomb = member.packed_size.is_none() && allowance.admit(&member, member.size.unwrap_or(0)).is_err();
        has_others |= is_bomb;
        if has_store || is_bomb || members.next().is_none() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(has_store || has_messages && !has_others)
}

enum Holds {
    Store,
    Message,
    Other,
    Nothing,
}

/// The member's first bytes, and whether it could be read that far.
pub fn head_of(content: &mut impl Read) -> (Vec<u8>, io::Result<()>) {
    let mut head = vec![0; Format::HEAD];
    let mut length = 0;
    let outcome = loop {
        match content.read(&mut head[length..]) {
            Ok(count) if count > 0 && length + count < Format::HEAD => length += count,
            outcome => break outcome.map(|count| length += count),
        }
    };
    head.truncate(length);
    (head, outcome)
}

fn what_is(member: &Member, content: &mut dyn Content) -> Holds {
    if member.kind != MemberKind::File {
        return Holds::Nothing;
    }
    let name = member.name.as_deref().unwrap_or_default();
    let head = member.open(content).map(|mut content| head_of(&mut content));
    let head = match head {
        Ok((head, outcome)) if outcome.is_ok() || !head.is_empty() => head,
        // Only here does a name decide: a locked mailbox must not pass for one complete file.
        _ if is_in_maildir(name) || is_named_like_store(name) => return Holds::Store,
        _ => return Holds::Other,
    };
    match Format::detect(&head) {
        _ if head.is_empty() || side_file(name, &head).is_some() => Holds::Nothing,
        format if is_store(format) => Holds::Store,
        Format::Mime if is_in_maildir(name) => Holds::Store,
        Format::Mime | Format::Emlx => Holds::Message,
        _ => Holds::Other,
    }
}

fn is_in_maildir(name: &str) -> bool {
    let mut upwards = name.rsplit('/');
    let is_delivered = upwards.next().is_some_and(|own| own.starts_with(|letter: char| letter.is_ascii_digit()));
    upwards.next().is_some_and(|directory| directory == "cur" || directory == "new" && is_delivered)
}

fn is_named_like_store(name: &str) -> bool {
    let ending = name.rsplit(['.', '/']).next().unwrap_or_default();
    ["mbox", "mbx", "pst", "ost", "nsf"].iter().any(|own| ending.eq_ignore_ascii_case(own))
}
