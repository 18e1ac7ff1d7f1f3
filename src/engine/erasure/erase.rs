//! Erasure on request: by a query, with a reason, and for good.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::Deletion;
use crate::engine::{Archive, Coverage, Run, report};
use crate::model::plural;
use crate::query::Query;
use crate::store::catalog::Action;

/// What an erasure takes, or took.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Erasure {
    /// How many families go.
    pub items: u64,
    pub records: u64,
    /// How many of the items each mailbox has.
    pub mailboxes: BTreeMap<String, u64>,
    pub held: Vec<HeldItem>,
    /// The ids of attached mail stores that stay, and still contain an item that goes.
    pub still_inside: Vec<String>,
    /// What the query could not look at.
    pub coverage: Coverage,
    /// The numbers of the items that go.
    #[serde(skip)]
    pub numbers: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HeldItem {
    #[serde(skip)]
    pub number: u64,
    pub id: String,
    pub holds: Vec<String>,
}

impl Erasure {
    /// `2 items (5 records) in 1 mailbox`
    pub fn extent(&self) -> String {
        let mailboxes = plural(self.mailboxes.len() as u64, "mailbox");
        format!("{} ({}) in {mailboxes}", plural(self.items, "item"), plural(self.records, "record"))
    }

    /// `; 1 held item skipped`, or nothing.
    pub fn skipped(&self) -> String {
        match self.held.len() {
            0 => String::new(),
            count => format!("; {} skipped", plural(count as u64, "held item")),
        }
    }

    /// Why it may leave something behind.
    pub fn notes(&self) -> Vec<String> {
        let inside =
            |id| format!("the mail store {id} keeps its own copy; erasing `family:{id}` takes it and all in it");
        self.still_inside.iter().map(inside).chain(self.coverage.notes()).collect()
    }
}

impl Archive {
    /// What `erase` would do. It is logged as a search.
    pub fn preview_erasure(&self, query: &str) -> Result<Erasure> {
        self.repair_index()?;
        let (erasure, _) = self.plan_erasure(&self.parse_query(query)?)?;
        let found = erasure.items + erasure.held.len() as u64;
        self.log_query(Action::Search, query, found, json!({ "for": "erasure preview" }))?;
        Ok(erasure)
    }

    /// Erases the families of the records that match, but for the held ones, and bars them from coming back.
    /// With `previewed`, nothing is erased unless exactly those items would go.
    pub fn erase(&self, query: &str, reason: &str, previewed: Option<&Erasure>, run: &Run) -> Result<Erasure> {
        let (query, reason) = (self.parse_query(query)?, reason.trim());
        ensure!(!reason.is_empty(), "an erasure needs a reason, such as the request's number");
        self.need_existing()?;
        self.erasing(run, |write| {
            self.pin_holds(write)?;
            let (erasure, deletion) = self.plan_erasure(&query)?;
            let is_as_previewed = previewed.is_none_or(|own| own.numbers == erasure.numbers);
            ensure!(
                is_as_previewed,
                "the archive has changed since the preview, so nothing was erased; preview it again"
            );
            let mut places = BTreeMap::<i64, HashSet<String>>::new();
            for &item in &deletion.deleted {
                let (mailbox, own) = write.bar(item)?;
                places.entry(mailbox).or_default().extend(own);
            }
            let Erasure { items, records, held, .. } = &erasure;
            write.log(
                Action::Erase,
                json!({ "reason": reason, "items": items, "records": records, "held": held.len() }),
            )?;
            self.carry_out(write, &deletion)?;
            for (mailbox, places) in places {
                write.restart_run(mailbox)?;
                report::forget_places(write, mailbox, &places)?;
            }
            Ok(erasure)
        })
    }

    fn plan_erasure(&self, query: &Query) -> Result<(Erasure, Deletion)> {
        let catalog = self.catalog()?;
        catalog.snapshot(|| {
            let holds = self.holds()?;
            let deletion = self.plan_deletion(&self.search(query)?.items()?, &holds)?;
            let others = Query::Not(Box::new(Query::Families(Box::new(query.clone()))));
            let unsearchable = self.search(&Query::And(vec![Query::Unreadable, query.scope(), others]))?.total() as u64;
            let mut erasure = Erasure {
                items: deletion.deleted.len() as u64,
                still_inside: deletion.lasting_copies.iter().map(ToString::to_string).collect(),
                coverage: Coverage { unsearchable, ..self.coverage(query)? },
                numbers: deletion.deleted.clone(),
                ..Erasure::default()
            };
            for &number in &deletion.deleted {
                let Some(stored) = catalog.record_numbered(number)? else { continue };
                erasure.records += stored.family.count() as u64;
                *erasure.mailboxes.entry(stored.record.mailbox).or_default() += 1;
            }
            for &number in &deletion.held {
                let Some(stored) = catalog.record_numbered(number)? else { continue };
                let holds = holds.iter().filter(|own| own.covers(number)).map(|own| own.hold.name.clone()).collect();
                erasure.held.push(HeldItem { number, id: stored.record.id.to_string(), holds });
            }
            Ok((erasure, deletion))
        })
    }
}
