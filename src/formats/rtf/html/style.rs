//! Character and paragraph formatting, and its CSS.

use std::fmt;

use crate::formats::rtf::fonts::Fonts;

/// Tables deeper than this are flattened into the deepest.
const DEEPEST_TABLE: i32 = 16;
const TWIPS_PER_POINT: i32 = 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl fmt::Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{}", hex::encode(self.0))
    }
}

/// The colour table. An entry without components means "automatic".
#[derive(Default)]
pub struct Colours {
    table: Vec<Option<Colour>>,
    next: Option<Colour>,
}

impl Colours {
    pub fn word(&mut self, word: &[u8], parameter: Option<i32>) {
        if let Some(channel) = [&b"red"[..], b"green", b"blue"].iter().position(|name| *name == word) {
            self.next.get_or_insert_default().0[channel] = parameter.unwrap_or(0).clamp(0, 255) as u8;
        }
    }

    pub fn text(&mut self, text: &str) {
        text.matches(';').for_each(|_| self.table.push(self.next.take()));
    }

    pub fn get(&self, number: Option<i32>) -> Option<Colour> {
        *self.table.get(usize::try_from(number?).ok()?)?
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Characters {
    pub font: Option<i32>,
    half_points: Option<i32>,
    colour: Option<Colour>,
    background: Option<Colour>,
    is_bold: bool,
    is_italic: bool,
    is_underlined: bool,
    pub is_struck: bool,
    is_capitals: bool,
    is_small_capitals: bool,
    /// The element that raises or lowers the text.
    pub script: Option<&'static str>,
}

impl Characters {
    pub fn apply(&mut self, word: &[u8], parameter: Option<i32>, colours: &Colours) {
        let is_on = parameter != Some(0);
        match word {
            b"plain" => *self = Characters::default(),
            b"fs" => self.half_points = parameter.filter(|size| (2..=3276).contains(size)),
            b"cf" => self.colour = colours.get(parameter),
            b"highlight" | b"cb" | b"chcbpat" => self.background = colours.get(parameter).filter(|_| is_on),
            b"b" => self.is_bold = is_on,
            b"i" => self.is_italic = is_on,
            b"ulnone" => self.is_underlined = false,
            b"ulc" => {}
            [b'u', b'l', ..] => self.is_underlined = is_on,
            b"strike" | b"striked" => self.is_struck = is_on,
            b"caps" => self.is_capitals = is_on,
            b"scaps" => self.is_small_capitals = is_on,
            b"super" | b"up" => self.script = is_on.then_some("sup"),
            b"sub" | b"dn" => self.script = is_on.then_some("sub"),
            b"nosupersub" => self.script = None,
            _ => {}
        }
    }

    pub fn css(&self, fonts: &Fonts) -> String {
        let mut css = Css::default();
        if let Some(font) = fonts.get(self.font).filter(|font| !font.name.trim().is_empty()) {
            let family = format!("'{}',{}", font.name.trim(), font.generic.unwrap_or("sans-serif"));
            css.set("font-family", Some(family));
        }
        css.set("font-size", self.half_points.map(|size| format!("{}pt", size as f32 / 2.0)));
        css.set("color", self.colour);
        css.set("background-color", self.background);
        css.set("font-weight", self.is_bold.then_some("bold"));
        css.set("font-style", self.is_italic.then_some("italic"));
        css.set("text-transform", self.is_capitals.then_some("uppercase"));
        css.set("font-variant", self.is_small_capitals.then_some("small-caps"));
        let decoration = match (self.is_underlined, self.is_struck) {
            (true, true) => Some("underline line-through"),
            (true, false) => Some("underline"),
            (false, true) => Some("line-through"),
            (false, false) => None,
        };
        css.set("text-decoration", decoration);
        css.0
    }
}

/// Lengths are in twips.
#[derive(Debug, Clone, Copy, Default)]
pub struct Paragraph {
    alignment: Option<&'static str>,
    pub left: i32,
    right: i32,
    pub first_line: i32,
    before: i32,
    after: i32,
    background: Option<Colour>,
    is_right_to_left: bool,
    /// How many tables it is in.
    pub table_depth: usize,
}

impl Paragraph {
    pub fn apply(&mut self, word: &[u8], parameter: Option<i32>, colours: &Colours) {
        let number = parameter.unwrap_or(0).clamp(i16::MIN.into(), i16::MAX.into());
        match word {
            b"pard" => *self = Paragraph::default(),
            b"ql" => self.alignment = None,
            b"qc" => self.alignment = Some("center"),
            b"qr" => self.alignment = Some("right"),
            b"qj" => self.alignment = Some("justify"),
            b"li" => self.left = number.max(0),
            b"ri" => self.right = number.max(0),
            b"fi" => self.first_line = number,
            b"sb" => self.before = number.max(0),
            b"sa" => self.after = number.max(0),
            b"cbpat" => self.background = colours.get(parameter),
            b"rtlpar" | b"ltrpar" => self.is_right_to_left = word == b"rtlpar",
            b"intbl" => self.table_depth = self.table_depth.max(1),
            b"itap" => self.table_depth = number.clamp(0, DEEPEST_TABLE) as usize,
            _ => {}
        }
    }

    pub fn css(&self) -> String {
        let mut css = Css::default();
        css.set("margin", Some([self.before, self.right, self.after, self.left].map(points).join(" ")));
        css.set("text-indent", Some(self.first_line.max(-self.left)).filter(|twips| *twips != 0).map(points));
        css.set("text-align", self.alignment);
        css.set("background-color", self.background);
        css.set("direction", self.is_right_to_left.then_some("rtl"));
        css.0
    }
}

pub fn points(twips: i32) -> String {
    format!("{}pt", twips / TWIPS_PER_POINT)
}

/// The content of a `style` attribute.
#[derive(Default)]
pub struct Css(pub String);

impl Css {
    pub fn set(&mut self, property: &str, value: Option<impl fmt::Display>) {
        if let Some(value) = value {
            self.0 += &format!("{property}:{value};");
        }
    }
}
