//! Address lists: RFC 5322 with its obsolete forms, and what programs write instead.

use super::bytes::{is_blank, starts_like};
use super::parameters::{closing_quote, unescape};
use super::words::{Decoder, Word};
use crate::model::{Party, Role};

#[derive(Clone, Copy)]
enum Token<'a> {
    /// Words and the spaces between them.
    Text(&'a [u8]),
    /// With its quotation marks.
    Quoted(&'a [u8]),
    Comment(&'a [u8]),
    Mark(u8),
}

/// An opener that is never closed is ordinary text, and no closer is sought for it twice.
struct Tokens<'a> {
    rest: &'a [u8],
    quotes_close: bool,
    comments_close: bool,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let rest = self.rest;
        let (token, length) = match *rest.first()? {
            mark @ (b'<' | b'>' | b',' | b';' | b':') => (Token::Mark(mark), 1),
            b'"' if self.quotes_close => {
                let length = closing_quote(&rest[1..]).map(|at| at + 2);
                self.quotes_close = length.is_some();
                length.map_or((Token::Text(b""), 1), |length| (Token::Quoted(&rest[..length]), length))
            }
            b'(' if self.comments_close => {
                let end = closing_parenthesis(rest);
                self.comments_close = end.is_some();
                end.map_or((Token::Text(b"("), 1), |end| (Token::Comment(&rest[1..end]), end + 1))
            }
            _ => {
                let is_ordinary = |byte: &&u8| !matches!(byte, b'<' | b'>' | b',' | b';' | b':' | b'"' | b'(' | b'=');
                let ordinary = || 1 + rest[1..].iter().take_while(is_ordinary).count();
                let length = Word::at_start_of(rest).map_or_else(ordinary, |word| word.length);
                (Token::Text(&rest[..length]), length)
            }
        };
        self.rest = &rest[length..];
        Some(token)
    }
}

fn closing_parenthesis(comment: &[u8]) -> Option<usize> {
    let (mut depth, mut is_escaped) = (0usize, false);
    comment.iter().position(|&byte| {
        match byte {
            b'(' if !is_escaped => depth += 1,
            b')' if !is_escaped => depth -= 1,
            _ => {}
        }
        is_escaped = byte == b'\\' && !is_escaped;
        depth == 0
    })
}

/// One entry of a list, as far as it has been read.
#[derive(Default)]
struct Entry<'a> {
    /// What stands outside the angle brackets, as a name: unquoted, with its comments.
    name: Vec<u8>,
    /// What stands inside them; until they open, everything but comments, as written.
    address: Vec<u8>,
    comment: &'a [u8],
    has_brackets: bool,
    is_in_brackets: bool,
}

/// Appends the parties in one header's value.
pub fn parse(value: &[u8], role: Role, decoder: &mut Decoder, parties: &mut Vec<Party>) {
    let mut tokens = Tokens { rest: value, quotes_close: true, comments_close: true };
    let after_last_semicolon = memchr::memrchr(b';', value).map_or(usize::MAX, |at| value.len() - at);
    let mut list = List { role, decoder, parties, surname: None };
    let mut entry = Entry { name: Vec::with_capacity(64), address: Vec::with_capacity(64), ..Entry::default() };
    while let Some(token) = tokens.next() {
        match token {
            Token::Mark(b'<') => {
                // A missing comma: `<a@example.org> <b@example.org>`.
                if entry.has_brackets && !entry.is_in_brackets && entry.address.contains(&b'@') {
                    list.add(&mut entry, false);
                } else if entry.has_brackets {
                    entry.name.append(&mut entry.address);
                }
                entry.address.clear();
                (entry.has_brackets, entry.is_in_brackets) = (true, true);
            }
            Token::Mark(b'>') => entry.is_in_brackets = false,
            // A source route: `<@relay,@other:a@example.org>`.
            Token::Mark(b',' | b':') if entry.is_in_brackets && entry.address.starts_with(b"@") => {
                entry.address.clear()
            }
            Token::Mark(b':') if !entry.has_brackets && tokens.rest.len() >= after_last_semicolon => {
                // A group's name is worth keeping only when it stands for recipients that are not listed.
                if tokens.rest.trim_ascii_start().starts_with(b";") {
                    list.add(&mut entry, false);
                }
                entry.clear();
            }
            Token::Mark(b':') => entry.push(b":", b":"),
            Token::Mark(mark) => list.add(&mut entry, mark == b','),
            Token::Text(text) => entry.push(text, text),
            Token::Quoted(quoted) => entry.push(&unescape(&quoted[1..quoted.len() - 1]), quoted),
            Token::Comment(_) if entry.is_in_brackets => {}
            Token::Comment(comment) => {
                entry.comment = comment;
                if !entry.has_brackets {
                    entry.name.extend([b"(", &*unescape(comment), b")"].into_iter().flatten());
                }
            }
        }
    }
    list.add(&mut entry, false);
}

impl Entry<'_> {
    fn push(&mut self, as_name: &[u8], as_written: &[u8]) {
        if !self.is_in_brackets {
            self.name.extend_from_slice(as_name);
        }
        if self.is_in_brackets || !self.has_brackets {
            self.address.extend_from_slice(as_written);
        }
    }

    fn clear(&mut self) {
        self.name.clear();
        self.address.clear();
        (self.comment, self.has_brackets, self.is_in_brackets) = (b"", false, false);
    }

    /// The name and the address.
    fn split(&self) -> (&[u8], &[u8]) {
        let written = self.address.trim_ascii();
        let (name, address) = match memchr::memrchr(b'@', written) {
            _ if self.has_brackets => (&self.name[..], written),
            Some(at) if !written[..at].contains(&b'"') || written[..at].ends_with(b"\"") => {
                // `Ada Lovelace ada@example.org`, but not `"ada lovelace"@example.org`.
                let local = written[..at].trim_ascii_end();
                let space = local.iter().rposition(u8::is_ascii_whitespace).filter(|_| !local.ends_with(b"\""));
                written.split_at(space.unwrap_or(0))
            }
            Some(_) if self.name.trim_ascii().iter().all(u8::is_ascii_graphic) => (&[][..], &self.name[..]),
            None if is_disguised(written) => (&[][..], written),
            _ => (&self.name[..], &[][..]),
        };
        (if is_blank(name) { self.comment } else { name }, address.trim_ascii())
    }
}

/// List archives write `ada at example.org`.
fn is_disguised(written: &[u8]) -> bool {
    let mut words = written.split(|&byte| byte == b' ').skip(1);
    matches!((words.next(), words.next(), words.next()), (Some(b"at"), Some(domain), None) if domain.contains(&b'.'))
}

struct List<'a> {
    role: Role,
    decoder: &'a mut Decoder,
    parties: &'a mut Vec<Party>,
    /// A capitalised name without an address, which a comma followed: `Lovelace, Ada <ada@example.org>`.
    surname: Option<usize>,
}

impl List<'_> {
    fn add(&mut self, entry: &mut Entry, before_comma: bool) {
        let (name, address) = entry.split();
        let mut party = Party {
            role: self.role,
            name: self.decoder.header(name.trim_ascii()),
            smtp: self.address(address),
            alias: String::new(),
        };
        if !party.smtp.contains('@') || party.smtp.starts_with("/O=") || party.smtp.starts_with("/o=") {
            party.alias = std::mem::take(&mut party.smtp);
        }
        if let Some(inner) = party.name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
            party.name = inner.to_owned();
        }
        let is_unquoted_name = entry.has_brackets && !party.name.is_empty();
        match self.surname.take() {
            Some(at) if is_unquoted_name => {
                party.name = format!("{}, {}", self.parties[at].name, party.name);
                self.parties[at] = party;
            }
            _ if party.display_name().is_empty() => {}
            _ => {
                let is_surname = before_comma && address.is_empty() && party.name.starts_with(char::is_uppercase);
                self.surname = is_surname.then_some(self.parties.len());
                self.parties.push(party);
            }
        }
        entry.clear();
    }

    fn address(&mut self, written: &[u8]) -> String {
        let written = if starts_like(written, "mailto:") { &written[7..] } else { written };
        let text = self.decoder.header(written);
        match text.contains(' ') {
            true if is_disguised(written) => text.replacen(" at ", "@", 1),
            true if text.contains('@') && !text.contains('"') => {
                text.replace(" @", "@").replace("@ ", "@").replace(" . ", ".")
            }
            _ => text,
        }
    }
}
