import os
import subprocess
import sys

import pytest

# The program ends at the import, so the library never runs, whatever the switches say.
PROGRAM = """
import os, sys

class Watch:
    def find_spec(self, name, *_):
        if name in ("onnxruntime", "huggingface_hub"):
            print(*map(os.environ.get, ["ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"]))
            sys.exit()

sys.meta_path.insert(0, Watch())
"""


@pytest.mark.parametrize(
    "use",
    [
        "from index.analysis.encoder.network import Network; Network(None, None)",
        "from index.analysis.encoder.files import Model; Model.find('some/model')",
        "import benchmarks.fitting.subwords_teacher",
    ],
)
def test_telemetry_is_off_before_a_library_that_reports_is_imported(use, request):
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command, root = [sys.executable, "-c", PROGRAM + use], request.config.rootpath
    assert subprocess.check_output(command, env=environment, cwd=root).split() == [b"1", b"1"]
