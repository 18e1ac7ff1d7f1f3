//! Testing a server: each thing that archiving needs, and why it is missing if it is.

use std::ops::ControlFlow;

use serde::Serialize;

use super::Server;
use crate::model::{Cause, Failure, plural};
use crate::source::{Found, Options, Source};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Check {
    pub what: String,
    pub passed: bool,
    pub detail: String,
}

impl Check {
    pub(super) fn of(what: impl Into<String>, outcome: Result<String, Failure>) -> Check {
        Check { what: what.into(), passed: outcome.is_ok(), detail: outcome.unwrap_or_else(|failure| failure.message) }
    }
}

impl Server {
    /// With a mailbox, it also lists all its folders and reads one item.
    pub fn test(&self, mailbox: Option<&str>, options: &Options) -> Vec<Check> {
        let mut checks = self.connector.probe();
        if let Some(mailbox) = mailbox.filter(|_| checks.first().is_some_and(|first| first.passed)) {
            let source = self.open(mailbox, options);
            let folders = source.as_ref().map(|source| plural(source.folders().len() as u64, "folder"));
            checks.push(Check::of(format!("Open {mailbox}"), folders.map_err(Failure::clone)));
            checks.extend(source.iter().flat_map(|source| contents(&**source)));
        }
        checks
    }
}

fn contents(source: &dyn Source) -> Vec<Check> {
    let (mut checks, mut items, mut first) = (Vec::new(), 0, None);
    for (index, folder) in source.folders().iter().enumerate() {
        let listed = source.list(index, &mut |found| {
            match found {
                Found::Item { place, .. } => {
                    items += 1;
                    first.get_or_insert((index, place));
                }
                Found::Gap { place, failure } => checks.push(Check::of(format!("Reach {place}"), Err(failure))),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        checks.extend(listed.err().map(|failure| Check::of(format!("List {}", folder.path.label()), Err(failure))));
    }
    let first = first.ok_or_else(|| Failure::new(Cause::Empty, "the mailbox lists no item to try"));
    let read = first.and_then(|(folder, place)| source.fetch(folder, &place));
    checks.push(Check::of("Read an item", read.map(|_| format!("one of {}", plural(items, "item")))));
    checks
}
