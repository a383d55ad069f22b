//! The rules on the attributes of a function or a call.

use crate::error::{Result, bail, ensure};
use crate::{
    Align, Attribute, AttributeKind as Kind, AttributeList, AttributeTarget as Target, Context,
    Type, TypeKind,
};

/// The attributes that only a pointer value can have.
const OF_POINTERS: Kinds = Kinds::of(&[
    Kind::BY_VAL,
    Kind::NEST,
    Kind::NO_ALIAS,
    Kind::NO_CAPTURE,
    Kind::NON_NULL,
    Kind::DEREFERENCEABLE,
    Kind::DEREFERENCEABLE_OR_NULL,
    Kind::STRUCT_RET,
    Kind::IN_ALLOCA,
]);
const OF_INTEGERS: Kinds = Kinds::of(&[Kind::ZERO_EXT, Kind::SIGN_EXT]);
const OF_ANY_VALUE: Kinds = Kinds::of(&[Kind::ALIGN, Kind::IN_REG, Kind::RETURNED]);
/// Those of a function, or of a parameter that is a pointer.
const OF_MEMORY: Kinds = Kinds::of(&[Kind::READ_NONE, Kind::READ_ONLY]);
const NOT_OF_RESULTS: Kinds = Kinds::of(&[
    Kind::BY_VAL,
    Kind::NEST,
    Kind::STRUCT_RET,
    Kind::NO_CAPTURE,
    Kind::RETURNED,
    Kind::IN_ALLOCA,
]);
/// Those that one parameter at most can have.
const UNIQUE: Kinds = Kinds::of(&[Kind::NEST, Kind::RETURNED, Kind::STRUCT_RET]);

/// The attributes in each group are mutually exclusive.
const EXCLUSIVE: [Kinds; 9] = [
    Kinds::of(&[Kind::BY_VAL, Kind::IN_ALLOCA, Kind::NEST, Kind::STRUCT_RET]),
    Kinds::of(&[Kind::BY_VAL, Kind::IN_ALLOCA, Kind::NEST, Kind::IN_REG]),
    Kinds::of(&[Kind::IN_ALLOCA, Kind::READ_ONLY]),
    Kinds::of(&[Kind::STRUCT_RET, Kind::RETURNED]),
    OF_INTEGERS,
    OF_MEMORY,
    Kinds::of(&[Kind::NO_INLINE, Kind::ALWAYS_INLINE]),
    Kinds::of(&[Kind::OPT_NONE, Kind::OPT_SIZE]),
    Kinds::of(&[Kind::OPT_NONE, Kind::MIN_SIZE]),
];

/// Whether a list is valid on any function, because it is empty or like that of a `dx.op`. Nearly all are.
pub(super) fn suit_any_function(cx: &Context, list: AttributeList) -> bool {
    let of_ops = [Kind::READ_NONE, Kind::READ_ONLY, Kind::NO_DUPLICATE];
    let mut rest =
        cx.stored_attributes(list).iter().filter(|it| !it.is_on_function(Kind::NO_UNWIND));
    rest.next().is_none_or(|it| of_ops.iter().any(|&kind| it.is_on_function(kind)))
        && rest.next().is_none()
}

/// `params` are the types of a function's parameters, or of a call's arguments.
pub(super) fn check(
    cx: &Context,
    list: AttributeList,
    result: Type,
    params: &[Type],
) -> Result<()> {
    let (mut current, mut on_target, mut anywhere) = (Target::Function, Kinds(0), Kinds(0));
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
            on_target = Kinds(0);
        }
        let is_in_place = match (kind, target) {
            (Kind::STRUCT_RET, Target::Param(position)) => position < 2,
            (Kind::IN_ALLOCA, Target::Param(position)) => position as usize + 1 == params.len(),
            (Kind::RETURNED, Target::Param(_)) => ty
                .is_some_and(|ty| ty == result || cx.pointee(ty).and(cx.pointee(result)).is_some()),
            (_, Target::Result) => !NOT_OF_RESULTS.has(kind) && !OF_MEMORY.has(kind),
            _ => true,
        };
        ensure!(
            is_in_place && suits(cx, kind, ty),
            Invalid,
            "the attribute `{kind}` does not apply where it is"
        );
        if let Attribute::Number(Kind::ALIGN | Kind::ALIGN_STACK, bytes) = attribute {
            let is_legal = Align::new(bytes).is_some();
            ensure!(
                is_legal,
                Invalid,
                "`{kind}` is {bytes}, and must be a power of two, up to 2^29"
            );
        }
        ensure!(
            !(UNIQUE.has(kind) && anywhere.has(kind)),
            Invalid,
            "only one parameter can be `{kind}`"
        );
        if let Some(conflict) = EXCLUSIVE.iter().find_map(|group| group.conflict(kind, on_target)) {
            bail!(Invalid, "`{conflict}` and `{kind}` do not go together");
        }
        on_target.add(kind);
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
    } else if OF_POINTERS.has(kind) {
        pointee.is_some()
    } else if OF_INTEGERS.has(kind) {
        ty.and_then(|ty| cx.int_bits(ty)).is_some()
    } else if OF_MEMORY.has(kind) {
        ty.is_none() || pointee.is_some()
    } else {
        OF_ANY_VALUE.has(kind) == ty.is_some()
    }
}

/// A set of kinds, a bit for each that is known.
#[derive(Clone, Copy)]
struct Kinds(u64);

impl Kinds {
    const fn of(mut kinds: &[Kind]) -> Self {
        let mut set = Self(0);
        while let [first, rest @ ..] = kinds {
            set.add(*first);
            kinds = rest;
        }
        set
    }

    const fn add(&mut self, kind: Kind) {
        self.0 |= 1u64.unbounded_shl(kind.raw() as u32);
    }

    /// If `kind` is in this set, another of it that is among `others`.
    fn conflict(self, kind: Kind, others: Self) -> Option<Kind> {
        let conflicts = self.0 & others.0 & !Self::of(&[kind]).0;
        (self.has(kind) && conflicts != 0).then(|| Kind::from_raw(conflicts.trailing_zeros() as u8))
    }

    fn has(self, kind: Kind) -> bool {
        self.0.unbounded_shr(kind.raw().into()) & 1 != 0
    }
}
