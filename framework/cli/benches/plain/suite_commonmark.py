"""The examples in CommonMark's spec.txt. An id is the position, from 1."""

import re
from functools import partial
from types import ModuleType

from common import Cases, read_bytes
from normalize_html import normalize

EXAMPLE = re.compile(r"^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", re.DOTALL | re.MULTILINE)


def cases(adapter: ModuleType, corpus: str) -> Cases:
    def passes(markdown: str, html: str) -> bool:
        return normalize(adapter.render(markdown)) == normalize(html)

    spec = read_bytes(corpus, "spec.txt").decode().replace("→", "\t")
    for number, (markdown, html) in enumerate(EXAMPLE.findall(spec), 1):
        yield str(number), partial(passes, markdown, html)
