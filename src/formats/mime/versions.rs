//! One text from the versions of a multipart/alternative: nothing twice, and no word lost.

use rustc_hash::{FxHashSetSeed, FxSeededState};

/// The first version, then every line of the others that has a word of its own. Whole lines keep their phrases.
pub fn merge(mut versions: Vec<String>) -> String {
    let Some((first, others)) = versions.split_first() else { return String::new() };
    let mut added = String::new();
    let mut known = FxHashSetSeed::with_hasher(FxSeededState::with_seed(fastrand::usize(..)));
    for other in others {
        let rest = if others.len() == 1 { after_shared_lines(first, other) } else { other };
        if rest.is_empty() {
            continue;
        }
        if known.is_empty() {
            known.reserve(first.len() / 16);
            known.insert("");
            known.extend(words(first));
        }
        let before = added.len();
        for line in rest.lines().filter(|line| words(line).any(|word| !known.contains(word))) {
            added.extend([line, "\n"]);
        }
        if others.len() > 1 && added.len() > before {
            known.extend(words(rest));
        }
    }
    let mut text = versions.swap_remove(0);
    append(&mut text, added);
    text
}

/// Adds a further block of text, after a blank line.
pub fn append(text: &mut String, more: String) {
    if text.is_empty() {
        *text = more;
    } else if !more.is_empty() {
        text.extend([if text.ends_with('\n') { "\n" } else { "\n\n" }, &more]);
    }
}

/// Cut no finer than the index cuts, so that a known word here is a known word there.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace().map(|word| word.trim_matches(|letter: char| letter.is_ascii_punctuation()))
}

/// `other` from the first line in which it differs from `first` by more than white space.
fn after_shared_lines<'a>(first: &str, other: &'a str) -> &'a str {
    let (mut left, mut right) = (first.as_bytes(), other.as_bytes());
    loop {
        (left, right) = (left.trim_ascii_start(), right.trim_ascii_start());
        let shared = shared_length(left, right);
        let is_boundary = |text: &[u8]| text.get(shared).is_none_or(u8::is_ascii_whitespace);
        let is_after_space = shared > 0 && right[shared - 1].is_ascii_whitespace();
        if shared == 0 || !(is_after_space || is_boundary(left) && is_boundary(right)) {
            break;
        }
        (left, right) = (&left[shared..], &right[shared..]);
    }
    let agreed = &other.as_bytes()[..other.len() - right.len()];
    if right.is_empty() { "" } else { &other[memchr::memrchr(b'\n', agreed).map_or(0, |at| at + 1)..] }
}

fn shared_length(left: &[u8], right: &[u8]) -> usize {
    let whole = left.as_chunks::<16>().0.iter().zip(right.as_chunks::<16>().0).take_while(|(a, b)| a == b).count() * 16;
    whole + left[whole..].iter().zip(&right[whole..]).take_while(|(a, b)| a == b).count()
}
