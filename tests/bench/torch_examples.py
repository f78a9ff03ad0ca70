"""Times PyTorch on the first seven examples, at the sizes of examples.cpp.

Each line has an example, a variant, and the median microseconds of a call. Calls go back to back, so a small one's time
includes its launches. A variant fails if it raises, or if its result differs from the first one's.
"""

import argparse
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor
from torch._higher_order_ops.associative_scan import associative_scan

Tensors = tuple[Tensor, ...]
Call = Callable[[], Tensors]
Form = Callable[..., Tensors]
Combine = Callable[[Tensors, Tensors], Tensors]
Scan = Callable[[Combine, Tensors], Tensors]  # along the last axis
Mode = Callable[[Form, Tensors], Call]


@dataclass
class Example:
    inputs: Tensors
    variants: list[tuple[str, Mode, Form]]


def eager(form: Form, inputs: Tensors) -> Call:
    return partial(form, *inputs)


def graphed(form: Form, inputs: Tensors) -> Call:
    """Replays a CUDA graph, which spares a loop of small kernels its launches. The form has already run once."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outputs = form(*inputs)

    def replay() -> Tensors:
        graph.replay()
        return outputs

    return replay


def compiled(form: Form, inputs: Tensors) -> Call:
    return partial(torch.compile(form, fullgraph=True, dynamic=False), *inputs)


def between(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device="cuda").uniform_(low, high)


def affine(earlier: Tensors, later: Tensors) -> Tensors:
    """Composes maps h -> gain * h + offset. Each is a gain, and then any number of offsets."""
    offsets = [later[0] * earlier[k] + later[k] for k in range(1, len(earlier))]
    return (earlier[0] * later[0], *offsets)


def fused_scan(combine: Combine, parts: Tensors) -> Tensors:
    return tuple(associative_scan(combine, parts, dim=parts[0].dim() - 1, combine_mode="pointwise"))


def doubling_scan(combine: Combine, parts: Tensors) -> Tensors:
    """Eager PyTorch has no general scan. This one takes log2(n) steps, and overwrites its input."""
    step = 1
    while step < parts[0].shape[-1]:
        joined = combine(tuple(part[..., :-step] for part in parts), tuple(part[..., step:] for part in parts))
        for part, tail in zip(parts, joined):
            part[..., step:] = tail
        step *= 2
    return parts


def selective_scan() -> Example:
    batch, channels, length, states = 8, 1536, 2048, 16

    def loop(u: Tensor, dt: Tensor, a: Tensor, b: Tensor, c: Tensor) -> Tensors:
        step = dt.permute(2, 0, 1).contiguous().float()[..., None]  # the length first, so that each step is contiguous
        gains = (step * a.float()).exp_()
        h = step * u.permute(2, 0, 1).contiguous()[..., None] * b.transpose(0, 1).contiguous()[:, :, None]
        rows = h.unbind()
        for earlier, later, gain in zip(rows, rows[1:], gains.unbind()[1:]):
            later.addcmul_(gain, earlier)
        return (torch.einsum("lbdn,bln->bdl", h, c.float()),)

    def scan(u: Tensor, dt: Tensor, a: Tensor, b: Tensor, c: Tensor) -> Tensors:
        step = dt.float()[:, :, None]  # (batch, channel, state, length), so that the scan is along memory
        gains = torch.exp(step * a.float()[..., None])
        terms = step * u.float()[:, :, None] * b.transpose(1, 2).contiguous().float()[:, None]
        h = fused_scan(affine, (gains, terms))[1]
        return ((h * c.transpose(1, 2).contiguous().float()[:, None]).sum(2),)

    inputs = (
        between(-1, 1, batch, channels, length),
        between(0.001, 0.1, batch, channels, length),
        between(-16, -0.1, channels, states),
        between(-1, 1, batch, length, states),
        between(-1, 1, batch, length, states),
    )
    return Example(
        tuple(each.bfloat16() for each in inputs),
        [("loop", eager, loop), ("loop", graphed, loop), ("associative_scan", compiled, scan)],
    )


def advantages() -> Example:
    steps, environments, gamma, lambda_ = 24, 4096, 0.99, 0.95

    def gains_and_surprises(rewards: Tensor, values: Tensor, done: Tensor, final_values: Tensor) -> Tensors:
        discount = torch.where(done, 0.0, gamma)
        return discount * lambda_, torch.addcmul(rewards - values, discount, torch.cat((values[1:], final_values)))

    def loop(*inputs: Tensor) -> Tensors:
        gains, surprises = gains_and_surprises(*inputs)
        rows = [surprises[-1]]
        for step in range(steps - 2, -1, -1):
            rows.append(torch.addcmul(surprises[step], gains[step], rows[-1]))
        return (torch.stack(rows[::-1]),)

    def scan(*inputs: Tensor) -> Tensors:
        parts = gains_and_surprises(*inputs)
        return (associative_scan(affine, parts, dim=0, reverse=True, combine_mode="pointwise")[1],)

    shape = steps, environments
    return Example(
        (between(-1, 1, *shape), between(-1, 1, *shape), between(0, 1, *shape) < 0.05, between(-1, 1, 1, environments)),
        [
            ("loop", eager, loop),
            ("loop", graphed, loop),
            ("loop", compiled, loop),
            ("associative_scan", compiled, scan),
        ],
    )


def top_p() -> Example:
    rows, tokens, p = 256, 128_000, 0.9

    def search(probabilities: Tensor, draws: Tensor) -> Tensors:
        through = probabilities.cumsum(1)
        last = torch.searchsorted(through, torch.full_like(draws, p))
        sample = torch.searchsorted(through, draws * through.gather(1, last), right=True)
        return torch.arange(tokens, device="cuda") <= last, sample

    def count(probabilities: Tensor, draws: Tensor) -> Tensors:
        before = probabilities.cumsum(1) - probabilities
        in_nucleus = before < p
        mass = torch.where(in_nucleus, probabilities, 0.0).sum(1, keepdim=True)
        return in_nucleus, (in_nucleus & (before <= draws * mass)).sum(1, keepdim=True) - 1

    zipf = torch.arange(1, tokens + 1, device="cuda") ** between(-2, -1, rows, 1)
    return Example(
        (zipf / zipf.sum(1, keepdim=True), between(0, 1, rows, 1)),
        [("searchsorted", eager, search), ("searchsorted", compiled, search), ("count", compiled, count)],
    )


def ray_weights() -> Example:
    """PyTorch also gets each sample's ray, at no cost."""
    rays = 1 << 20

    def cumsum(densities: Tensor, steps: Tensor, colours: Tensor, offsets: Tensor, ray_of: Tensor) -> Tensors:
        depth = densities * steps
        before = depth.cumsum(0, dtype=torch.float64) - depth  # floats would lose a ray in the sum of all before it
        at_start = before[offsets[:-1].clamp(max=len(depth) - 1)]
        weights = torch.exp((at_start[ray_of] - before).float()) * (1 - torch.exp(-depth))
        return weights, torch.segment_reduce(weights[:, None] * colours, "sum", offsets=offsets, unsafe=True)

    lengths = torch.randint(0, 129, (rays,), device="cuda")
    ray_of = torch.repeat_interleave(lengths).int()
    size = len(ray_of)
    return Example(
        (
            between(0, 10, size),
            between(0, 0.02, size),
            between(0, 1, size, 3),
            F.pad(lengths.cumsum(0), (1, 0)),
            ray_of,
        ),
        [("cumsum", eager, cumsum), ("cumsum", compiled, cumsum)],
    )


def moving_average() -> Example:
    size, alpha = 1 << 26, 0.1

    # Inductor gives a scan of several tensors one block for each row, so a long one needs two levels.
    def means(scan: Scan, width: int, keys: Tensor, values: Tensor, carried: Tensor, carried_key: Tensor) -> Tensors:
        present = ~values.isnan()
        continues = keys == torch.cat((carried_key, keys[:-1]))
        parts = (continues * torch.where(present, 1 - alpha, 1.0), torch.where(present, values, 0.0), present.float())
        gains, *within = scan(affine, tuple(part.view(-1, width) for part in parts))
        end_gains, *ends = scan(affine, tuple(part[:, -1].clone() for part in (gains, *within)))
        starts = [torch.cat((carried[k : k + 1], (end_gains * carried[k] + ends[k])[:-1])) for k in range(2)]
        total, weight = [torch.addcmul(within[k], gains, starts[k][:, None]).flatten() for k in range(2)]
        return total / weight, total[-1].clone(), weight[-1].clone(), keys[-1].clone()

    def doubling(*inputs: Tensor) -> Tensors:
        return means(doubling_scan, 32, *inputs)

    def fused(*inputs: Tensor) -> Tensors:
        return means(fused_scan, 4096, *inputs)

    keys = (between(0, 1, size) < 0.01).cumsum(0, dtype=torch.int32)
    values = torch.where(between(0, 1, size) < 0.1, torch.nan, between(0, 1, size))
    return Example(
        (keys, values, torch.tensor([2.0, 4.0], device="cuda"), torch.zeros(1, dtype=torch.int32, device="cuda")),
        [("doubling", eager, doubling), ("associative_scan", compiled, fused)],
    )


def json_strings() -> Example:
    size = 1 << 28
    record = (
        rb'{"id": 1234567, "user": "ada", "text": "she said \"hello\" and left", "tags": ["a", "b"], "path": "C:\\"},'
    )
    quote, backslash = b'"\\'

    # Right for valid JSON, which has no backslash outside a string.
    def parity(text: Tensor) -> Tensors:
        places = (text == backslash).nonzero()[:, 0]
        starts_run = places.diff(prepend=places[:1] - 2) > 1
        run_starts = places[starts_run][starts_run.cumsum(0) - 1]
        escaped = places[(places - run_starts) % 2 == 0] + 1
        quotes = text == quote
        quotes[escaped[escaped < size]] = False
        return (quotes.view(torch.uint8).cumsum(0, dtype=torch.uint8).bitwise_and_(1).view(torch.bool),)

    # A table has four bits for each state, and a state is the place of its bits.
    outside, inside, escaping = 0, 4, 8
    on_quote = inside << outside | outside << inside | inside << escaping
    on_backslash = outside << outside | escaping << inside | inside << escaping
    on_other = outside << outside | inside << inside | inside << escaping

    def compose(earlier: Tensors, later: Tensors) -> Tensors:
        first, second, third = [(later[0] >> ((earlier[0] >> state) & 15) & 15) << state for state in (0, 4, 8)]
        return (first | second | third,)

    def tables(text: Tensor) -> Tensors:
        moves = torch.where(text == quote, on_quote, torch.where(text == backslash, on_backslash, on_other)).int()
        return ((fused_scan(compose, (moves,))[0] & 15) != outside,)

    text = torch.tensor(list(record), dtype=torch.uint8, device="cuda").repeat(size // len(record) + 1)[:size].clone()
    return Example((text,), [("parity", eager, parity), ("associative_scan", compiled, tables)])


def summed_area() -> Example:
    side, radius = 16384, 15

    # The table wraps around, but each window's sum fits.
    def table(image: Tensor) -> Tensors:
        sums = F.pad(image.cumsum(1, dtype=torch.int32).cumsum(0, dtype=torch.int32), (1, 0, 1, 0))
        index = torch.arange(side, device="cuda")
        low, high = (index - radius).clamp(min=0), (index + radius + 1).clamp(max=side)
        bands = sums[high] - sums[low]
        extent = (high - low).int()
        area = extent[:, None] * extent
        return (((bands[:, high] - bands[:, low] + area // 2) // area).to(torch.uint8),)

    def pool(image: Tensor) -> Tensors:
        window = 2 * radius + 1
        across = F.avg_pool2d(image[None].float(), (1, window), 1, (0, radius), count_include_pad=False)
        means = F.avg_pool2d(across, (window, 1), 1, (radius, 0), count_include_pad=False)
        return (means[0].add_(0.5).to(torch.uint8),)

    return Example(
        (torch.randint(0, 256, (side, side), dtype=torch.uint8, device="cuda"),),
        [("table", eager, table), ("avg_pool2d", eager, pool), ("table", compiled, table)],
    )


def require_alike(outputs: Tensors, first: Tensors) -> None:
    """Compares sums, since rounding can move a nucleus's edge or a pixel's value."""
    for k, (ours, theirs) in enumerate(zip(outputs, first, strict=True)):
        if ours.shape != theirs.shape:
            raise ValueError(f"output {k} has the shape {ours.shape}, not {theirs.shape}")
        got, wanted = ours.float().nan_to_num(), theirs.float().nan_to_num()
        if (got - wanted).abs().sum() > 1e-2 * wanted.abs().sum():
            raise ValueError(f"output {k} differs from the first variant's")


def microseconds_of(call: Call) -> float:
    def time(calls: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        return 1000 * float(start.elapsed_time(end)) / calls

    calls = max(1, min(200, int(20_000 / time(1))))
    return statistics.median(time(calls) for _ in range(5))


def run(name: str, example: Example) -> bool:
    """Whether any variant worked."""
    first: Tensors | None = None
    for label, mode, form in example.variants:
        try:
            call = mode(form, example.inputs)
            outputs = call()
            if first is not None:
                require_alike(outputs, first)
            result = f"{microseconds_of(call):12.1f} us"
            first = first or outputs
        except Exception as error:
            result = f"failed: {type(error).__name__}: {' '.join(str(error).split())[:300]}"
        print(f"{name:16}{mode.__name__ + ' ' + label:28}{result}", flush=True)
    return first is not None


def main() -> int:
    makers = selective_scan, advantages, top_p, ray_weights, moving_average, json_strings, summed_area
    examples = {make.__name__: make for make in makers}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(examples)}; by default, all")
    names = parser.parse_args().names or list(examples)
    if unknown := [name for name in names if name not in examples]:
        parser.error(f"there is no example {unknown[0]}; choose among {', '.join(examples)}")
    if not torch.cuda.is_available():
        parser.error("this needs a GPU, and a PyTorch that is built for CUDA")

    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    with torch.no_grad():
        worked = [run(name, examples[name]()) for name in names]
    return 0 if all(worked) else 1


if __name__ == "__main__":
    sys.exit(main())
