//! Random modules, through text and through bitcode and back.

use std::collections::HashSet;

use dxil_ir::{AttributeKind, Context, DebugKind, Module, bitcode, text};
use fixtures::listing::difference;
use fixtures::random_module::{self, Dialect};

const MODULES: u64 = 200;

fn for_random_modules(mut check: impl FnMut(&Context, &Module) -> Option<String>) {
    for seed in 0..MODULES {
        let dialect = if seed % 4 == 0 { Dialect::Llvm } else { Dialect::Ours };
        let (cx, source) =
            (Context::new(), random_module::text(&mut fastrand::Rng::with_seed(seed), dialect));
        // They are not verified, since they have every attribute and linkage in every place.
        let module = text::parse(&cx, &source);
        if let Some(fault) =
            module.map_or_else(|error| Some(error.to_string()), |module| check(&cx, &module))
        {
            panic!("{source}\nseed {seed}: {fault}");
        }
    }
}

/// Compares two modules in both forms, so that neither form can hide what it loses.
fn compare(
    cx: &Context,
    module: &Module,
    again: impl FnOnce(&Context) -> Result<Module, dxil_ir::Error>,
) -> Option<String> {
    let other = Context::new();
    let again = match again(&other) {
        Ok(again) => again,
        Err(error) => return Some(error.to_string()),
    };
    difference(&text::print(&other, &again).unwrap(), &text::print(cx, module).unwrap()).or_else(
        || {
            let is_same =
                bitcode::write(&other, &again).unwrap() == bitcode::write(cx, module).unwrap();
            (!is_same).then(|| "the bitcode differs".into())
        },
    )
}

#[test]
fn random_modules_come_back_from_text() {
    for_random_modules(|cx, module| {
        compare(cx, module, |other| text::parse(other, &text::print(cx, module).unwrap()))
    });
}

#[test]
fn random_modules_come_back_from_bitcode() {
    for_random_modules(|cx, module| {
        compare(cx, module, |other| bitcode::read(other, &bitcode::write(cx, module)?))
    });
}

#[test]
fn random_modules_hold_every_kind_of_thing() {
    let mut words = HashSet::new();
    for_random_modules(|cx, module| {
        let listing = text::print(cx, module).unwrap();
        words
            .extend(listing.split(|it: char| !it.is_alphanumeric() && it != '_').map(String::from));
        None
    });
    let others = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem trunc zext sext \
        fptoui fptosi uitofp sitofp fptrunc fpext ptrtoint inttoptr bitcast addrspacecast icmp fcmp select \
        extractelement insertelement shufflevector extractvalue insertvalue getelementptr alloca load store cmpxchg \
        atomicrmw fence call tail musttail phi ret br switch unreachable half float double i13 i128 x86_fp80 \
        opaque metadata undef null zeroinitializer distinct comdat section thread_local";
    let attributes = AttributeKind::KNOWN.iter().filter_map(|kind| kind.name());
    let nodes = DebugKind::KNOWN.iter().filter_map(|kind| kind.name());
    let missing =
        others.split(' ').chain(attributes).chain(nodes).filter(|&word| !words.contains(word));
    assert_eq!(Vec::from_iter(missing), [""; 0]);
}
