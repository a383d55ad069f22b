//! Writes the sections of a module, its variables and its functions, down to the labels of blocks.
//!
//! The layout is that of `AssemblyWriter::printModule` in DXC's `AsmWriter.cpp`.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::numbering::Locals;
use super::{Comment, Writer};
use crate::analysis::groups::Groups;
use crate::global::{Symbol, ThreadLocal};
use crate::module::IndexSet;
use crate::{
    AddressSpace, AttributeTarget, Block, Body, Function, FunctionDef, GlobalVariable, Linkage,
    Type, TypeKind, VariableDef,
};

/// Where the comment on a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;

impl Writer<'_> {
    pub(super) fn module(&mut self, mut comment: Option<&mut Comment<'_>>) {
        let (module, numbering) = (self.module, self.numbering);
        for (key, value) in [("datalayout", module.data_layout()), ("triple", module.triple())] {
            if !value.is_empty() {
                self.out.put("target ").put(key).put(" = ").quoted(value.as_bytes()).put("\n");
            }
        }
        self.section(&numbering.structs.all, |this, &ty| this.struct_definition(ty));

        let functions = module.functions().map(|(_, def)| &def.symbol);
        let symbols = functions.chain(module.variables().map(|(_, def)| &def.symbol));
        for comdat in symbols.filter_map(|symbol| symbol.comdat.as_ref()).collect::<IndexSet<_>>() {
            self.out.put("\n$").name(&comdat.name).put(" = comdat ");
            self.out.put(comdat.selection.keyword()).put("\n");
        }

        self.section(module.variables(), |this, (variable, def)| this.variable(variable, def));
        for (function, def) in module.functions() {
            if self.out.is_past_limit() {
                return;
            }
            self.function(function, def, comment.as_deref_mut());
        }
        self.section(numbering.attribute_groups.iter().enumerate(), |this, (number, group)| {
            this.attribute_group(number, group)
        });
        self.section(module.all_named_metadata(), |this, (name, nodes)| {
            this.out.put("!").metadata_name(name).put(" = !");
            this.metadata_list(nodes.iter().copied().map(Some));
            this.out.put("\n");
        });
        self.section(numbering.nodes.iter().zip(0u32..), |this, (&node, number)| {
            this.out.put("!").number(number).put(" = ");
            this.metadata_contents(node);
            this.out.put("\n");
        });
    }

    /// Writes items after an empty line, or nothing if there are none.
    fn section<T>(&mut self, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position == 0 {
                self.out.put("\n");
            }
            write(self, item);
        }
    }

    fn struct_definition(&mut self, ty: Type) {
        self.ty(ty);
        self.out.put(" = type ");
        match self.cx.type_kind(ty) {
            TypeKind::Struct { fields, packed, opaque: false, .. } => {
                self.with_speller(|speller, out| speller.write_fields(out, fields, packed))
            }
            _ => _ = self.out.put("opaque"),
        }
        self.out.put("\n");
    }

    /// Writes a keyword after a space, if it applies.
    #[inline]
    pub(super) fn flag(&mut self, applies: bool, keyword: &str) {
        if applies {
            self.out.put(" ").put(keyword);
        }
    }

    fn visibility(&mut self, symbol: &Symbol) {
        let keywords =
            [symbol.visibility.map(|it| it.keyword()), symbol.dll_storage.map(|it| it.keyword())];
        for keyword in keywords.into_iter().flatten() {
            self.flag(true, keyword);
        }
    }

    fn placement(&mut self, symbol: &Symbol, separator: &str) {
        if let Some(section) = symbol.section.as_deref().filter(|section| !section.is_empty()) {
            self.out.put(separator).put("section ").quoted(section);
        }
        if let Some(comdat) = &symbol.comdat {
            self.out.put(separator).put("comdat");
            if *comdat.name != *symbol.name {
                self.out.put("($").name(&comdat.name).put(")");
            }
        }
    }

    fn variable(&mut self, variable: GlobalVariable, def: &VariableDef) {
        self.constant(variable.into());
        self.out.put(" =");
        let is_plain = def.linkage == Linkage::External && def.initializer.is_some();
        self.flag(!is_plain, def.linkage.keyword());
        self.visibility(&def.symbol);
        self.flag(def.thread_local.is_some(), "thread_local");
        if let Some(model) = def.thread_local.filter(|&it| it != ThreadLocal::GeneralDynamic) {
            self.out.put("(").put(model.keyword()).put(")");
        }
        self.flag(def.unnamed_addr, "unnamed_addr");
        let space = self.cx.address_space(self.cx.constant_type(variable));
        if let Some(space) = space.filter(|&space| space != AddressSpace::DEFAULT) {
            self.out.put(" addrspace(").number(space.raw()).put(")");
        }
        self.flag(def.externally_initialized, "externally_initialized");
        self.out.put(if def.is_constant { " constant " } else { " global " });
        self.ty(def.ty());
        if let Some(initializer) = def.initializer {
            self.out.put(" ");
            self.constant(initializer);
        }
        self.placement(&def.symbol, ", ");
        self.align(def.align, ", ");
        self.out.put("\n");
    }

    fn function(
        &mut self,
        function: Function,
        def: &FunctionDef,
        comment: Option<&mut Comment<'_>>,
    ) {
        let TypeKind::Function { result, params, variadic } = self.cx.type_kind(def.ty()) else {
            unreachable!("a function has a function type");
        };
        self.out.put("\n");
        self.attribute_comment(def.attributes);
        self.out.put(if def.body.is_some() { "define" } else { "declare" });
        self.flag(def.linkage != Linkage::External, def.linkage.keyword());
        self.visibility(&def.symbol);
        self.convention(def.convention);
        self.attributes(def.attributes, AttributeTarget::Result);
        self.out.put(" ");
        self.ty(result);
        self.out.put(" ");
        self.constant(function.into());
        self.out.put("(");
        for (position, &ty) in params.iter().enumerate() {
            self.out.separate(position);
            self.ty(ty);
            self.attributes(def.attributes, AttributeTarget::Param(position as u32));
            let name = def.body.as_ref().and_then(|body| Some(body.name(body.param(position)?)));
            if let Some(name) = name.filter(|name| !name.is_empty()) {
                self.out.put(" %").name(name);
            }
        }
        if variadic {
            self.out.separate(params.len()).put("...");
        }
        self.out.put(")");
        self.flag(def.unnamed_addr, "unnamed_addr");
        self.group_reference(def.attributes);
        self.placement(&def.symbol, " ");
        self.align(def.align, " ");
        if let Some(body) = &def.body {
            self.attachments(body.function_attachments(), " ");
            self.out.put(" {");
            self.body(function, body, comment);
            self.out.put("}");
        }
        self.out.put("\n");
    }

    #[inline(never)]
    fn body(&mut self, function: Function, body: &Body, mut comment: Option<&mut Comment<'_>>) {
        let locals = Locals::new(self.cx, body);
        let edges = body.blocks().flat_map(|from| {
            let targets = body.successors(from).iter().filter(|&&to| body.owns_block(to));
            targets.map(move |to| (to.0.index() as u32, from))
        });
        let users = Groups::new(body.block_bound(), &edges.collect::<Vec<_>>());
        let orders =
            self.module.use_lists.iter().flat_map(|lists| lists.orders.get(&Some(function)));
        let orders: HashMap<u64, &[u64]> =
            orders.flatten().filter(|it| it.is_block).map(|it| (it.id, &*it.positions)).collect();

        let mut above = String::new();
        let mut remark = String::with_capacity(if comment.is_some() { 256 } else { 0 });
        for (block, position) in body.blocks().zip(0..) {
            let order = orders.get(&position).copied();
            self.label(&locals, block, &in_use_order(users.get(block.0.index()), order));
            for it in body.walk(block) {
                if self.out.is_past_limit() {
                    return;
                }
                if let Some(comment) = &mut comment {
                    above.clear();
                    remark.clear();
                    comment(it, &mut above, &mut remark);
                }
                if !above.is_empty() {
                    self.out.put("  ").put(&above).put("\n");
                }
                self.out.put("  ");
                self.inst(&locals, it);
                self.out.put(&remark).put("\n");
            }
        }
    }

    fn label(&mut self, locals: &Locals<'_>, block: Block, predecessors: &[Block]) {
        let number = locals.blocks[block];
        let is_shown = number.is_none() || !predecessors.is_empty();
        let line_start = self.out.put(if is_shown { "\n" } else { "" }).len();
        match number {
            None => _ = self.out.name(locals.body.block_name(block)).put(":"),
            Some(number) if is_shown => _ = self.out.put("; <label>:").number(number),
            Some(_) => {}
        }
        if block != locals.body.entry() {
            let padding = COMMENT_COLUMN.saturating_sub(self.out.len() - line_start).max(1);
            let heading = if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " };
            self.out.put_prefix([b' '; COMMENT_COLUMN], padding);
            self.out.put(heading);
            for (position, &predecessor) in predecessors.iter().enumerate() {
                self.out.separate(position);
                self.block(locals, predecessor);
            }
        }
        self.out.put("\n");
    }
}

/// A block's predecessors in the order of its use list after LLVM has read the function: newest use first,
/// and then permuted by the file's use-list order, `positions`, if it has one.
fn in_use_order(users: &[Block], positions: Option<&[u64]>) -> SmallVec<[Block; 8]> {
    let newest_first = users.iter().rev().copied();
    let Some(positions) = positions.filter(|positions| positions.len() == users.len()) else {
        return newest_first.collect();
    };
    let mut placed: Vec<_> = positions.iter().zip(newest_first).collect();
    dxil_core::sort_by_key(&mut placed, |entry| entry.0);
    placed.into_iter().map(|entry| entry.1).collect()
}
