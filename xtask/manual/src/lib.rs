//! Compiles and runs the code in the manual. That lies outside the published crates, and so must this.

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {
        /// The pages whose code is run as doctests, by their paths in the repository.
        pub const PAGES: &[&str] = &[$($path),*];
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*
    };
}

pages! {
    readme "README.md",
    debug_info "docs/debug-info.md",
    linking "docs/linking.md",
    lowering "docs/lowering.md",
    passes "docs/passes.md",
    pipelines "docs/pipelines.md",
    reading_and_patching "docs/reading-and-patching.md",
    root_signatures "docs/root-signatures.md",
    running "docs/running.md",
    shaders "docs/shaders.md",
    signatures "docs/signatures.md",
    spirv "docs/spirv.md",
    validation "docs/validation.md",
    wgpu "docs/wgpu.md",
    wgsl "docs/wgsl.md",
}
