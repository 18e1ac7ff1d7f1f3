//! Mail about runs, as a real SMTP server receives it. These need Python's aiosmtpd, and openssl.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::disk::Disk;
use crate::job::{Fault, JOB, Live, Site};

struct Smtp {
    process: Child,
    directory: PathBuf,
    port: u16,
}

impl Smtp {
    fn start(site: &Site<Disk>, mode: &str) -> Smtp {
        let directory = site.path(mode);
        fs::create_dir(&directory).unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                       -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        assert!(
            Command::new("openssl")
                .args(request.split_whitespace())
                .current_dir(&directory)
                .output()
                .unwrap()
                .status
                .success()
        );
        let mut python = Command::new("python3");
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/gdpr/smtp_server.py")).arg(&directory).arg(mode);
        let mut process = python.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let port = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("aiosmtpd is installed");
        Smtp { process, directory, port: port.unwrap().parse().unwrap() }
    }

    fn settings(&self, scheme: &str) -> String {
        let recipients = "recipients = ['Dana <dpo@example.org>', 'it@example.org']";
        format!("{recipients}\n[smtp]\nurl = '{scheme}://127.0.0.1:{}'\nfrom = 'mailkeep@example.org'\n", self.port)
    }

    /// The messages since the last call.
    fn take(&self) -> Vec<String> {
        let paths = fs::read_dir(&self.directory).unwrap().map(|entry| entry.unwrap().path());
        let read = |path| {
            let text = fs::read_to_string(&path).unwrap();
            fs::remove_file(path).unwrap();
            text.replace("=\r\n", "")
        };
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "eml")).map(read).collect()
    }
}

impl Drop for Smtp {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs aiosmtpd"]
fn each_choice_sends_one_message_for_its_runs_and_no_other() {
    let mut site = Site::indexed(Disk::start);
    let smtp = Smtp::start(&site, "plain");
    for (when, expected) in [("always", [1, 1, 1]), ("warning", [0, 1, 1]), ("error", [0, 0, 1]), ("never", [0, 0, 0])]
    {
        let runs = [("", None), ("excluded_folders = ['Nowhere']", None), ("", Some(Fault::Unreachable))];
        let sent = runs.map(|(line, fault)| {
            site.jobs = format!("{JOB}{line}\nnotify = '{when}'\n{}", smtp.settings("smtp"));
            site.live.set_fault(fault);
            site.run_job("job");
            smtp.take().len()
        });
        assert_eq!(sent, expected, "{when}");
    }
}

#[test]
#[ignore = "needs aiosmtpd"]
fn the_message_has_counts_and_nothing_from_the_mail() {
    let mut site = Site::indexed(Disk::start);
    let smtp = Smtp::start(&site, "plain");
    site.jobs = format!("{JOB}display_name = \"Staff\\r\\nBcc: other@example.org\"\n{}", smtp.settings("smtp"));
    site.live.delete("ada", "Old", "delta");
    site.live.put("ada", "Divorce", "lawyer", "");
    site.run_job("job").exits(3);
    let message = smtp.take().remove(0);
    assert!(
        message.starts_with("X-Recipients: dpo@example.org it@example.org\r\n") && !message.contains("\nBcc"),
        "{message}"
    );
    assert!(
        message.contains("1 removed, 1 failed; 4 items in 2 mailboxes") && message.contains("live/ada"),
        "{message}"
    );
    assert!(["Divorce", "lawyer", "delta", "ada@"].iter().all(|word| !message.contains(word)), "{message}");
}

#[test]
#[ignore = "needs aiosmtpd"]
fn tls_and_the_sign_in_are_checked_and_a_refusal_is_a_warning() {
    let mut site = Site::indexed(Disk::start);
    for (mode, scheme) in [("smtps", "smtps"), ("starttls", "smtp")] {
        let smtp = Smtp::start(&site, mode);
        let trust = format!("ca_file = {:?}", smtp.directory.join("cert.pem"));
        for (password, trust, arrives) in
            [("open sesame", &*trust, true), ("wrong word", &trust, false), ("open sesame", "", false)]
        {
            let sign_in =
                format!("username = 'mailkeep'\npassword = {{ file = {:?} }}", site.write("password", password));
            site.jobs = format!("{JOB}notify = 'always'\n{}{sign_in}\n{trust}\n", smtp.settings(scheme));
            let complaint = site.run_job("job").exits(0).stderr;
            assert_eq!(
                (smtp.take().len() == 1, !complaint.contains("notification was not sent")),
                (arrives, arrives),
                "{mode}: {complaint}"
            );
            assert!(!complaint.contains(password));
        }
    }
}
