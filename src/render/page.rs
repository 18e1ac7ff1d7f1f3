//! A record as one page of HTML, in the style of Outlook's printed memo.

use jiff::tz::TimeZone;

use super::heading;
use super::sanitize::{BODY_ELEMENT, Sanitized, sanitize};
use crate::formats::{Body, html};
use crate::model::{Record, ScreenText};

/// The second line of defence: sanitising has already removed whatever this forbids.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// Containment makes `main` the edge of the world for everything in it, whatever its margins and transforms.
const STYLE: &str = "\
html{color-scheme:only light}
body{margin:24px 32px;background:#fff;color:#000;font:11pt Calibri,Carlito,'Segoe UI',Arial,sans-serif}
body>header{margin-bottom:16px}
body>header h1{margin:0 0 6px;padding-bottom:2px;border-bottom:3px solid #000;font-size:13pt}
body>header table{border-collapse:collapse}
body>header th{width:9em;padding:1px 12px 1px 0;text-align:left;vertical-align:top;white-space:nowrap}
body>header td{padding:1px 0;overflow-wrap:anywhere}
body>header p{margin:8px 0 0;padding:4px 8px;background:#fff4ce}
body>header nav{margin-top:8px}
body>main{display:block;position:relative;contain:paint;isolation:isolate;overflow:auto}
";

/// One self-contained page that runs no script and loads nothing.
pub fn page(record: &Record, body: &Body, zone: &TimeZone) -> String {
    page_with(record, body, zone, "")
}

/// The page with some HTML of our own below its heading.
pub fn page_with(record: &Record, body: &Body, zone: &TimeZone, navigation: &str) -> String {
    let title = visible(record.title().unwrap_or("(no subject)"));
    let mailbox = visible(&record.mailbox);
    let row = |(label, value): (&str, String)| format!("<tr><th>{label}:</th><td>{}</td></tr>\n", visible(&value));
    let rows: String = heading(record, zone).into_iter().map(row).collect();
    let unread = record.problems.iter().filter(|problem| problem.code.hides_text());
    let notices: String = unread.map(|own| format!("<p>Not all is shown: {}</p>\n", visible(&own.message))).collect();
    let Sanitized { style_sheet, html } = content(body);
    format!(
        "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <meta http-equiv=\"X-DNS-Prefetch-Control\" content=\"off\">\n\
         <meta name=\"referrer\" content=\"no-referrer\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         <title>{title}</title>\n\
         <style>\n{STYLE}{BODY_ELEMENT}{{display:flow-root}}\n</style>\n<style>\n{style_sheet}</style>\n\
         </head>\n<body>\n<header>\n<h1>{mailbox}</h1>\n<table>\n{rows}</table>\n{notices}{navigation}</header>\n\
         <main>{html}</main>\n</body>\n</html>\n",
        style_sheet = without_controls(&style_sheet),
        html = without_controls(&html),
    )
}

fn content(body: &Body) -> Sanitized {
    let as_text = |text: &str| Sanitized { style_sheet: String::new(), html: html::from_text(text) };
    match &body.html {
        Some(html) => sanitize(html, &body.pictures).unwrap_or_else(|| as_text(&html::to_text(html))),
        None => as_text(&body.text),
    }
}

/// A direction override could make a sender or a file name read as another.
pub fn visible(text: &str) -> String {
    html::escape(ScreenText::line(text).as_str())
}

/// The page may be written to a terminal.
fn without_controls(text: &str) -> String {
    text.replace("\r\n", "\n").replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), " ")
}
