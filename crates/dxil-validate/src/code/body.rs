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

/// Whether an instruction is arithmetic on common numbers. Most are, and few rules are about them.
#[inline]
fn is_routine(site: Site<'_>, globals: &Globals<'_>) -> bool {
    let op = site.body.binary_op(site.inst);
    let mut constants = site.body.operands(site.inst).iter().filter_map(|it| it.as_constant());
    op.is_some_and(|op| !matches!(op, BinaryOp::SDiv | BinaryOp::UDiv))
        && is_common(site.cx, site.body.inst_type(site.inst))
        && constants.all(|constant| globals.is_known_number(constant))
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
    for inst in body.all_insts() {
        let site = scope.at(inst);
        if !body.attachments(inst).is_empty() {
            code.attachments.check(site);
        }
        if is_routine(site, &code.globals) {
            code.globals.check_resource_users(site, &mut chains);
            continue;
        }
        let kind = body.kind(inst);
        code.globals.visit(site, kind, &mut chains);
        match kind {
            InstKind::Call { callee, args, .. } => {
                code.ops.check(site, callee, args, &code.globals, &mut notes, &mut chains);
            }
            _ => instructions::check(site, kind, &mut code.types, &mut chains),
        }
    }
    let flow = Flow::new(body);
    flow.check(&scope);
    notes.check(&scope, &flow, &code.types);
}
