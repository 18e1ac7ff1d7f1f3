//! A font as text extraction needs it: how strings split into codes, and each code's letters and width.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GB18030, SHIFT_JIS, UTF_8, UTF_16BE, WINDOWS_1252};
use pdf_oxide::fonts::{FontInfo, MappingProvenance};
use pdf_oxide::object::Object;
use pdf_oxide::text::bidi::looks_rtl;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::file::File;

/// A piece of a predefined CMap's name, and the encoding that its codes are in.
const NATIONAL_ENCODINGS: &[(&str, &Encoding)] = &[
    ("UCS2", UTF_16BE),
    ("UTF16", UTF_16BE),
    ("UTF8", UTF_8),
    ("RKSJ", SHIFT_JIS),
    ("GB", GB18030),
    ("B5", BIG5),
    ("KSC", EUC_KR),
    ("EUC", EUC_JP),
];

/// Radicals that share their glyph with a character, each followed by it. Fonts often name the radical.
const RADICALS: &str = "⺟母⺠民⻁虎⻄西⻅见⻆角⻉贝⻋车⻑長⻓长⻔门⻘青⻙韦⻚页⻛风⻜飞⻝食⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟";

#[derive(Clone, Copy)]
enum Codes {
    OneByte,
    TwoBytes,
    National(&'static Encoding),
    /// EUC-JP without its high bits.
    Jis,
}

#[derive(Clone)]
pub struct Glyph {
    pub text: String,
    /// In units of the font size.
    pub width: f32,
    pub is_known: bool,
    pub is_right_to_left: bool,
}

pub struct Font {
    /// `None` for a font that is missing or damaged, whose codes are then taken as Latin letters.
    info: Option<FontInfo>,
    codes: Codes,
    /// Whether the font names no letters, so that the library can only guess.
    is_guessed: bool,
    /// The size of its letters in units of the font size. Only Type 3 fonts have units of their own.
    pub em: f32,
    pub is_vertical: bool,
    low_glyphs: Vec<Option<Glyph>>,
    high_glyphs: FxHashMap<u32, Glyph>,
}

impl Font {
    pub fn missing() -> Font {
        Font {
            info: None,
            codes: Codes::OneByte,
            is_guessed: false,
            em: 1.0,
            is_vertical: false,
            low_glyphs: vec![None; 256],
            high_glyphs: FxHashMap::default(),
        }
    }

    pub fn load(file: &File, dictionary: &Object) -> Option<Font> {
        let info = FontInfo::from_dict(dictionary, &file.document).ok()?;
        let cmap = file.name(dictionary, "Encoding").unwrap_or_default();
        let codes = match NATIONAL_ENCODINGS.iter().find(|(mark, _)| cmap.contains(mark)) {
            _ if info.subtype != "Type0" || cmap.starts_with("OneByte") => Codes::OneByte,
            Some((_, encoding)) => Codes::National(encoding),
            None if cmap == "H" || cmap == "V" => Codes::Jis,
            None if cmap.is_empty() && info.to_unicode.as_ref().is_some_and(|map| map.code_width() == 1) => {
                Codes::OneByte
            }
            None => Codes::TwoBytes,
        };
        let widths = || info.widths.iter().flatten().filter(|width| **width > 0.0);
        let mean_width = widths().sum::<f32>() / widths().count() as f32 * info.font_matrix_a.abs();
        Some(Font {
            codes,
            is_guessed: matches!(codes, Codes::TwoBytes)
                && info.best_mapping_provenance() == MappingProvenance::Fallback,
            em: if info.subtype == "Type3" && mean_width.is_normal() { 2.0 * mean_width } else { 1.0 },
            is_vertical: info.wmode == 1,
            info: Some(info),
            ..Font::missing()
        })
    }

    /// Takes the first code off a string that is not empty.
    #[inline]
    pub fn next_code<'a>(&self, string: &mut &'a [u8]) -> &'a [u8] {
        let length = match (self.codes, *string) {
            (Codes::OneByte, _) => 1,
            (Codes::National(encoding), [0xD8..0xDC, ..]) if encoding == UTF_16BE => 4,
            (Codes::National(encoding), _) if encoding == UTF_16BE => 2,
            (Codes::National(_), [..0x81, ..]) => 1,
            (Codes::National(encoding), [first, ..]) if encoding == UTF_8 => first.leading_ones().min(4) as usize,
            (Codes::National(encoding), [0xA0..0xE0, ..]) if encoding == SHIFT_JIS => 1,
            (Codes::National(encoding), [_, b'0'..=b'9', ..]) if encoding == GB18030 => 4,
            _ => 2,
        };
        let code;
        (code, *string) = string.split_at(length.min(string.len()));
        code
    }

    #[inline]
    pub fn glyph(&mut self, code: &[u8]) -> &Glyph {
        let number = code.iter().fold(0, |number, byte| number << 8 | u32::from(*byte));
        let describe = || describe(self.info.as_ref(), self.codes, self.is_guessed, code, number);
        match self.low_glyphs.get_mut(number as usize) {
            Some(glyph) => glyph.get_or_insert_with(describe),
            None => self.high_glyphs.entry(number).or_insert_with(describe),
        }
    }
}

#[cold]
fn describe(info: Option<&FontInfo>, codes: Codes, is_guessed: bool, code: &[u8], number: u32) -> Glyph {
    let decoded =
        |encoding: &'static Encoding, bytes: &[u8]| encoding.decode_without_bom_handling(bytes).0.into_owned();
    // The widths of a national font go by numbers that only its CMap knows, but they are nearly always these.
    let national = |text: String| (if text.is_ascii() { 0.5 } else { 1.0 }, text);
    let (width, text) = match (info, codes) {
        (None, _) => (0.5, decoded(WINDOWS_1252, code)),
        (_, Codes::National(encoding)) => national(decoded(encoding, code)),
        (_, Codes::Jis) => national(decoded(EUC_JP, &code.iter().map(|byte| byte | 0x80).collect::<Vec<_>>())),
        (Some(info), _) => {
            // The glyphs of a Type 3 font often have made-up names, while their codes are those of ASCII.
            let ascii =
                || char::from_u32(number).filter(|letter| info.subtype != "Type0" && matches!(letter, ' '..='~'));
            let text = info.char_to_unicode(number).or_else(|| ascii().map(String::from));
            (info.get_glyph_width(number as u16) * info.font_matrix_a, text.unwrap_or('\u{FFFD}'.into()))
        }
    };
    let is_known = !is_guessed && !text.contains('\u{FFFD}');
    Glyph { is_known, ..Glyph::showing(&text, width) }
}

impl Glyph {
    pub fn showing(letters: &str, width: f32) -> Glyph {
        let mut text = String::new();
        for letter in letters.chars() {
            match letter {
                '\u{2E80}'..='\u{2EFF}' => {
                    text.push(RADICALS.chars().skip_while(|radical| *radical != letter).nth(1).unwrap_or(letter));
                }
                // Ligatures, and the shapes that letters take in Arabic or in vertical writing, stand for plain letters.
                '\u{F900}'..='\u{FEFC}' => text.extend(std::iter::once(letter).nfkc()),
                '\u{AD}' => text.push('-'),
                _ if letter.is_whitespace() => text.push(' '),
                '\u{FFFD}' | '\u{FEFF}' => {}
                _ if letter.is_control() => {}
                _ => text.push(letter),
            }
        }
        let is_right_to_left = !text.is_ascii() && looks_rtl(&text);
        // Lines are collected as they look, and turned round as a whole.
        let text = if is_right_to_left { text.chars().rev().collect() } else { text };
        Glyph { text, width, is_known: true, is_right_to_left }
    }
}
