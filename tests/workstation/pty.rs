//! A process on a real pseudo-terminal.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

/// Only so that a failing test ends.
const GIVE_UP: Duration = Duration::from_secs(60);

pub struct Pty {
    master: Option<File>,
    child: Child,
    pub parser: vt100::Parser,
    /// All that the process has written.
    pub bytes: Vec<u8>,
}

impl Pty {
    /// Without `is_controlling` no SIGHUP comes, as under `sudo` or `nohup`.
    pub fn spawn(mut command: Command, is_controlling: bool) -> Pty {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        tcsetwinsize(&master, Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = || rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty()).unwrap();
        command.stdin(slave()).stdout(slave()).stderr(slave());
        let detach = move || {
            rustix::process::setsid()?;
            Ok(if is_controlling { rustix::process::ioctl_tiocsctty(rustix::stdio::stdin()) } else { Ok(()) }?)
        };
        // SAFETY: it makes two system calls, and allocates nothing.
        let child = unsafe { command.pre_exec(detach) }.spawn().unwrap();
        let parser = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        Pty { master: Some(master.into()), child, parser, bytes: Vec::new() }
    }

    pub fn send(&mut self, text: &str) -> &mut Pty {
        self.master.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Pty {
        self.until(|pty| pty.parser.screen().contents().contains(text))
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&mut Pty) -> bool) -> &mut Pty {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < GIVE_UP, "waited in vain, with:\n{}", self.parser.screen().contents());
            if !self.read() {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
        self
    }

    pub fn hang_up(&mut self) -> &mut Pty {
        self.master = None;
        self
    }

    #[track_caller]
    pub fn exit(&mut self) -> ExitStatus {
        self.until(|pty| pty.child.try_wait().unwrap().is_some() && !pty.read());
        self.child.wait().unwrap()
    }

    /// Whether the terminal is as a shell needs it.
    pub fn is_restored(&self) -> bool {
        let (screen, modes) = (self.parser.screen(), tcgetattr(self.master.as_ref().unwrap()).unwrap().local_modes);
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        modes.contains(LocalModes::ECHO | LocalModes::ICANON)
            && !(screen.alternate_screen() || screen.bracketed_paste() || screen.hide_cursor() || has_mouse)
    }

    pub fn has_written(&self, sequence: &str) -> bool {
        memchr::memmem::find(&self.bytes, sequence.as_bytes()).is_some()
    }

    fn read(&mut self) -> bool {
        let Some(mut master) = self.master.as_ref() else { return false };
        let mut chunk = [0; 1 << 16];
        let is_ready = poll(&mut [PollFd::new(&master, PollFlags::IN)], Some(&Timespec::default())) == Ok(1);
        let length = if is_ready { master.read(&mut chunk).unwrap_or(0) } else { 0 };
        self.parser.process(&chunk[..length]);
        self.bytes.extend(&chunk[..length]);
        length > 0
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
