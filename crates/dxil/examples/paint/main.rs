//! A compiler from a small expression language to a pixel shader. `docs/writing-a-back-end.md` walks through it.
//!
//! `cargo run -p dxil --example paint -- OUTPUT [PROGRAM]`

mod syntax;

use dxil::ir::{Builder, Context, FloatPredicate, IntPredicate, MathFlags, Type, Value};
use dxil::ops::BuilderExt;
use dxil::resources::{Binding, Resource, ResourceHandle, TypedElement, TypedKind};
use dxil::shader::layout::{DataType, Layout, StructType};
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
    let uv = uv.load(&mut b);
    let float4 = cx.vector(cx.f32(), 4);
    let scope = Scope {
        float4,
        uv: b.aggregate(float4, &[uv[0], uv[1], b.value(0f32), b.value(0f32)]),
        i: cx.zero(float4).into(),
        layout: &layout,
        settings: settings.handle(&mut b),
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
    float4: Type,
    uv: Value,
    i: Value,
    layout: &'a Layout,
    settings: ResourceHandle,
    image: ResourceHandle,
    sampler: ResourceHandle,
}

impl Scope<'_> {
    fn lower(&self, b: &mut Builder<'_>, expr: &Expr) -> Result<Value> {
        let (name, arguments) = match expr {
            Expr::Number(number) => return Ok(b.aggregate(self.float4, &[b.value(*number); 4])),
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
            ("i", []) => self.i,
            ("+", &[x, y]) => b.fadd(x, y),
            ("*", &[x, y]) => b.fmul(x, y),
            ("<", &[x, y]) => {
                let less = b.fcmp(FloatPredicate::Olt, x, y);
                b.uitofp(less, self.float4)
            }
            ("sqrt", &[x]) => b.dx().sqrt(x),
            ("tint" | "step", []) => {
                let lanes = self.settings.load(b, self.offset_of(name), b.context().f32(), 4);
                b.aggregate(self.float4, &lanes)
            }
            ("image", &[at]) => {
                let at = [0, 1].map(|lane| b.extract_element(at, lane));
                let texel = self.image.sample(b, self.sampler, at).level(0f32).emit();
                b.aggregate(self.float4, &texel)
            }
            _ => return Err(format!("no `{name}` takes {} values", values.len()).into()),
        })
    }

    fn offset_of(&self, member: &str) -> u32 {
        self.layout.member(member).expect("`compile` declares it").offset()
    }

    /// `yes` if the first lane of `test` is not zero, and else `no`.
    fn choose(&self, b: &mut Builder<'_>, test: &Expr, yes: &Expr, no: &Expr) -> Result<Value> {
        let result = b.declare(self.float4);
        let [if_true, if_false, done] = [(); 3].map(|()| b.create_block());
        let test = self.lower(b, test)?;
        let first = b.extract_element(test, 0);
        let holds = b.fcmp(FloatPredicate::Une, first, 0f32);
        b.cond_br(holds, if_true, if_false);
        for (block, arm) in [(if_true, yes), (if_false, no)] {
            b.switch_to(block);
            let value = self.lower(b, arm)?;
            b.set(result, value);
            b.br(done);
        }
        b.switch_to(done);
        Ok(b.get(result))
    }

    /// The sum of `term` for each `i` below the buffer's `count`.
    fn sum(&self, b: &mut Builder<'_>, term: &Expr) -> Result<Value> {
        let cx = b.context();
        let count = self.settings.load(b, self.offset_of("count"), cx.i32(), 1)[0];
        let (total, counter) = (b.declare(self.float4), b.declare(cx.i32()));
        b.set(total, cx.zero(self.float4));
        b.set(counter, 0u32);
        let [test, body, done] = [(); 3].map(|()| b.create_block());
        b.br(test);

        b.switch_to(test);
        let (so_far, turn) = (b.get(total), b.get(counter));
        let more = b.icmp(IntPredicate::Ult, turn, count);
        b.cond_br(more, body, done);

        b.switch_to(body);
        let i = b.uitofp(turn, cx.f32());
        let inner = Self { i: b.aggregate(self.float4, &[i; 4]), ..*self };
        let term = inner.lower(b, term)?;
        let (sum, next) = (b.fadd(so_far, term), b.add(turn, 1u32));
        b.set(total, sum);
        b.set(counter, next);
        b.br(test);

        b.switch_to(done);
        Ok(so_far)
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
