//! One IMAP connection. [`Command`] is all that it can send, and nothing in that changes a mailbox.

use std::time::Duration;

use url::Url;

use super::reply::{self, Reply, Status, Token};
use crate::config::is_loopback;
use crate::model::{Cause, Failure};
use crate::source::server::net::{Dialer, Fault, Reusable, Stream};

pub enum Command<'a> {
    Capability,
    StartTls,
    Login {
        user: &'a str,
        password: &'a str,
    },
    Authenticate {
        mechanism: &'static str,
        answer: &'a str,
    },
    EnableQresync,
    Namespace,
    List {
        with_special_use: bool,
    },
    /// Unlike SELECT, this forbids every change, even to `\Recent`.
    Examine {
        name: &'a [u8],
        since: Option<(u32, u64)>,
    },
    ListItems {
        with_labels: bool,
    },
    Sizes {
        uids: &'a str,
    },
    Fetch {
        uids: &'a str,
    },
}

impl Command<'_> {
    /// Its lines. The server asks for each after the first.
    fn lines(&self) -> Vec<Vec<u8>> {
        let line = |text: &str| vec![text.as_bytes().to_vec()];
        match *self {
            Command::Capability => line("CAPABILITY"),
            Command::StartTls => line("STARTTLS"),
            Command::Login { user, password } => with_strings("LOGIN", &[user.as_bytes(), password.as_bytes()], ""),
            Command::Authenticate { mechanism, answer } => {
                vec![format!("AUTHENTICATE {mechanism}").into(), base64_simd::STANDARD.encode_to_string(answer).into()]
            }
            Command::EnableQresync => line("ENABLE QRESYNC"),
            Command::Namespace => line("NAMESPACE"),
            Command::List { with_special_use: true } => line(r#"LIST "" "*" RETURN (SPECIAL-USE)"#),
            Command::List { with_special_use: false } => line(r#"LIST "" "*""#),
            Command::Examine { name, since } => {
                let since = since.map(|(validity, modseq)| format!(" (QRESYNC ({validity} {modseq}))"));
                with_strings("EXAMINE", &[name], &since.unwrap_or_default())
            }
            Command::ListItems { with_labels: true } => line("UID FETCH 1:* (UID FLAGS RFC822.SIZE X-GM-LABELS)"),
            Command::ListItems { with_labels: false } => Command::Sizes { uids: "1:*" }.lines(),
            Command::Sizes { uids } => line(&format!("UID FETCH {uids} (UID FLAGS RFC822.SIZE)")),
            Command::Fetch { uids } => line(&format!("UID FETCH {uids} (UID FLAGS INTERNALDATE BODY.PEEK[])")),
        }
    }
}

/// What cannot stand in quotes goes as a literal, so that no name can end the command.
fn with_strings(verb: &str, strings: &[&[u8]], ending: &str) -> Vec<Vec<u8>> {
    let (mut lines, mut line) = (Vec::new(), verb.as_bytes().to_vec());
    for string in strings {
        if string.iter().all(|byte| (b' '..=b'~').contains(byte)) {
            let escaped = String::from_utf8_lossy(string).replace('\\', r"\\").replace('"', "\\\"");
            line.extend(format!(" \"{escaped}\"").bytes());
        } else {
            line.extend(format!(" {{{}}}", string.len()).bytes());
            lines.push(std::mem::replace(&mut line, string.to_vec()));
        }
    }
    line.extend(ending.bytes());
    lines.push(line);
    lines
}

pub struct Session {
    stream: Stream,
    sent: u32,
    is_in_step: bool,
    capabilities: Vec<Token>,
    pub greeting: String,
    pub largest_item: u64,
    pub has_qresync: bool,
    /// The name and the UIDVALIDITY of the folder that is open.
    pub examined: Option<(Vec<u8>, u32)>,
}

impl Reusable for Session {
    fn is_reusable(&self) -> bool {
        self.is_in_step
    }
}

impl Session {
    /// Connects, and makes sure that a password would be encrypted.
    pub fn open(dialer: &Dialer, url: &Url) -> Result<Session, Fault> {
        let mut stream = dialer.dial(url)?;
        let greeting = match reply::read(&mut stream, 0)? {
            Reply::Status(status) if status.verdict == "OK" => status.text,
            // PREAUTH too, since it rules out STARTTLS and leaves open whose mailbox this is.
            Reply::Status(status) => return Err(closed(&status)),
            _ => return Err(Fault::malformed("it is no IMAP greeting")),
        };
        let mut session = Session {
            stream,
            sent: 0,
            is_in_step: true,
            capabilities: Vec::new(),
            greeting,
            largest_item: 1 << 20,
            has_qresync: false,
            examined: None,
        };
        session.ask_capabilities()?;
        let needs_tls = !is_loopback(url) || session.offers("LOGINDISABLED") || dialer.network.ca_file.is_some();
        if url.scheme() == "imap" && needs_tls {
            if !session.offers("STARTTLS") {
                let message = "the server does not offer STARTTLS, so no password is sent; use imaps://";
                return Err(Failure::new(Cause::Unreachable, message).into());
            }
            session.run(Command::StartTls, drop)?;
            session.stream = dialer.secure(session.stream, url).map_err(|fault| fault.during("STARTTLS"))?;
            session.ask_capabilities()?;
        }
        Ok(session)
    }

    pub fn ask_capabilities(&mut self) -> Result<(), Fault> {
        self.capabilities = self.data(Command::Capability, "CAPABILITY")?.concat();
        Ok(())
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|own| own.is(capability))
    }

    /// The replies that start with `word`, without it.
    pub fn data(&mut self, command: Command, word: &str) -> Result<Vec<Vec<Token>>, Fault> {
        let mut found = Vec::new();
        self.run(command, |reply| match reply {
            Reply::Data(tokens) if tokens.first().is_some_and(|first| first.is(word)) => {
                found.push(tokens[1..].to_vec())
            }
            _ => {}
        })?;
        Ok(found)
    }

    /// Runs a command that must succeed.
    pub fn run(&mut self, command: Command, hear: impl FnMut(Reply)) -> Result<(), Fault> {
        let status = self.attempt(command, hear)?;
        if status.verdict == "OK" { Ok(()) } else { Err(refusal(&status)) }
    }

    /// Runs a command, and returns how the server ended it.
    pub fn attempt(&mut self, command: Command, mut hear: impl FnMut(Reply)) -> Result<Status, Fault> {
        self.sent += 1;
        self.is_in_step = false;
        let (tag, mut lines) = (format!("k{}", self.sent), command.lines().into_iter());
        self.stream.send(&[tag.as_bytes(), b" ", &lines.next().unwrap_or_default(), b"\r\n"].concat())?;
        // After a failed XOAUTH2 the server wants an empty line before it says no.
        let mut lines = lines.chain([Vec::new()]);
        loop {
            match reply::read(&mut self.stream, self.largest_item)? {
                Reply::Continue => {
                    let line = lines.next().ok_or_else(|| Fault::malformed("it keeps asking for more"))?;
                    self.stream.send(&[&line[..], b"\r\n"].concat())?;
                }
                Reply::Status(status) if status.tag == tag => {
                    // Exchange hangs up after saying that it throttles.
                    self.is_in_step = status.verdict != "BAD";
                    return Ok(status);
                }
                Reply::Status(status) if status.verdict == "BYE" => return Err(closed(&status)),
                reply => hear(reply),
            }
        }
    }
}

fn closed(status: &Status) -> Fault {
    Fault::Passing(Failure::new(Cause::Unreachable, format!("the server ended the connection: {}", status.text)))
}

pub fn refusal(status: &Status) -> Fault {
    let has = |codes: &[&str]| codes.iter().any(|code| status.code(code).is_some());
    let failure = |cause| Failure::new(cause, format!("the server says: {}", status.text));
    if let Some((_, wait)) = status.text.split_once("Suggested Backoff Time: ") {
        Fault::Throttled(wait.split(' ').next().and_then(|wait| wait.parse().ok()).map(Duration::from_millis))
    } else if has(&["THROTTLED"]) {
        Fault::Throttled(None)
    } else if has(&["UNAVAILABLE", "INUSE", "LIMIT"]) {
        Fault::Passing(failure(Cause::Unreachable))
    } else if has(&["NOPERM"]) {
        failure(Cause::Refused).into()
    } else {
        failure(Cause::Undelivered).into()
    }
}
