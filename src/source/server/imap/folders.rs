//! An account's folders: their names, their roles, and which of them hold the account's own mail.

use std::sync::Arc;

use super::reply::Token;
use super::session::{Command, Session};
use crate::formats::charset::from_modified_utf7;
use crate::model::{FolderPath, WellKnown};
use crate::source::Found;
use crate::source::server::net::Fault;
use crate::source::server::remote::{RemoteFolder, gap};

const ROLES: [(&str, WellKnown); 4] = [
    (r"\Sent", WellKnown::SentItems),
    (r"\Drafts", WellKnown::Drafts),
    (r"\Trash", WellKnown::DeletedItems),
    (r"\Junk", WellKnown::JunkEmail),
];

/// Gmail's own labels, and the flags of the folders that show them.
const SYSTEM_LABELS: [(&str, &str); 4] =
    [(r"\Sent", r"\Sent"), (r"\Draft", r"\Drafts"), (r"\Starred", r"\Flagged"), (r"\Important", r"\Important")];

/// A folder that can be opened.
pub struct Selectable {
    /// As the server spelled it.
    pub name: Vec<u8>,
    /// Set for Gmail's All Mail, whose items carry their folders as labels.
    pub labels: Option<Arc<Labels>>,
}

pub struct Labels(Vec<(&'static str, FolderPath)>);

impl Labels {
    pub fn paths(&self, labels: &Token) -> Vec<FolderPath> {
        let path = |label: &Token| match self.0.iter().find(|(own, _)| label.is(own)) {
            Some((_, path)) => Some(path.clone()),
            None => Some(path_of(label.bytes()?.strip_prefix(b"\\").or(label.bytes())?, Some('/'))),
        };
        let mut paths: Vec<_> = labels.list().iter().filter_map(path).filter(|path| !path.is_top()).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

struct Line {
    flags: Token,
    name: Vec<u8>,
    path: FolderPath,
}

pub fn list(session: &mut Session) -> Result<Vec<RemoteFolder<Selectable>>, Fault> {
    let foreign = foreign_prefixes(session)?;
    let with_special_use = session.offers("SPECIAL-USE") && session.offers("LIST-EXTENDED");
    let lines = session.data(Command::List { with_special_use }, "LIST")?.into_iter().map(Line::of);
    let mut lines = lines.collect::<Option<Vec<_>>>().ok_or_else(|| Fault::malformed("a folder has no name"))?;
    // Every account has one, though a server may leave it out.
    if !lines.iter().any(Line::is_inbox) {
        lines.push(Line { flags: Token::Nil, name: b"INBOX".into(), path: FolderPath::from_iter(["INBOX"]) });
    }
    lines.sort_by(|one, other| one.name.cmp(&other.name));
    lines.dedup_by(|one, other| one.name == other.name);

    let mut notes = Vec::new();
    let labels = gmail_labels(session, &lines, &mut notes);
    if session.greeting.contains("Microsoft Exchange") {
        let message = "IMAP reaches neither of them on Exchange; archive the mailbox through Graph or EWS";
        notes.push(gap("Recoverable Items and the online archive", message));
    }
    let mut folders = Vec::new();
    for line in lines {
        if !line.is_inbox() && foreign.iter().any(|prefix| line.path.0.starts_with(&prefix.0)) {
            notes.push(Found::Ignored {
                place: line.path.to_string(),
                reason: "it is shared, or another user's".into(),
            });
        } else {
            folders.push(line.into_folder(labels.as_ref()));
        }
    }
    if let Some(inbox) = folders.iter_mut().find(|folder| folder.role == Some(WellKnown::Inbox)) {
        inbox.notes = notes;
    }
    Ok(folders)
}

impl Line {
    fn of(tokens: Vec<Token>) -> Option<Line> {
        let [flags, separator, name, ..] = &tokens[..] else { return None };
        let name = if *name == Token::Nil { b"NIL" } else { name.bytes()? };
        let path = path_of(name, separator.text().and_then(|text| text.chars().next()));
        Some(Line { flags: flags.clone(), name: name.to_vec(), path })
    }

    fn is_inbox(&self) -> bool {
        self.name.eq_ignore_ascii_case(b"INBOX")
    }

    fn into_folder(self, labels: Option<&Arc<Labels>>) -> RemoteFolder<Selectable> {
        let has = |flags: &[&str]| flags.iter().any(|flag| self.flags.has(flag));
        let marked = ROLES.iter().find(|(flag, _)| self.flags.has(flag)).map(|(_, role)| *role);
        let role = self.is_inbox().then_some(WellKnown::Inbox).or(marked);
        // On Gmail, every other folder only shows part of All Mail again.
        let holds_items =
            !has(&[r"\Noselect", r"\NonExistent"]) && (labels.is_none() || has(&[r"\All", r"\Junk", r"\Trash"]));
        let labels = labels.filter(|_| has(&[r"\All"])).cloned();
        let is_plain = self.name.iter().all(|byte| byte.is_ascii() && *byte != b'&');
        // Two spellings can decode to one name, so the key keeps the server's.
        let key = if is_plain {
            String::from_utf8_lossy(&self.name).into_owned()
        } else {
            self.name.escape_ascii().to_string()
        };
        RemoteFolder {
            role,
            ..RemoteFolder::new(key, self.path, holds_items.then_some(Selectable { name: self.name, labels }))
        }
    }
}

fn gmail_labels(session: &Session, lines: &[Line], notes: &mut Vec<Found>) -> Option<Arc<Labels>> {
    if !session.offers("X-GM-EXT-1") {
        return None;
    }
    let path = |flag| lines.iter().find(|line| line.flags.has(flag)).map(|line| line.path.clone());
    for (flag, name) in [(r"\All", "All Mail"), (r"\Junk", "Spam"), (r"\Trash", "Trash")] {
        notes.extend(path(flag).is_none().then(|| gap(name, "Gmail hides it; switch on \"Show in IMAP\" for it")));
    }
    let known = SYSTEM_LABELS.iter().filter_map(|(label, flag)| Some((*label, path(flag)?)));
    let labels = Labels(known.chain([(r"\Inbox", FolderPath::from_iter(["INBOX"]))]).collect());
    path(r"\All").map(|_| Arc::new(labels))
}

/// Where other users' folders and shared ones start (RFC 2342).
fn foreign_prefixes(session: &mut Session) -> Result<Vec<FolderPath>, Fault> {
    let kinds =
        if session.offers("NAMESPACE") { session.data(Command::Namespace, "NAMESPACE")?.concat() } else { Vec::new() };
    let prefix = |namespace: &Token| {
        let [prefix, separator, ..] = namespace.list() else { return None };
        Some(path_of(prefix.bytes()?, separator.text().and_then(|text| text.chars().next())))
    };
    Ok(kinds.iter().skip(1).flat_map(Token::list).filter_map(prefix).filter(|path| !path.is_top()).collect())
}

fn path_of(name: &[u8], separator: Option<char>) -> FolderPath {
    let name = String::from_utf8_lossy(name);
    let names = name.split(|letter| Some(letter) == separator).filter(|name| !name.is_empty());
    names.map(from_modified_utf7).collect()
}
