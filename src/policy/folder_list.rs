//! A list of excluded folders, one a line, in a policy's paths and aliases.

use super::parse::{QUOTES, rule};
use super::{Policy, PolicyError, Rule};

impl Policy {
    /// The entries of a folder list as people save it, checked, each once.
    pub fn folder_list(text: &str) -> Result<Vec<String>, PolicyError> {
        let mut entries = Vec::new();
        for (entry, line) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..) {
            // `#Projects` is a folder.
            let is_comment = entry == "#" || entry.starts_with("# ");
            if !entry.is_empty() && !is_comment && !entries.iter().any(|own| own == entry) {
                exclusions(entry, line)?;
                entries.push(entry.to_owned());
            }
        }
        Ok(entries)
    }

    /// A rule's `line` is its entry's position.
    pub fn excluding(entries: &[String]) -> Result<Policy, PolicyError> {
        let rules = entries.iter().zip(1..).map(|(entry, line)| exclusions(entry.trim(), line));
        Ok(Policy { rules: rules.collect::<Result<Vec<_>, _>>()?.concat() })
    }
}

/// A policy quotes a name that holds a slash, and a spreadsheet quotes the whole path. Both folders are excluded.
fn exclusions(entry: &str, line: usize) -> Result<Vec<Rule>, PolicyError> {
    let is_quote = |letter| QUOTES.contains(&letter) || letter == '\'';
    let unquoted = entry.strip_prefix(is_quote).and_then(|rest| rest.strip_suffix(is_quote));
    let exclusion = |path: &str| match rule(&format!("exclude {path}"), line)? {
        rule if rule.alias.is_none() && rule.path.is_top() => Err(format!("`{entry}` names no folder")),
        rule => Ok(rule),
    };
    match (exclusion(entry), unquoted.and_then(|path| exclusion(&path.replace("\"\"", "\"")).ok())) {
        (Err(message), None) => Err(PolicyError { line, message }),
        (as_typed, as_path) => Ok(as_typed.into_iter().chain(as_path).collect()),
    }
}
