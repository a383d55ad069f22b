//! Moves a shader between its editable form, and the form whose module has the `!dx.*` metadata.

use std::borrow::Cow;
use std::ops::Deref;

use dxil_container::ContainerBuilder;
use dxil_interface::Result;
use dxil_ir::{Context, Module, passes};
use dxil_resources::{Binding, Resource};

use crate::metadata::{MOVED_TO_PARTS, is_held_in_fields, replace_resources};
use crate::{Reflection, Shader, derive};

/// A shader whose module has its `!dx.*` metadata, as a file does. The validator checks this form, and a
/// container is built from it.
///
/// It dereferences to a read-only [`Shader`], so the fields and the metadata cannot drift apart. To edit it,
/// [`decode`](Self::decode) it.
#[derive(Clone, Debug)]
pub struct EncodedShader(Shader);

impl Shader {
    /// Takes the known `!dx.*` metadata out of a module, and into a shader's fields.
    ///
    /// Only the shape of the metadata is checked: a value out of range is kept for a validator to judge, and
    /// a property that is left out is zero. Usage masks come from the code where the format has none: in a
    /// library, and before validator 1.5.
    ///
    /// # Errors
    ///
    /// If the version, the shader model or the entry points are missing, a record is malformed, or records
    /// share so much that they go past a [limit](dxil_core::limits).
    pub fn from_module(cx: &Context, module: Module) -> Result<Self> {
        Ok(EncodedShader::read(cx, module)?.decode(cx))
    }

    /// Writes the fields into the module as `!dx.*` metadata. Nothing is derived.
    ///
    /// A shader that was read gets its original metadata back if no field has changed and it has not been
    /// [completed](Self::complete). Any other is written as by [`into_module`](Self::into_module).
    ///
    /// # Errors
    ///
    /// As for that, or if two exports of a library share a name.
    pub fn encode(mut self, cx: &Context) -> Result<EncodedShader> {
        if let Some(original) = self.original_metadata.take() {
            self.module.reattach(original);
            if self.has_current_metadata(cx) {
                return Ok(EncodedShader(self));
            }
        }
        self.flags = self.flags_with_choices();
        self.name_exports()?;
        self.write_metadata(cx)?;
        Ok(EncodedShader(self))
    }

    /// The module, with the fields written as `!dx.*` metadata in DXC's form and order, and with an
    /// `!llvm.ident`. The root signature and the subobjects are left out, since a container holds them in parts.
    ///
    /// # Errors
    ///
    /// If a shader that is not a library does not have exactly one entry point of a stage that it can hold, or
    /// an entry point's root signature breaks a rule.
    pub fn into_module(mut self, cx: &Context) -> Result<Module> {
        self.write_metadata(cx)?;
        Ok(self.module)
    }
}

impl EncodedShader {
    /// Reads a module's metadata, and leaves the module as it is. It does not look at the code.
    ///
    /// # Errors
    ///
    /// As for [`Shader::from_module`].
    pub fn read(cx: &Context, module: Module) -> Result<Self> {
        let (mut shader, errors) = Shader::read_metadata(cx, &module);
        if let Some(error) = errors.into_iter().next() {
            return Err(error);
        }
        shader.module = module;
        Ok(Self(shader))
    }

    /// Takes the metadata out of the module, so that the shader can be edited.
    pub fn decode(self, cx: &Context) -> Shader {
        let mut shader = self.0;
        shader.original_metadata = Some(shader.module.detach_named_metadata(is_held_in_fields));
        derive::add_unrecorded_usage(cx, &mut shader);
        shader
    }

    /// The shader with the metadata still in its module, for a tool that edits the module directly. Changes
    /// to the fields no longer reach that metadata.
    pub fn into_inner(self) -> Shader {
        self.0
    }

    /// See [`Shader::set_reflection`].
    pub fn set_reflection(&mut self, reflection: Reflection) {
        self.0.set_reflection(reflection);
    }

    /// See [`Shader::strip_debug_info`].
    pub fn strip_debug_info(&mut self, cx: &Context) {
        self.0.strip_debug_info(cx);
    }

    /// Removes the names and annotations that only reflection needs, and returns whether there were any.
    pub fn strip_reflection(&mut self, cx: &Context) -> bool {
        self.0.strip_reflection(cx)
    }

    /// Moves resources in the code and in the metadata, and changes nothing else.
    ///
    /// # Errors
    ///
    /// As for [`ResourceTable::rebind`](dxil_resources::ResourceTable::rebind).
    pub fn rebind(&mut self, cx: &Context, place: impl FnMut(&Resource) -> Binding) -> Result<()> {
        let Shader { module, resources, .. } = &mut self.0;
        resources.rebind(cx, module, place)?;
        replace_resources(cx, module, resources);
        Ok(())
    }

    /// The shader as its `DXIL` part holds it: with no debug info, and none of the metadata that moves to
    /// other parts. Names stay, as no rule is about them and findings show them.
    pub fn as_shipped(&self, cx: &Context) -> Cow<'_, Self> {
        let mut shader = Cow::Borrowed(self);
        for name in MOVED_TO_PARTS {
            if self.module.named_metadata(name).is_some() {
                shader.to_mut().0.module.remove_named_metadata(name);
            }
        }
        if passes::has_debug_info(cx, &self.module) {
            shader.to_mut().0.strip_debug_info(cx);
        }
        if !self.ships_reflection() && self.has_strippable_annotations() {
            shader.to_mut().0.strip_annotations(cx);
        }
        shader
    }

    /// The container's parts, in DXC's order. Nothing is validated, and [`ContainerBuilder::finish`] signs.
    ///
    /// A module with debug info goes into `ILDB` whole, and into `DXIL` stripped. Names and layouts go where
    /// [`Options::reflection`](crate::Options::reflection) says.
    ///
    /// # Errors
    ///
    /// If the root signature breaks a rule, something does not fit its part, or the shader was read from a
    /// container that is not intact.
    pub fn into_container(self, cx: &Context) -> Result<ContainerBuilder<'static>> {
        self.0.build_parts(cx)
    }
}

impl Deref for EncodedShader {
    type Target = Shader;

    fn deref(&self) -> &Shader {
        &self.0
    }
}
