"""The named suites of the GPU benchmark. Each maps its cases to the speed-up they aim for."""

from itertools import product

Suite = dict[str, float | None]

BOTH = ("sort", "argsort")

HOSTILE = (
    "constant", "two-valued", "few-distinct", "zipf", "narrow", "low-entropy", "sorted",
    "reversed", "nearly-sorted", "half-nan", "clusters", "periodic", "lognormal", "any-bits",
    "repeated",
)  # fmt: skip
PAPERS = tuple(
    f"paper-{name}" for name in ("uniform", "gaussian", "zero", "sorted", "bucket", "staggered")
)

# Type, shape, and the speed-ups of sort and argsort on an H100.
TARGETS = (
    ("u32", "2^28", 1.9, 1.6),
    ("f32", "2^28", 1.5, 1.5),
    ("u64", "2^28", 2.7, 2.3),
    ("f64", "2^28", 2, 2),
    ("f32", "2^24", 1.5, 1.4),
    ("f32", "2^20", 1.5, 1.5),
    ("f32", "2^14", 2.5, 2.5),
    ("f32", "2^26:rows=32", 5, 4),
    ("f32", "2^26:rows=256", 15, 10),
    ("f32", "2^26:rows=1024", 5, 4),
    ("f32", "2^26:rows=4096", 3, 3),
    ("f32", "2^26:rows=16384", 4, 4),
    ("f32", "2^26:rows=131072", 2.5, 2.3),
    ("f32", "2^26:rows=2^20", 4, 3.5),
    ("f32", "2^26:ragged", 10, 10),
)


def every(*choices: tuple[str, ...]) -> list[str]:
    """The cases made of one part from each list of choices."""
    return [":".join(parts) for parts in product(*choices)]


def table() -> Suite:
    return {
        f"{key_type}:{operation}:{shape}": target
        for key_type, shape, *targets in TARGETS
        for operation, target in zip(BOTH, targets, strict=True)
    }


def cliffs() -> Suite:
    pairs = ("pairs4", "pairs8")
    odd_lengths = (
        *(f"10^{power}+7" for power in range(3, 10)),
        *(str(3 * 10**power + 1) for power in range(3, 9)),
    )
    odd_rows = tuple(f"rows={length}" for length in (5, 33, 257, 1025, 5001, 20001, 50257))
    long_rows = tuple(f"rows={2**26 // rows}" for rows in (2, 3, 7, 30))
    batches = ("2^26:rows=256", "2^26:rows=4096", "2^26:rows=131072", "2^24:ragged")
    cases = [
        *every(("u32", "f32", "u64"), pairs, ("2^14", "2^20", "2^26")),
        *every(("f32",), (*pairs, "argsort64"), batches),
        *every(("u8", "u16", "f16", "bf16"), BOTH, ("2^14", "2^20", "2^26", "2^26:rows=4096")),
        *every(("f32",), BOTH, odd_lengths),
        *every(("f32",), BOTH, ("2^26",), odd_rows + long_rows),
        *every(("u32:sort", "u64:sort", "f32:sort", "f32:argsort"), ("2^26",), HOSTILE),
        *every(("f32:argsort",), ("2^14", "2^20", *batches), HOSTILE),
        *every(("u32",), BOTH, ("2^24",), PAPERS),
    ]
    return dict.fromkeys(cases, 1.0)


def sizes() -> Suite:
    counts = tuple(f"2^{power}" for power in range(10, 29))
    rows = tuple(f"2^26:rows=2^{power}" for power in range(3, 25))
    return dict.fromkeys(every(("f32",), BOTH, counts + rows))


def host() -> Suite:
    shapes = ("2^14", "2^20", "2^24", "2^26", "2^26:rows=4096")
    return dict.fromkeys(every(("f32",), BOTH, shapes, ("host",)))


def topk() -> Suite:
    return {
        "f32:topk:k=50:2^17": 3,
        "f32:topk:k=50:2^23:rows=2^17": 5,
        "f32:topk:k=50:2^26:rows=2^17": 6,
        "f32:topk:k=2048:2^26:rows=2^17": 4,
        "f32:topk:k=8:2^24:rows=256": 10,
        "f32:topk:k=1024:2^28": 10,
    }


def topk_cliffs() -> Suite:
    hostile = ("constant", "two-valued", "few-distinct", "zipf", "narrow", "sorted", "reversed")
    shapes = ("k=50:2^17", "k=50:2^26:rows=2^17", "k=8:2^24:rows=256", "k=1024:2^26")
    cases = [
        *every(("f32:topk",), ("k=1", "k=100", "k=5000"), ("10^4+7", "10^6+3", "10^8+7")),
        *every(("f32:topk",), ("k=10^5", "k=10^7"), ("2^26",)),
        *every(("f32:topk",), ("k=1", "k=20"), ("2^24:rows=33", "2^24:rows=1000", "2^24:ragged")),
        *every(
            ("f32:topk",), ("k=10", "k=1000"), ("2^24",), ("rows=4096", "rows=50257", "rows=2^21")
        ),
        *every(("u8", "bf16", "f16", "i32", "i64", "f64"), ("topk",), shapes),
        *every(("f32:topk",), shapes, (*hostile, "half-nan", "periodic", "smallest")),
    ]
    return dict.fromkeys(cases, 1.0)


def unique() -> Suite:
    return {
        "i32:unique:counts:2^26:below=2^20": 2,
        "i32:unique:counts:inverse:2^26:below=2^20": None,
        "i32:unique:counts:2^26": None,
        "i64:unique:counts:2^26": None,
        "f32:unique:counts:inverse:2^26": None,
        "i32:runs:2^26:sorted:below=2^20": None,
        "i32:distinct:2^26:rows=256:below=256": None,
        "i32:distinct:2^26:rows=2^17": None,
    }


def unique_cliffs() -> Suite:
    counts = ("unique:counts", "unique:counts:inverse")
    runs = ("runs", "runs:index32", "runs:inverse")
    spreads = (
        "constant",
        "few-distinct",
        "zipf",
        "sorted",
        "below=1000",
        "below=2^16",
        "below=2^24",
    )
    cases = [
        *every(("i32",), counts, ("2^26",), (*spreads, "zipf:below=2^20", "sorted:below=2^20")),
        *every(("i32",), counts, ("10^3", "10^5", "10^6", "10^7"), ("random", "below=1000")),
        *every(("u8", "i16", "f16", "i64", "f64"), counts, ("2^24",)),
        *every(("i64", "f32"), counts, ("2^24",), ("below=2^20", "few-distinct")),
        *every(("i32", "i64"), runs, ("2^26",), ("random", "constant")),
        *every(("f32:distinct:2^24",), ("rows=5", "rows=1000", "rows=2^22", "ragged")),
    ]
    return dict.fromkeys(cases, 1.0)


def quicksort() -> Suite:
    return dict.fromkeys(every(("u32:sort:quicksort:2^24",), PAPERS), 1.0)


def algorithms() -> Suite:
    rows = tuple(f"2^24:rows={length}" for length in (4, 16, 64, 256, 1024))
    cases = [
        *every(("f32",), BOTH, rows, ("radix", "quicksort", "odd-even")),
        *every(("f32", "u64"), BOTH, ("2^14", "2^20", "2^24"), ("radix", "quicksort")),
    ]
    return dict.fromkeys(cases)


SUITES = {
    suite.__name__.replace("_", "-"): suite()
    for suite in (
        table, cliffs, sizes, host, topk, topk_cliffs, unique, unique_cliffs, quicksort, algorithms,
    )
}  # fmt: skip
HEADLINES = table() | topk() | unique() | quicksort()
