"""Small cartoon videos with known answers, for the demo. ffmpeg encodes them."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sealboard.errors import fault

WIDTH, HEIGHT, RATE = 640, 360, 10
SHOT_SECONDS = 2

Picture = NDArray[np.uint8]
Colour = tuple[int, int, int]

COLOURS: dict[str, Colour] = {
    "example_red": (205, 62, 54),
    "example_blue": (52, 110, 205),
    "example_gold": (226, 172, 44),
    "example_green": (58, 150, 88),
}
_SKIN, _INK, _PAPER = (232, 190, 158), (32, 34, 42), (246, 246, 240)
_FONT = {  # Five rows of three dots, each row an octal digit.
    "a": "25755",
    "b": "65656",
    "d": "65556",
    "e": "74647",
    "g": "34553",
    "l": "44447",
    "m": "57755",
    "n": "65555",
    "o": "25552",
    "p": "65644",
    "r": "65655",
    "u": "55557",
    "x": "55255",
    "_": "00000",
}
_ENCODERS = {
    ".mp4": ("libx264", "-preset", "ultrafast"),
    ".webm": ("libvpx", "-deadline", "realtime"),
}


@dataclass(frozen=True)
class Scene:
    """One shot: who is seen from left to right, who speaks, and whose name is written."""

    seen: Sequence[str]
    speaker: str | None = None
    caption: str | None = None

    def face(self, name: str) -> tuple[float, float, float, float]:
        """Return the box round a person's head, as fractions of the picture."""
        middle = (self.seen.index(name) + 0.5) / len(self.seen)
        return round(middle - 0.125, 4), 0.12, round(middle + 0.125, 4), 0.66


def write_video(stem: Path, scenes: Sequence[Scene]) -> Path:
    """Write the scenes as one video, in the first format that this ffmpeg has, and return it."""
    if not (ffmpeg := shutil.which("ffmpeg")):
        raise fault("the demo needs ffmpeg to make its videos", "Install it, and try again.")
    stills = [[_draw(scene, mouth).tobytes() for mouth in (3, 13)] for scene in scenes]
    frames = b"".join(pair[n // 2 % 2] for pair in stills for n in range(SHOT_SECONDS * RATE))
    source = f"-v error -f rawvideo -pix_fmt rgb24 -s {WIDTH}x{HEIGHT} -r {RATE} -i -".split()
    for suffix, encoder in _ENCODERS.items():
        path = stem.with_suffix(suffix)
        target = ["-c:v", *encoder, "-pix_fmt", "yuv420p", "-g", str(RATE), str(path)]
        if not subprocess.run(
            [ffmpeg, *source, *target], input=frames, capture_output=True
        ).returncode:
            return path
    raise fault("this ffmpeg writes neither H.264 nor VP8", "Install a fuller build of it.")


def _draw(scene: Scene, mouth: int) -> Picture:
    shade = np.linspace((58, 72, 92), (116, 132, 150), HEIGHT, dtype=np.uint8)
    picture = np.repeat(shade[:, None], WIDTH, axis=1)
    for name in scene.seen:
        left, _, right, _ = scene.face(name)
        x, colour = round((left + right) / 2 * WIDTH), COLOURS[name]
        _oval(picture, x, 350, 120, 125, colour)
        _oval(picture, x, 122, 72, 72, colour)
        _oval(picture, x, 155, 60, 74, _SKIN)
        for side in (-23, 23):
            _oval(picture, x + side, 142, 7, 9, _INK)
        _oval(picture, x, 192, 19, mouth if name == scene.speaker else 3, _INK)
    if scene.caption:
        _write(picture, scene.caption)
    return picture


def _oval(picture: Picture, x: int, y: int, across: int, down: int, colour: Colour) -> None:
    rows, columns = np.ogrid[:HEIGHT, :WIDTH]
    picture[((columns - x) / across) ** 2 + ((rows - y) / down) ** 2 <= 1] = colour


def _write(picture: Picture, text: str) -> None:
    rows = [
        [(int(_FONT[c][row]) << 1 >> bit) & 1 for c in text for bit in (3, 2, 1, 0)]
        for row in range(5)
    ]
    dots = np.kron(rows, np.ones((5, 5))).astype(bool)
    picture[290:339, 40 : 66 + dots.shape[1]] = _PAPER
    picture[302:327, 56 : 56 + dots.shape[1]][dots] = _INK
