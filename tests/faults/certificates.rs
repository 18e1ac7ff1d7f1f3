//! The certificate, checked as an auditor would.

use std::fs;
use std::process::Command;

use mailkeep::model::Digest;
use serde_json::Value;

use crate::imported;
use crate::support::{Scratch, message};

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

#[test]
fn an_erased_item_leaves_the_manifest() {
    let scratch = imported();
    let digest = scratch.only("quokka")["sha256"].as_str().unwrap().to_owned();
    assert!(manifest(&scratch, "ada", "before").contains(&digest));
    scratch.ok(&["erase", "quokka", "--reason", "asked", "--yes"]);
    let after = manifest(&scratch, "ada", "after");
    assert!(after.lines().count() == 11 && !after.contains(&digest));
}
