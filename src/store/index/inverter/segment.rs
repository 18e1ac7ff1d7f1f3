//! One segment in memory, and its files.

use anyhow::Result;
use tantivy::directory::TerminatingWrite;
use tantivy::fastfield::FastFieldsWriter;
use tantivy::fieldnorm::FieldNormsSerializer;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;

use tantivy::store::StoreWriter;
use tantivy::{Index, Segment, SegmentMeta, TantivyDocument};

use super::words::Words;
use crate::store::index::Document;
use crate::store::index::schema::SCHEMA;

/// In memory. Fewer and larger segments make the index smaller and searches quicker.
const FULL_SEGMENT: usize = 72 << 20;
/// About what a document's columns take.
const BYTES_PER_DOCUMENT: usize = 128;

pub struct SegmentBuilder {
    index: Index,
    words: Words,
    /// Each with a document that has it.
    marks: Vec<(u64, u32)>,
    columns: FastFieldsWriter,
    documents: u32,
}

impl SegmentBuilder {
    pub fn new(index: &Index) -> Result<SegmentBuilder> {
        Ok(SegmentBuilder {
            index: index.clone(),
            words: Words::with_room_for(FULL_SEGMENT),
            marks: Vec::new(),
            columns: columns(index)?,
            documents: 0,
        })
    }

    pub fn add(&mut self, document: Document) -> Result<()> {
        self.words.add(document.texts());
        self.marks.extend(document.marks.iter().map(|mark| (*mark, self.documents)));

        self.documents += 1;
        Ok(self.columns.add_document(&document)?)
    }

    pub fn is_empty(&self) -> bool {
        self.documents == 0
    }

    pub fn is_full(&self) -> bool {
        let bytes = self.words.bytes() + size_of_val(&self.marks[..]) + self.documents as usize * BYTES_PER_DOCUMENT;
        bytes >= FULL_SEGMENT || !self.words.has_room_for_more()
    }

    /// Writes the segment's files, and starts the next one.
    pub fn write(&mut self) -> Result<SegmentMeta> {
        let segment = self.index.new_segment().with_max_doc(std::mem::take(&mut self.documents));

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
        let mut out = serializer.new_field(SCHEMA.words, self.words.len() as u64, None)?;
        self.words.write(&mut out)?;
        out.close()?;
        // Stable, so that each mark's documents stay in order.
        self.marks.sort_by_key(|(mark, _)| *mark);
        self.marks.dedup();
        let mut out = serializer.new_field(SCHEMA.marks, self.marks.len() as u64, None)?;
        for same in self.marks.chunk_by(|one, other| one.0 == other.0) {
            out.new_term_without_freq(&same[0].0.to_be_bytes())?;
            same.iter().for_each(|(_, document)| out.write_doc(*document, 0, &[]));
            out.close_term()?;
        }
        out.close()?;
        self.marks.clear();
        Ok(serializer.close()?)
    }
}

fn columns(index: &Index) -> Result<FastFieldsWriter> {
    Ok(FastFieldsWriter::from_schema_and_tokenizer_manager(&index.schema(), index.fast_field_tokenizer().clone())?)
}
