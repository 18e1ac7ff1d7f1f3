//! Commands, and all that is made from their table: the footer, the help, the palette and the docs' key list.

mod palette;
mod table;

use self::table::TABLE;
use super::App;
use super::overlay::{Entry, Menu};
use crate::render::styled::{Line, look};

/// Where a command applies. The names are the headings of the key list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Scope {
    Everywhere,
    Moving,
    Mailboxes,
    #[strum(to_string = "A report")]
    Report,
    Queue,
    #[strum(to_string = "Mail: the folders and the list")]
    Search,
    #[strum(to_string = "Mail: the folders")]
    Folders,
    #[strum(to_string = "Mail: the list and the preview")]
    Record,
    #[strum(to_string = "Mail: reviewing")]
    Review,
    #[strum(to_string = "A preview or a report")]
    Reading,
    Policies,
    #[strum(to_string = "The policy editor")]
    Editor,
    Servers,
    #[strum(to_string = "Legal: an access request")]
    Access,
    #[strum(to_string = "Legal: the holds")]
    Holds,
    #[strum(to_string = "Legal: the audit log")]
    Audit,
    #[strum(to_string = "GDPR jobs")]
    Gdpr,
    #[strum(to_string = "A GDPR job's settings")]
    GdprForm,
    #[strum(to_string = "A prompt")]
    Prompt,
    #[strum(to_string = "Any text field")]
    Typing,
    #[strum(to_string = "A menu")]
    Menu,
}

pub struct Command {
    name: &'static str,
    /// Separated by spaces.
    keys: &'static str,
    help: &'static str,
    /// Its word in the footer, if it has a place there.
    label: &'static str,
    writes: bool,
    /// Why it cannot be used now.
    obstacle: fn(&App) -> Option<&'static str>,
    action: fn(&mut App),
}

const fn command(name: &'static str, keys: &'static str, help: &'static str, action: fn(&mut App)) -> Command {
    Command { name, keys, help, label: "", writes: false, obstacle: |_| None, action }
}

impl Command {
    const fn shown(self, label: &'static str) -> Command {
        Command { label, ..self }
    }

    const fn writing(self) -> Command {
        Command { writes: true, ..self }
    }

    const fn unless(self, obstacle: fn(&App) -> Option<&'static str>) -> Command {
        Command { obstacle, ..self }
    }

    pub fn perform(&self, app: &mut App) {
        match self.why_not(app) {
            Some(reason) => app.notices.warn(format!("Cannot {}: {reason}", self.name)),
            None => (self.action)(app),
        }
    }

    fn why_not(&self, app: &App) -> Option<&'static str> {
        if app.service.reviewer.is_some() && !self.is_for_reviewers() {
            Some("it is not for a named reviewer")
        } else if self.writes && app.service.is_read_only {
            Some("the archive is open read-only")
        } else {
            (self.obstacle)(app)
        }
    }

    /// The engine refuses a reviewer by itself, but files and the shell are the workstation's own to refuse.
    fn is_for_reviewers(&self) -> bool {
        use Scope::*;
        const GENERAL: &str = "mail back next-pane previous-pane palette help messages mouse ascii repaint quit";
        let mut own = in_scopes(&[Search, Folders, Record, Review, Reading, Moving, Prompt, Typing, Menu]);
        let is_own = own.any(|(_, command)| std::ptr::eq(command, self)) && !["save", "terms"].contains(&self.name);
        is_own || GENERAL.split(' ').any(|name| name == self.name)
    }

    /// What it does, or why it does not.
    fn explained(&self, app: &App) -> Line {
        self.why_not(app).map_or(Line::plain(self.help), |reason| Line::faint(format!("{} ({reason})", self.help)))
    }

    fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

fn in_scopes(scopes: &[Scope]) -> impl Iterator<Item = (Scope, &'static Command)> {
    let tables = scopes.iter().flat_map(|scope| TABLE.iter().filter(move |(own, _)| own == scope));
    tables.flat_map(|(scope, commands)| commands.iter().map(|command| (*scope, command)))
}

pub fn bound_to(key: &str, scopes: &[Scope]) -> Option<(Scope, &'static Command)> {
    in_scopes(scopes).find(|(_, command)| command.keys.split_whitespace().any(|own| own == key))
}

/// As many commands as fit, the nearest first. The help is always among them.
pub fn footer(app: &App, width: usize) -> Line {
    let scopes = app.scopes();
    let entry = |command: &Command| {
        let (key, label) =
            if command.why_not(app).is_some() { (look::FAINT, look::FAINT) } else { (look::HEADING, look::PLAIN) };
        Line::new(command.first_key(), key).and(format!(" {}", command.label), label)
    };
    let shown = in_scopes(&scopes).map(|(_, command)| command).filter(|command| !command.label.is_empty());
    let (help, others): (Vec<_>, Vec<_>) = shown.partition(|command| command.name == "help");
    let help = help.first().map(|command| entry(command)).unwrap_or_default();
    let room = width.saturating_sub(help.width());
    let longer = |line: Line, command| {
        Some(line.clone().then(&entry(command)).and("  ", look::PLAIN)).filter(|own| own.width() <= room).ok_or(line)
    };
    others.into_iter().try_fold(Line::default(), longer).unwrap_or_else(|full| full).padded(room).then(&help)
}

/// The help is a menu, from which a command can be run.
fn help(app: &mut App) {
    let scopes = app.scopes();
    let entry = |(_, command): (Scope, &'static Command)| {
        let keys = Line::new(command.keys.split(' ').take(2).collect::<Vec<_>>().join(" "), look::HEADING);
        Entry::new(vec![keys, Line::new(command.name, look::ACCENT), command.explained(app)], |app| {
            command.perform(app)
        })
    };
    let menu = Menu::new("Keys, and names for the : palette", in_scopes(&scopes).map(entry));
    app.open(menu);
}

/// Every command, as Markdown for `docs/reference/keys.md`.
pub fn key_list() -> String {
    let row = |command: &Command| {
        let keys: Vec<_> = command.keys.split_whitespace().map(|key| format!("`{key}`")).collect();
        format!("| {} | {} | {} |\n", keys.join(" "), command.name, command.help)
    };
    let section = |(scope, commands): &(Scope, &[Command])| {
        format!(
            "\n## {scope}\n\n| Keys | Name | Does |\n|---|---|---|\n{}",
            commands.iter().map(row).collect::<String>()
        )
    };
    TABLE.iter().map(section).collect()
}

#[cfg(test)]
mod tests {
    use super::Scope::*;
    use super::*;

    #[test]
    fn no_key_or_name_means_two_things_in_one_place() {
        let screens: [&[Scope]; _] = [
            &[Mailboxes],
            &[Report, Reading],
            &[Queue],
            &[Folders, Search],
            &[Search, Record, Review],
            &[Record, Reading, Review],
            &[Policies],
            &[Servers],
            &[Access],
            &[Holds],
            &[Audit],
            &[Gdpr],
            &[GdprForm],
        ];
        let screens = screens.map(|own| [own, &[Everywhere, Moving]].concat());
        for scopes in screens.into_iter().chain([vec![Prompt, Typing], vec![Editor, Typing], vec![Menu, Moving]]) {
            let mut seen = std::collections::HashSet::new();
            for (_, command) in in_scopes(&scopes) {
                for word in command.keys.split_whitespace().chain([command.name]) {
                    assert!(seen.insert(word), "`{word}` is taken twice in {scopes:?}");
                }
            }
        }
    }
}
