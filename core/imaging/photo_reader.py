"""JPEG, PNG and BMP."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from diatomgui.core.imaging.source import Source, over_white

Image.MAX_IMAGE_PIXELS = None  # Source refuses first, and names the limit
FORMATS = ("JPEG", "PNG", "BMP")


def sources(path: Path) -> list[Source]:
    def load(_: int) -> np.ndarray:
        with Image.open(path, formats=FORMATS) as image:
            if (
                image.format == "PNG"
                and image.mode in ("RGB", "RGBA")
                and ";16" in str(image.tile[0].args)
            ):
                import imagecodecs  # Pillow keeps only 8 bits of each colour

                pixels = imagecodecs.png_decode(path.read_bytes())
            else:
                ImageOps.exif_transpose(image, in_place=True)
                plain = image.mode in ("L", "RGB", "I", "I;16", "F")
                mode = "RGBA" if image.has_transparency_data else "RGB"
                pixels = np.asarray(image if plain else image.convert(mode))
        return over_white(pixels[..., :3], pixels[..., 3]) if pixels.shape[2:] == (4,) else pixels

    with Image.open(path, formats=FORMATS) as image:
        Source(*image.size)  # before a PNG is decoded in search of its EXIF
        sideways = image.getexif().get(ExifTags.Base.Orientation, 1) in (5, 6, 7, 8)
        width, height = image.size[::-1] if sideways else image.size
    return [Source(width, height, load=load)]
