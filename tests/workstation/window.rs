//! A workstation on a buffer. After each key it waits until no work is outstanding, never for a fixed time.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use mailkeep::tui::{App, Launch, Theme};
use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::Rect;

use crate::support::Scratch;

pub struct Window {
    pub app: App,
    pub buffer: Buffer,
}

impl Window {
    pub fn open(scratch: &Scratch) -> Window {
        Window::launch(Launch { directory: scratch.archive(), ..Launch::default() })
    }

    pub fn launch(launch: Launch) -> Window {
        let mut window = Window { app: App::new(launch, Theme::default()).unwrap(), buffer: Buffer::default() };
        window.resize(80, 24);
        window
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Window {
        self.buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.settle()
    }

    /// Keys by their names, with spaces between them.
    pub fn press(&mut self, keys: &str) -> &mut Window {
        keys.split(' ').fold(self, |window, name| window.send(Event::Key(key(name))))
    }

    pub fn write(&mut self, text: impl AsRef<str>) -> &mut Window {
        text.as_ref().chars().for_each(|letter| self.app.handle(Event::Key(KeyCode::Char(letter).into())));
        self.settle()
    }

    /// Writes the text and presses Enter.
    pub fn answer(&mut self, text: impl AsRef<str>) -> &mut Window {
        self.write(text).press("Enter")
    }

    pub fn send(&mut self, event: Event) -> &mut Window {
        self.app.handle(event);
        self.settle()
    }

    pub fn rows(&self) -> Vec<String> {
        let row = |cells: &[Cell]| {
            let is_covered = |at: usize| at > 0 && cells[at - 1].symbol().cell_width() > 1;
            (0..cells.len()).filter(|at| !is_covered(*at)).map(|at| cells[at].symbol()).collect::<String>()
        };
        self.buffer.content.chunks(self.buffer.area.width.max(1).into()).map(row).collect()
    }

    pub fn text(&self) -> String {
        self.rows().iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n")
    }

    /// Any run of spaces on the screen counts as one.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Window {
        assert!(self.has(text), "`{text}` is not on the screen:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Window {
        assert!(!self.has(text), "`{text}` is on the screen:\n{}", self.text());
        self
    }

    /// The first cell of the last place where the text stands.
    #[track_caller]
    pub fn cell(&self, text: &str) -> &Cell {
        let cells = &self.buffer.content;
        let starts =
            |at: &usize| text.chars().zip(&cells[*at..]).all(|(letter, cell)| cell.symbol().starts_with(letter));
        &cells
            [(0..cells.len() - text.len()).rfind(starts).unwrap_or_else(|| panic!("no `{text}` in:\n{}", self.text()))]
    }

    fn has(&self, text: &str) -> bool {
        self.rows().iter().any(|row| row.split_whitespace().collect::<Vec<_>>().join(" ").contains(text))
    }

    fn settle(&mut self) -> &mut Window {
        loop {
            self.buffer.reset();
            self.app.draw(&mut self.buffer);
            if !self.app.settle() {
                return self;
            }
        }
    }
}

pub fn key(name: &str) -> KeyEvent {
    let letter = |name: &str| KeyCode::Char(name.parse().unwrap());
    match name.split_once('-') {
        Some(("Ctrl", name)) => KeyEvent::new(letter(name), KeyModifiers::CONTROL),
        Some(("Alt", name)) => KeyEvent::new(letter(name), KeyModifiers::ALT),
        _ => KeyEvent::from(match name {
            "Enter" => KeyCode::Enter,
            "Esc" => KeyCode::Esc,
            "Tab" => KeyCode::Tab,
            "Shift-Tab" => KeyCode::BackTab,
            "Space" => KeyCode::Char(' '),
            "Backspace" => KeyCode::Backspace,
            "Up" => KeyCode::Up,
            "Down" => KeyCode::Down,
            "PgDn" => KeyCode::PageDown,
            "F1" => KeyCode::F(1),
            _ => letter(name),
        }),
    }
}
