use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
use mailkeep::formats::charset::{decode, encoding_named};

const RUSSIAN: &str = "Добрый день, высылаю вам договор на подпись";

#[test]
fn text_is_read_in_the_charset_that_it_declares() {
    let cases: &[(&str, &[u8], &str)] = &[
        ("ISO-8859-1", b"caf\xE9 \x80", "café €"),
        ("iso_8859_2", b"\xA3\xF3d\xBC", "Łódź"),
        ("cp-1251", b"\xE4\xE0", "да"),
        ("932", b"\x93\xFA\x96\x7B", "日本"),
        ("ks_c_5601-1987", b"\xC7\xD1\xB1\xDB", "한글"),
        ("cp850", b"Gr\x81\xE1e", "Grüße"),
        ("UTF8", "é".as_bytes(), "é"),
        ("unicode-1-1-utf-7", b"1 +- 1 +AKM-5 +ZeVnLA.", "1 + 1 £5 日本."),
        ("iso-2022-jp", b"\x1B$BF|\x1B(B\x1B$BK\\\x1B(B", "日本"),
        ("iso-2022-kr", b"\x1B$)Ca \x0EGQ1[\x0F b", "a 한글 b"),
        ("hz-gb-2312", b"~{VPND~} ~~", "中文 ~"),
        ("utf-16", b"\0a\0b\0c", "abc"),
        ("iso-8859-1", b"\xFF\xFEa\0\xE9\0", "aé"),
    ];
    for &(charset, bytes, text) in cases {
        let decoded = decode(bytes, Some(charset), None);
        assert_eq!((&*decoded.text, decoded.fell_back), (text, false), "{charset}");
    }
}

#[test]
fn mislabelled_text_is_read_as_what_it_is_and_says_so() {
    let cases: &[(&str, &[u8], &str)] = &[
        ("utf-8", b"Ren\xE9e Martin", "Renée Martin"),
        ("iso-8859-1", "Renée".as_bytes(), "Renée"),
        ("us-ascii", "Renée".as_bytes(), "Renée"),
        ("no-such-charset", "Renée".as_bytes(), "Renée"),
        ("koi8-r", RUSSIAN.as_bytes(), RUSSIAN),
        ("utf-8", &WINDOWS_1251.encode(RUSSIAN).0, RUSSIAN),
        ("utf-8", b"\xE6\x97\xA5\xE6\x9C\xAC caf\xE9", "日本 café"),
    ];
    for &(charset, bytes, text) in cases {
        let decoded = decode(bytes, Some(charset), None);
        assert_eq!((&*decoded.text, decoded.fell_back), (text, true), "{charset}");
    }
}

#[test]
fn undeclared_text_is_detected() {
    let japanese = "明日の会議の資料を送ります。よろしくお願いします。";
    assert_eq!(decode(&SHIFT_JIS.encode(japanese).0, None, None).text, japanese);
    assert_eq!(decode(&WINDOWS_1251.encode(RUSSIAN).0, None, None).text, RUSSIAN);
    assert_eq!(decode(b"It sold for \xA3750m.", None, None).text, "It sold for £750m.");
    assert_eq!(decode(b"h\0i\0!\0", None, None).text, "hi!");
}

#[test]
fn the_users_code_page_is_only_for_text_that_does_not_say() {
    let chosen = encoding_named("cp1251");
    assert_eq!(decode(b"\xE4", None, chosen).text, "д");
    assert_eq!(decode(b"\xE4", Some("latin1"), chosen).text, "ä");
    assert_eq!(decode("ä".as_bytes(), None, chosen).text, "ä");
}
