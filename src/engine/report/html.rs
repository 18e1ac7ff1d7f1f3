//! A report as one self-contained page.

use jiff::tz::TimeZone;

use super::{Report, Section};
use crate::render::{is_number, visible};

const STYLE: &str = "\
body{margin:2em auto;max-width:60em;padding:0 1em;font:15px/1.4 system-ui,sans-serif}
h2{margin:1.5em 0 .4em;font-size:1.1em}h2:first-child{font-size:1.6em}
table{border-collapse:collapse}th{border-bottom:1px solid}
td,th{padding:.15em 1.2em .15em 0;text-align:left;vertical-align:top}
td:last-child{overflow-wrap:anywhere}td.number{text-align:right;font-variant-numeric:tabular-nums}";

impl Report {
    pub fn html(&self, zone: &TimeZone) -> String {
        let sections: String = self.sections(zone).iter().map(section).collect();
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>Completeness report for {}</title>\n<style>\n{STYLE}\n</style>\n</head>\n\
             <body>\n{sections}</body>\n</html>\n",
            visible(&self.mailbox.name)
        )
    }
}

fn section(Section { title, columns, rows }: &Section) -> String {
    let cell = |cell: &String| {
        let class = if !columns.is_empty() && is_number(cell) { " class=\"number\"" } else { "" };
        format!("<td{class}>{}</td>", visible(cell))
    };
    let heads: String = columns.iter().map(|column| format!("<th>{column}</th>")).collect();
    let rows = rows.iter().map(|row| row.iter().map(cell).collect::<String>());
    let rows: String =
        [heads].into_iter().chain(rows).filter(|row| !row.is_empty()).map(|row| format!("<tr>{row}</tr>\n")).collect();
    format!("<h2>{}</h2>\n<table>\n{rows}</table>\n", visible(title))
}
