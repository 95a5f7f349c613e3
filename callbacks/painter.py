"""Decides what to send for a request: only what changed, and the answer before its evidence."""

import hashlib
import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from paribus.callbacks.app_state import AppState, visitor
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.sections import CONTROLS, OWN_CURVES, SECTIONS, Section
from paribus.components import answer, views
from paribus.components.evidence import unavailable
from paribus.components.view import TABS, View, parse_view
from paribus.components.widgets import Node, as_data
from paribus.explain_core.utils.errors import ParibusError

_log = logging.getLogger(__name__)
_FAULT = "Something went wrong here. The server's log has the details."
#: Sending the rest first costs a request and a second drawing, so it pays only from here on.
_SLOW_SECONDS = 0.3
_SOURCE = ("upload", "target", "id_column", "reading")


@dataclass(frozen=True)
class Request:
    query: str
    width: int
    #: A random name of the browser tab, under which it asks for progress.
    page: str
    #: The fingerprint of what each section shows now.
    painted: Mapping[str, str]

    @classmethod
    def checked(cls, data: Any) -> Self:
        kinds = {"query": str, "width": int, "page": str, "painted": dict}
        if not isinstance(data, dict) or not all(
            isinstance(data.get(name), kind) for name, kind in kinds.items()
        ):
            raise TypeError(f"A request for the page needs {', '.join(kinds)}.")
        return cls(data["query"], min(max(data["width"], 280), 4000), data["page"][:64], data["painted"])


def paint(site: AppState, request: Request) -> tuple[dict[str, Any], dict[str, Node]]:
    """The reply, and the content by slot. The page asks again until it has all that is `wanted`."""
    view = replace(parse_view(request.query), width=request.width)
    scene, trouble = _open(site, view)
    tabs = [tab for tab in TABS if (site.uploads if tab == "own" else scene)]
    tab = view.tab if view.tab in tabs else next(iter(tabs), "none")
    problems = list((scene.view if scene else view).problems)
    blockers = _blockers(scene) if scene else []
    if trouble and tab != "own":
        problems.append(trouble)

    frame = {"notice": answer.notice([*problems, *blockers], bool(blockers)), "tabs": answer.tabs(tab, tabs)}
    if tab == "own":
        frame["own"] = _own_data(site, view, trouble)
    wanted = {name: _fingerprint(repr(content)) for name, content in frame.items()}
    content = {name: frame[name] for name in frame if request.painted.get(name) != wanted[name]}
    sent = {name: wanted[name] for name in content}
    if scene is not None:
        # While an entry can't be used, the last good result stays, and the page shows it as stale.
        keep = blockers and "prediction" in request.painted
        sections = [one for one in SECTIONS if one.tab in (None, tab)]
        if keep:
            sections = [one for one in sections if one is CONTROLS or one.name not in request.painted]
        wanted |= {section.name: _key(scene, section) for section in sections}
        due = [section for section in sections if request.painted.get(section.name) != wanted[section.name]]
        _paint_some(scene, due, request.painted, content, sent)
    limit = site.uploads.MAX_BYTES if site.uploads else 0
    state = {"tab": tab, "stale": bool(blockers), "empty": scene is None, "uploadLimit": limit}
    return {"query": request.query, "wanted": wanted, "sent": sent, **state}, content


def _open(site: AppState, view: View) -> tuple[PageResults | None, str | None]:
    """The scene, or why there is none."""
    try:
        workspace = site.workspace(view)
        return None if workspace is None else PageResults(workspace, view), None
    except Exception as error:
        return None, _explained(error)


def _explained(error: Exception) -> str:
    if isinstance(error, ParibusError):
        return str(error)
    _log.error("A part of the page failed", exc_info=error)
    return _FAULT


def _blockers(scene: PageResults) -> list[str]:
    """Why there can be no prediction for what was asked."""
    try:
        _ = scene.diagnosis.prediction
    except Exception as error:
        return [*scene.subject.errors.values(), _explained(error)]
    return list(scene.subject.errors.values())


def _own_data(site: AppState, view: View, trouble: str | None) -> Node:
    assert site.uploads is not None
    name, columns = None, []
    try:
        if view.upload is not None:
            name = site.uploads.file(visitor(), view).name
            columns = [str(column) for column in site.uploads.table(visitor(), view).columns]
    except Exception as error:
        trouble = _explained(error)
    return views.own_data(site.uploads.MAX_BYTES, view, name, columns, trouble)


def _fingerprint(text: str) -> str:
    return hashlib.blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()


def _key(scene: PageResults, section: Section) -> str:
    return _fingerprint(repr(scene.key((*_SOURCE, *section.depends_on))))


def _paint_some(
    scene: PageResults,
    due: list[Section],
    painted: Mapping[str, str],
    content: dict[str, Node],
    sent: dict[str, str],
) -> None:
    """Paint in order, and stop before whatever would hold up what is ready."""
    done: list[Section] = []
    for section in due:
        folds = section.below_fold and done and not done[-1].below_fold
        if folds or (done and _is_slow(scene, section)):
            break
        content[section.name], sent[section.name] = _rendered(scene, section), _key(scene, section)
        done.append(section)
    own_curves = _key(scene, OWN_CURVES)
    if "profiles" in sent:
        sent[OWN_CURVES.name] = own_curves
    elif "profiles" in [section.name for section in due] and painted.get(OWN_CURVES.name) != own_curves:
        content["profiles"] = _rendered(scene, OWN_CURVES)
        sent |= {OWN_CURVES.name: own_curves, "profiles": ""}
    if done == due:
        _ = scene.workspace.walks_requested


def _is_slow(scene: PageResults, section: Section) -> bool:
    """Going by last time. The first time, anything that can be slow is taken to be."""
    last = scene.workspace.seconds.get((section.name, scene.view.model, scene.view.reference))
    return section.heavy and (last is None or last > _SLOW_SECONDS)


def _rendered(scene: PageResults, section: Section) -> Node:
    def render() -> Node:
        start = time.perf_counter()
        try:
            return as_data(section.render(scene))
        finally:
            timing = (section.name, scene.view.model, scene.view.reference)
            scene.workspace.seconds[timing] = time.perf_counter() - start

    try:
        return scene.workspace.sections.get((section.name, _key(scene, section)), render)
    except Exception as error:
        return unavailable("profiles" if section is OWN_CURVES else section.name, _explained(error))
