//! Formats the facts as aligned tables.

use dxil::Escaped;
use serde_json::{Value, json};

use super::facts::{Element, Facts, Function, Resource, Subobject};
use super::layout::{Kind, Layout, Member};
use super::page::{Page, Table};

/// A heading, and the function that gives an item's cell.
type Column<T> = (&'static str, fn(&T) -> String);

const ELEMENTS: &[Column<Element>] = &[
    ("Semantic", |it| escaped(&it.semantic)),
    ("Index", |it| it.index.to_string()),
    ("Type", |it| {
        let rows = if it.rows == 1 { String::new() } else { format!("[{}]", it.rows) };
        format!("{}x{}{rows}", it.component, it.columns)
    }),
    ("Register", |it| or_blank(it.register)),
    ("Mask", |it| mask(it.mask)),
    ("Used", |it| mask(it.used_mask)),
    ("System value", |it| or_blank(it.system_value.as_ref())),
    ("Interpolation", |it| or_blank(Some(&it.interpolation).filter(|mode| *mode != "Undefined"))),
    ("Stream", |it| or_blank((it.stream != 0).then_some(it.stream))),
];

const RESOURCES: &[Column<Resource>] = &[
    ("Name", |it| or_blank(it.name.as_ref().map(Escaped))),
    ("Class", |it| it.class.clone()),
    ("Kind", |it| it.kind.clone()),
    ("Register", |it| match (it.register_letter, it.register) {
        (Some(letter), Some(number)) => format!("{letter}{number}"),
        _ => "unbound".into(),
    }),
    ("Space", |it| or_blank(it.space)),
    ("Count", |it| it.count.map_or("unbounded".into(), |count| count.to_string())),
    ("Element", |it| match (&it.component, it.components) {
        (Some(component), Some(count)) => format!("{component}x{count}"),
        _ => String::new(),
    }),
    ("Samples", |it| or_blank(it.samples.filter(|&count| count > 0))),
    ("Stride", |it| or_blank(it.stride)),
    ("Size", |it| or_blank(it.size)),
    ("Flags", |it| it.flags.join(", ")),
];

const FUNCTIONS: &[Column<Function>] = &[
    ("Name", |it| escaped(&it.name)),
    ("Stage", |it| it.stage.clone()),
    ("From model", |it| it.min_shader_model.clone()),
    ("Features", |it| it.features.join(", ")),
    ("Resources", |it| escaped(&it.resources.join(", "))),
    ("Imports", |it| escaped(&it.imports.join(", "))),
];

const SUBOBJECTS: &[Column<Subobject>] = &[
    ("Name", |it| escaped(&it.name)),
    ("Kind", |it| it.kind.clone()),
    ("Properties", |it| plain(&it.properties)),
];

const PARTS: &[Column<Value>] = &[
    ("Code", |it| plain(&it["code"])),
    ("Size", |it| plain(&it["size"])),
    ("Holds", |it| plain(&it["description"])),
];

pub(super) fn render(facts: &Facts) -> String {
    let mut page = Page::default();
    page.add("Shader", &pairs(keys(&facts.shader).chain([("features", &json!(facts.features))])));
    for entry in &facts.entry_points {
        let name = Escaped(&entry.name);
        let common = json!({
            "stage": entry.stage,
            "num_threads": entry.num_threads,
            "wave_size": entry.wave_size,
        });
        page.add(
            &format!("Entry point {name}"),
            &pairs(keys(&common).chain(keys(&entry.properties))),
        );
        page.add(&format!("Inputs of {name}"), &table(ELEMENTS, &entry.inputs));
        page.add(&format!("Outputs of {name}"), &table(ELEMENTS, &entry.outputs));
        let third = if entry.stage == "mesh" { "Primitive outputs" } else { "Patch constants" };
        page.add(&format!("{third} of {name}"), &table(ELEMENTS, &entry.patch_or_primitive));
    }
    page.add("Functions", &table(FUNCTIONS, &facts.functions));
    page.add("Resources", &table(RESOURCES, &facts.resources));
    for resource in &facts.resources {
        if let Some(layout) = &resource.layout {
            let name = Escaped(resource.name.as_deref().unwrap_or_default());
            page.add(&format!("Layout of {name}"), &layout_table(layout));
        }
    }
    if let (Some(text), Some(version)) = (&facts.root_signature, &facts.root_signature_version) {
        page.add(&format!("Root signature {version}"), &Table::from_iter([[text]]));
    }
    page.add("Subobjects", &table(SUBOBJECTS, &facts.subobjects));
    page.add("Statistics", &pairs(keys(&facts.statistics).filter(|(_, count)| **count != 0)));
    page.add("Container", &pairs(keys(&facts.container).filter(|&(key, _)| key != "parts")));
    if let Some(parts) = facts.container["parts"].as_array() {
        page.add("Parts", &table(PARTS, parts));
    }
    page.into_text()
}

fn layout_table(layout: &Layout) -> Table {
    let mut table = Table::with_headings(["Member", "Type", "Offset", "Size", "Bits", "Unused"]);
    let is_struct = matches!(layout.kind, Kind::Struct { .. });
    if !is_struct {
        table.push(["(element)", &escaped(&layout.ty), "0", &layout.size.to_string(), "", ""]);
    }
    add_members(&mut table, layout.members(), 0, usize::from(!is_struct));
    table
}

/// Adds a row for each member, and for those nested in it. Offsets count from the start of the
/// buffer, through the first element of each array.
fn add_members(table: &mut Table, members: &[Member], base: u64, depth: usize) {
    for Member { name, offset, used, bits, layout } in members {
        let offset = base + u64::from(*offset);
        table.push([
            format!("{}{}", "  ".repeat(depth), Escaped(name)),
            escaped(&layout.ty),
            offset.to_string(),
            layout.size.to_string(),
            or_blank(bits.as_ref().map(|it| format!("{}..{}", it.first, it.first + it.count))),
            or_blank((!used && depth == 0).then_some("unused")),
        ]);
        add_members(table, layout.members(), offset, depth + 1);
    }
}

fn escaped(text: &str) -> String {
    Escaped(text).to_string()
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn mask(bits: u8) -> String {
    let letters = "xyzw".char_indices();
    letters.filter(|(bit, _)| bits >> bit & 1 != 0).map(|(_, letter)| letter).collect()
}

/// Formats any value on one line. `null` and empty lists give an empty string.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Bool(set) => if *set { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => escaped(text),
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

/// The entries of an object. Any other value has none.
fn keys(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A table of keys and values, without the empty values.
fn pairs<'a>(pairs: impl Iterator<Item = (&'a str, &'a Value)>) -> Table {
    let rows = pairs.map(|(key, value)| [key.replace('_', " "), plain(value)]);
    rows.filter(|row| !row[1].is_empty()).collect()
}

fn table<T>(columns: &[Column<T>], items: &[T]) -> Table {
    let mut table = Table::with_headings(columns.iter().map(|&(heading, _)| heading));
    for item in items {
        table.push(columns.iter().map(|(_, cell)| cell(item)));
    }
    table
}
