//! What a word is, for the index, for queries and for highlighting alike.
//!
//! Case and accents are dropped. In scripts written without spaces each character is a word,
//! so that a phrase finds any run of them.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer words are cut to this many bytes, in queries too, so they are still found.
const LONGEST_WORD: usize = 64;
/// It lets any word be read as sixteen bytes.
const PADDING: &str = "                ";

/// A folded word.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    /// The word and whatever follows it, so that it can be read in one step.
    onward: &'a [u8],
    length: usize,
}

impl<'a> Word<'a> {
    pub fn as_str(self) -> &'a str {
        str::from_utf8(&self.onward[..self.length]).unwrap_or_default()
    }

    /// Its bytes as one little-endian number, if it has at most `MOST`, which is below 16. No word holds a zero byte.
    #[inline(always)]
    pub fn packed<const MOST: usize>(self) -> Option<u128> {
        let onward = u128::from_le_bytes(*self.onward.first_chunk()?);
        (self.length <= MOST).then(|| onward & ((1 << (8 * self.length)) - 1))
    }
}

pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    each_word(text, |word, _| words.push(word.as_str().to_owned()));
    words
}

/// Calls `found` with each folded word and its byte range in `text`. This is the hottest loop of an import.
pub fn each_word(text: &str, mut found: impl FnMut(Word, Range<usize>)) {
    // The blanks also end the last word.
    let mut lower = [text, PADDING].concat();
    lower.make_ascii_lowercase();
    let bytes = lower.as_bytes();
    let mut word = String::new();
    // One bit for each byte that may belong to a word, so that the branches are per word and not per byte.
    let is_ascii = bytes.is_ascii();
    let mut start = None;
    for (block, base) in bytes.chunks(64).zip((0..).step_by(64)) {
        let mask = word_mask(block);
        let mut edges = mask ^ (mask << 1 | u64::from(start.is_some()));
        while edges != 0 {
            let at = base + edges.trailing_zeros() as usize;
            edges &= edges - 1;
            match start.take() {
                Some(start) if is_ascii || bytes[start..at].is_ascii() => {
                    found(Word { onward: &bytes[start..], length: LONGEST_WORD.min(at - start) }, start..at);
                }
                Some(start) => fold_run(&lower[start..at], start, &mut word, &mut |word, range| found(word, range)),
                None => start = Some(at),
            }
        }
    }
}

fn word_mask(block: &[u8]) -> u64 {
    let mut flags = [0u8; 64];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte.wrapping_sub(b'a') < 26) | u8::from(byte.wrapping_sub(b'0') < 10) | byte >> 7;
    }
    // The multiplication gathers the low bit of each of eight bytes into the top byte.
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, eight| mask << 8 | gather(eight))
}

/// The words in a run that holds more than ASCII, and so may hold punctuation too.
fn fold_run(run: &str, offset: usize, word: &mut String, found: &mut dyn FnMut(Word, Range<usize>)) {
    let mut span = 0..0;
    let mut flush = |word: &mut String, span: &Range<usize>| {
        if !word.is_empty() {
            word.truncate(word.floor_char_boundary(LONGEST_WORD));
            let length = word.len();
            word.push_str(PADDING);
            found(Word { onward: word.as_bytes(), length }, offset + span.start..offset + span.end);
            word.clear();
        }
    };
    word.clear();
    let mut letters = run.char_indices().peekable();
    while let Some((start, first)) = letters.next() {
        // A character is normalised with its marks, so that both spellings of が agree.
        while letters.next_if(|(_, next)| is_combining_mark(*next) || matches!(next, 'ﾞ' | 'ﾟ')).is_some() {}
        let end = letters.peek().map_or(run.len(), |(at, _)| *at);
        if is_invisible(first) {
            continue;
        }
        // `™` would decompose into letters and spoil the word before it.
        if !first.is_alphanumeric() && !is_combining_mark(first) {
            flush(word, &span);
            continue;
        }
        let plain = run[start..end].nfkd().filter(|letter| !is_accent(*letter));
        for letter in plain.flat_map(char::to_lowercase).nfc().filter(|letter| !is_accent(*letter)) {
            let is_letter = letter.is_alphanumeric() || is_combining_mark(letter);
            if !is_letter || is_unspaced(letter) {
                flush(word, &span);
            }
            if is_letter {
                span = if word.is_empty() { start..end } else { span.start..end };
                push_plain(word, letter);
            }
            if is_unspaced(letter) {
                flush(word, &span);
            }
        }
    }
    flush(word, &span);
}

/// Letters whose stroke or ligature Unicode does not decompose.
fn push_plain(word: &mut String, letter: char) {
    match letter {
        'ß' => word.push_str("ss"),
        'æ' => word.push_str("ae"),
        'œ' => word.push_str("oe"),
        'ø' => word.push('o'),
        'ł' => word.push('l'),
        'đ' | 'ð' => word.push('d'),
        'ħ' => word.push('h'),
        'ı' => word.push('i'),
        'ς' => word.push('σ'),
        _ => word.push(letter),
    }
}

/// Marks that writers may leave out. The vowel signs of Indic scripts and Thai are not among them.
fn is_accent(letter: char) -> bool {
    matches!(letter,
        '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}' | '\u{5BF}' | '\u{5C1}' | '\u{5C2}' | '\u{5C7}'
        | '\u{64B}'..='\u{65F}' | '\u{670}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}'
        | '\u{20D0}'..='\u{20FF}' | '\u{FE00}'..='\u{FE0F}' | '\u{FE20}'..='\u{FE2F}' | '\u{E0100}'..='\u{E01EF}')
}

/// Characters that stand inside a word without being seen.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{AD}' | '\u{640}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// Thai, Lao, Burmese, Khmer, kana, Han and Hangul, whose particles join the word before them.
fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_are_folded() {
        assert_eq!(words("Renée RENE\u{301}E Straße İzmir ＡＢＣ１"), ["renee", "renee", "strasse", "izmir", "abc1"]);
        assert_eq!(words("Acme™ co\u{AD}op—“ΟΔΌΣ”"), ["acme", "coop", "οδοσ"]);
        assert_eq!(words("が か\u{3099} ｶﾞ"), ["が", "が", "ガ"]);
    }

    #[test]
    fn unspaced_scripts_give_a_word_for_each_character() {
        assert_eq!(words("合同ref778谢."), ["合", "同", "ref778", "谢"]);
    }

    #[test]
    fn ascii_words_agree_with_a_plain_split_at_every_alignment() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..random.usize(..200)).map(|_| random.u8(..128) as char).collect();
            let plain = text.split(|end: char| !end.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            assert_eq!(words(&text), plain.map(str::to_lowercase).collect::<Vec<_>>());
        }
    }
}
