//! The work that faults are thrown at, and what an undisturbed run of it gives.

use std::fs;

use crate::disk::Image;
use crate::supervisor::{Answer, Change, supervise};
use crate::support::traces::assert_gone;
use crate::support::{Scratch, message};
use crate::{GDPR, IMPORT, contents, damage_pack, mirror, sources};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Import,
    /// A later run, which finds an item added, one moved and one deleted.
    Gdpr,
    Erasure,
    /// Of a mailbox, which compacts the packs.
    Removal,
    Backup,
    Healing,
}

pub const ALL_WORK: [Work; 6] = [Work::Import, Work::Gdpr, Work::Erasure, Work::Removal, Work::Backup, Work::Healing];
const ERASE: &[&str] = &["erase", "quokka", "--reason", "asked", "--yes"];
const BACKUP: &[&str] = &["backup", "backup"];

pub struct Scenario {
    pub work: Work,
    pub scratch: Scratch,
    pub args: &'static [&'static str],
    pub start: Image,
    /// The first change of each moment of the undisturbed run.
    pub moments: Vec<Change>,
    /// The directory that the work changes, with what it held before and holds after.
    subject: &'static str,
    before: Vec<String>,
    after: Vec<String>,
}

impl Scenario {
    pub fn new(work: Work) -> Scenario {
        let scratch = sources();
        let args = prepare(work, &scratch);
        let subject = if work == Work::Backup { "backup" } else { "archive" };
        let before = if work == Work::Backup { contents(&scratch.path(subject)) } else { Vec::new() };
        let (start, mut moments) = (Image::of(&scratch), Vec::new());
        let record = |change: &Change| {
            moments.extend((change.moment == moments.len()).then(|| change.clone()));
            Answer::Allow
        };
        supervise(&scratch, args, record).exits(0);
        assert!(moments.iter().any(|own| own.kind == "write" && own.is_to_a_pack()), "{work:?} wrote to no pack");
        let after = contents(&scratch.path(subject));
        Scenario { work, scratch, args, start, moments, subject, before, after }
    }

    /// Seeded moments, at most `count` of them. The first is in the midst of the work on the packs.
    pub fn pick(&self, count: usize, seed: u64, is_meant: impl Fn(&Change) -> bool) -> Vec<usize> {
        let mut meant: Vec<_> = self.moments.iter().filter(|change| is_meant(change)).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut meant);
        let in_packs = meant.iter().position(|change| change.is_to_a_pack()).unwrap();
        meant.swap(0, in_packs);
        meant.iter().take(count).map(|change| change.moment).collect()
    }

    /// After a fault: nothing false is claimed, and the same command again gives the undisturbed result.
    pub fn recover(&self, fault: &str) {
        let (scratch, context) = (&self.scratch, format!("{:?}, {fault}", self.work));
        let left = Image::of(scratch);
        if scratch.archive().join("catalog.sqlite").exists() && self.work != Work::Healing {
            let verified = scratch.run(&["verify", "--archive", self.subject]);
            assert_eq!(verified.code, 0, "{context}: {}{}", verified.text(), verified.stderr);
        }
        if self.work == Work::Backup {
            let found = contents(&scratch.path("backup"));
            assert!(found == self.before || found == self.after, "{context}: the backup is neither old nor new");
        }
        // `verify` repairs the index, and recovery must not depend on that.
        left.restore(scratch);
        let again = scratch.run(self.args);
        let was_done = self.work == Work::Removal && again.stderr.contains("has no mailbox");
        assert!(again.code == 0 || was_done, "{context}: {}{}", again.text(), again.stderr);
        scratch.ok(&["run"]);
        self.assert_done(&context);
    }

    pub fn assert_done(&self, context: &str) {
        let subject = self.scratch.path(self.subject);
        assert!(contents(&subject) == self.after, "{context}: the result is not that of an undisturbed run");
        let verified = self.scratch.run(&["verify", "--archive", self.subject]);
        let text = verified.text() + &verified.stderr;
        assert!(verified.code == 0 && !text.contains("Repaired"), "{context}: {text}");
        match self.work {
            Work::Gdpr | Work::Erasure | Work::Backup => assert_gone(&subject, "quokka"),
            Work::Removal => assert_gone(&subject, "heron"),
            Work::Import | Work::Healing => {}
        }
    }
}

fn prepare(work: Work, scratch: &Scratch) -> &'static [&'static str] {
    if ![Work::Import, Work::Gdpr].contains(&work) {
        scratch.ok(IMPORT);
    }
    match work {
        Work::Import => IMPORT,
        Work::Gdpr => {
            let leaving = scratch.write("bruno/cur/5:2,S", message("private", "A quokka."));
            mirror(scratch);
            fs::remove_file(leaving).unwrap();
            scratch.write("bruno/Birds/cur/6:2,S", message("new", "A walrus."));
            fs::rename(scratch.path("bruno/cur/1:2,S"), scratch.path("bruno/Birds/cur/1:2,S")).unwrap();
            GDPR
        }
        Work::Erasure => ERASE,
        Work::Removal => &["mailbox", "remove", "bruno", "--yes"],
        Work::Backup => {
            scratch.ok(BACKUP);
            scratch.ok(ERASE);
            fs::copy(scratch.path("bruno/cur/2:2,S"), scratch.path("carla.eml")).unwrap();
            scratch.ok(&["import", "carla.eml"]);
            BACKUP
        }
        Work::Healing => {
            scratch.ok(BACKUP);
            damage_pack(scratch);
            &["verify", "--from", "backup"]
        }
    }
}
