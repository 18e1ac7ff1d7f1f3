//! Seeded damage, in memory: no panic, no hang, and no document lost without an ERROR.

use std::ops::ControlFlow;

use mailkeep::formats::notes::{self, Database, Filing, Input, Store};
use mailkeep::formats::{Context, Part};
use mailkeep::model::Limits;

use crate::fixture::{build, memo};
use crate::writer::{COMPRESSED, Note, Packing, record};
use crate::{dxl, mutation, samples};

fn read_every_way(dxl: &[u8]) {
    crate::support::keep_as_seed("dxl", dxl);
    let context = Context::default();
    notes::read_dxl(dxl, &context, &mut |_: Part| ControlFlow::Continue(()));
    notes::body(dxl, &context);
    let _ = notes::to_mime(dxl, &context);
}

/// Changes the file where it has content, and in place, because everything in it is found by position.
fn damaged(original: &[u8], used: &[usize], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..6) {
        let at = if random.u8(..8) == 0 { random.usize(..1200) } else { used[random.usize(..used.len())] };
        let end = (at + (1 << random.u8(..14))).min(bytes.len());
        match random.u8(..6) {
            0 | 1 => bytes[at] ^= 1 << random.u8(..8),
            2 => bytes[at..end].fill(0),
            3 => bytes[at..end.min(at + 4)].fill(0xFF),
            4 => random.fill(&mut bytes[at..end]),
            _ => bytes.copy_within(at..end, random.usize(..=original.len() - (end - at))),
        }
    }
    bytes.truncate(if random.u8(..10) == 0 { random.usize(..bytes.len()) } else { bytes.len() });
    bytes
}

/// Returns how many rounds ended in an ERROR, and how many without one.
fn survives_damage(original: &[u8], rounds: u64) -> [u64; 2] {
    let Ok(sound) = Database::open(Input::Memory(original)) else { return [0; 2] };
    let document = |store: &Database, address| store.document(address, &Limits::default());
    let expected: Vec<_> =
        sound.census().entries.iter().map(|entry| (entry.address, document(&sound, entry.address).unwrap())).collect();
    let used: Vec<_> = (0..original.len()).filter(|&at| ![0, 0xAA, 0xFF].contains(&original[at])).collect();
    let mut outcomes = [0; 2];
    for seed in 0..rounds {
        let bytes = damaged(original, &used, &mut fastrand::Rng::with_seed(seed));
        let Ok(store) = Database::open(Input::Memory(&bytes)) else {
            outcomes[0] += 1;
            continue;
        };
        let (census, mut has_error) = (store.census(), !store.census().faults.is_empty());
        let filing = Filing::of(census, &[]);
        let filed: std::collections::BTreeSet<_> = filing
            .folders
            .iter()
            .flat_map(|folder| &folder.documents)
            .map(|(index, _)| census.entries[*index].address)
            .collect();
        for (address, before) in &expected {
            // A listed document ends as an item or as an ERROR of its own. Only a gap may stand for any other.
            assert!(filed.contains(address) || !census.faults.is_empty(), "seed {seed} loses {address} in silence");
            match document(&store, *address) {
                Ok(after) if after.bytes == before.bytes => {}
                Ok(after) => {
                    has_error |= !after.problems.is_empty();
                    read_every_way(&after.bytes);
                }
                Err(_) => has_error = true,
            }
        }
        outcomes[usize::from(!has_error)] += 1;
    }
    outcomes
}

#[test]
fn a_damaged_database_loses_no_document_in_silence() {
    let bitmap =
        [record(0x0095, &[1; 32]), record(0x0096, &[1; 40]), record(0x01A3, &[]), record(0x01A4, &[1; 16])].concat();
    let original = build(|writer| {
        let notes = (1..=12).map(|unid| match unid % 4 {
            0 => memo(unid, "rich").rich_text(&"Grüße\n".repeat(200)).item("Body", 1, COMPRESSED, bitmap.clone()),
            1 => memo(unid, "coded").file("a.txt", &b"some text".repeat(20), Packing::Huffman),
            2 => memo(unid, "mime").mime_part("--a\r\n", "Content-Type: text/html\r\n\r\n", b"b", true).file(
                "b",
                b"<p>",
                Packing::Lz1,
            ),
            _ => memo(unid, "header").header("SendTo", "To", " bruno@example.org").texts("CopyTo", &["CN=A/O=B", "c"]),
        });
        let ids: Vec<_> = notes.map(|note| writer.add(&note).unwrap()).collect();
        writer.add(&Note::folder(99, "($Inbox)", &ids)).unwrap();
    });
    let outcomes = survives_damage(&original, 400);
    assert!(outcomes.iter().all(|&count| count >= 40), "{outcomes:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_damaged_samples_lose_no_document_in_silence() {
    let mut total = [0; 2];
    for (name, bytes) in samples::files("nsf") {
        eprintln!("{name}");
        let outcomes = survives_damage(&bytes, if bytes.len() > 2_000_000 { 8 } else { 60 });
        total = [total[0] + outcomes[0], total[1] + outcomes[1]];
    }
    assert!(total.iter().all(|&count| count >= 100), "{total:?}");
    for (_, bytes) in samples::files("dxl") {
        (0..60).for_each(|seed| read_every_way(&mutation::damaged(&bytes, &mut fastrand::Rng::with_seed(seed))));
    }
}

#[test]
fn a_damaged_export_loses_no_document_in_silence() {
    let original = dxl::export(3, &(1..=3).map(|unid| dxl::document(unid, dxl::RICH)).collect::<String>());
    for seed in 0..500 {
        let bytes = mutation::damaged(original.as_bytes(), &mut fastrand::Rng::with_seed(seed));
        let export = notes::dxl::Export::open(Input::Memory(&bytes), &Limits::default()).unwrap();
        let census = export.census();
        assert!(census.entries.len() >= 3 || !census.faults.is_empty(), "seed {seed}");
        census
            .entries
            .iter()
            .for_each(|entry| read_every_way(&export.document(entry.address, &Limits::default()).unwrap().bytes));
    }
}
