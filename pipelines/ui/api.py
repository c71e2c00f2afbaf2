"""What the page can ask for. Each method takes its request's JSON or query, and gives JSON."""

import threading
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from ...schemas.entities import CATALOGUE
from ...schemas.errors import UsageError
from ...schemas.policy import TypeName
from ...schemas.site import default_site_file
from ...transforms.engine.job import Job
from ...transforms.engine.veil import Veil
from ...transforms.io.sources import REPORT_FOLDER
from ...transforms.vault.audit import audit
from ...transforms.vault.review import Item
from .. import receipt as receipts
from ..common.manifest import RECEIPT
from ..refresh.card import METADATA
from ..site import job as sites
from ..vault import reveal
from . import gallery, pages
from .deciding import Deciding
from .download import zipped
from .fields import fields_of
from .items import Items
from .places import places
from .plan import Plan
from .profile import save_profile
from .result import Result
from .session import Session
from .views import View

Json = dict[str, Any]

_MOST_FILES_SHOWN = 500
_LONGEST_MARK = 500


class Api:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._deciding, self._lock = Deciding(session.state), threading.Lock()
        self._items: tuple[Result, Items] | None = None
        self._gallery: tuple[object, list[gallery.Picture]] | None = None

    def _result(self) -> Result:
        if not (result := self.session.result):
            raise UsageError("Nothing has been run yet.")
        return result

    def _audit(self, what: str) -> None:
        audit(self.session.state, f"ui {what}", "")

    def state(self) -> Json:
        session, result = self.session, self.session.result
        stage, share = session.progress() if session.is_busy else ("", 0)
        return {
            "folder": session.inputs.folder and str(session.inputs.folder),
            "files": [(source.name, source.size) for source in session.sources[:_MOST_FILES_SHOWN]],
            "file_count": len(session.sources),
            "bytes": sum(source.size for source in session.sources),
            "most_bytes": session.inputs.most_bytes,
            "plan": session.plan.model_dump(mode="json"),
            "project": session.project,
            "has_site": bool(session.settings().site or default_site_file().exists()),
            "types": [name for name, kind in CATALOGUE.items() if kind.source != "cyber model"],
            "busy": session.is_busy and {"stage": stage, "share": share},
            "current": session.is_current,
            "error": session.error,
            "version": session.version,
            "undo": len(self._deciding),
            "result": result and _summary(result),
        }

    def look(self) -> Json:
        self.session.look()
        return self.state()

    def clear(self) -> Json:
        self.session.start_over()
        self._deciding.forget_history()
        return self.state()

    def plan(self, plan: Plan) -> Json:
        self.session.choose(plan)
        return self.state()

    def run(self) -> Json:
        self.session.run()
        return self.state()

    def fields(self) -> Json:
        session = self.session
        self._audit("fields")
        # The model would take seconds, and has no say in what a field gets.
        settings = session.settings().model_copy(update={"strategy": "regex", "style": "token"})

        def tables() -> list[Json]:
            return fields_of(
                session.sources, Job.of(settings, session.key, session.state.root).engine()
            )

        return {"tables": session.with_engine(tables)}

    def propose_site(self) -> Json:
        session = self.session
        self._audit("site")
        start = session.runner_for(sites.SETTINGS)
        return {"text": session.with_engine(lambda: sites.propose(session.sources, start)[0])}

    def save_site(self, text: str) -> Json:
        save_profile(text)
        return self.state()

    def text(self, text: str, action: Literal["pseudonymize", "reveal"], reason: str = "") -> Json:
        session, settings = self.session, self.session.settings()

        def work() -> Json:
            if action == "pseudonymize":
                veil = Veil(settings, key=session.key, state=session.state.root)
                return {"text": veil.text(text), "problems": []}
            # An answer may be about pasted text too, whose surrogates no run has a record of.
            origin = reveal.Origin(any_run=settings.surrogates)
            with reveal.revealed(session.state, reveal.of_rows([text]), origin, reason) as revealed:
                return {
                    "text": revealed.content.read().decode()[:-1],
                    "problems": revealed.problems,
                }

        return session.with_engine(work)

    def _listed(self) -> Items:
        result = self._result()
        with result.lock:
            if not self._items or self._items[0] is not result:
                self._items = result, Items(result)
            return self._items[1]

    def items(self) -> Json:
        self._audit("review")
        items = self._listed()
        return {"items": items.listing(), "counted_all": items.counted_all}

    def places(self, value: str) -> Json:
        items, key = self._listed(), value.lower()
        entry = items.entries.get(key)
        self._audit("places")
        found = places(
            self._result(), value, items.pseudonyms.get(key, ()), entry.files if entry else ()
        )
        return {"places": found, "context": entry.context if entry else ""}

    def decide(
        self,
        values: Annotated[list[tuple[str, TypeName]], Field(min_length=1)],
        action: Literal["replace", "keep"] = "replace",
    ) -> Json:
        items = [Item(" ".join(text.split()), kind) for text, kind in values]
        if not all(any(map(str.isalnum, item.text)) and item.type in CATALOGUE for item in items):
            raise UsageError("Mark some letters or digits, as one of the types.")
        if action == "replace" and any(len(item.text) > _LONGEST_MARK for item in items):
            raise UsageError(f"Mark at most {_LONGEST_MARK} characters.")
        with self._lock:
            self._deciding.on_values(items, action, self._result().run.settings.project)
        self.session.run(soon=True)
        return self.state()

    def undo(self) -> Json:
        with self._lock:
            self._deciding.undo()
        self.session.run(soon=True)
        return self.state()

    def _pictures(self) -> list[gallery.Picture]:
        result = self._result()
        made_of = result.sources, {use["sha256"] for use in result.manifest["images"]}
        with result.lock:
            if not self._gallery or self._gallery[0] != made_of:
                self._gallery = made_of, gallery.collect(result)
            return self._gallery[1]

    def pictures(self) -> Json:
        self._audit("pictures")
        return {"pictures": gallery.listing(self._result(), self._pictures())}

    def _picture(self, number: int) -> gallery.Picture:
        if not 0 <= number < len(found := self._pictures()):
            raise UsageError("The run has no such picture.")
        return found[number]

    def picture(self, number: int) -> bytes:
        return self._picture(number).shown

    def decide_picture(self, number: int, action: Literal["pass", "cover"]) -> Json:
        ids, project = self._picture(number).ids, self._result().run.settings.project
        with self._lock:
            self._deciding.on_picture(ids, action, project)
        self.session.run(soon=True)
        return self.state()

    def view(self, file: int, at: NonNegativeInt = 0) -> Json:
        view = View(self._result(), self._result().output(file))
        self._audit("view")
        return pages.window(view, at) if view.kind in pages.KINDS else view.window(at)

    def page(self, file: int, side: pages.Side, at: NonNegativeInt, version: int = 0) -> bytes:
        """`version` only gives each result's pages addresses of their own."""
        view = View(self._result(), self._result().output(file))
        self._audit("page")
        return pages.rendered(view, side, at)

    def release(self) -> Json:
        result = self._result()
        remains = receipts.remains_in(result.folder.path, result.state)
        signed = (result.folder / RECEIPT).exists()
        receipt, problems = receipts.check(result.folder.path) if signed else (None, [])
        listed = {"open": remains.open_points(), "receipt": receipt, "problems": problems}
        return remains._asdict() | listed

    def sign(self, by: str, purpose: str, recipient: str, despite_failures: bool = False) -> Json:
        def work() -> list[str]:
            result, release = self.session.hand_out(), receipts.Release(by, purpose, recipient)
            try:
                receipts.sign(
                    result.folder.path, result.state, release, despite_failures=despite_failures
                )
            except receipts.Unverified as error:
                return error.failures
            return []

        return {"failures": self.session.with_engine(work)[:100]} | self.release()

    def download(self) -> Iterator[bytes]:
        result = self.session.hand_out()
        names = [output.name for output in result.outputs]
        names += [
            f"{REPORT_FOLDER}/{file.name}" for file in (result.folder / REPORT_FOLDER).children()
        ]
        self._audit("download")
        return zipped(result.folder, names + [METADATA] * ("shards" in result.manifest))


def _summary(result: Result) -> Json:
    manifest = result.manifest
    rejects = [
        str(reject._replace(source=outcome.source.name))
        for outcome in result.outcomes
        for reject in outcome.rejects[:3]
    ]
    return {
        "outputs": [output.name for output in result.outputs],
        "records": manifest["records"],
        "replaced": sum(manifest["entities"].values()),
        "rejected": manifest["rejected"],
        "rejects": rejects[:100],
        "redone": sum(outcome.fresh for outcome in result.outcomes),
    }
