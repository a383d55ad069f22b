//! Reading inputs and writing outputs from an entry point's code.

use dxil_core::{ComponentType, SemanticKind};
use dxil_ir::{Builder, IntPredicate, IntoValue, Type, Value};
use dxil_ops::BuilderExt;
use dxil_resources::{Operands, Values};
use smallvec::SmallVec;

use super::{COLUMNS, Interpretation, SignaturePoint, semantic_name};

/// The index of a row, a vertex or a primitive. It is made from a `u32` or from a [`Value`] of type `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subscript {
    /// A number that is known.
    Constant(u32),
    /// A number that the code computes.
    Value(Value),
}

impl From<u32> for Subscript {
    fn from(number: u32) -> Self {
        Self::Constant(number)
    }
}

impl From<Value> for Subscript {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Subscript {
    fn value(self, b: &Builder<'_>) -> Value {
        match self {
            Self::Constant(number) => b.value(number),
            Self::Value(value) => value,
        }
    }
}

/// Where a pixel shader evaluates an input, in place of where its interpolation mode says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Evaluation {
    /// At the centroid of the covered samples.
    Centroid,
    /// At the sample with this index.
    Sample(Value),
    /// At this offset from the pixel's centre in `x` and `y`, in sixteenths of a pixel.
    Offset(Value, Value),
    /// At one of the primitive's three vertices (shader model 6.1). The input must not be interpolated.
    Vertex(u8),
}

/// What reads and writes need to know of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Port {
    pub(super) point: SignaturePoint,
    pub(super) kind: SemanticKind,
    /// The element's position, if it has an element.
    pub(super) id: u32,
    pub(super) component: ComponentType,
    pub(super) rows: u32,
    pub(super) columns: u8,
    pub(super) row: Option<Subscript>,
    /// The vertex, control point or primitive.
    pub(super) item: Option<Subscript>,
}

/// An input of an entry point, to read in its code.
///
/// Each component is a scalar of the element's type, and an `I1` is an `i1`. A wrong use fails the builder.
///
/// ```
/// use dxil_core::{ComponentType, ShaderKind};
/// use dxil_ir::{Builder, Context, Module};
/// use dxil_interface::signature::{Element, Signatures};
///
/// let mut signatures = Signatures::new(ShaderKind::GEOMETRY);
/// let corners = signatures.add_input(Element::new("SV_Position", ComponentType::F32, 4))?;
/// let position = signatures.add_output(Element::new("SV_Position", ComponentType::F32, 4))?;
///
/// # let cx = Context::new();
/// # let mut module = Module::new();
/// # let main = module.add_function(&cx, "main", cx.function_type(cx.void(), &[]));
/// let mut b = Builder::new(&cx, &mut module, main);
/// let last = corners.vertex(2).load(&mut b);
/// position.store(&mut b, last);
/// # b.ret_void();
/// # b.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input(pub(super) Port);

/// An output of an entry point, to write in its code. Components are typed as for an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output(pub(super) Port);

impl Input {
    /// Selects a row of an array. The default is the first.
    #[must_use]
    pub fn row(self, row: impl Into<Subscript>) -> Self {
        Self(Port { row: Some(row.into()), ..self.0 })
    }

    /// Selects a vertex or control point, as a hull, domain or geometry shader must.
    #[must_use]
    pub fn vertex(self, vertex: impl Into<Subscript>) -> Self {
        Self(Port { item: Some(vertex.into()), ..self.0 })
    }

    /// Reads every column.
    #[track_caller]
    pub fn load(self, b: &mut Builder<'_>) -> Values {
        self.0.read_all(b, None)
    }

    /// Reads one column.
    #[track_caller]
    pub fn load_column(self, b: &mut Builder<'_>, column: u8) -> Value {
        self.0.read(b, column, None)
    }

    /// Reads every column of a pixel shader's input at another position in the pixel.
    #[track_caller]
    pub fn evaluate(self, b: &mut Builder<'_>, at: Evaluation) -> Values {
        self.0.read_all(b, Some(at))
    }
}

impl Output {
    /// Selects a row of an array. The default is the first.
    #[must_use]
    pub fn row(self, row: impl Into<Subscript>) -> Self {
        Self(Port { row: Some(row.into()), ..self.0 })
    }

    /// Selects a vertex, as a mesh shader must to write, or a control point, as a hull shader must to
    /// [`load`](Self::load).
    #[must_use]
    pub fn vertex(self, vertex: impl Into<Subscript>) -> Self {
        Self(Port { item: Some(vertex.into()), ..self.0 })
    }

    /// Selects a primitive, as a mesh shader must.
    #[must_use]
    pub fn primitive(self, primitive: impl Into<Subscript>) -> Self {
        self.vertex(primitive)
    }

    /// Writes every column.
    #[track_caller]
    pub fn store(self, b: &mut Builder<'_>, values: impl Operands) {
        let values = Values::of(b, values);
        if values.len() != self.0.columns.into() {
            let fault = format!("has {} columns, and is given {}", self.0.columns, values.len());
            self.0.fail(b, &fault);
            return;
        }
        for (column, &value) in (0..).zip(&values) {
            self.store_column(b, column, value);
        }
    }

    /// Writes one column.
    #[track_caller]
    pub fn store_column(self, b: &mut Builder<'_>, column: u8, value: impl IntoValue) {
        let port = self.0;
        let is_mesh = matches!(
            port.point,
            SignaturePoint::MESH_VERTEX_OUT | SignaturePoint::MESH_PRIMITIVE_OUT
        );
        let Some((row, item)) = port.subscripts(b, column, is_mesh) else { return };
        let mut value = b.value(value);
        if b.type_of(value) != port.ty(b) {
            let fault = format!("holds {}, and is given a value of another type", port.component);
            port.fail(b, &fault);
            return;
        }
        if port.component == ComponentType::I1 {
            value = b.zext(value, b.context().i32());
        }
        match port.point {
            SignaturePoint::PATCH_OUT => b.dx().store_patch_constant(port.id, row, column, value),
            SignaturePoint::MESH_VERTEX_OUT => {
                b.dx().store_vertex_output(port.id, row, column, value, item)
            }
            SignaturePoint::MESH_PRIMITIVE_OUT => {
                b.dx().store_primitive_output(port.id, row, column, value, item)
            }
            _ => b.dx().store_output(port.id, row, column, value),
        }
    }

    /// Reads every column of what a hull shader wrote for a control point, in its patch constant function.
    #[track_caller]
    pub fn load(self, b: &mut Builder<'_>) -> Values {
        self.0.read_all(b, None)
    }
}

impl Port {
    /// The type of a component in code.
    fn ty(self, b: &Builder<'_>) -> Type {
        dxil_resources::component_type(b.context(), self.component)
    }

    #[cold]
    #[track_caller]
    fn fail(self, b: &mut Builder<'_>, fault: &str) -> Value {
        let role = if self.point.is_input() { "input" } else { "output" };
        let name = semantic_name(self.kind).map_or(self.id.to_string(), |name| format!("`{name}`"));
        b.fail(self.ty(b), format_args!("{role} {name} {fault}"))
    }

    /// The operands for the row and for the vertex or primitive, or `None` once the builder has failed.
    #[track_caller]
    fn subscripts(self, b: &mut Builder<'_>, column: u8, per_item: bool) -> Option<(Value, Value)> {
        let cx = b.context();
        let row = self.row.unwrap_or(Subscript::Constant(0)).value(b);
        let fault = match (cx.as_uint(row), self.item) {
            _ if column >= self.columns => format!("has no column {column}"),
            (Some(row), _) if row >= self.rows.into() => format!("has no row {row}"),
            (_, Some(item)) if per_item => return Some((row, item.value(b))),
            (_, None) if !per_item => return Some((row, cx.undef(cx.i32()).into())),
            (_, Some(_)) => "takes no vertex or primitive here".into(),
            _ if self.point == SignaturePoint::MESH_PRIMITIVE_OUT => "needs a `primitive`".into(),
            _ => "needs a `vertex`".into(),
        };
        self.fail(b, &fault);
        None
    }

    #[track_caller]
    fn read_all(self, b: &mut Builder<'_>, at: Option<Evaluation>) -> Values {
        // `#[track_caller]` does not reach through a closure.
        let mut values = SmallVec::<[Value; COLUMNS as usize]>::new();
        for column in 0..self.columns {
            values.push(self.read(b, column, at));
        }
        Values::of(b, &values[..])
    }

    #[track_caller]
    fn read(self, b: &mut Builder<'_>, column: u8, at: Option<Evaluation>) -> Value {
        use SignaturePoint as P;
        let cx = b.context();
        let per_vertex = matches!(
            self.point,
            P::HULL_POINT_IN | P::HULL_POINT_OUT | P::DOMAIN_POINT_IN | P::GEOMETRY_VERTEX_IN
        );
        let Some((row, vertex)) = self.subscripts(b, column, per_vertex) else {
            return cx.undef(self.ty(b)).into();
        };
        let has_own_op = matches!(
            self.point.interpretation(self.kind),
            Interpretation::Shadow | Interpretation::NotInSignature
        );
        let is_bool = self.component == ComponentType::I1;
        let (id, ty) = (self.id, if is_bool { cx.i32() } else { self.ty(b) });
        let value = match (at, self.point) {
            (Some(_), point) if has_own_op || point != P::PIXEL_IN => {
                return self.fail(b, "is not one that a pixel shader interpolates");
            }
            (Some(Evaluation::Centroid), _) => b.dx().eval_centroid(ty, id, row, column),
            (Some(Evaluation::Sample(i)), _) => b.dx().eval_sample_index(ty, id, row, column, i),
            (Some(Evaluation::Offset(x, y)), _) => b.dx().eval_snapped(ty, id, row, column, x, y),
            (Some(Evaluation::Vertex(i)), _) => b.dx().attribute_at_vertex(ty, id, row, column, i),
            _ if has_own_op => self.read_system_value(b, column),
            (_, P::PATCH_IN) => b.dx().load_patch_constant(ty, id, row, column),
            (_, P::HULL_POINT_OUT) => b.dx().load_output_control_point(ty, id, row, column, vertex),
            (_, point) if point.is_input() => b.dx().load_input(ty, id, row, column, vertex),
            _ => return self.fail(b, "cannot be read: only a hull shader's control points can"),
        };
        if is_bool { b.icmp(IntPredicate::Ne, value, 0u32) } else { value }
    }

    #[track_caller]
    fn read_system_value(self, b: &mut Builder<'_>, column: u8) -> Value {
        match self.kind {
            SemanticKind::DISPATCH_THREAD_ID => b.dx().thread_id(u32::from(column)),
            SemanticKind::GROUP_ID => b.dx().group_id(u32::from(column)),
            SemanticKind::GROUP_THREAD_ID => b.dx().thread_id_in_group(u32::from(column)),
            SemanticKind::GROUP_INDEX => b.dx().flattened_thread_id_in_group(),
            SemanticKind::DOMAIN_LOCATION => b.dx().domain_location(column),
            SemanticKind::OUTPUT_CONTROL_POINT_ID => b.dx().output_control_point_id(),
            SemanticKind::GS_INSTANCE_ID => b.dx().gs_instance_id(),
            SemanticKind::PRIMITIVE_ID => b.dx().primitive_id(),
            SemanticKind::SAMPLE_INDEX => b.dx().sample_index(),
            SemanticKind::COVERAGE => b.dx().coverage(),
            SemanticKind::INNER_COVERAGE => b.dx().inner_coverage(),
            SemanticKind::VIEW_ID => b.dx().view_id(),
            SemanticKind::START_VERTEX_LOCATION => b.dx().start_vertex_location(),
            SemanticKind::START_INSTANCE_LOCATION => b.dx().start_instance_location(),
            // Only `SV_CullPrimitive` is left, and a pixel that runs was not culled.
            _ => b.value(0u32),
        }
    }
}
