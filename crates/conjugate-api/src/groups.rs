//! Values gathered by key, in order of first appearance.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Serialize, Serializer};

use crate::context::within;
use crate::error::Result;

/// Ends each part of a key. It occurs in no UTF-8 text.
pub const END: u8 = 0xFF;

/// A list of strings that identifies a risk, outermost first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key<'a>(&'a [u8]);

impl<'a> Key<'a> {
    /// The strings.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = &'a str> + Clone {
        self.raw_parts().map(|part| str::from_utf8(part).unwrap_or_default())
    }

    /// The strings' bytes.
    #[inline]
    pub fn raw_parts(self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.0.split_inclusive(|&byte| byte == END).map(|part| &part[..part.len() - 1])
    }

    /// The bytes of the string at `index`.
    #[inline]
    pub fn raw_part(self, index: usize) -> &'a [u8] {
        self.raw_parts().nth(index).unwrap_or_default()
    }

    /// The bytes in its parts, with one more for each part.
    #[inline]
    pub fn size(self) -> usize {
        self.0.len()
    }

    /// The key without its last part.
    #[must_use]
    pub fn parent(self) -> Self {
        let inner = &self.0[..self.0.len().saturating_sub(1)];
        Self(&inner[..inner.iter().rposition(|&byte| byte == END).map_or(0, |end| end + 1)])
    }
}

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.parts())
    }
}

/// Many keys in one allocation.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Keys {
    /// Adds a key with these parts, each of which is UTF-8.
    #[inline(always)]
    pub fn push<'a>(&mut self, parts: impl IntoIterator<Item = &'a [u8]>) {
        for part in parts {
            self.bytes.extend_from_slice(part);
            self.bytes.push(END);
        }
        self.ends.push(self.bytes.len());
    }

    /// Adds a copy of a key.
    #[inline]
    pub fn push_key(&mut self, key: Key<'_>) {
        self.bytes.extend_from_slice(key.0);
        self.ends.push(self.bytes.len());
    }

    /// Removes every key.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    /// The bytes in all the keys' parts, with one more for each part.
    pub fn text_size(&self) -> usize {
        self.bytes.len()
    }

    /// All the keys' parts, each followed by [`END`].
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where each key ends among those bytes.
    pub fn ends(&self) -> &[usize] {
        &self.ends
    }

    /// How many keys there are.
    #[inline]
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// Each key, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Key<'_>> {
        self.ends.iter().scan(0, |start, &end| Some(Key(&self.bytes[std::mem::replace(start, end)..end])))
    }

    /// Adds a key with these parts, unless it is the last key again, and says whether it did.
    #[inline(always)]
    pub fn push_unless_repeated<'a>(&mut self, parts: impl Iterator<Item = &'a [u8]> + Clone) -> bool {
        let is_repeated = self.count().checked_sub(1).is_some_and(|last| {
            let mut rest = self.get(last).0;
            let mut matches = |part: &[u8]| {
                rest.split_off(..part.len()) == Some(part) && rest.split_off_first() == Some(&END)
            };
            parts.clone().all(&mut matches) && rest.is_empty()
        });
        if !is_repeated {
            self.push(parts);
        }
        !is_repeated
    }

    /// The key added at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Key<'_> {
        Key(&self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]])
    }
}

/// A value for each distinct key.
#[derive(Debug)]
pub struct Groups<T> {
    keys: Keys,
    values: Vec<T>,
    /// Each group's hash and place. With the hash at hand, growing the table reads no key.
    places: HashTable<(u32, u32)>,
    hasher: DefaultHashBuilder,
    latest: usize,
    limit: u64,
}

impl<T: Default> Groups<T> {
    /// No groups yet, and room for `limit`.
    pub fn new(limit: u64) -> Self {
        let limit = limit.min(u32::MAX.into());
        Self {
            keys: Keys::default(),
            values: Vec::new(),
            places: HashTable::new(),
            hasher: Default::default(),
            latest: 0,
            limit,
        }
    }

    /// Groups that are complete already: a value for each of these distinct keys. They take no more keys.
    pub fn of(keys: Keys, values: Vec<T>, limit: u64) -> Result<Self> {
        Self::admit(values.len(), limit)?;
        Ok(Self { keys, values, ..Self::new(0) })
    }

    /// Refuses a `count` of groups that is over the `limit`.
    pub fn admit(count: usize, limit: u64) -> Result<()> {
        within("groups", count as u64, limit)
    }

    /// The place of this key's group, which is added if it is new.
    pub fn place(&mut self, key: Key<'_>) -> Result<usize> {
        // A risk's lines tend to be together.
        if !self.values.is_empty() && self.keys.get(self.latest) == key {
            return Ok(self.latest);
        }
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(key.0) as u32;
        let is_key = |&(known, place): &(u32, u32)| known == hash && self.keys.get(place as usize) == key;
        self.latest = match self.places.find(spread(hash), is_key) {
            Some(&(_, place)) => place as usize,
            None => {
                let place = self.append(key)?;
                self.places.insert_unique(spread(hash), (hash, place as u32), |&(hash, _)| spread(hash));
                place
            }
        };
        Ok(self.latest)
    }

    /// Adds a group under a new key, and gives its place.
    fn append(&mut self, key: Key<'_>) -> Result<usize> {
        Self::admit(self.values.len() + 1, self.limit)?;
        self.keys.push_key(key);
        self.values.push(T::default());
        Ok(self.values.len() - 1)
    }

    /// What the groups take, with room for their lists to double.
    pub fn memory(&self) -> usize {
        let group = size_of::<T>() + size_of::<usize>() + 2 * size_of::<(u32, u32)>();
        2 * (self.keys.text_size() + group * self.values.len())
    }

    /// The value at a place.
    pub fn value(&mut self, place: usize) -> &mut T {
        &mut self.values[place]
    }

    /// The keys and their values.
    pub fn finish(self) -> (Keys, Vec<T>) {
        (self.keys, self.values)
    }
}
