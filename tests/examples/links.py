"""links.py TOP: prints each link of the manual that leads nowhere, and each page that the README omits."""
import re
import sys
from pathlib import Path

import pages


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


top = Path(sys.argv[1])
readme, *others = pages.markdown_pages(top)
for page in [readme, *others]:
    prose = re.sub(r"^    .*|`[^`\n]*`", "", page.read_text(), flags=re.MULTILINE)
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            print(f"{page.relative_to(top)}: {link} leads nowhere")
for page in others:
    if not re.search(rf"^\|.*\(docs/{page.name}\)", readme.read_text(), re.MULTILINE):
        print(f"README.md: the table lacks docs/{page.name}")
