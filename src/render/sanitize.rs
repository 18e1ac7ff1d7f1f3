//! A body's HTML with its formatting, and without anything that runs or loads.

use std::borrow::Cow;
use std::sync::Arc;

use super::css;
use super::deadline::Deadline;
use super::outline::Outline;
use super::pictures::Pictures;
use crate::formats::Picture;
use crate::formats::html::{Tag, escape};

/// It stands for the mail's `body`. Mail may not use the name, so no end tag in it can close this element.
pub const BODY_ELEMENT: &str = "mail-body";

const MORE_TAGS: &[&str] = &["address", "big", "font", "label", "section", "tfoot", "nobr", "fieldset", "legend"];
const HIDDEN_TAGS: &[&str] = &["title", "xml", "template", "iframe", "noembed", "svg"];
const ATTRIBUTES: &[&str] = &[
    "align",
    "background",
    "bgcolor",
    "border",
    "bordercolor",
    "cellpadding",
    "cellspacing",
    "class",
    "clear",
    "color",
    "dir",
    "face",
    "height",
    "hspace",
    "id",
    "noshade",
    "nowrap",
    "rules",
    "size",
    "span",
    "style",
    "type",
    "valign",
    "value",
    "vspace",
    "width",
];
const LINK_SCHEMES: &[&str] = &["http", "https", "mailto", "tel", "ftp"];

pub struct Sanitized {
    pub style_sheet: String,
    /// One `BODY_ELEMENT`.
    pub html: String,
}

/// `None` if the HTML is nested too deeply, or takes too long to parse.
pub fn sanitize(html: &str, pictures: &[Picture]) -> Option<Sanitized> {
    let outline = Outline::of(html).filter(|_| !is_slow_to_write(html))?;
    let pictures = Arc::new(Pictures::new(pictures));
    let style_sheet = outline.style_sheets.iter().map(|sheet| css::style_sheet(sheet, &pictures)).collect();
    let attributes = outline.body_tag.map(|tag| body_attributes(&tag, &pictures)).unwrap_or_default();
    let clean = ammonia::Builder::default()
        .add_tags(MORE_TAGS)
        .add_clean_content_tags(HIDDEN_TAGS)
        .add_generic_attributes(ATTRIBUTES)
        .add_tag_attributes("a", ["name"])
        .url_schemes(LINK_SCHEMES.iter().copied().chain(["cid", "data", "file"]).collect())
        .attribute_filter(move |_, name, value| attribute(name, value, &pictures))
        .clean_from_reader(Deadline::new(html))
        .ok()?;
    Some(Sanitized { style_sheet, html: format!("<{BODY_ELEMENT}{attributes}>{clean}</{BODY_ELEMENT}>") })
}

/// The serialiser searches the rest of a run of text again after each character that it may have to escape.
fn is_slow_to_write(html: &str) -> bool {
    const MOST_BYTES_SEARCHED: u64 = 1 << 35;
    let cost =
        |run: &str| (memchr::memchr2_iter(b'&', 0xC2, run.as_bytes()).count() as u64).saturating_mul(run.len() as u64);
    html.split('<').map(cost).fold(0, u64::saturating_add) > MOST_BYTES_SEARCHED
}

fn attribute<'a>(name: &str, value: &'a str, pictures: &Pictures) -> Option<Cow<'a, str>> {
    match name {
        "style" => Some(css::style(value, pictures).into()),
        "src" | "background" => pictures.resolve(value).map(Cow::from),
        "href" => {
            let scheme = value.trim().split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
            (value.starts_with('#') || scheme.is_some_and(|own| LINK_SCHEMES.contains(&&*own))).then_some(value.into())
        }
        "cite" => None,
        _ => Some(value.into()),
    }
}

fn body_attributes(tag: &Tag, pictures: &Pictures) -> String {
    let styles = [
        tag.attribute("bgcolor").map(|colour| format!("background-color:{}", css_colour(&colour))),
        tag.attribute("text").map(|colour| format!("color:{}", css_colour(&colour))),
        tag.attribute("background").map(|address| format!("background-image:url({address})")),
        tag.attribute("style"),
    ];
    let style = css::style(&styles.into_iter().flatten().collect::<Vec<_>>().join(";"), pictures);
    let kept = ["class", "id", "dir", "lang"].into_iter().filter_map(|name| Some((name, tag.attribute(name)?)));
    kept.chain([("style", style)]).map(|(name, value)| format!(" {name}=\"{}\"", escape(&value))).collect()
}

/// HTML, unlike CSS, lets the number sign be left out.
fn css_colour(colour: &str) -> String {
    let is_bare_number = colour.len() == 6 && colour.bytes().all(|byte| byte.is_ascii_hexdigit());
    [if is_bare_number { "#" } else { "" }, colour].concat()
}
