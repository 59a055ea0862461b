"""What every model of the resource shares."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


@dataclass(frozen=True)
class Rule:
    """A CEL rule. The API server and `kafkalistener validate` evaluate the same text."""

    expression: str
    message: str

    @property
    def compares_versions(self) -> bool:
        return "oldSelf" in self.expression


def _add_rules(schema: dict[str, Any], model: type[Model]) -> None:
    if model.rules:
        schema["x-kubernetes-validations"] = [
            {"rule": rule.expression, "message": rule.message} for rule in model.rules
        ]


class Model(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        defer_build=True,
        extra="forbid",
        frozen=True,
        json_schema_extra=_add_rules,
        use_attribute_docstrings=True,
    )
    rules: ClassVar[tuple[Rule, ...]] = ()

    def written(self) -> dict[str, Any]:
        """The fields that are set, as they stand in a manifest."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)
