"""Finding figures, their contours, chain codes and skeletons."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

import patrec
from patrec.patterns import Unreadable
from patrec.shapes import chain_code, find_figures, skeleton
from patrec.shapes.contours import area, freeman_code
from patrec_base import InputError, LimitError

STEPS = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]
TRIANGLE = [(40, 170), (200, 160), (110, 30)]
AREA = 10_850


def drawn(*strokes, width=3, size=(240, 200), fill=False):
    image = Image.new("L", size, 255)
    for stroke in strokes:
        if fill:
            ImageDraw.Draw(image).polygon(stroke, 0)
        else:
            ImageDraw.Draw(image).line(stroke, 0, width, "curve")
    return image


def areas(x):
    return [area(figure.ring) for figure in find_figures(x)]


def moore_tracing(mask):
    """The textbook's, with Jacob's rule for stopping."""
    mask, codes = np.pad(mask, 1), []
    start = here = tuple(np.argwhere(mask)[0])
    code = 0
    while True:
        turns = [(code + 2 - turn) % 8 for turn in range(8)]
        code = next((one for one in turns if mask[tuple(np.add(here, STEPS[one]))]), None)
        if code is None or (codes and here == start and code == codes[0]):
            return "".join(map(str, codes))
        codes.append(code)
        here = tuple(np.add(here, STEPS[code]))


@pytest.mark.parametrize("seed", range(40))
def test_chain_codes_are_those_of_moore_tracing(seed):
    labels, _ = ndimage.label(np.random.default_rng(seed).random((9, 9)) < 0.5, np.ones((3, 3)))
    mask = labels == np.bincount(labels[labels > 0]).argmax()
    assert freeman_code(mask) == moore_tracing(mask)


def test_a_chain_code_parses_under_the_librarys_square():
    code = chain_code(drawn([(10, 10), (15, 10), (15, 15), (10, 15)], fill=True))
    assert patrec.grammar("square").parse(code.translate(str.maketrans("0642", "abcd")))


def photo(image):
    pixels = np.asarray(image, float)
    light = np.linspace(0.45, 1, pixels.shape[1]) * np.linspace(1, 0.8, len(pixels))[:, None]
    return ((60 + 0.7 * pixels) * light + np.random.default_rng(0).normal(0, 5, pixels.shape)).astype(
        np.uint8
    )


def speckled(image):
    pixels = np.array(image)
    return np.where(np.random.default_rng(0).random(pixels.shape) < 0.004, 255 - pixels, pixels)


LOOKS = {
    "plain": lambda image: image,
    "inverted": lambda image: 255 - np.asarray(image),
    "mask": lambda image: np.asarray(image) == 0,
    "yellow": lambda image: Image.merge("RGB", [image.point(lambda _: 255)] * 2 + [image]),
    "transparent": lambda image: Image.merge(
        "LA", [image.point(lambda _: 0), image.point(lambda v: 255 - v)]
    ),
    "photo": photo,
    "speckled": speckled,
    "cropped": lambda image: image.crop((41, 31, 200, 170)),
}


@pytest.mark.parametrize("fill", [False, True])
@pytest.mark.parametrize("look", LOOKS)
def test_any_look_gives_the_same_figure(look, fill):
    image = drawn([*TRIANGLE, TRIANGLE[0]], fill=fill)
    assert areas(LOOKS[look](image)) == [pytest.approx(AREA, rel=0.08)]


@pytest.mark.parametrize(
    "strokes",
    [
        [[(55, 169), (200, 160), (110, 30), (46, 158)]],
        [[(25, 171), (215, 159)], [(208, 172), (102, 18)], [(117, 16), (33, 184)]],
        [[(50, 169), (190, 161)], [(195, 152), (115, 38)], [(106, 38), (44, 162)]],
    ],
    ids=["a gap", "overshoots", "three loose strokes"],
)
def test_an_outline_is_mended_in_an_image_and_in_ink(strokes):
    for x in (drawn(*strokes), strokes):
        (figure,) = find_figures(x)
        assert area(figure.ring) == pytest.approx(AREA, rel=0.08)
        assert 25 < figure.contour[:, 1].min() < 40


def test_figures_stay_apart_when_near_or_nested_and_come_largest_first():
    box = [(5, 5), (235, 5), (235, 195), (5, 195), (5, 5)]
    assert areas(drawn(box, [*TRIANGLE, TRIANGLE[0]])) == pytest.approx([230 * 190, AREA], rel=0.08)
    assert len(areas(drawn([(20, 100), (110, 100)], [(65, 55), (65, 145)], [(130, 100), (220, 100)]))) == 2


@pytest.mark.parametrize("gap", [8, 25])
def test_two_crosses_are_no_pieces_of_one_outline(gap):
    strokes = [[(x, y), (x + 80, 100 - y)] for x in (10, 90 + gap) for y in (10, 90)]
    assert len(find_figures(drawn(*strokes))) == 2


def test_a_crowded_page_is_mended_too():
    box = drawn([(22, 10), (110, 10), (110, 90), (10, 90), (10, 18)], size=(125, 125))
    assert areas(np.tile(box, (9, 9))) == pytest.approx(areas(box) * 81, rel=0.03)


@pytest.mark.parametrize("scale", [0.25, 9])
def test_places_are_in_the_images_own_pixels(scale):
    image = drawn(
        (scale * np.array(TRIANGLE)).ravel().tolist(), size=(int(240 * scale), int(200 * scale)), fill=True
    )
    assert find_figures(image)[0].box == pytest.approx(
        scale * np.array([40, 30, 200, 170]), abs=1 + 2 * scale
    )


@pytest.mark.parametrize(
    "x", [np.zeros((50, 50)), np.ones((1, 1)), photo(drawn()), speckled(drawn()), [[[3, 3]]], {"strokes": []}]
)
def test_a_blank_has_no_figure(x):
    with pytest.raises(Unreadable, match="no figure"):
        find_figures(x)


def test_bad_input_is_named():
    with pytest.raises(Unreadable, match="only noise"):
        find_figures(np.random.default_rng(0).random((200, 200)) < 0.5)
    with pytest.raises(InputError, match="not in a string"):
        find_figures(["a", "b"])
    with pytest.raises(LimitError, match=r"fork .* limit `marks`"):
        skeleton(np.pad(np.tile(np.pad(np.zeros((7, 7), bool), (0, 1), constant_values=True), (70, 70)), 9))
    with pytest.raises(LimitError, match="limit `marks`"):
        find_figures(np.tile(np.pad(np.ones((11, 11), bool), 2), (40, 40)))


@pytest.mark.parametrize("width", [1, 3, 7])
def test_the_skeleton_of_a_drawn_house_parses(width):
    walls = [(40, 152), (42, 300), (262, 303), (260, 150)]
    roof = [(30, 151), (260, 150), (150, 40), (40, 152)]
    door, window = (
        [(80, 300), (81, 210), (130, 211), (130, 301)],
        [(170, 190), (225, 190), (225, 240), (170, 241)],
    )
    graph = skeleton(drawn(walls, roof, door, [*window, window[0]], width=width, size=(300, 330)))
    parse = patrec.grammar("house").parse(graph)
    assert {"door", "window", "roof"} <= {tree.data for tree in parse.tree.iter_subtrees()}
    assert min(y for _, y in graph.nodes(data="y")) == pytest.approx(40, abs=5)
    assert not patrec.grammar("house").parse(skeleton(drawn(walls, door, width=width, size=(300, 330))))


def test_a_crossing_is_one_node_and_so_is_a_blot():
    graph = skeleton(drawn([(20, 20), (180, 180)], [(20, 180), (180, 20)], width=9))
    assert sorted(degree for _, degree in graph.degree) == [1, 1, 1, 1, 4]
    assert sorted(label for _, _, label in graph.edges(data="label")) == ["/", "/", "\\", "\\"]
    for blot in (np.ones((41, 41), bool), np.hypot(*np.mgrid[-20:21, -20:21]) < 20):
        (place,) = skeleton(np.pad(blot, 40)).nodes.values()
        assert place == pytest.approx({"x": 60, "y": 60}, abs=3)


def test_hatching_does_not_shrink_to_one_line():
    graph = skeleton(drawn(*([(x, 20), (x, 580)] for x in range(20, 580, 8)), width=2, size=(600, 600)))
    assert np.ptp([x for _, x in graph.nodes(data="x")]) > 500
