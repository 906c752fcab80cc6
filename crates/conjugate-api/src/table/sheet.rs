//! What a format must supply for its tables to be read: rows of cells, in blocks that can be read on any thread.

use super::columns::Columns;
use super::header::Header;
use super::number::Mark;
use super::rows;
use super::texts::Type;
use crate::{Context, Result, parallel};

/// One row below the header.
pub trait Row {
    /// Whether its cells line up with the header's. Only then may they be asked for by column.
    fn fits(&self) -> bool {
        true
    }

    /// The cell in one of the header's columns, without the spaces around it.
    fn cell(&self, column: usize) -> &str;

    /// Whether the file marks that cell as text.
    fn is_quoted(&self, _column: usize) -> bool {
        false
    }

    /// Whether the file stores that cell as a number. Its text then has a decimal point, whatever the table's mark.
    #[inline]
    fn is_number(&self, _column: usize) -> bool {
        false
    }

    /// All its cells, however many there are.
    fn cells(&self) -> impl Iterator<Item = &str>;
}

/// The rows below a header.
pub trait Sheet: Sync + Sized {
    type Row<'a>: Row;

    /// Whether a program wrote the keys, so that two spellings are two risks.
    const HAS_EXACT_KEYS: bool = false;

    /// The number of each block's first line, in order.
    fn first_lines(&self) -> &[usize];

    /// How many rows there are at most.
    fn most_rows(&self) -> usize;

    /// Visits each row of a block that is not blank, with the number of its line.
    fn visit(&self, block: usize, visitor: impl FnMut(usize, &Self::Row<'_>));

    /// The decimal mark that the format implies where no cell shows one.
    fn usual_mark(&self) -> Option<Mark>;

    /// The type of a column that the reply repeats.
    fn type_of(&self, _column: usize, _is_key: bool) -> Type {
        Type::Text
    }

    /// Reads one block. Its `keys` has a key for each run of lines, and not yet one for each risk.
    fn read(&self, block: usize, header: &Header, mark: Option<Mark>) -> Columns {
        rows::read(self, block, header, mark)
    }

    /// Reads blocks on every core and takes them up in order. Only a few are held at a time.
    fn in_waves<T: Send>(
        &self,
        read: impl Fn(usize) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()> + Send,
        context: &Context,
    ) -> Result<()> {
        let blocks: Vec<usize> = (0..self.first_lines().len()).collect();
        let read_wave = |wave: &[usize]| parallel::map(wave, |&block| read(block));
        let mut waves = blocks.chunks(4 * rayon::current_num_threads());
        let mut ready = waves.next().map(read_wave).unwrap_or_default();
        for wave in waves {
            let (taken, next) = rayon::join(|| ready.into_iter().try_for_each(&mut take), || read_wave(wave));
            taken?;
            context.proceed()?;
            ready = next;
        }
        ready.into_iter().try_for_each(take)
    }

    /// Visits the rows on these lines, which are in order.
    fn revisit(&self, lines: &[usize], mut visitor: impl FnMut(usize, &Self::Row<'_>)) {
        let block_of = |line: &usize| self.first_lines().partition_point(|first| first <= line) - 1;
        for wanted in lines.chunk_by(|a, b| block_of(a) == block_of(b)) {
            self.visit(block_of(&wanted[0]), |line, row| {
                if wanted.binary_search(&line).is_ok() {
                    visitor(line, row);
                }
            });
        }
    }
}
