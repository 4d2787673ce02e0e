//! How one value is laid out: Python's format specification, which `%` shares.

use num_bigint::BigInt;
use num_traits::Signed;

use super::{take_number, take_one};
use crate::source::{Budget, ErrorKind, Result, bail};
use crate::value::repr::with_python_exponent;
use crate::value::{Value, float_repr, number, text};

/// Rust prints no more digits than this; a float has none left by then.
const MOST_DIGITS: usize = 1100;

#[derive(Default)]
pub(super) struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub sign: Option<char>,
    pub is_alternate: bool,
    pub pads_with_zeros: bool,
    pub width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub code: Option<char>,
}

impl Spec {
    pub fn parse(whole: &str) -> Result<Self> {
        let mut chars = whole.chars();
        let fill = chars.next().filter(|_| chars.as_str().starts_with(['<', '>', '=', '^']));
        let rest = &mut if fill.is_some() { chars.as_str() } else { whole };
        let spec = Self {
            fill,
            align: take_one(rest, "<>=^"),
            sign: take_one(rest, "+- "),
            is_alternate: take_one(rest, "#").is_some(),
            pads_with_zeros: take_one(rest, "0").is_some(),
            width: take_number(rest).unwrap_or(0),
            grouping: take_one(rest, ",_"),
            precision: if rest.len() > 1 && rest.as_bytes()[1].is_ascii_digit() {
                take_one(rest, ".").and_then(|_| take_number(rest))
            } else {
                None
            },
            code: take_one(rest, "bcdeEfFgGnosxX%"),
        };
        if !rest.is_empty() {
            return Err(Value::from(whole).blame(ErrorKind::Value, "this is not a format specification"));
        }
        Ok(spec)
    }

    pub fn check_size(&self, budget: &Budget) -> Result<()> {
        budget.text_size(self.width.max(self.precision.unwrap_or(0)))
    }

    /// Python's `format(value, spec)`.
    pub fn apply(&self, value: &Value) -> Result<String> {
        let is_for_numbers = self.sign.or(self.grouping).is_some() || self.is_alternate || self.align == Some('=');
        let has_wrong_grouping = match self.code {
            Some('b' | 'o' | 'x' | 'X') => self.grouping == Some(','),
            Some('c' | 'n') => self.grouping.is_some(),
            _ => false,
        };
        match (value, value.as_big(), self.code) {
            _ if has_wrong_grouping => bail!(Value, "this format cannot group digits that way"),
            (Value::Str(text), _, None | Some('s')) if !is_for_numbers => Ok(self.text(text)),
            (_, Some(_), Some('c')) if !is_for_numbers => Ok(self.pad("", &character(value)?, '>')),
            (_, Some(integer), None | Some('b' | 'd' | 'n' | 'o' | 'x' | 'X')) if self.precision.is_none() => {
                Ok(self.integer(&integer))
            }
            (Value::Float(_), _, None | Some('n')) | (.., Some('e' | 'E' | 'f' | 'F' | 'g' | 'G' | '%')) => {
                Ok(self.float(number::to_float(value, "format")?))
            }
            _ => Err(value.blame(ErrorKind::Type, format!("this format does not fit {}", value.describe()))),
        }
    }

    pub fn text(&self, whole: &str) -> String {
        self.pad("", self.precision.map_or(whole, |length| &whole[..text::offset(whole, length)]), '<')
    }

    /// The precision, which only `%` allows, is the least number of digits.
    pub fn integer(&self, number: &BigInt) -> String {
        let (radix, prefix) = match self.code {
            Some('b') => (2, "0b"),
            Some('o') => (8, "0o"),
            Some('x' | 'X') => (16, "0x"),
            _ => (10, ""),
        };
        let digits = number.abs().to_str_radix(radix);
        let digits = text::padded(&digits, self.precision.unwrap_or(0).saturating_sub(digits.len()), 0, '0');
        let prefix = if self.is_alternate { prefix } else { "" };
        self.number(number.is_negative(), prefix, &digits, if radix == 10 { 3 } else { 4 }, "")
    }

    pub fn float(&self, number: f64) -> String {
        let is_percentage = self.code == Some('%');
        let size = number.abs() * if is_percentage { 100.0 } else { 1.0 };
        let precision = self.precision.unwrap_or(6).min(MOST_DIGITS);
        let mut printed = match self.code.map(|code| code.to_ascii_lowercase()) {
            _ if !size.is_finite() => float_repr(size),
            None if self.precision.is_none() => float_repr(size),
            Some('e') => with_python_exponent(&format!("{size:.precision$e}")),
            Some('f' | '%') => format!("{size:.precision$}"),
            _ => self.general(size, precision.max(1)),
        };
        let whole = printed.bytes().take_while(u8::is_ascii_digit).count();
        if self.is_alternate && size.is_finite() && !printed.contains('.') {
            printed.insert(whole, '.');
        }
        printed.extend(is_percentage.then_some('%'));
        self.number(number.is_sign_negative() && !number.is_nan(), "", &printed[..whole], 3, &printed[whole..])
    }

    /// So many significant digits, with an exponent only where that is shorter.
    fn general(&self, size: f64, digits: usize) -> String {
        let scientific = format!("{size:.*e}", digits - 1);
        let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
        let power = exponent.parse::<isize>().unwrap_or(0);
        let trimmed = |fixed: &str| match fixed.contains('.') && !self.is_alternate {
            true => fixed.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => fixed.to_owned(),
        };
        // Without a code, a float keeps one digit after its point.
        let least_decimals = usize::from(self.code.is_none());
        match (digits - 1).checked_add_signed(-power) {
            Some(decimals) if power >= -4 && decimals >= least_decimals => {
                let fixed = trimmed(&format!("{size:.decimals$}"));
                if self.code.is_none() && !fixed.contains('.') { fixed + ".0" } else { fixed }
            }
            _ => with_python_exponent(&format!("{}e{exponent}", trimmed(mantissa))),
        }
    }

    fn number(&self, is_negative: bool, prefix: &str, digits: &str, group: usize, suffix: &str) -> String {
        let sign = if is_negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let mut lead: String = sign.into_iter().chain(prefix.chars()).collect();
        let mut body = match self.grouping.filter(|_| !digits.is_empty()) {
            Some(separator) => {
                let are_zeros_grouped = self.fill() == '0' && self.align('>') == '=';
                let width = if are_zeros_grouped { self.width.saturating_sub(lead.len() + suffix.len()) } else { 0 };
                grouped(digits, separator, group, width)
            }
            None => digits.to_owned(),
        } + suffix;
        if self.code.is_some_and(|code| code.is_ascii_uppercase()) {
            lead.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.pad(&lead, &body, '>')
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.pads_with_zeros { '0' } else { ' ' })
    }

    fn align(&self, natural: char) -> char {
        self.align.unwrap_or(if self.pads_with_zeros && natural == '>' { '=' } else { natural })
    }

    fn pad(&self, lead: &str, body: &str, natural: char) -> String {
        let spare = self.width.saturating_sub(lead.len() + body.chars().count());
        let left = match self.align(natural) {
            '=' => return lead.to_owned() + &text::padded(body, spare, 0, self.fill()),
            '<' => 0,
            '^' => spare / 2,
            _ => spare,
        };
        text::padded(&[lead, body].concat(), left, spare - left, self.fill())
    }
}

/// Digits in groups, with zeros in front up to `width`.
fn grouped(digits: &str, separator: char, group: usize, width: usize) -> String {
    let mut reversed = Vec::new();
    for (at, digit) in digits.chars().rev().chain(std::iter::repeat('0')).enumerate() {
        if at >= digits.len() && reversed.len() >= width {
            break;
        }
        reversed.extend((at > 0 && at % group == 0).then_some(separator));
        reversed.push(digit);
    }
    reversed.into_iter().rev().collect()
}

pub(super) fn character(code: &Value) -> Result<String> {
    let character = code.as_int().and_then(|code| char::from_u32(code.try_into().ok()?));
    character.map(String::from).ok_or_else(|| code.wrong_type("%c", "one character or its number"))
}
