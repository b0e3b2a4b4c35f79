import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from lidbench.registry import Registry
from lidbench.report.citations import bibliography

BOOK = "@book{same,\n  author = {A. Writer}, title = {%s}, publisher = {P}, year = {2001}\n}"


def test_each_source_is_cited_once_for_all_that_use_it(cli, put):
    about = {
        "a:k=1": {"bibtex": BOOK % "One"},
        "b": {"bibtex": BOOK % "One" + "\n" + BOOK % "Two"},
        "set": {"citation": "Ann & Bo"},
    }
    put(dict.fromkeys(["a:k=1", "b", "mine", "mle"], lambda *_: 1), {"set": 1}, about=about)
    result = cli("cite")
    assert re.findall(r"% (.*)\n@\w+{(.*),", result.stdout) == [
        ("lidbench", "lidbench"),
        ("a, b", "same"),
        ("b", "sameb"),
        ("mle", "levina2004maximum"),  # which the store, like one of format 1, does not hold
        ("set", "ann-bo"),
    ]
    assert "nothing to cite for mine." in result.stderr


@pytest.mark.parametrize("own", [{"in_house": True}, {"citation": "This project"}], ids=["today", "0.2.0"])
def test_lidbench_is_the_source_of_its_own_estimators(cli, put, own):
    put({"tangent": lambda *_: 1}, {"set": 1}, about={"tangent": {"summary": "Ours.", **own}})
    result = cli("cite")
    assert re.findall(r"@\w+{(.*),", result.stdout) == ["lidbench"]
    assert "tangent" not in result.stderr


@pytest.mark.skipif(not shutil.which("bibtex"), reason="BibTeX is not installed")
def test_bibtex_finds_no_fault_in_any_built_in_source_or_in_free_text(cli, put, tmp_path):
    registry = Registry()
    entries = [offer.value for offer in (*registry.estimators, *registry.datasets)]
    (tmp_path / "a.bib").write_text(bibliography(entries, print), "utf-8")
    put({"me@home": lambda *_: 1}, {"set": 1}, about={"me@home": {"citation": "50% }{{ @misc{x, \\input"}})
    (tmp_path / "b.bib").write_text(cli("cite").stdout, "utf-8")
    for name in "ab":
        (tmp_path / "all.aux").write_text(f"\\citation{{*}}\n\\bibstyle{{plain}}\n\\bibdata{{{name}}}\n")
        result = subprocess.run(["bibtex", "all"], capture_output=True, text=True)
        assert (result.returncode, "Warning" in result.stdout) == (0, False), result.stdout


def test_the_citation_file_names_this_version():
    root = Path(__file__).parents[2]
    version = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert f"\nversion: {version}\n" in (root / "CITATION.cff").read_text("utf-8")
