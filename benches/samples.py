"""The images that the benchmarks read.

As a script, it saves the photographs for hardware.py: python benches/samples.py DIRECTORY
"""

import argparse
import itertools
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

# Debian's lomiri-wallpapers-16.04 and lomiri-wallpapers-20.04 install these. Largest first.
WALLPAPER_DIRECTORY = Path("/usr/share/backgrounds")
PHOTOGRAPHS = [
    "Kleiber_by_Lukas_Baubkus",
    "seeding_by_Clements_Engelhardt",
    "Dragonfly_by_Bolly",
    "sunset_by_Aitzol_Berasategi",
    "Bridge_by_Sander_Klootwijk",
    "picosdeeuropa_by_Aitzol_Berasategi",
]


class Dataset(NamedTuple):
    image_directory: Path
    truth_directory: Path

    def list_images(self) -> list[Path]:
        paths = [*self.image_directory.glob("*.pgm"), *self.image_directory.glob("*.jpg")]
        if not paths:
            raise SystemExit(f"{self.image_directory} has no images; see docs/benchmarks.md")
        return sorted(paths)

    def load_images(self) -> list[MatLike]:
        return [read_image(path) for path in self.list_images()]


def locate_rug(data_directory: Path) -> Dataset:
    return Dataset(data_directory / "rug/images", data_directory / "rug/truth")


def locate_bsds(data_directory: Path, split: str = "val") -> Dataset:
    root = data_directory / "bsds500"
    return Dataset(root / "images" / split, root / "groundTruth" / split)


def read_image(path: Path) -> MatLike:
    """Grey or BGR, as stored in the file."""
    image = cv2.imread(str(path), cv2.IMREAD_ANYCOLOR)
    if image is None:
        raise SystemExit(f"cannot read {path}; docs/benchmarks.md lists the requirements")
    return image


def to_grey(image: MatLike) -> MatLike:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def resize_image(image: MatLike, width: int, height: int) -> MatLike:
    interpolation = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=interpolation)


def load_photographs(width: int, height: int, count: int = len(PHOTOGRAPHS)) -> list[MatLike]:
    paths = (WALLPAPER_DIRECTORY / f"{name}.jpg" for name in PHOTOGRAPHS[:count])
    return [resize_image(read_image(path), width, height) for path in paths]


def build_mosaic(tiles: list[MatLike], width: int, height: int) -> MatLike:
    """Repeats `tiles`, which are grey squares of one size, in row-major order."""
    side = len(tiles[0])
    tile_cycle = itertools.cycle(tiles)
    rows = [[next(tile_cycle) for _ in range(0, width, side)] for _ in range(0, height, side)]
    return np.block(rows)[:height, :width].copy()


def generate_brick_wall() -> MatLike:
    """12 megapixels of aligned endpoints: the worst case for the subjective contour search."""
    y, x = np.ogrid[:3000, :4000]
    staggered_x = x + y // 40 % 2 * 45
    random = np.random.default_rng(1)
    brick_shades = random.uniform(60, 130, (76, 46))[y // 40, staggered_x // 90]
    wall = np.where((y % 40 < 8) | (staggered_x % 90 < 8), 200, brick_shades)
    return np.asarray(wall + random.normal(0, 3, wall.shape), np.uint8)


def save_images(directory: Path, images: list[MatLike], extension: str = "pnm") -> Path:
    """Creates `directory`, names each file by its index, and returns `directory`."""
    directory.mkdir(parents=True)
    for index, image in enumerate(images):
        cv2.imwrite(str(directory / f"{index}.{extension}"), image)
    return directory


def main() -> None:
    parser = argparse.ArgumentParser(description="Saves the photographs for hardware.py.")
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    save_images(directory / "1080p", load_photographs(1920, 1080), "jpg")
    save_images(directory / "4K", load_photographs(3840, 2160), "jpg")


if __name__ == "__main__":
    main()
