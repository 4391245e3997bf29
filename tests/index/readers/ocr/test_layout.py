import random

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from index.readers.ocr.layout import straighten, survey
from tests.index.readers.ocr.scans import BEES, OTTERS, holiday_photo, scan


@pytest.mark.parametrize("turn", [0, 1.5, -4, 30, 90, 93, 180, 177, 270])
def test_the_turn_that_makes_print_upright_is_found(turn):
    layout = survey(scan(OTTERS + BEES, turn))
    assert layout.has_print
    assert abs((layout.turn + turn + 180) % 360 - 180) <= 0.4


@pytest.mark.parametrize("name", ["china.jpg", "flower.jpg"])
@pytest.mark.parametrize("zoom", [1, 2, 4])
def test_a_holiday_photo_has_no_print(name, zoom):
    layout = survey(ImageOps.scale(holiday_photo(name).convert("L"), zoom))
    assert not layout.has_print and not layout.is_blank


@pytest.mark.parametrize(
    "spoil",
    [
        lambda page: page.filter(ImageFilter.MinFilter(5)),
        lambda page: page.point(lambda value: 170 + value // 4),
        lambda page: ImageOps.scale(page, 0.36),
    ],
    ids=["letters run together", "faded", "72 dpi"],
)
def test_the_lines_of_poor_print_are_found(spoil):
    words = " ".join(OTTERS + BEES).split()
    lines = [" ".join(random.Random(seed).sample(words, 8)) for seed in range(12)]
    layout = survey(spoil(scan(lines, 93)))
    assert layout.has_print and abs((layout.turn + 93 + 90) % 180 - 90) <= 0.5


def test_light_print_on_dark_is_made_dark_on_light():
    picture = ImageOps.invert(scan())
    assert np.median(straighten(picture, survey(picture))) > 240


def test_a_grainy_sheet_is_blank_and_one_with_a_stroke_of_the_pen_is_not():
    grain = np.random.default_rng(0).normal(230, 4, (1100, 850))
    sheet = Image.fromarray(grain.astype(np.uint8))
    assert survey(sheet).is_blank
    ImageDraw.Draw(sheet).line([(300, 800), (380, 760), (450, 810)], 60, 2)
    assert not survey(sheet).is_blank


def test_rules_are_erased_and_letters_are_not():
    plain, ruled = scan(dpi=300), scan(dpi=300)
    ImageDraw.Draw(ruled).rectangle([60, 60, 1300, 300], outline=0, width=3)
    before, after = (np.asarray(straighten(each, survey(plain))) < 128 for each in (plain, ruled))
    assert before.any() and (before == after).all()
