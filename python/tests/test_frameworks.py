"""PyTorch, CuPy and JAX arrays. What this machine lacks is skipped."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
import reference
from reference import assert_same, random_keys

import unisort
from unisort import _native, _recipe


@dataclass
class Kind:
    put: Callable
    fetch: Callable

    def check(self, actual, expected):
        model = self.put(np.zeros(1))
        assert (type(actual), actual.device) == (type(model), model.device)
        assert_same(self.fetch(actual), expected)


def need_cuda():
    if not any(device.id.startswith("cuda") for device in unisort.devices()):
        pytest.skip("there is no CUDA device")


def need_torch(device):
    torch = pytest.importorskip("torch")
    if device == "cuda":
        need_cuda()
        if not torch.cuda.is_available():
            pytest.skip("this PyTorch has no CUDA")
    return torch


def need_cupy():
    need_cuda()
    return pytest.importorskip("cupy")


@pytest.fixture(params=["torch-cpu", "torch-cuda", "cupy-cuda", "jax-cpu", "jax-cuda"])
def kind(request):
    name, device = request.param.split("-")
    if name == "torch":
        torch = need_torch(device)
        return Kind(lambda x: torch.tensor(x, device=device), lambda x: x.cpu().numpy())
    if name == "cupy":
        cupy = need_cupy()
        return Kind(cupy.asarray, cupy.asnumpy)
    jax = pytest.importorskip("jax")
    if device == "cuda":
        need_cuda()
        if jax.default_backend() != "gpu":
            pytest.skip("this JAX has no CUDA")

    def put(x):
        with jax.enable_x64(True):
            return jax.device_put(x, jax.devices(device)[0])

    return Kind(put, np.asarray)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "i4", "u4", "f4", "i8", "f8"])
def test_key_types(kind, dtype):
    x = random_keys((3, 700), dtype)
    keys = kind.put(x)
    kind.check(unisort.sort(keys), np.sort(x, kind="stable"))
    kind.check(unisort.argsort(keys, descending=True), reference.order(x, descending=True))
    kind.check(keys, x)


@pytest.mark.parametrize("axis", [0, 1, -1, None])
@pytest.mark.parametrize("shape", [(5, 67, 300), (4, 0, 3)])
def test_axes(kind, shape, axis):
    x = random_keys(shape, "f4")
    keys = kind.put(x)
    order = reference.order(x, axis)
    kind.check(unisort.sort(keys, axis), np.take_along_axis(x, order, axis))
    kind.check(unisort.argsort(keys, axis), order)
    kind.check(keys, x)


def test_views(kind):
    x = random_keys((50, 41), "f4")
    keys = kind.put(x)
    for view in (lambda a: a[1:], lambda a: a[:, 1::3], lambda a: a.T, lambda a: a[7, 1:]):
        kind.check(unisort.sort(view(keys), 0), np.sort(view(x), 0))
        kind.check(unisort.argsort(view(keys)), reference.order(view(x)))
    kind.check(keys, x)


def test_an_array_that_needs_a_workspace(kind):
    x = random_keys(1_000_003, "f4")
    kind.check(unisort.argsort(kind.put(x)), reference.order(x))


@pytest.mark.parametrize(("dtype", "further_axes"), [("i8", ()), ("c16", ()), ("f4", (3,))])
def test_sort_by_key(kind, dtype, further_axes):
    x = random_keys((30, 20), "f4")
    values = np.random.default_rng(0).integers(1000, size=x.shape + further_axes).astype(dtype)
    order = reference.order(x, 0)
    keys, moved = unisort.sort_by_key(kind.put(x), kind.put(values), 0)
    kind.check(keys, np.sort(x, 0))
    kind.check(moved, values[order, np.arange(20)])
    with pytest.raises(TypeError, match="values are NumPy's on the host"):
        unisort.sort_by_key(kind.put(x), values)


@pytest.mark.parametrize(("axis", "k"), [(-1, 50), (0, 2), (0, 0)])
def test_topk(kind, axis, k):
    x = random_keys((6, 20_000), "f4")
    order = reference.order(x, axis, descending=True).take(np.arange(k), axis)
    values, indices = unisort.topk(kind.put(x), k, axis)
    kind.check(indices, order)
    kind.check(values, np.take_along_axis(x, order, axis))


@pytest.mark.parametrize("shape", [(30, 1000), (0, 2)])
def test_unique(kind, shape):
    x = random_keys(shape, "f4")
    results = unisort.unique(kind.put(x), return_inverse=True, return_counts=True)
    for actual, expected in zip(results, reference.unique(x), strict=True):
        kind.check(actual, expected)


def test_offsets_on_the_host_and_on_the_device(kind):
    x = random_keys(5000, "f4")
    keys = kind.put(x)
    for place in (list, lambda bounds: kind.put(np.array(bounds, "i4"))):
        for bounds in ([2, 2, 40, 4990], [7]):
            order = reference.segment_order(x, bounds)
            kind.check(unisort.argsort(keys, offsets=place(bounds)), order)
        with pytest.raises(ValueError, match=r"offsets\[2\] is 3 after 9"):
            unisort.sort(keys, offsets=place([0, 9, 3, 10]))
        with pytest.raises(ValueError, match=r"offsets\[1\] is 5001"):
            unisort.sort(keys, offsets=place([0, 5001]))
    with pytest.raises(TypeError, match="integers"):
        unisort.sort(keys, offsets=kind.put(np.zeros(2, "f4")))


def test_results_share_no_memory(kind):
    first = unisort.argsort(kind.put(np.array([2, 1], "f4")))
    second = unisort.argsort(kind.put(np.array([1, 2], "f4")))
    kind.check(first, np.array([1, 0]))
    kind.check(second, np.array([0, 1]))


def test_complex_keys_are_refused(kind):
    with pytest.raises(TypeError, match="complex64"):
        unisort.sort(kind.put(np.zeros(2, "c8")))


# ---- PyTorch ----


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_bfloat16(device):
    torch = need_torch(device)
    x = torch.tensor(random_keys(999, "f4"), device=device).bfloat16()
    assert_same(unisort.argsort(x).cpu().numpy(), reference.order(x.float().cpu().numpy()))


def test_torch_gradients():
    torch = need_torch("cpu")
    x = torch.nn.Parameter(torch.tensor([2.0, 1.0]))
    with pytest.raises(RuntimeError, match="detach"):
        unisort.sort(x)
    with pytest.raises(RuntimeError, match="detach"):
        unisort.sort_by_key(x.detach(), x)
    with torch.no_grad():
        assert unisort.sort(x).tolist() == [1, 2]


def test_torch_lazy_signs():
    torch = need_torch("cpu")
    conjugates = torch.tensor([2j, 1j]).conj()
    assert unisort.sort(conjugates[:1].imag).tolist() == [-2]
    assert unisort.sort_by_key(torch.tensor([1.0, 0]), conjugates)[1].tolist() == [-1j, -2j]


@pytest.mark.filterwarnings("ignore")
def test_torch_tensors_without_plain_memory_are_refused():
    torch = need_torch("cpu")
    x = torch.ones(3)
    for tensor in (x.to_sparse(), x.to("meta"), torch.masked.masked_tensor(x, x > 0)):
        with pytest.raises(TypeError, match="only"):
            unisort.sort(tensor)


def test_torch_side_stream():
    """The keys are written after a long wait, which a sort on another stream would not share."""
    torch = need_torch("cuda")
    x = random_keys(1 << 20, "f4")
    source = torch.tensor(x, device="cuda")
    keys = torch.zeros_like(source)
    unisort.argsort(keys)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        keys.copy_(source)
        order = unisort.argsort(keys).cpu()
    assert_same(order.numpy(), reference.order(x))


def test_torch_graph_replays_on_new_keys():
    torch = need_torch("cuda")
    bounds = [0, 100, 100_000]
    keys, offsets = torch.zeros(100_000, device="cuda"), torch.tensor(bounds, device="cuda")
    unisort.argsort(keys, offsets=offsets)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        order = unisort.argsort(keys, offsets=offsets)
    x = random_keys(100_000, "f4")
    keys.copy_(torch.tensor(x))
    graph.replay()
    assert_same(order.cpu().numpy(), reference.segment_order(x, bounds))


def test_torch_allocates_the_workspace():
    torch = need_torch("cuda")
    keys = torch.rand(1 << 22, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    result = unisort.sort(keys)
    assert torch.cuda.memory_allocated() - before == result.nbytes
    assert torch.cuda.max_memory_allocated() - before >= 2 * result.nbytes


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_torch_plans_are_cached_up_to_a_limit(device):
    torch = need_torch(device)
    keys = torch.arange(2 * _recipe.MAX_RECIPES, 0, -1, device=device, dtype=torch.int32)
    for length in range(1, len(keys)):
        unisort.sort(keys[:length])
    before = _recipe.recipe_for.cache_info()
    assert before.currsize == _recipe.MAX_RECIPES
    assert torch.equal(unisort.sort(keys[:-1]), keys[:-1].flip(0))
    assert _recipe.recipe_for.cache_info().misses == before.misses


def test_torch_gpu_keys_stay_on_their_device():
    torch = need_torch("cuda")
    keys = torch.ones(2, device="cuda")
    assert unisort.sort(keys, device=keys.device).is_cuda
    with pytest.raises(ValueError, match="is on cuda:0"):
        unisort.sort(keys, device="cpu")
    with pytest.raises(ValueError, match="must be on the host"):
        unisort.sort([2, 1], offsets=torch.tensor([0, 2], device="cuda"))


# ---- CuPy ----


def test_cupy_side_stream():
    cupy = need_cupy()
    x = random_keys(1 << 20, "f4")
    source, keys = cupy.asarray(x), cupy.zeros(len(x), "f4")
    delayed_copy = cupy.ElementwiseKernel(
        "T x", "T y", "for (long t = clock64(); !i && clock64() - t < 200000000;); y = x"
    )
    unisort.argsort(keys)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True):
        delayed_copy(source[:1], keys[:1])
        keys[...] = source
        order = unisort.argsort(keys).get()
    assert_same(order, reference.order(x))


def test_cupy_reversed_view():
    x = random_keys(100, "f4")
    assert_same(unisort.argsort(need_cupy().asarray(x)[::-1]).get(), reference.order(x[::-1]))


# ---- JAX ----


def test_jax_bfloat16_and_use_of_the_indices():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.array([1.5, -2, 0.25], jnp.bfloat16)
    order = unisort.argsort(x)
    assert order.dtype == np.int64
    assert jnp.take_along_axis(x, order, 0).tolist() == unisort.sort(x).tolist() == [-2, 0.25, 1.5]


def test_jax_array_in_another_layout():
    jnp = pytest.importorskip("jax.numpy")
    x = random_keys((6, 7), "f4").T
    assert_same(np.asarray(unisort.argsort(jnp.from_dlpack(x))), reference.order(x))


def test_jax_values_that_are_not_whole_bytes():
    jax = pytest.importorskip("jax")
    keys = jax.numpy.array([3.0, 1, 2])
    _, moved = unisort.sort_by_key(keys, jax.numpy.array([7, -8, 5], "int4"))
    assert moved.tolist() == [-8, 5, 7]
    seeds = jax.random.split(jax.random.key(0), 3)
    assert (unisort.sort_by_key(keys, seeds)[1] == seeds[np.array([1, 2, 0])]).all()


def test_jax_host_errors_keep_their_types():
    jnp = pytest.importorskip("jax.numpy")
    x = jnp.arange(10_000.0, device=pytest.importorskip("jax").devices("cpu")[0])
    with pytest.raises(MemoryError, match="too small"):
        unisort.sort(x[::-1], memory_limit="1K")


def test_jax_callback_with_the_cpu_for_a_gpu(monkeypatch, request):
    """The way of arrays on a GPU, with a host call for the plan."""
    jax = pytest.importorskip("jax")
    adapter = pytest.importorskip("unisort._jax")
    real_callback, launches = adapter.buffer_callback, []

    def with_stream(submit, written):
        return real_callback(lambda _, *rest: submit(SimpleNamespace(stream=7), *rest), written)

    def run_plan(problem, arrays, gpu, stream):
        launches.append((gpu, stream, arrays[-1] is not None))
        _native.run_host(problem, arrays, "cpu")

    monkeypatch.setattr(adapter, "buffer_callback", with_stream)
    monkeypatch.setattr(adapter.Jax, "gpu", lambda self, x: 5)
    monkeypatch.setattr(_recipe, "context_of", lambda gpu: None)
    monkeypatch.setattr(_native, "make_plan", lambda context, problem: (problem, 64))
    monkeypatch.setattr(_native, "run_plan", run_plan)
    request.addfinalizer(_recipe.recipe_for.cache_clear)

    x, bounds = random_keys(500, "f4"), [3, 40, 490]
    order = reference.segment_order(x, bounds)
    keys, values = jax.device_put((x, np.arange(500, dtype="i4")), jax.devices("cpu")[0])
    assert_same(np.asarray(unisort.argsort(keys, offsets=bounds)), order)
    assert_same(np.asarray(unisort.sort_by_key(keys, values)[1]), reference.order(x).astype("i4"))
    assert launches == [(5, 7, True)] * 2


def test_jax_tracers_are_refused_but_constants_are_sorted():
    jax = pytest.importorskip("jax")
    x = jax.numpy.array([2.0, 1.0])
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(unisort.sort)(x)
    assert jax.jit(lambda y: y + unisort.sort(x))(1.0).tolist() == [2, 3]
