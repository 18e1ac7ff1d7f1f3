//! Seeded damage to our own fixtures: no panic, no hang, and no loss without an alarm.

use fastrand::Rng;
use mailkeep::engine::demo::samples;
use mailkeep::formats::outlook::mapi::{Attachment, Message};
use mailkeep::formats::outlook::{parse_msg, to_mime, write_msg};
use mailkeep::formats::{self, Context, Format};

use crate::fixture::{add_folder, attaching, contents, every_format, mail, noise, read, store};
use crate::support::Scratch;
use crate::tnef::winmail;
use crate::writer::TOP;

fn nested() -> Message<'static> {
    let inner = attaching(mail("inner", "Deep."), Attachment::file("deep.bin", noise(1, 9000)));
    attaching(mail("outer", "Forwarded."), Attachment::message(inner))
}

/// Cuts the bytes short, or changes a few. It aims at bytes that are not padding.
fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut spot = || (0..1000).map(|_| rng.usize(..bytes.len())).find(|&at| bytes[at] != 0).unwrap_or(0);
    let spots = [spot(), spot(), spot(), spot()];
    let mut copy = bytes.to_vec();
    match rng.u8(..8) {
        0 => copy.truncate(spots[0]),
        1 => copy[spots[0]..].iter_mut().take(600).for_each(|byte| *byte = 0),
        2 => copy[spots[0]..].iter_mut().take(4).for_each(|byte| *byte = 0xFF),
        _ => spots[..rng.usize(1..=4)].iter().for_each(|&at| copy[at] ^= rng.u8(1..)),
    }
    copy
}

#[test]
fn a_damaged_store_gives_every_item_unchanged_or_raises_an_alarm() {
    let scratch = Scratch::new();
    let originals = |bytes: &[u8]| {
        let contents = contents(&scratch.write("store.pst", bytes)).ok()?;
        let items: Vec<_> = contents.items.into_iter().map(|(folder, fetched)| (folder, fetched.item.bytes)).collect();
        Some((items, contents.alarms))
    };
    let (mut alarmed, mut salvaged) = (0, 0);
    for (format, seed) in every_format().zip(0..) {
        let bytes = store(format, |writer| {
            let many: Vec<_> = (0..16).map(|number| mail(&format!("mail {number}"), "Hello.")).collect();
            let inbox = add_folder(writer, TOP, "Inbox", &many);
            add_folder(writer, inbox, "Projects", &[nested()]);
        });
        let (sound, alarms) = originals(&bytes).unwrap();
        assert_eq!((sound.len(), alarms), (17, Vec::new()));
        let mut rng = Rng::with_seed(seed);
        for round in 0..60 {
            let Some((items, alarms)) = originals(&damaged(&bytes, &mut rng)) else { continue };
            assert!(items == sound || !alarms.is_empty(), "silent loss in {format:?}, round {round}");
            alarmed += usize::from(!alarms.is_empty());
            salvaged += usize::from(!alarms.is_empty() && items.len() >= 15);
        }
    }
    assert!(alarmed > 200 && salvaged * 2 > alarmed, "{alarmed} alarms, {salvaged} with nearly all items");
}

#[test]
fn damaged_message_files_are_read_without_a_panic() {
    let messages = samples().into_iter().map(|(_, bytes)| bytes).chain([write_msg(&nested())]);
    let files = messages.map(|bytes| (Format::Msg, bytes)).chain([(Format::Tnef, winmail())]);
    let (context, mut rng, mut with_problems) = (Context::default(), Rng::with_seed(7), 0);
    for (format, bytes) in files {
        for _ in 0..150 {
            let bytes = damaged(&bytes, &mut rng);
            with_problems += usize::from(!read(format, &bytes, &context).0.problems.is_empty());
            formats::body(format, &bytes, &context);
            assert!(to_mime(&bytes, &context).is_ok() || parse_msg(&bytes).is_err());
        }
    }
    assert!(with_problems > 100, "only {with_problems} were seen to be damaged");
}

#[test]
fn a_message_file_that_is_cut_short_says_so() {
    let bytes = write_msg(&attaching(mail("cut", "Attached."), Attachment::file("a.bin", noise(3, 30_000))));
    let (reading, parts) = read(Format::Msg, &bytes[..bytes.len() - 10_000], &Context::default());
    assert_eq!(reading.text, "Attached.");
    assert!(parts[0].problems[0].message.contains("cut short"), "{:?}", parts[0].problems);
}
