//! Where the cells of a text with no quotes end.
//!
//! Cells are so short that a call to memchr for each costs more than its search, so 64 bytes are searched at a time.

use std::slice::Chunks;

const WINDOW: usize = u64::BITS as usize;

/// The offset of each delimiter and line feed.
pub struct Ends<'a> {
    windows: Chunks<'a, u8>,
    delimiter: u8,
    /// The offset of the next window.
    next: usize,
    /// A bit for each end in the last window that has not yet been given.
    found: u64,
}

impl<'a> Ends<'a> {
    pub fn new(bytes: &'a [u8], delimiter: u8) -> Self {
        Self { windows: bytes.chunks(WINDOW), delimiter, next: 0, found: 0 }
    }
}

impl Iterator for Ends<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            self.found = search(self.windows.next()?, self.delimiter);
            self.next += WINDOW;
        }
        let offset = self.next - WINDOW + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(offset)
    }
}

#[inline(never)]
fn search(window: &[u8], delimiter: u8) -> u64 {
    let mut flags = [0; WINDOW];
    for (flag, &byte) in flags.iter_mut().zip(window) {
        *flag = u8::from(byte == delimiter || byte == b'\n');
    }
    // The product brings the low bit of each of eight bytes into the top byte.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | packed(eight))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_finds_what_memchr_does() {
        let mut random = rand_pcg::Pcg64::seed_from_u64(1);
        for length in 0..400 {
            let bytes: Vec<u8> =
                (0..length).map(|_| b";\n\0\xFFabcdefg"[random.random_range(0..2 + length % 10)]).collect();
            assert!(Ends::new(&bytes, b';').eq(memchr::memchr2_iter(b';', b'\n', &bytes)));
        }
        assert!(Ends::new(&[&[b'a'; 200][..], b";"].concat(), b';').eq([200]));
    }
}
