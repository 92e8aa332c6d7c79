"""The base of a board's YAML files: typed models, with errors that give a line and a remedy."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails, core_schema

from sealboard.board.names import name_fault
from sealboard.errors import Problem, SealboardError, fault, suggestion
from sealboard.reading.source import MIB, Source
from sealboard.reading.yamlfile import read_yaml

FORMAT = 1
"""The version of every YAML file that this release writes."""

AOE = timezone(timedelta(hours=-12), "AoE")
"""Anywhere on Earth. A deadline that is written in it stays in it, and any other time is in UTC."""


class Settings(BaseModel):
    """A section of a board file. Keys are kebab-case, and an empty one takes its default."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"),
        populate_by_name=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        if isinstance(data, dict):
            known = {field.alias for field in cls.model_fields.values()} | set(cls.model_fields)
            return {k: v for k, v in data.items() if v is not None or k not in known}
        return {} if data is None else data


def _known_format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"This sealboard reads format {FORMAT}. Upgrade sealboard")
    return version


class SettingsFile(Settings):
    """A whole board file."""

    format: Annotated[int, AfterValidator(_known_format)] = Field(
        default=FORMAT, description="The version of this file's format."
    )


def _name(text: str) -> str:
    if remedy := name_fault(text):
        raise ValueError(remedy)
    return text


def _link(text: str) -> str:
    if not re.fullmatch(r"https?://[^\s/<>\"\\]+[^\s<>\"\\]*", text) or not text.isprintable():
        raise ValueError("Write a full address that starts with https:// or http://")
    return text


def _prose(text: str) -> str:
    if re.search(
        "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", text
    ):
        raise ValueError("Remove the control characters from it")
    return text.strip()


def _moment(given: object) -> datetime:
    return _as_written(given, "00:00").astimezone(UTC)


def _deadline(given: object) -> datetime:
    moment = _as_written(given, "23:59:59")
    return moment.astimezone(AOE if moment.utcoffset() == AOE.utcoffset(None) else UTC)


def _as_written(given: object, time_of_day: str) -> datetime:
    if isinstance(given, datetime):
        moment = given
    else:
        found = re.fullmatch(
            r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+))? ?(Z|UTC|AoE|[+-]\d\d:?\d\d)?", str(given)
        )
        if not found:
            raise ValueError("Write a time such as 2027-01-31 23:59, then UTC, AoE or +01:00")
        zone = {None: "Z", "UTC": "Z", "AoE": "-12:00"}.get(found[3], found[3])
        try:
            moment = datetime.fromisoformat(f"{found[1]}T{found[2] or time_of_day}{zone}")
        except ValueError:
            raise ValueError("Write a day and a time that exist, as year-month-day") from None
    if not 1970 <= moment.year < 3000:
        raise ValueError("Write a year between 1970 and 2999")
    return moment


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str) else given


def _without_nulls(given: object) -> object:
    return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


def shaped(pattern: str, advice: str) -> GetPydanticSchema:
    """Return an annotation that text must match `pattern`.

    The JSON Schema gets the pattern, and the error message is `advice`.
    """
    text = core_schema.str_schema(pattern=pattern)
    schema = core_schema.custom_error_schema(text, "shape", custom_error_message=advice)
    return GetPydanticSchema(lambda *_: schema)


Item = TypeVar("Item")
Many = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, of which a single entry may be written without brackets."""

Name = Annotated[str, AfterValidator(_name)]
Link = Annotated[str, Field(max_length=500), AfterValidator(_link)]
Prose = Annotated[str, Field(max_length=2000), AfterValidator(_prose)]
Line = Annotated[
    str,
    Field(max_length=200),
    AfterValidator(_prose),
    AfterValidator(lambda text: " ".join(text.split())),
]
Scalar = Annotated[str, WithJsonSchema({"type": ["string", "number", "boolean"]})]
Scalars = Annotated[dict[str, Scalar], BeforeValidator(_without_nulls)]
"""Values by name. An empty one counts as not given."""
PublicKey = Annotated[
    str,
    shaped(
        r"^(age1[0-9a-z]{58}|ssh-(ed25519|rsa) [A-Za-z0-9+/=]+( [^\n]*)?)$",
        "Write a whole public key: age1 and 58 more characters, or ssh-ed25519 or ssh-rsa. "
        "Other kinds, such as ECDSA, post-quantum and plug-in keys, do not work",
    ),
]
Moment = Annotated[datetime, BeforeValidator(_moment), WithJsonSchema({"type": "string"})]
Deadline = Annotated[datetime, BeforeValidator(_deadline), WithJsonSchema({"type": "string"})]

Model = TypeVar("Model", bound=Settings)


def parse_settings(model: type[Model], name: str, data: bytes) -> Model:
    """Return a YAML file as its model. `name` is what messages call the file."""
    if len(data) > MIB:
        raise fault("the file is larger than 1 MiB", "Shorten it.", file=name)
    document = read_yaml(Source(name, data))
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        # If the format's version is unknown, the other errors would only mislead.
        details = [d for d in error.errors() if d["loc"] == ("format",)] or error.errors()
        problems = (_explain(model, d, name, document.line(d["loc"])) for d in details)
        raise SealboardError(*problems) from None


def read_settings(model: type[Model], root: Path, relative: str) -> Model:
    """Return a file of the board at `root` as its model."""
    path = root / relative
    if path.is_symlink():
        raise fault("this is a link", "Put the file itself here.", file=relative)
    if not path.is_file():
        what = "this is a folder, not a file" if path.is_dir() else "the file is missing"
        raise fault(what, "Add the file, or restore it from git.", file=relative)
    return parse_settings(model, relative, path.read_bytes())


def make_settings(model: type[Model], /, **values: object) -> Model:
    """Return a model of values that a person gave on the command line."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise SealboardError(*(_explain(model, detail) for detail in error.errors())) from None


def dump_settings(settings: SettingsFile, comment: str) -> bytes:
    """Return a model as YAML, under a comment, without the values that are defaults."""
    values = settings.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    header = "".join(f"# {line}".rstrip() + "\n" for line in comment.splitlines())
    body = yaml.safe_dump(
        {"format": FORMAT, **values}, sort_keys=False, allow_unicode=True, width=100
    )
    return (header + body).encode()


def schema_comment(name: str, depth: int) -> str:
    """Return the comment that points an editor to a file's schema, from `depth` folders down."""
    return f"yaml-language-server: $schema={'../' * depth}.github/schemas/{name}.json"


def _explain(
    model: type[BaseModel], detail: ErrorDetails, file: str = "", line: int | None = None
) -> Problem:
    place = [str(part) for part in detail["loc"] if isinstance(part, str) and part != "[key]"]
    key, lines = ".".join(place), (line,) if line else ()
    if detail["type"] == "extra_forbidden":
        known = [field.alias or "" for field in _section(model, place[:-1]).model_fields.values()]
        return Problem("unknown key", suggestion(place[-1], known), file, lines, (key,))
    if detail["type"] == "missing":
        return Problem(f"the key '{place[-1]}' is missing", "Add it.", file, lines)
    advice = {
        "model_type": "Write it as lines of 'key: value'",
        "dict_type": "Write it as lines of 'key: value'",
        "list_type": "Write it as a list, such as [a, b]",
        "string_type": "Write it as plain text, in quotes if it has brackets or a colon",
        "bool_parsing": "Write true or false",
        "int_parsing": "Write a whole number",
        "float_parsing": "Write a number",
    }.get(detail["type"], detail["msg"].removeprefix("Value error, ").replace("Input", "It"))
    what = "a key has a value that cannot be used" if key else "the settings cannot be used"
    what = what if file else "a value cannot be used"  # A command line has no keys.
    return Problem(what, advice.rstrip(".") + ".", file, lines, (key,) if key else ())


def _section(model: type[BaseModel], place: Sequence[str]) -> type[BaseModel]:
    """Return the model that holds the keys at a place in a file."""
    for part in place:
        types = [field.annotation for field in model.model_fields.values() if field.alias == part]
        while types:
            inner = types.pop()
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                model = inner
                break
            types.extend(get_args(inner))
    return model
