//! A job's buffers: read, and printed as LLVM's YAML writer prints them.

use dxil::Escaped;
use dxil::limits::MAX_RUN_BYTES;

use super::number::NumberType;
use super::yaml::{Fields, Node, Result};

/// LLVM starts a new line in a list once it is past this column.
const WRAP_COLUMN: usize = 70;

pub(super) struct Buffer<'n> {
    pub(super) name: &'n str,
    pub(super) number: NumberType,
    pub(super) channels: u32,
    stride: u32,
    /// The bytes of each element of a resource array, or of the one resource.
    pub(super) data: Vec<Vec<u8>>,
    pub(super) counters: Vec<u32>,
    pub(super) image: Image,
}

/// The sizes of a texture.
#[derive(Clone, Copy, Default)]
pub(super) struct Image {
    pub(super) width: u32,
    pub(super) height: u32,
    depth: u32,
    pub(super) levels: u32,
}

/// What is left of `MAX_RUN_BYTES` for a job's buffers, which a few words of text can make huge.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new() -> Self {
        Self(MAX_RUN_BYTES)
    }

    /// Reserves memory for `count` resources of `bytes` each.
    pub(super) fn take(&mut self, node: &Node<'_>, count: usize, bytes: usize) -> Result<()> {
        const PER_RESOURCE: usize = 256;
        let left = self.0.checked_sub(count.saturating_mul(bytes.saturating_add(PER_RESOURCE)));
        self.0 = left.ok_or_else(|| {
            node.error(format!("the buffers take more than {MAX_RUN_BYTES} bytes"))
        })?;
        Ok(())
    }
}

impl<'n> Buffer<'n> {
    pub(super) fn read(fields: &Fields<'n>, budget: &mut Budget) -> Result<Self> {
        let (name, number) =
            (fields.required("Name")?, NumberType::read(fields.required("Format")?)?);
        let buffer = Self {
            name: name.text()?,
            number,
            channels: fields.or("Channels", 1, Node::u32)?,
            stride: fields.or("Stride", 0, Node::u32)?,
            data: read_data(fields, number, budget)?,
            counters: Vec::new(),
            image: fields.or("OutputProps", Image { levels: 1, ..Image::default() }, read_image)?,
        };
        let (Image { width, height, depth, levels }, size) = (buffer.image, buffer.data[0].len());
        let texel = match buffer.stride {
            0 => number.size() as u128 * u128::from(buffer.channels),
            _ if buffer.channels != 1 => {
                return Err(name.error("a buffer has `Stride` or `Channels`, not both"));
            }
            stride => stride.into(),
        };
        let texels = |level| {
            [width, height, depth].map(|it| u128::from(it >> level).max(1)).iter().product::<u128>()
        };
        let needed = (0..levels.min(u32::BITS)).map(texels).sum::<u128>().saturating_mul(texel);
        if width > 0 && needed != size as u128 {
            let name_text = Escaped(buffer.name);
            return Err(name.error(format!(
                "Buffer '{name_text}' size ({size}) does not match OutputProps dimensions ({needed})"
            )));
        }
        Ok(buffer)
    }

    /// Prints the keys: the first after `first`, and the others after as many spaces.
    pub(super) fn print(&self, out: &mut String, first: &str) {
        let indent = " ".repeat(first.len());
        let key = |key: &str| format!("{indent}{:17}", format!("{key}:"));
        *out += &format!("{first}{:17}{}\n", "Name:", quoted(self.name));
        *out += &format!("{}{}\n", key("Format"), self.number.name);
        let count = self.data.len() as u32;
        for (name, value, default) in
            [("Channels", self.channels, 1), ("Stride", self.stride, 0), ("ArraySize", count, 1)]
        {
            if value != default {
                *out += &format!("{}{value}\n", key(name));
            }
        }
        match self.counters[..] {
            [] => {}
            [counter] => *out += &format!("{}{counter}\n", key("Counter")),
            _ => print_list(out, &key("Counters"), self.counters.iter().map(u32::to_string)),
        }
        let start = if count == 1 { key("Data") } else { format!("{indent}  - ") };
        if count != 1 {
            *out += &format!("{indent}Data:\n");
        }
        for bytes in &self.data {
            print_list(out, &start, self.number.numbers(bytes).map(|it| self.number.print(it)));
        }
        let Image { width, height, depth, levels } = self.image;
        *out += &format!("{indent}OutputProps:\n");
        let levels = (levels != 1).then_some(("MipLevels", levels));
        for (name, value) in
            [("Height", height), ("Width", width), ("Depth", depth)].into_iter().chain(levels)
        {
            *out += &format!("  {}{value}\n", key(name));
        }
    }
}

fn read_image(node: &Node<'_>) -> Result<Image> {
    node.fields(|fields| {
        Ok(Image {
            height: fields.required("Height")?.u32()?,
            width: fields.required("Width")?.u32()?,
            depth: fields.required("Depth")?.u32()?,
            levels: fields.or("MipLevels", 1, Node::u32)?,
        })
    })
}

fn read_data(fields: &Fields<'_>, number: NumberType, budget: &mut Budget) -> Result<Vec<Vec<u8>>> {
    let count = fields.or("ArraySize", 1, |node| match node.u32()? {
        0 => Err(node.error("an array has at least one buffer")),
        count => Ok(count as usize),
    })?;
    if let Some(node) = fields.get("FillSize") {
        if let Some(data) = fields.get("Data") {
            return Err(data.error("a buffer has `Data` or `FillSize`, not both"));
        }
        let (size, value) =
            (node.u32()? as usize, fields.or("FillValue", 0, |it| number.parse(it))?);
        budget.take(node, count, size)?;
        let mut bytes = value.to_le_bytes()[..number.size()].repeat(size.div_ceil(number.size()));
        bytes.truncate(size);
        return Ok(vec![bytes; count]);
    }
    let node = fields.required("Data")?;
    let lists = if count == 1 { std::slice::from_ref(node) } else { node.list()? };
    if lists.len() != count {
        return Err(
            node.error(format!("`ArraySize` is {count}, and there are {} lists", lists.len()))
        );
    }
    let mut data = Vec::<Vec<u8>>::new();
    for list in lists {
        let mut bytes = Vec::new();
        for item in list.list()? {
            bytes.extend(&number.parse(item)?.to_le_bytes()[..number.size()]);
        }
        if data.first().is_some_and(|first| first.len() != bytes.len()) {
            return Err(list.error("the buffers of an array must have one size"));
        }
        data.push(bytes);
    }
    Ok(data)
}

/// A name as a YAML scalar. JSON's strings are YAML's too.
fn quoted(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    if is_plain {
        name.to_owned()
    } else {
        Escaped(&serde_json::Value::from(name).to_string()).to_string()
    }
}

fn print_list(out: &mut String, start: &str, items: impl Iterator<Item = String>) {
    let mut line = out.len();
    *out += start;
    *out += "[ ";
    for (position, item) in items.enumerate() {
        if position > 0 {
            *out += ", ";
        }
        if out.len() - line > WRAP_COLUMN {
            line = out.len() + 1;
            *out += &format!("\n{:1$}", "", start.len() + 2);
        }
        *out += &item;
    }
    *out += " ]\n";
}
