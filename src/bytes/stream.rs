//! A layer as `Read + Seek`.

use std::io;

use super::Layer;

/// See [`Layer::stream`].
#[derive(Clone)]
pub struct Stream {
    layer: Layer,
    position: u64,
}

impl Stream {
    pub(super) fn new(layer: Layer) -> Self {
        Self { layer, position: 0 }
    }
}

impl io::Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let span = self.layer.span(self.position, buffer.len() as u64).clipped();
        let len = span.len as usize;
        self.layer.read_into(span.start, &mut buffer[..len]).map_err(io::Error::other)?;
        self.position += span.len;
        Ok(len)
    }
}

impl io::Seek for Stream {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let position = match to {
            io::SeekFrom::Start(offset) => Some(offset),
            io::SeekFrom::End(delta) => self.layer.len().checked_add_signed(delta),
            io::SeekFrom::Current(delta) => self.position.checked_add_signed(delta),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
