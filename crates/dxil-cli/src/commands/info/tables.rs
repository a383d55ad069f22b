//! The facts as aligned tables. They are drawn from the JSON, so the two cannot disagree.

use dxil::{Escaped, ResourceClass};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

/// A column is no wider than this, so that one long name does not pad every row.
const WIDEST_COLUMN: usize = 64;

/// A heading, and what an item has under it.
type Column = (&'static str, fn(&Value) -> String);

const ELEMENTS: &[Column] = &[
    ("Semantic", |it| plain(&it["semantic"])),
    ("Index", |it| plain(&it["index"])),
    ("Type", |it| {
        let rows = if it["rows"] == 1 { String::new() } else { format!("[{}]", it["rows"]) };
        format!("{}x{}{rows}", plain(&it["component"]), it["columns"])
    }),
    ("Register", |it| plain(&it["register"])),
    ("Mask", |it| mask(&it["mask"])),
    ("Used", |it| mask(&it["used_mask"])),
    ("System value", |it| plain(&it["system_value"])),
    ("Interpolation", |it| unless(&it["interpolation"], "Undefined")),
    ("Stream", |it| unless(&it["stream"], "0")),
];

const RESOURCES: &[Column] = &[
    ("Name", |it| plain(&it["name"])),
    ("Class", |it| plain(&it["class"])),
    ("Kind", |it| plain(&it["kind"])),
    ("Register", register),
    ("Space", |it| plain(&it["space"])),
    ("Count", |it| if it["count"].is_null() { "unbounded".into() } else { plain(&it["count"]) }),
    ("Element", |it| {
        if it["component"].is_null() {
            String::new()
        } else {
            format!("{}x{}", plain(&it["component"]), it["components"])
        }
    }),
    ("Stride", |it| plain(&it["stride"])),
    ("Size", |it| plain(&it["size"])),
    ("Flags", |it| plain(&it["flags"])),
];

const FUNCTIONS: &[Column] = &[
    ("Name", |it| plain(&it["name"])),
    ("Stage", |it| plain(&it["stage"])),
    ("From model", |it| plain(&it["min_shader_model"])),
    ("Features", |it| plain(&it["features"])),
    ("Resources", |it| plain(&it["resources"])),
    ("Imports", |it| plain(&it["imports"])),
];

const SUBOBJECTS: &[Column] = &[
    ("Name", |it| plain(&it["name"])),
    ("Kind", |it| plain(&it["kind"])),
    ("Properties", |it| plain(&it["properties"])),
];

const PARTS: &[Column] = &[
    ("Code", |it| plain(&it["code"])),
    ("Size", |it| plain(&it["size"])),
    ("Holds", |it| plain(&it["description"])),
];

pub(super) fn render(facts: &Value) -> String {
    let mut page = Page::default();
    page.pairs("Shader", keys(&facts["shader"]).chain([("features", &facts["features"])]));
    for entry in items(&facts["entry_points"]) {
        let name = plain(&entry["name"]);
        let common = ["stage", "num_threads", "wave_size"].map(|key| (key, &entry[key]));
        page.pairs(
            &format!("Entry point {name}"),
            common.into_iter().chain(keys(&entry["properties"])),
        );
        let third = if entry["stage"] == "mesh" { "Primitive outputs" } else { "Patch constants" };
        for (title, key) in
            [("Inputs", "inputs"), ("Outputs", "outputs"), (third, "patch_or_primitive")]
        {
            page.table(&format!("{title} of {name}"), ELEMENTS, &entry[key]);
        }
    }
    page.table("Functions", FUNCTIONS, &facts["functions"]);
    page.table("Resources", RESOURCES, &facts["resources"]);
    for resource in items(&facts["resources"]).iter().filter(|it| !it["layout"].is_null()) {
        let mut rows =
            vec![["Member", "Type", "Offset", "Size", "Bits", "Unused"].map(String::from).to_vec()];
        match &resource["layout"] {
            layout if layout["kind"] == "struct" => {
                items(&layout["members"]).iter().for_each(|it| member(&mut rows, it, 0, 0))
            }
            element => member(&mut rows, element, 0, 0),
        }
        page.headed(&format!("Layout of {}", plain(&resource["name"])), rows);
    }
    page.section(
        &format!("Root signature {}", plain(&facts["root_signature_version"])),
        Vec::from_iter(facts["root_signature"].as_str().map(|text| vec![text.into()])),
    );
    page.table("Subobjects", SUBOBJECTS, &facts["subobjects"]);
    page.pairs("Container", keys(&facts["container"]).filter(|&(key, _)| key != "parts"));
    page.table("Parts", PARTS, &facts["container"]["parts"]);
    page.0
}

/// A row, and one for each member inside it. Offsets count from the start of the buffer, through the first
/// element of an array.
fn member(rows: &mut Vec<Vec<String>>, it: &Value, base: u64, depth: usize) {
    let offset = base + it["offset"].as_u64().unwrap_or(0);
    let name = if it["name"].is_null() { "(element)".into() } else { plain(&it["name"]) };
    let bits = it["bits"]["first"].as_u64().zip(it["bits"]["count"].as_u64());
    rows.push(vec![
        format!("{}{name}", "  ".repeat(depth)),
        plain(&it["type"]),
        offset.to_string(),
        plain(&it["size"]),
        bits.map(|(first, count)| format!("{first}..{}", first + count)).unwrap_or_default(),
        if it["used"] == false && depth == 0 { "unused" } else { "" }.into(),
    ]);
    let innermost = std::iter::successors(Some(it), |it| it.get("element")).last().unwrap_or(it);
    items(&innermost["members"]).iter().for_each(|it| member(rows, it, offset, depth + 1));
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn keys(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Any value on one line. It is empty if there is nothing to say.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(set) => if *set { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => Escaped(text).to_string(),
        Value::Array(items) => Vec::from_iter(items.iter().map(nested)).join(", "),
        Value::Object(_) => {
            let pairs = keys(value).map(|(key, value)| (key.replace('_', " "), nested(value)));
            let pairs = pairs
                .filter(|(_, text)| !text.is_empty())
                .map(|(key, text)| format!("{key}: {text}"));
            Vec::from_iter(pairs).join("; ")
        }
    }
}

fn nested(value: &Value) -> String {
    if value.is_object() { format!("({})", plain(value)) } else { plain(value) }
}

fn unless(value: &Value, usual: &str) -> String {
    Some(plain(value)).filter(|text| text != usual).unwrap_or_default()
}

fn mask(value: &Value) -> String {
    let bits = value.as_u64().unwrap_or(0);
    "xyzw"
        .chars()
        .zip(0..)
        .filter(|(_, bit)| bits >> bit & 1 != 0)
        .map(|(letter, _)| letter)
        .collect()
}

fn register(resource: &Value) -> String {
    let class =
        ResourceClass::KNOWN.iter().find(|class| class.name() == resource["class"].as_str());
    let place = class.and_then(|class| class.register_letter()).zip(resource["register"].as_u64());
    place.map_or("unbound".into(), |(letter, number)| format!("{letter}{number}"))
}

#[derive(Default)]
struct Page(String);

impl Page {
    /// Keys and their values, without those that say nothing.
    fn pairs<'a>(&mut self, title: &str, pairs: impl Iterator<Item = (&'a str, &'a Value)>) {
        let rows = pairs.map(|(key, value)| vec![key.replace('_', " "), plain(value)]);
        self.section(title, rows.filter(|row| !row[1].is_empty()).collect());
    }

    fn table(&mut self, title: &str, columns: &[Column], array: &Value) {
        let headings = columns.iter().map(|&(heading, _)| heading.into()).collect();
        let rows =
            items(array).iter().map(|item| columns.iter().map(|(_, cell)| cell(item)).collect());
        self.headed(title, [headings].into_iter().chain(rows).collect());
    }

    /// Rows whose first holds the headings. A column with nothing under its heading is left out.
    fn headed(&mut self, title: &str, mut rows: Vec<Vec<String>>) {
        for column in (0..rows[0].len()).rev() {
            if rows[1..].iter().all(|row| row[column].is_empty()) {
                rows.iter_mut().for_each(|row| drop(row.remove(column)));
            }
        }
        if rows.len() > 1 {
            self.section(title, rows);
        }
    }

    fn section(&mut self, title: &str, rows: Vec<Vec<String>>) {
        let Some(first) = rows.first() else { return };
        let width = |column: usize| {
            rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST_COLUMN)
        };
        let widths = Vec::from_iter((0..first.len()).map(width));
        self.0.extend([if self.0.is_empty() { "" } else { "\n" }, title, "\n"]);
        for row in &rows {
            let cell = |(text, &width): (&String, &usize)| {
                format!("  {text}{}", " ".repeat(width.saturating_sub(text.width())))
            };
            self.0.extend([String::from_iter(row.iter().zip(&widths).map(cell)).trim_end(), "\n"]);
        }
    }
}
