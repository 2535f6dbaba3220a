"""Includes run one way, as the table in src/README.md says."""

import re

from support.program import ROOT

SOURCE = ROOT / "src"
LAYERS = re.findall(r"^\| `(\w+)` \|", (SOURCE / "README.md").read_text(), re.M)
# Folders that must know even less than their place allows.
ONLY = {"sources": {"model", "base"}, "stats": {"base"}, "analysis": {"stats", "model", "base"}}
SYSTEM_HEADERS = {
    r"n?curses|term\.h": {"tui"},
    r"curl/": {"sources", "cli"},
}
INPUT_AND_OUTPUT = r"base/os/(file|process)\.h|unistd\.h|fcntl\.h|dirent\.h"


def includes():
    for path in sorted(SOURCE.rglob("*.[ch]")):
        for mark, header in re.findall(r'^#include ([<"])(.+?)[>"]', path.read_text(), re.M):
            yield path.relative_to(SOURCE), mark == '"', header


def test_the_table_lists_every_folder_of_code():
    assert set(LAYERS) == {path.parts[0] for path, _, _ in includes()}


def test_a_folder_includes_only_those_below_it():
    def allowed(layer):
        return {layer} | ONLY.get(layer, set(LAYERS[LAYERS.index(layer) :]))

    wrong = [
        f"{path}: {header}"
        for path, is_ours, header in includes()
        if is_ours and header.split("/")[0] not in allowed(path.parts[0])
    ]
    assert wrong == []


def test_curses_and_libcurl_stay_in_their_folders():
    for pattern, layers in SYSTEM_HEADERS.items():
        users = {
            path.parts[0]
            for path, is_ours, header in includes()
            if not is_ours and re.match(pattern, header)
        }
        assert users and users <= layers


def test_the_analysis_does_no_input_or_output():
    users = {path.parts[0] for path, _, header in includes() if re.match(INPUT_AND_OUTPUT, header)}
    assert users and not users & {"analysis", "stats", "model", "view"}
