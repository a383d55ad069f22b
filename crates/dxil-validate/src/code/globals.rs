//! Tracks the uses of global variables and functions, and checks the rules that depend on them.
//!
//! Follows `ValidateGlobalVariable` and `ValidateExternalFunction` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::DxilVersion;
use dxil_ir::{
    AddressSpace, CastOp, Constant, ConstantKind, Function, FunctionDef, GlobalVariable, HandleMap,
    InstKind, Linkage, Value, VariableDef,
};
use dxil_resources::Resource;

use super::body::Site;
use super::functions::{is_lifetime_marker, is_op};
use super::pointers::{Chains, follow_constant, to_resource};
use super::types::Types;
use crate::Rule;
use crate::checker::Checker;

/// The variable through which a library learns whether a lane is a helper.
const IS_HELPER: &[u8] = b"dx.ishelper";

#[derive(Clone, Copy, Default)]
struct Usage {
    /// It is an aggregate or an expression with no global in it.
    has_no_globals: bool,
    /// An instruction or another constant has it as an operand.
    is_used: bool,
    is_operand_of_inst: bool,
    /// Something other than a call uses it.
    escapes: bool,
    /// The last function for which the globals inside it were recorded.
    followed_for: Option<Function>,
    /// The resource whose symbol it is, as a position in [`Globals::resources`].
    resource: Option<u32>,
}

fn may_name_globals(kind: ConstantKind<'_>) -> bool {
    use ConstantKind::{Aggregate, Expr, Function, Variable};
    matches!(kind, Variable(_) | Function(_) | Expr(_) | Aggregate(_))
}

pub(super) struct Globals<'a> {
    checker: &'a Checker<'a>,
    usage: HandleMap<Constant, Usage>,
    /// A library's resources.
    resources: Vec<&'a Resource>,
    /// The groupshared variables that each function uses directly.
    pub(super) groupshared: HandleMap<Function, Vec<GlobalVariable>>,
    worklist: Vec<Constant>,
}

impl<'a> Globals<'a> {
    pub(super) fn new(checker: &'a Checker<'a>) -> Self {
        let mut globals = Self {
            checker,
            usage: HandleMap::new(),
            resources: Vec::new(),
            groupshared: HandleMap::new(),
            worklist: Vec::new(),
        };
        if checker.shader.is_library() {
            for resource in checker.shader.resources.iter() {
                globals.add_resource(resource);
            }
        }
        globals
    }

    fn add_resource(&mut self, resource: &'a Resource) {
        let cx = self.checker.cx;
        let stated = resource.symbol(cx);
        let symbol = resource.global(cx).map_or(stated, Constant::from);
        let usage = &mut self.usage[symbol];
        // The record's own cast of the variable counts as a use.
        usage.is_used |= symbol != stated;
        match usage.resource.map(|position| self.resources[position as usize]) {
            None => {
                usage.resource = Some(self.resources.len() as u32);
                self.resources.push(resource);
            }
            Some(other) if other.info().to_words() != resource.info().to_words() => {
                let message = format_args!(
                    "its symbol is also that of {other}; give each resource a variable of its own"
                );
                self.checker.report(Rule::InstrResourceMapToSingleEntry, resource, message);
            }
            Some(_) => {}
        }
    }

    /// The library's resource whose symbol is `value`.
    pub(super) fn resource(&self, value: Value) -> Option<&'a Resource> {
        Some(self.resources[self.usage[value.as_constant()?].resource? as usize])
    }

    /// Records the globals that an instruction uses.
    #[inline]
    pub(super) fn note_operands(&mut self, site: Site<'_>, operands: &[Value], is_call: bool) {
        for constant in operands.iter().filter_map(|operand| operand.as_constant()) {
            let kind = site.cx.constant_kind(constant);
            if may_name_globals(kind) {
                let usage = &mut self.usage[constant];
                (usage.is_used, usage.is_operand_of_inst) = (true, true);
                usage.escapes |= !is_call;
                if !matches!(kind, ConstantKind::Function(_)) {
                    self.follow(constant, Some(site.function));
                }
            }
        }
    }

    /// Checks the operands of an instruction that may not use a library's resource.
    pub(super) fn check_resource_users(
        &self,
        site: Site<'_>,
        operands: &[Value],
        chains: &mut Chains,
    ) {
        if self.resources.is_empty() {
            return;
        }
        let resource = operands.iter().find_map(|&it| self.resource(chains.resource(&site, it)));
        let is_dead_cast = || {
            matches!(site.body.kind(site.inst), InstKind::Cast { op: CastOp::Bitcast, .. })
                && site.users(site.inst).is_empty()
        };
        if let Some(resource) = resource
            && !is_dead_cast()
        {
            let message = format_args!(
                "{resource} can only be indexed, loaded and passed to `createHandleForLib`"
            );
            site.report(Rule::InstrResourceUser, message);
        }
    }

    /// Records the globals inside a constant. If a function uses it, the initializers of its variables count too.
    fn follow(&mut self, constant: Constant, user: Option<Function>) {
        let (cx, module) = (self.checker.cx, self.checker.module);
        self.worklist.push(constant);
        while let Some(constant) = self.worklist.pop() {
            let usage = &mut self.usage[constant];
            let before = usage.followed_for;
            if usage.has_no_globals || (before.is_some() && before == user) {
                continue;
            }
            usage.followed_for = user.or(before);
            match cx.constant_kind(constant) {
                ConstantKind::Function(_) => {}
                ConstantKind::Variable(variable) => {
                    let Some(user) = user else { continue };
                    let space = cx.address_space(cx.constant_type(constant));
                    if space == Some(AddressSpace::GROUP_SHARED) {
                        self.groupshared[user].push(variable);
                    }
                    self.worklist.extend(module.variable(variable).and_then(|def| def.initializer));
                }
                kind => self.follow_parts(constant, kind, user),
            }
        }
    }

    fn follow_parts(&mut self, whole: Constant, kind: ConstantKind<'_>, user: Option<Function>) {
        let cx = self.checker.cx;
        let is_address = matches!(kind, ConstantKind::Expr(it) if to_resource(it.kind()).is_some());
        let mut has_no_globals = true;
        for part in kind.parts() {
            if may_name_globals(cx.constant_kind(part)) && !self.usage[part].has_no_globals {
                has_no_globals = false;
                if self.use_in_constant(part, is_address) || user.is_some() {
                    self.worklist.push(part);
                }
            }
        }
        self.usage[whole].has_no_globals = has_no_globals;
    }

    /// Records that another constant uses `part`. Returns true if it had not escaped before.
    fn use_in_constant(&mut self, part: Constant, is_address: bool) -> bool {
        let start = follow_constant(self.checker.cx, part.into(), to_resource);
        if let Some(resource) = self.resource(start).filter(|_| !is_address) {
            let message = "a constant casts or holds its address; only index it and load it";
            self.checker.report(Rule::InstrResourceUser, resource, message);
        }
        let usage = &mut self.usage[part];
        usage.is_used = true;
        !std::mem::replace(&mut usage.escapes, true)
    }

    /// Checks each global, once all code has been visited.
    pub(super) fn finish(&mut self, types: &mut Types<'_>) {
        let module = self.checker.module;
        for initializer in module.variables().filter_map(|(_, def)| def.initializer) {
            if self.use_in_constant(initializer, false) {
                self.follow(initializer, None);
            }
        }
        for (variable, def) in module.variables() {
            self.check_variable(variable, def, types);
        }
        for (function, def) in module.functions().filter(|(_, def)| def.body.is_none()) {
            self.check_declaration(function, def);
        }
    }

    fn check_variable(&self, variable: GlobalVariable, def: &VariableDef, types: &mut Types<'_>) {
        let (checker, cx) = (self.checker, self.checker.cx);
        let usage = self.usage[Constant::from(variable)];
        let holds_data = match cx.address_space(cx.constant_type(variable)) {
            Some(AddressSpace::DEFAULT) => def.linkage == Linkage::Internal,
            space => space == Some(AddressSpace::GROUP_SHARED),
        };
        let is_helper_flag =
            checker.shader.is_library() && def.name() == IS_HELPER && def.ty() == cx.i32();
        if holds_data {
            types.check(def.ty(), variable.into());
        }
        if holds_data || is_helper_flag || usage.resource.is_some() {
            if !usage.is_used {
                checker.report(Rule::DeclUsedInternal, variable, "nothing uses it; remove it");
            }
        } else if usage.is_operand_of_inst {
            let message = "code uses it, so it must be `internal` in the default address space, groupshared, or a \
                 library's resource";
            checker.report(Rule::DeclNotUsedExternal, variable, message);
        }
    }

    fn check_declaration(&self, function: Function, def: &FunctionDef) {
        let (checker, usage) = (self.checker, self.usage[Constant::from(function)]);
        if is_lifetime_marker(def) && checker.shader.dxil_version >= DxilVersion::V1_6 {
            return;
        }
        if !checker.shader.is_library() && !is_op(checker.cx, def) {
            let message = "it has no body and is not an op; define it or remove it";
            checker.report(Rule::DeclDxilFnExtern, function, message);
        } else if !usage.is_used {
            checker.report(Rule::DeclUsedExternalFunction, function, "nothing calls it; remove it");
        } else if usage.escapes {
            checker.report(Rule::DeclFnIsCalled, function, "its address is taken; only call it");
        }
    }
}
