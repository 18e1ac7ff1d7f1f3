//! One segment in memory, and its files.

use anyhow::Result;
use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{Field, FieldEntry, OwnedValue};
use tantivy::store::StoreWriter;
use tantivy::{Document as _, Index, Segment, SegmentMeta, TantivyDocument};

use super::words::FieldWords;
use crate::store::index::Document;

const FULL_SEGMENT: usize = 40 << 20;
/// About what a document's columns take.
const BYTES_PER_DOCUMENT: usize = 128;

/// What is collected for one field of the schema.
enum Terms {
    Words(FieldWords),
    /// Each with a document that has it.
    Numbers(Vec<(u64, u32)>),
    NotIndexed,
}

pub struct SegmentBuilder {
    index: Index,
    fields: Vec<Terms>,
    columns: FastFieldsWriter,
    documents: u32,
    bytes: usize,
    spots: Vec<u32>,
}

impl SegmentBuilder {
    pub fn new(index: &Index) -> Result<SegmentBuilder> {
        let terms = |(_, entry): (Field, &FieldEntry)| match entry.field_type().is_str() {
            _ if !entry.is_indexed() => Terms::NotIndexed,
            true => Terms::Words(FieldWords::default()),
            false => Terms::Numbers(Vec::new()),
        };
        let fields = index.schema().fields().map(terms).collect();
        Ok(SegmentBuilder {
            index: index.clone(),
            fields,
            columns: columns(index)?,
            documents: 0,
            bytes: 0,
            spots: Vec::new(),
        })
    }

    pub fn add(&mut self, document: Document) -> Result<()> {
        for (field, value) in document.iter_fields_and_values() {
            match (&mut self.fields[field.field_id() as usize], value) {
                (Terms::Words(words), OwnedValue::Str(text)) => self.bytes += words.add(self.documents, text),
                (Terms::Numbers(numbers), OwnedValue::U64(number)) => {
                    numbers.push((*number, self.documents));
                    self.bytes += size_of::<(u64, u32)>();
                }
                _ => {}
            }
        }
        self.documents += 1;
        self.bytes += BYTES_PER_DOCUMENT;
        Ok(self.columns.add_document(&document)?)
    }

    pub fn is_empty(&self) -> bool {
        self.documents == 0
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= FULL_SEGMENT
    }

    /// Writes the segment's files, and starts the next one.
    pub fn write(&mut self) -> Result<SegmentMeta> {
        let segment = self.index.new_segment().with_max_doc(std::mem::take(&mut self.documents));
        self.bytes = 0;
        self.write_terms(&segment)?;

        let mut file = segment.open_write(SegmentComponent::FastFields)?;
        std::mem::replace(&mut self.columns, columns(&self.index)?).serialize(&mut file, None)?;
        file.terminate()?;

        // Nothing is scored and no field is stored, but a segment must have these files.
        FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?.close()?;
        let (settings, schema, blank) = (self.index.settings(), self.index.schema(), TantivyDocument::default());
        let file = segment.open_write(SegmentComponent::Store)?;
        let mut store = StoreWriter::new(file, settings.docstore_compression, settings.docstore_blocksize, false)?;
        (0..segment.meta().max_doc()).try_for_each(|_| store.store(&blank, &schema))?;
        store.close()?;
        Ok(segment.meta().clone())
    }

    fn write_terms(&mut self, segment: &Segment) -> Result<()> {
        let mut serializer = InvertedIndexSerializer::open(segment)?;
        for (terms, field) in self.fields.iter_mut().zip((0..).map(Field::from_field_id)) {
            match terms {
                Terms::Words(words) if words.len() > 0 => {
                    let mut out = serializer.new_field(field, words.len() as u64, None)?;
                    words.write(&mut out, &mut self.spots)?;
                    out.close()?;
                }
                Terms::Numbers(numbers) if !numbers.is_empty() => {
                    numbers.sort_unstable();
                    numbers.dedup();
                    let mut out = serializer.new_field(field, numbers.len() as u64, None)?;
                    for same in numbers.chunk_by(|one, other| one.0 == other.0) {
                        out.new_term_without_freq(&same[0].0.to_be_bytes())?;
                        same.iter().for_each(|(_, document)| out.write_doc(*document, 0, &[]));
                        out.close_term()?;
                    }
                    out.close()?;
                    numbers.clear();
                }
                _ => {}
            }
        }
        Ok(serializer.close()?)
    }
}

fn columns(index: &Index) -> Result<FastFieldsWriter> {
    Ok(FastFieldsWriter::from_schema_and_tokenizer_manager(&index.schema(), index.fast_field_tokenizer().clone())?)
}
