"""RGB images as JPEG bytes."""

import base64
import io

import cv2
import numpy as np
from PIL import Image, ImageOps

from evolife.errors import InputError
from evolife.geometry import Array

QUALITY = 85
LONGEST_SIDE = 640


def encode(rgb: Array) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()


def decode(data: bytes) -> Array:
    bgr = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def check_picture(data: bytes) -> bytes:
    """A user's picture, in any common format, as a JPEG of a size that suits a model."""
    if not data:
        return data
    try:
        with Image.open(io.BytesIO(data)) as image:
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            return encode(np.array(ImageOps.exif_transpose(image).convert("RGB")))
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError("The goal's picture is not a JPEG or a PNG, or is damaged.") from None


def data_url(data: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(data).decode()
