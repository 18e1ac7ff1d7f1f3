//! Storing a policy, and putting it to use.

use super::{Subject, TEMPLATE, subject};
use crate::model::plural;
use crate::policy::Policy;
use crate::render::styled::Line;
use crate::store::catalog::NamedPolicy;
use crate::tui::App;
use crate::tui::app::Screen;
use crate::tui::mailboxes::actions::described;
use crate::tui::mailboxes::adding;
use crate::tui::overlay::Menu;

pub fn obstacle(app: &App) -> Option<&'static str> {
    match app.policies.draft() {
        None => Some("there is no policy"),
        Some(draft) => Policy::parse(&draft.editor.text()).is_err().then_some("a line is wrong"),
    }
}

pub fn save(app: &mut App) {
    save_then(app, |_, _| {});
}

/// Asks first if that withdraws verdicts.
fn save_then(app: &mut App, then: impl Fn(&mut App, NamedPolicy) + Clone + Send + 'static) {
    let Some(draft) = app.policies.draft() else { return };
    let policy = draft.policy();
    let is_same = draft.saved.as_deref().is_some_and(|saved| Policy::have_same_rules(saved, &policy.text));
    let under =
        app.overview.mailboxes.iter().filter(|mailbox| mailbox.policy.as_ref() == Some(&policy.name) && !is_same);
    let under: Vec<_> = under.map(|mailbox| mailbox.name.clone()).collect();
    let store = move |app: &mut App| {
        let (stored, policy, then) = (policy.clone(), policy.clone(), then.clone());
        app.change_then(
            move |archive| {
                let rechecked = archive.save_policy(&stored)?;
                let more = if rechecked.is_empty() {
                    String::new()
                } else {
                    format!("; rechecking {}", described(&rechecked))
                };
                Ok(format!("Saved the policy {}{more}", stored.name))
            },
            move |app| {
                if let Some(draft) = app.policies.drafts.iter_mut().find(|draft| draft.name == policy.name) {
                    draft.saved = Some(policy.text.clone());
                }
                app.runner.is_wanted |= !is_same;
                then(app, policy);
            },
        );
    };
    if under.is_empty() {
        return store(app);
    }
    let intro = format!(
        "This withdraws the verdict of {}, until the source is walked again. Nothing is deleted.",
        described(&under)
    );
    let label = format!("Save, and recheck {}", plural(under.len() as u64, "mailbox"));
    app.open(Menu::question("Save the policy?", vec![Line::plain(intro)]).choice(label, store));
}

pub fn apply(app: &mut App) {
    let Some(subject) = subject(app) else { return app.notices.warn("There is no mailbox yet; 1 and then a adds one") };
    save_then(app, move |app, policy| {
        (app.policies.chosen, app.policies.is_editing) = (None, false);
        match subject.clone() {
            Subject::New(newcomer) => adding::archive(app, newcomer, Some(policy)),
            Subject::Mailbox(name) => {
                app.show(Screen::Mailboxes);
                app.change_and_run(move |archive| {
                    archive.assign_policy(&name, Some(&policy.name))?;
                    Ok(format!("{name} is under the policy {}", policy.name))
                });
            }
        }
    });
}

pub fn revert(app: &mut App) {
    let Some(draft) = app.policies.draft().filter(|draft| draft.is_changed()) else {
        return app.notices.warn("Nothing is changed");
    };
    let (name, text) = (draft.name.clone(), draft.saved.clone().unwrap_or(TEMPLATE.to_owned()));
    let label = format!("Drop the changes to {name}");
    app.open(Menu::question("Revert?", Vec::new()).choice(label, move |app| app.policies.replace(&name, &text)));
}

pub fn delete(app: &mut App) {
    let Some(draft) = app.policies.draft() else { return app.notices.warn("There is no policy") };
    let (name, is_stored) = (draft.name.clone(), draft.saved.is_some());
    let label = format!("Delete the policy {name}");
    app.open(Menu::question("Delete?", Vec::new()).choice(label, move |app| {
        let (stored, name) = (name.clone(), name.clone());
        app.change_then(
            move |archive| {
                is_stored
                    .then(|| archive.delete_policy(&stored))
                    .transpose()
                    .map(|_| format!("Deleted the policy {stored}"))
            },
            move |app| app.policies.drafts.retain(|draft| draft.name != name),
        );
    }));
}
