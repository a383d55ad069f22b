//! Random signatures, declared and accessed through our API, get the elements and parts that DXC gives them.

use std::fmt::Write;

use anyhow::{Context as _, Result, bail};
use dxil::container::{Container, PartKind};
use dxil::ir::Context;
use dxil::ops::LowPrecision;
use dxil::shader::signature::{Element, Packing};
use dxil::shader::{Domain, Pixel, Shader, Stage, Vertex};
use dxil::{ComponentType as C, InterpolationMode as M, ShaderModel, TessellatorDomain};
use fastrand::Rng;

use harness::child::Failure;
use harness::suite::{Suite, expect, pick};

/// The signature that is made at random.
#[derive(Clone, Copy, PartialEq)]
enum Point {
    VertexIn,
    VertexOut,
    PixelIn,
    PatchIn,
}

const MODES: [(M, &str); 7] = [
    (M::UNDEFINED, ""),
    (M::UNDEFINED, ""),
    (M::UNDEFINED, ""),
    (M::CONSTANT, "nointerpolation"),
    (M::LINEAR_CENTROID, "centroid"),
    (M::LINEAR_NOPERSPECTIVE, "noperspective"),
    (M::LINEAR_SAMPLE, "sample"),
];

/// A type, its name, and its name with native 16-bit types.
const TYPES: [(C, &str, &str); 6] = [
    (C::F32, "float", "float"),
    (C::F16, "min16float", "half"),
    (C::U32, "uint", "uint"),
    (C::I32, "int", "int"),
    (C::U16, "min16uint", "uint16_t"),
    (C::I1, "bool", "bool"),
];

fn random_elements(rng: &mut Rng, point: Point) -> Vec<Element> {
    let mut elements = Vec::new();
    let mode = |rng: &mut Rng| pick(rng, &MODES).0;
    let most = pick(rng, &[4, 12, 12, 40]);
    for letter in 0..rng.u32(..most) {
        let component = if rng.bool() { C::F32 } else { pick(rng, &TYPES).0 };
        let element =
            Element::new(&format!("V{letter}_{}", rng.u32(..3)), component, rng.u8(1..=4))
                .with_rows(pick(rng, &[1, 1, 1, 1, 2, 3]));
        let is_float = matches!(component, C::F32 | C::F16);
        elements.push(if is_float { element.with_interpolation(mode(rng)) } else { element });
    }
    let mut maybe = |semantic, component, columns| {
        elements.extend(rng.bool().then(|| Element::new(semantic, component, columns)))
    };
    match point {
        Point::VertexIn => {
            maybe("SV_VertexID", C::U32, 1);
            maybe("SV_InstanceID", C::U32, 1);
            maybe("SV_Position", C::F32, 3);
        }
        Point::VertexOut | Point::PixelIn => {
            maybe("sv_position", C::F32, 4);
            maybe("SV_RenderTargetArrayIndex", C::U32, 1);
            maybe("SV_ViewportArrayIndex", C::U32, 1);
            maybe("SV_ShadingRate", C::U32, 1);
            if point == Point::PixelIn {
                maybe("SV_PrimitiveID", C::U32, 1);
                maybe("SV_IsFrontFace", C::I1, 1);
                maybe("SV_SampleIndex", C::U32, 1);
                maybe("SV_Coverage", C::U32, 1);
            }
            for index in 0..rng.u32(..4) {
                let name = pick(rng, &["SV_ClipDistance", "SV_CullDistance"]);
                let distance = Element::new(&format!("{name}{}", 2 * index), C::F32, rng.u8(1..4));
                elements.push(distance.with_rows(pick(rng, &[1, 1, 1, 2])));
            }
        }
        Point::PatchIn => {
            elements.push(Element::new("SV_TessFactor", C::F32, 1).with_rows(3));
            elements.push(Element::new("SV_InsideTessFactor", C::F32, 1));
        }
    }
    rng.shuffle(&mut elements);
    elements
}

/// A shader that zeroes its outputs, and reads no input.
fn hlsl(point: Point, elements: &[Element], native: bool) -> Result<String> {
    let (mut params, mut code) = (Vec::new(), String::new());
    for (id, element) in elements.iter().enumerate() {
        let mode = MODES.iter().find(|mode| mode.0 == element.interpolation).context("no mode")?.1;
        let names = TYPES.iter().find(|ty| ty.0 == element.component).context("no type")?;
        let ty = format!("{}{}", if native { names.2 } else { names.1 }, element.columns);
        let ty = if element.columns == 1 { &ty[..ty.len() - 1] } else { &ty };
        let array = if element.rows > 1 { format!("[{}]", element.rows) } else { String::new() };
        let out = if point == Point::VertexOut { "out" } else { "" };
        params.push(format!("{out} {mode} {ty} e{id}{array} : {element}"));
        if point == Point::VertexOut {
            write!(code, "e{id} = ({ty}{array})0; ")?;
        }
    }
    let domain = if point == Point::PatchIn { "[domain(\"tri\")] " } else { "" };
    Ok(format!("{domain}void main(\n{}) {{ {code}}}", params.join(",\n")))
}

fn build(point: Point, elements: &[Element], native: bool, packing: Packing) -> Result<Vec<u8>> {
    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_4);
    shader.options.packing = packing;
    shader.set_low_precision(if native { LowPrecision::Native } else { LowPrecision::Minimum });
    let stage: Stage = match point {
        Point::VertexIn | Point::VertexOut => Vertex::new().into(),
        Point::PixelIn => Pixel::new().into(),
        Point::PatchIn => Domain::new(TessellatorDomain::TRI, 0).into(),
    };
    let main = shader.add_entry(&cx, "main", stage);
    let signatures = &mut shader[main].signatures;
    let mut outputs = Vec::new();
    for element in elements {
        match point {
            Point::VertexOut => outputs.push((signatures.add_output(element.clone())?, element)),
            Point::PatchIn => _ = signatures.add_patch_input(element.clone())?,
            _ => _ = signatures.add_input(element.clone())?,
        }
    }
    let mut b = shader.define(&cx, main);
    for (output, element) in outputs {
        let zero = cx.zero(match element.component {
            C::F32 => cx.f32(),
            C::F16 => cx.f16(),
            C::U16 => cx.i16(),
            C::I1 => cx.i1(),
            _ => cx.i32(),
        });
        for row in 0..element.rows {
            output.row(row).store(&mut b, &vec![zero; element.columns.into()]);
        }
    }
    b.ret_void();
    b.finish()?;
    shader.complete(&cx)?;
    Ok(shader.into_container(&cx)?.finish()?)
}

fn compare(ours: &[u8], theirs: &[u8]) -> Result<()> {
    let cx = Context::new();
    let (ours, theirs) = (Container::parse(ours)?, Container::parse(theirs)?);
    let signatures = |container| {
        anyhow::Ok(Shader::from_container(&cx, container)?.entries()[0].signatures.clone())
    };
    for (ours, theirs) in signatures(&ours)?.elements().zip(signatures(&theirs)?.elements()) {
        expect(ours, theirs)?;
    }
    for kind in [PartKind::SFI0, PartKind::ISG1, PartKind::OSG1, PartKind::PSG1, PartKind::PSV0] {
        let [ours, theirs] = [&ours, &theirs].map(|it| it.part(kind).map(|part| part.data()));
        expect(ours, theirs).context(kind)?;
    }
    Ok(())
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    suite.random_cases("random", 500, 10_000, |rng| {
        use Point::{PatchIn, PixelIn, VertexIn, VertexOut};
        let point = pick(rng, &[VertexIn, VertexOut, VertexOut, PixelIn, PixelIn, PatchIn]);
        let (elements, native) = (random_elements(rng, point), rng.bool());
        let (packing, option) = pick(
            rng,
            &[
                (Packing::PrefixStable, "-pack-prefix-stable"),
                (Packing::Optimized, "-pack-optimized"),
            ],
        );
        let profile = match point {
            VertexIn | VertexOut => "vs_6_4",
            PixelIn => "ps_6_4",
            PatchIn => "ds_6_4",
        };
        let mut args = vec!["-T", profile, "-E", "main", option];
        args.extend(native.then_some("-enable-16bit-types"));
        let source = hlsl(point, &elements, native)?;

        let outcome =
            match (build(point, &elements, native, packing), suite.dxc.compile(&source, &args)) {
                (Ok(ours), Ok(theirs)) => {
                    compare(&ours, &theirs).and_then(|()| Ok(suite.dxc.validate(&ours)?))
                }
                // This build of DXC may abort where it finds no room.
                (Err(_), Err(Failure::Refused(_) | Failure::Crashed(_))) => Ok(()),
                // It gives up sooner than we do on an array of distances that follows a single one.
                (Ok(ours), Err(Failure::Crashed(_))) => Ok(suite.dxc.validate(&ours)?),
                (ours, theirs) => {
                    bail!("{args:?}\n{source}\nours: {:?}\nDXC: {:?}", ours.err(), theirs.err())
                }
            };
        outcome.with_context(|| format!("{args:?}\n{source}"))
    });
    Ok(())
}
