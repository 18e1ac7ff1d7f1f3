//! `html`: a page for each item, its attachments, and an index that needs nothing but a browser.

use std::collections::HashMap;
use std::fmt::Write as _;

use anyhow::Result;
use jiff::tz::TimeZone;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::directory::{Batch, Content};
use super::names::{bucket, extension, file_name};
use super::{Family, Layout};
use crate::model::{Field, Kind, Record, plural, thousands};
use crate::render::{self, visible};

/// A browser takes seconds to lay out a much longer table.
const ROWS_PER_PAGE: usize = 2000;
/// A browser would run the scripts in these, and load what they link to.
const ACTIVE: [&str; 12] =
    ["htm", "html", "shtml", "xht", "xhtml", "svg", "svgz", "xml", "xsl", "xslt", "mht", "mhtml"];
const IN_LINKS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

const STYLE: &str = "\
body{margin:2em;font:15px/1.4 system-ui,sans-serif}table{border-collapse:collapse;width:100%}nav{margin:1em 0}
th{position:sticky;top:0;background:Canvas;border-bottom:1px solid}tbody tr:nth-child(even){background:#8881}
td,th{padding:.25em .6em;text-align:left;vertical-align:top}td{overflow-wrap:break-word;max-width:24em}
td:first-child{white-space:nowrap}";

pub struct Pages {
    pub zone: TimeZone,
    pub families: usize,
}

impl Layout for Pages {
    fn begin(&self, out: &mut Batch) -> Result<()> {
        if self.families == 0 {
            out.shared(&index_name(0)).extend((self.head(0) + &self.foot(0)).bytes());
        }
        Ok(())
    }

    fn write(&self, family: &Family, out: &mut Batch) -> Result<()> {
        let page = family.position / ROWS_PER_PAGE;
        let mut html = if family.position.is_multiple_of(ROWS_PER_PAGE) { self.head(page) } else { String::new() };
        if !family.records.is_empty() {
            html += &self.write_family(family, page, out)?;
        }
        if (family.position + 1).is_multiple_of(ROWS_PER_PAGE) || family.position + 1 == self.families {
            html += &self.foot(page);
        }
        out.shared(&index_name(page)).extend_from_slice(html.as_bytes());
        Ok(())
    }
}

impl Pages {
    /// Returns the family's row for the index. Children come first, so that a page links only to what was written.
    fn write_family(&self, family: &Family, page: usize, out: &mut Batch) -> Result<String> {
        let directory = format!("items/{}", bucket(family.position as u64));
        let mut links_of: HashMap<_, Vec<(String, String)>> = HashMap::new();
        for (at, stored) in family.records.iter().enumerate().rev() {
            let record = &stored.record;
            let mut links = links_of.remove(&Some(record.id.clone())).unwrap_or_default();
            let (title, number) = (title(record), family.records_before + at as u64 + 1);
            // A deep child's id is too long for a file name.
            let mark = if record.id.depth() > 4 { number.to_string() } else { record.id.to_string() };
            let (name, content) = if record.kind == Kind::File {
                let ending = if ACTIVE.contains(&extension(record).to_lowercase().as_str()) { ".txt" } else { "" };
                let own_name = title.rsplit(['/', '\\']).next().unwrap_or_default();
                (file_name(own_name, &mark, extension(record)) + ending, family.original(stored))
            } else {
                let anchors = links.drain(..).rev().map(|(name, title)| anchor(&name, &title));
                let all = [anchor(&format!("../../{}", index_name(page)), "Index")].into_iter().chain(anchors);
                let navigation = format!("<nav>{}</nav>\n", all.collect::<Vec<_>>().join(" · "));
                let body = family.archive.body(stored);
                let html = body.map(|body| render::page_with(record, &body, &self.zone, &navigation));
                (format!("{mark}.html"), html.map(Content::new))
            };
            // What a container holds is listed after it.
            if out.file(&record.id, &format!("{directory}/{name}"), content)? {
                links.push((name, title.to_owned()));
            }
            links_of.entry(record.id.parent()).or_default().extend(links);
        }
        let links = links_of.remove(&None).unwrap_or_default().into_iter().rev();
        let links: Vec<_> = links.map(|(name, title)| anchor(&format!("{directory}/{name}"), &title)).collect();
        let item = &family.records[0].record;
        let subject = if links.is_empty() { visible(title(item)) + " (not exported)" } else { links.join(" · ") };
        let places: Vec<_> =
            [item].into_iter().chain(family.copies()?.iter().map(|own| &own.record)).flat_map(Record::places).collect();
        let text = |field| visible(&item.fields.get(field).map(|value| value.to_string()).unwrap_or_default());
        let date = item.fields.time(Field::DocDate).map(|time| time.format("%Y-%m-%d %H:%M", &self.zone));
        let cells = [
            date.unwrap_or_default(),
            text(Field::FromDisplay),
            text(Field::ToDisplay),
            subject,
            text(Field::Attachments),
            visible(&places.join("; ")),
        ];
        Ok(format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>")))
    }

    fn head(&self, page: usize) -> String {
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>Exported mail</title>\n<style>\n{STYLE}\n</style>\n</head>\n<body>\n<h1>Exported mail</h1>\n\
             <p>{}. Times are in {}.</p>\n{}<table>\n<thead><tr><th>Date</th><th>From</th><th>To</th><th>Subject</th>\
             <th>Attachments</th><th>Folder</th></tr></thead>\n<tbody>\n",
            plural(self.families as u64, "item"),
            visible(self.zone.iana_name().unwrap_or("UTC")),
            self.pager(page)
        )
    }

    fn foot(&self, page: usize) -> String {
        format!("</tbody>\n</table>\n{}</body>\n</html>\n", self.pager(page))
    }

    fn pager(&self, page: usize) -> String {
        let last = self.families.saturating_sub(1) / ROWS_PER_PAGE;
        if last == 0 {
            return String::new();
        }
        let mut html = format!("<nav>Page {} of {}", thousands(page as u64 + 1), thousands(last as u64 + 1));
        for (label, other) in
            [("First", 0), ("Previous", page.saturating_sub(1)), ("Next", last.min(page + 1)), ("Last", last)]
        {
            if other != page {
                let _ = write!(html, " · {}", anchor(&index_name(other), label));
            }
        }
        html + "</nav>\n"
    }
}

fn title(record: &Record) -> &str {
    record.title().unwrap_or(if record.kind == Kind::File { "unnamed" } else { "(no subject)" })
}

fn anchor(path: &str, title: &str) -> String {
    format!("<a href=\"{}\">{}</a>", utf8_percent_encode(path, IN_LINKS), visible(title))
}

fn index_name(page: usize) -> String {
    if page == 0 { "index.html".to_owned() } else { format!("index-{}.html", page + 1) }
}
