//! Blanking the audit entries, and deleting the saved searches, that would give away what is being deleted.

use anyhow::Result;

use crate::engine::Archive;
use crate::query::Query;
use crate::store::catalog::{Catalog, Write};
use crate::store::index::{IndexReader, Subset};

impl Archive {
    /// For items that the catalog still has. `mailboxes` are named after files inside them.
    pub(super) fn blank_logged(&self, write: &Write, items: &[u64], mailboxes: &[i64]) -> Result<()> {
        write.chain_spool()?;
        let mut numbers = Vec::new();
        self.with_index(|index| {
            let doomed = index.subset(&items.iter().map(|item| *item as usize).collect())?;
            for (text, entries) in write.logged_values("query")? {
                let gives_away = |query| {
                    anyhow::Ok(doomed.count(write, &query)? > 0 || has_telling_term(&query, &doomed, index, write)?)
                };
                if self.parse_query(&text).map_or(Ok(true), gives_away)? {
                    numbers.extend(entries);
                }
            }
            for (owner, search) in write.all_saved_searches()? {
                let tells = |query| has_telling_term(&query, &doomed, index, write);
                if self.parse_query(&search.query).map_or(Ok(false), tells)? {
                    write.delete_saved_search(&owner, &search.name)?;
                }
            }
            Ok(())
        })?;
        if !mailboxes.is_empty() {
            let mut names = write.mailbox_names()?;
            names.retain(|(id, _)| mailboxes.contains(id));
            let logged = write.logged_values("mailbox")?.into_iter();
            numbers.extend(logged.filter(|(name, _)| names.iter().any(|own| own.1 == *name)).flat_map(|own| own.1));
        }
        write.blank_entries(numbers)
    }
}

/// Whether any of the query's words, phrases or addresses occurs in the doomed records and in no other.
fn has_telling_term(query: &Query, doomed: &Subset, index: &IndexReader, catalog: &Catalog) -> Result<bool> {
    match query {
        Query::And(parts) | Query::Or(parts) => {
            parts.iter().try_fold(false, |has, part| Ok(has || has_telling_term(part, doomed, index, catalog)?))
        }
        Query::Not(part) | Query::Distinct(_, part) => has_telling_term(part, doomed, index, catalog),
        Query::Text(..) | Query::Address(..) | Query::Identifier(..) => {
            let count = doomed.count(catalog, query)?;
            Ok(count > 0 && count == index.search(catalog, query)?.total())
        }
        _ => Ok(false),
    }
}
