//! The index's fields, derived from the field table.
//!
//! All words share one dictionary, each followed by a zero byte and its slot. So a word is found wherever it stands
//! with one look into each segment.

use std::sync::LazyLock;

use tantivy::schema::{self, FAST, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

use crate::model::{Digest, Field, FieldGroup, FieldType, Role};

/// A new name here makes every archive rebuild its index, which a change to `each_word` needs.
const WORDS: &str = "words-1";
/// Columns in which only such records have a value. Every search asks for them, and most segments have none.
pub const UNREADABLE: &str = "unreadable";
pub const UNDATED: &str = "undated";

pub static SCHEMA: LazyLock<IndexSchema> = LazyLock::new(IndexSchema::new);

pub struct IndexSchema {
    pub schema: Schema,
    pub number: schema::Field,
    pub item: schema::Field,
    pub size: schema::Field,
    pub unreadable: schema::Field,
    pub undated: schema::Field,
    /// The sender as `name\taddress`, for sorting and counting.
    pub sender: schema::Field,
    /// Hashes of the values that are matched whole. See `mark`.
    pub marks: schema::Field,
    pub words: schema::Field,
    /// By the field's code, for times, numbers and flags.
    columns: Vec<Option<schema::Field>>,
}

impl IndexSchema {
    fn new() -> IndexSchema {
        let indexing = TextFieldIndexing::default().set_tokenizer(WORDS).set_fieldnorms(false);
        let words = TextOptions::default()
            .set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqsAndPositions));
        let mut builder = Schema::builder();
        let mut columns = vec![None; 256];
        for &field in Field::ALL {
            if matches!(field.field_type(), FieldType::Time | FieldType::Number | FieldType::Flag) {
                columns[field as usize] = Some(builder.add_i64_field(field.name(), FAST));
            }
        }
        IndexSchema {
            number: builder.add_u64_field("number", FAST),
            item: builder.add_u64_field("item", FAST),
            size: builder.add_u64_field("size", FAST),
            unreadable: builder.add_i64_field(UNREADABLE, FAST),
            undated: builder.add_i64_field(UNDATED, FAST),
            sender: builder.add_text_field("sender", FAST),
            marks: builder.add_u64_field("marks", schema::NumericOptions::default().set_indexed()),
            words: builder.add_text_field("words", words),
            columns,
            schema: builder.build(),
        }
    }

    pub fn column(&self, field: Field) -> Option<schema::Field> {
        self.columns[field as usize]
    }
}

/// Where in a record a word stands: a field's code, or one of two codes that no field has. It is never 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot(pub u8);

impl Slot {
    pub const NAME: Slot = Slot(254);
    pub const TEXT: Slot = Slot(255);

    pub fn of(field: Field) -> Option<Slot> {
        let has_words = matches!(field.field_type(), FieldType::Prose | FieldType::Label);
        (has_words && field != Field::FolderFileName).then_some(Slot(field as u8))
    }

    /// Where a field's words may be. Words that two fields share are indexed under one only.
    pub fn searched_for(field: Field) -> Vec<Slot> {
        let fields = match Role::ALL.map(Role::fields).into_iter().find(|fields| fields.contains(&field)) {
            Some([whole, name, stored, smtp]) if field == whole => vec![name, stored, smtp],
            Some([_, _, stored, smtp]) if field == stored => vec![stored, smtp],
            _ if field == Field::ConversationTopic => vec![field, Field::MailSubject],
            _ => vec![field],
        };
        fields.into_iter().filter_map(Slot::of).collect()
    }

    /// Where a plain word is looked for.
    pub fn everywhere() -> Vec<Slot> {
        let is_prose = |field: &&Field| field.field_type() == FieldType::Prose || field.group() == FieldGroup::Address;
        let fields = Field::ALL.iter().filter(is_prose).filter_map(|field| Slot::of(*field));
        fields.chain([Slot::TEXT, Slot::NAME]).collect()
    }

    /// A word in this slot, as the dictionary has it.
    pub fn key(self, word: &str) -> Vec<u8> {
        [word.as_bytes(), &[0, self.0]].concat()
    }
}

/// Something about a record that is matched as a whole.
#[derive(Clone, Copy)]
pub enum Mark<'a> {
    Mailbox(i64),
    IsItem,
    Kind(&'a str),
    Type(&'a str),
    Problem(&'a str),
    Address(Role, &'a str),
    Identifier(Field, &'a str),
    /// The code of a field that has text. Columns show by themselves.
    Has(u8),
}

/// Eight bytes of hash make a far smaller dictionary than Message-IDs of any length would.
pub fn mark(mark: Mark) -> u64 {
    let (class, code, text) = match mark {
        Mark::Mailbox(id) => return id as u64,
        Mark::IsItem => return 0,
        Mark::Has(code) => return u64::MAX - u64::from(code),
        Mark::Kind(name) => (1, 0, name),
        Mark::Type(name) => (2, 0, name),
        Mark::Problem(name) => (3, 0, name),
        Mark::Address(role, address) => (4, role as u8, address),
        Mark::Identifier(field, value) => (5, field as u8, value.trim().trim_matches(['<', '>'])),
    };
    let mut bytes = Vec::with_capacity(text.len() + 2);
    match text.is_ascii() {
        true => bytes.extend(text.bytes().map(|byte| byte.to_ascii_lowercase())),
        false => bytes.extend(text.to_lowercase().bytes()),
    }
    bytes.extend([class, code]);
    Digest::of(&bytes).prefix()
}
