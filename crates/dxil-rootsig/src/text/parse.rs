//! A recursive-descent parser of root signature text, which stops at the first error. DXC's is
//! `tools/clang/lib/Parse/HLSLRootSignature.cpp`.

use std::ops::Range;

use dxil_core::ResourceClass;

use super::lex::{Token, token_at};
use super::{Parsed, quoted};
use crate::field::{Field, Names, Record, Type, class_keyword, find_class};
use crate::{
    AddressMode, DescriptorRange, DescriptorTable, Error, Filter, Place, Result, RootElement,
    RootFlags, RootSignature, Rule, Version,
};

/// Clang's spelling of `TEXTURE_ADDRESS_MIRROR_ONCE`.
const MIRROR_ONCE_ALIAS: &str = "TEXTURE_ADDRESS_MIRRORONCE";
/// A message lists the keywords that may stand in a place, if they are no more than this.
const MAX_LISTED: usize = 12;

pub(super) fn parse(text: &str, version: Version) -> Result<Parsed> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut parser = Parser { text, token: token_at(text, start), last_end: 0, spans: Vec::new() };
    let mut signature = RootSignature::new(version);
    let mut has_flags = false;
    parser.list("", |parser| {
        let keyword = parser.token;
        let element = parser.element(Place::of(signature.elements.len()))?;
        if matches!(element, RootElement::Flags(_)) && std::mem::replace(&mut has_flags, true) {
            return Err(repeated(keyword, "RootFlags"));
        }
        signature.push(element);
        Ok(())
    })?;
    signature.omit_implied_flags();
    Ok(Parsed { signature, spans: parser.spans })
}

struct Parser<'a> {
    text: &'a str,
    token: Token<'a>,
    /// Where the token before `token` ends.
    last_end: usize,
    spans: Vec<(Place, Range<usize>)>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        self.last_end = self.token.end();
        std::mem::replace(&mut self.token, token_at(self.text, self.last_end))
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.token.is(text);
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Error {
        let text = self.token.text;
        let found = match text.chars().next() {
            None => "the end of the text".to_owned(),
            Some('/') => "`/`: root signature text has no comments".to_owned(),
            Some(c) if !c.is_ascii_graphic() => format!("the character U+{:04X}", u32::from(c)),
            Some(_) => quoted(text),
        };
        Error::spanning(Rule::Syntax, self.token.span(), format!("expected {what}, found {found}"))
    }

    /// Items with commas between them, and perhaps one after, up to and including `close`.
    fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.eat(close) {
            item(self)?;
            if !self.eat(",") && !self.token.is(close) {
                return Err(self.expected(if close.is_empty() { "`,`" } else { "`,` or `)`" }));
            }
        }
        Ok(())
    }

    /// Parses `keyword(` and then `body`, and notes the span of both.
    fn call(
        &mut self,
        place: Place,
        body: impl FnOnce(&mut Self, Token<'a>) -> Result<()>,
    ) -> Result<()> {
        let keyword = self.advance();
        let index = self.spans.len();
        self.spans.push((place, keyword.span()));
        self.expect("(")?;
        body(self, keyword)?;
        self.spans[index].1.end = self.last_end;
        Ok(())
    }

    fn element(&mut self, place: Place) -> Result<RootElement> {
        let Some(mut element) =
            RootElement::blanks().into_iter().find(|it| self.token.is(it.keyword()))
        else {
            return Err(
                self.expected(&one_of(RootElement::blanks().iter().map(RootElement::keyword)))
            );
        };
        self.call(place, |parser, keyword| match &mut element {
            RootElement::Flags(flags) => {
                if !parser.token.is(")") {
                    *flags = RootFlags::from_bits_retain(parser.value(Field::RootFlags)?);
                }
                parser.expect(")")
            }
            RootElement::Constants(it) => parser.arguments(keyword, ResourceClass::CBUFFER, it),
            RootElement::Descriptor(it) => parser.arguments(keyword, it.class, it),
            RootElement::StaticSampler(it) => parser.arguments(keyword, ResourceClass::SAMPLER, it),
            RootElement::Table(table) => parser.table(place, table),
        })?;
        Ok(element)
    }

    fn table(&mut self, place: Place, table: &mut DescriptorTable) -> Result<()> {
        let mut has_visibility = false;
        self.list(")", |parser| {
            let first = parser.token;
            if let Some(class) = find_class(|keyword| first.is(keyword)) {
                let mut range = DescriptorRange::new(class, 0);
                parser.call(place.with_range(table.ranges.len()), |parser, keyword| {
                    parser.arguments(keyword, class, &mut range)
                })?;
                table.ranges.push(range);
            } else if first.is(Field::Visibility.name()) {
                if std::mem::replace(&mut has_visibility, true) {
                    return Err(repeated(first, Field::Visibility.name()));
                }
                table.set(Field::Visibility, parser.assignment(Field::Visibility)?);
            } else {
                let classes = ResourceClass::KNOWN.iter().map(|&class| class_keyword(class));
                return Err(parser.expected(&one_of(classes.chain([Field::Visibility.name()]))));
            }
            Ok(())
        })
    }

    /// A register and `name=value` pairs in any order, and the closing parenthesis.
    fn arguments(
        &mut self,
        keyword: Token<'a>,
        class: ResourceClass,
        record: &mut impl Record,
    ) -> Result<()> {
        let fields = record.fields();
        let named = || fields.iter().copied().filter(|&field| field != Field::Register);
        let letter = class.register_letter().unwrap_or('?');
        let bit = |field: Field| 1u32 << field as u32;
        let mut given = 0;
        self.list(")", |parser| {
            let first = parser.token;
            let (field, word) = if let Some(register) = parser.register(keyword, letter)? {
                (Field::Register, register)
            } else if let Some(field) = named().find(|field| first.is(field.name())) {
                (field, parser.assignment(field)?)
            } else {
                let names = one_of(named().map(Field::name));
                return Err(parser.expected(&format!("a register such as `{letter}0`, {names}")));
            };
            if given & bit(field) != 0 {
                return Err(repeated(first, field.name()));
            }
            given |= bit(field);
            record.set(field, word);
            Ok(())
        })?;
        let required = [Field::Register, Field::ConstantCount];
        let needed = match required.iter().find(|it| fields.contains(it) && given & bit(**it) == 0)
        {
            None => return Ok(()),
            Some(Field::Register) => format!("a register such as `{letter}0`"),
            Some(field) => format!("`{}`", field.name()),
        };
        let message = format!("`{}` needs {needed}", keyword.text);
        Err(Error::spanning(Rule::Missing, keyword.start..self.last_end, message))
    }

    fn register(&mut self, keyword: Token<'a>, letter: char) -> Result<Option<u32>> {
        let token = self.token;
        let digits = token.text.strip_prefix(['b', 't', 'u', 's']).filter(|rest| is_decimal(rest));
        let Some(digits) = digits else { return Ok(None) };
        if !token.text.starts_with(letter) {
            let message = format!(
                "`{}` takes a `{letter}` register, not {}",
                keyword.text,
                quoted(token.text)
            );
            return Err(Error::spanning(Rule::RegisterLetter, token.span(), message));
        }
        self.advance();
        let too_large = |_| out_of_range(token, "a register is at most 4294967295");
        digits.parse().map(Some).map_err(too_large)
    }

    fn assignment(&mut self, field: Field) -> Result<u32> {
        self.advance();
        self.expect("=")?;
        self.value(field)
    }

    fn value(&mut self, field: Field) -> Result<u32> {
        match field.ty() {
            Type::Integer => self.integer(None),
            Type::IntegerOr(keyword) if self.eat(keyword) => Ok(u32::MAX),
            Type::IntegerOr(keyword) => self.integer(Some(keyword)),
            Type::Float => self.float().map(f32::to_bits),
            Type::Enum(names) => self.keyword(field, names),
            Type::Flags(names) => self.flags(field, names),
        }
    }

    fn keyword(&mut self, field: Field, names: Names) -> Result<u32> {
        let is_address = matches!(field, Field::AddressU | Field::AddressV | Field::AddressW);
        if is_address && self.eat(MIRROR_ONCE_ALIAS) {
            return Ok(AddressMode::MIRROR_ONCE.raw());
        }
        let spelled = |value| field != Field::Filter || Filter::from_raw(value).has_keyword();
        match names.iter().find(|&(name, value)| self.token.is(name) && spelled(value)) {
            Some((_, value)) => {
                self.advance();
                Ok(value)
            }
            None if names.iter().count() > MAX_LISTED => {
                let example = names.iter().next().map_or("", |known| known.0);
                Err(self.expected(&format!("a {} such as `{example}`", field.name())))
            }
            None => Err(self.expected(&one_of(names.iter().map(|known| known.0)))),
        }
    }

    fn flags(&mut self, field: Field, names: Names) -> Result<u32> {
        if self.eat("+") || is_decimal(self.token.text) {
            if !is_decimal(self.token.text) || self.token.text.bytes().any(|digit| digit != b'0') {
                return Err(self.expected("`0` or the names of flags"));
            }
            self.advance();
            return Ok(0);
        }
        let mut flags = self.keyword(field, names)?;
        while self.eat("|") {
            flags |= self.keyword(field, names)?;
        }
        Ok(flags)
    }

    fn integer(&mut self, or_keyword: Option<&str>) -> Result<u32> {
        self.eat("+");
        if !is_decimal(self.token.text) {
            let or = or_keyword.map(|keyword| format!(" or `{keyword}`")).unwrap_or_default();
            return Err(self.expected(&format!("an unsigned decimal integer{or}")));
        }
        let token = self.advance();
        token.text.parse().map_err(|_| out_of_range(token, "an integer is at most 4294967295"))
    }

    fn float(&mut self) -> Result<f32> {
        let negative = !self.eat("+") && self.eat("-");
        let token = self.token;
        if is_decimal(token.text) {
            self.advance();
            let value = token.text.parse::<i64>().ok().map(|it| if negative { -it } else { it });
            let value = value.filter(|value| (i32::MIN.into()..=u32::MAX.into()).contains(value));
            let why = "past 32 bits, a number needs a decimal point";
            return value.map(|value| value as f32).ok_or_else(|| out_of_range(token, why));
        }
        let digits = token.text.strip_suffix(['f', 'F']).unwrap_or(token.text);
        let is_numeral = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        // DXC rounds twice, to a double and then to a float, and the bytes must be the same.
        let Some(value) = digits.parse::<f64>().ok().filter(|_| is_numeral) else {
            return Err(self.expected("a number"));
        };
        self.advance();
        if value > f32::MAX.into() {
            return Err(out_of_range(token, "a float is at most 3.402823466e+38"));
        }
        let mantissa = digits.split(['e', 'E']).next().unwrap_or(digits);
        if value < f64::MIN_POSITIVE && mantissa.contains(|c| matches!(c, '1'..='9')) {
            return Err(out_of_range(token, "it is too near to zero"));
        }
        Ok((if negative { -value } else { value }) as f32)
    }
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn one_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}

fn repeated(token: Token<'_>, name: &str) -> Error {
    Error::spanning(Rule::Repeated, token.span(), format!("`{name}` is given twice"))
}

fn out_of_range(token: Token<'_>, why: &str) -> Error {
    let message = format!("{} is out of range: {why}", quoted(token.text));
    Error::spanning(Rule::Number, token.span(), message)
}
