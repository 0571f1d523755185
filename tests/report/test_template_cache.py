import pytest
from jinja2 import Environment, FunctionLoader

from rocaudit.report.template_cache import Compiled


def rendered(folder, source, own=True):
    """As a new process would render it, and whether it had to be compiled."""
    compiled = []

    class Watched(Environment):
        def compile(self, *given, **named):
            compiled.append(True)
            return super().compile(*given, **named)

    loader = FunctionLoader(lambda name: (source, name, None) if own else source)
    return Watched(loader=loader, bytecode_cache=Compiled(folder)).get_template("page").render(), bool(compiled)


def test_a_template_is_compiled_again_only_when_it_changes(tmp_path):
    runs = [rendered(tmp_path / "cache", source) for source in ("{{ 1 + 1 }}", "{{ 1 + 1 }}", "{{ 1 + 2 }}")]
    assert runs == [("2", True), ("2", False), ("3", True)]


def test_a_users_template_is_never_written_to_disk(tmp_path):
    assert rendered(tmp_path, "Confidential", own=False) == ("Confidential", True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("kept", [0, 20, 90])
def test_a_file_cut_short_is_compiled_afresh(tmp_path, kept):
    rendered(tmp_path, "{{ 1 + 1 }}")
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:kept])
    assert rendered(tmp_path, "{{ 1 + 1 }}") == ("2", True)


def test_a_folder_that_cannot_be_made_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert rendered(tmp_path / "file" / "cache", "{{ 1 + 1 }}") == ("2", True)
