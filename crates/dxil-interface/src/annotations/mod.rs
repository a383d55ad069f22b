//! `!dx.typeAnnotations`: source-level information about structs and functions that IR types cannot hold.
//!
//! ```
//! use dxil_core::ComponentType;
//! use dxil_ir::{Context, Module};
//! use dxil_interface::annotations::{FieldAnnotation, StructAnnotation, TypeAnnotations};
//!
//! let cx = Context::new();
//! let mut count = FieldAnnotation::default();
//! count.name = b"count".into();
//! count.component = Some(ComponentType::U32);
//! let mut annotations = TypeAnnotations::new();
//! let ty = cx.named_struct("struct.Job", &[cx.i32()]);
//! annotations.set_struct(ty, StructAnnotation::new(4, vec![count]));
//!
//! let mut module = Module::new();
//! annotations.write(&cx, &mut module);
//! assert_eq!(TypeAnnotations::read(&cx, &module)?, annotations);
//! # Ok::<(), dxil_interface::Error>(())
//! ```
//!
//! This is the metadata as it is stored. [`layout`](crate::layout) works out what buffers hold from it.

mod codec;

use dxil_core::{ComponentType, InterpolationMode, ValidatorVersion};
use dxil_ir::{Constant, Function, Metadata, Type};
use hashbrown::DefaultHashBuilder;
use indexmap::IndexMap;

/// The annotations of a module's structs and functions, each in the order in which they were added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TypeAnnotations {
    structs: IndexMap<Type, StructAnnotation, DefaultHashBuilder>,
    functions: IndexMap<Function, FunctionAnnotation, DefaultHashBuilder>,
}

impl TypeAnnotations {
    /// No annotations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether nothing is annotated.
    pub fn is_empty(&self) -> bool {
        self.structs.is_empty() && self.functions.is_empty()
    }

    /// Each annotated struct.
    pub fn structs(&self) -> impl ExactSizeIterator<Item = (Type, &StructAnnotation)> + Clone {
        self.structs.iter().map(|(&ty, annotation)| (ty, annotation))
    }

    /// The annotation of a struct.
    pub fn of_struct(&self, ty: Type) -> Option<&StructAnnotation> {
        self.structs.get(&ty)
    }

    /// Annotates a struct. One that is annotated already keeps its place.
    pub fn set_struct(&mut self, ty: Type, annotation: StructAnnotation) {
        self.structs.insert(ty, annotation);
    }

    /// Removes the annotations of the structs for which `keep` is false. It may edit the others.
    pub fn retain_structs(&mut self, mut keep: impl FnMut(Type, &mut StructAnnotation) -> bool) {
        self.structs.retain(|&ty, annotation| keep(ty, annotation));
    }

    /// Each annotated function.
    pub fn functions(
        &self,
    ) -> impl ExactSizeIterator<Item = (Function, &FunctionAnnotation)> + Clone {
        self.functions.iter().map(|(&function, annotation)| (function, annotation))
    }

    /// The annotation of a function.
    pub fn of_function(&self, function: Function) -> Option<&FunctionAnnotation> {
        self.functions.get(&function)
    }

    /// Annotates a function. One that is annotated already keeps its place.
    pub fn set_function(&mut self, function: Function, annotation: FunctionAnnotation) {
        self.functions.insert(function, annotation);
    }

    /// Removes the annotations of the functions for which `keep` is false. It may edit the others.
    pub fn retain_functions(
        &mut self,
        mut keep: impl FnMut(Function, &mut FunctionAnnotation) -> bool,
    ) {
        self.functions.retain(|&function, annotation| keep(function, annotation));
    }

    /// Drops the properties that are newer than `validator`.
    pub fn restrict_to(&mut self, validator: ValidatorVersion) {
        for annotation in self.structs.values_mut() {
            for field in &mut annotation.fields {
                field.restrict_to(validator);
            }
            if !validator.at_least(ValidatorVersion::V1_5) {
                annotation.template_arguments.clear();
            }
        }
        for FunctionAnnotation { result, parameters } in self.functions.values_mut() {
            for parameter in parameters.iter_mut().chain([result]) {
                parameter.field.restrict_to(validator);
            }
        }
    }
}

/// Source-level information about a struct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StructAnnotation {
    /// Its size in bytes when it is packed as in a constant buffer.
    pub size: u32,
    /// One for each field of the IR type.
    pub fields: Vec<FieldAnnotation>,
    /// The arguments of a template, such as those of `Texture2DMS<float4, 8>`. From validator 1.5.
    pub template_arguments: Vec<TemplateArgument>,
    /// The properties whose tags this release does not know. They are written back after the known ones.
    pub unknown_tags: Vec<(u32, Option<Metadata>)>,
}

impl StructAnnotation {
    /// The annotation of a struct that is not a template.
    pub fn new(size: u32, fields: Vec<FieldAnnotation>) -> Self {
        Self { size, fields, ..Self::default() }
    }
}

/// An argument of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TemplateArgument {
    /// A type.
    Type(Type),
    /// A number.
    Integer(i64),
    /// A node of a kind that this release does not know.
    Unknown(Metadata),
}

/// Source-level information about a struct's field, a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldAnnotation {
    /// Its name, which may be empty.
    pub name: Vec<u8>,
    /// Whether it is `precise`.
    pub precise: bool,
    /// The shape of a matrix, or of each matrix of an array.
    pub matrix: Option<Matrix>,
    /// Its offset in its struct when that is packed as in a constant buffer. That of a bit field is in bits.
    pub offset: Option<u32>,
    /// Its semantic, which may be empty.
    pub semantic: Vec<u8>,
    /// How it is interpolated.
    pub interpolation: Option<InterpolationMode>,
    /// The type of its scalars, with the sign and the precision that the IR type lacks.
    pub component: Option<ComponentType>,
    /// Whether the code reads this member of a constant buffer. From validator 1.5.
    pub used: bool,
    /// The property words of a resource, for `ResourceInfo::from_constant`. From validator 1.8.
    pub resource_properties: Option<Constant>,
    /// The bit fields that share this field. From validator 1.7.
    pub bit_fields: Vec<FieldAnnotation>,
    /// The width of a bit field. From validator 1.7.
    pub bit_width: Option<u32>,
    /// The length of a vector, or of each vector of an array. From validator 1.8.
    pub vector_len: Option<u32>,
    /// The properties whose tags this release does not know. They are written back after the known ones.
    pub unknown_tags: Vec<(u32, Option<Metadata>)>,
}

impl FieldAnnotation {
    fn restrict_to(&mut self, validator: ValidatorVersion) {
        self.used &= validator.at_least(ValidatorVersion::V1_5);
        if !validator.at_least(ValidatorVersion::V1_7) {
            (self.bit_fields, self.bit_width) = (Vec::new(), None);
        }
        if !validator.at_least(ValidatorVersion::V1_8) {
            (self.resource_properties, self.vector_len) = (None, None);
        }
    }
}

/// The shape of a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Matrix {
    /// The number of rows: the 3 of `float3x4`.
    pub rows: u32,
    /// The number of columns: the 4 of `float3x4`.
    pub columns: u32,
    /// Whether memory holds it by rows or by columns.
    pub orientation: Orientation,
}

impl Matrix {
    /// A matrix of any shape.
    pub const fn new(rows: u32, columns: u32, orientation: Orientation) -> Self {
        Self { rows, columns, orientation }
    }
}

dxil_core::wire_enum! {
    /// The order in which memory holds the elements of a matrix.
    pub struct Orientation(u32) {
        UNDEFINED = 0 => "undefined",
        ROW_MAJOR = 1 => "row_major",
        COLUMN_MAJOR = 2 => "column_major",
    }
}

/// Source-level information about a function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionAnnotation {
    /// Its result. There is one even for `void`.
    pub result: ParameterAnnotation,
    /// One for each parameter of the IR type.
    pub parameters: Vec<ParameterAnnotation>,
}

/// Source-level information about a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterAnnotation {
    /// Its direction.
    pub qualifier: Qualifier,
    /// Its type and its semantic.
    pub field: FieldAnnotation,
    /// The index of the semantic for each row.
    pub semantic_indices: Vec<u32>,
}

dxil_core::wire_enum! {
    /// The direction of a parameter.
    pub struct Qualifier(u32) {
        IN = 0 => "In",
        OUT = 1 => "Out",
        IN_OUT = 2 => "Inout",
        INPUT_PATCH = 3 => "InputPatch",
        OUTPUT_PATCH = 4 => "OutputPatch",
        OUT_STREAM_0 = 5 => "OutStream0",
        OUT_STREAM_1 = 6 => "OutStream1",
        OUT_STREAM_2 = 7 => "OutStream2",
        OUT_STREAM_3 = 8 => "OutStream3",
        INPUT_PRIMITIVE = 9 => "InputPrimitive",
        OUT_INDICES = 10 => "OutIndices",
        OUT_VERTICES = 11 => "OutVertices",
        OUT_PRIMITIVES = 12 => "OutPrimitives",
        IN_PAYLOAD = 13 => "InPayload",
        NODE_IO = 14 => "NodeIO",
    }
}
