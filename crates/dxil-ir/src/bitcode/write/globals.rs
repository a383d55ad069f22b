//! Writes the target, global variables, the headers of functions, and their names.

use super::{NameEntry, Writer, bits_for, write_string_record};
use crate::bitcode::abbreviation::Encoding::{Fixed, Literal, Vbr};
use crate::bitcode::codes::{module, symbol, variable_bits};
use crate::global::{Comdat, Symbol};
use crate::module::IndexSet;

/// The sections and comdats that globals name, which are numbered from 1.
struct Shared<'a> {
    sections: IndexSet<&'a [u8]>,
    comdats: IndexSet<&'a Comdat>,
}

impl Shared<'_> {
    /// The fields for a symbol's section, visibility, DLL storage class and comdat.
    fn fields(&self, symbol: &Symbol) -> [u64; 4] {
        let number = |position: Option<usize>| position.map_or(0, |position| position as u64 + 1);
        [
            number(
                symbol.section.as_deref().and_then(|section| self.sections.get_index_of(section)),
            ),
            symbol.visibility.map_or(0, |visibility| visibility.code()),
            symbol.dll_storage.map_or(0, |storage| storage.code()),
            number(symbol.comdat.as_ref().and_then(|comdat| self.comdats.get_index_of(comdat))),
        ]
    }
}

impl Writer<'_> {
    pub(super) fn write_globals(&mut self) {
        let symbols = || self.module.symbols().map(|entry| entry.1);
        let shared = Shared {
            sections: symbols().filter_map(|symbol| symbol.section.as_deref()).collect(),
            comdats: symbols().filter_map(|symbol| symbol.comdat.as_ref()).collect(),
        };
        for Comdat { name, selection } in &shared.comdats {
            let head = [selection.code(), name.len() as u64];
            self.out.text_record(module::COMDAT, &head, name, u64::from);
        }
        for (code, text) in [
            (module::TRIPLE, self.module.triple()),
            (module::DATA_LAYOUT, self.module.data_layout()),
        ] {
            if !text.is_empty() {
                write_string_record(&mut self.out, code, text.as_bytes());
            }
        }
        for section in &shared.sections {
            write_string_record(&mut self.out, module::SECTION, section);
        }
        self.write_variables(&shared);
        self.write_function_headers(&shared);
    }

    fn write_variables(&mut self, shared: &Shared<'_>) {
        let variables = self.module.variables();
        let Some(highest_type) = variables.clone().map(|(_, def)| self.ty(def.ty())).max() else {
            return;
        };
        let aligns = variables
            .clone()
            .map(|entry| entry.1.align)
            .chain(self.module.functions().map(|entry| entry.1.align));
        let up_to = |highest: u64| if highest == 0 { Literal(0) } else { Fixed(bits_for(highest)) };
        let simple = self.out.define([
            Literal(module::VARIABLE),
            Fixed(bits_for(highest_type)),
            Vbr(6),
            Vbr(6),
            Fixed(5),
            up_to(aligns.max().unwrap_or_default().code()),
            up_to(shared.sections.len() as u64),
        ]);
        for (variable, def) in variables {
            let space = self
                .cx
                .address_space(self.cx.constant_type(variable))
                .map_or(0, |space| space.raw());
            let [section, visibility, dll_storage, comdat] = shared.fields(&def.symbol);
            let record = [
                module::VARIABLE,
                self.ty(def.ty()),
                u64::from(space) << variable_bits::SPACE_SHIFT
                    | variable_bits::STATES_VALUE_TYPE
                    | u64::from(def.is_constant),
                def.initializer.map_or(0, |initializer| self.numbers.constant(initializer) + 1),
                def.linkage.code(),
                def.align.code(),
                section,
            ];
            let thread_local = def.thread_local.map_or(0, |model| model.code());
            let rest = [
                visibility,
                thread_local,
                def.unnamed_addr.into(),
                def.externally_initialized.into(),
                dll_storage,
                comdat,
            ];
            if rest == [0; 6] {
                self.out.abbreviated(simple, record)
            } else {
                self.out.record(module::VARIABLE, &[&record[1..], &rest].concat())
            }
        }
    }

    fn write_function_headers(&mut self, shared: &Shared<'_>) {
        for (_, def) in self.module.functions() {
            let [section, visibility, dll_storage, comdat] = shared.fields(&def.symbol);
            let (collector, prologue, prefix, personality) = (0, 0, 0, 0);
            let record = [
                self.ty(def.ty()),
                def.convention.raw().into(),
                def.body.is_none().into(),
                def.linkage.code(),
                self.numbers.attribute_list(def.attributes),
                def.align.code(),
                section,
                visibility,
                collector,
                def.unnamed_addr.into(),
                prologue,
                dll_storage,
                comdat,
                prefix,
                personality,
            ];
            self.out.record(module::FUNCTION, &record);
        }
    }

    pub(super) fn write_global_names(&mut self) {
        let symbols = self.module.symbols().zip(0..);
        self.write_symbols(symbols.map(|(it, at)| NameEntry::new(&it.1.name, symbol::VALUE, at)));
    }
}
