//! Statements for the passes on memory: copies, casts, byte offsets, and pointers that meet.

use dxil::ir::{Type, Value};

use super::{Writer, constant};

impl Writer<'_> {
    /// A local array with no padding, and its size in bytes. It starts as a constant half of the time.
    fn dense_local(&mut self) -> (Value, u32) {
        let cx = self.cx;
        let (element, bytes) = self.pick(&[
            (cx.i32(), 4),
            (cx.f32(), 4),
            (cx.i64(), 8),
            (cx.i8(), 1),
            (cx.vector(cx.i32(), 2), 8),
        ]);
        let total = self.pick(&[8, 16, 16, 40]);
        (self.hidden_local(cx.array(element, (total / bytes).into())), total)
    }

    /// A local that other statements do not reach.
    fn hidden_local(&mut self, ty: Type) -> Value {
        let pointer = self.b.alloca(ty);
        let first = if self.rng.bool() {
            constant(self.cx, self.rng, ty).into()
        } else {
            self.value(ty, 1)
        };
        self.b.store(pointer, first);
        pointer
    }

    fn observe_element(&mut self, array: Value) {
        let len = self.cx.pointee(self.b.type_of(array)).and_then(|ty| self.cx.member_count(ty));
        let index = self.index(len.unwrap());
        let element = self.b.member_address(array, index);
        let value = self.b.load(element);
        self.observe(value);
    }

    /// The address of a byte below `end`, which is a multiple of `step`.
    fn byte_address(&mut self, object: Value, end: u32, step: u32) -> Value {
        let (bytes, index) = (
            self.b.bitcast(object, self.cx.pointer(self.cx.i8())),
            self.index(end.div_ceil(step).into()),
        );
        let offset = self.b.mul(index, step);
        self.b.gep(bytes, &[offset])
    }

    fn intrinsic(&mut self, name: &str, args: &[Value]) {
        let params = Vec::from_iter(args.iter().map(|&arg| self.b.type_of(arg)));
        let (module, ty) = (self.b.module_mut(), self.cx.function_type(self.cx.void(), &params));
        let function =
            module.function_named(name).unwrap_or_else(|| module.add_function(self.cx, name, ty));
        self.b.call(function, args);
    }

    pub(super) fn memory_statement(&mut self) {
        let cx = self.cx;
        let ((target, size), (source, source_size)) = (self.dense_local(), self.dense_local());
        match self.rng.u8(..6) {
            kind @ 0..3 => {
                let source = if kind == 1 { target } else { source };
                let most = size.min(source_size);
                let bytes = if self.rng.bool() { most } else { self.rng.u32(1..=most) };
                let step = if bytes % 4 == 0 { 4 } else { 1 };
                let [to, from] = [target, source].map(|object| match most - bytes {
                    0 => self.b.bitcast(object, cx.pointer(cx.i8())),
                    spare => self.byte_address(object, spare, step),
                });
                let len = if self.rng.u8(..4) == 0 {
                    self.index(bytes.into())
                } else {
                    self.b.value(bytes)
                };
                let (name, from) = match kind {
                    0 => ("llvm.memcpy.p0i8.p0i8.i32", from),
                    1 => ("llvm.memmove.p0i8.p0i8.i32", from),
                    _ => ("llvm.memset.p0i8.i32", self.value(cx.i8(), 0)),
                };
                self.intrinsic(name, &[to, from, len, self.b.value(step), self.b.value(false)]);
            }
            3 => {
                let (ty, bytes) =
                    self.pick(&[(cx.i8(), 1), (cx.i32(), 4), (cx.f32(), 4), (cx.i64(), 8)]);
                let [to, from] = [(); 2].map(|()| {
                    let address = self.byte_address(target, size, bytes);
                    self.b.bitcast(address, cx.pointer(ty))
                });
                let value = self.value(ty, 1);
                self.b.store(to, value);
                let value = self.b.load(from);
                self.observe(value);
            }
            4 => {
                let (condition, ty) = (self.value(cx.i1(), 1), self.pick(self.types));
                let [first, second] = [(); 2].map(|()| self.hidden_local(ty));
                let (either, value) = (self.b.select(condition, first, second), self.value(ty, 1));
                self.b.store(either, value);
                let value = self.b.load(first);
                self.observe(value);
            }
            _ => {
                // A copy, whose source may change before the copy is read.
                let whole = self.b.load(target);
                let copy = self.b.alloca(self.b.type_of(whole));
                self.b.store(copy, whole);
                self.pointers.push(target);
                self.statements(0, 3);
                self.observe_element(copy);
            }
        }
        self.observe_element(target);
        self.observe_element(source);
    }
}
