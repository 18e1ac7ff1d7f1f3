//! Access requests: which items are from, to or about a person, where they are, and what could not be searched.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::Archive;
use crate::model::{plural, thousands};
use crate::query::{Query, QueryError, words};
use crate::store::catalog::{Action, Unsearched};

/// The closest way in which an item concerns the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Relation {
    From,
    To,
    /// A name or an address occurs anywhere else in it, or in anything inside it.
    About,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct AccessAnswer {
    /// Finds the same items, for `search`, `export`, `hold add` and `erase`.
    pub query: String,
    /// Those that have any item about the person, or anything that could not be searched.
    pub mailboxes: Vec<MailboxAnswer>,
    /// Records that are archived, but not in the index yet.
    pub unindexed: u64,
    /// The items' numbers.
    #[serde(skip)]
    pub items: Vec<(u64, Relation)>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MailboxAnswer {
    #[serde(flatten)]
    pub mailbox: Unsearched,
    pub from: u64,
    pub to: u64,
    pub about: u64,
    /// Other items of which some text could not be read, so that they may concern the person too.
    pub unreadable: u64,
}

impl MailboxAnswer {
    pub const COLUMNS: [&str; 6] = ["MAILBOX", "KIND", "FROM", "TO", "ABOUT", "NOT SEARCHED"];

    pub fn kind(&self) -> &'static str {
        if self.mailbox.is_live { "live" } else { "archived" }
    }

    pub fn row(&self) -> Vec<String> {
        let numbers = [self.from, self.to, self.about].map(thousands);
        [self.mailbox.name.clone(), self.kind().to_owned()]
            .into_iter()
            .chain(numbers)
            .chain([self.unsearched()])
            .collect()
    }

    /// What could not be searched, in words.
    pub fn unsearched(&self) -> String {
        let Unsearched { excluded, todo, error, gaps, .. } = self.mailbox;
        let items = [(self.unreadable, "unreadable"), (excluded, "excluded"), (todo, "TODO"), (error, "ERROR")];
        let items =
            items.into_iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{} {how}", thousands(count)));
        items.chain((gaps > 0).then(|| plural(gaps, "gap"))).collect::<Vec<_>>().join(", ")
    }
}

impl Archive {
    /// `identities` are one person's names and addresses. The request is logged.
    pub fn access_request(&self, identities: &[String]) -> Result<AccessAnswer> {
        let terms = terms(identities)?;
        let any = |keywords: &[&str]| {
            let each = keywords.iter().flat_map(|keyword| terms.iter().map(move |term| format!("{keyword}{term}")));
            each.collect::<Vec<_>>().join(" OR ")
        };
        self.repair_index()?;
        let (catalog, query) = (self.catalog()?, any(&["", "person:"]));
        let answer = catalog.snapshot(|| {
            let mut relations = BTreeMap::new();
            for (relation, text) in [
                (Relation::About, query.clone()),
                (Relation::To, format!("is:item ({})", any(&["to:", "cc:", "bcc:"]))),
                (Relation::From, format!("is:item ({})", any(&["from:"]))),
            ] {
                relations
                    .extend(self.search(&self.parse_query(&text)?)?.items()?.into_iter().map(|item| (item, relation)));
            }
            let answer = |mailbox: Unsearched| (mailbox.id, MailboxAnswer { mailbox, ..MailboxAnswer::default() });
            let mut mailboxes: BTreeMap<_, _> = catalog.unsearched()?.into_iter().map(answer).collect();
            let unreadable = self.search(&Query::Unreadable)?.items()?.into_iter();
            let unreadable = unreadable.filter(|item| !relations.contains_key(item)).map(|item| (item, None));
            for (item, relation) in relations.iter().map(|(item, own)| (*item, Some(*own))).chain(unreadable) {
                let Some(own) = catalog.mailbox_of(item)?.and_then(|id| mailboxes.get_mut(&id)) else { continue };
                *match relation {
                    Some(Relation::From) => &mut own.from,
                    Some(Relation::To) => &mut own.to,
                    Some(Relation::About) => &mut own.about,
                    None => &mut own.unreadable,
                } += 1;
            }
            let mut mailboxes: Vec<_> = mailboxes.into_values().collect();
            mailboxes.retain(|own| own.from + own.to + own.about > 0 || !own.unsearched().is_empty());
            mailboxes.sort_by(|one, other| one.mailbox.name.cmp(&other.mailbox.name));
            let mut items: Vec<_> = relations.into_iter().collect();
            items.sort_by_key(|(_, relation)| *relation);
            Ok(AccessAnswer { query: query.clone(), mailboxes, unindexed: self.index_lag()?, items })
        })?;
        self.log_query(Action::Access, &query, answer.items.len() as u64, json!({}))?;
        Ok(answer)
    }
}

/// Each name and address as a quoted term of a query. `Ada Lee <ada@example.org>` is one of each.
fn terms(identities: &[String]) -> Result<Vec<String>, QueryError> {
    let mut terms = Vec::new();
    for identity in identities.iter().flat_map(|own| own.split([';', '\n'])).filter(|own| !own.trim().is_empty()) {
        let pieces = identity.split(|own: char| own.is_whitespace() || "<>,\"“”„*".contains(own));
        let (addresses, name): (Vec<_>, Vec<_>) =
            pieces.filter(|own| !words(own).is_empty()).partition(|own| own.contains('@'));
        if addresses.is_empty() && name.is_empty() {
            return Err(QueryError(format!("`{}` is no name and no address", identity.trim())));
        }
        terms.extend(addresses.iter().map(|address| format!("\"{}\"", address.trim_start_matches("mailto:"))));
        // Directories write `Lee, Ada`, and a middle name may stand between the two.
        match name[..] {
            [] => {}
            [only] => terms.push(format!("\"{only}\"")),
            [first, last] => terms.push(format!("\"{first} {last}\"~1")),
            [first, .., last] => {
                let given = name[..name.len() - 1].join(" ");
                terms.extend([format!("\"{given} {last}\""), format!("\"{first} {last}\"~1")]);
            }
        }
    }
    if terms.is_empty() {
        Err(QueryError("an access request needs a name or an address".to_owned()))
    } else {
        Ok(terms)
    }
}
