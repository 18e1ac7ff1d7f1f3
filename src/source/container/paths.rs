//! Where members go. A member's name is a label: whatever it says, its file lies below the root and replaces no other.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// File systems allow 255 bytes, and a number may have to be added.
const LONGEST_NAME: usize = 230;
/// Directories below this many bytes are left out, so that the whole path stays within the system's limit.
const LONGEST_PATH: usize = 600;

pub struct Paths<'a> {
    root: &'a Path,
    /// The directory that was made last, as the container names it and on disk. Neighbours mostly share it.
    last: (Vec<String>, PathBuf),
    clashes: u64,
}

impl<'a> Paths<'a> {
    pub fn new(root: &'a Path) -> Paths<'a> {
        Paths { root, last: (Vec::new(), root.to_owned()), clashes: 1 }
    }

    /// Where the first member of this name lies.
    pub fn of(&self, name: &str) -> PathBuf {
        let (directories, own) = split(name);
        self.root.join(directories.join("/")).join(own)
    }

    pub fn create_directory(&mut self, name: &str) -> io::Result<()> {
        self.enter(directories(name)).map(drop)
    }

    /// Calls `create` until it finds a path that is not taken.
    pub fn create<T>(&mut self, name: &str, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(PathBuf, T)> {
        let (directories, own) = split(name);
        let mut path = self.enter(directories)?.join(&own);
        loop {
            match create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => self.clashes += 1,
                outcome => return outcome.map(|created| (path, created)),
            }
            path.set_file_name(numbered(&own, self.clashes));
        }
    }

    fn enter(&mut self, directories: Vec<String>) -> io::Result<&Path> {
        if directories != self.last.0 {
            let mut path = self.root.to_owned();
            for name in &directories {
                path.push(name);
                let mut numbers = 2..;
                while path.is_file() {
                    path.set_file_name(numbered(name, numbers.next().unwrap_or_default()));
                }
            }
            fs::create_dir_all(&path)?;
            self.last = (directories, path);
        }
        Ok(&self.last.1)
    }
}

fn split(name: &str) -> (Vec<String>, String) {
    let (above, own) = name.rsplit_once('/').unwrap_or(("", name));
    (directories(above), harmless(own).unwrap_or_else(|| "unnamed".to_owned()))
}

fn directories(path: &str) -> Vec<String> {
    let mut length = 0;
    let fits = |name: &String| {
        length += name.len() + 1;
        length <= LONGEST_PATH
    };
    path.split('/').filter_map(harmless).take_while(fits).collect()
}

/// A name that is too long keeps its end, where a Maildir has its flags.
fn harmless(name: &str) -> Option<String> {
    let start = name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME));
    (!matches!(name, "" | "." | "..")).then(|| name[start..].replace('\0', " "))
}

fn numbered(name: &str, number: u64) -> String {
    let (stem, ending) = name.split_at(name.rfind('.').filter(|&at| at > 0).unwrap_or(name.len()));
    format!("{stem} ({number}){ending}")
}
