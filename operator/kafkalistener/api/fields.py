"""The types that several fields share."""

from typing import Annotated

from pydantic import Field, StrictInt, StrictStr

from kafkalistener.api.values import DURATION_PATTERN
from kafkalistener.snapshots.subscription import MAX_PARTITIONS

Duration = Annotated[StrictStr, Field(pattern=DURATION_PATTERN, max_length=32)]
TopicName = Annotated[StrictStr, Field(pattern=r"^[A-Za-z0-9._-]+$", max_length=249)]
ObjectName = Annotated[StrictStr, Field(pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253)]
Flag = Annotated[bool, Field(strict=True)]
Count = Annotated[StrictInt, Field(ge=1, le=MAX_PARTITIONS)]
