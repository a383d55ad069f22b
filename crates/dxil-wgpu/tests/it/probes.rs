//! The stored shaders that test a device for a feature need that feature and no other.

use dxil::FeatureFlags as F;
use dxil::container::Container;

#[test]
fn each_probe_is_valid_and_needs_its_feature() {
    let probes = [
        ("base", "6.0", F::empty()),
        ("native16", "6.2", F::NATIVE_LOW_PRECISION),
        ("float64", "6.0", F::DOUBLES | F::DOUBLE_EXTENSIONS),
        ("int64", "6.0", F::INT64_OPS),
        ("atomic64", "6.6", F::INT64_OPS | F::ATOMIC_INT64_ON_GROUP_SHARED),
        ("waves", "6.0", F::WAVE_OPS),
    ];
    for (name, model, features) in probes {
        let path = format!("{}/src/runtime/probes/{name}.dxil", env!("CARGO_MANIFEST_DIR"));
        let bytes = std::fs::read(path).unwrap();
        assert!(dxil::validate::validate(&bytes).is_valid(), "{name}");
        let container = Container::parse(&bytes).unwrap();
        assert_eq!(container.features().unwrap(), Some(features), "{name}");
        assert_eq!(container.program().unwrap().shader_model().to_string(), model, "{name}");
    }
}
