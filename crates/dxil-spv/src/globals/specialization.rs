//! The values that the options give to specialization constants.

use dxil::Escaped;
use dxil::ir::eval;
use spirv::Decoration;

use super::{Globals, Kind};
use crate::error::{Error, ErrorKind, Result};
use crate::module::Id;
use crate::{Module, Options};

/// Fails if an override names no constant of the module or of its neighbours.
pub(crate) fn check_overrides(module: &Module, options: &Options<'_>) -> Result<()> {
    let mut unknown = options.overrides.clone();
    let neighbours = [options.next, options.previous].into_iter().flatten().map(|it| it.module);
    for module in neighbours.chain([module]).filter(|_| !options.overrides.is_empty()) {
        for key in module.override_keys() {
            unknown.remove(&key);
        }
    }
    match unknown.first_key_value() {
        Some((key, _)) => {
            let message = format_args!(
                "no specialization constant has the id or the name `{}`",
                Escaped(key)
            );
            Err(Error::new(ErrorKind::Override, message))
        }
        None => Ok(()),
    }
}

impl Globals<'_> {
    /// The bits that the options give to the scalar constant `id`, of type `ty`.
    pub(super) fn specialized(&self, id: Id, ty: Id, options: &Options<'_>) -> Result<Option<u64>> {
        let Some(spec_id) = self.module.decorations.get(id, Decoration::SpecId) else {
            return Ok(None);
        };
        let (kind, bits) =
            (&self.ty(ty)?.kind, self.cx.number_bits(self.value_type(ty)?).unwrap_or(1));
        let Some((key, &value)) =
            self.module.keys_of(id, spec_id).find_map(|key| options.overrides.get_key_value(&key))
        else {
            let given = options.specializations.get(&spec_id).copied();
            return Ok(given.map(|given| if bits == 1 { (given != 0).into() } else { given }));
        };
        let encoded = match *kind {
            Kind::Int { is_signed } => {
                let least = if is_signed { -(1i128 << (bits - 1)) } else { 0 };
                let fits =
                    value.is_finite() && (least..least + (1 << bits)).contains(&(value as i128));
                fits.then_some(value as i128 as u64)
            }
            Kind::Float => {
                let rounded = eval::from_float(value, bits);
                (eval::to_float(rounded, bits).is_finite() == value.is_finite()).then_some(rounded)
            }
            _ => Some((value != 0.0).into()),
        };
        let message = format_args!(
            "{value} is out of the range of the specialization constant `{}`",
            Escaped(key)
        );
        encoded.map(Some).ok_or_else(|| Error::new(ErrorKind::Override, message))
    }
}
