//! The list of records. A search gives their numbers in order; only the rows in view are ever read.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;

use super::columns::{Shown, USUAL};
use crate::engine::{Archive, Coverage};
use crate::query::Query;
use crate::render::styled::Line;
use crate::store::index::{Hits, Order};
use crate::tui::App;
use crate::tui::service::{Asked, Load, Need, Slot};
use crate::tui::widgets::Cursor;

/// So many are put in order at once. The rest follow, so that the first results need not wait for them.
const FIRST_PAGE: usize = 1000;
const FIRST_ROWS: usize = 48;
const MOST_ROWS_KEPT: usize = 2000;
const TYPING_PAUSE: Duration = Duration::from_millis(200);

pub struct Found {
    /// What was really searched for.
    pub query: Query,
    /// Whether the word being typed was taken as the start of one, because as a whole it found nothing.
    pub is_widened: bool,
    pub total: usize,
    numbers: Vec<u64>,
}

enum Answer {
    Found(Found, HashMap<u64, Vec<Line>>, Hits),
    Unchanged(Query),
}

pub struct Listing {
    pub order: Order,
    pub columns: BTreeSet<Shown>,
    pub found: Load<Found>,
    /// Whether `found` answers an earlier query.
    pub is_outdated: bool,
    pub coverage: Coverage,
    /// What in the search is probably mistyped.
    pub doubts: Vec<String>,
    pub cursor: Cursor,
    rows: HashMap<u64, Vec<Line>>,
    asked: Asked<(Query, Option<Query>, Order)>,
}

impl Default for Listing {
    fn default() -> Listing {
        Listing {
            order: Order::default(),
            columns: USUAL.into(),
            found: Load::Loading,
            is_outdated: false,
            coverage: Coverage::default(),
            doubts: Vec::new(),
            cursor: Cursor::default(),
            rows: HashMap::new(),
            asked: Asked::default(),
        }
    }
}

impl Listing {
    pub fn total(&self) -> usize {
        self.found.ready().map_or(0, |found| found.total)
    }

    pub fn current(&self) -> Option<u64> {
        self.number(self.cursor.at)
    }

    pub fn number(&self, at: usize) -> Option<u64> {
        self.found.ready()?.numbers.get(at).copied()
    }

    pub fn row(&self, at: usize) -> Option<&Vec<Line>> {
        self.rows.get(self.found.ready()?.numbers.get(at)?)
    }

    pub fn flip_column(&mut self, column: Shown) {
        self.columns = &self.columns ^ &BTreeSet::from([column]);
        self.rows.clear();
    }
}

pub fn ask(app: &mut App) {
    let key = (app.mail.query(), super::search::widened(app), app.mail.list.order);
    let is_busy = app.service.is_busy(Slot::Search) || app.service.is_busy(Slot::Ranking);
    if let Some(need) = app.mail.list.asked.need(&key, app.overview.slow_generation, is_busy) {
        search(app, key, need);
    }
    ask_for_rows(app, Slot::Rows, 0);
    ask_for_rows(app, Slot::RowsAhead, 1);
}

fn search(app: &mut App, (query, widened, order): (Query, Option<Query>, Order), need: Need) {
    let (columns, at) = (app.mail.list.columns.clone(), app.mail.list.cursor.at);
    let (asked_columns, current) = (columns.clone(), app.mail.list.current());
    app.mail.list.is_outdated = need == Need::New;
    // A run commits to the catalog far more often than to the index.
    let unchanged_at = app
        .mail
        .list
        .found
        .ready()
        .map(|found| found.numbers.len())
        .filter(|_| need == Need::Refresh && !app.overview.runs.is_empty());
    app.service.forget(Slot::Ranking);
    let find = move |archive: &Archive| {
        let mut hits = archive.search(&query)?;
        let mut widened = widened.filter(|_| hits.total() == 0);
        if let Some(widened) = &widened {
            hits = archive.search(widened)?;
        }
        // A star that finds nothing either would only hide a mistyped name.
        widened.take_if(|_| hits.total() == 0);
        let (is_widened, query, total) = (widened.is_some(), widened.unwrap_or(query), hits.total());
        if unchanged_at == Some(total) {
            return Ok(Answer::Unchanged(query));
        }
        let mut numbers = hits.numbers(order, 0..FIRST_PAGE)?;
        let position = |numbers: &[u64]| numbers.iter().position(|number| Some(*number) == current);
        if need == Need::Refresh && current.is_some() && (at >= FIRST_PAGE / 2 || position(&numbers).is_none()) {
            numbers = hits.numbers(order, 0..total)?;
        }
        let middle = position(&numbers).filter(|_| need == Need::Refresh).unwrap_or(0);
        let near = &numbers[middle.saturating_sub(FIRST_ROWS)..(middle + FIRST_ROWS).min(numbers.len())];
        let rows = read_rows(archive, near, &columns, &query)?;
        Ok(Answer::Found(Found { query, is_widened, total, numbers }, rows, hits))
    };
    app.service.ask(Slot::Search, find, move |app, result| {
        let list = &mut app.mail.list;
        list.is_outdated = false;
        let (found, rows, hits) = match result {
            Ok(Answer::Found(found, rows, hits)) => (found, rows, hits),
            Ok(Answer::Unchanged(query)) => return follow_up(app, query, order, None),
            Err(error) => return list.found = Err(error).into(),
        };
        let kept = list.current().and_then(|current| found.numbers.iter().position(|number| *number == current));
        if need == Need::Refresh {
            list.cursor.follow(kept.unwrap_or(list.cursor.at));
        } else {
            (list.cursor.at, list.coverage, list.doubts) = (0, Coverage::default(), Vec::new());
        }
        let (query, is_partial) = (found.query.clone(), found.numbers.len() < found.total);
        list.rows = if list.columns == asked_columns { rows } else { HashMap::new() };
        list.found = Load::Ready(found);
        follow_up(app, query, order, is_partial.then_some(hits));
    });
}

/// The rest of the order, what the search could not see, and what in it looks mistyped.
fn follow_up(app: &mut App, query: Query, order: Order, unsorted: Option<Hits>) {
    let delay = if app.prompt().is_some() { TYPING_PAUSE } else { Duration::ZERO };
    if let Some(mut hits) = unsorted {
        let sort = move |_: &Archive| hits.numbers(order, 0..hits.total());
        app.service.ask_after(delay, Slot::Ranking, sort, |app, result| {
            if let Some((found, numbers)) = app.mail.list.found.ready_mut().zip(app.notices.unless_failed(result)) {
                found.numbers = numbers;
            }
        });
    }
    let typed = app.mail.search.is_some().then(|| app.mail.text.clone());
    let cover = move |archive: &Archive| {
        Ok((archive.coverage(&query)?, typed.map_or(Ok(Vec::new()), |text| archive.doubts(&text))?))
    };
    app.service.ask_after(delay, Slot::Coverage, cover, |app, result| {
        (app.mail.list.coverage, app.mail.list.doubts) = app.notices.unless_failed(result).unwrap_or_default();
    });
}

/// Reads the rows in view, and those within `pages` of it.
fn ask_for_rows(app: &mut App, slot: Slot, pages: usize) {
    let (list, is_busy) = (&mut app.mail.list, app.service.is_busy(slot) || app.service.is_busy(Slot::Rows));
    let Some(found) = list.found.ready().filter(|_| !is_busy && !list.is_outdated) else { return };
    let (view, reach) =
        (list.cursor.clone().window(list.cursor.area, found.total), pages * usize::from(list.cursor.area.height));
    let near = found
        .numbers
        .get(view.start.saturating_sub(reach)..(view.end + reach).min(found.numbers.len()))
        .unwrap_or_default();
    if list.rows.len() > MOST_ROWS_KEPT {
        list.rows.retain(|number, _| near.contains(number));
    }
    let missing: Vec<_> = near.iter().copied().filter(|number| !list.rows.contains_key(number)).collect();
    if missing.is_empty() {
        return;
    }
    let asked = (list.columns.clone(), found.query.clone());
    let (columns, query) = asked.clone();
    let read = move |archive: &Archive| read_rows(archive, &missing, &columns, &query);
    app.service.ask(slot, read, move |app, result| {
        let list = &mut app.mail.list;
        match result {
            _ if list.columns != asked.0 || list.found.ready().is_none_or(|found| found.query != asked.1) => {}
            Ok(rows) => list.rows.extend(rows),
            Err(error) => list.found = Err(error).into(),
        }
    });
}

/// A record that was removed since the search gets an empty row.
fn read_rows(
    archive: &Archive,
    numbers: &[u64],
    columns: &BTreeSet<Shown>,
    query: &Query,
) -> Result<HashMap<u64, Vec<Line>>> {
    let mut rows: HashMap<_, _> = numbers.iter().map(|number| (*number, Vec::new())).collect();
    for stored in archive.records(numbers)? {
        let tags = if columns.contains(&Shown::Tags) { archive.tags_of(&stored)? } else { Vec::new() };
        let cell = |column: &Shown| column.cell(&stored.record, &tags, query, &archive.config().timezone);
        rows.insert(stored.number, columns.iter().map(cell).collect());
    }
    Ok(rows)
}
