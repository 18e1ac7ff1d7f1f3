//! The policy editor, with a live tree of what the text takes in and leaves out.

mod completing;
pub mod saving;
mod view;

use std::sync::Arc;

use anyhow::{Context, Result};

pub use completing::complete;
pub use view::draw;

use super::App;
use super::app::Screen;
use super::mailboxes::adding::Newcomer;
use super::overlay::{Entry, Menu, Prompt};
use super::service::{Asked, Load, Need, Slot};
use super::widgets::{Completion, Cursor, Editor, Step};
use crate::engine::Archive;
use crate::policy::{Policy, PolicyError, Preview, Survey};
use crate::render::styled::Line;
use crate::store::catalog::{Mailbox, NamedPolicy};

const TEMPLATE: &str = "# include or exclude a folder; the deepest rule wins\n";

struct Draft {
    name: String,
    /// `None` until it is stored.
    saved: Option<String>,
    editor: Editor,
}

impl Draft {
    fn is_changed(&self) -> bool {
        self.editor.text() != self.saved.as_deref().unwrap_or(TEMPLATE)
    }

    fn policy(&self) -> NamedPolicy {
        NamedPolicy { name: self.name.clone(), text: self.editor.text() }
    }
}

/// Whose folders the tree shows.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Subject {
    Mailbox(String),
    New(Newcomer),
}

impl Subject {
    fn label(&self) -> String {
        match self {
            Subject::Mailbox(name) => name.clone(),
            Subject::New(newcomer) => newcomer.label(),
        }
    }
}

#[derive(Default)]
pub struct Policies {
    drafts: Vec<Draft>,
    cursor: Cursor,
    pub is_editing: bool,
    pub is_in_tree: bool,
    completion: Completion,
    /// The user's choice. Without one, a mailbox under the policy is shown, or else the first screen's.
    chosen: Option<Subject>,
    survey: Load<Arc<Survey>>,
    /// Rises with each survey.
    surveys: u64,
    /// Of the lines that are right.
    outcome: Preview,
    errors: Vec<PolicyError>,
    tree_cursor: Cursor,
    asked_stored: Asked<()>,
    asked_survey: Asked<Subject>,
    asked_outcome: Asked<(String, u64)>,
}

impl Policies {
    fn draft(&self) -> Option<&Draft> {
        self.drafts.get(self.cursor.at)
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &str> {
        self.drafts.iter().filter(|draft| draft.is_changed()).map(|draft| draft.name.as_str())
    }

    pub fn field(&mut self) -> Option<(&mut Editor, &mut Completion)> {
        let draft = self.drafts.get_mut(self.cursor.at).filter(|_| self.is_editing)?;
        Some((&mut draft.editor, &mut self.completion))
    }

    pub fn step(&mut self, step: Step) {
        if let Step::To(click) = step {
            self.is_editing = self.draft().is_some_and(|draft| draft.editor.rows.area.contains(click));
            self.is_in_tree = self.tree_cursor.area.contains(click);
        }
        if self.is_in_tree {
            self.tree_cursor.step(step, self.outcome.folders.len());
        } else if !self.is_editing {
            self.cursor.step(step, self.drafts.len());
        }
    }

    fn replace(&mut self, name: &str, text: &str) {
        if let Some(draft) = self.drafts.iter_mut().find(|draft| draft.name == name) {
            draft.editor = Editor::new(text);
        }
    }

    /// Takes over what is stored, but never in the place of an edit.
    fn merge(&mut self, stored: Vec<NamedPolicy>) {
        let current = self.draft().map(|draft| draft.name.clone());
        let is_stored = |draft: &Draft| stored.iter().any(|policy| policy.name == draft.name);
        self.drafts.retain(|draft| draft.saved.is_none() || draft.is_changed() || is_stored(draft));
        for NamedPolicy { name, text } in stored {
            let editor = Editor::new(&text);
            let fresh = Draft { name, saved: Some(editor.text()), editor };
            match self.drafts.iter_mut().find(|draft| draft.name == fresh.name) {
                Some(draft) if draft.is_changed() || draft.saved == fresh.saved => draft.saved = fresh.saved,
                Some(draft) => *draft = fresh,
                None => self.drafts.push(fresh),
            }
        }
        self.drafts.sort_by_cached_key(|draft| draft.name.to_lowercase());
        let at = self.drafts.iter().position(|draft| Some(&draft.name) == current.as_ref());
        self.is_editing &= at.is_some();
        self.cursor.follow(at.unwrap_or(0));
    }
}

fn subject(app: &App) -> Option<Subject> {
    let exists = |subject: &Subject| !matches!(subject, Subject::Mailbox(name) if app.overview.mailbox(name).is_none());
    let name = app.policies.draft().map(|draft| &draft.name);
    let candidates = app.mailboxes.current().into_iter().chain(&app.overview.mailboxes);
    let usual = candidates
        .clone()
        .find(|mailbox| mailbox.policy.as_ref() == name)
        .filter(|_| name.is_some())
        .or(candidates.clone().next());
    app.policies.chosen.clone().filter(exists).or(usual.map(|mailbox| Subject::Mailbox(mailbox.name.clone())))
}

pub fn ask(app: &mut App) {
    let (generation, subject) = (app.overview.slow_generation, subject(app));
    let (screen, service) = (&mut app.policies, &mut app.service);
    if screen.asked_stored.need(&(), generation, service.is_busy(Slot::Policies)).is_some() {
        let read = |archive: &Archive| archive.catalog()?.policies();
        service.ask(Slot::Policies, read, |app, result| {
            app.notices.unless_failed(result).into_iter().for_each(|stored| app.policies.merge(stored));
        });
    }
    // Walking a source is dear, so one that is not in the archive yet is walked once.
    let generation = if matches!(subject, Some(Subject::New(_))) { 0 } else { generation };
    if let Some(subject) = subject
        && let Some(need) = screen.asked_survey.need(&subject, generation, service.is_busy(Slot::Survey))
    {
        if need == Need::New {
            (screen.survey, screen.outcome, screen.surveys) = (Load::Loading, Preview::default(), screen.surveys + 1);
        }
        let run = app.runner.run.clone();
        let survey = move |archive: &Archive| match subject {
            Subject::Mailbox(name) => archive.survey(&name),
            Subject::New(newcomer) => {
                Ok(archive.survey_import(&newcomer.import(None), &run)?.next().transpose()?.unwrap_or_default().1)
            }
        };
        service.ask(Slot::Survey, survey, |app, result| {
            app.policies.survey = result.map(Arc::new).into();
            app.policies.surveys += 1;
        });
    }
    let text = screen.draft().map(|draft| draft.editor.text()).unwrap_or_default();
    if screen.asked_outcome.need(&(text.clone(), screen.surveys), 0, false).is_some() {
        let survey = screen.survey.ready().cloned();
        service.ask(
            Slot::Outcome,
            move |_| outcome(&text, survey),
            |app, result| {
                let lacked_folders = app.policies.outcome.folders.is_empty();
                (app.policies.outcome, app.policies.errors) = app.notices.unless_failed(result).unwrap_or_default();
                if lacked_folders && !app.policies.outcome.folders.is_empty() && app.policies.completion.is_open() {
                    complete(app, false);
                }
            },
        );
    }
}

/// A wrong line is left out, so that the tree follows the others while it is being typed.
fn outcome(text: &str, survey: Option<Arc<Survey>>) -> Result<(Preview, Vec<PolicyError>)> {
    let errors = Policy::errors(text);
    let is_wrong = |line| errors.binary_search_by_key(&line, |error| error.line).is_ok();
    let right: Vec<_> = text.lines().zip(1..).map(|(text, line)| if is_wrong(line) { "" } else { text }).collect();
    let policy = Policy::parse(&right.join("\n"))?;
    Ok((survey.map(|survey| survey.preview(&policy)).unwrap_or_default(), errors))
}

pub fn edit(app: &mut App) {
    if app.policies.drafts.is_empty() {
        return new(app);
    }
    (app.policies.is_editing, app.policies.is_in_tree) = (true, false);
}

pub fn new(app: &mut App) {
    let start = |app: &mut App, name: String| {
        let (screen, name) = (&mut app.policies, name.trim().to_owned());
        screen.cursor.at = screen.drafts.iter().position(|draft| draft.name == name).unwrap_or(screen.drafts.len());
        if screen.draft().is_none() {
            screen.drafts.push(Draft { name, saved: None, editor: Editor::new(TEMPLATE) });
        }
        edit(app);
    };
    app.open(Prompt::new("Policy name", start).required().with_hint("A new name, or that of a policy to edit"));
}

pub fn write_for(app: &mut App, newcomer: Newcomer) {
    app.policies.chosen = Some(Subject::New(newcomer));
    app.show(Screen::Policies);
    new(app);
}

pub fn choose_mailbox(app: &mut App) {
    let entry = |mailbox: &Mailbox| {
        let own = Some(Subject::Mailbox(mailbox.name.clone()));
        let cells = vec![Line::plain(&mailbox.name), Line::faint(mailbox.policy.as_deref().unwrap_or_default())];
        let is_shown = own == subject(app);
        Entry::new(cells, move |app| app.policies.chosen = own.clone()).marked(is_shown)
    };
    let menu = Menu::new("Show the folders of", app.overview.mailboxes.iter().map(entry));
    app.open(menu);
}

/// Outside the tree, it only goes there.
pub fn toggle_folder(app: &mut App) {
    let screen = &mut app.policies;
    if !std::mem::replace(&mut screen.is_in_tree, true) {
        return;
    }
    let Some(NamedPolicy { name, text }) = screen.draft().map(Draft::policy) else { return new(app) };
    let folder = screen.outcome.folders.get(screen.tree_cursor.at).map(|own| own.folder.clone());
    let Some((survey, folder)) = screen.survey.ready().cloned().zip(folder) else { return };
    app.prepare(
        move |_| survey.toggled(&text, &folder)?.context("no rule changes this folder alone"),
        move |app, text| app.policies.replace(&name, &text),
    );
}
