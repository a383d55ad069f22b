//! Shaders that are built through the public API keep their listings, and read back as they were built.

use std::collections::BTreeSet;
use std::fmt::Write;

use dxil::container::{DigestStatus, PartKind};
use dxil::ir::Context;
use dxil::ops::OpCall;
use dxil::shader::signature::Element;
use dxil::shader::{Compute, Shader, Vertex};
use dxil::{ComponentType, ShaderModel};
use samples::access_scenes::{self, ACCESSES, KINDS, TARGETS};
use samples::stage_scenes::SCENES;

use crate::{container, emit, listing, part, read, shader};

#[test]
fn each_stage_has_its_golden_listing() {
    for scene in SCENES {
        let cx = Context::new();
        let bytes = emit(&cx, scene.build(&cx, scene.model).unwrap());
        assert_eq!(container(&bytes).digest_status(), DigestStatus::Valid);
        let parts: Vec<_> = container(&bytes).parts().map(|part| part.kind().to_string()).collect();
        insta::assert_snapshot!(scene.name, format!("; {}\n{}", parts.join(" "), listing(&bytes)));
    }
}

#[test]
fn what_was_emitted_emits_as_the_same_bytes() {
    for scene in SCENES {
        let (cx, other) = (Context::new(), Context::new());
        let bytes = emit(&cx, scene.build(&cx, scene.model).unwrap());
        assert!(emit(&other, shader(&other, &bytes)) == bytes, "{}", scene.name);
    }
}

#[test]
fn the_bytes_do_not_depend_on_what_else_the_context_holds() {
    let shared = Context::new();
    for scene in SCENES.iter().rev() {
        let [alone, together] =
            [&Context::new(), &shared].map(|cx| emit(cx, scene.build(cx, scene.model).unwrap()));
        assert!(alone == together, "{}", scene.name);
    }
}

#[test]
fn entry_points_read_back_as_they_were_built() {
    for scene in SCENES {
        let cx = Context::new();
        let mut built = scene.build(&cx, scene.model).unwrap();
        built.complete(&cx).unwrap();
        let read = Shader::from_module(&cx, built.clone().into_module(&cx).unwrap()).unwrap();
        assert_eq!(read.entries().len(), built.entries().len());
        for entry in built.entries() {
            assert_eq!(&read[read.entry_named(entry.source_name()).unwrap()], entry);
        }
        assert_eq!(read.payload_qualifiers, built.payload_qualifiers);
    }
}

/// The ops that an access comes to, apart from those that make handles.
fn ops(cx: &Context, shader: &Shader) -> String {
    let bodies =
        shader.module.bodies().flat_map(|(_, body)| body.all_insts().map(|inst| body.kind(inst)));
    let names =
        bodies.filter_map(|inst| Some(OpCall::of(cx, &shader.module, inst)?.op().to_string()));
    Vec::from_iter(names.filter(|name| !name.contains("Handle")).collect::<BTreeSet<_>>()).join("+")
}

#[test]
fn each_resource_has_its_golden_accesses() {
    let (cx, mut table) = (Context::new(), String::new());
    for kind in KINDS {
        writeln!(table, "{}", kind.name).unwrap();
        for (name, access) in ACCESSES {
            let mut cells = Vec::from_iter(TARGETS.into_iter().filter_map(|target| {
                let shader = access_scenes::build(&cx, kind, *access, target)?;
                Some((target.0, ops(&cx, &shader), shader))
            }));
            cells.dedup_by(|later, earlier| later.1 == earlier.1);
            let cells = Vec::from_iter(cells.into_iter().map(|(model, ops, shader)| {
                emit(&cx, shader);
                format!("{ops} from {model}")
            }));
            if !cells.is_empty() {
                writeln!(table, "  {name}: {}", cells.join(", ")).unwrap();
            }
        }
    }
    insta::assert_snapshot!("accesses", table);
}

/// The harness's DXC is too old to judge these.
#[test]
fn every_stage_and_access_is_valid_for_shader_model_6_9() {
    let cx = Context::new();
    let model = ShaderModel::V6_9;
    let stages = SCENES.iter().map(|scene| scene.build(&cx, model).unwrap());
    let accesses = KINDS.iter().flat_map(|kind| ACCESSES.iter().map(move |access| (kind, access)));
    let accesses = accesses.filter_map(|(kind, &(name, access))| {
        let [before, built] = [ShaderModel::V6_8, model]
            .map(|model| access_scenes::build(&cx, kind, access, (model, false)));
        assert!(built.is_some() || before.is_none(), "{}: {name}", kind.name);
        built
    });
    for built in stages.chain(accesses) {
        assert_eq!(shader(&cx, &emit(&cx, built)).validator_version, model.default_validator());
    }
}

#[test]
fn shader_model_6_9_is_built_as_dxc_builds_it() {
    let cx = Context::new();
    let mut empty = Shader::new(ShaderModel::V6_9);
    let main = empty.add_entry(&cx, "main", Compute::new([1, 1, 1]));
    let mut b = empty.define(&cx, main);
    b.ret_void();
    b.finish().unwrap();

    let mut copy = Shader::new(ShaderModel::V6_9);
    let main = copy.add_entry(&cx, "main", Vertex::new());
    let [from, to] = ["POSITION", "SV_Position"].map(|it| Element::new(it, ComponentType::F32, 4));
    let io = &mut copy[main].signatures;
    let (from, to) = (io.add_input(from).unwrap(), io.add_output(to).unwrap());
    let mut b = copy.define(&cx, main);
    let position = from.load(&mut b);
    to.store(&mut b, position);
    b.ret_void();
    b.finish().unwrap();

    for (name, built) in [("cs-empty", empty), ("vs-passthrough", copy)] {
        let (ours, dxc) = (emit(&cx, built), read(&format!("corpus/{name}.sm69.dxil")));
        for kind in [PartKind::SFI0, PartKind::ISG1, PartKind::OSG1, PartKind::PSV0] {
            assert_eq!(part(&ours, kind), part(&dxc, kind), "{name} {kind}");
        }
        let producer = "dxc(private) 1.9.0.5402 (0d3ee6b55-dirty)";
        assert_eq!(listing(&ours), listing(&dxc).replace(producer, "dxil"), "{name}");
    }
}
