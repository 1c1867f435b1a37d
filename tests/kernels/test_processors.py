"""The kernels on processors other than this one. numba picks its target once for each process."""

import json
import os
import platform
import re
import subprocess
import sys

import llvmlite.binding as llvm
import pytest

from tests.shared import ROOT
from wordtide.kernels.simd import HAS_WIDE_REGISTERS

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="compiles for x86 processors"),
]

# Each kernel's telling vector instruction, with AVX2 and with ARM's NEON.
INSTRUCTIONS = {
    "minkowski.listed": (r"vfmadd\d+ps", r"fmla\sv\d+\.4s"),
    "warping.listed": ("vminpd", r"fminnm\sv\d+\.2d"),
    "bounds._multiply": ("vpmaddwd", r"(smull|smlal|mla)2?\sv\d+\.4s"),
    "bounds._round_features": (r"vfmadd\d+ps", r"fmla\sv\d+\.4s"),
    "bounds._to_bounds": (r"vfmadd\d+ps", r"fmla\sv\d+\.4s"),
    "shortlists.contenders": (r"vcmp\w+ps", r"fcm\w+\sv\d+\.4s"),
}


def compiled(environment):
    """Each kernel's assembly and LLVM code. Cached kernels have neither, so the cache is new."""
    code = f"""
import json
from wordtide.kernels import bounds
from wordtide.kernels import minkowski
from wordtide.kernels import shortlists
from wordtide.kernels import warping
kernels = {{name: eval(name) for name in {list(INSTRUCTIONS)}}}
print(json.dumps({{
    name: [*kernel.inspect_asm().values(), *kernel.inspect_llvm().values()]
    for name, kernel in kernels.items()
}}))
"""
    command = [sys.executable, "-c", code]
    return json.loads(subprocess.check_output(command, env=environment, cwd=ROOT))


@pytest.fixture(scope="module")
def avx2(tmp_path_factory):
    haswell = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": ""}
    environment = os.environ | haswell | {"NUMBA_CACHE_DIR": tmp_path_factory.mktemp("numba")}
    return environment, compiled(environment)


def test_the_kernels_are_right_and_vectorised_with_avx2_alone(avx2):
    environment, kernels = avx2
    for name, (assembly, _) in kernels.items():
        assert re.search(INSTRUCTIONS[name][0] + r"\s.*%ymm", assembly), name
        assert "%zmm" not in assembly, name
    tests = ["tests/kernels/test_distances.py", "tests/kernels/test_nearest.py"]
    command = [sys.executable, "-m", "pytest", "-q", "-m", "not long", *tests]
    subprocess.run(command, env=environment, cwd=ROOT, check=True)


def test_the_same_code_compiles_to_vector_instructions_for_arm(avx2):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        arm = llvm.Target.from_triple("aarch64-linux-gnu").create_target_machine()
    except RuntimeError:
        pytest.skip("this llvmlite cannot compile for ARM")
    for name, (_, code) in avx2[1].items():
        # LLVM's x86 back end has put these into numba's reference counting.
        code = code.replace("llvm.x86.atomic", "reference_count").replace(" immarg", "")
        assert "llvm.x86" not in code, name
        module = llvm.parse_assembly(code)
        module.triple, module.data_layout = arm.triple, str(arm.target_data)
        assert re.search(INSTRUCTIONS[name][1], arm.emit_assembly(module)), name


@pytest.mark.skipif(not HAS_WIDE_REGISTERS, reason="tables are used with wide registers only")
def test_wide_registers_look_up_a_table_without_being_told_how(tmp_path):
    assembly, code = compiled(os.environ | {"NUMBA_CACHE_DIR": tmp_path})["minkowski.listed"]
    assert re.search(r"vperm(d|ps)\s.*%zmm", assembly)
    assert "llvm.x86.avx" not in code
