//! Typing a query, with completion of its keywords and their values.

use strum::VariantArray;

use super::Pane;
use crate::engine::Archive;
use crate::model::{Field, Kind, ProblemCode};
use crate::query::{KEYWORDS, Query};
use crate::render::styled::{Line, look};
use crate::store::catalog::Action;
use crate::tui::App;
use crate::tui::overlay::Prompt;
use crate::tui::service::Slot;
use crate::tui::widgets::{Candidate, Completion};

const HINT: &str = "word \"a phrase\" prefix* OR -not from: after:2024; Tab lists fields";
/// A shorter start of a word would match most of the archive.
const SHORTEST_START: usize = 2;

pub fn open(app: &mut App) {
    let accept = |app: &mut App, text: String| {
        let list = app.mail.list.found.ready();
        let is_widened = list.is_some_and(|found| found.is_widened && widen(app, &text).as_ref() == Some(&found.query));
        let text = if is_widened { text + "*" } else { text };
        match Query::parse(&text, &app.zone) {
            Ok(query) if !text.trim().is_empty() => log(app, text.clone(), query),
            Ok(_) => {}
            Err(error) => app.notices.fail(error.to_string()),
        }
        set(app, &text);
        app.mail.focus = Pane::List;
    };
    let prompt = Prompt::new("Search", accept).with_text(&app.mail.text);
    app.open(prompt.live(typed).completing(complete).with_hint(HINT));
}

/// A keyword whose value is still to come is left out.
fn typed(app: &mut App, text: &str) {
    set(app, if text.ends_with(':') { text.trim_end_matches(|letter| letter != ' ') } else { text });
}

/// In the slot of the changes, since no later question may replace it.
fn log(app: &mut App, text: String, query: Query) {
    let log = move |archive: &Archive| {
        archive.log_query(Action::Search, &text, archive.search(&query)?.total() as u64, serde_json::json!({}))
    };
    app.service.ask(Slot::Changes, log, |app, result| _ = app.notices.unless_failed(result));
}

/// A query that makes no sense yet leaves the list as it is, and earns a hint.
pub fn set(app: &mut App, text: &str) {
    let parsed = Query::parse(text, &app.zone);
    let hint = parsed.as_ref().map_or_else(|error| Line::new(error.to_string(), look::WARNING), |_| Line::faint(HINT));
    if let Ok(query) = parsed {
        (app.mail.text, app.mail.search) = (text.to_owned(), (!text.trim().is_empty()).then_some(query));
    }
    if let Some(prompt) = app.prompt() {
        prompt.hint = hint;
    }
}

/// While a word is being typed: the list's query, with that word as the start of one.
pub fn widened(app: &mut App) -> Option<Query> {
    app.prompt().filter(|prompt| prompt.label == "Search")?;
    widen(app, &app.mail.text)
}

fn widen(app: &App, text: &str) -> Option<Query> {
    let letters = text.chars().rev().take_while(|letter| letter.is_alphanumeric()).count();
    let query = Query::parse(&format!("{text}*"), &app.zone).ok().filter(|_| letters >= SHORTEST_START)?;
    Some(app.mail.narrowed(query))
}

/// Quoted, if it would otherwise be several terms.
pub fn quoted(value: &str) -> String {
    let value = value.replace(['"', '“', '”', '„'], " ");
    if value.contains([' ', '(', ')']) { format!("\"{value}\"") } else { value }
}

fn complete(app: &mut App, before: &str) {
    let word = before.rsplit([' ', '(']).next().unwrap_or_default().trim_start_matches('-');
    let is_asked = app.prompt().is_some_and(|prompt| prompt.is_eager);
    let completion = match word.split_once(':') {
        _ if before.matches('"').count() % 2 == 1 => Completion::default(),
        Some((keyword, typed)) => Completion::among(typed, values(app, &keyword.to_lowercase())),
        None => {
            let fields = Field::ALL.iter().map(|field| (field.name(), field.help()));
            // Unasked, only the start of a name opens the list, or most plain words would.
            let is_meant = |name: &str| {
                is_asked || word.len() > SHORTEST_START && name.to_lowercase().starts_with(&word.to_lowercase())
            };
            let names = KEYWORDS.iter().copied().chain(fields).filter(|(name, _)| is_meant(name));
            Completion::among(word, names.map(|(name, help)| Candidate::new(format!("{name}:"), help)))
        }
    };
    if let Some(prompt) = app.prompt() {
        prompt.offer(completion);
    }
}

fn values(app: &App, keyword: &str) -> Vec<Candidate> {
    let plain = |values: &[&str]| values.iter().map(|value| Candidate::new(*value, "")).collect::<Vec<_>>();
    match keyword {
        "kind" => Kind::VARIANTS.iter().map(|kind| Candidate::new(kind.to_string(), "")).collect(),
        "problem" => ProblemCode::VARIANTS.iter().map(|code| Candidate::new(code.to_string(), code.help())).collect(),
        "mailbox" => app.mail.folders.mailboxes().map(|name| Candidate::new(quoted(name), "")).collect(),
        "tag" | "familytag" => app.review.tags.iter().map(|own| Candidate::new(quoted(&own.tag), "")).collect(),
        "dedupe" => plain(&["all", "mailbox"]),
        "folder" => app.mail.folders.paths().iter().map(|path| Candidate::new(quoted(&path.to_string()), "")).collect(),
        "has" => {
            let fields = Field::ALL.iter().map(|field| Candidate::new(field.name(), field.help()));
            plain(&["attachment", "problem", "tag", "note"]).into_iter().chain(fields).collect()
        }
        "is" => plain(&["item", "child"]),
        "in" => plain(&["archive", "gdpr"]),
        _ => Vec::new(),
    }
}

/// A query's `dedupe:` term, which may be empty, and its other words. Kept in front, the term can be found again.
pub fn split_dedupe(text: &str) -> (&str, String) {
    let (terms, rest): (Vec<_>, Vec<_>) = text.split(' ').partition(|word| word.to_lowercase().starts_with("dedupe:"));
    (terms.first().unwrap_or(&""), rest.join(" ").trim().to_owned())
}

/// A query to which terms can be added. Without brackets they would narrow only the last of its alternatives.
pub fn enclosed(text: &str) -> String {
    match split_dedupe(text) {
        (dedupe, rest) if rest.contains("OR") => format!("{dedupe} ({rest})").trim_start().to_owned(),
        _ => text.trim().to_owned(),
    }
}
