//! Completing a rule: its verb, then an alias or one of the mailbox's own folders.

use strum::VariantArray;

use crate::model::{FolderPath, WellKnown, plural};
use crate::policy::{FolderOutcome, quote_path};
use crate::tui::App;
use crate::tui::widgets::{Candidate, Completion};

pub fn complete(app: &mut App, is_asked: bool) {
    let screen = &mut app.policies;
    let Some(draft) = screen.drafts.get_mut(screen.cursor.at) else { return };
    let before = draft.editor.before_caret();
    screen.completion = match before.trim_start() {
        typed if typed.starts_with('#') || typed.is_empty() && !is_asked => Completion::default(),
        typed => match typed.split_once(' ') {
            Some((verb, path)) if verb.to_lowercase().ends_with("clude") => {
                Completion::among(path.trim_start(), targets(&screen.outcome.folders))
            }
            _ => {
                let verbs =
                    [("include ", "A folder and its subfolders"), ("exclude ", "Not this folder, nor its subfolders")];
                let verbs = verbs.into_iter().filter(|(verb, _)| verb.starts_with(&typed.to_lowercase()));
                Completion::new(typed, verbs.map(|(verb, help)| Candidate::new(verb, help)).collect())
            }
        },
    };
    if is_asked && screen.completion.has_one() {
        screen.completion.press("Tab", &mut draft.editor);
        complete(app, false);
    }
}

/// The aliases that this mailbox has, its folders by alias and by name, and then the other aliases.
fn targets(folders: &[FolderOutcome]) -> Vec<Candidate> {
    let aliased: Vec<_> = folders.iter().filter_map(|own| Some((own.alias.as_ref()?, &own.folder))).collect();
    let mut candidates: Vec<_> =
        aliased.iter().map(|(alias, path)| Candidate::new(*alias, format!("is {}", path.label()))).collect();
    for FolderOutcome { folder, included, excluded, .. } in folders.iter().filter(|own| !own.folder.is_top()) {
        let items = plural(included + excluded, "item");
        let parents = aliased.iter().filter(|(_, parent)| !parent.is_top() && *parent != folder);
        if let Some((alias, below)) =
            parents.filter_map(|(alias, parent)| Some((alias, folder.0.strip_prefix(&parent.0[..])?))).next_back()
        {
            candidates.push(Candidate::new(format!("{alias}/{}", quote_path(&FolderPath(below.to_vec()))), &items));
        }
        candidates.push(Candidate::new(quote_path(folder), items));
    }
    let others = WellKnown::VARIANTS.iter().filter(|role| aliased.iter().all(|(own, _)| **own != role.alias()));
    let help = |role| match role {
        WellKnown::Root | WellKnown::MsgFolderRoot => "is the top",
        _ if folders.is_empty() => "",
        _ => "not in this mailbox",
    };
    candidates.extend(others.map(|role| Candidate::new(role.alias(), help(*role))));
    candidates
}
