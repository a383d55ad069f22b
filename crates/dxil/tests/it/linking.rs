//! Linking: results against DXC's linker and compiler, our libraries with DXC's, and the errors.

use dxil::container::{DigestStatus, PartKind};
use dxil::ir::{Context, text};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource};
use dxil::shader::{Compute, LinkOptions, Shader, link};
use dxil::{ErrorKind, ShaderModel};
use dxil_run::{Bindings, Buffer, Program, Register};
use samples::running::run;

use super::{container, emit, listing, part, read, shader, unchecked};

fn load(cx: &Context, name: &str) -> Shader {
    shader(cx, &read(&format!("linking/{name}.dxil")))
}

fn try_link(cx: &Context, names: &[&str], options: &LinkOptions) -> Result<Shader, dxil::Error> {
    link(cx, names.iter().map(|&name| (name, load(cx, name))), options)
}

/// The shader as its container gives it back, which has thus been validated.
#[track_caller]
fn linked(cx: &Context, names: &[&str], options: &LinkOptions) -> Shader {
    shader(cx, &emit(cx, try_link(cx, names, options).unwrap()))
}

fn main_at(model: ShaderModel) -> LinkOptions {
    LinkOptions::shader("main").with_shader_model(model)
}

fn resources(shader: &Shader) -> Vec<(String, bool)> {
    shader.resources.iter().map(|it| (it.to_string(), it.info().has_counter())).collect()
}

fn exports(library: &Shader) -> Vec<String> {
    let defined = library.module.bodies().map(|(function, _)| &library.module[function]);
    let names = defined.filter(|def| !def.linkage.is_local()).map(|def| def.name());
    let names = names.map(|name| String::from_utf8_lossy(name).trim_start_matches("\x01?").into());
    names.map(|name: String| name.split('@').next().unwrap().to_owned()).collect()
}

#[test]
fn any_mix_of_libraries_gives_what_dxcs_linker_does() {
    let cx = &Context::new();
    let reference = load(cx, "main.linked");
    let expected = run(cx, &reference).unwrap();
    for main in ["main", "main.sm66", "main.offline"] {
        for helpers in ["helpers", "helpers.sm66", "helpers.offline"] {
            for model in [ShaderModel::V6_0, ShaderModel::V6_5, ShaderModel::V6_8] {
                let ours = linked(cx, &[helpers, main], &main_at(model));
                assert_eq!(resources(&ours), resources(&reference), "{main} {helpers} {model}");
                assert!(run(cx, &ours).unwrap() == expected, "{main} {helpers} {model}");
            }
        }
    }
}

#[test]
fn a_linked_library_links_again_with_its_constructors() {
    let cx = &Context::new();
    let expected = run(cx, &load(cx, "main.linked")).unwrap();
    for model in [ShaderModel::V6_3, ShaderModel::V6_6, ShaderModel::OFFLINE] {
        let options = LinkOptions::library().with_shader_model(model);
        let step = |names: &[&str]| match model {
            ShaderModel::OFFLINE => shader(
                cx,
                &dxil::emit(cx, try_link(cx, names, &options).unwrap(), &unchecked()).unwrap(),
            ),
            _ => linked(cx, names, &options),
        };
        let together = vec![("both", step(&["main.offline", "helpers.sm66"]))];
        let mixed = vec![("both", step(&["main", "helpers.offline"]))];
        let apart = vec![("main", step(&["main"])), ("helpers", step(&["helpers.offline"]))];
        for libraries in [together, mixed, apart] {
            let ours = link(cx, libraries, &main_at(ShaderModel::V6_6)).unwrap();
            assert!(run(cx, &shader(cx, &emit(cx, ours))).unwrap() == expected, "{model}");
        }
    }
}

#[test]
fn matrices_cross_libraries_as_within_one_compilation() {
    let cx = &Context::new();
    let ours = linked(cx, &["matrices.caller", "matrices.callee"], &LinkOptions::shader("main"));
    assert!(run(cx, &ours).unwrap() == run(cx, &load(cx, "matrices")).unwrap());
}

#[test]
fn offline_libraries_pass_and_choose_resources() {
    let cx = &Context::new();
    let expected = run(cx, &load(cx, "passing.linked")).unwrap();
    for model in [ShaderModel::V6_3, ShaderModel::V6_6] {
        let direct = linked(cx, &["passing", "passed"], &main_at(model));
        assert!(run(cx, &direct).unwrap() == expected, "{model}");

        let offline = try_link(cx, &["passing", "passed"], &LinkOptions::library()).unwrap();
        let offline = shader(cx, &dxil::emit(cx, offline, &unchecked()).unwrap());
        let by_steps = link(cx, [("offline", offline)], &main_at(model)).unwrap();
        assert!(run(cx, &by_steps).unwrap() == expected, "{model}");

        let options = LinkOptions::library().with_shaders_only(true).with_shader_model(model);
        let library = linked(cx, &["passing", "passed"], &options);
        let by_steps = link(cx, [("library", library)], &main_at(model)).unwrap();
        assert!(run(cx, &by_steps).unwrap() == expected, "{model}");
        assert!(listing(&emit(cx, by_steps)).contains("i1 true)"), "the index is non-uniform");
    }
}

#[test]
fn the_root_signature_reflection_and_debug_info_are_kept() {
    let cx = &Context::new();
    let bytes = emit(
        cx,
        try_link(cx, &["helpers.sm66", "main.sm66"], &main_at(ShaderModel::V6_0)).unwrap(),
    );
    let debug = dxil::disassemble(&bytes).unwrap();
    for wanted in ["filename: \"main.hlsl\"", "filename: \"helpers.hlsl\"", "inlinedAt:"] {
        assert!(debug.contains(wanted), "{wanted}");
    }

    let bytes =
        emit(cx, try_link(cx, &["main.offline", "helpers"], &main_at(ShaderModel::V6_6)).unwrap());
    let root_signature = shader(cx, &bytes).root_signature.unwrap();
    assert_eq!(root_signature.parameters().count(), 3);
    assert!(part(&bytes, PartKind::STAT).is_some());
    let listing = dxil::disassemble(&bytes).unwrap();
    assert!(listing.contains("column_major uint2x2 bias;") && !listing.contains("never_read"));
}

#[test]
fn a_library_exports_what_is_asked_for() {
    let cx = &Context::new();
    let link = |options| exports(&linked(cx, &["main", "helpers"], &options));
    let library = LinkOptions::library;
    assert_eq!(link(library()).len(), 8);
    assert_eq!(link(library().with_shaders_only(true)), ["main"]);
    assert_eq!(link(library().with_export("weigh")), ["weigh", "weigh"]);
    let copies = library().with_renamed_export("one", "main").with_renamed_export("two", "main");
    let copies = linked(cx, &["main", "helpers"], &copies);
    assert_eq!(exports(&copies), ["one", "two"]);
    let two = dxil::shader::link(cx, [("copies", copies)], &LinkOptions::shader("two")).unwrap();
    assert!(run(cx, &two).unwrap() == run(cx, &load(cx, "main.linked")).unwrap());
}

#[test]
fn ray_libraries_keep_their_subobjects_and_payloads() {
    let cx = &Context::new();
    let bytes = emit(cx, try_link(cx, &["rays.second", "rays"], &LinkOptions::library()).unwrap());
    assert!(dxil::validate::validate(&bytes).is_valid());
    let library = shader(cx, &bytes);
    let subobjects = Vec::from_iter(library.subobjects.iter().map(|it| &it.name[..]));
    assert_eq!(subobjects, ["depth", "second_sizes", "first_sizes"]);
    assert_eq!(library.shader_model(), ShaderModel::V6_6);
    assert_eq!((library.entries().len(), library.resources.iter().count()), (4, 2));
}

/// A library whose entry point stores `function(id)` to `output`.
fn caller(cx: &Context, function: &str, output: Resource) -> Shader {
    let mut library = Shader::library(ShaderModel::V6_6);
    let main = library.add_entry(cx, "main", Compute::new([3, 1, 1]));
    let output = library.add_resource(cx, output);
    let function = library.add_function(cx, function, cx.function_type(cx.i32(), &[cx.i32()]));
    let mut b = library.define(cx, main);
    let id = b.dx().thread_id(0u32);
    let (value, offset) = (b.call(function, &[id]), b.shl(id, 2u32));
    output.handle(&mut b).store(&mut b, offset, value);
    b.ret_void();
    b.finish().unwrap();
    library
}

#[test]
fn our_code_calls_hlsl_by_its_plain_name() {
    let cx = &Context::new();
    let ours = caller(cx, "weigh", Resource::rw_raw_buffer("output", Binding::AUTO));
    let libraries = [("ours", ours), ("helpers", load(cx, "helpers"))];
    let bytes = emit(cx, link(cx, libraries, &LinkOptions::shader("main")).unwrap());
    let mut bindings = Bindings::new()
        .with(Register::t(0), Buffer::new(&[0u32, 7]))
        .with(Register::u(0), Buffer::zeroed(12));
    Program::from_container(&bytes).unwrap().dispatch(&mut bindings, [1; 3]).unwrap();
    assert_eq!(bindings[Register::u(0)].to_vec::<u32>(), [1000, 1007, 1014]);
}

fn parse_library(cx: &Context, code: &str) -> Shader {
    let metadata = "!dx.version = !{!0}\n!dx.shaderModel = !{!1}\n!dx.entryPoints = !{!2}\n\
        !0 = !{i32 1, i32 3}\n!1 = !{!\"lib\", i32 6, i32 3}\n!2 = !{null, !\"\", null, null, null}";
    Shader::from_module(cx, text::parse(cx, &format!("{code}\n{metadata}")).unwrap()).unwrap()
}

#[test]
fn names_resolve_by_linkage_and_structs_by_shape() {
    let cx = &Context::new();
    let first = "%pair = type { i32, i32 }
        @base = external global i32
        declare void @fill(%pair*)
        define internal i32 @local() { ret i32 1 }
        define linkonce_odr i32 @either() { ret i32 20 }
        define i32 @sum(i32 %id) {
          %p = alloca %pair
          call void @fill(%pair* %p)
          %at = getelementptr %pair, %pair* %p, i32 0, i32 1
          %a = load i32, i32* %at
          %b = call i32 @local()
          %c = call i32 @either()
          %d = load i32, i32* @base
          %ab = add i32 %a, %b
          %cd = add i32 %c, %d
          %all = add i32 %ab, %cd
          ret i32 %all
        }";
    let second = "%pair.0 = type { i32, i32 }
        @base = global i32 4000
        define i32 @local() { ret i32 300 }
        define i32 @either() { ret i32 50 }
        define void @fill(%pair.0* %p) {
          %at = getelementptr %pair.0, %pair.0* %p, i32 0, i32 1
          %v = call i32 @local()
          store i32 %v, i32* %at
          ret void
        }";
    let main = caller(cx, "sum", Resource::rw_raw_buffer("output", Binding::AUTO));
    let libraries =
        [("a", parse_library(cx, first)), ("b", parse_library(cx, second)), ("c", main)];
    let bytes = emit(cx, link(cx, libraries, &LinkOptions::shader("main")).unwrap());
    let (bindings, _) = run(cx, &shader(cx, &bytes)).unwrap();
    assert_eq!(bindings[Register::u(0)].to_vec::<u32>()[0], 300 + 1 + 50 + 4000);
}

#[test]
fn errors_name_both_places() {
    let cx = &Context::new();
    let main = LinkOptions::shader("main");
    let check = |outcome: Result<Shader, dxil::Error>, wanted: &[&str]| {
        let error = outcome.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Linkage, "{error}");
        assert!(wanted.iter().all(|it| error.to_string().contains(it)), "{error}");
    };
    check(try_link(cx, &["main"], &main), &["function `main` of main uses", "no library defines"]);
    check(
        try_link(cx, &["main", "helpers", "helpers.sm66"], &main),
        &["both helpers and helpers.sm66"],
    );
    check(try_link(cx, &["helpers", "main"], &LinkOptions::shader("mian")), &["`mian`", "`main`"]);
    check(try_link(cx, &["helpers"], &LinkOptions::shader("texel")), &["not an entry point"]);
    check(try_link(cx, &["rays"], &LinkOptions::shader("first_miss")), &["only a library"]);
    check(try_link(cx, &["matrices"], &main), &["matrices is a compute shader"]);
    let collision = LinkOptions::library().with_export("main").with_renamed_export("main", "main2");
    check(try_link(cx, &["main"], &collision), &["`main2`"]);

    let with_helpers = |function: &str, output: Resource| {
        link(cx, [("ours", caller(cx, function, output)), ("helpers", load(cx, "helpers"))], &main)
    };
    let output = |name, binding| Resource::rw_raw_buffer(name, binding);
    check(
        with_helpers("weigh", output("weights", Binding::AUTO)),
        &["of ours", "of helpers", "class"],
    );
    check(
        with_helpers("texel", output("output", Binding::AUTO)),
        &["of ours", "helpers has one of that name"],
    );

    let uses_pages = "declare i32 @\"\\01?exchange@@YAIII@Z\"(i32, i32)
        define i32 @f(i32 %id) {
          %v = call i32 @\"\\01?exchange@@YAIII@Z\"(i32 %id, i32 %id)
          ret i32 %v
        }";
    for (resource, wanted) in [
        (output("output", Binding::new(1, 5)), "overlaps"),
        (output("pages", Binding::new(1, 9).array(4)), "their registers"),
        (output("pages", Binding::new(1, 4).array(3)), "the length of their arrays"),
    ] {
        let libraries = [
            ("ours", caller(cx, "f", resource)),
            ("glue", parse_library(cx, uses_pages)),
            ("helpers", load(cx, "helpers")),
        ];
        check(link(cx, libraries, &main), &["of ours", "of helpers", wanted]);
    }
}

#[test]
fn unsigned_or_damaged_libraries_are_not_trusted_more() {
    let cx = &Context::new();
    // A shader cannot export a function that takes a resource, so this is not valid.
    let options = LinkOptions::library().with_shader_model(ShaderModel::V6_6);
    let invalid = try_link(cx, &["passed"], &options).unwrap();
    let bytes = dxil::emit(cx, invalid, &unchecked()).unwrap();
    assert_eq!(container(&bytes).digest_status(), DigestStatus::Unsigned);

    let mut damaged = emit(cx, load(cx, "helpers"));
    damaged[4] ^= 1;
    let error = link(cx, [("damaged", shader(cx, &damaged))], &options).unwrap_err();
    assert!(error.to_string().starts_with("damaged: "), "{error}");
}
