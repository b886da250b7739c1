//! The pixels of a picture, which may be painted when they are first read.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

/// Red, green, blue and straight alpha, as stored: no colour space is applied.
pub type Rgba = [u8; 4];

/// Reads as a vector. A scene can so name its textures, and be checked, without any of them being decoded.
pub struct Pixels(LazyLock<Vec<Rgba>, Box<dyn FnOnce() -> Vec<Rgba> + Send>>);

impl Pixels {
    /// Painting cannot fail, so whatever is wrong with the picture has been found by then.
    pub fn on_demand(paint: impl FnOnce() -> Vec<Rgba> + Send + 'static) -> Self {
        Self(LazyLock::new(Box::new(paint)))
    }
}

impl From<Vec<Rgba>> for Pixels {
    fn from(pixels: Vec<Rgba>) -> Self {
        Self::on_demand(|| pixels)
    }
}

impl FromIterator<Rgba> for Pixels {
    fn from_iter<I: IntoIterator<Item = Rgba>>(pixels: I) -> Self {
        Vec::from_iter(pixels).into()
    }
}

impl From<Pixels> for Vec<Rgba> {
    fn from(mut pixels: Pixels) -> Self {
        std::mem::take(&mut *pixels)
    }
}

impl IntoIterator for Pixels {
    type Item = Rgba;
    type IntoIter = std::vec::IntoIter<Rgba>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(self).into_iter()
    }
}

impl<'a> IntoIterator for &'a Pixels {
    type Item = &'a Rgba;
    type IntoIter = std::slice::Iter<'a, Rgba>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Deref for Pixels {
    type Target = Vec<Rgba>;

    #[inline]
    fn deref(&self) -> &Vec<Rgba> {
        &self.0
    }
}

impl DerefMut for Pixels {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<Rgba> {
        LazyLock::force_mut(&mut self.0)
    }
}

impl Clone for Pixels {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl fmt::Debug for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_slice().fmt(f)
    }
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[cfg(test)]
impl<T: AsRef<[Rgba]>> PartialEq<T> for Pixels {
    fn eq(&self, other: &T) -> bool {
        **self == other.as_ref()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use glam::UVec2;

    use super::*;
    use crate::asset::{Frame, Picture, Untraced};
    use crate::bytes::cache::Weigh;

    #[test]
    fn a_picture_is_painted_once_and_not_for_being_weighed_or_framed() {
        let count = Arc::new(AtomicUsize::new(0));
        let counted = count.clone();
        let pixels = Pixels::on_demand(move || vec![[counted.fetch_add(1, Ordering::SeqCst) as u8; 4]; 6]);
        let picture = Picture { size: UVec2::new(3, 2), pixels, source: Arc::new(Untraced) };
        assert_eq!(picture.weight(), 24);
        let frame = Frame::of(picture);
        assert_eq!((frame.can_fail(), count.load(Ordering::SeqCst)), (false, 0));
        frame.picture().unwrap();
        assert_eq!(count.load(Ordering::SeqCst), 1);
        assert_eq!(frame.picture().unwrap().unwrap().pixels, [[0; 4]; 6]);
    }
}
