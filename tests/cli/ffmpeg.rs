//! The ffmpeg script in `stream --help` and in the manual.

use std::process::Command;

use crate::common::{generate_image, skip_test};
use crate::workspace::{Workspace, assert_exit_code};

const FRAME_COUNT: usize = 7;
/// The first bright column of each test frame.
const STEP_COLUMN: u32 = 40;

/// The indented lines after the first line of `stream --help`.
fn read_help_script(workspace: &Workspace) -> String {
    let help = workspace.run_program("stream --help", 0).stdout;
    help.split_inclusive('\n').skip(1).map_while(|line| line.strip_prefix("  ")).collect()
}

#[test]
fn manual_shows_the_script_from_help() {
    let (_, from_script) = include_str!("../../docs/video.md").split_once("```sh\n").unwrap();
    let (script, _) = from_script.split_once("```").unwrap();
    assert_eq!(read_help_script(&Workspace::new()), script);
}

/// Runs the script on a clip of a vertical step, whose stored frames have `size`. Asserts the
/// output's size, frame rate and frame count, and returns its last frame's contour pixels.
fn convert_clip(size: [u32; 2], rate: &str, is_rotated: bool) -> Vec<[u32; 2]> {
    let workspace = Workspace::new();
    let [width, height] = size;
    let get_level = |x, _| if x < f64::from(STEP_COLUMN) { 40.0 } else { 200.0 };
    workspace.save_image("still.png", generate_image(width, height, get_level));
    let rotation = if is_rotated { 90 } else { 0 };
    // `-display_rotation` replaced the `rotate` tag in ffmpeg 6.
    let script = format!(
        "set -eo pipefail
         gestalt() {{ \"$0\" \"$@\"; }}
         ffmpeg -loop 1 -framerate {rate} -i still.png -frames:v {FRAME_COUNT} stored.mp4
         ffmpeg -display_rotation {rotation} -i stored.mp4 -c copy in.mp4 ||
           ffmpeg -i stored.mp4 -c copy -metadata:s:v rotate={rotation} in.mp4
         {}
         ffmpeg -i out.mp4 -update 1 last.png
         ffprobe -count_frames -show_entries stream=width,height,r_frame_rate,nb_read_frames \
           -of csv=p=0 out.mp4",
        read_help_script(&workspace)
    );
    let output = assert_exit_code(workspace.run_script("bash", &script), 0);
    let [width, height] = if is_rotated { [height, width] } else { size };
    assert_eq!(output.stdout.trim(), format!("{width},{height},{rate},{FRAME_COUNT}"));
    let last_frame = workspace.load_grey("last.png");
    let contour_pixels = last_frame.enumerate_pixels().filter(|(.., level)| level[0] > 128);
    contour_pixels.map(|(x, y, _)| [x, y]).collect()
}

#[test]
fn help_script_keeps_size_frame_rate_and_frame_count() {
    if Command::new("ffmpeg").arg("-version").output().is_err() {
        return skip_test("ffmpeg");
    }
    for (size, rate) in [([160, 90], "50/1"), ([161, 91], "30000/1001")] {
        let pixels = convert_clip(size, rate, false);
        assert_eq!(pixels.len(), size[1] as usize);
        assert!(pixels.iter().all(|[x, _]| (STEP_COLUMN - 1..=STEP_COLUMN).contains(x)));
    }
    let pixels = convert_clip([160, 90], "24/1", true);
    assert_eq!(pixels.len(), 90);
    assert!(pixels.iter().all(|[_, y]| *y == pixels[0][1]));
}
