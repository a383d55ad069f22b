//! The rules on the attributes of a function or a call.

use crate::error::{Result, ensure};
use crate::{
    Attribute, AttributeKind as Kind, AttributeList, AttributeTarget as Target, Context, Type,
    TypeKind,
};

/// Those that only a pointer can have, and that a function cannot.
const OF_POINTERS: [Kind; 9] = [
    Kind::BY_VAL,
    Kind::NEST,
    Kind::NO_ALIAS,
    Kind::NO_CAPTURE,
    Kind::NON_NULL,
    Kind::DEREFERENCEABLE,
    Kind::DEREFERENCEABLE_OR_NULL,
    Kind::STRUCT_RET,
    Kind::IN_ALLOCA,
];
const OF_INTEGERS: [Kind; 2] = [Kind::ZERO_EXT, Kind::SIGN_EXT];
const OF_ANY_VALUE: [Kind; 3] = [Kind::ALIGN, Kind::IN_REG, Kind::RETURNED];
/// Those of a function, or of a parameter that is a pointer.
const OF_MEMORY: [Kind; 2] = [Kind::READ_NONE, Kind::READ_ONLY];
const NOT_OF_RESULTS: [Kind; 6] =
    [Kind::BY_VAL, Kind::NEST, Kind::STRUCT_RET, Kind::NO_CAPTURE, Kind::RETURNED, Kind::IN_ALLOCA];
/// Those that one parameter at most can have.
const UNIQUE: [Kind; 3] = [Kind::NEST, Kind::RETURNED, Kind::STRUCT_RET];

/// In each group, no two go together.
const RIVALS: [&[Kind]; 9] = [
    &[Kind::BY_VAL, Kind::IN_ALLOCA, Kind::NEST, Kind::STRUCT_RET],
    &[Kind::BY_VAL, Kind::IN_ALLOCA, Kind::NEST, Kind::IN_REG],
    &[Kind::IN_ALLOCA, Kind::READ_ONLY],
    &[Kind::STRUCT_RET, Kind::RETURNED],
    &OF_INTEGERS,
    &OF_MEMORY,
    &[Kind::NO_INLINE, Kind::ALWAYS_INLINE],
    &[Kind::OPT_NONE, Kind::OPT_SIZE],
    &[Kind::OPT_NONE, Kind::MIN_SIZE],
];

/// `params` are the types of a function's parameters, or of a call's arguments.
pub(super) fn check(
    cx: &Context,
    list: AttributeList,
    result: Type,
    params: &[Type],
) -> Result<()> {
    let (mut current, mut beside, mut anywhere) = (Target::Function, Kinds(0), Kinds(0));
    // A list is sorted by target.
    for (target, attribute) in cx.attributes(list) {
        let ty = match target {
            Target::Function => None,
            Target::Result => Some(result),
            Target::Param(position) => {
                let param = params.get(position as usize);
                ensure!(
                    param.is_some(),
                    Invalid,
                    "parameter {position} has an attribute and does not exist"
                );
                param.copied()
            }
        };
        let (Attribute::Flag(kind) | Attribute::Number(kind, _)) = attribute else { continue };
        if std::mem::replace(&mut current, target) != target {
            beside = Kinds(0);
        }
        let is_in_place = match (kind, target) {
            (Kind::STRUCT_RET, Target::Param(position)) => position < 2,
            (Kind::IN_ALLOCA, Target::Param(position)) => position as usize + 1 == params.len(),
            (Kind::RETURNED, Target::Param(_)) => ty
                .is_some_and(|ty| ty == result || cx.pointee(ty).and(cx.pointee(result)).is_some()),
            (_, Target::Result) => !NOT_OF_RESULTS.contains(&kind) && !OF_MEMORY.contains(&kind),
            _ => true,
        };
        ensure!(
            is_in_place && suits(cx, kind, ty),
            Invalid,
            "the attribute `{kind}` does not apply where it is"
        );
        ensure!(
            !(UNIQUE.contains(&kind) && anywhere.has(kind)),
            Invalid,
            "only one parameter can be `{kind}`"
        );
        for rival in RIVALS.iter().filter(|group| group.contains(&kind)).copied().flatten() {
            ensure!(
                *rival == kind || !beside.has(*rival),
                Invalid,
                "`{rival}` and `{kind}` do not go together"
            );
        }
        beside.add(kind);
        anywhere.add(kind);
    }
    ensure!(
        !anywhere.has(Kind::OPT_NONE) || anywhere.has(Kind::NO_INLINE),
        Invalid,
        "`optnone` needs `noinline`"
    );
    Ok(())
}

/// Whether a value of this type, or with `None` a function, can have an attribute.
fn suits(cx: &Context, kind: Kind, ty: Option<Type>) -> bool {
    let pointee = ty.and_then(|ty| cx.pointee(ty));
    if matches!(kind, Kind::BY_VAL | Kind::IN_ALLOCA) {
        pointee.is_some_and(|it| {
            cx.is_data_type(it)
                && !matches!(cx.type_kind(it), TypeKind::Struct { opaque: true, .. })
        })
    } else if OF_POINTERS.contains(&kind) {
        pointee.is_some()
    } else if OF_INTEGERS.contains(&kind) {
        ty.and_then(|ty| cx.int_bits(ty)).is_some()
    } else if OF_MEMORY.contains(&kind) {
        ty.is_none() || pointee.is_some()
    } else {
        OF_ANY_VALUE.contains(&kind) == ty.is_some()
    }
}

/// A set of kinds, a bit for each that is known.
struct Kinds(u64);

impl Kinds {
    fn add(&mut self, kind: Kind) {
        self.0 |= 1u64.unbounded_shl(kind.raw().into());
    }

    fn has(&self, kind: Kind) -> bool {
        self.0.unbounded_shr(kind.raw().into()) & 1 != 0
    }
}
