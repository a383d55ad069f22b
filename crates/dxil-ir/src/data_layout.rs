//! The sizes and alignments of types.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use dxil_core::{Escaped, limits};
use hashbrown::HashMap;

use crate::error::{Result, error};
use crate::{Context, Type, TypeKind};

#[derive(Clone, Copy, Debug)]
struct Layout {
    size: u64,
    align: u64,
}

/// How a module lays types out in memory, which decides the size of groupshared data and of payloads.
///
/// Each answer is in bytes, and is `None` for a type that has no size or whose size overflows.
///
/// ```
/// use dxil_ir::{Context, DataLayout};
///
/// let cx = Context::new();
/// let layout = DataLayout::new(&cx, "e-p:32:32-i16:32-i64:64")?;
/// assert_eq!(layout.size_of(cx.array(cx.i16(), 3)), Some(12));
/// assert_eq!(layout.field_offset(cx.literal_struct(&[cx.f32(), cx.i64()]), 1), Some(8));
/// # Ok::<(), dxil_ir::Error>(())
/// ```
#[derive(Debug)]
pub struct DataLayout<'a> {
    cx: &'a Context,
    rules: Arc<Rules>,
    structs: RefCell<HashMap<Type, Option<Layout>>>,
}

/// What the text of a data layout says.
#[derive(Debug)]
struct Rules {
    /// The alignment for each letter (`i`, `f`, `v` or `a`) and width.
    alignments: HashMap<(u8, u64), u64>,
    /// By address space. One that is not here is like address space 0.
    pointers: HashMap<u64, Layout>,
}

/// What LLVM assumes where a data layout is silent.
const DEFAULT_ALIGNMENTS: [((u8, u64), u64); 11] = [
    ((b'i', 1), 1),
    ((b'i', 8), 1),
    ((b'i', 16), 2),
    ((b'i', 32), 4),
    ((b'i', 64), 4),
    ((b'f', 16), 2),
    ((b'f', 32), 4),
    ((b'f', 64), 8),
    ((b'v', 64), 8),
    ((b'v', 128), 16),
    ((b'a', 0), 1),
];
const DEFAULT_POINTER: Layout = Layout { size: 8, align: 8 };

fn number(digits: &[u8]) -> Option<u64> {
    let add = |sum: u32, &digit| sum.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?);
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty()).map(u64::from)
}

/// The bytes in a number of bits.
fn bytes(digits: &[u8]) -> Option<u64> {
    number(digits).filter(|bits| bits % 8 == 0).map(|bits| bits / 8)
}

/// Reads an ABI alignment, and checks the preferred alignment that may follow it.
fn alignment<'a>(letter: u8, mut fields: impl Iterator<Item = &'a [u8]>) -> Option<u64> {
    let needed = bytes(fields.next()?)?;
    let preferred = fields.next().map_or(Some(needed), bytes)?;
    let is_legal = |bytes: u64| bytes.is_power_of_two() || (bytes == 0 && letter == b'a');
    let fits = (needed..=u16::MAX.into()).contains(&preferred);
    (is_legal(needed) && is_legal(preferred) && fits).then_some(needed.max(1))
}

impl Rules {
    fn parse(text: &str) -> Result<Arc<Self>> {
        let mut rules =
            Self { alignments: DEFAULT_ALIGNMENTS.into(), pointers: [(0, DEFAULT_POINTER)].into() };
        for item in text.as_bytes().split(|&byte| byte == b'-').filter(|_| !text.is_empty()) {
            rules.add(item).ok_or_else(|| {
                error!(Malformed, "`{}` in the data layout is malformed", Escaped(item))
            })?;
        }
        Ok(Arc::new(rules))
    }

    /// Applies one specifier, unless `DataLayout::parseSpecifier` in DXC's `DataLayout.cpp` would refuse it.
    fn add(&mut self, item: &[u8]) -> Option<()> {
        let (&letter, rest) = item.split_first().filter(|_| !item.ends_with(b":"))?;
        let mut fields = rest.split(|&byte| byte == b':');
        let key = fields.next()?;
        let width =
            || if key.is_empty() { Some(0) } else { number(key).filter(|it| it >> 24 == 0) };
        match letter {
            b'p' => {
                let size = bytes(fields.next()?).filter(|&size| size > 0)?;
                self.pointers.insert(width()?, Layout { size, align: alignment(letter, fields)? });
            }
            b'i' | b'f' | b'v' | b'a' => {
                let width = width().filter(|&width| letter != b'a' || width == 0)?;
                self.alignments.insert((letter, width), alignment(letter, fields)?);
            }
            b'n' if fields.chain([key]).all(|it| number(it).is_some_and(|bits| bits > 0)) => {}
            b'S' => _ = bytes(key)?,
            b'm' if matches!(rest, b":e" | b":o" | b":m" | b":w" | b":x") => {}
            b'e' | b'E' | b's' => {}
            _ => return None,
        }
        Some(())
    }
}

impl<'a> DataLayout<'a> {
    /// DXIL's data layout with minimum precision, where small types take 32 bits.
    pub const MIN_PRECISION: &'static str =
        "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";
    /// DXIL's data layout with native 16-bit types.
    pub const NATIVE: &'static str =
        "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";

    /// Reads a [module's data layout](crate::Module::data_layout).
    ///
    /// # Errors
    ///
    /// If it is malformed.
    pub fn new(cx: &'a Context, text: &str) -> Result<Self> {
        const USUAL: [&str; 2] = [DataLayout::MIN_PRECISION, DataLayout::NATIVE];
        static PARSED: LazyLock<[Option<Arc<Rules>>; 2]> =
            LazyLock::new(|| USUAL.map(|text| Rules::parse(text).ok()));
        let known = USUAL.iter().position(|&usual| usual == text).and_then(|at| PARSED[at].clone());
        let rules = known.map_or_else(|| Rules::parse(text), Ok)?;
        Ok(Self { cx, rules, structs: RefCell::default() })
    }

    /// The layout of a module's private and groupshared memory before it is legalized. DXIL has no `i8` there, so
    /// one is a byte at either precision, and a `getelementptr` on an `i8*` counts bytes.
    ///
    /// # Errors
    ///
    /// If the module's data layout is malformed.
    pub fn for_memory(cx: &'a Context, module: &crate::Module) -> Result<Self> {
        Self::new(cx, format!("{}-i8:8", module.data_layout()).trim_start_matches('-'))
    }

    /// The distance between two values of a type in an array.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        Some(self.layout(ty, 0)?.size)
    }

    /// The alignment that a type needs.
    pub fn align_of(&self, ty: Type) -> Option<u64> {
        Some(self.layout(ty, 0)?.align)
    }

    /// The offset of a field of a struct.
    pub fn field_offset(&self, ty: Type, field: usize) -> Option<u64> {
        let TypeKind::Struct { fields, packed, .. } = self.cx.type_kind(ty) else { return None };
        let mut last = None;
        self.fields(fields.get(..=field)?, packed, 0, |offset| last = Some(offset)).and(last)
    }

    /// The offset of each field of a struct, in one pass.
    pub fn field_offsets(&self, ty: Type) -> Option<Vec<u64>> {
        let TypeKind::Struct { fields, packed, .. } = self.cx.type_kind(ty) else { return None };
        let mut offsets = Vec::with_capacity(fields.len());
        self.fields(fields, packed, 0, |offset| offsets.push(offset)).map(|_| offsets)
    }

    fn layout(&self, ty: Type, depth: u32) -> Option<Layout> {
        if depth > limits::MAX_NESTING {
            return None;
        }
        let scalar = |letter: u8, bits: u64| {
            let size = bits.div_ceil(8);
            let align = self.stated((letter, bits)).or_else(|| self.int_alignment(letter, bits));
            Layout { size, align: align.unwrap_or(size.next_power_of_two()) }
        };
        let Layout { size, align } = match self.cx.type_kind(ty) {
            TypeKind::Int(bits) => scalar(b'i', bits.into()),
            TypeKind::Float(bits) => scalar(b'f', bits.into()),
            TypeKind::Pointer { space, .. } => {
                let pointers = &self.rules.pointers;
                *pointers.get(&u64::from(space.raw())).or_else(|| pointers.get(&0))?
            }
            // DXC's `DataLayout.cpp` lays a vector out as an array, where LLVM aligns it as a whole.
            TypeKind::Vector { element, len } => self.repeated(element, len.into(), depth)?,
            TypeKind::Array { element, len } => self.repeated(element, len, depth)?,
            TypeKind::Struct { fields, packed, opaque: false, .. } => {
                let known = self.structs.borrow().get(&ty).copied();
                let layout = known.unwrap_or_else(|| self.fields(fields, packed, depth, drop));
                self.structs.borrow_mut().insert(ty, layout);
                layout?
            }
            _ => return None,
        };
        Some(Layout { size: size.checked_next_multiple_of(align)?, align })
    }

    fn stated(&self, key: (u8, u64)) -> Option<u64> {
        self.rules.alignments.get(&key).copied()
    }

    /// An integer of an odd width is aligned as the next wider one, or else the widest.
    fn int_alignment(&self, letter: u8, bits: u64) -> Option<u64> {
        let ints = self.rules.alignments.iter().filter(|(key, _)| letter == b'i' && key.0 == b'i');
        ints.min_by_key(|(key, _)| (key.1 < bits, key.1.abs_diff(bits))).map(|(_, &align)| align)
    }

    fn repeated(&self, element: Type, len: u64, depth: u32) -> Option<Layout> {
        let element = self.layout(element, depth + 1)?;
        Some(Layout { size: element.size.checked_mul(len)?, ..element })
    }

    /// The fields one after another, with no padding after the last. `place` gets the offset of each.
    fn fields(
        &self,
        fields: &[Type],
        packed: bool,
        depth: u32,
        mut place: impl FnMut(u64),
    ) -> Option<Layout> {
        let align = if packed { 1 } else { self.stated((b'a', 0))? };
        fields.iter().try_fold(Layout { size: 0, align }, |whole, &field| {
            let field = self.layout(field, depth + 1)?;
            let align = if packed { 1 } else { field.align };
            let offset = whole.size.checked_next_multiple_of(align)?;
            place(offset);
            Some(Layout { size: offset.checked_add(field.size)?, align: whole.align.max(align) })
        })
    }
}
