//! Runs every operation on an input. Any step may reject it, none may panic, and what one step writes
//! the next must read.

use dxil::container::Container;
use dxil::ir::{self, Context, Module};
use dxil::pdb::{Pdb, Sources, side_file_container, split};
use dxil::pipeline::Pipeline;
use dxil::resources::Binding;
use dxil::rootsig::{Hlsl, Parsed, RootSignature, ShaderBindings, Version, verify_part};
use dxil::shader::patch::{Remapping, Strip, remap, strip};
use dxil::shader::programs::read_main_part;
use dxil::shader::{
    LinkOptions, Reflection, Shader, Specialization, link, listing, retarget, specialize,
};
use dxil::validate::{validate, validate_module};
use dxil::{EmitOptions, ResourceClass, ShaderModel};

pub fn container(bytes: &[u8]) {
    let _ = validate(bytes).to_string();
    let Ok(container) = Container::parse(bytes) else { return };
    let _ = listing::of_container(&container);
    use_sources(&container);
    if let Ok(files) = split(&container, None) {
        Pdb::parse(&files.pdb).expect("a PDB that was split off");
    }
    let _ = dxil::reencode(bytes);
    rewrite_parts(&container);
    patch(&container);
    let mut pipeline = Pipeline::new();
    if pipeline.add_shader("input", &container).is_ok() {
        let _ = (pipeline.check(), pipeline.derive_root_signature());
    }
    let bindings = ShaderBindings::from_container(&container).ok();
    if let Some(Ok(derived)) = bindings.as_ref().map(|it| RootSignature::derive([it])) {
        let _ = derived.attach(&container);
    }
    if let Ok(Some(signature)) = RootSignature::from_container(&container) {
        use_root_signature(&signature, bindings.as_ref());
    }
    let cx = Context::new();
    if let Ok(shader) = Shader::from_container(&cx, &container) {
        reflect(&cx, &shader);
        emit(&cx, shader);
    }
}

/// Takes the bytes as a PDB or a reflection file.
pub fn pdb(bytes: &[u8]) {
    if let Ok(pdb) = Pdb::parse(bytes) {
        assert!(
            Pdb::parse(&pdb.to_bytes().expect("a PDB that was read"))
                .is_ok_and(|again| again == pdb)
        );
    }
    let Ok(Some(inner)) = side_file_container(bytes) else { return };
    let container = Container::parse(&inner).expect("the container of a PDB");
    use_sources(&container);
    let cx = Context::new();
    if let Ok(shader) = read_main_part(&cx, &container).and_then(|it| Shader::from_module(&cx, it))
    {
        reflect(&cx, &shader);
    }
}

fn use_sources(container: &Container<'_>) {
    let _ = Sources::from_container(container);
    for is_graph in [false, true] {
        let _ =
            listing::Style::new().with_source(true).with_graph(is_graph).of_container(container);
    }
}

pub fn bitcode(bytes: &[u8]) {
    let cx = Context::new();
    let outcome = ir::bitcode::read(&cx, bytes);
    assert_eq!(ir::bitcode::check(bytes).is_ok(), outcome.is_ok(), "{:?}", outcome.err());
    if let Ok(module) = outcome {
        use_module(&cx, module);
    }
}

pub fn text(bytes: &[u8]) {
    let (cx, source) = (Context::new(), String::from_utf8_lossy(bytes));
    match ir::text::parse(&cx, &source) {
        Ok(module) => use_module(&cx, module),
        Err(error) => assert!(error.span().and_then(|it| source.get(it)).is_some(), "{error}"),
    }
}

/// Takes the bytes as an `RTS0` part, as text, and as HLSL that defines `RS`.
pub fn root_signature(bytes: &[u8]) {
    let _ = verify_part(bytes, None);
    if let Ok(signature) = RootSignature::from_rts0(bytes) {
        use_root_signature(&signature, None);
    }
    let source = String::from_utf8_lossy(bytes);
    include_parts(&source);
    for &version in Version::KNOWN {
        for parsed in
            [Parsed::from_text(&source, version), Parsed::from_hlsl(&source, "RS", version)]
        {
            let found = match parsed {
                Ok(parsed) => {
                    use_root_signature(parsed.signature(), None);
                    parsed.validate()
                }
                Err(error) => error.findings().to_vec(),
            };
            for span in found.iter().flat_map(|it| [it.span(), it.other_span()]).flatten() {
                assert!(source.get(span).is_some(), "a span lies outside the text");
            }
        }
    }
}

/// Any included file is the text after the first line, so files include each other too.
fn include_parts(source: &str) {
    let mut hlsl = Hlsl::new("main", source);
    let rest = source.split_once('\n').unwrap_or_default().1;
    let found = match hlsl.parse("RS", Version::V1_1, |_| Ok(rest.into())) {
        Ok(parsed) => parsed.validate(),
        Err(error) => error.findings().to_vec(),
    };
    for span in found.iter().flat_map(|it| [it.span(), it.other_span()]).flatten() {
        assert!(hlsl.locate(span).is_some(), "a span lies in no file");
    }
}

fn rewrite_parts(container: &Container<'_>) {
    let _ = container.pipeline_state().map(|it| it.map(|it| it.to_bytes()));
    let _ = container.runtime_data().map(|it| it.map(|it| it.to_bytes()));
    let _ = container.compiler_version().map(|it| it.map(|it| it.to_bytes()));
    let _ = container.debug_name().map(|it| it.map(|it| it.to_bytes()));
    let _ = container.input_signature().map(|it| it.map(|it| it.to_bytes()));
    let _ = container.output_signature().map(|it| it.map(|it| it.to_bytes()));
}

fn patch(container: &Container<'_>) {
    let moves = Remapping::new().with_missing_ignored(true);
    let moves = moves.space(0, 7).shift(ResourceClass::SRV, 3).shift(ResourceClass::UAV, 1);
    for patched in [strip(container, Strip::all()), remap(container, &moves)].iter().flatten() {
        Container::parse(patched).expect("a patched container");
    }
}

fn use_module(cx: &Context, module: Module) {
    let is_sound = ir::verify(cx, &module).is_ok();
    let _ = validate_module(cx, module.clone()).to_string();
    if let Ok(bytes) = ir::bitcode::write(cx, &module)
        && is_sound
    {
        ir::bitcode::read(cx, &bytes).expect("the bitcode of a module that verifies");
    }
    // LLVM's text has no spelling for a metadata name that is empty.
    if let Ok(text) = listing::of_module(cx, &module)
        && is_sound
        && !text.contains("<empty name>")
    {
        ir::text::parse(cx, &text).expect("the text of a module that verifies");
    }
    let Ok(mut shader) = Shader::from_module(cx, module) else { return };
    reflect(cx, &shader);
    if let Some(bytes) = emit(cx, shader.clone()) {
        patch(&Container::parse(&bytes).expect("an emitted container"));
    }
    transform(cx, &shader);
    if shader.optimize(cx).is_ok() {
        ir::verify(cx, &shader.module).expect("optimised code");
    }
}

/// Links, retargets and specializes.
fn transform(cx: &Context, shader: &Shader) {
    let first = shader.entries().first().map(|entry| LinkOptions::shader(&entry.name));
    for model in [ShaderModel::V6_3, ShaderModel::V6_8] {
        let _ = retarget(cx, &mut shader.clone(), model, None);
        for options in first.iter().cloned().chain([LinkOptions::library()]) {
            let _ = link(cx, [("", shader.clone())], &options.with_shader_model(model));
        }
    }
    let bytes = Specialization::new().bytes(Binding::at(0), 0, &[1; 8]);
    let mut values = Specialization::new();
    for (_, layout) in shader.layouts(cx).into_iter().flatten() {
        if let Some(member) = layout.members().first() {
            values = values.member(&String::from_utf8_lossy(member.name()), [1]);
        }
    }
    for values in [bytes, values] {
        let _ = specialize(cx, &mut shader.clone(), &values.with_missing_ignored(true));
    }
}

fn reflect(cx: &Context, shader: &Shader) {
    for (_, layout) in shader.layouts(cx).into_iter().flatten() {
        let _ = layout.to_string();
    }
}

/// A shader that `emit` validates must also validate as a container.
fn emit(cx: &Context, shader: Shader) -> Option<Vec<u8>> {
    let options = EmitOptions::default().with_reflection(Reflection::Separate);
    let Ok(bytes) = dxil::emit(cx, shader.clone(), &options) else {
        return dxil::emit(cx, shader, &options.with_validation(false)).ok();
    };
    let report = validate(&bytes);
    assert!(report.is_valid(), "{report}");
    Some(bytes)
}

fn use_root_signature(signature: &RootSignature, shader: Option<&ShaderBindings>) {
    let _ = (signature.validate(), signature.cost(), format!("{signature:#}"));
    let _ = shader.map(|shader| signature.check(shader));
    let version = signature.version();
    if let Ok(text) = signature.to_text() {
        Parsed::from_text(&text, version).expect("a signature's own text");
    }
    if let Ok(part) = signature.to_rts0() {
        RootSignature::from_rts0(&part).expect("a signature's own part");
    }
    let cx = Context::new();
    if let Ok(node) = signature.to_metadata(&cx) {
        let _ = RootSignature::from_metadata(&cx, node, version);
    }
    for &other in Version::KNOWN {
        let _ = signature.convert(other);
    }
}
