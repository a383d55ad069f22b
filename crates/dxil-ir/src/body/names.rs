//! The names of parameters, instructions and blocks, which are unique within a function.

use super::Body;
use crate::handle::pool_offset;
use crate::hash_index::HashIndex;
use crate::{Block, HandleMap, Inst, Value, ValueKind};

/// A range of `Names::text`. An empty one is no name.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    fn of(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    text: Vec<u8>,
    /// The names in use. This is built only once a name may clash, which none in a file does.
    taken: Option<HashIndex<Span>>,
    /// Until then, the greatest name so far, if that is known. Bitcode lists names in sorted order.
    greatest: Option<Span>,
    last_suffix: u32,
    params: Vec<Span>,
    insts: HandleMap<Inst, Span>,
    blocks: HandleMap<Block, Span>,
}

impl Names {
    pub(super) fn size(&self) -> usize {
        self.text.len()
    }

    #[inline]
    fn span(&self, value: Value) -> Span {
        match value.kind() {
            ValueKind::Inst(inst) => self.insts[inst],
            ValueKind::Param(position) => {
                self.params.get(position as usize).copied().unwrap_or_default()
            }
            _ => Span::default(),
        }
    }

    /// Frees `old` and takes `name`, with a numeric suffix if it is taken. `is_free` promises that it is not.
    fn exchange(&mut self, old: Span, name: &[u8], is_free: bool) -> Span {
        let start = self.text.len();
        let span_from =
            |text: &[u8]| Span { start: pool_offset(start), end: pool_offset(text.len()) };
        let greatest = if start == 0 { Some(Span::default()) } else { self.greatest };
        if self.taken.is_none()
            && old.is_empty()
            && (is_free || greatest.is_some_and(|greatest| name > greatest.of(&self.text)))
        {
            self.text.extend_from_slice(name);
            self.greatest = (!is_free).then(|| span_from(&self.text));
            return span_from(&self.text);
        }
        let Self { text, taken, last_suffix, params, insts, blocks, .. } = self;
        let taken = taken.get_or_insert_with(|| {
            let mut taken = HashIndex::default();
            for &span in [params, insts.as_slice(), blocks.as_slice()].into_iter().flatten() {
                if !span.is_empty() {
                    taken.find_or_insert(taken.hash(span.of(text)), |_| false, span);
                }
            }
            taken
        });
        if !old.is_empty() {
            taken.remove(taken.hash(old.of(text)), |span| span.start == old.start);
        }
        if name.is_empty() {
            return Span::default();
        }
        text.extend_from_slice(name);
        loop {
            let (unique, span) = (&text[start..], span_from(text));
            if taken.find_or_insert(taken.hash(unique), |it| it.of(text) == unique, span).is_none()
            {
                return span;
            }
            *last_suffix += 1;
            text.truncate(start + name.len());
            text.extend_from_slice(format!(".{last_suffix}").as_bytes());
        }
    }
}

/// Names. An empty name is none, and one that is taken gets a number after it.
impl Body {
    /// The names, unless there are none and `name` would add none.
    fn names_for(&mut self, name: &[u8]) -> Option<&mut Names> {
        if self.names.is_none() && !name.is_empty() {
            // In bitcode the names follow the code, so these tables need not grow.
            let insts = HandleMap::new().sized(self.inst_bound());
            let blocks = HandleMap::new().sized(self.block_bound());
            self.names = Some(Box::new(Names { insts, blocks, ..Names::default() }));
        }
        self.names.as_deref_mut()
    }

    /// The name of a parameter or of an instruction's result.
    #[inline]
    pub fn name(&self, value: impl Into<Value>) -> &[u8] {
        self.names.as_ref().map_or(&[], |names| names.span(value.into()).of(&names.text))
    }

    /// The name of a block.
    #[inline]
    pub fn block_name(&self, block: Block) -> &[u8] {
        self.names.as_ref().map_or(&[], |names| names.blocks[block].of(&names.text))
    }

    /// Whether anything has a name.
    pub(crate) fn has_names(&self) -> bool {
        self.names.as_ref().is_some_and(|names| names.taken.as_ref().is_none_or(|it| it.len() > 0))
    }

    /// Names a parameter or an instruction's result. Other values have no name here, and are left alone.
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) {
        self.name_value(value.into(), name.as_ref(), false);
    }

    /// `is_free` promises that nothing has this name.
    pub(crate) fn name_value(&mut self, value: Value, name: &[u8], is_free: bool) {
        let params = self.params.len();
        let is_local = matches!(value.kind(), ValueKind::Inst(_) | ValueKind::Param(_));
        let Some(names) = self.names_for(if is_local { name } else { &[] }) else { return };
        let old = names.span(value);
        match value.kind() {
            ValueKind::Inst(inst) => names.insts[inst] = names.exchange(old, name, is_free),
            ValueKind::Param(position) => {
                names.params.resize(params, Span::default());
                names.params[position as usize] = names.exchange(old, name, is_free);
            }
            _ => {}
        }
    }

    /// Names a block.
    pub fn set_block_name(&mut self, block: Block, name: impl AsRef<[u8]>) {
        self.name_block(block, name.as_ref(), false);
    }

    /// As [`name_value`](Self::name_value).
    pub(crate) fn name_block(&mut self, block: Block, name: &[u8], is_free: bool) {
        if let Some(names) = self.names_for(name) {
            names.blocks[block] = names.exchange(names.blocks[block], name, is_free);
        }
    }

    /// Drops every name.
    pub fn clear_names(&mut self) {
        self.names = None;
    }
}
