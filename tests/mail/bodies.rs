use mailkeep::model::{Field, ProblemCode};

use crate::parsed::{base64, multipart, parse};

fn alternatives(plain: &str, html: &str) -> String {
    parse(multipart("alternative", &[&format!("\n{plain}"), &format!("Content-Type: text/html\n\n{html}")])).words()
}

#[test]
fn text_that_comes_as_plain_and_html_is_there_once() {
    assert_eq!(alternatives("one two\n\nthree", "<p>one\ntwo</p><p>three</p>"), "one two three");
    assert_eq!(alternatives("*one* two, three", "<b>one</b> two<br>three"), "*one* two, three");
}

#[test]
fn words_that_only_one_version_has_are_kept_with_their_phrases() {
    assert_eq!(alternatives("one\nplain two", "one<br>two<br>one more"), "one plain two one more");
    assert_eq!(alternatives("pay now", "pay no"), "pay now pay no");
    assert_eq!(alternatives("pay no", "pay now"), "pay no pay now");
    assert_eq!(alternatives("the rapist", "therapist"), "the rapist therapist");
    assert_eq!(alternatives(" ", "only html"), "only html");
}

#[test]
fn a_boundary_inside_a_line_is_text() {
    let message = multipart("mixed", &["\nsee --=mixed here\n--=mixedup\n--=mixed too\nend"]);
    assert_eq!(parse(message).words(), "see --=mixed here --=mixedup --=mixed too end");
}

#[test]
fn text_outside_the_parts_is_kept_but_the_usual_notice_is_not() {
    let with =
        |preamble| multipart("mixed", &["\nbody"]).replacen("\n\n", &format!("\n\n{preamble}\n"), 1) + "footer\n";
    assert_eq!(parse(with("This is a multi-part message in MIME format.")).words(), "body footer");
    assert_eq!(parse(with("meet at noon")).words(), "meet at noon body footer");
}

#[test]
fn a_broken_multipart_is_read_and_marked() {
    let sound = multipart("mixed", &[&format!("Content-Transfer-Encoding: base64\n\n{}", base64(b"walrus"))]);
    let broken = [
        sound.replace("--=mixed--\n", ""),
        sound.replace("boundary=\"=mixed\"", "boundary=other"),
        "Content-Type: multipart/mixed\n\nwalrus\n".to_owned(),
    ];
    for message in broken {
        let parsed = parse(&message);
        assert_eq!((&*parsed.words(), parsed.problems()), ("walrus", vec![ProblemCode::Malformed]), "{message}");
    }
}

#[test]
fn transfer_encodings_are_forgiving() {
    let cases = [
        ("base64", "QUJDREU\n", "ABCDE"),
        ("Base64", "QUI=\nQ0Q=\n", "ABCD"),
        ("base64", "QUJD\n\n-- \nTo leave the list, write\nto us\n", "ABC -- To leave the list, write to us"),
        ("base64", "Not encoded, after all.\n", "Not encoded, after all."),
        ("quoted-printable", "caf=C3=a9 jo= \nined a=b 1=3D1=", "café joined a=b 1=1"),
        ("7-bit", "a=3D\n", "a=3D"),
    ];
    for (encoding, body, words) in cases {
        let parsed = parse(format!("Content-Transfer-Encoding: {encoding}\n\n{body}"));
        assert_eq!((&*parsed.words(), parsed.problems()), (words, vec![]), "{body}");
    }
    let damaged = parse("Content-Transfer-Encoding: base64\n\nQUJD!REVG\n");
    assert_eq!((&*damaged.words(), damaged.problems()), ("ABCDEF", vec![ProblemCode::Corrupt]));
}

#[test]
fn other_kinds_of_text_are_bodies_too() {
    let flowed = "Content-Type: text/plain; format=flowed; delsp=yes\n\n> in \n> voice  \n> due\nok\n";
    assert_eq!(parse(flowed).words(), "> invoice due ok");
    let enriched = "Content-Type: text/enriched\n\n<color><param>red</param>alert</color> <<now\n";
    assert_eq!(parse(enriched).words(), "alert <now");
    assert_eq!(parse(b"Content-Type: text/html\n\n<meta charset='koi8-r'>\xC4\xC1\n").words(), "да");
}

#[test]
fn a_bounce_has_its_class_and_its_status_as_text() {
    let parsed = parse(multipart("report", &["\nSorry.", "Content-Type: message/delivery-status\n\nAction: failed"]));
    assert_eq!([parsed.field(Field::MessageType), parsed.words()], ["REPORT.IPM.Note.NDR", "Sorry. Action: failed"]);
}
