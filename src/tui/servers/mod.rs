//! The configured servers, and the form of the one at the cursor.

pub mod editing;
pub mod using;
mod view;

pub use view::draw;

use super::App;
use super::service::{Asked, Slot};
use super::widgets::{Cursor, Step};
use crate::config::{GROUP_PREFIX, SERVER_KEYS, ServerKind};

type Values = Vec<(String, String)>;

/// A server's keys as they are typed. A form passes through states that are not valid, so it is saved as a whole.
struct Draft {
    name: String,
    values: Values,
    /// `None` until it is saved for the first time.
    saved: Option<Values>,
}

impl Draft {
    fn value(&self, key: &str) -> &str {
        self.values.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value)
    }

    fn is_changed(&self) -> bool {
        self.saved.as_ref() != Some(&self.values)
    }

    /// The form's keys, each with its help.
    fn rows(&self) -> Vec<(&str, &str)> {
        let kind = self.value("kind").parse().unwrap_or(ServerKind::Files);
        let own = SERVER_KEYS.iter().filter(|key| key.name != "kind" && key.kinds.contains(&kind));
        let groups = self.values.iter().filter(|(key, _)| key.starts_with(GROUP_PREFIX));
        let groups = groups.map(|(key, _)| (key.as_str(), "Its mailboxes, with commas between them"));
        own.map(|key| (key.name, key.help)).chain(groups).chain([(GROUP_PREFIX, "Enter adds a group")]).collect()
    }
}

#[derive(Default)]
pub struct Servers {
    drafts: Vec<Draft>,
    cursor: Cursor,
    row: Cursor,
    pub is_in_form: bool,
    asked: Asked<()>,
    /// Rises when this screen has changed the settings.
    saves: u64,
}

impl Servers {
    fn current(&self) -> Option<&Draft> {
        self.drafts.get(self.cursor.at)
    }

    pub fn step(&mut self, step: Step) {
        match self.current().map(|draft| draft.rows().len()) {
            Some(rows) if self.is_in_form => self.row.step(step, rows),
            _ => {
                self.cursor.step(step, self.drafts.len());
                self.row = Cursor::default();
            }
        }
    }

    pub fn has_unsaved(&self) -> bool {
        self.drafts.iter().any(Draft::is_changed)
    }

    /// What is not saved yet stays as it is, and the cursor stays on its server.
    fn take(&mut self, forms: Vec<(String, Values)>) {
        let current = self.current().map(|draft| draft.name.clone());
        self.drafts.retain(Draft::is_changed);
        for (name, values) in forms {
            if self.drafts.iter().all(|draft| draft.name != name) {
                self.drafts.push(Draft { name, saved: Some(values.clone()), values });
            }
        }
        self.drafts.sort_by(|one, other| one.name.cmp(&other.name));
        self.cursor.follow(self.drafts.iter().position(|draft| Some(&draft.name) == current.as_ref()).unwrap_or(0));
    }
}

pub fn ask(app: &mut App) {
    let generation = app.overview.slow_generation + app.servers.saves;
    if app.servers.asked.need(&(), generation, app.service.is_busy(Slot::Servers)).is_some() {
        app.service.ask(
            Slot::Servers,
            |archive| {
                let names = archive.current_config()?.servers.into_keys();
                names.map(|name| archive.server_form(&name).map(|values| (name, values))).collect()
            },
            |app, forms| app.notices.unless_failed(forms).into_iter().for_each(|forms| app.servers.take(forms)),
        );
    }
}

pub fn none(app: &App) -> Option<&'static str> {
    app.servers.current().is_none().then_some("there is no server")
}

pub fn unsaved(app: &App) -> Option<&'static str> {
    none(app).or(app.servers.current().filter(|draft| draft.is_changed()).map(|_| "the server is not saved"))
}

pub fn unchanged(app: &App) -> Option<&'static str> {
    none(app).or(unsaved(app).is_none().then_some("nothing was changed"))
}
