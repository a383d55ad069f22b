//! The identified structs of a module, in the order of DXC's `TypeFinder.cpp`, and what each is called.

use hashbrown::{HashMap, HashSet};

use super::ROOM;
use crate::reach::Worklist;
use crate::spelling::Text;
use crate::{Constant, ConstantKind, Context, HandleMap, Metadata, MetadataKind, Type, TypeKind};

#[derive(Default)]
pub(super) struct Structs {
    /// Those with no name, and then the others.
    pub(super) all: Vec<Type>,
    /// What a struct is called if it has no name, or one that is taken. Structs of one context may share a
    /// name, and those of one listing may not.
    labels: HashMap<Type, String>,
}

impl Structs {
    /// Writes what follows the `%` of a struct called `name`.
    pub(super) fn write_label(&self, out: &mut Text, ty: Type, name: &[u8]) {
        match self.labels.get(&ty) {
            Some(label) => out.put(label),
            None => out.name(name),
        };
    }
}

pub(super) struct StructFinder<'a> {
    cx: &'a Context,
    found: Vec<(Type, &'a [u8])>,
    types: Worklist<Type>,
    seen_constants: HandleMap<Constant, bool>,
    seen_metadata: HandleMap<Metadata, bool>,
    waiting_metadata: Vec<Metadata>,
    /// The parts, and the bytes of names, of the types and constants so far.
    pub(super) size: usize,
}

impl<'a> StructFinder<'a> {
    pub(super) fn new(cx: &'a Context) -> Self {
        Self {
            cx,
            found: Vec::with_capacity(ROOM / 4),
            types: Worklist::default(),
            seen_constants: HandleMap::new(),
            seen_metadata: HandleMap::new(),
            waiting_metadata: Vec::new(),
            size: 0,
        }
    }

    /// As in `TypeFinder::incorporateType`, parts are pushed in reverse and marked when pushed, which decides the order.
    pub(super) fn add_type(&mut self, ty: Type) {
        self.types.add(ty);
        while let Some(ty) = self.types.waiting.pop() {
            let kind = self.cx.type_kind(ty);
            if let TypeKind::Struct { name: Some(name), .. } = kind {
                self.found.push((ty, name));
                self.size += name.len();
            }
            self.size += 1;
            for part in kind.parts().rev() {
                self.size += 1;
                self.types.add(part);
            }
        }
    }

    #[inline]
    pub(super) fn add_constant(&mut self, constant: Constant) {
        if !self.seen_constants[constant] {
            self.add_new_constant(constant);
        }
    }

    /// Recursion is safe here, as the nesting of constants is limited when they are made.
    fn add_new_constant(&mut self, constant: Constant) {
        self.seen_constants[constant] = true;
        let kind = self.cx.constant_kind(constant);
        if !matches!(kind, ConstantKind::Function(_) | ConstantKind::Variable(_)) {
            self.add_type(self.cx.constant_type(constant));
            for part in kind.parts() {
                self.size += 1;
                self.add_constant(part);
            }
        }
    }

    pub(super) fn add_metadata(&mut self, metadata: Metadata) {
        self.waiting_metadata.push(metadata);
        while let Some(metadata) = self.waiting_metadata.pop() {
            if !std::mem::replace(&mut self.seen_metadata[metadata], true) {
                match self.cx.metadata_kind(metadata) {
                    MetadataKind::Constant(constant) => self.add_constant(constant),
                    kind => self.waiting_metadata.extend(kind.operands().iter().rev().flatten()),
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Structs {
        dxil_core::sort_by_key(&mut self.found, |(_, name)| !name.is_empty());
        let mut labels = HashMap::new();
        let mut taken = HashSet::with_capacity(self.found.len());
        let mut clashes = Vec::new();
        for (&(ty, name), position) in self.found.iter().zip(0u32..) {
            if name.is_empty() {
                labels.insert(ty, position.to_string());
            } else if !taken.insert(name) {
                clashes.push((ty, name));
            }
        }
        // No suffix is used twice, so the new names cannot clash with each other.
        let mut suffixes = 0u64..;
        for (ty, name) in clashes {
            let suffixed = |suffix| [name, format!(".{suffix}").as_bytes()].concat();
            let free = suffixes.by_ref().map(suffixed).find(|name| !taken.contains(&name[..]));
            let mut label = Text::after(String::new(), 0, usize::MAX);
            label.name(&free.unwrap_or_default());
            labels.insert(ty, label.finish());
        }
        Structs { all: self.found.iter().map(|found| found.0).collect(), labels }
    }
}
