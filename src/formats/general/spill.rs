//! Bytes that are too many for memory, in pages of one temporary file. Freed pages are used again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use parking_lot::Mutex;

use crate::bytes::{Error, Result};

const PAGE_BYTES: u64 = 1 << 20;

static POOL: Mutex<Pool> = Mutex::new(Pool::EMPTY);

struct Pool {
    /// It has no name, so the system removes it however the program ends.
    file: Option<File>,
    page_count: u64,
    free_pages: Vec<u64>,
}

impl Pool {
    const EMPTY: Self = Self { file: None, page_count: 0, free_pages: Vec::new() };

    fn take_page(&mut self) -> u64 {
        self.free_pages.pop().unwrap_or_else(|| {
            self.page_count += 1;
            self.page_count - 1
        })
    }

    fn at(&mut self, offset: u64, transfer: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let run = || {
            let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
            let file = self.file.insert(file);
            file.seek(SeekFrom::Start(offset))?;
            transfer(file)
        };
        run().map_err(|error| {
            Error::io(format!("a temporary file in {}", std::env::temp_dir().display()), error)
        })
    }
}

/// Written from start to end, then read by position.
#[derive(Default)]
pub struct Spill {
    pages: Vec<u64>,
    len: u64,
}

impl Spill {
    pub fn len(&self) -> u64 {
        self.len
    }

    /// The bytes must have been written.
    pub fn read_into(&self, mut start: u64, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let (offset, room) = self.locate(start);
            let (part, rest) = buffer.split_at_mut(room.min(buffer.len()));
            POOL.lock().at(offset, |file| file.read_exact(part))?;
            (start, buffer) = (start + part.len() as u64, rest);
        }
        Ok(())
    }

    /// Where a byte lies in the file, and how many bytes its page has from there on.
    fn locate(&self, position: u64) -> (u64, usize) {
        let (page, inside) = (self.pages[(position / PAGE_BYTES) as usize], position % PAGE_BYTES);
        (page * PAGE_BYTES + inside, (PAGE_BYTES - inside) as usize)
    }
}

impl Write for Spill {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut pool = POOL.lock();
        if self.len == self.pages.len() as u64 * PAGE_BYTES {
            self.pages.push(pool.take_page());
        }
        let (offset, room) = self.locate(self.len);
        let part = &bytes[..room.min(bytes.len())];
        pool.at(offset, |file| file.write_all(part)).map_err(io::Error::other)?;
        self.len += part.len() as u64;
        Ok(part.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Spill {
    fn drop(&mut self) {
        let mut pool = POOL.lock();
        pool.free_pages.append(&mut self.pages);
        if pool.free_pages.len() as u64 == pool.page_count {
            *pool = Pool::EMPTY;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spills_that_are_written_by_turns_keep_their_own_bytes() {
        let part = |seed: u8| (0..=250).map(|byte: u8| byte ^ seed).collect::<Vec<_>>().repeat(3000);
        let mut spills = [(1, Spill::default()), (2, Spill::default())];
        for _ in 0..3 {
            spills.iter_mut().for_each(|(seed, spill)| spill.write_all(&part(*seed)).unwrap());
        }
        for (seed, spill) in spills {
            let mut read = vec![0; spill.len() as usize - 5];
            spill.read_into(5, &mut read).unwrap();
            assert!(read == part(seed).repeat(3)[5..]);
        }
    }
}
