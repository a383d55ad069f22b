//! Each part's model: it holds what the source says, and gives the producer's bytes back.

use dxil_container::psv::{PipelineState, PsvVersion, ResourceType};
use dxil_container::signature::{RegisterType, SystemValue};
use dxil_container::{Container, ContainerBuilder, DebugName, ErrorKind, PartKind};
use dxil_core::{FeatureFlags, ShaderKind, ValidatorVersion};

use crate::remake::{lay_out, rewrite};
use crate::{containers, read};

fn pipeline_state(name: &str) -> PipelineState {
    Container::parse(&read(name)).unwrap().pipeline_state().unwrap().unwrap()
}

#[test]
fn every_part_is_written_as_it_was_read() {
    for (name, bytes) in ["corpus", "mesa", "parts", "pitfalls"].into_iter().flat_map(containers) {
        let container = Container::parse(&bytes).unwrap();
        for part in container.parts() {
            assert!(rewrite(&container, part).unwrap() == part.data(), "{name}: {}", part.kind());
        }
    }
}

#[test]
fn signatures_are_laid_out_as_dxc_does_for_each_validator() {
    for (name, bytes) in ["corpus", "parts"].into_iter().flat_map(containers) {
        let container = Container::parse(&bytes).unwrap();
        let state = container.pipeline_state().unwrap();
        let Some(state) = state.filter(|state| state.version > PsvVersion::V0) else { continue };
        let validator = match name.split_once(".val1") {
            Some((_, minor)) => ValidatorVersion::new(1, minor.parse().unwrap()),
            None if name.ends_with(".unbound") => ValidatorVersion::UNBOUND,
            None => ValidatorVersion::V1_9,
        };
        for (signature, elements) in [
            (container.input_signature(), state.inputs),
            (container.output_signature(), state.outputs),
            (container.patch_or_primitive_signature(), state.patch_or_primitive),
        ] {
            let signature = signature.unwrap().unwrap_or_default();
            assert_eq!(lay_out(&signature, &elements, validator), signature, "{name}");
        }
    }
}

#[test]
fn psv0_has_the_layout_of_its_validator() {
    let cases = [
        ("vs-passthrough.val10", 0),
        ("cs-thread-ids.val14", 4),
        ("cs-thread-ids.val15", 5),
        ("cs-thread-ids.val16", 6),
        ("cs-thread-ids.val17", 7),
        ("cs-thread-ids.val18", 8),
        ("cs-thread-ids", 9),
    ];
    for (name, minor) in cases {
        let version = pipeline_state(&format!("corpus/{name}")).version;
        assert_eq!(PsvVersion::for_validator(ValidatorVersion::new(1, minor)), version, "{name}");
    }
    assert!(pipeline_state("corpus/vs-passthrough.val10").stage.output_position);
}

#[test]
fn psv0_lists_the_bindings_of_the_source() {
    let resources = pipeline_state("pitfalls/psv0-resource-order").resources;
    let registers = resources.iter().map(|r| {
        format!("{}{}", r.resource_type.class().unwrap().register_letter().unwrap(), r.lower_bound)
    });
    assert_eq!(registers.collect::<Vec<_>>(), ["b7", "s1", "t5", "u3"]);
    for r in resources {
        assert_eq!(
            ResourceType::of(r.resource_type.class().unwrap(), r.kind, false),
            r.resource_type
        );
    }
    let resources = pipeline_state("pitfalls/psv0-unbounded-range").resources;
    assert!(resources.iter().any(|r| (r.lower_bound, r.upper_bound) == (9, u32::MAX)));
}

#[test]
fn psv0_holds_the_dependencies_of_the_source() {
    let dependencies = pipeline_state("pitfalls/viewid-control-dependence").dependencies;
    assert_eq!(dependencies.view_to_outputs[0], [1 << 4]);
    assert_eq!(dependencies.inputs_to_outputs[0][4], 1 << 5);
}

#[test]
fn features_are_those_of_the_source() {
    let features = |name| Container::parse(&read(name)).unwrap().features().unwrap();
    assert_eq!(features("pitfalls/flags-uav-array"), Some(FeatureFlags::UAVS_64));
    assert_eq!(features("pitfalls/flags-native-16-bit"), Some(FeatureFlags::NATIVE_LOW_PRECISION));
}

#[test]
fn the_debug_name_is_the_hash() {
    let bytes = read("corpus/ps-textured.debug");
    let container = Container::parse(&bytes).unwrap();
    let name = format!("{}.pdb", container.shader_hash().unwrap().unwrap().digest());
    assert_eq!(container.debug_name().unwrap(), Some(DebugName::new(&name)));
}

#[test]
fn signatures_of_shader_model_5_are_read() {
    for (kind, stream, row) in [
        (PartKind::OSGN, 0, &[32u32, 1, 1, 3, 2, 15][..]),
        (PartKind::OSG5, 3, &[3, 36, 1, 1, 3, 2, 15]),
    ] {
        let mut part: Vec<_> =
            [1, 8].iter().chain(row).flat_map(|word| word.to_le_bytes()).collect();
        part.extend(b"SV_Position\0\xAB\xAB");
        let bytes = ContainerBuilder::new().set(kind, &part[..]).finish().unwrap();
        let signature = Container::parse(&bytes).unwrap().output_signature().unwrap().unwrap();
        let (name, row) = signature.rows().next().unwrap();
        assert_eq!(
            (name, row.stream, row.index, row.register, row.mask),
            ("SV_Position", stream, 1, 2, 15)
        );
        assert_eq!(
            (row.system_value, row.register_type),
            (SystemValue::POSITION, RegisterType::FLOAT32)
        );
        assert_eq!(signature.to_bytes(), part);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    let changes: [fn(&mut PipelineState); 4] = [
        |state| state.input_vectors = 256,
        |state| state.entry_name = "a\0b".into(),
        |state| state.inputs = vec![Default::default(); 256],
        |state| state.dependencies.inputs_to_outputs[0] = vec![1],
    ];
    for change in changes {
        let mut state = PipelineState::new(ShaderKind::VERTEX, ValidatorVersion::V1_8);
        change(&mut state);
        assert_eq!(state.to_bytes().unwrap_err().kind(), ErrorKind::Unrepresentable);
    }
}
