//! The registers of external textures.

use dxil::ir::Context;
use dxil_naga::ErrorKind;
use dxil_naga::v31::Options;
use dxil_naga::v31::naga::back::hlsl;

use crate::errors::refuses;
use crate::{build, compute};

fn source() -> String {
    let frames = "@group(1) @binding(2) var first: texture_external; @group(1) @binding(4) var second: texture_external;";
    compute(frames, "out[n] = u32(textureLoad(first, vec2(n)).x + textureLoad(second, vec2(n)).x);")
}

#[test]
fn planes_move_aside_only_where_they_need_room() {
    let (cx, fake, pipeline) = (Context::new(), hlsl::Options::default(), Default::default());
    for options in [Options::new(), Options::from_hlsl(&fake, &pipeline)] {
        let shader = build(&cx, &source(), &options);
        let place = |name: &str| {
            let found = shader.resources.iter().find(|it| it.name() == name.as_bytes());
            found.map(|it| it.binding().to_raw())
        };
        assert_eq!(place("first_plane0"), Some([2002, 0, 1]));
        assert_eq!(place("first_plane2"), Some([2002, 2, 1]));
        assert_eq!(place("first_params"), Some([1, 2, 1]));
        assert_eq!(place("second_plane2"), Some([1, 6, 1]));
        assert_eq!(place("second_params"), Some([1, 4, 1]));
    }
}

#[test]
fn one_that_the_map_lacks_is_refused() {
    let (module, _) = dxil_naga::v31::parse_wgsl(&source()).unwrap();
    let mut layout = cases::wgpu_layout(&module);
    layout.external_texture_binding_map.pop_last();
    let words = "the external texture at `@group(1) @binding(4)`";
    refuses(
        &source(),
        &Options::from_hlsl(&layout, &Default::default()),
        ErrorKind::Binding,
        words,
        "second",
    );
}
