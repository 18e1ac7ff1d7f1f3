//! Items that are built to exhaust an archiver. Each lies between two ordinary messages.

use std::os::unix::process::CommandExt;

use rustix::process::{Resource, Rlimit, setrlimit};

use crate::fixtures::*;
use crate::support::{Scratch, message, message_with, problems};

const MEMORY_CAP_KIB: i64 = 512 << 10;
const CPU_SECONDS: u64 = 40;
/// For the bombs that are unpacked as far as a limit, which takes an unoptimised build too long at the defaults.
const LOW_LIMITS: &str = "[limits]\nexpansion_bytes = 5_000_000\nmembers = 500\ndocument_memory_bytes = 100_000_000\n";

pub fn write_between_messages(scratch: &Scratch, item: impl AsRef<[u8]>) {
    scratch.write("mail/1.eml", message("Before", "neighbour"));
    scratch.write("mail/2.eml", item);
    scratch.write("mail/3.eml", message("After", "neighbour"));
}

#[track_caller]
pub fn assert_all_archived(scratch: &Scratch) {
    let mailbox = scratch.mailbox("mail");
    assert_eq!((&mailbox["runState"], &mailbox["counts"]["done"]), (&"finalDoneComplete".into(), &3.into()));
    assert_eq!(scratch.count("neighbour"), 2);
}

/// Imports under a cap on processor time, and checks the peak memory of the program and of each of its children.
#[track_caller]
fn import_capped(item: impl AsRef<[u8]>) -> Scratch {
    import_capped_with("", item)
}

#[track_caller]
fn import_capped_with(settings: &str, item: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", settings);
    write_between_messages(&scratch, item);
    let mut command = scratch.command(&["import", "mail"]);
    command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
    let cap = || Ok(setrlimit(Resource::Cpu, Rlimit { current: Some(CPU_SECONDS), maximum: Some(CPU_SECONDS) })?);
    // SAFETY: `cap` makes one system call, and `wait4` fills in plain numbers.
    let (status, usage) = unsafe {
        let id = command.pre_exec(cap).spawn().map(|child| child.id()).unwrap();
        let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
        libc::wait4(id as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    assert_eq!(status, 0);
    assert!(!cfg!(target_os = "linux") || usage.ru_maxrss < MEMORY_CAP_KIB, "it used {} KiB", usage.ru_maxrss);
    assert_all_archived(&scratch);
    scratch
}

fn attached(bytes: &[u8]) -> String {
    message_with("Hostile", &[("hostile", bytes)])
}

#[test]
fn a_zip_bomb_is_marked_and_its_honest_neighbour_is_read() {
    let (zeros, crc) = deflated_zeros(1000);
    let mut members = vec![(&b"zeros"[..], &zeros[..], 1000 << 20, crc); 2];
    let heron = deflate(b"heron");
    members.push((b"note.txt", &heron, 5, crc32fast::hash(b"heron")));
    let scratch = import_capped(attached(&raw_zip(&members)));
    assert_eq!((scratch.count("name:zeros problem:limit"), scratch.count("heron")), (2, 1));
    assert_eq!(problems(&scratch.only("name:hostile")), ["limit"]);
}

fn assert_nested_zips_are_marked(settings: &str) {
    let (zeros, crc) = deflated_zeros(1000);
    let mut bomb = raw_zip(&[(b"zeros", &zeros, 1000 << 20, crc)]);
    for _ in 0..6 {
        let (deflated, size, crc) = (deflate(&bomb), bomb.len() as u32, crc32fast::hash(&bomb));
        bomb = raw_zip(&[(&b"layer.zip"[..], &deflated[..], size, crc); 16]);
    }
    let scratch = import_capped_with(settings, attached(&bomb));
    assert!(problems(&scratch.only("name:hostile")).contains(&"limit"));
}

fn assert_a_bomb_without_a_size_is_marked(settings: &str) {
    let mebibyte = gzip(&vec![0; 1 << 20]);
    let (zeros, crc) = deflated_zeros(4000);
    let bomb = [&mebibyte[..10], &zeros, &crc.to_le_bytes(), &(4000u32 << 20).to_le_bytes()].concat();
    assert_eq!(problems(&import_capped_with(settings, attached(&bomb)).only("name:hostile type:gz")), ["limit"]);
}

#[test]
fn a_bomb_of_nested_zips_is_marked() {
    assert_nested_zips_are_marked(LOW_LIMITS);
}

#[test]
fn a_compressed_bomb_that_declares_no_size_is_marked() {
    assert_a_bomb_without_a_size_is_marked(LOW_LIMITS);
}

#[test]
#[ignore = "needs an optimised build"]
fn the_default_limits_stop_both() {
    assert_nested_zips_are_marked("");
    assert_a_bomb_without_a_size_is_marked("");
}

#[test]
fn a_bomb_inside_a_compressed_tar_is_marked_as_a_loose_file_too() {
    let header = gzip(tar_header("zeros", 4 << 30, tar::EntryType::Regular).as_bytes());
    let scratch = import_capped([header, gzip(&vec![0; 1 << 20]).repeat(256)].concat());
    assert_eq!(problems(&scratch.only("name:zeros")), ["limit"]);
}

#[test]
fn members_that_share_their_bytes_are_unpacked_once() {
    let (zeros, crc) = deflated_zeros(1);
    let entry = RawEntry { name: b"zeros", packed_size: zeros.len(), size: 1 << 20, crc };
    let (body, directory) = ([entry.local(), zeros].concat(), entry.central(0).repeat(20_000));
    let end = zip_end(20_000, directory.len(), body.len());
    let scratch = import_capped(attached(&[body, directory, end].concat()));
    assert_eq!((scratch.count("name:zeros"), problems(&scratch.only("name:hostile"))), (1, vec!["limit"]));
}

#[test]
fn a_zip_that_contains_itself_is_marked() {
    let quine = crate::quine::zip_that_contains_itself();
    let scratch = import_capped(attached(&quine));
    let copy = scratch.only("problem:limit");
    assert!(scratch.show(&copy, "--raw").stdout == quine && scratch.count("type:zip") == 2);
}

#[test]
fn ten_thousand_levels_of_forwarding_are_marked() {
    let level = "From: ada@example.org\nSubject: Fwd\nContent-Type: message/rfc822\n\n";
    let scratch = import_capped(level.repeat(10_000) + &message("Innermost", "heron"));
    assert_eq!((scratch.count("subject:Fwd"), scratch.count("problem:limit")), (33, 1));
}

#[test]
fn zips_nested_past_the_limit_are_marked() {
    let nested = (0..40).fold(b"heron".to_vec(), |inner, _| stored_zip(&[("level", &inner)]));
    let scratch = import_capped(attached(&nested));
    assert_eq!((scratch.count("type:zip"), scratch.count("problem:limit"), scratch.count("heron")), (32, 1, 0));
}

#[test]
fn a_pdf_whose_page_tree_holds_itself_is_stored_and_listed() {
    let pdf = "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n\
               2 0 obj\n<</Type/Pages/Kids[2 0 R 2 0 R]/Count 2>>\nendobj\n";
    let offsets = [1, 2].map(|number| format!("{:010} 00000 n \n", pdf.find(&format!("{number} 0 obj")).unwrap()));
    let end = format!("trailer\n<</Size 3/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", pdf.len());
    let pdf = format!("{pdf}xref\n0 3\n0000000000 65535 f \n{}{end}", offsets.concat());
    let scratch = import_capped(attached(pdf.as_bytes()));
    let record = scratch.only("type:pdf");
    assert!(!problems(&record).is_empty() && scratch.show(&record, "--raw").text() == pdf);
    assert_eq!(scratch.mailbox("mail")["counts"]["todo"], 0);
}
