//! Inputs that are truncated, corrupt, unsupported or too large.

use image::DynamicImage;
use jpeg_encoder::ColorType;

use crate::common::load_camera_crop;
use crate::encoders::{encode_jpeg, load_test_image};
use crate::workspace::Workspace;

#[test]
fn reports_unreadable_images_and_skips_other_files() {
    let workspace = Workspace::new();
    let image = load_test_image();
    let progressive = encode_jpeg(&image, ColorType::Luma, |encoder| encoder.set_progressive(true));
    workspace.write_file("valid/p.jpg", progressive);
    for name in ["b.jpg", "n.png", "t.tif", "w.webp", "m.bmp", "g.gif", "q.ppm"] {
        workspace.save_image(&format!("valid/{name}"), DynamicImage::from(image.clone()).to_rgb8());
    }
    for name in workspace.list_files("valid") {
        let bytes = workspace.read_file(&format!("valid/{name}"));
        for percent in [1, 30, 60, 97] {
            let truncated = &bytes[..bytes.len() * percent / 100];
            workspace.write_file(format!("in/{percent}{name}"), truncated);
        }
    }
    workspace.write_file("in/empty.png", "");
    workspace.write_file("in/page.jpg", "<html>Not found</html>");
    workspace.write_file("in/phone.jpg", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic\0\0\0\0");
    workspace.write_file("in/shot.NEF", workspace.read_file("valid/t.tif"));
    let unreadable_names = workspace.list_files("in");
    for (name, content) in [
        ("Thumbs.db", "\u{d0}"),
        ("._good.jpg", "\0\x05\x16\x07"),
        ("cars.txt", "BMW parts to order today"),
        ("good.txt", "P1 results"),
    ] {
        workspace.write_file(format!("in/{name}"), content);
    }
    workspace.save_image("in/good.png", image);

    let output = workspace.run_program("extract in -o out", 1);
    assert_eq!(workspace.list_files("out"), ["good.png"]);
    for name in &unreadable_names {
        output.assert_stderr_contains(&format!("{name}: "));
    }
    output
        .assert_stderr_contains("60b.jpg: the JPEG file is truncated")
        .assert_stderr_contains("60n.png: the PNG file is truncated")
        .assert_stderr_contains("is empty")
        .assert_stderr_contains("HEIC is not")
        .assert_stderr_contains("camera raw")
        .assert_stderr_contains(&format!("{} failed, 3 skipped", unreadable_names.len()));
    workspace
        .run_program("extract in/cars.txt missing.png", 1)
        .assert_stderr_contains("cars.txt: not an image")
        .assert_stderr_contains("missing.png: ");
}

#[test]
fn batch_continues_after_randomly_corrupted_files() {
    let workspace = Workspace::new();
    let mut random = fastrand::Rng::with_seed(7);
    let image = DynamicImage::from(load_camera_crop(40, 30)).to_rgb8();
    for extension in ["jpg", "png", "tif", "webp", "bmp", "gif", "ppm"] {
        workspace.save_image(&format!("valid.{extension}"), image.clone());
        for copy_index in 0..60 {
            let mut bytes = workspace.read_file(&format!("valid.{extension}"));
            // Headers are at the start of a file, except a TIFF's, which is at the end.
            for _ in 0..3 {
                let offset = random.usize(..200);
                let value = random.u8(..);
                let index = if random.bool() { offset } else { bytes.len() - 1 - offset };
                bytes[index] = value;
            }
            workspace.write_file(format!("in/{extension}{copy_index}.{extension}"), bytes);
        }
    }
    workspace.run_program("extract in -o out --max-megapixels 1 --report log", 1);
    let lines = workspace.read_json_lines("log");
    assert_eq!(lines.len(), 420);
    let done_count = lines.iter().filter(|line| line["status"] == "done").count();
    assert_eq!(done_count, workspace.list_files("out").len());
}

#[test]
fn rejects_oversized_image_before_decoding() {
    let workspace = Workspace::new();
    workspace.write_file("huge.pgm", "P5 40000 30000 255\n");
    workspace.run_program("extract huge.pgm", 1).assert_stderr_contains(
        "40000x30000 is 1200 megapixels, which exceeds --max-megapixels 1000",
    );
    workspace.save_image("small.jpg", load_test_image());
    workspace
        .run_program("extract small.jpg --max-megapixels 0.019", 1)
        .assert_stderr_contains("--max-megapixels 0.019");
    workspace.run_program("extract small.jpg --max-megapixels 0.0192", 0);
}
