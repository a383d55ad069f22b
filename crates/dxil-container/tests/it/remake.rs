//! Making a container's parts again from their models, to compare with the producer's bytes.

use dxil_container::psv;
use dxil_container::rdat::RuntimeData;
use dxil_container::signature::{SemanticRows, Signature};
use dxil_container::{
    CompilerVersion, Container, ContainerBuilder, DebugName, Error, Part, PartKind, Program,
    ShaderHash,
};
use dxil_core::{SemanticKind, ValidatorVersion};

/// Parses a part and writes it again. A part with no model is copied.
pub(crate) fn rewrite(container: &Container<'_>, part: Part<'_>) -> Result<Vec<u8>, Error> {
    match part.kind() {
        PartKind::DXIL | PartKind::ILDB | PartKind::STAT => part.parse(Program::parse)?.to_bytes(),
        PartKind::ISG1 | PartKind::OSG1 | PartKind::PSG1 => {
            Ok(part.parse(|data| Signature::parse(data, part.kind()))?.to_bytes())
        }
        PartKind::PSV0 => container.pipeline_state()?.unwrap().to_bytes(),
        PartKind::RDAT => part.parse(RuntimeData::parse)?.to_bytes(),
        PartKind::HASH => Ok(part.parse(ShaderHash::parse)?.to_bytes()),
        PartKind::VERS => part.parse(CompilerVersion::parse)?.to_bytes(),
        PartKind::ILDN => part.parse(DebugName::parse)?.to_bytes(),
        PartKind::SFI0 => {
            let mut builder = ContainerBuilder::new();
            builder.set_features(container.features()?.unwrap());
            Ok(builder.get(PartKind::SFI0).unwrap().to_vec())
        }
        _ => Ok(part.data().to_vec()),
    }
}

/// Lays out the rows of `signature` afresh. `PSV0` lists its `elements` in the module's order.
pub(crate) fn lay_out(
    signature: &Signature,
    elements: &[psv::PsvElement],
    validator: ValidatorVersion,
) -> Signature {
    let mut unclaimed: Vec<_> = signature.rows().collect();
    let elements = elements.iter().map(|element| {
        let (mut name, mut rows) = ("", Vec::new());
        for (nth, &index) in (0..).zip(&element.indices) {
            let (register, column) = element.start.map_or((u32::MAX, 0), |(r, c)| (r + nth, c));
            let place = (element.stream, register, column, index);
            let at = unclaimed.iter().position(|(name, row)| {
                (row.stream, row.register, row.mask.trailing_zeros(), row.index) == place
                    && (element.start.is_some() || names_kind(name, element.kind))
            });
            if let Some((found, row)) = at.map(|at| unclaimed.remove(at)) {
                name = found;
                rows.push(row);
            }
        }
        SemanticRows::new(name, element.kind, rows)
    });
    Signature::new(&elements.collect::<Vec<_>>(), validator).unwrap()
}

fn names_kind(name: &str, kind: SemanticKind) -> bool {
    name.eq_ignore_ascii_case(&format!("SV_{kind}"))
}
