"""Writes the licence notices of all that is linked into the program: notices.py TARGET OUTPUT

A crate's own licence files are copied, with those of the C libraries and fonts in it. A crate that was
published without any gets the standard text of its licence, under the names of its authors.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

LICENCE_FILE = re.compile(r"(licen[cs]e|unlicense|copying|copyright|notice)", re.I)
CODE = {".rs", ".sh", ".svg", ".json"}
NOT_LINKED = {"tests", "examples", "benches", "contrib", "build-aux", "images"}
# xz and zstd also carry the GPL, for their scripts or as an alternative that is not taken.
NOT_APPLIED = re.compile(r"xz/COPYING\.L?GPL|zstd/COPYING$")

# For crates whose list of authors does not give the whole copyright line.
HOLDERS = {
    "chd": "2022 Ronny Chan",
    "lucide-icons": "WhySoBad; the icons, Lucide Contributors and Cole Bemis (Feather)",
    "bcdec_rs": "ScanMountGoat, and the authors of bcdec",
    "mimalloc": "2018-2026, Microsoft Research, Daan Leijen",
    "libmimalloc-sys": "2018-2026, Microsoft Research, Daan Leijen",
}

THIRD_CLAUSE = """3. Neither the name of the copyright holder nor the names of its contributors may be used to
endorse or promote products derived from this software without specific prior written permission.

"""

PREFACE = """assetscope contains the libraries and fonts below. Each one's source is at
https://crates.io/crates/NAME/VERSION, and is used unchanged. A text that several share is printed once,
after their names. The notices of Rust's standard library are in RUST-LICENSES.html.
"""


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates(target):
    tree = output_of("cargo", "tree", "--locked", "--package", "assetscope", "--target", target,
                     "--edges", "normal,no-proc-macro", "--prefix", "none", "--color", "never")
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.M))
    metadata = output_of("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", target)
    crates = json.loads(metadata)["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], crate["version"]) in linked]


def licence_files(root):
    for path in sorted(root.rglob("*")):
        inside = path.relative_to(root)
        is_of_a_font = path.parent.name == "fonts" and path.suffix == ".txt"
        is_named = LICENCE_FILE.match(path.name) or path.parent.name.lower() == "licenses"
        if (path.is_file() and (is_named or is_of_a_font) and path.suffix not in CODE
                and NOT_LINKED.isdisjoint(inside.parts) and not NOT_APPLIED.search(inside.as_posix())):
            yield inside


def standard_text(licence, texts):
    """The terms of a licence without a copyright line, from the copies that come with Rust."""
    if licence == "BSD-3-Clause":
        disclaimer = "THIS SOFTWARE"
        return standard_text("BSD-2-Clause", texts).replace(disclaimer, THIRD_CLAUSE + disclaimer, 1)
    if licence == "BSL-1.0":
        return "The Boost Software License 1.0 asks for no notice in a compiled program."
    text = (texts / f"{licence}.txt").read_text("utf-8")
    return text if licence == "Apache-2.0" else re.sub(r"(?im)^.*(copyright \(c\)|<copyright).*\n", "", text)


def chosen_licences(expression):
    """One of each set of alternatives. The licences of fonts are left out, since fonts bring their own."""
    for alternatives in expression.split(" AND "):
        names = re.split(r" OR |/", alternatives.strip("()"))
        if names[0] not in ("OFL-1.1", "Ubuntu-font-1.0"):
            yield "MIT" if "MIT" in names else names[0]


def notices_of(crate, texts):
    """Pairs of a heading and the text that it stands over."""
    root, name = Path(crate["manifest_path"]).parent, crate["name"]
    title, files = f"{name} {crate['version']}", list(licence_files(root))
    for file in files:
        yield f"{title}, {file.as_posix()}", (root / file).read_text("utf-8", "replace")
    if not any(len(file.parts) == 1 or file.parts[0].lower() == "licenses" for file in files):
        authors = ", ".join(re.sub(r"\s*<.*", "", author) for author in crate["authors"])
        holders = HOLDERS.get(name) or authors or f"the authors of {crate['repository'] or name}"
        for licence in chosen_licences(crate["license"]):
            yield f"{title}, {licence}. Copyright (c) {holders}", standard_text(licence, texts)


def main(target, output):
    texts = Path(output_of("rustc", "--print", "sysroot").strip()) / "share/doc/rust/licenses"
    crates, shared = linked_crates(target), {}
    for crate in crates:
        for heading, text in notices_of(crate, texts):
            shared.setdefault(" ".join(text.split()), (text.strip("\n"), []))[1].append(heading)
    index = "".join(f"{crate['name']} {crate['version']}: {crate['license']}\n" for crate in crates)
    sections = ["\n".join(["=" * 78, *headings, "-" * 78, text, ""]) for text, headings in shared.values()]
    Path(output).write_text("\n".join([PREFACE, index, *sections]), "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
