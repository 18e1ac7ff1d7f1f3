//! Drawing the policies, the editor and the tree.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::{Policies, Subject, subject};
use crate::model::{WellKnown, thousands};
use crate::policy::PolicyError;
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::widgets::{Column, Row, Table, count};

const THREE_COLUMNS: u16 = 150;
const NUMBERS: u16 = 4;
const MOST_COMPLAINT_ROWS: usize = 3;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let [list, editor, tree] = if area.width >= THREE_COLUMNS {
        Layout::horizontal([Length(24), Fill(1), Fill(1)]).areas(area)
    } else {
        let [top, tree] = Layout::vertical([Fill(1), Fill(1)]).areas(area);
        let [list, editor] = Layout::horizontal([Length((area.width / 5).min(24)), Fill(1)]).areas(top);
        [list, editor, tree]
    };
    let subject = subject(app);
    draw_list(&mut app.policies, canvas, list);
    draw_tree(&mut app.policies, subject, canvas, tree);
    draw_editor(&mut app.policies, canvas, editor);
}

fn draw_list(screen: &mut Policies, canvas: &mut Canvas, area: Rect) {
    let is_focused = !screen.is_editing && !screen.is_in_tree;
    let inside = canvas.pane(area, &Line::plain("Policies"), &Line::default(), is_focused);
    let row = |at: usize| Row {
        cells: vec![Line::plain(&screen.drafts[at].name)],
        is_marked: screen.drafts[at].is_changed(),
    };
    let table = Table { columns: &[Column::new("", 1).growing(1)], length: screen.drafts.len(), is_focused };
    table.draw(canvas, inside, &mut screen.cursor, row);
}

fn draw_editor(screen: &mut Policies, canvas: &mut Canvas, area: Rect) {
    let Some(draft) = screen.drafts.get_mut(screen.cursor.at) else {
        let inside = canvas.pane(area, &Line::default(), &Line::default(), false);
        let start = Line::plain("Press ").and("a", look::HEADING).and(" to write one.", look::PLAIN);
        return canvas.message(inside, &[Line::plain("A policy says which folders of a mailbox are archived."), start]);
    };
    let note = Line::new(if draft.is_changed() || draft.saved.is_none() { "not saved" } else { "" }, look::WARNING);
    let inside = canvas.pane(area, &Line::new(&draft.name, look::STRONG), &note, screen.is_editing);

    // A line is no mistake while its completions are open.
    let typed = Some(draft.editor.row() + 1).filter(|_| screen.is_editing && screen.completion.is_open());
    let errors: Vec<&PolicyError> = screen.errors.iter().filter(|error| Some(error.line) != typed).collect();
    let error_at = |row: usize| errors.iter().find(|error| error.line == row + 1);
    let complaint = match error_at(draft.editor.row()).or(errors.first()) {
        Some(error) => Line::new(error.to_string(), look::BAD),
        None => Line::new(
            screen.outcome.warnings.last().filter(|_| typed.is_none()).map_or("", String::as_str),
            look::WARNING,
        ),
    };
    let complaint = if complaint.is_blank() { Vec::new() } else { complaint.wrap(inset(inside).width.into()) };
    let below = complaint.len().min(MOST_COMPLAINT_ROWS).min(usize::from(inside.height / 2)) as u16;
    let [upper, lower] = Layout::vertical([Fill(1), Length(below)]).areas(inside);
    canvas.lines(inset(lower), &complaint);

    let [numbers, text] = Layout::horizontal([Length(NUMBERS), Fill(1)]).areas(upper);
    let caret = draft.editor.draw(canvas, text, |row, text| match error_at(row) {
        Some(error) => coloured(text).and(format!("  ‹ {}", error.message), look::BAD.not_bold()),
        None => coloured(text),
    });
    let length = draft.editor.lines().len();
    for (row, place) in draft.editor.rows.window(text, length).zip(numbers.rows()) {
        let number = Line::faint(format!("{:3}", row + 1));
        canvas.line(place, &error_at(row).map_or(number, |_| Line::new(format!("!{:2}", row + 1), look::BAD)));
    }
    if screen.is_editing {
        canvas.caret = Some(caret);
        screen.completion.draw(canvas, caret);
    }
}

fn coloured(text: &str) -> Line {
    let verb_end = text.trim_start().find(' ').map_or(text.len(), |end| text.len() - text.trim_start().len() + end);
    let (verb, path) = text.split_at(verb_end);
    let style = match verb.trim().to_lowercase().as_str() {
        comment if comment.starts_with('#') => return Line::faint(text),
        "include" => look::GOOD.bold(),
        "exclude" => look::SPECIAL.bold(),
        _ => look::PLAIN,
    };
    let alias_end = if path.trim_start().starts_with('_') { path.find(['/', '\\']).unwrap_or(path.len()) } else { 0 };
    Line::new(verb, style).and(&path[..alias_end], look::ACCENT).and(&path[alias_end..], look::PLAIN)
}

fn draw_tree(screen: &mut Policies, subject: Option<Subject>, canvas: &mut Canvas, area: Rect) {
    let is_focused = screen.is_in_tree && !screen.is_editing;
    let Some(subject) = subject else {
        let inside = canvas.pane(area, &Line::plain("Folders"), &Line::default(), is_focused);
        return canvas.message(inside, &[Line::faint("With a mailbox in the archive, this shows what is in and out.")]);
    };
    let outcome = &screen.outcome;
    let totals = Line::new(format!("{} in", thousands(outcome.included)), look::GOOD).and("  ", look::PLAIN);
    let totals = totals.and(format!("{} out", thousands(outcome.excluded)), look::SPECIAL);
    let title = match &subject {
        Subject::New(newcomer) if newcomer.sources() > 1 => format!("the first of {}", subject.label()),
        _ => subject.label(),
    };
    let inside = canvas.pane(area, &Line::plain("Folders of ").and(title, look::STRONG), &totals, is_focused);
    if let Subject::New(_) = subject {
        let keys = if screen.is_editing { "Esc and then u" } else { "u" };
        canvas.footnote(area, &Line::new(format!("not archived yet: {keys} starts"), look::WARNING));
    }
    if canvas.loaded(inside, &screen.survey).is_none() {
        return;
    }
    let columns = [
        Column::new("", 3),
        Column::new("Folder", 16).growing(1),
        Column::new("Alias", 16).minor(1),
        Column::number("In", 9),
        Column::number("Out", 9),
    ];
    let row = |at: usize| {
        let own = &outcome.folders[at];
        // Folders above this one that are not listed themselves are spelled out.
        let is_listed = |depth: &usize| {
            outcome.folders[..at].binary_search_by(|other| other.folder.0[..].cmp(&own.folder.0[..*depth])).is_ok()
        };
        let indent = (1..own.folder.0.len()).rev().find(is_listed).unwrap_or(0);
        let name = if own.folder.is_top() { own.folder.label() } else { own.folder.0[indent..].join("/") };
        Row::from(vec![
            if own.selected { Line::new("in", look::GOOD) } else { Line::new("out", look::SPECIAL) },
            Line::new(format!("{}{name}", "  ".repeat(indent)), if own.selected { look::PLAIN } else { look::FAINT }),
            Line::new(own.alias.as_deref().unwrap_or_default().trim_start_matches(WellKnown::PREFIX), look::ACCENT),
            count(own.included, look::PLAIN),
            count(own.excluded, look::PLAIN),
        ])
    };
    Table { columns: &columns, length: outcome.folders.len(), is_focused }.draw(
        canvas,
        inside,
        &mut screen.tree_cursor,
        row,
    );
}
