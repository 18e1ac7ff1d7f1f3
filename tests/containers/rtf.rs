use std::ops::ControlFlow;

use mailkeep::formats::{Context, Reading, rtf};
use mailkeep::model::{Field, ProblemCode};

use crate::mutation::damaged;
use crate::support::keep_as_seed;

const FORMATTED: &str = r#"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fswiss Arial;}{\f1\froman{\*\panose 02}Georgia;}}
{\colortbl;\red255\green0\blue0;\red0\green0\blue255;}{\stylesheet{\s1 Heading;}}
\pard\qc\f1\fs36\b Title\b0\par
\pard\f0\fs20 Plain {\cf1\i red} 1 < 2 x{\super 2}{\v secret}
{\field{\*\fldinst{HYPERLINK "https://example.org/?a=1&b=2" \\o "tip"}}{\fldrslt{\ul here}}} after\par
{\listtext\'b7\tab}\pard\li720\fi-360 apples\par
{\listtext 3.\tab}\pard\li720\fi-360 pears\par
\pard\trowd\clbrdrt\brdrs\clcbpat2\cellx4000\pard\intbl wide\cell\row
\trowd\cellx2000\cellx4000\pard\intbl left\cell\itap2 inner\nestcell{\*\nesttableprops\trowd\cellx900\nestrow}
{\nonesttables\par}\pard\intbl\cell\trowd\cellx2000\cellx4000\row
\pard{\*\shppict{\pict\pngblip\picwgoal1500 89504e47
0d0a}}{\nonshppict{\pict\wmetafile8 0100}}end}"#;

const WRAPPED_HTML: &str = r#"{\rtf1\ansi\ansicpg1251\fromhtml1\deff0{\fonttbl{\f0\fcharset204 Arial;}}
{\*\htmltag64 <p title="\'e4\'e0">}\htmlrtf {\b\htmlrtf0 \'ec\'e8\'f0{\*\htmltag84 &amp;}\htmlrtf &\htmlrtf0 more
\htmlrtf\par}\htmlrtf0{\*\mhtmltag84 <img src="x">}{\*\htmltag72 </p>}}"#;

/// The first example of MS-OXRTFCP.
const COMPRESSED: &[u8] =
    b"\x2d\0\0\0\x2b\0\0\0LZFu\xf1\xc5\xc7\xa7\x03\0\x0a\0rcpg125B2\x0a\xf3 hel\x09\0 bw\x05\xb0ld}\
\x0a\x80\x0f\xa0";

fn text(source: &str) -> String {
    keep_as_seed("rtf", source.as_bytes());
    rtf::to_text(source.as_bytes(), &Context::default())
}

type NameAndBytes = (Option<String>, Vec<u8>);

fn read(source: &[u8]) -> (Reading, Vec<NameAndBytes>) {
    keep_as_seed("rtf", source);
    let mut children = Vec::new();
    let reading = rtf::read(source, &Context::default(), &mut |part| {
        children.push((part.name, part.bytes.into_owned()));
        ControlFlow::Continue(())
    });
    (reading, children)
}

#[test]
fn compressed_rtf_unpacks() {
    assert_eq!(rtf::decompress(COMPRESSED), (b"{\\rtf1\\ansi\\ansicpg1252\\pard hello world}\r\n".to_vec(), None));
}

#[test]
fn damaged_compressed_rtf_gives_its_start_and_a_problem() {
    let (start, problem) = rtf::decompress(&COMPRESSED[..36]);
    assert!(start.starts_with(b"{\\rtf1\\ansi\\ansicpg1252"));
    assert!(problem.unwrap().message.contains("cut short"));
    let mut altered = COMPRESSED.to_vec();
    altered[33] ^= 1;
    assert!(rtf::decompress(&altered).1.unwrap().message.contains("checksum"));
}

#[test]
fn each_font_has_its_own_code_page() {
    let fonts = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0 A;}{\f1\fcharset128 B;}{\f2\fcharset0 C;}}";
    assert_eq!(text(&format!(r"{fonts}\'e4\'e0 {{\f1\'95\\\'8e\'a6}} {{\f2 caf\'e9}} \'e4}}")), "да 表示 café д");
}

#[test]
fn unicode_escapes_replace_their_fallbacks() {
    assert_eq!(
        text(r"{\rtf1 \u8364?5 \u-10179?\u-8704? {\uc2\u26085\'93\'fa}{\uc0\u26412 x}\u233 ey}"),
        "€5 😀 日本xéy"
    );
    assert_eq!(text(r"{\rtf1{\upr{??}{\*\ud{\u1076?\u1072?}}}}"), "да");
}

#[test]
fn encapsulated_html_and_text_come_back() {
    let body = rtf::body(WRAPPED_HTML.as_bytes(), &Context::default());
    assert_eq!(body.html.unwrap(), "<p title=\"да\">мир&amp;more</p>");
    let body = rtf::body(br"{\rtf1\ansi\fromtext{\fonttbl{\f0 A;}}one\par two <\{b\}>}", &Context::default());
    assert_eq!((body.html, body.text.as_str()), (None, "one\ntwo <{b}>"));
}

#[test]
fn html_keeps_the_formatting() {
    let body = rtf::body(FORMATTED.as_bytes(), &Context::default());
    let html = body.html.unwrap();
    for wanted in [
        "text-align:center;\"><span style=\"font-family:'Georgia',serif;font-size:18pt;font-weight:bold;\">Title<",
        "color:#ff0000;font-style:italic;\">red<",
        "1 &lt; 2",
        "<sup>2</sup>",
        "<a href=\"https://example.org/?a=1&amp;b=2\"><span",
        "underline;\">here</span></a>",
        "apples</span></li></ul><ol",
        "<li value=\"3\"",
        "<td colspan=\"2\"",
        "border:1px solid #000000;background-color:#0000ff;",
        "inner</span></p></td></tr></table></td></tr></table>",
        "<img src=\"cid:rtf-picture-1\" width=\"100\">",
        ">end<",
    ] {
        assert!(html.contains(wanted), "{wanted} is not in {html}");
    }
    assert!(!html.contains("secret") && !html.contains("Heading"));
    assert_eq!(body.pictures.len(), 1);
    assert_eq!(body.pictures[0].bytes, b"\x89PNG\r\n");
}

#[test]
fn text_outside_the_flow_is_found_and_splits_no_phrase() {
    let source = r"{\rtf1{\header top}{\footer bottom}pay{\footnote note} the {\deleted old}{\revised new} price{\v hid}
{\v den}{\*\atnauthor Lee}{\*\annotation remark}{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box}}{\shprslt box}}}";
    assert_eq!(text(source), "pay the new price\n\ntop\nbottom\nnote\nold\nhidden\nLee\nremark\nbox");
}

#[test]
fn a_document_has_its_properties() {
    let (reading, _) = read(
        br"{\rtf1\ansi{\*\generator Writer 7;}{\info{\title Caf\'e9}{\author Ada}{\*\company Acme}
{\creatim\yr2020\mo1\dy6\hr10\min5}{\edmins3}{\nofwords12}}words}",
    );
    let values: Vec<_> = reading.fields.all().map(|(field, value)| (field, value.to_string())).collect();
    let wanted = [
        (Field::Title, "Café"),
        (Field::Author, "Ada"),
        (Field::Company, "Acme"),
        (Field::ApplicationName, "Writer 7"),
        (Field::WordCount, "12"),
        (Field::DateCreated, "2020-01-06T10:05:00Z"),
        (Field::TotalEditTime, "180"),
    ];
    assert_eq!(values, wanted.map(|(field, value)| (field, value.to_owned())));
    assert_eq!((reading.text.as_str(), reading.problems.len()), ("words", 0));
}

#[test]
fn a_packaged_file_is_a_child() {
    let counted = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes].concat();
    let package = [&b"\x02\0a.txt\0C:\\a.txt\0\0\0\x03\0"[..], &counted(b"C:\\t\0"), &counted(b"heron")].concat();
    let object = [&b"\x01\x05\0\0\x02\0\0\0"[..], &counted(b"Package\0"), &[0; 8], &counted(&package)].concat();
    let source = format!(r"{{\rtf1{{\object\objemb{{\*\objclass Package}}{{\*\objdata {}}}}}}}", hex::encode(object));
    assert_eq!(read(source.as_bytes()).1, [(Some("a.txt".to_owned()), b"heron".to_vec())]);
}

#[test]
fn braces_that_do_not_match_lose_no_text() {
    let (reading, _) = read(br"{\rtf1 cut {\b short");
    assert_eq!((reading.text.as_str(), reading.problems[0].code), ("cut short", ProblemCode::Corrupt));
    assert_eq!(text(r"{\rtf1 one} two} padding"), "one two");
    assert_eq!(text(r"{\rtf1 a{\*\unknown\bin2 }}}b}"), "ab");
    assert_eq!(text(&format!(r"{{\rtf1 {}deep{} out}}", "{".repeat(50_000), "}".repeat(50_000))), "deep out");
}

#[test]
fn damage_never_panics_and_never_unbalances_the_html() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1500 {
        let source = damaged(FORMATTED.as_bytes(), &mut random);
        let html = rtf::body(&source, &Context::default()).html.unwrap();
        for tag in ["span", "a", "p", "li", "ul", "table", "td"] {
            assert_eq!(html.matches(&format!("<{tag} ")).count(), html.matches(&format!("</{tag}>")).count(), "{html}");
        }
        read(&damaged(WRAPPED_HTML.as_bytes(), &mut random));
        let compressed = damaged(COMPRESSED, &mut random);
        assert!(rtf::decompress(&compressed).0.len() <= 9 * compressed.len());
    }
}
