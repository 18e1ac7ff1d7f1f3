//! A body as styled rows: emphasis, lists, tables and quotes, with each link's real target in a footnote.

use html2text::render::RichAnnotation;
use ratatui::style::Style;

use super::{Line, inline_css, look};
use crate::formats::{Body, html};
use crate::model::ScreenText;
use crate::render::deadline::Deadline;
use crate::render::plain::for_mail;

pub fn body(body: &Body, width: usize) -> Vec<Line> {
    let Some(html) = &body.html else { return text(&body.text, width) };
    match lay_out(html, width).filter(|lines| !lines.is_empty()) {
        Some(lines) => lines,
        None if body.text.trim().is_empty() => text(&html::to_text(html), width),
        None => text(&body.text, width),
    }
}

/// Plain text, with its quotes set off.
pub fn text(text: &str, width: usize) -> Vec<Line> {
    let safe = ScreenText::block(text.trim_end());
    safe.as_str().lines().flat_map(|row| Line::new(row.trim_end(), quoting(row)).wrap(width)).collect()
}

fn quoting(row: &str) -> Style {
    match row.chars().take_while(|letter| matches!(letter, '>' | ' ')).filter(|letter| *letter == '>').count() {
        0 => look::PLAIN,
        depth if depth % 2 == 1 => look::GOOD,
        _ => look::SPECIAL,
    }
}

fn lay_out(html: &str, width: usize) -> Option<Vec<Line>> {
    let (html, style_sheet) = inline_css::translate(html);
    let config = for_mail(html2text::config::rich(), &html)?.add_agent_css(&style_sheet).ok()?;
    let rows = config.lines_from_read(Deadline::new(&html), width.max(10)).ok()?;
    let mut lines: Vec<Line> = Vec::new();
    for row in rows {
        let words: String = row.chars().collect();
        let is_title = words.starts_with('#') && words.trim_start_matches('#').starts_with(' ');
        let base = if is_title { look::STRONG } else { quoting(&words) };
        let runs = row.tagged_strings().map(|run| (&run.s, run.tag.iter().fold(base, annotate)));
        let line = runs.fold(Line::default(), |line, (text, style)| line.and(text, style));
        // Spacer cells and empty paragraphs leave runs of blank rows.
        if !line.is_blank() {
            lines.extend(line.wrap(width).into_iter().filter(|row| !row.is_blank()));
        } else if lines.last().is_some_and(|last| !last.is_blank()) {
            lines.push(Line::default());
        }
    }
    Some(lines)
}

/// The sender's own colours are never read: they could hide text, or imitate a notice.
fn annotate(style: Style, annotation: &RichAnnotation) -> Style {
    match annotation {
        RichAnnotation::Strong => style.bold(),
        RichAnnotation::Emphasis => style.italic(),
        RichAnnotation::Strikeout => style.crossed_out(),
        RichAnnotation::Link(_) => style.patch(look::LINK),
        RichAnnotation::Image(_) => style.dim(),
        RichAnnotation::Code => style.patch(look::SPECIAL),
        RichAnnotation::Colour(colour) => style.patch(inline_css::emphasis(colour)),
        _ => style,
    }
}
