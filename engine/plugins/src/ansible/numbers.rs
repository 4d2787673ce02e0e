//! Powers and logarithms, and sizes in bytes as people write them.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, number};

use crate::regex::{Anchor, Options, Regex};
use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("log", &["base=None"], log, "A logarithm; the natural one by default.").gives(Kind::Float),
    Builtin::new("pow", &["y"], |call| calculate(call, call.arg("y"), f64::powf), "A power, as a float.")
        .gives(Kind::Float),
    Builtin::new("root", &["base=2"], root, "A root; the square one by default.").gives(Kind::Float),
    Builtin::new("human_readable", &["isbits=False", "unit=None"], human_readable, "A number of bytes as `1.50 KB`.")
        .gives(Kind::Text),
    Builtin::new(
        "human_to_bytes",
        &["default_unit=None", "isbits=False"],
        human_to_bytes,
        "`1.5 KB` as a number of bytes.",
    )
    .gives(Kind::Int),
];

pub(super) const TESTS: &[Builtin] = &[Builtin::new(
    "nan|isnan",
    &[],
    |call| Ok(matches!(call.value, Value::Float(number) if number.is_nan()).into()),
    "It is the float that is not a number.",
)];

const UNITS: [(char, &str); 9] = [
    ('B', ""),
    ('K', "kilo"),
    ('M', "mega"),
    ('G', "giga"),
    ('T', "tera"),
    ('P', "peta"),
    ('E', "exa"),
    ('Z', "zetta"),
    ('Y', "yotta"),
];

fn calculate(call: &BuiltinCall, argument: &Value, formula: fn(f64, f64) -> f64) -> Result<Value> {
    let (x, y) = (number::to_float(&call.value, call.name)?, number::to_float(argument, call.name)?);
    let result = formula(x, y);
    if !result.is_finite() && x.is_finite() && y.is_finite() {
        return Err(call.refuse(&call.value, "has no result for these numbers"));
    }
    Ok(result.into())
}

fn log(call: &BuiltinCall) -> Result<Value> {
    calculate(call, call.given("base").unwrap_or(&std::f64::consts::E.into()), |x, base| match base {
        10.0 => x.log10(),
        ..=0.0 => f64::NAN,
        _ => x.ln() / base.ln(),
    })
}

fn root(call: &BuiltinCall) -> Result<Value> {
    calculate(call, call.arg("base"), |x, base| match base {
        2.0 => x.sqrt(),
        0.0 => f64::NAN,
        _ => x.powf(1.0 / base),
    })
}

fn unit_size(power: usize) -> f64 {
    1024_f64.powi(power as i32)
}

fn human_readable(call: &BuiltinCall) -> Result<Value> {
    let (size, is_bits) = (number::to_float(&call.value, call.name)?, call.flag("isbits")?);
    let unit = call.optional_text("unit")?.map(str::to_uppercase);
    let power = (1..UNITS.len()).rev().find(|power| match &unit {
        Some(unit) => unit.parse() == Ok(UNITS[*power].0),
        None => size >= unit_size(*power),
    });
    let suffix = match power {
        Some(power) => format!("{}{}", UNITS[power].0, if is_bits { 'b' } else { 'B' }),
        None => if is_bits { "bits" } else { "Bytes" }.to_owned(),
    };
    Ok(format!("{:.2} {suffix}", size / unit_size(power.unwrap_or(0))).into())
}

fn human_to_bytes(call: &BuiltinCall) -> Result<Value> {
    let refuse = || call.refuse(&call.value, "needs a size such as `10`, `1.5 GB` or `512M`");
    let (text, is_lenient) = (call.value.to_shared_text(), call.dialect().lenient_sizes);
    let pattern =
        if is_lenient { r"\s*(\d*\.?\d*)\s*([A-Za-z]+)?" } else { r"([0-9]*\.?[0-9]+)(?:\s*([A-Za-z]+))?\s*$" };
    let at_start = Options { anchor: Anchor::Start, ..Options::default() };
    let groups = Regex::new(pattern, &text, at_start, call.budget())?.first()?.ok_or_else(refuse)?;
    let amount: f64 = groups[1].parse().map_err(|_| refuse())?;
    let Some(unit) = groups.get(2).map(|unit| unit.as_str()).or(call.optional_text("default_unit")?) else {
        return number::truncate(amount.round_ties_even());
    };
    let power = UNITS.iter().position(|(letter, _)| unit.to_uppercase().starts_with(*letter)).ok_or_else(refuse)?;
    let (symbol, word) = if call.flag("isbits")? { ('b', "bit") } else { ('B', "byte") };
    let is_spelled_right = if is_lenient {
        unit.to_lowercase().contains(word) || unit.chars().nth(1) == Some(symbol)
    } else {
        unit.to_lowercase() == format!("{}{word}", UNITS[power].1)
            || (power > 0 && unit == format!("{}{symbol}", UNITS[power].0))
    };
    if unit.len() > 1 && !is_spelled_right {
        return Err(refuse());
    }
    number::truncate((amount * unit_size(power)).round_ties_even())
}
