//! The one table of commands. Within a scope, the order is that of the footer.

use super::{Command, Scope, command, help, palette};
use crate::tui::app::{Effect, Screen};
use crate::tui::legal::{self, Page, access, audit, holds};
use crate::tui::mail::{self, View, narrowing, reading};
use crate::tui::mailboxes::{self, actions, adding, report};
use crate::tui::overlay::{find, menu, prompt, sheet};
use crate::tui::policies::{self, saving};
use crate::tui::queue::{self, triage};
use crate::tui::review::{self, exporting, tagging, terms, threads};
use crate::tui::servers::{self, editing as server_editing, using};
use crate::tui::widgets::{Editor, Step};
use crate::tui::{App, gdpr, leaving, runner};

pub static TABLE: &[(Scope, &[Command])] = &[
    (Scope::Everywhere, EVERYWHERE),
    (Scope::Moving, MOVING),
    (Scope::Mailboxes, MAILBOXES),
    (Scope::Report, REPORT),
    (Scope::Queue, QUEUE),
    (Scope::Search, SEARCH),
    (Scope::Folders, FOLDERS),
    (Scope::Record, RECORD),
    (Scope::Review, REVIEW),
    (Scope::Reading, READING),
    (Scope::Policies, POLICIES),
    (Scope::Editor, EDITOR),
    (Scope::Servers, SERVERS),
    (Scope::Access, ACCESS),
    (Scope::Holds, HOLDS),
    (Scope::Audit, AUDIT),
    (Scope::Gdpr, GDPR),
    (Scope::GdprForm, GDPR_FORM),
    (Scope::Prompt, PROMPT),
    (Scope::Typing, TYPING),
    (Scope::Menu, MENU),
];

#[rustfmt::skip]
const EVERYWHERE: &[Command] = &[
    command("mailboxes", "1", "Show the mailboxes and their verdicts", |app| app.show(Screen::Mailboxes)),
    command("queue", "2", "Show the live job queue", |app| app.show(Screen::Queue)),
    command("mail", "3", "Search and read the archive", |app| app.show(Screen::Mail)),
    command("policies", "4", "Edit the policies", |app| app.show(Screen::Policies)),
    command("servers", "5", "Set up servers, and archive from them", |app| app.show(Screen::Servers)),
    command("legal", "6", "Answer access requests, hold, erase and audit", |app| app.show(Screen::Legal)),
    command("access", "", "Find what is from, to and about a person", |app| legal::show(app, Page::Access)),
    command("holds", "", "Show the legal holds", |app| legal::show(app, Page::Holds)),
    command("audit", "", "Show the audit log", |app| legal::show(app, Page::Audit)),
    command("gdpr", "7", "Show the GDPR jobs and the system log", |app| app.show(Screen::Gdpr)),
    command("back", "Esc", "Undo one layer: a filter, the marks, a view", App::back).shown("back"),
    command("next-pane", "Tab", "Go to the next pane", |app| app.switch_pane(true)),
    command("previous-pane", "Shift-Tab", "Go to the previous pane", |app| app.switch_pane(false)),
    command("palette", ":", "Run a command by its name", palette::open).shown("commands"),
    command("help", "? F1", "List the commands that apply here", help).shown("help"),
    command("messages", "M", "Show the notices so far", sheet::notices),
    command("run", "", "Finish the outstanding work", runner::start).writing().unless(runner::obstacle),
    command("detach", "", "Quit, and keep archiving in the background", leaving::detach).writing()
        .unless(|app| app.overview.outstanding().next().is_none().then_some("no work is outstanding")),
    command("mouse", "", "Turn clicking and scrolling on or off", App::toggle_mouse),
    command("ascii", "", "Draw with ASCII alone, or with Unicode again", |app| app.theme.is_ascii ^= true),
    command("repaint", "Ctrl-l", "Draw the whole screen again", |app| app.effects.push(Effect::Repaint)),
    command("suspend", "Ctrl-z", "Go to the shell until `fg`", |app| app.effects.push(Effect::Suspend)),
    command("quit", "q Ctrl-c", "Quit; `q` first closes a preview or a report", leaving::quit).shown("quit"),
];

#[rustfmt::skip]
const MOVING: &[Command] = &[
    command("down", "j Down", "Down one row", |app| app.step(Step::Rows(1))),
    command("up", "k Up", "Up one row", |app| app.step(Step::Rows(-1))),
    command("page-down", "PgDn Ctrl-f", "Down one page", |app| app.step(Step::HalfPages(2))),
    command("page-up", "PgUp Ctrl-b", "Up one page", |app| app.step(Step::HalfPages(-2))),
    command("half-down", "Ctrl-d", "Down half a page", |app| app.step(Step::HalfPages(1))),
    command("half-up", "Ctrl-u", "Up half a page", |app| app.step(Step::HalfPages(-1))),
    command("first", "g Home", "To the start", |app| app.step(Step::First)),
    command("last", "G End", "To the end", |app| app.step(Step::Last)),
];

#[rustfmt::skip]
const MAILBOXES: &[Command] = &[
    command("add", "a", "Add a source and archive it; `dir/*` adds many", adding::add).shown("add").writing(),
    command("report", "Enter", "Open the completeness report", report::open).shown("report").unless(mailboxes::none),
    command("browse", "b", "Read this mailbox's mail", actions::browse).shown("browse").unless(mailboxes::none),
    command("errors", "e", "Show this mailbox's ERROR jobs", actions::errors).shown("errors").unless(mailboxes::none),
    command("pause", "p", "Pause the run, or resume it", actions::pause).shown("pause").writing().unless(actions::no_run),
    command("recheck", "r", "Walk the source again for a fresh verdict", actions::recheck).shown("recheck").writing()
        .unless(mailboxes::none),
    command("filter", "/", "Filter by name, runState, verdict or policy", mailboxes::filter).shown("filter"),
    command("sort", "s", "Choose the order", mailboxes::sort).shown("sort"),
    command("policy", "P", "Choose the policy", actions::policy).shown("policy").writing().unless(mailboxes::none),
    command("rename", "R", "Rename the mailbox", actions::rename).shown("rename").writing().unless(mailboxes::none),
    command("cancel", "X", "End the run for good, as incomplete", actions::cancel).shown("cancel").writing()
        .unless(actions::no_run),
    command("mark", "Space", "Mark the mailbox, to act on several", mailboxes::mark).shown("mark"),
    command("mark-all", "*", "Mark every mailbox that the filter shows", mailboxes::mark_all),
    command("relocate", "", "Follow a source that was moved", actions::relocate).writing().unless(mailboxes::none),
    command("unlock", "", "Try a file of passwords on what is encrypted", actions::unlock).writing().unless(mailboxes::none),
    command("remove", "", "Delete the mailbox from the archive", actions::remove).writing().unless(mailboxes::none),
];

#[rustfmt::skip]
const REPORT: &[Command] = &[
    command("save", "w", "Save the report as text, HTML or JSON", report::save).shown("save"),
    command("older", "[", "Show the report before this one", |app| report::turn(app, -1)).shown("older"),
    command("newer", "]", "Show the report after this one", |app| report::turn(app, 1)).shown("newer"),
];

#[rustfmt::skip]
const QUEUE: &[Command] = &[
    command("errors", "e", "Show the ERROR jobs by cause, or all jobs again", queue::toggle_errors).shown("errors"),
    command("retry", "r", "Retry the job, the marked ones or the cause", triage::retry).shown("retry").writing()
        .unless(triage::no_errors),
    command("waive", "w", "Accept their loss, with a reason", |app| triage::waive(app, true)).shown("waive").writing()
        .unless(triage::no_errors),
    command("mark", "Space", "Mark the ERROR job, to act on several", triage::mark).shown("mark").unless(triage::no_errors),
    command("filter", "/", "Filter by mailbox, place or message", queue::filter).shown("filter"),
    command("follow", "f", "Follow the work as it is done", queue::follow).shown("follow"),
    command("open", "Enter", "Open the cause, the whole job, or the archived item", queue::open).shown("open"),
    command("unwaive", "u", "Take their waivers back", |app| triage::waive(app, false)).shown("unwaive").writing()
        .unless(triage::no_errors),
    command("mark-all", "*", "Mark every ERROR job that matches, not only those in view", triage::mark_all),
    command("state", "s", "Show the jobs in one state", queue::choose_state).shown("state"),
    command("mailbox", "m", "Show the jobs of one mailbox", queue::choose_mailbox).shown("mailbox"),
    command("copy", "y", "Copy the job's details", queue::copy).shown("copy"),
];

#[rustfmt::skip]
const SEARCH: &[Command] = &[
    command("search", "/", "Search the chosen folder as you type", mail::search::open).shown("search"),
    command("open", "Enter", "Go to the list, and from there to the preview", mail::open).shown("open"),
    command("sort", "s", "Sort by date, sender or size", narrowing::sort).shown("sort"),
    command("months", "m", "Narrow to a month, from a histogram", narrowing::months).shown("months"),
    command("senders", "p", "Narrow to one of the top senders", narrowing::senders).shown("senders"),
    command("columns", "c", "Choose the list's columns among all fields", mail::columns::choose).shown("columns"),
    command("next-hit", "n", "Scroll the preview to its next hit", |app| find::next(app, true)),
    command("unsearchable", "!", "List the records whose text could not be read", narrowing::unsearchable),
];

#[rustfmt::skip]
const FOLDERS: &[Command] = &[
    command("fold", "Space", "Show or hide the subfolders", |app| app.mail.folders.fold(None)).shown("fold"),
    command("expand", "l Right", "Show the subfolders", |app| app.mail.folders.fold(Some(false))),
    command("collapse", "h Left", "Hide the subfolders, or go to the parent", |app| app.mail.folders.fold(Some(true))),
];

#[rustfmt::skip]
const RECORD: &[Command] = &[
    command("family", "t", "Show the family tree, and open any attachment", reading::family).shown("family")
        .unless(mail::none),
    command("fields", "i", "Show all fields, or the body again", |app| reading::toggle(app, View::Fields)).shown("fields")
        .unless(mail::none),
    command("raw", "r", "Show the raw source, or the body again", |app| reading::toggle(app, View::Raw)).shown("raw")
        .unless(mail::none),
    command("save", "w", "Save the original to a file", reading::save).shown("save").unless(mail::none),
    command("next", "J", "Go to the next record", |app| app.mail.step_list(Step::Rows(1))).shown("next"),
    command("previous", "K", "Go to the previous record", |app| app.mail.step_list(Step::Rows(-1))),
    command("text", "x", "Show the text as indexed, or the body again", |app| reading::toggle(app, View::Text))
        .unless(mail::none),
    command("scroll", "Space", "Scroll the preview by a page", |app| app.mail.preview.pager.step(Step::HalfPages(2))),
    command("zoom", "z", "Give this pane the whole screen, or share it again", |app| app.mail.is_zoomed ^= true),
    command("copy", "y", "Copy the preview's text", reading::copy).unless(mail::none),
    command("copy-id", "Y", "Copy the record's id", reading::copy_id).unless(mail::none),
];

#[rustfmt::skip]
const REVIEW: &[Command] = &[
    command("tag", "a", "Add or remove a tag on the record or the marked ones", tagging::name).shown("tag").writing()
        .unless(review::none),
    command("export", "e", "Export the marked records or the list", exporting::open).shown("export").unless(exporting::obstacle),
    command("mark", "v", "Mark the record, to act on several", review::mark).shown("mark").unless(mail::none),
    command("responsive", "R", "Tag as responsive, or untag", |app| tagging::toggle(app, "responsive")).writing()
        .unless(review::none),
    command("not-responsive", "X", "Tag as not-responsive, or untag", |app| tagging::toggle(app, "not-responsive")).writing()
        .unless(review::none),
    command("privileged", "P", "Tag as privileged, or untag", |app| tagging::toggle(app, "privileged")).writing()
        .unless(review::none),
    command("hot", "H", "Tag as hot, or untag", |app| tagging::toggle(app, "hot")).writing().unless(review::none),
    command("tag-all", "A", "Add or remove a tag on every match", tagging::all).writing().unless(review::empty),
    command("undo", "u", "Take back your latest change to tags", tagging::undo).writing(),
    command("untagged", "U", "Go to the next record without a tag", tagging::next_untagged).unless(mail::none),
    command("note", "o", "Write a note on the record or the marked ones", tagging::note).writing().unless(review::none),
    command("delete-note", "", "Delete one of the record's notes", tagging::remove_note).writing().unless(mail::none),
    command("thread", "T", "Show the conversation as a tree", threads::show).shown("thread").unless(mail::none),
    command("duplicates", "D", "Hide or show duplicates", review::narrowing::duplicates),
    command("saved", "S", "Run, save or delete a saved search", review::narrowing::saved),
    command("terms", "", "Report on the search terms in a file", terms::of_file),
    command("saved-terms", "", "Report on the saved searches as search terms", terms::of_saved_searches),
    command("stop-export", "", "End the export, which stays incomplete", exporting::stop)
        .unless(exporting::none),
];

#[rustfmt::skip]
const READING: &[Command] = &[
    command("find", "/", "Find words in this text", find::open).shown("find"),
    command("next-hit", "n", "Go to the next hit", |app| find::next(app, true)),
    command("previous-hit", "N", "Go to the previous hit", |app| find::next(app, false)),
];

#[rustfmt::skip]
const POLICIES: &[Command] = &[
    command("edit", "Enter e", "Edit the policy", policies::edit).shown("edit"),
    command("new", "a", "Start a new policy", policies::new).shown("new"),
    command("save", "w Ctrl-s", "Save the policy", saving::save).shown("save").writing().unless(saving::obstacle),
    command("use", "u", "Save it, and archive the tree's mailbox under it", saving::apply).shown("use").writing()
        .unless(saving::obstacle),
    command("mailbox", "m", "Choose the mailbox that the tree shows", policies::choose_mailbox).shown("mailbox"),
    command("toggle", "Space", "Add a rule that takes the tree's folder in or out", policies::toggle_folder).shown("in/out"),
    command("revert", "U", "Drop the changes that are not saved", saving::revert).shown("revert"),
    command("delete", "D", "Delete the policy", saving::delete).shown("delete").writing(),
];

#[rustfmt::skip]
const EDITOR: &[Command] = &[
    command("save", "Ctrl-s", "Save the policy", saving::save).shown("save").writing().unless(saving::obstacle),
    command("leave", "Esc Ctrl-c", "Leave the editor; the text stays", |app| app.policies.is_editing = false).shown("leave"),
];

#[rustfmt::skip]
const SERVERS: &[Command] = &[
    command("add", "a", "Add a server", server_editing::add).shown("add").writing(),
    command("edit", "Enter e", "Go to the form, or change its value", server_editing::edit).shown("edit").writing()
        .unless(servers::none),
    command("save", "s Ctrl-s", "Write the form to config.toml", server_editing::save).shown("save").writing()
        .unless(servers::unchanged),
    command("test", "t", "Sign in, and say which permission is missing", using::test).shown("test").unless(servers::unsaved),
    command("list-mailboxes", "m", "List its mailboxes, to archive one", using::mailboxes).shown("mailboxes")
        .unless(servers::unsaved),
    command("list-groups", "o", "List its groups, to archive one", using::groups).shown("groups").unless(servers::unsaved),
    command("import", "i", "Archive a mailbox by its name", using::archive_by_name).shown("import").writing()
        .unless(servers::unsaved),
    command("revert", "u", "Drop what is not saved", server_editing::revert).unless(servers::unchanged),
    command("remove", "D", "Take the server out of the settings", server_editing::remove).shown("remove").writing()
        .unless(servers::none),
];

#[rustfmt::skip]
const ACCESS: &[Command] = &[
    command("person", "/", "Give a person's names and addresses", access::request).shown("person"),
    command("open", "Enter", "Read the item", access::open).shown("open"),
    command("browse", "b", "Search the mail for them all, to read or export it", access::browse).shown("browse")
        .unless(access::none),
    command("hold", "H", "Put a hold on these items, or on any query", access::hold).shown("hold").writing(),
    command("erase", "E", "Erase these items, or any query's, after a preview", access::erase).shown("erase").writing(),
    command("counts", "m", "List each mailbox's counts, and what was not searched", access::mailboxes).shown("mailboxes")
        .unless(access::none),
    command("copy", "y", "Copy the query that finds these items", access::copy).unless(access::none),
];

#[rustfmt::skip]
const HOLDS: &[Command] = &[
    command("add", "a", "Add a hold", |app| holds::add(app, String::new())).shown("add").writing(),
    command("items", "Enter", "List the items that it keeps", holds::items).shown("items").unless(holds::none),
    command("release", "D", "Release the hold", holds::release).shown("release").writing().unless(holds::none),
];

#[rustfmt::skip]
const AUDIT: &[Command] = &[
    command("open", "Enter", "Show the whole entry", audit::open).shown("open"),
    command("filter", "/", "Filter by user, action or details", audit::filter).shown("filter"),
    command("check", "v", "Check the hash chain", audit::check).shown("check"),
];

#[rustfmt::skip]
const GDPR: &[Command] = &[
    command("new", "a", "Make a new job", gdpr::form::new).shown("new job").writing(),
    command("open", "Enter", "Open the job's settings, or the run", gdpr::actions::open).shown("open"),
    command("run-now", "r", "Run the job now", gdpr::actions::run).shown("run").writing().unless(gdpr::none),
    command("covered", "m", "List its mailboxes, and confirm what is held back", gdpr::actions::mailboxes)
        .shown("mailboxes").unless(gdpr::none),
    command("errors", "e", "Show its errors and warnings", gdpr::actions::errors).shown("errors").unless(gdpr::none),
    command("remove", "D", "Remove the job, and what only it covers", gdpr::actions::remove).shown("remove").writing()
        .unless(gdpr::none),
];

#[rustfmt::skip]
const GDPR_FORM: &[Command] = &[
    command("change", "Enter Space", "Change the section", gdpr::form::open_section).shown("change").writing(),
    command("save", "w Ctrl-s", "Save the job", gdpr::form::save).shown("save").writing(),
];

#[rustfmt::skip]
const PROMPT: &[Command] = &[
    command("accept", "Enter", "Accept the text", prompt::submit).shown("accept"),
    command("cancel", "Esc Ctrl-c", "Close the completions, and then the prompt", prompt::cancel).shown("cancel"),
    command("earlier", "Up", "Recall an earlier answer", |app| prompt::recall(app, 1)),
    command("later", "Down", "Recall a later answer", |app| prompt::recall(app, -1)),
];

#[rustfmt::skip]
const TYPING: &[Command] = &[
    command("complete", "Tab", "Show completions, or take the chosen one", App::complete).shown("complete"),
    command("undo", "Ctrl-z", "Undo", |app| app.edit(Editor::undo)).shown("undo"),
    command("redo", "Ctrl-r", "Redo", |app| app.edit(Editor::redo)),
    command("erase", "Ctrl-u", "Erase to the start of the line", |app| app.edit(Editor::erase_line)),
    command("repaint", "Ctrl-l", "Draw the whole screen again", |app| app.effects.push(Effect::Repaint)),
    command("help", "F1", "List the commands that apply here", help).shown("help"),
];

#[rustfmt::skip]
const MENU: &[Command] = &[
    command("choose", "Enter Space", "Choose the entry", menu::choose).shown("choose").unless(menu::none),
    command("filter", "/", "Filter the entries", menu::filter).shown("filter").unless(menu::none),
    command("close", "Esc q ? Ctrl-c", "Close the menu", menu::close).shown("close"),
    command("repaint", "Ctrl-l", "Draw the whole screen again", |app| app.effects.push(Effect::Repaint)),
];
