//! Printing pieces of a module, comments, and modules that only the API can make.

use dxil_core::limits::MAX_PIECE_BYTES;
use dxil_ir::text::{self, Printer};
use dxil_ir::{AddressSpace, Context, ErrorKind, Module, verify};

use crate::define;

const SOURCE: &str = "
%0 = type { i32 }
@0 = global %0 zeroinitializer
define i32 @f(i32, i32 %named) {
  %2 = add i32 %0, %named, !note !7
  br label %last
last:
  ret i32 %2
}
!first = !{!8}
!7 = !{!8, %0* @0}
!8 = distinct !{!\"x\"}";

#[test]
fn pieces_have_the_numbers_of_the_listing() {
    let cx = Context::new();
    let module = text::parse(&cx, SOURCE).unwrap();
    let (printer, (f, body)) = (Printer::new(&cx, &module), module.bodies().next().unwrap());
    let (add, (variable, def)) =
        (body.all_insts().next().unwrap(), module.variables().next().unwrap());
    assert_eq!(printer.inst(f, add), "%2 = add i32 %0, %named, !note !1");
    assert_eq!(printer.value(f, add), "%2");
    assert_eq!(Vec::from_iter(body.blocks().map(|block| printer.block(f, block))), ["%1", "%last"]);
    assert_eq!(printer.ty(def.ty()), "%0");
    assert_eq!(printer.constant(variable), "%0* @0");
    let note = body.attachments(add)[0].1;
    assert_eq!(
        (&*printer.metadata(note), printer.metadata_number(note)),
        ("!{!0, %0* @0}", Some(1))
    );
    assert_eq!(printer.metadata_number(cx.md_empty()), None);
}

#[test]
fn a_comment_can_use_the_printer() {
    let cx = Context::new();
    let source = "define i32 @f(i32) { %2 = add i32 %0, 1  %3 = call i32 @f(i32 %2)  ret i32 %3 }";
    let module = text::parse(&cx, source).unwrap();
    let (printer, f) = (Printer::new(&cx, &module), module.function_named("f").unwrap());
    let listing = printer.module_after("; header\n".into(), |call, comment| {
        comment.push_str(&format!(" ; {}", printer.value(f, call.operands()[0])));
    });
    let code = "  %2 = add i32 %0, 1\n  %3 = call i32 @f(i32 %2) ; %2\n  ret i32 %3\n";
    assert_eq!(listing.unwrap(), format!("; header\n\ndefine i32 @f(i32) {{\n{code}}}\n"));
}

#[test]
fn structs_that_share_a_name_stay_apart() {
    let (cx, mut module) = (Context::new(), Module::new());
    for (name, field) in [("S", cx.i32()), ("S", cx.f32()), ("S.0", cx.i1())] {
        module.add_variable(&cx, "", cx.named_struct(name, &[field]), AddressSpace::DEFAULT);
    }
    let expected = "%S = type { i32 }\n%S.1 = type { float }\n%S.0 = type { i1 }\n";
    assert!(text::print(&cx, &module).unwrap().contains(expected));
}

#[test]
fn a_broken_module_is_printed_with_marks_for_what_is_missing() {
    let cx = Context::new();
    let (other, g) = define(&cx, cx.void(), &[cx.i32(); 9], |b| b.ret_void());
    let (mut module, f) = define(&cx, cx.i32(), &[cx.i32()], |b| {
        let (x, next) = (b.param(0), b.create_block());
        let removed = b.add(x, 1);
        let sum = b.add(removed, x);
        b.attach("note", cx.md_reserve());
        b.br(next);
        b.switch_to(next);
        b.ret(sum);
    });
    let body = module.body_mut(f).unwrap();
    let insts: Vec<_> = body.all_insts().collect();
    body.remove(insts[0]);
    body.operands_mut(insts[1])[1] = other.body(g).unwrap().param(8).unwrap();
    body.remove_block(body.block_operands(insts[2])[0]);
    let deep = (0..100_000).fold(cx.i8(), |ty, _| cx.pointer(ty));
    module.add_variable(&cx, "deep", deep, AddressSpace::DEFAULT);
    module.set_named_metadata("gone", [cx.md_constant(g)]);

    assert!(verify(&cx, &module).is_err());
    let listing = text::print(&cx, &module).unwrap();
    for line in [
        "@deep = external global <type past the limits>",
        "  %2 = add i32 <badref>, <badref> <badref>, !note !0",
        "  br label <badref>",
        "!gone = !{void (i32, i32, i32, i32, i32, i32, i32, i32, i32)* <badref>}",
        "!0 = <temporary!> !{}",
    ] {
        assert!(listing.lines().any(|found| found == line), "no `{line}` in\n{listing}");
    }
    assert_eq!(Printer::new(&cx, &module).inst(g, insts[1]), "<badref>");
}

#[test]
fn what_is_huge_and_used_often_is_refused_in_a_listing_and_cut_short_in_a_piece() {
    let cx = Context::new();
    let row = cx.const_aggregate(cx.array(cx.i32(), 2000), &[cx.constant(7); 2000]).unwrap();
    let table = cx.const_aggregate(cx.array(cx.constant_type(row), 2000), &[row; 2000]).unwrap();
    let long_name = cx.named_struct("S".repeat(30_000), &[]);
    let wide = cx.literal_struct(&[long_name; 30_000]);
    assert_eq!(wide.display(&cx).to_string().len(), MAX_PIECE_BYTES + "...".len());

    for constant in [table, cx.undef(wide)] {
        let (module, f) = define(&cx, cx.void(), &[], |b| {
            (0..10_000).for_each(|_| _ = b.extract_value(constant, 0));
            b.ret_void();
        });
        assert_eq!(text::print(&cx, &module).unwrap_err().kind(), ErrorKind::Limit);
        let first = module.body(f).unwrap().all_insts().next().unwrap();
        let piece = Printer::new(&cx, &module).inst(f, first);
        assert!(piece.starts_with("%1 = extractvalue ") && piece.ends_with("..."));
        assert_eq!(piece.len(), MAX_PIECE_BYTES + "...".len());
    }
}
