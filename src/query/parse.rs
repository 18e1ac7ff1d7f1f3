//! The structure of a query: terms, `OR`, `NOT` and parentheses. Stray punctuation is never an error.

use std::iter::Peekable;
use std::vec;

use jiff::tz::TimeZone;

use super::filter::{CONDITIONS, is_condition};
use super::term::{Term, is_keyword};
use super::{Dedupe, Query, QueryError};

const QUOTES: [char; 4] = ['"', '“', '”', '„'];
const DEEPEST_NESTING: usize = 100;

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    Or,
    Not,
    Term(Term<'a>),
}

impl Query {
    /// Dates in the query are days in `zone`.
    pub fn parse(text: &str, zone: &TimeZone) -> Result<Query, QueryError> {
        Query::from_tokens(tokens(text), zone)
    }

    /// For a filter, where a misreading removes mail: a bare word is `and`, `or`, `not` or an error.
    pub(super) fn parse_conditions(text: &str, zone: &TimeZone) -> Result<Query, QueryError> {
        let is_whole =
            |term: &Term| term.keyword.is_some_and(is_condition) && !term.value.is_empty() && term.distance == 0;
        let mut checked = Vec::new();
        for token in tokens(text) {
            checked.push(match token {
                Token::Term(term) if !is_whole(&term) => match (term.keyword, &*term.value.to_lowercase()) {
                    (None, "and") => continue,
                    (None, "or") => Token::Or,
                    (None, "not") => Token::Not,
                    (keyword, _) => {
                        let (word, all) = (keyword.unwrap_or(term.value), CONDITIONS.join(": "));
                        return Err(QueryError(format!(
                            "`{word}` is no condition; use {all}: each with a value, and no `~`"
                        )));
                    }
                },
                other => other,
            });
        }
        let wants_more = |token: &Token| matches!(token, Token::Open | Token::Or | Token::Not);
        let is_cut =
            |(at, token)| wants_more(token) && matches!(checked.get(at + 1), None | Some(Token::Or | Token::Close));
        let count = |kind: Token| checked.iter().filter(|token| **token == kind).count();
        if checked.iter().enumerate().any(is_cut) || count(Token::Open) != count(Token::Close) {
            return Err(QueryError("a condition or a closing parenthesis is missing".to_owned()));
        }
        Query::from_tokens(checked, zone)
    }

    fn from_tokens(tokens: Vec<Token>, zone: &TimeZone) -> Result<Query, QueryError> {
        let mut parser = Parser { tokens: tokens.into_iter().peekable(), zone, dedupe: None };
        Ok(match (parser.alternatives(0)?, parser.dedupe) {
            (query, Some(dedupe)) => Query::Distinct(dedupe, Box::new(query.unwrap_or(Query::EVERYTHING))),
            (query, None) => query.unwrap_or(Query::NOTHING),
        })
    }
}

fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open = 0usize;
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let after_first = &text[first.len_utf8()..];
        let negates = |next: char| next.is_alphanumeric() || next == '(' || QUOTES.contains(&next);
        let token;
        (token, text) = match first {
            '(' => (Token::Open, after_first),
            ')' => (Token::Close, after_first),
            '-' if after_first.starts_with(negates) => (Token::Not, after_first),
            _ => term(text),
        };
        match token {
            Token::Close if open == 0 => continue,
            Token::Close => open -= 1,
            Token::Open => open += 1,
            Token::Term(Term { keyword: None, value: "AND", is_quoted: false, .. }) => continue,
            _ => {}
        }
        tokens.push(token);
    }
    tokens
}

fn term(text: &str) -> (Token<'_>, &str) {
    let (keyword, text) = match text.split_once(':') {
        // People type `from: ada` too.
        Some((keyword, rest)) if is_keyword(keyword) => (Some(keyword), rest.trim_start()),
        _ => (None, text),
    };
    let Some(quoted) = text.strip_prefix(QUOTES) else {
        let (value, rest) =
            text.split_at(text.find(|end: char| end.is_whitespace() || end == ')').unwrap_or(text.len()));
        // The parenthesis of `f(x)` belongs to the word.
        let rest = if value.contains('(') { rest.strip_prefix(')').unwrap_or(rest) } else { rest };
        let token = match (keyword, value) {
            (None, "OR") => Token::Or,
            (None, "NOT") => Token::Not,
            _ => Token::Term(Term { keyword, value, is_quoted: false, distance: 0, is_prefix: value.ends_with('*') }),
        };
        return (token, rest);
    };
    let (value, mut rest) = quoted.split_once(QUOTES).unwrap_or((quoted, ""));
    let mut term = Term { keyword, value, is_quoted: true, distance: 0, is_prefix: value.ends_with('*') };
    if let Some(after) = rest.strip_prefix('~') {
        let digits;
        (digits, rest) = after.split_at(after.find(|end: char| !end.is_ascii_digit()).unwrap_or(after.len()));
        term.distance = digits.parse::<u64>().map_or(0, |distance| distance.min(100_000) as u32);
    } else if let Some(after) = rest.strip_prefix('*') {
        (term.is_prefix, rest) = (true, after);
    }
    (Token::Term(term), rest)
}

struct Parser<'a> {
    tokens: Peekable<vec::IntoIter<Token<'a>>>,
    zone: &'a TimeZone,
    /// Wherever it stands, it is for the whole query.
    dedupe: Option<Dedupe>,
}

/// `None` stands for something that asks for nothing, such as `()` or `?`.
type Parsed = Result<Option<Query>, QueryError>;

impl Parser<'_> {
    fn alternatives(&mut self, depth: usize) -> Parsed {
        let mut alternatives = Vec::new();
        loop {
            let mut required = Vec::new();
            while self.tokens.peek().is_some_and(|token| !matches!(token, Token::Or | Token::Close)) {
                required.extend(self.operand(depth)?);
            }
            alternatives.extend(combine(required, Query::And));
            if self.tokens.next() != Some(Token::Or) {
                return Ok(combine(alternatives, Query::Or));
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Parsed {
        if depth > DEEPEST_NESTING {
            return Err(QueryError(format!("the query is nested more than {DEEPEST_NESTING} levels deep")));
        }
        match self.tokens.next_if(|token| !matches!(token, Token::Or | Token::Close)) {
            Some(Token::Open) => self.alternatives(depth + 1),
            Some(Token::Not) => Ok(self.operand(depth + 1)?.map(|query| Query::Not(Box::new(query)))),
            Some(Token::Term(term)) if term.keyword.is_some_and(|own| own.eq_ignore_ascii_case("dedupe")) => {
                self.dedupe = self.dedupe.or(Some(term.one_of()?));
                Ok(None)
            }
            Some(Token::Term(term)) => term.to_query(self.zone),
            _ => Ok(None),
        }
    }
}

fn combine(mut parts: Vec<Query>, operator: fn(Vec<Query>) -> Query) -> Option<Query> {
    if parts.len() > 1 { Some(operator(parts)) } else { parts.pop() }
}
