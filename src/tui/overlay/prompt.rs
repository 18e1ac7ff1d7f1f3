//! A question that is answered with one line of text.

use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};

use super::Overlay;
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::widgets::{Completion, Editor};

type Listener = fn(&mut App, &str);
type Action = Box<dyn FnOnce(&mut App, String)>;

pub struct Prompt {
    pub label: String,
    pub editor: Editor,
    pub completion: Completion,
    /// Stands in the footer's place.
    pub hint: Line,
    /// Shown in a box above, for a question that needs more than its label.
    intro: Vec<Line>,
    initial: String,
    is_required: bool,
    /// Enter takes the chosen candidate, as in a list.
    pub is_picker: bool,
    /// Tab was pressed, so an only candidate is taken as soon as it arrives.
    pub is_eager: bool,
    /// How far back in the history the text is from.
    recalled: usize,
    /// Hears every change, and the first text again if the prompt is cancelled.
    listener: Option<Listener>,
    /// Gets the text before the caret, and calls `offer`.
    completer: Option<Listener>,
    action: Action,
}

impl Prompt {
    pub fn new(label: &str, action: impl FnOnce(&mut App, String) + 'static) -> Prompt {
        Prompt {
            label: label.to_owned(),
            editor: Editor::new(""),
            completion: Completion::default(),
            hint: Line::default(),
            intro: Vec::new(),
            initial: String::new(),
            is_required: false,
            is_picker: false,
            is_eager: false,
            recalled: 0,
            listener: None,
            completer: None,
            action: Box::new(action),
        }
    }

    /// Narrows a list with every key.
    pub fn filter(text: &str, listener: Listener) -> Prompt {
        Prompt::new("Filter", |_, _| {}).with_text(text).live(listener)
    }

    pub fn with_text(self, text: &str) -> Prompt {
        Prompt { editor: Editor::new(text), initial: text.to_owned(), ..self }
    }

    pub fn with_hint(self, hint: &str) -> Prompt {
        Prompt { hint: Line::faint(hint), ..self }
    }

    pub fn with_intro(self, intro: Vec<Line>) -> Prompt {
        Prompt { intro, ..self }
    }

    pub fn required(self) -> Prompt {
        Prompt { is_required: true, ..self }
    }

    pub fn live(self, listener: Listener) -> Prompt {
        Prompt { listener: Some(listener), ..self }
    }

    pub fn completing(self, completer: Listener) -> Prompt {
        Prompt { completer: Some(completer), ..self }
    }

    pub fn picking(self) -> Prompt {
        Prompt { is_picker: true, ..self }
    }

    pub fn offer(&mut self, completion: Completion) {
        self.completion = completion;
        if std::mem::take(&mut self.is_eager) && self.completion.has_one() {
            self.completion.press("Tab", &mut self.editor);
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, row: Rect, footer: Rect) {
        if !self.intro.is_empty() {
            let rows: Vec<_> = self.intro.iter().flat_map(|line| line.wrap(usize::from(row.width) - 4)).collect();
            let height = (rows.len() + 2).min(usize::from(row.y) - 1) as u16;
            let inside =
                canvas.pane(Rect { y: row.y - height, height, ..row }, &Line::default(), &Line::default(), true);
            canvas.lines(inset(inside), &rows);
        }
        Clear.render(row, canvas.buffer);
        let label = Line::new(format!("{}: ", self.label), look::HEADING).cut(usize::from(row.width) / 2);
        let (row, taken) = (inset(row), label.width() as u16);
        canvas.line(row, &label);
        let field = Rect { x: row.x + taken, width: row.width - taken, ..row };
        let caret = self.editor.draw(canvas, field, |_, text| Line::plain(text));
        canvas.caret = Some(caret);
        if !self.hint.is_blank() {
            Clear.render(footer, canvas.buffer);
            canvas.line(Rect { width: footer.width - 9, ..inset(footer) }.intersection(footer), &self.hint);
            canvas.line_right(inset(footer), &Line::new(" F1", look::HEADING).and(" help", look::PLAIN));
        }
        self.completion.draw(canvas, caret);
    }
}

pub fn changed(app: &mut App) {
    let Some(prompt) = app.prompt() else { return };
    let (text, before) = (prompt.editor.text(), prompt.editor.before_caret());
    for (listener, text) in [(prompt.listener, text), (prompt.completer, before)] {
        listener.into_iter().for_each(|listener| listener(app, &text));
    }
}

pub fn complete_now(app: &mut App) {
    if let Some(prompt) = app.prompt() {
        prompt.is_eager = true;
        changed(app);
    }
}

pub fn submit(app: &mut App) {
    let Some(prompt) = app.prompt() else { return };
    let picked = prompt.completion.chosen().filter(|_| prompt.is_picker);
    let text = picked.map_or_else(|| prompt.editor.text(), str::to_owned);
    if prompt.is_required && text.trim().is_empty() {
        prompt.hint = Line::new("This cannot be empty. Esc cancels.", look::WARNING);
    } else if let Some(Overlay::Prompt(prompt)) = app.overlays.pop() {
        let history = app.history.entry(prompt.label).or_default();
        history.retain(|earlier| *earlier != text);
        history.extend((!text.is_empty()).then(|| text.clone()));
        (prompt.action)(app, text);
    }
}

pub fn cancel(app: &mut App) {
    if let Some(Overlay::Prompt(prompt)) = app.overlays.pop()
        && let Some(listener) = prompt.listener
    {
        listener(app, &prompt.initial);
    }
}

/// Goes back through what was entered here before, or forward again.
pub fn recall(app: &mut App, steps: isize) {
    let Some(Overlay::Prompt(prompt)) = app.overlays.last_mut() else { return };
    let Some(history) = app.history.get(&prompt.label) else { return };
    prompt.recalled = prompt.recalled.saturating_add_signed(steps).min(history.len());
    let text = history.get(history.len() - prompt.recalled).unwrap_or(&prompt.initial).clone();
    prompt.editor = Editor::new(&text);
    if let Some(listener) = prompt.listener {
        listener(app, &text);
    }
}

/// Answers the open prompt as if `text` had been typed, and Enter.
pub fn answer(app: &mut App, text: &str) {
    if let Some(prompt) = app.prompt() {
        prompt.editor = Editor::new(text);
        changed(app);
        submit(app);
    }
}
