use std::fs;
use std::ops::ControlFlow;

use mailkeep::formats::{Format, mbox};
use mailkeep::model::Cause;
use mailkeep::source::{self, Found, Options, Place, Source};

use crate::parsed::with_crlf;
use crate::support::{self, SEPARATOR, Scratch, message};

struct Listed {
    scratch: Scratch,
    source: Box<dyn Source>,
    found: Vec<Found>,
}

impl Listed {
    fn of(content: impl AsRef<[u8]>) -> Listed {
        let scratch = Scratch::new();
        let source = source::mbox::open(&scratch.write("box", content), &Options::default()).unwrap();
        let mut found = Vec::new();
        let mut keep = |one| {
            found.push(one);
            ControlFlow::Continue(())
        };
        source.list(0, &mut keep).unwrap();
        Listed { scratch, source, found }
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        self.found.iter().filter_map(|found| if let Found::Item { place, .. } = found { Some(place) } else { None })
    }
}

/// The originals, which must be the same from a file as from memory, in ranges that tile the file.
#[track_caller]
fn originals(content: impl AsRef<[u8]>) -> Vec<String> {
    let (content, listed) = (content.as_ref(), Listed::of(content.as_ref()));
    let mut end = 0;
    for place in listed.places() {
        assert_eq!(place.key, format!("bytes {end}-{}", end + place.size));
        end += place.size;
    }
    assert_eq!((end, listed.source.count(0)), (content.len() as u64, Ok(listed.places().count() as u64)));
    let text = |bytes: &[u8]| String::from_utf8(bytes.to_vec()).unwrap();
    let fetched: Vec<_> =
        listed.places().map(|place| text(&listed.source.fetch(0, place).unwrap().item.bytes)).collect();
    let mut in_memory = Vec::new();
    mbox::read(content, &mut |part| {
        in_memory.push(text(&part.bytes));
        ControlFlow::Continue(())
    });
    assert!(fetched == in_memory);
    fetched
}

fn quoted(message: &str) -> String {
    let quote = |line: &str| if line.trim_start_matches('>').starts_with("From ") { ">" } else { "" };
    message.split_inclusive('\n').flat_map(|line| [quote(line), line]).collect()
}

fn framed(body: &str) -> String {
    format!("Subject: Framed\nContent-Length: {}\n\n{body}", body.len())
}

#[test]
fn every_programs_separator_is_known() {
    let separators = [
        SEPARATOR,
        "From - Mon Jan 06 10:00:00 2020\n",
        "From 1538564978720419823@xxx Mon Jan 06 10:00:00 +0000 2020\n",
        "From ada at example.org  Mon Jan  6 10:00:00 2020\n",
        "From ???@??? Mon Jan 06 10:00 2020 remote from host\n",
        "From \"Ada L\" Mon, 6 Jan 2020 10:00:00 +0100\n",
        "From - \n",
        "From \n",
        "From a@example.org\n",
        "From 3f786850e387550fdab836ed7e6dc881de23001b Mon Sep 17 00:00:00 2001\n",
    ];
    let messages = [message("One", "first"), message("Two", "second")];
    for separator in separators {
        let content = support::mbox(&messages).replace(SEPARATOR, separator);
        assert_eq!(Format::detect(content.as_bytes()), Format::Mbox, "{separator}");
        assert_eq!(originals(&content), messages, "{separator}");
        assert_eq!(originals(with_crlf(&content)), messages.each_ref().map(|own| own.replace('\n', "\r\n")));
    }
}

#[test]
fn an_mbox_from_the_classic_mac_os_gives_each_message() {
    let messages = [message("One", "a\n\nFrom here on"), message("Two", "heron")];
    let content = support::mbox(&messages.each_ref().map(|message| quoted(message))).replace('\n', "\r");
    assert_eq!(originals(&content), messages.map(|message| message.replace('\n', "\r")));
    let scratch = Scratch::new();
    scratch.import("box", content);
    assert_eq!((scratch.count("*"), scratch.count("subject:Two heron")), (2, 1));
}

#[test]
fn lines_in_a_body_that_start_with_from_split_nothing() {
    let bodies = [
        "\nFrom Russia with love\nYear: 1963".to_owned(),
        format!("\nFrom the list:\n{}", message("Forwarded", "text")),
        format!("\nFrom 3f78 Mon Sep 17 00:00:00 2001\n{}", message("[PATCH]", "diff")),
        format!("\n{SEPARATOR}is how such a line looks"),
    ];
    for body in bodies {
        let messages = [message("One", &body), message("Two", "second")];
        assert_eq!(originals(support::mbox(&messages)), messages);
    }
}

#[test]
fn a_blank_line_between_a_separator_and_its_headers_hides_no_message() {
    let messages = [message("One", "first"), format!("\n{}", message("Two", "second"))];
    assert_eq!(originals(support::mbox(&messages)), messages);
}

#[test]
fn a_separator_without_headers_is_reported() {
    let listed = Listed::of(support::mbox(&[message("One", "first"), "no headers\n".to_owned()]));
    assert!(matches!(&listed.found[..], [Found::Item { .. }, Found::Warning(text)] if text.contains("separator")));
}

#[test]
fn content_length_frames_a_message_only_when_it_is_right() {
    let messages = [framed(&format!(">From kept\n\n{SEPARATOR}{}", message("Inner", "text"))), framed("no line break")];
    assert_eq!(originals(support::mbox(&messages)), messages);
    let stale = [
        framed("From quoted later\n"),
        framed("short\n") + "and longer\n",
        framed(&"x".repeat(99))[..50].to_owned() + "\n",
    ];
    assert_eq!(originals(support::mbox(&stale.each_ref().map(|own| quoted(own)))), stale);
}

#[test]
fn no_byte_around_the_messages_is_dropped() {
    let one = message("One", "first");
    let listed = Listed::of(format!("\u{FEFF}\n{SEPARATOR}{one}"));
    let fetched = listed.source.fetch(0, listed.places().next().unwrap()).unwrap();
    assert_eq!(
        (fetched.envelope, &*fetched.item.bytes),
        (format!("\u{FEFF}\n{SEPARATOR}").into_bytes(), one.as_bytes())
    );
    let ragged = format!("the tail of a message\n\n{SEPARATOR}{one}{SEPARATOR}Subject: cut sho");
    assert_eq!(originals(ragged), ["the tail of a message\n\n", &one, "Subject: cut sho"]);
    assert!(originals("").is_empty());
}

#[test]
fn gmail_labels_are_folders_except_those_that_are_flags() {
    let labels = "X-Gmail-Labels: Inbox,Opened,Work/2020,\"Lee, Park\",\n =?UTF-8?Q?Gr=C3=BC=C3=9Fe?=,Inbox\n";
    let listed = Listed::of(support::mbox(&[labels.to_owned() + &message("One", "first")]));
    let [Found::Item { labels, .. }] = &listed.found[..] else { panic!("{:?}", listed.found) };
    let names: Vec<_> = labels.iter().map(|label| label.0.clone()).collect();
    assert_eq!(names, [&["Inbox"][..], &["Work", "2020"], &["Lee, Park"], &["Grüße"]]);
}

#[test]
fn a_file_that_changed_since_it_was_listed_is_not_believed() {
    let content = support::mbox(&[message("One", "first")]);
    let listed = Listed::of(&content);
    for changed in [&content.replace("first", "fir5t"), &content[..60]] {
        fs::write(listed.scratch.path("box"), changed).unwrap();
        assert_eq!(listed.source.fetch(0, listed.places().next().unwrap()).unwrap_err().cause, Cause::Changed);
    }
    let reopened = source::mbox::open(&listed.scratch.path("box"), &Options::default()).unwrap();
    assert_ne!(reopened.folders()[0].stamp, listed.source.folders()[0].stamp);
}

#[test]
fn any_messages_come_back_from_an_mbox_byte_for_byte() {
    let lines =
        ["\n", "From here\n", ">From there\n", ">>From x\n", "a >From b\n", SEPARATOR, "To: b@example.org\n", "x\r\n"];
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut one = |number| {
            // Some are longer than the buffer that a file is read through.
            let longest = if random.u8(..40) == 0 { 700_000 } else { 9000 };
            let mut body = "y".repeat(random.usize(..longest)) + "\n";
            body.extend((0..random.usize(..12)).map(|_| random.choice(lines).unwrap()));
            let message = if random.bool() { framed(&body) } else { message(&format!("No. {number}"), &body) };
            (if message.starts_with("Subject: Framed") { message.clone() } else { quoted(&message) }, message)
        };
        let (stored, messages): (Vec<_>, Vec<_>) = (0..120).map(&mut one).unzip();
        assert!(originals(support::mbox(&stored)) == messages, "seed {seed}");
    }
}
