"""What exact training FLOPs and the size of the cache need to know about a real architecture."""

from collections.abc import Sequence

from msgspec import Struct, ValidationError, convert

from scalecalc.errors import InputError
from scalecalc.models.arithmetic import Numbers, smaller
from scalecalc.models.law import FLOPS_PER_PARAM

MAX_PARAMS = 1e15
MAX_LAYERS = 10_000
MAX_SIZE = 1e9  # of a width, a vocabulary, a window or a context

# The delta rule reads its state by the key, writes to it, and reads it by the query.
STATE_PRODUCTS = 3

_REQUIRED_SIZES = (
    "total_params", "active_params", "multiplied_params",
    "layers", "attention_width", "sliding_layers", "window",
)  # fmt: skip
_OPTIONAL_SIZES = ("cache_width", "linear_layers", "state_size", "top_k", "index_width", "chunked")


class Shape(Struct, frozen=True):
    """The sizes of one architecture. A layer is full unless it is sliding or linear.

    >>> llama = Shape("Llama 3.1 8B", 8.03e9, 8.03e9, 7.505e9, 32, 32 * 256, cache_width=8 * 256)
    >>> round(llama.flops_per_token(8192) / 1e9, 2), llama.cache_elements(1.0)
    (51.47, 65536.0)
    """

    name: str
    total_params: float
    active_params: float
    multiplied_params: float  # the active ones, without look-up tables but with the output head
    layers: int
    attention_width: float  # query heads × (key size + value size)
    default_context: float = 8192.0
    sliding_layers: int = 0  # how many of the layers see only the last `window` tokens
    window: float = 0.0
    note: str = ""  # what the counts leave out or assume, ready to show
    cache_width: float = 0.0  # elements that one layer keeps of each token; zero if unknown
    linear_layers: int = 0  # how many keep a state of `state_size` elements, and no tokens
    state_size: float = 0.0
    top_k: float = 0.0  # if set, a full layer attends only to this many tokens,
    index_width: float = 0.0  # which an indexer picks: its heads × its key size
    chunked: bool = False  # the window does not slide: it starts afresh every `window` tokens

    def __post_init__(self) -> None:
        sizes = self.attention_width, self.default_context
        extras = self.cache_width, self.top_k, self.index_width
        if not (
            1 <= self.multiplied_params <= self.active_params <= self.total_params <= MAX_PARAMS
            and 1 <= self.layers <= MAX_LAYERS
            and min(self.sliding_layers, self.linear_layers, self._full_layers) >= 0
            and (1 if self.sliding_layers else 0) <= self.window <= MAX_SIZE
            and (1 if self.linear_layers else 0) <= self.state_size <= MAX_SIZE
            and all(1 <= size <= MAX_SIZE for size in sizes)
            and all(0 <= size <= MAX_SIZE for size in extras)
        ):
            raise InputError(f"The sizes of {self.name} are too large or do not fit together.")

    @classmethod
    def from_sizes(cls, name: str, sizes: Sequence[float]) -> "Shape":
        """The inverse of `sizes`."""
        fields = _REQUIRED_SIZES + _OPTIONAL_SIZES
        if not len(_REQUIRED_SIZES) <= len(sizes) <= len(fields):
            raise InputError("A shape takes seven to thirteen sizes, with commas between them.")
        given = dict(zip(fields, map(float, sizes), strict=False))
        try:
            return convert(
                {**given, "name": name, "chunked": bool(given.get("chunked"))}, cls, strict=False
            )
        except ValidationError:
            raise InputError(f"The sizes of {name} are too large or do not fit together.") from None

    def sizes(self) -> tuple[float, ...]:
        """The shape as plain numbers, without the optional ones at the end that are zero."""
        optional = [float(getattr(self, field)) for field in _OPTIONAL_SIZES]
        while optional and not optional[-1]:
            optional.pop()
        return *(float(getattr(self, field)) for field in _REQUIRED_SIZES), *optional

    def flops_per_token(self, context: Numbers) -> Numbers:
        """Forward and backward, in sequences of `context` tokens."""
        return FLOPS_PER_PARAM * self.multiplied_params + self.attention_flops_per_token(context)

    def attention_flops_per_token(self, context: Numbers) -> Numbers:
        """Causal scores, their weighted sums and state updates. Projections count as parameters."""
        seen_in_window = _seen_in_chunks if self.chunked else _seen_sliding
        full = self.attention_width * _seen_sliding(context, self.top_k or context)
        indexer = self.index_width * context / 2
        return 6 * (
            self._full_layers * (full + indexer)
            + self.sliding_layers * self.attention_width * seen_in_window(context, self.window)
            + self.linear_layers * STATE_PRODUCTS * self.state_size
        )

    def cache_elements(self, length: float) -> float | None:
        """The keys, values and states held for one request of `length` tokens, if known."""
        if not self.cache_width:
            return None
        tokens = self._full_layers * length + self.sliding_layers * min(self.window, length)
        return tokens * self.cache_width + self.linear_layers * self.state_size

    @property
    def _full_layers(self) -> int:
        return self.layers - self.sliding_layers - self.linear_layers


def _seen_sliding(context: Numbers, window: Numbers) -> Numbers:
    """How many tokens the average token attends to, when none attends to more than `window`."""
    window = smaller(window, context)
    return window * (1 - window / context / 2)


def _seen_in_chunks(context: Numbers, chunk: Numbers) -> Numbers:
    """How many tokens the average token attends to, when each stays within its chunk."""
    chunk = chunk or context
    chunks, rest = context // chunk, context % chunk
    return (chunks * chunk**2 + rest**2) / context / 2
