"""What only a process of its own can show."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rosenblatt

FITS = """
import hashlib, numpy as np
from scipy import sparse
from rosenblatt import Perceptron
rng, digest = np.random.default_rng(0), hashlib.sha256()
for width in (7, 75):
    X, y = rng.integers(-999, 999, (300, width)) / 7, rng.integers(0, 7, 300)
    for rows, labels, arguments in [
        (X, y > 2, {}),
        (X.astype(np.float32), y, {}),
        (X, y, {"multiclass": "joint", "margin": "auto"}),
        (sparse.csr_array(X * (X > 0)), y, {}),
        (sparse.csr_array(X * (X > 0)), y, {"penalty": "elasticnet"}),
    ]:
        model = Perceptron(max_iter=5, tol=None, eta0=0.3, **arguments).fit(rows, labels)
        for array in (model.coef_, model.intercept_, model.loss_curve_, model.decision_function(rows)):
            digest.update(array.tobytes())
print(digest.hexdigest())
"""

COUNT_COMPILATIONS = """
from numba.core import event
from rosenblatt import Perceptron
with event.install_recorder("numba:compile") as recorder:
    assert Perceptron().fit([[4], [5]], [0, 1]).predict([[4]]) == [0]
print(len(recorder.buffer))
"""

ENDLESS = """
import numpy as np
from rosenblatt import DualPerceptron, Perceptron
from rosenblatt.training.progress import watching
rng = np.random.default_rng(0)
with watching(lambda *_: print("training", flush=True)):
    {}.set_params(max_iter=10**9, tol=None).fit(rng.normal(size=(3000, 30)), rng.integers(0, 3, 3000))
"""


def python(code, **environment):
    result = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_same_bits_on_a_processor_without_wide_vectors():
    assert python(FITS, NUMBA_CPU_NAME="generic") == python(FITS)


def test_a_second_process_compiles_nothing(tmp_path):
    first, second = (int(python(COUNT_COMPILATIONS, NUMBA_CACHE_DIR=str(tmp_path))) for _ in range(2))
    assert first > 0
    assert second == 0


def test_reading_the_cache_does_not_load_the_compiler():
    code = COUNT_COMPILATIONS + "import sys; print('numba.np.arraymath' in sys.modules)"
    if (printed := python(code).split())[0] != "0":
        printed = python(code).split()
    assert printed == ["0", "False"]


def test_training_works_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file/cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    assert int(python(COUNT_COMPILATIONS, **nowhere)) > 0


@pytest.mark.parametrize(
    "model",
    [
        "Perceptron(n_jobs=2)",
        "Perceptron(update='random', keep='pocket')",
        "DualPerceptron(cache_size=1)",
    ],
)
def test_ctrl_c_stops_an_endless_fit(model):
    command = [sys.executable, "-c", ENDLESS.format(model)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "training\n"
            process.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path):
    python(COUNT_COMPILATIONS, NUMBA_CACHE_DIR=str(tmp_path))
    index, data = (sorted(tmp_path.rglob(pattern)) for pattern in ("*.nbi", "*.nbc"))
    index[0].write_bytes(index[0].read_bytes()[:40])
    data[-1].unlink()
    data[-1].mkdir()  # It can be neither read nor replaced, even by root.
    assert int(python(COUNT_COMPILATIONS, NUMBA_CACHE_DIR=str(tmp_path), NUMBA_DISABLE_JIT="1")) > 0


WITHOUT_PRIVATE_NAMES = """
import pkgutil, warnings
import numba
find = pkgutil.resolve_name
pkgutil.resolve_name = lambda name: find(name.replace("numba.core.", "numba.core.gone_"))
warnings.simplefilter("error", DeprecationWarning)
from rosenblatt.compiled import OPTIONS
assert "_nrt" not in OPTIONS
"""


def test_a_numba_without_the_private_names_or_typed_pointers_still_trains(tmp_path):
    environment = {"NUMBA_CACHE_DIR": str(tmp_path), "LLVMLITE_ENABLE_IR_LAYER_TYPED_POINTERS": "0"}
    assert int(python(WITHOUT_PRIVATE_NAMES + COUNT_COMPILATIONS, **environment)) > 0


def test_the_key_of_the_cache_covers_callees_in_other_folders(tmp_path):
    shutil.copytree(
        Path(rosenblatt.__file__).parent, tmp_path / "rosenblatt", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = "from rosenblatt.training.epochs import advance; print(advance.__qualname__)"
    before = python(code, PYTHONPATH=str(tmp_path))
    with (tmp_path / "rosenblatt/training/ops/simd.py").open("a") as file:
        file.write("# A change.\n")
    assert python(code, PYTHONPATH=str(tmp_path)) != before
