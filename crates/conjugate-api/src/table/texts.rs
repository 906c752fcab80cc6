//! A column of text, and what its cells stand for.

use core::fmt::NumBuffer;

/// The type that a key or a kept column had in its file, and has again in a reply that has types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Text,
    Integer,
    Unsigned,
    Number,
    Flag,
    Date,
}

/// Many cells in one allocation. An empty cell has no value.
#[derive(Default)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    pub fn with_room(cells: usize) -> Self {
        Self { text: String::new(), ends: Vec::with_capacity(cells) }
    }

    /// Cells that are known to be UTF-8, which is far quicker to confirm for all at once.
    pub fn of_bytes<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut bytes = Vec::new();
        let end = |cell| {
            bytes.extend_from_slice(cell);
            bytes.len()
        };
        let ends = cells.map(end).collect();
        Self { text: String::from_utf8(bytes).expect("each cell is UTF-8"), ends }
    }

    /// Adds empty cells until there are `count`.
    pub fn pad_to(&mut self, count: usize) {
        self.ends.resize(count, self.text.len());
    }

    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.push_with(|text| text.push_str(cell));
    }

    /// Adds the cell that `write` appends.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.ends.push(self.text.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.count()).map(|index| self.get(index))
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// All its cells, end to end.
    pub fn joined(&self) -> &str {
        &self.text
    }

    /// The memory that it holds.
    pub fn size(&self) -> usize {
        self.text.capacity() + size_of::<usize>() * self.ends.capacity()
    }
}

/// Appends the shortest text that reads back as `number`, with no point in a whole number.
pub fn write_number(number: f64, text: &mut String) {
    let whole = number as i64;
    if whole as f64 == number && whole.unsigned_abs() < 1 << 53 {
        text.push_str(whole.format_into(&mut NumBuffer::new()));
    } else {
        text.push_str(zmij::Buffer::new().format(number));
    }
}
