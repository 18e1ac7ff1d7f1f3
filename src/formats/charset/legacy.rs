//! Charsets that old mail uses, and that the web has dropped.

use encoding_rs::Encoding;

const ESCAPE: u8 = 0x1B;

pub const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{A0}";
pub const CP850: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐\
    └┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\u{AD}±‗¾¶§÷¸°¨·¹³²■\u{A0}";
pub const CP852: &str = "ÇüéâäůćçłëŐőîŹÄĆÉĹĺôöĽľŚśÖÜŤťŁ×čáíóúĄąŽžĘę¬źČş«»░▒▓│┤ÁÂĚŞ╣║╗╝Żż┐\
    └┴┬├─┼Ăă╚╔╩╦╠═╬¤đĐĎËďŇÍÎě┘┌█▄ŢŮ▀ÓßÔŃńňŠšŔÚŕŰýÝţ´\u{AD}˝˛ˇ˘§÷¸°¨˙űŘř■\u{A0}";

pub fn dos(bytes: &[u8], upper_half: &str) -> String {
    let upper_half: Vec<char> = upper_half.chars().collect();
    bytes.iter().map(|&byte| if byte.is_ascii() { byte as char } else { upper_half[byte as usize - 128] }).collect()
}

/// A two-byte charset that travels in seven bits, between marks that shift in and out.
pub struct Shifted {
    pub encoding: &'static Encoding,
    /// Each mark, what it stands for, and whether two-byte characters follow.
    marks: &'static [(&'static [u8], &'static [u8], bool)],
}

pub static ISO_2022_KR: Shifted = Shifted {
    encoding: &encoding_rs::EUC_KR_INIT,
    marks: &[(b"\x1B$)C", b"", false), (b"\x0E", b"", true), (b"\x0F", b"", false), (b"\n", b"\n", false)],
};

pub static HZ: Shifted = Shifted {
    encoding: &encoding_rs::GBK_INIT,
    marks: &[
        (b"~{", b"", true),
        (b"~}", b"", false),
        (b"~~", b"~", false),
        (b"~\n", b"", false),
        (b"~\r\n", b"", false),
    ],
};

impl Shifted {
    /// The same text in `self.encoding`.
    pub fn unshift(&self, mut rest: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(rest.len());
        let mut is_wide = false;
        while let Some(&first) = rest.first() {
            if let Some(&(mark, meaning, wide)) = self.marks.iter().find(|(mark, ..)| rest.starts_with(mark)) {
                bytes.extend_from_slice(meaning);
                (rest, is_wide) = (&rest[mark.len()..], wide);
            } else if is_wide && first.is_ascii_graphic() && rest.len() >= 2 {
                bytes.extend([first | 0x80, rest[1] | 0x80]);
                rest = &rest[2..];
            } else {
                bytes.push(first);
                rest = &rest[1..];
            }
        }
        bytes
    }
}

pub fn has_jis_escape(bytes: &[u8]) -> bool {
    memchr::memchr_iter(ESCAPE, bytes).any(|at| matches!(bytes[at + 1..], [b'$', b'B' | b'@', ..]))
}

/// ISO-2022-JP without the escapes that another follows at once. Joining encoded words
/// makes them, and the web's decoder takes each for an error.
pub fn without_idle_escapes(bytes: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(bytes.len());
    let mut from = 0;
    for at in memchr::memchr_iter(ESCAPE, bytes) {
        if matches!(bytes[at + 1..], [b'(' | b'$', b'@'..=b'J', ESCAPE, ..]) {
            kept.extend_from_slice(&bytes[from..at]);
            from = at + 3;
        }
    }
    kept.extend_from_slice(&bytes[from..]);
    kept
}

/// RFC 2152. The bytes are ASCII.
pub fn utf7(mut rest: &[u8]) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some((&first, after)) = rest.split_first() {
        rest = after;
        if first != b'+' {
            text.push(first as char);
            continue;
        }
        let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
        let (run, after) = rest.split_at(length);
        rest = after.strip_prefix(b"-").unwrap_or(after);
        match base64_simd::forgiving_decode_to_vec(run) {
            Ok(units) if units.len() >= 2 => {
                text += &encoding_rs::UTF_16BE.decode_without_bom_handling(&units[..units.len() & !1]).0;
            }
            _ => text.extend(b"+".iter().chain(run).map(|&byte| byte as char)),
        }
    }
    text
}

/// IMAP's spelling of folder names (RFC 3501, section 5.1.3). A name that is not spelled so stays as it is.
pub fn from_modified_utf7(name: &str) -> String {
    let decode = || {
        let mut pieces = name.split('&');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let (encoded, plain) = piece.split_once('-')?;
            let bytes =
                base64_simd::STANDARD_NO_PAD.decode_to_vec(encoded.trim_end_matches('=').replace(',', "/")).ok()?;
            let decoded = encoding_rs::UTF_16BE.decode_without_bom_handling_and_without_replacement(&bytes)?;
            text.extend([if encoded.is_empty() { "&" } else { &decoded }, plain]);
        }
        Some(text)
    };
    decode().unwrap_or_else(|| name.to_owned())
}
