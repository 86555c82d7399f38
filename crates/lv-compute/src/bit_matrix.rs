//! A dense matrix of bits.

use lv_device::Result;

use crate::input::{require, require_size};

/// Rows of bits, each padded with zeros to whole words. Column `c` is bit `c % 32` of word `c / 32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitMatrix {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) words: Vec<u32>,
}

impl BitMatrix {
    /// A matrix of zeros. It fails past [`MAX_ITEMS`](crate::MAX_ITEMS) words.
    pub fn new(rows: usize, columns: usize) -> Result<Self> {
        Ok(Self { rows, columns, words: vec![0; Self::word_count(rows, columns)?] })
    }

    /// A matrix of the given words, row after row. Bits in the padding are cleared.
    pub fn from_words(rows: usize, columns: usize, mut words: Vec<u32>) -> Result<Self> {
        let (expected, given) = (Self::word_count(rows, columns)?, words.len());
        require(given == expected, || {
            format!("{rows} rows of {columns} bits take {expected} words, not {given}")
        })?;
        if !columns.is_multiple_of(32) {
            words
                .chunks_mut(columns.div_ceil(32))
                .for_each(|row| row[columns / 32] &= (1 << (columns % 32)) - 1);
        }
        Ok(Self { rows, columns, words })
    }

    pub(crate) fn word_count(rows: usize, columns: usize) -> Result<usize> {
        let count = rows.saturating_mul(columns.div_ceil(32));
        require_size(count, "words of a bit matrix").map(|()| count)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of bits in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All words, row after row.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// Whether a bit is set.
    ///
    /// # Panics
    /// If it is outside the matrix.
    pub fn get(&self, row: usize, column: usize) -> bool {
        self.words[self.word_of(row, column)] >> (column % 32) & 1 != 0
    }

    /// Sets a bit.
    ///
    /// # Panics
    /// If it is outside the matrix.
    pub fn set(&mut self, row: usize, column: usize) {
        let word = self.word_of(row, column);
        self.words[word] |= 1 << (column % 32);
    }

    fn word_of(&self, row: usize, column: usize) -> usize {
        assert!(row < self.rows && column < self.columns, "bit ({row}, {column}) is outside the matrix");
        row * self.columns.div_ceil(32) + column / 32
    }
}
