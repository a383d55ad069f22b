//! The one walk of a function's instructions, which hands each to the rules on its subject.

use std::cell::OnceCell;
use std::ops::Deref;

use dxil_core::ShaderKind;
use dxil_ir::{BinaryOp, Body, Context, Function, Inst, InstKind, Type, Uses, Value};

use super::flow::Flow;
use super::globals::Globals;
use super::ops::Notes;
use super::pointers::Chains;
use super::roles::Role;
use super::types::is_common;
use super::{Code, instructions};
use crate::checker::Checker;
use crate::place::Place;

/// The function that is being walked.
pub(super) struct Scope<'a> {
    pub(super) checker: &'a Checker<'a>,
    pub(super) cx: &'a Context,
    pub(super) function: Function,
    pub(super) body: &'a Body,
    pub(super) role: &'a Role<'a>,
    /// The stage that its code is judged for.
    pub(super) kind: ShaderKind,
    pub(super) is_library: bool,
    uses: OnceCell<Uses>,
}

impl Scope<'_> {
    pub(super) fn at(&self, inst: Inst) -> Site<'_> {
        Site { scope: self, inst }
    }

    /// Few rules look at users, so the first that does finds them.
    pub(super) fn users(&self, inst: Inst) -> &[Inst] {
        self.uses.get_or_init(|| Uses::new(self.body)).users(inst)
    }

    #[inline]
    pub(super) fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.cx, value)
    }

    /// Spells a type for a message.
    pub(super) fn spell(&self, ty: Type) -> String {
        self.checker.printer().ty(ty)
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
}

impl<'a> Deref for Site<'a> {
    type Target = Scope<'a>;

    fn deref(&self) -> &Scope<'a> {
        self.scope
    }
}

/// Goes past arithmetic on common numbers, which few rules are about.
#[inline(always)]
fn skip_routine(
    scope: &Scope<'_>,
    next: Option<Inst>,
    globals: &Globals<'_>,
    chains: &mut Chains,
) -> Option<Inst> {
    scope.body.skip_binary(next, |inst, op, ty, [lhs, rhs]| {
        let is_known = |it: Value| it.as_constant().is_none_or(|it| globals.is_known_number(it));
        let is_routine = !matches!(op, BinaryOp::SDiv | BinaryOp::UDiv)
            && is_common(scope.cx, ty)
            && is_known(lhs)
            && is_known(rhs);
        if is_routine {
            globals.check_resource_users(scope.at(inst), chains);
        }
        is_routine
    })
}

#[inline]
fn check_inst(code: &mut Code<'_>, site: Site<'_>, notes: &mut Notes, chains: &mut Chains) {
    if !site.body.attachments(site.inst).is_empty() {
        code.attachments.check(site);
    }
    let kind = site.body.kind(site.inst);
    code.globals.visit(site, kind, chains);
    match kind {
        InstKind::Call { callee, args, .. } => {
            code.ops.check(site, callee, args, &code.globals, notes, chains);
        }
        _ => instructions::check(site, kind, &mut code.types, chains),
    }
}

pub(super) fn check(code: &mut Code<'_>, function: Function, body: &Body) {
    let (checker, role) = (code.checker, code.roles.of(function));
    let scope = Scope {
        checker,
        cx: checker.cx,
        function,
        body,
        role,
        kind: role.kind(checker),
        is_library: checker.shader.is_library(),
        uses: OnceCell::new(),
    };
    let (mut notes, mut chains) = (Notes::default(), Chains::default());
    for block in body.blocks() {
        let mut next = body.first_inst(block);
        while let Some(inst) = skip_routine(&scope, next, &code.globals, &mut chains) {
            check_inst(code, scope.at(inst), &mut notes, &mut chains);
            next = body.next_inst(inst);
        }
    }
    let flow = Flow::new(body);
    flow.check(&scope);
    notes.check(&scope, &flow, &code.types);
}
