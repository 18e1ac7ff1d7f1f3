//! Mail for the stories.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::support::{Scratch, mbox, message, message_with};

pub fn letter(from: &str, subject: &str, day: &str, body: &str) -> String {
    format!("From: {from}\nTo: Ada <ada@example.org>\nSubject: {subject}\nDate: {day} 10:00:00 +0000\n\n{body}\n")
}

pub fn numbered(count: usize) -> String {
    mbox(&(0..count).map(|number| message(&format!("Note {number}"), "Text")).collect::<Vec<_>>())
}

const OFFER: &str = r#"<h1>Our offer</h1><p>It is <b>binding</b>, <i>final</i> and <span style="font-weight: bold">urgent</span>.
<ul><li>Freight<li>Customs</ul><table><tr><td>Port<td>EUR<tr><td>Oslo<td>900</table>
<blockquote>You asked for a price.</blockquote><a href="https://elsewhere.example/pay">https://bank.example</a>"#;

fn zipped(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Stored)).unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap().into_inner()
}

/// `mail/ada`, which is sound and has German folder names, and `mail/chen`, with two empty message files.
pub fn write_mail(scratch: &Scratch) {
    let (bruno, zoe) = ("Bruno <bruno@example.org>", "Zoë <zoe@example.org>");
    let inbox = [
        "Content-Type: text/html\nCc: dana@example.org\n".to_owned()
            + &letter(bruno, "Offer for Oslo", "9 Mar 2021", OFFER),
        letter(zoe, "Invoice 17", "2 Mar 2021", "The invoice is due.\n\n> Is it?"),
        letter(bruno, "Lunch", "3 Feb 2021", "Noon?"),
    ];
    scratch.write("mail/ada/Posteingang.mbox", mbox(&inbox));
    scratch.write("mail/ada/Posteingang.sbd/Privat", mbox(&[letter(zoe, "Holiday", "1 Jan 2021", "Away.")]));
    let papers = zipped("inner.zip", &zipped("terms.txt", b"The penalty clause is void."));
    let sent = message_with("Papers", &[("papers.zip", &papers), ("../../scan.bin", b"\0\x01\x02\x03")]);
    scratch.write("mail/ada/Gesendete Elemente.mbox", mbox(&[sent]));
    scratch.write("mail/chen/cur/1.mail:2,S", letter(bruno, "Hello", "5 May 2019", "Hello."));
    for name in ["mail/chen/cur/2.mail:2,S", "mail/chen/cur/3.mail:2,S"] {
        scratch.write(name, "");
    }
    std::fs::create_dir(scratch.path("mail/chen/new")).unwrap();
}

pub fn archived() -> Scratch {
    let scratch = Scratch::of_fixed_length();
    write_mail(&scratch);
    scratch.run(&["import", "mail/ada", "mail/chen"]).exits(3);
    scratch
}

pub fn typed(scratch: &Scratch, relative: &str) -> String {
    scratch.path(relative).display().to_string()
}
