//! What the two Exchange fakes serve.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::http::Http;
use super::{MailServer, subject_of};

pub struct Tenant {
    pub mailboxes: BTreeMap<String, Mailbox>,
    /// A member is a mailbox, another group, or else a contact.
    pub groups: BTreeMap<String, Vec<String>>,
    /// Rises with every change. Ids and sync states are made of it.
    pub clock: u64,
    /// Sync states from before this time have expired.
    pub oldest_state: u64,
    /// Tokens are numbered. Those below `oldest_token` have expired.
    pub tokens: u64,
    pub oldest_token: u64,
    pub page_size: usize,
    /// Graph's permissions that the app lacks.
    pub withheld: Vec<&'static str>,
    /// Whether an item keeps its id when it moves, as with Graph's immutable ids.
    keeps_ids: bool,
}

#[derive(Default)]
pub struct Mailbox {
    pub folders: Vec<Folder>,
}

#[derive(Default)]
pub struct Folder {
    pub id: String,
    pub parent: String,
    pub name: String,
    /// Its well-known name, if it has one.
    pub role: &'static str,
    /// `search` stands for a search folder.
    pub class: &'static str,
    pub is_hidden: bool,
    pub items: Vec<Item>,
    /// The ids of the items that left it, and when.
    pub removed: Vec<(String, u64)>,
}

#[derive(Clone, Default)]
pub struct Item {
    pub id: String,
    pub changed: u64,
    pub class: &'static str,
    pub subject: String,
    pub mime: String,
    /// The error that asking for its MIME gives.
    pub fault: Option<&'static str>,
    /// The text of a file that is attached, for where there is no MIME.
    pub attachment: Option<&'static str>,
}

impl Mailbox {
    /// By its id or its well-known name.
    pub fn folder(&self, id: &str) -> Option<&Folder> {
        self.folders.iter().find(|folder| folder.id == id || folder.role == id && !id.is_empty())
    }

    pub fn children(&self, parent: &Folder) -> Vec<&Folder> {
        self.folders.iter().filter(|folder| folder.parent == parent.id).collect()
    }

    pub fn descendants(&self, top: &Folder) -> Vec<&Folder> {
        self.children(top).into_iter().flat_map(|child| [vec![child], self.descendants(child)].concat()).collect()
    }

    pub fn item(&self, id: &str) -> Option<&Item> {
        self.folders.iter().flat_map(|folder| &folder.items).find(|item| item.id == id)
    }
}

impl Folder {
    /// What left it and what changed in it after that time; `None` stands for the beginning.
    pub fn changes(&self, since: Option<u64>) -> Vec<Result<&Item, &str>> {
        let removed = self.removed.iter().filter(|(_, when)| since.is_some_and(|since| *when > since));
        let changed = self.items.iter().filter(|item| Some(item.changed) > since);
        removed.map(|(id, _)| Err(id.as_str())).chain(changed.map(Ok)).collect()
    }
}

impl Tenant {
    pub fn shared(keeps_ids: bool) -> Arc<Mutex<Tenant>> {
        let (mailboxes, groups, withheld) = Default::default();
        let (clock, oldest_state, tokens, oldest_token) = Default::default();
        let tenant =
            Tenant { mailboxes, groups, clock, oldest_state, tokens, oldest_token, page_size: 3, withheld, keeps_ids };
        Arc::new(Mutex::new(tenant))
    }

    /// Ids hold what a URL must escape.
    fn new_id(&mut self, kind: &str) -> String {
        self.clock += 1;
        format!("AAM{kind}+{:06}=", self.clock)
    }

    /// The folder at a path, which is added if need be. A path starts at the top, or at `@` and a well-known name.
    pub fn folder(&mut self, mailbox: &str, path: &str) -> &mut Folder {
        let path = if path.starts_with('@') { path.to_owned() } else { format!("@msgfolderroot/{path}") };
        let mut at: Option<usize> = None;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            let id = self.new_id("F");
            let folders = &mut self.mailboxes.entry(mailbox.to_owned()).or_default().folders;
            let parent = at.map_or("root".to_owned(), |at| folders[at].id.clone());
            let role: &'static str = name.strip_prefix('@').map_or("", |role| role.to_owned().leak());
            let is_it =
                |own: &Folder| if at.is_none() { own.role == role } else { own.parent == parent && own.name == name };
            at = folders.iter().position(is_it).or_else(|| {
                folders.push(Folder {
                    id,
                    parent,
                    name: name.to_owned(),
                    role,
                    class: "IPF.Note",
                    ..Folder::default()
                });
                Some(folders.len() - 1)
            });
        }
        &mut self.mailboxes.get_mut(mailbox).unwrap().folders[at.unwrap()]
    }

    pub fn add(&mut self, mailbox: &str, folder: &str, class: &'static str, mime: &str) -> &mut Item {
        let (subject, mime) = (subject_of(mime).to_owned(), mime.to_owned());
        let id = self.new_id("I");
        self.put(mailbox, folder, Item { id, class, subject, mime, ..Item::default() })
    }

    /// Gives an item other content under the same id.
    pub fn update(&mut self, mailbox: &str, subject: &str, mime: &str) {
        self.clock += 1;
        let folders = &mut self.mailboxes.get_mut(mailbox).unwrap().folders;
        let item = folders.iter_mut().flat_map(|own| &mut own.items).find(|item| item.subject == subject).unwrap();
        (item.subject, item.mime, item.changed) = (subject_of(mime).to_owned(), mime.to_owned(), self.clock);
    }

    fn put(&mut self, mailbox: &str, folder: &str, item: Item) -> &mut Item {
        self.clock += 1;
        let changed = self.clock;
        self.folder(mailbox, folder).items.push_mut(Item { changed, ..item })
    }

    fn take(&mut self, mailbox: &str, subject: &str) -> Item {
        self.clock += 1;
        let position = |folder: &Folder| folder.items.iter().position(|item| item.subject == subject);
        let mut folders = self.mailboxes.get_mut(mailbox).unwrap().folders.iter_mut();
        let (at, folder) = folders.find_map(|folder| Some((position(folder)?, folder))).unwrap();
        folder.removed.push((folder.items[at].id.clone(), self.clock));
        folder.items.remove(at)
    }

    pub fn expire_sync_states(&mut self) {
        self.clock += 1;
        self.oldest_state = self.clock;
    }

    pub fn takes_token(&self, authorization: &str) -> bool {
        let number = authorization.strip_prefix("Bearer t0ken-").and_then(|number| number.parse().ok());
        number.is_some_and(|number| (self.oldest_token..self.tokens).contains(&number))
    }
}

/// A fake of Graph or of EWS.
pub struct Exchange {
    pub http: Http,
    pub shared: Arc<Mutex<Tenant>>,
    pub settings: String,
}

impl Exchange {
    pub fn tenant(&self) -> MutexGuard<'_, Tenant> {
        self.shared.lock().unwrap()
    }
}

impl MailServer for Exchange {
    fn settings(&self) -> String {
        self.settings.clone()
    }

    fn add_mailbox(&self, mailbox: &str) {
        let mut tenant = self.tenant();
        let root = tenant.folder(mailbox, "@root");
        (root.id, root.parent) = ("root".to_owned(), "none".to_owned());
        tenant.folder(mailbox, "INBOX").role = "inbox";
        tenant.folder(mailbox, "@recoverableitemsroot/Deletions").role = "recoverableitemsdeletions";
        let standard = [
            ("Calendar", "calendar", "IPF.Appointment"),
            ("Contacts", "contacts", "IPF.Contact"),
            ("Tasks", "tasks", "IPF.Task"),
            ("Notes", "notes", "IPF.StickyNote"),
        ];
        for (name, role, class) in standard {
            let folder = tenant.folder(mailbox, name);
            (folder.role, folder.class) = (role, class);
        }
    }

    fn add_folder(&self, mailbox: &str, folder: &str) {
        self.tenant().folder(mailbox, folder);
    }

    fn move_folder(&self, mailbox: &str, from: &str, to: &str) {
        let (mut tenant, (above, name)) = (self.tenant(), to.rsplit_once('/').unwrap_or(("", to)));
        let parent = tenant.folder(mailbox, above).id.clone();
        let folder = tenant.folder(mailbox, from);
        (folder.parent, folder.name) = (parent, name.to_owned());
    }

    fn delete_folder(&self, mailbox: &str, folder: &str) {
        let mut tenant = self.tenant();
        let id = tenant.folder(mailbox, folder).id.clone();
        let own = tenant.mailboxes.get_mut(mailbox).unwrap();
        let below: Vec<_> = own.descendants(own.folder(&id).unwrap()).iter().map(|folder| folder.id.clone()).collect();
        own.folders.retain(|folder| folder.id != id && !below.contains(&folder.id));
    }

    fn add(&self, mailbox: &str, folder: &str, mime: &str) {
        self.tenant().add(mailbox, folder, "IPM.Note", mime);
    }

    fn move_item(&self, mailbox: &str, subject: &str, to: &str) {
        let mut tenant = self.tenant();
        let item = tenant.take(mailbox, subject);
        let id = if tenant.keeps_ids { item.id.clone() } else { tenant.new_id("I") };
        tenant.put(mailbox, to, Item { id, ..item });
    }

    fn delete(&self, mailbox: &str, subject: &str) {
        self.tenant().take(mailbox, subject);
    }

    fn set_group(&self, group: &str, members: &[&str]) -> String {
        self.tenant().groups.insert(group.to_owned(), members.iter().map(|member| (*member).to_owned()).collect());
        String::new()
    }
}
