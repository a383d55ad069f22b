//! Files, scopes and variables, and the named metadata that lists them.

use dxil_core::names;

use super::{DebugType, dwarf, node, number, text};
use crate::passes::add_debug_flags;
use crate::{Context, DebugKind, Function, GlobalVariable, Metadata, Module};

/// LLVM's `FullDebug`.
const EMISSION_KIND: u64 = 1;
/// LLVM's `DIFlagPrototyped`.
const PROTOTYPED: u64 = 1 << 8;

/// A source file, from [`DebugBuilder::file`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugFile(Metadata);

/// A function or a block of statements in the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugScope {
    node: Metadata,
    file: DebugFile,
}

/// A local variable or a parameter in the source, for [`Builder::debug_value`](crate::Builder::debug_value) and its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugVariable {
    pub(crate) node: Metadata,
    pub(crate) scope: Metadata,
    pub(crate) line: u32,
    pub(crate) bits: u64,
}

/// Describes the source of one module. See [the module](super) for an example.
///
/// It borrows neither the module nor a [`Builder`](crate::Builder), so it is used beside them. Lines and columns count
/// from 1, and 0 means unknown.
#[derive(Clone, Debug)]
#[must_use = "`finish` adds the debug info to a module"]
pub struct DebugBuilder<'a> {
    pub(super) cx: &'a Context,
    producer: Metadata,
    is_optimized: bool,
    /// Each file's node, name and text.
    files: Vec<[Metadata; 3]>,
    functions: Vec<Metadata>,
    globals: Vec<Metadata>,
    defines: Vec<Metadata>,
    arguments: Vec<Metadata>,
}

impl<'a> DebugBuilder<'a> {
    /// For the compiler with this name and version.
    pub fn new(cx: &'a Context, producer: &str) -> Self {
        let (files, functions, globals, defines, arguments) = Default::default();
        let producer = cx.md_string(producer);
        Self { cx, producer, is_optimized: true, files, functions, globals, defines, arguments }
    }

    /// Sets whether the code will be optimised, which it is at first. Call it before describing a function.
    pub fn set_optimized(&mut self, is_optimized: bool) {
        self.is_optimized = is_optimized;
    }

    /// Adds a macro that the source was compiled with, as `NAME=value`.
    pub fn add_define(&mut self, define: &str) {
        self.defines.push(self.cx.md_string(define));
    }

    /// Adds arguments of the compiler. DXC's reader of PDBs finds the entry point after `-E`, and the profile after `-T`.
    pub fn add_arguments(&mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) {
        self.arguments.extend(arguments.into_iter().map(|it| self.cx.md_string(it.as_ref())));
    }

    /// Adds a file, whose text is embedded. The first is the main file.
    pub fn file(&mut self, name: &str, contents: &str) -> DebugFile {
        let (cx, name) = (self.cx, self.cx.md_string(name));
        let file = node(cx, DebugKind::FILE, &[("filename", name.into())]);
        self.files.push([file, name, cx.md_string(contents)]);
        DebugFile(file)
    }

    /// Describes a function with no word on its type. `code` may be `None` for one that is always inlined: any number
    /// of IR functions can then share the scope.
    pub fn function(
        &mut self,
        code: impl Into<Option<Function>>,
        name: &str,
        file: DebugFile,
        line: u32,
    ) -> DebugScope {
        self.typed_function(code, name, (file, line), None, &[])
    }

    /// Like [`function`](Self::function), with the types of its result and its parameters.
    pub fn typed_function(
        &mut self,
        code: impl Into<Option<Function>>,
        name: &str,
        (file, line): (DebugFile, u32),
        result: Option<DebugType>,
        parameters: &[DebugType],
    ) -> DebugScope {
        let cx = self.cx;
        let parameters = parameters.iter().map(|it| Some(it.node));
        let types = cx.md_tuple([result.map(|it| it.node)].into_iter().chain(parameters));
        let ty = node(cx, DebugKind::SUBROUTINE_TYPE, &[("types", types.into())]);
        let mut fields = vec![
            ("name", text(cx, name)),
            ("scope", file.0.into()),
            ("file", file.0.into()),
            ("line", number(line)),
            ("type", ty.into()),
            ("isDefinition", number(true)),
            ("scopeLine", number(line)),
            ("flags", PROTOTYPED.into()),
            ("isOptimized", number(self.is_optimized)),
        ];
        fields.extend(code.into().map(|code| ("function", cx.md_constant(code).into())));
        let function = node(cx, DebugKind::SUBPROGRAM, &fields);
        self.functions.push(function);
        DebugScope { node: function, file }
    }

    /// A block of statements inside `parent`.
    pub fn block(&self, parent: DebugScope, line: u32, column: u32) -> DebugScope {
        let fields = [
            ("scope", parent.node.into()),
            ("file", parent.file.0.into()),
            ("line", number(line)),
            ("column", number(column)),
        ];
        let block = node(self.cx, DebugKind::LEXICAL_BLOCK, &fields);
        DebugScope { node: self.cx.md_distinct(block), ..parent }
    }

    /// The part of a scope that is in another file, as after an `#include` inside a function.
    pub fn in_file(&self, scope: DebugScope, file: DebugFile) -> DebugScope {
        if file == scope.file {
            return scope;
        }
        let fields = [("scope", scope.node.into()), ("file", file.0.into())];
        DebugScope { node: node(self.cx, DebugKind::LEXICAL_BLOCK_FILE, &fields), file }
    }

    /// A place in a scope's file, for [`Builder::set_location`](crate::Builder::set_location).
    pub fn location(&self, scope: DebugScope, line: u32, column: u32) -> Metadata {
        self.inlined_location(scope, line, column, None)
    }

    /// A [location](Self::location) in code that the front end has inlined itself, for the call at `call`.
    pub fn inlined_location(
        &self,
        scope: DebugScope,
        line: u32,
        column: u32,
        call: Option<Metadata>,
    ) -> Metadata {
        self.cx.md_location(line, column, scope.node, call)
    }

    /// A local variable or a named value.
    pub fn local(&self, scope: DebugScope, name: &str, line: u32, ty: DebugType) -> DebugVariable {
        self.variable(scope, None, name, line, ty)
    }

    /// A function's parameter at `position`, from 0.
    pub fn parameter(
        &self,
        scope: DebugScope,
        position: u32,
        name: &str,
        line: u32,
        ty: DebugType,
    ) -> DebugVariable {
        self.variable(scope, Some(position), name, line, ty)
    }

    fn variable(
        &self,
        scope: DebugScope,
        position: Option<u32>,
        name: &str,
        line: u32,
        ty: DebugType,
    ) -> DebugVariable {
        let tag =
            if position.is_some() { dwarf::TAG_ARG_VARIABLE } else { dwarf::TAG_AUTO_VARIABLE };
        let fields = [
            ("tag", tag.into()),
            ("name", text(self.cx, name)),
            ("arg", number(position.map_or(0, |it| it.saturating_add(1)))),
            ("scope", scope.node.into()),
            ("file", scope.file.0.into()),
            ("line", number(line)),
            ("type", ty.node.into()),
        ];
        let variable = node(self.cx, DebugKind::LOCAL_VARIABLE, &fields);
        DebugVariable { node: variable, scope: scope.node, line, bits: ty.bits }
    }

    /// Describes a private or groupshared variable.
    pub fn global(
        &mut self,
        variable: GlobalVariable,
        name: &str,
        (file, line): (DebugFile, u32),
        ty: DebugType,
    ) {
        let cx = self.cx;
        let is_private =
            cx.address_space(cx.constant_type(variable)) == Some(crate::AddressSpace::DEFAULT);
        let fields = [
            ("name", text(cx, name)),
            ("scope", file.0.into()),
            ("file", file.0.into()),
            ("line", number(line)),
            ("type", ty.node.into()),
            ("isLocal", number(is_private)),
            ("isDefinition", number(true)),
            ("variable", cx.md_constant(variable).into()),
        ];
        self.globals.push(node(cx, DebugKind::GLOBAL_VARIABLE, &fields));
    }

    /// Adds the compile unit, the module flags and the sources to a module. With no file, it adds nothing.
    pub fn finish(self, module: &mut Module) {
        let (cx, Some(&[main_file, main_name, _])) = (self.cx, self.files.first()) else { return };
        let fields = [
            ("language", dwarf::LANGUAGE_C_PLUS_PLUS.into()),
            ("file", main_file.into()),
            ("producer", self.producer.into()),
            ("isOptimized", number(self.is_optimized)),
            ("emissionKind", EMISSION_KIND.into()),
            ("enums", cx.md_empty().into()),
            ("subprograms", cx.md_tuple(self.functions).into()),
            ("globals", cx.md_tuple(self.globals).into()),
        ];
        let unit = cx.md_distinct(node(cx, DebugKind::COMPILE_UNIT, &fields));
        module.extend_named_metadata(names::COMPILE_UNITS, [unit]);
        add_debug_flags(cx, module);
        let contents = self.files.iter().map(|&[_, name, text]| cx.md_tuple([name, text]));
        module.extend_named_metadata(names::SOURCE_CONTENTS, contents);
        module.set_named_metadata(names::SOURCE_DEFINES, [cx.md_tuple(self.defines)]);
        module.set_named_metadata(names::SOURCE_MAIN_FILE_NAME, [cx.md_tuple([main_name])]);
        module.set_named_metadata(names::SOURCE_ARGS, [cx.md_tuple(self.arguments)]);
    }
}
