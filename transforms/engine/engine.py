"""The engine: `discover` each batch, `learn` from them all, and `rewrite` each batch."""

import copy
import gc
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from ...schemas.cache import Cache
from ...schemas.errors import RunFailed, UnreadableInput
from ...schemas.paths import FieldPath
from ...schemas.records import MappingRow, Reject, Tally
from ...schemas.settings import Settings
from ...schemas.site import Site
from ...schemas.suspects import Suspect
from ..detect.brand_hints import with_brands
from ..detect.brands import BRAND
from ..detect.known import KnownNames, choose_names, for_later_runs
from ..detect.memo import Memo
from ..detect.names import Name, names_from
from ..detect.ner.models import Model, locate
from ..detect.occurrence import Words, checksum, hashed, plain_words_in, united
from ..detect.scanner import Scanner
from ..detect.sharing.notes import is_lasting, is_note
from ..detect.site import entries_of
from ..formats.base import Stream
from ..pseudonyms.keys import Key
from ..pseudonyms.pins import Pins
from ..pseudonyms.surrogates.allotting import allot
from ..pseudonyms.surrogates.atoms import Atom
from ..pseudonyms.surrogates.shapes import Surrogates
from ..pseudonyms.tokens import Pseudonymizer
from ..vault.decisions import queue_uncertain
from ..vault.forgotten import Suppression
from ..vault.names import Filed
from ..vault.vault import Vault
from .batches import Batch
from .known import Known, first_spacings, first_types
from .model import Answers, ModelUse, in_shards, new_answers, read_shard
from .passes.base import Pass, Skipped, new_memo
from .passes.discover import Discovering, TextCache
from .passes.rewrite import Replacer, Rewriting
from .passes.survey import Surveying

T = TypeVar("T")

OpenVault = Callable[[], AbstractContextManager[Vault | None]]

_TEXT_CACHE_BYTES = 48 << 20
_NAMES_WORTH_COLLECTING = 10_000


class Faults(NamedTuple):
    """What discovery could not read. Its names are unknown, so it must not be written."""

    fatal: UnreadableInput | None = None
    skipped: Skipped = Counter()  # noqa: RUF012  It is never changed.

    def guard(self, batch: Batch[T], editor: Pass) -> T:
        """Makes a later pass, which raises unless it too leaves out all that discovery did."""
        if self.fatal:
            raise self.fatal
        output = batch.edit(editor)
        _raise_if_skips_differ(self.skipped, editor.skipped)
        return output


class Discovery(NamedTuple):
    names: set[Name]
    segments: set[str]
    """The prose that the model has to read."""
    words: Words | None
    faults: Faults
    images: frozenset[str] = frozenset()
    decisions: Sequence[object] = ()
    """In a kept workspace, those that bore on it."""


class Survey(NamedTuple):
    """The surrogates that a batch needs, and its words, which none may equal."""

    atoms: set[Atom]
    words: Words
    blocks: set[int]
    """Those in which it has an address."""


class Rewritten(NamedTuple, Generic[T]):
    output: T
    rows: set[MappingRow]
    tally: Tally
    rejects: list[Reject]
    kept: set[FieldPath]
    by_path: Counter[tuple[FieldPath, str]]
    forced: set[Name]
    """The names in forced fields, under a policy that needs no discovery."""
    suspects: list[Suspect]


class Engine:
    """One for each worker. It holds the key, so it cannot be pickled: a `Job` makes it."""

    def __init__(self, settings: Settings, key: Key, open_vault: OpenVault = nullcontext) -> None:
        self.settings = settings
        self.key = key
        self.scanner = Scanner(settings)
        self.pseudonymizer = Pseudonymizer(
            key, slug_length=settings.slug_length, exact_values=settings.exact_values
        )
        self.open_vault = open_vault
        self._texts: TextCache = Cache(_TEXT_CACHE_BYTES)
        self._answers = new_answers()
        self._replacer: Replacer | None = None

    @cached_property
    def model(self) -> Model | None:
        return locate(self.settings.model) if self.settings.uses_model else None

    def with_vault(self, open_vault: OpenVault) -> "Engine":
        """It shares this one's caches, which do not depend on a vault."""
        engine = copy.copy(self)
        engine.open_vault = open_vault
        return engine

    def vault_has_names(self) -> bool:
        """Whether the vault has names, which a discovery needs its words to find."""
        with self.open_vault() as vault:
            return bool(vault and (vault.names or vault.forgotten))

    def discover(
        self, batch: Batch[Any], memo: Memo | None = None, *, words: bool = False
    ) -> Discovery:
        """It does not raise for a fault in the input, whose names so far still count."""
        words = words or self.vault_has_names()
        editor = Discovering(
            self.settings, memo, self.scanner, self.model, self._texts, words, self.key
        )
        fault = None
        try:
            batch.edit(editor)
        except UnreadableInput as error:
            fault = UnreadableInput(error.cause, error.place)
        found = hashed(editor.words) if words else None
        names = editor.names | self._forgotten_names(batch, editor) if words else editor.names
        images = frozenset(use.sha256 for use in editor.tally.images)
        return Discovery(names, editor.segments, found, Faults(fault, editor.skipped), images)

    def _forgotten_names(self, batch: Batch[Any], first: Discovering) -> set[Name]:
        """The vault has only digests of these, so a batch that may hold one is read again."""
        with self.open_vault() as vault:
            suppression = Suppression(vault.forgotten if vault else ())
        if suppression.may_name(first.words):
            scanner = self.scanner.knowing(KnownNames([]), suppression)
            texts: TextCache = Cache(_TEXT_CACHE_BYTES // 4)
            with suppress(UnreadableInput):  # The first reading has noted it.
                again = Discovering(
                    self.settings, first.memo, scanner, None, texts, False, self.key
                )
                batch.edit(again)
        met = suppression.met | suppression.brands_in(first.words)
        return {name for name in met if self.scanner.selection.replaces(name.type)}

    def names_for(self, discovery: Discovery) -> set[Name]:
        """A batch's own names, and those of the vault that could occur in it."""
        with self.open_vault() as vault:
            if vault is None or discovery.words is None:
                return discovery.names
            earlier = vault.names.among(discovery.words)
        if sharing := self.scanner.selection.sharing:
            earlier = sharing.without_outside_parts(earlier)
        # Preserved types are skipped, or they would win over a type that is replaced.
        return discovery.names | {n for n in earlier if self.scanner.selection.replaces(n.type)}

    def read_prose(
        self, segments: Iterable[str], answers: Answers | None = None
    ) -> tuple[set[Name], ModelUse]:
        assert self.model
        return read_shard(segments, self.model, self.settings, self.key, answers or self._answers)

    def learn(self, names: set[Name], earlier: Sequence[Name] = ()) -> Known:
        """`earlier` are those of them that a stream has replaced before, oldest first."""
        settings, notes = self.settings, []
        given, names = names, {name for name in names if not is_note(name)}
        if sharing := self.scanner.selection.sharing:
            notes = sharing.concluded(given - names)
            names |= set(sharing.knowing(notes).private_names(names))
        names |= set(Pins(settings.pins).names())
        if settings.brand or settings.customer_only:
            brands = {name for name in names if name.type == BRAND}
            names = with_brands(names, settings.brand, infer=settings.customer_only) | brands
        chosen = choose_names(names, settings.languages)
        typed = [name for name, _ in chosen]
        if earlier:
            texts, kinds = {name.text.lower() for name in typed}, settings.known_types()
            typed[:0] = (n for n in earlier if n.text.lower() in texts and n.type in kinds)
        with self.open_vault() as vault:
            types = first_types(typed, names, vault, self.pseudonymizer)
            spaced = () if settings.exact_values else names
            spacings = first_spacings(spaced, vault, self.pseudonymizer)
            swapped = vault.swapped() if vault and settings.surrogates else {}
        lasting = [*for_later_runs(chosen, names), *filter(is_lasting, notes)]
        return Known(chosen, lasting, types, spacings=spacings, notes=notes, swapped=swapped)

    def survey(self, batch: Batch[Any], known: Known, faults: Faults, memo: Memo | None) -> Survey:
        """For surrogates, between `learn` and `allot`."""
        surrogates = Surrogates(self.key, {}, self.settings.pins)
        # A replacer of its own, since one that has seen a text would not ask for its atoms again.
        replacer = Replacer(self.settings, known, self.scanner, self.pseudonymizer, surrogates)
        editor = Surveying(replacer, memo)
        try:
            batch.edit(editor)
            _raise_if_skips_differ(editor.skipped, faults.skipped)
        except UnreadableInput as error:
            if not faults.fatal:
                raise RunFailed(f"An input could not be read a second time ({error}).") from None
        return Survey(surrogates.atoms.used, hashed(editor.words), editor.blocks)

    def allot(self, surveys: Iterable[Survey], known: Known) -> Known:
        """Surrogates that are no pin, word of the inputs, name of the site or earlier surrogate."""
        site = self.settings.site or Site()
        listed = [*self.settings.pins.values(), *(text for text, _ in entries_of(site))]
        words = hashed({*map(str.lower, listed), *plain_words_in(" ".join(listed))})
        wanted, blocks = set[Atom](), set[int]()
        for survey in surveys:
            wanted |= survey.atoms
            blocks |= survey.blocks
            words = united(words, survey.words)
        with self.open_vault() as vault:
            earlier = vault.atoms() if vault else {}
        taken = set(words.tolist())
        allotted = allot(
            self.key,
            wanted,
            earlier,
            in_text=lambda text: checksum(text.lower()) in taken,
            blocks=blocks,
            ours=site.networks,
        )
        return replace(known, surrogates=allotted)

    def replacer(self, known: Known) -> Replacer:
        replacer = self._replacer
        if replacer is None or replacer.known != known:
            if replacer and len(replacer.known.names) > _NAMES_WORTH_COLLECTING:
                # Its caches are in cycles, and a job's processes collect those rarely.
                self._replacer = replacer = None
                gc.collect()
            pins, styled = self.settings.pins, self.settings.surrogates
            surrogates = Surrogates(self.key, known.surrogates, pins) if styled else None
            replacer = Replacer(self.settings, known, self.scanner, self.pseudonymizer, surrogates)
            self._replacer = replacer
        return replacer

    def rewrite(
        self,
        batch: Batch[T],
        known: Known,
        faults: Faults,
        memo: Memo | None = None,
        out: Stream | None = None,
        spill: Callable[[set[MappingRow]], None] | None = None,
    ) -> Rewritten[T]:
        """Raises `UnreadableInput` for a fault in either pass. Then `out` has to be discarded."""
        editor = Rewriting(self.replacer(known), memo, out, spill)
        output = faults.guard(batch, editor)
        kept: set[FieldPath] = set()
        for fields in editor.by_policy.values():
            kept |= fields.kept_leaves()
            editor.tally.matched_rules |= fields.matched_rules
        forced = {name for typed in editor.forced or () for name in names_from(*typed)}
        counts = editor.rows, editor.tally, editor.rejects, kept, editor.by_path
        return Rewritten(output, *counts, forced, editor.suspects.ranked())

    def prepare(self, batch: Batch[Any], memo: Memo) -> tuple[Known, Faults]:
        """All that comes before the rewrite, for a job of one batch in this process."""
        discovery = self.discover(batch, memo)
        shards = in_shards(discovery.segments, self.key).values()
        known = self.learn(
            self.names_for(discovery).union(*(self.read_prose(s)[0] for s in shards))
        )
        if self.settings.surrogates:
            known = self.allot([self.survey(batch, known, discovery.faults, memo)], known)
        return known, discovery.faults

    def run(self, batch: Batch[T], out: Stream | None = None) -> tuple[Rewritten[T], Known]:
        """A whole job of one batch, in this process."""
        known, faults = self.prepare(batch, memo := new_memo())
        return self.rewrite(batch, known, faults, memo, out), known

    def filed(self, known: Known) -> list[Filed] | None:
        """The work of storing its names that a worker can do, unless some may be forgotten."""
        with self.open_vault() as vault:
            return vault.names.filed(known.for_vault) if vault and not vault.forgotten else None

    def store(
        self,
        mapping: Iterable[Any],
        partitions: Iterable[tuple[Known, list[Filed] | None]],
        suspects: Iterable[Suspect] = (),
    ) -> None:
        """Adds a job's mapping tables and names to the vault, all or nothing."""
        with self.open_vault() as vault:
            assert vault
            with vault.review() as review:
                vault.merge(mapping)
                queue_uncertain(review, (), suspects, self.settings.project)
                for known, filed in partitions:
                    if known.surrogates:
                        vault.add_atoms(known.surrogates)
                    if filed is None or vault.forgotten:
                        vault.add_names(known.for_vault)
                    else:
                        vault.names.put(filed)
                    queue_uncertain(review, known.names, (), self.settings.project)


def _raise_if_skips_differ(skipped: Skipped, in_other_pass: Skipped) -> None:
    for _, cause in skipped - in_other_pass:
        raise UnreadableInput(f"a part of it could be read in one pass only ({cause})")
