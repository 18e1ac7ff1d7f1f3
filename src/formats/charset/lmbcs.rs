//! LMBCS, the charset of Lotus Notes: code page 850, with a group byte before each character of any other.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use encoding_rs::{
    BIG5, EUC_KR, Encoding, GBK, SHIFT_JIS, WINDOWS_874, WINDOWS_1251, WINDOWS_1254, WINDOWS_1255, WINDOWS_1256,
};

use super::legacy::{CP850, CP852};

const UNASSIGNED: char = char::REPLACEMENT_CHARACTER;
const LATIN: u8 = 0x01;
const THAI: u8 = 0x0B;
const CONTROL: u8 = 0x0F;
const JAPANESE: u8 = 0x10;
const KOREAN: u8 = 0x11;
const TRADITIONAL_CHINESE: u8 = 0x12;
const SIMPLIFIED_CHINESE: u8 = 0x13;
const UNICODE: u8 = 0x14;
/// Stands first in a UTF-16 unit whose low byte is zero, and is followed by the high byte.
const ZERO_LOW_BYTE: u8 = 0xF6;

/// Group 1 below 0x80. In these tables U+FFFD, like anything past the end, is unassigned.
const LATIN_LOWER: &str = "�☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼¨~˚^`´“'…–—‘’�‹›¨~˚^`´„‚”‗�\u{A0}����ŒœŸ˙˚�╞╟▌▐◊⌘\
    \u{F8FF}\u{F8FE}\u{2126}�╨╤╥╙╘╒╓╫╪╡╢╖╕╜╛╧ĳĲﬁﬂŉŀĿ¯˘˝˛ˇ~^��†‡ĦħŦŧ™ℓŊŋĸ�\u{F8FB}⌐₤₧";
/// All of group 2.
const GREEK: &str = "�\u{37A}΅ΪΫ―΄ʼʽ‾����\u{F862}\u{F863}\u{F864}\u{F865}⇕⅞⅝⅜⅛\u{F867}⇑⇓⇒⇐\u{F868}⇔\u{F869}\
    \u{F89F}\u{F89E}\u{F89D}\u{F89C}\u{F89B}\u{F89A}\u{F899}\u{F898}\u{F897}\u{F896}\u{F895}\
    \u{F894}\u{F893}\u{F892}\u{F891}\u{F890}\u{F88F}\u{F88E}\u{F88D}\u{F88C}\u{F88B}\u{F88A}\
    \u{F889}\u{F888}\u{F887}\u{F886}\u{F885}\u{F884}\u{F883}\u{F882}\u{F881}\u{F880}\u{F866}\
    ∠∇\u{F87F}\u{F87E}\u{F87D}\u{F87C}\u{F87B}\u{F87A}\u{F879}\u{F878}\u{F877}\u{F876}\
    \u{F875}\u{F874}\u{F873}\u{F872}∂ℵℑℜ\u{F871}\u{F870}\u{F86F}\u{F86E}\u{F86D}\u{F86C}\
    \u{F86B}∋∈∉⊆⊇⊗⊕✓⋀∁∫∀∃\u{F86A}′″∞∝φ∪∩≡≅≥≤⌠⌡≠≈⁄∙‰√ⁿ∅⊂⊃ÇüéâäàΆçêëèïîΈÄΉΊ�ΌôöΎûùΏÖÜά£έήίϊΐόύ\
    ΑΒΓΔΕΖΗ½ΘΙ«»░▒▓│┤ΚΛΜΝ╣║╗╝ΞΟ┐└┴┬├─┼ΠΡ╚╔╩╦╠═╬ΣΤΥΦΧΨΩαβγ┘┌█▄δε▀ζηθικλμνξοπρσςτ´\u{AD}±υφχ§ψ\
    ¸°¨ωϋΰώ■\u{A0}";
/// Group 6 below 0x80.
const LATIN_2_LOWER: &str = "�āĈĉĊċĒēĖėĜĝĠġĢģĤĥĨĩĪīĮįĴĵĶķĻļŅņŌōŖŗŜŝŨũŪūŬŭŲųĀ";

/// Where the code pages depart from the web's encodings, mostly into private use: a group, a run of codes,
/// and the first one's character.
const DEPARTURES: [(u8, RangeInclusive<u16>, u32); 24] = [
    (THAI, 0xDB..=0xDE, 0xF8C1),
    (THAI, 0xFC..=0xFF, 0xF8C5),
    (JAPANESE, 0x7F..=0x7F, 0x1A),
    (KOREAN, 0x80..=0x80, 0x80),
    (KOREAN, 0xFF..=0xFF, 0xF8F7),
    (KOREAN, 0xC9A1..=0xC9FE, 0xE000),
    (KOREAN, 0xFEA1..=0xFEFE, 0xE05E),
    (TRADITIONAL_CHINESE, 0x80..=0x80, 0x80),
    (TRADITIONAL_CHINESE, 0xFF..=0xFF, 0xF8F8),
    (TRADITIONAL_CHINESE, 0x8140..=0x8DFE, 0xEEB8),
    (TRADITIONAL_CHINESE, 0x8E40..=0xA0FE, 0xE311),
    (TRADITIONAL_CHINESE, 0xC6A1..=0xC8FE, 0xF6B1),
    (TRADITIONAL_CHINESE, 0xF9FE..=0xF9FE, 0x2593),
    (TRADITIONAL_CHINESE, 0xFA40..=0xFEFE, 0xE000),
    (SIMPLIFIED_CHINESE, 0xFF..=0xFF, 0xF8F5),
    (SIMPLIFIED_CHINESE, 0xA2E3..=0xA2E3, 0xE76C),
    (SIMPLIFIED_CHINESE, 0xA3A0..=0xA3A0, 0xE5E5),
    (SIMPLIFIED_CHINESE, 0xA6D9..=0xA6DF, 0xE78D),
    (SIMPLIFIED_CHINESE, 0xA6EC..=0xA6ED, 0xE794),
    (SIMPLIFIED_CHINESE, 0xA6F3..=0xA6F3, 0xE796),
    (SIMPLIFIED_CHINESE, 0xA8BC..=0xA8BC, 0xE7C7),
    (SIMPLIFIED_CHINESE, 0xA8BF..=0xA8BF, 0xE7C8),
    (SIMPLIFIED_CHINESE, 0xA989..=0xA995, 0xE7E7),
    (SIMPLIFIED_CHINESE, 0xFE50..=0xFEA0, 0xE815),
];

/// The characters of each group that takes one byte.
static GROUPS: LazyLock<[Vec<char>; CONTROL as usize]> = LazyLock::new(|| {
    let halves = |lower: &str, upper: &str| {
        lower.chars().chain(std::iter::repeat(UNASSIGNED)).take(128).chain(upper.chars()).collect()
    };
    let upper_half: Vec<u8> = (0x80..=0xFF).collect();
    let windows = |encoding: &'static Encoding| halves("", &encoding.decode_without_bom_handling(&upper_half).0);
    std::array::from_fn(|group| match group {
        0x01 => halves(LATIN_LOWER, CP850),
        0x02 => GREEK.chars().collect(),
        0x03 => windows(WINDOWS_1255),
        0x04 => windows(WINDOWS_1256),
        0x05 => windows(WINDOWS_1251),
        0x06 => halves(LATIN_2_LOWER, CP852),
        0x08 => windows(WINDOWS_1254),
        0x0B => windows(WINDOWS_874),
        _ => Vec::new(),
    })
});

/// What is not LMBCS becomes U+FFFD.
pub fn decode(mut rest: &[u8]) -> String {
    let mut text = String::with_capacity(rest.len());
    loop {
        let plain = rest.iter().position(|byte| !matches!(byte, 0x20..=0x7F | 0 | b'\t' | b'\n' | b'\r' | 0x19));
        let (plain, marked) = rest.split_at(plain.unwrap_or(rest.len()));
        text.push_str(str::from_utf8(plain).unwrap_or_default());
        if marked.is_empty() {
            return text;
        }
        let (letter, length) = first_letter(marked);
        text.push(letter.unwrap_or(UNASSIGNED));
        rest = &marked[length..];
    }
}

/// The character, and how many bytes it takes.
fn first_letter(bytes: &[u8]) -> (Option<char>, usize) {
    let in_group = |group: u8, byte: u8| GROUPS[usize::from(group)].get(usize::from(byte)).copied();
    match *bytes {
        [byte @ 0x80..=0xFF, ..] => (in_group(LATIN, byte), 1),
        [THAI, byte, ..] => (departure(THAI, byte.into()).or_else(|| in_group(THAI, byte)), 2),
        [group @ (0x01..=0x06 | 0x08), byte, ..] => (in_group(group, byte), 2),
        [CONTROL, byte @ 0x80..=0xFF, ..] => (Some(byte.into()), 2),
        [CONTROL, byte, ..] => (byte.checked_sub(0x20).map(char::from), 2),
        [group @ JAPANESE..=SIMPLIFIED_CHINESE, again, byte, ..] if again == group => (wide(group, &[byte]), 3),
        [group @ JAPANESE..=SIMPLIFIED_CHINESE, lead, trail, ..] => (wide(group, &[lead, trail]), 3),
        [UNICODE, first, second, ..] => {
            let next = if let [UNICODE, first, second, ..] = bytes[3..] { unit(first, second) } else { 0 };
            let letter = char::decode_utf16([unit(first, second), next]).next().and_then(Result::ok);
            (letter, 3 * letter.map_or(1, char::len_utf16))
        }
        _ => (None, 1),
    }
}

fn unit(first: u8, second: u8) -> u16 {
    u16::from_be_bytes(if first == ZERO_LOW_BYTE { [second, 0] } else { [first, second] })
}

/// One character of an East Asian code page.
fn wide(group: u8, bytes: &[u8]) -> Option<char> {
    let encoding = [SHIFT_JIS, EUC_KR, BIG5, GBK][usize::from(group - JAPANESE)];
    departure(group, bytes.iter().fold(0, |code, &byte| code << 8 | u16::from(byte))).or_else(|| {
        let text = encoding.decode_without_bom_handling_and_without_replacement(bytes)?;
        text.chars().next().filter(|letter| letter.len_utf8() == text.len())
    })
}

fn departure(group: u8, code: u16) -> Option<char> {
    let (_, codes, first_letter) = DEPARTURES.iter().find(|(own, codes, _)| *own == group && codes.contains(&code))?;
    // A pair never ends in 0x7F, and in Big5 in nothing from there to 0xA0.
    let rank = |code: u16| match (group, code.to_be_bytes().map(u32::from)) {
        (_, [0, byte]) => Some(byte),
        (_, [lead, trail @ 0x40..=0x7E]) => Some(lead * 157 + trail),
        (TRADITIONAL_CHINESE, [lead, trail]) => (0xA1..=0xFE).contains(&trail).then(|| lead * 157 + trail - 0x22),
        (_, [lead, trail]) => (trail > 0x7F).then(|| lead * 157 + trail - 1),
    };
    char::from_u32(first_letter + rank(code)? - rank(*codes.start())?)
}
