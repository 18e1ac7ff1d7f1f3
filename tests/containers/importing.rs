//! Containers as attachments and loose files, through the binary.

use std::fs;
use std::path::Path;

use zip::unstable::write::FileOptionsExt;

use crate::fixtures::*;
use crate::support::{Scratch, message, message_with, problems};

#[test]
fn a_member_of_any_container_is_found_and_comes_back() {
    let text = [&b"heron "[..], &prose(5000, 1)].concat();
    let containers = every_format(&[("dir/note.txt", &text), ("other.txt", b"egret")]);
    let scratch = Scratch::new();
    for (extension, bytes) in &containers {
        scratch.write(&format!("files/misnamed-{extension}.jpg"), bytes);
    }
    scratch.ok(&["import", "files"]);
    assert_eq!(scratch.mailbox("files")["counts"]["done"], containers.len());
    let found = scratch.search("heron");
    assert_eq!(found.len(), containers.len());
    for record in &found {
        assert_eq!((&record["name"], &record["fields"]["DocDate"]), (&"dir/note.txt".into(), &WHEN.into()));
        assert!(record["parentId"].is_string() && problems(record).is_empty());
        assert!(scratch.show(record, "--raw").stdout == text);
    }
}

#[test]
fn mail_in_an_attached_container_has_a_family_of_its_own() {
    let inner = message_with("Inner", &[("deep.tar.gz", &gzip(&tar(&[("plan.rtf", br"{\rtf1 heron}")])))]);
    let scratch = Scratch::new();
    scratch.import("a.eml", message_with("Outer", &[("mail.zip", &zip(&[("inner.eml", inner.as_bytes())]))]));
    assert_eq!(scratch.only("subject:Inner")["kind"], "email");
    let plan = scratch.only("heron");
    assert_eq!((&plan["name"], plan["id"].as_str().unwrap().matches('.').count()), (&"plan.rtf".into(), 4));
}

fn holds(path: &Path, secret: &str) -> bool {
    match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| holds(&entry.unwrap().path(), secret)),
        Err(_) => memchr::memmem::find(&fs::read(path).unwrap(), secret.as_bytes()).is_some(),
    }
}

#[test]
fn passwords_open_containers_and_are_never_stored() {
    const PASSWORD: &str = "correct horse 4711";
    let files: Files = &[("secret.txt", b"heron")];
    let aes = zip_with(files, zip_options().with_aes_encryption(zip::AesMode::Aes256, PASSWORD));
    let legacy = zip_with(files, zip_options().with_deprecated_encryption(PASSWORD.as_bytes()).unwrap());
    let mail = message_with("Locked", &[("aes.zip", &aes), ("legacy.zip", &legacy)]);

    let without = Scratch::new();
    without.import("a.eml", &mail);
    assert_eq!((without.count("heron"), without.count("name:secret.txt problem:encrypted")), (0, 2));

    let with = Scratch::new();
    with.write("a.eml", &mail);
    with.write("passwords", format!("wrong\n{PASSWORD}\n"));
    let outcome = with.ok(&["import", "a.eml", "--password-file", "passwords"]);
    assert_eq!((with.count("heron"), with.count("problem:encrypted")), (2, 0));
    assert!(!holds(&with.archive(), PASSWORD) && !outcome.stderr.contains(PASSWORD));
}

#[test]
fn a_members_name_is_never_a_path() {
    let scratch = Scratch::new();
    let (absolute, mail) =
        (scratch.path("escaped").display().to_string(), crate::support::mbox(&[message("A", "heron")]));
    let names = ["../../../escaped", "../../escaped", &absolute];
    scratch.import("files.tar", tar(&names.map(|name| (name, &b"egret"[..]))));
    scratch.import("mail.tar", tar(&names.map(|name| (name, mail.as_bytes()))));
    assert_eq!((scratch.count("egret"), scratch.count("heron")), (3, 3));
    assert!(scratch.search("egret").iter().any(|record| record["name"] == names[0]));
    assert!(!scratch.path("escaped").exists() && !scratch.archive().join("escaped").exists());
}
