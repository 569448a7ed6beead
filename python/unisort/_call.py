"""One call: the inputs become rows in C order, and the outputs get the inputs' axes back."""

import operator
from typing import Any, SupportsIndex

from ._arguments import adopt_offsets
from ._framework import KEYS_OUT, Array, DType, Framework
from ._recipe import Recipe, recipe_for


def solve(
    framework: Framework,
    x: Array,
    operation: int,
    detail: DType,
    axis: SupportsIndex | None,
    descending: bool,
    offsets: Any,
    algorithm: str,
    device: str | None,
    memory_limit: int | str | None,
    values: Array = None,
) -> list[Array]:
    """Gives the operation's outputs in the library's order. Call it in the framework's scope."""
    segments = None
    if offsets is not None:
        offsets, segments = adopt_offsets(framework, x, offsets)
    recipe = recipe_for(
        framework,
        framework.gpu(x),
        x.dtype,
        x.shape,
        operation,
        detail,
        None if axis is None else operator.index(axis),
        bool(descending),
        segments,
        algorithm,
        None if device is None else str(device),
        None if memory_limit is None else str(memory_limit),
    )
    keys, is_copy = as_rows(recipe, x.astype(recipe.key_dtype) if recipe.is_swapped else x)
    if values is not None:
        values, _ = as_rows(recipe, values)
    results = framework.run(recipe, keys, values, offsets, is_copy and recipe.may_sort_in_place)

    if recipe.is_moved:
        # If the input was used as it lay, the results lie likewise.
        views = [framework.module.moveaxis(rows, -1, recipe.axis) for rows in results]
        results = [framework.contiguous(view) for view in views] if is_copy else views
    if recipe.is_swapped and recipe.outputs[0].place == KEYS_OUT:
        results[0] = results[0].byteswap(inplace=True).view(x.dtype)
    return results


def as_rows(recipe: Recipe, x: Array) -> tuple[Array, bool]:
    """Also tells whether that took a copy."""
    if recipe.is_moved:
        x = recipe.framework.module.moveaxis(x, recipe.axis, -1)
    rows = recipe.framework.contiguous(x)
    return rows.reshape(-1) if recipe.axis is None else rows, rows is not x
