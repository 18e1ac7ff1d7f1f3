//! The certificate, checked as an auditor would.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use mailkeep::model::Digest;
use serde_json::Value;

use crate::support::{Scratch, mbox, message, message_with};
use crate::{attachment, damage_pack, imported};

/// The manifest, once its hash is found in the report.
fn manifest(scratch: &Scratch, name: &str, directory: &str) -> String {
    scratch.ok(&["report", name, "--certificate", directory]);
    let read = |file| fs::read_to_string(scratch.path(directory).join(file)).unwrap();
    let (report, manifest): (Value, _) =
        (serde_json::from_str(&read("report.json")).unwrap(), read("manifest-1.sha256"));
    assert_eq!(report["sources"][0]["manifestSha256"], Digest::of(manifest.as_bytes()).to_string());
    manifest
}

#[test]
fn sha256sum_checks_the_source_against_the_manifest() {
    let scratch = Scratch::new();
    for name in ["plain.eml", "Sent/line\nbreak.eml", "Sent/other.eml"] {
        scratch.write(&format!("ada/{name}"), message("hello", name));
    }
    scratch.ok(&["import", "ada"]);
    assert_eq!(manifest(&scratch, "ada", "proof").lines().count(), 3);
    let mut check = Command::new("sha256sum");
    check.args(["--check", "--strict", "../proof/manifest-1.sha256"]).current_dir(scratch.path("ada"));
    assert!(check.output().unwrap().status.success());
    scratch.write("ada/plain.eml", "changed");
    assert!(!check.output().unwrap().status.success());
    assert!(scratch.run(&["report", "ada", "--certificate", "proof"]).exits(1).stderr.contains("not empty"));
}

fn files(scratch: &Scratch, options: &[&str]) -> BTreeMap<String, String> {
    let directory = tempfile::tempdir().unwrap();
    scratch.ok(&[&["report", "ada", "--certificate", directory.path().to_str().unwrap()], options].concat());
    let paths = fs::read_dir(directory.path()).unwrap().map(|entry| entry.unwrap());
    paths.map(|own| (own.file_name().into_string().unwrap(), fs::read_to_string(own.path()).unwrap())).collect()
}

#[test]
fn each_report_keeps_its_certificate_and_each_item_is_in_it() {
    let scratch = Scratch::new();
    let mut certificates = Vec::new();
    for subjects in [&["one", "two"][..], &["two", "three"], &["three", "one", "two"], &["two"]] {
        scratch.import("ada.mbox", mbox(&Vec::from_iter(subjects.iter().map(|own| message(own, "Hello.")))));
        let now = files(&scratch, &[]);
        let manifests = now.iter().filter(|(name, _)| name.starts_with("manifest"));
        let mut digests = Vec::new();
        for (_, manifest) in manifests {
            assert!(now["report.json"].contains(&Digest::of(manifest.as_bytes()).to_string()));
            digests.extend(manifest.lines().map(|line| Value::from(&line[..64])));
        }
        let items = scratch.search("*");
        assert!(items.len() == digests.len() && items.iter().all(|item| digests.contains(&item["sha256"])));
        certificates.push(now);
    }
    assert!(certificates[1]["manifest-unlisted.sha256"].contains("  formerly bytes 0-"));
    for (certificate, number) in certificates.iter().zip(1..) {
        assert_eq!(&files(&scratch, &["--number", &format!("{number}")]), certificate);
    }
    scratch.ok(&["erase", "one", "--reason", "asked", "--yes"]);
    assert_eq!(files(&scratch, &[])["manifest-unlisted.sha256"].lines().count(), 1);
    assert!(
        scratch.run(&["report", "ada", "--number", "1", "--certificate", "old"]).exits(1).stderr.contains("erased")
    );
}

#[test]
fn the_original_of_a_stub_is_certified_and_healed() {
    let scratch = Scratch::new();
    let original = message_with("lease", &[("plan.bin", &attachment())]);
    scratch.write("original", &original);
    let rule = "[[stubs.rules]]\nproduct = \"Vault\"\nheaders = [\"x-vault-id\"]";
    scratch.write("archive/config.toml", format!("[stubs]\ncommand = [\"cat\", \"original\"]\n{rule}"));
    scratch.import("ada.eml", "X-Vault-Id: 1\n".to_owned() + &message("lease", "Archived."));
    let stub = scratch.only("problem:stub");
    let line = format!("{}  the original of {}\n", Digest::of(original.as_bytes()), stub["id"].as_str().unwrap());
    assert_eq!(files(&scratch, &[])["manifest-unlisted.sha256"], line);

    damage_pack(&scratch);
    scratch.run(&["verify"]).exits(3);
    scratch.ok(&["mailbox", "recheck", "ada"]);
    scratch.ok(&["verify"]);
    assert_eq!(scratch.show(&scratch.only("has:attachment"), "--raw").text(), original);
    assert_eq!(files(&scratch, &[])["manifest-unlisted.sha256"], line);
}

#[test]
fn an_erased_item_leaves_the_manifest() {
    let scratch = imported();
    let digest = scratch.only("quokka")["sha256"].as_str().unwrap().to_owned();
    assert!(manifest(&scratch, "ada", "before").contains(&digest));
    scratch.ok(&["erase", "quokka", "--reason", "asked", "--yes"]);
    let after = manifest(&scratch, "ada", "after");
    assert!(after.lines().count() == 11 && !after.contains(&digest));
}
