use jiff::tz::TimeZone;
use mailkeep::formats::{Context, mime};
use mailkeep::model::{Field, Fields, Kind, Time};
use mailkeep::render;

use crate::browser::hostile_html;
use crate::parsed::{GIF, base64, encoded_part, multipart, page, page_of_html, parse, record};
use crate::support::message_with;

fn heading(kind: Kind, fields: Fields) -> Vec<String> {
    let lines = render::heading(&record(kind, fields), &TimeZone::UTC);
    lines.into_iter().map(|(label, value)| format!("{label}: {value}")).collect()
}

fn shown(message: &str) -> String {
    render::plain_body(&mime::body(message.as_bytes(), &Context::default()), 40)
}

#[test]
fn a_mail_has_its_seven_lines() {
    let fields = parse(message_with("Offer", &[("a.gif", GIF)])).reading.fields;
    let expected = [
        "From: Ada <ada@example.org>",
        "To: bruno@example.org",
        "CC: ",
        "BCC: ",
        "Subject: Offer",
        "Sent Date: 2020-01-06 10:00:00 UTC",
        "Attachments: a.gif",
    ];
    assert_eq!(heading(Kind::Email, fields), expected);
}

#[test]
fn an_all_day_event_keeps_its_days_whatever_zone_wrote_it() {
    let midnight_in_berlin = 1_578_265_200;
    let mut fields = Fields::default();
    fields.set(Field::AllDay, true);
    fields.set_some(Field::StartDate, Time::from_unix(midnight_in_berlin));
    fields.set_some(Field::EndDate, Time::from_unix(midnight_in_berlin + 2 * 86_400));
    assert_eq!(heading(Kind::Calendar, fields), ["Start: 2020-01-06 (all day)", "End: 2020-01-07"]);
}

#[test]
fn the_terminal_gets_the_plain_text_unless_that_is_not_the_whole_body() {
    let html = format!("Content-Type: text/html\n\n<p>{}</p>", "word ".repeat(12));
    assert_eq!(
        shown(&multipart("alternative", &["\nthe sender's own plain words", &html])),
        "the sender's own plain words"
    );
    let laid_out = "word word word word word word word word\nword word word word\n";
    assert_eq!(shown(&multipart("alternative", &["\nSee HTML.", &html])), laid_out);
    assert_eq!(shown(&multipart("mixed", &[&html, "\nfooter"])), format!("{laid_out}\nfooter\n"));
}

#[test]
fn a_page_keeps_formatting_and_its_own_pictures() {
    let page = page_of_html(
        "<style><!-- body{margin:0} p.Big, td{font:14pt \"Segoe UI\";mso-x:1} --></style><body bgcolor=ffffcc>\
         <table border=1><tr><td style='color:rgb(1,2,3)'><font face=Arial><b>Bold</b></font></table>\
         <img src='cid:DOT%40example.org'><a href='https://example.org/'>link</a>",
    );
    let kept = [
        "mail-body{margin:0}",
        "mail-body p.Big,mail-body td{font:14pt \"Segoe UI\"}",
        "background-color:#ffffcc",
        "<td style=\"color:rgb(1,2,3)\"><font face=\"Arial\"><b>Bold</b>",
        &format!("<img src=\"data:image/gif;base64,{}\">", base64(GIF).trim()),
        "href=\"https://example.org/\"",
    ];
    for piece in kept {
        assert!(page.contains(piece), "{piece} in {page}");
    }
}

#[test]
fn a_picture_between_pieces_of_text_is_shown_there() {
    let picture = "Content-Disposition: inline\n".to_owned() + &encoded_part("image/gif", GIF);
    let page = page(multipart("mixed", &["\nbefore", &picture, "\nafter"]));
    let places = [">before<", "data:image/gif", ">after<"].map(|piece| page.find(piece).unwrap());
    assert!(places.is_sorted());
}

#[test]
fn a_page_names_nothing_remote_and_holds_no_script() {
    let page = page_of_html(&hostile_html("http://127.0.0.1:9"));
    for banned in ["127.0.0.1", "<script", "javascript:", "onerror", "onload", "<iframe", "<form", "fixed"] {
        assert!(!page.contains(banned), "{banned} in {page}");
    }
    assert!(page.contains("Content-Security-Policy") && page.contains("still here"));
}

#[test]
fn headers_and_plain_text_are_never_markup() {
    let page = page("Subject: </title><script> \u{202E}fdp.exe\n\n<b>text</b> \x1B[2J\n");
    assert!(page.contains("&lt;b&gt;text") && !page.contains("<script") && !page.contains(['\x1B', '\u{202E}']));
}

#[test]
fn html_that_is_nested_without_end_is_shown_as_text() {
    let html = "<div>".repeat(50_000) + "bottom";
    assert!(page_of_html(&html).contains(">bottom\n</pre>"));
    assert_eq!(shown(&format!("Content-Type: text/html\n\n{html}")), "bottom\n");
}
