//! Escape analysis: finds the allocas and variables that can be split, and how their members are indexed.
//!
//! Each has a tree that follows its type, in which all elements of an array share one node.

use dxil_core::limits;

use super::shapes::Shapes;
use crate::inst::Operation;
use crate::optimizer::Pipeline;
use crate::optimizer::intrinsics::is_plain;
use crate::optimizer::legalize::wider_int;
use crate::{
    AddressSpace, Body, Cfg, Constant, ConstantKind, Context, GlobalVariable, HandleMap, Inst,
    InstKind, Module, Type, TypeKind, Value, ValueKind, reach,
};

/// A position in [`Objects::nodes`].
pub(super) type NodeId = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum StorageClass {
    Stack,
    Private(GlobalVariable),
    Shared(GlobalVariable),
}

#[derive(Clone, Copy)]
pub(super) struct Object {
    pub(super) class: StorageClass,
    pub(super) root: NodeId,
    /// Its address is used for more than loads and stores.
    pub(super) escapes: bool,
    /// It has pointer arithmetic between its elements, or is groupshared and has a chain of `getelementptr`s.
    has_illegal_geps: bool,
    pub(super) is_read: bool,
    pub(super) is_written: bool,
    /// A function uses it that may run more than once in an invocation.
    pub(super) outlives_a_call: bool,
    /// The decision: whether its accesses go to new storage.
    pub(super) is_split: bool,
}

impl Object {
    pub(super) fn is_used(self) -> bool {
        self.is_read || self.is_written
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) ty: Type,
    pub(super) object: u32,
    pub(super) parent: Option<NodeId>,
    /// The nodes of a struct's fields follow each other. They are made on demand.
    pub(super) first_child: Option<NodeId>,
    /// Whether this array or vector stays a dimension of an array in memory.
    pub(super) is_indexed: bool,
}

pub(super) struct Objects<'a> {
    cx: &'a Context,
    pub(super) objects: Vec<Object>,
    pub(super) nodes: Vec<Node>,
    pub(super) variables: HandleMap<GlobalVariable, Option<NodeId>>,
}

/// The type in which memory holds a value: DXIL has no `i1` or `i8` there.
pub(super) fn stored_type(cx: &Context, ty: Type) -> Type {
    if ty == cx.i1() { cx.i32() } else { wider_int(cx, ty).unwrap_or(ty) }
}

impl<'a> Objects<'a> {
    /// Starts with the module's private and groupshared variables.
    pub(super) fn new(
        cx: &'a Context,
        module: &Module,
        shapes: &mut Shapes<'_>,
        pipeline: &Pipeline<'_>,
    ) -> Self {
        let mut all =
            Self { cx, objects: Vec::new(), nodes: Vec::new(), variables: HandleMap::new() };
        for (variable, def) in module.variables().filter(|entry| !pipeline.is_kept(entry.0.into()))
        {
            let class = match cx.address_space(cx.constant_type(variable)) {
                Some(AddressSpace::GROUP_SHARED) => StorageClass::Shared(variable),
                Some(AddressSpace::DEFAULT) if def.linkage.is_local() => {
                    StorageClass::Private(variable)
                }
                _ => continue,
            };
            all.variables[variable] = Some(all.add(class, def.ty(), shapes));
        }
        all.escape_within(module.variables().filter_map(|(_, def)| def.initializer));
        all
    }

    fn add(&mut self, class: StorageClass, ty: Type, shapes: &mut Shapes<'_>) -> NodeId {
        let root = self.nodes.len() as NodeId;
        self.add_node(ty, self.objects.len() as u32, None, class);
        self.objects.push(Object {
            class,
            root,
            escapes: shapes.parts(ty) > limits::MAX_CONSTANT_SIZE,
            has_illegal_geps: false,
            is_read: false,
            is_written: false,
            outlives_a_call: false,
            is_split: false,
        });
        root
    }

    fn add_node(&mut self, ty: Type, object: u32, parent: Option<NodeId>, class: StorageClass) {
        let is_indexed = matches!(class, StorageClass::Shared(_)) && self.is_sequence(ty);
        self.nodes.push(Node { ty, object, parent, first_child: None, is_indexed });
    }

    fn is_sequence(&self, ty: Type) -> bool {
        matches!(self.cx.type_kind(ty), TypeKind::Array { .. } | TypeKind::Vector { .. })
    }

    #[inline]
    pub(super) fn node(&self, node: NodeId) -> Node {
        self.nodes[node as usize]
    }

    #[inline]
    pub(super) fn object(&self, node: NodeId) -> Object {
        self.objects[self.node(node).object as usize]
    }

    fn object_mut(&mut self, node: NodeId) -> &mut Object {
        &mut self.objects[self.nodes[node as usize].object as usize]
    }

    /// The node of a struct's field, or of any element of an array or a vector.
    pub(super) fn child(&mut self, parent: NodeId, index: u64) -> NodeId {
        let Node { ty, object, first_child, .. } = self.node(parent);
        let kind = self.cx.type_kind(ty);
        let first = first_child.unwrap_or_else(|| {
            let (first, class) = (self.nodes.len() as NodeId, self.object(parent).class);
            for part in kind.parts() {
                self.add_node(part, object, Some(parent), class);
            }
            *self.nodes[parent as usize].first_child.insert(first)
        });
        if matches!(kind, TypeKind::Struct { .. }) { first + index as NodeId } else { first }
    }

    /// Leaves the large arrays at a node in memory, since a constant fills them in a few instructions there.
    /// The verifier limits how deep types nest.
    fn keep_large_arrays(&mut self, node: NodeId, shapes: &mut Shapes<'_>) {
        const LARGE: u32 = 1024;
        let ty = self.node(node).ty;
        if shapes.parts(ty) <= LARGE || self.object(node).escapes {
            return;
        }
        self.nodes[node as usize].is_indexed |= self.is_sequence(ty);
        for index in 0..self.cx.type_kind(ty).parts().count() {
            let child = self.child(node, index as u64);
            self.keep_large_arrays(child, shapes);
        }
    }

    /// Whether a node is in an array that stays one in memory.
    pub(super) fn is_in_array(&self, node: NodeId) -> bool {
        std::iter::successors(self.node(node).parent, |&it| self.node(it).parent)
            .any(|it| self.node(it).is_indexed)
    }

    /// Whether a node is loaded and stored as one value. A vector is not, once its components are addressed.
    pub(super) fn is_leaf(&self, node: NodeId, shapes: &mut Shapes<'_>) -> bool {
        let Node { ty, first_child, .. } = self.node(node);
        shapes.is_whole(ty)
            && first_child.is_none()
            && (ty == self.cx.i1() || self.cx.scalar_type(ty) != self.cx.i1())
    }

    /// Notes how a function uses each object, and gives the roots of its allocas.
    pub(super) fn scan(
        &mut self,
        body: &Body,
        cfg: &Cfg,
        is_entry: bool,
        shapes: &mut Shapes<'_>,
    ) -> Vec<(Inst, NodeId)> {
        let mut scan = Scan { pointers: HandleMap::new(), is_entry, all: self };
        let (mut allocas, mut phis) = (Vec::new(), Vec::new());
        for inst in cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block)) {
            let operands = body.operands(inst);
            match body.operation(inst) {
                Operation::Alloca { ty, .. } if scan.all.cx.as_uint(operands[0]) == Some(1) => {
                    let root = scan.all.add(StorageClass::Stack, ty, shapes);
                    scan.pointers[inst] = Some(root);
                    allocas.push((inst, root));
                }
                // An alloca comes before its uses, but for phis.
                Operation::Phi => phis.push(inst),
                _ if scan.all.objects.is_empty() => {}
                Operation::GetElementPtr { .. } => {
                    scan.pointers[inst] = scan.step(operands[0], &operands[1..]);
                }
                Operation::Load(access) => {
                    scan.access(operands[0], (true, false), is_plain(access))
                }
                Operation::Store(access) => {
                    scan.escape(operands[0]);
                    if let (Some(_), Some(node)) =
                        (operands[0].as_constant(), scan.target(operands[1]))
                    {
                        scan.all.keep_large_arrays(node, shapes);
                    }
                    scan.access(operands[1], (false, true), is_plain(access));
                }
                Operation::AtomicRmw(..) | Operation::CmpXchg { .. } => {
                    scan.access(operands[0], (true, true), false);
                }
                Operation::Binary(..) | Operation::FCmp(..) => {}
                _ => scan.escape_all(operands),
            }
        }
        for phi in phis {
            scan.escape_all(body.operands(phi));
        }
        allocas
    }

    fn escape_within(&mut self, constants: impl Iterator<Item = Constant>) {
        let mut found = reach::Constants::default();
        for constant in constants {
            found.add(constant);
        }
        while let Some(constant) = found.next(self.cx) {
            if let Some(root) =
                self.cx.as_variable(constant).and_then(|variable| self.variables[variable])
            {
                self.object_mut(root).escapes = true;
            }
        }
    }

    /// Decides which objects are split, and marks the other private ones that nothing writes as constant.
    pub(super) fn decide(&mut self, module: &mut Module, shapes: &mut Shapes<'_>) {
        for at in 0..self.objects.len() {
            let object = self.objects[at];
            if object.escapes {
                continue;
            }
            let root = self.node(object.root);
            let is_array = root.is_indexed && self.cx.vector_len(root.ty).is_none();
            let leaf = if is_array { self.child(object.root, 0) } else { object.root };
            let ty = self.node(leaf).ty;
            let is_legal = self.is_leaf(leaf, shapes) && stored_type(self.cx, ty) == ty;
            let needs_memory = match object.class {
                StorageClass::Stack => object.is_read && is_array,
                StorageClass::Private(_) => {
                    object.is_read && (is_array || (object.is_written && object.outlives_a_call))
                }
                StorageClass::Shared(_) => true,
            };
            self.objects[at].is_split = !(is_legal && needs_memory) || object.has_illegal_geps;
            if let StorageClass::Private(variable) = object.class {
                module[variable].is_constant |= !object.is_written;
            }
        }
    }
}

/// The walk through one function.
struct Scan<'s, 'a> {
    all: &'s mut Objects<'a>,
    pointers: HandleMap<Inst, Option<NodeId>>,
    is_entry: bool,
}

impl Scan<'_, '_> {
    /// The node that a value points at. Recursion is safe here, as the nesting of constants is limited.
    #[inline]
    fn target(&mut self, value: Value) -> Option<NodeId> {
        let constant = match value.kind() {
            ValueKind::Inst(inst) => return self.pointers[inst],
            ValueKind::Constant(constant) => constant,
            _ => return None,
        };
        match self.all.cx.constant_kind(constant) {
            ConstantKind::Variable(variable) => {
                let root = self.all.variables[variable]?;
                self.all.object_mut(root).outlives_a_call |= !self.is_entry;
                Some(root)
            }
            ConstantKind::Expr(expr)
                if let InstKind::GetElementPtr { pointer, indices, .. } = expr.kind() =>
            {
                self.step(pointer, indices)
            }
            kind => {
                for part in kind.parts() {
                    self.escape(part.into());
                }
                None
            }
        }
    }

    fn step(&mut self, pointer: Value, indices: &[Value]) -> Option<NodeId> {
        let mut node = self.target(pointer)?;
        let (cx, all) = (self.all.cx, &mut *self.all);
        let object = all.object_mut(node);
        object.has_illegal_geps |=
            pointer.as_inst().is_some() && matches!(object.class, StorageClass::Shared(_));
        let Some((&first, path)) = indices.split_first() else { return Some(node) };
        if !cx.is_zero(first) {
            // The step may cross from one row into the next, so every array right around it stays.
            let mut outer = node;
            while let Some(parent) =
                all.node(outer).parent.filter(|&p| all.is_sequence(all.node(p).ty))
            {
                all.nodes[parent as usize].is_indexed = true;
                outer = parent;
            }
            // From a field of a struct, it may also cross into the next field.
            let is_field = all.node(outer).parent.is_some();
            let object = all.object_mut(node);
            object.has_illegal_geps = true;
            object.escapes |= outer == node || is_field;
        }
        for &index in path {
            let constant = cx.as_uint(index);
            all.nodes[node as usize].is_indexed |= constant.is_none();
            node = all.child(node, constant.unwrap_or(0));
        }
        Some(node)
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some(node) = self.target(value) {
            self.all.object_mut(node).escapes = true;
        }
    }

    fn escape_all(&mut self, values: &[Value]) {
        for &value in values {
            self.escape(value);
        }
    }

    fn access(&mut self, pointer: Value, (reads, writes): (bool, bool), is_plain: bool) {
        let Some(node) = self.target(pointer) else { return };
        let (cx, ty) = (self.all.cx, self.all.node(node).ty);
        let object = self.all.object_mut(node);
        object.is_read |= reads;
        object.is_written |= writes;
        let allows_atomics =
            matches!(object.class, StorageClass::Shared(_)) && stored_type(cx, ty) == ty;
        object.escapes |= !(is_plain || allows_atomics);
    }
}
