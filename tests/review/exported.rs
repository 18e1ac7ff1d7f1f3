//! Reading an export back.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use mailkeep::model::Digest;

use crate::support::Scratch;

pub type Row = BTreeMap<String, String>;

pub struct Export {
    pub path: PathBuf,
    /// By their paths, without the manifest and the exceptions.
    pub files: BTreeMap<String, Vec<u8>>,
    pub exceptions: Vec<String>,
}

/// Exports into a new directory.
#[track_caller]
pub fn export(scratch: &Scratch, query: &str, format: &str, options: &[&str]) -> Export {
    let name = (1..).map(|number| format!("out-{number}")).find(|name| !scratch.path(name).exists()).unwrap();
    scratch.ok(&[&["export", "--format", format, "--out", &name], options, &["--", query]].concat());
    Export::read(scratch.path(&name))
}

pub fn files_below(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(root).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.file_type().unwrap().is_dir() {
            files.extend(
                files_below(&entry.path()).into_iter().map(|(below, bytes)| (format!("{name}/{below}"), bytes)),
            );
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

impl Export {
    /// Fails unless the manifest lists exactly the other files, each with its hash.
    #[track_caller]
    pub fn read(path: PathBuf) -> Export {
        let mut files = files_below(&path);
        let manifest = String::from_utf8(files.remove("manifest.sha256").unwrap()).unwrap();
        let actual: BTreeSet<_> = files.iter().map(|(name, bytes)| format!("{}  {name}", Digest::of(bytes))).collect();
        assert_eq!(manifest.lines().map(str::to_owned).collect::<BTreeSet<_>>(), actual);
        let exceptions = String::from_utf8(files.remove("exceptions.txt").unwrap()).unwrap();
        Export { path, files, exceptions: exceptions.lines().skip(1).map(str::to_owned).collect() }
    }

    #[track_caller]
    pub fn text(&self, name: &str) -> &str {
        str::from_utf8(&self.files[&name.replace('\\', "/")]).unwrap()
    }

    /// The only file whose name ends so.
    #[track_caller]
    pub fn only(&self, ending: &str) -> &str {
        let names: Vec<_> = self.files.keys().filter(|name| name.ends_with(ending)).collect();
        assert_eq!(names.len(), 1, "{:?}", self.files.keys());
        self.text(names[0])
    }

    pub fn csv(&self) -> Vec<Row> {
        rows(self.text("export.csv"), ',', '"')
    }

    pub fn dat(&self) -> Vec<Row> {
        rows(self.text("export.dat").trim_start_matches('\u{FEFF}'), '\u{14}', 'þ')
    }
}

/// Fails unless every line ends in CR LF and has as many values as the first.
pub fn rows(text: &str, separator: char, quote: char) -> Vec<Row> {
    let (mut lines, mut cells, mut cell, mut is_quoted) = (Vec::new(), Vec::new(), String::new(), false);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            _ if letter == quote && is_quoted && letters.next_if_eq(&quote).is_some() => cell.push(quote),
            _ if letter == quote => is_quoted = !is_quoted,
            _ if !is_quoted && letter == separator => cells.push(std::mem::take(&mut cell)),
            '\r' if !is_quoted && letters.next_if_eq(&'\n').is_some() => {
                cells.push(std::mem::take(&mut cell));
                lines.push(std::mem::take(&mut cells));
            }
            _ => cell.push(letter),
        }
    }
    assert!(cell.is_empty() && cells.is_empty() && lines.iter().all(|line| line.len() == lines[0].len()), "{text}");
    lines[1..].iter().map(|line| lines[0].iter().cloned().zip(line.iter().cloned()).collect()).collect()
}

pub fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}
