import pytest

from patrec_syntax import Grammar


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Load text as a grammar file with this extension."""
    folder = tmp_path_factory.mktemp("grammars")

    def load(text, suffix=".lark"):
        path = folder / f"sample{suffix}"
        path.write_text(text, encoding="utf-8")
        return Grammar.load(path)

    return load
