//! Parquet, a row group at a time, so that the file is sent while it is made and is never held whole.

use std::io::{self, Write};
use std::sync::OnceLock;

use arrow_schema::SchemaRef;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::file::properties::{DEFAULT_CREATED_BY, EnabledStatistics, WriterProperties};

use super::arrow;
use super::results::Results;
use crate::reply::Pieces;
use crate::{Context, Result};

const GROUP_ROWS: usize = 1 << 14;
const SIGNATURE: &[u8] = b"PAR1";
const SOUND: &str = "flat columns can always be encoded";

pub struct File {
    results: Results,
    schema: SchemaRef,
    /// Each row group once it is written, placed as if it were the first.
    groups: Vec<OnceLock<RowGroupMetaData>>,
}

impl File {
    pub fn new(results: Results, context: &Context) -> Result<Self> {
        let count = results.block_count(GROUP_ROWS);
        // A row group is several times the size of other formats' pieces, and a few are in hand at once.
        let in_hand = results.rows.min(GROUP_ROWS * 4 * rayon::current_num_threads());
        context.reserve(2 * size_of::<f64>() * results.columns.len() * in_hand)?;
        Ok(Self { schema: arrow::schema(&results), groups: vec![OnceLock::new(); count], results })
    }

    /// Writes a file of one row group with no footer, and gives that group.
    fn write_group(&self, index: usize, out: &mut Vec<u8>) -> Result<RowGroupMetaData, ParquetError> {
        // Results seldom repeat, so a dictionary would only cost time.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_statistics_enabled(EnabledStatistics::None)
            .set_offset_index_disabled(true);
        let options =
            ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
        let batch = arrow::batch(&self.results, &self.schema, index, GROUP_ROWS);
        out.reserve(batch.get_array_memory_size());
        // Only the file's first group follows a signature.
        let out = Skipping { left: if index == 0 { 0 } else { SIGNATURE.len() }, out };
        let mut writer = ArrowWriter::try_new_with_options(out, self.schema.clone(), options)?;
        writer.write(&batch)?;
        writer.flush()?;
        writer.sync()?;
        Ok(writer.flushed_row_groups()[0].clone())
    }

    fn write_footer(&self, out: &mut Vec<u8>) -> Result<(), ParquetError> {
        let mut groups = Vec::new();
        let mut shift = 0;
        for group in &self.groups {
            let group = group.get().expect("the footer follows every row group");
            groups.push(moved(group, groups.len(), shift)?);
            shift += group.compressed_size();
        }
        // pyarrow reads the facts from the schema, and other readers from the file's own keys.
        let schema = arrow::schema_with_facts(&self.results);
        let mut facts: Vec<KeyValue> =
            schema.metadata().iter().map(|(name, json)| KeyValue::new(name.clone(), json.clone())).collect();
        facts.push(KeyValue::new(ARROW_SCHEMA_META_KEY.into(), encode_arrow_schema(&schema)));
        let columns = groups[0].schema_descr_ptr();
        let rows = self.results.rows as i64;
        let about = FileMetaData::new(1, rows, Some(DEFAULT_CREATED_BY.into()), Some(facts), columns, None);
        ParquetMetaDataWriter::new(out, &ParquetMetaData::new(about, groups)).finish()
    }
}

/// Appends all but the first bytes that it is given.
struct Skipping<'a> {
    left: usize,
    out: &'a mut Vec<u8>,
}

impl Write for Skipping<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let skipped = self.left.min(bytes.len());
        self.left -= skipped;
        self.out.extend_from_slice(&bytes[skipped..]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A row group at its `place` in the file, `shift` bytes further on than it was written.
fn moved(group: &RowGroupMetaData, place: usize, shift: i64) -> Result<RowGroupMetaData, ParquetError> {
    let mut columns = Vec::new();
    for column in group.columns() {
        columns.push(
            column.clone().into_builder().set_data_page_offset(column.data_page_offset() + shift).build()?,
        );
    }
    let builder = group.clone().into_builder().set_column_metadata(columns);
    builder.set_ordinal(place as i32).set_file_offset(SIGNATURE.len() as i64 + shift).build()
}

impl Pieces for File {
    fn count(&self) -> usize {
        self.groups.len()
    }

    fn write(&self, index: usize, out: &mut Vec<u8>) -> usize {
        let group = self.write_group(index, out).expect(SOUND);
        self.groups[index].get_or_init(|| group);
        0
    }

    fn finish(&self, _: usize, out: &mut Vec<u8>) {
        self.write_footer(out).expect(SOUND);
    }
}
