//! A body as text for a terminal.

use html2text::config::Config;
use html2text::render::TextDecorator;

use super::deadline::Deadline;
use super::outline::Outline;
use crate::formats::{Body, html};

const NARROWEST: usize = 20;

/// The sender's own plain text as it is, or else the HTML laid out in `width` columns. It is still mail's own text.
pub fn plain_body(body: &Body, width: usize) -> String {
    match &body.html {
        Some(html) if body.text.trim().is_empty() => lay_out(html, width).unwrap_or_else(|| html::to_text(html)),
        _ => body.text.clone(),
    }
}

/// What laying out mail's HTML needs, with or without styles. `None` if it is nested too deeply.
pub(super) fn for_mail<D: TextDecorator>(config: Config<D>, html: &str) -> Option<Config<D>> {
    let config = config.link_footnotes(true).no_link_wrapping().unicode_strikeout(false);
    let config = if Outline::of(html)?.has_layout_tables { config.raw_mode(true) } else { config };
    config.add_agent_css("iframe, title, xml { display: none; }").ok()
}

fn lay_out(html: &str, width: usize) -> Option<String> {
    let config = for_mail(html2text::config::plain_no_decorate(), html)?.no_table_borders();
    let laid_out = config.string_from_read(Deadline::new(html), width.max(NARROWEST)).ok()?;
    // Spacer cells and empty paragraphs leave runs of blank lines.
    let mut text = String::with_capacity(laid_out.len());
    for line in laid_out.lines().map(str::trim_end) {
        if !line.is_empty() || !(text.is_empty() || text.ends_with("\n\n")) {
            text.extend([line, "\n"]);
        }
    }
    Some(text)
}
