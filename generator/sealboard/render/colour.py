"""Adjusting an organiser's accent colour until text in it is readable on each theme."""

import colorsys

Colour = tuple[float, float, float]

DEFAULT = "#0b6e69"

# The least favourable backgrounds that accented text has in site.css: tinted rows and labels.
_LIGHT_BACKGROUND: Colour = (0.89, 0.89, 0.89)
_DARK_BACKGROUND: Colour = (0.25, 0.25, 0.26)
_READABLE = 4.6  # WCAG asks for 4.5. The rest is room for rounding.


def accents(colour: str) -> tuple[str, str]:
    """Return the nearest colours of the same hue that are readable on light and on dark."""
    red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
    given = (red, green, blue)
    return _readable(given, _LIGHT_BACKGROUND, 0, 1), _readable(given, _DARK_BACKGROUND, 1, 0.5)


def contrast(one: Colour, other: Colour) -> float:
    """Return WCAG's contrast ratio, from 1 to 21."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _readable(colour: Colour, background: Colour, towards: float, most_saturated: float) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*colour)
    while contrast(colour, background) < _READABLE:
        lightness += (towards - lightness) / 50
        colour = colorsys.hls_to_rgb(hue, lightness, min(saturation, most_saturated))
    return "#" + bytes(round(255 * part) for part in colour).hex()


def _luminance(colour: Colour) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
