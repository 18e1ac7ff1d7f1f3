//! Seeded random input: nothing panics, and what can be checked holds.

use std::collections::HashSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use mailkeep::formats::{Context, Format, charset, html, mbox, mime};
use mailkeep::render;

use crate::parsed::{GIF, Parsed, encoded_part, multipart, page, page_of_html, parse};
use crate::support::{self, message};
use crate::wrappers::Lengths;

const PIECES: &[&str] = &[
    "\n",
    "\r\n",
    "\n\n",
    " ",
    "\"",
    "'",
    "\\",
    "(",
    ")",
    "<",
    ">",
    "=",
    "=?",
    "?=",
    "=?utf-8?Q?",
    ";",
    ":",
    ",",
    "@",
    "*",
    "%",
    "&",
    "&#",
    "--",
    "<!--",
    "</",
    "é",
    "日",
    "\0",
    "\x1B$B",
    "99999999999999999999",
    "\nFrom ",
    "{",
    "}",
    "url(",
    "/*",
    "\nbegin 644 x\n",
];

fn mutated(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..12) {
        let at = random.usize(..=bytes.len());
        let end = bytes.len().min(at + random.usize(..3) * random.usize(..20));
        let piece = if random.u8(..8) == 0 { &[random.u8(..)] } else { random.choice(PIECES).unwrap().as_bytes() };
        bytes.splice(at..end, piece.iter().copied());
    }
    bytes.truncate(random.usize(..bytes.len() * 4 + 1));
    bytes
}

#[test]
fn damaged_mail_never_panics() {
    let html = "Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<body style=3D'color:red'>\
                <style>@media print{p{background:url(cid:a%40)}}</style><a href=3D\"http://x\">caf&eacute;</a>";
    let parts = [
        &*multipart("alternative", &["Content-Type: text/plain; format=flowed; delsp=yes\n\n> a \n> b", html]),
        &encoded_part("image/gif; name*0*=utf-8''%C3%A9; name*1=\".gif\"\nContent-ID: <a@>", GIF),
    ];
    let headers = "Received: by x; 6 Jan 2020 10:00 +0100\nTo: G: \"A\" (c) <a@b>, =?utf-8?B?w6k=?= <c@d>;\n\
                   X-Gmail-Labels: \"a,b\"\nContent-Length: 300\nDate: Mon, 6 Jan 2020 10:00:00 EST\n";
    let original = support::mbox(&[headers.to_owned() + &multipart("mixed", &parts), message("Two", "text")]);
    let signed = Lengths::Indefinite.signed(Some(message("Inner", "text").as_bytes()));
    let mut random = Rng::with_seed(1);
    for round in 0..3000 {
        let bytes = mutated(original.as_bytes(), &mut random);
        Format::detect(&bytes);
        let parsed = Parsed::exactly(&bytes);
        assert!(parsed.children.iter().all(|child| child.bytes.len() <= bytes.len() * 2));
        mbox::read(&bytes, &mut |_| ControlFlow::Continue(()));
        Parsed::exactly(&[b"Content-Type: a/b\n\n", &*mutated(&signed, &mut random)].concat());
        charset::decode(&bytes[..bytes.len().min(200)], random.choice(["utf-7", "hz", "jis", "utf-16", "437"]), None);
        html::to_text(&String::from_utf8_lossy(&bytes));
        if round % 10 == 0 {
            page(&bytes);
            render::plain_body(&mime::body(&bytes, &Context::default()), 40);
        }
    }
}

#[test]
fn damaged_css_never_escapes_its_scope() {
    let css =
        "body>p.a,html td{color:red;font:9pt 'A B';background:url(http://x/)}@media print{*{margin:0}}@import 'x';";
    let mut random = Rng::with_seed(2);
    for _ in 0..500 {
        let css = String::from_utf8_lossy(&mutated(css.as_bytes(), &mut random)).into_owned();
        let page = page_of_html(&format!("<style>{css}</style>"));
        let sheet = page.split("<style>").nth(2).unwrap().split("</style>").next().unwrap();
        let mut rules = sheet.split('}').map(str::trim).filter(|rule| !rule.is_empty());
        assert!(rules.all(|rule| rule.rsplit('{').nth(1).unwrap().starts_with("mail-body")), "{css}\n{sheet}");
        assert!(!sheet.contains("url(") && !sheet.contains('<'), "{css}\n{sheet}");
    }
}

#[test]
fn no_word_of_either_version_is_ever_lost() {
    let mut random = Rng::with_seed(3);
    for _ in 0..2000 {
        let mut text =
            |length| (0..length).map(|_| random.choice(["a", "b", "é", " ", " ", "\n"]).unwrap()).collect::<String>();
        let shared = text(20);
        let (one, other) = (shared.clone() + &text(3), shared + &text(3));
        let merged = parse(multipart("alternative", &[&format!("\n{one}"), &format!("\n{other}")])).words();
        let kept: HashSet<_> = merged.split(' ').collect();
        assert!(
            one.split_whitespace().chain(other.split_whitespace()).all(|word| kept.contains(word)),
            "{one:?} {other:?}"
        );
    }
}
