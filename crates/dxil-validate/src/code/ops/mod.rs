//! Rules on `dx.op` calls: checks that the op is available, and then dispatches on its opcode.
//!
//! Follows `ValidateExternalFunction` and `ValidateDxilOperationCallInProfile` in DXC's
//! `lib/DxilValidation/DxilValidation.cpp`.

mod barriers;
mod buffers;
mod declarations;
mod handles;
mod math;
mod mesh;
mod nodes;
mod rays;
mod signatures;
mod textures;

use std::ops::Deref;

use dxil_ir::{Function, HandleMap, Inst, Value};
use dxil_ops::{Op, OpCall, OpInfo};
use dxil_resources::ResourceInfo;
use hashbrown::HashMap;

use self::declarations::Declarations;
use self::handles::Handles;
use self::signatures::Accesses;
use super::body::{Scope, Site};
use super::globals::Globals;
use super::pointers::Chains;
use super::types::Types;
use crate::Rule;
use crate::checker::Checker;

/// The state of the op rules for the whole module.
pub(super) struct Ops {
    declarations: Declarations,
    pub(super) accesses: Accesses,
    /// Whether the counter of each UAV, by id, is incremented or decremented.
    counters: HashMap<u64, bool>,
}

/// The state of the op rules for one function.
#[derive(Default)]
pub(super) struct FunctionState {
    handles: Handles,
    sizes: textures::SizeQueries,
    mesh: mesh::Calls,
    /// The calls of `outputComplete`, each with its record.
    completions: Vec<(Inst, Value)>,
}

/// A call that goes to the right declaration, so that its operands are those that the op takes.
#[derive(Clone, Copy)]
struct Call<'a> {
    site: Site<'a>,
    op: Op,
    info: &'static OpInfo,
    /// Those after the opcode.
    operands: &'a [Value],
}

/// What a call's first two operands are handles to: a resource, and the sampler of a texture.
type Resources = [Option<ResourceInfo>; 2];

impl<'a> Deref for Call<'a> {
    type Target = Site<'a>;

    fn deref(&self) -> &Site<'a> {
        &self.site
    }
}

impl Call<'_> {
    /// The op's name for an operand.
    fn name(&self, position: usize) -> &'static str {
        self.info.params()[position].name()
    }

    fn is_undef(&self, position: usize) -> bool {
        self.cx.is_undef(self.operands[position])
    }

    fn number(&self, position: usize) -> Option<u64> {
        self.cx.as_uint(self.operands[position])
    }

    /// An operand that must be a constant. Reports it if it is not.
    fn constant(&self, position: usize) -> Option<u64> {
        let number = self.number(position);
        if number.is_none() {
            let message =
                format_args!("`{}` of {} must be a constant", self.name(position), self.op);
            self.report(Rule::InstrOpConst, message);
        }
        number
    }

    /// The op call that defines an operand.
    fn defining_op(&self, position: usize) -> Option<OpCall<'_>> {
        OpCall::at(self.cx, self.checker.module, self.body.at(self.operands[position].as_inst()?))
    }

    /// The call as an [`OpCall`].
    fn recognized(&self) -> Option<OpCall<'_>> {
        OpCall::at(self.cx, self.checker.module, self.body.at(self.inst))
    }
}

impl Ops {
    /// `reached` holds the functions that an entry function can reach.
    pub(super) fn new(checker: &Checker<'_>, reached: HandleMap<Function, bool>) -> Self {
        Self {
            declarations: Declarations::default(),
            accesses: Accesses::new(checker, reached),
            counters: HashMap::new(),
        }
    }

    /// Checks any call.
    pub(super) fn check<'a>(
        &mut self,
        site: Site<'a>,
        callee: Value,
        args: &'a [Value],
        globals: &Globals<'_>,
        state: &mut FunctionState,
        chains: &mut Chains,
    ) {
        let Some((call, handle_operands)) = self.declarations.resolve(site, callee, args) else {
            return;
        };
        state.mesh.note(call);
        if !is_available(call) {
            return;
        }
        let resources = state.handles.check_operands(call, handle_operands, globals, chains);
        let [resource, _] = resources;
        match call.op {
            Op::LOAD_INPUT
            | Op::STORE_OUTPUT
            | Op::STORE_VERTEX_OUTPUT
            | Op::STORE_PRIMITIVE_OUTPUT
            | Op::STORE_PATCH_CONSTANT
            | Op::LOAD_OUTPUT_CONTROL_POINT
            | Op::OUTPUT_CONTROL_POINT_ID
            | Op::DOMAIN_LOCATION
            | Op::COVERAGE
            | Op::INNER_COVERAGE
            | Op::VIEW_ID
            | Op::EVAL_CENTROID
            | Op::EVAL_SAMPLE_INDEX
            | Op::EVAL_SNAPPED
            | Op::ATTRIBUTE_AT_VERTEX
            | Op::EMIT_STREAM
            | Op::CUT_STREAM
            | Op::EMIT_THEN_CUT_STREAM => self.accesses.check(call),

            Op::CREATE_HANDLE
            | Op::CREATE_HANDLE_FOR_LIB
            | Op::CREATE_HANDLE_FROM_BINDING
            | Op::ANNOTATE_HANDLE => handles::check_creation(call),

            Op::SAMPLE | Op::SAMPLE_BIAS | Op::SAMPLE_LEVEL | Op::SAMPLE_GRAD => {
                textures::check_sample(call, resources, false);
            }
            Op::SAMPLE_CMP
            | Op::SAMPLE_CMP_BIAS
            | Op::SAMPLE_CMP_GRAD
            | Op::SAMPLE_CMP_LEVEL
            | Op::SAMPLE_CMP_LEVEL_ZERO => textures::check_sample(call, resources, true),
            Op::TEXTURE_GATHER | Op::TEXTURE_GATHER_CMP => {
                textures::check_gather(call, resources);
            }
            Op::CALCULATE_LOD => textures::check_level_of_detail(call, resources),
            Op::TEXTURE_LOAD => textures::check_load(call, resource),
            Op::TEXTURE_STORE => textures::check_store(call, resource),
            Op::GET_DIMENSIONS => state.sizes.check(call, resource),

            Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY => {
                buffers::check_constant_load(call, resource)
            }
            Op::BUFFER_LOAD | Op::RAW_BUFFER_LOAD | Op::RAW_BUFFER_VECTOR_LOAD => {
                buffers::check_load(call, resource);
            }
            Op::BUFFER_STORE | Op::RAW_BUFFER_STORE | Op::RAW_BUFFER_VECTOR_STORE => {
                buffers::check_store(call, resource);
            }
            Op::BUFFER_UPDATE_COUNTER => buffers::check_counter(call, resource, &mut self.counters),
            Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE => {
                buffers::check_atomic(call, resource)
            }
            Op::CHECK_ACCESS_FULLY_MAPPED => buffers::check_status(call),

            Op::ASIN | Op::ACOS | Op::LOG => math::check_domain(call),
            Op::DERIV_COARSE_X | Op::DERIV_COARSE_Y | Op::DERIV_FINE_X | Op::DERIV_FINE_Y => {
                math::check_domain(call);
                math::check_derivative(call);
            }
            Op::IS_NAN | Op::IS_INF | Op::IS_FINITE | Op::IS_NORMAL => math::check_class_test(call),

            Op::THREAD_ID
            | Op::GROUP_ID
            | Op::THREAD_ID_IN_GROUP
            | Op::FLATTENED_THREAD_ID_IN_GROUP => nodes::check_id(call),
            Op::OUTPUT_COMPLETE => state.completions.push((call.inst, call.operands[0])),

            Op::ALLOCATE_RAY_QUERY | Op::ALLOCATE_RAY_QUERY2 => rays::check_query(call),
            op if rays::HIT_OBJECT_OPS.contains(&op) => rays::check_hit_object(call, resource),
            _ if call.info.is_barrier() => barriers::check(call),
            _ => {}
        }
    }
}

impl FunctionState {
    /// Checks the rules that need the whole body to have been visited.
    pub(super) fn check(&self, scope: &Scope<'_>, types: &Types<'_>) {
        self.mesh.check(scope, types);
        if !self.completions.is_empty() {
            nodes::check_completions(scope, &self.completions);
        }
    }
}

fn is_available(call: Call<'_>) -> bool {
    let (op, model, kind) = (call.op, call.checker.model, call.kind);
    let first = call.info.shader_model();
    if model < first {
        let message =
            format_args!("{op} needs shader model {first}; raise the module's from {model}");
        call.report(Rule::SmOpcode, message);
    } else if !call.info.stages().contains(kind) {
        let stages: Vec<_> = call.info.stages().iter().map(|kind| kind.to_string()).collect();
        let message = format_args!("{op} is not for {kind} code, only for {}", stages.join(", "));
        call.report(Rule::SmOpcode, message);
    } else {
        return true;
    }
    false
}
