//! Debug info for one entry point: the scopes of its functions, and the places of its variables in the source.

mod types;

use std::collections::VecDeque;

use dxil::ShaderModel;
use dxil::ir::debug::{DebugBuilder, DebugFile, DebugScope, DebugType, DebugVariable};
use dxil::ir::{self, Context, Metadata};
use dxil::shader::Entry;
use naga::{Expression, FastHashMap, Function, Handle, Module, Span, TypeInner};

use crate::outline::{self, Outline};

const PRODUCER: &str = concat!("dxil-naga ", env!("CARGO_PKG_VERSION"));

type Expr = Handle<Expression>;

/// A source file's name and text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'a> {
    pub(super) name: &'a str,
    pub(super) text: &'a str,
}

pub(super) struct Debug<'a> {
    builder: DebugBuilder<'a>,
    module: &'a Module,
    outline: Outline<'a>,
    file: DebugFile,
    pub(super) is_optimized: bool,
    types: Vec<Option<Option<DebugType>>>,
    /// The few types that are in no arena: scalars, vectors and matrices.
    unnamed_types: Vec<(TypeInner, DebugType)>,
    /// Each function that has been described, since one may be lowered several times.
    subprograms: FastHashMap<*const Function, DebugScope>,
    /// For each scope of the outline, once it is described.
    scopes: Vec<Option<DebugScope>>,
    current: Option<Current>,
}

/// The function that is being lowered.
struct Current {
    subprogram: DebugScope,
    /// `None` if the source is not WGSL.
    outline: Option<outline::Function>,
    /// For each scope, the declarations that the code has not passed yet, in order.
    waiting: FastHashMap<usize, VecDeque<Declaration>>,
    /// For each open block of statements, the scope of its latest one.
    blocks: Vec<Option<usize>>,
}

/// A declaration that naga has made no statement of.
#[derive(Clone, Copy)]
pub(super) struct Declaration {
    start: usize,
    end: usize,
    pub(super) what: Declared,
}

#[derive(Clone, Copy)]
pub(super) enum Declared {
    /// With its position in the outline.
    Let(usize, Expr),
    Var(Handle<naga::LocalVariable>),
}

impl<'a> Debug<'a> {
    pub(super) fn new(
        cx: &'a Context,
        module: &'a Module,
        source: Source<'a>,
        is_optimized: bool,
    ) -> Self {
        let (mut builder, outline) = (DebugBuilder::new(cx, PRODUCER), Outline::new(source.text));
        builder.set_optimized(is_optimized);
        Self {
            file: builder.file(source.name, source.text.trim_start_matches('\u{feff}')),
            builder,
            module,
            is_optimized,
            types: vec![None; module.types.len()],
            unnamed_types: Vec::new(),
            subprograms: FastHashMap::default(),
            scopes: vec![None; outline.scopes.len()],
            outline,
            current: None,
        }
    }

    /// Adds the arguments that DXC would have had, which is how readers of PDBs learn the entry point and the profile.
    pub(super) fn name_entry(&mut self, entry: &Entry, model: ShaderModel) {
        self.builder.add_arguments(["-E", &String::from_utf8_lossy(entry.name.as_ref())]);
        if let Some(profile) = entry.kind().profile(model) {
            self.builder.add_arguments(["-T", &profile]);
        }
        self.builder
            .add_arguments(["-Zi"].into_iter().chain((!self.is_optimized).then_some("-Od")));
    }

    pub(super) fn finish(self, module: &mut ir::Module) {
        self.builder.finish(module);
    }

    fn line_of(&self, span: Span) -> u32 {
        span.to_range().map_or(0, |range| self.outline.place(range.start).0)
    }

    pub(super) fn add_global(
        &mut self,
        handle: Handle<naga::GlobalVariable>,
        variable: ir::GlobalVariable,
    ) {
        let global = &self.module.global_variables[handle];
        if let (Some(name), Some(ty)) = (&global.name, self.ty(global.ty)) {
            let line = self.line_of(self.module.global_variables.get_span(handle));
            self.builder.global(variable, name, (self.file, line), ty);
        }
    }

    /// Starts a function, and gives the location of its head. `code` is that of the entry point: the others are inlined.
    pub(super) fn begin_function(
        &mut self,
        function: &'a Function,
        code: Option<ir::Function>,
    ) -> Metadata {
        let name = function.name.as_deref().unwrap_or_default();
        let outline = self.outline.functions.get(name).cloned();
        let first_statement = || function.body.span_iter().find_map(|(_, span)| span.to_range());
        let start = outline.as_ref().map(|it| it.range.clone()).or_else(first_statement);
        let (line, column) = start.map_or((0, 0), |it| self.outline.place(it.start));
        let key = std::ptr::from_ref(function);
        let subprogram = self.subprograms.get(&key).copied().unwrap_or_else(|| {
            let result = function.result.as_ref().and_then(|it| self.ty(it.ty));
            let parameters =
                Vec::from_iter(function.arguments.iter().filter_map(|it| self.ty(it.ty)));
            let scope =
                self.builder.typed_function(code, name, (self.file, line), result, &parameters);
            *self.subprograms.entry(key).or_insert(scope)
        });
        let mut waiting = FastHashMap::<usize, VecDeque<Declaration>>::default();
        if let Some(outline) = &outline {
            self.scopes[outline.scopes.start] = Some(subprogram);
            for declaration in self.declarations(function, outline) {
                let scope =
                    self.outline.scope_at(declaration.start).unwrap_or(outline.scopes.start);
                waiting.entry(scope).or_default().push_back(declaration);
            }
        }
        self.current = Some(Current { subprogram, outline, waiting, blocks: Vec::new() });
        self.builder.location(subprogram, line, column)
    }

    fn declarations(&self, function: &Function, outline: &outline::Function) -> Vec<Declaration> {
        let mut all = Vec::new();
        for (position, expr) in outline.lets.clone().zip(self.let_values(function, outline)) {
            let range = &self.outline.lets[position].range;
            let what = expr.map(|expr| Declared::Let(position, expr));
            all.extend(what.map(|what| Declaration { start: range.start, end: range.end, what }));
        }
        for (handle, local) in function.local_variables.iter().filter(|_| !self.is_optimized) {
            let range = function.local_variables.get_span(handle).to_range();
            if let Some(range) = range.filter(|_| local.name.is_some()) {
                all.push(Declaration {
                    start: range.start,
                    end: range.end - 1,
                    what: Declared::Var(handle),
                });
            }
        }
        all.sort_by_key(|it| it.start);
        all
    }

    /// The expression of each `let`. naga names those, but `let b = a;` takes the name from `a`.
    fn let_values(&self, function: &Function, outline: &outline::Function) -> Vec<Option<Expr>> {
        let (first, mut values) = (outline.lets.start, vec![None; outline.lets.len()]);
        let mut parameters = FastHashMap::<&str, Expr>::default();
        // Those whose span is elsewhere, such as the value of a `const`.
        let mut by_name = FastHashMap::<&str, VecDeque<Expr>>::default();
        for (&expr, name) in &function.named_expressions {
            let span = function.expressions.get_span(expr).to_range();
            let position = span.and_then(|span| self.outline.let_at(span.start));
            if let Expression::FunctionArgument(argument) = function.expressions[expr] {
                let name = function.arguments[argument as usize].name.as_deref();
                parameters.extend(name.map(|name| (name, expr)));
            } else if let Some(position) = position.filter(|it| outline.lets.contains(it))
                && values[position - first].is_none()
            {
                values[position - first] = Some(expr);
            } else {
                by_name.entry(name).or_default().push_back(expr);
            }
        }
        for (position, declared) in self.outline.lets[outline.lets.clone()].iter().enumerate() {
            values[position] = values[position]
                .or_else(|| by_name.get_mut(declared.name)?.pop_front())
                .or_else(|| match declared.same_as {
                    Some(earlier) => values[earlier - first],
                    None => parameters.get(declared.initializer?).copied(),
                });
        }
        values
    }

    /// The offset of a span that is in the current function. A folded constant may have its declaration's.
    pub(super) fn offset_of(&self, span: Span) -> Option<usize> {
        let (start, outline) = (span.to_range()?.start, &self.current.as_ref()?.outline);
        outline.as_ref().is_none_or(|it| it.range.contains(&start)).then_some(start)
    }

    fn scope_at(&mut self, offset: usize) -> Option<DebugScope> {
        let Current { subprogram, outline, .. } = self.current.as_ref()?;
        let (mut scope, mut missing) = (*subprogram, Vec::new());
        let mut next = outline.as_ref().and_then(|_| self.outline.scope_at(offset));
        while let Some(position) = next {
            if let Some(known) = self.scopes[position] {
                scope = known;
                break;
            }
            missing.push(position);
            next = self.outline.scopes[position].parent;
        }
        for position in missing.into_iter().rev() {
            let (line, column) = self.outline.place(self.outline.scopes[position].range.start);
            scope = *self.scopes[position].insert(self.builder.block(scope, line, column));
        }
        Some(scope)
    }

    pub(super) fn location(&mut self, offset: usize) -> Option<Metadata> {
        let (scope, (line, column)) = (self.scope_at(offset)?, self.outline.place(offset));
        Some(self.builder.location(scope, line, column))
    }

    pub(super) fn location_of(&mut self, declaration: Declaration) -> Option<Metadata> {
        self.location(declaration.start)
    }

    /// The offset of the current function's closing brace.
    pub(super) fn end_of_function(&self) -> Option<usize> {
        Some(self.current.as_ref()?.outline.as_ref()?.range.end)
    }

    /// A pointer stands for what it leads to, as an `inout` parameter does in HLSL.
    pub(super) fn parameter(
        &mut self,
        function: &Function,
        position: usize,
    ) -> Option<DebugVariable> {
        let argument = &function.arguments[position];
        let ty = match self.module.types[argument.ty].inner {
            TypeInner::Pointer { base, .. } => base,
            _ => argument.ty,
        };
        let (name, ty) = (argument.name.as_deref()?, self.ty(ty)?);
        let Current { subprogram, outline, .. } = self.current.as_ref()?;
        let line = outline.as_ref().map_or(0, |it| self.outline.place(it.range.start).0);
        Some(self.builder.parameter(*subprogram, position as u32, name, line, ty))
    }

    pub(super) fn local(
        &mut self,
        function: &Function,
        handle: Handle<naga::LocalVariable>,
    ) -> Option<DebugVariable> {
        let (local, span) =
            (&function.local_variables[handle], function.local_variables.get_span(handle));
        let (name, ty) = (local.name.as_deref()?, self.ty(local.ty)?);
        let scope = match self.offset_of(span) {
            Some(offset) => self.scope_at(offset)?,
            None => self.current.as_ref()?.subprogram,
        };
        Some(self.builder.local(scope, name, self.line_of(span), ty))
    }

    pub(super) fn named_value(&mut self, position: usize, ty: DebugType) -> Option<DebugVariable> {
        let (name, start) =
            (self.outline.lets[position].name, self.outline.lets[position].range.start);
        let scope = self.scope_at(start)?;
        Some(self.builder.local(scope, name, self.outline.place(start).0, ty))
    }

    pub(super) fn begin_block(&mut self) {
        if let Some(current) = &mut self.current {
            current.blocks.push(None);
        }
    }

    /// Moves on to the statement or the brace at `offset`, and gives the declarations that come before it.
    pub(super) fn reach(&mut self, offset: usize, is_statement: bool) -> Vec<Declaration> {
        let (mut passed, mut next) = (Vec::new(), self.outline.scope_at(offset));
        let Some(Current { waiting, blocks, .. }) = &mut self.current else { return passed };
        if let Some(latest) = blocks.last_mut().filter(|_| is_statement) {
            *latest = next;
        }
        while let Some(scope) = next {
            if let Some(waiting) = waiting.get_mut(&scope) {
                let count = waiting.partition_point(|it| it.end <= offset);
                passed.splice(..0, waiting.drain(..count));
            }
            next = self.outline.scopes[scope].parent;
        }
        passed
    }

    /// Ends a block. Gives the offset of its closing brace, unless naga has made it up and it has none.
    pub(super) fn end_block(&mut self) -> Option<usize> {
        let blocks = &mut self.current.as_mut()?.blocks;
        let scope = blocks.pop()??;
        (blocks.last() != Some(&Some(scope))).then(|| self.outline.scopes[scope].range.end)
    }
}
