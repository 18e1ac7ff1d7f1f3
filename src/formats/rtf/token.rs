//! RTF's syntax: groups, control words and runs of bytes.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    Open,
    Close,
    /// A control word, or a control symbol such as `*`, with its parameter.
    Word(&'a [u8], Option<i32>),
    Text(&'a [u8]),
    /// One escaped byte of text.
    Byte(u8),
    Binary(&'a [u8]),
}

pub struct Tokens<'a> {
    rest: &'a [u8],
}

impl<'a> Tokens<'a> {
    pub fn new(bytes: &'a [u8]) -> Tokens<'a> {
        Tokens { rest: bytes }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Moves to just before the brace that closes the current group.
    pub fn skip_group(&mut self) {
        let mut depth = 0usize;
        while let Some(at) = memchr::memchr3(b'{', b'}', b'\\', self.rest) {
            self.rest = &self.rest[at..];
            if depth == 0 && self.rest[0] == b'}' {
                return;
            }
            match self.next() {
                Some(Token::Open) => depth += 1,
                Some(Token::Close) => depth -= 1,
                _ => {}
            }
        }
        self.rest = &[];
    }

    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(length.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|byte| !is_wanted(byte)).unwrap_or(self.rest.len()))
    }

    /// What follows a backslash.
    fn control(&mut self) -> Option<Token<'a>> {
        let name = self.take_while(u8::is_ascii_alphabetic);
        if name.is_empty() {
            return self.symbol();
        }
        let parameter = self.parameter();
        self.rest = self.rest.strip_prefix(b" ").unwrap_or(self.rest);
        Some(match name {
            b"bin" => Token::Binary(self.take(parameter.unwrap_or(0).max(0) as usize)),
            _ => Token::Word(name, parameter),
        })
    }

    fn symbol(&mut self) -> Option<Token<'a>> {
        let symbol = self.take(1);
        Some(match (*symbol.first()?, self.rest) {
            (byte @ (b'\\' | b'{' | b'}'), _) => Token::Byte(byte),
            (b'\r' | b'\n', _) => Token::Word(b"par", None),
            (b'\'', &[high, low, ..]) if let (Some(high), Some(low)) = (nibble(high), nibble(low)) => {
                self.take(2);
                Token::Byte(high << 4 | low)
            }
            _ => Token::Word(symbol, None),
        })
    }

    fn parameter(&mut self) -> Option<i32> {
        let is_negative = matches!(self.rest, [b'-', b'0'..=b'9', ..]);
        self.take(usize::from(is_negative));
        let digits = self.take_while(u8::is_ascii_digit);
        let value = digits.iter().fold(0i32, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into()));
        (!digits.is_empty()).then_some(if is_negative { -value } else { value })
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let text = self.take_while(|byte| !matches!(byte, b'\\' | b'{' | b'}' | b'\r' | b'\n' | 0));
            if !text.is_empty() {
                return Some(Token::Text(text));
            }
            match self.rest.split_off_first()? {
                b'{' => return Some(Token::Open),
                b'}' => return Some(Token::Close),
                b'\\' => return self.control(),
                _ => {}
            }
        }
    }
}

fn nibble(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

/// The bytes of a picture or an object, which come as hexadecimal digits or raw.
#[derive(Default)]
pub struct Data {
    pub bytes: Vec<u8>,
    half: Option<u8>,
}

impl Data {
    pub fn append(&mut self, token: Token) {
        match token {
            Token::Binary(bytes) => self.bytes.extend_from_slice(bytes),
            Token::Text(digits) => {
                for low in digits.iter().copied().filter_map(nibble) {
                    match self.half.take() {
                        Some(high) => self.bytes.push(high << 4 | low),
                        None => self.half = Some(low),
                    }
                }
            }
            _ => {}
        }
    }
}
