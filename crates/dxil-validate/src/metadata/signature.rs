//! Rules on a signature as a whole, and on what each stage allows in its signatures.
//!
//! Follows `ValidateSignature` and `ValidateSignatureOverlap` in DXC's `lib/DxilValidation/DxilValidation.cpp`.

use dxil_core::{ComponentType, InterpolationMode as Mode, SemanticKind as Kind, ShaderKind};
use dxil_ops::LowPrecision;
use dxil_shader::signature::{
    Conflict, Element, Footprint, Grid, Interpretation, Signature, SignatureKind, semantic_name,
};
use dxil_shader::{Entry, ShaderFlags};

use super::element;
use crate::Rule;
use crate::checker::Checker;
use crate::place::Place;

pub(crate) const STREAMS: usize = dxil_shader::signature::STREAMS as usize;
const MAX_CLIP_CULL_ROWS: usize = 2;
const MAX_CLIP_CULL_COMPONENTS: u32 = 8;

/// A signature element with its interpretation at this signature point.
#[derive(Clone, Copy)]
pub(crate) struct Interpreted<'a> {
    pub(crate) element: &'a Element,
    pub(super) class: Interpretation,
    /// `ARBITRARY` for a system value that means nothing here, and `INVALID` for one that is not allowed.
    pub(crate) kind: Kind,
}

impl<'a> Interpreted<'a> {
    /// A system value has its own name, whatever the metadata calls it. Any other name ends at a NUL.
    pub(super) fn name(self) -> &'a str {
        let name = &self.element.name;
        semantic_name(self.kind).unwrap_or_else(|| name.split('\0').next().unwrap_or(name))
    }

    fn is_depth(self) -> bool {
        matches!(self.kind, Kind::DEPTH | Kind::DEPTH_LESS_EQUAL | Kind::DEPTH_GREATER_EQUAL)
    }
}

pub(crate) fn values(signature: &Signature) -> impl Iterator<Item = Interpreted<'_>> + Clone {
    signature.elements().iter().enumerate().map(|(id, element)| {
        let class = signature.interpretation(id);
        let kind = match class {
            Interpretation::Unavailable => Kind::INVALID,
            Interpretation::Arbitrary => Kind::ARBITRARY,
            _ => element.kind,
        };
        Interpreted { element, class, kind }
    })
}

/// The components of all the elements.
pub(super) fn scalars(signature: &Signature) -> u64 {
    let sizes = signature.elements().iter().map(|it| u64::from(it.rows) * u64::from(it.columns));
    sizes.fold(0, u64::saturating_add)
}

/// One signature of an entry point, with the checker that takes its findings.
#[derive(Clone, Copy)]
pub(super) struct Site<'a, 'c> {
    pub(super) checker: &'a Checker<'c>,
    pub(super) entry: &'a Entry,
    pub(super) side: SignatureKind,
}

impl Site<'_, '_> {
    #[cold]
    pub(super) fn report(
        self,
        rule: Rule,
        value: Interpreted<'_>,
        message: impl std::fmt::Display,
    ) {
        let subject = format_args!("{} `{}` of {}", self.side, value.element, self.entry);
        self.checker.report(rule, Place::Subject(&subject), message);
    }

    /// DXC goes by the profile, so a geometry shader in a library has one stream.
    pub(super) fn has_streams(self) -> bool {
        self.checker.shader.kind() == ShaderKind::GEOMETRY && self.side == SignatureKind::Output
    }

    fn stream(self, value: Interpreted<'_>) -> usize {
        let stream = value.element.stream as usize;
        if self.has_streams() && stream < STREAMS { stream } else { 0 }
    }
}

pub(super) fn check(checker: &Checker<'_>, entry: &Entry) {
    let kind = entry.kind();
    if entry.signatures.elements().next().is_none() {
        return;
    }
    let message = format_args!("the {kind} stage has no signatures; remove them");
    if kind.is_ray_tracing() {
        return checker.report(Rule::SmRayShaderSignatures, entry, message);
    } else if kind == ShaderKind::COMPUTE {
        checker.report(Rule::SmCSNoSignatures, entry, message);
    }
    for side in SignatureKind::ALL {
        if entry.signatures[side].elements().is_empty() {
            continue;
        }
        let site = Site { checker, entry, side };
        let values = values(&entry.signatures[side]);
        for value in values.clone() {
            element::check(site, value);
        }
        check_names(site, values.clone());
        for stream in 0..if site.has_streams() { STREAMS } else { 1 } {
            let values = values.clone().filter(|&value| site.stream(value) == stream);
            check_system_values(site, values.clone());
            check_packing(site, values);
        }
    }
    if kind == ShaderKind::PIXEL {
        check_position_sampling(Site { checker, entry, side: SignatureKind::Input });
    }
}

fn check_names<'a>(site: Site<'_, '_>, values: impl Iterator<Item = Interpreted<'a>>) {
    let mut rows: Vec<_> = values
        .flat_map(|value| value.element.indices.iter().map(move |&index| (value, index)))
        .map(|(value, index)| ((site.stream(value), index), value.name(), value))
        .collect();
    let folded = |name: &'a str| name.bytes().map(|byte| byte.to_ascii_uppercase());
    dxil_core::sort_by(&mut rows, |a, b| a.0.cmp(&b.0).then_with(|| folded(a.1).cmp(folded(b.1))));
    for [(key, name, _), (next_key @ (_, index), next_name, value)] in rows.array_windows() {
        if key == next_key && name.eq_ignore_ascii_case(next_name) {
            let message = format_args!("index {index} of this semantic is taken; choose another");
            site.report(Rule::MetaNoSemanticOverlap, *value, message);
        }
    }
}

/// Checks how often each system value appears in one stream.
fn check_system_values<'a>(site: Site<'_, '_>, values: impl Iterator<Item = Interpreted<'a>>) {
    let mut seen = [false; Kind::KNOWN.len()];
    let (mut has_depth, mut perspectives) = (false, [false; 2]);
    let (mut clip_rows, mut clip_components) = (Vec::new(), 0u32);
    for value in values {
        let element = value.element;
        match value.kind {
            Kind::ARBITRARY | Kind::INVALID | Kind::TARGET => {}
            Kind::CLIP_DISTANCE | Kind::CULL_DISTANCE => {
                let first = element.location.map_or(u32::MAX, |location| location.row);
                for row in (0..element.rows).map(|row| first.wrapping_add(row)) {
                    if clip_rows.len() > MAX_CLIP_CULL_ROWS {
                        break;
                    } else if !clip_rows.contains(&row) {
                        clip_rows.push(row);
                    }
                }
                if clip_rows.len() > MAX_CLIP_CULL_ROWS {
                    let message = format_args!(
                        "pack all clip and cull distances into {MAX_CLIP_CULL_ROWS} rows"
                    );
                    site.report(Rule::MetaClipCullMaxRows, value, message);
                }
                clip_components = clip_components.saturating_add(element.columns.into());
                if clip_components > MAX_CLIP_CULL_COMPONENTS {
                    let message = format_args!(
                        "it makes {clip_components} clip and cull distances; the limit is {MAX_CLIP_CULL_COMPONENTS}"
                    );
                    site.report(Rule::MetaClipCullMaxComponents, value, message);
                }
            }
            _ if value.is_depth() => {
                if std::mem::replace(&mut has_depth, true) {
                    let message = "it is a second depth output; keep one";
                    site.report(Rule::SmPSMultipleDepthSemantic, value, message);
                }
            }
            Kind::BARYCENTRICS => {
                let is_affine = matches!(
                    element.interpolation,
                    Mode::LINEAR_NOPERSPECTIVE
                        | Mode::LINEAR_NOPERSPECTIVE_CENTROID
                        | Mode::LINEAR_NOPERSPECTIVE_SAMPLE
                );
                if std::mem::replace(&mut perspectives[usize::from(is_affine)], true) {
                    let message =
                        "keep one set of barycentrics with perspective correction, and one without";
                    site.report(Rule::MetaBarycentricsTwoPerspectives, value, message);
                }
            }
            kind => {
                let seen = seen.get_mut(kind.raw() as usize);
                if seen.is_some_and(|seen| std::mem::replace(seen, true)) {
                    let message = "this system value is there already; keep one";
                    site.report(Rule::MetaDuplicateSysValue, value, message);
                }
            }
        }
    }
}

/// Checks the rows and columns of one stream.
fn check_packing<'a>(site: Site<'_, '_>, values: impl Iterator<Item = Interpreted<'a>>) {
    let Site { checker, entry, side } = site;
    let is_native = checker.shader.low_precision() == LowPrecision::Native;
    let mut grid = Grid::default();
    // A target's row is its index, so `check_names` finds any overlap.
    for value in values.filter(|value| value.class.is_packed() && value.kind != Kind::TARGET) {
        let Some(at) = value.element.location else { continue };
        let Err(conflict) = grid.place(Footprint::new(value.element, value.class, is_native), at)
        else {
            continue;
        };
        let rule = match conflict {
            Conflict::OutOfBounds => Rule::MetaSignatureOutOfRange,
            Conflict::Indexing | Conflict::TessFactorIndexing => Rule::MetaSignatureIndexConflict,
            Conflict::Interpolation => Rule::MetaInterpModeInOneRow,
            Conflict::Width => Rule::MetaSignatureDataWidth,
            Conflict::NoRoom | Conflict::Overlap => Rule::MetaSignatureOverlap,
            Conflict::Order => Rule::MetaSignatureIllegalComponentOrder,
        };
        let (row, column) = (at.row, at.column);
        site.report(
            rule,
            value,
            format_args!("move it from row {row}, column {column}: {conflict}"),
        );
    }

    let is_pixel_input = checker.shader.kind() == ShaderKind::PIXEL && side == SignatureKind::Input;
    if is_pixel_input && checker.shader.flags.contains(ShaderFlags::VIEW_ID) {
        // DXC gives it no width, so it shares a row with nothing that has one.
        let view_id =
            Element::new("", ComponentType::INVALID, 1).with_interpolation(Mode::CONSTANT);
        if !grid.has_room(Footprint::new(&view_id, Interpretation::SystemGenerated, is_native)) {
            let message = "its inputs leave no room for the view id; free a row";
            checker.report(Rule::SmViewIDNeedsSlot, entry, message);
        }
    }
}

/// A conservative depth is compared with the position's, which must then lie inside the primitive.
fn check_position_sampling(site: Site<'_, '_>) {
    let signatures = &site.entry.signatures;
    let depth = values(signatures.output()).find(|value| value.is_depth());
    let mut inputs = values(signatures.input());
    let runs_per_sample = inputs.clone().any(|value| value.element.is_per_sample());
    if depth.is_some_and(|depth| depth.kind != Kind::DEPTH)
        && !runs_per_sample
        && let Some(position) = inputs.find(|value| value.kind == Kind::POSITION)
        && !matches!(
            position.element.interpolation,
            Mode::UNDEFINED | Mode::LINEAR_NOPERSPECTIVE_CENTROID
        )
    {
        let message = "the depth output is conservative; interpolate this as `noperspective centroid` or `sample`";
        site.report(Rule::SmPSConsistentInterp, position, message);
    }
}
