"""Fails if a page in a folder links to a file that the folder lacks: links.py FOLDER"""

import re
import sys
from pathlib import Path


def broken_links(folder):
    for page in sorted(folder.rglob("*.md")):
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
        for link in re.findall(r"\]\(([^)#:\s]+)[)#]", prose):
            target = (page.parent / link).resolve()
            if not (target.exists() and target.is_relative_to(folder)):
                yield f"{page.relative_to(folder)} links to {link}, which is not in the package"


if __name__ == "__main__":
    sys.exit("\n".join(broken_links(Path(sys.argv[1]).resolve())) or None)
