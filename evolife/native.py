"""Importing the packages that load system libraries, with a clear error when one is missing."""

import importlib
import os
import sys
from types import ModuleType

from evolife.errors import InputError

SYSTEM_PACKAGES = {
    "mujoco": "libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri",
    "open3d": "libgl1 libgomp1 libudev1 libusb-1.0-0 libx11-6",
}


def missing_library(package: str, cause: object) -> InputError:
    first_sentence = " ".join(str(cause).split()).split(". ")[0]
    return InputError(
        f"{package} could not load a system library ({first_sentence}). "
        f"On Debian or Ubuntu: sudo apt-get install {SYSTEM_PACKAGES[package]}"
    )


def load(package: str) -> ModuleType:
    if sys.platform == "linux":
        os.environ.setdefault("MUJOCO_GL", "egl")  # renders with no display
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError:
        raise InputError(f"{package} is not installed. Run: pip install {package}") from None
    except (ImportError, OSError, AttributeError, RuntimeError) as error:
        # PyOpenGL reports a missing libEGL as an AttributeError.
        raise missing_library(package, error) from None
