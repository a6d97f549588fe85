"""Characters from freely licensed fonts, as Debian installs them."""

from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from patrec.training import EM

# Each Debian package, with a pattern for the files to use.
PRINT = {
    "fonts-cabin": "cabin/*",
    "fonts-cantarell": "cantarell/*",
    "fonts-cmu": "cmu/cmun[rsbt][msxit].*",
    "fonts-comic-neue": "comic-neue/*",
    "fonts-courier-prime": "courier-prime/*",
    "fonts-crosextra-caladea": "crosextra/Caladea*",
    "fonts-crosextra-carlito": "crosextra/Carlito*",
    "fonts-dejavu": "dejavu/DejaVuS*",
    "fonts-freefont-ttf": "freefont/*",
    "fonts-hack": "hack/*",
    "fonts-inter": "inter/Inter-*",
    "fonts-jetbrains-mono": "jetbrains-mono/*",
    "fonts-lato": "lato/Lato-[BILMRS]*",
    "fonts-liberation2": "liberation2/*",
    "fonts-oldstandard": "fonts-oldstandard/*",
    "fonts-open-sans": "open-sans/*",
    "fonts-quicksand": "quicksand/*",
    "fonts-roboto-unhinted": "RobotoTTF/*",
    "fonts-sil-andika": "andika/*",
    "fonts-sil-charis": "charis/*",
    "fonts-vollkorn": "vollkorn/Vollkorn-[BIMR][oteg]*",
}
SCRIPT = {
    "fonts-breip": "breip/*",
    "fonts-bwht": "bwht/*",
    "fonts-comic-neue": "comic-neue/*Light*",
    "fonts-dancingscript": "dancingscript/*",
    "fonts-dkg-handwriting": "fifthhorseman/*",
    "fonts-ecolier-court": "ecolier-court/*",
    "fonts-humor-sans": "humor-sans/*",
    "fonts-kaushanscript": "kaushanscript/*",
    "fonts-klee": "klee/*",
    "fonts-kristi": "kristi/*",
    "fonts-rufscript": "rufscript/*",
    "fonts-sjfonts": "sjfonts/*",
    "fonts-smc-chilanka": "malayalam/Chilanka*",
    "fonts-yusei-magic": "yusei-magic/*",
}
_UNASSIGNED = "\U000effff"


def families(packages: dict[str, str], folder: Path) -> list[list[Path]]:
    """The files of each package. Exits if one is missing, since the model would be another."""
    found = {
        package: sorted(file for file in folder.rglob(pattern) if file.suffix in (".ttf", ".otf"))
        for package, pattern in packages.items()
    }
    if missing := [package for package, files in found.items() if not files]:
        raise SystemExit(f"fonts are missing; run: apt-get install {' '.join(missing)}")
    return list(found.values())


@cache
def character(file: Path, text: str) -> tuple[Image.Image, int] | None:
    """A character, white on black, and its depth under the top of a digit. None if the font lacks it."""
    page = _page(file, text)
    box = page.getbbox()
    if box is None or page == _page(file, _UNASSIGNED):
        return None
    return page.crop(box), box[1] - EM


def _page(file: Path, text: str) -> Image.Image:
    page = Image.new("L", (4 * EM, 3 * EM))
    ImageDraw.Draw(page).text((EM, 2 * EM), text, "white", _font(file), anchor="ls")
    return page


@cache
def _font(file: Path) -> ImageFont.FreeTypeFont:
    """The font at the size that makes its 8 one EM high."""
    _, top, _, bottom = ImageFont.truetype(file, 200).getbbox("8")
    return ImageFont.truetype(file, 200 * EM / (bottom - top))
