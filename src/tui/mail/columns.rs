//! The list's columns: a few of the record's own, and any field.

use jiff::tz::TimeZone;

use crate::model::{Field, FieldType, Kind, Record, Value};
use crate::query::Query;
use crate::render::styled::{Line, highlight, look};
use crate::store::index::{Order, SortKey};
use crate::tui::App;
use crate::tui::overlay::{Entry, Menu};
use crate::tui::widgets::{Column, size};

const WIDEST_CELL: usize = 300;

/// In the order in which they are shown. The subject comes last, since terminals disagree on the width of emoji.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Shown {
    Date,
    Size,
    Type,
    Mailbox,
    Folder,
    Id,
    From,
    Tags,
    #[strum(to_string = "{0:?}")]
    Field(Field),
    Subject,
}

pub const USUAL: [Shown; 4] = [Shown::Date, Shown::Size, Shown::From, Shown::Subject];

impl Shown {
    pub fn column(self, order: Order) -> Column {
        let is_key = matches!(
            (self, order.key),
            (Shown::Date, SortKey::Date) | (Shown::From, SortKey::Sender) | (Shown::Size, SortKey::Size)
        );
        let arrow = if order.ascending { " ↑" } else { " ↓" };
        let indent = if self == Shown::Subject { "  " } else { "" };
        let title = format!("{indent}{self}{}", if is_key { arrow } else { "" });
        let width = title.len().min(20) as u16;
        match self {
            Shown::Date => Column::new(title, 10).minor(1),
            Shown::Size => Column::number(title, 6).minor(if is_key { 0 } else { 4 }),
            Shown::From => Column::new(title, 14).growing(1).minor(if is_key { 0 } else { 2 }),
            Shown::Subject => Column::new(title, 22).growing(4),
            Shown::Type => Column::new(title, 5),
            Shown::Tags => Column::new(title, 10).growing(1),
            Shown::Id => Column::new(title, 16),
            Shown::Folder => Column::new(title, 12).growing(1).path(),
            Shown::Mailbox => Column::new(title, 12),
            Shown::Field(field) => match field.field_type() {
                FieldType::Number => Column::number(title, width),
                FieldType::Flag => Column::new(title, width.max(5)),
                FieldType::Time => Column::new(title, 16),
                _ => Column::new(title, width.max(16)).growing(3),
            },
        }
    }

    pub fn cell(self, record: &Record, tags: &[String], query: &Query, zone: &TimeZone) -> Line {
        let found = |text: &str| {
            let mut line = [Line::plain(&text[..text.floor_char_boundary(WIDEST_CELL * 4)]).cut(WIDEST_CELL)];
            highlight(&mut line, query);
            std::mem::take(&mut line[0])
        };
        match self {
            Shown::Date => {
                record.fields.time(Field::DocDate).map_or(Line::faint("undated"), |time| Line::plain(time.day_in(zone)))
            }
            Shown::Size => size(record.size),
            Shown::Tags => Line::new(tags.join(", "), look::ACCENT),
            Shown::Type => Line::plain(&record.file_type),
            Shown::Mailbox => Line::plain(&record.mailbox),
            Shown::Folder => Line::plain(record.folder()),
            Shown::Id => Line::plain(record.id.to_string()),
            Shown::From => {
                let sender = record.fields.sender().map(|party| party.display_name());
                found(sender.or(record.fields.text(Field::Author)).unwrap_or_default())
            }
            Shown::Field(field) => match record.fields.get(field) {
                Some(Value::Time(time)) => Line::plain(time.minute_in(zone)),
                value => found(&value.map(|value| value.to_string()).unwrap_or_default()),
            },
            Shown::Subject => badges(record).then(&record.title().map_or(Line::faint("(no subject)"), found)),
        }
    }

    fn help(self) -> &'static str {
        match self {
            Shown::Date => "The day of DocDate",
            Shown::Tags => "Its review tags",
            Shown::Size => "The size of the original",
            Shown::Type => "The format, by content",
            Shown::Mailbox => "The mailbox that holds it",
            Shown::Folder => "Its item's folder",
            Shown::Id => "The id that `show` takes",
            Shown::From => "The sender, or a document's author",
            Shown::Field(field) => field.help(),
            Shown::Subject => "The subject, or else the name",
        }
    }
}

/// `+` for attachments and `!` for unread text, in a cell of their own, so that no subject can pretend to them.
fn badges(record: &Record) -> Line {
    let flag = match record.fields.number(Field::AttachmentCount) {
        _ if record.problems.iter().any(|problem| problem.code.hides_text()) => Line::new("! ", look::WARNING),
        Some(1..) => Line::new("+ ", look::ACCENT),
        _ => Line::plain("  "),
    };
    match record.kind {
        Kind::Email => flag,
        Kind::File => flag.and(format!("{} ", record.file_type), look::SPECIAL),
        kind => flag.and(format!("{kind} "), look::SPECIAL),
    }
}

pub fn choose(app: &mut App) {
    use Shown::{Date, Folder, From, Id, Mailbox, Size, Subject, Tags, Type};
    let own = [Date, Size, From, Subject, Type, Mailbox, Folder, Id, Tags];
    let entry = |shown: Shown| {
        let cells = vec![Line::plain(shown.to_string()), Line::faint(shown.help())];
        Entry::new(cells, move |app| app.mail.list.flip_column(shown)).marked(app.mail.list.columns.contains(&shown))
    };
    let all = own.into_iter().chain(Field::ALL.iter().copied().map(Shown::Field));
    let menu = Menu::new("Columns: Space shows or hides one", all.map(entry)).checklist();
    app.open(menu);
}
