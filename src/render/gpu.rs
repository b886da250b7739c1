//! The graphics device, and the few things asked of it.

use std::sync::{Arc, LazyLock};

use glam::UVec2;
use wgpu::util::DeviceExt;

use super::pipelines::{COLOUR_FORMAT, Pipelines};
use crate::asset::{Picture, Rgba};
use crate::bytes::{Error, Result};

const NO_ADAPTER: &str = "no graphics adapter was found. Install your graphics card's driver, or a software \
    one: on Debian and Ubuntu, `apt install mesa-vulkan-drivers libvulkan1`";

pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) pipelines: Pipelines,
    /// The size in bytes of every buffer and texture that was filled.
    #[cfg(test)]
    pub uploads: parking_lot::Mutex<Vec<usize>>,
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Result<Arc<Self>> {
        let pipelines = guarded(&device, || Pipelines::new(&device))?;
        Ok(Arc::new(Self {
            device,
            queue,
            pipelines,
            #[cfg(test)]
            uploads: Default::default(),
        }))
    }

    /// The device to ask an adapter for: all that it can give.
    pub fn wanted_of(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() }
    }

    /// The one device for pictures made without a window.
    pub fn headless() -> Result<Arc<Self>> {
        static SHARED: LazyLock<Result<Arc<Gpu>>> = LazyLock::new(|| {
            let instance =
                wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
            let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
                .map_err(|_| Error::io("cannot draw", NO_ADAPTER))?;
            let wanted = Gpu::wanted_of(&adapter);
            let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(failure)?;
            Gpu::new(device, queue)
        });
        SHARED.clone()
    }

    /// Runs `work` so that what the device refuses becomes an error.
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        guarded(&self.device, work)
    }

    pub(super) fn largest_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Never empty, as an empty buffer cannot be bound.
    pub(super) fn buffer<T: bytemuck::Pod>(
        &self,
        usage: wgpu::BufferUsages,
        items: &[T],
    ) -> Result<wgpu::Buffer> {
        let contents = if items.is_empty() { &[0; 64] } else { bytemuck::cast_slice(items) };
        let (wanted, most) = (contents.len() as u64, self.device.limits().max_buffer_size);
        if wanted > most {
            return Err(Error::limit(
                "limit.adapter",
                format!("the scene needs {wanted} bytes at once; this adapter allows {most}"),
            ));
        }
        #[cfg(test)]
        self.uploads.lock().push(contents.len());
        Ok(self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }))
    }

    /// `pixels` holds every level, largest first.
    pub(super) fn texture(&self, size: UVec2, levels: u32, pixels: &[Rgba]) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: levels,
            ..texture_descriptor(size, COLOUR_FORMAT, wgpu::TextureUsages::TEXTURE_BINDING)
        };
        #[cfg(test)]
        self.uploads.lock().push(size_of_val(pixels));
        let order = wgpu::util::TextureDataOrder::LayerMajor;
        let texture =
            self.device.create_texture_with_data(&self.queue, &descriptor, order, pixels.as_flattened());
        texture.create_view(&Default::default())
    }

    /// Numbers the resources from zero.
    pub(super) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Waits for the device to finish a texture, and copies it.
    pub(super) fn read(&self, texture: &wgpu::Texture) -> Result<Picture> {
        let mut picture = Picture::blank(UVec2::new(texture.width(), texture.height()))?;
        let row_bytes = texture.width() * 4;
        let padded_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.guarded(|| {
            let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: u64::from(padded_bytes) * u64::from(texture.height()),
                usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
                mapped_at_creation: false,
            });
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_bytes), ..Default::default() };
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
            self.queue.submit([encoder.finish()]);
            buffer
        })?;
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(failure)?;
        mapped.recv().map_err(failure)?.map_err(failure)?;
        let padded = buffer.get_mapped_range(..).map_err(failure)?;
        let rows = picture.pixels.as_flattened_mut().chunks_exact_mut(row_bytes as usize);
        for (row, padded) in rows.zip(padded.chunks(padded_bytes as usize)) {
            row.copy_from_slice(&padded[..row_bytes as usize]);
        }
        Ok(picture)
    }
}

pub(super) fn texture_descriptor(
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let [outer, middle, inner] = [Internal, Validation, OutOfMemory].map(|it| device.push_error_scope(it));
    let result = work();
    let errors = [inner, middle, outer].map(|scope| pollster::block_on(scope.pop()));
    errors.into_iter().flatten().next().map_or(Ok(result), |error| Err(failure(error)))
}

fn failure(cause: impl std::fmt::Display) -> Error {
    Error::io("the graphics adapter failed", cause)
}
