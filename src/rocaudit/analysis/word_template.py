"""Reading a house's Word template down to its styles, headers, footers and page set-up.

What is kept goes into results.json and report.docx, which are handed out. So the body goes, and with it everything
that says who wrote the file, or where.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from lxml import etree
from PIL import Image

from rocaudit.errors import InputError, quoted

_LARGEST_FILE, _LARGEST_UNPACKED, _LARGEST_KEPT = 20_000_000, 100_000_000, 5_000_000
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"
_TEMPLATE_TYPE = b"application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_KEPT_PARTS = {
    RELATIONSHIP_TYPE.STYLES,
    RELATIONSHIP_TYPE.NUMBERING,
    RELATIONSHIP_TYPE.SETTINGS,
    RELATIONSHIP_TYPE.THEME,
}
_KEPT_SETTINGS = {
    *("mirrorMargins", "gutterAtTop", "defaultTabStop", "autoHyphenation", "hyphenationZone", "evenAndOddHeaders"),
    *("characterSpacingControl", "compat", "themeFontLang", "clrSchemeMapping"),
}
# Tracked changes are accepted. Comments, hidden text and the SVG twin of a picture go.
_REMOVED = (
    "//w:del | //w:moveFrom | //w:r[w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false')]] | //w:r[w:commentReference]"
    " | //w:commentRangeStart | //w:commentRangeEnd | //w:permStart | //w:permEnd | //w:rsid | //w:printerSettings"
    " | //w:sdtPr/w:placeholder | //w:dataBinding[not(contains(@w:xpath, 'coreProperties'))] | //a:blip/a:extLst"
    " | //w:moveFromRangeEnd | //w:moveToRangeEnd | //*[@w:author][not(self::w:ins or self::w:moveTo)]"
)
_PERSONAL_FIELDS = {
    "AUTHOR",
    "LASTSAVEDBY",
    "USERNAME",
    "USERINITIALS",
    "USERADDRESS",
    "FILENAME",
    "TEMPLATE",
    "COMMENTS",
}
# These read properties that are not kept, so they become the plain text that they show.
_PROPERTY_FIELDS = {"DOCPROPERTY", "DOCVARIABLE"}
_FETCHING_FIELDS = {"INCLUDETEXT", "INCLUDEPICTURE", "INCLUDE", "IMPORT", "LINK", "DDE", "DDEAUTO", "DATABASE"}


class _Refused(Exception):
    """Its arguments are what is wrong with the template, and what to try."""


def emptied_template(path: Path) -> bytes:
    try:
        document = docx.Document(_as_document(path))
        _empty(document)
        document.save(saved := io.BytesIO())
        if len(content := _packed(saved, {})) > _LARGEST_KEPT:
            raise _Refused("its headers and footers take more than 5 MB", "Use smaller pictures.")
    except _Refused as refused:
        cause, advice = refused.args
    except (
        OSError,
        ValueError,
        LookupError,
        AttributeError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        etree.LxmlError,
    ) as error:
        cause = getattr(error, "strerror", None) or "it is not a Word file, or is damaged"
        advice = "Give a file that Word saved as .docx or .dotx, and not as Strict Open XML."
    else:
        return content
    raise InputError(f"Cannot use the Word template {quoted([path])}: {cause}.", advice)


def _as_document(path: Path) -> io.BytesIO:
    """python-docx opens no .dotx, which differs from a .docx in its declared type alone."""
    if path.stat().st_size > _LARGEST_FILE:
        raise _Refused("it is larger than 20 MB", "Delete its body, which is not used.")
    given = path.read_bytes()
    if given.startswith(_OLD_OR_ENCRYPTED):
        raise _Refused("it is an old .doc file, or is encrypted", "Save it as .docx or .dotx, without a password.")
    with zipfile.ZipFile(io.BytesIO(given)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _LARGEST_UNPACKED:
            raise _Refused("it unpacks to more than 100 MB", "Delete its body, which is not used.")
        types = archive.read("[Content_Types].xml")
        if b"macroEnabled" in types or any("vbaproject" in name.lower() for name in archive.namelist()):
            raise _Refused("it is a file with macros", "Save it as .docx or .dotx, which hold none.")
    types = types.replace(_TEMPLATE_TYPE, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
    return io.BytesIO(_packed(io.BytesIO(given), {"[Content_Types].xml": types}))


def _packed(given: io.BytesIO, replaced: dict[str, bytes]) -> bytes:
    """Without the time or the system of packing, so that one template always gives the same results.json."""
    with zipfile.ZipFile(given) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            member = zipfile.ZipInfo(name)
            member.create_system = 0
            new.writestr(member, replaced.get(name) or old.read(name), zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _empty(document: Any) -> None:
    # The last section is the one for running text, after any cover. It inherits the headers that it does not name.
    section = document.element.body.get_or_add_sectPr()
    references = document.element.xpath("//w:sectPr/w:headerReference | //w:sectPr/w:footerReference")
    for reference in section.xpath("w:headerReference | w:footerReference"):
        section.remove(reference)
    section[:0] = {(reference.tag, reference.get(qn("w:type"))): reference for reference in references}.values()
    document.element.body[:] = [section]
    document.element[:] = [document.element.body]

    settings = document.settings.element
    settings[:] = [setting for setting in settings if etree.QName(setting).localname in _KEPT_SETTINGS]
    relationships = document.part.package.rels
    for name in [name for name, to in relationships.items() if to.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT]:
        del relationships[name]
    _clean(document.part)

    # The template may be an earlier report, with that report's id.
    own = document.styles.element.xpath("w:style[w:name/@w:val = 'Report Footer']/@w:styleId")
    for footer in (to.target_part for to in document.part.rels.values() if to.reltype == RELATIONSHIP_TYPE.FOOTER):
        for line in footer.element.xpath("//w:p"):
            if line.style in own:
                line.getparent().remove(line)


def _clean(part: Any) -> None:
    """This part, and those that it still refers to."""
    used = set()
    if hasattr(part, "element"):
        _clean_markup(part.element)
        used = set(part.element.xpath("//@r:*"))
    for name, to in list(part.rels.items()):
        if name not in used and to.reltype not in _KEPT_PARTS:
            del part.rels[name]
        elif to.is_external:
            if to.reltype != RELATIONSHIP_TYPE.HYPERLINK or not to.target_ref.startswith(
                ("http:", "https:", "mailto:")
            ):
                raise _Refused(
                    f"it is linked to the file {quoted([to.target_ref])}", "Remove the link, or embed the picture."
                )
        elif to.reltype == RELATIONSHIP_TYPE.IMAGE:
            _clean_picture(to.target_part)
        elif to.reltype in _KEPT_PARTS | {RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER}:
            if to.reltype != RELATIONSHIP_TYPE.THEME:
                _clean(to.target_part)
        else:
            raise _Refused("a header or footer holds an embedded object", "Replace it with a picture.")


def _clean_markup(root: Any) -> None:
    for element in root.xpath(_REMOVED):
        element.getparent().remove(element)
    for code, parts, shown in list(_fields(root)):
        name = (code.upper().split() or [""])[0]
        if name in _FETCHING_FIELDS:
            raise _Refused(f"a header or footer has the field {name}, which reads another file", "Remove that field.")
        if name in _PERSONAL_FIELDS:
            for text in shown:
                text.text = ""
        if name in _PERSONAL_FIELDS | _PROPERTY_FIELDS:
            for element in parts:
                element.tag = "unwrapped"
                element.text = None
    etree.strip_tags(root, "unwrapped", qn("w:ins"), qn("w:moveTo"))
    for text in root.xpath("//w:sdt[w:sdtPr/w:dataBinding[contains(@w:xpath, 'creator')]]//w:t"):
        text.text = ""
    for element in root.iter(etree.Element):
        for name in [name for name in element.attrib if etree.QName(name).localname.startswith("rsid")]:
            del element.attrib[name]
    # A picture is named after its file, and Word may describe it by that file's whole path.
    for picture in root.iter("{*}docPr", "{*}cNvPr", "{*}imagedata", "{*}shape"):
        for name, value in picture.items():
            local = etree.QName(name).localname
            if local in ("name", "title") or (local in ("descr", "alt") and re.search(r"\\|[/:].*[/:]", value)):
                picture.set(name, "Picture")


def _fields(root: Any) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """Each field's code, the elements that make it a field, and the text elements that it shows."""
    for simple in root.iter(qn("w:fldSimple")):
        yield simple.get(qn("w:instr"), ""), [simple], list(simple.iter(qn("w:t")))
    opened: list[tuple[list[Any], list[Any]]] = []
    for element in root.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:t")):
        kind = element.get(qn("w:fldCharType"))
        if kind == "begin":
            opened.append(([], []))
        if opened:
            opened[-1][1 if element.tag == qn("w:t") else 0].append(element)
        if opened and kind == "end":
            parts, shown = opened.pop()
            yield "".join(part.text or "" for part in parts), parts, shown


def _clean_picture(part: Any) -> None:
    """Encoded again from its pixels, without the camera's or the editor's notes. Windows metafiles have no pixels."""
    if part.content_type in (CONTENT_TYPE.X_EMF, CONTENT_TYPE.X_WMF):
        return
    try:
        with Image.open(io.BytesIO(part.blob), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF")) as given:
            kind, pixels = given.format, given.convert("RGBA" if given.has_transparency_data else "RGB")
    except (OSError, Image.DecompressionBombError):
        raise _Refused("a picture in a header or footer cannot be read", "Replace it with a PNG or JPEG.") from None
    pixels.info.clear()
    options: dict[str, Any] = {"format": "JPEG", "quality": 95} if kind in ("JPEG", "MPO") else {"format": kind}
    pixels.save(encoded := io.BytesIO(), **options)
    part._blob = encoded.getvalue()
