//! Other people's readers open what we write, so that our writers and readers cannot share a mistake.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mailkeep::formats::outlook::mapi::{Attachment, keys};
use mailkeep::formats::outlook::parse_msg;
use mailkeep::formats::{Context, Format};
use mailkeep::model::{Digest, Field, Kind};

use crate::fixture::{attaching, contents, every_format, inbox, mail, noise, read};
use crate::support::{Scratch, shared};

/// Prints a line for each `.msg`: its subject in hexadecimal, and each attachment's hash.
const PERL: &str = r#"
    use Email::Outlook::Message; use Digest::SHA 'sha256_hex'; use Encode;
    for (@ARGV) {
        my $message = Email::Outlook::Message->new($_);
        my $subject = $message->{SUBJECT} // '';
        utf8::encode($subject) if utf8::is_utf8($subject);
        my @hashes = map { sha256_hex($_->{DATA} // '') } @{$message->{ATTACHMENTS}};
        print join(' ', unpack('H*', $subject), @hashes), "\n";
    }"#;

#[track_caller]
fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect()
}

#[test]
#[ignore = "needs ../shared and libemail-outlook-message-perl"]
fn another_reader_opens_the_msg_of_every_mail_item_in_the_public_stores() {
    let scratch = Scratch::new();
    let stores = ["pst", "ost"].into_iter().flat_map(|kind| files_below(&shared().join("corpus").join(kind)));
    let originals = stores.flat_map(|path| contents(&path).unwrap().items).map(|(_, fetched)| fetched.item.bytes);
    let mails: Vec<_> =
        originals.filter(|bytes| read(Format::Msg, bytes, &Context::default()).0.kind == Kind::Email).collect();
    let paths = mails.iter().enumerate().map(|(number, bytes)| scratch.write(&format!("{number}.msg"), bytes));
    let output = output_of(Command::new("perl").args(["-e", PERL]).args(paths));
    assert!(mails.len() > 150 && output.lines().count() == mails.len());
    for (line, bytes) in output.lines().zip(&mails) {
        let (mut words, (reading, _)) = (line.split(' '), read(Format::Msg, bytes, &Context::default()));
        let subject = String::from_utf8(hex::decode(words.next().unwrap()).unwrap()).unwrap();
        assert_eq!(subject.trim(), reading.fields.text(Field::MailSubject).unwrap_or(""));
        let (hashes, attachments) = (words.collect::<Vec<_>>(), parse_msg(bytes).unwrap().attachments);
        assert_eq!(hashes.len(), attachments.len(), "{subject}");
        for content in attachments.iter().filter_map(|attachment| attachment.properties.bytes(&keys::ATTACH_DATA)) {
            assert!(hashes.contains(&&*Digest::of(content).to_string()), "{subject}");
        }
    }
}

#[test]
#[ignore = "needs pst-utils and pff-tools"]
fn readpst_and_pffexport_read_every_layout_and_encoding_that_we_write() {
    let content = noise(1, 200_000);
    let mut messages: Vec<_> = (0..600).map(|number| mail(&format!("mail {number}"), "An ordinary body.")).collect();
    messages.push(attaching(mail("file", &"A long body. ".repeat(9000)), Attachment::file("a.bin", content.clone())));
    messages.push(attaching(mail("forward", "See below."), Attachment::message(mail("inner", "An embedded body."))));
    for format in every_format() {
        let scratch = Scratch::new();
        let path = scratch.write("store.pst", inbox(format, &messages));
        fs::create_dir(scratch.path("readpst")).unwrap();
        output_of(Command::new("readpst").args(["-S", "-j", "0", "-o"]).arg(scratch.path("readpst")).arg(&path));
        output_of(Command::new("pffexport").args(["-q", "-t"]).arg(scratch.path("pff")).arg(&path));
        for directory in ["readpst", "pff.export"] {
            let files: Vec<_> =
                files_below(&scratch.path(directory)).iter().map(|path| fs::read(path).unwrap()).collect();
            let holding =
                |text: &str| files.iter().filter(|file| memchr::memmem::find(file, text.as_bytes()).is_some()).count();
            let counts =
                [holding("An ordinary body."), holding(&"A long body. ".repeat(8999)), holding("An embedded body.")];
            assert_eq!(counts, [600, 1, 1], "{directory}, {format:?}");
            assert!(files.contains(&content), "{directory}, {format:?}");
        }
    }
}
