//! The minimum of COM needed to call DXC: identifiers, owned pointers and method tables.
#![expect(unsafe_code, reason = "DXC has only a C++ interface")]

use std::ffi::c_void;
use std::{ptr, slice};

use crate::child::Failure;

#[repr(C)]
pub(super) struct Guid(u32, u16, u16, [u8; 8]);

impl Guid {
    /// The identifier whose digits, in their printed order, are those of `n`.
    pub(super) const fn new(n: u128) -> Self {
        Self((n >> 96) as u32, (n >> 80) as u16, (n >> 64) as u16, (n as u64).to_be_bytes())
    }
}

/// An owned COM pointer, or null.
#[repr(transparent)]
pub(super) struct Object(pub(super) *mut c_void);

/// Calls the method in a slot of an object's table. The caller vouches for its signature.
macro_rules! call {
    ($object:expr, $slot:expr, ($($arg:expr => $type:ty),*) -> $result:ty) => {{
        let this: *mut std::ffi::c_void = $object.0;
        assert!(!this.is_null(), "DXC returned no object");
        let table = *this.cast::<*const unsafe extern "C" fn(*mut std::ffi::c_void $(, $type)*) -> $result>();
        (*table.add($slot))(this $(, $arg)*)
    }};
}

/// Calls a method whose last parameter receives a new object.
macro_rules! make {
    ($object:expr, $slot:expr $(, $arg:expr => $type:ty)*) => {{
        let mut made = Object::NULL;
        check(call!($object, $slot, ($($arg => $type,)* &mut made => &mut Object) -> i32)).map(|()| made)
    }};
}

pub(super) use {call, make};

const RELEASE: usize = 2;
const GET_BUFFER_POINTER: usize = 3;
const GET_BUFFER_SIZE: usize = 4;

impl Object {
    pub(super) const NULL: Self = Self(ptr::null_mut());

    /// Copies a blob's contents.
    ///
    /// # Safety
    /// The object is null or an `IDxcBlob`.
    pub(super) unsafe fn bytes(&self) -> Vec<u8> {
        if self.0.is_null() {
            return Vec::new();
        }
        // SAFETY: these are `IDxcBlob`'s methods, and the blob outlives the copy.
        unsafe {
            match call!(self, GET_BUFFER_SIZE, () -> usize) {
                0 => Vec::new(),
                size => {
                    let start = call!(self, GET_BUFFER_POINTER, () -> *const u8);
                    slice::from_raw_parts(start, size).to_vec()
                }
            }
        }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        if !self.0.is_null() {
            // SAFETY: every object is an `IUnknown`, and we hold one reference.
            unsafe { call!(self, RELEASE, () -> u32) };
        }
    }
}

pub(super) fn check(hresult: i32) -> Result<(), Failure> {
    if hresult < 0 { Err(Failure::Refused(format!("HRESULT {hresult:#010x}"))) } else { Ok(()) }
}
