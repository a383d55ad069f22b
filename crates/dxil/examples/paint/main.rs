//! A compiler from a small expression language to a pixel shader. `docs/writing-a-back-end.md` walks through it.
//!
//! `cargo run -p dxil --example paint -- OUTPUT [PROGRAM]`

mod syntax;

use dxil::ir::{Builder, Context, MathFlags, Value};
use dxil::lower::{Comparison, Layout, LowerExt, Place, Sign};
use dxil::resources::{Binding, Resource, ResourceHandle, TypedElement, TypedKind};
use dxil::shader::layout::{DataType, StructType};
use dxil::shader::signature::Element;
use dxil::shader::{Pixel, Shader};
use dxil::{ComponentType, EmitOptions, ShaderModel};

use self::syntax::Expr;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Blurs and tints the left half of the image, and brightens the right.
const PROGRAM: &str = "(if (< uv 0.5) (* tint (sum (image (+ uv (* i step))))) (sqrt (image uv)))";

fn main() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let path = args.next().ok_or("usage: paint OUTPUT [PROGRAM]")?;
    Ok(std::fs::write(path, compile(args.next().as_deref().unwrap_or(PROGRAM))?)?)
}

fn compile(source: &str) -> Result<Vec<u8>> {
    let program = syntax::parse(source)?;

    let cx = Context::new();
    let mut shader = Shader::new(ShaderModel::V6_0);
    let main = shader.add_entry(&cx, "main", Pixel::new());
    let signatures = &mut shader[main].signatures;
    let uv = signatures.add_input(Element::new("TEXCOORD0", ComponentType::F32, 2))?;
    let target = signatures.add_output(Element::new("SV_Target", ComponentType::F32, 4))?;

    let members = StructType::new("Settings")
        .member("tint", DataType::vector(ComponentType::F32, 4))
        .member("step", DataType::vector(ComponentType::F32, 4))
        .member("count", DataType::scalar(ComponentType::U32));
    let (settings, layout) = shader.add_cbuffer(&cx, Binding::new(0, 0), &members)?;
    let texel = TypedElement::new(ComponentType::F32, 4);
    let image = Resource::typed("image", Binding::new(0, 0), TypedKind::Texture2D, texel);
    let image = shader.add_resource(&cx, image);
    let sampler = shader.add_resource(&cx, Resource::sampler("filter", Binding::new(0, 0)));

    let mut b = shader.define(&cx, main);
    b.set_math_flags(MathFlags::FAST);
    let (uv, layout) = (uv.load(&mut b), Layout::from_hlsl(&cx, &layout)?);
    let zero = b.value(0f32);
    let scope = Scope {
        uv: b.math().vector(&[uv[0], uv[1], zero, zero]),
        i: zero,
        settings: Place::new(settings.handle(&mut b), &layout),
        image: image.handle(&mut b),
        sampler: sampler.handle(&mut b),
    };
    let color = scope.lower(&mut b, &program)?;
    target.store(&mut b, color);
    b.ret_void();
    b.finish()?;

    shader.optimize(&cx)?;
    Ok(dxil::emit(&cx, shader, &EmitOptions::default())?)
}

/// What the names of the language stand for.
#[derive(Clone, Copy)]
struct Scope<'a> {
    uv: Value,
    i: Value,
    settings: Place<'a>,
    image: ResourceHandle,
    sampler: ResourceHandle,
}

impl Scope<'_> {
    fn lower(&self, b: &mut Builder<'_>, expr: &Expr) -> Result<Value> {
        let (name, arguments) = match expr {
            Expr::Number(number) => return Ok(b.math().splat(*number, 4)),
            Expr::Call(name, arguments) => (name.as_str(), arguments.as_slice()),
        };
        match (name, arguments) {
            ("if", [test, yes, no]) => self.choose(b, test, yes, no),
            ("sum", [term]) => self.sum(b, term),
            _ => {
                let values = arguments.iter().map(|argument| self.lower(b, argument));
                let values = values.collect::<Result<Vec<_>>>()?;
                self.call(b, name, &values)
            }
        }
    }

    fn call(&self, b: &mut Builder<'_>, name: &str, values: &[Value]) -> Result<Value> {
        Ok(match (name, values) {
            ("uv", []) => self.uv,
            ("i", []) => b.math().splat(self.i, 4),
            ("+", &[x, y]) => b.math().add(x, y),
            ("*", &[x, y]) => b.math().mul(x, y),
            ("<", &[x, y]) => {
                let less = b.math().compare(Comparison::Less, Sign::Signed, x, y);
                b.math().select(less, 1f32, 0f32)
            }
            ("sqrt", &[x]) => b.math().sqrt(x),
            ("tint", []) => self.settings.member(b, 0).load(b),
            ("step", []) => self.settings.member(b, 1).load(b),
            ("image", &[at]) => {
                let at = b.math().swizzle(at, &[0, 1]);
                let texel = self.image.sample(b, self.sampler, at).level(0f32).emit();
                b.math().vector(&texel)
            }
            _ => return Err(format!("no `{name}` takes {} values", values.len()).into()),
        })
    }

    /// `yes` if the first component of `test` is not zero, and else `no`.
    fn choose(&self, b: &mut Builder<'_>, test: &Expr, yes: &Expr, no: &Expr) -> Result<Value> {
        let (test, result) = (self.lower(b, test)?, b.declare(b.type_of(self.uv)));
        let first = b.math().member(test, 0);
        let holds = b.math().compare(Comparison::NotEqual, Sign::Signed, first, 0f32);
        b.flow().begin_if(holds);
        self.lower(b, yes).map(|value| b.set(result, value))?;
        b.flow().begin_else();
        self.lower(b, no).map(|value| b.set(result, value))?;
        b.flow().end_if();
        Ok(b.get(result))
    }

    /// The sum of `term` for each `i` below the buffer's `count`.
    fn sum(&self, b: &mut Builder<'_>, term: &Expr) -> Result<Value> {
        let (count, total) = (self.settings.member(b, 2).load(b), b.declare(b.type_of(self.uv)));
        b.set(total, b.context().zero(total.ty()));
        let i = b.flow().begin_for(Sign::Unsigned, 0u32, count);
        let inner = Self { i: b.uitofp(i, b.context().f32()), ..*self };
        let (so_far, term) = (b.get(total), inner.lower(b, term)?);
        let sum = b.math().add(so_far, term);
        b.set(total, sum);
        b.flow().end_loop();
        Ok(b.get(total))
    }
}

#[test]
fn the_left_half_is_blurred_and_the_right_brightened() -> Result<()> {
    use dxil_run::{AddressMode, Bindings, Buffer, Filter, Format, Program, Register};
    use dxil_run::{Sampler, Texture, Varyings};

    let (tint, step, count) = ([2f32; 4].map(f32::to_bits), [0.5f32.to_bits(), 0, 0, 0], [2; 4]);
    let texels = [[0.25f32; 4], [0.5625; 4]];
    let mut bindings = Bindings::new()
        .with(Register::b(0), Buffer::new(&[tint, step, count]))
        .with(Register::t(0), Texture::new(Format::R32G32B32A32_FLOAT, 2, 1).with_texels(&texels))
        .with(Register::s(0), Sampler::new(Filter::MIN_MAG_MIP_POINT, AddressMode::CLAMP));
    let quad = [0.25f32, 0.75, 0.25, 0.75].map(|u| Varyings::new().with("TEXCOORD0", &[u, 0.5]));

    let program = Program::from_container(&compile(PROGRAM)?)?;
    let pixels = program.run_quad(&mut bindings, &quad, [true; 4])?;
    let [left, right, ..] = pixels.map(|pixel| pixel?.get::<f32>("SV_Target"));
    assert_eq!(left, Some(vec![2.0 * (0.25 + 0.5625); 4]));
    assert_eq!(right, Some(vec![0.75; 4]));
    Ok(())
}
