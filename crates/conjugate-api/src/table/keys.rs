//! Keys: which are missing, and which are one key spelt in two ways.

use hashbrown::HashMap;

use super::columns::{Columns, State};
use super::header::{Header, same};
use super::label::{self, Label};
use super::number;
use super::options::KeyMatch;
use super::register::{Register, fold};
use super::sheet::{Row, Sheet};
use crate::context::Room;
use crate::problem::quoted;
use crate::{Context, Error, Keys, Result};

/// Whether a key is like `1.23457E+11`, which is what a spreadsheet leaves of a long number in its CSV.
#[inline]
pub fn is_rounded(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'1'..=b'9', b'.' | b',', .., b'E', b'+', b'1'..=b'9', b'0'..=b'9'])
}

/// Whether the parents of any two keys of `depth` parts may differ only in spelling.
fn have_twin_parents(keys: &Keys, depth: usize, room: &mut Room, context: &Context) -> Result<bool> {
    const STRIDE: usize = 1 << 10;
    let mut level = Register::default();
    for height in 1..depth {
        let children = if height == 1 { keys } else { level.keys() };
        let mut parents = Register::default();
        for start in (0..children.count()).step_by(STRIDE) {
            let mut some = Keys::default();
            for place in start..children.count().min(start + STRIDE) {
                some.push_unless_repeated(children.get(place).parent().raw_parts());
            }
            room.ensure(
                level.size_with(0) + parents.size_with(some.count()) + 3 * some.text_size(),
                context,
            )?;
            parents.place(&some);
        }
        if parents.has_twins() {
            return Ok(true);
        }
        level = parents;
    }
    Ok(false)
}

/// Refuses or joins the keys, of `depth` parts, on the lines of data that differ only in spelling.
pub fn reconcile(columns: &mut Columns, depth: usize, matching: KeyMatch, context: &Context) -> Result<()> {
    /// About how much memory a part takes below, beside its text.
    const PART_SIZE: usize = 128;
    if let Some(line) = columns.rounded_keys.first().first().filter(|_| matching != KeyMatch::Exact) {
        let message = format!(
            "line {line} has a key like `1.23457E+11`, a long number that a spreadsheet has rounded, so several risks may share it; send the workbook itself, or set `keys=exact` to read it as it stands"
        );
        return Err(Error::invalid(message).at("keys"));
    }
    let mut room = Room::default();
    if matching == KeyMatch::Exact
        || !columns.may_have_twins && !have_twin_parents(&columns.keys, depth, &mut room, context)?
    {
        return Ok(());
    }
    context.reserve(size_of::<Option<u32>>() * columns.keys.count())?;
    // A part is known by its parent and its folded text. It has a number, and its first spelling and line.
    let mut parts: HashMap<(usize, Vec<u8>), (usize, &str, u32)> = HashMap::new();
    let mut respelt = Register::default();
    let mut places = vec![None; columns.keys.count()];
    for line in columns.lines.iter_mut().filter(|line| line.state == State::Data) {
        if let Some(place) = places[line.key as usize] {
            line.key = place;
            continue;
        }
        if respelt.count() % 1024 == 0 {
            room.ensure(
                PART_SIZE * parts.len() + respelt.size_with(0) + respelt.keys().text_size(),
                context,
            )?;
        }
        let mut parent = 0;
        let mut spellings = Vec::new();
        for part in columns.keys.get(line.key as usize).parts() {
            let mut folded = Vec::new();
            fold(part.as_bytes(), &mut folded);
            let next = parts.len() + 1;
            let (number, first, first_line) =
                *parts.entry((parent, folded)).or_insert((next, part, line.number));
            if first != part && matching == KeyMatch::Refuse {
                let message = format!(
                    "the keys {} on line {first_line} and {} on line {} differ only in spelling; set `keys=loose` if they are one risk, or `keys=exact` if they are two",
                    quoted(first),
                    quoted(part),
                    line.number
                );
                return Err(Error::invalid(message).at("keys"));
            }
            parent = number;
            spellings.push(first.as_bytes());
        }
        let mut key = Keys::default();
        key.push(spellings);
        line.key = *places[line.key as usize].insert(respelt.place(&key)[0]);
    }
    drop(parts);
    columns.keys = respelt.into_keys();
    Ok(())
}

/// What the other cells of a key's column show about those like `NA`.
#[derive(Clone, Default)]
struct Company {
    has_bare_text: bool,
    has_text: bool,
    has_number: bool,
    /// Whether a cell has quotes that it would not need.
    has_spare_quotes: bool,
    /// The lines like `NA`, and whether each is quoted.
    doubtful: Vec<(usize, bool)>,
}

impl Company {
    fn note(&mut self, line: usize, cell: &str, is_quoted: bool) {
        if label::may_be_absent(cell) {
            self.doubtful.push((line, is_quoted));
        } else if !label::is_absent(cell) && Label::of(cell) < Label::Subtotal {
            let is_number = number::is_number(cell);
            self.has_number |= is_number;
            self.has_text |= !is_number;
            self.has_bare_text |= !is_number && !is_quoted;
            self.has_spare_quotes |= is_quoted && !cell.contains([',', ';', '\t', '|', '"', '\n']);
        }
    }

    fn missing(&self) -> impl Iterator<Item = usize> {
        let are_numbers = self.has_number && !self.has_text;
        let are_quoted = self.has_spare_quotes && !self.has_bare_text;
        let missing =
            self.doubtful.iter().filter(move |(_, is_quoted)| are_numbers || are_quoted && !is_quoted);
        missing.map(|&(line, _)| line)
    }
}

/// Marks the lines whose key is `NA` where the other keys are numbers, or are quoted as R quotes all text.
pub fn find_missing(
    columns: &mut Columns,
    sheet: &impl Sheet,
    header: &Header,
    context: &Context,
) -> Result<()> {
    if !columns.may_lack_keys {
        return Ok(());
    }
    let mut companies = vec![Company::default(); header.keys.len()];
    let mut room = Room::default();
    for block in 0..sheet.first_lines().len() {
        let doubtful: usize = companies.iter().map(|company| company.doubtful.len()).sum();
        room.ensure(2 * size_of::<(usize, bool)>() * doubtful, context)?;
        sheet.visit(block, |line, row| {
            for (company, &column) in companies.iter_mut().zip(&header.keys).filter(|_| row.fits()) {
                if !company.has_bare_text && !same(row.cell(column), &header.plain_names[column]) {
                    company.note(line, row.cell(column), row.is_quoted(column));
                }
            }
        });
        if companies.iter().all(|company| company.has_bare_text) {
            return Ok(());
        }
    }
    for number in companies.iter().flat_map(Company::missing) {
        if let Ok(index) = columns.lines.binary_search_by_key(&number, |line| line.number as usize) {
            columns.lines[index].state = State::Nameless;
        }
    }
    Ok(())
}
