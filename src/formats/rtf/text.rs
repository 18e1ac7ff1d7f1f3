//! All the text of an RTF document, whether or not a word processor would show it.

use super::fonts::Fonts;
use super::vocabulary::{Destination, link_target, separator};
use super::walk::{Scope, Sink};

#[derive(Default)]
pub struct Text {
    body: String,
    /// Notes, comments, hidden and deleted text. In their places they would split the body's words and phrases.
    asides: String,
    /// Whether the next aside is another one than the last.
    is_new_aside: bool,
    instruction: String,
}

impl Text {
    pub fn finish(mut self) -> String {
        self.body.truncate(self.body.trim_end().len());
        let asides = self.asides.trim();
        if !self.body.is_empty() && !asides.is_empty() {
            self.body.push_str("\n\n");
        }
        self.body + asides
    }

    fn push(&mut self, text: &str, scope: &Scope) {
        match scope.destination {
            Destination::Body | Destination::ListMarker if !scope.is_hidden && !scope.is_deleted => {
                self.body.push_str(text);
                self.is_new_aside = true;
            }
            Destination::Body | Destination::ListMarker | Destination::Margin | Destination::Inset => self.aside(text),
            Destination::FieldInstruction => self.instruction.push_str(text),
            _ => {}
        }
    }

    fn aside(&mut self, text: &str) {
        if std::mem::take(&mut self.is_new_aside) && !self.asides.ends_with('\n') {
            self.asides.push('\n');
        }
        self.asides.push_str(text);
    }
}

impl Sink for Text {
    fn enter(&mut self, destination: Destination) -> bool {
        use Destination::*;
        self.is_new_aside |= matches!(destination, Margin | Inset);
        matches!(destination, Margin | Inset | ListMarker | FieldInstruction | Wrapper)
    }

    fn text(&mut self, text: &str, scope: &Scope, _: &Fonts) {
        self.push(text, scope);
    }

    fn word(&mut self, word: &[u8], _: Option<i32>, scope: &Scope) {
        if let Some(separator) = separator(word) {
            self.push(separator, scope);
        }
    }

    fn leave(&mut self, destination: Destination) {
        self.is_new_aside |= destination != Destination::ListMarker;
        if destination == Destination::FieldInstruction
            && let Some(target) = link_target(&std::mem::take(&mut self.instruction))
        {
            self.aside(&target);
            self.is_new_aside = true;
        }
    }
}
