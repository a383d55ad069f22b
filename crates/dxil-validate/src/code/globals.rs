//! How code uses global variables and functions, and the rules on those that it does and does not use.

use dxil_core::DxilVersion;
use dxil_ir::{
    AddressSpace, CastOp, Constant, ConstantKind, Function, FunctionDef, GlobalVariable, HandleMap,
    InstKind, Linkage, Value, VariableDef,
};
use dxil_resources::Resource;

use super::body::Site;
use super::functions::{is_lifetime_marker, is_op};
use super::pointers::{Chains, follow_constant, to_resource};
use super::refuse;
use super::types::Types;
use crate::checker::{Checker, report};

/// The variable through which a library learns whether a lane is a helper.
const IS_HELPER: &[u8] = b"dx.ishelper";

#[derive(Clone, Copy, Default)]
struct Usage {
    /// It is a number or the like, which names no global.
    is_plain: bool,
    /// It is an `i1`, an `i32` or a `float`, and not `undef`.
    is_number: bool,
    /// An instruction or another constant has it as an operand.
    is_used: bool,
    is_operand_of_inst: bool,
    /// It is used other than as what a call calls.
    escapes: bool,
    /// The last function whose use of it was followed to the globals in it.
    followed_for: Option<Function>,
    /// The resource whose symbol it is, as a position in [`Globals::resources`].
    resource: Option<u32>,
}

pub(super) struct Globals<'a> {
    checker: &'a Checker<'a>,
    usage: HandleMap<Constant, Usage>,
    /// A library's resources.
    resources: Vec<&'a Resource>,
    /// The groupshared variables that each function's own code names.
    pub(super) groupshared: HandleMap<Function, Vec<GlobalVariable>>,
    waiting: Vec<Constant>,
}

impl<'a> Globals<'a> {
    pub(super) fn new(checker: &'a Checker<'a>) -> Self {
        let mut globals = Self {
            checker,
            usage: checker.cx.constant_map(),
            resources: Vec::new(),
            groupshared: HandleMap::new(),
            waiting: Vec::new(),
        };
        if checker.shader.is_library() {
            checker.shader.resources.iter().for_each(|resource| globals.add_resource(resource));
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
            Some(other) if other.info().to_words() != resource.info().to_words() => report!(
                self.checker,
                InstrResourceMapToSingleEntry,
                crate::place::Place::Subject(resource),
                "its symbol is also that of {other}; give each resource a variable of its own"
            ),
            Some(_) => {}
        }
    }

    /// The library's resource whose symbol is `value`.
    pub(super) fn resource(&self, value: Value) -> Option<&'a Resource> {
        Some(self.resources[self.usage[value.as_constant()?].resource? as usize])
    }

    /// Whether `value` is a number of a common type that has been [visited](Self::visit).
    #[inline(always)]
    pub(super) fn is_known_number(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|constant| self.usage[constant].is_number)
    }

    /// Notes what an instruction uses.
    #[inline(always)]
    pub(super) fn visit(&mut self, site: Site<'_>, operands: &[Value], is_call: bool) {
        for constant in operands.iter().filter_map(|operand| operand.as_constant()) {
            let usage = &self.usage[constant];
            let is_noted = usage.is_operand_of_inst && usage.followed_for == Some(site.function);
            if !(usage.is_plain || (is_noted && (is_call || usage.escapes))) {
                self.visit_constant(site, constant, is_call);
            }
        }
    }

    #[inline(never)]
    fn visit_constant(&mut self, site: Site<'_>, constant: Constant, is_call: bool) {
        let (cx, usage) = (site.cx, &mut self.usage[constant]);
        (usage.is_used, usage.is_operand_of_inst) = (true, true);
        usage.escapes |= !is_call;
        match cx.constant_kind(constant) {
            ConstantKind::Int(_) | ConstantKind::Float(_) => {
                (usage.is_plain, usage.is_number) =
                    (true, cx.is_common(cx.constant_type(constant)));
            }
            ConstantKind::Function(_) => usage.followed_for = Some(site.function),
            _ => self.follow(constant, Some(site.function)),
        }
    }

    /// Checks an instruction that may not use a library's resource.
    #[inline(always)]
    pub(super) fn check_resource_users(
        &self,
        site: Site<'_>,
        operands: &[Value],
        chains: &mut Chains,
    ) {
        if self.resources.is_empty() {
            return;
        }
        for &operand in operands.iter().filter(|&&operand| !self.is_known_number(operand)) {
            if let Some(resource) = self.resource(chains.resource(&site, operand)) {
                return Self::refuse_user(site, resource);
            }
        }
    }

    #[cold]
    fn refuse_user(site: Site<'_>, resource: &Resource) {
        if !matches!(site.body.kind(site.inst), InstKind::Cast { op: CastOp::Bitcast, .. })
            || !site.users(site.inst).is_empty()
        {
            refuse!(
                site,
                InstrResourceUser,
                "{resource} can only be indexed, loaded and passed to `createHandleForLib`"
            );
        }
    }

    /// Notes all that a constant is made of. For a function, that includes what its variables start out as.
    fn follow(&mut self, constant: Constant, user: Option<Function>) {
        let (cx, module) = (self.checker.cx, self.checker.module);
        self.waiting.push(constant);
        while let Some(constant) = self.waiting.pop() {
            let usage = &mut self.usage[constant];
            let before = usage.followed_for;
            if usage.is_plain || (before.is_some() && before == user) {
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
                    self.waiting.extend(module.variable(variable).and_then(|def| def.initializer));
                }
                kind => self.follow_parts(constant, kind, user),
            }
        }
    }

    fn follow_parts(&mut self, whole: Constant, kind: ConstantKind<'_>, user: Option<Function>) {
        let cx = self.checker.cx;
        let is_address = matches!(kind, ConstantKind::Expr(it) if to_resource(it.kind()).is_some());
        let mut is_plain = true;
        for part in kind.parts() {
            let may_name_globals = matches!(
                cx.constant_kind(part),
                ConstantKind::Variable(_)
                    | ConstantKind::Function(_)
                    | ConstantKind::Expr(_)
                    | ConstantKind::Aggregate(_)
            );
            if may_name_globals && !self.usage[part].is_plain {
                is_plain = false;
                if self.use_in_constant(part, is_address) || user.is_some() {
                    self.waiting.push(part);
                }
            }
        }
        self.usage[whole].is_plain = is_plain;
    }

    /// Tells whether this is the first such use.
    fn use_in_constant(&mut self, part: Constant, is_address: bool) -> bool {
        let start = follow_constant(self.checker.cx, part.into(), to_resource);
        if let Some(resource) = self.resource(start).filter(|_| !is_address) {
            report!(
                self.checker,
                InstrResourceUser,
                crate::place::Place::Subject(resource),
                "a constant casts or holds its address; only index it and load it"
            );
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
        module.variables().for_each(|(variable, def)| self.check_variable(variable, def, types));
        let declarations = module.functions().filter(|(_, def)| def.body.is_none());
        declarations.for_each(|(function, def)| self.check_declaration(function, def));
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
                report!(checker, DeclUsedInternal, variable, "nothing uses it; remove it");
            }
        } else if usage.is_operand_of_inst {
            report!(
                checker,
                DeclNotUsedExternal,
                variable,
                "code uses it, so it must be `internal` in the default address space, groupshared, or a \
                 library's resource"
            );
        }
    }

    fn check_declaration(&self, function: Function, def: &FunctionDef) {
        let (checker, usage) = (self.checker, self.usage[Constant::from(function)]);
        if is_lifetime_marker(def) && checker.shader.dxil_version >= DxilVersion::V1_6 {
            return;
        }
        if !checker.shader.is_library() && !is_op(checker.cx, def) {
            report!(
                checker,
                DeclDxilFnExtern,
                function,
                "it has no body and is not an op; define it or remove it"
            );
        } else if !usage.is_used {
            report!(checker, DeclUsedExternalFunction, function, "nothing calls it; remove it");
        } else if usage.escapes {
            report!(checker, DeclFnIsCalled, function, "its address is taken; only call it");
        }
    }
}
