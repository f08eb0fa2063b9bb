"""Every `console` block in the README and docs/ prints what it shows."""

import re

import pytest
from conftest import ROOT, run


def exchanges():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for block in re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL):
            for exchange in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
                # A command ends with its here-document, or at an unescaped line end.
                end = r"(?<=\nEND)\n" if "<<END" in exchange else r"(?<!\\)\n"
                command, output = re.split(end, exchange, maxsplit=1)
                yield pytest.param(command, output, id=f"{page.name}: {command[:60]}")


def squeezed(text):
    return re.sub(r"\s+", "", text)


@pytest.mark.parametrize(("command", "shown"), list(exchanges()))
def test_exchange(serve, command, shown):
    command = command.replace("127.0.0.1:50051", serve().address)
    ran = run("bash", "-c", f"exec 2>&1; {command}", cwd=ROOT)
    # The docs fold JSON to save room, and write … for what varies or is left out.
    pattern = ".*".join(map(re.escape, squeezed(shown).split("…")))
    assert re.fullmatch(pattern, squeezed(ran.stdout)), ran.stdout
