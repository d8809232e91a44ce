import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import cv2
import gestalt_contours as gestalt
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
GREY = cv2.imread(str(ROOT / "assets/camera.png"), cv2.IMREAD_GRAYSCALE)
BGR = cv2.imread(str(ROOT / "assets/coffee.png"))
# Two gratings that abut between the columns 149 and 150.
GRATINGS = np.fromfunction(lambda y, x: (y + 8 * (x >= 150)) % 16 < 3, (300, 300))


@pytest.fixture
def require_gpu():
    try:
        gestalt.extract(GREY[:8, :8], backend="gpu")
    except RuntimeError as error:
        if "no GPU adapter" not in str(error) or "GESTALT_NO_SKIPS" in os.environ:
            raise
        pytest.skip("this test needs a GPU adapter")


@pytest.mark.parametrize(
    "image",
    [
        GREY.astype(np.uint16) * 16,
        GREY.astype(">u2"),
        GREY.astype(np.float32) / 255,
        GREY + 1e12,
        GREY[..., None],
        np.dstack([GREY] * 3),
        np.dstack([GREY] * 3 + [np.full_like(GREY, 255)]),
        np.asfortranarray(GREY),
        np.pad(GREY, 9)[9:-9, 9:-9],
        GREY.repeat(2, 1)[:, ::2],
        GREY[::-1].copy()[::-1],
        np.broadcast_to(GREY[..., None], (512, 512, 3)),
    ],
)
def test_result_is_independent_of_dtype_and_layout(image):
    expected = gestalt.extract(GREY)
    assert expected.shape == GREY.shape
    assert np.count_nonzero(expected) > 3000
    assert np.array_equal(gestalt.extract(image), expected)


def test_bool_array_matches_float_array():
    assert np.array_equal(gestalt.extract(GREY > 99), gestalt.extract((GREY > 99) * 1.0))


def test_bgr_reverses_the_channels():
    actual = gestalt.extract(BGR, "fused", bgr=True)
    assert np.array_equal(actual, gestalt.extract(BGR[..., ::-1], method="fused"))
    assert not np.array_equal(actual, gestalt.extract(BGR, "fused"))


def test_soft_map_thresholds_to_binary_map():
    assert np.array_equal(gestalt.soft(BGR, "fused") >= 128, gestalt.extract(BGR, "fused") > 0)


def test_slice_is_not_copied():
    tracemalloc.start()
    gestalt.extract(BGR[5:-5, 7:-7])
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < BGR.nbytes / 10


@pytest.mark.parametrize(
    ("image", "options", "error", "pattern"),
    [
        (None, {}, TypeError, "image .* NoneType"),
        (GREY.astype(np.int64), {}, TypeError, "dtype .* int64"),
        (GREY[0], {}, ValueError, r"shape .* \[512\]"),
        (GREY[:0], {}, ValueError, r"shape .* \[0, 512\]"),
        (BGR.transpose(2, 0, 1), {}, ValueError, "channels last"),
        (GREY, {"method": "sobel"}, ValueError, "method .*fused.*sobel"),
        (GREY, {"backend": "tpu"}, ValueError, "backend .*gpu.*tpu"),
        (GREY, {"high": 0}, ValueError, "high must be above 0"),
        (GREY, {"high": "0.1"}, TypeError, "high .* '0.1'"),
        (GREY, {"bins": -2}, ValueError, "bins .* -2"),
        (GREY, {"hihg": 0.1}, TypeError, "hihg"),
        (GREY, {"min_length": -1}, ValueError, "min_length .* -1"),
    ],
)
def test_error_names_the_parameter_and_the_value(image, options, error, pattern):
    with pytest.raises(error, match=pattern):
        gestalt.polylines(image, **options)


def test_weights_require_the_fused_method():
    weights = (ROOT / "assets/fused-weights.txt").read_text()
    expected = gestalt.extract(GREY, "fused")
    assert np.array_equal(gestalt.extract(GREY, "fused", weights=weights), expected)
    with pytest.raises(ValueError, match='got method="em"'):
        gestalt.extract(GREY, weights=weights)


def test_polylines_cover_the_map_when_opencv_draws_them():
    polylines = [polyline.round().astype(np.int32) for polyline in gestalt.polylines(GREY)]
    drawing = cv2.polylines(np.zeros_like(GREY), polylines, False, 255, 3)
    assert drawing[gestalt.extract(GREY) > 0].mean() > 250


def test_simplify_and_min_length_remove_points():
    point_count = sum(map(len, gestalt.polylines(GREY)))
    filtered_count = sum(map(len, gestalt.polylines(GREY, simplify=1, min_length=30)))
    assert 0 < filtered_count < point_count / 10


def test_lines_have_six_columns():
    row_count, column_count = gestalt.lines(GRATINGS).shape
    assert row_count > 60
    assert column_count == 6
    assert gestalt.lines(np.zeros((9, 9))).shape == (0, 6)


def test_rho_enables_crack_removal():
    actual = gestalt.lines(GREY, rho=10)
    assert np.array_equal(actual, gestalt.lines(GREY, remove_cracks=True, rho=10))
    assert len(actual) < len(gestalt.lines(GREY))


def test_subjective_finds_the_boundary_of_gratings():
    [contour] = gestalt.subjective(GRATINGS)
    assert contour["kind"] == "straight"
    assert np.allclose(contour["points"][:, 0], 149.5, atol=2.5)


def test_batch_preserves_order():
    extractor = gestalt.Extractor("canny")
    images = [GREY[: 40 + 9 * index] for index in range(11)]
    for image, actual in zip(images, extractor.batch(iter(images)), strict=True):
        assert np.array_equal(actual, gestalt.extract(image, "canny"))
    assert extractor.batch([]) == []


def test_batch_rejects_one_colour_image():
    with pytest.raises(ValueError, match="one colour image"):
        gestalt.Extractor().batch(BGR)


def test_pickled_extractor_keeps_its_options():
    extractor = pickle.loads(pickle.dumps(gestalt.Extractor("canny", high=0.1)))
    assert np.array_equal(extractor.extract(GREY), gestalt.extract(GREY, "canny", high=0.1))


@pytest.mark.parametrize("start_method", multiprocessing.get_all_start_methods())
def test_workers_run_after_the_parent_has_used_its_threads(start_method):
    extractor = gestalt.Extractor()
    expected = extractor.extract(GREY)
    with multiprocessing.get_context(start_method).Pool(2) as pool:
        results = pool.map_async(extractor.extract, [GREY] * 4).get(timeout=60)
    assert np.array_equal(results, [expected] * 4)


def test_gil_is_released():
    # With this switch interval, the main thread runs only if the worker releases the GIL.
    results = []
    original_interval = sys.getswitchinterval()
    image = np.tile(GREY, (6, 6))
    gestalt.extract(GREY)
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=lambda: results.append(gestalt.extract(image)))
        thread.start()
        assert not results
        thread.join()
    finally:
        sys.setswitchinterval(original_interval)
    assert len(results) == 1


def test_dask_example_prints_pixel_counts():
    command = [sys.executable, ROOT / "examples/dask_batch.py", ROOT / "assets"]
    stdout = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    expected = np.count_nonzero(gestalt.extract(BGR, "fused", bgr=True))
    assert stdout.splitlines()[1] == f"{expected} coffee.png"


@pytest.mark.usefixtures("require_gpu")
def test_gpu_results_match_cpu():
    assert np.array_equal(gestalt.soft(GREY, backend="gpu"), gestalt.soft(GREY))
    assert np.array_equal(gestalt.lines(GRATINGS, backend="gpu"), gestalt.lines(GRATINGS))
    [expected] = gestalt.subjective(GRATINGS)
    np.testing.assert_equal(gestalt.subjective(GRATINGS, backend="gpu"), [expected])


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.usefixtures("require_gpu")
def test_forked_worker_cannot_use_the_gpu_of_its_parent():
    extractor = gestalt.Extractor(backend="gpu")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        with pytest.raises(RuntimeError, match="spawn"):
            pool.apply_async(extractor.extract, [GREY]).get(timeout=60)
