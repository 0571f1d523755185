"""Put three pages of the clinical sample side by side."""

import io
import subprocess
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
PDF = ROOT / "reports" / "sample-clinical" / "report.pdf"
GAP = 14


def page_with(caption: str) -> Image.Image:
    """The last page that holds the text, since the contents list every caption too."""
    pages = subprocess.run(["pdftotext", PDF, "-"], capture_output=True, text=True, check=True).stdout.split("\f")
    number = str(max(position for position, text in enumerate(pages, 1) if caption in text))
    image = subprocess.run(
        ["pdftoppm", "-r", "80", "-png", "-f", number, "-l", number, PDF], capture_output=True, check=True
    )
    return Image.open(io.BytesIO(image.stdout))


if __name__ == "__main__":
    pages = [page_with(caption) for caption in ("Page 1 of", "ROC curves. Shading", "in subgroups. Bars")]
    width, height = pages[0].size
    sheet = Image.new("RGB", (len(pages) * (width + GAP) + GAP, height + 2 * GAP), "#d8dce0")
    for position, page in enumerate(pages):
        sheet.paste(page, (GAP + position * (width + GAP), GAP))
    sheet.quantize(256, Image.Quantize.MAXCOVERAGE).save(ROOT / "docs" / "report.png", optimize=True)
