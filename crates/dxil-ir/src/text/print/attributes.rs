//! Writes attributes and calling conventions.

use super::Writer;
use super::numbering::attributes_of;
use crate::attribute::StoredAttribute;
use crate::text::words::FOREIGN_CONVENTIONS;
use crate::{Attribute, AttributeKind, AttributeList, AttributeTarget, CallingConvention};

impl Writer<'_> {
    /// Writes the attributes of a parameter or a result, each after a space.
    #[inline]
    pub(super) fn attributes(&mut self, list: AttributeList, target: AttributeTarget) {
        for stored in attributes_of(self.cx, list, target) {
            self.attribute(self.cx.load_attribute(stored), false);
        }
    }

    /// Writes the ` #N` that stands for the attributes of a function or a call as a whole.
    #[inline]
    pub(super) fn group_reference(&mut self, list: AttributeList) {
        if let Some(number) = self.numbering.group_numbers[list] {
            self.out.put(" #").number(number);
        }
    }

    /// Writes the comment above a function that repeats its keywords.
    pub(super) fn attribute_comment(&mut self, list: AttributeList) {
        let cx = self.cx;
        let group = attributes_of(cx, list, AttributeTarget::Function).iter();
        let mut keywords = group
            .map(|stored| cx.load_attribute(stored))
            .filter(|attribute| !matches!(attribute, Attribute::Text(..)))
            .peekable();
        if keywords.peek().is_some() {
            self.out.put("; Function Attrs:");
            for attribute in keywords {
                self.attribute(attribute, false);
            }
            self.out.put("\n");
        }
    }

    pub(super) fn attribute_group(&mut self, number: usize, group: &[StoredAttribute]) {
        self.out.put("attributes #").number(number as u64).put(" = {");
        for stored in group {
            self.attribute(self.cx.load_attribute(stored), true);
        }
        self.out.put(" }\n");
    }

    fn attribute(&mut self, attribute: Attribute<'_>, in_group: bool) {
        let keyword = |kind: AttributeKind| kind.name().unwrap_or("<unknown attribute>");
        let out = self.out.put(" ");
        match attribute {
            Attribute::Flag(kind) => out.put(keyword(kind)),
            Attribute::Number(kind, number) if in_group => {
                out.put(keyword(kind)).put("=").number(number)
            }
            Attribute::Number(AttributeKind::ALIGN, number) => out.put("align ").number(number),
            Attribute::Number(kind, number) => {
                out.put(keyword(kind)).put("(").number(number).put(")")
            }
            Attribute::Text(key, []) => out.quoted(key),
            Attribute::Text(key, value) => out.quoted(key).put("=").quoted(value),
        };
    }

    /// Writes a calling convention after a space, unless it is the default.
    #[inline]
    pub(super) fn convention(&mut self, convention: CallingConvention) {
        if convention != CallingConvention::C {
            match convention.name().or(FOREIGN_CONVENTIONS.word(convention.raw().into())) {
                Some(name) => self.out.put(" ").put(name),
                None => self.out.put(" cc").number(convention.raw()),
            };
        }
    }
}
