//! Changing `config.toml` without disturbing the comments and the order that people gave it.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{Config, read_text};

/// The settings in that archive directory, as they are written.
pub fn document(archive: &Path) -> Result<DocumentMut> {
    let path = archive.join("config.toml");
    let text = if path.exists() { read_text(&path)? } else { String::new() };
    // The error's own text would quote the line, which may hold a password.
    text.parse().map_err(|error: toml_edit::TomlError| anyhow!("{}: {}", path.display(), error.message()))
}

/// Replaces the file in one step, and only with settings that are valid.
pub fn save(archive: &Path, document: &DocumentMut) -> Result<()> {
    let (path, text) = (archive.join("config.toml"), document.to_string());
    Config::parse(&text)?;
    let path = fs::canonicalize(&path).unwrap_or(path);
    let write = || {
        let directory = path.parent().unwrap_or(archive);
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        fs::File::open(directory)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The table at a path such as `["servers", "disk"]`, which is added if it is not there.
pub fn table<'a>(document: &'a mut DocumentMut, path: &[&str]) -> Result<&'a mut dyn TableLike> {
    path.iter().try_fold(document.as_table_mut() as &mut dyn TableLike, |parent, name| {
        if !parent.contains_key(name) {
            let mut new = Table::new();
            new.set_implicit(true);
            parent.insert(name, Item::Table(new));
        }
        parent.get_mut(name).and_then(Item::as_table_like_mut).with_context(|| format!("`{name}` must be a table"))
    })
}

/// Sets or removes a value. A comment behind the old one stays.
pub fn set(table: &mut dyn TableLike, key: &str, value: Option<toml_edit::Value>) {
    match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
        (None, _) => drop(table.remove(key)),
        (Some(mut value), Some(old)) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (Some(value), None) => drop(table.insert(key, Item::Value(value))),
    }
}
