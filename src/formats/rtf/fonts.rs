//! The font table, and the code page that each font implies.

use std::borrow::Cow;

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use crate::formats::{Context, charset};

/// Windows allows 31 characters.
const LONGEST_NAME: usize = 96;

#[derive(Default)]
pub struct Font {
    pub name: String,
    /// The CSS family to use where the font is not installed.
    pub generic: Option<&'static str>,
    charset: Option<Cow<'static, str>>,
}

pub struct Fonts {
    table: FxHashMap<i32, Font>,
    /// The font that the table is describing.
    defining: i32,
    default_font: i32,
    default_charset: Cow<'static, str>,
    forced: Option<&'static Encoding>,
}

impl Fonts {
    pub fn new(context: &Context) -> Fonts {
        Fonts {
            table: FxHashMap::default(),
            defining: 0,
            default_font: 0,
            default_charset: context.codepage.map_or(WESTERN, Encoding::name).into(),
            forced: context.forced_codepage,
        }
    }

    /// The font of that number, or else the document's default.
    pub fn get(&self, number: Option<i32>) -> Option<&Font> {
        self.table.get(&number.unwrap_or(self.default_font))
    }

    /// Takes note of the words that set the document's defaults.
    pub fn set_default(&mut self, word: &[u8], parameter: Option<i32>) {
        match (word, parameter) {
            (b"deff", Some(number)) => self.default_font = number,
            (b"ansicpg", Some(number @ 1..)) if !is_utf16(number) => self.default_charset = number.to_string().into(),
            (b"mac", _) => self.default_charset = "macintosh".into(),
            (b"pc", _) => self.default_charset = "437".into(),
            (b"pca", _) => self.default_charset = "850".into(),
            _ => {}
        }
    }

    /// Takes a word of the font table.
    pub fn define(&mut self, word: &[u8], parameter: Option<i32>) {
        if let (b"f", Some(number)) = (word, parameter) {
            self.defining = number;
            self.table.insert(number, Font::default());
        }
        let Some(font) = self.table.get_mut(&self.defining) else { return };
        match (word, parameter) {
            (b"fcharset", Some(number)) => font.charset = charset_name(number).map(Cow::Borrowed),
            (b"cpg", Some(number @ 1..)) if !is_utf16(number) => font.charset = Some(number.to_string().into()),
            (b"froman", _) => font.generic = Some("serif"),
            (b"fswiss", _) => font.generic = Some("sans-serif"),
            (b"fmodern", _) => font.generic = Some("monospace"),
            _ => {}
        }
    }

    /// Takes text of the font table. What is kept of it is safe inside a CSS string.
    pub fn name(&mut self, text: &str) {
        if let Some(font) = self.table.get_mut(&self.defining) {
            let letters = text.chars().filter(|&letter| letter.is_alphanumeric() || matches!(letter, ' ' | '-'));
            font.name.extend(letters.take(LONGEST_NAME.saturating_sub(font.name.len())));
        }
    }

    pub fn defining(&self) -> Option<&Font> {
        self.table.get(&self.defining)
    }

    /// Decodes text in a font, or without one in the document's code page.
    pub fn decode<'a>(&self, bytes: &'a [u8], font: Option<&Font>) -> Cow<'a, str> {
        let own = font.and_then(|font| font.charset.as_deref());
        // Writers mark fonts as western without a thought, so UTF-8 and the user's choice both outrank that.
        let is_outranked = own == Some(WESTERN) && (self.forced.is_some() || self.default_charset == "65001");
        let default = self.forced.map_or(&*self.default_charset, |forced| forced.name());
        charset::decode(bytes, Some(own.filter(|_| !is_outranked).unwrap_or(default)), None).text
    }
}

const WESTERN: &str = "windows-1252";

/// Outlook declares it for Unicode messages, whose RTF is 8-bit all the same.
fn is_utf16(code_page: i32) -> bool {
    matches!(code_page, 1200 | 1201)
}

fn charset_name(fcharset: i32) -> Option<&'static str> {
    Some(match fcharset {
        0 | 2 => WESTERN,
        77 => "macintosh",
        78 | 128 => "shift_jis",
        79 | 129 => "euc-kr",
        80 | 134 => "gbk",
        81 | 136 => "big5",
        89 => "x-mac-cyrillic",
        161 => "windows-1253",
        162 => "windows-1254",
        163 => "windows-1258",
        177 | 181 => "windows-1255",
        178..=180 => "windows-1256",
        186 => "windows-1257",
        204 => "windows-1251",
        222 => "windows-874",
        238 => "windows-1250",
        254 => "437",
        255 => "850",
        _ => return None,
    })
}
