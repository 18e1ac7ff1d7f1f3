//! An archive with GDPR jobs, and a server whose mail the tests change.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde_json::Value;

use crate::support::{Outcome, Scratch, message};

/// A server named `live`, with a group `staff`. Items go by their subjects, and folders by paths such as `Work/2024`.
pub trait Live {
    /// Finds the items that `change_property` was used on.
    const CHANGED: &str = "UnRead:false";

    /// Its table in the settings.
    fn settings(&self) -> String;
    fn set_staff(&mut self, mailboxes: &[&str]);
    /// Creates the mailbox and the folder if need be.
    fn put(&mut self, mailbox: &str, folder: &str, subject: &str, mime: &str);
    fn update(&mut self, mailbox: &str, folder: &str, subject: &str, mime: &str);
    fn delete(&mut self, mailbox: &str, folder: &str, subject: &str);
    fn move_item(&mut self, mailbox: &str, from: &str, subject: &str, to: &str);
    fn change_property(&mut self, mailbox: &str, folder: &str, subject: &str);
    fn delete_folder(&mut self, mailbox: &str, folder: &str);
    fn move_folder(&mut self, mailbox: &str, from: &str, to: &str);
    /// `None` mends it.
    fn set_fault(&mut self, fault: Option<Fault>);
    fn faults(&self) -> &'static [Fault];

    /// The name by which the server knows a mailbox.
    fn address(mailbox: &str) -> String {
        mailbox.to_owned()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    Unreachable,
    RefusedLogin,
    /// The listing of ada's folder `Work` breaks off.
    HalfListing,
    UnreadableGroup,
}

pub struct Site<L> {
    pub scratch: Scratch,
    pub live: L,
    /// What the settings have after the server.
    pub jobs: String,
}

impl<L> Deref for Site<L> {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

pub const JOB: &str = "[gdpr.job]\ngroups = [\"live/staff\"]\n";

impl<L: Live> Site<L> {
    pub fn new(start: impl FnOnce(&Scratch) -> L) -> Site<L> {
        let scratch = Scratch::new();
        Site { live: start(&scratch), scratch, jobs: JOB.to_owned() }
    }

    /// With ada and bruno on the staff, indexed.
    pub fn indexed(start: impl FnOnce(&Scratch) -> L) -> Site<L> {
        let mut site = Site::new(start);
        for (mailbox, folder, subject) in [
            ("ada", "Notices", "alpha"),
            ("ada", "Work", "beta"),
            ("ada", "Work/Deep", "gamma"),
            ("ada", "Old", "delta"),
            ("bruno", "Work", "epsilon"),
            ("chen", "Work", "zeta"),
        ] {
            site.put(mailbox, folder, subject);
        }
        site.live.set_staff(&["ada", "bruno"]);
        assert_eq!(site.sync()["added"], 5);
        site
    }

    /// Its body has the subject with `body` behind it, as one word.
    pub fn put(&mut self, mailbox: &str, folder: &str, subject: &str) {
        self.live.put(mailbox, folder, subject, &message(subject, &format!("{subject}body")));
    }

    pub fn save(&self) {
        self.write("archive/config.toml", format!("{}\n{}", self.live.settings(), self.jobs));
    }

    pub fn run_job(&self, job: &str) -> Outcome {
        self.save();
        self.run(&["gdpr", "run", job, "--json"])
    }

    /// Runs `job`, which must end without an error or a warning, and returns its counts.
    #[track_caller]
    pub fn sync(&self) -> Value {
        let run = self.run_job("job").exits(0).json_lines().remove(0);
        assert_eq!(run["result"], "done", "{run:#}");
        run["counts"].clone()
    }

    /// Each live item as `mailbox:folder:subject`, in order.
    pub fn items(&self) -> Vec<String> {
        let line = |own: &Value| {
            [&own["mailbox"], &own["folder"], &own["fields"]["MailSubject"]]
                .map(|own| own.as_str().unwrap().split('@').next().unwrap())
                .join(":")
        };
        let mut items: Vec<_> = self.search("in:gdpr is:item").iter().map(line).collect();
        items.sort();
        items
    }

    /// The mailboxes and folders that the catalog has.
    pub fn catalog(&self) -> BTreeSet<String> {
        let archive = mailkeep::engine::Archive::open(&self.archive(), true).unwrap();
        let catalog = archive.catalog().unwrap();
        let mut names = BTreeSet::new();
        for mirror in catalog.mirrors().unwrap() {
            let name = mirror.name.split('@').next().unwrap();
            names.extend(catalog.folders(Some(mirror.id)).unwrap().iter().map(|own| format!("{name}:{}", own.path)));
            names.insert(name.to_owned());
        }
        names
    }
}
