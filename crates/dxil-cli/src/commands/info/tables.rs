//! The facts as aligned tables. They are drawn from the JSON, so the two cannot disagree.

use std::borrow::Borrow;

use dxil::{Escaped, ResourceClass};
use serde_json::Value;

use super::facts::Facts;
use super::page::{Page, Table};
use crate::json::keys;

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

pub(super) fn render(facts: &Facts<'_>) -> String {
    let (mut page, Facts { head, tail, .. }) = (Page::default(), facts);
    page.add("Shader", &pairs(keys(&head["shader"]).chain([("features", &head["features"])])));
    for entry in facts.entry_points() {
        let name = plain(&entry["name"]);
        let common = ["stage", "num_threads", "wave_size"].map(|key| (key, &entry[key]));
        let properties = common.into_iter().chain(keys(&entry["properties"]));
        page.add(&format!("Entry point {name}"), &pairs(properties));
        let third = if entry["stage"] == "mesh" { "Primitive outputs" } else { "Patch constants" };
        for (title, key) in
            [("Inputs", "inputs"), ("Outputs", "outputs"), (third, "patch_or_primitive")]
        {
            page.add(&format!("{title} of {name}"), &table(ELEMENTS, items(&entry[key])));
        }
    }
    page.add("Functions", &table(FUNCTIONS, facts.functions()));
    let mut layouts = Page::default();
    let resources = facts.resources().inspect(|resource| add_layout(&mut layouts, resource));
    page.add("Resources", &table(RESOURCES, resources));
    page.append(&layouts);
    page.add(
        &format!("Root signature {}", plain(&tail["root_signature_version"])),
        &Table::from_iter(tail["root_signature"].as_str().map(|text| [text])),
    );
    page.add("Subobjects", &table(SUBOBJECTS, items(&tail["subobjects"])));
    page.add("Container", &pairs(keys(&tail["container"]).filter(|&(key, _)| key != "parts")));
    page.add("Parts", &table(PARTS, items(&tail["container"]["parts"])));
    page.into_text()
}

fn add_layout(page: &mut Page, resource: &Value) {
    let members = match &resource["layout"] {
        Value::Null => return,
        layout if layout["kind"] == "struct" => items(&layout["members"]),
        element => std::slice::from_ref(element),
    };
    let mut rows = Table::headed(["Member", "Type", "Offset", "Size", "Bits", "Unused"]);
    members.iter().for_each(|it| member(&mut rows, it, 0, 0));
    page.add(&format!("Layout of {}", plain(&resource["name"])), &rows);
}

/// A row, and one for each member inside it. Offsets count from the start of the buffer, through the first
/// element of an array.
fn member(rows: &mut Table, it: &Value, base: u64, depth: usize) {
    let offset = base + it["offset"].as_u64().unwrap_or(0);
    let name = if it["name"].is_null() { "(element)".into() } else { plain(&it["name"]) };
    let bits = it["bits"]["first"].as_u64().zip(it["bits"]["count"].as_u64());
    rows.push([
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

/// Keys and their values, without those that say nothing.
fn pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a Value)>) -> Table {
    let rows = pairs.map(|(key, value)| [key.replace('_', " "), plain(value)]);
    rows.filter(|row| !row[1].is_empty()).collect()
}

fn table(columns: &[Column], items: impl IntoIterator<Item: Borrow<Value>>) -> Table {
    let mut table = Table::headed(columns.iter().map(|&(heading, _)| heading));
    for item in items {
        table.push(columns.iter().map(|(_, cell)| cell(item.borrow())));
    }
    table
}
