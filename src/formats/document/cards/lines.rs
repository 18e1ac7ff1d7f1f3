//! The syntax that iCalendar and vCard share: folded lines of `NAME;PARAMETER=x:value`, in nested components.

use std::ops::Range;

use encoding_rs::Encoding;

use super::zones::Zones;
use crate::formats::mime::bytes::{is_like, lines, strip_line_break, with_line_feeds};
use crate::formats::mime::transfer::{append_loose_base64, append_unescaped};
use crate::formats::{Context, charset};

const DEEPEST: usize = 8;
const ENTRIES: [&str; 4] = ["VEVENT", "VTODO", "VJOURNAL", "VCARD"];

/// A file with its lines unfolded. That comes before decoding, since a fold may split a character.
pub struct Source<'a> {
    bytes: &'a [u8],
    unfolded: Vec<u8>,
    /// Each line's place in `unfolded`, and where it starts in `bytes`.
    lines: Vec<(Range<usize>, usize)>,
    encoding: &'static Encoding,
}

#[derive(Default)]
pub struct File<'a> {
    pub entries: Vec<Component<'a>>,
    pub zones: Zones<'a>,
    pub title: Option<String>,
    pub is_cut_short: bool,
}

pub struct Component<'a> {
    pub name: String,
    /// Its lines as the file has them.
    pub raw: &'a [u8],
    pub properties: Vec<Property<'a>>,
    pub children: Vec<Component<'a>>,
}

pub struct Property<'a> {
    /// In capitals, and without its group.
    pub name: String,
    parameters: &'a [u8],
    value: &'a [u8],
    encoding: &'static Encoding,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a [u8], context: &Context) -> Source<'a> {
        let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
        let (mut unfolded, mut found, mut at) =
            (Vec::with_capacity(bytes.len()), Vec::<(Range<usize>, usize)>::new(), 0);
        let mut is_quoted_printable = false;
        for physical in lines(&with_line_feeds(bytes)) {
            let line = strip_line_break(physical);
            match (found.last_mut(), line) {
                (Some(_), _) if is_quoted_printable && unfolded.pop_if(|last| *last == b'=').is_some() => {
                    unfolded.extend(line)
                }
                (Some(_), [b' ' | b'\t', rest @ ..]) => unfolded.extend(rest),
                _ => {
                    is_quoted_printable =
                        Property::parse(line, encoding_rs::UTF_8).is_some_and(|own| own.is_quoted_printable());
                    unfolded.push(b'\n');
                    found.push((unfolded.len()..unfolded.len(), at));
                    unfolded.extend(line);
                }
            }
            found.last_mut().into_iter().for_each(|(range, _)| range.end = unfolded.len());
            at += physical.len();
        }
        let encoding = charset::decode(&unfolded, context.charset, context.codepage).encoding;
        Source { bytes, unfolded, lines: found, encoding }
    }

    pub fn charset(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn text(&self) -> String {
        charset::decode(self.unfolded.trim_ascii(), Some(self.charset()), None).text.into_owned()
    }

    pub fn parse(&self) -> File<'_> {
        let (mut file, mut open) = (File::default(), Vec::<Component>::new());
        for (number, (range, start)) in self.lines.iter().enumerate() {
            let line = &self.unfolded[range.clone()];
            // A line without a name is most often the rest of a note that was not folded.
            let stray = || Property { name: String::new(), parameters: b"", value: line, encoding: self.encoding };
            let property = Property::parse(line, self.encoding).unwrap_or_else(stray);
            if property.name == "BEGIN" && open.len() < DEEPEST {
                let name = property.text().to_ascii_uppercase();
                open.push(Component { name, raw: &self.bytes[*start..], properties: Vec::new(), children: Vec::new() });
            } else if property.name == "END" {
                let end = self.lines.get(number + 1).map_or(self.bytes.len(), |(_, start)| *start);
                let name = property.text();
                let depth = open.iter().rposition(|component| name.eq_ignore_ascii_case(&component.name));
                file.close(&mut open, depth.unwrap_or(usize::MAX), self.bytes.len() - end);
            } else if let Some(component) = open.last_mut() {
                component.properties.push(property);
            }
        }
        file.is_cut_short = !open.is_empty();
        file.close(&mut open, 0, 0);
        file
    }
}

impl<'a> File<'a> {
    /// Ends the open components from `depth` on, `rest` bytes before the end of the file.
    fn close(&mut self, open: &mut Vec<Component<'a>>, depth: usize, rest: usize) {
        while open.len() > depth
            && let Some(mut component) = open.pop()
        {
            component.raw = &component.raw[..component.raw.len() - rest];
            match (component.name.as_str(), open.last_mut()) {
                (name, _) if ENTRIES.contains(&name) => self.entries.push(component),
                ("VTIMEZONE", _) => self.zones.add(component),
                (_, Some(parent)) => parent.children.push(component),
                (_, None) => self.title = component.text("X-WR-CALNAME").or(self.title.take()),
            }
        }
    }
}

impl<'a> Component<'a> {
    pub fn all(&self, name: &str) -> impl Iterator<Item = &Property<'a>> {
        self.properties.iter().filter(move |property| property.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Property<'a>> {
        self.properties.iter().find(|property| property.name == name)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(Property::text).filter(|text| !text.is_empty())
    }
}

impl<'a> Property<'a> {
    fn parse(line: &'a [u8], encoding: &'static Encoding) -> Option<Property<'a>> {
        let head = split_unquoted(line, b':').next().filter(|head| head.len() < line.len())?;
        let name = head.split(|byte| *byte == b';').next()?;
        let own = name.rsplit(|byte| *byte == b'.').next()?;
        own.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte)).then(|| Property {
            name: String::from_utf8_lossy(own).to_ascii_uppercase(),
            parameters: &head[name.len()..],
            value: &line[head.len() + 1..],
            encoding,
        })
    }

    /// Each parameter's name and value. vCard 2.1 leaves the names out.
    fn parameters(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        split_unquoted(self.parameters, b';').skip(1).map(|parameter| match memchr::memchr(b'=', parameter) {
            Some(at) => (&parameter[..at], &parameter[at + 1..]),
            None => (&b""[..], parameter),
        })
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let (_, value) = self.parameters().find(|(own, _)| is_like(own, name))?;
        Some(charset::decode(value, Some(self.encoding.name()), None).text.trim_matches('"').to_owned())
    }

    fn is_encoded_as(&self, encoding: &str) -> bool {
        self.parameters()
            .any(|(name, value)| (name.is_empty() || is_like(name, "encoding")) && is_like(value, encoding))
    }

    fn is_quoted_printable(&self) -> bool {
        self.is_encoded_as("quoted-printable")
    }

    pub fn is_binary(&self) -> bool {
        self.is_encoded_as("b") || self.is_encoded_as("base64") || self.value.starts_with(b"data:")
    }

    /// The file that it carries.
    pub fn content(&self) -> Option<Vec<u8>> {
        let (mut bytes, encoded) =
            (Vec::new(), self.value.rsplit(|byte| *byte == b',').next().filter(|_| self.is_binary())?);
        append_loose_base64(encoded, &mut bytes);
        Some(bytes)
    }

    pub fn text(&self) -> String {
        self.split(None).concat()
    }

    /// The pieces of a list or a structured value, empty ones included.
    pub fn split(&self, separator: Option<char>) -> Vec<String> {
        let mut bytes = Vec::new();
        if self.is_quoted_printable() {
            append_unescaped(self.value, b'=', &mut bytes)
        } else {
            bytes.extend(self.value)
        }
        let declared = self.parameter("charset");
        let text = charset::decode(&bytes, declared.as_deref().or(Some(self.encoding.name())), None).text;
        let (mut pieces, mut piece, mut letters) = (Vec::new(), String::new(), text.chars().peekable());
        while let Some(letter) = letters.next() {
            match letters.next_if(|next| letter == '\\' && "nN,;:\\".contains(*next)) {
                Some('n' | 'N') => piece.push('\n'),
                Some(escaped) => piece.push(escaped),
                None if Some(letter) == separator => pieces.push(std::mem::take(&mut piece)),
                None if letter == '\r' => {}
                None => piece.push(letter),
            }
        }
        pieces.into_iter().chain([piece]).map(|piece| piece.trim().to_owned()).collect()
    }
}

fn split_unquoted(bytes: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_quoted = false;
    bytes.split(move |&byte| {
        is_quoted ^= byte == b'"';
        byte == separator && !is_quoted
    })
}
