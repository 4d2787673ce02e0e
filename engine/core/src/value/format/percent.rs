//! `text % arguments`.

use super::spec::{Spec, character};
use super::{Pieces, convert, take_number, take_one};
use crate::source::{Budget, Error, ErrorKind, Result};
use crate::value::{Kind, ListKind, Value, lift, markup, number, ops};

pub fn percent(template: &Value, arguments: &Value, budget: &Budget) -> Result<Value> {
    let text = template.to_shared_text();
    // An unknown may be a tuple or a dict, so it is one argument only if its type says so.
    if arguments.doubt().is_some() && matches!(arguments.kind(), None | Some(Kind::List | Kind::Dict)) {
        let operands = std::slice::from_ref(arguments);
        return ops::lift_shapes(operands, Some(Kind::Text), |usual| percent(template, &usual[0], budget));
    }
    let unused = arguments.as_tuple().map_or(std::slice::from_ref(arguments), |tuple| tuple);
    let mut formatter = PercentFormatter { template, arguments, unused, rest: &text, budget };
    let mut pieces = Pieces::default();
    while let Some((before, after)) = formatter.rest.split_once('%') {
        formatter.rest = after;
        pieces.push(before.into(), budget)?;
        pieces.push(formatter.field()?, budget)?;
    }
    // Python lets whatever has `[]` go unused, because it might be a dict.
    let may_go_unused = match arguments {
        Value::List(list) => matches!(list.kind, ListKind::List | ListKind::Range { .. }),
        _ => matches!(arguments.kind(), None | Some(Kind::Dict | Kind::Bytes)),
    };
    if !formatter.unused.is_empty() && !may_go_unused {
        let error = formatter.refuse("has fewer `%` fields than arguments");
        return Err(if text.contains("{}") {
            error.help("`{}` is filled by the method `.format(...)`")
        } else {
            error
        });
    }
    pieces.push(formatter.rest.into(), budget)?;
    let result = pieces.finish()?;
    Ok(result.as_str().filter(|_| markup::is_safe(template)).map_or(result.clone(), markup::safe))
}

struct PercentFormatter<'a> {
    template: &'a Value,
    arguments: &'a Value,
    unused: &'a [Value],
    rest: &'a str,
    budget: &'a Budget,
}

impl PercentFormatter<'_> {
    fn refuse(&self, fault: &str) -> Error {
        self.template.blame(ErrorKind::Value, format!("this format string {fault}"))
    }

    fn next_argument(&mut self) -> Result<Value> {
        self.unused.split_off_first().cloned().ok_or_else(|| self.refuse("has more `%` fields than arguments"))
    }

    fn named_argument(&mut self) -> Result<Value> {
        let name;
        (name, self.rest) = self.rest.split_once(')').ok_or_else(|| self.refuse("has a `%(` without its `)`"))?;
        self.unused = &[];
        let found = match self.arguments {
            Value::Dict(dict) => dict.field(name).cloned(),
            Value::Object(object) if object.is_mapping() => object.get(&name.into())?,
            other => return Err(other.wrong_type("%(name)s", "a dict")),
        };
        let lacks_it = || self.arguments.blame(ErrorKind::Value, format!("the format string needs the key `{name}`"));
        found.ok_or_else(|| lacks_it().missing(name))
    }

    /// A width or precision: digits, or `*` for the next argument.
    fn size(&mut self) -> Result<i64> {
        if take_one(&mut self.rest, "*").is_none() {
            return Ok(take_number(&mut self.rest).map_or(0, |size| size.try_into().unwrap_or(i64::MAX)));
        }
        let size = self.next_argument()?;
        size.usual().map_or(Some(0), |size| size.as_int()).ok_or_else(|| size.wrong_type("%*", "an integer"))
    }

    fn field(&mut self) -> Result<Value> {
        if take_one(&mut self.rest, "%").is_some() {
            return Ok("%".into());
        }
        let named = take_one(&mut self.rest, "(").map(|_| self.named_argument()).transpose()?;
        let spec = self.spec()?;
        spec.check_size(self.budget)?;
        let mut value = named.map_or_else(|| self.next_argument(), Ok)?;
        if let Some(conversion @ ('s' | 'r' | 'a')) = spec.code {
            value = match markup::is_safe(self.template) && !value.has_unknown() {
                true if conversion == 's' => markup::html(value.defined()?).into(),
                _ => convert(&value, conversion)?,
            };
            if spec.width == 0 && spec.precision.is_none() {
                return Ok(value);
            }
        }
        lift(&[value], Some(Kind::Text), |known| lay_out(&spec, &known[0]).map(Value::from))
    }

    fn spec(&mut self) -> Result<Spec> {
        let flags: String = std::iter::from_fn(|| take_one(&mut self.rest, "-+ #0")).collect();
        let width = self.size()?;
        let precision = take_one(&mut self.rest, ".").map(|_| self.size()).transpose()?;
        take_one(&mut self.rest, "hlL");
        let code = take_one(&mut self.rest, "srauidoxXeEfFgGc")
            .ok_or_else(|| self.refuse("has a `%` that starts no field").help("write a percent sign as `%%`"))?;
        let is_left = flags.contains('-') || width < 0;
        let pads_with_zeros = flags.contains('0') && !is_left && !"srac".contains(code);
        let size = |size: i64| usize::try_from(size.unsigned_abs()).unwrap_or(usize::MAX);
        Ok(Spec {
            align: (!pads_with_zeros).then_some(if is_left { '<' } else { '>' }),
            sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
            is_alternate: flags.contains('#'),
            pads_with_zeros,
            width: size(width),
            precision: precision.filter(|_| code != 'c').map(|precision| size(precision.max(0))),
            code: Some(code),
            ..Spec::default()
        })
    }
}

fn lay_out(spec: &Spec, value: &Value) -> Result<String> {
    let code = spec.code.unwrap_or('s');
    let needs = |wanted| {
        let error = value.wrong_type(&format!("%{code}"), wanted);
        if value.as_str().is_some() {
            error.help("turn the string into a number with `| int` or `| float`")
        } else {
            error
        }
    };
    Ok(match (code, value) {
        ('s' | 'r' | 'a', _) => spec.text(&value.to_shared_text()),
        ('c', Value::Str(one)) if one.chars().count() == 1 => spec.text(one),
        ('c', _) => spec.text(&character(value)?),
        ('d' | 'i' | 'u', Value::Float(float)) => lay_out(spec, &number::truncate(*float)?)?,
        ('d' | 'i' | 'u' | 'o' | 'x' | 'X', _) => spec.integer(&value.as_big().ok_or_else(|| needs("an integer"))?),
        _ => spec.float(value.as_float().ok_or_else(|| needs("a number"))?),
    })
}
