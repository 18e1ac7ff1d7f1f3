//! A body's CSS, written out again from what is understood. Whatever is not understood is dropped.

use super::pictures::Pictures;
use super::sanitize::BODY_ELEMENT;

/// None of these can name anything outside the page.
const FUNCTIONS: &[&str] = &[
    "",
    "rgb",
    "rgba",
    "hsl",
    "hsla",
    "calc",
    "min",
    "max",
    "clamp",
    "var",
    "counter",
    "counters",
    "repeat",
    "minmax",
    "rotate",
    "scale",
    "translate",
    "translatex",
    "translatey",
    "rect",
];
/// They take an element out of the flow, or ran code in old browsers.
const BANNED_PROPERTIES: &[&str] = &["position", "z-index", "behavior", "-ms-behavior", "-moz-binding", "filter"];

/// A style sheet whose rules reach nothing but the body.
pub fn style_sheet(css: &str, pictures: &Pictures) -> String {
    rules(&without_comments(css).replace("<!--", " ").replace("-->", " "), pictures, true)
}

/// The value of a `style` attribute.
pub fn style(css: &str, pictures: &Pictures) -> String {
    declarations(&without_comments(css), pictures)
}

fn rules(mut rest: &str, pictures: &Pictures, is_top: bool) -> String {
    let mut safe = String::new();
    while !rest.is_empty() {
        let (prelude, mark, after) = split_at_mark(rest, b"{;");
        rest = after;
        if mark != Some(b'{') {
            continue;
        }
        let (block, _, after) = split_at_mark(rest, b"}");
        rest = after;
        let prelude = prelude.trim();
        if let Some(query) = prelude.strip_prefix("@media").filter(|query| is_top && is_plain(query)) {
            let inner = rules(block, pictures, false);
            if !inner.is_empty() {
                safe += &format!("@media {}{{{inner}}}\n", query.trim());
            }
        } else if !prelude.starts_with('@') {
            let selectors: Vec<_> = pieces(prelude, b",").filter_map(scoped).collect();
            let block = declarations(block, pictures);
            if !selectors.is_empty() && !block.is_empty() {
                safe += &format!("{}{{{block}}}\n", selectors.join(","));
            }
        }
    }
    safe
}

/// Combinators lead only down and sideways, and the body's element has no siblings.
fn scoped(selector: &str) -> Option<String> {
    let selector = selector.trim();
    if selector.is_empty() || !is_plain(selector) {
        return None;
    }
    let below_root = after_name(selector, "html").or_else(|| after_name(selector, ":root"));
    let below_body = after_name(below_root.map_or(selector, |rest| rest.trim_start_matches([' ', '>'])), "body");
    Some(
        below_body
            .or(below_root)
            .map_or_else(|| format!("{BODY_ELEMENT} {selector}"), |rest| [BODY_ELEMENT, rest].concat()),
    )
}

fn after_name<'a>(selector: &'a str, name: &str) -> Option<&'a str> {
    let (start, rest) = selector.split_at_checked(name.len())?;
    (start.eq_ignore_ascii_case(name) && (rest.is_empty() || rest.starts_with([' ', '>', '.', '#', '[', ':'])))
        .then_some(rest)
}

fn declarations(block: &str, pictures: &Pictures) -> String {
    let safe = pieces(block, b";").filter_map(|declaration| {
        let (property, value) = declaration.split_once(':')?;
        let property = property.trim().to_ascii_lowercase();
        let is_allowed = !property.is_empty() && property.chars().all(is_name_letter);
        let is_allowed = is_allowed && !property.starts_with("mso-") && !BANNED_PROPERTIES.contains(&&*property);
        is_allowed.then(|| Some(format!("{property}:{}", safe_value(value.trim(), pictures)?)))?
    });
    safe.collect::<Vec<_>>().join(";")
}

fn safe_value(mut rest: &str, pictures: &Pictures) -> Option<String> {
    let mut safe = String::new();
    // What the mail wrote, without its addresses.
    let mut written = String::new();
    while let Some((before, after)) = rest.split_once('(') {
        let lead = before.trim_end_matches(is_name_letter);
        let function = before[lead.len()..].to_ascii_lowercase();
        if function == "url" {
            let (address, after) = after.split_once(')')?;
            let picture = pictures.resolve(address.trim().trim_matches(['"', '\'']));
            safe.extend([lead, &picture.map_or("none".to_owned(), |address| format!("url({address})"))]);
            written.extend([lead, " "]);
            rest = after;
        } else if FUNCTIONS.contains(&&*function) || function.ends_with("-gradient") {
            safe.extend([before, "("]);
            written.extend([before, "("]);
            rest = after;
        } else {
            return None;
        }
    }
    is_plain(&(written + rest)).then(|| safe + rest)
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '-' || letter == '_'
}

/// Whether a browser will end this text where we do: it closes all that it opens, and escapes nothing but letters.
fn is_plain(text: &str) -> bool {
    let mut open = Vec::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let quote = open.last().copied().filter(|last| matches!(last, '"' | '\''));
        match letter {
            '<' | '{' | '}' | '\0' => return false,
            _ if open.last() == Some(&letter) => _ = open.pop(),
            '\\' if quote.is_some() && letters.peek().is_some_and(char::is_ascii_hexdigit) => {}
            '\\' => return false,
            '\n' | '\r' | '\x0C' if quote.is_some() => return false,
            _ if quote.is_some() => {}
            '"' | '\'' => open.push(letter),
            '(' => open.push(')'),
            '[' => open.push(']'),
            ')' | ']' | ';' | '@' => return false,
            '/' if letters.peek() == Some(&'*') => return false,
            _ => {}
        }
    }
    // An unquoted address has rules of its own for quotation marks.
    open.is_empty() && !text.to_ascii_lowercase().contains("url(")
}

fn without_comments(mut rest: &str) -> String {
    let mut kept = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("/*") {
        kept.extend([before, " "]);
        rest = after.split_once("*/").map_or("", |(_, after)| after);
    }
    kept + rest
}

fn pieces<'a>(mut rest: &'a str, marks: &'static [u8]) -> impl Iterator<Item = &'a str> {
    std::iter::from_fn(move || {
        let (piece, _, after) = split_at_mark(Some(rest).filter(|rest| !rest.is_empty())?, marks);
        rest = after;
        Some(piece)
    })
}

/// What precedes the first of `marks` outside strings and brackets, the mark, and what follows.
fn split_at_mark<'a>(css: &'a str, marks: &[u8]) -> (&'a str, Option<u8>, &'a str) {
    let (mut depth, mut quote) = (0usize, None);
    for (at, byte) in css.bytes().enumerate() {
        match byte {
            _ if quote.is_some() => quote = quote.filter(|&quote| byte != quote && byte != b'\n'),
            _ if depth == 0 && marks.contains(&byte) => return (&css[..at], Some(byte), &css[at + 1..]),
            b'"' | b'\'' => quote = Some(byte),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (css, None, "")
}
