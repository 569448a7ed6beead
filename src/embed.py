"""Turn kernel programs into the C tables that core/embedded.h declares.

embed.py sources OUTPUT DEPFILE ROOT PROGRAM.cl...
embed.py fatbins OUTPUT PROGRAM-KEYBYTES-VALUEBYTES.fatbin...
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

# CUDA's side of the dialect is behind an #ifdef that OpenCL never enters.
INCLUDE = re.compile(r'\s*#\s*include\s+"(?!backend_cuda/)([^"]+)"')
BYTES_A_LINE = 64
ESCAPES = [f"\\{byte:03o}" for byte in range(256)]


class Program(NamedTuple):
    name: str
    code: bytes
    widths: tuple[str, ...] = ("0", "0", "0")  # of a key, a value and a position


def inline_includes(path: Path, root: Path, read: set[Path], parents: tuple[Path, ...]) -> str:
    """Paste a header wherever it is included: only the compiler knows which #if is taken."""
    if path in parents:
        return ""
    read.add(path)
    name = path.relative_to(root).as_posix()
    lines = [f'#line 1 "{name}"']
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if include := INCLUDE.match(line):
            lines.append(inline_includes(root / include[1], root, read, (*parents, path)))
            lines.append(f'#line {number + 1} "{name}"')
        else:
            lines.append(line)
    return "\n".join(lines) + "\n"


def c_string(data: bytes) -> str:
    """Compilers read a string literal many times faster than a list of numbers."""
    rows = (data[start : start + BYTES_A_LINE] for start in range(0, len(data), BYTES_A_LINE))
    return "\n".join('"' + "".join(ESCAPES[byte] for byte in row) + '"' for row in rows)


def write_table(output: Path, table: str, programs: list[Program]) -> None:
    lines = ['#include "core/embedded.h"']
    for index, program in enumerate(programs):
        lines.append(f"static _Alignas(16) const char code_{index}[] =\n{c_string(program.code)};")
    lines.append(f"const EmbeddedProgram {table}[] = {{")
    for index, program in enumerate(programs):
        widths = ", ".join(program.widths)
        lines.append(f'    {{"{program.name}", {widths}, code_{index}}},')
    lines.append("    {0},\n};\n")
    output.write_text("\n".join(lines), encoding="utf-8")


def make_escaped(path: Path) -> str:
    return re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")


def embed_sources(output: Path, depfile: Path, root: Path, *paths: Path) -> None:
    if len({path.stem for path in paths}) < len(paths):
        sys.exit("embed.py: two programs have the same name")
    read: set[Path] = set()
    programs = [
        Program(path.stem, inline_includes(path.resolve(), root.resolve(), read, ()).encode())
        for path in paths
    ]
    write_table(output, "us_opencl_programs", programs)
    inputs = " ".join(make_escaped(path) for path in sorted(read))
    depfile.write_text(f"{make_escaped(output)}: {inputs}\n", encoding="utf-8")


def embed_fatbins(output: Path, *paths: Path) -> None:
    programs = []
    for path in paths:
        name, *widths = path.stem.rsplit("-", 3)
        programs.append(Program(name, path.read_bytes(), tuple(widths)))
    write_table(output, "us_cuda_programs", programs)


def main() -> None:
    paths = [Path(argument) for argument in sys.argv[2:]]
    if sys.argv[1] == "sources":
        embed_sources(*paths)
    else:
        embed_fatbins(*paths)


if __name__ == "__main__":
    main()
