//! Walks a function's instructions once, and passes each to the rules that apply to it.
//!
//! Follows `ValidateFunctionBody` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use std::cell::OnceCell;
use std::ops::Deref;

use dxil_core::ShaderKind;
use dxil_ir::{Body, Cfg, Context, DominatorTree, Function, Inst, Type, Uses, Value};

use super::ops::FunctionState;
use super::pointers::Chains;
use super::roles::Role;
use super::{Code, instructions};
use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

/// The function that is being walked.
pub(super) struct Scope<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) cx: &'a Context,
    pub(super) function: Function,
    pub(super) body: &'a Body,
    pub(super) role: &'a Role<'a>,
    /// The stage that its code is validated for.
    pub(super) kind: ShaderKind,
    pub(super) is_library: bool,
    uses: OnceCell<Uses>,
    /// Built when a rule first needs it, which most functions never do.
    pub(super) graph: OnceCell<(Cfg, DominatorTree)>,
}

impl Scope<'_> {
    pub(super) fn at(&self, inst: Inst) -> Site<'_> {
        Site { scope: self, inst }
    }

    /// Few rules need use lists, so they are built on demand.
    pub(super) fn users(&self, inst: Inst) -> &[Inst] {
        self.uses.get_or_init(|| Uses::new(self.body)).users(inst)
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    /// Formats a type for a message.
    pub(super) fn spell(&self, ty: Type) -> String {
        self.checker.locator.ty(ty)
    }
}

/// One instruction of a [`Scope`].
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    scope: &'a Scope<'a>,
    pub(super) inst: Inst,
}

impl Site<'_> {
    pub(super) fn place(self) -> Place<'static> {
        Place::Inst(self.function, self.inst)
    }

    /// Adds a finding about this instruction.
    #[cold]
    pub(super) fn report(self, rule: Rule, message: impl std::fmt::Display) {
        self.checker.report(rule, self.place(), message);
    }
}

impl<'a> Deref for Site<'a> {
    type Target = Scope<'a>;

    fn deref(&self) -> &Scope<'a> {
        self.scope
    }
}

pub(super) fn check(code: &mut Code<'_>, function: Function, body: &Body) {
    let (checker, role) = (code.checker, &code.roles[function]);
    let scope = Scope {
        checker,
        cx: checker.cx,
        function,
        body,
        role,
        kind: role.kind(checker),
        is_library: checker.shader.is_library(),
        uses: OnceCell::new(),
        graph: OnceCell::new(),
    };
    let (mut state, mut chains) = (FunctionState::default(), Chains::default());
    for block in body.blocks() {
        for it in body.walk(block) {
            let site = scope.at(it.inst());
            if let Some((callee, args)) = it.call() {
                code.globals.note_operands(site, it.operands(), true);
                code.ops.check(site, callee, args, &code.globals, &mut state, &mut chains);
            } else {
                instructions::check(code, site, it, &mut chains);
            }
        }
    }
    for inst in body.annotated() {
        code.attachments.check(scope.at(inst));
    }
    scope.check_loops(code.last_defined == Some(function));
    state.check(&scope, &code.types);
}
