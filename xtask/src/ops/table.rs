//! Reads the op table, whose columns docs/op-table.md describes.

use anyhow::{Context, Result, bail, ensure};

pub(super) const COLUMNS: [&str; 12] = [
    "opcode",
    "name",
    "class",
    "overloads",
    "parameters",
    "result",
    "attribute",
    "model",
    "linked",
    "stages",
    "traits",
    "doc",
];

/// The bit of an opcode that marks it as experimental.
const EXPERIMENTAL: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Row<'a> {
    pub opcode: u32,
    pub name: &'a str,
    pub class: &'a str,
    /// The legal types of each overload.
    pub overloads: Vec<Vec<&'a str>>,
    pub params: Vec<Param<'a>>,
    pub result: &'a str,
    pub attribute: Option<&'a str>,
    pub model: &'a str,
    pub linked: Option<&'a str>,
    pub stages: Vec<&'a str>,
    pub traits: Vec<&'a str>,
    pub doc: &'a str,
}

#[derive(Debug, Default)]
pub(super) struct Param<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    pub constant: bool,
    pub enum_name: Option<&'a str>,
    pub max: Option<u32>,
}

impl Row<'_> {
    pub(super) fn is_stable(&self) -> bool {
        self.opcode & EXPERIMENTAL == 0
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Row<'_>>> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    for (line, number) in text.lines().zip(1..).skip(1).filter(|(line, _)| !line.trim().is_empty())
    {
        let row = row(line).with_context(|| format!("line {number}"))?;
        ensure!(
            rows.last().is_none_or(|last| last.opcode < row.opcode),
            "line {number}: opcodes must rise"
        );
        rows.push(row);
    }
    Ok(rows)
}

fn row(line: &str) -> Result<Row<'_>> {
    let cells: Vec<&str> = line.split('\t').map(str::trim).collect();
    let [
        opcode,
        name,
        class,
        overloads,
        params,
        result,
        attribute,
        model,
        linked,
        stages,
        traits,
        doc,
    ] = cells[..]
    else {
        bail!("expected {} columns with tabs between them, found {}", COLUMNS.len(), cells.len());
    };
    let number =
        opcode.strip_prefix("0x").map_or(opcode.parse(), |hex| u32::from_str_radix(hex, 16));
    Ok(Row {
        opcode: number.with_context(|| format!("`{opcode}` is not an opcode"))?,
        name,
        class,
        overloads: list(overloads, ',').map(|types| list(types, ' ').collect()).collect(),
        params: list(params, ',').map(param).collect::<Result<_>>()?,
        result,
        attribute: optional(attribute),
        model,
        linked: optional(linked),
        stages: list(stages, ' ').collect(),
        traits: list(traits, ' ').collect(),
        doc,
    })
}

fn param(text: &str) -> Result<Param<'_>> {
    let (name, rest) = text.split_once(':').with_context(|| format!("`{text}` has no type"))?;
    let (ty, marks) = rest.trim_end_matches(']').split_once('[').unwrap_or((rest, ""));
    let mut param = Param { name, ty: ty.trim(), ..Param::default() };
    for mark in marks.split_whitespace() {
        match mark.split_once('=') {
            None if mark == "const" => param.constant = true,
            Some(("enum", name)) => param.enum_name = Some(name),
            Some(("max", max)) => param.max = Some(max.parse().context("bad `max`")?),
            _ => bail!("`{name}` has the unknown mark `{mark}`"),
        }
    }
    Ok(param)
}

fn optional(cell: &str) -> Option<&str> {
    (cell != "-").then_some(cell)
}

fn list(cell: &str, separator: char) -> impl Iterator<Item = &str> {
    optional(cell).into_iter().flat_map(move |cell| cell.split(separator)).map(str::trim)
}
