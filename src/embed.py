#!/usr/bin/env python3
"""Turn kernel programs into C. Installed as unisort-embed.

program  NAME.cl becomes `const unisort_source NAME_source`, for unisort/kernels.h
sources  the library's table of OpenCL programs
fatbins  the library's table of CUDA programs, from NAME-KEY-VALUE-POSITION.fatbin
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s+(?:"([^"]+)"|<(unisort/[^>]+)>)')
GUARD = re.compile(r"^#ifndef (UNISORT_\w+_H)\n#define \1$", re.MULTILINE)
CONDITION = re.compile(r"\s*#\s*(if|endif)")
REGISTERS = re.compile(r"^KERNEL_WITH_REGISTERS\((\w+)\)", re.MULTILINE)
BYTES_A_LINE = 64
ESCAPES = [f"\\{byte:03o}" for byte in range(256)]


class Includer:
    """Pastes a header wherever it is included: only the compiler knows which #if is taken.

    Once one of unisort's has been pasted outside any #if, its guard would empty all later copies.
    """

    def __init__(self, folders: list[Path]) -> None:
        self.folders = folders
        self.read: set[Path] = set()

    def find(self, name: str, parent: Path) -> Path:
        for folder in (parent.parent, *self.folders):
            if (folder / name).is_file():
                return folder / name
        sys.exit(f"{parent}: cannot find {name}; give its folder with -I")

    def paste(self, path: Path) -> str:
        return self.paste_header(path, path.name, (), set(), is_certain=True)

    def paste_header(
        self, path: Path, name: str, parents: tuple[Path, ...], spent: set[Path], is_certain: bool
    ) -> str:
        path = path.resolve()
        if path in parents or path in spent:
            return ""
        self.read.add(path)
        text = path.read_text(encoding="utf-8-sig")
        is_guarded = GUARD.search(text) is not None
        if is_guarded and is_certain:
            spent.add(path)
        lines, depth = [f'#line 1 "{name}"'], -1 if is_guarded else 0
        for number, line in enumerate(text.splitlines(), start=1):
            if condition := CONDITION.match(line):
                depth += 1 if condition[1] == "if" else -1
            if include := INCLUDE.match(line):
                header, is_taken = include[1] or include[2], is_certain and depth == 0
                found = self.find(header, path)
                lines.append(self.paste_header(found, header, (*parents, path), spent, is_taken))
                lines.append(f'#line {number + 1} "{name}"')
            else:
                lines.append(line)
        return "\n".join(lines) + "\n"

    def rule(self, output: Path) -> str:
        escaped = [
            re.sub(r"([ #])", r"\\\1", str(path)).replace("$", "$$")
            for path in (output, *sorted(self.read))
        ]
        return f"{escaped[0]}: {' '.join(escaped[1:])}\n"


def max_registers(text: str) -> int:
    """The most that a kernel asks for, or 0. NVIDIA's OpenCL takes one figure for a program."""
    counts = [0]
    for word in REGISTERS.findall(text):
        defined = re.search(rf"^#define {word} (\d+)\b", text, re.MULTILINE)
        if not defined and not word.isdigit():
            sys.exit(f"KERNEL_WITH_REGISTERS({word}): give a number, or a macro that is one")
        counts.append(int(defined[1] if defined else word))
    return max(counts)


def c_array(name: str, data: bytes) -> str:
    """Compilers read a string literal many times faster than a list of numbers."""
    rows = (data[start : start + BYTES_A_LINE] for start in range(0, len(data), BYTES_A_LINE))
    literal = "\n".join('"' + "".join(ESCAPES[byte] for byte in row) + '"' for row in rows)
    return f"static _Alignas(16) const char {name}[] =\n{literal};"


def c_table(table: str, programs: list[tuple[str, str, bytes]]) -> list[str]:
    """A program is its name, its further fields and its code."""
    lines = ['#include "core/embedded.h"']
    lines += [c_array(f"code_{index}", code) for index, (_, _, code) in enumerate(programs)]
    lines.append(f"const EmbeddedProgram {table}[] = {{")
    for index, (name, fields, _) in enumerate(programs):
        lines.append(f'    {{"{name}", {fields}, .code = code_{index}}},')
    return [*lines, "    {0},", "};"]


def embed_sources(paths: list[Path], includer: Includer) -> list[str]:
    if len({path.stem for path in paths}) < len(paths):
        sys.exit("two programs have the same name")
    programs = []
    for path in paths:
        text = includer.paste(path)
        programs.append((path.stem, f".max_registers = {max_registers(text)}", text.encode()))
    return c_table("us_opencl_programs", programs)


def embed_fatbins(paths: list[Path]) -> list[str]:
    programs = []
    for path in paths:
        name, *widths = path.stem.rsplit("-", 3)
        programs.append((name, ", ".join(widths), path.read_bytes()))
    return c_table("us_cuda_programs", programs)


def compile_fatbin(path: Path, folders: list[Path], nvcc: str, archs: list[str]) -> bytes:
    """Machine code for `archs`, and PTX for the oldest, which the driver fits to any later chip."""
    if not archs:
        known = subprocess.run([nvcc, "--list-gpu-code"], capture_output=True, check=True).stdout
        archs = [str(min(int(arch) for arch in re.findall(rb"sm_(\d+)", known)))]
    targets = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in archs]
    targets.append("-gencode=arch=compute_{0},code=compute_{0}".format(min(archs, key=int)))
    with tempfile.TemporaryDirectory() as scratch:
        fatbin = Path(scratch) / "program.fatbin"
        command = [nvcc, "-x", "cu", "-fatbin", "-Xfatbin=-compress-all", *targets]
        command += [f"-I{folder}" for folder in folders]
        if subprocess.run([*command, "-o", fatbin, path], check=False).returncode != 0:
            sys.exit(f"{path}: nvcc failed")
        return fatbin.read_bytes()


def embed_program(path: Path, includer: Includer, nvcc: str | None, archs: list[str]) -> list[str]:
    if not path.stem.isidentifier():
        sys.exit(f"{path}: the file's name must be a C identifier")
    text = includer.paste(path)
    lines = ["#include <unisort/kernels.h>", c_array("text", text.encode())]
    if nvcc:
        lines.append(c_array("fatbin", compile_fatbin(path, includer.folders, nvcc, archs)))
    fields = f"sizeof(unisort_source), text, {'fatbin' if nvcc else 'NULL'}, {max_registers(text)}"
    return [*lines, f"const unisort_source {path.stem}_source = {{{fields}}};"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kind", choices=["program", "sources", "fatbins"])
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("-o", dest="output", type=Path, required=True, help="the C file to write")
    parser.add_argument("-I", dest="folders", type=Path, action="append", help="a header folder")
    parser.add_argument("--depfile", type=Path, help="list the files read, as a Make rule")
    parser.add_argument("--nvcc", help="compile a program for CUDA too, with this compiler")
    parser.add_argument("--archs", default="", help="chips that get machine code, such as 80,90")
    options = parser.parse_args()

    includer = Includer(options.folders or [])
    if options.kind == "sources":
        lines = embed_sources(options.inputs, includer)
    elif options.kind == "fatbins":
        lines = embed_fatbins(options.inputs)
    elif len(options.inputs) == 1:
        archs = re.findall(r"\d+", options.archs)
        lines = embed_program(options.inputs[0], includer, options.nvcc, archs)
    else:
        parser.error("a program is one file")
    options.output.write_text("\n".join(lines) + "\n", encoding="utf-8")
    if options.depfile:
        options.depfile.write_text(includer.rule(options.output), encoding="utf-8")


if __name__ == "__main__":
    main()
