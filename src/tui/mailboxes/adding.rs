//! Adding sources: a path, then a name, then a policy.

use std::path::PathBuf;

use super::actions::described;
use crate::engine::{FromServer, Import};
use crate::model::plural;
use crate::render::styled::{Line, look};
use crate::store::catalog::NamedPolicy;
use crate::tui::app::Screen;
use crate::tui::overlay::{Menu, Prompt};
use crate::tui::{App, files, policies};

/// Sources that are chosen, and not added yet.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Newcomer {
    pub paths: Vec<PathBuf>,
    pub server: Option<FromServer>,
    /// The one mailbox that they feed. Without it each is a mailbox, named after it.
    pub name: Option<String>,
}

impl Newcomer {
    pub fn label(&self) -> String {
        self.name.clone().unwrap_or_else(|| plural(self.sources() as u64, "mailbox"))
    }

    pub fn sources(&self) -> usize {
        self.paths.len() + self.server.as_ref().map_or(0, |own| own.mailboxes.len())
    }

    pub fn import(&self, policy: Option<NamedPolicy>) -> Import {
        let Newcomer { paths, server, name } = self.clone();
        Import { paths, server, mailbox: name, policy, ..Import::default() }
    }
}

pub fn add(app: &mut App) {
    ask_for_path(app, "", Vec::new());
}

fn ask_for_path(app: &mut App, text: &str, complaint: Vec<Line>) {
    let look_at = |app: &mut App, path: PathBuf| {
        let typed = path.to_string_lossy().into_owned();
        app.prepare(
            move |archive| Ok(archive.sources_at(&path)),
            move |app, sources| match sources {
                Err(error) => ask_for_path(app, &typed, vec![Line::new(format!("{error:#}"), look::BAD)]),
                Ok(sources) => match sources.into_iter().unzip::<_, _, Vec<_>, Vec<_>>() {
                    (paths, names) if names.len() == 1 => ask_for_name(app, paths, &names[0]),
                    (paths, _) => ask_for_policy(app, Newcomer { paths, ..Newcomer::default() }),
                },
            },
        );
    };
    let hint = "A file or a directory. With * each match is a mailbox. Tab completes";
    app.open(files::path_prompt("Source", look_at).with_text(text).with_hint(hint).with_intro(complaint));
}

fn ask_for_name(app: &mut App, paths: Vec<PathBuf>, suggestion: &str) {
    let named = move |app: &mut App, name: String| {
        let name = name.trim().to_owned();
        let newcomer = Newcomer { paths: paths.clone(), server: None, name: Some(name.clone()) };
        if app.overview.mailbox(&name).is_none() {
            return ask_for_policy(app, newcomer);
        }
        let intro = Line::plain(format!(
            "There is a mailbox {name} already. Join a source to it only if it is the same person's."
        ));
        let join = format!("Join it to {name}");
        let menu = Menu::question("The name is taken", vec![intro])
            .choice("Choose another name", move |app| ask_for_name(app, paths.clone(), &name))
            .choice(join, move |app| archive(app, newcomer.clone(), None));
        app.open(menu);
    };
    let prompt = Prompt::new("Mailbox name", named);
    app.open(prompt.with_text(suggestion).required());
}

pub fn ask_for_policy(app: &mut App, newcomer: Newcomer) {
    app.prepare(
        |archive| archive.catalog()?.policies(),
        |app, policies| {
            let mut menu = Menu::new(&format!("What to archive of {}", newcomer.label()), []);
            for policy in [None].into_iter().chain(policies.into_iter().map(Some)) {
                let label = policy.as_ref().map_or("Every folder".to_owned(), |own| format!("Policy {}", own.name));
                let newcomer = newcomer.clone();
                menu = menu.choice(label, move |app| archive(app, newcomer.clone(), policy.clone()));
            }
            app.open(menu.choice("See its folders, and write a policy first", move |app| {
                policies::write_for(app, newcomer.clone())
            }));
        },
    );
}

pub fn archive(app: &mut App, newcomer: Newcomer, policy: Option<NamedPolicy>) {
    app.mailboxes.awaited = newcomer.name.clone();
    app.mailboxes.filter.clear();
    app.show(Screen::Mailboxes);
    app.change_and_run(move |archive| {
        let added = archive.add(&newcomer.import(policy))?;
        Ok(format!("Archiving {}", described(&added.into_iter().map(|mailbox| mailbox.name).collect::<Vec<_>>())))
    });
}
