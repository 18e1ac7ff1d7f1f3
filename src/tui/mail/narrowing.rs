//! Sorting the list, and narrowing it by what it holds. A choice becomes a term of the query, where it can be edited.

use strum::VariantArray;

use super::search::{self, quoted};
use crate::model::{Party, ProblemCode};
use crate::query::Query;
use crate::render::styled::{Line, look};
use crate::store::index::{Order, SortKey};
use crate::tui::App;
use crate::tui::overlay::{Entry, Menu};
use crate::tui::widgets::{count, histogram_bar};

const MOST_SENDERS: usize = 100;
const BAR: usize = 24;

pub fn sort(app: &mut App) {
    let orders = [
        ("Newest first", SortKey::Date, false),
        ("Oldest first", SortKey::Date, true),
        ("Sender, A to Z", SortKey::Sender, true),
        ("Sender, Z to A", SortKey::Sender, false),
        ("Largest first", SortKey::Size, false),
        ("Smallest first", SortKey::Size, true),
    ];
    let entries = orders.map(|(label, key, ascending)| {
        let order = Order { key, ascending };
        Entry::new(vec![Line::plain(label)], move |app| app.mail.list.order = order)
            .marked(order == app.mail.list.order)
    });
    app.open(Menu::new("Sort", entries));
}

pub fn months(app: &mut App) {
    let query = app.mail.query();
    app.prepare(
        move |archive| archive.search(&query)?.months(&archive.config().timezone),
        |app, months| {
            let months =
                months.into_iter().rev().map(|((year, month), count)| (format!("{year:04}-{month:02}"), count));
            choose(app, "Months", months.map(|(month, count)| (format!("DocDate:{month}"), month, count)).collect());
        },
    );
}

pub fn senders(app: &mut App) {
    let query = app.mail.query();
    let choice = |(party, count): (Party, u64)| {
        let term = format!("from:{}", quoted(if party.smtp.is_empty() { &party.name } else { &party.smtp }));
        (term, party.to_string(), count)
    };
    app.prepare(
        move |archive| archive.search(&query)?.top_senders(MOST_SENDERS),
        move |app, senders| choose(app, "Top senders", senders.into_iter().map(choice).collect()),
    );
}

/// Each choice is a term, its label and its count.
fn choose(app: &mut App, title: &str, choices: Vec<(String, String, u64)>) {
    let most = choices.iter().map(|(.., count)| *count).max().unwrap_or(0);
    let digits = count(most, look::PLAIN).width();
    let entry = |(term, label, number): (String, String, u64)| {
        let shown = count(number, look::PLAIN);
        let cells = vec![
            Line::plain(label).cut(60),
            Line::default().padded(digits - shown.width()).then(&shown),
            histogram_bar(number, most, BAR),
        ];
        Entry::new(cells, move |app| narrow(app, &term))
    };
    app.open(Menu::new(title, choices.into_iter().map(entry)).elastic(0));
}

fn narrow(app: &mut App, term: &str) {
    let text = match &app.mail.search {
        // Without a query the list has items alone, and so had the counts.
        None => format!("is:item {term}"),
        Some(Query::Or(_) | Query::Distinct(..)) => format!("{} {term}", search::enclosed(&app.mail.text)),
        Some(_) => format!("{} {term}", app.mail.text.trim()),
    };
    search::set(app, &text);
}

pub fn unsearchable(app: &mut App) {
    let codes = ProblemCode::VARIANTS.iter().filter(|code| code.hides_text()).map(|code| format!("problem:{code}"));
    search::set(app, &codes.collect::<Vec<_>>().join(" OR "));
}
