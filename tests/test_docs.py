"""The manual's commands and code run, and the example plugin installs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[1]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(*command, cwd, **variables):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("running", "half_the_columns"),
        ("plugins", "doubling:k=5"),
        ("clusters", "swiss-roll"),
        ("your-data", "Best estimate: 2"),
        ("spaces", "torch.Size([4, 100])"),
        ("datasets", "swiss-roll:change=append-2"),
        ("figures", "Estimate / truth"),
        ("unbend", "[1.0, 2.0] 1.0"),
        ("learned", "(3, 12)"),
    ],
)
def test_a_page_s_blocks_run_in_order(page, expected, tmp_path):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, (300, 2))
    torus = np.hstack([np.cos(angles), np.sin(angles)])
    pd.DataFrame({"embedding": list(torus)}).to_parquet(tmp_path / "embeddings.parquet")
    output = ""
    for language, code in re.findall(
        r"```(\w+)\n(.*?)```", (ROOT / f"docs/{page}.md").read_text("utf-8"), re.S
    ):
        if language == "sh":
            output += run("bash", "-e", "-c", code, cwd=tmp_path)
        elif language == "python":
            (tmp_path / "mine.py").write_text(code, "utf-8")
            output += run(sys.executable, "mine.py", cwd=tmp_path)
        elif language == "toml":
            (tmp_path / "suite.toml").write_text(code, "utf-8")
            output += run("lidbench", "run", "--suite", "suite.toml", "--out", "own", cwd=tmp_path)
    assert expected in output


def test_the_reference_is_current():
    committed = (ROOT / "docs/reference.md").read_text("utf-8")
    assert run(sys.executable, "docs/reference.py", cwd=ROOT) == committed


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("results/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_example_plugin_installs_and_runs(tmp_path):
    offline = ["--no-deps", "--no-build-isolation", "--no-index", "--target", tmp_path / "site-packages"]
    run(sys.executable, "-m", "pip", "install", *offline, ROOT / "examples/lidbench-example", cwd=tmp_path)

    def lidbench(*words):
        return run("lidbench", *words, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site-packages"))

    assert "Estimators from lidbench-example\n  participation" in lidbench("list")
    assert "failed" not in lidbench("check", "participation")
    table = lidbench("run", "--estimators", "participation", "--datasets", "cylinder", "--seeds", "1")
    assert float(table.split()[-1]) == pytest.approx(2, abs=0.2)
