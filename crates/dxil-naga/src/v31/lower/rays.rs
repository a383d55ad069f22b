//! Ray queries.
//!
//! Direct3D leaves an op on a query undefined unless the query is in the right state. So, as in naga's own back
//! ends, each variable has a tracker beside its handle, and an op that comes at the wrong time does nothing.

use dxil::ShaderModel;
use dxil::ir::{Builder, IntPredicate, Type, Value};
use dxil::lower::{Comparison, Components, LowerExt, Sign};
use dxil::ops::{BuilderExt, Op, RayFlags};
use naga::{RayQueryFunction, RayQueryIntersection};

use super::{Expr, Lowering, Operand};
use crate::error::{Error, Result};

/// The members of a `ray_query` variable.
const HANDLE: u32 = 0;
const TRACKER: u32 = 1;

/// What a tracker holds. A query can proceed in the last two.
#[derive(Clone, Copy)]
enum State {
    Uninitialized,
    Finished,
    Initialized,
    AtCandidate,
}

/// `CANDIDATE_TYPE` and `COMMITTED_STATUS`. The second has the numbers of naga's `RayQueryIntersection`.
const CANDIDATE_TRIANGLE: u32 = 0;
const CANDIDATE_PROCEDURAL: u32 = 1;
const COMMITTED_NOTHING: u32 = 0;
const COMMITTED_TRIANGLE: u32 = 1;

/// A ray may have only one flag of each set.
const EXCLUSIVE_FLAGS: [RayFlags; 3] = [
    RayFlags::SKIP_TRIANGLES.union(RayFlags::SKIP_PROCEDURAL_PRIMITIVES),
    RayFlags::SKIP_TRIANGLES
        .union(RayFlags::CULL_BACK_FACING_TRIANGLES)
        .union(RayFlags::CULL_FRONT_FACING_TRIANGLES),
    RayFlags::FORCE_OPAQUE
        .union(RayFlags::FORCE_NON_OPAQUE)
        .union(RayFlags::CULL_OPAQUE)
        .union(RayFlags::CULL_NON_OPAQUE),
];

/// The members of WGSL's `RayIntersection`.
const KIND: u32 = 0;
const T: u32 = 1;
/// The first of the five that [`Getters::indices`] gives.
const INDICES: u32 = 2;
const BARYCENTRICS: u32 = 7;
const FRONT_FACE: u32 = 8;
/// The first of the two that [`Getters::transforms`] gives.
const TRANSFORMS: u32 = 9;

/// The ops that describe the candidate or the committed hit.
struct Getters {
    indices: [Op; 5],
    barycentrics: Op,
    front_face: Op,
    transforms: [Op; 2],
}

const CANDIDATE: Getters = Getters {
    indices: [
        Op::RAY_QUERY_CANDIDATE_INSTANCE_ID,
        Op::RAY_QUERY_CANDIDATE_INSTANCE_INDEX,
        Op::RAY_QUERY_CANDIDATE_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX,
        Op::RAY_QUERY_CANDIDATE_GEOMETRY_INDEX,
        Op::RAY_QUERY_CANDIDATE_PRIMITIVE_INDEX,
    ],
    barycentrics: Op::RAY_QUERY_CANDIDATE_TRIANGLE_BARYCENTRICS,
    front_face: Op::RAY_QUERY_CANDIDATE_TRIANGLE_FRONT_FACE,
    transforms: [
        Op::RAY_QUERY_CANDIDATE_OBJECT_TO_WORLD3X4,
        Op::RAY_QUERY_CANDIDATE_WORLD_TO_OBJECT3X4,
    ],
};

const COMMITTED: Getters = Getters {
    indices: [
        Op::RAY_QUERY_COMMITTED_INSTANCE_ID,
        Op::RAY_QUERY_COMMITTED_INSTANCE_INDEX,
        Op::RAY_QUERY_COMMITTED_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX,
        Op::RAY_QUERY_COMMITTED_GEOMETRY_INDEX,
        Op::RAY_QUERY_COMMITTED_PRIMITIVE_INDEX,
    ],
    barycentrics: Op::RAY_QUERY_COMMITTED_TRIANGLE_BARYCENTRICS,
    front_face: Op::RAY_QUERY_COMMITTED_TRIANGLE_FRONT_FACE,
    transforms: [
        Op::RAY_QUERY_COMMITTED_OBJECT_TO_WORLD3X4,
        Op::RAY_QUERY_COMMITTED_WORLD_TO_OBJECT3X4,
    ],
};

/// A `ray_query` variable, at one use.
#[derive(Clone, Copy)]
struct Query {
    handle: Value,
    /// The tracker's address, unless tracking is off.
    tracker: Option<Value>,
}

impl Query {
    fn set(self, b: &mut Builder<'_>, state: Value) {
        if let Some(tracker) = self.tracker {
            b.store(tracker, state);
        }
    }

    /// Begins code that runs only if the tracker compares so with `state`.
    fn begin_if(self, b: &mut Builder<'_>, comparison: IntPredicate, state: State) {
        let mut is_allowed = b.value(true);
        if let Some(tracker) = self.tracker {
            let current = b.load(tracker);
            is_allowed = b.icmp(comparison, current, state as u32);
        }
        b.flow().begin_if(is_allowed);
    }

    /// Begins code that runs only if `test` passes, or tracking is off.
    fn begin_if_valid(self, b: &mut Builder<'_>, test: impl FnOnce(&mut Builder<'_>) -> Value) {
        let is_valid = if self.tracker.is_some() { test(b) } else { b.value(true) };
        b.flow().begin_if(is_valid);
    }

    fn has_candidate(self, b: &mut Builder<'_>, kind: u32) -> Value {
        let actual = b.dx().ray_query_candidate_type(self.handle);
        b.icmp(IntPredicate::Eq, actual, kind)
    }

    fn proceed(self, b: &mut Builder<'_>) -> Value {
        let result = b.declare(b.context().i1());
        b.set(result, false);
        self.begin_if(b, IntPredicate::Uge, State::Initialized);
        let has_more = b.dx().ray_query_proceed(self.handle);
        let state = b.select(has_more, State::AtCandidate as u32, State::Finished as u32);
        self.set(b, state);
        b.set(result, has_more);
        b.flow().end_if();
        b.get(result)
    }

    fn confirm(self, b: &mut Builder<'_>) {
        self.begin_if(b, IntPredicate::Eq, State::AtCandidate);
        self.begin_if_valid(b, |b| self.has_candidate(b, CANDIDATE_TRIANGLE));
        b.dx().ray_query_commit_non_opaque_triangle_hit(self.handle);
        b.flow().end_if();
        b.flow().end_if();
    }

    fn generate(self, b: &mut Builder<'_>, t: Value) {
        self.begin_if(b, IntPredicate::Eq, State::AtCandidate);
        self.begin_if_valid(b, |b| {
            let is_box = self.has_candidate(b, CANDIDATE_PROCEDURAL);
            let nearest = b.dx().ray_query_ray_tmin(self.handle);
            let farthest = b.dx().ray_query_committed_ray_t(self.handle);
            let tests =
                [is_box, is_number(b, t), is_in_order(b, nearest, t), is_in_order(b, t, farthest)];
            all(b, &tests)
        });
        b.dx().ray_query_commit_procedural_primitive_hit(self.handle, t);
        b.flow().end_if();
        b.flow().end_if();
    }

    fn terminate(self, b: &mut Builder<'_>) {
        self.begin_if(b, IntPredicate::Ne, State::Uninitialized);
        b.dx().ray_query_abort(self.handle);
        b.flow().end_if();
    }
}

fn all(b: &mut Builder<'_>, tests: &[Value]) -> Value {
    tests.iter().fold(b.value(true), |so_far, &test| b.and(so_far, test))
}

fn is_in_order(b: &mut Builder<'_>, low: Value, high: Value) -> Value {
    b.math().compare(Comparison::LessEqual, Sign::Signed, low, high)
}

/// Tests the bits, since a driver may take fast arithmetic never to give NaN.
fn is_number(b: &mut Builder<'_>, x: Value) -> Value {
    let bits = b.bitcast(x, b.context().i32());
    let magnitude = b.and(bits, u32::MAX >> 1);
    b.icmp(IntPredicate::Ule, magnitude, f32::INFINITY.to_bits())
}

/// Whether Direct3D defines a ray with these flags, and with this `tmin`, `tmax`, origin and direction.
fn is_valid_ray(b: &mut Builder<'_>, flags: Value, floats: [Value; 8]) -> Value {
    let [near, far, ..] = floats;
    let mut tests = Components::from_iter(floats.map(|it| is_number(b, it)));
    tests.extend([is_in_order(b, b.value(0f32), near), is_in_order(b, near, far)]);
    for set in EXCLUSIVE_FLAGS {
        let given = b.and(flags, set.bits());
        let lower = b.sub(given, 1u32);
        let all_but_lowest = b.and(given, lower);
        tests.push(b.icmp(IntPredicate::Eq, all_but_lowest, 0u32));
    }
    all(b, &tests)
}

/// A `RayIntersection` that is being filled in. What is not set is zero.
struct Intersection {
    address: Value,
    query: Query,
}

impl Intersection {
    fn set(&self, b: &mut Builder<'_>, member: u32, scalars: &[Value]) {
        let address = b.member_address(self.address, member);
        if let Some(ty) = b.context().pointee(b.type_of(address)) {
            let value = b.math().from_scalars(ty, scalars);
            b.store(address, value);
        }
    }

    fn get(&self, b: &mut Builder<'_>, op: Op, ty: Type, indices: &[Value]) -> Value {
        b.dx().call(op, &[ty], &[&[self.query.handle], indices].concat())
    }

    fn set_instance(&self, b: &mut Builder<'_>, getters: &Getters) {
        let cx = b.context();
        for (member, op) in (INDICES..).zip(getters.indices) {
            let index = self.get(b, op, cx.i32(), &[]);
            self.set(b, member, &[index]);
        }
        for (member, op) in (TRANSFORMS..).zip(getters.transforms) {
            let mut scalars = Components::new();
            for column in 0..4u8 {
                for row in 0..3u32 {
                    scalars.push(self.get(b, op, cx.f32(), &[b.value(row), b.value(column)]));
                }
            }
            self.set(b, member, &scalars);
        }
    }

    fn set_triangle(&self, b: &mut Builder<'_>, getters: &Getters) {
        let cx = b.context();
        let weights =
            [0u8, 1].map(|it| self.get(b, getters.barycentrics, cx.f32(), &[b.value(it)]));
        self.set(b, BARYCENTRICS, &weights);
        let is_front = self.get(b, getters.front_face, cx.i1(), &[]);
        self.set(b, FRONT_FACE, &[is_front]);
    }

    fn read_candidate(&self, b: &mut Builder<'_>) {
        self.query.begin_if(b, IntPredicate::Eq, State::AtCandidate);
        let is_triangle = self.query.has_candidate(b, CANDIDATE_TRIANGLE);
        let kinds = [RayQueryIntersection::Triangle, RayQueryIntersection::Aabb];
        let kind = b.select(is_triangle, kinds[0] as u32, kinds[1] as u32);
        self.set(b, KIND, &[kind]);
        self.set_instance(b, &CANDIDATE);
        b.flow().begin_if(is_triangle);
        let t = b.dx().ray_query_candidate_triangle_ray_t(self.query.handle);
        self.set(b, T, &[t]);
        self.set_triangle(b, &CANDIDATE);
        b.flow().end_if();
        b.flow().end_if();
    }

    /// Direct3D allows this during traversal too. naga does not, because Metal cannot.
    fn read_committed(&self, b: &mut Builder<'_>) {
        self.query.begin_if(b, IntPredicate::Eq, State::Finished);
        let kind = b.dx().ray_query_committed_status(self.query.handle);
        self.set(b, KIND, &[kind]);
        let is_hit = b.icmp(IntPredicate::Ne, kind, COMMITTED_NOTHING);
        b.flow().begin_if(is_hit);
        let t = b.dx().ray_query_committed_ray_t(self.query.handle);
        self.set(b, T, &[t]);
        self.set_instance(b, &COMMITTED);
        let is_triangle = b.icmp(IntPredicate::Eq, kind, COMMITTED_TRIANGLE);
        b.flow().begin_if(is_triangle);
        self.set_triangle(b, &COMMITTED);
        b.flow().end_if();
        b.flow().end_if();
        b.flow().end_if();
    }
}

impl Lowering<'_, '_> {
    /// The first value of a `ray_query` variable.
    pub(super) fn new_ray_query(&mut self, ty: Type) -> Result<Value> {
        self.require_model(ShaderModel::V6_5, "a ray query")?;
        let handle = self.b.dx().allocate_ray_query(RayFlags::empty());
        Ok(self.b.aggregate(ty, &[handle, self.b.value(State::Uninitialized as u32)]))
    }

    fn query_at(&mut self, pointer: Expr) -> Result<Query> {
        let Operand::Pointer(variable) = self.operand(pointer)? else {
            return Err(Error::invalid("an operand is not a ray query"));
        };
        let [handle, tracker] = [HANDLE, TRACKER].map(|it| self.b.member_address(variable, it));
        let tracker = self.input.safety.track_ray_queries.then_some(tracker);
        Ok(Query { handle: self.b.load(handle), tracker })
    }

    pub(super) fn ray_query(&mut self, pointer: Expr, fun: &RayQueryFunction) -> Result<()> {
        let query = self.query_at(pointer)?;
        match *fun {
            RayQueryFunction::Begin => {
                let state = self.b.value(State::Uninitialized as u32);
                query.set(&mut self.b, state);
            }
            RayQueryFunction::Initialize { acceleration_structure, descriptor } => {
                self.initialize_query(query, acceleration_structure, descriptor)?;
            }
            RayQueryFunction::Proceed { result } => {
                let has_more = query.proceed(&mut self.b);
                self.define(result, has_more);
            }
            RayQueryFunction::GenerateIntersection { hit_t } => {
                let t = self.value(hit_t)?;
                query.generate(&mut self.b, t);
            }
            RayQueryFunction::ConfirmIntersection => query.confirm(&mut self.b),
            RayQueryFunction::Terminate => query.terminate(&mut self.b),
        }
        Ok(())
    }

    fn initialize_query(&mut self, query: Query, scene: Expr, ray: Expr) -> Result<()> {
        let (scene, ray, b) = (self.handle(scene)?.value(), self.value(ray)?, &mut self.b);
        let [flags, mask, near, far, x, y, z, dx, dy, dz] = b.math().scalars(ray)[..] else {
            return Err(Error::invalid("an operand is not a `RayDesc`"));
        };
        query.begin_if_valid(b, |b| is_valid_ray(b, flags, [near, far, x, y, z, dx, dy, dz]));
        b.dx().ray_query_trace_ray_inline(
            query.handle,
            scene,
            flags,
            mask,
            x,
            y,
            z,
            near,
            dx,
            dy,
            dz,
            far,
        );
        query.set(b, b.value(State::Initialized as u32));
        b.flow().end_if();
        Ok(())
    }

    /// Evaluates `expr`, which is the candidate or the committed intersection of a query.
    pub(super) fn intersection(
        &mut self,
        expr: Expr,
        query: Expr,
        committed: bool,
    ) -> Result<Value> {
        let (query, ty, b) = (self.query_at(query)?, self.type_of(expr)?, &mut self.b);
        let intersection = Intersection { address: b.alloca(ty), query };
        b.store(intersection.address, b.context().zero(ty));
        if committed {
            intersection.read_committed(b);
        } else {
            intersection.read_candidate(b);
        }
        Ok(b.load(intersection.address))
    }
}
