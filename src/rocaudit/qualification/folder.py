"""The qualification's documents, and the folder that holds them."""

from pathlib import Path

from rocaudit.model import catalogue
from rocaudit.plan.style import Style
from rocaudit.qualification.checks import Qualification
from rocaudit.record.atomic import write_folder
from rocaudit.record.folder import DOCUMENTS, QUALIFICATION, check_target
from rocaudit.record.manifest import MANIFEST, Manifest, sha256
from rocaudit.report.html import environment
from rocaudit.report.outline import Outline

HTML, PDF = "qualification.html", "qualification.pdf"
# The examples leave the plan's seed at its default.
_SEED = 1


def write_qualification(record: Qualification, out: Path, chosen: set[str], force: bool) -> None:
    contents = {QUALIFICATION: f"{record.model_dump_json(indent=1)}\n".encode()}
    if chosen & set(DOCUMENTS):
        page = _page(record)
        if "html" in chosen:
            contents[HTML] = page.encode()
        if "pdf" in chosen:
            from rocaudit.report.pdf import render_pdf

            contents[PDF] = render_pdf(page)
    contents[MANIFEST] = Manifest(
        generator="rocaudit",
        document_id=record.document_id,
        date=record.date,
        seed=_SEED,
        software=record.software,
        inputs={},
        files={name: sha256(content) for name, content in sorted(contents.items())},
    ).as_bytes()
    check_target(out, force)
    write_folder(out, contents)


def _page(record: Qualification) -> str:
    # The style sheets read the house style from a plan.
    variables: dict[str, object] = {
        "record": record.model_dump(),
        "plan": {"style": Style().model_dump()},
        "outline": Outline(),
    }
    variables["methods"] = {
        key: {"name": catalogue.method(key).name, "examples": numbers}
        for key, numbers in record.examples_by_method().items()
    }
    return environment(variables, {}).get_template("qualification.html.j2").render()
