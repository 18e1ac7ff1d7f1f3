//! Damaged input never makes a reader panic, or give much more than it was given.

use std::ops::ControlFlow;

use fastrand::Rng;
use mailkeep::formats::{self, Context, Format};
use zip::CompressionMethod;

use crate::build::cipher::{Rc4, agile};
use crate::build::legacy::{self, compound, counted, packaged, property_set};
use crate::build::package::{self, Member, member};
use crate::build::pdf;
use crate::cards;

const ROUNDS: u64 = 300;

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..=bytes.len());
        let range = at..bytes.len().min(at + random.usize(1..8));
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => drop(bytes.drain(range)),
            2 => drop(bytes.splice(at..at, bytes[range].repeat(random.usize(1..4)))),
            3 => bytes[range].fill(0xFF),
            4 => bytes[range].fill(0),
            _ => bytes[range].iter_mut().take(1).for_each(|byte| *byte = random.u8(..)),
        }
    }
}

fn read(bytes: &[u8], seed: u64) {
    let passwords = ["sesame".to_owned()];
    let context = Context { passwords: &passwords, ..Context::default() };
    let format = Format::detect(bytes);
    let reading = formats::read(format, bytes, &context, &mut |_| ControlFlow::Continue(()));
    assert!(reading.text.len() <= 8 * bytes.len(), "seed {seed}");
    formats::body(format, bytes, &context);
}

/// Damages one member at a time, so that the damage gets past the container's own checks; and now and then the container.
fn survives(members: &[Member], assemble: fn(&[Member]) -> Vec<u8>) {
    for seed in 0..ROUNDS {
        let (mut random, mut members) = (Rng::with_seed(seed), members.to_vec());
        let victim = random.usize(..members.len());
        mutate(&mut members[victim].1, &mut random);
        let mut bytes = assemble(&members);
        if seed % 4 == 0 {
            mutate(&mut bytes, &mut random);
        }
        read(&bytes, seed);
    }
}

#[test]
fn damaged_packages_are_survived() {
    for members in [package::reviewed_document(), package::workbook(), package::slide_show(), package::open_document()]
    {
        survives(&members, |members| package::zip(members, CompressionMethod::Stored));
    }
}

#[test]
fn damaged_compound_files_are_survived() {
    let cipher = Rc4::CryptoApi("sesame");
    let summary = property_set("\x05SummaryInformation", &[(1, 2, vec![0xE4, 4, 0, 0]), (2, 30, counted(b"Title\0"))]);
    let files = [
        legacy::reviewed_word(None),
        legacy::excel(None),
        legacy::excel(Some(&cipher)),
        legacy::powerpoint(b"object", None),
        legacy::powerpoint(b"object", Some(&cipher)),
        legacy::visio("tom"),
        legacy::project(),
        agile(&package::docx("text"), "sesame"),
        vec![summary, member("\x01Ole10Native", packaged("a.txt", b"text"))],
    ];
    files.iter().for_each(|streams| survives(streams, compound));
}

#[test]
fn damaged_pdfs_are_survived() {
    let content = "q 2 0 0 2 0 0 cm BT /F 10 Tf 12 TL 2 Tc [(r\\264) 600 (e-)] TJ <6162> ' 1 2 (x) \" /S<</ActualText<FEFF05D0>>> BDC (y) Tj EMC ET Q";
    survives(&[member("", content)], |content| {
        pdf::Page { content: pdf::stream("", &content[0].1), ..pdf::annotated() }.build()
    });
    let page = pdf::annotated();
    let objects: Vec<_> = page.objects.iter().map(|object| member("", object)).collect();
    survives(&objects, |objects| {
        pdf::Page { objects: objects.iter().map(|(_, object)| object.clone()).collect(), ..pdf::annotated() }.build()
    });
}

#[test]
fn damaged_cards_and_pages_are_survived() {
    let page = "<html><meta charset=utf-8><title>é</title><meta name=author content='Ada'>";
    let files = [member("", cards::several_entries()), member("", cards::CONTACT), member("", page)];
    for file in files {
        survives(&[file], |file| file[0].1.clone());
    }
}
