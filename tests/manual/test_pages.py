"""The manual's commands run, its code compiles, and its links lead somewhere. Run these through scripts/check-manual.

A page's `sh` blocks run in order, with no network, in a scratch folder that holds `examples` and `build`. A line that
starts with `scripts/` is only looked for, since CI runs those itself. Commands that need the user's own files, a
network or root go in a `text` block.

A `c` block with a main function is built and run. Any other is compiled as the body of a function that sees the page's
earlier blocks and the names in given.h.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LEAVES_THE_FOLDER = re.compile(r"relief\s+node\b(?! --help)|\bsudo\b|\bapt(-get)? |(?<![\w.])/tmp/|~/")
ISOLATED = ["unshare", "--map-root-user", "--net"]
CC = "cc -std=gnu11 -Wall -Wno-unused -Werror $(pkg-config --cflags relief)"


def blocks(page, language):
    """Each block's first line number and text."""
    text = page.read_text()
    return [(text.count("\n", 0, m.start(2)) + 1, m[2]) for m in FENCED.finditer(text) if m[1] == language]


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)], ids=lambda p: p.name)


def run(script, folder):
    isolated = ISOLATED if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode == 0 else []
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [*isolated, "bash", "-exc", script]
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, timeout=600, **output)
    if result.returncode:
        pytest.fail(result.stdout[-3000:], pytrace=False)


@pages_with("sh")
def test_commands_run(page, tmp_path):
    script = "".join(text for _, text in blocks(page, "sh"))
    if found := LEAVES_THE_FOLDER.search(re.sub(r"#.*", "", script)):
        pytest.fail(f"`{found[0]}` reaches outside the folder: use a relative path, or a text block", pytrace=False)
    for name in re.findall(r"^ *(scripts/\S+)", script, re.MULTILINE):
        assert os.access(ROOT / name, os.X_OK)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").symlink_to(ROOT / "build")
    run(re.sub(r"^ *scripts/.*", "", script, flags=re.MULTILINE), tmp_path)


@pages_with("c")
def test_code_compiles(page, tmp_path):
    fragments = []
    for line, text in blocks(page, "c"):
        code = f'#line {line} "{page.name}"\n{text}'
        if "int main(" in text:
            (tmp_path / "program.c").write_text(code)
            run(f"{CC} program.c $(pkg-config --libs relief) -lm -o program; ./program", tmp_path)
        else:
            fragments.append("{\n" + code)
    body = "".join(fragments) + "}" * len(fragments)
    (tmp_path / "fragments.c").write_text(f'#include "given.h"\nint shown(void) {{\n{body}\nreturn 0;\n}}\n')
    shutil.copy(Path(__file__).with_name("given.h"), tmp_path)
    run(f"{CC} -fsyntax-only fragments.c", tmp_path)


def anchors(page):
    """The fragment that links to each heading."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for path, fragment in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not fragment or fragment in anchors(target), f"{path}#{fragment}"
