//! Converts RTF to HTML that looks like it.

mod blocks;
mod style;
mod table;

use std::mem::take;

use super::fonts::Fonts;
use super::token::{Data, Token};
use super::vocabulary::{Destination, link_target};
use super::walk::{Scope, Sink, walk};
use crate::formats::html::escape;
use crate::formats::{Context, Picture};
use blocks::Blocks;
use style::{Characters, Colours, Paragraph};

/// A link is written again in each paragraph that it spans.
const LONGEST_LINK: usize = 2048;
const TWIPS_PER_PIXEL: i64 = 15;

pub fn convert(bytes: &[u8], context: &Context) -> (String, Vec<Picture>) {
    let mut converter = Converter::default();
    walk(bytes, context, &mut converter);
    let Converter { body, insets, pictures, .. } = converter;
    let mut html = format!("<div style=\"white-space:pre-wrap\">{}", body.into_html());
    let insets = insets.into_html();
    if !insets.is_empty() {
        html += &format!("<hr>{insets}");
    }
    (html + "</div>", pictures)
}

#[derive(Clone, Copy, Default)]
struct Formatting {
    characters: Characters,
    paragraph: Paragraph,
    /// An index into the converter's links.
    link: Option<usize>,
    is_inset: bool,
}

/// A text being written: its finished blocks, and the paragraph in hand.
#[derive(Default)]
struct Story {
    blocks: Blocks,
    line: String,
    marker: String,
    /// The paragraph's format when its last content was written, for when no mark ends it.
    format: Paragraph,
    span: Option<Characters>,
    link: Option<usize>,
}

impl Story {
    fn close_span(&mut self) {
        if let Some(span) = self.span.take() {
            self.line.extend(span.script.map(|tag| format!("</{tag}>")));
            self.line += "</span>";
        }
    }

    fn set_link(&mut self, link: Option<usize>, links: &[String]) {
        if self.link != link {
            self.close_span();
            self.line.extend(self.link.map(|_| "</a>"));
            self.line.extend(link.map(|link| format!("<a href=\"{}\">", links[link])));
            self.link = link;
        }
    }

    fn end_paragraph(&mut self, format: Paragraph) {
        self.close_span();
        self.set_link(None, &[]);
        self.blocks.paragraph(format, take(&mut self.marker).trim(), &take(&mut self.line));
    }

    fn end_open_paragraph(&mut self) {
        if !self.line.is_empty() {
            self.end_paragraph(self.format);
        }
    }

    fn into_html(mut self) -> String {
        self.end_open_paragraph();
        self.blocks.into_html()
    }
}

#[derive(Default)]
struct PictureInHand {
    data: Data,
    twips_wide: Option<i32>,
    percent: Option<i32>,
}

#[derive(Default)]
struct Converter {
    formatting: Formatting,
    outer: Vec<Formatting>,
    colours: Colours,
    body: Story,
    /// Footnotes and text boxes, which follow the body.
    insets: Story,
    instruction: String,
    links: Vec<String>,
    picture: PictureInHand,
    pictures: Vec<Picture>,
}

impl Converter {
    fn story(&mut self) -> &mut Story {
        if self.formatting.is_inset { &mut self.insets } else { &mut self.body }
    }

    /// The story, ready for content in the current paragraph and link.
    fn story_for_content(&mut self) -> &mut Story {
        let story = if self.formatting.is_inset { &mut self.insets } else { &mut self.body };
        story.set_link(self.formatting.link, &self.links);
        story.format = self.formatting.paragraph;
        story
    }

    fn write(&mut self, text: &str, scope: &Scope, fonts: &Fonts) {
        let mut characters = self.formatting.characters;
        characters.font = scope.font;
        characters.is_struck |= scope.is_deleted;
        let story = self.story_for_content();
        if story.span != Some(characters) {
            story.close_span();
            story.line += &format!("<span style=\"{}\">", characters.css(fonts));
            story.line.extend(characters.script.map(|tag| format!("<{tag}>")));
            story.span = Some(characters);
        }
        story.line += &escape(text);
    }

    fn structure(&mut self, word: &[u8], parameter: Option<i32>) {
        let mut paragraph = self.formatting.paragraph;
        let depth = if word.starts_with(b"nest") { paragraph.table_depth.max(2) } else { 1 };
        match word {
            b"par" => self.story().end_paragraph(paragraph),
            b"sect" | b"page" | b"column" => self.story().end_open_paragraph(),
            b"line" => self.story_for_content().line += "<br>",
            b"cell" | b"nestcell" => {
                paragraph.table_depth = depth;
                let story = self.story();
                if !story.line.is_empty() {
                    story.end_paragraph(paragraph);
                }
                story.blocks.end_cell(depth);
            }
            b"row" | b"nestrow" => self.story().blocks.end_row(depth),
            _ => {
                let story = if self.formatting.is_inset { &mut self.insets } else { &mut self.body };
                story.blocks.row_format.apply(word, parameter, &self.colours);
                self.formatting.characters.apply(word, parameter, &self.colours);
                self.formatting.paragraph.apply(word, parameter, &self.colours);
            }
        }
    }

    /// The link covers the rest of the field, which is the group around the instruction.
    fn start_link(&mut self) {
        let target = link_target(&take(&mut self.instruction)).filter(|target| target.len() <= LONGEST_LINK);
        if let (Some(target), Some(field)) = (target, self.outer.last_mut()) {
            field.link = Some(self.links.len());
            self.links.push(escape(&target));
        }
    }

    fn place_picture(&mut self) {
        let PictureInHand { data, twips_wide, percent } = take(&mut self.picture);
        let is_for_browsers =
            [&b"\x89PNG"[..], b"\xFF\xD8\xFF", b"GIF8"].iter().any(|mark| data.bytes.starts_with(mark));
        if !is_for_browsers {
            return;
        }
        let content_id = format!("rtf-picture-{}", self.pictures.len() + 1);
        let pixels =
            twips_wide.map(|twips| i64::from(twips) * i64::from(percent.unwrap_or(100)) / 100 / TWIPS_PER_PIXEL);
        let width = pixels.filter(|pixels| *pixels > 0).map(|pixels| format!(" width=\"{pixels}\""));
        self.story_for_content().line += &format!("<img src=\"cid:{content_id}\"{}>", width.unwrap_or_default());
        self.pictures.push(Picture { content_id, bytes: data.bytes });
    }
}

impl Sink for Converter {
    fn enter(&mut self, destination: Destination) -> bool {
        use Destination::*;
        if destination == Inset {
            self.formatting = Formatting { is_inset: true, ..Formatting::default() };
        }
        matches!(destination, Inset | ListMarker | FieldInstruction | ColourTable | Picture | Wrapper)
    }

    fn text(&mut self, text: &str, scope: &Scope, fonts: &Fonts) {
        match scope.destination {
            Destination::Body | Destination::Inset if !scope.is_hidden => self.write(text, scope, fonts),
            Destination::ListMarker => self.story().marker += &escape(text),
            Destination::FieldInstruction => self.instruction.push_str(text),
            Destination::ColourTable => self.colours.text(text),
            _ => {}
        }
    }

    fn word(&mut self, word: &[u8], parameter: Option<i32>, scope: &Scope) {
        match (scope.destination, word) {
            (Destination::Body | Destination::Inset, _) => self.structure(word, parameter),
            (Destination::ColourTable, _) => self.colours.word(word, parameter),
            (Destination::Picture, b"picwgoal") => self.picture.twips_wide = parameter,
            (Destination::Picture, b"picscalex") => self.picture.percent = parameter,
            _ => {}
        }
    }

    fn data(&mut self, token: Token) {
        self.picture.data.append(token);
    }

    fn leave(&mut self, destination: Destination) {
        match destination {
            Destination::FieldInstruction => self.start_link(),
            Destination::Picture => self.place_picture(),
            Destination::Inset => self.insets.end_open_paragraph(),
            _ => {}
        }
    }

    fn open(&mut self) {
        self.outer.push(self.formatting);
    }

    fn close(&mut self) {
        self.formatting = self.outer.pop().unwrap_or_default();
    }
}
