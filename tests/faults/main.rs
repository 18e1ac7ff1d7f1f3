//! Damage, crashes and failing disks through the real binary, and what there is against them.
#![allow(clippy::unwrap_used)]

mod backups;
mod certificates;
mod company;
mod disk;
mod flips;
mod format;
mod fuzzing;
mod interruptions;
mod monitoring;
mod reused_paths;
mod scenario;
mod supervisor;
#[path = "../support/mod.rs"]
mod support;
mod verifying;

use std::fs;
use std::path::Path;

use mailkeep::engine::Archive;
use mailkeep::model::Digest;
use mailkeep::store::index::Order;
use serde_json::json;
use support::{Scratch, mbox, message, message_with, noise};

const IMPORT: &[&str] = &["import", "ada.mbox", "bruno"];

const GDPR: &[&str] = &["gdpr", "run", "staff"];

/// Both mailboxes have it, and nothing else in a pack is as large.
fn attachment() -> Vec<u8> {
    noise(1, 70_000)
}

/// An mbox and a Maildir. One message is about a quokka, and only Bruno's are about herons.
fn sources() -> Scratch {
    let scratch = Scratch::new();
    let mut ada: Vec<_> = (0..10).map(|number| message(&format!("note {number}"), "A walrus.")).collect();
    ada.extend([message("private", "A quokka."), message_with("plans", &[("plan.bin", &attachment())])]);
    scratch.write("ada.mbox", mbox(&ada));
    for number in 0..4 {
        scratch.write(&format!("bruno/cur/{number}:2,S"), message(&format!("bird {number}"), "A heron."));
    }
    scratch.write("bruno/cur/4:2,S", message_with("forwarded", &[("plan.bin", &attachment())]));
    scratch
}

fn imported() -> Scratch {
    let scratch = sources();
    scratch.ok(IMPORT);
    scratch
}

/// Has a GDPR job follow the Maildir.
fn mirror(scratch: &Scratch) {
    let server =
        format!("[servers.disk]\nkind = \"files\"\npath = {:?}\ngroups.staff = [\"bruno\"]\n", scratch.path(""));
    scratch.write("archive/config.toml", server + "[gdpr.staff]\ngroups = [\"disk/staff\"]\n");
    scratch.ok(GDPR);
}

/// Flips a bit in the stored attachment.
fn damage_pack(scratch: &Scratch) {
    let pack = fs::read_dir(scratch.archive().join("packs")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&pack).unwrap();
    let at = memchr::memmem::find(&bytes, &attachment()[..32]).unwrap();
    bytes[at] ^= 1;
    fs::write(pack, bytes).unwrap();
}

/// All that users get from an archive, but for times: verdicts, manifests, records, bytes, texts and totals.
fn contents(directory: &Path) -> Vec<String> {
    let (archive, mut lines) = (Archive::open(directory, true).unwrap(), Vec::new());
    for own in archive.mailboxes().unwrap() {
        let report = archive.report(&own.name, None).unwrap();
        let stated = (report.verdict, report.sources, report.folders);
        lines.push(json!([own.name, own.run_state, own.safe_to_delete, own.counts, stated]).to_string());
    }
    for query in ["*", "walrus", "heron", "quokka", "has:attachment"] {
        let mut hits = archive.search(&archive.parse_query(query).unwrap()).unwrap();
        lines.push(format!("{query} finds {}", hits.total()));
        for stored in archive.records(&hits.numbers(Order::default(), 0..usize::MAX).unwrap()).unwrap() {
            let (bytes, text) = (Digest::of(&archive.original(&stored).unwrap()), archive.text(&stored).unwrap());
            lines.push(format!("{query} {} {bytes} {text}", stored.record.to_json()));
        }
    }
    lines.sort();
    lines
}
