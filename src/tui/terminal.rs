//! The real terminal: its modes, its input, and noticing that it has gone.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::cursor::Show;
use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::execute;
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::backend::CrosstermBackend;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Signal, kill_current_process_group};

use super::app::{App, Effect};
use super::service::{Message, Sender};

/// The terminal in the workstation's modes, until this is dropped or its thread panics.
pub struct Terminal {
    /// Its destructor prints when it fails, and printing panics after a hang-up.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
}

impl Terminal {
    pub fn enter() -> io::Result<Terminal> {
        // One write for each frame, so that none is seen half drawn.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 17, io::stdout()));
        let terminal = Terminal { screen: ManuallyDrop::new(ratatui::Terminal::new(backend)?), has_mouse: false };
        // A worker's panic is caught, and becomes a problem or a notice. It must neither print nor end the screen.
        let (report, drawing) = (panic::take_hook(), thread::current().id());
        panic::set_hook(Box::new(move |panic| {
            if thread::current().id() == drawing {
                restore();
                report(panic);
            }
        }));
        terminal.set_modes()?;
        Ok(terminal)
    }

    pub(super) fn draw(&mut self, app: &mut App) -> io::Result<()> {
        for effect in std::mem::take(&mut app.effects) {
            self.carry_out(effect)?;
        }
        let frame = self.screen.draw(|frame| {
            if let Some(caret) = app.draw(frame.buffer_mut()) {
                frame.set_cursor_position(caret);
            }
        });
        frame.map(drop)
    }

    fn carry_out(&mut self, effect: Effect) -> io::Result<()> {
        match effect {
            Effect::Copy(text) => execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text.as_str())),
            Effect::Mouse(is_on) => {
                self.has_mouse = is_on;
                if is_on {
                    execute!(io::stdout(), EnableMouseCapture)
                } else {
                    execute!(io::stdout(), DisableMouseCapture)
                }
            }
            // `clear` would ask the terminal where its cursor is, and compete with the input thread for the answer.
            Effect::Repaint => {
                let size = self.screen.size()?;
                self.screen.resize(size.into())
            }
            Effect::Suspend => {
                restore();
                kill_current_process_group(Signal::TSTP)?;
                self.set_modes()?;
                self.carry_out(Effect::Mouse(self.has_mouse))?;
                self.carry_out(Effect::Repaint)
            }
        }
    }

    fn set_modes(&self) -> io::Result<()> {
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if !thread::panicking() {
            restore();
        }
    }
}

/// Each step is tried, whatever became of the others.
fn restore() {
    let _ = disable_raw_mode();
    let _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, Show);
    let _ = io::stdout().flush();
}

/// Nothing ever waits for these threads: crossterm's read does not return once the terminal has gone.
pub fn listen(messages: &Sender) {
    let keys = messages.clone();
    thread::spawn(move || {
        while event::read().is_ok_and(|event| keys.send(Message::Input(event)).is_ok()) {}
        let _ = keys.send(Message::HangUp);
    });
    // Under sudo or nohup no SIGHUP comes. With no event asked for, only a hang-up or an error ends the wait.
    let hang_up = messages.clone();
    thread::spawn(move || {
        let input = io::stdin();
        if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&input, PollFlags::empty())], None)).is_ok() {
            let _ = hang_up.send(Message::HangUp);
        }
    });
}
