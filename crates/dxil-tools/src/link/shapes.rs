//! Compares types across libraries, each of which has its own structs.

use dxil_ir::{Context, Type, TypeKind};
use hashbrown::HashSet;

/// Whether a function of one type can be called as one of another, once its pointer arguments are cast. Two modules
/// may give one struct different names.
pub(super) fn can_call_as(cx: &Context, defined: Type, declared: Type) -> bool {
    let [defined, declared] = [defined, declared].map(|ty| cx.type_kind(ty));
    let is_alike = |(a, b): (Type, Type)| {
        let pointees = cx.pointee(a).zip(cx.pointee(b));
        a == b
            || (cx.address_space(a) == cx.address_space(b)
                && pointees.is_some_and(|(a, b)| has_same_shape(cx, a, b)))
    };
    matches!((defined, declared), (TypeKind::Function { result: a, .. }, TypeKind::Function { result: b, .. }) if a == b)
        && defined.parts().count() == declared.parts().count()
        && defined.parts().zip(declared.parts()).all(is_alike)
}

/// Whether two types differ at most in the names of their structs.
fn has_same_shape(cx: &Context, a: Type, b: Type) -> bool {
    let (mut pairs, mut seen) = (vec![(a, b)], HashSet::new());
    while let Some((a, b)) = pairs.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        let (first, second) = (cx.type_kind(a), cx.type_kind(b));
        let is_aggregate = matches!(
            (first, second),
            (TypeKind::Struct { .. }, TypeKind::Struct { .. })
                | (TypeKind::Array { .. }, TypeKind::Array { .. })
        );
        if !is_aggregate || cx.member_count(a) != cx.member_count(b) {
            return false;
        }
        pairs.extend(first.parts().zip(second.parts()));
    }
    true
}

/// Of two types that print alike, a struct whose members differ, and those members in each.
pub(super) fn differing_struct(cx: &Context, a: Type, b: Type) -> Option<(Type, [Type; 2])> {
    let (mut pairs, mut seen) = (vec![(a, b)], HashSet::new());
    while let Some((a, b)) = pairs.pop() {
        if a == b || !seen.insert((a, b)) {
            continue;
        }
        if cx.struct_name(a).is_some() && cx.struct_name(a) == cx.struct_name(b) {
            let members =
                [a, b].map(|it| cx.literal_struct(&Vec::from_iter(cx.type_kind(it).parts())));
            if members[0].display(cx).to_string() != members[1].display(cx).to_string() {
                return Some((a, members));
            }
        }
        pairs.extend(cx.type_kind(a).parts().zip(cx.type_kind(b).parts()));
    }
    None
}
