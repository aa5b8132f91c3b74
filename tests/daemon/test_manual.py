import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from streamnars.client.address import HTTP_PORT, LINE_PORT
from tests.daemon.harness import COMMAND, environment

pytestmark = pytest.mark.once

PAGE = Path(__file__).parents[2] / "docs" / "daemon.md"


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_first_commands_of_the_manual(serve, tmp_path):
    start, script = re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert start == "streamnars serve\n"
    daemon = serve("--http", "127.0.0.1:0", state=())
    for kind, port in (("tcp", LINE_PORT), ("http", HTTP_PORT)):
        script = script.replace(f":{port}", f":{daemon.at[kind][1]}")
    script = script.replace("streamnars", shlex.join(COMMAND))
    output = subprocess.check_output(
        ["sh", "-ec", script], env=environment(tmp_path, no_proxy="*"), text=True
    )
    assert '"confidence":0.9' in output
    assert "c=0.90" in output
