//! The distinct keys of a table, in order of first appearance.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::groups::END;
use crate::{Key, Keys};

/// Appends a part of a key in lower case, and a whole number without its `.0`.
#[inline]
pub fn fold(part: &[u8], folded: &mut Vec<u8>) {
    if !part.is_ascii() {
        let lower = String::from_utf8_lossy(part).to_lowercase();
        // Pasting leaves these, and nobody can see them.
        let visible = lower.replace(['\u{200B}', '\u{FEFF}'], "").replace('\u{A0}', " ");
        return folded.extend(visible.bytes());
    }
    let zeros = part.iter().rev().take_while(|&&byte| byte == b'0').count();
    let whole = match &part[..part.len() - zeros] {
        [whole @ .., b'.' | b','] if zeros > 0 && zeros != 3 && whole.iter().all(u8::is_ascii_digit) => whole,
        _ => part,
    };
    folded.extend(whole.iter().map(u8::to_ascii_lowercase));
}

/// Appends a whole key without its spelling. Each part ends in a 0, which sorts `A` before `AB` as a file does.
fn fold_key(key: Key, folded: &mut Vec<u8>) {
    for part in key.raw_parts() {
        fold(part, folded);
        folded.push(0);
    }
}

/// Some keys without their spelling.
struct Folded {
    bytes: Vec<u8>,
    /// Where each key starts, and where the last ends.
    bounds: Vec<usize>,
}

impl Folded {
    fn new(keys: &Keys) -> Self {
        let mut bounds = Vec::with_capacity(keys.count() + 1);
        bounds.push(0);
        // Most keys have only their case to lose, and that can be done to all of them at once.
        let lower = |&byte: &u8| if byte == END { 0 } else { byte.to_ascii_lowercase() };
        let mut bytes: Vec<u8> = keys.bytes().iter().map(lower).collect();
        if bytes.is_ascii() && memchr::memchr2(b'.', b',', &bytes).is_none() {
            bounds.extend(keys.ends());
            return Self { bytes, bounds };
        }
        bytes.clear();
        for key in keys.iter() {
            fold_key(key, &mut bytes);
            bounds.push(bytes.len());
        }
        Self { bytes, bounds }
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.bounds.array_windows().map(|&[start, end]| &self.bytes[start..end])
    }
}

/// Follows whether each key so far has come after the one before it, in which case none can have come twice.
#[derive(Default)]
struct Order {
    has_fallen_as_text: bool,
    /// Numbers are in order if the shorter come first.
    has_fallen_as_number: bool,
}

impl Order {
    fn is_rising(&self) -> bool {
        !(self.has_fallen_as_text && self.has_fallen_as_number)
    }

    #[inline]
    fn note(&mut self, key: &[u8], last: &[u8]) {
        let as_text = key.cmp(last);
        self.has_fallen_as_text |= as_text.is_le();
        self.has_fallen_as_number |= key.len().cmp(&last.len()).then(as_text).is_le();
    }
}

/// The most memory that a [`Register`] takes for a key, beside its text.
const KEY_SIZE: usize = 64;

/// The distinct keys. They are hashed without their spelling, so that twins meet at no further cost.
#[derive(Default)]
pub struct Register {
    keys: Keys,
    /// The hash and place of the first key with each hash. With the hash at hand, growing the table reads no key.
    places: HashTable<(u64, u32)>,
    /// The places of the other keys with those hashes.
    twins: HashMap<Vec<Vec<u8>>, u32>,
    hasher: DefaultHashBuilder,
    /// Most books are sorted, and while one is, `places` is not needed and stays empty.
    order: Order,
    last_folded: Vec<u8>,
}

impl Register {
    pub fn count(&self) -> usize {
        self.keys.count()
    }

    /// The place of each of some `keys`, which is added if it is new.
    pub fn place(&mut self, keys: &Keys) -> Vec<u32> {
        let all_folded = Folded::new(keys);
        let earlier = std::mem::take(&mut self.last_folded);
        let mut last = &earlier[..];
        let mut places = Vec::with_capacity(keys.count());
        for (key, folded) in keys.iter().zip(all_folded.iter()) {
            // One risk's lines may span two lots of keys, which is no break in their order.
            let is_repeat = places.is_empty() && self.count() > 0 && self.keys.get(self.count() - 1) == key;
            places.push(if is_repeat { self.count() as u32 - 1 } else { self.look_up(key, folded, last) });
            last = folded;
        }
        self.last_folded = last.into();
        places
    }

    #[inline]
    fn look_up(&mut self, key: Key, folded: &[u8], last: &[u8]) -> u32 {
        if self.order.is_rising() {
            self.order.note(folded, last);
            if self.order.is_rising() {
                return self.push(key);
            }
            self.fill_places();
        }
        let hash = self.hasher.hash_one(folded);
        let next = self.count() as u32;
        let entry = self.places.entry(hash, |&(known, _)| known == hash, |&(hash, _)| hash);
        let mut place = entry.or_insert((hash, next)).get().1;
        if place != next && self.keys.get(place as usize) != key {
            place = *self.twins.entry(key.raw_parts().map(Vec::from).collect()).or_insert(next);
        }
        if place == next { self.push(key) } else { place }
    }

    #[inline]
    fn push(&mut self, key: Key) -> u32 {
        self.keys.push_key(key);
        self.count() as u32 - 1
    }

    /// Enters the keys that came in order.
    #[cold]
    fn fill_places(&mut self) {
        self.places.reserve(self.count(), |&(hash, _)| hash);
        let mut folded = Vec::new();
        for place in 0..self.count() {
            folded.clear();
            fold_key(self.keys.get(place), &mut folded);
            let hash = self.hasher.hash_one(&folded[..]);
            self.places.insert_unique(hash, (hash, place as u32), |&(hash, _)| hash);
        }
    }

    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    /// Whether two of the keys may differ only in spelling.
    pub fn has_twins(&self) -> bool {
        !self.twins.is_empty()
    }

    /// The most memory that it takes with `more` keys, though not their text. Each list grows by doubling.
    pub fn size_with(&self, more: usize) -> usize {
        const TWIN: usize = 256;
        KEY_SIZE * (self.count() + more) + 2 * self.keys.text_size() + TWIN * self.twins.len()
    }

    pub fn into_keys(self) -> Keys {
        self.keys
    }
}
