//! The twelve leavers of the guides, in `srv/leavers`.

use std::fs;
use std::io::{Cursor, Write};

use mailkeep::formats::outlook::pst::{Cipher, Layout};

use crate::notes_writer::{self, Note};
use crate::support::{Scratch, mbox};
use crate::writer::{Format, TOP, Writer};

const SAM: &str = "Sam Lee <sam@example.com>";
const ADA: &str = "Ada Okafor <ada@example.org>";
const COUNSEL: &str = "Counsel <counsel@example.org>";

/// A message of that day in March 2024. A subject with `Re: ` answers the one without.
pub fn letter(from: &str, to: &str, subject: &str, day: u8, body: &str, file: Option<(&str, &[u8])>) -> String {
    let id = |subject: &str| format!("<{}@example.org>", subject.replace([' ', ':'], "."));
    let answers = subject.strip_prefix("Re: ").map_or(String::new(), |own| format!("In-Reply-To: {}\n", id(own)));
    let head = format!(
        "From: {from}\nTo: {to}@example.org\nSubject: {subject}\nDate: {day} Mar 2024 10:00:00 +0000\n\
         Message-ID: {}\n{answers}",
        id(subject)
    );
    let Some((name, bytes)) = file else { return format!("{head}\n{body}\n") };
    format!(
        "{head}Content-Type: multipart/mixed; boundary=cut\n\n--cut\n\n{body}\n--cut\n\
         Content-Disposition: attachment; filename={name}\nContent-Transfer-Encoding: base64\n\n{}\n--cut--\n",
        base64_simd::STANDARD.encode_to_string(bytes)
    )
}

pub fn write(scratch: &Scratch) {
    let offer = letter(SAM, "ada", "Harbour lease", 4, "Our offer.", Some(("terms.txt", b"The lease runs ten years.")));
    let answer = letter(ADA, "sam", "Re: Harbour lease", 5, "The rent is too high.", None);
    let advice = letter(COUNSEL, "hana", "Your question", 6, "On the lease.", Some(("advice.txt", b"Our advice.")));
    let figures = letter(SAM, "chen", "Figures", 7, "Locked, as agreed.", Some(("figures.zip", &locked_zip())));
    let routine =
        |owner: &str, number: u8| letter(ADA, owner, &format!("Minutes {owner} {number}"), number, "Notes.", None);
    let inbox = |owner: &str, more: &[&str]| -> Vec<String> {
        (1..=2 + owner.len() as u8)
            .map(|number| routine(owner, number))
            .chain(more.iter().map(|own| own.to_string()))
            .collect()
    };
    let junk = |owner: &str| letter("win@example.net", owner, "You have won", 9, "Claim it.", None);
    let maildir = |path: &str, owner: &str, more: &[&str]| {
        for (number, message) in inbox(owner, more).iter().enumerate() {
            scratch.write(&format!("{path}/Inbox/cur/170000000{number}.mail:2,S"), message);
        }
        scratch.write(&format!("{path}/Junk Email/cur/1700000000.mail:2,S"), junk(owner));
        scratch.path(path)
    };
    let leaver = |name: &str, bytes: &[u8]| scratch.write(&format!("srv/leavers/{name}"), bytes);

    for (name, more) in
        [("ada.pst", &[&*offer][..]), ("emil.pst", &[]), ("farah.ost", &[]), ("greta.pst", &[]), ("kim.pst", &[])]
    {
        let (owner, ending) = name.split_once('.').unwrap();
        let format = Format { layout: Layout::Unicode, cipher: Cipher::Permutative, is_ost: ending == "ost" };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = Writer::new(&mut bytes, owner, format);
        crate::maildirs::add_directory(&mut writer, TOP, &maildir(&format!("drafts/{owner}"), owner, more)).unwrap();
        writer.finish().unwrap();
        leaver(name, bytes.get_ref());
    }
    for owner in ["bruno", "ivo"] {
        leaver(&format!("{owner}.nsf"), &notes_database(owner));
    }
    for (name, owner, more) in [
        ("chen/Inbox.mbox", "chen", &[&*figures][..]),
        ("hana.mbox", "hana", &[&offer, &answer, &advice]),
        ("jo.mbox", "jo", &[]),
        ("lars.mbox", "lars", &[]),
    ] {
        leaver(name, mbox(&inbox(owner, more)).as_bytes());
    }
    leaver("chen/Spam.mbox", mbox(&[junk("chen")]).as_bytes());
    maildir("srv/leavers/dana", "dana", &[]);

    // A full disk emptied one of Dana's messages, and a copy cut Emil's store short.
    leaver("dana/Inbox/cur/1700000009.mail:2,S", b"");
    let whole = fs::read(scratch.path("srv/leavers/emil.pst")).unwrap();
    leaver("emil.pst", &whole[..whole.len() - 512]);
    scratch.write("srv/restored/emil.pst", whole);
    scratch.write("srv/restored/1700000009.mail:2,S", routine("dana", 9));
}

fn notes_database(owner: &str) -> Vec<u8> {
    let mut writer = notes_writer::Writer::new(Cursor::new(Vec::new())).unwrap();
    let memo = |number: u128| {
        let note = Note::document(number, "Memo").text("From", "CN=Ada Okafor/O=Example");
        let sent = 1_709_287_200 + 86_400 * number as i64;
        note.text("Subject", &format!("Minutes {owner} {number}")).time("PostedDate", sent).time("DeliveredDate", sent)
    };
    let members: Vec<_> = (1..=owner.len() as u128).map(|number| writer.add(&memo(number)).unwrap()).collect();
    writer.add(&Note::folder(100, "($Inbox)", &members)).unwrap();
    writer.finish().unwrap().into_inner()
}

fn locked_zip() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().with_aes_encryption(zip::AesMode::Aes256, "open sesame");
    zip.start_file("rent.txt", options).unwrap();
    zip.write_all(b"The rent, year by year.").unwrap();
    zip.finish().unwrap().into_inner()
}
