//! A scratch directory with an archive in it, driven through the real binary.
#![allow(dead_code, clippy::unwrap_used)]

pub mod traces;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const SEPARATOR: &str = "From a@example.org Mon Jan  6 10:00:00 2020\n";

/// A plain message.
pub fn message(subject: &str, body: &str) -> String {
    format!(
        "From: Ada <ada@example.org>\nTo: bruno@example.org\nSubject: {subject}\n\
         Date: Mon, 6 Jan 2020 10:00:00 +0000\n\n{body}\n"
    )
}

/// A message with these attachments, by name and content.
pub fn message_with(subject: &str, attachments: &[(&str, &[u8])]) -> String {
    let mut text = "Content-Type: multipart/mixed; boundary=cut\n".to_owned() + &message(subject, "--cut\n\nAttached.");
    for (name, bytes) in attachments {
        let lines: Vec<_> = bytes.chunks(57).map(|line| base64_simd::STANDARD.encode_to_string(line)).collect();
        text += &format!(
            "--cut\nContent-Type: application/octet-stream\nContent-Disposition: attachment; filename=\"{name}\"\n\
             Content-Transfer-Encoding: base64\n\n{}\n",
            lines.join("\n")
        );
    }
    text + "--cut--\n"
}

pub fn mbox(messages: &[impl AsRef<str>]) -> String {
    messages.iter().map(|message| format!("{SEPARATOR}{}\n", message.as_ref())).collect()
}

/// Bytes that do not compress.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| random.u8(..)).take(length).collect()
}

/// Under `fuzz/run`, the tests' fixtures become the fuzzers' first inputs.
pub fn keep_as_seed(target: &str, bytes: &[u8]) {
    let Some(corpus) = std::env::var_os("MAILKEEP_FUZZ_SEEDS").filter(|_| bytes.len() < 1 << 18) else { return };
    let directory = Path::new(&corpus).join(target);
    fs::create_dir_all(&directory).unwrap();
    fs::write(directory.join(mailkeep::model::Digest::of(bytes).to_string()), bytes).unwrap();
}

/// The directory of public test files beside the checkout. Tests that use it are `#[ignore]`d.
pub fn shared() -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    assert!(path.is_dir(), "{} is missing", path.display());
    path
}

pub struct Outcome {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Outcome {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Outcome { code: output.status.code().unwrap_or(-1), stdout: output.stdout, stderr }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Outcome {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.text(), self.stderr);
        self
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Scratch {
        Scratch(tempfile::tempdir().unwrap())
    }

    /// With a path of the same length everywhere, for what is compared with a snapshot.
    pub fn of_fixed_length() -> Scratch {
        Scratch(tempfile::tempdir_in("/tmp").unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn archive(&self) -> PathBuf {
        self.path("archive")
    }

    /// Writes a file, and the directories above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        keep_as_seed(mailkeep::formats::Format::detect(content.as_ref()).into(), content.as_ref());
        fs::write(&path, content).unwrap();
        path
    }

    /// The binary, working in this directory and on its archive.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mailkeep"));
        command.args(args).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("MAILKEEP_ARCHIVE", self.archive()).env("HOME", self.0.path()).env_remove("XDG_DATA_HOME");
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        self.command(args).output().unwrap().into()
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Outcome {
        self.run(args).exits(0)
    }

    /// Writes a file and imports it, which must end without an ERROR.
    #[track_caller]
    pub fn import(&self, relative: &str, content: impl AsRef<[u8]>) {
        self.write(relative, content);
        self.ok(&["import", relative]);
    }

    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<Value> {
        self.ok(&["search", "--json", "--", query]).json_lines()
    }

    #[track_caller]
    pub fn count(&self, query: &str) -> usize {
        self.ok(&["search", "--count", "--", query]).text().trim().parse().unwrap()
    }

    /// The only record that matches.
    #[track_caller]
    pub fn only(&self, query: &str) -> Value {
        let mut records = self.search(query);
        assert_eq!(records.len(), 1, "`{query}` found {records:#?}");
        records.remove(0)
    }

    /// `show` with `--raw`, `--text` or `--html`.
    #[track_caller]
    pub fn show(&self, record: &Value, form: &str) -> Outcome {
        self.ok(&["show", record["id"].as_str().unwrap(), form])
    }

    #[track_caller]
    pub fn mailbox(&self, name: &str) -> Value {
        self.ok(&["mailbox", "get", name, "--json"]).json_lines().remove(0)
    }

    #[track_caller]
    pub fn report(&self, name: &str) -> Value {
        self.run(&["report", name, "--json"]).json_lines().remove(0)
    }

    #[track_caller]
    pub fn errors(&self) -> Vec<Value> {
        self.ok(&["jobs", "list", "--state", "ERROR", "--json"]).json_lines()
    }
}

/// A record's problem codes.
pub fn problems(record: &Value) -> Vec<&str> {
    record["problems"].as_array().unwrap().iter().map(|problem| problem["code"].as_str().unwrap()).collect()
}
