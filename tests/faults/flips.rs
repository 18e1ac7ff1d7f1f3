//! A flipped bit or a cut in any file of the archive: `verify` finds it, or it is harmless.

use std::collections::BTreeMap;

use crate::disk::Image;
use crate::{contents, imported};

fn trials(count: u64) {
    let scratch = imported();
    scratch.ok(&["hold", "add", "case", "heron"]);
    scratch.ok(&["erase", "quokka", "--reason", "asked", "--yes"]);
    scratch.ok(&["search", "walrus"]);
    let (sound, expected) = (Image::of(&scratch), contents(&scratch.archive()));
    let mut outcomes = BTreeMap::<(&str, i32), u32>::new();
    for seed in 0..count {
        let (mut random, mut image) = (fastrand::Rng::with_seed(seed), sound.clone());
        let part = ["/catalog.sqlite", "/packs/", "/index/", "/"][seed as usize % 4];
        let files = image.0.iter_mut().filter_map(|(path, bytes)| Some((path.display().to_string(), bytes.as_mut()?)));
        let mut files: Vec<_> = files.filter(|(path, bytes)| path.contains(part) && !bytes.is_empty()).collect();
        let (path, bytes) = files.swap_remove(random.usize(..files.len()));
        let at = random.usize(..bytes.len());
        match random.u8(..10) {
            bit @ ..8 => bytes[at] ^= 1 << bit,
            _ => bytes.truncate(at),
        }
        image.restore(&scratch);
        let verified = scratch.run(&["verify"]);
        let context = format!("seed {seed}, byte {at} of {path}: {}{}", verified.text(), verified.stderr);
        assert!(verified.code == 3 || verified.code == 0 && contents(&scratch.archive()) == expected, "{context}");
        *outcomes.entry((part, verified.code)).or_default() += 1;
    }
    println!("{outcomes:?}");
    assert!([("/catalog.sqlite", 3), ("/packs/", 3), ("/index/", 0)].iter().all(|own| outcomes.contains_key(own)));
}

/// Every page of the index in turn gets a flip, which no `verify` has seen.
#[test]
fn a_search_that_meets_damage_in_the_index_gives_no_wrong_hit() {
    let scratch = imported();
    let search = |options: &[&str]| scratch.run(&[&["search", "--json", "\"a walrus\" OR her*"], options].concat());
    let (expected, sound, mut refusals) = (search(&[]).exits(0).stdout, Image::of(&scratch), 0);
    let index = sound.0.iter().filter(|(path, _)| path.parent().is_some_and(|own| own.ends_with("index")));
    for (path, length) in index.filter_map(|(path, bytes)| Some((path, bytes.as_ref()?.len()))) {
        for at in (length.min(40)..length).step_by(4096) {
            let mut image = sound.clone();
            image.0.get_mut(path).unwrap().as_mut().unwrap()[at] ^= 4;
            image.restore(&scratch);
            let read_only = search(&["--read-only"]);
            let is_refused = read_only.code == 1 && read_only.stderr.contains("index");
            assert!(is_refused || read_only.stdout == expected, "byte {at} of {path:?}: {}", read_only.stderr);
            refusals += usize::from(is_refused);
            assert!(search(&[]).exits(0).stdout == expected, "byte {at} of {path:?}");
        }
    }
    assert!(refusals > 5);
}

#[test]
fn flips_and_cuts_are_found_or_harmless() {
    trials(24);
}

#[test]
#[ignore = "the long form"]
fn a_thousand_flips_and_cuts_are_found_or_harmless() {
    trials(1000);
}
