//! What a document's reader has found so far, and how much more it may unpack.

use std::borrow::Cow;
use std::io::Read;

use crate::formats::{Context, Format, Part, Parts, Reading};
use crate::model::{Fields, Problem, ProblemCode};

/// Real documents expand about tenfold, and spreadsheets at most fiftyfold; deflate can reach a thousand.
const EXPANSION_RATIO: u64 = 100;
const EXPANSION_BASE: u64 = 256 << 20;

pub struct Output<'a> {
    pub context: Context<'a>,
    pub format: Option<Format>,
    pub fields: Fields,
    pub text: String,
    problems: Vec<Problem>,
    parts: &'a mut Parts<'a>,
    has_parts: bool,
    wants_parts: bool,
    allowance: u64,
    spent: u64,
}

impl<'a> Output<'a> {
    pub fn new(file_size: usize, context: &Context<'a>, parts: &'a mut Parts<'a>) -> Output<'a> {
        Output {
            context: *context,
            format: None,
            fields: Fields::default(),
            text: String::new(),
            problems: Vec::new(),
            parts,
            has_parts: false,
            wants_parts: true,
            allowance: context.bytes_left.min(EXPANSION_BASE + EXPANSION_RATIO * file_size as u64),
            spent: 0,
        }
    }

    /// Records a problem. The first of each kind is kept, since the later ones tend to follow from it.
    pub fn problem(&mut self, code: ProblemCode, message: impl Into<String>) {
        if !self.has_problem(code) {
            self.problems.push(Problem::new(code, message));
        }
    }

    pub fn has_problem(&self, code: ProblemCode) -> bool {
        self.problems.iter().any(|problem| problem.code == code)
    }

    pub fn corrupt(&mut self, message: impl Into<String>) {
        // What a limit cut short is not damaged.
        if !self.is_spent() {
            self.problem(ProblemCode::Corrupt, message);
        }
    }

    pub fn locked(&mut self) {
        let reason = match self.context.passwords {
            [] => "it needs a password; give one with --password-file",
            _ => "none of the passwords opens it",
        };
        self.problem(ProblemCode::Encrypted, reason);
    }

    /// Accounts for bytes that were unpacked or repeated. `false` means that reading must stop.
    pub fn spend(&mut self, bytes: usize) -> bool {
        let was_spent = self.is_spent();
        self.spent += bytes as u64;
        if self.is_spent() && !was_spent {
            self.problem(ProblemCode::Limit, format!("it expands to more than {} bytes", self.allowance));
        }
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.spent > self.allowance
    }

    /// Unpacks as much as can be read and is allowed, and says whether that was all of it.
    pub fn unpack(&mut self, packed: impl Read, expected_size: usize) -> (Vec<u8>, bool) {
        let mut bytes = Vec::with_capacity(expected_size.min(1 << 20));
        let outcome = packed.take(self.allowance.saturating_sub(self.spent) + 1).read_to_end(&mut bytes);
        let is_whole = self.spend(bytes.len()) && outcome.is_ok();
        (bytes, is_whole)
    }

    /// Adds text as a line of its own.
    pub fn line(&mut self, text: &str) {
        self.end_line();
        self.text.push_str(text.trim());
        self.end_line();
    }

    pub fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches([' ', '\t']).len());
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }

    /// Adds a table's cell to the current line.
    pub fn cell(&mut self, text: &str) {
        if !text.is_empty() && self.spend(text.len()) {
            self.text.push_str(text);
            self.text.push('\t');
        }
    }

    /// Hands over an embedded file.
    pub fn embed(&mut self, name: &str, bytes: &[u8], is_whole: bool) {
        if !self.wants_parts || self.is_spent() {
            return;
        }
        let damage = (!is_whole).then(|| Problem::new(ProblemCode::Corrupt, "only part of it could be unpacked"));
        let name = Some(name.to_owned()).filter(|name| !name.is_empty());
        let part = Part { bytes: Cow::Borrowed(bytes), name, problems: Vec::from_iter(damage), ..Part::default() };
        self.has_parts = true;
        self.wants_parts = (self.parts)(part).is_continue();
    }

    pub fn finish(mut self) -> Reading {
        self.end_line();
        if self.text.trim().is_empty() && self.problems.is_empty() && !self.has_parts {
            self.problem(ProblemCode::NoText, "it holds no text");
        }
        let Output { format, fields, text, problems, .. } = self;
        Reading { format, fields, text, problems, ..Reading::default() }
    }
}
