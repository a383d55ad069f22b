//! The one walk of a function's instructions, which hands each to the rules on its subject.

use std::cell::OnceCell;
use std::ops::Deref;

use dxil_core::ShaderKind;
use dxil_ir::{BinaryOp, Body, Context, Function, Inst, InstRef, Type, Uses, Value};

use super::flow::Flow;
use super::ops::Notes;
use super::pointers::{Chains, to_resource};
use super::roles::Role;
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

/// Whether this is arithmetic on common numbers, which no rule on its own operands is about.
#[inline(always)]
fn is_routine(code: &Code<'_>, cx: &Context, it: InstRef<'_>) -> bool {
    let is_known = |it: Value| it.as_constant().is_none() || code.globals.is_known_number(it);
    it.binary().is_some_and(|(op, [lhs, rhs])| {
        !matches!(op, BinaryOp::SDiv | BinaryOp::UDiv)
            && cx.is_common(it.ty())
            && is_known(lhs)
            && is_known(rhs)
    })
}

/// Any instruction but a call.
#[inline(always)]
fn check_inst(code: &mut Code<'_>, site: Site<'_>, it: InstRef<'_>, chains: &mut Chains) {
    let is_plain = |&operand: &Value| match operand.as_inst() {
        Some(def) => !instructions::is_odd_integer(site.cx, site.body.inst_type(def)),
        None => code.globals.is_known_number(operand),
    };
    let are_operands_plain = it.operands().iter().all(is_plain);
    if !are_operands_plain {
        code.globals.visit(site, it.operands(), false);
    }
    if site.is_library && to_resource(it.kind()).is_none() {
        code.globals.check_resource_users(site, it.operands(), chains);
    }
    instructions::check(site, it.kind(), are_operands_plain, &mut code.types, chains);
}

#[inline(never)]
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
        for it in body.walk(block) {
            let site = scope.at(it.inst());
            if is_routine(code, checker.cx, it) {
                code.globals.check_resource_users(site, it.operands(), &mut chains);
            } else if let Some((callee, args)) = it.call() {
                code.globals.visit(site, it.operands(), true);
                code.ops.check(site, callee, args, &code.globals, &mut notes, &mut chains);
            } else {
                check_inst(code, site, it, &mut chains);
            }
        }
    }
    body.annotated().for_each(|inst| code.attachments.check(scope.at(inst)));
    let flow = Flow::new(body);
    flow.check(&scope, code.last_defined == Some(function));
    notes.check(&scope, &flow, &code.types);
}
