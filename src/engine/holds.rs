//! Legal holds: standing queries over whole families. What one has matched stays held until its release.

use anyhow::{Context, Result, ensure};
use fixedbitset::FixedBitSet;
use serde::Serialize;
use serde_json::json;

use super::Archive;
use super::mailboxes::valid_name;
use crate::model::plural;
use crate::query::{Query, QueryError};
use crate::store::catalog::{Action, InnerStore, LegalHold, Write, user_name};

/// A hold as it stands. Its JSON is what `hold list` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Holding {
    #[serde(flatten)]
    pub hold: LegalHold,
    #[serde(rename = "items", serialize_with = "count")]
    items: FixedBitSet,
}

fn count<S: serde::Serializer>(items: &FixedBitSet, out: S) -> Result<S::Ok, S::Error> {
    items.count_ones(..).serialize(out)
}

impl Holding {
    pub fn count(&self) -> u64 {
        self.items.count_ones(..) as u64
    }

    pub fn covers(&self, item: u64) -> bool {
        self.items.contains(item as usize)
    }

    pub fn announcement(&self) -> String {
        format!("`{}` holds {}, and whatever matches later", self.hold.name, plural(self.count(), "item"))
    }

    /// What is in a held item's store is held, and so is the item around a held one, which would take it along.
    fn spread(&mut self, stores: &[InnerStore]) {
        let mut around = self.items.clone();
        for store in stores.iter().rev() {
            if store.items.iter().any(|item| around.contains(*item as usize)) {
                around.grow_and_insert(store.outer as usize);
            }
        }
        for store in stores {
            if self.covers(store.outer) {
                store.items.iter().for_each(|item| self.items.grow_and_insert(*item as usize));
            }
        }
        self.items.union_with(&around);
    }
}

impl Archive {
    /// Every hold, with what it has matched before and what it matches now.
    pub fn holds(&self) -> Result<Vec<Holding>> {
        let catalog = self.catalog()?;
        let holds = catalog.holds()?;
        let stores = if holds.is_empty() { Vec::new() } else { catalog.inner_stores()? };
        let holding = |hold: LegalHold| {
            let mut items = catalog.pinned(hold.id)?;
            self.matched_by(&hold)?.into_iter().for_each(|item| items.grow_and_insert(item as usize));
            let mut holding = Holding { hold, items };
            holding.spread(&stores);
            Ok(holding)
        };
        holds.into_iter().map(holding).collect()
    }

    pub fn hold(&self, name: &str) -> Result<Holding> {
        let named = self.holds()?.into_iter().find(|own| own.hold.name == name.trim());
        named.with_context(|| format!("there is no hold `{name}`; `hold list` shows them"))
    }

    /// The numbers of a hold's items, each with whether it has left its source. It is logged as a search.
    pub fn held_items(&self, name: &str) -> Result<Vec<(u64, bool)>> {
        let (holding, catalog) = (self.hold(name)?, self.catalog()?);
        self.log(Action::Search, json!({ "hold": holding.hold.name, "found": holding.count() }))?;
        let items = holding.items.ones().map(|item| item as u64);
        catalog.snapshot(|| items.map(|item| Ok((item, catalog.has_left_its_source(item)?))).collect())
    }

    pub fn add_hold(&self, name: &str, query: &str) -> Result<Holding> {
        let name = valid_name(name)?;
        if self.parse_query(query)? == Query::NOTHING {
            return Err(QueryError(format!("`{query}` can never match anything, so it would hold nothing")).into());
        }
        self.repair_index()?;
        self.writable()?.write(|write| {
            let is_taken = write.holds()?.iter().any(|hold| hold.name == name);
            ensure!(!is_taken, "there is a hold `{name}` already; give this one another name");
            write.add_hold(name, query, &user_name())?;
            self.pin_holds(write)?;
            let holding = self.hold(name)?;
            write.log(Action::Hold, json!({ "hold": name, "query": query, "items": holding.count() }))?;
            Ok(holding)
        })
    }

    /// Deletes nothing itself. Returns the hold as it stood.
    pub fn release_hold(&self, name: &str) -> Result<Holding> {
        self.hold(name)?;
        self.writable()?.write(|write| {
            let holding = self.hold(name)?;
            write.delete_hold(holding.hold.id)?;
            write.log(Action::Release, json!({ "hold": holding.hold.name, "items": holding.count() }))?;
            Ok(holding)
        })
    }

    /// Pins to each hold what it matches now. Every change that could stop an item from matching starts with this.
    pub fn pin_holds(&self, write: &Write) -> Result<()> {
        for hold in write.holds()? {
            let pinned = write.pinned(hold.id)?;
            let mut new = self.matched_by(&hold)?.into_iter().filter(|item| !pinned.contains(*item as usize));
            new.try_for_each(|item| write.pin(hold.id, item))?;
        }
        Ok(())
    }

    fn matched_by(&self, hold: &LegalHold) -> Result<Vec<u64>> {
        // A hold reaches past a reviewer's scope, and keeps every duplicate.
        let find = |query| self.with_index(|index| index.search(self.whole_catalog()?, &query));
        let evaluate = || {
            let items = find(self.parse_query(&hold.query)?)?.items()?;
            self.refuse_damaged_index().map(|()| items)
        };
        evaluate().with_context(|| format!("cannot evaluate the hold `{}`", hold.name))
    }
}
