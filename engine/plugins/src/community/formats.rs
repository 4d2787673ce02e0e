//! Filters that read and write small formats: CSV, INI, durations and checksums.

use kjinja_core::ini::{Ini, IniSyntax};
use kjinja_core::source::{OrderBy, Result};
use kjinja_core::value::{Kind, Map, Value, number, ops};

use crate::lookups::tables::parse_ini;
use crate::partly_known::{unknowable, write_with_holes};
use crate::seeded::Generator;
use crate::{Builtin, BuiltinCall};

pub(crate) const FILTERS: &[Builtin] = &[
    Builtin::new(
        "from_csv",
        &["dialect='excel'", "fieldnames=None", "delimiter=None", "skipinitialspace=None", "strict=None"],
        from_csv,
        "The rows of CSV text, as dicts.",
    )
    .gives(Kind::List),
    Builtin::new("from_ini", &[], from_ini, "The sections of INI text, as dicts.").gives(Kind::Dict),
    Builtin::new(
        "to_ini",
        &[],
        |call| write_with_holes(&call.value, |value| to_ini(call, value)),
        "A dict of sections, as INI text.",
    )
    .sees_unknowns(),
    Builtin::new(
        "crc32",
        &[],
        |call| Ok(format!("{:x}", crc32fast::hash(call.input_text()?.as_bytes())).into()),
        "The CRC-32 checksum.",
    )
    .gives(Kind::Text),
    Builtin::new("random_mac", &["seed=None"], random_mac, "Completes a MAC address; unknown without `seed`.")
        .gives(Kind::Text),
    Builtin::new(
        "to_milliseconds|to_seconds|to_minutes|to_hours|to_days|to_weeks|to_months|to_years",
        &["*", "year=365", "month=30"],
        |call| duration(call, call.name.trim_start_matches("to_")),
        "A duration such as `1h 30m`, in this unit.",
    )
    .gives(Kind::Float),
    Builtin::new(
        "to_time_unit",
        &["unit='ms'", "*", "year=365", "month=30"],
        |call| duration(call, call.text("unit")?),
        "A duration such as `1h 30m`, in a given unit.",
    )
    .gives(Kind::Float),
];

/// The rows that are not empty.
pub(crate) fn csv_rows(call: &BuiltinCall, text: &str, delimiter: &str) -> Result<Vec<Vec<String>>> {
    let [delimiter] = delimiter.as_bytes() else {
        return Err(call.refuse(&delimiter.into(), "needs one character as `delimiter`"));
    };
    let most_fields = text.bytes().filter(|byte| [*delimiter, b'\n', b'\r'].contains(byte)).count();
    call.budget().items(most_fields).and_then(|()| call.budget().spend(text.len() / 4))?;
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(*delimiter).from_reader(text.as_bytes());
    Ok(reader.into_records().flatten().map(|row| row.iter().map(str::to_owned).collect()).collect())
}

fn from_csv(call: &BuiltinCall) -> Result<Value> {
    let usual_delimiter = match call.text("dialect")? {
        "excel" | "unix" => ",",
        "excel-tab" => "\t",
        _ => return Err(call.refuse(call.arg("dialect"), "takes the dialects excel, excel-tab and unix")),
    };
    let (delimiter, mut text) = (call.optional_text("delimiter")?.unwrap_or(usual_delimiter), call.value.to_text());
    if call.flag("skipinitialspace")? {
        text = without_initial_spaces(&text, delimiter);
    }
    let rows = csv_rows(call, &text, delimiter)?;
    let mut rows = rows.into_iter().map(|row| row.into_iter().map(Value::from).collect::<Vec<_>>());
    let names = match call.given("fieldnames") {
        Some(names) => ops::iterate(names, call.budget())?.to_vec(),
        None => rows.next().unwrap_or_default(),
    };
    names.iter().try_for_each(ops::check_key)?;
    call.budget().spend(rows.len().saturating_mul(names.len()))?;
    let record = |row: Vec<Value>| {
        let named = names.iter().enumerate().map(|(at, name)| (name.clone(), row.get(at).cloned().unwrap_or_default()));
        let surplus = row.get(names.len()..).filter(|surplus| !surplus.is_empty());
        Value::dict(named.chain(surplus.map(|surplus| (Value::None, Value::list(surplus.to_vec())))).collect())
    };
    Ok(rows.map(record).collect())
}

fn without_initial_spaces(text: &str, delimiter: &str) -> String {
    let (mut is_quoted, mut starts_field) = (false, true);
    let kept = text.chars().filter(|character| {
        let is_initial = starts_field && *character == ' ';
        is_quoted ^= *character == '"';
        starts_field = is_initial || (!is_quoted && (*character == '\n' || delimiter.starts_with(*character)));
        !is_initial
    });
    kept.collect()
}

fn from_ini(call: &BuiltinCall) -> Result<Value> {
    let ini = parse_ini(call, call.input_text()?, IniSyntax { keeps_case: true, ..IniSyntax::default() })?;
    let mut sections = Map::default();
    for name in ini.section_names().filter(|name| *name != Ini::SHARED).chain([Ini::SHARED]) {
        let settings = ini.section(name).unwrap_or_default();
        call.budget().spend(settings.len())?;
        if name != Ini::SHARED || !settings.is_empty() {
            sections.insert(
                name.into(),
                Value::record(settings.into_iter().map(|(key, value)| (key, value.unwrap_or_default().into()))),
            );
        }
    }
    Ok(Value::dict(sections))
}

fn to_ini(call: &BuiltinCall, value: &Value) -> Result<String> {
    value.wholly_defined()?;
    let sections =
        value.as_dict().filter(|dict| !dict.is_empty()).ok_or_else(|| call.wrong_type(value, "a dict of sections"))?;
    let mut sections: Vec<_> = sections.iter().collect();
    sections.order_by(|(name, _)| name.as_str() != Some(Ini::SHARED));
    let mut text = String::new();
    for (name, section) in sections {
        text += &format!("[{}]\n", name.to_text());
        for (key, setting) in
            section.as_dict().ok_or_else(|| call.wrong_type(section, "a dict for each section"))?.iter()
        {
            if setting.is_none() {
                return Err(call.refuse(section, "cannot write null"));
            }
            text += &format!("{} = {}\n", key.to_text(), setting.to_text().replace('\n', "\n\t"));
            call.budget().text_size(text.len())?;
        }
        text.push('\n');
    }
    text.pop();
    Ok(text)
}

fn random_mac(call: &BuiltinCall) -> Result<Value> {
    let prefix = call.input_text()?.to_lowercase();
    let given = prefix.split(':').count();
    if given > 5 || !prefix.split(':').all(|byte| byte.len() == 2 && hex::decode(byte).is_ok()) {
        return Err(call.refuse(&call.value, "needs one to five bytes of a MAC address, such as `52:54:00`"));
    }
    let Some(seed) = call.given("seed") else {
        return ops::concat(&[format!("{prefix}:").into(), unknowable("random", Kind::Text)]);
    };
    // A number of exactly ten hexadecimal digits.
    let number = Generator::new(seed)?.below(&(15_u64 << 36).into()) + (1_u64 << 36);
    Ok(number.to_bytes_be().iter().take(6 - given).fold(prefix, |mac, byte| format!("{mac}:{byte:02x}")).into())
}

/// The milliseconds in a unit.
fn unit_length(call: &BuiltinCall, unit: &str) -> Result<f64> {
    const DAY: f64 = 86_400_000.0;
    Ok(match unit.strip_suffix('s').filter(|singular| singular.len() > 2).unwrap_or(unit) {
        "ms" | "msec" | "msecond" | "millisecond" => 1.0,
        "s" | "sec" | "second" => 1000.0,
        "m" | "min" | "minute" => 60_000.0,
        "h" | "hour" => 3_600_000.0,
        "d" | "day" => DAY,
        "w" | "week" => 7.0 * DAY,
        "mo" | "month" => number::to_float(call.arg("month"), call.name)? * DAY,
        "y" | "year" => number::to_float(call.arg("year"), call.name)? * DAY,
        _ => return Err(call.refuse(&unit.into(), "takes the units ms, s, m, h, d, w, mo and y")),
    })
}

fn duration(call: &BuiltinCall, unit: &str) -> Result<Value> {
    let mut total = 0.0;
    for word in call.input_text()?.split_whitespace() {
        let (amount, own_unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
        let amount: i64 =
            amount.parse().map_err(|_| call.refuse(&call.value, "needs whole numbers with units, such as `1h 30m`"))?;
        total += amount as f64 * unit_length(call, own_unit)?;
    }
    Ok(number::round(&(total / unit_length(call, unit)?).into(), 12).unwrap_or_default())
}
