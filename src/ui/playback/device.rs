//! The system's sound device.

/// Plays what `fill` gives, until the result is dropped.
#[cfg(not(all(windows, target_env = "gnu")))]
pub fn open(
    channels: u32,
    rate: u32,
    mut fill: impl FnMut(&mut [i16]) + Send + 'static,
) -> maudio::MaResult<maudio::device::Device<i16>> {
    use maudio::audio::sample_rate::SampleRate;
    use maudio::backend::Backend::{Alsa, Audio4, CoreAudio, DSound, Jack, Oss, PulseAudio, Sndio, Wasapi};
    use maudio::context::ContextBuilder;
    use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

    // All but the null backend, which would swallow the sound without a word.
    let backends = [Wasapi, DSound, CoreAudio, Sndio, Audio4, Oss, PulseAudio, Alsa, Jack];
    let context = ContextBuilder::new().preferred_backends(backends).build()?;
    let mut device = DeviceBuilder::playback()
        .i16()
        .context(&context)
        .playback_channels(channels)
        .sample_rate(SampleRate::Custom(rate))
        .with_callback(move |_, output| fill(output))?;
    device.device_start()?;
    Ok(device)
}

/// maudio does not compile with MinGW.
#[cfg(all(windows, target_env = "gnu"))]
pub fn open(_: u32, _: u32, _: impl FnMut(&mut [i16])) -> Result<impl Sized, &'static str> {
    Err::<(), _>("a MinGW build plays no sound; use one that is made with Rust's MSVC toolchain")
}
