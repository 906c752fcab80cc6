//! Numbers as spreadsheets write them, under either decimal mark.

use crate::problem::quoted;
use crate::{Error, Result};

/// What stands between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// Reads the query's `decimal`.
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "." | "point" | "dot" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => {
                let message = format!("`decimal` is {} but must be `point` or `comma`", quoted(name));
                Err(Error::invalid(message).at("decimal"))
            }
        }
    }
}

/// A number as it is printed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Printed {
    pub value: f64,
    /// How many decimal places it shows, which bounds its rounding.
    pub places: u8,
}

/// What a cell says beside its digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit<'a> {
    None,
    Currency(&'a str),
    Percent,
    Flag,
}

/// A cell's number under each [`Mark`], where it has one. `1,200` has two.
#[derive(Clone, Copy, Debug)]
pub struct Readings<'a> {
    pub point: Option<Printed>,
    pub comma: Option<Printed>,
    pub unit: Unit<'a>,
}

/// The most decimal places that count: a double holds no more.
const MOST_PLACES: u8 = 15;

const SIGNS: [char; 17] =
    ['$', '€', '£', '¥', '￥', '₹', '₩', '₽', '₺', '₪', '฿', '₫', '₦', '₱', '₴', '円', '元'];

/// Currencies that are written in letters. Other letters may be a scale, as in `5 k`, so they make no number.
const CURRENCIES: [&str; 44] = [
    "AED", "ARS", "AUD", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF",
    "IDR", "ILS", "INR", "JPY", "KRW", "MXN", "MYR", "NOK", "NZD", "PHP", "PLN", "RON", "RUB", "SAR", "SEK",
    "SGD", "THB", "TRY", "TWD", "USD", "ZAR", "kr", "kr.", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.",
];

/// Up to fifteen characters of digits and perhaps a point, which most cells are.
///
/// The digits and the power of ten are both exact in a double, so their quotient is correctly rounded.
#[inline]
pub fn plain(cell: &str) -> Option<Printed> {
    const POWERS: [f64; 15] =
        [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    if cell.is_empty() || cell.len() > POWERS.len() {
        return None;
    }
    let mut digits = 0;
    let mut places = 0;
    for (at, byte) in cell.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => digits = 10 * digits + i64::from(byte - b'0'),
            b'.' if places == 0 && at + 1 < cell.len() => places = cell.len() - at - 1,
            _ => return None,
        }
    }
    let value = if places == 0 { digits as f64 } else { digits as f64 / POWERS[places] };
    Some(Printed { value, places: places as u8 })
}

/// How many decimal places it takes to print a number exactly.
pub fn places(number: f64) -> u8 {
    let is_exact = |&places: &u8| {
        let scale = 10_i64.pow(places.into()) as f64;
        (number * scale).round() / scale == number
    };
    (0..MOST_PLACES).find(is_exact).unwrap_or(MOST_PLACES)
}

/// Reads a cell in any spelling.
pub fn readings(cell: &str) -> Readings<'_> {
    if let Some(value) = cell.parse().ok().filter(|value: &f64| value.is_finite()) {
        let decimals = cell.rfind('.').map(|point| cell.len() - point - 1);
        let places = if cell.contains(['e', 'E']) { usize::MAX } else { decimals.unwrap_or(0) };
        let point = Some(Printed { value, places: places.min(MOST_PLACES.into()) as u8 });
        // Only three decimals can also be a group of thousands.
        if decimals != Some(3) {
            return Readings { point, comma: point.filter(|_| decimals.is_none()), unit: Unit::None };
        }
    }
    if let Some(value) = flag(cell) {
        let printed = Some(Printed { value, places: 0 });
        return Readings { point: printed, comma: printed, unit: Unit::Flag };
    }
    let Some(parts) = Parts::of(cell) else { return Readings { point: None, comma: None, unit: Unit::None } };
    let point = parts.under('.', ',');
    // Nobody means one dollar twenty by $1,200.
    let is_thousands = matches!(parts.unit, Unit::Currency("$" | "£"))
        && point.is_some()
        && parts.digits.contains(',')
        && !cell.ends_with('$');
    Readings { point, comma: parts.under(',', '.').filter(|_| !is_thousands), unit: parts.unit }
}

pub fn is_number(cell: &str) -> bool {
    let Readings { point, comma, unit } = readings(cell);
    point.or(comma).is_some() && unit != Unit::Flag
}

/// A number without its sign and unit.
struct Parts<'a> {
    digits: &'a str,
    is_negative: bool,
    unit: Unit<'a>,
}

impl<'a> Parts<'a> {
    /// The sign and the unit may come in either order, as in `-$5`, `$-5`, `($5)` and `$(5)`.
    fn of(cell: &'a str) -> Option<Self> {
        let is_dash = |text: &str| ["-", "–", "—", "−"].contains(&text);
        if let (digits, unit) = without_unit(cell)
            && is_dash(digits)
        {
            return Some(Self { digits: "0", is_negative: false, unit });
        }
        let (unsigned, outer_sign) = without_sign(cell);
        let (bare, unit) = without_unit(unsigned);
        let (digits, inner_sign) = without_sign(bare);
        let is_negative = outer_sign.or(inner_sign) == Some(Sign::Minus);
        let starts_well = digits.starts_with(|symbol: char| symbol.is_ascii_digit() || ".,".contains(symbol));
        (starts_well && outer_sign.and(inner_sign).is_none()).then_some(Self { digits, is_negative, unit })
    }

    fn under(&self, mark: char, other: char) -> Option<Printed> {
        let digits = self.digits;
        let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
        let has_exponent = rest.contains(['e', 'E']);
        if let Some(separator) = whole.chars().find(|symbol| !symbol.is_ascii_digit()) {
            let can_group = [other, ' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'].contains(&separator);
            if !can_group || has_exponent || !is_grouped(whole, separator) {
                return None;
            }
        }
        let exponent = if self.unit == Unit::Percent { "e-2" } else { "" };
        let symbols = whole
            .bytes()
            .filter(u8::is_ascii_digit)
            .chain(rest.bytes().map(|byte| if char::from(byte) == mark { b'.' } else { byte }))
            .chain(exponent.bytes());
        let mut plain = [0; 64];
        let length = plain.iter_mut().zip(symbols).map(|(slot, byte)| *slot = byte).count();
        if length == plain.len() || rest.contains(other) {
            return None;
        }
        let size =
            str::from_utf8(&plain[..length]).ok()?.parse().ok().filter(|size: &f64| size.is_finite())?;
        let places = rest.len().saturating_sub(1) as u8 + if self.unit == Unit::Percent { 2 } else { 0 };
        Some(Printed {
            value: if self.is_negative { 0.0 - size } else { size },
            places: if has_exponent { MOST_PLACES } else { places.min(MOST_PLACES) },
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    Minus,
}

/// Accountants write a minus as brackets, or behind the number.
fn without_sign(text: &str) -> (&str, Option<Sign>) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    if let Some(size) = text.strip_prefix(['-', '−']).or_else(bracketed).or_else(|| text.strip_suffix('-'))
    {
        return (size.trim(), Some(Sign::Minus));
    }
    text.strip_prefix('+').map_or((text, None), |size| (size, Some(Sign::Plus)))
}

fn without_unit(text: &str) -> (&str, Unit<'_>) {
    if let Some(number) = text.strip_suffix('%') {
        return (number.trim_end(), Unit::Percent);
    }
    let ends_name =
        |symbol: char| symbol.is_ascii_digit() || symbol.is_whitespace() || "()+-−–—".contains(symbol);
    let before = text.split(ends_name).next().unwrap_or_default();
    // The point in `$.50` belongs to the number.
    let before = if is_currency(before) { before } else { before.trim_end_matches('.') };
    let after = text.rsplit(ends_name).next().unwrap_or_default();
    if is_currency(before) {
        (text[before.len()..].trim_start(), Unit::Currency(before))
    } else if is_currency(after) {
        (text[..text.len() - after.len()].trim_end(), Unit::Currency(after))
    } else {
        (text, Unit::None)
    }
}

/// A dollar sign may have its country before it, as in `US$`. `K$` and `M$` are thousands and millions.
fn is_currency(name: &str) -> bool {
    const DOLLARS: [&str; 12] = ["US", "A", "AU", "C", "CA", "HK", "MX", "NT", "NZ", "R", "S", "SG"];
    match name.strip_suffix(SIGNS) {
        Some(country) => country.is_empty() || name.ends_with('$') && DOLLARS.contains(&country),
        None => !name.is_empty() && CURRENCIES.contains(&name),
    }
}

/// Whether digits are in groups of three, or in India's groups of two before the last three.
fn is_grouped(whole: &str, separator: char) -> bool {
    let Some((first, rest)) = whole.split_once(separator) else { return false };
    let is_group = |group: &str, size| group.len() == size && group.bytes().all(|byte| byte.is_ascii_digit());
    let fits = |size: usize| {
        let mut groups = rest.rsplit(separator);
        (1..=size).contains(&first.len())
            && groups.next().is_some_and(|last| is_group(last, 3))
            && groups.all(|group| is_group(group, size))
    };
    !first.starts_with('0') && (fits(3) || separator == ',' && fits(2))
}

/// A true-or-false cell, as 1 or 0.
pub fn flag(cell: &str) -> Option<f64> {
    let is_among = |words: [&str; 10]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    if is_among(["1", "1.0", "1,0", "true", "t", "yes", "y", "wahr", "vrai", "verdadero"]) {
        return Some(1.0);
    }
    is_among(["0", "0.0", "0,0", "false", "f", "no", "n", "falsch", "faux", "falso"]).then_some(0.0)
}

/// A number in a query, where an unescaped `+`, as in 1e+05, arrives as a space.
pub fn in_query(text: &str) -> Option<f64> {
    text.replace(' ', "+").parse().ok().filter(|value: &f64| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(cell: &str) -> [Option<f64>; 2] {
        let Readings { point, comma, .. } = readings(cell);
        [point, comma].map(|printed| printed.map(|printed| printed.value))
    }

    #[test]
    fn each_cell_is_read_under_the_marks_that_allow_it() {
        for (cell, point, comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("1.2E+03", Some(1200.0), None),
            ("1,2E+03", None, Some(1200.0)),
            ("1200,5", None, Some(1200.5)),
            ("1.200,5", None, Some(1200.5)),
            ("-1,200.5", Some(-1200.5), None),
            ("1,200", Some(1200.0), Some(1.2)),
            ("1.200", Some(1.2), Some(1200.0)),
            ("0,200", None, Some(0.2)),
            ("1200.500", Some(1200.5), None),
            ("1,200,000", Some(1.2e6), None),
            ("1\u{A0}200,5", None, Some(1200.5)),
            ("1'200", Some(1200.0), Some(1200.0)),
            ("1,20,050", Some(120_050.0), None),
            ("$1,200", Some(1200.0), None),
            ("$.50", Some(0.5), None),
            ("1.200 €", Some(1.2), Some(1200.0)),
            ("R$ 900,00", None, Some(900.0)),
            ("CHF 1'200.50", Some(1200.5), None),
            ("65.2%", Some(0.652), None),
            ("(900.00)", Some(-900.0), None),
            ("($900)", Some(-900.0), Some(-900.0)),
            ("$ (900)", Some(-900.0), Some(-900.0)),
            ("-£9", Some(-9.0), Some(-9.0)),
            ("900,00-", None, Some(-900.0)),
            ("$-", Some(0.0), Some(0.0)),
            ("- €", Some(0.0), Some(0.0)),
            ("TRUE", Some(1.0), Some(1.0)),
        ] {
            assert_eq!(values(cell), [point, comma], "{cell}");
        }
        for cell in [
            "", "NA", "nan", "inf", "1e999", "1,2,3", "1.2.3", "1 2", "12,34.5", "--1", "(-1)", "e5", "1/2",
            "5 k", "$5M", "5 k€", "5 M$", "$5%", "$", "$5 €", "()", ".",
        ] {
            assert_eq!(values(cell), [None, None], "{cell}");
        }
    }

    #[test]
    fn the_short_way_agrees_with_the_standard_library() {
        for seed in 1..20_000_u64 {
            let mut cell =
                (seed.wrapping_mul(0x9E37_79B9_7F4A_7C15) % 10_u64.pow(1 + seed as u32 % 14)).to_string();
            cell.insert(seed as usize / 14 % cell.len(), '.');
            assert_eq!(plain(&cell).map(|printed| printed.value), cell.parse().ok(), "{cell}");
        }
    }
}
