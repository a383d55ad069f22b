//! Titled tables with aligned columns.

use unicode_width::UnicodeWidthStr;

/// Caps a column's width, so that one long name does not pad every row.
const MAX_COLUMN_WIDTH: usize = 64;

/// Rows of equal length. A column that is empty below its heading is left out.
#[derive(Default)]
pub(super) struct Table {
    headings: Option<Vec<String>>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(super) fn with_headings<'a>(headings: impl IntoIterator<Item = &'a str>) -> Self {
        Self { headings: Some(headings.into_iter().map(String::from).collect()), rows: Vec::new() }
    }

    pub(super) fn push(&mut self, row: impl IntoIterator<Item: Into<String>>) {
        self.rows.push(row.into_iter().map(Into::into).collect());
    }

    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        self.headings.iter().chain(&self.rows)
    }

    /// A column's width, or `None` if it is left out.
    fn width(&self, column: usize) -> Option<usize> {
        let is_used = self.rows.iter().any(|row| !row[column].is_empty());
        let width = self.lines().map(|line| line[column].width()).max()?;
        is_used.then_some(width.min(MAX_COLUMN_WIDTH))
    }
}

impl<Row: IntoIterator<Item: Into<String>>> FromIterator<Row> for Table {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        let mut table = Self::default();
        for row in rows {
            table.push(row);
        }
        table
    }
}

/// Tables, separated by blank lines.
#[derive(Default)]
pub(super) struct Page(String);

impl Page {
    /// Adds a table, unless it has no rows.
    pub(super) fn add(&mut self, title: &str, table: &Table) {
        let Some(first) = table.rows.first() else { return };
        let widths = Vec::from_iter((0..first.len()).map(|column| table.width(column)));
        if !self.0.is_empty() {
            self.0.push('\n');
        }
        self.0.extend([title, "\n"]);
        for cells in table.lines() {
            let mut line = String::new();
            for (cell, width) in cells.iter().zip(&widths) {
                if let Some(width) = width {
                    line.extend(["  ", cell, &" ".repeat(width.saturating_sub(cell.width()))]);
                }
            }
            self.0.extend([line.trim_end(), "\n"]);
        }
    }

    pub(super) fn into_text(self) -> String {
        self.0
    }
}
