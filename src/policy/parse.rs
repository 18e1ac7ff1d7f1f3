//! Policy text into rules.

use strum::VariantArray;

use super::{Policy, Rule};
use crate::model::{FolderPath, WellKnown, nearest};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct PolicyError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

const SEPARATORS: [char; 2] = ['/', '\\'];
/// Word processors curl the quotes that people type.
pub(super) const QUOTES: [char; 4] = ['"', '“', '”', '„'];

impl Policy {
    /// Fails with the first wrong line.
    pub fn parse(text: &str) -> Result<Policy, PolicyError> {
        Ok(Policy { rules: rules(text).collect::<Result<_, _>>()? })
    }

    /// Whether two texts differ in nothing but comments and spacing.
    pub fn have_same_rules(one: &str, other: &str) -> bool {
        let written = |text| rules(text).map(|rule| rule.ok().map(|rule| rule.text));
        written(one).eq(written(other))
    }

    /// Every wrong line, for an editor to mark.
    pub fn errors(text: &str) -> Vec<PolicyError> {
        rules(text).filter_map(Result::err).collect()
    }
}

/// A folder's path as a policy spells it.
pub fn quote_path(path: &FolderPath) -> String {
    let quote = |name: &String| {
        let is_plain = !name.contains(SEPARATORS) && !name.starts_with(QUOTES) && !name.contains(" #");
        if is_plain && !looks_like_alias(name) { name.clone() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
    };
    if path.is_top() { "/".to_owned() } else { path.0.iter().map(quote).collect::<Vec<_>>().join("/") }
}

fn rules(text: &str) -> impl Iterator<Item = Result<Rule, PolicyError>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    lines
        .filter(|(text, _)| !text.is_empty() && !text.starts_with('#'))
        .map(|(text, line)| rule(text, line).map_err(|message| PolicyError { line, message }))
}

pub(super) fn rule(text: &str, line: usize) -> Result<Rule, String> {
    let (verb, target) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let include = match verb.to_lowercase().as_str() {
        "include" => true,
        "exclude" => false,
        _ => return Err(format!("a rule starts with `include` or `exclude`, not `{verb}`; a comment starts with `#`")),
    };
    let target = target.trim();
    if target.is_empty() {
        return Err(format!("`{verb}` needs a folder"));
    }
    let mut alias = None;
    let mut path = Vec::new();
    let mut rest = target;
    while !rest.is_empty() {
        let (name, is_quoted, after) = next_name(rest)?;
        if !is_quoted && looks_like_alias(&name) {
            if alias.is_some() || !path.is_empty() {
                return Err(format!("the alias `{name}` must stand at the start of the path"));
            }
            alias = Some(parse_alias(&name)?);
        } else if !name.is_empty() {
            path.push(name);
        }
        rest = after;
    }
    Ok(Rule { line, text: text.to_owned(), include, alias, path: FolderPath(path) })
}

/// The first name, whether it was quoted, and what follows its separator.
fn next_name(text: &str) -> Result<(String, bool, &str), String> {
    let Some(mut rest) = text.trim_start().strip_prefix(QUOTES) else {
        let (name, rest) = text.split_once(SEPARATORS).unwrap_or((text, ""));
        if name.contains(" #") || name.contains("\t#") {
            return Err(format!("`{name}` could hold a comment; give the comment its own line, or quote the name"));
        }
        return Ok((name.trim().to_owned(), false, rest));
    };
    let mut name = String::new();
    loop {
        let (piece, after) = rest.split_once(QUOTES).ok_or("a quote is not closed")?;
        name.push_str(piece);
        let Some(after_doubled_quote) = after.strip_prefix('"') else {
            rest = after.trim_start();
            break;
        };
        name.push('"');
        rest = after_doubled_quote;
    }
    if looks_like_alias(&name) && name.contains(SEPARATORS) {
        return Err("an alias stands outside the quotes; quote only a name that holds `/` or `\\`".to_owned());
    }
    match rest.strip_prefix(SEPARATORS) {
        Some(after) => Ok((name, true, after)),
        None if rest.is_empty() => Ok((name, true, rest)),
        None => Err(format!("`{rest}` follows a quoted name; a `/` or the end of the line belongs there")),
    }
}

/// Also true for a mistyped prefix, which must not pass as a folder's name.
fn looks_like_alias(name: &str) -> bool {
    let prefix = name.split('.').next().unwrap_or_default().to_lowercase();
    strsim::levenshtein(&prefix, "_wellknownfoldername") <= 5
}

fn parse_alias(name: &str) -> Result<WellKnown, String> {
    let (prefix, member) = name.split_at(name.find('.').map_or(0, |dot| dot + 1));
    if let Ok(role) = member.parse()
        && prefix.eq_ignore_ascii_case(WellKnown::PREFIX)
    {
        return Ok(role);
    }
    let nearest = nearest(member, WellKnown::VARIANTS).map(|(role, _)| *role);
    let suggestion = WellKnown::by_folder_name(member).or(nearest).unwrap_or(WellKnown::Inbox);
    Err(format!("`{name}` is not a well-known folder; did you mean `{}`?", suggestion.alias()))
}
