//! Random types and constants.

use std::fmt;

use super::{Dialect, Generator};

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    /// `void`, or a type of another target.
    Keyword(&'static str),
    Int(u32),
    Float(u32),
    Pointer(Box<Type>, u32),
    Array(usize, Box<Type>),
    Vector(usize, Box<Type>),
    /// Its fields, and whether it is packed.
    Literal(Vec<Type>, bool),
    Named(String),
    /// Its result, its parameters, and whether it takes more.
    Function(Box<Type>, Vec<Type>, bool),
}

pub(super) struct Struct {
    pub(super) name: String,
    /// A `Literal`, unless the struct is opaque or not yet made.
    contents: Option<Type>,
}

impl Type {
    pub(super) fn pointer(self, space: u32) -> Self {
        Self::Pointer(Box::new(self), space)
    }

    /// `scalar`, or a vector of it if `lanes` is not zero.
    pub(super) fn lanes(self, lanes: usize) -> Self {
        if lanes == 0 { self } else { Self::Vector(lanes, Box::new(self)) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |types: &[Self]| types.iter().map(Self::to_string).collect::<Vec<_>>();
        match self {
            Self::Keyword(keyword) => f.write_str(keyword),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(16) => f.write_str("half"),
            Self::Float(32) => f.write_str("float"),
            Self::Float(_) => f.write_str("double"),
            Self::Pointer(pointee, 0) => write!(f, "{pointee}*"),
            Self::Pointer(pointee, space) => write!(f, "{pointee} addrspace({space})*"),
            Self::Array(len, element) => write!(f, "[{len} x {element}]"),
            Self::Vector(len, element) => write!(f, "<{len} x {element}>"),
            Self::Literal(fields, false) => write!(f, "{{{}}}", spell(fields).join(",")),
            Self::Literal(fields, true) => write!(f, "<{{{}}}>", spell(fields).join(",")),
            Self::Named(name) => write!(f, "%{name}"),
            Self::Function(result, params, variadic) => {
                let params =
                    [spell(params), Vec::from_iter(variadic.then(|| "...".into()))].concat();
                write!(f, "{result}({})", params.join(","))
            }
        }
    }
}

impl Generator<'_> {
    /// A struct holds only earlier ones, and may point at any.
    pub(super) fn struct_definitions(&mut self) -> Vec<String> {
        let mut numbers = 0..;
        let count = self.rng.usize(1..6);
        for _ in 0..count {
            let name = self.name().unwrap_or_else(|| numbers.next().unwrap().to_string());
            self.structs.push(Struct { name, contents: None });
        }
        let define = |position: usize| {
            self.structs[position].contents =
                (self.rng.u8(0..5) != 0).then(|| self.literal_struct(2));
            let Struct { name, contents } = &self.structs[position];
            format!("%{name} = type {}", contents.as_ref().map_or("opaque".into(), Type::to_string))
        };
        (0..count).map(define).collect()
    }

    fn literal_struct(&mut self, depth: u32) -> Type {
        let fields = (0..self.rng.usize(0..4)).map(|_| self.data_type(depth)).collect();
        Type::Literal(fields, self.rng.u8(0..4) == 0)
    }

    pub(super) fn int_type(&mut self) -> Type {
        Type::Int(self.rng.choice([1, 2, 8, 8, 13, 16, 32, 32, 32, 33, 64, 65, 128]).unwrap())
    }

    pub(super) fn float_type(&mut self) -> Type {
        Type::Float(16 << self.rng.u8(0..3))
    }

    pub(super) fn function_type(&mut self, depth: u32) -> Type {
        let result = if self.rng.bool() { Type::Keyword("void") } else { self.data_type(depth) };
        let params = (0..self.rng.usize(0..4)).map(|_| self.data_type(depth)).collect();
        Type::Function(Box::new(result), params, self.rng.u8(0..5) == 0)
    }

    pub(super) fn data_type(&mut self, depth: u32) -> Type {
        let any_struct = &self.structs[self.rng.usize(0..self.structs.len())];
        let (named, is_sized) =
            (Type::Named(any_struct.name.clone()), any_struct.contents.is_some());
        match self.rng.u8(0..if depth == 0 { 3 } else { 11 }) {
            0 | 1 => self.int_type(),
            2 => self.float_type(),
            3 => self.data_type(depth - 1).pointer(self.rng.choice([0, 0, 3, 70_000]).unwrap()),
            4 => Type::Array(self.rng.usize(0..5), Box::new(self.data_type(depth - 1))),
            5 => self.data_type(0).lanes(self.rng.usize(1..5)),
            6 => self.literal_struct(depth - 1),
            7 => self.function_type(depth - 1).pointer(0),
            8 => Type::Keyword(self.choose("x86_fp80|fp128|ppc_fp128|x86_mmx")).pointer(0),
            9 if is_sized => named,
            _ => named.pointer(0),
        }
    }

    /// The members of a struct, an array or a vector.
    pub(super) fn members(&self, ty: &Type) -> Vec<Type> {
        match self.contents(ty) {
            Type::Array(len, element) | Type::Vector(len, element) => {
                vec![(**element).clone(); *len]
            }
            Type::Literal(fields, _) => fields.clone(),
            _ => Vec::new(),
        }
    }

    fn contents<'a>(&'a self, ty: &'a Type) -> &'a Type {
        let definition =
            self.structs.iter().find(|it| matches!(ty, Type::Named(name) if *name == it.name));
        definition.and_then(|it| it.contents.as_ref()).unwrap_or(ty)
    }

    pub(super) fn typed_constant(&mut self, ty: &Type, depth: u32) -> String {
        format!("{ty} {}", self.constant(ty, depth))
    }

    pub(super) fn constant(&mut self, ty: &Type, depth: u32) -> String {
        match self.rng.u8(0..10) {
            0 => return self.choose("undef|zeroinitializer").into(),
            1 | 2 if depth > 0 && self.dialect == Dialect::Ours => {
                return self.expression(ty, depth - 1);
            }
            _ => {}
        }
        let (open, close) = match self.contents(ty) {
            Type::Int(1) => return self.choose("true|false").into(),
            &Type::Int(bits) => return self.integer(bits),
            &Type::Float(bits) => return self.float(bits),
            Type::Pointer(..) => return self.global_of_type(ty).unwrap_or("null".into()),
            Type::Array(0, _) => return "zeroinitializer".into(),
            Type::Array(len, element) if **element == Type::Int(8) && len % 2 == 0 => {
                return format!("c\"{}\"", "a\\00".repeat(len / 2));
            }
            Type::Array(..) => ("[", "]"),
            // LLVM would take `<{` for a packed struct, even with a blank in it.
            Type::Vector(_, element) if element.to_string().starts_with('{') => {
                return "undef".into();
            }
            Type::Vector(..) => ("<", ">"),
            Type::Literal(_, true) => ("<{", "}>"),
            _ => ("{", "}"),
        };
        let members = self
            .members(ty)
            .into_iter()
            .map(|ty| self.typed_constant(&ty, depth.saturating_sub(1)));
        format!("{open}{}{close}", members.collect::<Vec<_>>().join(", "))
    }

    pub(super) fn any_global(&mut self) -> (String, Type) {
        self.globals[self.rng.usize(0..self.globals.len())].clone()
    }

    fn global_of_type(&self, ty: &Type) -> Option<String> {
        self.globals.iter().find(|global| global.1 == *ty).map(|global| global.0.clone())
    }

    fn integer(&mut self, bits: u32) -> String {
        let unused = 128 - bits;
        match self.rng.u8(0..6) {
            0 => (i128::MIN >> unused).to_string(),
            1 => (u128::MAX >> unused).to_string(),
            2 => (self.rng.i128(..) >> unused).to_string(),
            3 if bits == 64 => {
                let (name, ty) = self.any_global();
                format!("ptrtoint ({ty} {name} to i64)")
            }
            _ => self.rng.i8(-2..2).to_string(),
        }
    }

    fn float(&mut self, bits: u32) -> String {
        let sign = u64::from(self.rng.bool()) << 63;
        let double = match (bits, self.rng.u8(0..4)) {
            (_, 0) => return format!("{:?}", f32::from(self.rng.i8(..)) / 8.0),
            (16, _) => return format!("0xH{:04X}", self.rng.u16(..)),
            // An infinity, or a NaN whose payload a `float` has room for.
            (_, 1) => {
                f64::INFINITY.to_bits() | (self.rng.u64(0..1 << 23) >> self.rng.u8(0..32)) << 29
            }
            (32, _) => {
                f64::from(f32::from_bits(self.rng.u32(0..f32::INFINITY.to_bits()))).to_bits()
            }
            (_, 2) => {
                return format!(
                    "{}.{}e{}",
                    self.rng.u8(..),
                    self.rng.u32(0..100_000),
                    self.rng.i16(-30..30)
                );
            }
            _ => self.rng.u64(..) >> self.rng.u8(0..16),
        };
        format!("0x{:016X}", sign | double)
    }

    fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let (global, global_type) = self.any_global();
        let mut constant = |ty: &Type| self.typed_constant(ty, depth);
        let pair = format!("{}, {}", constant(ty), constant(ty));
        let (condition, index) = (constant(&Type::Int(1)), constant(&Type::Int(32)));
        match (ty, self.rng.u8(0..4)) {
            (Type::Int(1), 0) => format!("icmp {} ({index}, {index})", self.choose("eq|ult|sge")),
            (Type::Int(1), 1) => {
                format!("fcmp une (float 1.0, {})", self.typed_constant(&Type::Float(32), depth))
            }
            (Type::Int(_), 0) => format!("ptrtoint ({global_type} {global} to {ty})"),
            (Type::Int(_), 1) => {
                format!("{} ({pair})", self.choose("add nuw nsw|sub|shl nsw|sdiv exact|xor"))
            }
            (Type::Float(_), 0) => format!("{} ({index} to {ty})", self.choose("uitofp|sitofp")),
            (Type::Float(_), 1) => format!("{} ({pair})", self.choose("fadd|fmul|frem")),
            (Type::Int(_) | Type::Float(_), 2) => {
                format!(
                    "extractelement ({}, {index})",
                    self.typed_constant(&ty.clone().lanes(2), depth)
                )
            }
            (Type::Pointer(_, space), 0) => {
                let is_same = matches!(global_type, Type::Pointer(_, other) if other == *space);
                format!(
                    "{} ({global_type} {global} to {ty})",
                    if is_same { "bitcast" } else { "addrspacecast" }
                )
            }
            (Type::Pointer(..), 1) => format!("inttoptr ({index} to {ty})"),
            (Type::Pointer(pointee, _), 2) if !matches!(**pointee, Type::Function(..)) => {
                let (in_bounds, base) = (self.choose("|inbounds"), self.typed_constant(ty, depth));
                format!("getelementptr {in_bounds} ({pointee}, {base}, {index})")
            }
            (Type::Vector(_, element), 0) => {
                let (vector, element) =
                    (self.typed_constant(ty, depth), self.typed_constant(element, depth));
                format!("insertelement ({vector}, {element}, {index})")
            }
            (Type::Vector(len, _), 1) => {
                format!("shufflevector ({pair}, <{len} x i32> zeroinitializer)")
            }
            _ => format!("select ({condition}, {pair})"),
        }
    }
}
