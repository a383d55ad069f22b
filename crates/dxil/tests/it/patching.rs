//! Stripping, and moving bindings.

use dxil::ResourceClass as Class;
use dxil::container::{ContainerBuilder, DigestStatus, PartKind, ShaderHash};
use dxil::ir::Context;
use dxil::resources::Binding;
use dxil::rootsig::RootSignature;
use dxil::shader::SubobjectData;
use dxil::shader::patch::{Remapping, Strip, remap, strip};

use crate::{container, containers, listing, part, read, shader};

fn corpus(name: &str) -> Vec<u8> {
    read(&format!("corpus/{name}.dxil"))
}

fn stripped(bytes: &[u8], what: Strip) -> Vec<u8> {
    strip(&container(bytes), what).unwrap()
}

#[track_caller]
fn moved(bytes: &[u8], moves: Remapping) -> Vec<u8> {
    remap(&container(bytes), &moves).unwrap_or_else(|error| panic!("{error}"))
}

fn at(register: u32) -> Binding {
    Binding::new(0, register)
}

#[test]
fn stripping_gives_what_dxc_s_options_give() {
    assert!(
        stripped(&corpus("cs-thread-ids"), Strip::REFLECTION) == corpus("cs-thread-ids.noreflect")
    );
    assert!(
        stripped(&corpus("cs-root-signature"), Strip::ROOT_SIGNATURE)
            == corpus("cs-root-signature.stripped")
    );

    let ours = stripped(&corpus("ps-textured.keep-reflect"), Strip::REFLECTION);
    assert_eq!(listing(&ours), listing(&corpus("ps-textured")));
    let hash = ShaderHash::of_bitcode(container(&ours).program().unwrap().bitcode());
    assert_eq!(container(&ours).shader_hash().unwrap(), Some(hash));
}

#[test]
fn a_program_that_dxc_stripped_stays_as_it_is() {
    // DXC forgets to strip the annotations of a library in which it has nothing else to strip.
    let unstripped =
        ["lib-node-coalescing", "lib-node-thread", "lib-subobjects", "ps-textured.keep-reflect"];
    for (name, bytes) in
        containers("corpus").into_iter().filter(|(name, _)| !unstripped.contains(&&**name))
    {
        let bare = stripped(&bytes, Strip::all() - Strip::NAMES);
        assert!(part(&bare, PartKind::DXIL) == part(&bytes, PartKind::DXIL), "{name}");
        assert!(part(&bare, PartKind::HASH) == part(&bytes, PartKind::HASH), "{name}");
    }
}

#[test]
fn each_flag_takes_its_own_parts() {
    let unknown = PartKind::from_bytes(*b"MINE");
    let root_signature =
        RootSignature::from_container(&container(&corpus("cs-root-signature"))).unwrap().unwrap();
    let original = corpus("ps-textured.debug");
    let mut parts = ContainerBuilder::from(&container(&original));
    parts
        .set(PartKind::PRIV, &b"abc"[..])
        .set(unknown, &b"data"[..])
        .set(PartKind::RTS0, root_signature.to_rts0().unwrap());
    let full = parts.finish().unwrap();
    for (what, kind) in [
        (Strip::DEBUG_INFO, PartKind::ILDB),
        (Strip::DEBUG_NAME, PartKind::ILDN),
        (Strip::REFLECTION, PartKind::STAT),
        (Strip::ROOT_SIGNATURE, PartKind::RTS0),
        (Strip::PRIVATE_DATA, PartKind::PRIV),
    ] {
        let mut expected = parts.clone();
        assert!(expected.remove(kind));
        assert!(stripped(&full, what) == expected.finish().unwrap(), "{kind}");
    }
}

#[test]
fn debug_info_in_the_program_itself_goes_too() {
    let original = corpus("ps-textured.debug");
    let mut parts = ContainerBuilder::from(&container(&original));
    parts.set(PartKind::DXIL, part(&original, PartKind::ILDB).unwrap());
    let bare = stripped(&parts.finish().unwrap(), Strip::DEBUG_INFO | Strip::REFLECTION);
    assert_eq!(listing(&bare), listing(&original));
}

#[test]
fn only_names_that_direct3d_or_a_linker_reads_stay() {
    let has_secret = |bytes: &[u8]| dxil::disassemble(bytes).unwrap().contains("secret");
    for (name, bytes) in containers("patching").into_iter().filter(|it| it.0.starts_with("names")) {
        assert!(has_secret(&stripped(&bytes, Strip::all() - Strip::NAMES)), "{name}");
        let bare = stripped(&bytes, Strip::NAMES);
        assert!(!has_secret(&bare) && !bare.windows(6).any(|it| it == b"secret"), "{name}");
        assert!(dxil::validate::validate(&bare).is_valid(), "{name}");
        assert!(stripped(&bare, Strip::NAMES) == bare, "{name}");
        for kind in [PartKind::ISG1, PartKind::OSG1, PartKind::PSV0, PartKind::RDAT] {
            assert!(part(&bare, kind) == part(&bytes, kind), "{name}: {kind}");
        }
    }
    let library = listing(&stripped(&read("patching/names-library.dxil"), Strip::NAMES));
    assert!(library.contains(r#"%"class.RWStructuredBuffer<Item>" = type { %struct.Item }"#));
}

#[test]
fn stripping_names_changes_no_instruction() {
    let code = |bytes: &[u8]| {
        let cx = Context::new();
        let module = shader(&cx, bytes).module;
        let shape = |body: &dxil::ir::Body| {
            Vec::from_iter(body.all_insts().map(|inst| body.operands(inst).len()))
        };
        Vec::from_iter(module.bodies().map(|(_, body)| shape(body)))
    };
    for (name, bytes) in containers("corpus") {
        let bare = stripped(&bytes, Strip::all());
        assert!(dxil::validate::validate(&bare).is_valid(), "{name}");
        assert_eq!(code(&bare), code(&stripped(&bytes, Strip::DEBUG_INFO)), "{name}");
    }
}

#[test]
fn a_move_changes_nothing_in_a_part_but_the_bounds() {
    for (name, kind) in [("names", PartKind::PSV0), ("names-library", PartKind::RDAT)] {
        let original = read(&format!("patching/{name}.dxil"));
        let old = [part(&original, kind).unwrap(), b"of a later layout..."].concat();
        let bytes = ContainerBuilder::from(&container(&original)).set(kind, &old).finish().unwrap();
        let bytes = moved(&bytes, Remapping::new().shift(Class::UAV, 9));
        let new = part(&bytes, kind).unwrap();
        let changes = Vec::from_iter(old.iter().zip(new).filter(|(old, new)| old != new));
        assert_eq!((new.len(), changes), (old.len(), vec![(&0, &9); 2]), "{name}");
    }
}

#[test]
fn moving_there_and_back_restores_every_part_that_has_no_code() {
    for (name, bytes) in containers("corpus").into_iter().chain(containers("mesa")) {
        let shift =
            |by| Class::KNOWN.iter().fold(Remapping::new(), |all, &class| all.shift(class, by));
        let there = moved(&bytes, shift(7).space(0, 9000));
        assert_eq!(container(&there).digest_status(), DigestStatus::Valid);
        let back = moved(&there, shift(-7).space(9000, 0));
        for kind in [PartKind::PSV0, PartKind::RDAT, PartKind::RTS0, PartKind::STAT] {
            assert!(part(&back, kind) == part(&bytes, kind), "{name}: {kind}");
        }
    }
}

#[test]
fn moving_an_array_again_and_again_adds_no_code() {
    let shift = |bytes: &[u8], by| moved(bytes, Remapping::new().shift(Class::SRV, by));
    let original = read("pitfalls/handle-index-base.dxil");
    assert_eq!(listing(&shift(&shift(&original, 5), -5)), listing(&original));

    // Here one sum may serve two resources, which part ways at the first move.
    for name in ["cs-resource-arrays", "cs-resource-arrays.sm66"] {
        let original = corpus(name);
        assert_eq!(listing(&shift(&shift(&original, 2), 3)), listing(&shift(&original, 5)));
    }
}

#[test]
fn a_resource_moves_in_every_module_and_part() {
    let original = corpus("ps-textured.debug");
    let bytes =
        moved(&original, Remapping::new().resource(Class::SRV, "albedo", Binding::new(2, 7)));
    let handle = "@dx.op.createHandle(i32 57, i8 0, i32 0, i32 7, i1 false)";
    assert!(listing(&bytes).contains(handle));
    let from_debug_and_reflection = dxil::disassemble(&bytes).unwrap();
    assert!(
        from_debug_and_reflection.contains(handle)
            && from_debug_and_reflection.contains("T0      t7,space2")
    );

    let container = container(&bytes);
    let last = *container.pipeline_state().unwrap().unwrap().resources.last().unwrap();
    assert_eq!((last.space, last.lower_bound, last.upper_bound), (2, 7, 7));
    let hash = ShaderHash::of_bitcode(container.program().unwrap().bitcode());
    assert_eq!(container.shader_hash().unwrap(), Some(hash));
    assert_eq!(container.debug_name().unwrap().unwrap().as_str(), format!("{}.pdb", hash.digest()));
}

#[test]
fn a_root_signature_moves_along_and_keeps_its_layout() {
    let moves = Remapping::new()
        .register(Class::CBUFFER, at(0), at(1))
        .register(Class::CBUFFER, at(1), at(0))
        .resource(Class::SRV, "curves", Binding::new(3, 10))
        .space(1, 2);
    let expected: RootSignature =
        "RootConstants(num32BitConstants=2, b1), SRV(t0), UAV(u0, space=2), CBV(b0), \
        DescriptorTable(SRV(t10, numDescriptors=2, space=3), UAV(u1, offset=8))"
            .parse()
            .unwrap();
    assert!(
        part(&moved(&corpus("cs-root-signature"), moves), PartKind::RTS0).unwrap()
            == expected.to_rts0().unwrap()
    );
}

#[test]
fn a_range_splits_around_what_moves_unless_the_root_signature_is_kept() {
    let with = |srvs: &str| {
        let text = format!("DescriptorTable(CBV(b0), {srvs}), StaticSampler(s0)");
        text.parse::<RootSignature>().unwrap()
    };
    let at_t2 = moved(&corpus("ps-textured"), Remapping::new().shift(Class::SRV, 2));
    let bytes =
        with("SRV(t0, numDescriptors=unbounded, offset=4)").attach(&container(&at_t2)).unwrap();

    let split = moved(&bytes, Remapping::new().register(Class::SRV, at(2), Binding::new(1, 0)));
    let expected = with(
        "SRV(t0, numDescriptors=2, offset=4), SRV(t0, space=1), SRV(t3, numDescriptors=unbounded)",
    );
    assert!(part(&split, PartKind::RTS0).unwrap() == expected.to_rts0().unwrap());

    let within = Remapping::new().register(Class::SRV, at(2), at(5));
    assert!(
        remap(&container(&bytes), &within)
            .unwrap_err()
            .to_string()
            .starts_with("the root signature")
    );
    let kept = moved(&bytes, within.with_root_signature_kept(true));
    assert!(part(&kept, PartKind::RTS0) == part(&bytes, PartKind::RTS0));
    let outside = Remapping::new().space(0, 1).with_root_signature_kept(true);
    assert!(
        remap(&container(&bytes), &outside)
            .unwrap_err()
            .to_string()
            .starts_with("the root signature")
    );
}

#[test]
fn a_library_moves_its_open_resources_and_its_subobjects() {
    let bytes = moved(
        &corpus("lib-resources"),
        Remapping::new().resource(Class::SRV, "unplaced", Binding::new(4, 6)),
    );
    let resources = container(&bytes).runtime_data().unwrap().unwrap().resources;
    let unplaced = resources.iter().find(|it| it.name == "unplaced").unwrap();
    assert_eq!((unplaced.space, unplaced.lower_bound, unplaced.upper_bound), (4, 6, 6));

    let bytes = moved(&corpus("lib-subobjects"), Remapping::new().shift(Class::CBUFFER, 2));
    let local: RootSignature = "RootConstants(num32BitConstants=4, b3, space=1)".parse().unwrap();
    let found =
        shader(&Context::new(), &bytes).subobjects.into_iter().find_map(|it| match it.data {
            SubobjectData::LocalRootSignature(part) => RootSignature::from_rts0(&part).ok(),
            _ => None,
        });
    assert!(found.unwrap().parameters().eq(local.parameters()));
}

#[test]
fn the_root_signature_of_a_library_s_entry_point_moves() {
    let registers = |bytes: &[u8]| {
        let cx = Context::new();
        let module =
            dxil::ir::bitcode::read(&cx, container(bytes).program().unwrap().bitcode()).unwrap();
        let shader = dxil::shader::Shader::from_module(&cx, module).unwrap();
        let signature =
            shader.entries().iter().find_map(|entry| entry.root_signature.as_ref()).unwrap();
        Vec::from_iter(
            signature.parameters().flat_map(|it| it.ranges()).map(|it| (it.space, it.register)),
        )
    };
    let original = corpus("lib-graphics-entries.sm68");
    assert_eq!(registers(&original), [(0, 1)]);
    assert_eq!(registers(&moved(&original, Remapping::new().space(0, 3))), [(3, 1)]);
}

#[test]
fn a_move_that_cannot_be_made_says_why() {
    let new = Remapping::new;
    let arrays = corpus("cs-root-signature");
    let nameless = stripped(&arrays, Strip::REFLECTION);
    for (bytes, moves, expected) in [
        (&arrays, new().resource(Class::SRV, "sorce", at(9)), "has no SRV named `sorce`"),
        (&arrays, new().register(Class::SRV, at(8), at(9)), "has no resource at t8, space0"),
        (
            &arrays,
            new().register(Class::SRV, at(2), at(9)),
            "is inside SRV `curves` (t1 to t2, space0)",
        ),
        (
            &arrays,
            new().register(Class::SRV, at(0), at(2)),
            "SRV `source` (t2, space0) overlaps SRV `curves`",
        ),
        (
            &arrays,
            new().register(Class::SRV, at(0), at(8)).resource(Class::SRV, "source", at(9)),
            "two places",
        ),
        (&arrays, new().space(0, 4).space(0, 5), "space0 is moved to two places"),
        (&arrays, new().shift(Class::SRV, 1).shift(Class::SRV, 2), "are given two shifts"),
        (&arrays, new().shift(Class::UAV, -1), "u0, space1 cannot move by -1"),
        (&arrays, new().register(Class::SRV, at(1), Binding::AUTO), "a register that is stated"),
        (&nameless, new().resource(Class::SRV, "source", at(9)), "reflection is stripped"),
    ] {
        let error = remap(&container(bytes), &moves).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    assert!(
        moved(&arrays, new().resource(Class::SRV, "sorce", at(9)).with_missing_ignored(true))
            == arrays
    );
}
