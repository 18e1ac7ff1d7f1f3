//! What control words mean, as far as every reader of RTF needs to know.

use crate::model::Field;

/// What a group's content is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Destination {
    #[default]
    Body,
    /// Text outside the flow of the page: a header, a footer, a comment.
    Margin,
    /// Text that is shown with the body, but interrupts it: a footnote, a text box.
    Inset,
    /// A list item's bullet or number.
    ListMarker,
    FieldInstruction,
    /// Markup of the HTML that the RTF encapsulates.
    HtmlTag,
    Property(Field),
    FontTable,
    ColourTable,
    Picture,
    Object,
    /// Its own text means nothing, but groups inside it may.
    Wrapper,
}

pub enum Meaning {
    Enters(Destination),
    /// Marked as ignorable, though it holds ordinary content.
    Transparent,
    /// Holds nothing for a reader, or repeats something else for older programs.
    Skipped,
    Character(&'static str),
    Other,
}

pub fn meaning(word: &[u8]) -> Meaning {
    use Destination::*;
    use Meaning::*;
    match word {
        b"header" | b"headerl" | b"headerr" | b"headerf" | b"footer" | b"footerl" | b"footerr" | b"footerf"
        | b"annotation" | b"atnauthor" | b"xe" | b"tc" | b"propname" | b"staticval" => Enters(Margin),
        b"footnote" | b"shptxt" | b"dptxbxtext" => Enters(Inset),
        b"listtext" | b"pntext" => Enters(ListMarker),
        b"fldinst" => Enters(FieldInstruction),
        b"htmltag" => Enters(HtmlTag),
        b"fonttbl" => Enters(FontTable),
        b"colortbl" => Enters(ColourTable),
        b"pict" => Enters(Picture),
        b"objdata" => Enters(Object),
        b"info" | b"userprops" | b"shpinst" | b"do" => Enters(Wrapper),

        b"title" => Enters(Property(Field::Title)),
        b"subject" => Enters(Property(Field::Subject)),
        b"author" => Enters(Property(Field::Author)),
        b"manager" => Enters(Property(Field::Manager)),
        b"company" => Enters(Property(Field::Company)),
        b"operator" => Enters(Property(Field::LastSavedBy)),
        b"category" => Enters(Property(Field::Category)),
        b"keywords" => Enters(Property(Field::Keywords)),
        b"doccomm" => Enters(Property(Field::Comments)),
        b"template" => Enters(Property(Field::Template)),
        b"generator" => Enters(Property(Field::ApplicationName)),
        b"creatim" => Enters(Property(Field::DateCreated)),
        b"revtim" => Enters(Property(Field::DateLastSaved)),
        b"printim" => Enters(Property(Field::DateLastPrinted)),

        b"shppict" | b"nesttableprops" | b"ud" | b"moMath" | b"moMathPara" => Transparent,
        b"stylesheet" | b"listtable" | b"listoverridetable" | b"revtbl" | b"filetbl" | b"nonshppict" | b"shprslt"
        | b"nonesttables" | b"mmathPict" | b"mmathPr" | b"pn" | b"pntxta" | b"pntxtb" | b"ftnsep" | b"ftnsepc"
        | b"aftnsep" | b"aftnsepc" | b"mhtmltag" => Skipped,

        b"tab" => Character("\t"),
        b"~" => Character("\u{a0}"),
        b"_" => Character("-"),
        b"emdash" => Character("—"),
        b"endash" => Character("–"),
        b"emspace" => Character("\u{2003}"),
        b"enspace" => Character("\u{2002}"),
        b"qmspace" => Character("\u{2005}"),
        b"bullet" => Character("•"),
        b"lquote" => Character("‘"),
        b"rquote" => Character("’"),
        b"ldblquote" => Character("“"),
        b"rdblquote" => Character("”"),
        b"zwj" => Character("\u{200d}"),
        b"zwnj" => Character("\u{200c}"),
        _ => Other,
    }
}

/// The white space that a word stands for in plain text.
pub fn separator(word: &[u8]) -> Option<&'static str> {
    match word {
        b"par" | b"line" | b"row" | b"nestrow" | b"sect" | b"page" | b"column" => Some("\n"),
        b"cell" | b"nestcell" => Some("\t"),
        _ => None,
    }
}

/// Where a field such as `HYPERLINK "https://example.org" \l "top"` leads.
pub fn link_target(instruction: &str) -> Option<String> {
    let (keyword, arguments) = instruction.trim_start().split_at_checked("HYPERLINK".len())?;
    if !keyword.eq_ignore_ascii_case("HYPERLINK") {
        return None;
    }
    let mut arguments = arguments.split('"').enumerate().flat_map(|(number, piece)| {
        let is_quoted = number % 2 == 1;
        piece.split(move |letter: char| !is_quoted && letter.is_whitespace()).filter(|word| !word.is_empty())
    });
    let (mut address, mut anchor) = (None, None);
    while let Some(argument) = arguments.next() {
        match argument {
            "\\l" => anchor = arguments.next(),
            "\\o" | "\\t" | "\\*" => drop(arguments.next()),
            "\\h" | "\\m" | "\\n" => {}
            _ => address = address.or(Some(argument)),
        }
    }
    address.map(|address| anchor.map_or(address.to_owned(), |anchor| format!("{address}#{anchor}")))
}
