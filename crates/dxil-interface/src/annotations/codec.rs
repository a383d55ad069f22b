//! Type annotations as metadata, read and written.

use dxil_core::names::TYPE_ANNOTATIONS as NAME;
use dxil_core::{Budget, ComponentType, Escaped, InterpolationMode};
use dxil_ir::record::{Field, Tagged, numbers};
use dxil_ir::{Context, Metadata, Module, TypeKind};

use super::{
    FieldAnnotation, FunctionAnnotation, Matrix, Orientation, ParameterAnnotation, Qualifier,
    StructAnnotation, TemplateArgument, TypeAnnotations,
};
use crate::metadata::tag_and_pairs;
use crate::{Error, Result, malformed};

/// The first operand of a list, which says what the list annotates.
mod list {
    pub(super) const STRUCTS: u32 = 0;
    pub(super) const FUNCTIONS: u32 = 1;
}

/// The tags of a field.
mod tag {
    pub(super) const MATRIX: u32 = 2;
    pub(super) const OFFSET: u32 = 3;
    pub(super) const SEMANTIC: u32 = 4;
    pub(super) const INTERPOLATION: u32 = 5;
    pub(super) const NAME: u32 = 6;
    pub(super) const COMPONENT: u32 = 7;
    pub(super) const PRECISE: u32 = 8;
    pub(super) const USED: u32 = 9;
    pub(super) const RESOURCE_PROPERTIES: u32 = 10;
    pub(super) const BIT_FIELDS: u32 = 11;
    pub(super) const BIT_WIDTH: u32 = 12;
    pub(super) const VECTOR_LEN: u32 = 13;
}

/// The one known tag of a struct, and the kinds of argument under it.
mod template {
    pub(super) const ARGUMENTS: u32 = 0;
    pub(super) const TYPE: u32 = 0;
    pub(super) const INTEGER: u32 = 1;
}

type Operand = Option<Metadata>;

impl TypeAnnotations {
    /// Reads a module's `!dx.typeAnnotations`. A module without it has no annotations.
    ///
    /// # Errors
    ///
    /// If a node has the wrong form, or does not have an entry for each field or parameter of its type.
    pub fn read(cx: &Context, module: &Module) -> Result<Self> {
        let mut reader = Reader { cx, module, budget: Budget::for_reflection() };
        let mut annotations = Self::new();
        for &list in module.named_metadata(NAME).unwrap_or_default() {
            reader
                .list(list, &mut annotations)
                .map_err(|error| error.within(format_args!("`!{NAME}`")))?;
        }
        Ok(annotations)
    }

    /// Sets the module's `!dx.typeAnnotations`, or removes it if there is nothing to say. Functions that
    /// the module does not have are left out.
    ///
    /// All else is written, so for a module that is to be validated, [`restrict_to`](Self::restrict_to) first.
    pub fn write(&self, cx: &Context, module: &mut Module) {
        let lists = self.to_metadata(cx, module);
        if lists.is_empty() {
            module.remove_named_metadata(NAME);
        } else {
            module.set_named_metadata(NAME, lists);
        }
    }

    /// The nodes that [`write`](Self::write) sets.
    pub fn to_metadata(&self, cx: &Context, module: &Module) -> Vec<Metadata> {
        let structs =
            self.structs().map(|(ty, it)| [cx.md_constant(cx.undef(ty)), it.to_metadata(cx)]);
        let functions =
            self.functions().filter(|&(function, _)| module.function(function).is_some());
        let functions =
            functions.map(|(function, it)| [cx.md_constant(function), it.to_metadata(cx)]);
        let lists =
            [(list::STRUCTS, Vec::from_iter(structs)), (list::FUNCTIONS, functions.collect())];
        let lists =
            lists.into_iter().filter(|(_, pairs)| !pairs.is_empty()).map(|(kind, pairs)| {
                cx.md_tuple([cx.md_constant(kind)].into_iter().chain(pairs.into_flattened()))
            });
        lists.collect()
    }
}

fn tagged(cx: &Context, known: &[(u32, Operand)], unknown: &[(u32, Operand)]) -> Metadata {
    let mut list = Tagged::new(cx);
    for &(tag, value) in known {
        list.node(tag, value);
    }
    list.extend(unknown);
    list.finish().unwrap_or_else(|| cx.md_empty())
}

impl StructAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        let argument = |argument: &TemplateArgument| match *argument {
            TemplateArgument::Type(ty) => {
                cx.md_tuple([cx.md_constant(template::TYPE), cx.md_constant(cx.undef(ty))])
            }
            TemplateArgument::Integer(value) => {
                cx.md_tuple([cx.md_constant(template::INTEGER), cx.md_constant(value)])
            }
            TemplateArgument::Unknown(node) => node,
        };
        let arguments = &self.template_arguments;
        let arguments =
            (!arguments.is_empty()).then(|| cx.md_tuple(arguments.iter().map(argument)));
        let tags = (arguments.is_some() || !self.unknown_tags.is_empty())
            .then(|| tagged(cx, &[(template::ARGUMENTS, arguments)], &self.unknown_tags));
        let fields = self.fields.iter().map(|field| field.to_metadata(cx));
        cx.md_tuple([cx.md_constant(self.size)].into_iter().chain(fields).chain(tags))
    }
}

impl FieldAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        let text = |text: &[u8]| (!text.is_empty()).then(|| cx.md_string(text));
        let flag = |set: bool| set.then(|| cx.md_constant(true));
        let number = |number: Option<u32>| number.map(|number| cx.md_constant(number));
        let matrix = |it: Matrix| numbers(cx, [it.rows, it.columns, it.orientation.raw()]);
        let bit_fields = || cx.md_tuple(self.bit_fields.iter().map(|field| field.to_metadata(cx)));
        // In DXC's order.
        let known = [
            (tag::NAME, text(&self.name)),
            (tag::PRECISE, flag(self.precise)),
            (tag::MATRIX, self.matrix.map(matrix)),
            (tag::OFFSET, number(self.offset)),
            (tag::SEMANTIC, text(&self.semantic)),
            (tag::INTERPOLATION, number(self.interpolation.map(InterpolationMode::raw))),
            (tag::COMPONENT, number(self.component.map(ComponentType::raw))),
            (tag::USED, flag(self.used)),
            (tag::RESOURCE_PROPERTIES, self.resource_properties.map(|words| cx.md_constant(words))),
            (tag::BIT_FIELDS, (!self.bit_fields.is_empty()).then(bit_fields)),
            (tag::BIT_WIDTH, number(self.bit_width)),
            (tag::VECTOR_LEN, number(self.vector_len)),
        ];
        tagged(cx, &known, &self.unknown_tags)
    }
}

impl FunctionAnnotation {
    fn to_metadata(&self, cx: &Context) -> Metadata {
        cx.md_tuple([&self.result].into_iter().chain(&self.parameters).map(|it| {
            cx.md_tuple([
                cx.md_constant(it.qualifier.raw()),
                it.field.to_metadata(cx),
                numbers(cx, &it.semantic_indices),
            ])
        }))
    }
}

struct Reader<'a> {
    cx: &'a Context,
    module: &'a Module,
    budget: Budget,
}

impl<'a> Reader<'a> {
    fn list(&mut self, node: Metadata, annotations: &mut TypeAnnotations) -> Result<()> {
        let cx = self.cx;
        let list = self.charge(Field::new(cx, node, "list"))?;
        let (kind, pairs) = tag_and_pairs(list)?;
        for &[subject, annotation] in pairs {
            let subject = cx.as_md_constant(subject);
            let annotation = Field::new(cx, annotation, "annotation");
            if kind == list::STRUCTS {
                let ty = subject.map(|subject| cx.constant_type(subject));
                let Some((ty, TypeKind::Struct { fields, .. })) =
                    ty.map(|ty| (ty, cx.type_kind(ty)))
                else {
                    return Err(malformed!("the list of structs names something else"));
                };
                let within = |error: Error| error.within(format_args!("`{}`", ty.display(cx)));
                annotations
                    .set_struct(ty, self.structure(annotation, fields.len()).map_err(within)?);
            } else if let Some(subject) = subject {
                // A `null` subject, which is skipped, is what is left of a function that was removed.
                let function =
                    cx.as_function(subject).and_then(|it| Some((it, self.module.function(it)?)));
                let Some((function, def)) = function else {
                    return Err(malformed!("the list of functions names something else"));
                };
                let count = cx.type_kind(def.ty()).parts().count();
                let within =
                    |error: Error| error.within(format_args!("`@{}`", Escaped(def.name())));
                annotations
                    .set_function(function, self.function(annotation, count).map_err(within)?);
            }
        }
        Ok(())
    }

    /// The size, an annotation for each of `count` fields, and then perhaps a list of tags.
    fn structure(&mut self, node: Field<'a>, count: usize) -> Result<StructAnnotation> {
        let (cx, operands) = (self.cx, self.charge(node)?.operands()?);
        let Some((&[size, ref fields @ ..], tags @ ([] | [_]))) =
            operands.split_at_checked(count + 1)
        else {
            return Err(malformed!(
                "the annotation has {} operands for {count} fields",
                operands.len()
            ));
        };
        let size = Field::new(cx, size, "size").u32()?;
        let mut annotation = StructAnnotation::new(size, Vec::with_capacity(count));
        for (index, &field) in fields.iter().enumerate() {
            let field = self.field(Field::new(cx, field, "annotation"), true);
            annotation
                .fields
                .push(field.map_err(|error| error.within(format_args!("field {index}")))?);
        }
        let Some(&Some(tags)) = tags.first() else { return Ok(annotation) };
        for property in self.charge(Field::new(cx, tags, "property list"))?.pairs()? {
            match property? {
                (template::ARGUMENTS, list) => {
                    let arguments = self.charge(list.named("list of template arguments"))?;
                    let arguments = arguments.items("template argument")?.map(template_argument);
                    annotation.template_arguments = arguments.collect::<Result<_>>()?;
                }
                (tag, field) => annotation.unknown_tags.push((tag, field.value)),
            }
        }
        Ok(annotation)
    }

    /// A bit field may not hold bit fields, so a cycle of nodes is never followed.
    fn field(&mut self, node: Field<'a>, may_hold_bit_fields: bool) -> Result<FieldAnnotation> {
        self.budget.spend(size_of::<FieldAnnotation>())?;
        let mut field = FieldAnnotation::default();
        for property in self.charge(node)?.pairs()? {
            let (tag, value) = property?;
            let number = |name| value.named(name).u32();
            match tag {
                tag::NAME => field.name = self.text(value.named("name"))?,
                tag::PRECISE => field.precise = number("`precise` flag")? != 0,
                tag::MATRIX => {
                    let shape = value.named("shape of a matrix");
                    let [rows, columns, order] =
                        shape.fields(["row count", "column count", "orientation"])?;
                    let order = Orientation::from_raw(order.u32()?);
                    field.matrix = Some(Matrix::new(rows.u32()?, columns.u32()?, order));
                }
                tag::OFFSET => field.offset = Some(number("offset")?),
                tag::SEMANTIC => field.semantic = self.text(value.named("semantic"))?,
                tag::INTERPOLATION => {
                    field.interpolation =
                        Some(InterpolationMode::from_raw(number("interpolation mode")?));
                }
                tag::COMPONENT => {
                    field.component = Some(ComponentType::from_raw(number("component type")?))
                }
                tag::USED => field.used = number("usage flag")? != 0,
                tag::RESOURCE_PROPERTIES if let Ok(words) = value.constant() => {
                    field.resource_properties = Some(words);
                }
                tag::BIT_FIELDS if may_hold_bit_fields => {
                    let nodes =
                        self.charge(value.named("list of bit fields"))?.items("bit field")?;
                    field.bit_fields =
                        nodes.map(|it| self.field(it, false)).collect::<Result<_>>()?;
                }
                tag::BIT_WIDTH => field.bit_width = Some(number("width of a bit field")?),
                tag::VECTOR_LEN => field.vector_len = Some(number("length of a vector")?),
                tag => field.unknown_tags.push((tag, value.value)),
            }
        }
        Ok(field)
    }

    /// `count` is that of the parameters and the result, which comes first.
    fn function(&mut self, node: Field<'a>, count: usize) -> Result<FunctionAnnotation> {
        let mut annotation = FunctionAnnotation::default();
        for (index, &node) in self.charge(node)?.exactly(count)?.iter().enumerate() {
            let [qualifier, field, indices] =
                Field::new(self.cx, node, "annotation of a parameter").fields([
                    "qualifier",
                    "annotation",
                    "list of semantic indices",
                ])?;
            let indices = self.charge(indices)?.items("semantic index")?.map(Field::u32);
            let parameter = ParameterAnnotation {
                qualifier: Qualifier::from_raw(qualifier.u32()?),
                field: self.field(field, true)?,
                semantic_indices: indices.collect::<Result<_, _>>()?,
            };
            match index {
                0 => annotation.result = parameter,
                _ => annotation.parameters.push(parameter),
            }
        }
        Ok(annotation)
    }

    /// Checks that `tuple` is one, and charges its operands to the budget.
    fn charge(&mut self, tuple: Field<'a>) -> Result<Field<'a>> {
        self.budget.spend(size_of_val(tuple.operands()?))?;
        Ok(tuple)
    }

    fn text(&mut self, field: Field<'a>) -> Result<Vec<u8>> {
        let text = field.bytes()?;
        self.budget.spend(text.len())?;
        Ok(text.into())
    }
}

fn template_argument(node: Field<'_>) -> Result<TemplateArgument> {
    let cx = node.cx;
    let [kind] = node.first_fields(["kind"])?;
    let value = || node.fields(["kind", "value of a template argument"])?[1].constant();
    let argument = match kind.u32() {
        Ok(template::TYPE) => Some(TemplateArgument::Type(cx.constant_type(value()?))),
        Ok(template::INTEGER) => cx.as_int(value()?).map(TemplateArgument::Integer),
        _ => node.value.map(TemplateArgument::Unknown),
    };
    Ok(argument.ok_or_else(|| node.is_not("a type or an integer"))?)
}
