//! Titled tables with aligned columns.

use std::iter;

use unicode_width::UnicodeWidthStr;

/// A column is no wider than this, so that one long name does not pad every row.
const WIDEST_COLUMN: usize = 64;

/// Rows of one length. A column with nothing in it but a heading is left out.
#[derive(Default)]
pub(super) struct Table {
    /// All cells, row after row, and where each ends.
    cells: String,
    ends: Vec<usize>,
    columns: Vec<Column>,
    has_rows: bool,
}

#[derive(Clone, Copy, Default)]
struct Column {
    width: usize,
    is_used: bool,
}

impl Table {
    pub(super) fn headed<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        let mut table = Self::from_iter([headings]);
        table.columns.iter_mut().for_each(|column| column.is_used = false);
        Self { has_rows: false, ..table }
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item: AsRef<str>>) {
        self.has_rows = true;
        for (position, cell) in row.into_iter().enumerate() {
            self.columns.resize(self.columns.len().max(position + 1), Column::default());
            let (cell, column) = (cell.as_ref(), &mut self.columns[position]);
            column.width = column.width.max(cell.width().min(WIDEST_COLUMN));
            column.is_used |= !cell.is_empty();
            self.cells.push_str(cell);
            self.ends.push(self.cells.len());
        }
    }
}

impl<Row: IntoIterator<Item: AsRef<str>>> FromIterator<Row> for Table {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut table = Self::default();
        rows.into_iter().for_each(|row| table.push(row));
        table
    }
}

/// Tables, each after a blank line. [`into_text`](Self::into_text) drops that of the first.
#[derive(Default)]
pub(super) struct Page(String);

impl Page {
    /// Adds a table, unless it has no rows.
    pub(super) fn add(&mut self, title: &str, table: &Table) {
        if !table.has_rows {
            return;
        }
        self.0.extend(["\n", title, "\n"]);
        let mut start = 0;
        for ends in table.ends.chunks(table.columns.len()) {
            let line = self.0.len();
            for (&end, column) in ends.iter().zip(&table.columns) {
                let cell = &table.cells[start..end];
                start = end;
                if column.is_used {
                    self.0.extend(["  ", cell]);
                    self.0.extend(iter::repeat_n(' ', column.width.saturating_sub(cell.width())));
                }
            }
            self.0.truncate(line + self.0[line..].trim_end().len());
            self.0.push('\n');
        }
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.0.push_str(&other.0);
    }

    pub(super) fn into_text(mut self) -> String {
        self.0.drain(..self.0.len().min(1));
        self.0
    }
}
