//! The `:` palette: any command by its name, those used last at the top.

use super::{Command, Scope, in_scopes};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::app::Screen;
use crate::tui::overlay::{Prompt, prompt};
use crate::tui::widgets::{Candidate, Completion};

const LABEL: &str = "Command";

/// Commands of the other screens that need no row to act on, and where they lead.
const FROM_AFAR: [(&str, Scope, Screen); 4] = [
    ("add", Scope::Mailboxes, Screen::Mailboxes),
    ("errors", Scope::Queue, Screen::Queue),
    ("search", Scope::Search, Screen::Mail),
    ("new", Scope::Policies, Screen::Policies),
];

pub fn open(app: &mut App) {
    let hint = "A name, and perhaps its answer: search invoice, add ~/mail";
    app.open(Prompt::new(LABEL, run).completing(complete).picking().with_hint(hint));
    prompt::changed(app);
}

fn commands(app: &App) -> Vec<(&'static Command, Screen)> {
    let mut all: Vec<_> = in_scopes(&app.screen_scopes()).map(|(_, command)| (command, app.screen)).collect();
    for (name, scope, screen) in FROM_AFAR {
        if all.iter().all(|(command, _)| command.name != name) {
            all.extend(in_scopes(&[scope]).filter(|(_, own)| own.name == name).map(|(_, own)| (own, screen)));
        }
    }
    all
}

fn complete(app: &mut App, typed: &str) {
    let history = app.history.get(LABEL).map(Vec::as_slice).unwrap_or_default();
    let mut commands = commands(app);
    let is_whole = typed == "q" || commands.iter().any(|(command, _)| command.name == typed);
    commands.sort_by_key(|(command, _)| std::cmp::Reverse(history.iter().rposition(|used| used == command.name)));
    let candidate = |(command, screen): (&Command, Screen)| Candidate {
        help: Line::new(if screen == app.screen { command.first_key() } else { "" }, look::HEADING)
            .padded(7)
            .then(&command.explained(app)),
        ..Candidate::new(command.name, "")
    };
    let answered = history.iter().rev().filter(|used| used.contains(' ')).map(|used| Candidate::new(used, "Again"));
    let completion =
        Completion::among(typed, answered.chain(commands.into_iter().map(candidate)).filter(|_| !is_whole));
    if let Some(prompt) = app.prompt() {
        prompt.offer(completion);
    }
}

fn run(app: &mut App, text: String) {
    let (name, answer) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    let name = if name == "q" { "quit" } else { name };
    let Some((command, screen)) = commands(app).into_iter().find(|(command, _)| command.name == name) else {
        return app.notices.warn(format!("There is no command `{name}` here; ? lists them"));
    };
    app.show(screen);
    command.perform(app);
    if !answer.is_empty() {
        prompt::answer(app, answer.trim());
    }
}
