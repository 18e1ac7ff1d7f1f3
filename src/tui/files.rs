//! Paths that the user types: completing them, and saving to them.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::App;
use super::overlay::Prompt;
use super::service::Slot;
use super::widgets::{Candidate, Completion};
use crate::engine::Archive;
use crate::model::{byte_size, safe_file_name};

const MOST_CANDIDATES: usize = 2000;

/// As a shell would take it, with `~` for the home directory. Quotes, as file managers paste them, are dropped.
pub fn expand(typed: &str) -> PathBuf {
    let typed = typed.trim();
    let bare = ['\'', '"'].iter().find_map(|quote| typed.strip_prefix(*quote)?.strip_suffix(*quote));
    let path = Path::new(bare.unwrap_or(typed));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(below), Some(home)) => home.join(below),
        _ => path.to_owned(),
    }
}

/// Every path comes through here, and a named reviewer gets none.
pub fn path_prompt(label: &str, then: impl FnOnce(&mut App, PathBuf) + 'static) -> Prompt {
    let accept = |app: &mut App, text: String| match app.service.reviewer {
        Some(_) => app.notices.fail("a named reviewer cannot name files"),
        None => then(app, expand(&text)),
    };
    Prompt::new(label, accept).completing(complete).required()
}

/// Asks where to save, and never replaces a file. `content` gets the path, whose ending may choose a format.
pub fn save(
    app: &mut App,
    suggestion: &str,
    hint: &str,
    content: impl FnOnce(&Archive, &Path) -> Result<Vec<u8>> + Send + 'static,
) {
    let write = move |archive: &Archive, path: PathBuf| {
        let bytes = content(archive, &path)?;
        let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path);
        file.and_then(|mut file| file.write_all(&bytes)).with_context(|| format!("cannot save {}", path.display()))?;
        Ok(format!("Saved {} ({})", std::path::absolute(path)?.display(), byte_size(bytes.len() as u64)))
    };
    let prompt = path_prompt("Save as", |app, path| app.change(|archive| write(archive, path)));
    app.open(prompt.with_text(&file_name(suggestion)).with_hint(hint));
}

/// A sender chooses an attachment's name. Its ending is kept, however long the rest is.
fn file_name(name: &str) -> String {
    const LONGEST: usize = 120;
    let last = name.rsplit(['/', '\\']).next().unwrap_or_default();
    safe_file_name(&last[last.ceil_char_boundary(last.len().saturating_sub(LONGEST))..], 2 * LONGEST)
}

/// A directory can be slow to list, so this too is done elsewhere.
fn complete(app: &mut App, typed: &str) {
    let asked = typed.to_owned();
    let typed = typed.to_owned();
    app.service.ask(
        Slot::Completion,
        move |archive| archive.refuse_reviewer().and_then(|()| entries(&typed)),
        move |app, result| {
            if let Some(prompt) = app.prompt().filter(|prompt| prompt.editor.before_caret() == asked) {
                prompt.offer(result.unwrap_or_default());
            }
        },
    );
}

fn entries(typed: &str) -> Result<Completion> {
    let (directory, start) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let is_meant = |name: &str| {
        name.to_lowercase().starts_with(&start.to_lowercase()) && name.starts_with('.') == start.starts_with('.')
    };
    let entries = fs::read_dir(expand(if directory.is_empty() { "." } else { directory }))?.flatten();
    let named = entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())));
    let mut found: Vec<_> = named.filter(|(name, _)| is_meant(name)).take(MOST_CANDIDATES).collect();
    found.sort();
    let candidate = |(name, path): (String, PathBuf)| match fs::metadata(path) {
        Ok(own) if own.is_dir() => Candidate::new(name + "/", ""),
        own => Candidate::new(name, own.map(|own| byte_size(own.len())).unwrap_or_default()),
    };
    Ok(Completion::among(start, found.into_iter().map(candidate)))
}
