"""Joining ES modules into one script."""

from graphlib import CycleError

import pytest

from fairdeal.web import bundle
from tests.web.node import run_js


@pytest.fixture
def joined(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "WEB", tmp_path)

    def join(**sources):
        for name, source in sources.items():
            (tmp_path / f"{name}.js").write_text(source)
        return bundle.join(tmp_path / "main.js")

    return join


def test_files_may_share_names_and_rename_what_they_import(joined):
    script = joined(
        one="const secret = 1;\nexport function play() { return secret; }\n",
        two="const secret = 2;\nexport const play = () => secret;\n",
        both='import { play } from "./two.js";\n'
        'export { play } from "./one.js";\nexport {\n  play as other,\n} from "./two.js";\n',
        main='import { play as first, other } from "./both.js";\nexport const result = [first(), other()];\n',
    )
    assert run_js(f"{script} return $main.result;") == [1, 2]


def test_what_cannot_be_joined_is_refused(joined):
    with pytest.raises(SyntaxError, match=r"main\.js .* export default 1"):
        joined(main="export default 1;\n")
    with pytest.raises(CycleError):
        joined(main='import { a } from "./a.js";\n', a='import { b } from "./main.js";\n')
