import pytest

from paribus.explain_core.diagnostics.interval import interval_remarks
from paribus.explain_core.models.amounts import span
from paribus.explain_core.models.decision import Decision


def test_mostly_zero_amounts_are_never_said_to_turn_out_the_other_way(make):
    explainer = make("claims", edit=lambda table, y: y * (1 + 9 * (table["b"] > 0.7)))
    said = set()
    for row in range(150):
        found = explainer.diagnose(explainer.row(row))
        assert "The average for such cases is likely" in found.interval_message
        for way, sign in ("higher", 1), ("lower", -1):
            if f"turned out {way}" in found.interval_message:
                assert sign * found.fidelity.neighbour_residuals.mean() > 0
                said.add(way)
    assert "higher" in said


@pytest.mark.parametrize(
    ("interval", "mean", "threshold", "said"),
    [
        ((3, 8), None, 9, None),
        ((3, 8), None, 3, None),
        ((3, 8), None, 7, "The range reaches above the limit of 7, which means “Declined”."),
        ((3, 8), None, 8, "The range reaches up to the limit of 8, which means “Declined”."),
        ((3, 8), None, 4, "The range reaches below the limit of 4, which means “Approved”."),
        ((1, 3), None, 4, "The whole range is below the limit of 4, which means “Approved”."),
        ((0, 9), (4, 7), 6, "Even the average may be above the limit of 6, which means “Declined”."),
    ],
)
def test_it_says_when_the_range_reaches_across_the_threshold(
    uniform, held_out, interval, mean, threshold, said
):
    table = uniform(60)
    found = held_out(lambda rows: rows["a"], table, table["b"]).diagnose({"a": 5.0, "b": 0.5, "c": 0.5})
    decision = Decision(threshold, below="Approved", above="Declined")
    remarks = interval_remarks(found.neighbourhoods, interval, mean, decision)
    assert [remark for remark in remarks if "limit" in remark] == ([said] if said else [])


def test_the_explainers_own_threshold_is_in_the_message(make):
    case = {"a": 0.5, "b": 0.5, "shop": "x"}
    plain = make(rows=100).diagnose(case)
    assert "threshold" not in plain.interval_message
    found = make(rows=100, threshold=plain.prediction + 0.5).diagnose(case)
    assert "The range reaches above the limit" in found.interval_message


def test_equal_ends_are_written_once(make):
    target = make(rows=30).context.target
    assert (span(target, 0.0, 0.0), span(target, 3.0, 8.0)) == ("0", "3 to 8")
