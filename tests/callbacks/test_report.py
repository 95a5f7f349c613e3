import base64
import re

import pytest
from plotly.offline import get_plotlyjs

import paribus
from paribus.callbacks.page_results import PageResults
from paribus.callbacks.report import report_html
from paribus.callbacks.review import Review
from paribus.callbacks.workspace import Workspace
from paribus.components.view import parse_view


@pytest.fixture
def written(explainer, tmp_path):
    def write(obs, **options):
        path = paribus.report(explainer, obs, tmp_path / "review.html", **options)
        return path.read_text("utf-8").replace(get_plotlyjs(), "")

    return write


def test_it_holds_the_verdict_tests_settings_and_note(explainer, written):
    row = explainer.row(40)
    row["age"] = 55
    report, diagnosis = written(row, k=20, note="<script>1</script>\nAgreed"), explainer.diagnose(row, k=20)
    assert 'data-value="55.0"' in report
    assert f"55 (was {explainer.row(40)['age']})" in report
    assert "Edited, so no observed outcome" in report
    assert all(check.message.replace("'", "&#x27;") in report for check in diagnosis.verdict.checks.values())
    assert f"D = {diagnosis.fidelity.ks.statistic:.3g}" in report
    assert "&lt;script&gt;1&lt;/script&gt;\nAgreed" in report
    assert "<b>ops</b>" not in report
    assert "<dt>Neighbours</dt><dd>20</dd>" in report
    assert "<dt>pandas</dt>" in report


def test_other_rows_are_left_out_unless_asked_for(explainer, people, written):
    table, row = people[0], explainer.row(40)
    near = table.iloc[explainer.neighbours(row).rows]
    private, full = written(row), written(row, with_rows=True)
    assert set(re.findall(r"secret-\d+|Surname\d+", private)) == {"secret-40", "Surname040"}
    assert all(label in full for label in near.index)
    inner = near["pay"][near["pay"].between(table["pay"].min(), table["pay"].max(), inclusive="neither")]
    packed = b"".join(base64.b64decode(part) for part in re.findall(r"bdata&quot;:&quot;([\w+=]+)&", private))
    assert not any(str(pay) in private or pay.tobytes() in packed for pay in inner.to_numpy())
    assert all(str(pay) in full for pay in inner)


def test_a_new_observation_and_a_model_without_outcomes(people, tmp_path):
    explainers = [paribus.Explainer(lambda rows, n=n: n * rows["age"], people[0][["age"]]) for n in (1, 2)]
    report = paribus.report(explainers, {"age": 21}, tmp_path / "new.html").read_text("utf-8")
    assert 'data-value="21.0"' in report
    assert "model 2: <b>42</b>" in report
    assert "no observed outcomes" in report


def test_a_pack_starts_with_a_summary_and_keeps_its_cases_apart(explainer, people, written):
    for cases in ([explainer.row(40), explainer.row(7)], people[0].iloc[[40, 7]]):
        pack = written(cases)
        values = [float(text) for text in re.findall(r'data-value="([^"]+)"', pack)]
        assert values == explainer.predict(cases).tolist() and values[0] != values[1]
        assert pack.index("<h2>Summary</h2>") < pack.index('id="answer-1"') < pack.index('id="answer-2"')
        assert set(re.findall(r"secret-\d+", pack)) == {"secret-40", "secret-7"}
        ids = re.findall(r' id="([^"]+)"', pack)
        assert len(ids) == len(set(ids))
    with pytest.raises(paribus.ParibusError, match="1 to 200 observations, not 201"):
        written(people[0].iloc[[0] * 201])


def test_a_pinned_row_shows_only_if_asked_for_or_as_a_case_of_a_pack(explainer):
    def named(query):
        view = parse_view(f"row=40&pin.1=row%3D7&name.1=Mrs+Pin&against=pin.1&{query}")
        report = report_html(PageResults(Workspace(Review([explainer])), view)).replace(get_plotlyjs(), "")
        return set(re.findall(r"secret-\d+|Surname\d+|Mrs Pin", report))

    assert named("") == {"secret-40", "Surname040"}
    assert named("report=pack") == {"secret-40", "Surname040", "secret-7", "Surname007"}
    assert "Mrs Pin" in named("records=1")
    assert named("report=model") == set()
