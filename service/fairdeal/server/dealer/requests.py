"""What a backend may ask for, and the reading of it. Nothing here depends on a deal's state."""

from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Required

from pydantic import AfterValidator, Discriminator, Field, Tag, TypeAdapter
from typing_extensions import TypedDict

from fairdeal.encoding import MAX_NUMBER, quoted
from fairdeal.errors import InvalidRequest, Unreadable
from fairdeal.games.decks import DECKS
from fairdeal.protocol.seats import MAX_SEATS
from fairdeal.protocol.shapes import ClientSeed, Hash, Label, List, Number, conform, exact
from fairdeal.protocol.v1.entries import Portion, Reveal
from fairdeal.protocol.v1.plans import PLANS
from fairdeal.protocol.v1.rules import MAX_CARDS

DEFAULT_TTL = 3600
MAX_TTL = 7 * 24 * 3600
MAX_BATCH = 256
MAX_CARDS_A_BATCH = 16_384  # each may bring an opening of 2 kB to the reply

# The reasons of the service's own voids. No dealer may hide one among them.
EXPIRED, RECOVERED = "expired", "recovered"


def _one_of(presets: dict[str, Any]) -> Any:
    def check(name: str) -> str:
        if name not in presets:
            raise ValueError(f"must be a list or one of {', '.join(presets)}; not {quoted(name)}")
        return name

    return AfterValidator(check)


_NAME_OR_LIST = Discriminator(lambda value: "<name>" if isinstance(value, str) else "<list>")
_FITS_A_DECK = Field(max_length=MAX_CARDS)

Count = Annotated[int, Field(ge=1, le=MAX_NUMBER)]
Identifier = ClientSeed  # a backend's own id for a player or a hand: the same 256 bytes of text
Portions = Annotated[List[Portion], _FITS_A_DECK]
Positions = Annotated[List[Number], _FITS_A_DECK]
DeckChoice = Annotated[
    Annotated[str, Field(json_schema_extra={"enum": [*DECKS]}), _one_of(DECKS), Tag("<name>")]
    | Annotated[List[Label], _FITS_A_DECK, Tag("<list>")],
    _NAME_OR_LIST,
]
PlanChoice = Annotated[
    Annotated[str, Field(json_schema_extra={"enum": [*PLANS]}), _one_of(PLANS), Tag("<name>")]
    | Annotated[Portions, Tag("<list>")],
    _NAME_OR_LIST,
]


@exact
class SeatRequest(TypedDict):
    seat: Label
    seed_hash: NotRequired[Hash | None]


Seats = Annotated[List[SeatRequest], Field(max_length=MAX_SEATS)]
Players = Annotated[dict[Label, Identifier], Field(max_length=MAX_SEATS)]


@exact
class CreateRequest(TypedDict, total=False):
    deck: DeckChoice
    copies: Annotated[int, Field(json_schema_extra={"minimum": 1, "maximum": MAX_CARDS})]
    reveal: Reveal
    table: Label | None
    seats: Seats
    plan: PlanChoice
    ttl: Annotated[int, Field(ge=1, le=MAX_TTL)]
    reference: Identifier | None
    players: Players
    context: Hash | None


@exact
class StepRequest(TypedDict, total=False):
    expect_step: Number | None
    context: Hash | None


@exact
class Cards(TypedDict, total=False):
    """Give `moves`, or `count` for the plan's next cards."""

    moves: Portions
    count: Count
    show: bool


class DrawRequest(Cards, StepRequest):
    pass


class ShuffleRequest(StepRequest, total=False):
    """Give `client_seed` for a lone seat, or `seeds` by seat."""

    client_seed: ClientSeed
    seeds: Annotated[dict[Label, ClientSeed], Field(max_length=MAX_SEATS)]
    draw: Cards
    close: bool


class MoveRequest(StepRequest):
    positions: Positions
    to: Label


class ShowRequest(StepRequest, total=False):
    """Give `positions`, or a `pile` to show those of its cards that are not yet shown."""

    positions: Positions
    pile: Label


class RoundRequest(StepRequest, total=False):
    seats: Required[Seats]
    plan: PlanChoice
    take_back: Annotated[List[Label], _FITS_A_DECK]
    players: Players


class VoidRequest(StepRequest):
    reason: Label


@exact
class BatchItem(TypedDict):
    path: str
    body: NotRequired[Any]


@exact
class BatchRequest(TypedDict):
    requests: Annotated[List[BatchItem], Field(max_length=MAX_BATCH)]


Action = Literal["create", "shuffle", "draw", "move", "show", "rounds", "close", "void"]

SHAPES: dict[Action, TypeAdapter[Any]] = {
    "create": TypeAdapter(CreateRequest),
    "shuffle": TypeAdapter(ShuffleRequest),
    "draw": TypeAdapter(DrawRequest),
    "move": TypeAdapter(MoveRequest),
    "show": TypeAdapter(ShowRequest),
    "rounds": TypeAdapter(RoundRequest),
    "close": TypeAdapter(StepRequest),
    "void": TypeAdapter(VoidRequest),
}

_ALTERNATIVES = {
    "shuffle": ("client_seed", "seeds"),
    "draw": ("moves", "count"),
    "show": ("positions", "pile"),
}


class Write(NamedTuple):
    action: Action
    deal: str | None  # None for `create`
    body: Any


def read_write(action: Action, deal: str | None, body: object) -> Write:
    if action in ("create", "rounds") and isinstance(body, dict) and body.keys() & {"client_seed", "seeds"}:
        detail = (
            "a client seed goes to /shuffle, after the commitment, or the server could suit its seed to it"
        )
        raise InvalidRequest("seed_too_early", detail)
    request = read(SHAPES[action], body)
    if action in _ALTERNATIVES:
        _check_one_of(_ALTERNATIVES[action], request, "the body")
    if "draw" in request:
        _check_one_of(_ALTERNATIVES["draw"], request["draw"], "draw")
    if request.get("reason") in (EXPIRED, RECOVERED):
        raise InvalidRequest(
            "invalid_request", f"reason must not be {request['reason']}, which is the service's"
        )
    if not 1 <= request.get("copies", 1) <= MAX_CARDS:
        raise InvalidRequest("deck_size", f"copies must be at least 1, and make at most {MAX_CARDS} cards")
    return Write(action, deal, request)


def read(shape: TypeAdapter[Any], body: object) -> Any:
    try:
        return conform(shape, body, "the body")
    except Unreadable as error:
        raise InvalidRequest("invalid_request", str(error)) from None


def _check_one_of(fields: tuple[str, str], request: dict[str, Any], name: str) -> None:
    if (fields[0] in request) == (fields[1] in request):
        raise InvalidRequest("invalid_request", f"{name} must have exactly one of {' and '.join(fields)}")
