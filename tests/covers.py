"""Album covers for tests, benchmarks and screenshots, drawn from a seed."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

STYLES = ("stripes", "rings", "hills", "confetti")


def draw_cover(style, seed, side=300, hue=None):
    """One style in any colours, or in shades of one hue."""
    random = np.random.default_rng(seed)
    first = random.integers(360) if hue is None else hue

    def colour(light):
        turn = random.integers(70) if hue is None else 0
        return f"hsl({(first + turn) % 360}, {random.integers(45, 80)}%, {int(light)}%)"

    picture = Image.new("RGB", (600, 600), colour(random.integers(25, 75)))
    pen = ImageDraw.Draw(picture)
    if style == "stripes":
        width = int(random.integers(20, 45))
        for number, left in enumerate(range(0, 600, width)):
            pen.rectangle((left, 0, left + width, 600), colour(30 + 40 * (number % 2)))
    elif style == "rings":
        x, y = random.integers(240, 360, 2)
        for number, radius in enumerate(range(230, 0, -58)):
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour(25 + 17 * number))
    elif style == "hills":
        for number in range(6):
            phase = random.uniform(0, 6)
            ridge = [
                (x, 150 + 80 * number + 30 * np.sin(x / 90 + phase)) for x in range(0, 601, 10)
            ]
            pen.polygon([*ridge, (600, 600), (0, 600)], colour(70 - 11 * number))
    else:
        for x, y in random.integers(-10, 600, (500, 2)):
            pen.ellipse((x, y, x + 26, y + 26), colour(random.integers(15, 85)))
    return picture.filter(ImageFilter.SMOOTH).resize((side, side))
