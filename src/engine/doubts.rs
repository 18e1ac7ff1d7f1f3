//! What in a query is probably not meant as it reads. No punctuation is a syntax error, so a slip would pass in silence.

use anyhow::Result;

use super::Archive;
use crate::model::plural;
use crate::query::{Query, Scope};

impl Archive {
    /// A sentence for each keyword that is none, and for each mailbox, folder and tag that has no record.
    pub fn doubts(&self, text: &str) -> Result<Vec<String>> {
        let mut doubts = Vec::new();
        let unquoted = text.split('"').step_by(2).flat_map(str::split_whitespace);
        for word in unquoted.map(|word| word.trim_start_matches(['(', '-'])) {
            if let Some((keyword, value)) = word.split_once(':')
                && !keyword.is_empty()
                && keyword.chars().all(char::is_alphabetic)
                && value.starts_with(char::is_alphanumeric)
                && matches!(self.parse_query(word), Ok(Query::Text(Scope::Anywhere, _)))
            {
                doubts.push(format!("`{word}` is taken as plain words; `search --help` lists the keywords"));
            }
        }
        self.doubt_names(&self.parse_query(text)?, &mut doubts)?;
        doubts.dedup();
        Ok(doubts)
    }

    fn doubt_names(&self, query: &Query, doubts: &mut Vec<String>) -> Result<()> {
        let doubt = match query {
            Query::And(parts) | Query::Or(parts) => {
                return parts.iter().try_for_each(|part| self.doubt_names(part, doubts));
            }
            Query::Not(part) | Query::Families(part) | Query::Distinct(_, part) => {
                return self.doubt_names(part, doubts);
            }
            Query::Tag { name, is_prefix: false } => {
                format!("no record has the tag `{name}`; `tag list` shows the tags")
            }
            // A reviewer's scope leaves most mailboxes and folders empty.
            _ if self.reviewer().is_some() => return Ok(()),
            Query::Mailbox(name) => {
                format!("no record is in a mailbox `{name}`; `mailbox list` and `gdpr show` give the names")
            }
            Query::Folder { path, .. } => {
                format!("no record is in a folder `{}`; a path starts at its mailbox's top", path.label())
            }
            _ => return Ok(()),
        };
        doubts.extend((self.search(query)?.total() == 0).then_some(doubt));
        Ok(())
    }

    /// What to say before an export of `query`, which was typed as `text`, writes anything.
    pub fn doubt_export(&self, text: &str, query: &Query) -> Result<Vec<String>> {
        self.need_existing()?;
        self.need_whole_index()?;
        Ok(self.doubts(text)?.into_iter().chain(self.doubt_families(query)?).collect())
    }

    /// A warning if whole families bring records along that the query rules out, such as a privileged attachment.
    fn doubt_families(&self, query: &Query) -> Result<Option<String>> {
        let matches = if let Query::Distinct(_, inner) = query { inner } else { query };
        let (whole, clean) = (Query::Families(Box::new(matches.clone())), query.by_family());
        if whole == clean {
            return Ok(None);
        }
        let mixed = self.search(&Query::And(vec![Query::IsItem, whole, Query::Not(Box::new(clean))]))?.total();
        Ok((mixed > 0).then(|| {
            format!(
                "families go whole, so {} would take along what the query rules out; `-familytag:TAG` keeps such a family back",
                plural(mixed as u64, "item")
            )
        }))
    }
}
