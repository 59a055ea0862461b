import tomllib

import pytest
import yaml

from tests.generated import CHECKOUT, files


@pytest.mark.parametrize("name", files())
def test_a_generated_file_matches_the_models(name: str) -> None:
    assert (CHECKOUT / name).read_text() == files()[name], f"{name} is stale; run `make generate`"


def test_the_chart_and_its_image_carry_the_version_of_the_package() -> None:
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    chart = yaml.safe_load((CHECKOUT / "charts/kafkalistener/Chart.yaml").read_text())
    values = yaml.safe_load((CHECKOUT / "charts/kafkalistener/values.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == version
    assert values["image"] == f"kafkalistener:{version}"
