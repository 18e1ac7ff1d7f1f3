//! What happens when a reader hangs, crashes or blows up, and what it cannot do.

use std::fs;
use std::io::{Cursor, Write};
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::fixtures::zip_options;
use crate::limits::{assert_all_archived, write_between_messages};
use crate::support::{Scratch, message_with, problems};

const IMPORT: &[&str] = &["import", "mail", "--password-file", "passwords"];

/// A mailbox with a zip that keeps its reader busy for minutes, trying passwords on its second member.
/// A small document follows it.
fn endless_mailbox() -> Scratch {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let locked = zip_options().with_aes_encryption(zip::AesMode::Aes256, "not in the list");
    for (name, options) in [("first.txt", zip_options()), ("second.txt", locked)] {
        writer.start_file(name, options).unwrap();
        writer.write_all(b"heron").unwrap();
    }
    let slow = writer.finish().unwrap().into_inner();
    let scratch = Scratch::new();
    write_between_messages(&scratch, message_with("Slow", &[("slow.zip", &slow), ("next.rtf", br"{\rtf1 egret}")]));
    scratch.write("passwords", (0..200_000).map(|number| format!("guess{number}\n")).collect::<String>());
    scratch
}

#[track_caller]
fn assert_only_the_zip_suffered(scratch: &Scratch, code: &str, reason: &str) {
    assert_all_archived(scratch);
    let zip = scratch.only("name:slow.zip");
    assert!(problems(&zip) == [code] && zip["problems"].to_string().contains(reason), "{zip}");
    assert_eq!((scratch.count("heron"), scratch.count("egret")), (1, 1));
}

/// An import whose reader is at work on the slow zip. Dropping it ends the import.
struct Running {
    import: Child,
    reader: Pid,
}

impl Running {
    fn start(mut command: Command) -> Running {
        let import = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut running = Running { reader: Pid::from_child(&import), import };
        running.reader = wait_for(|| {
            assert!(running.import.try_wait().unwrap().is_none(), "the import ended first");
            let threads = fs::read_dir(format!("/proc/{}/task", running.import.id())).ok()?.flatten();
            let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
            let children: String = lists.collect();
            let mut children = children.split_whitespace().filter_map(|id| Pid::from_raw(id.parse().ok()?));
            // In ticks of processor time, which only the slow zip adds up to.
            children.find(|&child| statistic(child, 11).is_some_and(|ticks| ticks.parse::<u64>().unwrap() > 50))
        });
        running
    }

    fn about_reader(&self, file: &str) -> String {
        fs::read_to_string(format!("/proc/{}/{file}", self.reader.as_raw_nonzero())).unwrap()
    }

    fn wait_until_reader_is_gone(&self) {
        wait_for(|| statistic(self.reader, 0).is_none_or(|state| state == "Z").then_some(()));
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.import.kill(), self.import.wait());
    }
}

/// A field of `/proc/PID/stat`, counted from the state.
fn statistic(process: Pid, field: usize) -> Option<String> {
    let line = fs::read_to_string(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    line.rsplit_once(") ")?.1.split(' ').nth(field).map(str::to_owned)
}

fn wait_for<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    (0..3000).find_map(|_| look().or_else(|| (pause(), None).1)).expect("it never happened")
}

#[test]
fn a_reader_that_does_not_finish_is_stopped_at_the_deadline() {
    let scratch = endless_mailbox();
    scratch.write("archive/config.toml", "[limits]\ndocument_seconds = 2\n");
    scratch.ok(IMPORT);
    assert_only_the_zip_suffered(&scratch, "limit", "document_seconds");
}

#[test]
fn a_reader_that_needs_too_much_memory_is_stopped() {
    // Each byte becomes a euro sign of three.
    let wide = [&br"{\rtf1 heron "[..], &vec![0x80; 12 << 20], b"}"].concat();
    let scratch = Scratch::new();
    write_between_messages(&scratch, wide);
    scratch.write("archive/config.toml", "[limits]\ndocument_memory_bytes = 20_000_000\n");
    scratch.ok(&["import", "mail"]);
    assert_all_archived(&scratch);
    assert!(scratch.only("problem:limit")["problems"].to_string().contains("document_memory_bytes"));
}

#[test]
fn a_crash_costs_one_record_even_after_the_program_file_is_replaced() {
    let scratch = endless_mailbox();
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = directory.path().join("mailkeep");
    fs::hard_link(env!("CARGO_BIN_EXE_mailkeep"), &program).unwrap();
    let mut command = Command::new(&program);
    command.args(IMPORT).current_dir(scratch.path("")).env("MAILKEEP_ARCHIVE", scratch.archive());
    let mut running = Running::start(command);
    fs::remove_file(&program).unwrap();
    fs::write(&program, "no program").unwrap();
    kill_process(running.reader, Signal::ABORT).unwrap();
    assert!(running.import.wait().unwrap().success());
    assert_only_the_zip_suffered(&scratch, "corrupt", "crashed");
}

#[test]
fn a_reader_is_confined_knows_no_secret_and_dies_with_its_parent() {
    let scratch = endless_mailbox();
    let mut running = Running::start(scratch.command(IMPORT));
    assert_eq!(running.about_reader("cmdline"), "mailkeep\0--isolated-reader\0");
    assert_eq!(running.about_reader("environ"), "");
    let status = running.about_reader("status");
    assert!(status.contains("Seccomp:\t2") && status.contains("NoNewPrivs:\t1"), "{status}");
    for file in fs::read_dir(format!("/proc/{}/fd", running.reader.as_raw_nonzero())).unwrap() {
        let target = fs::read_link(file.unwrap().path()).unwrap().display().to_string();
        assert!(target.starts_with("socket:") || target == "/dev/null" || target.ends_with("/statm"), "{target}");
    }
    running.import.kill().unwrap();
    running.wait_until_reader_is_gone();
}

#[test]
fn an_interrupt_ends_the_read_and_blames_no_document() {
    let scratch = endless_mailbox();
    let mut running = Running::start(scratch.command(IMPORT));
    kill_process(running.reader, Signal::INT).unwrap();
    kill_process(Pid::from_child(&running.import), Signal::INT).unwrap();
    wait_for(|| running.import.try_wait().unwrap());
    running.wait_until_reader_is_gone();
    scratch.ok(&["import", "mail"]);
    assert_all_archived(&scratch);
    assert_eq!((problems(&scratch.only("name:slow.zip")), scratch.count("problem:encrypted")), (vec![], 1));
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn confined_code_cannot_touch_a_file_or_start_a_program() {
    let scratch = Scratch::new();
    let (file, other) = (scratch.write("archive/catalog", "kept"), scratch.path("archive/other"));
    // The filter binds only the thread that asks for it.
    let attempts = std::thread::scope(|scope| {
        let confined = scope.spawn(|| {
            mailkeep::extract::isolation::forbid_system_calls().unwrap();
            [
                fs::write(&file, "changed"),
                fs::write(&other, "new"),
                fs::read(&file).map(drop),
                fs::remove_file(&file),
                fs::rename(&file, &other),
                fs::create_dir(&other),
                std::os::unix::net::UnixDatagram::unbound().map(drop),
                Command::new("true").status().map(drop),
            ]
        });
        confined.join().unwrap()
    });
    assert!(
        attempts.iter().all(|attempt| attempt.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::EPERM)))
    );
    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), other.exists()), ("kept", false));
}
