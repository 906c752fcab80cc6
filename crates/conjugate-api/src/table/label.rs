//! The words by which a report marks a summary, or a cell with no value.

use std::sync::LazyLock;

/// What a cell's words suggest, weakest first. Only the numbers can confirm it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    #[default]
    None,
    /// `Max` or `Count`, which may as well be names.
    Statistic,
    /// `Total North`, but also `Total Freight` and `All Star Cabs`.
    Mention,
    /// `Average` or `North Average`.
    Average,
    /// `All` or `Combined`, which may as well be classes.
    Whole,
    /// `North Total`.
    Subtotal,
    /// `Total` or `Grand total`, and nothing else.
    Total,
}

const TOTALS: &[&str] = &[
    "total",
    "totals",
    "subtotal",
    "subtotals",
    "grandtotal",
    "totale",
    "totali",
    "totales",
    "totaux",
    "totaal",
    "subtotaal",
    "eindtotaal",
    "totalt",
    "gesamt",
    "insgesamt",
    "gesamtergebnis",
    "gesamtsumme",
    "zwischensumme",
    "ergebnis",
    "summe",
    "somme",
    "razem",
    "celkem",
    "yhteensä",
    "összesen",
    "итого",
    "итог",
    "всего",
    "合計",
    "総計",
    "小計",
    "集計",
    "合计",
    "总计",
    "小计",
    "합계",
];
const WHOLES: &[&str] = &["sum", "sums", "all", "alle", "overall", "combined", "suma", "soma", "summa"];
const AVERAGES: &[&str] = &[
    "average",
    "averages",
    "avg",
    "mean",
    "median",
    "mittelwert",
    "durchschnitt",
    "moyenne",
    "promedio",
    "gemiddelde",
];
const STATISTICS: &[&str] = &["max", "min", "maximum", "minimum", "count", "std", "stdev", "stddev"];
/// Words that add nothing to a label.
const FILLERS: &[&str] = &[
    "grand",
    "sub",
    "sous",
    "of",
    "for",
    "the",
    "general",
    "général",
    "generale",
    "geral",
    "общий",
    "weighted",
    "book",
    "portfolio",
    "report",
    "risks",
];

/// A slot for the three bytes at either end of a word, whatever their case.
fn slot(&[a, b, c]: &[u8; 3]) -> usize {
    (u32::from_le_bytes([a | 0x20, b | 0x20, c | 0x20, 0]).wrapping_mul(0x9E37_79B1) >> 18) as usize
}

/// The slots of every word, by which nearly all cells are passed over at a glance.
static ENDS: LazyLock<[bool; 1 << 14]> = LazyLock::new(|| {
    let mut ends = [false; _];
    for word in [TOTALS, WHOLES, AVERAGES, STATISTICS, &["grand"]].concat() {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        for spelling in [word.into(), word.to_uppercase(), initial.to_uppercase() + rest] {
            let bytes = spelling.as_bytes();
            for end in bytes.first_chunk().into_iter().chain(bytes.last_chunk()) {
                ends[slot(end)] = true;
            }
        }
    }
    ends
});

/// The words of a cell, without the stars, colons and brackets around them.
pub fn words(cell: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    cell.split(|symbol: char| !symbol.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether a word, in lower case, is part of a label and not of what it sums up.
pub fn is_label_word(word: &str) -> bool {
    [TOTALS, WHOLES, AVERAGES, FILLERS].iter().any(|list| list.contains(&word))
}

impl Label {
    #[inline(always)]
    pub fn of(cell: &str) -> Self {
        let mut bytes = cell.as_bytes();
        while let [..b'0' | b':'..b'A' | b'['..b'a', rest @ ..]
        | [rest @ .., ..b'0' | b':'..b'A' | b'['..b'a'] = bytes
        {
            bytes = rest;
        }
        let may_be_label = |end: &[u8; 3]| !end[1].is_ascii_digit() && ENDS[slot(end)];
        match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((start, end)) if may_be_label(start) || may_be_label(end) => Self::of_words(cell),
            _ => Self::None,
        }
    }

    #[inline(never)]
    fn of_words(cell: &str) -> Self {
        let cell = cell.to_lowercase();
        let mut words = words(&cell).filter(|word| !FILLERS.contains(word));
        let Some(first) = words.clone().next() else { return Self::None };
        let last = words.clone().next_back().unwrap_or(first);
        let has = |list: &[&str]| list.contains(&first) || list.contains(&last);
        let is_bare = words.all(is_label_word);
        if AVERAGES.contains(&last) || is_bare && has(AVERAGES) {
            Self::Average
        } else if is_bare && (has(TOTALS) || first == "sum") {
            Self::Total
        } else if is_bare {
            Self::Whole
        } else if TOTALS.contains(&last) {
            Self::Subtotal
        } else if has(TOTALS) || has(WHOLES) {
            Self::Mention
        } else if first == last && has(STATISTICS) {
            Self::Statistic
        } else {
            Self::None
        }
    }
}

/// Stands for the value of a workbook's formula that was never calculated.
pub const UNCALCULATED: &str = "a formula that was never calculated";

/// Whether a cell is empty, is a ditto mark, or is what a database or a spreadsheet writes for no value.
#[inline(always)]
pub fn is_absent(cell: &str) -> bool {
    matches!(
        cell,
        "" | "NULL"
            | "null"
            | "(null)"
            | "\\N"
            | "#N/A"
            | "#REF!"
            | "#VALUE!"
            | "#NAME?"
            | "#DIV/0!"
            | "#NUM!"
            | "#NULL!"
            | "#SPILL!"
            | "<NA>"
            | "(blank)"
            | "\""
            | "〃"
            | UNCALCULATED
    )
}

/// Whether a cell may mean no value, but may also be a name: `NA` is North America and Namibia.
#[inline]
pub fn may_be_absent(cell: &str) -> bool {
    matches!(cell, "NA" | "N/A" | "n/a" | "NaN" | "nan" | "None")
}
