"""Reads the code blocks and the commands of the manual's pages."""

import os
import re
from dataclasses import dataclass

from projects import ROOT

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").rglob("*.md"), *(ROOT / "tests").rglob("*.md")])
FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    language: str
    text: str


@dataclass
class Step:
    command: str
    shown: str | None = None
    """What the page says that it prints."""


def blocks_of(page):
    found = FENCED.findall(page.read_text())
    return [Block(language, re.sub(f"(?m)^{indent}", "", text)) for indent, language, text in found]


def block_with(word, page):
    (text,) = [block.text for block in blocks_of(page) if word in block.text]
    return text


def prose_of(page):
    return FENCED.sub("", page.read_text())


def steps_of(block):
    text = block.text.replace("\\\n", "")
    if block.language == "console":
        return [Step(*found) for found in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)]
    commands = [re.sub(r"(^|\s+)# .*", "", line) for line in text.splitlines()] if block.language == "sh" else []
    return [Step(command) for command in commands if command.strip()]


def is_script(word):
    """A benchmark counts even if it lacks its #! line, so that running it shows the lack."""
    path = ROOT / word
    if not re.match(r"\.?\w+/", word) or not os.path.isfile(path):
        return False
    text = path.read_bytes()
    return text.startswith(b"#!") or (word.startswith("tests/bench/") and b"__main__" in text)


def steps_in_prose(page):
    """A code span is a command if it starts with a script of the checkout, or gives one of kcc's commands a file."""
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]*[^`\s][^`]*)`", prose_of(page))]
    whole = r"(kcc|kernel-run) [\w/]+\.\w+|pkg-config .* kcc$"
    return [Step(span) for span in dict.fromkeys(spans) if is_script(span.split()[0]) or re.match(whole, span)]
