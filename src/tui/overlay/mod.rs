//! What lies over a screen and takes its keys.

pub mod find;

pub mod menu;
pub mod prompt;
pub mod sheet;

pub use menu::{Entry, Menu};
pub use prompt::Prompt;

use super::App;
use super::widgets::Step;

pub enum Overlay {
    Prompt(Box<Prompt>),
    Menu(Menu),
    Sheet(sheet::Sheet),
}

impl Overlay {
    pub fn step(&mut self, step: Step) {
        match self {
            Overlay::Prompt(_) => {}
            Overlay::Menu(menu) => menu.step(step),
            Overlay::Sheet(sheet) => sheet.pager.step(step),
        }
    }
}

impl From<Prompt> for Overlay {
    fn from(prompt: Prompt) -> Overlay {
        Overlay::Prompt(Box::new(prompt))
    }
}

impl From<Menu> for Overlay {
    fn from(menu: Menu) -> Overlay {
        Overlay::Menu(menu)
    }
}

impl App {
    pub(super) fn open(&mut self, overlay: impl Into<Overlay>) {
        self.overlays.push(overlay.into());
    }

    /// The prompt that has the keys.
    pub(super) fn prompt(&mut self) -> Option<&mut Prompt> {
        if let Some(Overlay::Prompt(prompt)) = self.overlays.last_mut() { Some(prompt) } else { None }
    }
}
