//! What a user gives a shader and gets back: resources by register, and inputs and outputs by semantic.

mod bindings;
mod buffer;
mod format;
mod number;
mod sampler;
mod texture;
mod varyings;

pub use self::bindings::{Bindings, Descriptor, Register};
pub use self::buffer::Buffer;
pub use self::format::Format;
pub(crate) use self::format::Texel;
pub use self::number::Number;
pub use self::sampler::Sampler;
pub use self::texture::Texture;
pub(crate) use self::varyings::Semantic;
pub use self::varyings::Varyings;
