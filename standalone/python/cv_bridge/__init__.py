"""A stand-in for cv_bridge: only the calls that EvoLife makes."""

import array

import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from sensor_msgs.msg import Image

PLAIN_ENCODINGS = {"uint8": "8UC1", "uint16": "16UC1", "float32": "32FC1"}


class CvBridgeError(TypeError):
    pass


class CvBridge:
    def imgmsg_to_cv2(self, img_msg: Image, desired_encoding: str = "passthrough") -> np.ndarray:
        wanted = None if desired_encoding == "passthrough" else desired_encoding
        try:
            return image_to_cvimage(img_msg, wanted)
        except ImageError as error:
            raise CvBridgeError(error) from None

    def cv2_to_imgmsg(self, cvim: np.ndarray, encoding: str = "passthrough") -> Image:
        height, width = cvim.shape[:2]
        return Image(
            height=height,
            width=width,
            encoding=PLAIN_ENCODINGS[cvim.dtype.name] if encoding == "passthrough" else encoding,
            step=cvim.nbytes // height,
            data=array.array("B", cvim.tobytes()),
        )
