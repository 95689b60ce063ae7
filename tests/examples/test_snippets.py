"""A page's code runs as a reader would run it: each language's blocks in order, in one session, in a checkout.

A private daemon stands in for the default one. A comment after print or disp is what that line must print.
"""

import re
import subprocess

import pytest
from snippets import snippets

DEFAULT_URL = "http://127.0.0.1:8080"
PAGES = ["README.md", "docs/guide.md", "docs/python.md", "docs/matlab.md"]
INTERPRETERS = {
    "sh": ["bash", "-euo", "pipefail", "-c"],
    "python": ["scripts/python", "-c"],
    "matlab": ["octave-cli", "--norc", "--no-history", "--eval"],
}
NOT_CODE = {"json", "text"}
SESSIONS = sorted({(page, snippet.language) for page in PAGES for snippet in snippets(page) if snippet.runs})


@pytest.mark.parametrize("page, language", [session for session in SESSIONS if session[1] not in NOT_CODE])
def test_a_pages_snippets_run(daemon, checkout, tmp_path, monkeypatch, page, language):
    code = "".join(snippet.code for snippet in snippets(page) if snippet.runs and snippet.language == language)
    assert not re.search(r"://|:8080", code.replace(DEFAULT_URL, "")), "a snippet may reach only the test's daemon"
    monkeypatch.delenv("PYTHONPATH")
    if language == "sh":
        monkeypatch.setenv("VBRECON_LISTEN", "127.0.0.1:0")
        (tmp_path / ".curlrc").write_text("fail-with-body\n")
        monkeypatch.setenv("CURL_HOME", str(tmp_path))
    command = [*INTERPRETERS[language], code.replace(DEFAULT_URL, daemon.url)]
    output = subprocess.check_output(command, cwd=checkout, text=True, timeout=600)
    printed = [line.split() for line in output.splitlines()]
    for promised in re.findall(r"^ *(?:print|disp)\(.*\) +[#%] (.*)$", code, re.MULTILINE):
        assert promised.split() in printed
