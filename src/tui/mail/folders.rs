//! The tree of mailboxes and their folders.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::engine::Archive;
use crate::model::{FolderPath, WellKnown};
use crate::query::Query;
use crate::tui::App;
use crate::tui::service::{Asked, Slot};
use crate::tui::widgets::{Cursor, Step};

/// With more mailboxes than this, they start folded.
const MOST_OPEN: usize = 6;

/// The default is the whole archive.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub mailbox: Option<String>,
    /// It is a GDPR job's, and named `SERVER/MAILBOX`.
    pub is_live: bool,
    pub folder: FolderPath,
}

impl Place {
    pub fn terms(&self, with_subfolders: bool) -> Vec<Query> {
        let folder = (!self.folder.is_top()).then(|| Query::Folder { path: self.folder.clone(), with_subfolders });
        let lifecycle = if self.is_live { Query::Live } else { Query::Not(Box::new(Query::Live)) };
        self.mailbox.clone().map(|name| [Query::Mailbox(name), lifecycle]).into_iter().flatten().chain(folder).collect()
    }

    pub fn name(&self) -> &str {
        self.folder.0.last().or(self.mailbox.as_ref()).map_or("All mailboxes", String::as_str)
    }

    pub fn depth(&self) -> usize {
        self.folder.0.len()
    }

    fn holds(&self, other: &Place) -> bool {
        self.mailbox == other.mailbox && other.depth() > self.depth() && other.folder.0.starts_with(&self.folder.0)
    }
}

pub struct Node {
    pub place: Place,
    pub items: u64,
    pub has_children: bool,
}

#[derive(Default)]
pub struct Folders {
    /// Each parent before its children.
    nodes: Vec<Node>,
    /// Those that no folded parent hides.
    visible: Vec<usize>,
    /// Those that the user has folded or unfolded.
    flipped: HashSet<Place>,
    starts_folded: bool,
    place: Place,
    pub cursor: Cursor,
    asked: Asked<()>,
}

impl Folders {
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Each path once, whichever mailboxes have it.
    pub fn paths(&self) -> BTreeSet<&FolderPath> {
        self.nodes.iter().map(|node| &node.place.folder).filter(|path| !path.is_top()).collect()
    }

    pub fn mailboxes(&self) -> impl Iterator<Item = &String> {
        self.nodes.iter().filter(|node| node.place.folder.is_top()).filter_map(|node| node.place.mailbox.as_ref())
    }

    pub fn length(&self) -> usize {
        self.visible.len()
    }

    pub fn row(&self, at: usize) -> Option<&Node> {
        Some(&self.nodes[*self.visible.get(at)?])
    }

    pub fn is_folded(&self, place: &Place) -> bool {
        (self.starts_folded && place.depth() == 0) != self.flipped.contains(place)
    }

    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.visible.len());
        self.place = self.row(self.cursor.at).map(|node| node.place.clone()).unwrap_or_default();
    }

    pub fn go_to(&mut self, mailbox: Option<String>) {
        self.place = Place { mailbox, ..Place::default() };
        self.arrange();
    }

    /// `None` flips it.
    pub fn fold(&mut self, wanted: Option<bool>) {
        let has_children = self.row(self.cursor.at).is_some_and(|node| node.has_children);
        if has_children && wanted != Some(self.is_folded(&self.place)) {
            self.flipped = &self.flipped ^ &HashSet::from([self.place.clone()]);
        } else if wanted == Some(true) && self.place.folder.0.pop().is_none() {
            self.place = Place::default();
        }
        self.arrange();
    }

    fn arrange(&mut self) {
        let mut folded: Option<&Place> = None;
        let is_visible = |at: &usize| {
            let place = &self.nodes[*at].place;
            let is_hidden = folded.is_some_and(|parent| parent.holds(place));
            if !is_hidden {
                folded = Some(place).filter(|place| self.is_folded(place));
            }
            !is_hidden
        };
        self.visible = (0..self.nodes.len()).filter(is_visible).collect();
        self.cursor.follow(self.visible.iter().position(|at| self.nodes[*at].place == self.place).unwrap_or(0));
    }
}

pub fn ask(app: &mut App) {
    if app.mail.folders.asked.need(&(), app.overview.slow_generation, app.service.is_busy(Slot::Folders)).is_none() {
        return;
    }
    app.service.ask(Slot::Folders, read, |app, result| {
        let folders = &mut app.mail.folders;
        folders.nodes = app.notices.unless_failed(result).unwrap_or_default();
        folders.starts_folded = folders.mailboxes().count() > MOST_OPEN;
        if folders.nodes.iter().all(|node| node.place != folders.place) {
            folders.place = Place::default();
        }
        folders.arrange();
    });
}

fn read(archive: &Archive) -> Result<Vec<Node>> {
    let (mut mailboxes, folders) = match archive.reviewer() {
        Some(_) => archive.folders_in_scope()?,
        None => {
            let sizes = archive.mailboxes()?.into_iter().map(|own| (own.id, own.name, own.counts.done + own.orphans));
            let live = archive.catalog()?.mirrors()?.into_iter().map(|own| (own.id, own.name, own.items));
            (sizes.chain(live).collect(), archive.catalog()?.folders(None)?)
        }
    };
    let mut by_mailbox = BTreeMap::<i64, BTreeMap<FolderPath, u64>>::new();
    for folder in folders.into_iter().filter(|folder| folder.filed > 0) {
        let paths = by_mailbox.entry(folder.mailbox).or_default();
        for depth in 1..=folder.path.0.len() {
            let items = paths.entry(FolderPath(folder.path.0[..depth].to_vec())).or_default();
            *items += if depth == folder.path.0.len() { folder.filed } else { 0 };
        }
    }
    let live = archive.live_labels(&mailboxes.iter().map(|(id, ..)| *id).collect())?;
    mailboxes.sort_by_cached_key(|(id, name, _)| (live.get(id).cloned(), name.to_lowercase()));
    let mut nodes = vec![Node { place: Place::default(), items: 0, has_children: false }];
    for (id, name, items) in mailboxes {
        let (is_live, name) = (live.contains_key(&id), live.get(&id).cloned().unwrap_or(name));
        let mut paths: Vec<_> = by_mailbox.remove(&id).unwrap_or_default().into_iter().collect();
        let is_no_inbox = |name: &String| WellKnown::by_folder_name(name) != Some(WellKnown::Inbox);
        paths.sort_by_cached_key(|(path, _)| {
            path.0.iter().map(|name| (is_no_inbox(name), name.to_lowercase(), name.clone())).collect::<Vec<_>>()
        });

        nodes[0].items += items;
        for (folder, items) in [(FolderPath::default(), items)].into_iter().chain(paths) {
            let place = Place { mailbox: Some(name.clone()), is_live, folder };
            if let Some(last) = nodes.last_mut() {
                last.has_children = last.place.holds(&place);
            }
            nodes.push(Node { place, items, has_children: false });
        }
    }
    Ok(nodes)
}
