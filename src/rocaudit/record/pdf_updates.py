"""Whether a PDF has gained only invisible signatures since an earlier revision.

pyHanko can judge this too, but it reads the whole tag tree in Python, which for a report takes minutes.
"""

import io
from typing import Any

import pikepdf


def only_signed_since(revision: bytes, whole: bytes) -> bool:
    with pikepdf.open(io.BytesIO(revision)) as before, pikepdf.open(io.BytesIO(whole)) as after:
        if before.Root.objgen != after.Root.objgen:
            return False
        # Signing stamps the time on the metadata, and lengthens the lists of fields and annotations.
        stamped = {before.docinfo.objgen, before.Root.Metadata.objgen}
        pages = before.pages[0].obj, after.pages[0].obj
        forms = before.Root.get("/AcroForm", pikepdf.Dictionary()), after.Root.AcroForm
        if not (
            _apart_from(before.Root, "/AcroForm", "/Extensions") == _apart_from(after.Root, "/AcroForm", "/Extensions")
            and _properties(before) == _properties(after)
            and _only_gained_signatures(*forms, "/Fields")
            and _only_gained_signatures(*pages, "/Annots")
        ):
            return False
        holders = (before.Root, pages[0], pages[0].get("/Annots"), forms[0], forms[0].get("/Fields"))
        judged = {holder.objgen for holder in holders if holder is not None}
        return all(
            _content(old) == _content(after.get_object(number, generation))
            for number, generation in before.get_xref_table()
            if (number, generation) not in stamped | judged
            for old in [before.get_object(number, generation)]
        )


def _only_gained_signatures(old: Any, new: Any, key: str) -> bool:
    had, has = list(old.get(key, ())), list(new.get(key, ()))
    return (
        _apart_from(old, key, "/SigFlags") == _apart_from(new, key, "/SigFlags")
        and [_spelled(item) for item in had] == [_spelled(item) for item in has[: len(had)]]
        and all(_is_invisible_signature(item) for item in has[len(had) :])
    )


def _properties(pdf: pikepdf.Pdf) -> dict[str, str]:
    """The title, author and so on. As text, since signing may write them in another encoding."""
    return {name: str(value) for name, value in pdf.docinfo.items() if name not in ("/ModDate", "/Producer")}


def _is_invisible_signature(field: Any) -> bool:
    return (field.get("/FT"), field.get("/Subtype"), list(field.get("/Rect", ()))) == ("/Sig", "/Widget", [0] * 4)


def _apart_from(dictionary: Any, *keys: str) -> dict[str, object]:
    return {name: _spelled(value) for name, value in dictionary.items() if name not in keys}


def _spelled(value: Any) -> object:
    """A reference stays a reference, since what it points to is compared in its own turn."""
    return value.unparse() if isinstance(value, pikepdf.Object) else value


def _content(value: Any) -> object:
    if isinstance(value, pikepdf.Stream):
        return value.stream_dict.unparse(resolved=True), value.read_raw_bytes()
    return value.unparse(resolved=True) if isinstance(value, pikepdf.Object) else value
