//! Hostile names, damage, and places that an export must not go.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::Ordering;

use mailkeep::engine::{Archive, Run};
use mailkeep::export::{ExportFormat, Request};
use mailkeep::formats::outlook::mapi::Attachment;

use crate::exported::{Export, export, files_below};
use crate::id;
use crate::outlook::{PLAIN, add_folder, attaching, mail, noise, store};
use crate::support::{Scratch, mbox, message, message_with};
use crate::writer::TOP;

const FORMATS: [&str; 6] = ["eml", "mbox", "html", "csv", "dat", "xml"];

#[test]
fn any_name_gives_a_distinct_and_safe_file() {
    let long = "é".repeat(500);
    let names = [
        "../../x",
        "..",
        "CON",
        "nul.txt",
        "com1 .x",
        "Work",
        "WORK",
        "Work (2)",
        "Work.mbox",
        "a:b\\c?",
        "dot.",
        "dot",
        "-rf",
        "a\nb",
        &long,
        &long[2..],
    ];
    let scratch = Scratch::new();
    let pst = store(PLAIN, |writer| {
        for name in names {
            add_folder(writer, TOP, name, &[attaching(mail(name, "Text."), Attachment::file(name, &b"Content."[..]))]);
        }
        (0..30).fold(TOP, |parent, depth| {
            add_folder(writer, parent, &"deep".repeat(15), &[mail(&depth.to_string(), "Text.")])
        });
    });
    scratch.write("ada.pst", pst);
    scratch.ok(&["import", "ada.pst", "--mailbox", "Exceptions.txt"]);
    let items = names.len() + 30;
    for (format, files) in
        FORMATS.into_iter().zip([items, items, items + 17, items + 17, 2 * (items + 16) + 1, items + 18])
    {
        let out = export(&scratch, "*", format, &[]);
        assert_eq!(out.files.keys().map(|path| path.to_uppercase()).collect::<HashSet<_>>().len(), files, "{format}");
        for path in out.files.keys() {
            assert!(
                path.len() < 220 && !path.contains(|letter: char| letter.is_control() || "<>:\"\\|?*".contains(letter)),
                "{path}"
            );
            for name in path.split('/') {
                let stem = name.split('.').next().unwrap().trim().to_uppercase();
                assert!(!["", "CON", "NUL", "COM1"].contains(&stem.as_str()) && !name.ends_with(['.', ' ']), "{path}");
                assert!(!name.eq_ignore_ascii_case("exceptions.txt") && !name.starts_with('-'), "{path}");
            }
        }
    }
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 2 + FORMATS.len());
}

#[test]
fn a_damaged_record_is_an_exception_and_the_rest_is_written() {
    let (scratch, photo) = (Scratch::new(), noise(1, 200_000));
    scratch.import("ada.mbox", mbox(&[message_with("Broken", &[("a.bin", &photo)]), message("Sound", "A walrus.")]));
    let (name, mut pack) = files_below(&scratch.path("archive/packs")).pop_first().unwrap();
    let at = memchr::memmem::find(&pack, &photo[5000..5100]).unwrap();
    pack[at] ^= 1;
    scratch.write(&format!("archive/packs/{name}"), pack);
    for format in FORMATS {
        assert!(
            scratch
                .run(&["export", "*", "--format", format, "--out", format])
                .exits(3)
                .text()
                .contains("exceptions.txt")
        );
        let out = Export::read(scratch.path(format));
        assert!(
            out.exceptions[0].starts_with(id(&scratch.only("Broken"))) && out.exceptions[0].contains("\tfailure\t")
        );
        assert!(out.files.values().any(|bytes| memchr::memmem::find(bytes, b"A walrus.").is_some()), "{format}");
    }
}

#[test]
fn an_export_needs_an_empty_place_outside_the_archive_and_is_private() {
    let scratch = Scratch::new();
    let run = |out: &str| scratch.run(&["export", "*", "--format", "eml", "--out", out, "--read-only"]);
    assert!(run("early").exits(1).stderr.contains("there is no archive"));
    scratch.import("ada.mbox", mbox(&[message("Hello", "Text.")]));
    scratch.write("used/.hidden", "Mine.");
    assert!(run("used").exits(1).stderr.contains("not empty") && files_below(&scratch.path("used")).len() == 1);
    assert!(run("ada.mbox").exits(1).stderr.contains("cannot export into"));
    assert!(run("archive/out").exits(1).stderr.contains("inside the archive"));
    fs::create_dir(scratch.path("open")).unwrap();
    fs::set_permissions(scratch.path("open"), fs::Permissions::from_mode(0o777)).unwrap();
    run("open").exits(0);
    let files = files_below(&scratch.path("open"));
    for path in files.keys().map(String::as_str).chain(["", "ada"]) {
        assert_eq!(fs::metadata(scratch.path("open").join(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}

#[test]
fn an_interrupted_export_says_so_and_has_no_manifest_or_load_file() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message("Hello", "Text.")]));
    let (archive, run) = (Archive::open(&scratch.archive(), true).unwrap(), Run::default());
    run.stop.store(true, Ordering::Relaxed);
    let error =
        mailkeep::export::run(&archive, &Request::new("*", ExportFormat::Dat, scratch.path("out")), &run).unwrap_err();
    assert!(error.to_string().contains("incomplete"));
    let names: Vec<_> = files_below(&scratch.path("out")).into_keys().collect();
    assert_eq!(names, ["INCOMPLETE.txt", "exceptions.txt.partial", "export.dat.partial", "manifest.sha256.partial"]);
}
