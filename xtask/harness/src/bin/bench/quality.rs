//! What our code for WGSL costs on a GPU, beside that of naga's HLSL back end and DXC at `-O3`.

use anyhow::{Context as _, Result, ensure};
use cases::wgpu_layout;
use dxil::container::Container;
use dxil::ir::{AddressSpace, BinaryOp, Context, DataLayout, InstKind, TypeKind, bitcode};
use dxil::ops::{Op, OpCall};
use dxil_naga::v31::naga::back::hlsl;

use harness::bench::Bench;
use harness::dxc::IsolatedDxc;
use harness::wgsl::{entries, peer_build};

/// An entry point is too long if it has more than this many times DXC's instructions.
const TOO_LONG: f64 = 1.15;
/// How many of the worst entry points are named for each measure.
const NAMED: usize = 3;

/// The static counts of one build.
#[derive(Default)]
struct Cost {
    instructions: u64,
    /// Writable private globals count too, since a driver treats them as allocas.
    alloca_bytes: u64,
    buffer_loads: u64,
    constant_loads: u64,
    divisions: u64,
}

type Measure = fn(&Cost) -> u64;

const MEASURES: [(&str, Measure); 5] = [
    ("instructions", |cost| cost.instructions),
    ("alloca bytes", |cost| cost.alloca_bytes),
    ("buffer loads", |cost| cost.buffer_loads),
    ("constant buffer loads", |cost| cost.constant_loads),
    ("divisions", |cost| cost.divisions),
];

/// The two builds of one entry point.
struct Pair {
    name: String,
    ours: Cost,
    dxc: Cost,
}

impl Pair {
    /// DXC's instructions over ours.
    fn ratio(&self) -> f64 {
        self.dxc.instructions as f64 / self.ours.instructions as f64
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    if bench.counts {
        return Ok(());
    }
    let (mut entries, dxc) = (entries(&bench.inputs)?, IsolatedDxc::new()?);
    entries.retain(|entry| bench.selects(&entry.name));
    for (rules, is_safe) in [("on", true), ("off", false)] {
        let mut pairs = Vec::new();
        for entry in &entries {
            let layout = with_safety(wgpu_layout(&entry.source.module), is_safe);
            let mut compare = || -> Result<()> {
                let model = entry.lowest_model()?;
                if let Some(theirs) = peer_build(entry, &dxc, &layout, model) {
                    let ours = cost(&entry.compile(Some(&layout), Some(model))?)?;
                    pairs.push(Pair { name: entry.name.clone(), ours, dxc: cost(&theirs)? });
                }
                Ok(())
            };
            compare().with_context(|| entry.name.clone())?;
        }
        ensure!(!pairs.is_empty(), "`quality` has no inputs");
        println!("\nWGSL with the safety rules {rules}, {} entry points:\n", pairs.len());
        print_totals(&pairs);
        print_ratios(&mut pairs);
    }
    Ok(())
}

fn with_safety(mut layout: hlsl::Options, is_safe: bool) -> hlsl::Options {
    layout.restrict_indexing = is_safe;
    layout.force_loop_bounding = is_safe;
    layout.zero_initialize_workgroup_memory = is_safe;
    for target in layout.binding_map.values_mut() {
        target.restrict_indexing &= is_safe;
    }
    layout
}

fn cost(container: &[u8]) -> Result<Cost> {
    use BinaryOp::{FDiv, FRem, SDiv, SRem, UDiv, URem};
    let cx = Context::new();
    let module = bitcode::read(&cx, Container::parse(container)?.program()?.bitcode())?;
    let layout = DataLayout::new(&cx, module.data_layout())?;
    let size_of = |ty| layout.size_of(ty).context("a variable has no size");
    let mut cost = Cost::default();
    for (global, variable) in module.variables() {
        // A variable without an initializer is a resource.
        if let TypeKind::Pointer { space: AddressSpace::DEFAULT, .. } =
            cx.type_kind(cx.constant_type(global))
            && !variable.is_constant
            && variable.initializer.is_some()
        {
            cost.alloca_bytes += size_of(variable.ty())?;
        }
    }
    for (_, body) in module.bodies() {
        for inst in body.all_insts() {
            cost.instructions += 1;
            match body.kind(inst) {
                InstKind::Alloca { ty, .. } => cost.alloca_bytes += size_of(ty)?,
                InstKind::Binary { op: UDiv | SDiv | FDiv | URem | SRem | FRem, .. } => {
                    cost.divisions += 1;
                }
                kind => match OpCall::of(&cx, &module, kind).map(|call| call.op()) {
                    Some(Op::BUFFER_LOAD | Op::RAW_BUFFER_LOAD) => cost.buffer_loads += 1,
                    Some(Op::CBUFFER_LOAD | Op::CBUFFER_LOAD_LEGACY) => cost.constant_loads += 1,
                    _ => {}
                },
            }
        }
    }
    Ok(cost)
}

/// Prints a row for each measure, with the entry points where we exceed DXC by the most.
fn print_totals(pairs: &[Pair]) {
    println!("| {:21} | {:>9} | {:>9} | Most above DXC |", "Total", "Ours", "DXC");
    println!("| {:21} | {:>9} | {:>9} | --- |", "---", "---", "---");
    for (name, measure) in MEASURES {
        let ours: u64 = pairs.iter().map(|pair| measure(&pair.ours)).sum();
        let dxc: u64 = pairs.iter().map(|pair| measure(&pair.dxc)).sum();
        let mut above = Vec::from_iter(pairs);
        above.retain(|pair| measure(&pair.ours) > measure(&pair.dxc));
        above.sort_by_key(|pair| measure(&pair.ours) - measure(&pair.dxc));
        let mut worst = Vec::new();
        for pair in above.iter().rev().take(NAMED) {
            worst.push(format!("{} (+{})", pair.name, measure(&pair.ours) - measure(&pair.dxc)));
        }
        println!("| {name:21} | {ours:>9} | {dxc:>9} | {} |", worst.join(", "));
    }
}

/// Prints the ratios of instructions. Unrolling that removes memory may make an entry point longer.
fn print_ratios(pairs: &mut [Pair]) {
    pairs.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    let logs: f64 = pairs.iter().map(|pair| pair.ratio().ln()).sum();
    let (geomean, worst) = ((logs / pairs.len() as f64).exp(), pairs[0].ratio());
    println!("\nInstructions, DXC's over ours: geomean {geomean:.2}x, worst {worst:.2}x.");
    let (with_less_memory, too_long): (Vec<_>, Vec<_>) = pairs
        .iter()
        .filter(|pair| pair.ours.instructions as f64 > TOO_LONG * pair.dxc.instructions as f64)
        .partition(|pair| pair.ours.alloca_bytes < pair.dxc.alloca_bytes);
    println!(
        "Over {TOO_LONG} times DXC's: {}, and {} more that have fewer alloca bytes.",
        too_long.len(),
        with_less_memory.len()
    );
    for Pair { name, ours, dxc } in too_long.into_iter().take(NAMED) {
        println!("- {name}: {} against {}", ours.instructions, dxc.instructions);
    }
}
