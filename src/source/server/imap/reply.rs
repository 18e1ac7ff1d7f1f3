//! What an IMAP server says (RFC 9051, section 7).

use std::io;

use crate::source::server::net::{Fault, Stream};

const LONGEST_LINE: u64 = 64 << 20;
const DEEPEST_LIST: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    Nil,
    /// An atom, a quoted string or a literal.
    Text(Vec<u8>),
    /// A literal of this size, which was skipped.
    TooLarge(u64),
    List(Vec<Token>),
}

impl Token {
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Token::Text(bytes) = self { Some(bytes) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }

    pub fn number<N: std::str::FromStr>(&self) -> Option<N> {
        self.text()?.parse().ok()
    }

    pub fn is(&self, word: &str) -> bool {
        self.text().is_some_and(|own| own.eq_ignore_ascii_case(word))
    }

    pub fn list(&self) -> &[Token] {
        if let Token::List(tokens) = self { tokens } else { &[] }
    }

    pub fn has(&self, word: &str) -> bool {
        self.list().iter().any(|token| token.is(word))
    }
}

#[derive(Debug)]
pub enum Reply {
    /// The server waits for more of the command.
    Continue,
    Status(Status),
    Data(Vec<Token>),
}

#[derive(Debug)]
pub struct Status {
    /// `*` if it ends no command.
    pub tag: String,
    /// `OK`, `NO`, `BAD`, `BYE` or `PREAUTH`.
    pub verdict: String,
    pub text: String,
}

impl Status {
    /// What follows the name in a response code such as `[UIDVALIDITY 7]`.
    pub fn code(&self, name: &str) -> Option<&str> {
        let code = self.text.strip_prefix('[')?.split_once(']')?.0;
        let (own, rest) = code.split_once(' ').unwrap_or((code, ""));
        own.eq_ignore_ascii_case(name).then_some(rest)
    }
}

/// The attributes of one FETCH reply.
pub struct Attributes(Vec<Token>);

impl Attributes {
    pub fn of(data: Vec<Token>) -> Option<Attributes> {
        match <[Token; 3]>::try_from(data) {
            Ok([_, word, Token::List(attributes)]) if word.is("FETCH") => Some(Attributes(attributes)),
            _ => None,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Token> {
        self.0.chunks_exact(2).find(|pair| pair[0].is(name)).map(|pair| &pair[1])
    }

    pub fn take(&mut self, name: &str) -> Option<Token> {
        self.0.chunks_exact_mut(2).find(|pair| pair[0].is(name)).map(|pair| std::mem::replace(&mut pair[1], Token::Nil))
    }

    pub fn uid(&self) -> Option<u32> {
        self.get("UID")?.number()
    }
}

pub fn read(stream: &mut Stream, largest_literal: u64) -> Result<Reply, Fault> {
    let mut line = stream.line(LONGEST_LINE)?;
    if line.starts_with(b"+") {
        return Ok(Reply::Continue);
    }
    if let Some(status) = status(&line) {
        return Ok(Reply::Status(status));
    }
    if !line.starts_with(b"* ") {
        return Err(Fault::malformed("it is not IMAP"));
    }
    line.drain(..2);
    let (mut lists, unreadable) = (vec![Vec::new()], || Fault::malformed("a reply cannot be read"));
    while let Some(length) = tokenize(&line, &mut lists).ok_or_else(unreadable)? {
        let token = if length > largest_literal {
            stream.copy(length, &mut io::sink()).map(|()| Token::TooLarge(length))?
        } else {
            let mut bytes = Vec::with_capacity(length.min(64 << 20) as usize);
            stream.copy(length, &mut bytes).map(|()| Token::Text(bytes))?
        };
        lists.last_mut().ok_or_else(unreadable)?.push(token);
        line = stream.line(LONGEST_LINE)?;
    }
    let [tokens] = lists.try_into().map_err(|_| Fault::malformed("a list does not end"))?;
    Ok(Reply::Data(tokens))
}

fn status(line: &[u8]) -> Option<Status> {
    let mut words = line.splitn(3, |byte| *byte == b' ');
    let (tag, verdict) = (words.next()?, words.next()?);
    let verdict =
        ["OK", "NO", "BAD", "BYE", "PREAUTH"].into_iter().find(|own| own.as_bytes().eq_ignore_ascii_case(verdict))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Some(Status { tag: text(tag), verdict: verdict.into(), text: text(words.next().unwrap_or_default()) })
}

/// Adds a line's tokens to the open lists. Returns the length of the literal that follows the line, if one does.
fn tokenize(mut rest: &[u8], lists: &mut Vec<Vec<Token>>) -> Option<Option<u64>> {
    while let Some((&first, after)) = rest.split_first() {
        let whole = std::mem::replace(&mut rest, after);
        let token = match first {
            b' ' => continue,
            b'(' => {
                (lists.len() < DEEPEST_LIST).then(|| lists.push(Vec::new()))?;
                continue;
            }
            b')' => Token::List(lists.pop()?),
            b'{' => return str::from_utf8(after.strip_suffix(b"}")?).ok()?.parse().ok().map(Some),
            b'"' => {
                let (mut text, mut bytes) = (Vec::new(), after.iter());
                loop {
                    match bytes.next()? {
                        b'"' => break,
                        b'\\' => text.push(*bytes.next()?),
                        byte => text.push(*byte),
                    }
                }
                rest = bytes.as_slice();
                Token::Text(text)
            }
            _ => {
                let atom;
                (atom, rest) =
                    whole.split_at(whole.iter().position(|byte| b" ()".contains(byte)).unwrap_or(whole.len()));
                if atom == b"NIL" { Token::Nil } else { Token::Text(atom.to_vec()) }
            }
        };
        lists.last_mut()?.push(token);
    }
    Some(None)
}
