//! Runs the real binary under `shim.c`, which lets the test decide about each change to a file.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Outcome, Scratch};

static SHIM: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let built = tempfile::NamedTempFile::new_in(directory).unwrap().into_temp_path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/shim.c");
    let status = Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&built).status().unwrap();
    assert!(status.success());
    built.persist(directory.join("faults-shim.so")).unwrap();
    directory.join("faults-shim.so")
});

/// A change that is about to be made.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// `write`, `sync`, `cut`, `rename` or `remove`.
    pub kind: String,
    pub path: PathBuf,
    /// Counted from 0. Writes in a row to one file share a moment.
    pub moment: usize,
}

impl Change {
    pub fn is_to_a_pack(&self) -> bool {
        self.path.extension().is_some_and(|ending| ending == "pack")
    }
}

pub enum Answer {
    Allow,
    Fail(i32),
    /// Sent before the change is allowed.
    Send(Signal),
    /// Sent in place of an answer, so that the change never ends.
    Strand(Signal),
}

/// The code is -1 if a signal ended the process.
pub fn supervise(scratch: &Scratch, args: &[&str], mut decide: impl FnMut(&Change) -> Answer) -> Outcome {
    let (mut socket, theirs) = UnixStream::pair().unwrap();
    let mut command = scratch.command(args);
    command.env("LD_PRELOAD", &*SHIM).env("FAULTS_ROOT", scratch.path("").components().as_path());
    let child = command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(command);
    let mut last: Option<Change> = None;
    for line in BufReader::new(socket.try_clone().unwrap()).lines().map_while(Result::ok) {
        let (kind, path) = line.split_once(' ').unwrap();
        let mut change = Change { kind: kind.to_owned(), path: path.into(), moment: 0 };

        let is_new = |last: &Change| kind != "write" || last.kind != kind || last.path != change.path;
        change.moment = last.as_ref().map_or(0, |last| last.moment + usize::from(is_new(last)));
        let answer = decide(last.insert(change));
        let errno = match answer {
            Answer::Allow => 0,
            Answer::Fail(errno) => errno,
            Answer::Send(signal) | Answer::Strand(signal) => {
                kill_process(Pid::from_child(&child), signal).map(|()| 0).unwrap()
            }
        };
        if !matches!(answer, Answer::Send(Signal::KILL) | Answer::Strand(_)) {
            let _ = socket.write_all(&[errno as u8]);
        }
    }
    child.wait_with_output().unwrap().into()
}
