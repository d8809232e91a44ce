//! `gestalt stream`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use clap::{Args, ValueEnum};
use gestalt_contours::{Raster, Statistics, Steadiness};

use crate::batch::stream::{StreamSettings, process_stream};
use crate::detectors::contours::ContourFlags;
use crate::exit::{ExitStatus, make_usage_error};
use crate::flags::{Backend, ResourceFlags};
use crate::io::decode::check_pixel_limit;
use crate::io::decode::raw_frame::{FrameFormat, FrameSize, PixelFormat};

// The script must fit 80 columns, because clap wraps it at the terminal's width.
#[derive(Debug, Args)]
#[command(before_help = "\
Example, which keeps the clip's size and frame rate:
  probe_clip() {
    ffmpeg -nostdin -v error -i in.mp4 -frames:v 1 -pix_fmt gray \\
      -f yuv4mpegpipe - |
      ffprobe -v error -show_entries stream=$1 -of csv=p=0:s=x -
  }
  size=$(probe_clip width,height)
  rate=$(probe_clip r_frame_rate)
  ffmpeg -nostdin -v error -i in.mp4 -r $rate -f rawvideo -pix_fmt rgb24 - |
    gestalt stream --size $size --pixel-format rgb24 --statistics smoothed |
    ffmpeg -f rawvideo -pix_fmt gray -s $size -r $rate -i - out.mp4")]
pub struct Flags {
    /// The frame size
    #[arg(long, value_name = "WxH")]
    size: FrameSize,
    /// The input's pixel format, by its ffmpeg name. The output is always gray
    #[arg(long, value_name = "F", value_enum)]
    pixel_format: PixelFormat,
    /// Write contour strength, as `extract --format soft` does
    #[arg(long)]
    soft: bool,
    /// Draw black on white
    #[arg(long)]
    invert: bool,
    /// The frames whose statistics set the thresholds
    #[arg(long, value_enum, default_value = "per-frame")]
    statistics: StatisticsMode,
    /// The approximate number of frames that `smoothed` averages
    #[arg(long, value_name = "FRAMES", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    smoothing: u16,
    /// No effect: each frame is normalized to its own range
    #[arg(long, value_name = "VALUE", default_value_t = 1.0)]
    white: f32,
    /// The compute backend. The results are identical
    #[arg(long, value_enum, default_value_t, help_heading = "Resources")]
    backend: Backend,
    #[command(flatten)]
    resources: ResourceFlags,
    #[command(flatten)]
    contour: ContourFlags,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum StatisticsMode {
    /// The current frame only, as in `extract`
    PerFrame,
    /// A moving average over recent frames, which removes most flicker
    Smoothed,
    /// The first frame that has edges, for a stationary camera
    Fixed,
}

pub fn run(flags: Flags) -> Result<ExitStatus> {
    let statistics = match flags.statistics {
        StatisticsMode::PerFrame => Statistics::PerFrame,
        StatisticsMode::Smoothed => Statistics::Smoothed(flags.smoothing),
        StatisticsMode::Fixed => Statistics::Fixed,
    };
    let mut adapter = flags.contour.create_adapter()?;
    adapter.set_temporal_options(Steadiness { statistics, white: flags.white })?;
    check_pixel_limit(flags.size.width, flags.size.height, flags.resources.max_pixels())
        .map_err(|error| make_usage_error(format!("--size {error}")))?;
    if io::stdout().is_terminal() {
        let message = "raw frames are binary, but standard output is a terminal; redirect it";
        return Err(make_usage_error(message));
    }
    let settings = StreamSettings {
        frame_format: FrameFormat { size: flags.size, pixel_format: flags.pixel_format },
        raster: if flags.soft { Raster::Soft } else { Raster::Binary },
        invert: flags.invert,
        backend: flags.backend,
        thread_count: flags.resources.configure_thread_pool()?,
        has_temporal_state: statistics != Statistics::PerFrame,
    };
    process_stream(adapter, settings)?;
    Ok(ExitStatus::Success)
}
