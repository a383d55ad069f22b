//! The lowest shader model that a shader needs.

use dxil_core::ShaderModel;
use dxil_ir::Context;
use dxil_ops::LowPrecision;

use crate::Shader;
use crate::derive::Analysis;

/// Every model that a shader can be built for, oldest first.
const MODELS: [ShaderModel; 10] = {
    use ShaderModel as M;
    [M::V6_0, M::V6_1, M::V6_2, M::V6_3, M::V6_4, M::V6_5, M::V6_6, M::V6_7, M::V6_8, M::V6_9]
};

impl Shader {
    /// The lowest shader model that has the ops, the features and the stages of this shader as it stands. It is the
    /// minimum that `RDAT` states for a function, over all of them.
    ///
    /// Handles and buffer accesses take the form of the model that they were built for, and that form counts. To
    /// get the oldest forms, use [`build_at_lowest_model`](Self::build_at_lowest_model).
    pub fn lowest_shader_model(&self, cx: &Context) -> ShaderModel {
        let analysis = Analysis::new(cx, self);
        let least = match self.low_precision() {
            _ if self.is_library() => ShaderModel::V6_3,
            LowPrecision::Native => ShaderModel::V6_2,
            _ => ShaderModel::V6_0,
        };
        let needs = self.module.bodies().filter_map(|(function, _)| analysis.needs(function));
        needs.fold(least, |model, needs| model.max(needs.model))
    }

    /// Calls `build` with later and later shader models from 6.0, until it gives a shader that needs no later one.
    /// If `build` also optimises, dead code does not count.
    ///
    /// # Errors
    ///
    /// That of `build` for the latest model, if it fails for all.
    pub fn build_at_lowest_model<E>(
        cx: &Context,
        mut build: impl FnMut(ShaderModel) -> Result<Self, E>,
    ) -> Result<Self, E> {
        let ([older @ .., latest], mut needed) = (MODELS, ShaderModel::V6_0);
        for model in older {
            if model >= needed
                && let Ok(shader) = build(model)
            {
                needed = shader.lowest_shader_model(cx);
                if needed <= model {
                    return Ok(shader);
                }
            }
        }
        build(latest)
    }
}
