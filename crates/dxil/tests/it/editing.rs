//! What must stay true when a compiled shader is read, changed and written again.

use dxil::container::{ContainerBuilder, PartKind, ShaderHash};
use dxil::ir::{Context, DebugKind, Module, bitcode, passes, text};
use dxil::resources::{Binding, Resource};
use dxil::shader::patch::{Strip, strip};
use dxil::shader::{Compute, Reflection, Shader, Stage};
use dxil::validate::{Rule, ensure_valid, validate, validate_shader};
use dxil::{EmitOptions, ErrorKind, ShaderModel};

use crate::{container, containers, emit, listing, part, read, read_text, shader, unchecked};

fn from_text(cx: &Context, source: &str) -> Shader {
    Shader::from_module(cx, text::parse(cx, source).unwrap()).unwrap()
}

fn pack(cx: &Context, shader: Shader) -> Vec<u8> {
    shader.into_container(cx).unwrap().finish().unwrap()
}

#[test]
fn a_changed_field_counts_without_complete() {
    let cx = &Context::new();
    let with_threads = |threads| {
        let mut shader = shader(cx, &read("editing/scale-by-half.dxil"));
        let Stage::Compute(compute) = &mut shader.entries_mut()[0].stage else { panic!() };
        compute.num_threads = threads;
        shader.options.all_resources_bound = true;
        shader
    };
    let fit = with_threads([8, 2, 1]);
    assert!(validate_shader(cx, &fit).is_valid());
    let assembled = dxil::assemble_shader(cx, fit.clone(), &EmitOptions::default()).unwrap();
    for bytes in [pack(cx, fit), assembled] {
        assert!(validate(&bytes).is_valid(), "{}", validate(&bytes));
        let again = shader(cx, &bytes);
        assert_eq!(again.entries()[0].stage.num_threads(), Some([8, 2, 1]));
        assert!(again.options.all_resources_bound);
    }

    let unfit = with_threads([64, 64, 1]);
    assert!(ensure_valid(cx, &unfit).unwrap_err().breaks(Rule::SmMaxTheadGroup));
    let report = validate(&pack(cx, unfit));
    assert_eq!(Vec::from_iter(report.errors().map(|it| it.rule())), [Rule::SmMaxTheadGroup]);
}

#[test]
fn a_library_exports_an_entry_point_under_its_changed_name() {
    let cx = &Context::new();
    let mut library = shader(cx, &read("editing/ends-shader.dxil"));
    library.entries_mut()[0].name = "renamed".into();
    let bytes = pack(cx, library);
    assert!(validate(&bytes).is_valid(), "{}", validate(&bytes));
    let data = container(&bytes).runtime_data().unwrap().unwrap();
    assert!(data.functions.iter().any(|it| it.name == "renamed"));
}

#[test]
fn a_shader_and_its_container_get_one_verdict_after_any_edit() {
    let edits: [fn(&Context, &mut Shader); 6] = [
        |_, _| {},
        |_, it| it.validator_version = dxil::ValidatorVersion::V1_7,
        |_, it| it.options.disable_optimizations ^= true,
        |_, it| it.view_id_state.clear(),
        |_, it| {
            it.entries_mut()
                .iter_mut()
                .flat_map(|it| it.signatures.elements_mut())
                .for_each(|it| it.name.push('X'))
        },
        |cx, it| _ = it.resources.rebind(cx, &mut it.module, |it| Binding::new(7 + it.id(), 0)),
    ];
    for (name, bytes) in containers("corpus").iter().step_by(5) {
        for (number, edit) in edits.iter().enumerate() {
            let cx = &Context::new();
            let mut shader = shader(cx, bytes);
            edit(cx, &mut shader);
            let planned = validate_shader(cx, &shader);
            let made = validate(&pack(cx, shader));
            assert_eq!(planned.is_valid(), made.is_valid(), "{name} {number}: {planned}{made}");
        }
    }
}

#[test]
fn a_record_that_disagrees_with_its_handles_is_refused() {
    let original = listing(&read("editing/scale-by-half.dxil"));
    let source = r#"!"", i32 0, i32 1, i32 1, i32 10,"#;
    for (old, new, expected) in [
        (source, r#"!"", i32 0, i32 5, i32 1, i32 10,"#, "is to SRV t1, space0, but no record"),
        (source, r#"!"", i32 2, i32 1, i32 1, i32 10,"#, "is to SRV t1, space0, but no record"),
        (source, r#"!"", i32 0, i32 1, i32 3, i32 10,"#, "is to SRV t1, space0, but no record"),
        (source, r#"!"", i32 0, i32 1, i32 1, i32 1,"#, "another kind"),
        ("!{i32 0, i32 9}", "!{i32 0, i32 5}", "another component type"),
        ("i32 10, i1 false,", "i32 10, i1 true,", "another set of UAV flags"),
    ] {
        assert!(original.contains(old), "{old}");
        let (cx, edited) = (&Context::new(), original.replace(old, new));
        let rebuilt = dxil::emit(cx, from_text(cx, &edited), &EmitOptions::default());
        for error in
            [rebuilt, dxil::assemble(&edited, &EmitOptions::default())].map(Result::unwrap_err)
        {
            assert_eq!(error.kind(), ErrorKind::Resource);
            assert!(error.to_string().contains(expected), "{error}");
        }
        // DXC accepts it, and so do we.
        let report = validate(&dxil::assemble(&edited, &unchecked()).unwrap());
        assert!(
            report.is_valid() && report.to_string().contains("Runtime.HandleRecord"),
            "{report}"
        );
    }
}

#[test]
fn a_library_takes_back_a_resource_that_was_unused_when_it_was_completed() {
    for model in [ShaderModel::V6_3, ShaderModel::V6_6] {
        let (cx, mut library) = (&Context::new(), Shader::library(model));
        let late = library.add_resource(cx, Resource::rw_raw_buffer("late", Binding::new(0, 3)));
        let main = library.add_entry(cx, "main", Compute::new([1; 3]));
        let mut b = library.define(cx, main);
        b.ret_void();
        b.finish().unwrap();
        library.complete(cx).unwrap();

        let mut b = library.define(cx, main);
        late.handle(&mut b).store(&mut b, 0u32, 1u32);
        b.finish().unwrap();
        library.resources.remove_unused(cx, &mut library.module);
        let data = container(&emit(cx, library)).runtime_data().unwrap().unwrap();
        assert_eq!(
            (&data.resources[0].name[..], &data.functions[0].resources[..]),
            ("late", &[0][..])
        );
    }
}

fn with_locations(cx: &Context) -> Shader {
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(cx, "main", Compute::new([1, 1, 1]));
    let file = cx.md_debug(DebugKind::FILE, &[("filename", cx.md_string("a.src").into())]).unwrap();
    let scope = cx.md_debug(DebugKind::SUBPROGRAM, &[("file", file.into())]).unwrap();
    let mut b = shader.define(cx, main);
    b.set_location(cx.md_location(8, 1, scope, None));
    b.ret_void();
    b.finish().unwrap();
    shader
}

#[test]
fn locations_alone_are_debug_info() {
    let cx = &Context::new();
    let bytes = emit(cx, with_locations(cx));
    let debug_listing = dxil::disassemble(part(&bytes, PartKind::ILDB).unwrap()).unwrap();
    assert!(
        debug_listing.contains("a.src")
            && debug_listing.contains(r#"!"Debug Info Version", i32 3"#)
    );
    let without =
        dxil::emit(cx, with_locations(cx), &EmitOptions::default().with_debug_info(false));
    let stripped = strip(&container(&bytes), Strip::DEBUG_INFO).unwrap();
    for bytes in [without.unwrap(), stripped] {
        assert_eq!(part(&bytes, PartKind::ILDB), None);
        assert!(!listing(&bytes).contains("!DI"));
    }
}

/// DXC 1.8 answers "ignoring debug info with an invalid version", and fails.
#[test]
fn debug_info_with_no_version_is_invalid_and_can_be_repaired() {
    let cx = &Context::new();
    let sound = emit(cx, with_locations(cx));
    let mut versionless = with_locations(cx);
    versionless.complete(cx).unwrap();
    let code = bitcode::write(cx, &versionless.into_module(cx).unwrap()).unwrap();
    let program = container(&sound).program().unwrap().with_bitcode(&code).to_bytes().unwrap();
    for kind in [PartKind::DXIL, PartKind::ILDB] {
        let mut parts = ContainerBuilder::from(&container(&sound));
        parts.set(kind, program.clone());
        let bytes = parts.finish().unwrap();
        assert!(validate(&bytes).breaks(Rule::BitcodeValid), "{kind}");
        assert!(validate(&emit(cx, shader(cx, &bytes))).is_valid(), "{kind}");
        let stripped = strip(&container(&bytes), Strip::DEBUG_INFO).unwrap();
        let module: Module =
            bitcode::read(cx, container(&stripped).program().unwrap().bitcode()).unwrap();
        assert!(validate(&stripped).is_valid() && !passes::has_debug_info(cx, &module), "{kind}");
    }
}

#[test]
fn a_rebuild_keeps_the_hash_and_the_debug_name() {
    for (name, original) in containers("editing") {
        let cx = &Context::new();
        let mut listed = from_text(cx, &dxil::disassemble(&original).unwrap());
        listed.read_parts(cx, &container(&original)).unwrap();
        for rebuilt in [shader(cx, &original), listed].map(|shader| emit(cx, shader)) {
            for kind in [PartKind::DXIL, PartKind::HASH, PartKind::ILDN] {
                assert!(part(&rebuilt, kind) == part(&original, kind), "{name} {kind}");
            }
        }
    }
}

#[test]
fn an_edit_gets_another_hash_of_the_same_kind() {
    let (cx, original) = (&Context::new(), read("editing/scale-by-half.source-hash.dxil"));
    let mut edited = shader(cx, &original);
    edited.options.all_resources_bound = true;
    let bytes = emit(cx, edited);
    let edited = container(&bytes);
    let hash = edited.shader_hash().unwrap().unwrap();
    assert_ne!(Some(hash), container(&original).shader_hash().unwrap());
    assert_eq!(
        hash,
        ShaderHash::of_debug_bitcode(edited.debug_program().unwrap().unwrap().bitcode())
    );
    assert_eq!(edited.debug_name().unwrap().unwrap().as_str(), format!("{}.pdb", hash.digest()));
}

#[test]
fn reflection_that_a_program_kept_goes_when_that_is_asked_for() {
    let cx = &Context::new();
    let kept = shader(cx, &read("corpus/ps-textured.keep-reflect.dxil"));
    let bytes = dxil::emit(cx, kept, &EmitOptions::default().with_reflection(Reflection::Separate));
    assert_eq!(listing(&bytes.unwrap()), listing(&read("corpus/ps-textured.dxil")));
}

/// As DXC writes `out vertices float4 p[3] : SV_Position`.
#[test]
fn spare_semantic_indices_are_dropped() {
    let (cx, source) = (&Context::new(), read_text("corpus/ms-triangle.ll"));
    let spare = source.replace("i8 3, !9,", "i8 3, !{i32 0, i32 1, i32 2},");
    assert!(!validate_shader(cx, &from_text(cx, &spare)).is_valid());
    assert!(emit(cx, from_text(cx, &spare)) == emit(cx, from_text(cx, &source)));
}

#[test]
fn names_that_are_not_ascii_come_back_in_the_same_bytes() {
    let original = read("editing/non-ascii-names.dxil");
    let again = dxil::reencode(&original).unwrap();
    for kind in [PartKind::DXIL, PartKind::STAT] {
        assert!(part(&again, kind) == part(&original, kind), "{kind}");
    }
}

#[test]
fn usage_masks_are_known_where_the_format_has_none() {
    let masks = |shader: &Shader| {
        let elements = shader.entries().iter().flat_map(|it| it.signatures.elements());
        Vec::from_iter(elements.map(|it| it.usage_mask))
    };
    let cx = &Context::new();
    for (name, bytes) in containers("corpus") {
        if let Some(stem) = name.strip_suffix(".val14").or(name.strip_suffix(".val10")) {
            let stated = masks(&shader(cx, &read(&format!("corpus/{stem}.dxil"))));
            assert_eq!(masks(&shader(cx, &bytes)), stated, "{name}");
            assert_eq!(masks(&from_text(cx, &listing(&bytes))), stated, "{name}");
        }
    }
    let library = shader(cx, &read("corpus/lib-graphics-entries.dxil"));
    let outputs = library.entries().iter().flat_map(|it| it.signatures.output().elements());
    let written = Vec::from_iter(outputs.map(|it| it.used_column_mask() == it.column_mask()));
    assert!(!written.is_empty() && !written.contains(&false), "{written:?}");
}
