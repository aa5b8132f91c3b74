"""Compile the core with mypyc where a C compiler works. The same source runs without one."""

import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension, setup
from setuptools.errors import BaseError, CCompilerError

COMPILED = [
    *(
        path.as_posix()
        for package in ("truth", "terms", "memory", "rules", "search", "temporal", "control")
        for path in sorted(Path("streamnars", package).glob("*.py"))
        # Truth is an attrs class, which mypyc would only make slower.
        if not path.name.startswith("__") and path.name != "value.py"
    ),
    "streamnars/protocol/lines.py",
    "streamnars/protocol/splitter.py",
    "streamnars/runtime/feed.py",
]


def has_compiler() -> bool:
    """Whether an empty extension builds. A fault in the core itself must still fail the build."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        probe = Distribution({"ext_modules": [Extension("probe", [str(source)])]})
        command = probe.get_command_obj("build_ext")
        command.build_lib = command.build_temp = folder
        try:
            probe.run_command("build_ext")
        except (BaseError, CCompilerError, OSError):
            print("streamnars: no working C compiler, so the core is interpreted", file=sys.stderr)
            return False
    return True


def extensions() -> list[Extension]:
    # Only a wheel is compiled: in an editable install, a stale extension would hide every edit.
    if not {"bdist_wheel", "build_ext"} & set(sys.argv) or not has_compiler():
        return []
    from mypyc.build import mypycify

    # The rest of the package needs libraries that the build does not have.
    options = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports"]
    modules = mypycify(
        [*options, *COMPILED], opt_level="2", debug_level="0", group_name="streamnars._core"
    )
    if sys.platform != "win32":
        for module in modules:
            # A fused multiply-add rounds differently, and compiling must change no number.
            module.extra_compile_args.append("-ffp-contract=off")
            # Otherwise each call within the core goes through a table, and none is inlined.
            module.extra_compile_args.append("-fvisibility=hidden")
    return modules


setup(ext_modules=extensions())
