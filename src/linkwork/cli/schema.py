"""`linkwork schema`."""

import json


def schema() -> None:
    """Print the JSON Schema of model files, for an editor."""
    from linkwork.formats.yaml.json_schema import json_schema

    print(json.dumps(json_schema(), indent=1))
