//! Finds a compound file's streams and storages by name.

use crate::formats::compound::{Name, Storage};
use crate::formats::document::output::Output;

pub trait Entries {
    /// A stream's bytes, or as many as are left.
    fn stream(&self, name: &str, out: &mut Output) -> Option<&[u8]>;
    fn storage(&self, name: &str) -> Option<&Self>;
    /// The names of its streams and storages.
    fn names(&self) -> impl Iterator<Item = String>;

    fn has(&self, name: &str) -> bool {
        self.names().any(|own| own.eq_ignore_ascii_case(name))
    }
}

impl Entries for Storage<'_> {
    fn stream(&self, name: &str, out: &mut Output) -> Option<&[u8]> {
        let stream = self.streams.iter().find(|stream| is_named(&stream.name, name))?;
        if stream.is_cut {
            out.corrupt(format!("its stream {} is cut short", name.trim_start_matches(char::is_control)));
        }
        Some(&stream.bytes)
    }

    fn storage(&self, name: &str) -> Option<&Self> {
        self.storages.iter().find(|(own, _)| is_named(own, name)).map(|(_, storage)| storage)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        let streams = self.streams.iter().map(|stream| &stream.name);
        streams.chain(self.storages.iter().map(|(name, _)| name)).map(Name::to_string)
    }
}

fn is_named(own: &Name, name: &str) -> bool {
    own.starts_with(name) && own.to_string().len() == name.len()
}
