//! `stream`: raw frames through pipes.

use std::io::{Read, Write};
use std::process::Stdio;

use gestalt_contours::{Extractor, ImageView, Layout, Options, Raster, Sample};
use image::GrayImage;

use crate::common::{generate_disc, load_camera_crop, to_view};
use crate::workspace::{Workspace, assert_exit_code};

/// Odd, so that the subsampled chroma planes are rounded up.
const FRAME_SIDE: usize = 99;

fn extract_binary(image: ImageView) -> Vec<u8> {
    Extractor::new(Options::default()).unwrap().extract(image).unwrap().to_raster(Raster::Binary)
}

/// Dense and nearly empty frames, whose different processing times would expose reordering.
fn generate_frames() -> Vec<GrayImage> {
    let side = FRAME_SIDE as u32;
    let generate_frame = |index: u32| match index % 3 {
        0 => load_camera_crop(side, side),
        _ => generate_disc(side, [50.0, 50.0], index.into()),
    };
    (0..30).map(generate_frame).collect()
}

/// Asserts that `stream` gives the library's result for frames in `layout`. `scale_sample` converts
/// from 8 bits. The channels differ, so that a wrong channel order changes the result.
fn assert_format_matches_library<T: Sample + bytemuck::Pod>(
    format: &str,
    layout: Layout,
    scale_sample: fn(u8) -> T,
) {
    let has_chroma = format.starts_with("yuv420p") || ["nv12", "p010le"].contains(&format);
    let chroma_count = if has_chroma { 2 * FRAME_SIDE.div_ceil(2).pow(2) } else { 0 };
    let mut input = Vec::new();
    let mut expected = Vec::new();
    for frame in generate_frames() {
        let mut samples = Vec::new();
        for (&level, &rotated_level) in frame.iter().zip(frame.iter().rev()) {
            let channels = [level, level / 2, rotated_level, u8::MAX].map(scale_sample);
            samples.extend_from_slice(&channels[..layout.channels()]);
        }
        let view = ImageView::new(&samples, FRAME_SIDE, FRAME_SIDE, layout).unwrap();
        expected.extend(extract_binary(view));
        input.extend_from_slice(bytemuck::cast_slice(&samples));
        input.resize(input.len() + chroma_count * size_of::<T>(), 128_u8);
    }
    assert!(expected.contains(&255), "{format}");

    let workspace = Workspace::new();
    workspace.write_file("raw", input);
    let mut command = workspace.build_command(&format!(
        "stream --size {FRAME_SIDE}x{FRAME_SIDE} --pixel-format {format} --threads 3"
    ));
    let output = command.stdin(workspace.open_file("raw")).output().unwrap();
    assert!(output.stdout == expected, "{format}");
    assert_exit_code(output, 0);
}

#[test]
fn frames_of_every_pixel_format_are_written_in_order() {
    for (format, layout) in [
        ("gray", Layout::Grey),
        ("yuv420p", Layout::Grey),
        ("nv12", Layout::Grey),
        ("rgb24", Layout::Rgb),
        ("bgr24", Layout::Bgr),
        ("rgba", Layout::Rgba),
        ("bgra", Layout::Bgra),
    ] {
        assert_format_matches_library(format, layout, |level| level);
    }
    for (format, layout) in
        [("gray16le", Layout::Grey), ("rgb48le", Layout::Rgb), ("rgba64le", Layout::Rgba)]
    {
        // The two bytes differ, so that a wrong byte order changes the result.
        assert_format_matches_library(format, layout, |level| u16::from(level) << 8 | 0xff);
    }
    for format in ["gray10le", "yuv420p10le"] {
        assert_format_matches_library(format, Layout::Grey, |level| u16::from(level) << 2);
    }
    for format in ["gray12le", "yuv420p12le"] {
        assert_format_matches_library(format, Layout::Grey, |level| u16::from(level) << 4);
    }
    assert_format_matches_library("p010le", Layout::Grey, |level| u16::from(level) << 8 | 0xc0);
    assert_format_matches_library("grayf32le", Layout::Grey, f32::from);
}

#[test]
fn frame_is_written_before_next_is_read_and_partial_frame_fails() {
    let workspace = Workspace::new();
    let frame = load_camera_crop(64, 48);
    let mut child = workspace
        .build_command("stream --size 64x48 --pixel-format gray")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut first_output = vec![0; 64 * 48];
    child.stdin.as_mut().unwrap().write_all(&[frame.as_raw(), &[0; 100][..]].concat()).unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut first_output).unwrap();
    assert!(first_output == extract_binary(to_view(&frame)));
    let output = assert_exit_code(child.wait_with_output().unwrap(), 1);
    output.assert_stderr_contains("100 bytes into a frame of 3072");
    assert_eq!(output.stdout, "");
}

#[test]
fn rejects_invalid_frame_size() {
    let workspace = Workspace::new();
    workspace.run_program("stream --size 0x9 --pixel-format gray", 2);
    workspace
        .run_program("stream --size 50000x40000 --pixel-format gray", 2)
        .assert_stderr_contains(
            "--size 50000x40000 is 2000 megapixels, which exceeds --max-megapixels 1000",
        );
}
