//! Saved searches. A named reviewer has their own, since a query can give away what a case is about.

use anyhow::{Context, Result, ensure};

use crate::engine::Archive;
use crate::engine::mailboxes::valid_name;
use crate::store::catalog::SavedSearch;

impl Archive {
    pub fn saved_searches(&self) -> Result<Vec<SavedSearch>> {
        let all = self.whole_catalog()?.all_saved_searches()?.into_iter();
        Ok(all.filter(|(owner, _)| owner == self.search_owner()).map(|(_, search)| search).collect())
    }

    pub fn saved_search(&self, name: &str) -> Result<SavedSearch> {
        let found = self.saved_searches()?.into_iter().find(|search| search.name.eq_ignore_ascii_case(name.trim()));
        found.with_context(|| format!("there is no saved search `{name}`; `saved list` shows them"))
    }

    /// Replaces one of the same name.
    pub fn save_search(&self, name: &str, query: &str) -> Result<SavedSearch> {
        let search = SavedSearch { name: valid_name(name)?.to_owned(), query: query.trim().to_owned() };
        ensure!(!search.query.is_empty(), "there is no query to save");
        self.parse_query(query)?;
        self.writable_for_review()?.write(|write| write.save_search(self.search_owner(), &search))?;
        Ok(search)
    }

    pub fn remove_saved_search(&self, name: &str) -> Result<SavedSearch> {
        let search = self.saved_search(name)?;
        self.writable_for_review()?.write(|write| write.delete_saved_search(self.search_owner(), &search.name))?;
        Ok(search)
    }

    fn search_owner(&self) -> &str {
        self.reviewer().map_or("", |reviewer| &reviewer.name)
    }
}
