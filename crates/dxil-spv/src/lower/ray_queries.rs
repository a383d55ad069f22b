//! Ray queries. A variable of that type holds the number that DXIL gives the query.

use dxil::ir::{self, Value};
use dxil::ops::{BuilderExt, Op as Dx};
use spirv::{Op, RayQueryIntersection};

use super::Lowering;
use super::operands::Operand;
use crate::capabilities;
use crate::error::{Result, malformed};
use crate::module::{Id, Instruction};

/// The op that answers a question about a candidate, and the one for the committed hit.
fn question(op: Op) -> Option<[Dx; 2]> {
    Some(match op {
        Op::RayQueryGetIntersectionTypeKHR => {
            [Dx::RAY_QUERY_CANDIDATE_TYPE, Dx::RAY_QUERY_COMMITTED_STATUS]
        }
        Op::RayQueryGetIntersectionTKHR => {
            [Dx::RAY_QUERY_CANDIDATE_TRIANGLE_RAY_T, Dx::RAY_QUERY_COMMITTED_RAY_T]
        }
        Op::RayQueryGetIntersectionInstanceCustomIndexKHR => {
            [Dx::RAY_QUERY_CANDIDATE_INSTANCE_ID, Dx::RAY_QUERY_COMMITTED_INSTANCE_ID]
        }
        Op::RayQueryGetIntersectionInstanceIdKHR => {
            [Dx::RAY_QUERY_CANDIDATE_INSTANCE_INDEX, Dx::RAY_QUERY_COMMITTED_INSTANCE_INDEX]
        }
        Op::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR => [
            Dx::RAY_QUERY_CANDIDATE_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX,
            Dx::RAY_QUERY_COMMITTED_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX,
        ],
        Op::RayQueryGetIntersectionGeometryIndexKHR => {
            [Dx::RAY_QUERY_CANDIDATE_GEOMETRY_INDEX, Dx::RAY_QUERY_COMMITTED_GEOMETRY_INDEX]
        }
        Op::RayQueryGetIntersectionPrimitiveIndexKHR => {
            [Dx::RAY_QUERY_CANDIDATE_PRIMITIVE_INDEX, Dx::RAY_QUERY_COMMITTED_PRIMITIVE_INDEX]
        }
        Op::RayQueryGetIntersectionBarycentricsKHR => [
            Dx::RAY_QUERY_CANDIDATE_TRIANGLE_BARYCENTRICS,
            Dx::RAY_QUERY_COMMITTED_TRIANGLE_BARYCENTRICS,
        ],
        Op::RayQueryGetIntersectionFrontFaceKHR => [
            Dx::RAY_QUERY_CANDIDATE_TRIANGLE_FRONT_FACE,
            Dx::RAY_QUERY_COMMITTED_TRIANGLE_FRONT_FACE,
        ],
        Op::RayQueryGetIntersectionObjectRayOriginKHR => {
            [Dx::RAY_QUERY_CANDIDATE_OBJECT_RAY_ORIGIN, Dx::RAY_QUERY_COMMITTED_OBJECT_RAY_ORIGIN]
        }
        Op::RayQueryGetIntersectionObjectRayDirectionKHR => [
            Dx::RAY_QUERY_CANDIDATE_OBJECT_RAY_DIRECTION,
            Dx::RAY_QUERY_COMMITTED_OBJECT_RAY_DIRECTION,
        ],
        Op::RayQueryGetIntersectionObjectToWorldKHR => {
            [Dx::RAY_QUERY_CANDIDATE_OBJECT_TO_WORLD3X4, Dx::RAY_QUERY_COMMITTED_OBJECT_TO_WORLD3X4]
        }
        Op::RayQueryGetIntersectionWorldToObjectKHR => {
            [Dx::RAY_QUERY_CANDIDATE_WORLD_TO_OBJECT3X4, Dx::RAY_QUERY_COMMITTED_WORLD_TO_OBJECT3X4]
        }
        _ => return None,
    })
}

impl Lowering<'_, '_> {
    fn query(&mut self, id: Id) -> Result<Value> {
        let pointer = self.pointer(id)?;
        match self.load(pointer)? {
            Operand::Value(query) => Ok(query),
            _ => Err(malformed!("%{id} is not a ray query")),
        }
    }

    /// Translates an instruction that has no result.
    pub(super) fn drive_ray_query(&mut self, inst: Instruction<'_>) -> Result<()> {
        let query = self.query(inst.word(0)?)?;
        match inst.op {
            Op::RayQueryInitializeKHR => {
                let (scene, [flags, mask]) =
                    (self.acceleration_structure(inst.word(1)?)?, self.values(inst.rest(2))?);
                let [x, y, z, least, dx, dy, dz, most] = self.ray(inst.rest(4))?;
                self.b.dx().ray_query_trace_ray_inline(
                    query, scene, flags, mask, x, y, z, least, dx, dy, dz, most,
                );
            }
            Op::RayQueryGenerateIntersectionKHR => {
                let distance = self.value(inst.word(1)?)?;
                self.b.dx().ray_query_commit_procedural_primitive_hit(query, distance);
            }
            Op::RayQueryConfirmIntersectionKHR => {
                self.b.dx().ray_query_commit_non_opaque_triangle_hit(query)
            }
            _ => self.b.dx().ray_query_abort(query),
        }
        Ok(())
    }

    /// Translates one that has a result. It fails for any other instruction.
    pub(super) fn ask_ray_query(&mut self, inst: Instruction<'_>, ty: ir::Type) -> Result<Value> {
        let op = match inst.op {
            Op::RayQueryProceedKHR => Dx::RAY_QUERY_PROCEED,
            Op::RayQueryGetRayTMinKHR => Dx::RAY_QUERY_RAY_TMIN,
            Op::RayQueryGetRayFlagsKHR => Dx::RAY_QUERY_RAY_FLAGS,
            Op::RayQueryGetWorldRayOriginKHR => Dx::RAY_QUERY_WORLD_RAY_ORIGIN,
            Op::RayQueryGetWorldRayDirectionKHR => Dx::RAY_QUERY_WORLD_RAY_DIRECTION,
            Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR => {
                Dx::RAY_QUERY_CANDIDATE_PROCEDURAL_PRIMITIVE_NON_OPAQUE
            }
            Op::RayQueryGetIntersectionTriangleVertexPositionsKHR => {
                return Err(capabilities::position_fetch());
            }
            op => {
                let [candidate, committed] = question(op).ok_or_else(|| inst.unsupported())?;
                let is_candidate = self.globals.integer(inst.word(3)?)?
                    == RayQueryIntersection::RayQueryCandidateIntersectionKHR as u32;
                if is_candidate { candidate } else { committed }
            }
        };
        let (query, mut positions) = (self.query(inst.word(2)?)?, 0u32..);
        let (is_vector, is_scalar) =
            (self.cx.vector_len(ty).is_some(), self.cx.member_count(ty).is_none());
        let answer = self.read_value(ty, &mut |this, _| {
            let (b, position) = (&mut this.b, positions.next().unwrap_or(0));
            let operands = match (is_scalar, is_vector) {
                (true, _) => vec![query],
                (_, true) => vec![query, b.value(position as u8)],
                _ => vec![query, b.value(position % 3), b.value((position / 3) as u8)],
            };
            Ok(b.dx().call(op, &[], &operands))
        })?;
        Ok(if inst.op == Op::RayQueryGetIntersectionCandidateAABBOpaqueKHR {
            self.b.not(answer)
        } else {
            answer
        })
    }
}
