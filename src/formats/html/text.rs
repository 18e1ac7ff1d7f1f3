//! The text of HTML, for the index: one pass, and no tree.

use memchr::memmem;

use super::{Tag, entity};

/// What an element means for the words around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Inline,
    Block,
    Cell,
    Preformatted,
    /// Its content is not text.
    Code,
    Link,
    Picture,
    Input,
}

impl Element {
    fn named(name: &str) -> Element {
        let mut lower = [0; 10];
        let Some(lower) = lower.get_mut(..name.len()) else { return Element::Inline };
        lower.iter_mut().zip(name.bytes()).for_each(|(own, byte)| *own = byte.to_ascii_lowercase());
        match &*lower {
            b"p" | b"br" | b"div" | b"tr" | b"li" | b"hr" | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"ul"
            | b"ol" | b"dl" | b"dt" | b"dd" | b"table" | b"caption" | b"blockquote" | b"center" | b"title"
            | b"body" | b"form" | b"address" | b"article" | b"aside" | b"section" | b"header" | b"footer" | b"nav"
            | b"main" | b"figure" | b"figcaption" | b"fieldset" | b"legend" | b"details" | b"summary" | b"option"
            | b"menu" | b"dir" | b"marquee" | b"dialog" | b"noscript" | b"noframes" | b"iframe" => Element::Block,
            b"td" | b"th" | b"button" | b"select" | b"rt" | b"text" => Element::Cell,
            b"pre" | b"textarea" | b"xmp" | b"listing" | b"plaintext" => Element::Preformatted,
            b"script" | b"style" | b"xml" => Element::Code,
            b"a" | b"area" => Element::Link,
            b"img" => Element::Picture,
            b"input" => Element::Input,
            _ => Element::Inline,
        }
    }
}

/// The words of a page, a line for each block. The targets of links come last, where they break no phrase.
pub fn to_text(html: &str) -> String {
    let mut extraction = Extraction { text: String::with_capacity(html.len() / 2), ..Extraction::default() };
    let mut rest = html;
    while let Some(at) = memchr::memchr3(b'<', b'&', b'\n', rest.as_bytes()) {
        extraction.push(&rest[..at]);
        rest = &rest[at..];
        rest = match rest.as_bytes()[0] {
            b'<' => extraction.markup(rest),
            b'&' => &rest[entity::push_reference(rest, &mut extraction.text)..],
            _ => extraction.line_break(rest),
        };
    }
    extraction.push(rest);
    extraction.separate('\n');
    extraction.text + &extraction.links
}

#[derive(Default)]
struct Extraction {
    text: String,
    links: String,
    is_preformatted: bool,
    /// Closers that the rest of the page is known to lack, so that none is sought twice.
    absent: Vec<String>,
}

impl Extraction {
    fn push(&mut self, run: &str) {
        let starts_line = !self.is_preformatted && matches!(self.text.as_bytes().last(), None | Some(b'\n'));
        self.text.push_str(if starts_line { run.trim_ascii_start() } else { run });
    }

    /// Ends a word, a cell or a line, unless a line has just ended.
    fn separate(&mut self, separator: char) {
        let kept = self.text.bytes().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r')).map_or(0, |at| at + 1);
        self.text.truncate(kept);
        if kept > 0 && !self.text.ends_with('\n') {
            self.text.push(separator);
        }
    }

    fn line_break<'a>(&mut self, rest: &'a str) -> &'a str {
        if self.is_preformatted {
            self.text.push('\n');
            return &rest[1..];
        }
        self.separate(' ');
        rest.trim_ascii_start()
    }

    /// Takes whatever starts with `<`, and returns what follows it.
    fn markup<'a>(&mut self, rest: &'a str) -> &'a str {
        let after = match rest.as_bytes()[1..] {
            [b'!', b'-', b'-', ..] => self.after("-->", &rest[2..]).or_else(|| self.after(">", rest)),
            [b'!' | b'?', ..] => self.after(">", rest),
            [b'/', letter, ..] | [letter, ..] if letter.is_ascii_alphabetic() => self.tag(rest),
            _ => None,
        };
        after.unwrap_or_else(|| {
            self.text.push('<');
            &rest[1..]
        })
    }

    fn tag<'a>(&mut self, rest: &'a str) -> Option<&'a str> {
        let tag = self.seek(">", || Tag::at_start_of(rest))?;
        let after = &rest[tag.length..];
        match Element::named(tag.name) {
            // An address or a link that nobody escaped.
            Element::Inline if tag.name.ends_with(':') || tag.name.bytes().any(|byte| byte == b'@') => {
                self.text.push_str(&rest[..tag.length]);
            }
            Element::Block => self.separate('\n'),
            Element::Cell => self.separate('\t'),
            Element::Preformatted => {
                self.separate('\n');
                self.is_preformatted = !tag.is_end;
            }
            _ if tag.is_end => {}
            Element::Inline => {}
            Element::Code => return Some(self.seek(tag.name, || end_tag(after, tag.name)).unwrap_or(after)),
            Element::Link => self.link(&tag),
            Element::Picture => self.label(tag.attribute("alt")),
            Element::Input => {
                let is_hidden = tag.attribute("type").is_some_and(|kind| kind.eq_ignore_ascii_case("hidden"));
                self.label(tag.attribute("value").filter(|_| !is_hidden));
            }
        }
        Some(after)
    }

    fn label(&mut self, label: Option<String>) {
        self.separate(' ');
        self.text.extend(label);
        self.separate(' ');
    }

    fn link(&mut self, tag: &Tag) {
        let Some(target) = tag.attribute("href") else { return };
        let target = target.trim();
        let scheme = target.split_once(':').map_or("", |(scheme, _)| scheme);
        let is_address =
            ["http", "https", "mailto", "ftp", "file", "tel"].iter().any(|own| own.eq_ignore_ascii_case(scheme));
        let is_repeated = self.links.strip_suffix('\n').is_some_and(|links| links.ends_with(target));
        if (is_address || target.starts_with("www.")) && !is_repeated {
            self.links.extend([target, "\n"]);
        }
    }

    fn after<'a>(&mut self, closer: &str, rest: &'a str) -> Option<&'a str> {
        self.seek(closer, || Some(&rest[memmem::find(rest.as_bytes(), closer.as_bytes())? + closer.len()..]))
    }

    fn seek<Found>(&mut self, closer: &str, search: impl FnOnce() -> Option<Found>) -> Option<Found> {
        if self.absent.iter().any(|own| own.eq_ignore_ascii_case(closer)) {
            return None;
        }
        let found = search();
        if found.is_none() {
            self.absent.push(closer.to_owned());
        }
        found
    }
}

/// The rest of the page, from the end tag of this name.
fn end_tag<'a>(rest: &'a str, name: &str) -> Option<&'a str> {
    let is_named = |at: &usize| rest.get(at + 2..at + 2 + name.len()).is_some_and(|own| own.eq_ignore_ascii_case(name));
    memmem::find_iter(rest.as_bytes(), b"</").find(is_named).map(|at| &rest[at..])
}
