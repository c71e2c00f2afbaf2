"""Where Office records who worked on a file, for which organization, and in which folder."""

import re
from functools import lru_cache

from .markup import Element, attribute, local

_ROLE = (
    r"(?:author|creator|manager|owner|user|editor|signer|reviewer|approver|assignee|person"
    r"|(?:modified|created|refreshed|edited|saved|checked|recorded|shared)[ _]?(?:by|with))s?"
)
_PERSON = re.compile(rf"(?i).*{_ROLE}[ _]?(?:email)?(?:display)?(?:name)?|displayName")
_ACCOUNT = re.compile(r"(?i)initials|(?:user|tenant|site|drive|account)Id|securityDescriptor")
_VIEW = re.compile(r"(.+)( - .+)", re.DOTALL)
_FILE_PATH = re.compile(r"[/\\]|%5[Cc]|%2[Ff]")
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:[/\\]|\\\\|file:|/(?:Users|home|Volumes)/).*\.\w{2,5}")
# Each tells where the file or its data was kept, or who had it open.
_WHEREABOUTS = frozenset(
    """absPath revisionPtr alternateUrls presenceInfo attachedTemplate mailMerge saveThroughXslt
    HyperlinkBase""".split()
)
_LABEL = re.compile(r"(?i)MSIP_Label_|_PID_(?:HLINKS|LINKBASE)")
LINKS_TO_FILES = frozenset(
    "externalLinkPath externalLinkLongPath xlPathMissing oleObject package image subDocument "
    "audio video media frame".split()
)


@lru_cache(maxsize=1 << 12)
def is_person(name: str) -> bool:
    """Whether an attribute, element or property of this name holds a person."""
    return _PERSON.fullmatch(name) is not None


def names_person(tag: str, name: str) -> bool:
    """Whether this attribute of this element holds a person."""
    if name in ("name", "val"):
        return is_person(tag)
    return is_person(name) or (tag, name) == ("permStart", "ed")


@lru_cache(maxsize=1 << 12)
def is_account(name: str) -> bool:
    """Whether it is an attribute such as initials, whose value no detector could recognize."""
    return _ACCOUNT.fullmatch(name) is not None


def is_label(name: str) -> bool:
    """Whether a property belongs to a sensitivity label, or is a binary copy of the links."""
    return _LABEL.match(name) is not None


def view_owner(view: Element) -> tuple[str, str]:
    """Splits a name such as "Ana - Personal View", whose end depends on Excel's language."""
    name = view.get("name", "")
    personal = view.get("personalView") in ("1", "true") or name.endswith("Personal View")
    match = _VIEW.fullmatch(name)
    return ("", name) if not personal else (match[1], match[2]) if match else (name, "")


def file_name(target: str) -> str:
    """A linked file's name without its folders, which are named after people and customers."""
    return _FILE_PATH.split(target)[-1]


def without_folders(name: str, text: str) -> str:
    """Office copies an imported file's path into these attributes."""
    is_path = name in ("sourceFile", "odcFile", "descr", "title") and _ABSOLUTE.fullmatch(text)
    return file_name(text) if is_path else text


def remove_whereabouts(root: Element) -> bool:
    """Removes folders, accounts and sensitivity labels. Returns whether it found a label."""
    labels = [
        element
        for element in root.iter("{*}property", "{*}docVar", "{*}tag")
        if is_label(attribute(element, "name"))
    ]
    for element in (*labels, *root.iter(*(f"{{*}}{name}" for name in _WHEREABOUTS))):
        while (parent := element.getparent()) is not None:
            parent.remove(element)
            if len(parent) or local(parent) not in ("Choice", "AlternateContent", "ext", "docVars"):
                break
            element = parent
    return any("MSIP" in attribute(label, "name").upper() for label in labels)
