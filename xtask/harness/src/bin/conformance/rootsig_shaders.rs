//! DXC's validator agrees with us on which root signatures are compatible with a shader.

use anyhow::{Result, bail, ensure};
use dxil::container::{Container, ContainerBuilder, PartKind};
use dxil::rootsig::{
    DescriptorRange, DescriptorTable, Parsed, RootDescriptor, RootElement, RootFlags,
    RootSignature, ShaderBindings, StaticSampler, Visibility, verify_part,
};
use dxil::{ResourceClass, ShaderKind};

use crate::rootsig_text::random_text;
use harness::child::Failure;
use harness::suite::{Rng, Suite, expect_error};

struct Shader<'a> {
    container: Container<'a>,
    needs: ShaderBindings,
}

impl Shader<'_> {
    fn verdict_of_dxc(&self, suite: &Suite, part: &[u8]) -> Result<Result<(), Failure>> {
        let bytes = ContainerBuilder::from(&self.container).set(PartKind::RTS0, part).finish()?;
        Ok(suite.dxc.validate(&bytes))
    }

    fn expect_same_verdict(&self, suite: &Suite, part: &[u8]) -> Result<()> {
        match (verify_part(part, Some(&self.needs)), self.verdict_of_dxc(suite, part)?) {
            (Ok(()), Ok(())) | (Err(_), Err(Failure::Refused(_) | Failure::Crashed(_))) => Ok(()),
            (ours, theirs) => bail!("{part:?}\nours: {ours:?}\nDXC: {theirs:?}"),
        }
    }
}

pub(super) fn run(suite: &Suite) -> Result<()> {
    let mut small = Vec::new();
    for input in suite.valid_containers()? {
        let container = Container::parse(&input.bytes)?;
        if container.program()?.kind() == ShaderKind::LIBRARY {
            continue;
        }
        let shader = Shader { needs: ShaderBindings::from_container(&container)?, container };
        suite.case(&input.name, || derived(suite, &shader));
        if !input.name.contains("-large") {
            small.push(shader);
        }
    }
    suite.random_cases("near-miss", 500, 10_000, |rng| {
        let shader = &small[rng.usize(..small.len())];
        shader.expect_same_verdict(suite, &near_miss(rng, &shader.needs).to_rts0()?)
    });
    let Some(plain) = small.iter().find(|shader| shader.needs.bindings.is_empty()) else {
        bail!("every shader has resources");
    };
    suite.random_cases("damaged", 500, 10_000, |rng| {
        plain.expect_same_verdict(suite, &damaged(rng))
    });
    Ok(())
}

/// The derived signature is accepted, and refused without any one of its ranges.
fn derived(suite: &Suite, shader: &Shader<'_>) -> Result<()> {
    let signature = RootSignature::derive([&shader.needs])?;
    suite.dxc.validate(&signature.attach(&shader.container)?)?;
    for (index, element) in signature.elements().iter().enumerate() {
        let RootElement::Table(table) = element else { continue };
        for range in 0..table.ranges.len() {
            let (mut lacking, mut table) = (signature.clone(), table.clone());
            table.ranges.remove(range);
            let rest = (!table.ranges.is_empty()).then(|| table.into());
            lacking.elements_mut().splice(index..=index, rest);
            ensure!(!lacking.check(&shader.needs).is_valid(), "we accept {lacking}");
            expect_error(shader.verdict_of_dxc(suite, &lacking.to_rts0()?)?, "not fully bound")?;
        }
    }
    Ok(())
}

/// A valid signature that binds each resource in a random way, now and then a wrong one.
fn near_miss(rng: &mut Rng, shader: &ShaderBindings) -> RootSignature {
    let mut signature = RootSignature::default();
    if rng.u8(..4) == 0 {
        signature.push(RootFlags::from_bits_truncate(rng.u32(..)));
    }
    for binding in &shader.bindings {
        let mut slips = || rng.usize(..6 * shader.bindings.len()) == 0;
        let visibility = if slips() { Visibility::VERTEX } else { Visibility::of(shader.stage) };
        let (class, space, first) = (binding.class(), binding.space(), binding.register());
        let count = (binding.last_register() - first).saturating_add(u32::from(!slips())).max(1);
        let element: RootElement = if !slips() {
            let range = DescriptorRange::new(class, first).with_space(space).with_count(count);
            DescriptorTable::new([range]).with_visibility(visibility).into()
        } else if class == ResourceClass::SAMPLER {
            StaticSampler::new(first).with_space(space).with_visibility(visibility).into()
        } else {
            RootDescriptor::new(class, first).with_space(space).with_visibility(visibility).into()
        };
        signature.push(element);
    }
    signature
}

/// A valid part with one word changed.
fn damaged(rng: &mut Rng) -> Vec<u8> {
    loop {
        let (text, version) = random_text(rng);
        if let Ok(mut part) =
            Parsed::from_text(&text, version).and_then(|it| it.signature().to_rts0())
        {
            let words = part.as_chunks_mut().0;
            let word = if rng.bool() { rng.u32(..10) } else { 1 << rng.u32(..32) };
            words[rng.usize(..words.len())] = word.to_le_bytes();
            return part;
        }
    }
}
