//! Microsoft's `dxil.dll`, through its COM interfaces in `dxcapi.h`.

#![expect(unsafe_code, reason = "it calls a C++ library")]

use std::ffi::c_void;
use std::path::Path;
use std::{mem, ptr, slice};

use anyhow::{Result, ensure};

type Object = *mut *const [*const c_void; 8];
type Guid = [u8; 16];

const fn guid(value: u128) -> Guid {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = value.to_be_bytes();
    [d, c, b, a, f, e, h, g, i, j, k, l, m, n, o, p]
}

const CLSID_DXC_VALIDATOR: Guid = guid(0x8ca3e215_f728_4cf3_8cdd_88af917587a1);
const IID_DXC_VALIDATOR: Guid = guid(0xa6e82bd2_1fd7_4826_9811_2857e797f49a);
const IID_DXC_BLOB: Guid = guid(0x8ba5fb08_5195_40e2_ac58_0d989c3a0102);
const IID_UNKNOWN: Guid = guid(0x00000000_0000_0000_c000_000000000046);
const E_NOINTERFACE: i32 = 0x8000_4002_u32.cast_signed();
/// The validator signs the blob that it is given.
const IN_PLACE_EDIT: u32 = 1;

/// Calls the method in a slot of an object's table. The caller vouches for the signature.
macro_rules! call {
    ($object:expr, $slot:literal, fn($($ty:ty),*) -> $result:ty $(, $argument:expr)*) => {
        mem::transmute::<*const c_void, unsafe extern "system" fn(Object $(, $ty)*) -> $result>(
            (**$object)[$slot],
        )($object $(, $argument)*)
    };
}

/// An `IDxcBlob` over bytes that outlive the call that it is passed to.
#[repr(C)]
struct Blob {
    methods: *const [*const c_void; 5],
    bytes: *mut u8,
    size: usize,
}

extern "system" fn query(blob: *mut Blob, id: &Guid, found: &mut *mut Blob) -> i32 {
    let is_known = [IID_UNKNOWN, IID_DXC_BLOB].contains(id);
    *found = if is_known { blob } else { ptr::null_mut() };
    if is_known { 0 } else { E_NOINTERFACE }
}

extern "system" fn reference_count(_: &Blob) -> u32 {
    1
}

extern "system" fn blob_bytes(blob: &Blob) -> *mut u8 {
    blob.bytes
}

extern "system" fn blob_size(blob: &Blob) -> usize {
    blob.size
}

pub(crate) struct Validator {
    object: Object,
    _library: libloading::Library,
}

impl Validator {
    pub(crate) fn load(path: &Path) -> Result<Self> {
        let mut object = ptr::null_mut();
        // SAFETY: the library is Microsoft's, by its pinned digest, and this is its entry point's signature.
        let (library, status) = unsafe {
            let library = libloading::Library::new(path)?;
            let create: unsafe extern "system" fn(&Guid, &Guid, &mut Object) -> i32 =
                *library.get(b"DxcCreateInstance")?;
            (library, create(&CLSID_DXC_VALIDATOR, &IID_DXC_VALIDATOR, &mut object))
        };
        ensure!(status == 0, "DxcCreateInstance failed with {status:#x}");
        Ok(Self { object, _library: library })
    }

    /// Validates a container and sets its digest, or gives the validator's reasons.
    pub(crate) fn sign(&self, container: &mut [u8]) -> Result<(), String> {
        let methods = [
            query as *const c_void,
            reference_count as _,
            reference_count as _,
            blob_bytes as _,
            blob_size as _,
        ];
        let mut blob =
            Blob { methods: &methods, bytes: container.as_mut_ptr(), size: container.len() };
        let (mut result, mut errors): (Object, Object) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: the slots are `IDxcValidator::Validate`, `IDxcOperationResult::GetStatus` and `GetErrorBuffer`,
        // `IDxcBlob::GetBufferPointer` and `GetBufferSize`, and `Release`. No object is used if it is null or released.
        unsafe {
            let mut status = call!(
                self.object,
                3,
                fn(&mut Blob, u32, &mut Object) -> i32,
                &mut blob,
                IN_PLACE_EDIT,
                &mut result
            );
            if result.is_null() {
                return Err(format!("the validator failed with {status:#x}"));
            }
            call!(result, 3, fn(&mut i32) -> i32, &mut status);
            call!(result, 5, fn(&mut Object) -> i32, &mut errors);
            let mut text = format!("status {status:#x}");
            if !errors.is_null() {
                let (start, size) =
                    (call!(errors, 3, fn() -> *const u8), call!(errors, 4, fn() -> usize));
                if size > 0 {
                    text = String::from_utf8_lossy(slice::from_raw_parts(start, size))
                        .replace('\0', "");
                }
                call!(errors, 2, fn() -> u32);
            }
            call!(result, 2, fn() -> u32);
            if status == 0 { Ok(()) } else { Err(text) }
        }
    }
}
